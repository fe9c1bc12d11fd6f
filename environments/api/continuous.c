/* The public calls on continuous variables and solvers. */
#include "environments/runtime/continuous/flow.h"

static bool refuse(orr_run *run, const orr_rates_use *use, const char *why) {
    orr_env_fail(&run->timeline.root, ORR_ERROR_MISUSE, "the rates '%s' %s",
                 use->type && use->type->name ? use->type->name : "", why);
    return false;
}

bool orr_flow_check_use(orr_run *run, const orr_rates_use *use) {
    const orr_rates_type *type = use->type;
    if (!type || !type->name || (!type->rates && (type->states || type->feeds)))
        return refuse(run, use, "need a type with a name, and with `rates` if it has states or feeds");
    if ((type->states && !use->y) || (type->reads && !use->reads) || (type->feeds && !use->feeds) ||
        (type->constants && !use->constants))
        return refuse(run, use, "were not given all the y, reads, feeds and constants that their type takes");
    if (!(type->spacing >= 0 && type->spacing < INFINITY))
        return refuse(run, use, "need a spacing that is finite and not negative");
    for (uint32_t i = 0; i < type->reads; i++)
        orr_cell_of(&run->timeline, use->reads[i]);
    for (uint32_t i = 0; i < type->feeds; i++)
        if (!orr_network_variable(&orr_flow_of(run)->network, orr_cell_of(&run->timeline, use->feeds[i])))
            return refuse(run, use, "feed something that is not a continuous variable");
    return !run->timeline.failure;
}

orr_variable orr_continuous_new(orr_env *env, const char *const *names, const orr_rates_use *use) {
    orr_run *run = orr_run_of(env);
    if (!orr_flow_check_use(run, use) ||
        ((!use->type->states || !names) && !refuse(run, use, "need states, and a name for each")))
        return (orr_variable){0};
    const orr_rates_type *type = use->type;
    uint32_t first = run->timeline.cells.length;
    for (uint32_t i = 0; i < type->states; i++)
        orr_cell_new(env, names[i], use->y[i]);
    if (run->timeline.failure)
        return (orr_variable){0};
    orr_flow *flow = orr_flow_of(run);
    orr_addition addition = {env->index, orr_flow_code_of(flow, type), run->timeline.order};
    for (uint32_t i = 0; i < type->states; i++)
        *orr_array_push(&addition.cells) = first + i;
    for (uint32_t i = 0; i < type->reads + type->feeds; i++)
        *orr_array_push(&addition.cells) =
            i < type->reads ? use->reads[i].id : use->feeds[i - type->reads].id;
    for (uint32_t i = 0; i < type->constants; i++)
        *orr_array_push(&addition.constants) = use->constants[i];
    *orr_array_push(&flow->additions) = addition;
    orr_flow_add(run, &addition);
    return ORR_HANDLE_OF(orr_variable, &run->timeline, ORR_NAME_CELL, first);
}

orr_solver_options orr_env_solver_options(orr_env *env) {
    return *orr_flow_options(orr_run_of(env), env->index);
}

void orr_env_set_solver_options(orr_env *env, orr_solver_options options) {
    orr_run *run = orr_run_of(env);
    const char *why = NULL;
    if (!orr_solver_options_check(&options, &why))
        return orr_env_fail(env, ORR_ERROR_MISUSE, "%s", why);
    orr_flow *flow = orr_flow_to_change(run);
    orr_flow_env *record = orr_flow_env_of(flow, env->index);
    record->solver = (orr_solver_choice){options, true};
    for (uint32_t id = 1; record->used && id < flow->network.parts.length; id++)
        if (orr_network_has_part(&flow->network, id))
            ORR_EACH_GROUP(group, &flow->network.parts.at[id])
                if (orr_flow_options(run, group) == &record->solver.options)
                    orr_part_reshape(&flow->network, id);
}

static void show(orr_flow *flow, uint32_t id, orr_solver *solver) {
    orr_network *network = &flow->network;
    orr_stepper *stepper = &network->islands.at[id].stepper;
    size_t size = stepper->curves.length;
    orr_island_assemble(network, id, &flow->shown);
    g_free(flow->shown_values);
    double *y = flow->shown_values = orr_assembly_state(&flow->shown);
    *solver = (orr_solver){stepper->options,
                           .step = stepper->stride.natural,
                           .dimension = size,
                           .y = y,
                           .dydt = y + size,
                           .changed = stepper->start == stepper->end,
                           .stiff = stepper->stride.stiff};
    const gsl_odeiv2_driver *driver = orr_stepper_driver(stepper, &flow->shown.system, network->work);
    if (!driver)
        return;
    solver->type = driver->s->type;
    solver->stepper = driver->s;
    solver->control = stepper->options.step ? NULL : driver->c;
    solver->evolver = driver->e;
    solver->system = driver->sys;
}

size_t orr_env_solver(orr_env *env, size_t which, orr_solver *solver) {
    orr_flow *flow = orr_flow_of(orr_run_of(env));
    const orr_network *network = &flow->network;
    size_t count = 0;
    orr_work_tidy(orr_run_of(env));
    for (uint32_t id = 1; id < network->islands.length; id++) {
        bool serves = false;
        ORR_EACH(part, &network->islands.at[id].parts)
            ORR_EACH_GROUP(group, &network->parts.at[*part])
                serves |= group == env->index && !network->parts.at[*part].algebraic;
        if (serves && count++ == which && solver)
            show(flow, id, solver);
    }
    return count;
}

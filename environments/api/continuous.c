/* The public calls on an environment's solvers. */
#include "environments/runtime/continuous/flow.h"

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
    for (uint32_t id = 1; record->used && id < flow->network.subsystems.length; id++)
        if (orr_network_has_subsystem(&flow->network, id))
            ORR_EACH_GROUP(group, &flow->network.subsystems.at[id])
                if (orr_flow_options(run, group) == &record->solver.options)
                    orr_subsystem_reshape(&flow->network, id);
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
        ORR_EACH(subsystem, &network->islands.at[id].subsystems)
            ORR_EACH_GROUP(group, &network->subsystems.at[*subsystem])
                serves |= group == env->index && !network->subsystems.at[*subsystem].algebraic;
        if (serves && count++ == which && solver)
            show(flow, id, solver);
    }
    return count;
}

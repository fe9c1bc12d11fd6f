/* The public calls on an environment's solvers. */
#include "environments/runtime/continuous/flow.h"
#include "environments/runtime/loop/rows.h"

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
    record->method.length = 0;
    for (const char *letter = options.custom ? options.custom->name : ""; *letter; letter++)
        *orr_array_push(&record->method) = *letter;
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
    if (!orr_stepper_uses_gsl(stepper, &flow->shown.system))
        return;
    const gsl_odeiv2_driver *driver = orr_stepper_driver(stepper, &flow->shown.system, network->work);
    if (!driver)
        return;
    solver->step = stepper->options.step ?: stepper->stride.gsl_step;
    solver->type = driver->s->type;
    solver->stepper = driver->s;
    solver->control = stepper->options.step ? NULL : driver->c;
    solver->evolver = driver->e;
    solver->system = driver->sys;
}

/* Returns how many solvers the environment has, and gives the island of number `which`, if there is one. */
static size_t find_solver(orr_env *env, size_t which, uint32_t *island) {
    const orr_network *network = &orr_flow_of(orr_run_of(env))->network;
    size_t count = 0;
    orr_work_tidy(orr_run_of(env));
    for (uint32_t id = 1; id < network->islands.length; id++) {
        bool serves = false;
        ORR_EACH(subsystem, &network->islands.at[id].subsystems)
            ORR_EACH_GROUP(group, &network->subsystems.at[*subsystem])
                serves |= group == env->index && !network->subsystems.at[*subsystem].algebraic;
        if (serves && count++ == which)
            *island = id;
    }
    return count;
}

size_t orr_env_solver(orr_env *env, size_t which, orr_solver *solver) {
    uint32_t island = 0;
    size_t count = find_solver(env, which, &island);
    if (island && solver)
        show(orr_flow_of(orr_run_of(env)), island, solver);
    return count;
}

/* Gives the island of a solver, with the rest of its step dropped. If there is none, fails the run. */
static orr_island *cut_solver(orr_env *env, size_t which) {
    uint32_t id = 0;
    size_t count = find_solver(env, which, &id);
    if (!id) {
        orr_env_fail(env, ORR_ERROR_MISUSE, "there is no solver %zu; the environment has %zu", which, count);
        return NULL;
    }
    orr_flow *flow = orr_flow_to_change(orr_run_of(env));
    orr_island_touch(&flow->network, id, true);
    orr_island_assemble(&flow->network, id, &flow->shown); /* which takes in new options */
    return &flow->network.islands.at[id];
}

void orr_env_set_solver_step(orr_env *env, size_t which, double step) {
    if (!(step > 0 && step < INFINITY))
        return orr_env_fail(env, ORR_ERROR_MISUSE, "a solver's step must be positive and finite, not %g",
                            step);
    orr_island *island = cut_solver(env, which);
    if (island)
        orr_stepper_set_step(&island->stepper, step);
}

void orr_env_set_solver_y(orr_env *env, size_t which, const double *y) {
    orr_run *run = orr_run_of(env);
    const orr_island *island = cut_solver(env, which);
    if (!island)
        return;
    for (uint32_t i = 0; i < island->stepper.curves.length; i++)
        if (!y || !isfinite(y[i]))
            return orr_env_fail(env, ORR_ERROR_MISUSE, "y[%u] of a solver must be a finite number", i);
    orr_network *network = &orr_flow_of(run)->network;
    ORR_EACH(id, &island->subsystems) {
        const orr_subsystem *subsystem = &network->subsystems.at[*id];
        for (uint32_t i = 0; i < subsystem->variables.length; i++) {
            uint32_t cell = subsystem->variables.at[i].cell;
            if (cell)
                orr_continuous_assign(run, cell, y[subsystem->offset + i]);
            else
                orr_subsystem_assign(network, *id, i, y[subsystem->offset + i]);
        }
    }
    orr_network_restart(network); /* The variables of work have no cells for its guards to watch. */
}

/* The first time at which the run has something to do besides integrating. */
static double first_due(orr_run *run) {
    const orr_model_facts *facts = &run->model->facts;
    double tick = run->engine ? (double)orr_engine_tick(run->engine) * facts->dt : INFINITY;
    double event = orr_timeline_next(&run->timeline), row = orr_rows_next(run);
    return fmin(fmin(fmin(event, tick), row), fmin(run->warmup, facts->duration));
}

bool orr_env_set_time(orr_env *env, double time, GError **error) {
    orr_run *run = orr_run_of(env);
    double now = orr_run_time(run);
    if (run->timeline.running || run->timeline.failure || run->status == ORR_RUN_FINISHED)
        return orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE,
                             "the time can be set only while a run is paused");
    if (!(time >= now && time < ORR_END_OF_TIME))
        return orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE,
                             "cannot set the time to %g: it must be from %g, which is now, to below %g", time,
                             now, ORR_END_OF_TIME);
    if (time == now)
        return true;
    orr_rows_resume(run);
    double due = run->in_instant ? now : first_due(run);
    if (due >= time && run->continuous.flow.length)
        due = orr_network_first_rise(&orr_flow_to_change(run)->network, time);
    if (due < time)
        return orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE,
                             "cannot set the time to %g, since something is due at %g; run up to that first",
                             time, due);
    orr_work_tidy(run);
    orr_network *network = &orr_flow_to_change(run)->network;
    orr_network_hold_until(network, time);
    orr_timeline_set_time(&run->timeline, time);
    run->solver_due = INFINITY;
    orr_network_restart(network);
    return true;
}

#include "tests/environments/c_model.h"

#include "tests/environments/models.h"

/* Its own variable closes on the one that it reads, and takes from that what it gains. */
static void exchange(const orr_point *at, double *rates) {
    rates[0] = at->constants[0] * (at->reads[0] - at->y[0]);
    rates[1] = -rates[0];
}

static double is_half_full(const orr_point *at) {
    return at->y[0] - 0.5;
}

static const orr_rates_type exchanging = {"exchanging", 1, 1, 1, 1, exchange, .until = is_half_full};

typedef struct {
    orr_variable pool, flag;
    double y, k;
} worker;

ORR_PROCESS(exchanger, worker) {
    ORR_WORK(&exchanging, &self->y, &self->pool, &self->pool, &self->k);
    orr_variable_set(env, self->flag, orr_env_time(env));
}
ORR_END

ORR_PROCESS(onlooker, worker) {
    ORR_UNTIL(orr_variable_get(env, self->flag) > 0);
}
ORR_END

static orr_type processes[2];

const orr_code *c_model_code(void) {
    static const void *const listed[] = {&processes[0], &processes[1], NULL}, *const rates[] = {&exchanging,
                                                                                                NULL};
    static const orr_code code = {.processes = listed, .rates = rates};
    processes[0] = onlooker;
    processes[1] = exchanger;
    processes[0].version = processes[1].version = 1;
    return &code;
}

orr_env *c_model_start(void) {
    orr_env *env = start_text("duration: 9\ncontinuous: {pool: {initial: 9, rate: 0}}");
    worker frame = {orr_variable_find(env, "pool"), orr_variable_new(env, "flag", 0), 0, 0.05};
    orr_rates_use use = {&exchanging, &(double){0}, &frame.pool, &frame.pool, &(double){0.5}};
    orr_continuous_new(orr_env_add_child(env, "gone"), (const char *[]){"level"}, &use);
    orr_continuous_new(orr_env_add_child(env, "kept"), (const char *[]){"level"}, &use);
    for (const void *const *type = c_model_code()->processes; *type; type++)
        orr_process_start(env, *type, &frame);
    orr_variable_new(env, "knob", 0);
    orr_env_change(env, &(orr_change){.target = "knob", .value = 1, .over = 100}, NULL);
    run_until(env, 0.5);
    orr_env_remove_child(orr_env_child(env, "gone"));
    run_until(env, 1);
    return env;
}

/* A fork made by a process, in any phase of an instant and in any lane, foresees its run's own end. */
#include "tests/environments/models.h"

enum { RUNS = 5 };

static void show(const orr_operator_turn *turn, double *outputs) {
    outputs[0] = turn->states[0];
}

static void wander(const orr_operator_turn *turn, double *next) {
    next[0] += (turn->inputs[0] - turn->states[0]) * turn->step / 4 + turn->noise[0] / 10;
}

static const orr_operator_type wanderer = {"wanderer",
                                           (const orr_operator_port[]){{"u"}, {NULL}},
                                           .states = (const orr_operator_state[]){{"x"}, {NULL}},
                                           .noises = 1,
                                           .output = show,
                                           .update = wander};

static void warm(const orr_point *at, double *rates) {
    rates[0] = 1 + at->reads[0] * at->reads[0] - at->y[0] / 10;
}

static double is_warm(const orr_point *at) {
    return at->y[0] - 5;
}

static const orr_rates_type warming = {"warming", .states = 1, .reads = 1, .rates = warm, .until = is_warm};

typedef struct {
    double heat;
    orr_variable flame;
} ingot_frame;

ORR_PROCESS(ingot, ingot_frame) {
    self->flame = orr_variable_find(env, "flame");
    for (;;) {
        self->heat = 0;
        ORR_WORK(&warming, &self->heat, .reads = &self->flame);
        orr_tally_record(env, orr_variable_find(env, "done"), orr_env_time(env));
    }
}
ORR_END

static const char *const foreseen[] = {"done", "flame", "fuel", "kiln.wall", "kiln.crossed"};

static double outcome_of(orr_env *env) {
    double sum = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(foreseen); i++)
        sum += figures_of(env, foreseen[i]).mean + figures_of(env, foreseen[i]).count;
    return sum;
}

static _Thread_local bool foreseeing;

ORR_PROCESS(seer, orr_nothing) {
    if (!foreseeing) {
        g_autoptr(orr_env) fork = orr_env_fork(env, NULL);
        foreseeing = true;
        run_until(fork, INFINITY);
        foreseeing = false;
        orr_tally_record(env, orr_variable_find(env, "prophecy"), outcome_of(fork));
    }
}
ORR_END

/* Seers start on a tick, between ticks, after a signal has moved and at a crossing. */
static const char kiln[] =
    "duration: 20\n"
    "tallies: [done, prophecy]\n"
    "variables: {fuel: 1}\n"
    "interventions: [{at: 1, target: fuel, value: 2, profile: ramp, over: 9}]\n"
    "operators: [{id: t, op: clock}, {id: flame, inputs: {u: fuel}}]\n"
    "processes: {ingot: {start: 0}, seer: {start: [0, 3, 4.5, 4.5, 'uniform(5, 19)']}}\n"
    "triggers: [{when: t >= 6, do: [spawn: seer]}, {when: kiln.wall > 3, do: [spawn: seer]}]\n"
    "environments:\n"
    "  kiln:\n"
    "    solver: {method: msbdf}\n"
    "    continuous: {wall: {initial: 0, rate: flame - wall / 20}}\n"
    "    triggers: [{when: flame > 1.5, do: [tally: {crossed: time}]}]\n"
    "init: none\n";

static orr_model *kiln_model(void) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_spec) spec = orr_scenario_parse(kiln, "kiln", &error);
    assert_no_error(error);
    orr_spec_put(orr_spec_item(orr_spec_get(spec, "operators"), 1), "op",
                 orr_spec_new_code(ORR_CODE_OPERATOR, wanderer.name, &wanderer));
    const orr_type *types[] = {&ingot, &seer};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        orr_spec_put(orr_spec_get(orr_spec_get(spec, "processes"), types[i]->name), "steps",
                     orr_spec_new_code(ORR_CODE_PROCESS, types[i]->name, types[i]));
    orr_model *model = orr_model_new(spec, &error);
    assert_no_error(error);
    return model;
}

static void assert_foreseen(const orr_model *model, uint64_t run, orr_figures prophecy) {
    g_autoptr(orr_env) blind = orr_env_start((orr_model *)model, &(orr_env_options){.run = run}, NULL);
    foreseeing = true;
    run_until(blind, INFINITY);
    foreseeing = false;
    ck_assert_double_eq(prophecy.count, 7);
    ck_assert_double_eq(prophecy.min, outcome_of(blind));
    ck_assert_double_eq(prophecy.max, outcome_of(blind));
}

START_TEST(in_a_lone_environment) {
    g_autoptr(orr_model) model = kiln_model();
    g_autoptr(orr_env) env = orr_env_start(model, NULL, NULL);
    run_until(env, INFINITY);
    assert_foreseen(model, 0, figures_of(env, "prophecy"));
    ck_assert_double_eq(figures_of(env, "prophecy").final, outcome_of(env));
}
END_TEST

static bool check_run(void *experiment, const orr_run_record *record, G_GNUC_UNUSED const char *text,
                      G_GNUC_UNUSED size_t length, G_GNUC_UNUSED GError **error) {
    assert_foreseen(orr_experiment_facts_of(experiment)->model, record->run,
                    record->figures[orr_experiment_find(experiment, "prophecy")]);
    return true;
}

START_TEST(in_the_lanes_of_an_experiment) {
    g_autoptr(orr_model) model = kiln_model();
    orr_experiment_options options = {.runs = RUNS, .lanes = RUNS, .threads = 1};
    g_autoptr(orr_experiment) experiment = orr_experiment_new(model, &options, NULL);
    orr_experiment_run(experiment, INFINITY, &(orr_sink){experiment, .run = check_run}, NULL);
    ck_assert_uint_eq(orr_experiment_summary(experiment)->counted, RUNS);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("fork", in_a_lone_environment, in_the_lanes_of_an_experiment);
}

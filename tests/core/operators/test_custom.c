/* An operator written in C: a tank that drains through an orifice, which wears. */
#include "tests/core/operators/plant_rows.h"

#include <orrery/operator.h>

enum { LEVEL, WEAR };

static void tank_output(const orr_operator_turn *turn, double *outputs) {
    outputs[0] = turn->states[LEVEL];
    outputs[1] = turn->parameters[0] * sqrt(turn->states[LEVEL]);
    outputs[2] = turn->states[WEAR];
}

static void tank_update(const orr_operator_turn *turn, double *next) {
    next[LEVEL] += turn->step * (turn->inputs[0] - turn->parameters[0] * sqrt(turn->states[LEVEL]));
    next[WEAR] += turn->step + turn->parameters[1] * turn->noise[0];
}

static const orr_operator_type tank = {
    .name = "tank",
    .ports = (const orr_operator_port[]){{"inflow"}, {NULL}},
    .parameters = (const orr_operator_parameter[]){{"orifice"}, {"jitter", "0"}, {NULL}},
    .states = (const orr_operator_state[]){{"level", 1}, {"wear", 0, .ages = true}, {NULL}},
    .more_outputs = (const char *const[]){"outflow", "worn", NULL},
    .noises = 1,
    .output = tank_output,
    .update = tank_update,
};

static orr_model *tank_under_control(const char *jitter, GError **error) {
    g_autoptr(orr_spec) spec = orr_scenario_parse(
        "duration: 20\noutput: {signals: [vessel, vessel.outflow, vessel.worn, feed]}\noperators:\n"
        "- {id: vessel, orifice: 0.1, period: 2, inputs: {inflow: feed}}\n"
        "- {id: feed, op: pid, Kc: 0.1, Ti: 50, inputs: {pv: vessel, sp: 9}}\n",
        "tank", error);
    orr_spec *vessel = orr_spec_item(orr_spec_get(spec, "operators"), 0);
    orr_spec_put(vessel, "op", orr_spec_new_code(ORR_CODE_OPERATOR, tank.name, &tank));
    orr_spec_set(vessel, "jitter", jitter);
    return orr_model_new(spec, error);
}

START_TEST(it_settles_with_the_plant) {
    g_autoptr(GError) error = NULL;
    g_auto(plant_rows) run = try_model(tank_under_control("0", &error), 0, &error);
    assert_no_error(error);
    assert_series(run, "vessel", 9);
    assert_series(run, "vessel.outflow", 0.3);
    assert_series(run, "feed", 0.3);
    assert_series(run, "vessel.worn", 2 * floor(k / 2));
}

START_TEST(a_fork_carries_its_state_and_noise) {
    g_autoptr(orr_model) model = tank_under_control("0.5", NULL);
    g_autoptr(orr_env) env = orr_env_start(model, NULL, NULL);
    ck_assert(orr_env_run(env, 7, NULL));
    g_autoptr(orr_env) fork = orr_env_fork(env, NULL);
    ck_assert(orr_env_run(env, 19, NULL) && orr_env_run(fork, 19, NULL));
    ck_assert_double_eq(orr_env_read(fork, "vessel.worn"), orr_env_read(env, "vessel.worn"));
    ck_assert_double_ne(orr_env_read(env, "vessel.worn"), 18);
}

Suite *test_suite(void) {
    return SUITE_OF("custom operators", it_settles_with_the_plant, a_fork_carries_its_state_and_noise);
}

/* What drives a port, and when that is sampled. */
#include "running.h"

#define INTEGRAL "templates: {sum: {ports: {u: 0}, continuous: {x: {initial: 0, rate: u}}}}\n"
#define UNIT "units: [{id: a, template: sum}]\n"
#define RAMP(target) "interventions: [{at: 0, target: '" target "', value: 2, profile: ramp, over: 2}]\n"
#define LINE "tables: {line: {rows: [[0, 0], [2, 2]]}}\n"
#define TABLE(more) LINE "exogenous: [{target: a.u, source: {kind: table, table: line" more "}}]\n"

/* The integral of a ramp from 0 to 2 is 2, and 1 if it is held for each second. */
static const struct {
    const char *text, *name;
    double integral;
} inputs[] = {
    {INTEGRAL UNIT RAMP("a.u"), "a.x", 2},
    {INTEGRAL UNIT RAMP("a.u.value"), "a.x", 2},
    {INTEGRAL UNIT TABLE(""), "a.x", 2},
    {INTEGRAL UNIT "interventions: [{at: 0.25, target: a.u, value: 1}]", "a.x", 1.75},
    {INTEGRAL UNIT "regimes: {b: {a.u: 2}}\nplan: {production: [{at: 0, to: b, over: 2}]}", "a.x", 2},
    {INTEGRAL UNIT "regimes: {b: {a.u: 3}}\nplan: {start: b}", "a.x", 6},
    {INTEGRAL UNIT RAMP("a.u") "dt: 1\noperators: [{id: y, op: lag, tau: 1, inputs: {u: a.u}}]", "a.x", 2},
    {INTEGRAL "units: [{id: a, template: sum, inputs: {u: feed}}]\n"
              "exogenous: [{target: feed, source: {kind: constant}}]\n" RAMP("feed"),
     "a.x", 2},
    {INTEGRAL "units: [{id: a, template: sum, count: 2, inputs: {u: 'a[index - 1].u'}}]\n" RAMP("a[0].u"),
     "a[1].x", 2},
    {"ports: {u-1: 0, v: u-1}\nequations: {e: 0-v}\ncontinuous: {x: {rate: -e}}\n" RAMP("u-1"), "x", 2},
    {"parameters: {x.low: 0}\nports: {u: x.low}\ncontinuous: {x: {rate: u}}\n" RAMP("u"), "x", 2},
    {"ports: {u: 0}\ncontinuous: {x: {}}\nprocesses: {p: {start: 0, steps: [work: {rates: {x: u}}]}}\n" RAMP(
         "u"),
     "x", 2},
    {"units: [{id: F-1, template: flow_loop}]\ncontinuous: {x: {rate: F-1.pressure}}\n" RAMP("F-1.pressure"),
     "x", 2},
    {INTEGRAL
     "units: [{id: a, template: sum, inputs: {u: 0.5 * b.x}}, {id: b, template: sum, inputs: {u: 2}}]",
     "a.x", 2},
    {INTEGRAL UNIT "exogenous: [{target: a.u, from: 'min(time, 5)'}]", "a.x", 2},
    {INTEGRAL "units: [{id: a, template: sum, period: 1}]\n" RAMP("a.u"), "a.x", 1},
    {INTEGRAL "units: [{id: a, template: sum, period: 1}]\n" TABLE(""), "a.x", 1},
    {"ports: {u: 0}\ncontinuous: {x: {initial: 0, rate: u}}\n"
     "init: {coarse: {until: 5, model: {ports: {u: 0}, interventions: [{at: 1, target: u, value: 3}]}}}",
     "x", 6},
    {INTEGRAL UNIT TABLE(", period: 1"), "a.x", 1},
    {INTEGRAL UNIT RAMP("a.u") "sampled: true", "a.x", 1},
};

START_TEST(what_feeds_a_rate_is_exact_unless_it_has_a_period) {
    g_autoptr(orr_env) env = started(inputs[_i].text);
    assert_at(env, 2 - 0.01, inputs[_i].name, inputs[_i].integral, 1e-7);
}

START_TEST(exact_ports_still_have_a_row_for_each_step) {
    g_autoptr(orr_model) model = orr_model_parse(INTEGRAL UNIT "duration: 30\ndt: 5", NULL);
    ck_assert_double_eq(orr_model_facts_of(model)->row_every, 5);
}

START_TEST(a_port_wired_to_nothing_is_one_problem) {
    g_autoptr(GError) error = NULL;
    size_t count = 0;
    ck_assert_ptr_null(orr_model_parse(INTEGRAL "units: [{id: a, template: sum, inputs: {u: b.x}}]", &error));
    assert_error_says(error, "scenario:2:44: unknown name 'b.x'");
    orr_error_problems(error, &count);
    ck_assert_uint_eq(count, 1);
}

Suite *test_suite(void) {
    TCase *tests = NULL;
    Suite *suite = scratch_suite("ports", &tests);
    add_each(tests, what_feeds_a_rate_is_exact_unless_it_has_a_period, inputs);
    tcase_add_test(tests, exact_ports_still_have_a_row_for_each_step);
    tcase_add_test(tests, a_port_wired_to_nothing_is_one_problem);
    return suite;
}

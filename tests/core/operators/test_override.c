/* The tracking and feed-forward ports of a pid. */
#include "tests/core/operators/plant_rows.h"

/* A flow controller has the valve, but while a blockage lasts the pressure controller must take it. The
 * arguments are the scenario's first keys, and the further ports of each controller. */
#define OVERRIDE                                                                                             \
    "%s\noperators:\n"                                                                                       \
    "- {id: t, op: clock}\n"                                                                                 \
    "- {id: blockage, op: expression, value: 'if(t >= 300 and t < 900, 1.5, 1)'}\n"                          \
    "- {id: FC, op: pid, Kc: 0.5, Ti: 10, inputs: {pv: flow, sp: 50%s}}\n"                                   \
    "- {id: PC, op: pid, Kc: 8, Ti: 20, inputs: {pv: pressure, sp: 6%s}}\n"                                  \
    "- {id: valve, op: expression, value: 'min(FC, PC)'}\n"                                                  \
    "- {id: flow, op: lag, tau: 10, inputs: {u: valve}}\n"                                                   \
    "- {id: pressure, op: lag, K: 0.1, tau: 20, inputs: {u: valve * blockage}}\n"
#define TRACK ", track: valve"

START_TEST(an_override_agrees_with_a_loop_written_out) {
    g_auto(plant_rows) run =
        run_plant(OVERRIDE, "duration: 1500\ninit: none", TRACK, TRACK ", ff: -4 * blockage");
    ck_assert_uint_eq(run.count, 1500);
    double flow = 0, pressure = 0, flow_integral = 0, pressure_integral = 0;
    for (size_t k = 0; k < run.count; k++) {
        double blockage = k >= 300 && k < 900 ? 1.5 : 1;
        double for_flow = 0.5 * (50 - flow) + flow_integral;
        double for_pressure = 8 * (6 - pressure) + pressure_integral - 4 * blockage;
        double valve = CLAMP(fmin(for_flow, for_pressure), 0, 100);
        assert_value(&run, "FC", k, CLAMP(for_flow, 0, 100), 1e-11);
        assert_value(&run, "PC", k, CLAMP(for_pressure, 0, 100), 1e-11);
        flow_integral += (0.5 * (50 - flow) + valve - for_flow) / 10;
        pressure_integral += (8 * (6 - pressure) + valve - for_pressure) / 20;
        flow += -expm1(-1.0 / 10) * (valve - flow);
        pressure += -expm1(-1.0 / 20) * (0.1 * valve * blockage - pressure);
    }
}

static double peak_pressure(const char *ports) {
    g_auto(plant_rows) run = run_plant(OVERRIDE, "duration: 900\ninit: none", ports, ports);
    double peak = 0;
    for (size_t k = 0; k < run.count; k++)
        peak = fmax(peak, value_at(&run, "pressure", k));
    return peak;
}

START_TEST(the_idle_controller_takes_over_sooner) {
    ck_assert_double_gt(peak_pressure(""), 7.4);
    ck_assert_double_lt(peak_pressure(TRACK), 6.8);
}

START_TEST(the_idle_controller_rests_its_proportional_term_from_the_valve) {
    g_auto(plant_rows) run = run_plant(OVERRIDE, "duration: 900", TRACK, TRACK);
    for (size_t k = 0; k < 300; k++) {
        assert_value(&run, "valve", k, 50, 1e-8);
        assert_value(&run, "PC", k, 50 + 8 * (6 - 5), 1e-8);
    }
    assert_value(&run, "valve", 899, 40, 1e-8);
    assert_value(&run, "FC", 899, 40 + 0.5 * (50 - 40), 1e-8);
}

#define AT_ITS_LIMIT(other)                                                                                  \
    "duration: 5\noperators:\n"                                                                              \
    "- {id: u, op: pid, Kc: 9, Ti: 10, inputs: {pv: y, sp: 200, track: valve}}\n"                            \
    "- {id: valve, op: expression, value: 'min(u, " other ")'}\n"                                            \
    "- {id: y, op: lag, tau: 100, inputs: {u: valve}}\n"

START_TEST(only_the_controller_in_charge_may_not_rest_at_a_limit) {
    g_auto(plant_rows) run = run_plant(AT_ITS_LIMIT("30"));
    assert_value(&run, "u", 4, 100, 0);
    assert_value(&run, "y", 4, 30, 1e-8);
    assert_refused(AT_ITS_LIMIT("300"), "rests at a limit");
}

START_TEST(tracking_its_own_output_or_nothing_changes_no_bit) {
    g_auto(plant_rows) run =
        run_plant("duration: 60\ninit: none\noperators:\n- {id: t, op: clock}\n"
                  "- {id: lost, op: gate, inputs: {u: 1, open: t < 0}}\n"
                  "- {id: plain, op: pid, Ti: 3, hi: 4, inputs: {pv: 3 * sin(t / 5), sp: 1}}\n"
                  "- {id: own, op: pid, Ti: 3, hi: 4, inputs: {pv: 3 * sin(t / 5), sp: 1, track: own}}\n"
                  "- {id: blind, op: pid, Ti: 3, hi: 4, inputs: {pv: 3 * sin(t / 5), sp: 1, track: lost}}\n");
    for (size_t k = 0; k < 60; k++) {
        assert_value(&run, "own", k, value_at(&run, "plain", k), 0);
        assert_value(&run, "blind", k, value_at(&run, "plain", k), 0);
    }
}

START_TEST(feed_forward_is_limited_bumpless_and_held_when_missing) {
    g_auto(plant_rows) run =
        run_plant("duration: 30\ninit: none\noperators:\n- {id: t, op: clock}\n"
                  "- {id: patchy, op: gate, inputs: {u: t, open: t <= 10 or t >= 15}}\n"
                  "- {id: held, op: pid, hi: 20, inputs: {pv: 0, sp: 1, ff: patchy}}\n"
                  "- {id: switched, op: pid, inputs: {pv: 0, sp: 1, ff: t, mode: t >= 10, man_out: 40}}\n");
    assert_series(run, "held", k > 10 && k < 15 ? 11 : fmin(1 + k, 20));
    assert_series(run, "switched", 40 + fmax(k - 10, 0));
}

Suite *test_suite(void) {
    return SUITE_OF("override", an_override_agrees_with_a_loop_written_out,
                    the_idle_controller_takes_over_sooner,
                    the_idle_controller_rests_its_proportional_term_from_the_valve,
                    only_the_controller_in_charge_may_not_rest_at_a_limit,
                    tracking_its_own_output_or_nothing_changes_no_bit,
                    feed_forward_is_limited_bumpless_and_held_when_missing);
}

/* The rules of the steady start, against closed forms. Most tests run once for each way of settling. */
#include "tests/environments/steady/settled.h"

#include <orrery/rates.h>

START_TEST(fast_loops_settle_inside_slow_ones) {
    g_auto(plant_rows) run = settled(
        _i, "operators:\n"
            "- {id: master, op: pid, Kc: 2, Ti: 20min, scan: 10, inputs: {pv: reading, sp: 60}}\n"
            "- {id: slave, op: pid, Kc: 1, Ti: 3, scan: 2, inputs: {pv: flow, sp: master}}\n"
            "- {id: flow, op: lag, K: 2, tau: 6, inputs: {u: slave}}\n"
            "- {id: pipe, op: variable_delay, capacity: 400, max_delay: 100, inputs: {u: flow, rate: flow}}\n"
            "- {id: wall, op: fopdt, K: 1.5, tau: 20min, theta: 60.5, inputs: {u: pipe}}\n"
            "- {id: load, op: ou, mean: 15, std: 0, tau: 100}\n"
            "- {id: reading, op: sample_hold, period: 30, phase: 7, inputs: {u: wall + load}}\n");
    assert_rests_at(&run, "reading", 60);
    assert_rests_at(&run, "pipe", 30);
    assert_rests_at(&run, "slave", 15);
}

START_TEST(continuous_variables_settle_with_the_plant) {
    g_auto(plant_rows) run = settled(_i, "continuous:\n"
                                         "  x: {guess: 0, rate: (u - x^2) / 20}\n"
                                         "  quick: {guess: 0, rate: 1e4 * (x + held - quick)}\n"
                                         "  held: {initial: 1, rate: 0}\n"
                                         "operators: [{id: u, op: pid, Ti: 10, inputs: {pv: quick, sp: 4}}]\n"
                                         "output: {every: 3}\n");
    assert_rests_at(&run, "x", 3);
    assert_rests_at(&run, "u", 9);
}

START_TEST(a_model_needs_no_plant) {
    g_auto(plant_rows) run = settled(_i, "output: {every: 3}\ncontinuous:\n"
                                         "  a: {guess: 6, rate: (2 * b - a) / 50}\n"
                                         "  b: {guess: 0, rate: (a - 2 * b) / 50}\n"
                                         "  well: {guess: -0.01, rate: well - well^3}\n");
    assert_rests_at(&run, "a", 4);
    assert_rests_at(&run, "b", 2);
    assert_rests_at(&run, "well", -1);
}

START_TEST(stiff_and_second_order_kinetics_settle) {
    g_auto(plant_rows) run = settled(0, "output: {every: 3}\ncontinuous:\n"
                                        "  a: {guess: 1, rate: -0.04 * a + 1e4 * b * c}\n"
                                        "  b: {guess: 0, rate: 0.04 * a - 1e4 * b * c - 3e7 * b^2}\n"
                                        "  c: {guess: 0, rate: 3e7 * b^2}\n"
                                        "  root: {guess: 0, rate: 1e9 * (2 - root^2)}\n");
    assert_rests_at(&run, "c", 1);
    assert_rests_at(&run, "root", G_SQRT2);
}

static void drained(const orr_point *at, double *rates) {
    rates[0] = (at->reads[0] - at->y[0] * at->y[0]) / 50;
}

START_TEST(rates_in_c_settle_too) {
    static const orr_rates_type type = {"drained", .states = 1, .reads = 1, .rates = drained};
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_spec) spec =
        orr_scenario_parse("duration: 3\ncontinuous: {x: {guess: 1, reads: [u]}}\n"
                           "operators: [{id: u, op: pid, Ti: 30, inputs: {pv: x, sp: 4}}]",
                           "drained", &error);
    orr_spec_put(orr_spec_get(orr_spec_get(spec, "continuous"), "x"), "rate",
                 orr_spec_new_code(ORR_CODE_RATES, type.name, &type));
    g_auto(plant_rows) run = try_model(orr_model_new(spec, &error), 0, &error);
    assert_no_error(error);
    assert_rests_at(&run, "u", 16);
}

START_TEST(neutral_states_keep_what_stepping_gives) {
    g_auto(plant_rows) run =
        settled(_i, "operators:\n"
                    "- {id: out, op: fopdt, K: 3, tau: 200, theta: 50, inputs: {u: 0.1}}\n"
                    "- {id: tank, op: integrator, initial: 5, inputs: {u: 0.3 - out}}\n"
                    "- {id: drain, op: lag, tau: 100, initial: 2, inputs: {u: 1}}\n"
                    "- {id: dry, op: integrator, lo: 0, initial: 5, inputs: {u: 1 - drain + fill}}\n"
                    "- {id: fill, op: lag, tau: 300, initial: 0.5, inputs: {u: 0}}\n"
                    "- {id: p, op: pid, Kc: 3, inputs: {pv: y, sp: 8}}\n"
                    "- {id: y, op: lag, tau: 30, inputs: {u: p}}\n"
                    "- {id: manual, op: pid, Ti: 5, bias: 12, inputs: {pv: y, sp: 8, mode: 0}}\n");
    assert_rests_at(&run, "tank", 5 + 0.3 * (50 - 1 / expm1(-1.0 / 200)));
    double dry = 5;
    for (int k = 0; k < 20000; k++)
        dry = fmax(dry - exp(-k / 100.0) + 0.5 * exp(-k / 300.0), 0);
    assert_rests_at(&run, "dry", dry);
    assert_rests_at(&run, "y", 6);
    assert_rests_at(&run, "manual", 12);
}

START_TEST(what_stepping_would_not_settle_is_refused) {
    static const char *const cases[][2] = {
        {"operators: [{id: tank, op: integrator, initial: 50, inputs: {u: 1e-9}}]",
         "tank.x changes by 1e-09 per second"},
        {"operators: [{id: y, op: lag, K: 2, tau: 10, inputs: {u: y - 1}, initial: 2}]", "of y is unstable"},
        {"operators: [{id: y, op: transfer, num: [1], den: [1, 0, 0.01], inputs: {u: 1}}]",
         "of y is unstable"},
        {"continuous: {x: {guess: 1, rate: (x - 1) / 1h}}", "of x is unstable"},
        {"continuous: {x: {guess: 1, rate: 1 + x^2}}", "x "},
        {"continuous: {x: {guess: -1, rate: sqrt(x)}}", "x "},
        {"continuous: {x: {guess: 4, rate: '0.5 - floor(x)'}}", "chatters"},
        {"continuous: {x: {guess: 1, rate: v}, v: {guess: 0, rate: 0.1 * (1 - x^2) * v - 0.01 * x}}", "x"},
        {"operators:\n- {id: c, op: pid, Kc: 9, Ti: 1h, inputs: {pv: y, sp: 50}}\n"
         "- {id: y, op: fopdt, tau: 1h, theta: 15min, inputs: {u: c}}",
         "of c, y is unstable"},
        {"operators:\n- {id: c, op: pid, Kc: 1.5, Ti: 1h, scan: 60, inputs: {pv: y, sp: 50}}\n"
         "- {id: y, op: lag, tau: 5, inputs: {u: c}}",
         "no steady start"},
        {"operators: [{id: y, op: delay, theta: 3, inputs: {u: 1 - y}}]", "of y is unstable"},
        {"operators:\n- {id: y, op: fopdt, tau: 1h, theta: 60, inputs: {u: 50}}\n"
         "- {id: tank, op: integrator, inputs: {u: y - 49.9999}}",
         "tank.x changes by 0.0001 per second"},
        {"operators:\n- {id: r, op: relay, on: 4, off: 6, high: 10, inputs: {u: y}}\n"
         "- {id: y, op: lag, tau: 100, inputs: {u: r}}",
         "y.x swings between"},
        {"operators:\n- {id: c, op: pid, Ti: 9, inputs: {pv: y, sp: 150}}\n- {id: y, op: lag, tau: 5, "
         "inputs: {u: c}}",
         "'c' rests at a limit"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_unsteady(_i, cases[i][0], cases[i][1]);
}

START_TEST(a_controller_may_be_meant_to_saturate) {
    g_auto(plant_rows) run =
        settled(_i, "operators:\n- {id: c, op: pid, Ti: 9, may_saturate: true, inputs: {pv: y, sp: 150}}\n"
                    "- {id: y, op: lag, tau: 5, inputs: {u: c}}\n"
                    "- {id: blind, op: gate, inputs: {u: y, open: 0}}\n"
                    "- {id: late, op: delay, theta: 5, inputs: {u: blind}}\n");
    assert_rests_at(&run, "y", 100);
    assert_rests_at(&run, "late", NAN);
}

START_TEST(a_sticking_valve_can_start_free) {
    const char *plant = "operators:\n- {id: c, op: pid, Ti: 9, inputs: {pv: y, sp: 40}}\n"
                        "- {id: y, op: lag, tau: 5, inputs: {u: valve}}\n"
                        "- {id: valve, op: stiction, fs: 3, fd: 1, inputs: {u: c}, free_start: ";
    g_autofree char *sticky = g_strconcat(plant, "false}", NULL),
                    *free_start = g_strconcat(plant, "true}", NULL);
    assert_unsteady(0, sticky, "swings between");
    assert_unsteady(0, sticky, "`free_start: true`");
    g_auto(plant_rows) run = settled(0, free_start);
    assert_rests_at(&run, "valve", 40);
}

START_TEST(a_setpoint_on_a_limit_is_not_saturation) {
    g_auto(plant_rows) run =
        settled(_i, "operators:\n- {id: c, op: pid, Ti: 100, inputs: {pv: y, sp: 0}}\n"
                    "- {id: y, op: fopdt, tau: 100, theta: 10, initial: 5, inputs: {u: c}}\n");
    assert_rests_at(&run, "y", 0);
}

START_TEST(a_small_state_settles_beside_a_large_one) {
    g_auto(plant_rows) run =
        settled(_i, "operators:\n- {id: large, op: lag, tau: 10, inputs: {u: 1e12}}\n"
                    "- {id: small, op: lag, K: 1e-24, tau: 10min, inputs: {u: large}}\n");
    ck_assert_double_eq_tol(value_at(&run, "small", 0), 1e-12, 1e-21);
}

/* Each of these ends elsewhere, or at all, only if its swings are damped. Time is stretched by up to 1e4. */
START_TEST(overshoots_have_their_consequences) {
    double t = pow(100, _i);
    g_autofree char *latch =
        g_strdup_printf("operators:\n- {id: y, op: transfer, num: [1], den: [%g, %g, 1], inputs: {u: 1}}\n"
                        "- {id: tripped, op: relay, on: 1.7, off: 0.2, inputs: {u: y}}\n"
                        "- {id: spared, op: relay, on: 1.76, off: 0.2, inputs: {u: y}}\n",
                        1e4 * t * t, 20 * t);
    g_auto(plant_rows) run = settled(0, latch); /* the peak is 1 + exp(-0.1 pi / sqrt(0.99)) = 1.729 */
    assert_rests_at(&run, "tripped", 1);
    assert_rests_at(&run, "spared", 0);
    /* The open loop is unstable, and beyond 100 the controller cannot bring it back. */
    g_autofree char *runaway =
        g_strdup_printf("operators:\n- {id: c, op: pid, Kc: 4, Ti: %g, lo: -100, inputs: {pv: y, sp: 55}}\n"
                        "- {id: late, op: delay, theta: %g, inputs: {u: c}}\n"
                        "- {id: y, op: integrator, k: %g, hi: 500, inputs: {u: late + y}}\n",
                        27 * t, 3.8 * t, 0.069 / t);
    assert_unsteady(0, runaway, "no steady start");
}

START_TEST(a_limit_cycle_around_a_stable_rest_point_is_refused) {
    const char *form = "output: {every: 3}\nequations: {g: '-0.1 + (x^2 + y^2) - 0.5 * (x^2 + y^2)^2'}\n"
                       "continuous: {y: {guess: 0, rate: (g * y + 5 * x) / 100},\n"
                       "  x: {rate: (g * x - 5 * y) / 100, guess: ";
    g_autofree char *inside = g_strconcat(form, "0.3}}", NULL), *outside = g_strconcat(form, "0.35}}", NULL);
    g_auto(plant_rows) run = settled(0, inside); /* the border is at sqrt(1 - sqrt(0.8)) = 0.325 */
    assert_rests_at(&run, "x", 0);
    assert_unsteady(0, outside, "x swings between -1.376 and 1.376");
    assert_unsteady(0,
                    "operators:\n- {id: c, op: pid, Kc: 2.9, Ti: 74, inputs: {pv: y, sp: 53}}\n"
                    "- {id: valve, op: rate_limit, up: 0.6, down: 0.6, inputs: {u: c}}\n"
                    "- {id: late, op: delay, theta: 11, inputs: {u: valve}}\n"
                    "- {id: y, op: transfer, num: [1], den: [1756, 77, 1], inputs: {u: late}}\n",
                    "swings between");
}

/* Each of these has a stable rest point, which stepping never reaches. */
START_TEST(a_ramp_along_a_limit_is_not_a_linear_swing) {
    assert_unsteady(
        0,
        "operators:\n"
        "- {id: c0, op: pid, Kc: 1.54, Ti: 84.5, scan: 5, inputs: {pv: m0, sp: 57.2}}\n"
        "- {id: v0, op: rate_limit, up: 0.14, down: 0.14, inputs: {u: c0}}\n"
        "- {id: d0, op: delay, theta: 34.7, inputs: {u: v0}}\n"
        "- {id: y0, op: lag, K: 1.77, tau: 121.0, inputs: {u: d0 + 0.03 * y1}}\n"
        "- {id: m0, op: sample_hold, period: 10, inputs: {u: y0}}\n"
        "- {id: c1, op: pid, Kc: 0.478, Ti: 14.2, Td: 5.43, Tt: 1e5, inputs: {pv: m1, sp: 49.7}}\n"
        "- {id: s1, op: pid, Kc: 0.8, Ti: 3, lo: -100, inputs: {pv: v1, sp: c1}}\n"
        "- {id: v1, op: fopdt, tau: 3, theta: 1, inputs: {u: s1}}\n"
        "- {id: d1, op: delay, theta: 16.3, inputs: {u: v1}}\n"
        "- {id: y1, op: transfer, num: [1], den: [146.4, 8.69, 1], inputs: {u: d1 - 0.13 * y0}}\n"
        "- {id: m1, op: sample_hold, period: 12, inputs: {u: y1}}\n",
        "no steady start");
}

START_TEST(a_swing_that_outlasts_its_trace_is_refused) {
    assert_unsteady(0,
                    "operators:\n"
                    "- {id: c0, op: pid, Kc: 1.79, Ti: 14.2, scan: 20, inputs: {pv: m0, sp: 25.9}}\n"
                    "- {id: v0, op: rate_limit, up: 0.437, down: 0.437, inputs: {u: c0}}\n"
                    "- {id: d0, op: delay, theta: 0.599, inputs: {u: v0}}\n"
                    "- {id: y0, op: lag, K: 0.829, tau: 22.2, inputs: {u: d0}}\n"
                    "- {id: m0, op: sample_hold, period: 1, inputs: {u: y0}}\n",
                    "swings between");
    assert_unsteady(0,
                    "operators:\n"
                    "- {id: c0, op: pid, Kc: 2.38, Ti: 64.8, Td: 5.38, scan: 5, inputs: {pv: m0, sp: 47.0}}\n"
                    "- {id: v0, op: rate_limit, up: 0.604, down: 0.604, inputs: {u: c0}}\n"
                    "- {id: d0, op: delay, theta: 16.1, inputs: {u: v0}}\n"
                    "- {id: y0, op: lag, K: 1.1, tau: 61.1, inputs: {u: d0}}\n"
                    "- {id: m0, op: sample_hold, period: 30, inputs: {u: y0}}\n",
                    "swings between");
}

START_TEST(a_runaway_does_not_dwarf_later_swings) {
    assert_unsteady(0,
                    "operators:\n"
                    "- {id: c0, op: pid, Kc: 0.819, Ti: 151, Tt: 1e5, scan: 5, inputs: {pv: m0, sp: 55.9}}\n"
                    "- {id: v0, op: rate_limit, up: 0.311, down: 0.311, inputs: {u: c0}}\n"
                    "- {id: d0, op: delay, theta: 31, inputs: {u: v0}}\n"
                    "- {id: y0, op: integrator, k: 0.0108, inputs: {u: d0 - 0.16 * y1 - 40}}\n"
                    "- {id: m0, op: sample_hold, period: 1, inputs: {u: y0}}\n"
                    "- {id: c1, op: pid, Kc: 0.282, Ti: 770, Td: 45.9, inputs: {pv: m1, sp: 30.9}}\n"
                    "- {id: v1, op: table, x: [0,20,60,100], y: [0,2.41,60,100], inputs: {u: c1}}\n"
                    "- {id: d1, op: delay, theta: 138, inputs: {u: v1}}\n"
                    "- {id: y1, op: lag, K: 1.2, tau: 240.0, inputs: {u: d1 - 0.14 * y0}}\n"
                    "- {id: m1, op: sample_hold, period: 1, inputs: {u: y1}}\n",
                    "no steady start");
}

/* The peak is 1 + exp(-pi / sqrt(3)), which a trace misses by a per cent and a coarse step by more. */
START_TEST(a_latch_that_is_barely_reached_trips) {
    double peak = 1 + exp(-G_PI / sqrt(3));
    for (int side = -1; side <= 1; side += 2) {
        g_autofree char *plant = g_strdup_printf(
            "operators:\n- {id: y, op: transfer, num: [1], den: [1e4, 100, 1], inputs: {u: 1}}\n"
            "- {id: latch, op: relay, on: %.17g, off: 0.2, inputs: {u: y}}\n",
            peak * (1 + side * 1e-5));
        g_auto(plant_rows) run = settled(_i, plant);
        assert_rests_at(&run, "latch", side < 0);
    }
}

START_TEST(a_limit_cycle_that_the_trace_damps_is_refused) {
    assert_unsteady(_i,
                    "operators:\n"
                    "- {id: c, op: pid, Kc: 1.675, Ti: 37.81, inputs: {pv: m, sp: 47.7}}\n"
                    "- {id: v, op: rate_limit, up: 0.927, down: 0.927, inputs: {u: c}}\n"
                    "- {id: d, op: delay, theta: 1.963, inputs: {u: v}}\n"
                    "- {id: y, op: transfer, num: [0.9151], den: [353.7, 38.18, 1], inputs: {u: d - 8.132}}\n"
                    "- {id: m, op: sample_hold, period: 30, phase: 1, inputs: {u: y}}\n",
                    "swings between");
    assert_unsteady(_i,
                    "operators:\n"
                    "- {id: c, op: pid, Kc: 1.306, Ti: 1433.54, scan: 600, inputs: {pv: y, sp: 35}}\n"
                    "- {id: v, op: rate_limit, up: 0.0397172, down: 0.0397172, inputs: {u: c}}\n"
                    "- {id: d, op: delay, theta: 158.706, inputs: {u: v}}\n"
                    "- {id: y, op: integrator, k: 0.00100311, inputs: {u: d - 40}}\n",
                    "swings between");
    assert_unsteady(_i, /* only the steps of the held output reach the rate limit */
                    "operators:\n"
                    "- {id: c, op: pid, Kc: 1.548, Ti: 601.5, scan: 600, inputs: {pv: y, sp: 55.7}}\n"
                    "- {id: v, op: rate_limit, up: 0.14, down: 0.14, inputs: {u: c}}\n"
                    "- {id: y, op: fopdt, tau: 894.3, theta: 319.265, inputs: {u: v}}\n",
                    "swings between");
}

START_TEST(a_latch_that_trips_late_is_followed) {
    g_auto(plant_rows) run =
        settled(_i, "operators:\n- {id: y, op: transfer, num: [1], den: [1e8, 1.6e4, 1], inputs: {u: 1}}\n"
                    "- {id: latch, op: relay, on: 1.01, off: 0.2, inputs: {u: y}}\n");
    assert_rests_at(&run, "latch", 1); /* the peak is 1 + exp(-4 pi / 3) = 1.015 */
}

START_TEST(slow_ways_to_rest_take_few_steps) {
    g_auto(plant_rows) run =
        settled(0, "output: {every: 3}\ncontinuous: {x: {guess: 1, rate: -x^3}}\n"
                   "operators: [{id: ramp, op: rate_limit, up: 1e-6, down: 1e-6, inputs: {u: 50}}]");
    assert_rests_at(&run, "x", 0);
    assert_rests_at(&run, "ramp", 50);
    ck_assert_uint_lt(orr_env_work(run.env).settle_steps, 2000);
}

START_TEST(what_a_coarse_model_hands_over_is_confirmed) {
    const char *form = "duration: 3\noutput: {every: 3}\ncontinuous: {x: {guess: 1, rate: (x - x^3) / 1h}}\n"
                       "init: {coarse: {map: {x: lump}, model: {continuous: {lump: {guess: 0, rate: ";
    g_auto(plant_rows) run = run_plant("%s-0.5 - lump}}}}}", form);
    assert_rests_at(&run, "x", -1); /* not where it was put, nor where its own guess leads */
    g_autofree char *on_the_ridge = g_strconcat(form, "-lump}}}}}", NULL);
    assert_refused(on_the_ridge, "of x is unstable");
}

START_TEST(slow_creep_is_not_rest) {
    const char *plant = "operators:\n- {id: x, op: lag, tau: 1e9, initial: 0.999, inputs: {u: y}}\n"
                        "- {id: y, op: lag, tau: 2, inputs: {u: 1}}\n";
    g_auto(plant_rows) run = settled(0, plant);
    assert_rests_at(&run, "x", 1);
    assert_unsteady(1, plant, "too slow to settle step by step");
}

/* A discrete integrator under proportional control, n steps late, is stable up to this gain. */
START_TEST(stability_is_judged_at_the_models_own_step) {
    for (int late = 0; late <= 1000; late = 10 * late + 1)
        for (int side = -1; side <= 1; side += 2) {
            g_autofree char *text =
                g_strdup_printf("duration: 1\noperators:\n- {id: d, op: delay, theta: %d, inputs: {u: x}}\n"
                                "- {id: x, op: integrator, k: %.17g, inputs: {u: 1 - d}}\n",
                                late, 2 * sin(G_PI / (4 * late + 2)) * (1 + side * 1e-4));
            g_autoptr(GError) error = NULL;
            G_GNUC_UNUSED g_auto(plant_rows) run = try_model(orr_model_parse(text, &error), 0, &error);
            ck_assert_msg(!error == (side < 0), "%s%s", text, error ? error->message : "");
        }
}

START_TEST(the_short_cut_saves_work) {
    const char *plant = "operators:\n- {id: master, op: pid, Kc: 2, Ti: 2h, inputs: {pv: wall, sp: 60}}\n"
                        "- {id: wall, op: fopdt, K: 1.5, tau: 2h, theta: 10min, inputs: {u: master}}\n";
    g_auto(plant_rows) quick = settled(0, plant), plain = settled(1, plant), coarse = settled(2, plant);
    uint64_t steps = orr_env_work(plain.env).settle_steps;
    ck_assert_uint_lt(100 * orr_env_work(quick.env).settle_steps, steps);
    ck_assert_uint_lt(10 * orr_env_work(coarse.env).settle_steps, steps);
    ck_assert_uint_gt(orr_env_work(coarse.env).coarse_steps, 0);
    ck_assert_uint_gt(orr_env_work(coarse.env).moved_states, 0);
    ck_assert_double_gt(orr_env_work(coarse.env).coarse_time, 10 * 7200);
    ck_assert_double_lt(orr_env_work(plain.env).residual, 1e-9);
}

START_TEST(each_run_settles_on_its_own_parameters) {
    g_autoptr(orr_model) model =
        orr_model_parse("duration: 2\nruns: 3\nparameters: {gain: 'uniform(1, 3)'}\n"
                        "operators: [{id: y, op: lag, K: gain, tau: 1h, inputs: {u: 2}}]",
                        NULL);
    for (int i = 0; i < 6; i++) {
        g_auto(plant_rows) run = try_model(orr_model_ref(model), i / 2, NULL);
        assert_rests_at(&run, "y", 2 * orr_env_read(run.env, "gain"));
    }
}

START_TEST(a_held_tank_is_the_cause_of_its_controllers_limit) {
#define TANK(start)                                                                                          \
    "continuous: {level: {" start ": 1, rate: (valve - level) / 50}}\n"                                      \
    "operators:\n- {id: control, op: pid, Ti: 20, inputs: {pv: level, sp: 2}}\n"                             \
    "- {id: valve, op: lag, tau: 2, inputs: {u: control}}\n"
    assert_unsteady(0, TANK("initial"), "'level' is held at its `initial`");
    g_auto(plant_rows) guessed = settled(0, TANK("guess"));
    assert_rests_at(&guessed, "level", 2);
    assert_unsteady(0,
                    "continuous: {target: {initial: 500, rate: 1}}\noperators:\n"
                    "- {id: control, op: pid, Ti: 20, inputs: {pv: flow, sp: target}}\n"
                    "- {id: flow, op: lag, tau: 2, inputs: {u: control}}\n",
                    "may_saturate");
}

START_TEST(a_refusal_names_the_worst_state_first) {
    assert_unsteady(0,
                    "operators:\n- {id: slow, op: integrator, initial: 1e4, inputs: {u: 1 + 0 * fast}}\n"
                    "- {id: fast, op: integrator, initial: 0, inputs: {u: 5}}\n",
                    "start: fast");
}

START_TEST(a_wild_guess_costs_no_accuracy) {
    g_auto(plant_rows) run =
        settled(_i, "output: {every: 3}\ncontinuous: {x: {guess: 1e12, rate: (2 - x) / 50}}");
    assert_rests_at(&run, "x", 2);
}

START_TEST(the_residual_is_measured) {
    g_auto(plant_rows) exact =
        settled(0, "operators: [{id: y, op: lag, tau: 9, initial: 2, inputs: {u: 2}}]");
    ck_assert_double_eq(orr_env_work(exact.env).residual, 0);
    g_auto(plant_rows) rounded = settled(0, "continuous: {root: {guess: 1, rate: 2 - root^2}}");
    ck_assert(orr_env_work(rounded.env).residual > 0 && orr_env_work(rounded.env).residual < 1e-14);
}

/* Each loop begins to swing in a later window of plain stepping than the one before. */
START_TEST(loops_that_swing_in_turn_are_no_limit_cycle) {
    g_autoptr(GString) text = g_string_new("operators:\n");
    for (int i = 0; i < 12; i++)
        g_string_append_printf(text,
                               "- {id: c%d, op: pid, Kc: 4, Ti: %d, inputs: {pv: y%d, sp: 60}}\n"
                               "- {id: y%d, op: fopdt, tau: %d, theta: %d, inputs: {u: c%d}}\n",
                               i, 20 << i, i, i, 20 << i, 5 << i, i);
    g_auto(plant_rows) run = settled(0, text->str);
    assert_rests_at(&run, "c11", 60);
}

Suite *test_suite(void) {
    Suite *suite = SUITE_OF(
        "steady start", stiff_and_second_order_kinetics_settle, rates_in_c_settle_too,
        a_sticking_valve_can_start_free, slow_creep_is_not_rest, stability_is_judged_at_the_models_own_step,
        the_short_cut_saves_work, each_run_settles_on_its_own_parameters,
        a_limit_cycle_around_a_stable_rest_point_is_refused, a_ramp_along_a_limit_is_not_a_linear_swing,
        a_swing_that_outlasts_its_trace_is_refused, a_runaway_does_not_dwarf_later_swings,
        slow_ways_to_rest_take_few_steps, what_a_coarse_model_hands_over_is_confirmed,
        a_held_tank_is_the_cause_of_its_controllers_limit, a_refusal_names_the_worst_state_first,
        the_residual_is_measured, loops_that_swing_in_turn_are_no_limit_cycle);
    TCase *each_way = tcase_create("each way");
    tcase_set_timeout(each_way, 60);
    tcase_add_loop_test(each_way, fast_loops_settle_inside_slow_ones, 0, 3);
    tcase_add_loop_test(each_way, continuous_variables_settle_with_the_plant, 0, 3);
    tcase_add_loop_test(each_way, a_model_needs_no_plant, 0, 3);
    tcase_add_loop_test(each_way, neutral_states_keep_what_stepping_gives, 0, 3);
    tcase_add_loop_test(each_way, what_stepping_would_not_settle_is_refused, 0, 3);
    tcase_add_loop_test(each_way, a_controller_may_be_meant_to_saturate, 0, 3);
    tcase_add_loop_test(each_way, a_setpoint_on_a_limit_is_not_saturation, 0, 3);
    tcase_add_loop_test(each_way, a_small_state_settles_beside_a_large_one, 0, 3);
    tcase_add_loop_test(each_way, overshoots_have_their_consequences, 0, 3);
    tcase_add_loop_test(each_way, a_latch_that_is_barely_reached_trips, 0, 3);
    tcase_add_loop_test(each_way, a_limit_cycle_that_the_trace_damps_is_refused, 0, 3);
    tcase_add_loop_test(each_way, a_latch_that_trips_late_is_followed, 0, 3);
    tcase_add_loop_test(each_way, a_wild_guess_costs_no_accuracy, 0, 3);
    suite_add_tcase(suite, each_way);
    return suite;
}

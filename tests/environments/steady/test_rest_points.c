/* Rest points of continuous variables that are hard to find, against closed forms. */
#include "tests/environments/steady/settled.h"

static plant_rows variables_at_rest(const char *init, const char *variables) {
    return run_plant("duration: 1e-3\noutput: {every: 1e-3}\ninit: %s\ncontinuous: {%s}", init, variables);
}

/* At a tie both `if`s take b, which gives slopes that hold on neither side, and are unstable. */
START_TEST(a_tie_at_rest_is_judged_by_its_sides) {
    g_auto(plant_rows) run = variables_at_rest(
        "steady", "a: {guess: 1, rate: '1 - a + 3 * (a + b - if(a < b, a, b) - if(a > b, a, b))'},"
                  "b: {guess: 1, rate: 1 - b}, c: {guess: 3, rate: 'clip(min(a, b) - c, -0.1, 0.1)'}");
    assert_rests_at(&run, "c", 1);
    assert_unsteady(0, "continuous: {x: {guess: 0, rate: 'max(x, 2 * x)'}}", "of x is unstable");
}

START_TEST(a_sum_is_conserved_across_ten_orders) {
    g_auto(plant_rows) run = variables_at_rest(
        "steady", "a: {guess: 4, rate: 1e7 * (2 * b^2 - a)}, c: {guess: 0, rate: 1e-3 * (b - c)},"
                  "b: {guess: 0, rate: 1e7 * (a - 2 * b^2) - 1e-3 * (b - c)}, x: {guess: 1, rate: -x^3}");
    assert_rests_at(&run, "a", 2);
    assert_rests_at(&run, "c", 1);
    assert_unsteady(
        0,
        "continuous: {a: {guess: 1, rate: 1e3 * tanh(b - a) + 1e-6}, b: {guess: 0, rate: 1e3 * tanh(a - b)}}",
        "changes by");
}

START_TEST(no_unit_of_time_is_special) {
    for (int power = -15; power <= 15; power += 10) {
        g_autofree char *pendulum = g_strdup_printf(
            "x: {guess: 1, rate: v / 1e%d}, v: {guess: 0, rate: (0.5 - sin(x) - v / 10) / 1e%d}", power,
            power);
        g_auto(plant_rows) run = variables_at_rest("steady", pendulum);
        assert_value(&run, "x", 0, G_PI / 6, 1e-9);
    }
}

START_TEST(tanks_drain_empty_through_roots) {
    g_auto(plant_rows) run =
        variables_at_rest("steady", "a: {guess: 2, rate: -sqrt(a)}, b: {guess: 1, rate: sqrt(a) - sqrt(b)},"
                                    "c: {guess: 1, rate: sqrt(b) - sqrt(c)}, sump: {guess: 0, rate: sqrt(c)},"
                                    "x: {guess: 2, rate: -cbrt(x - 1) / 1h}");
    assert_rests_at(&run, "sump", 4);
    assert_rests_at(&run, "x", 1);
}

/* The size s of an epidemic's remainder solves log(s / 0.99) = 2 (s - 1). */
START_TEST(an_end_that_depends_on_the_way_is_stepped_to) {
    g_auto(plant_rows) run = variables_at_rest(
        "steady", "S: {guess: 0.99, rate: -2 * S * I}, I: {guess: 0.01, rate: 2 * S * I - I}");
    double s = value_at(&run, "S", 0);
    ck_assert_double_lt(s, 0.5);
    ck_assert_double_eq_tol(log(s / 0.99), 2 * (s - 1), 1e-8);
}

START_TEST(a_guess_that_runs_off_is_only_a_guess) {
    g_auto(plant_rows) run = variables_at_rest(inits[_i], "x: {guess: 3.5, rate: (x - 1) * (x - 3)}");
    assert_rests_at(&run, "x", 1);
    assert_unsteady(_i, "continuous: {x: {guess: 0, rate: exp(-x)}}", "x changes by");
}

/* A search that has run far off must not leave the next with its scales. */
START_TEST(an_outlet_that_saturates_short_of_the_feed_is_refused) {
    const char *tank = "continuous: {h: {guess: 0, rate: '(1 - min(0.6573 * h, 0.8808)) / 0.2841'}}";
    assert_unsteady(0, tank, "h changes by 0.42 per second");
    g_autofree char *any = g_strconcat("duration: 1\ninit: {unstable: allow}\n", tank, NULL);
    assert_refused(any, "h changes by 0.42 per second");
}

START_TEST(a_saturating_reaction_runs_to_its_end) {
    g_auto(plant_rows) run = variables_at_rest(
        "steady",
        "P: {guess: 0, rate: 411.7 * S / (0.1 + S)}, S: {guess: 4.737, rate: -411.7 * S / (0.1 + S)}");
    assert_rests_at(&run, "P", 4.737);
}

/* What is left falls like 1 / t, and is soon lost in the rounding of the exchange. */
START_TEST(a_slow_end_beside_a_quick_exchange_is_rest) {
    g_auto(plant_rows) run = variables_at_rest(
        "steady",
        "a: {guess: 1, rate: 200 * (b - a / 2) - 100 * a * b}, b: {guess: 0, rate: 200 * (a / 2 - b)},"
        "c: {guess: 0, rate: 100 * a * b}");
    assert_rests_at(&run, "c", 1);
}

/* Newton's first step from near the top of the curve leaps over many roots. */
START_TEST(the_nearest_point_is_not_where_newton_leaps) {
    g_auto(plant_rows) run = variables_at_rest("{unstable: allow}", "x: {guess: 1.6, rate: sin(x)}");
    assert_rests_at(&run, "x", G_PI);
}

/* In each, a growing state comes to hide its rate in its rounding, or grows ever more slowly. */
START_TEST(growth_without_end_is_not_rest) {
    assert_unsteady(0, "continuous: {A: {guess: 1, rate: 1 - (A - B^2)}, B: {guess: 0, rate: A - B^2}}",
                    "A changes by 1");
    assert_unsteady(0,
                    "equations: {r: 1000 * (c * (1 - q) - q)}\ncontinuous: {c: {guess: 0, rate: 1 - r}, q: "
                    "{guess: 0, rate: r}}",
                    "c changes by 1");
    assert_unsteady(0, "continuous: {c: {guess: 1, rate: -c^2}, dose: {guess: 0, rate: c}}",
                    "dose changes by");
}

/* With a damping ratio of 0.85, p overshoots by 0.6 %. */
START_TEST(a_slight_overshoot_has_its_consequences) {
    g_auto(plant_rows) ignited = variables_at_rest(
        "steady", "p: {guess: 0, rate: q}, q: {guess: 0, rate: 10 - p - 1.7 * q},"
                  "e: {guess: 0, rate: '100 * max(p - 10.02, 0) + e * (e - 0.5) * (5 - e)'}");
    assert_rests_at(&ignited, "e", 5);
}

START_TEST(a_check_valve_keeps_any_overshoot) {
    for (int percent = 60; percent <= 90; percent += 5) {
        double damping = percent / 100.0;
        g_autofree char *text = g_strdup_printf(
            "p: {guess: 0, rate: 'max(q, 0)'}, q: {guess: 0, rate: 10 - p - %g * q}", 2 * damping);
        g_auto(plant_rows) run = variables_at_rest("steady", text);
        assert_value(&run, "p", 0, 10 * (1 + exp(-G_PI * damping / sqrt(1 - damping * damping))), 1e-6);
    }
}

START_TEST(an_integral_stops_where_its_output_reaches_the_limit) {
    g_auto(plant_rows) run = variables_at_rest(
        "steady", "y: {guess: 0, rate: '(min(0.2 * (130 - y) + I, 100) - y) / 3'},"
                  "I: {guess: 0, rate: 'if(0.2 * (130 - y) + I >= 100 and y < 130, 0, (130 - y) / 30)'}");
    assert_rests_at(&run, "I", 100 - 0.2 * 30);
}

START_TEST(a_tiny_seed_grows) {
    g_auto(plant_rows) run = variables_at_rest("steady", "X: {guess: 1e-40, rate: X * (1 - X)}");
    assert_rests_at(&run, "X", 1);
}

START_TEST(a_tank_that_cannot_overshoot_its_weir_needs_no_stepping) {
    g_auto(plant_rows) run = settled(0, "operators: [{id: v, op: lag, tau: 10, inputs: {u: 0}}]\ncontinuous: "
                                        "{L: {guess: 60, rate: '(v - 3 * max(L - 55, 0)^1.5) / 100'}}");
    assert_rests_at(&run, "L", 55);
    ck_assert_uint_lt(orr_env_work(run.env).settle_steps, 2000);
}

START_TEST(a_controller_stops_at_the_edge_of_a_dead_band) {
    g_auto(plant_rows) run =
        settled(0, "operators: [{id: c, op: pid, Kc: 2.24, Ti: 38, inputs: {pv: T, sp: 50}}]\ncontinuous:\n"
                   "  J: {guess: 38.4, rate: '(2 * max(c - 55, 0) - 2 * max(45 - c, 0) + 50 - J) / 10.7'}\n"
                   "  T: {guess: 46.2, rate: (J - T) / 2.48}\n");
    assert_rests_at(&run, "c", 45);
}

START_TEST(a_slow_state_moves_beside_the_rounding_of_a_quick_one) {
    g_auto(plant_rows) run = variables_at_rest(
        "steady", "f: {guess: 0, rate: 1e9 * (x - f)}, x: {guess: 1, rate: 1e-7 * (2 - f^2)}");
    assert_rests_at(&run, "x", G_SQRT2);
}

/* Each half swing is shorter by 1.4, so the seventh ends at -0.2. */
START_TEST(dry_friction_stops_a_swing_where_it_would) {
    g_auto(plant_rows) run =
        variables_at_rest("steady", "x: {guess: 10, rate: v}, v: {guess: 0, rate: -x - 0.7 * sign(v)}");
    assert_rests_at(&run, "x", -0.2);
}

START_TEST(a_sump_may_drain_under_a_level_loop) {
    g_auto(plant_rows) run = settled(
        0,
        "operators: [{id: c, op: pid, Ti: 100, direct: true, may_saturate: true, inputs: {pv: a, sp: 30}}]\n"
        "continuous: {a: {guess: 10, rate: (5 * sqrt(b) - c) / 100}, b: {guess: 19, rate: (c - 5 * sqrt(b)) "
        "/ 100}}");
    assert_rests_at(&run, "a", 29);
    ck_assert_uint_lt(orr_env_work(run.env).settle_steps, 2000);
}

START_TEST(a_plant_that_might_slide_is_searched_too) {
    g_auto(plant_rows) run = variables_at_rest(
        "steady",
        "x: {guess: 1.137, rate: x^2 - 0.722}, y: {guess: 0, rate: 'if(x > 0, log(x), exp(x)) - y'}");
    assert_rests_at(&run, "x", -sqrt(0.722));
}

START_TEST(an_unstable_point_is_had_on_request) {
    g_auto(plant_rows) upright =
        variables_at_rest("{unstable: allow}", "x: {guess: 2.6, rate: v}, v: {guess: 0, rate: -sin(x)}");
    assert_rests_at(&upright, "x", G_PI);
    g_auto(plant_rows) middle =
        variables_at_rest("{unstable: allow}", "a: {guess: 2.2, rate: (a - 1) * (a - 2) * (3 - a)}, b: "
                                               "{guess: 1, rate: (a - 1) * (a - 2) * (a - 3)}");
    assert_rests_at(&middle, "b", 1.2);
    g_auto(plant_rows) loop = run_plant("duration: 3\ninit: {unstable: allow}\noperators:\n"
                                        "- {id: c, op: pid, Kc: 9, Ti: 1h, inputs: {pv: y, sp: 50}}\n"
                                        "- {id: y, op: fopdt, tau: 1h, theta: 15min, inputs: {u: c}}");
    assert_rests_at(&loop, "c", 50);
    assert_refused("duration: 1\ninit: {unstable: allow}\ncontinuous: {x: {guess: 1, rate: 1 + x^2}}",
                   "no steady start");
}

/* A rod that makes its own heat is stable until that outdoes its slowest mode, 2 - 2 cos(pi / 201). */
START_TEST(a_long_rod_is_judged_at_its_slowest_mode) {
    for (int side = -1; side <= 1; side += 2) {
        g_autofree char *text = g_strdup_printf(
            "duration: 1e-3\nenvironments:\n  c:\n    count: 200\n    continuous: {T: {guess: 0, rate: "
            "'1 + if(index > 0, c[index - 1].T, 0) + if(index < 199, c[index + 1].T, 0) - %.17g * T'}}",
            2 - (2 - 2 * cos(G_PI / 201)) * (1 + side * 1e-4));
        g_autoptr(GError) error = NULL;
        G_GNUC_UNUSED g_auto(plant_rows) run = try_model(orr_model_parse(text, &error), 0, &error);
        ck_assert_msg(!error == (side < 0), "%s%s", text, error ? error->message : "");
    }
}

Suite *test_suite(void) {
    Suite *suite = SUITE_OF(
        "rest points", a_tie_at_rest_is_judged_by_its_sides, a_sum_is_conserved_across_ten_orders,
        no_unit_of_time_is_special, tanks_drain_empty_through_roots,
        an_end_that_depends_on_the_way_is_stepped_to, an_outlet_that_saturates_short_of_the_feed_is_refused,
        a_saturating_reaction_runs_to_its_end, a_slow_end_beside_a_quick_exchange_is_rest,
        the_nearest_point_is_not_where_newton_leaps, growth_without_end_is_not_rest,
        a_slight_overshoot_has_its_consequences, a_check_valve_keeps_any_overshoot,
        an_integral_stops_where_its_output_reaches_the_limit, a_tiny_seed_grows,
        a_tank_that_cannot_overshoot_its_weir_needs_no_stepping,
        a_controller_stops_at_the_edge_of_a_dead_band, a_slow_state_moves_beside_the_rounding_of_a_quick_one,
        dry_friction_stops_a_swing_where_it_would, a_sump_may_drain_under_a_level_loop,
        a_plant_that_might_slide_is_searched_too, an_unstable_point_is_had_on_request,
        a_long_rod_is_judged_at_its_slowest_mode);
    TCase *each_way = tcase_create("each way");
    tcase_set_timeout(each_way, 60);
    tcase_add_loop_test(each_way, a_guess_that_runs_off_is_only_a_guess, 0, 3);
    suite_add_tcase(suite, each_way);
    return suite;
}

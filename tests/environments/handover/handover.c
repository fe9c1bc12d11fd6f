/* Hand-over from a coarse model, and between running trees. */
#include "tests/events/support.h"
#include <glib/gstdio.h>

static orr_env *start(const char *text, GError **error) {
    g_autoptr(orr_model) model = orr_model_parse(text, error);
    return model ? orr_env_start(model, NULL, error) : NULL;
}

static orr_env *started(const char *text) {
    g_autoptr(GError) error = NULL;
    orr_env *env = start(text, &error);
    assert_no_error(error);
    return env;
}

static orr_figures result(orr_env *env, const char *name) {
    orr_figures found;
    ck_assert_msg(orr_env_figures(env, name, &found), "no '%s'", name);
    return found;
}

/* No draws, so that a run that is handed over must go on exactly as one that is not. */
static const char busy_shop[] =
    "variables: {made: 0, gate: 0}, continuous: {heat: {initial: 1, rate: made / 50 - heat / 9}},"
    "resources: {lathe: {capacity: 2}}, stores: {shelf: {capacity: 2, order: priority}},"
    "tanks: {oil: {capacity: 9}}, events: [bell],"
    "processes: {"
    " source: {start: 0, locals: {h: 0}, steps: [loop: [spawn: part, wait: 1.75, set: {gate: 1 - gate}]]},"
    " part: {locals: {born: time, x: 0}, on_interrupt: [wait: 0.5], steps: ["
    "   request: {resource: lathe, timeout: 9, else: [tally: {lost: 1}, exit]},"
    "   work: {rates: {x: 0.375}, until: x >= 1.1}, release: lathe,"
    "   put: {store: shelf, value: time - born}, set: {made: made + 1}]},"
    " rush: {start: 2, steps: [loop: [request: {resource: lathe, priority: 1, preempt: true}, wait: 1.25,"
    "   release: lathe, interrupt: part, signal: bell, wait: 3.0625]]},"
    " buyer: {start: [1, 2.5], locals: {v: 0}, steps: [loop: [wait: 3.5, get: {store: shelf, into: v},"
    "   tally: {age: v}, wait: {event: bell}, until: {condition: gate > 0, timeout: 0.8125},"
    "   tally: {passed: time - floor(time)}]]}}";

START_TEST(a_model_handed_to_itself_goes_on_as_it_would_have) {
    g_autofree char *plain = g_strdup_printf("{%s}", busy_shop);
    for (int length = 3; length < 40; length++) {
        g_autoptr(orr_env) whole = started(plain);
        run(whole, length);
        orr_env_restart_statistics(whole);
        g_autofree char *text =
            g_strdup_printf("{init: {coarse: {model: %s, until: %d}}, %s}", plain, length, busy_shop);
        g_autoptr(orr_env) warmed = started(text);
        ck_assert_double_eq(orr_env_work(warmed).coarse_time, length);
        run(whole, length + 40);
        run(warmed, 40);
        static const char *const names[] = {"made",       "age",         "passed",
                                            "lathe.busy", "lathe.queue", "shelf.size"};
        for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
            ck_assert_msg(fabs(result(whole, names[i]).mean - result(warmed, names[i]).mean) < 1e-6,
                          "%s differs after %d", names[i], length);
        ck_assert_double_eq_tol(orr_env_read(whole, "heat"), orr_env_read(warmed, "heat"), 1e-6);
    }
}

/* Each has an `x` that shows whether some state was lost, or doubled. */
static const char *const crossings[] = {
    "variables: {y: 0, x: 0}, processes: {p: {start: 1, steps: ["
    " ramp: {target: y, to: 10, over: 10}, until: y >= 8.5, set: {x: 1}, wait: inf]}}",
    "continuous: {x: {initial: 0, rate: s}}, operators: [{id: s, op: schedule, value: 0}],"
    "processes: {p: {start: 1, steps: [ramp: {target: s, to: 10, over: 10}, wait: inf]}}",
    "variables: {x: 0}, operators: [{id: s, op: schedule, value: 0}], processes: {p: {start: 1, steps: ["
    " ramp: {target: s.value, to: 10, over: 10}, until: s.value >= 7.5, set: {x: 1}, wait: inf]}}",
    "variables: {x: 0}, resources: {r: {capacity: 2}}, processes: {p: {start: 1, steps: [loop: ["
    " capacity: {r: r.capacity - 1}, wait: 3.5, capacity: {r: r.capacity + 1}, set: {x: r.capacity}, wait: "
    "2]]}}",
    "variables: {x: 0}, resources: {r: {capacity: 2, schedule: [[100, 1]]}}, processes: {"
    " boss: {start: 0, locals: {h: 0}, steps: [loop: ["
    "   spawn: {process: w, into: h}, wait: 2.5, interrupt: h, wait: 1, kill: h]]},"
    " w: {steps: [wait: 50], on_interrupt: [set: {x: x + 1}]}}",
    "variables: {y: 0, x: 0}, triggers: [{when: y > 0, do: [set: {x: x + 1}]}],"
    "processes: {p: {start: 1.5, steps: [loop: [set: {y: 1 - y}, wait: 3]]}}",
    "variables: {y: 0, x: 0}, stores: {s: {fields: [a, b]}}, processes: {"
    " p: {start: 0.5, steps: [put: {store: s, value: {a: 5, b: 7}}, loop: [wait: 2, set: {y: y + 1}]]},"
    " q: {start: 0, steps: [get: {store: s, where: item.a <= y, into: {x: b}}, wait: inf]}}",
    "variables: {x: 0}, continuous: {y: {initial: 0, rate: 1}}, stores: {s: {}}, processes: {"
    " p: {start: 0.5, steps: [put: {store: s, value: 11.5}, put: {store: s, value: 6.5}]},"
    " q: {start: 0, steps: [loop: [get: {store: s, where: item <= y, into: x}]]}}"};

static orr_env *restored(const orr_env *env) {
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    ck_assert(orr_env_save(env, path, NULL));
    orr_env *copy = orr_env_restore(path, NULL, NULL);
    g_remove(path);
    return copy;
}

static void check_crossing(const char *keys) {
    g_autofree char *plain = g_strdup_printf("{init: none, %s}", keys);
    for (int length = 2; length < 14; length++) {
        g_autofree char *text =
            g_strdup_printf("{init: {coarse: {model: %s, until: %d}}, %s}", plain, length, keys);
        g_autoptr(orr_env) whole = started(plain), taker = started(plain), warmed = started(text);
        run(whole, length);
        g_autoptr(orr_env) giver = restored(whole);
        ck_assert(orr_env_hand_over(giver, taker, NULL, NULL, NULL));
        orr_env_restart_statistics(whole);
        run(whole, length + 20);
        run(taker, 20);
        run(warmed, 20);
        ck_assert_double_eq_tol(result(taker, "x").mean, result(whole, "x").mean, 1e-6);
        ck_assert_double_eq_tol(result(warmed, "x").mean, result(whole, "x").mean, 1e-6);
    }
}

START_TEST(a_model_goes_on_in_a_new_run_of_itself) {
    for (size_t i = 0; i < G_N_ELEMENTS(crossings); i++)
        check_crossing(crossings[i]);
}

START_TEST(what_would_mean_something_else_in_the_taker_is_listed) {
    g_autofree char *bossed = g_strdup_printf("{%s}", crossings[4]),
                    *broken = g_strdup_printf("{%s}", crossings[3]);
    g_autoptr(orr_env) giver = started(bossed), taker = started(bossed);
    g_autoptr(GError) error = NULL;
    run(giver, 8);
    run(taker, 1);
    ck_assert(!orr_env_hand_over(giver, taker, NULL, NULL, &error));
    assert_error_says(error, "live process 'boss'");
    g_clear_error(&error);
    g_autoptr(orr_env) small = started(broken), large = started("{resources: {r: {capacity: 5}}}");
    run(small, 2);
    ck_assert(!orr_env_hand_over(small, large, NULL, NULL, &error));
    assert_error_says(error, "changed capacity of 'r'");
}

/* Each instance counts the times at which it is alive, from its start and for `life`. */
static char *workforce(const char *starts, const char *life) {
    return g_strdup_printf("processes: {p: {%s, steps: [tally: {began: time}, "
                           "{repeat: %s, do: [wait: 1, tally: {alive: time}]}]}}",
                           starts, life);
}

START_TEST(the_taker_keeps_its_own_population_and_later_starts) {
    const struct {
        const char *coarse, *fine, *life;
        double began, last_start, alive; /* `alive` is in the last unit of time before 100 */
    } cases[] = {{"start: 0, count: 2", "start: 0, count: 5", "1000", 3, 0, 5},
                 {"start: 0, count: 5", "start: 0, count: 2", "1000", 0, NAN, 2},
                 {"start: 0", "start: [20, 0]", "1000", 1, 20, 2},
                 {"start: 0, count: 2", "start: [0, 70]", "1000", 1, 70, 2},
                 {"start: [0, 70]", "start: [0, 70]", "1000", 1, 70, 2},
                 {"start: [0, 70]", "start: 0", "1000", 0, NAN, 1},
                 {"start: 0", "start: 5", "1000", 0, NAN, 1},
                 {"start: [0, 10]", "start: [0, 10, 30]", "3", 1, 30, 0},
                 {"start: 0, count: 2", "start: 0, count: 3", "3", 1, 0, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *coarse = workforce(cases[i].coarse, cases[i].life),
                        *fine = workforce(cases[i].fine, cases[i].life);
        g_autofree char *both =
                            g_strdup_printf("{init: {coarse: {model: {%s}, until: 50}}, %s}", coarse, fine),
                        *first = g_strdup_printf("{%s}", coarse), *second = g_strdup_printf("{%s}", fine);
        g_autoptr(orr_env) warmed = started(both), giver = started(first), taker = started(second);
        run(giver, 50);
        ck_assert(orr_env_hand_over(giver, taker, NULL, NULL, NULL));
        orr_env *takers[] = {warmed, taker};
        for (size_t k = 0; k < G_N_ELEMENTS(takers); k++) {
            run(takers[k], 99);
            double before = result(takers[k], "alive").count;
            run(takers[k], 100);
            orr_figures began = result(takers[k], "began");
            ck_assert_msg(began.count == cases[i].began &&
                              (!began.count || began.max == cases[i].last_start) &&
                              result(takers[k], "alive").count - before == cases[i].alive,
                          "%s to %s, way %zu", cases[i].coarse, cases[i].fine, k);
        }
    }
}

START_TEST(spawned_instances_all_move_and_leave_later_starts_alone) {
    g_autoptr(orr_env) env =
        started("{init: {coarse: {until: 10, model: {processes: {"
                "   door: &d {start: 0, steps: [{repeat: 6, do: [spawn: guest, wait: 1]}]},"
                "   guest: {start: 0, steps: &s [wait: 20, tally: {left: time}]}}}}},"
                " processes: {door: *d, guest: {start: [0, 5], steps: *s}}}");
    run(env, INFINITY);
    ck_assert_double_eq(result(env, "left").count, 1 + 6 + 1);
    ck_assert_double_eq(result(env, "left").max, 25);
}

/* The plant has no steady state, and its controller is at a limit. */
static const char restless_plant[] =
    "continuous: {heat: {guess: 0, rate: (pipe - heat) / 30}},"
    "operators: [{id: sp, op: schedule, value: 1}, {id: total, op: integrator, inputs: {u: sp}},"
    " {id: pid, op: pid, Kc: 1, Ti: 9, hi: 5, inputs: {pv: heat, sp: total}},"
    " {id: pipe, op: delay, theta: 45, inputs: {u: total}},"
    " {id: plug, op: variable_delay, capacity: 20, max_delay: 40, inputs: {u: total}},"
    " {id: wind, op: ou, std: 1, tau: 1e9}";

START_TEST(a_warm_up_of_a_given_length_is_kept_and_the_rest_settles) {
    g_autofree char *plain = g_strdup_printf("{init: none, %s]}", restless_plant);
    g_autofree char *text = g_strdup_printf("{init: {coarse: {model: %s, until: 100, drop: probe}}, %s, {id: "
                                            "probe, op: lag, tau: 50, inputs: {u: heat}}]}",
                                            plain, restless_plant);
    g_autoptr(orr_env) whole = started(plain), warmed = started(text);
    run(whole, 100);
    ck_assert_double_eq_tol(orr_env_read(warmed, "probe"), orr_env_read(whole, "heat"), 1e-6);
    run(whole, 110);
    run(warmed, 10);
    static const char *const names[] = {"heat", "total", "pid", "pipe", "plug"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        ck_assert_double_eq_tol(orr_env_read(warmed, names[i]), orr_env_read(whole, names[i]), 1e-6);
    ck_assert_double_eq_tol(orr_env_read(warmed, "wind"), orr_env_read(whole, "wind"), 1e-2);
}

START_TEST(the_coarse_model_shares_the_calendar) {
    for (int length = 30; length < 54; length++) {
        g_autofree char *text = g_strdup_printf(
            "{output: {start: 2024-03-02}, variables: {on_duty: -1, price: -1}, init: {coarse: {until: %dh, "
            " drop: clerk, model: {variables: {on_duty: 0, price: 0},"
            "  tables: {tariff: {start: 2024-03-01, rows: [[0, 0], [48, 48]], x_unit: 1h}},"
            "  resources: {desk: {schedule: [[8h, 3], [22h, 2], [23h, 1]], repeat: 1d}},"
            "  processes: {clerk: {start: 0, steps: [wait: {till: -1.5h},"
            "    set: {on_duty: desk.capacity, price: tariff(time)}]}}}}}}",
            length);
        g_autoptr(orr_env) env = started(text);
        ck_assert_double_eq(orr_env_read(env, "on_duty"), 2);
        ck_assert_double_eq_tol(orr_env_read(env, "price"), 22.5, 1e-9);
    }
}

START_TEST(a_removed_child_leaves_nothing_to_hand_over) {
    g_autoptr(orr_env) giver = orr_env_new(), taker = orr_env_new();
    orr_env *child = orr_env_add_child(giver, "yard");
    orr_tank_new(child, "oil", 9, 3);
    orr_store_try_put(child, orr_store_new(child, "bin", 1, ORR_FIFO, 1), (double[]){1}, 0);
    orr_env_remove_child(child);
    ck_assert(orr_env_hand_over(giver, taker, NULL, NULL, NULL));
}

START_TEST(unmatched_state_is_listed_unless_dropped) {
    static const char form[] =
        "{init: {coarse: {until: 5, %s model: {variables: {spare: 1}, stores: {bin: {}},"
        "  operators: [{id: one, op: constant, value: 1}, {id: lag, op: first_order, tau: 3, inputs: {u: "
        "one}}],"
        "  processes: {idler: {start: 0, steps: [put: {store: bin, value: 1}, wait: 9]}}}}}, duration: 1}";
    for (int drop = 0; drop < 2; drop++) {
        g_auto(GStrv) halves = g_strsplit(form, "%s", 2);
        g_autofree char *text = g_strjoinv(drop ? "drop: [spare, bin, lag, idler]," : "", halves);
        g_autoptr(GError) error = NULL;
        g_autoptr(orr_env) env = start(text, &error);
        ck_assert(!env == !drop);
        static const char *const parts[] = {"variable 'spare'", "store 'bin'", "state 'lag.",
                                            "process 'idler'"};
        for (size_t i = 0; !drop && i < G_N_ELEMENTS(parts); i++)
            assert_error_says(error, parts[i]);
    }
}

START_TEST(a_setting_that_a_process_changed_moves_with_it) {
    static const char batch[] =
        "operators: [{id: u, op: schedule, value: 1}, {id: y, op: lag, tau: 1, inputs: {u: u}}],"
        "processes: {recipe: {start: 1, steps: [set: {u: 5, y.K: 2}, wait: 1000]}}";
    g_autofree char *text = g_strdup_printf("{init: {coarse: {model: {%s}, until: 50}}, %s}", batch, batch);
    g_autoptr(orr_env) env = started(text);
    run(env, 1);
    ck_assert_double_eq(orr_env_read(env, "u"), 5);
    ck_assert_double_eq_tol(orr_env_read(env, "y"), 10, 1e-8);
}

START_TEST(fine_state_that_gets_nothing_is_listed_unless_dropped) {
    for (int drop = 0; drop < 2; drop++) {
        g_autofree char *text = g_strdup_printf(
            "{init: {coarse: {model: {continuous: {lump: {guess: 0, rate: 6 - lump}}}, map: {core: lump}, "
            "%s}},"
            " continuous: {core: {guess: 0, rate: 6 - core}, skin: {guess: 0, rate: core - skin}},"
            " operators: [{id: probe, op: lag, tau: 2, inputs: {u: skin}}, {id: wind, op: ou, std: 1, tau: "
            "9}]}",
            drop ? "drop: [skin, probe]" : "");
        g_autoptr(GError) error = NULL;
        g_autoptr(orr_env) env = start(text, &error);
        if (drop)
            ck_assert_double_eq_tol(orr_env_read(env, "probe"), 6, 1e-8);
        else
            assert_error_says(error, "for the fine variable 'skin', the fine operator 'probe';");
    }
}

START_TEST(mistakes_are_refused) {
    static const char *const cases[][2] = {
        {"{init: {coarse: {model: {variables: {a: 1}}, map: {bb: a}}}, variables: {b: 0}}",
         "did you mean 'b'"},
        {"{init: {coarse: {model: {variables: {a: 1}}, drop: zebra}}}", "'zebra' is not in the coarse model"},
        {"{init: {coarse: {until: 5}}}", "'until' needs a coarse 'model'"},
        {"{init: {coarse: {model: {processes: {p: {steps: [wait: 1]}}}, processes: {p: {}}}},"
         " processes: {p: {steps: [wait: 1, wait: 2]}}}",
         "'at' must list"},
        {"{init: {coarse: {model: {stores: {heap: {}}, processes: {p: {start: 0, steps: [loop: [wait: 1,"
         " put: {store: heap, value: 1}]]}}}}}}",
         "'heap.size' is still drifting"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        ck_assert_ptr_null(start(cases[i][0], &error));
        assert_error_says(error, cases[i][1]);
    }
}

START_TEST(a_rule_maps_holdings_queue_places_and_locals) {
    g_autoptr(orr_env) env = started(
        "{init: {coarse: {until: 3, processes: {job: {as: task, at: [2, 3], locals: {x: \"min(remaining, "
        "size)\"}}},"
        "  model: {resources: {r: {capacity: 1}}, processes: {"
        "    job: {start: [0, 1, 2], locals: {size: 13 + time}, steps: [request: r, wait: 5]}}}}},"
        " resources: {r: {capacity: 1}}, processes: {"
        "  task: {locals: {x: 0}, steps: [wait: 100, request: r, work: {rates: {x: -1}, until: x <= 0},"
        "    tally: {done: time}]}}}");
    run(env, 100);
    orr_figures done = result(env, "done"); /* 2 left; then the two in the queue, of sizes 11 and 12 */
    ck_assert_double_eq_tol(done.min, 2, 1e-9);
    ck_assert_double_eq_tol(done.mean, (2 + 13 + 25) / 3.0, 1e-9);
    ck_assert_uint_eq(orr_env_work(env).moved_processes, 3);
}

START_TEST(delay_lines_are_resampled) {
    static const char plant[] = "init: none, operators: [{id: d, op: delay, theta: 20, inputs: {u: x}}],"
                                "continuous: {x: {initial: 0, rate: 1}}";
    g_autofree char *coarse_text = g_strdup_printf("{dt: 4, %s}", plant),
                    *fine_text = g_strdup_printf("{dt: 1, %s}", plant);
    g_autoptr(orr_env) coarse = started(coarse_text), fine = started(fine_text);
    run(coarse, 100);
    g_autoptr(GError) error = NULL;
    orr_env_hand_over(coarse, fine, NULL, NULL, &error);
    assert_no_error(error);
    run(fine, 6.5);
    ck_assert_double_eq_tol(orr_env_read(fine, "x"), 106.5, 1e-9);
    ck_assert_double_eq_tol(orr_env_read(fine, "d"), 86, 1e-9);
}

/* What leaves is the time at which it entered, to within the longer step. */
START_TEST(plug_flow_goes_on_at_another_step) {
    static const char *const limits[] = {"max_delay: 60", "max_delay: 200", "max_delay: inf"};
    const double steps[][2] = {{4, 0.5}, {0.5, 4}};
    for (size_t i = 0; i < G_N_ELEMENTS(limits) * G_N_ELEMENTS(steps); i++) {
        orr_env *pipes[2];
        for (size_t k = 0; k < 2; k++) {
            g_autofree char *text = g_strdup_printf(
                "{dt: %g, init: none, continuous: {x: {initial: 0, rate: 1}}, operators: ["
                " {id: pipe, op: variable_delay, capacity: 96, %s, inputs: {u: x, rate: 2}}]}",
                steps[i % 2][k], limits[i / 2]);
            pipes[k] = started(text);
        }
        g_autoptr(orr_env) giver = pipes[0], taker = pipes[1];
        g_autoptr(GError) error = NULL;
        run(giver, 300);
        orr_env_hand_over(giver, taker, NULL, NULL, &error);
        assert_no_error(error);
        for (int time = 8; time < 80; time += 8) {
            run(taker, time + 0.25);
            ck_assert_double_eq_tol(orr_env_read(taker, "pipe"), 300 + time - 48, 4);
        }
    }
}

START_TEST(a_library_reactor_hands_over_to_itself_at_another_step) {
    static const char *const options[] = {"", ", max_residence: 6h"}, *const lengths[] = {"steady", "3h"};
    for (size_t i = 0; i < G_N_ELEMENTS(options) * G_N_ELEMENTS(lengths); i++) {
        g_autofree char *units =
            g_strdup_printf("library: process@1, units: [{id: R-1, template: reactor%s}]", options[i / 2]);
        g_autofree char *text = g_strdup_printf(
            "{dt: 5, %s, init: {coarse: {until: %s, model: {dt: 30, %s}}}}", units, lengths[i % 2], units);
        g_autoptr(orr_env) env = started(text);
        run(env, 600);
        ck_assert_double_eq_tol(orr_env_read(env, "R-1.q_product"), 2, 0.1);
    }
}

typedef struct {
    orr_resource desk;
    orr_variable gate;
    double work;
} clerk;

ORR_PROCESS(rough, clerk) {
    ORR_REQUEST(self->desk);
    ORR_WAIT(self->work);
    ORR_UNTIL(orr_variable_get(env, self->gate) > 0);
    note("rough");
}
ORR_END

ORR_PROCESS(exact, clerk) {
    if (!orr_resource_held(env, self->desk, orr_env_process(env)))
        ORR_REQUEST(self->desk);
    ORR_WAIT(self->work);
    note("exact");
}
ORR_END

ORR_EVENT(open_gate, clerk) {
    orr_variable_set(env, self->gate, 1);
}

static clerk furnish(orr_env *env) {
    return (clerk){orr_resource_new(env, "desk", 1), orr_variable_new(env, "gate", 0), 4};
}

static orr_env *new_giver(double time) {
    orr_env *env = orr_env_new();
    clerk office = furnish(env);
    orr_process_start(env, &rough, &office);
    orr_process_start(env, &rough, &office);
    orr_event_at(env, &open_gate, &office, 7, 0);
    run(env, time);
    return env;
}

START_TEST(c_processes_and_events_move_and_the_giver_is_untouched) {
    g_autoptr(orr_env) giver = new_giver(5), taker = orr_env_new();
    furnish(taker);
    run(taker, 100);
    orr_handover_report report;
    ck_assert(orr_env_hand_over(giver, taker, NULL, &report, NULL));
    ck_assert(report.processes == 2 && report.events == 1 && report.holdings == 1 &&
              report.queue_places == 1);
    assert_story(taker, "rough@102 rough@106");
    assert_story(giver, "rough@7 rough@11");
}

static void make_exact(orr_handover *handover, const orr_migrant *migrant, void *office) {
    if (migrant->type != &rough)
        return orr_handover_skip(handover);
    clerk *frame = orr_handover_restart(handover, &exact);
    *frame = *(clerk *)office;
    frame->work = MIN(migrant->remaining, frame->work);
}

START_TEST(a_callback_maps_what_is_not_alike) {
    g_autoptr(orr_env) giver = new_giver(1), taker = orr_env_new();
    orr_resource_new(taker, "another", 1); /* so the giver's handles would be wrong here */
    clerk office = furnish(taker);
    g_autoptr(orr_env) unmapped = orr_env_fork(taker, NULL);
    g_autoptr(GError) error = NULL;
    ck_assert(!orr_env_hand_over(giver, unmapped, NULL, NULL, &error));
    assert_error_says(error, "live process 'rough'");
    ck_assert(
        orr_env_hand_over(giver, taker, &(orr_handover_rules){make_exact, .data = &office}, NULL, NULL));
    assert_story(taker, "exact@3 exact@7");
}

static double pits_in_use(const orr_spec *spec) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_model) model = orr_model_new(spec, &error);
    assert_no_error(error);
    double sum = 0;
    for (uint64_t number = 0; number < 400; number++) {
        g_autoptr(orr_env) env = orr_env_start(model, &(orr_env_options){.run = number}, &error);
        assert_no_error(error);
        run(env, INFINITY);
        sum += result(env, "pits.busy").mean;
    }
    return sum / 400;
}

/* By Little's law, 6.843 h of heating every 1.5 h keep 4.56 pits busy. The standard error is 0.08. */
START_TEST(the_coarse_furnace_warms_up_the_fine_one) {
    g_autoptr(orr_spec) spec = orr_scenario_read(SOURCE_ROOT "/examples/warm_furnace.yaml", NULL);
    ck_assert_double_eq_tol(pits_in_use(spec), 6.843 / 1.5, 0.25);
    orr_spec_free(orr_spec_take(spec, "init"));
    ck_assert_double_lt(pits_in_use(spec), 3.3);
}

Suite *test_suite(void) {
    return SUITE_OF(
        "handover", a_model_handed_to_itself_goes_on_as_it_would_have, a_model_goes_on_in_a_new_run_of_itself,
        what_would_mean_something_else_in_the_taker_is_listed, a_removed_child_leaves_nothing_to_hand_over,
        the_taker_keeps_its_own_population_and_later_starts,
        spawned_instances_all_move_and_leave_later_starts_alone,
        a_warm_up_of_a_given_length_is_kept_and_the_rest_settles, the_coarse_model_shares_the_calendar,
        unmatched_state_is_listed_unless_dropped, a_setting_that_a_process_changed_moves_with_it,
        fine_state_that_gets_nothing_is_listed_unless_dropped, mistakes_are_refused,
        a_rule_maps_holdings_queue_places_and_locals, delay_lines_are_resampled,
        plug_flow_goes_on_at_another_step, a_library_reactor_hands_over_to_itself_at_another_step,
        c_processes_and_events_move_and_the_giver_is_untouched, a_callback_maps_what_is_not_alike,
        the_coarse_furnace_warms_up_the_fine_one);
}

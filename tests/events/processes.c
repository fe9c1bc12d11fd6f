/* Events, processes, interrupts, conditions and the surface of an environment. */
#include "tests/events/support.h"

typedef struct {
    char name;
    double delay;
    orr_process other;
    orr_event event;
    orr_signal signal;
    orr_variable a, b;
    int count;
    orr_store store;
    double last;
} actor;

#define A(...) (&(actor){__VA_ARGS__})

ORR_EVENT(say, actor) {
    note("%c", self->name);
}

ORR_EVENT(say_and_follow, actor) {
    note("%c", self->name);
    orr_event_after(env, &say, A('z'), 0, 100);
    orr_event_now(env, &say, A('n'));
}

START_TEST(events_run_by_time_then_now_list_then_priority_then_order) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_event_at(env, &say, A('d'), 2, 0);
    orr_event_at(env, &say, A('e'), 2, 0);
    orr_event_at(env, &say, A('f'), 2, -1);
    orr_event_at(env, &say_and_follow, A('c'), 2, 1);
    orr_event_at(env, &say, A('b'), 0, 5);
    orr_event_now(env, &say, A('a'));
    assert_story(env, "a@0 b@0 c@2 n@2 z@2 d@2 e@2 f@2");
}

START_TEST(handles_cancel_and_move_and_are_safe_when_stale) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_event gone = orr_event_at(env, &say, A('x'), 1, 0), moved = orr_event_now(env, &say, A('m'));
    orr_event follower = orr_event_when(env, &say, A('y'), gone);
    orr_event_when(env, &say, A('f'), moved);
    ck_assert(orr_event_cancel(env, gone));
    ck_assert(!orr_event_is_pending(env, follower));
    orr_event reuses_slot = orr_event_at(env, &say, A('r'), 3, 0);
    ck_assert(!orr_event_cancel(env, gone) && !orr_event_cancel(env, follower));
    ck_assert(!orr_event_move(env, gone, 9, 0) && orr_event_move(env, moved, 5, 0));
    ck_assert_double_eq(orr_event_time(env, reuses_slot), 3);
    assert_story(env, "r@3 m@5 f@5");
    ck_assert_double_nan(orr_event_time(env, moved));
}

ORR_PROCESS(ticker, actor) {
    while (self->count--)
        ORR_WAIT(self->delay);
}
ORR_END

START_TEST(repeated_waits_do_not_drift) {
    static const double delays[] = {0.1, 0.7, 1.0 / 3, 1e-3, G_PI};
    for (size_t i = 0; i < G_N_ELEMENTS(delays); i++) {
        g_autoptr(orr_env) env = orr_env_new();
        orr_process_start(env, &ticker, A(.delay = delays[i], .count = 999999));
        run(env, INFINITY);
        ck_assert_double_eq_tol(orr_env_time(env) / (999999 * delays[i]), 1, 1e-15);
    }
}

ORR_PROCESS(listener, actor) {
    ORR_WAIT_SIGNAL(self->signal, self->delay);
    note("%c:%d:%g", self->name, orr_wait_reason(env) == ORR_HAPPENED, orr_wait_value(env));
    ORR_WAIT_EVENT(self->event, INFINITY);
    note("%c:%d", self->name, orr_wait_reason(env) == ORR_CANCELLED);
    ORR_WAIT_PROCESS(self->other, INFINITY);
    note("%c", self->name);
}
ORR_END

ORR_PROCESS(caller, actor) {
    ORR_WAIT(2);
    orr_signal_fire(env, self->signal, 7);
    ORR_WAIT(1);
    orr_event_cancel(env, self->event);
    ORR_WAIT_TILL(4);
}
ORR_END

START_TEST(processes_wait_for_signals_events_and_each_other) {
    g_autoptr(orr_env) env = orr_env_new();
    actor plan = {'a', 2, .event = orr_event_at(env, &say, A('x'), 9, 0),
                  .signal = orr_signal_new(env, "go")};
    plan.other = orr_process_start(env, &caller, &plan);
    orr_process_start(env, &listener, &plan);
    orr_process_start(env, &listener, A('b', 1, .signal = orr_signal_find(env, "go")));
    orr_event_on(env, &say, A('e'), plan.signal);
    assert_story(env, "b:0:nan@1 b:0@1 b@1 e@2 a:1:7@2 a:1@3 a@4");
}

ORR_BODY(nap, actor) {
    ORR_WAIT(self->delay);
    ORR_UNTIL(orr_variable_get(env, self->a) > 0);
    self->count = 42;
}
ORR_END

typedef struct {
    orr_variable gate;
    ORR_SUB(actor) napping;
} napper_frame;

ORR_PROCESS(napper, napper_frame) {
    ORR_CALL(nap, self->napping, .delay = 1, .a = self->gate);
    note("%d", self->napping.frame.count);
    ORR_CALL(nap, self->napping, .delay = 2, .a = self->gate);
    note("again");
}
ORR_END

ORR_EVENT(raise_a, actor) {
    orr_variable_add(env, self->a, 1);
}

START_TEST(sub_processes_wait) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_variable gate = orr_variable_new(env, "gate", 0);
    orr_process_start(env, &napper, &(napper_frame){gate});
    orr_event_at(env, &raise_a, A(.a = gate), 5, 0);
    assert_story(env, "42@5 again@7");
}

ORR_PROCESS(watcher, actor) {
    ORR_UNTIL((self->count++, orr_variable_get(env, self->a) > 1 && orr_variable_get(env, self->b) > 0));
    note("tests=%d", self->count);
}
ORR_END

START_TEST(a_condition_is_tested_only_when_what_it_read_changes) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_variable a = orr_variable_new(env, "a", 0), b = orr_variable_new(env, "b", -1);
    orr_process_start(env, &watcher, A(.a = a, .b = b));
    orr_process_start(env, &ticker, A(.delay = 0.01, .count = 500));
    const orr_variable raised[] = {b, a, a, b};
    for (int i = 0; i < 4; i++)
        orr_event_at(env, &raise_a, A(.a = raised[i]), i + 1, 0);
    assert_story(env, "tests=4@4");
}

ORR_PROCESS(reader, actor) {
    ORR_UNTIL(orr_env_read(env, self->count ? "x" : "v") >= orr_env_read(env, "level"));
    note("x=%g", orr_variable_get(env, orr_variable_find(env, "x")));
}
ORR_END

START_TEST(a_condition_watches_a_scenario_or_says_that_it_cannot) {
    g_autoptr(orr_model) model =
        orr_model_parse("{parameters: {level: 2}, variables: {v: 0}, continuous: {x: {initial: 0, rate: 2}},"
                        " interventions: [{at: 3, target: v, value: 2}]}",
                        NULL);
    g_autoptr(orr_env) env = orr_env_start(model, NULL, NULL);
    orr_process_start(env, &reader, NULL);
    assert_story(env, "x=6@3");
    orr_process_start(env, &reader, A(.count = 1));
    assert_run_fails(env, ORR_ERROR_MISUSE, "not told when 'x' changes");
}

ORR_INTERRUPTIBLE(machine, actor) {
    ORR_WAIT(10);
    note("done:%d", orr_wait_reason(env) == ORR_ELAPSED);
}
ORR_END

ORR_HANDLER(machine, actor) {
    self->delay = orr_wait_value(env);
    note("left=%g", orr_wait_remaining(env));
    if (self->delay < 0)
        return orr_wait_abandon(env);
    ORR_WAIT(self->delay);
    orr_wait_set_remaining(env, orr_wait_remaining(env) / 2);
}
ORR_END

ORR_EVENT(poke, actor) {
    orr_process_interrupt(env, self->other, self->delay);
}

START_TEST(interrupts_take_turns_with_the_remaining_time_in_hand) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_process victim = orr_process_start(env, &machine, NULL);
    orr_event_at(env, &poke, A(.delay = 3, .other = victim), 2, 0);
    orr_event_at(env, &poke, A(.delay = 1, .other = victim), 3, 0);
    assert_story(env, "left=8@2 left=4@5 done:1@8");
    orr_event_after(env, &poke, A(.delay = -1, .other = orr_process_start(env, &machine, NULL)), 1, 0);
    assert_story(env, "left=9@9 done:0@9");
}

ORR_PROCESS(sleeper, actor) {
    ORR_WAIT(10);
    note("%d:%g", orr_wait_reason(env) == ORR_INTERRUPTED, orr_wait_remaining(env));
    ORR_SUSPEND();
    note("%d", orr_wait_reason(env) == ORR_RESUMED);
}
ORR_END

START_TEST(suspension_pauses_a_wait_and_states_can_be_read) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_process process = orr_process_start(env, &sleeper, NULL);
    ck_assert_int_eq(orr_process_state_of(env, process), ORR_PROCESS_SCHEDULED);
    run(env, 2);
    ck_assert_int_eq(orr_process_state_of(env, process), ORR_PROCESS_WAITING);
    orr_process_suspend(env, process);
    run(env, 50);
    orr_process_resume(env, process);
    orr_event_at(env, &poke, A(.other = process), 53, 0);
    assert_story(env, "1:5@53");
    ck_assert_int_eq(orr_process_state_of(env, process), ORR_PROCESS_SUSPENDED);
    orr_process_resume(env, process);
    ck_assert_int_eq(orr_process_state_of(env, process), ORR_PROCESS_READY);
    assert_story(env, "1@53");
    ck_assert_int_eq(orr_process_state_of(env, process), ORR_PROCESS_ENDED);
}

ORR_PROCESS(inspector, actor) {
    ck_assert(orr_env_is_running(env) && orr_env_current() == env && !orr_env_event(env).index);
    ck_assert_str_eq(orr_process_name(env, orr_env_process(env)), "a.b.inspector");
    ORR_WITH_ENV(orr_env_root(env))
        ck_assert_ptr_eq(orr_env_current(), orr_env_root(env));
    ck_assert_ptr_eq(orr_env_current(), env);
    orr_env_stop(env);
    orr_env_end_current(env);
    ORR_WAIT(1);
    ck_abort();
}
ORR_END

START_TEST(the_surface_of_an_environment) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_env *a = orr_env_add_child(env, "a"), *b = orr_env_add_child(a, "b"),
            *c = orr_env_add_child(env, "c");
    ck_assert(orr_env_time(env) == 0 && !orr_env_is_running(env) && !orr_env_parent(env));
    ck_assert(orr_env_first_child(env) == a && orr_env_next_sibling(a) == c && orr_env_parent(b) == a);
    ck_assert_ptr_eq(orr_env_child(env, "a.b"), b);
    orr_variable outer = orr_variable_new(env, "x", 1), inner = orr_variable_new(a, "x", 2);
    ck_assert(orr_variable_find(b, "x").id == inner.id && orr_variable_find(c, "x").id == outer.id);
    orr_event late = orr_event_at(b, &say, A('l'), 9, 0);
    orr_process first = orr_process_start_at(b, &inspector, NULL, 2, 3);
    orr_event_at(c, &say, A('c'), 5, 0);
    size_t count = 0;
    g_autofree orr_entry *future = orr_env_list(b, ORR_LIST_FUTURE, &count);
    ck_assert(count == 2 && future[0].process.index == first.index && future[0].priority == 3);
    ck_assert(future[1].event.index == late.index && future[1].time == 9);
    ck_assert_int_eq(orr_env_run(env, INFINITY, NULL), ORR_RUN_STOPPED);
    ck_assert_int_eq(orr_process_state_of(env, first), ORR_PROCESS_ENDED);
    orr_env_remove_child(a);
    ck_assert(orr_env_first_child(env) == c && !orr_variable_find(env, "a.x").id);
    ck_assert_ptr_nonnull(orr_env_add_child(env, "a"));
    assert_story(env, "c@5");
}

START_TEST(the_default_and_scoped_environments) {
    orr_env *first = orr_env_current();
    orr_event_at(first, &say, NULL, 3, 0);
    ORR_WITH_NEW_ENV {
        ck_assert_ptr_ne(orr_env_current(), first);
        run(orr_env_current(), 7);
    }
    ck_assert_ptr_eq(orr_env_current(), first);
    ck_assert_int_eq(orr_env_step(first, NULL), ORR_RUN_PAUSED);
    ck_assert_double_eq(orr_env_time(first), 3);
    orr_env_reset_default();
    ck_assert_double_eq(orr_env_time(orr_env_current()), 0);
    orr_env_reset_default();
}

START_TEST(ten_thousand_children_come_and_go) {
    g_autoptr(orr_env) env = orr_env_new();
    for (int i = 0; i < 10000; i++) {
        g_autofree char *name = g_strdup_printf("child[%d]", i);
        orr_process_start(orr_env_add_child(env, name), &ticker, A(.delay = 1, .count = 2));
    }
    run(env, 1.5);
    while (orr_env_first_child(env))
        orr_env_remove_child(orr_env_first_child(env));
    run(env, INFINITY);
    ck_assert_uint_eq(orr_env_work(env).events, 20000);
}

START_TEST(monitors_see_changes_and_instants) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_variable a = orr_variable_new(env, "a", 0);
    orr_event monitor = orr_variable_add_monitor(env, a, &say, A('v'));
    orr_env_add_monitor(env, &say, A('m'));
    for (int i = 0; i < 3; i++)
        orr_event_at(env, &raise_a, A(.a = a), 1 + (i == 2), 0);
    assert_story(env, "v@1 v@1 m@1 v@2 m@2");
    ck_assert(orr_event_cancel(env, monitor));
    orr_event_at(env, &raise_a, A(.a = a), 3, 0);
    assert_story(env, "m@3");
}

ORR_PROCESS(lamp, orr_variable) {
    ORR_UNTIL(orr_variable_get(env, *self) > 0);
    note("lit");
}
ORR_END

ORR_EVENT(look_ahead, orr_env **) {
    **self = orr_env_fork(env, NULL);
}

START_TEST(a_fork_by_a_monitor_tells_the_watchers_behind_it) {
    g_autoptr(orr_env) env = orr_env_new(), fork = NULL;
    orr_variable power = orr_variable_new(env, "power", 0);
    orr_variable_add_monitor(env, power, &look_ahead, &(orr_env **){&fork});
    orr_process_start(env, &lamp, &power);
    run(env, 1);
    orr_variable_set(env, power, 1);
    assert_story(fork, "lit@1");
}

START_TEST(a_ramp_ends_with_its_child) {
    g_autoptr(orr_model) model = orr_model_parse("{environments: {kiln: {variables: {heat: 0}}}}", NULL);
    g_autoptr(orr_env) env = orr_env_start(model, NULL, NULL);
    orr_variable heat = orr_variable_find(env, "kiln.heat");
    orr_env_change(env, &(orr_change){"kiln.heat", 8, .over = 8}, NULL);
    run(env, 2);
    orr_env_remove_child(orr_env_child(env, "kiln"));
    run(env, 20);
    ck_assert_double_eq(orr_variable_get(env, heat), 2);
}

START_TEST(statistics_of_variables_and_tallies) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_variable level = orr_variable_new(env, "level", 99), seen = orr_tally_new(env, "seen");
    orr_variable_keep(env, level, (orr_keep){true, true, 0, 5, 5});
    orr_variable_keep(env, seen, (orr_keep){.quantiles = true});
    static const double ends[] = {2, 3, 5, 8};
    for (int i = 0; i < 4; i++) {
        orr_variable_set(env, level, i + 1);
        orr_tally_record(env, seen, i + 1);
        run(env, ends[i]);
    }
    ck_assert_double_eq_tol(figures(env, "level").mean, 2.75, 1e-12);
    ck_assert_double_eq_tol(figures(env, "level").variance, 1.4375, 1e-12);
    ck_assert_double_eq_tol(figures(env, "seen").variance, 5.0 / 3, 1e-12);
    ck_assert(figures(env, "level").max == 4 && figures(env, "seen").final == 4);
    ck_assert(orr_variable_quantile(env, level, 0.5) == 3 && orr_variable_quantile(env, seen, 0.5) == 2);
    orr_histogram histogram = orr_variable_histogram(env, level);
    ck_assert(histogram.bins.at[1] == 2 && histogram.bins.at[4] == 3 && histogram.above == 0);
    orr_histogram_clear(&histogram);
    size_t count = 0;
    const orr_sample *history = orr_variable_history(env, level, &count);
    ck_assert(count == 5 && history[4].time == 5 && history[4].value == 4);
}

START_TEST(a_stream_depends_on_its_full_name_alone) {
    g_autoptr(orr_env) flat = orr_env_new();
    g_autoptr(orr_env) split = orr_env_new();
    orr_random other = orr_random_named(flat, "other"), whole = orr_random_named(flat, "a.b");
    orr_random part = orr_random_named(orr_env_add_child(split, "a"), "b");
    uint64_t bits = orr_stream_bits(orr_env_stream(flat, whole));
    ck_assert_uint_eq(bits, orr_stream_bits(orr_env_stream(split, part)));
    ck_assert_uint_ne(bits, orr_stream_bits(orr_env_stream(flat, other)));
    orr_env_rekey(split, 1);
    ck_assert_uint_ne(orr_stream_bits(orr_env_stream(flat, whole)),
                      orr_stream_bits(orr_env_stream(split, part)));
}

ORR_EVENT(wait_outside, orr_env *) {
    ck_assert(orr_wait_delay(*self, 1));
}

ORR_PROCESS(blunderer, actor) {
    if (self->name == 'n' || self->name == 'p')
        ORR_WAIT(self->name == 'n' ? NAN : -1);
    if (self->name == 't')
        ORR_UNTIL(orr_env_time(env) > 3);
    if (self->name == 'k')
        ORR_UNTIL((orr_process_kill(env, orr_env_process(env)), true));
    if (self->name == 'l' && orr_tally_new(env, "seen").id)
        ORR_UNTIL((orr_tally_record(env, orr_variable_find(env, "seen"), 1), true));
    if (self->name == 'v')
        ORR_UNTIL(orr_variable_new(env, "made", 0).id);
    if (self->name == 'g') {
        self->store = orr_store_new(env, "bin", 1, ORR_FIFO, 2);
        orr_store_try_put(env, self->store, (double[]){1, 2}, 0);
        ORR_GET(self->store, &self->last);
    }
    while (self->name == 'e')
        ORR_WAIT_PROCESS(self->other, INFINITY);
    switch (self->name) {
    case 's':
        orr_process_interrupt(env, self->other, 0);
        break;
    case 'r':
        orr_resource_release(env, orr_resource_new(env, "desk", 1));
        break;
    case 'h':
        orr_variable_set(env, (orr_variable){1000}, 1);
        break;
    case 'o':
        ((actor *)orr_process_frame(env, self->other))->count++;
        break;
    case 'm':
        orr_tally_record(env, orr_variable_find(env, "misspelt"), 1);
        break;
    case 'd':
        orr_env_add_child(env, "twin");
        orr_tally_new(orr_env_add_child(env, "twin"), "count");
        break;
    case 'a':
        orr_event_at(env, &say, NULL, 1, 0);
        break;
    case 'f':
        orr_env_free(env);
        break;
    case 'q':
        ck_assert(orr_wait_request(env, NULL));
        break;
    case 'c':
        orr_resource_schedule(env, orr_resource_new(env, "desk", 1), NULL, 1, 0);
        break;
    case 'i':
        orr_store_try_put(env, orr_store_new(env, "bin", 1, ORR_FIFO, 1), NULL, 0);
        break;
    case 'y':
        orr_process_start(env, NULL, NULL);
        break;
    case 'w':
        ORR_WITH_NEW_ENV {
            orr_event_now(orr_env_current(), &wait_outside, &env);
            orr_env_run(orr_env_current(), 1, NULL);
        }
        break;
    case 'u':
        orr_tally_new(env, NULL);
        break;
    default:
        break;
    }
}
ORR_END

ORR_EVENT(wait_in_event, orr_nothing) {
    ck_assert(orr_wait_delay(env, 1));
}

START_TEST(misuse_is_a_named_error) {
    static const struct {
        char blunder;
        orr_error_code code;
        const char *says;
    } cases[] = {{'n', ORR_ERROR_RUN, "at time 2, in process 'blunderer': cannot wait for nan"},
                 {'p', ORR_ERROR_RUN, "negative"},
                 {'t', ORR_ERROR_MISUSE, "cannot read the time"},
                 {'e', ORR_ERROR_RUN, "'blunderer': an endless instant"},
                 {'s', ORR_ERROR_STALE, "stale handle"},
                 {'r', ORR_ERROR_MISUSE, "'desk', which is not held"},
                 {'h', ORR_ERROR_MISUSE, "not a handle"},
                 {'o', ORR_ERROR_STALE, "it has never been set"},
                 {'m', ORR_ERROR_MISUSE, "its name was not found"},
                 {'d', ORR_ERROR_MISUSE, "'twin' already names"},
                 {'k', ORR_ERROR_MISUSE, "a condition or a filter changed the model"},
                 {'l', ORR_ERROR_MISUSE, "a condition or a filter changed the model"},
                 {'v', ORR_ERROR_MISUSE, "a condition or a filter changed the model"},
                 {'w', ORR_ERROR_MISUSE, "from inside a nested run"},
                 {'g', ORR_ERROR_MISUSE, "must have room for it"},
                 {'a', ORR_ERROR_RUN, "in the past"},
                 {'q', ORR_ERROR_RUN, "needs a resource"},
                 {'c', ORR_ERROR_RUN, "the schedule of 'desk' needs times"},
                 {'i', ORR_ERROR_RUN, "needs an item"},
                 {'y', ORR_ERROR_MISUSE, "a type needs"},
                 {'u', ORR_ERROR_MISUSE, "needs a name"},
                 {'f', ORR_ERROR_MISUSE, "while it runs"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(orr_env) env = orr_env_new();
        orr_process_start_at(env, &blunderer, A(cases[i].blunder), 2, 0);
        assert_run_fails(env, cases[i].code, cases[i].says);
    }
    g_autoptr(orr_env) env = orr_env_new();
    orr_event_now(env, &wait_in_event, NULL);
    assert_run_fails(env, ORR_ERROR_MISUSE, "a wait outside a process");
    g_autoptr(orr_env) idle = orr_env_new();
    orr_wait_reason(idle);
    assert_run_fails(idle, ORR_ERROR_MISUSE, "only a running process");
}

ORR_PROCESS(dozer, orr_nothing) {
    ORR_WAIT(1);
}
ORR_END

ORR_EVENT(idle_event, orr_nothing) {
}

typedef struct {
    orr_variable tally;
    orr_resource resource;
    orr_store store;
    orr_tank tank;
    orr_signal signal;
    orr_random random;
    orr_process process;
    orr_event event;
} handles;

enum { HANDLES = 8 };

/* Both sets have the same numbers. */
static handles make_handles(orr_env *env, bool other) {
    handles made = {orr_tally_new(env, other ? "a" : "A")};
    made.resource = orr_resource_new(env, other ? "b" : "B", 1);
    made.store = orr_store_new(env, other ? "c" : "C", 1, ORR_FIFO, 1);
    made.tank = orr_tank_new(env, other ? "d" : "D", 1, 0);
    made.signal = orr_signal_new(env, other ? "e" : "E");
    made.random = orr_random_named(env, other ? "f" : "F");
    made.process = orr_process_start(env, other ? &dozer : &sleeper, NULL);
    made.event = orr_event_at(env, other ? &say : &idle_event, NULL, 1, 0);
    return made;
}

static void use_handle(orr_env *env, const handles *of, int which) {
    if (which == 0)
        orr_tally_record(env, of->tally, 1);
    else if (which == 1)
        orr_resource_set_capacity(env, of->resource, 2);
    else if (which == 2)
        orr_store_try_put(env, of->store, &(double){1}, 0);
    else if (which == 3)
        orr_tank_try_change(env, of->tank, 1);
    else if (which == 4)
        orr_signal_fire(env, of->signal, 0);
    else if (which == 5)
        orr_env_stream(env, of->random);
    else if (which == 6)
        orr_process_kill(env, of->process);
    else
        orr_event_cancel(env, of->event);
}

START_TEST(handles_hold_in_a_fork_but_not_in_another_tree) {
    g_autoptr(orr_env) env = orr_env_new();
    handles own = make_handles(env, false);
    for (int which = 0; which < HANDLES; which++) {
        g_autoptr(orr_env) fork = orr_env_fork(env, NULL);
        use_handle(fork, &own, which);
        run(fork, INFINITY);
        g_autoptr(orr_env) stranger = orr_env_new();
        handles others = make_handles(stranger, true);
        use_handle(stranger, &others, which < 6 ? which : 0);
        use_handle(stranger, &own, which);
        assert_run_fails(stranger, ORR_ERROR_MISUSE, "belongs to another tree");
    }
}

ORR_PROCESS(drawer, orr_nothing) {
    *(double *)orr_env_data(env) = orr_draw_uniform(orr_process_stream(env, "size"), 0, 1);
}
ORR_END

START_TEST(a_process_has_user_data_and_the_streams_of_a_scenario) {
    g_autoptr(orr_env) env = orr_env_new();
    g_autoptr(orr_env) twin = orr_env_fork(env, NULL);
    double drawn = NAN;
    orr_type type = drawer;
    type.data = &drawn;
    orr_process_start(env, &type, NULL);
    run(env, INFINITY);
    ck_assert_double_eq(
        drawn, orr_draw_uniform(orr_env_stream(twin, orr_random_named(twin, "drawer.0.size")), 0, 1));
    ck_assert_ptr_null(orr_env_data(env));
    orr_process_stream(twin, "size");
    assert_run_fails(twin, ORR_ERROR_MISUSE, "needs a running process");
}

Suite *test_suite(void) {
    return SUITE_OF("processes", events_run_by_time_then_now_list_then_priority_then_order,
                    handles_cancel_and_move_and_are_safe_when_stale, repeated_waits_do_not_drift,
                    processes_wait_for_signals_events_and_each_other, sub_processes_wait,
                    a_condition_watches_a_scenario_or_says_that_it_cannot,
                    a_condition_is_tested_only_when_what_it_read_changes,
                    interrupts_take_turns_with_the_remaining_time_in_hand,
                    suspension_pauses_a_wait_and_states_can_be_read, the_surface_of_an_environment,
                    the_default_and_scoped_environments, ten_thousand_children_come_and_go,
                    monitors_see_changes_and_instants, a_fork_by_a_monitor_tells_the_watchers_behind_it,
                    a_ramp_ends_with_its_child, statistics_of_variables_and_tallies,
                    a_stream_depends_on_its_full_name_alone, misuse_is_a_named_error,
                    a_process_has_user_data_and_the_streams_of_a_scenario,
                    handles_hold_in_a_fork_but_not_in_another_tree);
}

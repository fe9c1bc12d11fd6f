/* Indexes and banks must change nothing. Each random model has a twin that can use neither, since its
 * conditions have a term that might fail and its requests a `preempt`. The two must do the same things in the
 * same order, though one of them is saved and forked on the way. */
#include "tests/environments/models.h"

#include <glib/gstdio.h>

enum { SEEDS = 20, END = 60 };

/* Every process takes a number, and `trail` is a hash of who went on, and with what. In a text, $ stands for
 * what makes the twin plain, as @ does in a request. */
static const char prelude[] = "parameters: {one: {over: {k: 2}, value: [1, 2]}}\n"
                              "tallies: [went]\n"
                              "variables: {issued: 0, trail: 0, zero: 0, x: 0, y: 0, open: 0,\n"
                              "            turn: {over: {k: 3}, value: 0}}\n";
static const char note[] =
    "set: {trail: '(trail * 31 + me * 7 + floor(got * 3)) - 1000003 * floor((trail * 31 + me * 7 "
    "+ floor(got * 3)) / 1000003)'}, tally: {went: time}";
static const char numbered[] = "set: {issued: issued + 1, me: issued}";
static const char locals[] = "locals: {me: 0, key: 0, lane: 'floor(uniform(0, 3))', got: 0}";

#define ONE_OF(random, ...)                                                                                  \
    ((const char *[]){                                                                                       \
        __VA_ARGS__})[g_rand_int_range(random, 0, G_N_ELEMENTS(((const char *[]){__VA_ARGS__})))]

static void add_comparison(GString *text, GRand *random, const char *subject, const char *key) {
    const char *op = ONE_OF(random, "==", "==", "==", "<", "<=", ">", ">=", "!=");
    switch (g_rand_int_range(random, 0, 8)) {
    case 0:
        return g_string_append_printf(text, "not (%s %s %s)", subject, op, key);
    case 1:
        return g_string_append_printf(text, "(%s) - (%s) %s 0", subject, key, op);
    case 2:
    case 3:
    case 4:
        return g_string_append_printf(text, "%s %s %s", key, op, subject);
    default:
        return g_string_append_printf(text, "%s %s %s", subject, op, key);
    }
}

static void add_term(GString *text, GRand *random, bool filter) {
    if (g_rand_int_range(random, 0, 8) == 0)
        g_string_append(text, ONE_OF(random, "open", "not open", "lane == 1", "x > y"));
    else if (filter)
        add_comparison(text, random,
                       ONE_OF(random, "item.a", "item.a", "item.b", "item.a + item.b", "sqrt(item.a - 3)"),
                       ONE_OF(random, "key", "key", "key + lane", "7", "x", "x + lane", "sqrt(key - 2)"));
    else
        add_comparison(text, random,
                       ONE_OF(random, "x", "x", "y", "x + y", "turn[lane]", "sqrt(x - 3)", "went.count / 20"),
                       ONE_OF(random, "key", "key", "key + lane", "2 * key - 9", "17", "sqrt(key - 2)"));
}

static char *condition(GRand *random, bool filter) {
    GString *text = g_string_new("'(");
    add_term(text, random, filter);
    for (int more = g_rand_int_range(random, 0, 3); more--;) {
        g_string_append(text, ONE_OF(random, " and ", " and ", " and ", " or "));
        add_term(text, random, filter);
    }
    return g_string_free(g_string_append(text, ")$'"), false);
}

/* The processes that change the variables, and that disturb the waiters `w0` and `w1`. */
static void add_disturbances(GString *text, GRand *random) {
    g_string_append_printf(
        text,
        "  changer:\n    start: 0\n    locals: {k: 0}\n    steps:\n      - loop:\n"
        "          - wait: exponential(0.1)\n"
        "          - set: {k: 'floor(uniform(0, 3))', 'turn[k]': 'floor(uniform(0, 20))'}\n"
        "          - {if: 'bernoulli(0.7)', then: [set: {y: 'floor(uniform(0, 9))', open: 'bernoulli(0.5)', "
        "x: %s}]}\n"
        "  meddler:\n    start: 0\n    steps: [loop: [wait: exponential(9), %s]]\n",
        ONE_OF(random, "'floor(uniform(0, 20))'", "'floor(time / 3)'", "'floor(uniform(0, 1) ^ 9 * 20)'"),
        ONE_OF(random, "interrupt: w0", "suspend: w1, wait: 1, resume: w1", "kill: w1, spawn: w1",
               "ramp: {target: y, to: 5, over: 0.2}", "wait: 1"));
}

static void add_waiter(GString *text, GRand *random, int number, const char *wait, const char *after) {
    g_string_append_printf(
        text,
        "  w%d:\n    start: 0\n    count: %d\n    %s\n    on_interrupt: [wait: 'uniform(0, 1)']\n"
        "    steps:\n      - %s\n      - loop:\n"
        "          - set: {key: 'floor(uniform(0, 20))'}\n"
        "          - {%s%s}\n"
        "          - {if: 1, then: [%s]}\n"
        "          - {if: 1, then: [%s]}\n",
        number, g_rand_int_range(random, 15, 40), locals, numbered, wait,
        ONE_OF(random, "", "", ", timeout: 11, else: [set: {got: -1}]"), note, after);
}

static void add_conditions(GString *text, GRand *random) {
    g_autofree char *when = g_strdup_printf("'x == %d$'", g_rand_int_range(random, 0, 20));
    g_string_append_printf(text, "triggers: [{when: %s, do: [set: {trail: trail + 1}]}]\nprocesses:\n", when);
    for (int i = 0; i < 3; i++) {
        g_autofree char *test = condition(random, false), *wait = g_strconcat("until: ", test, NULL);
        add_waiter(text, random, i, wait, ONE_OF(random, "wait: exponential(2)", "set: {x: x - 1}, wait: 1"));
    }
}

static void add_filters(GString *text, GRand *random) {
    g_string_append_printf(
        text,
        "stores: {s: {fields: [a, b], order: %s%s}}\nprocesses:\n"
        "  maker:\n    start: %s\n    count: 3\n    steps:\n      - loop:\n"
        "          - wait: 'exponential(if(sin(time / 4) > 0, %s, 1))'\n"
        "          - put: {store: s, priority: 'floor(uniform(0, 3))',\n"
        "                  value: {a: 'floor(uniform(0, 24))', b: 'floor(uniform(0, 9))'}}\n",
        ONE_OF(random, "fifo", "fifo", "lifo", "priority"), ONE_OF(random, "", "", ", capacity: 70"),
        ONE_OF(random, "0", "5"), ONE_OF(random, "0.04", "0.15", "0.4"));
    for (int i = 0; i < 3; i++) {
        g_autofree char *test = condition(random, true);
        bool filtered = i < 2 || g_rand_int_range(random, 0, 3);
        g_autofree char *wait = g_strdup_printf(
            "get: {store: s, into: {got: a}%s%s%s}", filtered ? ", where: " : "", filtered ? test : "",
            ONE_OF(random, "", "", "", "", "", ", rank: item.b", ", count: 2"));
        add_waiter(text, random, i, wait, filtered ? "wait: exponential(4)" : "wait: exponential(40)");
    }
}

static void add_banks(GString *text, GRand *random) {
    g_string_append_printf(text, "resources: {m: {over: {k: %d}, %s}, crane: {capacity: 40}}\nprocesses:\n",
                           g_rand_int_range(random, 16, 70),
                           ONE_OF(random, "capacity: 1", "capacity: 1", "capacity: 2",
                                  "failures: {up: exponential(9), down: exponential(2)}",
                                  "schedule: [[0, 1], [4, 0], [6, 2]], repeat: 9"));
    for (int i = 0; i < 2; i++) {
        g_autofree char *wait =
            g_strdup_printf("request: {any: 'm[*]', into: got, priority: %s, units: %s@}",
                            ONE_OF(random, "0", "lane"), ONE_OF(random, "1", "1", "1 + (me == 9)"));
        add_waiter(
            text, random, i, wait,
            ONE_OF(random, "wait: exponential(3), release: ['m[*]']",
                   "wait: 2, {request: crane, timeout: 9}, release: ['m[*]', crane], wait: exponential(1)"));
    }
    add_waiter(text, random, 2,
               ONE_OF(random, "request: {resource: 'm[lane]', priority: 1, preempt: true}",
                      "request: {all: ['m[3]', 'm[9]']}", "request: {any: ['m[5]', 'm[2]'], priority: 1}",
                      "request: {resource: 'm[floor(key / 2)]'}"),
               ONE_OF(random, "wait: 1, release: ['m[*]'], wait: exponential(30)",
                      "wait: 1, release: ['m[*]'], wait: 40, request: {resource: 'm[1]', rank: key}"));
}

static char *with(const char *text, const char *condition_end, const char *request_end) {
    GString *whole = g_string_new(text);
    g_string_replace(whole, "$", condition_end, 0);
    g_string_replace(whole, "@", request_end, 0);
    return g_string_free(whole, false);
}

static orr_env *copied(orr_env *env, bool by_file) {
    g_autoptr(GError) error = NULL;
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    orr_env *copy = !by_file                          ? orr_env_fork(env, &error)
                    : orr_env_save(env, path, &error) ? orr_env_restore(path, NULL, &error)
                                                      : NULL;
    g_unlink(path);
    orr_env_free(env);
    assert_no_error(error);
    return copy;
}

static void assert_alike(orr_env *env, orr_env *twin, const char *name, double tolerance, const char *text) {
    orr_figures got = figures_of(env, name), wanted = figures_of(twin, name);
    ck_assert_msg((got.final == wanted.final &&
                   fabs(got.mean - wanted.mean) <= tolerance * (1 + wanted.mean) && got.max == wanted.max) ||
                      (got.count == 0 && wanted.count == 0),
                  "%s ends at %.17g with mean %.17g, not %.17g and %.17g, in\n%.3000s", name, got.final,
                  got.mean, wanted.final, wanted.mean, text);
}

static void check_twins(void (*add_model)(GString *, GRand *)) {
    double went = 0;
    for (guint32 seed = 1; seed <= SEEDS; seed++) {
        GRand *random = g_rand_new_with_seed(seed);
        g_autoptr(GString) text = g_string_new(prelude);
        add_model(text, random);
        add_disturbances(text, random);
        g_rand_free(random);
        g_autofree char *indexed = with(text->str, "", "");
        g_autofree char *plain = with(text->str, " and one[zero] > 0", ", preempt: false");
        g_autoptr(orr_env) whole = start_text(indexed), pieced = start_text(indexed),
                           twin = start_text(plain);
        run_until(whole, END);
        run_until(twin, END);
        for (unsigned piece = 1; piece <= 4; piece++) {
            run_until(pieced, END * piece / 4.0);
            pieced = copied(pieced, piece % 2 == seed % 2);
        }
        const char *const names[] = {"trail",      "went",        "m[0].queue",
                                     "m[9].queue", "m[15].queue", "m[15].busy"};
        for (size_t i = 0; i < (add_model == add_banks ? G_N_ELEMENTS(names) : 2); i++) {
            assert_alike(whole, twin, names[i], 1e-12, indexed); /* Its crossings may differ by rounding. */
            assert_alike(pieced, whole, names[i], 0, indexed);
        }
        went += figures_of(whole, "went").count;
    }
    ck_assert_double_gt(went, 100 * SEEDS);
}

START_TEST(conditions_wake_the_same_waiters_in_the_same_order) {
    check_twins(add_conditions);
}

START_TEST(filters_get_the_same_items_in_the_same_order) {
    check_twins(add_filters);
}

START_TEST(a_bank_grants_the_same_resources_in_the_same_order) {
    check_twins(add_banks);
}

/* When `w1` takes its item, the filter that the first `w0` has just asked in vain comes to want one. */
START_TEST(a_filter_is_asked_again_once_an_item_has_left) {
    g_autofree char *text = g_strdup_printf(
        "%sstores: {s: {}}\nprocesses:\n"
        "  maker: {start: 0, steps: [{repeat: 41, do: [put: {store: s, value: s.size}]}, wait: 4, set: {x: "
        "1}]}\n"
        "  w0: {start: [1, 3], %s, steps: [%s, get: {store: s, where: 'item == s.size$'}, %s]}\n"
        "  w1: {start: 2, steps: [get: {store: s, where: 'item < x$'}]}\n",
        prelude, locals, numbered, note);
    g_autofree char *indexed = with(text, "", ""), *plain = with(text, " and one[zero] > 0", "");
    g_autoptr(orr_env) env = start_text(indexed), twin = start_text(plain);
    run_until(env, END);
    run_until(twin, END);
    ck_assert_double_eq(figures_of(env, "went").count, 2);
    assert_alike(env, twin, "trail", 0, indexed);
}

START_TEST(a_circle_through_a_bank_is_a_deadlock) {
    g_autoptr(orr_env) env =
        start_text("resources: {m: {over: {k: 20}}, crane: {}}\n"
                   "processes:\n"
                   "  lifter: {start: 0, steps: [request: crane, wait: 2, request: {any: 'm[*]'}]}\n"
                   "  job: {start: 0, count: 20, steps: [request: {any: 'm[*]'}, wait: 'uniform(1, 10)', "
                   "request: crane]}\n");
    run_until(env, 3);
    ck_assert_ptr_null(orr_env_deadlock(env));
    run_until(env, 20);
    g_autofree char *circle = orr_env_deadlock(env);
    ck_assert_ptr_nonnull(strstr(circle, "'lifter' holding 'crane'"));
}

Suite *test_suite(void) {
    return SUITE_OF("crowds", conditions_wake_the_same_waiters_in_the_same_order,
                    filters_get_the_same_items_in_the_same_order,
                    a_bank_grants_the_same_resources_in_the_same_order,
                    a_filter_is_asked_again_once_an_item_has_left, a_circle_through_a_bank_is_a_deadlock);
}

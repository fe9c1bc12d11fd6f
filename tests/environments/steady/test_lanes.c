/* A run settles to the same bits, with the same work, alone and in lanes of any width. */
#include "tests/environments/experiment/transcript.h"
#include "tests/suite.h"

#define DRAWN "duration: 1e-3\nruns: 19\nparameters: {k: 'uniform(0.2, 3)', j: 'uniform(0.2, 3)'}\n"

/* The runs of each differ in the steps that they need, and in most of them in their fates. */
static const char *const plants[] = {
    DRAWN "operators:\n- {id: c, op: pid, Kc: 2 * k, Ti: 60 * j, scan: 2, inputs: {pv: y, sp: 50}}\n"
          "- {id: v, op: table, x: [0, 20, 100], y: [0, 5, 100], inputs: {u: c}}\n"
          "- {id: y, op: fopdt, tau: 100, theta: 20 * j, inputs: {u: v}}\n"
          "- {id: blind, op: gate, inputs: {u: y, open: k > 1}}\n"
          "- {id: late, op: delay, theta: 5, inputs: {u: blind}}\n",
    DRAWN "operators: [{id: y, op: lag, K: k, tau: 1h * j, inputs: {u: 1 + y / 2}}]",
    DRAWN "continuous:\n  x: {guess: 3 * j - 4, rate: v}\n  v: {guess: 0, rate: tanh(x) - x^3 - k * v / 4}\n",
    DRAWN "continuous:\n  a: {guess: j, rate: (k > 1) - sqrt(a)}\n"
          "  b: {guess: 0, rate: 'sqrt(a) - 0.2 * b - if(b > 3 * k, 9, 0)'}\n",
    DRAWN
    "continuous:\n  a: {guess: j, rate: 1e6 * (k * b - a^2)}\n  b: {guess: 0, rate: 1e6 * (a^2 - k * b)}\n"
    "  x: {guess: 2 * k, rate: (x - 1) * (x - 3)}\n",
    DRAWN "init: {coarse: {dt: 5}}\ncontinuous: {h: {guess: 1, rate: (c - q) / 50}}\n"
          "unknowns: {q: {guess: 1, zero: q^3 + q - k * h}}\n"
          "operators: [{id: c, op: pid, Ti: 30 * j, inputs: {pv: h, sp: 4}}]",
};

START_TEST(company_changes_nothing) {
    orr_experiment_options options = {.threads = 1, .lanes = 1, .kernel = ORR_KERNEL_INTERPRETED};
    g_autofree char *alone = transcript_of(plants[_i], options);
    ck_assert_msg(strstr(alone, "0x"), "%s", alone);
    for (options.lanes = 2; options.lanes <= 19; options.lanes = 3 * options.lanes - 2) {
        g_autofree char *together = transcript_of(plants[_i], options);
        ck_assert_msg(g_str_equal(alone, together), "%u lanes", options.lanes);
    }
}

Suite *test_suite(void) {
    Suite *suite = suite_create("steady start in lanes");
    TCase *each = tcase_create("each plant");
    tcase_set_timeout(each, 120);
    tcase_add_loop_test(each, company_changes_nothing, 0, G_N_ELEMENTS(plants));
    suite_add_tcase(suite, each);
    return suite;
}

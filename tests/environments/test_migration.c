/* Snapshots whose scenarios would now be refused or read differently. Release 0.1.0 wrote each from the file
 * beside it, by `orrery run NAME.yaml --until TIME --snapshot NAME.snapshot`. */
#include "tests/environments/models.h"

typedef struct {
    const char *name, *result;
    double final; /* as that release gives it for an uncut run */
} old_run;

static const old_run old_runs[] = {
    {"hourly_rate", "came", 103},
    {"night_rota", "first_night", 1},
    {"settled_warm_up", "sludge", 9},
    {"work_to_a_setpoint", "done", 9},
    {"waits_in_flight", "woke", 12},
    {"held_port", "a.x", 6},
    {"pasted_option", "a.x", 16},
    {"stopped_loop", "FIC-1.mode", 1},
    {"capped_transit", "M-1.out", 4},
    {"short_history", "d", 1875},
    {"idle_sweep", "v", 7},
    {"odd_keys", "y", 9},
    {"drawn_part", "v", 2},
    {"ramp_in_campaign", "total", 524000},
    {"own_histories", "copy", 4.767141175725332},
    {"detuned_loop", "FIC-1.cv", 59.117127656024316},
};

START_TEST(an_old_snapshot_goes_on_with_its_old_meaning) {
    const old_run *old = &old_runs[_i];
    g_autofree char *path =
        g_strdup_printf(SOURCE_ROOT "/tests/environments/samples/format-1/%s.snapshot", old->name);
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_experiment) resumed = orr_experiment_restore(path, NULL, &error);
    assert_no_error(error);
    orr_experiment_run(resumed, INFINITY, NULL, &error);
    assert_no_error(error);
    double final =
        orr_experiment_across(resumed, 0, orr_experiment_find(resumed, old->result), ORR_FINAL).mean;
    ck_assert_msg(fabs(final - old->final) <= 1e-6 * fabs(old->final), "%s: %s is %.17g, not %.17g",
                  old->name, old->result, final, old->final);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("migration");
    TCase *tests = tcase_create("migration");
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, an_old_snapshot_goes_on_with_its_old_meaning, 0, G_N_ELEMENTS(old_runs));
    suite_add_tcase(suite, tests);
    return suite;
}

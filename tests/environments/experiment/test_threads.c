/* What must not change an experiment: threads, lanes, pauses, cancelling and checkpoints. */
#include "environments/experiment/reorder_buffer.h"
#include "tests/suite.h"
#include "transcript.h"
#include <glib/gstdio.h>
#include <stdlib.h>

static const orr_experiment_options two_threads = {.threads = 2, .kernel = ORR_KERNEL_INTERPRETED};

static orr_experiment *experiment_of(const char *scenario, orr_experiment_options options) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_model) model = orr_model_parse(scenario, &error);
    orr_experiment *experiment = model ? orr_experiment_new(model, &options, &error) : NULL;
    assert_no_error(error);
    return experiment;
}

static void run_to(orr_experiment *experiment, double until, const orr_sink *sink,
                   orr_experiment_status expected) {
    g_autoptr(GError) error = NULL;
    orr_experiment_status status = orr_experiment_run(experiment, until, sink, &error);
    assert_no_error(error);
    ck_assert_int_eq(status, expected);
}

static char *scratch_file(void) {
    char *path = NULL;
    g_close(g_file_open_tmp("orrery-experiment-XXXXXX", &path, NULL), NULL);
    return path;
}

static orr_experiment *restore_and_remove(const char *path) {
    g_autoptr(GError) error = NULL;
    orr_experiment *experiment = orr_experiment_restore(
        path, &(orr_experiment_options){.threads = 3, .kernel = ORR_KERNEL_INTERPRETED}, &error);
    g_unlink(path);
    assert_no_error(error);
    return experiment;
}

static orr_experiment *saved_and_restored(const orr_experiment *experiment) {
    g_autofree char *path = scratch_file();
    ck_assert(orr_experiment_save(experiment, path, NULL));
    return restore_and_remove(path);
}

static void assert_same_results(const orr_experiment *a, const orr_experiment *b) {
    g_autoptr(GString) left = g_string_new(NULL);
    g_autoptr(GString) right = g_string_new(NULL);
    transcript_add_results(left, a);
    transcript_add_results(right, b);
    ck_assert(g_string_equal(left, right));
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The rows and traces of a transcript, sorted, but for those with which a resumed run restates its holdings.
 */
static char *sorted_output(GString *text) {
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (char *rest = NULL, *line = strtok_r(text->str, "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest))
        if (!g_str_has_prefix(line, "run") && !strstr(line, " hold "))
            g_ptr_array_add(lines, line);
    g_ptr_array_sort(lines, by_text);
    g_ptr_array_add(lines, NULL);
    return g_strjoinv("\n", (char **)lines->pdata);
}

START_TEST(threads_and_lanes_change_nothing) {
    g_autofree char *plain =
        transcript_of(hybrid_scenario,
                      (orr_experiment_options){.threads = 1, .lanes = 1, .kernel = ORR_KERNEL_INTERPRETED});
    ck_assert_msg(strstr(plain, "counted 33") && strstr(plain, "trace 2 1") && strstr(plain, "fouling") &&
                      strstr(plain, "row 2 8") && !strstr(plain, "row 2 9"),
                  "%.300s", plain);
    const unsigned shapes[][2] = {{1, 0}, {2, 3}, {7, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        g_autofree char *other =
            transcript_of(hybrid_scenario, (orr_experiment_options){.threads = shapes[i][0],
                                                                    .lanes = shapes[i][1],
                                                                    .kernel = ORR_KERNEL_INTERPRETED});
        ck_assert_msg(g_str_equal(plain, other), "%u threads of %u lanes differ", shapes[i][0], shapes[i][1]);
    }
}

START_TEST(a_paused_experiment_goes_on_from_its_snapshot) {
    g_autoptr(GString) whole_text = g_string_new(NULL);
    g_autoptr(GString) parts_text = g_string_new(NULL);
    orr_sink whole_sink = transcript_sink(whole_text), parts_sink = transcript_sink(parts_text);
    g_autoptr(orr_experiment) whole = experiment_of(hybrid_scenario, two_threads);
    g_autoptr(orr_experiment) early = experiment_of(hybrid_scenario, two_threads);
    run_to(whole, INFINITY, &whole_sink, ORR_EXPERIMENT_FINISHED);
    run_to(early, 7.5, &parts_sink, ORR_EXPERIMENT_PAUSED);
    run_to(early, 211.3, &parts_sink, ORR_EXPERIMENT_PAUSED);
    ck_assert_uint_eq(orr_experiment_summary(early)->counted, 33);
    g_autoptr(orr_experiment) late = saved_and_restored(early);
    assert_same_results(early, late);
    run_to(late, INFINITY, &parts_sink, ORR_EXPERIMENT_FINISHED);
    assert_same_results(whole, late);
    g_autofree char *expected = sorted_output(whole_text), *found = sorted_output(parts_text);
    ck_assert(g_str_equal(expected, found));
}

#define BUSY "processes: {p: {start: 0, steps: [loop: [wait: exponential(1), tally: {x: 'normal(0, 1)'}]]}}\n"

static bool cancel_now(void *data, G_GNUC_UNUSED const orr_run_record *record, G_GNUC_UNUSED const char *text,
                       G_GNUC_UNUSED size_t length, G_GNUC_UNUSED GError **error) {
    *(int *)data = 1;
    return true;
}

START_TEST(cancelling_keeps_what_is_finished) {
    const char scenario[] = BUSY "duration: 5000\nruns: 300\nbatches: 5";
    g_autoptr(orr_experiment) whole = experiment_of(scenario, two_threads);
    g_autoptr(orr_experiment) early = experiment_of(scenario, two_threads);
    int cancel = 0;
    run_to(whole, INFINITY, NULL, ORR_EXPERIMENT_FINISHED);
    run_to(early, INFINITY, &(orr_sink){&cancel, .run = cancel_now, .cancel = &cancel},
           ORR_EXPERIMENT_CANCELLED);
    const orr_summary *summary = orr_experiment_summary(early);
    ck_assert(summary->counted > 0 && summary->counted < summary->planned);
    ck_assert_double_gt(orr_experiment_across(early, 0, 0, ORR_COUNT).min, 4500);
    g_autoptr(orr_experiment) late = saved_and_restored(early);
    run_to(late, INFINITY, NULL, ORR_EXPERIMENT_FINISHED);
    assert_same_results(whole, late);
}

static void cancel_at_once(void *data, G_GNUC_UNUSED double fraction) {
    *(int *)data = 1;
}

START_TEST(a_cancelled_start_is_done_again) {
    const char scenario[] = "duration: 5\nruns: 3\ninit: {coarse: none}\n"
                            "operators: [{id: y, op: lag, tau: 1e6, initial: 0, inputs: {u: 7}}]";
    g_autoptr(orr_experiment) experiment = experiment_of(scenario, two_threads);
    int cancel = 0;
    run_to(experiment, INFINITY, &(orr_sink){&cancel, .progress = cancel_at_once, .cancel = &cancel},
           ORR_EXPERIMENT_CANCELLED);
    ck_assert_ptr_null(orr_experiment_first(experiment, 0));
    run_to(experiment, INFINITY, NULL, ORR_EXPERIMENT_FINISHED);
    orr_figures y = orr_experiment_across(experiment, 0, 0, ORR_MEAN);
    ck_assert(y.count == 3 && fabs(y.min - 7) < 1e-8);
}

typedef struct {
    const char *path;
    int cancel;
} watcher;

static void cancel_once_saved(void *data, G_GNUC_UNUSED double fraction) {
    watcher *self = data;
    self->cancel = g_file_test(self->path, G_FILE_TEST_EXISTS);
}

START_TEST(checkpoints_hold_runs_in_flight) {
    const char scenario[] = BUSY "duration: 1e12\nruns: 2";
    g_autofree char *path = scratch_file();
    g_unlink(path);
    watcher watch = {path};
    g_autoptr(orr_experiment) running = experiment_of(scenario, two_threads);
    run_to(running, INFINITY,
           &(orr_sink){&watch, .progress = cancel_once_saved, .cancel = &watch.cancel, .checkpoint = path,
                       .checkpoint_every = 0.02},
           ORR_EXPERIMENT_CANCELLED);
    g_autoptr(orr_experiment) restored = restore_and_remove(path);
    ck_assert_double_gt(orr_experiment_first(restored, 0)->time, 0);
    double later = 3 * orr_experiment_first(running, 0)->time;
    run_to(running, later, NULL, ORR_EXPERIMENT_PAUSED);
    run_to(restored, later, NULL, ORR_EXPERIMENT_PAUSED);
    ck_assert_mem_eq(orr_experiment_first(running, 0)->figures, orr_experiment_first(restored, 0)->figures,
                     sizeof(orr_figures));
}

static GVariant *mark_length(void *data, G_GNUC_UNUSED GError **error) {
    return g_variant_new_uint64(((GString *)data)->len);
}

START_TEST(checkpoints_lose_and_repeat_no_output) {
    g_autoptr(GString) whole_text = g_string_new(NULL);
    g_autoptr(GString) parts_text = g_string_new(NULL);
    g_autofree char *path = scratch_file();
    orr_sink whole_sink = transcript_sink(whole_text), parts_sink = transcript_sink(parts_text);
    parts_sink.checkpoint = path;
    parts_sink.checkpoint_every = 1e-4;
    parts_sink.bookmark = mark_length;
    g_autoptr(orr_experiment) whole = experiment_of(hybrid_scenario, two_threads);
    g_autoptr(orr_experiment) parts = experiment_of(hybrid_scenario, two_threads);
    run_to(whole, INFINITY, &whole_sink, ORR_EXPERIMENT_FINISHED);
    run_to(parts, INFINITY, &parts_sink, ORR_EXPERIMENT_FINISHED);
    ck_assert_uint_eq(parts_text->len, whole_text->len);
    g_autoptr(orr_experiment) restored = restore_and_remove(path);
    g_string_truncate(parts_text, g_variant_get_uint64(orr_experiment_bookmark(restored)));
    parts_sink.checkpoint = NULL;
    parts_sink.continues = true;
    run_to(restored, INFINITY, &parts_sink, ORR_EXPERIMENT_FINISHED);
    assert_same_results(whole, restored);
    ck_assert_uint_eq(parts_text->len, whole_text->len);
    g_autofree char *expected = sorted_output(whole_text), *found = sorted_output(parts_text);
    ck_assert(g_str_equal(expected, found));
}

static bool refuse_rows(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const orr_rows *rows,
                        G_GNUC_UNUSED const char *text, G_GNUC_UNUSED size_t length, GError **error) {
    return orr_error_add(error, ORR_ERROR_IO, ORR_NOWHERE, "the disk is full");
}

START_TEST(a_failing_sink_ends_endless_runs) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_experiment) experiment =
        experiment_of(BUSY "duration: 1e12\nruns: 5\nvariables: {v: 0}\noutput: {every: 1}", two_threads);
    ck_assert_int_eq(orr_experiment_run(experiment, INFINITY, &(orr_sink){.rows = refuse_rows}, &error),
                     ORR_EXPERIMENT_ERROR);
    assert_error_says(error, "disk is full");
}

START_TEST(discarded_runs_cannot_go_on) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_experiment) experiment =
        experiment_of(BUSY "duration: 10\nruns: 5", (orr_experiment_options){.discard_paused = true});
    run_to(experiment, 5, NULL, ORR_EXPERIMENT_PAUSED);
    ck_assert(orr_experiment_summary(experiment)->counted == 5 &&
              orr_experiment_first(experiment, 0)->time == 5);
    ck_assert_int_eq(orr_experiment_run(experiment, INFINITY, NULL, &error), ORR_EXPERIMENT_ERROR);
    assert_error_says(error, "discarded");
}

START_TEST(the_reorder_buffer_keeps_order_through_its_file) {
    enum { MESSAGES = 48, SIZE = 1 << 20 };
    g_autoptr(orr_reorder_buffer) buffer = orr_reorder_buffer_new(NULL);
    for (int i = 0; i < MESSAGES; i++) {
        orr_message *message = orr_message_new((orr_message_header){.position = i % 2});
        orr_array_resize(&message->body, SIZE);
        message->body.at[SIZE - 1] = (char)i;
        ck_assert(orr_reorder_buffer_put(buffer, message, NULL));
    }
    for (int position = 1; position >= 0; position--) {
        for (int i = position; i < MESSAGES; i += 2) {
            g_autoptr(orr_message) message = orr_reorder_buffer_take(buffer, position, NULL);
            ck_assert(message->body.length == SIZE && message->body.at[SIZE - 1] == i);
        }
        ck_assert_ptr_null(orr_reorder_buffer_take(buffer, position, NULL));
    }
}

typedef struct {
    int enough_rows, enough_traces;
    uint64_t rows, traces;
} glutted;

static void note_rows(void *data, G_GNUC_UNUSED const orr_rows *rows, G_GNUC_UNUSED GString *text) {
    g_atomic_int_set(&((glutted *)data)->enough_rows, true);
}

static bool note_trace(void *data, G_GNUC_UNUSED size_t point, G_GNUC_UNUSED uint64_t run,
                       const orr_trace *trace) {
    if (trace->time > 10)
        g_atomic_int_set(&((glutted *)data)->enough_traces, true);
    return true;
}

static bool count_rows(void *data, const orr_rows *rows, G_GNUC_UNUSED const char *text,
                       G_GNUC_UNUSED size_t length, G_GNUC_UNUSED GError **error) {
    ((glutted *)data)->rows += rows->count;
    return true;
}

static bool count_trace(void *data, G_GNUC_UNUSED size_t point, G_GNUC_UNUSED uint64_t run,
                        G_GNUC_UNUSED const orr_trace *trace, G_GNUC_UNUSED GError **error) {
    ((glutted *)data)->traces++;
    return true;
}

static void check_relief(const char *rest) {
    enum { DURATION = 20000, RUNS = 4 };
    g_autofree char *scenario = g_strdup_printf(
        "{duration: %d, runs: %d, variables: {n: 0}, continuous: {x: {initial: 0, rate: (n - x) / 9}}, %s,"
        "processes: {p: {start: 0, steps: [loop: [wait: exponential(1), set: {n: 1 - n}]]}}}",
        DURATION, RUNS, rest);
    glutted seen = {0};
    const orr_sink sink = {&seen,
                           .rows = count_rows,
                           .trace = count_trace,
                           .format_rows = note_rows,
                           .wants_trace = note_trace,
                           .enough_rows = &seen.enough_rows,
                           .enough_traces = &seen.enough_traces};
    g_autoptr(orr_experiment) relieved = experiment_of(scenario, two_threads);
    g_autoptr(orr_experiment) silent = experiment_of(scenario, two_threads);
    run_to(relieved, INFINITY, &sink, ORR_EXPERIMENT_FINISHED);
    run_to(silent, INFINITY, NULL, ORR_EXPERIMENT_FINISHED);
    ck_assert(seen.rows > 0 && seen.rows < DURATION * RUNS / 10);
    ck_assert(seen.traces > 0 && seen.traces < DURATION * RUNS / 10);
    g_autoptr(GString) found = g_string_new(NULL), expected = g_string_new(NULL);
    transcript_add_results(found, relieved);
    transcript_add_results(expected, silent);
    ck_assert(g_string_equal(found, expected));
}

START_TEST(a_sink_that_has_had_enough_stops_the_recording_and_changes_no_result) {
    check_relief("output: {every: 1}");
    check_relief("seed: 3");
    check_relief("dt: 1, operators: [{id: y, op: first_order, tau: 3, inputs: {u: x}}]");
}

Suite *test_suite(void) {
    return SUITE_OF(
        "experiment_threads", threads_and_lanes_change_nothing, a_paused_experiment_goes_on_from_its_snapshot,
        cancelling_keeps_what_is_finished, a_cancelled_start_is_done_again, checkpoints_hold_runs_in_flight,
        checkpoints_lose_and_repeat_no_output, a_failing_sink_ends_endless_runs, discarded_runs_cannot_go_on,
        a_sink_that_has_had_enough_stops_the_recording_and_changes_no_result,
        the_reorder_buffer_keeps_order_through_its_file);
}

#include "run.h"

#include "common/io_error.h"
#include "folder.h"
#include "formats/summary.h"
#include "formats/verdicts.h"
#include "interrupt.h"
#include "operand.h"
#include "output.h"
#include "table.h"
#include "terminal.h"
#include "verdict_table.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static cli_progress_bar bar;

static void show_progress(G_GNUC_UNUSED void *data, double fraction) {
    cli_progress_show(&bar, fraction);
}

static bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* Finds out now, rather than after the run, whether the snapshot can be written. */
static bool may_write_snapshot(const cli_options *options, GError **error) {
    g_autofree char *folder = g_path_get_dirname(options->snapshot);
    if (options->out)
        g_mkdir_with_parents(options->out, 0777); /* the snapshot may be in it */
    if (access(folder, W_OK) != 0)
        return cli_io_error(error, "write", options->snapshot);
    g_autofree char *name = g_path_get_basename(options->snapshot);
    if (options->out && is_same_file(folder, options->out) && cli_folder_uses(name))
        return orr_error_add(error, ORR_ERROR_IO, ORR_NOWHERE,
                             "%s is a name that --out uses; choose another --snapshot", options->snapshot);
    if (access(options->snapshot, F_OK) != 0)
        return true;
    bool is_operand = is_same_file(options->operand, options->snapshot);
    if (!g_file_test(options->snapshot, G_FILE_TEST_IS_REGULAR) ||
        (is_operand && options->command == CLI_DO_RUN))
        return orr_error_add(error, ORR_ERROR_IO, ORR_NOWHERE, "%s is %s; choose another --snapshot",
                             options->snapshot, is_operand ? "the scenario" : "not a plain file");
    return options->force || is_operand ||
           orr_error_add(error, ORR_ERROR_IO, ORR_NOWHERE,
                         "%s already exists; choose another --snapshot, or replace it with --force",
                         options->snapshot);
}

/* Where interrupted work goes when no snapshot was asked for. */
static char *rescue_path(const cli_options *options) {
    for (unsigned i = 1;; i++) {
        g_autofree char *name = g_strdup_printf("interrupted-%u.orr", i);
        g_autofree char *path = g_build_filename(options->out ? options->out : ".", name, NULL);
        if (access(path, F_OK) != 0)
            return g_steal_pointer(&path);
    }
}

/* The command that goes on from a snapshot, with the same files. */
static char *resume_command(const cli_options *options, const char *snapshot) {
    GString *command = g_string_new("orrery resume");
    const char *paths[] = {snapshot, options->out};
    for (size_t i = 0; i < G_N_ELEMENTS(paths) && paths[i]; i++) {
        g_autofree char *quoted = g_shell_quote(paths[i]);
        bool plain = g_regex_match_simple("^[\\w./-]+$", paths[i], G_REGEX_RAW, 0);
        g_string_append_printf(command, "%s %s", i ? " --out" : "", plain ? paths[i] : quoted);
    }
    if (options->series != CLI_SERIES_CSV)
        g_string_append_printf(command, " --series %s", cli_series_formats[options->series]);
    return g_string_free(g_string_append(command, options->trace ? " --trace" : ""), false);
}

static bool save(const cli_options *options, const cli_results *results, GError **error) {
    bool cancelled = results->status == ORR_EXPERIMENT_CANCELLED;
    bool spent = cli_discards_paused(options) && results->summary->counted;
    if (!options->snapshot && (!cancelled || spent))
        return true;
    g_autofree char *path = options->snapshot ? g_strdup(options->snapshot) : rescue_path(options);
    if (!orr_experiment_save(results->experiment, path, error))
        return false;
    g_autofree char *command = resume_command(options, path);
    if (cancelled)
        orr_error_add(error, ORR_ERROR_SCENARIO, ORR_NOWHERE, "interrupted; go on with: %s", command);
    return true;
}

static void add_failures(const orr_summary *summary, GError **error) {
    size_t shown = 0;
    orr_error_problems(summary->causes, &shown);
    orr_error_merge(error, summary->causes);
    if (summary->failed > shown)
        orr_error_add(error, ORR_ERROR_SCENARIO, ORR_NOWHERE,
                      "%" G_GUINT64_FORMAT
                      " runs failed in all; --out lists them in runs.csv, and --run K replays one",
                      summary->failed);
}

/* The rows are durable by now. The snapshot comes before the files get their names, so that they can be
 * continued wherever a kill falls. */
static int conclude(const cli_options *options, const cli_results *results, cli_output *output, GString *out,
                    GError **error) {
    if (options->json) {
        cli_summary_write(out, results);
    } else if (results->summary->failed < results->summary->planned) {
        cli_results_write_table(out, results);
        cli_verdicts_write_table(out, results);
    }
    bool kept = save(options, results, error);
    kept &= !output || cli_output_finish(output, results, error);
    add_failures(results->summary, error);
    if (!kept || results->summary->failed)
        return EXIT_FAILURE;
    return cli_verdicts_count(results, ORR_CHECK_FAIL) ? CLI_EXIT_UNEXPECTED : EXIT_SUCCESS;
}

int cli_command_run(const cli_options *options, GString *out, GError **error) {
    bool is_root = cli_is_root_rank(options);
    g_autoptr(orr_experiment) experiment =
        (options->command == CLI_DO_RESUME ? cli_restore_experiment : cli_read_experiment)(options, error);
    if (!experiment)
        return EXIT_FAILURE;
    orr_sink sink = {
        .progress = show_progress,
        .cancel = cli_interrupt_catch(),
        .checkpoint = isfinite(options->checkpoint_every) ? options->snapshot : NULL,
        .checkpoint_every = options->checkpoint_every,
    };
    if (is_root && options->snapshot && !may_write_snapshot(options, error))
        return EXIT_FAILURE;
    g_autoptr(cli_output) output = options->out ? cli_output_new(options, experiment, &sink, error) : NULL;
    if (options->out && !output)
        return EXIT_FAILURE;

    if (is_root &&
        isinf(fmin(options->until, orr_model_facts_of(orr_experiment_facts_of(experiment)->model)->duration)))
        bar.advice = "the scenario has no `duration`, so it runs until a `stop`, until nothing more can "
                     "happen, or until Ctrl-C";
    bar.started = g_get_monotonic_time();
    orr_experiment_status status = orr_experiment_run(experiment, options->until, &sink, error);
    cli_progress_hide(&bar);
    if (status == ORR_EXPERIMENT_ERROR || !is_root)
        return status == ORR_EXPERIMENT_ERROR ? EXIT_FAILURE : EXIT_SUCCESS;
    g_autofree char *title = g_filename_display_basename(options->operand);
    g_auto(cli_results) results = cli_results_of(experiment, status, title);
    return conclude(options, &results, output, out, error);
}

#include "run.h"

#include "common/io_error.h"
#include "folder.h"
#include "formats/summary.h"
#include "interrupt.h"
#include "output.h"
#include "table.h"
#include "terminal.h"

#include <math.h>
#include <orrery/scenario.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static cli_progress_bar bar;

static void show_progress(G_GNUC_UNUSED void *data, double fraction) {
    cli_progress_show(&bar, fraction);
}

static bool assign_all(orr_spec *source, const cli_options *options, GError **error) {
    bool done = true;
    for (char **assignment = options->assignments; assignment && *assignment; assignment++)
        done &= orr_scenario_set(source, *assignment, error);
    return done;
}

static orr_experiment_options experiment_options(const cli_options *options) {
    return (orr_experiment_options){
        .has_seed = options->seed.given,
        .seed = options->seed.value,
        .runs = options->runs.value,
        .has_run = options->run.given,
        .run = options->run.value,
        .threads = (unsigned)options->threads.value,
        .kernel = options->kernel,
        .alone = options->alone,
        .discard_paused = !options->snapshot && isfinite(options->until),
        .spool = cli_is_root_rank(options) ? options->out : NULL,
    };
}

static void explain_if_snapshot(const char *path, GError **error) {
    g_autoptr(orr_experiment) saved =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? orr_experiment_restore(path, NULL, NULL) : NULL;
    if (!saved)
        return;
    g_clear_error(error);
    orr_error_add(error, ORR_ERROR_SCENARIO, ORR_NOWHERE,
                  "%s is a snapshot; go on from it with `orrery resume`", path);
}

/* No point of a sweep runs the values that it replaces, so those need not make a model. */
static orr_model *compile(orr_spec *source, GError **error) {
    g_autoptr(GError) problems = NULL;
    g_autoptr(orr_spec) sweep = orr_spec_copy(orr_spec_get(source, "sweep"));
    orr_model *model = orr_model_new(source, &problems);
    ORR_SPEC_EACH(values, model || orr_spec_kind_of(sweep) != ORR_SPEC_MAP ? NULL : sweep) {
        g_autofree char *first =
            g_strconcat(orr_spec_key(values), "=", orr_spec_text(orr_spec_item(values, 0)), NULL);
        orr_scenario_set(source, first, NULL);
    }
    if (!model && orr_spec_put(source, "sweep", g_steal_pointer(&sweep)))
        model = orr_model_new(source, NULL);
    orr_error_merge(error, model ? NULL : problems);
    return model;
}

static orr_experiment *read_experiment(const cli_options *options, GError **error) {
    g_autoptr(orr_spec) source = orr_scenario_read(options->operand, error);
    if (!source)
        explain_if_snapshot(options->operand, error);
    if (!source || !assign_all(source, options, error))
        return NULL;
    g_autoptr(orr_model) model = compile(source, error);
    orr_experiment_options chosen = experiment_options(options);
    return model ? orr_experiment_new(model, &chosen, error) : NULL;
}

static bool contradicts(cli_integer_option option, uint64_t saved) {
    return option.given && option.value != saved;
}

static bool refuse_change(const cli_options *options, const char *option, const char *value, GError **error) {
    return orr_error_add(error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE,
                         "%s%s differs from what %s was run with; leave it out, or run the scenario afresh",
                         option, value, options->operand);
}

static bool repeats_settings(const cli_options *options, const orr_experiment_facts *facts, GError **error) {
    g_autoptr(orr_spec) saved = orr_spec_copy(orr_model_source(facts->model));
    for (size_t i = 0; i < facts->swept_count; i++) /* a point's source no longer has the sweep */
        orr_spec_set(orr_spec_map(saved, "sweep"), facts->swept[i], "");
    g_autoptr(orr_spec) wanted = orr_spec_copy(saved);
    if (!assign_all(wanted, options, error))
        return false;
    bool same = orr_spec_equal(wanted, saved);
    for (char **assignment = options->assignments; !same && *assignment; assignment++) {
        g_autoptr(orr_spec) changed = orr_spec_copy(saved);
        if (!orr_scenario_set(changed, *assignment, NULL) || !orr_spec_equal(changed, saved))
            refuse_change(options, "--set ", *assignment, error);
    }
    return same;
}

/* Options that say what to run may repeat what the snapshot says, but cannot change its past. */
static orr_experiment *restore_experiment(const cli_options *options, GError **error) {
    orr_experiment_options chosen = experiment_options(options);
    g_autoptr(orr_experiment) experiment = orr_experiment_restore(options->operand, &chosen, error);
    if (!experiment)
        return NULL;
    const orr_experiment_facts *facts = orr_experiment_facts_of(experiment);
    bool same = repeats_settings(options, facts, error);
    if (contradicts(options->seed, facts->seed))
        same = refuse_change(options, "--seed", "", error);
    if (options->run.given && (options->run.value != facts->first_run || facts->runs != 1))
        same = refuse_change(options, "--run", "", error);
    if (!options->run.given && contradicts(options->runs, facts->runs))
        same = refuse_change(options, "--runs", "", error);
    return same ? g_steal_pointer(&experiment) : NULL;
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
    bool spent = experiment_options(options).discard_paused && results->summary->counted;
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
    if (options->json)
        cli_summary_write(out, results);
    else if (results->summary->failed < results->summary->planned)
        cli_results_write_table(out, results);
    bool kept = save(options, results, error);
    kept &= !output || cli_output_finish(output, results, error);
    add_failures(results->summary, error);
    return kept && !results->summary->failed ? EXIT_SUCCESS : EXIT_FAILURE;
}

int cli_command_run(const cli_options *options, GString *out, GError **error) {
    bool is_root = cli_is_root_rank(options);
    g_autoptr(orr_experiment) experiment =
        (options->command == CLI_DO_RESUME ? restore_experiment : read_experiment)(options, error);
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

int cli_command_check(const cli_options *options, GString *out, GError **error) {
    g_autoptr(orr_experiment) experiment = read_experiment(options, error);
    if (!experiment)
        return EXIT_FAILURE;
    cli_terminal_append(out, stdout, NULL, options->operand);
    g_string_append(out, ": no problems found\n");
    return EXIT_SUCCESS;
}

#include "options.h"

#include <inttypes.h>
#include <math.h>
#include <orrery/experiment.h>
#include <orrery/expression.h>
#include <orrery/limits.h>
#include <string.h>

enum { MAX_THREADS = 4096 };

static const char *const commands[] = {"run", "resume", "linearize", "plan", "check", "describe", NULL};
static const char *const kernels[] = {"auto", "interpreted", "compiled", NULL};
static const char *const views[] = {"observed", "measured", "true", NULL};
const char *const cli_series_formats[] = {"csv", "hdf5", "none", NULL};

static const char usage[] =
    "Simulates systems that are part queue, part physics and part control loop.\n\n"
    "Usage:\n"
    "  orrery run FILE [OPTION...]          run a scenario\n"
    "  orrery resume SNAPSHOT [OPTION...]   go on from a snapshot\n"
    "  orrery linearize FILE [OPTION...]    give the linear model of a scenario or a snapshot\n"
    "  orrery plan FILE [OPTION...]         list the production changes and tasks that lie ahead\n"
    "  orrery check FILE                    list all of a scenario's problems\n"
    "  orrery describe [NAME]               explain keys, operators, steps and more\n\n"
    "Options:\n";
static const char examples[] = "\nExamples:\n"
                               "  orrery run plant.yaml --out results\n"
                               "  orrery run plant.yaml --runs 200 --set duration=30d --json\n"
                               "  orrery run plant.yaml --until 12h --snapshot noon.orr\n"
                               "  orrery resume noon.orr --out afternoon\n"
                               "  orrery resume noon.orr --change feed=12 --set duration=2d\n"
                               "  orrery linearize plant.yaml --inputs valve --outputs level\n"
                               "  orrery describe pid\n\n"
                               "Exit status: 0 done, 1 a bad scenario or a failed run, 2 bad usage, 3 a "
                               "failed `expect`.\nSee `man orrery`.\n";

#define usage_error(error, ...) orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE, __VA_ARGS__)

/* Gives the index of `text` among the choices, or -1 and an error. */
static int choose(const char *what, const char *text, const char *const *choices, GError **error) {
    for (int i = 0; choices[i]; i++)
        if (g_str_equal(text, choices[i]))
            return i;
    g_autofree char *list = g_strjoinv(", ", (char **)choices);
    usage_error(error, "%s must be one of %s; not '%s'", what, list, text);
    return -1;
}

static bool read_integer(const char *name, const char *text, uint64_t least, uint64_t most,
                         cli_integer_option *option, GError **error) {
    option->given = g_ascii_string_to_unsigned(text, 10, least, most, &option->value, NULL);
    return option->given ||
           usage_error(error, "%s needs a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", name,
                       least, most, text);
}

static bool read_time(const char *name, const char *text, double least, double *time, GError **error) {
    return (orr_expression_evaluate(text, ORR_NOWHERE, NULL, NULL, time, NULL) && *time >= least) ||
           usage_error(error, "%s needs a length of time such as 90, 15min or 2h, not '%s'", name, text);
}

/* It is short for a --set. */
static bool read_view(cli_options *options, const char *text, GError **error) {
    g_free(options->view);
    options->view = g_strconcat("output.view=", text, NULL);
    return choose("--view", text, views, error) >= 0;
}

static gboolean read_value(const char *name, const char *text, void *data, GError **error) {
    cli_options *options = data;
    if (g_str_equal(name, "--seed"))
        return read_integer(name, text, 0, UINT64_MAX, &options->seed, error);
    if (g_str_equal(name, "--runs"))
        return read_integer(name, text, 1, ORR_MAX_RUNS, &options->runs, error);
    if (g_str_equal(name, "--run"))
        return read_integer(name, text, 0, ORR_MAX_RUNS - 1, &options->run, error);
    if (g_str_equal(name, "--threads"))
        return read_integer(name, text, 1, MAX_THREADS, &options->threads, error);
    if (g_str_equal(name, "--until"))
        return read_time(name, text, 0, &options->until, error);
    if (g_str_equal(name, "--checkpoint-every"))
        return read_time(name, text, G_MINDOUBLE, &options->checkpoint_every, error);
    if (g_str_equal(name, "--view"))
        return read_view(options, text, error);
    bool is_kernel = g_str_equal(name, "--kernel");
    int choice = choose(name, text, is_kernel ? kernels : cli_series_formats, error);
    if (is_kernel)
        options->kernel = (orr_kernel)choice;
    else
        options->series = (cli_series_format)choice;
    return choice >= 0;
}

static char *help_text(const GOptionEntry *entries) {
    GString *help = g_string_new(usage);
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        g_autofree char *form = g_strjoin(" ", entry->long_name, entry->arg_description, NULL);
        g_string_append_printf(help, "  --%-19s %s\n", form, entry->description);
    }
    return g_string_free(g_string_append(help, examples), false);
}

/* GOption has left whatever options it does not know. */
static bool check_leftovers(char **words, const GOptionEntry *entries, GError **error) {
    for (char **word = words + 1; *word && !g_str_equal(*word, "--"); word++) {
        if (**word != '-' || !(*word)[1])
            continue;
        const char *name = *word + strspn(*word, "-");
        g_autofree char *bare = g_strndup(name, strcspn(name, "="));
        orr_nearest nearest = {bare};
        for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
            if (g_str_has_prefix(entry->description, "with linearize") && g_strcmp0(words[1], "linearize"))
                continue;
            orr_nearest_offer(&nearest, entry->long_name);
            if (!nearest.best && g_str_has_prefix(bare, entry->long_name))
                nearest = (orr_nearest){bare, entry->long_name, G_MAXUINT};
        }
        return nearest.best ? usage_error(error, "unknown option %s; did you mean --%s?", *word, nearest.best)
                            : usage_error(error, "unknown option %s", *word);
    }
    return true;
}

/* Takes the options out of `words`. Values are read as file names, so that no locale converts them. */
static bool read_options(cli_options *options, char ***words, GError **error) {
    gboolean help = false, version = false;
#define VALUE(name, form, summary)                                                                           \
    { name, 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, read_value, summary, form }
    const GOptionEntry entries[] = {
        {"out", 'o', 0, G_OPTION_ARG_FILENAME, &options->out, "write the data and report.html there", "DIR"},
        VALUE("series", "FORMAT", "of the rows in DIR: csv (default), hdf5 or none"),
        VALUE("view", "VIEW", "record only the observed, measured or true signals"),
        {"trace", 0, 0, G_OPTION_ARG_NONE, &options->trace, "log every event of every run in DIR/events.csv"},
        {"force", 'f', 0, G_OPTION_ARG_NONE, &options->force, "replace earlier results or another snapshot"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &options->json, "print the summary as JSON, not as a table"},
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->assignments,
         "change a parameter or a key; may be repeated", "NAME=VALUE"},
        {"change", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->changes,
         "with resume: change a value from now on; may be repeated", "NAME=VALUE"},
        {"inputs", 0, 0, G_OPTION_ARG_FILENAME, &options->inputs, "with linearize: its inputs", "A,B"},
        {"outputs", 0, 0, G_OPTION_ARG_FILENAME, &options->outputs, "with linearize: its outputs", "C,D"},
        VALUE("seed", "S", "replace the scenario's seed"),
        VALUE("runs", "N", "replace its number of runs"),
        VALUE("run", "K", "replay run K alone, counting from 0"),
        VALUE("threads", "N", "use N threads (default: all processors)"),
        {"alone", 0, 0, G_OPTION_ARG_NONE, &options->alone, "under mpirun, share no runs with other ranks"},
        VALUE("kernel", "KIND", "auto (default), interpreted or compiled"),
        VALUE("until", "T", "pause at the simulated time T"),
        {"snapshot", 0, 0, G_OPTION_ARG_FILENAME, &options->snapshot,
         "save the state at the end, a pause or Ctrl-C", "FILE"},
        VALUE("checkpoint-every", "T", "also save it every T of wall-clock time"),
        {"schema", 0, 0, G_OPTION_ARG_NONE, &options->schema,
         "with describe: print a JSON Schema for editors"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "print the version"},
        {"help", 'h', 0, G_OPTION_ARG_NONE, &help, "print this"},
        {NULL},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    GOptionGroup *group = g_option_group_new("", "", "", options, NULL);
    g_option_group_add_entries(group, entries);
    g_option_context_set_main_group(context, group);
    g_option_context_set_help_enabled(context, false);
    g_option_context_set_ignore_unknown_options(context, true);
    if (!g_option_context_parse_strv(context, words, error) || !check_leftovers(*words, entries, error))
        return false;
    help |= g_strcmp0((*words)[1], "help") == 0;
    if (help || version) {
        options->command = CLI_DO_PRINT;
        options->operand = help ? help_text(entries) : g_strdup_printf("orrery %s\n", orr_version());
    }
    return true;
}

static bool check_assignments(const char *option, char **assignments, GError **error) {
    for (char **assignment = assignments; assignment && *assignment; assignment++)
        if (**assignment == '=' || !strchr(*assignment, '='))
            return usage_error(error, "%s needs NAME=VALUE, not '%s'", option, *assignment);
    return true;
}

static bool check_combination(const cli_options *options, GError **error) {
    if (!check_assignments("--set", options->assignments, error) ||
        !check_assignments("--change", options->changes, error))
        return false;
    if (options->changes && options->command != CLI_DO_RESUME)
        return usage_error(error, "--change belongs to resume; to change a scenario, use --set");
    if ((options->inputs || options->outputs) && options->command != CLI_DO_LINEARIZE)
        return usage_error(error, "--inputs and --outputs belong to linearize");
    if (g_strcmp0(options->out, "") == 0 || g_strcmp0(options->snapshot, "") == 0)
        return usage_error(error, "--out and --snapshot need a name that is not empty");
    if (isfinite(options->checkpoint_every) && !options->snapshot)
        return usage_error(error, "--checkpoint-every needs --snapshot FILE");
    if ((options->series != CLI_SERIES_CSV || options->trace) && !options->out)
        return usage_error(error, "--series and --trace need --out DIR");
    if (options->series == CLI_SERIES_HDF5 && !CLI_HAVE_HDF5)
        return usage_error(error, "this orrery was built without HDF5; install its headers and build again");
    if (options->command > CLI_DO_RESUME && (options->out || options->snapshot))
        return usage_error(error, "--out and --snapshot belong to run and resume");
    if (options->command == CLI_DO_DESCRIBE && options->json)
        return usage_error(error, "describe has no --json; the schema comes from --schema");
    if (options->command == CLI_DO_PLAN && options->json)
        return usage_error(error, "plan has no --json; it prints CSV");
    if (options->schema && (options->command != CLI_DO_DESCRIBE || options->operand))
        return usage_error(error, "the schema comes from `orrery describe --schema` alone");
    return true;
}

bool cli_options_parse(cli_options *options, char **argv, GError **error) {
    *options = (cli_options){.until = INFINITY, .checkpoint_every = INFINITY};
    g_auto(GStrv) words = g_strdupv(argv);
    if (!read_options(options, &words, error))
        return false;
    if (options->command == CLI_DO_PRINT)
        return true;
    if (options->view) {
        unsigned count = options->assignments ? g_strv_length(options->assignments) : 0;
        options->assignments = g_renew(char *, options->assignments, count + 2);
        options->assignments[count] = g_strdup(options->view);
        options->assignments[count + 1] = NULL;
    }
    if (!words[1] || strpbrk(words[1], "./"))
        return usage_error(error, "give a command, such as `orrery run %s`", words[1] ? words[1] : "FILE");
    int command = choose("the command", words[1], commands, error);
    if (command < 0)
        return false;
    options->command = (cli_command)command;
    options->alone |= command == CLI_DO_PLAN;
    char **rest = words + 2 + (g_strcmp0(words[2], "--") == 0);
    options->operand = g_strdup(*rest);
    if (!*rest && command != CLI_DO_DESCRIBE)
        return usage_error(error, "%s needs a file", words[1]);
    if (*rest && rest[1])
        return usage_error(error, "%s takes one argument, so '%s' is one too many%s", words[1], rest[1],
                           strchr(rest[1], '=') ? "; put --set before it" : "");
    return check_combination(options, error);
}

bool cli_is_root_rank(const cli_options *options) {
    return options->command > CLI_DO_RESUME || options->alone || orr_experiment_rank() == 0;
}

void cli_options_clear(cli_options *options) {
    g_free(options->operand);
    g_free(options->out);
    g_free(options->snapshot);
    g_strfreev(options->assignments);
    g_strfreev(options->changes);
    g_free(options->view);
    g_free(options->inputs);
    g_free(options->outputs);
}

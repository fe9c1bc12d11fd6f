#include "operand.h"

#include <orrery/expression.h>
#include <orrery/scenario.h>
#include <orrery/what_if.h>
#include <string.h>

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
        .discard_paused = cli_discards_paused(options),
        .keeps_end = options->snapshot != NULL,
        .spool = cli_is_root_rank(options) ? options->out : NULL,
    };
}

orr_spec *cli_read_scenario(const cli_options *options, GError **error) {
    if (orr_file_is_snapshot(options->operand)) {
        orr_error_add(error, ORR_ERROR_SCENARIO, ORR_NOWHERE,
                      "%s is a snapshot; go on from it with `orrery resume`", options->operand);
        return NULL;
    }
    g_autoptr(orr_spec) source = orr_scenario_read(options->operand, error);
    return source && assign_all(source, options, error) ? g_steal_pointer(&source) : NULL;
}

orr_experiment *cli_plan_experiment(orr_spec *source, const cli_options *options, GError **error) {
    orr_experiment_options chosen = experiment_options(options);
    return source ? orr_experiment_compile(source, &chosen, error) : NULL;
}

orr_experiment *cli_read_experiment(const cli_options *options, GError **error) {
    g_autoptr(orr_spec) source = cli_read_scenario(options, error);
    return cli_plan_experiment(source, options, error);
}

static bool contradicts(cli_integer_option option, uint64_t saved) {
    return option.given && option.value != saved;
}

static bool refuse_change(const cli_options *options, const char *option, const char *value, GError **error) {
    return orr_error_add(error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE,
                         "%s%s differs from what %s was run with; leave it out, %sor run the scenario afresh",
                         option, value, options->operand,
                         *value ? "use --change for a value that can change in a run, " : "");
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

/* A change is a number, or an expression of numbers and lengths of time. */
static bool read_change(char *text, orr_change *change, GError **error) {
    char *value = strchr(text, '=');
    *value++ = '\0';
    *change = (orr_change){g_strstrip(text)};
    return orr_expression_evaluate(value, ORR_NOWHERE, NULL, NULL, &change->value, NULL) ||
           orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE, "--change %s needs a number, not '%s'", text,
                         value);
}

static orr_experiment *branch(const cli_options *options, GError **error) {
    g_autoptr(GPtrArray) settings = g_ptr_array_new();
    for (char **setting = options->assignments; setting && *setting; setting++)
        if (g_regex_match_simple("^\\s*(duration\\s*=|output\\s*[.=])", *setting, G_REGEX_RAW, 0))
            g_ptr_array_add(settings, *setting);
    g_ptr_array_add(settings, NULL);
    g_auto(GStrv) texts = g_strdupv(options->changes);
    size_t count = texts ? g_strv_length(texts) : 0;
    g_autofree orr_change *changes = g_new(orr_change, count);
    for (size_t i = 0; i < count; i++)
        if (!read_change(texts[i], &changes[i], error))
            return NULL;
    orr_experiment_options chosen = experiment_options(options);
    return orr_experiment_branch(options->operand, &chosen,
                                 &(orr_what_if){(const char *const *)settings->pdata, changes, count}, error);
}

/* Other options that say what to run may repeat what the snapshot says, but cannot change its past. */
orr_experiment *cli_restore_experiment(const cli_options *options, GError **error) {
    g_autoptr(orr_experiment) experiment = branch(options, error);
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

/* Restoring an experiment: as it was, with another future, or from the snapshot of an environment. */
#include "environments/experiment/save.h"

#include "environments/runtime/loop/teams.h"
#include "environments/runtime/team.h"
#include "environments/snapshot/saved_run.h"
#include "environments/start/start.h"

#include <orrery/scenario.h>
#include <orrery/what_if.h>

#define refuse(error, ...) orr_error_add(error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE, __VA_ARGS__)

typedef struct {
    const orr_what_if *what_if;
    bool has_new_duration, has_new_output;
} branch;

static bool differs_in(orr_spec *saved, orr_spec *wanted, const char *key) {
    g_autoptr(orr_spec) before = orr_spec_take(saved, key), after = orr_spec_take(wanted, key);
    return before && after ? !orr_spec_equal(before, after) : before != after;
}

static bool apply_settings(branch *self, orr_spec *source, GError **error) {
    for (const char *const *setting = self->what_if->settings; setting && *setting; setting++) {
        g_autoptr(orr_spec) saved = orr_spec_copy(source);
        if (!orr_scenario_set(source, *setting, error))
            return false;
        g_autoptr(orr_spec) wanted = orr_spec_copy(source);
        self->has_new_duration |= differs_in(saved, wanted, "duration");
        self->has_new_output |= differs_in(saved, wanted, "output");
        if (!orr_spec_equal(saved, wanted))
            return refuse(error,
                          "'%s' would change the past of the runs; only `duration` and `output` can be set",
                          *setting);
    }
    return true;
}

static orr_team *load_run(const branch *self, orr_model *model, GVariant *saved, const orr_code *code,
                          GError **error) {
    g_autoptr(GError) problem = NULL;
    g_autoptr(orr_team) team = orr_team_new(model, 1, &(orr_team_options){.steered = true}, &problem);
    if (team && orr_team_load(team, &saved, 1, code, &problem))
        return g_steal_pointer(&team);
    if (self->has_new_duration && problem->code == ORR_ERROR_SNAPSHOT)
        refuse(
            error,
            "the runs cannot go on to that duration; it must not be before the time that they have reached");
    else
        orr_error_merge(error, problem);
    return NULL;
}

/* Makes the changes in a run, and saves it as a paused outcome. */
static bool reopen(const branch *self, const orr_design *design, orr_outcome *outcome, orr_run *run,
                   GError **error) {
    if (run->status == ORR_RUN_FINISHED)
        run->status = ORR_RUN_PAUSED;
    if (self->has_new_duration || self->has_new_output)
        run->next_row = 0; /* The interval may be another, so the next row is found from the time. */
    if (run->status == ORR_RUN_STOPPED && (self->has_new_duration || self->what_if->change_count))
        return refuse(error, "the run has been stopped by its model, so it cannot go on");
    for (size_t i = 0; i < self->what_if->change_count; i++) {
        orr_change change = self->what_if->changes[i];
        change.after =
            change.after ?: G_MINDOUBLE; /* As an event, it reaches the log of the run that goes on. */
        if (!orr_env_change(&run->timeline.root, &change, error))
            return false;
    }
    orr_outcome_read(outcome, design, run, outcome->run == design->facts.first_run);
    outcome->status = ORR_RUN_PAUSED;
    return orr_outcome_save_run(&outcome->state, run, error);
}

/* Slices are shares of the duration, and are taken of each result as the run passes their ends. */
static bool check_slices(const orr_experiment *experiment, GError **error) {
    for (size_t i = 0; i < experiment->design.facts.point_count; i++)
        if (experiment->design.points[i].batches || experiment->design.finds_warmup)
            return refuse(
                error,
                "with `batches` or `warmup: auto`, runs can go on only in the experiment that began them, "
                "to the same duration and with the same `output.signals`");
    return true;
}

static bool has_same_results(GVariant *body, const orr_experiment_facts *facts) {
    g_autoptr(GVariant) saved = g_variant_lookup_value(body, "results", NULL);
    g_autoptr(GVariant) own =
        g_variant_ref_sink(g_variant_new_strv(facts->results, (gssize)facts->result_count));
    return saved && g_variant_equal(saved, own);
}

static bool reopen_pending(const branch *self, GVariant *body, orr_experiment *experiment, GError **error) {
    orr_aggregator *aggregator = &experiment->aggregator;
    uint64_t paused = 0, planned = experiment->design.facts.most_runs * experiment->design.facts.point_count;
    for (GTreeNode *node = g_tree_node_first(aggregator->pending); node; node = g_tree_node_next(node))
        paused += ((const orr_outcome *)g_tree_node_value(node))->state.length > 0;
    if (paused < planned)
        return refuse(
            error,
            "only %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT
            " runs are paused in this snapshot, so a change "
            "would not reach them all; save it with a fixed number of runs, at a time before any ends",
            paused, planned);
    for (GTreeNode *node = g_tree_node_first(aggregator->pending); node; node = g_tree_node_next(node)) {
        orr_outcome *outcome = g_tree_node_value(node);
        g_autoptr(GVariant) saved = orr_outcome_state(outcome);
        g_autoptr(orr_team) team = load_run(self, experiment->design.points[outcome->point].model, saved,
                                            experiment->options.code, error);
        if (!team || !reopen(self, &experiment->design, outcome, team->runs, error))
            return false;
    }
    g_clear_pointer(&experiment->bookmark, g_variant_unref);
    bool has_new_results = self->has_new_output && !has_same_results(body, &experiment->design.facts);
    return !(self->has_new_duration || has_new_results) || check_slices(experiment, error);
}

/* A new experiment, of a single run that has begun. */
static orr_experiment *adopt_run(const branch *self, GVariant *saved, orr_model *model,
                                 orr_experiment_options options, GError **error) {
    g_autoptr(orr_team) team = load_run(self, model, saved, options.code, error);
    if (!team)
        return NULL;
    orr_run_keys keys = team->runs->keys;
    options.has_seed = options.has_run = true;
    options.seed = keys.seed;
    options.run = keys.number;
    g_autoptr(orr_experiment) experiment = orr_experiment_new(model, &options, error);
    orr_outcome outcome = {.run = keys.number, .sliced = true};
    bool is_open = experiment && check_slices(experiment, error) &&
                   reopen(self, &experiment->design, &outcome, team->runs, error);
    if (is_open)
        orr_aggregator_add(&experiment->aggregator, &experiment->design, &outcome);
    orr_state_clear(&orr_outcome_layout, &outcome);
    return is_open ? g_steal_pointer(&experiment) : NULL;
}

orr_experiment *orr_experiment_branch(const char *path, const orr_experiment_options *options,
                                      const orr_what_if *what_if, GError **error) {
    orr_experiment_options chosen = options ? *options : (orr_experiment_options){0};
    branch self = {what_if ?: &(orr_what_if){0}};
    g_auto(orr_snapshot) snapshot = {0};
    if (!orr_snapshot_read(&snapshot, path, chosen.code, error) ||
        !apply_settings(&self, snapshot.source, error))
        return NULL;
    if (!snapshot.is_experiment) /* An environment runs its model as written, at no point of a sweep. */
        orr_spec_free(orr_spec_take(snapshot.source, "sweep"));
    g_autoptr(orr_model) model = orr_model_compile(orr_spec_copy(snapshot.source), error);
    if (!model || !orr_snapshot_fits(&snapshot, model, error))
        return NULL;
    bool differs = self.has_new_duration || self.has_new_output || self.what_if->change_count;
    g_autoptr(GVariant) kept = g_variant_lookup_value(snapshot.body, "run", NULL);
    g_autoptr(orr_experiment) experiment = NULL;
    if (!snapshot.is_experiment || (differs && kept)) {
        g_autoptr(GVariant) saved = orr_snapshot_lone_run(&snapshot, error);
        experiment = saved ? adopt_run(&self, saved, model, chosen, error) : NULL;
    } else {
        experiment = orr_experiment_load(snapshot.body, model, chosen, self.has_new_output, error);
        if (experiment && differs && !reopen_pending(&self, snapshot.body, experiment, error))
            return NULL;
    }
    if (experiment)
        orr_experiment_show(experiment);
    return g_steal_pointer(&experiment);
}

orr_experiment *orr_experiment_restore(const char *path, const orr_experiment_options *options,
                                       GError **error) {
    return orr_experiment_branch(path, options, NULL, error);
}

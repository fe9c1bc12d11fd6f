/* An experiment's snapshot: the options that chose its runs, the names that its figures are listed by, its
 * aggregator, the outcomes that are pending, and its sink's bookmark. */
#include "environments/experiment/save.h"
#include "core/memory.h"
#include "environments/experiment/experiment.h"

static const char KIND[] = "experiment";
static const char SAVED_TOTALS[] = "ledger"; /* Snapshots keep the aggregator under this key. */

static const orr_layout choices_layout = {
    ORR_RECORD(orr_experiment_options, ORR_FIELD(orr_experiment_options, has_seed, orr_u8_layout),
               ORR_FIELD(orr_experiment_options, seed, orr_u64_layout),
               ORR_FIELD(orr_experiment_options, runs, orr_u64_layout),
               ORR_FIELD(orr_experiment_options, has_run, orr_u8_layout),
               ORR_FIELD(orr_experiment_options, run, orr_u64_layout),
               ORR_FIELD(orr_experiment_options, separate_points, orr_u8_layout))};

bool orr_experiment_save(const orr_experiment *experiment, const char *path, GError **error) {
    const orr_aggregator *aggregator = &experiment->aggregator;
    const orr_experiment_facts *facts = &experiment->design.facts;
    if (aggregator->spent)
        return orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE,
                             "the experiment cannot be saved, because its paused runs were discarded");
    size_t bytes = orr_state_bytes(&orr_aggregator_layout, aggregator);
    for (GTreeNode *node = g_tree_node_first(aggregator->pending); node; node = g_tree_node_next(node))
        bytes += orr_state_bytes(&orr_outcome_layout, g_tree_node_value(node));
    if (!orr_memory_require(2 * bytes, "to save the experiment", error))
        return false;
    GVariantBuilder pending;
    g_variant_builder_init(&pending, G_VARIANT_TYPE("av"));
    for (GTreeNode *node = g_tree_node_first(aggregator->pending); node; node = g_tree_node_next(node))
        g_variant_builder_add(&pending, "v", orr_state_save(&orr_outcome_layout, g_tree_node_value(node)));
    GVariantDict body;
    g_variant_dict_init(&body, NULL);
    g_variant_dict_insert_value(&body, "options", orr_state_save(&choices_layout, &experiment->options));
    g_variant_dict_insert_value(&body, "results",
                                g_variant_new_strv(facts->results, (gssize)facts->result_count));
    g_variant_dict_insert_value(&body, "drawn", g_variant_new_strv(facts->drawn, (gssize)facts->drawn_count));
    g_variant_dict_insert_value(&body, SAVED_TOTALS, orr_state_save(&orr_aggregator_layout, aggregator));
    g_variant_dict_insert_value(&body, "pending", g_variant_builder_end(&pending));
    if (experiment->bookmark)
        g_variant_dict_insert_value(&body, "bookmark", experiment->bookmark);
    const orr_array *end = &aggregator->totals.firsts.at->end;
    if (end->length) {
        g_autoptr(GBytes) run = g_bytes_new(end->at, end->length);
        g_variant_dict_insert_value(&body, "run",
                                    g_variant_new_from_bytes(G_VARIANT_TYPE_VARDICT, run, false));
    }
    return orr_snapshot_write(
        path, orr_snapshot_pack(KIND, experiment->design.model, g_variant_dict_end(&body), error), error);
}

static bool load_aggregator(orr_experiment *self, GVariant *body, GError **error) {
    orr_aggregator *aggregator = &self->aggregator;
    const orr_design *design = &self->design;
    if (!orr_state_load_part(&orr_aggregator_layout, aggregator, body, SAVED_TOTALS, error) ||
        !orr_aggregator_fit(aggregator, design, error))
        return false;
    bool fits = !(aggregator->warmup < 0 || isinf(aggregator->warmup)) &&
                aggregator->round_start < aggregator->round_end &&
                aggregator->round_end <= design->facts.most_runs &&
                aggregator->totals.position >= aggregator->round_start * design->facts.point_count &&
                aggregator->totals.position <= orr_aggregator_end(aggregator, design);
    return fits || orr_state_refuse(SAVED_TOTALS, error);
}

static bool belongs(const orr_experiment *self, const orr_outcome *outcome) {
    const orr_aggregator *aggregator = &self->aggregator;
    if (outcome->position < aggregator->totals.position ||
        outcome->position >= orr_aggregator_end(aggregator, &self->design))
        return false;
    orr_run_index slot = orr_aggregator_locate(aggregator, &self->design, outcome->position);
    bool paused = outcome->status == ORR_RUN_PAUSED;
    return outcome->point == slot.point && outcome->run == self->design.facts.first_run + slot.ordinal &&
           outcome->status <= ORR_RUN_DRY && paused == (outcome->state.length > 0) &&
           (paused ? !isnan(outcome->time) : !outcome->cut);
}

static bool load_pending(orr_experiment *self, GVariant *body, GError **error) {
    g_autoptr(GVariant) pending = g_variant_lookup_value(body, "pending", G_VARIANT_TYPE("av"));
    bool good = pending || orr_state_refuse("pending", error);
    for (size_t i = 0; good && i < g_variant_n_children(pending); i++) {
        g_autoptr(GVariant) saved = NULL;
        g_variant_get_child(pending, i, "v", &saved);
        orr_outcome outcome = {0};
        good = orr_state_load(&orr_outcome_layout, &outcome, saved, error) &&
               (belongs(self, &outcome) || orr_state_refuse("pending", error));
        if (good) {
            orr_outcome_fit(&outcome, &self->design);
            orr_aggregator_add(&self->aggregator, &self->design, &outcome);
        }
        orr_state_clear(&orr_outcome_layout, &outcome);
    }
    return good;
}

orr_experiment *orr_experiment_load(GVariant *body, orr_model *model, orr_experiment_options options,
                                    bool new_results, GError **error) {
    options.separate_points = true; /* The runs in a snapshot of format 1 are of models of their own. */
    if (!orr_state_load_part(&choices_layout, &options, body, "options", error))
        return NULL;
    g_autofree const char **results = NULL, **drawn = NULL;
    if (!new_results)
        g_variant_lookup(body, "results", "^a&s", &results);
    g_variant_lookup(body, "drawn", "^a&s", &drawn);
    g_autoptr(orr_experiment) self = orr_experiment_plan(model, &options, results, drawn, error);
    if (!self || !load_aggregator(self, body, error) || !load_pending(self, body, error))
        return NULL;
    g_autoptr(GVariant) run = g_variant_lookup_value(body, "run", G_VARIANT_TYPE_VARDICT);
    if (run) {
        orr_array *end = &self->aggregator.totals.firsts.at->end;
        orr_array_resize(end, g_variant_get_size(run));
        g_variant_store(run, end->at);
    }
    self->bookmark = g_variant_lookup_value(body, "bookmark", NULL);
    return g_steal_pointer(&self);
}

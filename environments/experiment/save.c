/* An experiment's snapshot: the options that chose its runs, the names that its figures are listed by, its
 * ledger, the outcomes that are pending, and its sink's bookmark. */
#include "core/memory.h"
#include "environments/experiment/experiment.h"
#include "environments/snapshot/snapshot.h"

static const char KIND[] = "experiment";

static const orr_layout choices_layout = {
    ORR_RECORD(orr_experiment_options, ORR_FIELD(orr_experiment_options, has_seed, orr_u8_layout),
               ORR_FIELD(orr_experiment_options, seed, orr_u64_layout),
               ORR_FIELD(orr_experiment_options, runs, orr_u64_layout),
               ORR_FIELD(orr_experiment_options, has_run, orr_u8_layout),
               ORR_FIELD(orr_experiment_options, run, orr_u64_layout))};

bool orr_experiment_save(const orr_experiment *experiment, const char *path, GError **error) {
    const orr_ledger *ledger = &experiment->ledger;
    const orr_experiment_facts *facts = &experiment->study.facts;
    if (ledger->spent)
        return orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE,
                             "the experiment cannot be saved, because its paused runs were discarded");
    size_t bytes = orr_state_bytes(&orr_ledger_layout, ledger);
    for (GTreeNode *node = g_tree_node_first(ledger->pending); node; node = g_tree_node_next(node))
        bytes += orr_state_bytes(&orr_outcome_layout, g_tree_node_value(node));
    if (!orr_memory_require(2 * bytes, "to save the experiment", error))
        return false;
    GVariantBuilder pending;
    g_variant_builder_init(&pending, G_VARIANT_TYPE("av"));
    for (GTreeNode *node = g_tree_node_first(ledger->pending); node; node = g_tree_node_next(node))
        g_variant_builder_add(&pending, "v", orr_state_save(&orr_outcome_layout, g_tree_node_value(node)));
    GVariantDict body;
    g_variant_dict_init(&body, NULL);
    g_variant_dict_insert_value(&body, "options", orr_state_save(&choices_layout, &experiment->options));
    g_variant_dict_insert_value(&body, "results",
                                g_variant_new_strv(facts->results, (gssize)facts->result_count));
    g_variant_dict_insert_value(&body, "drawn", g_variant_new_strv(facts->drawn, (gssize)facts->drawn_count));
    g_variant_dict_insert_value(&body, "ledger", orr_state_save(&orr_ledger_layout, ledger));
    g_variant_dict_insert_value(&body, "pending", g_variant_builder_end(&pending));
    if (experiment->bookmark)
        g_variant_dict_insert_value(&body, "bookmark", experiment->bookmark);
    return orr_snapshot_write(path, KIND, experiment->study.model, g_variant_dict_end(&body), error);
}

static bool load_ledger(orr_experiment *self, GVariant *body, GError **error) {
    orr_ledger *ledger = &self->ledger;
    const orr_study *study = &self->study;
    if (!orr_state_load_part(&orr_ledger_layout, ledger, body, "ledger", error) ||
        !orr_ledger_fit(ledger, study, error))
        return false;
    bool fits = !(ledger->warmup < 0 || isinf(ledger->warmup)) && ledger->round_start < ledger->round_end &&
                ledger->round_end <= study->facts.most_runs &&
                ledger->totals.position >= ledger->round_start * study->facts.point_count &&
                ledger->totals.position <= orr_ledger_end(ledger, study);
    return fits || orr_state_refuse("ledger", error);
}

static bool belongs(const orr_experiment *self, const orr_outcome *outcome) {
    const orr_ledger *ledger = &self->ledger;
    if (outcome->position < ledger->totals.position ||
        outcome->position >= orr_ledger_end(ledger, &self->study))
        return false;
    orr_ledger_slot slot = orr_ledger_locate(ledger, &self->study, outcome->position);
    bool paused = outcome->status == ORR_RUN_PAUSED;
    return outcome->point == slot.point && outcome->run == self->study.facts.first_run + slot.ordinal &&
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
            orr_outcome_fit(&outcome, &self->study);
            orr_ledger_enter(&self->ledger, &self->study, &outcome);
        }
        orr_state_clear(&orr_outcome_layout, &outcome);
    }
    return good;
}

orr_experiment *orr_experiment_restore(const char *path, const orr_experiment_options *options,
                                       GError **error) {
    orr_experiment_options chosen = options ? *options : (orr_experiment_options){0};
    g_autoptr(orr_model) model = NULL;
    g_autoptr(GVariant) body = orr_snapshot_read(path, KIND, chosen.code, &model, error);
    if (!body || !orr_state_load_part(&choices_layout, &chosen, body, "options", error))
        return NULL;
    g_autofree const char **results = NULL, **drawn = NULL;
    g_variant_lookup(body, "results", "^a&s", &results);
    g_variant_lookup(body, "drawn", "^a&s", &drawn);
    g_autoptr(orr_experiment) self = orr_experiment_plan(model, &chosen, results, drawn, error);
    if (!self || !load_ledger(self, body, error) || !load_pending(self, body, error))
        return NULL;
    self->bookmark = g_variant_lookup_value(body, "bookmark", NULL);
    orr_experiment_show(self);
    return g_steal_pointer(&self);
}

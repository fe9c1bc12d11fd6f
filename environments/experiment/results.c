/* Reading an experiment. An index that is out of range reads as a statistic of nothing. */
#include "environments/experiment/experiment.h"

static void digest(orr_digest *self, const orr_detail_request *request, const orr_pool *pool) {
    self->quantiles = g_renew(double, self->quantiles, request->probabilities.length);
    for (size_t i = 0; i < request->probabilities.length; i++)
        self->quantiles[i] = orr_sketch_quantile(&pool->sketch, request->probabilities.at[i]);
    self->intervals = g_renew(orr_ends, self->intervals, request->probabilities.length);
    orr_pool_intervals(pool, request, self->intervals);
    orr_histogram_init_from(&self->automatic, &pool->sketch, ORR_AUTOMATIC_BINS);
}

static void list_causes(const orr_totals *totals, GError **causes) {
    enum { MOST_CAUSES = 5 };
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_clear_error(causes);
    ORR_EACH(failure, &totals->failures) {
        const orr_cause *cause = &failure->cause;
        const char *text = orr_text_get(&cause->text), *run = orr_text_get(&failure->run);
        if (run && text && g_hash_table_size(seen) < MOST_CAUSES && g_hash_table_add(seen, (char *)text))
            orr_error_add(
                causes, ORR_ERROR_RUN,
                (orr_place){g_intern_string(orr_text_get(&cause->file)), cause->line, cause->column},
                "%s failed: %s", run, text);
    }
}

static bool is_any_too_short(const orr_totals *totals, const orr_design *design) {
    for (size_t point = 0; design->finds_warmup && point < design->facts.point_count; point++)
        for (size_t result = 0; result < design->facts.result_count; result++)
            if (orr_totals_are_too_short(totals, point, result))
                return true;
    return false;
}

/* Runs that are too short for a steady mean are too short for a steady quantile. */
static void withhold_intervals(orr_experiment *experiment, const orr_totals *totals) {
    const orr_design *design = &experiment->design;
    for (size_t point = 0; design->finds_warmup && point < design->facts.point_count; point++) {
        for (size_t result = 0; result < design->facts.result_count; result++) {
            size_t index = orr_design_request(design, point, result);
            if (index == design->requests.length || !orr_totals_are_too_short(totals, point, result))
                continue;
            for (size_t i = 0; i < design->requests.at[index].probabilities.length; i++)
                experiment->digests[index].intervals[i] = (orr_ends){NAN, NAN};
        }
    }
}

void orr_experiment_show(orr_experiment *experiment) {
    const orr_aggregator *aggregator = &experiment->aggregator;
    const orr_design *design = &experiment->design;
    bool pending = g_tree_nnodes(aggregator->pending) > 0;
    if (pending)
        orr_aggregator_preview(aggregator, design, &experiment->preview);
    const orr_totals *totals = experiment->shown = pending ? &experiment->preview : &aggregator->totals;
    size_t listed = MIN(totals->failures.length, ORR_MAX_LISTED_FAILURES);
    for (size_t i = 0; i <= listed; i++)
        experiment->failures[i] = i < listed ? orr_text_get(&totals->failures.at[i].text) : NULL;
    for (size_t i = 0; i < design->requests.length; i++)
        digest(&experiment->digests[i], &design->requests.at[i], &totals->pools.at[i]);
    withhold_intervals(experiment, totals);
    list_causes(totals, &experiment->causes);
    experiment->summary = (orr_summary){
        .planned = orr_aggregator_end(aggregator, design),
        .counted = totals->counted,
        .failed = totals->failed,
        .failures = experiment->failures,
        .causes = experiment->causes,
        .work = totals->work,
        .warmup = orr_experiment_warmup(experiment, 0),
        .unsettled = aggregator->unsettled || is_any_too_short(totals, design),
        .imprecise = orr_totals_shortfall(totals, design) > 1,
        .not_a_number = orr_text_get(&totals->not_a_number),
        .early = totals->early,
        .deadlocked = totals->deadlocked,
        .deadlock = orr_text_get(&totals->deadlock),
        .blocked =
            totals->firsts.at[0].status == ORR_RUN_DRY ? orr_text_get(&totals->firsts.at[0].note) : NULL,
    };
}

const orr_experiment_facts *orr_experiment_facts_of(const orr_experiment *experiment) {
    return &experiment->design.facts;
}

const char *orr_experiment_setting(const orr_experiment *experiment, size_t point, size_t swept) {
    const orr_design *design = &experiment->design;
    return point < design->facts.point_count && swept < design->facts.swept_count
               ? orr_sweep_setting(&design->sweep, point, swept)
               : NULL;
}

double orr_experiment_setting_value(const orr_experiment *experiment, size_t point, size_t swept) {
    const orr_sweep *sweep = &experiment->design.sweep;
    return point < experiment->design.facts.point_count && swept < experiment->design.facts.swept_count
               ? sweep->values[orr_sweep_index(sweep, point, swept)]
               : NAN;
}

GVariant *orr_experiment_bookmark(const orr_experiment *experiment) {
    return experiment->bookmark;
}

uint64_t orr_experiment_position(const orr_experiment *experiment, size_t point, uint64_t run) {
    return orr_aggregator_position(&experiment->aggregator, &experiment->design, point,
                                   run - experiment->design.facts.first_run);
}

uint64_t orr_experiment_ended(const orr_experiment *experiment) {
    return experiment->aggregator.totals.position;
}

const orr_summary *orr_experiment_summary(const orr_experiment *experiment) {
    return &experiment->summary;
}

const orr_run_record *orr_experiment_first(const orr_experiment *experiment, size_t point) {
    if (point >= experiment->design.facts.point_count || isnan(experiment->shown->firsts.at[point].time))
        return NULL;
    experiment->firsts[point] = orr_outcome_record(&experiment->shown->firsts.at[point]);
    return &experiment->firsts[point];
}

size_t orr_experiment_find(const orr_experiment *experiment, const char *name) {
    return orr_name_union_find(&experiment->design.results, name);
}

static bool exists(const orr_experiment *experiment, size_t point, size_t result) {
    return point < experiment->design.facts.point_count && result < experiment->design.facts.result_count;
}

static bool is_sampled(const orr_experiment *experiment, size_t point, orr_baseline baseline, size_t result,
                       orr_statistic statistic) {
    return exists(experiment, point, result) && statistic < ORR_STATISTICS &&
           (baseline == ORR_NO_BASELINE || (point > 0 && baseline < ORR_NO_BASELINE));
}

orr_figures orr_experiment_difference(const orr_experiment *experiment, size_t point, orr_baseline baseline,
                                      size_t result, orr_statistic statistic) {
    return is_sampled(experiment, point, baseline, result, statistic)
               ? orr_totals_figures(experiment->shown, point, baseline, result, statistic)
               : orr_observed_figures(&(orr_observed){0});
}

orr_figures orr_experiment_across(const orr_experiment *experiment, size_t point, size_t result,
                                  orr_statistic statistic) {
    return orr_experiment_difference(experiment, point, ORR_NO_BASELINE, result, statistic);
}

double orr_experiment_ci95(const orr_experiment *experiment, size_t point, orr_baseline baseline,
                           size_t result, orr_statistic statistic) {
    return is_sampled(experiment, point, baseline, result, statistic)
               ? orr_totals_ci95(experiment->shown, point, baseline, result, statistic)
               : NAN;
}

bool orr_experiment_is_too_short(const orr_experiment *experiment, size_t point, size_t result) {
    return exists(experiment, point, result) && orr_totals_are_too_short(experiment->shown, point, result);
}

/* Gives the slices of a first run that has `batches`. */
static orr_slices batched_slices(const orr_experiment *experiment, size_t point, size_t result) {
    return exists(experiment, point, result) && experiment->design.points[point].batches
               ? orr_outcome_slices(&experiment->shown->firsts.at[point], &experiment->design, result)
               : (orr_slices){0};
}

orr_figures orr_experiment_batches(const orr_experiment *experiment, size_t point, size_t result) {
    orr_slices slices = batched_slices(experiment, point, result);
    size_t each = slices.count ? orr_batch_slices(&experiment->design.points[point],
                                                  experiment->shown->firsts.at[point].sliced)
                               : 1;
    orr_observed means = {0};
    for (size_t end = each; end <= slices.count; end += each)
        orr_observed_add(&means, orr_slices_mean(slices, end - each, end));
    return orr_observed_figures(&means);
}

double orr_experiment_batches_ci95(const orr_experiment *experiment, size_t point, size_t result) {
    orr_figures means = orr_experiment_batches(experiment, point, result);
    return orr_batches_widen(batched_slices(experiment, point, result), orr_figures_ci95(&means));
}

orr_details orr_experiment_details(const orr_experiment *experiment, size_t point, size_t result) {
    const orr_design *design = &experiment->design;
    size_t index = orr_design_request(design, point, result);
    if (!exists(experiment, point, result) || index == design->requests.length)
        return (orr_details){0};
    const orr_detail_request *request = &design->requests.at[index];
    const orr_digest *digest = &experiment->digests[index];
    const orr_histogram *histogram =
        request->binned ? &experiment->shown->pools.at[index].histogram : &digest->automatic;
    const orr_outcome *first = &experiment->shown->firsts.at[point];
    size_t own = index - design->points[point].first_request;
    orr_numbers history = own < first->details.length ? first->details.at[own].history : (orr_numbers){0};
    return (orr_details){request->probabilities.length,
                         request->probabilities.at,
                         digest->quantiles,
                         histogram->bins.length ? histogram : NULL,
                         history.length / 2,
                         history.at,
                         digest->intervals};
}

#include "environments/experiment/aggregator.h"
#include "core/memory.h"
#include "core/stats/stats.h"
#include "environments/experiment/groups.h"
#include <orrery/limits.h>

/* There are this many copies of the subtotals between a worker and the aggregator. */
enum { SUBTOTALS_IN_TRANSIT = 4 };

static const orr_layout column_layout = {
    ORR_RECORD(orr_result_totals, ORR_FIELD_ARRAY(orr_result_totals, across, orr_observed_layout),
               ORR_FIELD_ARRAY(orr_result_totals, differences, orr_observed_layout),
               ORR_FIELD_ARRAY(orr_result_totals, groups, orr_subtotal_layout),
               ORR_FIELD_ARRAY(orr_result_totals, noise_groups, orr_subtotal_layout),
               ORR_FIELD_ARRAY(orr_result_totals, drifts, orr_drift_layout),
               ORR_FIELD_ARRAY(orr_result_totals, baselines, orr_figures_layout))};

static const orr_layout failure_layout = {ORR_RECORD(
    orr_failure, ORR_FIELD_ARRAY(orr_failure, run, orr_u8_layout),
    ORR_FIELD_ARRAY(orr_failure, text, orr_u8_layout), ORR_FIELD(orr_failure, cause, orr_cause_layout))};

const orr_layout orr_totals_layout = {ORR_RECORD(
    orr_totals, ORR_FIELD(orr_totals, position, orr_u64_layout),
    ORR_FIELD(orr_totals, counted, orr_u64_layout), ORR_FIELD(orr_totals, failed, orr_u64_layout),
    ORR_FIELD(orr_totals, early, orr_u64_layout), ORR_FIELD_ARRAY(orr_totals, group_owners, orr_u64_layout),
    ORR_FIELD(orr_totals, work, orr_work_layout), ORR_FIELD_ARRAY(orr_totals, columns, column_layout),
    ORR_FIELD_ARRAY(orr_totals, baseline_runs, orr_u64_layout),
    ORR_FIELD_ARRAY(orr_totals, firsts, orr_outcome_layout),
    ORR_FIELD_ARRAY(orr_totals, failures, failure_layout),
    ORR_FIELD_ARRAY(orr_totals, not_a_number, orr_u8_layout),
    ORR_FIELD(orr_totals, deadlocked, orr_u64_layout), ORR_FIELD_ARRAY(orr_totals, deadlock, orr_u8_layout),
    ORR_FIELD_ARRAY(orr_totals, findings, orr_findings_layout),
    ORR_FIELD_ARRAY(orr_totals, pools, orr_pool_layout))};

const orr_layout orr_aggregator_layout = {ORR_RECORD(
    orr_aggregator, ORR_FIELD(orr_aggregator, round_start, orr_u64_layout),
    ORR_FIELD(orr_aggregator, round_end, orr_u64_layout), ORR_FIELD(orr_aggregator, warmup, orr_f64_layout),
    ORR_FIELD(orr_aggregator, unsettled, orr_u8_layout),
    ORR_FIELD(orr_aggregator, totals, orr_totals_layout))};

static int by_position(const void *a, const void *b, G_GNUC_UNUSED void *data) {
    return (GPOINTER_TO_SIZE(a) > GPOINTER_TO_SIZE(b)) - (GPOINTER_TO_SIZE(a) < GPOINTER_TO_SIZE(b));
}

static void free_outcome(void *outcome) {
    orr_state_clear(&orr_outcome_layout, outcome);
    g_free(outcome);
}

void orr_aggregator_init(orr_aggregator *aggregator, uint64_t runs) {
    *aggregator = (orr_aggregator){
        .round_end = runs, .warmup = NAN, .pending = g_tree_new_full(by_position, NULL, NULL, free_outcome)};
}

bool orr_aggregator_fit(orr_aggregator *aggregator, const orr_design *design, GError **error) {
    orr_totals *totals = &aggregator->totals;
    size_t points = design->facts.point_count, sampled = design->facts.most_runs > 1 ? points : 0;
    size_t baselines = sampled > 1 ? ORR_BASELINES : 0;
    size_t slots = baselines * MIN(design->facts.most_runs, ORR_BLOCK_RUNS);
    size_t samples = sampled * (1 + baselines) * ORR_STATISTICS, groupings = orr_groupings_needed(design);
    size_t drifts = design->finds_warmup && !aggregator->pilot ? points : 0;
    size_t column_bytes = samples * (sizeof(orr_observed) + groupings * ORR_GROUPS * sizeof(orr_subtotal)) +
                          (slots + points) * sizeof(orr_figures) + drifts * sizeof(orr_drift);
    size_t slices = aggregator->pilot ? ORR_PILOT_SLICES
                                      : MAX(design->points->batches * orr_batch_slices(design->points, true),
                                            drifts ? ORR_RUN_SLICES : 0);
    column_bytes += (points + SUBTOTALS_IN_TRANSIT) * slices * sizeof(orr_subtotal);
    size_t bytes = column_bytes * design->facts.result_count;
    if (bytes > (size_t)1000000 * ORR_MAX_SUMMARY_MEGABYTES || !orr_memory_has_room(bytes))
        return orr_error_add(error, ORR_ERROR_LIMIT, orr_spec_key_place(design->sweep.spec),
                             "%zu results at %zu sweep point(s) take too much memory to summarise; split the "
                             "sweep, or use fewer batches",
                             design->facts.result_count, points);
    orr_state_resize(&column_layout, &totals->columns, design->facts.result_count);
    ORR_EACH(column, &totals->columns) {
        orr_array_resize(&column->across, sampled * ORR_STATISTICS);
        orr_array_resize(&column->differences, points * baselines * ORR_STATISTICS);
        orr_array_resize(&column->groups, groupings > 0 ? samples * ORR_GROUPS : 0);
        orr_array_resize(&column->noise_groups, groupings > 1 ? samples * ORR_GROUPS : 0);
        orr_array_resize(&column->drifts, drifts);
        orr_array_resize(&column->baselines, slots);
    }
    orr_array_resize(&totals->baseline_runs, slots);
    orr_array_resize(&totals->group_owners, groupings ? ORR_GROUPINGS * ORR_GROUPS : 0);
    orr_state_resize(&orr_pool_layout, &totals->pools, design->requests.length);
    while (totals->firsts.length < points)
        *orr_array_push(&totals->firsts) = (orr_outcome){.cut = true, .time = NAN};
    ORR_EACH(first, &totals->firsts)
        orr_outcome_fit(first, design);
    return true;
}

void orr_aggregator_clear(orr_aggregator *aggregator) {
    orr_state_clear(&orr_aggregator_layout, aggregator);
    g_clear_pointer(&aggregator->pending, g_tree_unref);
}

uint64_t orr_aggregator_end(const orr_aggregator *aggregator, const orr_design *design) {
    return aggregator->round_end * design->facts.point_count;
}

orr_run_index orr_aggregator_locate(const orr_aggregator *aggregator, const orr_design *design,
                                    uint64_t position) {
    uint64_t points = design->facts.point_count;
    uint64_t block = aggregator->round_start +
                     (position / points - aggregator->round_start) / ORR_BLOCK_RUNS * ORR_BLOCK_RUNS;
    uint64_t length = MIN(aggregator->round_end - block, ORR_BLOCK_RUNS), within = position - block * points;
    return (orr_run_index){(uint32_t)(within / length), block + within % length, length - within % length,
                           length};
}

uint64_t orr_aggregator_position(const orr_aggregator *aggregator, const orr_design *design, size_t point,
                                 uint64_t ordinal) {
    if (ordinal < aggregator->round_start)
        return 0;
    uint64_t within = (ordinal - aggregator->round_start) % ORR_BLOCK_RUNS, block = ordinal - within;
    return block * design->facts.point_count + point * MIN(aggregator->round_end - block, ORR_BLOCK_RUNS) +
           within;
}

void orr_aggregator_age(orr_aggregator *aggregator) {
    for (GTreeNode *node = g_tree_node_first(aggregator->pending); node; node = g_tree_node_next(node))
        ((orr_outcome *)g_tree_node_value(node))->fresh = false;
}

const orr_outcome *orr_aggregator_pending(const orr_aggregator *aggregator, uint64_t position) {
    return g_tree_lookup(aggregator->pending, GSIZE_TO_POINTER(position));
}

static char *describe_run(const orr_design *design, const orr_outcome *outcome) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "run %" G_GUINT64_FORMAT, outcome->run);
    size_t listed = 0;
    for (size_t i = 0; i < design->facts.swept_count; i++) {
        const char *setting = orr_sweep_setting(&design->sweep, outcome->point, i);
        if (*setting)
            g_string_append_printf(text, "%s%s = %s", listed++ ? ", " : " (", design->facts.swept[i],
                                   setting);
    }
    for (size_t i = 0; i < design->facts.drawn_count; i++) {
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append_printf(text, "%s%s = %s", listed++ ? ", " : " (", design->facts.drawn[i],
                               g_ascii_formatd(number, sizeof number, "%.9g", outcome->drawn.at[i]));
    }
    g_string_append(text, listed ? ")" : "");
    return g_string_free(text, false);
}

static void add_failure(orr_totals *totals, const orr_design *design, const orr_outcome *outcome) {
    if (totals->failed++ >= ORR_MAX_LISTED_FAILURES)
        return;
    g_autofree char *run = describe_run(design, outcome);
    g_autofree char *text = g_strconcat(run, " failed: ", orr_text_get(&outcome->note), NULL);
    orr_failure *failure = orr_array_push(&totals->failures);
    *failure = (orr_failure){0};
    orr_text_set(&failure->run, run);
    orr_text_set(&failure->text, text);
    orr_state_copy(&orr_cause_layout, &failure->cause, &outcome->cause);
}

/* Keeps a remark if it is the first of its kind, after the name of its run and `separator`. */
static void keep_first(orr_array *first, const orr_design *design, const orr_outcome *outcome,
                       const char *separator, const orr_array *remark) {
    if (first->length || !orr_text_get(remark))
        return;
    g_autofree char *run = describe_run(design, outcome);
    g_autofree char *text = g_strconcat(run, separator, orr_text_get(remark), NULL);
    orr_text_set(first, text);
}

/* The accumulator of one statistic, and its groups if there are any. */
typedef struct {
    orr_observed *runs;
    orr_subtotal *groups[ORR_GROUPINGS];
} sample;

static inline sample sample_of(const orr_result_totals *column, size_t point, orr_baseline baseline,
                               orr_statistic statistic) {
    bool alone = baseline == ORR_NO_BASELINE;
    size_t index = (alone ? point : point * ORR_BASELINES + baseline) * ORR_STATISTICS + statistic;
    size_t first_group = (alone ? index : column->across.length + index) * ORR_GROUPS;
    return (sample){alone ? &column->across.at[index] : &column->differences.at[index],
                    {column->groups.length ? &column->groups.at[first_group] : NULL,
                     column->noise_groups.length ? &column->noise_groups.at[first_group] : NULL}};
}

static size_t base_of(size_t point, orr_baseline baseline) {
    return baseline == ORR_FIRST_POINT ? 0 : point - (baseline == ORR_PREVIOUS_POINT);
}

static bool is_counted(const orr_outcome *outcome) {
    return outcome->status != ORR_RUN_FAILED && !outcome->cut;
}

static double first_value(const orr_totals *totals, size_t point, size_t result, orr_statistic statistic) {
    const orr_outcome *first = &totals->firsts.at[point];
    return is_counted(first) ? orr_figures_at(&first->figures.at[result], statistic) : NAN;
}

orr_figures orr_totals_figures(const orr_totals *totals, size_t point, orr_baseline baseline, size_t result,
                               orr_statistic statistic) {
    const orr_result_totals *column = &totals->columns.at[result];
    if (column->across.length)
        return orr_observed_figures(sample_of(column, point, baseline, statistic).runs);
    double base =
        baseline == ORR_NO_BASELINE ? 0 : first_value(totals, base_of(point, baseline), result, statistic);
    orr_observed lone = {0};
    orr_observed_add(&lone, first_value(totals, point, result, statistic) - base);
    return orr_observed_figures(&lone);
}

static double student_ci95(const orr_result_totals *column, size_t point, orr_baseline baseline,
                           orr_statistic statistic) {
    if (!column->across.length)
        return NAN;
    sample found = sample_of(column, point, baseline, statistic);
    orr_figures runs = orr_observed_figures(found.runs);
    return orr_groups_ci95(found.groups, &runs);
}

bool orr_totals_are_too_short(const orr_totals *totals, size_t point, size_t result) {
    const orr_result_totals *column = &totals->columns.at[result];
    return column->drifts.length &&
           orr_drift_is_too_short(&column->drifts.at[point],
                                  student_ci95(column, point, ORR_NO_BASELINE, ORR_MEAN));
}

/* After `warmup: auto`, a mean stands for the steady state. */
double orr_totals_ci95(const orr_totals *totals, size_t point, orr_baseline baseline, size_t result,
                       orr_statistic statistic) {
    const orr_result_totals *column = &totals->columns.at[result];
    double margin = student_ci95(column, point, baseline, statistic);
    if (statistic != ORR_MEAN || !column->drifts.length)
        return margin;
    size_t base = base_of(point, baseline);
    if (orr_totals_are_too_short(totals, point, result) || orr_totals_are_too_short(totals, base, result))
        return NAN;
    return base == point
               ? orr_drift_widen(&column->drifts.at[point], margin)
               : orr_drift_widen_difference(&column->drifts.at[point], &column->drifts.at[base], margin);
}

/* Counts a result of a run, less `base` unless there is no baseline. */
static inline void observe(orr_result_totals *column, size_t point, const size_t *groups,
                           orr_baseline baseline, const orr_figures *figures, const orr_figures *base) {
    for (orr_statistic i = 0; i < ORR_STATISTICS; i++) {
        sample to = sample_of(column, point, baseline, i);
        double value = orr_figures_at(figures, i) - (base ? orr_figures_at(base, i) : 0);
        orr_observed_add(to.runs, value);
        for (size_t k = 0; k < ORR_GROUPINGS && to.groups[k] && !isnan(value); k++) {
            to.groups[k][groups[k]].sum += value;
            to.groups[k][groups[k]].weight++;
        }
    }
}

/* Pairs the run with the same run of a baseline, if that was counted, and may become the baseline itself. */
static void add_differences(orr_totals *totals, const orr_design *design, const orr_outcome *outcome,
                            const size_t *groups, orr_baseline baseline) {
    size_t slot = (outcome->run * ORR_BASELINES + baseline) % totals->baseline_runs.length,
           point = outcome->point;
    uint64_t at_first = 1 + outcome->run * design->facts.point_count;
    bool follows = baseline == ORR_PREVIOUS_POINT;
    bool paired = point > 0 && totals->baseline_runs.at[slot] == at_first + (follows ? point - 1 : 0);
    bool replaces = follows || point == 0;
    for (size_t i = 0; i < totals->columns.length; i++) {
        orr_result_totals *column = &totals->columns.at[i];
        if (paired)
            observe(column, point, groups, baseline, &outcome->figures.at[i], &column->baselines.at[slot]);
        if (replaces)
            column->baselines.at[slot] = outcome->figures.at[i];
    }
    if (replaces)
        totals->baseline_runs.at[slot] = at_first + point;
}

/* The subtotals of pilots are pooled. */
static void add_first(orr_totals *totals, const orr_design *design, const orr_outcome *outcome, bool pilot) {
    orr_outcome *first = &totals->firsts.at[outcome->point];
    if (pilot) {
        orr_array_resize(&first->subtotals, MAX(first->subtotals.length, outcome->subtotals.length));
        for (size_t i = 0; i < outcome->subtotals.length; i++) {
            first->subtotals.at[i].sum += outcome->subtotals.at[i].sum;
            first->subtotals.at[i].weight += outcome->subtotals.at[i].weight;
        }
    } else if (outcome->run == design->facts.first_run) {
        orr_outcome stateless = *outcome;
        stateless.state.length = 0;
        orr_state_copy(&orr_outcome_layout, first, &stateless);
    }
}

static void add_work(orr_totals *totals, const orr_outcome *outcome) {
    if (outcome->position == 0) {
        totals->work = outcome->work;
    } else {
        totals->work.events += outcome->work.events;
        totals->work.steps += outcome->work.steps;
        totals->work.ode_steps += outcome->work.ode_steps;
        totals->work.compiled |= outcome->work.compiled;
    }
}

static void count(orr_totals *totals, const orr_design *design, const orr_outcome *outcome, bool pilot) {
    const orr_sweep_point *point = &design->points[outcome->point];
    totals->counted++;
    totals->early += outcome->early;
    totals->deadlocked += outcome->deadlock.length > 0;
    keep_first(&totals->not_a_number, design, outcome, ": ", &outcome->not_a_number);
    keep_first(&totals->deadlock, design, outcome, ":\n", &outcome->deadlock);
    for (size_t i = 0; !pilot && isnan(point->warmup) && i < totals->columns.length; i++)
        orr_drift_add(&totals->columns.at[i].drifts.at[outcome->point],
                      orr_outcome_slices(outcome, design, i));
    size_t groups[ORR_GROUPINGS] = {0};
    if (totals->group_owners.length)
        orr_groups_assign(design, outcome, totals->group_owners.at, groups);
    for (uint32_t i = 0; !pilot && i < MIN(outcome->details.length, point->request_count); i++)
        orr_pool_add(&totals->pools.at[point->first_request + i], design,
                     &design->requests.at[point->first_request + i], outcome->run, groups,
                     &outcome->details.at[i]);
    for (size_t i = 0; design->facts.most_runs > 1 && i < totals->columns.length; i++)
        observe(&totals->columns.at[i], outcome->point, groups, ORR_NO_BASELINE, &outcome->figures.at[i],
                NULL);
    for (unsigned baseline = 0; totals->baseline_runs.length && baseline < ORR_BASELINES; baseline++)
        add_differences(totals, design, outcome, groups, baseline);
}

static void add_findings(orr_totals *totals, const orr_outcome *outcome) {
    if (totals->findings.length <= outcome->point)
        orr_array_resize(&totals->findings, outcome->point + 1);
    orr_findings_merge(&totals->findings.at[outcome->point], &outcome->findings);
}

static void merge(orr_totals *totals, const orr_design *design, const orr_outcome *outcome, bool pilot) {
    add_first(totals, design, outcome, pilot);
    add_work(totals, outcome);
    if (outcome->status == ORR_RUN_FAILED)
        add_failure(totals, design, outcome);
    if (is_counted(outcome))
        count(totals, design, outcome, pilot);
    if (is_counted(outcome) && outcome->findings.all.length)
        add_findings(totals, outcome);
    const orr_sweep_point *point = &design->points[outcome->point];
    for (uint32_t i = 0; outcome->run + 1 == design->facts.most_runs && i < point->request_count; i++)
        orr_pool_close(&totals->pools.at[point->first_request + i],
                       &design->requests.at[point->first_request + i]);
}

/* An outcome is final if its run has ended, or cannot go on because its state was not kept. */
static bool is_final(const orr_outcome *outcome) {
    return !outcome->cut && !outcome->state.length;
}

void orr_aggregator_add(orr_aggregator *aggregator, const orr_design *design, const orr_outcome *outcome) {
    orr_totals *totals = &aggregator->totals;
    aggregator->spent |= is_final(outcome) && outcome->status == ORR_RUN_PAUSED;
    if (outcome->position != totals->position || !is_final(outcome)) {
        orr_outcome *copy = g_new0(orr_outcome, 1);
        orr_state_copy(&orr_outcome_layout, copy, outcome);
        orr_outcome_fit(copy, design);
        copy->fresh = true;
        g_tree_insert(aggregator->pending, GSIZE_TO_POINTER(outcome->position), copy);
        return;
    }
    for (; outcome && is_final(outcome); outcome = orr_aggregator_pending(aggregator, totals->position)) {
        merge(totals, design, outcome, aggregator->pilot);
        g_tree_remove(aggregator->pending, GSIZE_TO_POINTER(totals->position++));
    }
}

void orr_aggregator_preview(const orr_aggregator *aggregator, const orr_design *design, orr_totals *totals) {
    orr_state_copy(&orr_totals_layout, totals, &aggregator->totals);
    for (GTreeNode *node = g_tree_node_first(aggregator->pending); node; node = g_tree_node_next(node))
        merge(totals, design, g_tree_node_value(node), false);
}

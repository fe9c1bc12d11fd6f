#include "environments/experiment/outcome.h"

#include "core/memory.h"
#include "core/stats/stats.h"
#include "environments/runtime/results.h"
#include "environments/snapshot/saved_run.h"
#include <orrery/variable.h>
#include <string.h>

const orr_figures orr_no_figures = {NAN, NAN, NAN, NAN, NAN, NAN};

const orr_layout orr_subtotal_layout = {ORR_RECORD(orr_subtotal, ORR_FIELD(orr_subtotal, sum, orr_f64_layout),
                                                   ORR_FIELD(orr_subtotal, weight, orr_f64_layout))};

const orr_layout orr_run_details_layout = {
    ORR_RECORD(orr_run_details, ORR_FIELD(orr_run_details, sketch, orr_sketch_layout),
               ORR_FIELD(orr_run_details, histogram, orr_histogram_layout),
               ORR_FIELD_ARRAY(orr_run_details, history, orr_f64_layout))};

const orr_layout orr_cause_layout = {ORR_RECORD(orr_cause, ORR_FIELD_ARRAY(orr_cause, file, orr_u8_layout),
                                                ORR_FIELD_ARRAY(orr_cause, text, orr_u8_layout),
                                                ORR_FIELD(orr_cause, line, orr_u32_layout),
                                                ORR_FIELD(orr_cause, column, orr_u32_layout))};

const orr_layout orr_outcome_layout = {ORR_RECORD(
    orr_outcome, ORR_FIELD(orr_outcome, position, orr_u64_layout),
    ORR_FIELD(orr_outcome, run, orr_u64_layout), ORR_FIELD(orr_outcome, noise_key, orr_u64_layout),
    ORR_FIELD(orr_outcome, point, orr_u32_layout), ORR_FIELD(orr_outcome, status, orr_u8_layout),
    ORR_FIELD(orr_outcome, cut, orr_u8_layout), ORR_FIELD(orr_outcome, time, orr_f64_layout),
    ORR_FIELD(orr_outcome, early, orr_u8_layout), ORR_FIELD(orr_outcome, sliced, orr_u8_layout),
    ORR_FIELD(orr_outcome, work, orr_work_layout), ORR_FIELD_ARRAY(orr_outcome, drawn, orr_f64_layout),
    ORR_FIELD_ARRAY(orr_outcome, figures, orr_figures_layout),
    ORR_FIELD_ARRAY(orr_outcome, note, orr_u8_layout),
    ORR_FIELD_ARRAY(orr_outcome, not_a_number, orr_u8_layout),
    ORR_FIELD_ARRAY(orr_outcome, deadlock, orr_u8_layout), ORR_FIELD(orr_outcome, cause, orr_cause_layout),
    ORR_FIELD_ARRAY(orr_outcome, state, orr_u8_layout), ORR_FIELD(orr_outcome, findings, orr_findings_layout),
    ORR_FIELD_UNSAVED_ARRAY(orr_outcome, end, orr_u8_layout),
    ORR_FIELD_ARRAY_AS("marks", orr_outcome, subtotals, orr_subtotal_layout),
    ORR_FIELD_ARRAY_AS("kept", orr_outcome, details, orr_run_details_layout))};

void orr_text_set(orr_array *text, const char *value) {
    orr_array_resize(text, value ? strlen(value) + 1 : 0);
    if (value)
        memcpy(text->at, value, text->length);
}

const char *orr_text_get(const orr_array *text) {
    return text->length && !text->at[text->length - 1] ? text->at : NULL;
}

/* Any further problems stay in the text of the first. */
static void read_cause(orr_cause *cause, const GError *failure) {
    size_t count = 0;
    const orr_problem *first = orr_error_problems(failure, &count);
    orr_place place = count ? first->place : ORR_NOWHERE;
    orr_text_set(&cause->file, place.file);
    orr_text_set(&cause->text, count ? strstr(failure->message, first->text) : NULL);
    cause->line = place.line;
    cause->column = place.column;
}

void orr_outcome_fit(orr_outcome *outcome, const orr_design *design) {
    orr_array_reserve(&outcome->figures, design->facts.result_count);
    while (outcome->figures.length < design->facts.result_count)
        *orr_array_push(&outcome->figures) = orr_no_figures;
    while (outcome->drawn.length < design->facts.drawn_count)
        *orr_array_push(&outcome->drawn) = NAN;
}

/* The distribution of one of the `results` is over the runs, each of which gives it one value. */
static void add_result(orr_run_details *details, orr_run *run, const orr_symbol *result) {
    g_autoptr(orr_memo) memo = NULL;
    double value = orr_result_value(run, result, &memo);
    orr_sketch_add(&details->sketch, value, 1);
    orr_histogram_add(&details->histogram, value, 1);
}

static void keep(orr_run_details *details, orr_run *run, const orr_detail_request *request, bool first) {
    orr_env *root = &run->timeline.root;
    orr_variable variable = orr_symbol_variable(request->symbol);
    orr_state_clear(&orr_run_details_layout, details);
    details->sketch = orr_cell_sketch(&run->timeline, variable.id);
    if (request->binned)
        details->histogram = orr_variable_histogram(root, variable);
    if (request->symbol->kind == ORR_SYMBOL_RESULT)
        add_result(details, run, request->symbol);
    else if (request->symbol->weighed && request->symbol->kind != ORR_SYMBOL_SIGNAL)
        orr_continuous_weigh_open_step(run, request->symbol,
                                       request->probabilities.length ? &details->sketch : NULL,
                                       &details->histogram);
    orr_sketch_compact(&details->sketch);
    size_t count = 0;
    const orr_sample *history = first ? orr_variable_history(root, variable, &count) : NULL;
    orr_array_resize(&details->history, 2 * count);
    if (count)
        memcpy(details->history.at, history, count * sizeof *history);
    if (count && orr_ramp_of(orr_timeline_ramps(&run->timeline), variable.id) &&
        history[count - 1].time < orr_run_time(run)) {
        /* The history ends with the value that its ramp has reached. */
        *orr_array_push(&details->history) = orr_run_time(run);
        *orr_array_push(&details->history) = orr_cell_value(&run->timeline, variable.id);
    }
}

/* Leaves only what is not a statistic of the time after the warm-up. */
static void forget_statistics(orr_outcome *outcome) {
    ORR_EACH(figures, &outcome->figures)
        *figures = (orr_figures){figures->final, isnan(figures->count) ? NAN : 0, NAN, NAN, NAN, NAN};
    ORR_EACH(details, &outcome->details) {
        orr_sketch_clear(&details->sketch);
        orr_histogram_restart(&details->histogram);
    }
    outcome->subtotals.length = 0;
}

void orr_outcome_read(orr_outcome *outcome, const orr_design *design, orr_run *run, bool first) {
    const orr_sweep_point *point = &design->points[outcome->point];
    const orr_model_facts *facts = &point->model->facts;
    outcome->noise_key = run->keys.noise_key;
    outcome->status = orr_run_status_of(run);
    outcome->time = orr_run_time(run);
    outcome->work = orr_run_work(run);
    outcome->figures.length = outcome->drawn.length = 0;
    orr_outcome_fit(outcome, design);
    g_autoptr(orr_memo) memo = NULL;
    for (size_t i = 0; i < facts->result_count; i++)
        outcome->figures.at[point->results[i]] = orr_run_figures(run, i, &memo);
    for (size_t i = 0; i < facts->drawn_count; i++)
        outcome->drawn.at[point->drawn[i]] = orr_run_drawn(run, i);

    g_autofree char *blocked =
        first && outcome->status == ORR_RUN_DRY ? orr_env_blocked(&run->timeline.root) : NULL;
    orr_text_set(&outcome->note, outcome->status == ORR_RUN_FAILED ? orr_run_failure(run)->message : blocked);
    bool has_ended = outcome->status != ORR_RUN_PAUSED && outcome->status != ORR_RUN_FAILED;
    g_autofree char *deadlock = has_ended ? orr_env_deadlock(&run->timeline.root) : NULL;
    orr_text_set(&outcome->deadlock, deadlock);
    orr_findings_read(&outcome->findings, run);
    read_cause(&outcome->cause, orr_run_failure(run));
    if (outcome->details.length != point->request_count)
        orr_state_resize(&orr_run_details_layout, &outcome->details, point->request_count);
    for (uint32_t i = 0; i < point->request_count; i++)
        keep(&outcome->details.at[i], run, &design->requests.at[point->first_request + i], first);
    outcome->early = orr_run_ended_early(run);
    if (outcome->early)
        forget_statistics(outcome);
}

void orr_outcome_end_slice(orr_outcome *outcome, const orr_design *design, orr_run *run) {
    const orr_sweep_point *point = &design->points[outcome->point];
    size_t start = outcome->subtotals.length;
    orr_array_resize(&outcome->subtotals, start + design->facts.result_count);
    g_autoptr(orr_memo) memo = NULL;
    for (size_t i = 0; i < point->model->facts.result_count; i++) {
        if (orr_model_result(point->model, i)->kind == ORR_SYMBOL_RESULT)
            continue;
        orr_figures figures = orr_run_figures(run, i, &memo);
        double weight = orr_run_weight(run, i, &figures);
        if (weight > 0 && !isnan(figures.mean))
            outcome->subtotals.at[start + point->results[i]] = (orr_subtotal){figures.mean * weight, weight};
    }
}

orr_slices orr_outcome_slices(const orr_outcome *outcome, const orr_design *design, size_t result) {
    size_t stride = design->facts.result_count, count = outcome->subtotals.length / MAX(stride, 1);
    return (orr_slices){count ? outcome->subtotals.at + result : NULL, count, stride};
}

size_t orr_batch_slices(const orr_sweep_point *point, bool sliced) {
    return sliced && point->batches ? (ORR_BATCH_SLICES + point->batches - 1) / point->batches : 1;
}

orr_subtotal orr_slices_total(orr_slices slices, size_t first, size_t end) {
    /* A weight that has not grown may still differ by this much. */
    const double rounding = 1e-12;
    orr_subtotal from = first ? slices.subtotals[(first - 1) * slices.stride] : (orr_subtotal){0},
                 to = end ? slices.subtotals[(end - 1) * slices.stride] : (orr_subtotal){0};
    return to.weight > from.weight * (1 + rounding)
               ? (orr_subtotal){to.sum - from.sum, to.weight - from.weight}
               : (orr_subtotal){0};
}

double orr_slices_mean(orr_slices slices, size_t first, size_t end) {
    orr_subtotal total = orr_slices_total(slices, first, end);
    return total.weight > 0 ? total.sum / total.weight : NAN;
}

bool orr_outcome_save_run(orr_array *bytes, const orr_run *run, GError **error) {
    enum { COPIES = 3 }; /* There is a copy here, one in a message and one in the aggregator. */
    g_autoptr(GVariant) saved = orr_run_save(run, error);
    if (!saved || !orr_memory_require(COPIES * g_variant_get_size(saved), "to save the run", error))
        return false;
    orr_array_resize(bytes, g_variant_get_size(saved));
    g_variant_store(saved, bytes->at);
    return true;
}

GVariant *orr_outcome_state(const orr_outcome *outcome) {
    g_autoptr(GBytes) bytes = g_bytes_new(outcome->state.at, outcome->state.length);
    return g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARDICT, bytes, false));
}

orr_run_record orr_outcome_record(const orr_outcome *outcome) {
    const char *failure = outcome->status == ORR_RUN_FAILED ? orr_text_get(&outcome->note) : NULL;
    return (orr_run_record){outcome->point,    outcome->run,        outcome->noise_key,
                            outcome->status,   outcome->time,       outcome->work,
                            outcome->drawn.at, outcome->figures.at, failure};
}

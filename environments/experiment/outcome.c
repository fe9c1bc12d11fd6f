#include "environments/experiment/outcome.h"
#include "core/memory.h"
#include "core/stats/stats.h"
#include <orrery/variable.h>
#include <string.h>

const orr_figures orr_no_figures = {NAN, NAN, NAN, NAN, NAN, NAN};

const orr_layout orr_mark_layout = {ORR_RECORD(orr_mark, ORR_FIELD(orr_mark, sum, orr_f64_layout),
                                               ORR_FIELD(orr_mark, weight, orr_f64_layout))};

const orr_layout orr_kept_layout = {ORR_RECORD(orr_kept, ORR_FIELD(orr_kept, sketch, orr_sketch_layout),
                                               ORR_FIELD(orr_kept, histogram, orr_histogram_layout),
                                               ORR_FIELD_ARRAY(orr_kept, history, orr_f64_layout))};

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
    ORR_FIELD(orr_outcome, cause, orr_cause_layout), ORR_FIELD_ARRAY(orr_outcome, state, orr_u8_layout),
    ORR_FIELD_ARRAY(orr_outcome, marks, orr_mark_layout),
    ORR_FIELD_ARRAY(orr_outcome, kept, orr_kept_layout))};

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

void orr_outcome_fit(orr_outcome *outcome, const orr_study *study) {
    while (outcome->figures.length < study->facts.result_count)
        *orr_array_push(&outcome->figures) = orr_no_figures;
    while (outcome->drawn.length < study->facts.drawn_count)
        *orr_array_push(&outcome->drawn) = NAN;
}

static void keep(orr_kept *kept, orr_run *run, const orr_detail_request *request, bool first) {
    orr_env *root = &run->timeline.root;
    orr_variable variable = orr_symbol_variable(request->symbol);
    orr_state_clear(&orr_kept_layout, kept);
    kept->sketch = orr_cell_sketch(&run->timeline, variable.id);
    if (request->binned)
        kept->histogram = orr_variable_histogram(root, variable);
    if (request->symbol->weighed && request->symbol->kind != ORR_SYMBOL_SIGNAL)
        orr_continuous_weigh_open_step(
            run, request->symbol, request->probabilities.length ? &kept->sketch : NULL, &kept->histogram);
    orr_sketch_compact(&kept->sketch);
    size_t count = 0;
    const orr_sample *history = first ? orr_variable_history(root, variable, &count) : NULL;
    orr_array_resize(&kept->history, 2 * count);
    if (count)
        memcpy(kept->history.at, history, count * sizeof *history);
    if (count && orr_ramp_of(orr_timeline_ramps(&run->timeline), variable.id) &&
        history[count - 1].time < orr_run_time(run)) {
        *orr_array_push(&kept->history) = orr_run_time(run); /* as far as its ramp has got */
        *orr_array_push(&kept->history) = orr_cell_value(&run->timeline, variable.id);
    }
}

/* Leaves only what is not a statistic of the time after the warm-up. */
static void forget_statistics(orr_outcome *outcome) {
    ORR_EACH(figures, &outcome->figures)
        *figures = (orr_figures){figures->final, isnan(figures->count) ? NAN : 0, NAN, NAN, NAN, NAN};
    ORR_EACH(kept, &outcome->kept) {
        orr_sketch_clear(&kept->sketch);
        orr_histogram_restart(&kept->histogram);
    }
    outcome->marks.length = 0;
}

void orr_outcome_read(orr_outcome *outcome, const orr_study *study, orr_run *run, bool first) {
    const orr_sweep_point *point = &study->points[outcome->point];
    const orr_model_facts *facts = &point->model->facts;
    outcome->noise_key = run->keys.noise_key;
    outcome->status = orr_run_status_of(run);
    outcome->time = orr_run_time(run);
    outcome->work = orr_run_work(run);
    outcome->figures.length = outcome->drawn.length = 0;
    orr_outcome_fit(outcome, study);
    g_autoptr(orr_memo) memo = NULL;
    for (size_t i = 0; i < facts->result_count; i++)
        outcome->figures.at[point->results[i]] = orr_run_figures(run, i, &memo);
    for (size_t i = 0; i < facts->drawn_count; i++)
        outcome->drawn.at[point->drawn[i]] = orr_run_drawn(run, i);

    g_autofree char *blocked =
        first && outcome->status == ORR_RUN_DRY ? orr_env_blocked(&run->timeline.root) : NULL;
    orr_text_set(&outcome->note, outcome->status == ORR_RUN_FAILED ? orr_run_failure(run)->message : blocked);
    read_cause(&outcome->cause, orr_run_failure(run));
    if (outcome->kept.length != point->request_count)
        orr_state_resize(&orr_kept_layout, &outcome->kept, point->request_count);
    for (uint32_t i = 0; i < point->request_count; i++)
        keep(&outcome->kept.at[i], run, &study->requests.at[point->first_request + i], first);
    outcome->early =
        run->warmup < INFINITY && outcome->status != ORR_RUN_PAUSED && outcome->status != ORR_RUN_FAILED;
    if (outcome->early)
        forget_statistics(outcome);
}

void orr_outcome_mark(orr_outcome *outcome, const orr_study *study, orr_run *run) {
    const orr_sweep_point *point = &study->points[outcome->point];
    size_t start = outcome->marks.length;
    orr_array_resize(&outcome->marks, start + study->facts.result_count);
    g_autoptr(orr_memo) memo = NULL;
    for (size_t i = 0; i < point->model->facts.result_count; i++) {
        orr_figures figures = orr_run_figures(run, i, &memo);
        double weight = orr_run_weight(run, i, &figures);
        if (weight > 0 && !isnan(figures.mean))
            outcome->marks.at[start + point->results[i]] = (orr_mark){figures.mean * weight, weight};
    }
}

orr_slices orr_outcome_slices(const orr_outcome *outcome, const orr_study *study, size_t result) {
    size_t stride = study->facts.result_count, count = outcome->marks.length / MAX(stride, 1);
    return (orr_slices){count ? outcome->marks.at + result : NULL, count, stride};
}

size_t orr_batch_slices(const orr_sweep_point *point, bool sliced) {
    return sliced && point->batches ? (ORR_BATCH_SLICES + point->batches - 1) / point->batches : 1;
}

orr_mark orr_slices_total(orr_slices slices, size_t first, size_t end) {
    const double rounding = 1e-12; /* of a weight that has not grown */
    orr_mark from = first ? slices.marks[(first - 1) * slices.stride] : (orr_mark){0},
             to = end ? slices.marks[(end - 1) * slices.stride] : (orr_mark){0};
    return to.weight > from.weight * (1 + rounding) ? (orr_mark){to.sum - from.sum, to.weight - from.weight}
                                                    : (orr_mark){0};
}

double orr_slices_mean(orr_slices slices, size_t first, size_t end) {
    orr_mark total = orr_slices_total(slices, first, end);
    return total.weight > 0 ? total.sum / total.weight : NAN;
}

bool orr_outcome_save_state(orr_outcome *outcome, const orr_run *run, GError **error) {
    enum { COPIES = 3 }; /* here, in a message and in the ledger */
    g_autoptr(GVariant) saved = orr_run_save(run, error);
    if (!saved || !orr_memory_require(COPIES * g_variant_get_size(saved), "to save the run", error))
        return false;
    orr_array_resize(&outcome->state, g_variant_get_size(saved));
    g_variant_store(saved, outcome->state.at);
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

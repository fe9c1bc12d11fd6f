#include "environments/runtime/results.h"

#include "core/stats/stats.h"
#include "environments/runtime/values.h"

double orr_row_value(orr_run *run, const orr_symbol *symbol, orr_memo **memo) {
    if (symbol->kind == ORR_SYMBOL_SIGNAL)
        return orr_engine_signal(run->engine, run->lane, symbol->index);
    if (symbol->kind == ORR_SYMBOL_EQUATION)
        return orr_equation_value(run, symbol, memo);
    if (symbol->kind == ORR_SYMBOL_TALLY)
        return orr_cell_figures(&run->timeline, symbol->index, orr_run_time(run)).final;
    return orr_run_pull(run, symbol->cell);
}

void orr_outputs_read_row(orr_run *run, double *values) {
    const orr_outputs *self = run->model->outputs;
    g_autoptr(orr_memo) memo = NULL;
    for (uint32_t i = 0; i < self->series.symbols.length; i++)
        values[i] = orr_row_value(run, self->series.symbols.at[i], &memo);
}

void orr_outputs_weigh_tick(orr_run *run) {
    ORR_EACH(signal, &run->model->outputs->weighed)
        orr_cell_weigh(&run->timeline, (*signal)->weighed,
                       orr_engine_signal(run->engine, run->lane, (*signal)->index), 1);
}

bool orr_run_ended_early(const orr_run *run) {
    orr_run_status status = orr_run_status_of(run);
    return run->warmup < INFINITY && status != ORR_RUN_PAUSED && status != ORR_RUN_FAILED;
}

static double figure_value(orr_run *run, const orr_figure *figure, orr_memo **memo) {
    if (figure->statistic != ORR_FINAL && orr_run_ended_early(run))
        return figure->statistic == ORR_COUNT && !figure->per_second ? 0 : NAN;
    if (figure->statistic < ORR_STATISTICS) {
        orr_figures figures;
        double seconds = figure->per_second ? orr_cell_weight(&run->timeline, 0, orr_run_time(run)) : 1;
        return orr_symbol_figures(run, figure->symbol, memo, &figures)
                   ? orr_figures_at(&figures, figure->statistic) / seconds
                   : NAN;
    }
    orr_sketch sketch = orr_cell_sketch(&run->timeline, orr_symbol_variable(figure->symbol).id);
    if (figure->symbol->weighed && figure->symbol->kind != ORR_SYMBOL_SIGNAL)
        orr_continuous_weigh_open_step(run, figure->symbol, &sketch, &(orr_histogram){0});
    double quantile = orr_sketch_quantile(&sketch, figure->probability);
    orr_sketch_clear(&sketch);
    return quantile;
}

/* An index that is out of range gives NaN, since reading must not fail the run. */
double orr_result_value(orr_run *run, const orr_symbol *result, orr_memo **memo) {
    const orr_results *all = &run->model->outputs->worked_out;
    const orr_result_formula *own = &all->formulas.at[result->index];
    g_autofree double *figures = g_new(double, all->figures.length);
    ORR_EACH(slot, &own->figures)
        figures[*slot] = figure_value(run, &all->figures.at[*slot], memo);
    for (uint32_t i = 0; i < own->formula->pull_count + own->formula->variable_count; i++)
        orr_run_pull(run, own->formula->pulls[i]);
    double value = NAN;
    orr_program_run(own->formula->program, &(orr_inputs){{run->timeline.cells.at, figures}}, &value);
    return value;
}

/* If the solver has taken it over, that has the rest of its path. */
static bool stepwise_figures(orr_run *run, const orr_symbol *symbol, orr_memo **memo, orr_figures *figures) {
    orr_timed timed;
    if (!orr_stepwise_timed(run, symbol, &timed))
        return false;
    orr_figures traced = {0};
    double rest = orr_continuous_weight(run, symbol);
    if (rest > 0 && orr_continuous_figures(run, symbol, memo, &traced))
        orr_moments_merge(&timed.moments, &(orr_moments){rest, 2 * rest, traced.mean, 0,
                                                         traced.variance * rest, traced.min, traced.max});
    *figures = orr_moments_figures(&timed.moments);
    figures->count = (double)timed.count + traced.count;
    return true;
}

bool orr_symbol_figures(orr_run *run, const orr_symbol *symbol, orr_memo **memo, orr_figures *figures) {
    if (ORR_COUNTED & 1U << symbol->kind) {
        *figures = orr_cell_figures(&run->timeline, orr_symbol_variable(symbol).id, orr_run_time(run));
    } else if (symbol->kind == ORR_SYMBOL_RESULT) {
        *figures = (orr_figures){orr_result_value(run, symbol, memo), 0, NAN, NAN, NAN, NAN};
    } else if (symbol->kind == ORR_SYMBOL_PARAMETER) {
        double value = run->timeline.cells.at[symbol->cell];
        *figures = (orr_figures){value, 1, value, 0, value, value};
    } else if (symbol->kind == ORR_SYMBOL_SIGNAL && symbol->recorded) {
        *figures = orr_engine_figures(run->engine, run->lane, symbol->index);
    } else if (stepwise_figures(run, symbol, memo, figures)) {
        figures->final = orr_equation_value(run, symbol, memo);
    } else {
        return (symbol->kind == ORR_SYMBOL_CONTINUOUS || symbol->kind == ORR_SYMBOL_EQUATION) &&
               orr_continuous_figures(run, symbol, memo, figures);
    }
    return true;
}

orr_figures orr_run_figures(orr_run *run, size_t result, orr_memo **memo) {
    orr_figures figures = {NAN, 0, NAN, NAN, NAN, NAN};
    orr_symbol_figures(run, orr_model_result(run->model, result), memo, &figures);
    return figures;
}

double orr_path_weight(orr_run *run, const orr_symbol *symbol) {
    orr_timed stepwise = {0};
    orr_stepwise_timed(run, symbol, &stepwise);
    return stepwise.moments.weight + orr_continuous_weight(run, symbol);
}

double orr_run_weight(orr_run *run, size_t result, const orr_figures *figures) {
    const orr_symbol *symbol = orr_model_result(run->model, result);
    if (symbol->kind == ORR_SYMBOL_TALLY || symbol->kind == ORR_SYMBOL_SIGNAL)
        return figures->count;
    if (ORR_COUNTED & 1U << symbol->kind)
        return orr_cell_weight(&run->timeline, orr_symbol_variable(symbol).id, orr_run_time(run));
    bool has_path = symbol->kind == ORR_SYMBOL_CONTINUOUS || symbol->kind == ORR_SYMBOL_EQUATION;
    return has_path ? orr_path_weight(run, symbol) : orr_run_time(run);
}

double orr_run_drawn(const orr_run *run, size_t drawn) {
    return run->timeline.cells.at[run->model->outputs->drawn.symbols.at[drawn]->cell];
}

void orr_run_restart_statistics(orr_run *run) {
    orr_timeline_restart_statistics(&run->timeline);
    orr_continuous_reset_statistics(run);
    orr_stepwise_restart_statistics(run);
    if (run->engine)
        orr_engine_reset_summaries(run->engine, run->lane);
}

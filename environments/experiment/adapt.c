/* The choices that an experiment makes from its own results: how many runs, and how long a warm-up. */
#include "environments/experiment/aggregator.h"
#include "environments/model/outputs.h"

/* Runs that all agree may have missed a rare outcome. By the rule of three its chance is below 3 / runs; it
 * is taken to differ by the mean, or by 1 from a mean of 0. */
static double half_width(const orr_figures *runs, double ci95) {
    return runs->variance == 0 && !isnan(ci95) ? 3 / runs->count * (fabs(runs->mean) ?: 1) : ci95;
}

double orr_totals_shortfall(const orr_totals *totals, const orr_design *design) {
    double worst = 0;
    ORR_EACH(goal, &design->goals) {
        for (size_t point = 0; point < design->facts.point_count; point++) {
            const orr_sweep_point *own = &design->points[point];
            if (!orr_model_find(own->model, 0, design->facts.results[goal->result]))
                continue;
            orr_figures figures =
                orr_totals_figures(totals, point, ORR_NO_BASELINE, goal->result, goal->statistic);
            double ci95 = orr_totals_ci95(totals, point, ORR_NO_BASELINE, goal->result, goal->statistic);
            double half = half_width(&figures, ci95),
                   allowed = fmax(design->relative * fabs(figures.mean), design->absolute);
            worst = fmax(worst, isnan(half) ? INFINITY : (half / allowed) * (half / allowed));
        }
    }
    return worst;
}

/* More runs would not bring an interval. */
static bool is_hopeless(const orr_totals *totals, const orr_design *design) {
    ORR_EACH(goal, &design->goals)
        for (size_t point = 0; goal->statistic == ORR_MEAN && point < design->facts.point_count; point++)
            if (orr_totals_are_too_short(totals, point, goal->result))
                return true;
    return false;
}

bool orr_aggregator_extend(orr_aggregator *aggregator, const orr_design *design) {
    const double margin = 1.1, most_growth = 4; /* an early variance is a rough guide */
    const orr_totals *totals = &aggregator->totals;
    if (aggregator->pilot || aggregator->spent || !totals->counted ||
        totals->position < orr_aggregator_end(aggregator, design) ||
        aggregator->round_end >= design->facts.most_runs)
        return false;
    double shortfall = orr_totals_shortfall(totals, design);
    if (shortfall <= 1 || is_hopeless(totals, design))
        return false;
    uint64_t wanted = (uint64_t)ceil((double)aggregator->round_end * fmin(margin * shortfall, most_growth));
    aggregator->round_start = aggregator->round_end;
    aggregator->round_end = MIN(wanted, design->facts.most_runs);
    return true;
}

static bool is_tally_or_queue(const orr_symbol *symbol) {
    return symbol->kind == ORR_SYMBOL_TALLY ||
           (symbol->kind == ORR_SYMBOL_READING &&
            (g_str_has_suffix(symbol->name, ".queue") || g_str_has_suffix(symbol->name, ".size")));
}

/* Gives the longest warm-up that any result needs, in slices. Only tallies and queues count, unless the model
 * has none. */
static double latest_cut(const orr_design *design, const orr_sweep_point *point, const orr_outcome *pooled) {
    size_t count = point->model->facts.result_count;
    double latest = 0;
    bool any = false;
    for (size_t i = 0; i < count; i++)
        any |= is_tally_or_queue(orr_model_result(point->model, i));
    for (size_t i = 0; i < count; i++)
        if (!any || is_tally_or_queue(orr_model_result(point->model, i)))
            latest = fmax(latest, orr_warmup_needed(orr_outcome_slices(pooled, design, point->results[i])));
    return latest;
}

/* A tenth is always cut: that costs little, and takes with it a brief transient that the pilots cannot see.
 */
void orr_aggregator_cut_warmup(orr_aggregator *aggregator, const orr_design *design,
                               const orr_totals *pilots) {
    double shortest = INFINITY, needed = 0;
    for (size_t i = 0; i < design->facts.point_count; i++) {
        const orr_sweep_point *point = &design->points[i];
        if (!isnan(point->warmup))
            continue;
        double cut = ceil(latest_cut(design, point, &pilots->firsts.at[i]));
        needed = fmax(needed, point->model->facts.duration * cut / ORR_PILOT_SLICES);
        shortest = fmin(shortest, point->model->facts.duration);
    }
    aggregator->unsettled = needed > shortest;
    aggregator->warmup = CLAMP(needed, shortest / 10, shortest / 2);
}

/* The choices that an experiment makes from its own results: how many runs, and how long a warm-up. */
#include "environments/experiment/ledger.h"

/* Runs that all agree may have missed a rare outcome. By the rule of three its chance is below 3 / runs; it
 * is taken to differ by the mean, or by 1 from a mean of 0. */
static double half_width(const orr_figures *runs, double ci95) {
    return runs->variance == 0 && !isnan(ci95) ? 3 / runs->count * (fabs(runs->mean) ?: 1) : ci95;
}

double orr_totals_shortfall(const orr_totals *totals, const orr_study *study) {
    double worst = 0;
    ORR_EACH(goal, &study->goals) {
        for (size_t point = 0; point < study->facts.point_count; point++) {
            const orr_sweep_point *own = &study->points[point];
            if (!orr_model_find(own->model, 0, study->facts.results[goal->result]))
                continue;
            orr_figures figures =
                orr_totals_figures(totals, point, ORR_NO_BASELINE, goal->result, goal->statistic);
            double ci95 = orr_totals_ci95(totals, point, ORR_NO_BASELINE, goal->result, goal->statistic);
            double half = half_width(&figures, ci95),
                   allowed = fmax(study->relative * fabs(figures.mean), study->absolute);
            worst = fmax(worst, isnan(half) ? INFINITY : (half / allowed) * (half / allowed));
        }
    }
    return worst;
}

/* More runs would not bring an interval. */
static bool is_hopeless(const orr_totals *totals, const orr_study *study) {
    ORR_EACH(goal, &study->goals)
        for (size_t point = 0; goal->statistic == ORR_MEAN && point < study->facts.point_count; point++)
            if (orr_totals_are_too_short(totals, point, goal->result))
                return true;
    return false;
}

bool orr_ledger_extend(orr_ledger *ledger, const orr_study *study) {
    const double margin = 1.1, most_growth = 4; /* an early variance is a rough guide */
    const orr_totals *totals = &ledger->totals;
    if (ledger->pilot || ledger->spent || !totals->counted ||
        totals->position < orr_ledger_end(ledger, study) || ledger->round_end >= study->facts.most_runs)
        return false;
    double shortfall = orr_totals_shortfall(totals, study);
    if (shortfall <= 1 || is_hopeless(totals, study))
        return false;
    uint64_t wanted = (uint64_t)ceil((double)ledger->round_end * fmin(margin * shortfall, most_growth));
    ledger->round_start = ledger->round_end;
    ledger->round_end = MIN(wanted, study->facts.most_runs);
    return true;
}

static bool is_tally_or_queue(const orr_symbol *symbol) {
    return symbol->kind == ORR_SYMBOL_TALLY ||
           (symbol->kind == ORR_SYMBOL_READING &&
            (g_str_has_suffix(symbol->name, ".queue") || g_str_has_suffix(symbol->name, ".size")));
}

/* In slices. A model with no tallies or queues is judged by all its results. */
static double latest_cut(const orr_study *study, const orr_sweep_point *point, const orr_outcome *pooled) {
    size_t count = point->model->facts.result_count;
    double latest = 0;
    bool any = false;
    for (size_t i = 0; i < count; i++)
        any |= is_tally_or_queue(orr_model_result(point->model, i));
    for (size_t i = 0; i < count; i++)
        if (!any || is_tally_or_queue(orr_model_result(point->model, i)))
            latest = fmax(latest, orr_warmup_needed(orr_outcome_slices(pooled, study, point->results[i])));
    return latest;
}

/* A tenth is always cut: that costs little, and takes with it a brief transient that the pilots cannot see.
 */
void orr_ledger_cut_warmup(orr_ledger *ledger, const orr_study *study, const orr_totals *pilots) {
    double shortest = INFINITY, needed = 0;
    for (size_t i = 0; i < study->facts.point_count; i++) {
        const orr_sweep_point *point = &study->points[i];
        if (!isnan(point->warmup))
            continue;
        double cut = ceil(latest_cut(study, point, &pilots->firsts.at[i]));
        needed = fmax(needed, point->model->facts.duration * cut / ORR_PILOT_SLICES);
        shortest = fmin(shortest, point->model->facts.duration);
    }
    ledger->unsettled = needed > shortest;
    ledger->warmup = CLAMP(needed, shortest / 10, shortest / 2);
}

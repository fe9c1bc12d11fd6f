/* The explicit trials of one island: a pair, or the fit that traces an algebraic system. */
#include "ode/methods/pairs.h"

#include "ode/methods/formulas.h"

/* Where a value is not finite, the curve holds the first. */
UNROLLED void try_fit(const fit *nodes, orr_trial *trial) {
    uint32_t size = trial->size;
    orr_array_reserve(&trial->work->stages, (size_t)(trace_points(nodes) + 1) * size);
    double *values = trial->work->stages.at;
    for (uint32_t i = 0; i < size; i++)
        values[i] = trial->rates[i];
    trial->error = trial->stiffness = 0;
    for (unsigned point = 1; point <= trace_points(nodes); point++)
        trial->system->rates(trial->system->data, trial->time + trace_node(nodes, point) * trial->step,
                             trial->y, values + (size_t)point * size);
    for (uint32_t i = 0; i < size; i++) {
        orr_curve curve = {{0}};
        double error = trace_curve(nodes, trial->absolute[i], trial->stepper->options.rtol, values + i, size,
                                   curve.term);
        trial->curves[i] = isfinite(orr_curve_at(&curve, 1)) ? curve : (orr_curve){{values[i]}};
        if (isfinite(values[i]) || isfinite(values[(size_t)trace_points(nodes) * size + i]))
            orr_trial_blame(trial, i, error);
    }
}

void orr_try_low_order(orr_trial *trial) {
    if (trial->system->algebraic)
        try_fit(&fit_3, trial);
    else
        orr_pairs_for(trial->size)->try_order_4(trial);
}

void orr_try_high_order(orr_trial *trial) {
    if (trial->system->algebraic)
        try_fit(&fit_7, trial);
    else
        orr_pairs_for(trial->size)->try_order_8(trial);
}

/* The explicit pairs, and the fits that trace an algebraic system, for one island. */
#include "ode/methods/methods.h"

#include "ode/methods/formulas.h"

/* Gives rows of `size`: two for points, one for weights, and then one for the rates of each stage. */
UNROLLED double *make_room(orr_trial *trial, uint32_t size) {
    orr_array_reserve(&trial->work->stages, (size_t)(ORR_MOST_STAGES + 3) * size);
    double *rates = trial->work->stages.at + (size_t)3 * size;
    for (uint32_t i = 0; i < size; i++)
        rates[i] = trial->rates[i];
    trial->error = trial->stiffness = 0;
    return rates;
}

UNROLLED void take_stages(const tableau *pair, orr_trial *trial, uint32_t size, double *rates, unsigned from,
                          unsigned to) {
    EVERY(unsigned stage = from; stage < to; stage++) {
        double *point = trial->work->stages.at + (size_t)(stage % 2) * size;
        for (uint32_t i = 0; i < size; i++)
            point[i] = stage_point(pair, stage, trial->y[i], trial->step, rates + i, size);
        trial->system->rates(trial->system->data, trial->time + pair->node[stage] * trial->step, point,
                             rates + (size_t)stage * size);
    }
}

UNROLLED void try_pair(const tableau *pair, orr_trial *trial, uint32_t size) {
    double *rates = make_room(trial, size), *weights = rates - size, distances[2] = {0};
    const double *end = trial->work->stages.at, *before = end + size;
    take_stages(pair, trial, size, rates, 1, pair->last + 1);
    for (uint32_t i = 0; i < size; i++) {
        weights[i] = 1 / orr_trial_tolerance(trial, i, trial->y[i], end[i]);
        orr_trial_blame(trial, i, pair_error(pair, trial->step, weights[i], rates + i, size));
        if (pair == &order_8)
            add_distances(distances, end[i] - before[i], weights[i], rates + i, size);
    }
    trial->stiffness = stiffness_of(distances, trial->step);
    if (!(trial->error <= 1) && !trial->stepper->options.step)
        return;
    take_stages(pair, trial, size, rates, pair->last + 1, pair->stages);
    for (uint32_t i = 0; i < size; i++) {
        trial->curves[i] = (orr_curve){{0}};
        orr_trial_blame(
            trial, i,
            pair_curve(pair, trial->y[i], trial->step, weights[i], rates + i, size, trial->curves[i].term));
    }
}

/* Where a value is not finite, the curve holds the first. */
UNROLLED void try_fit(const fit *nodes, orr_trial *trial) {
    uint32_t size = trial->size;
    double *values = make_room(trial, size);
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
        try_pair(&order_4, trial, trial->size);
}

ORR_ALSO_WIDE static void try_large_system(orr_trial *trial) {
    try_pair(&order_8, trial, trial->size);
}

void orr_try_high_order(orr_trial *trial) {
    if (trial->system->algebraic)
        try_fit(&fit_7, trial);
    else if (trial->size == 1) /* the smallest islands are the commonest, and need no loops */
        try_pair(&order_8, trial, 1);
    else if (trial->size == 2)
        try_pair(&order_8, trial, 2);
    else if (trial->size == 3)
        try_pair(&order_8, trial, 3);
    else
        try_large_system(trial);
}

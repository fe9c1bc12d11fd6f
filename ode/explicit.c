#include "ode/explicit_tables.h"
#include "ode/methods.h"

/* These are inlined and unrolled, so that the tables become code without their zeroes. */
#define UNROLLED static inline __attribute__((always_inline))

UNROLLED void take_stages(const tableau *pair, orr_trial *trial, uint32_t size, double *rates, double *points,
                          unsigned from, unsigned to) {
    double step = trial->step;
#pragma GCC unroll 16
    for (unsigned stage = from; stage < to; stage++) {
        double *point = points + (size_t)(stage % 2) * size;
        for (uint32_t i = 0; i < size; i++) {
            double sum = pair->weight[stage][0] * trial->rates[i];
#pragma GCC unroll 16
            for (unsigned k = 1; k + 1 < stage; k++)
                if (pair->weight[stage][k] != 0)
                    sum += pair->weight[stage][k] * rates[(size_t)k * size + i];
            /* The newest rate comes in last, since all else can be summed while it is awaited. */
            double newest = step * pair->weight[stage][stage - 1] * rates[(size_t)(stage - 1) * size + i];
            point[i] = trial->y[i] + step * sum + (stage > 1 ? newest : 0);
        }
        trial->system->rates(trial->system->data, trial->time + pair->node[stage] * step, point,
                             rates + (size_t)stage * size);
    }
}

UNROLLED void estimate_error(const tableau *pair, orr_trial *trial, uint32_t size, const double *rates,
                             const double *end) {
    for (uint32_t i = 0; i < size; i++) {
        double fine = 0, rough = 0;
#pragma GCC unroll 16
        for (unsigned k = 1; k <= pair->last; k++) {
            double change = rates[(size_t)k * size + i] - trial->rates[i];
            fine += pair->error[k] != 0 ? pair->error[k] * change : 0;
            rough += pair->rough_error[k] != 0 ? pair->rough_error[k] * change : 0;
        }
        double scale = trial->step / orr_trial_tolerance(trial, trial->y[i], end[i]);
        fine = fabs(fine * scale);
        rough = fabs(rough * scale);
        orr_trial_blame(trial, i,
                        rough > 1e-100 ? fine * fine / sqrt(fine * fine + 0.01 * rough * rough) : fine);
    }
}

UNROLLED void make_curves(const tableau *pair, orr_trial *trial, uint32_t size, const double *rates) {
    for (uint32_t i = 0; i < size; i++) {
        orr_curve curve = {{0}};
#pragma GCC unroll 16
        for (unsigned k = 1; k < pair->stages; k++) {
            double change = trial->step * (rates[(size_t)k * size + i] - trial->rates[i]);
            for (int j = 2; pair->curve[k][2] != 0 && j < ORR_CURVE_TERMS; j++)
                curve.term[j] += pair->curve[k][j] * change;
        }
        curve.term[0] = trial->y[i];
        curve.term[1] = trial->step * trial->rates[i];
        trial->curves[i] = curve;
        /* The estimate above is for the step's end, and that of order 4 is blind to a rate that is symmetric
         * over the step. The curve's last term shows both errors. */
        double end = orr_curve_at(&curve, 1);
        double last =
            pair == &order_8 ? curve.term[ORR_CURVE_TERMS - 1] * (1.0 / 500) : curve.term[3] * (1.0 / 3000);
        orr_trial_blame(trial, i,
                        isfinite(end) ? fabs(last) / orr_trial_tolerance(trial, trial->y[i], end) : NAN);
    }
}

/* From the last two stages of the order-8 pair, which are both at the step's end. */
UNROLLED double estimate_stiffness(const orr_trial *trial, uint32_t size, const double *end_rates,
                                   const double *points) {
    double apart = 0, rates_apart = 0;
    for (uint32_t i = 0; i < size; i++) {
        apart += fabs(points[i] - points[size + i]);
        rates_apart += fabs(end_rates[i] - (end_rates - size)[i]);
    }
    return apart > 0 ? trial->step * rates_apart / apart : 0;
}

UNROLLED void try_pair(const tableau *pair, orr_trial *trial, uint32_t size) {
    orr_array_reserve(&trial->work->stages, (size_t)(MOST_STAGES + 2) * size);
    double *points = trial->work->stages.at, *rates = points + (size_t)2 * size;
    trial->error = 0;
    take_stages(pair, trial, size, rates, points, 1, pair->last + 1);
    estimate_error(pair, trial, size, rates, points + (size_t)(pair->last % 2) * size);
    trial->stiffness =
        pair == &order_8 ? estimate_stiffness(trial, size, rates + (size_t)pair->last * size, points) : 0;
    if (!(trial->error <= 1) && !trial->stepper->options.step)
        return;
    take_stages(pair, trial, size, rates, points, pair->last + 1, pair->stages);
    make_curves(pair, trial, size, rates);
}

void orr_try_order_4(orr_trial *trial) {
    try_pair(&order_4, trial, trial->size);
}

void orr_try_order_8(orr_trial *trial) {
    if (trial->size == 1) /* the smallest islands are the commonest, and need no loops */
        try_pair(&order_8, trial, 1);
    else if (trial->size == 2)
        try_pair(&order_8, trial, 2);
    else if (trial->size == 3)
        try_pair(&order_8, trial, 3);
    else
        try_pair(&order_8, trial, trial->size);
}

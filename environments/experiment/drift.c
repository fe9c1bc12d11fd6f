#include "environments/experiment/drift.h"

/* The most correlation of neighbouring slices. At the first, a run after its warm-up is about ten times the
 * result's memory; at the second, a batched run is a few hundred times. */
static const double MOST_FOR_RUNS = 0.5, MOST_FOR_BATCHES = 0.65;
/* The greatest bias that is allowed, as a multiple of Student's margin. */
static const double MOST_BIAS = 2.5;
/* Relative differences below this may be the rounding of running totals. */
static const double ROUNDING = 1e-7;

static const orr_layout serial_layout = {ORR_RECORD(orr_serial, ORR_FIELD(orr_serial, pairs, orr_f64_layout),
                                                    ORR_FIELD(orr_serial, jumps, orr_f64_layout),
                                                    ORR_FIELD(orr_serial, squares, orr_f64_layout))};

const orr_layout orr_drift_layout = {ORR_RECORD(
    orr_drift, ORR_FIELD(orr_drift, serial, serial_layout), ORR_FIELD(orr_drift, spread, orr_f64_layout),
    ORR_FIELD(orr_drift, trend, orr_observed_layout), ORR_FIELD(orr_drift, ratio, orr_observed_layout))};

/* Leaves out the slices that came after the run, or the result, had ended. */
static orr_slices trimmed(orr_slices run) {
    while (run.count && isnan(orr_slices_mean(run, run.count - 1, run.count)))
        run.count--;
    return run;
}

/* Takes von Neumann's sums over the slices from `first` on, joined into at most so many parts. A part counts
 * by its weight, so one that has no observation does no harm. The sums are all zero if the result is
 * constant. */
static orr_serial serial_of(orr_slices run, size_t first, size_t parts) {
    size_t count = run.count - MIN(first, run.count);
    parts = MIN(parts, count);
    if (parts < 2)
        return (orr_serial){0};
    orr_subtotal whole = orr_slices_total(run, first, run.count);
    orr_serial serial = {(double)parts - 1};
    double mean = whole.sum / whole.weight, last = 0;
    for (size_t i = 0; i < parts; i++) {
        orr_subtotal part = orr_slices_total(run, first + i * count / parts, first + (i + 1) * count / parts);
        double excess = (part.sum - mean * part.weight) / whole.weight * (double)parts;
        serial.squares += excess * excess;
        serial.jumps += i ? (excess - last) * (excess - last) : 0;
        last = excess;
    }
    return sqrt(serial.squares / serial.pairs) > ROUNDING * fabs(mean) ? serial : (orr_serial){0};
}

static double correlation_of(orr_serial serial) {
    return fmax(1 - serial.jumps / (2 * serial.squares), 0);
}

/* Many runs. */

void orr_drift_add(orr_drift *drift, orr_slices run) {
    run = trimmed(run);
    orr_serial own = serial_of(run, 0, ORR_RUN_SLICES), *all = &drift->serial;
    *all = (orr_serial){all->pairs + own.pairs, all->jumps + own.jumps, all->squares + own.squares};
    drift->spread = fmax(drift->spread, sqrt(own.squares / own.pairs));
    double early = orr_slices_mean(run, 0, run.count / 2),
           late = orr_slices_mean(run, run.count / 2, run.count);
    if (isnan(early + late))
        return;
    orr_observed_add(&drift->trend, own.pairs > 0 ? (early - late) / 2 : 0);
    orr_observed_add(&drift->ratio,
                     own.pairs > 0 ? (early + late) / 2 - orr_slices_mean(run, 0, run.count) : 0);
}

/* Slices that hardly differ, beside the differences between runs, cannot mislead. */
static double correlation_within(const orr_drift *drift, double margin) {
    return drift->spread < margin / 10 ? 0 : correlation_of(drift->serial);
}

static double ratio_bias(const orr_drift *drift) {
    orr_figures ratio = orr_observed_figures(&drift->ratio);
    return ratio.count > 0 ? ratio.mean : 0;
}

/* A trend counts as far as it exceeds its standard error, and doubly, since a transient leaves something in
 * the second half too. Runs that all agree have no interval to spoil. */
static double bias_of(const orr_drift *drift, double margin) {
    orr_figures trend = orr_observed_figures(&drift->trend);
    return margin > 0 ? fabs(ratio_bias(drift)) + fmax(2 * fabs(trend.mean) - orr_figures_ci95(&trend), 0)
                      : 0;
}

/* Both tests leave room for chance, so that one result in thousands is wrongly refused. */
bool orr_drift_is_too_short(const orr_drift *drift, double margin) {
    return correlation_within(drift, margin) > fmax(MOST_FOR_RUNS, 3 / sqrt(drift->serial.pairs)) ||
           bias_of(drift, margin) > MOST_BIAS * margin;
}

/* A long memory also skews the means of runs, which Student's interval does not allow for. */
double orr_drift_widen(const orr_drift *drift, double margin) {
    return (margin + bias_of(drift, margin)) / sqrt(1 - correlation_within(drift, margin));
}

double orr_drift_widen_difference(const orr_drift *drift, const orr_drift *base, double margin) {
    double bias = margin > 0 ? fabs(ratio_bias(drift) - ratio_bias(base)) : 0;
    return (margin + bias) /
           sqrt(1 - fmax(correlation_within(drift, margin), correlation_within(base, margin)));
}

/* One run. */

/* Slices are judged at three lengths, since noise can hide a slow wander from the shortest; the others are
 * few, and are allowed their standard error. A cycle correlates short slices too, but unlike memory it does
 * not add to the variance of long ones. */
double orr_batches_widen(orr_slices run, double margin) {
    run = trimmed(run);
    orr_serial fine = serial_of(run, 0, run.count), middle = serial_of(run, 0, ORR_BATCH_SLICES / 4),
               coarse = serial_of(run, 0, ORR_BATCH_SLICES / 16);
    double growth =
        (coarse.squares / coarse.pairs / (coarse.pairs + 1)) / (fine.squares / fine.pairs / (fine.pairs + 1));
    double correlation = fmax(fmin(correlation_of(fine), growth - 1), 0);
    correlation = fmax(correlation, correlation_of(middle) - 1 / sqrt(middle.pairs));
    correlation = fmax(correlation, correlation_of(coarse) - 1 / sqrt(coarse.pairs));
    return correlation > MOST_FOR_BATCHES ? NAN : margin / (1 - correlation);
}

/* Pilots. */

/* MSER cuts off what stands out from the pilots' noise. What is left of the transient then fades within a few
 * times the memory, which is taken as that of a first-order autoregression. */
double orr_warmup_needed(orr_slices pooled) {
    enum { MEMORIES = 10 };
    double means[ORR_PILOT_SLICES];
    pooled.count = MIN(pooled.count, ORR_PILOT_SLICES);
    for (size_t i = 0; i < pooled.count; i++) /* single precision hides the rounding of the totals */
        means[i] = (float)orr_slices_mean(pooled, i, i + 1);
    size_t cut = orr_mser_cut(means, pooled.count);
    double correlation = correlation_of(serial_of(trimmed(pooled), cut, pooled.count));
    return (double)cut + MEMORIES * (1 + correlation) / (2 * (1 - correlation));
}

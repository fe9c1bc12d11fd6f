/* The code of pairs.h for one WIDTH. */
#if WIDTH == 1 && !defined(__clang__) /* See ORR_FEWEST_IN_VECTORS. Older versions forget the command line.  \
                                       */
#pragma GCC optimize("no-tree-vectorize", "fp-contract=off")
#endif

#include "ode/methods/pairs.h"

#include "ode/methods/formulas.h"

typedef VECTOR unaligned __attribute__((aligned(sizeof(double)), may_alias));

/* Curves. As many as a vector holds fill as many vectors as a curve has terms. */

enum { HALF = ORR_CURVE_TERMS / 2 };

/* The columns of one half of each vector, in turn. Only Clang finds the instruction by itself. */
UNROLLED VECTOR interleave(VECTOR a, VECTOR b, G_GNUC_UNUSED unsigned half) {
#if WIDTH == 1 || defined(__clang__)
    return COLUMNWISE(AT(column % 2 ? b : a, (half * WIDTH + column) / 2));
#else
    words places;
    EVERY(unsigned i = 0; i < WIDTH; i++)
        places[i] = i % 2 * WIDTH + (half * WIDTH + i) / 2;
    return __builtin_shuffle(a, b, places);
#endif
}

/* Each perfect shuffle of the numbers in the vectors moves the top bit of their index to the bottom. */
UNROLLED void shuffle(VECTOR *c, int times) {
    EVERY(int time = 0; WIDTH > 1 && time < times; time++) {
        VECTOR was[ORR_CURVE_TERMS];
        EVERY(unsigned j = 0; j < ORR_CURVE_TERMS; j++)
            was[j] = c[j];
        EVERY(unsigned j = 0; j < ORR_CURVE_TERMS; j++)
            c[j] = interleave(was[j / 2], was[j / 2 + HALF], j % 2);
    }
}

UNROLLED void load_curves(const orr_curve *curves, VECTOR *c) {
    EVERY(unsigned j = 0; j < ORR_CURVE_TERMS; j++)
        c[j] = ((const unaligned *)curves)[j];
    shuffle(c, __builtin_ctz(WIDTH));
}

/* Stores the first `count`, or all if that is more. */
UNROLLED void store_curves(VECTOR *c, uint32_t count, orr_curve *curves) {
    shuffle(c, __builtin_ctz(ORR_CURVE_TERMS));
    EVERY(unsigned j = 0; j < ORR_CURVE_TERMS; j++)
        if (WIDTH == 1 || j * WIDTH / ORR_CURVE_TERMS < count)
            ((unaligned *)curves)[j] = c[j];
}

/* The last vector overlaps the one before. */
#define EACH_VECTOR(first, count)                                                                            \
    for (uint32_t done = 0, first = 0; done < (count); done += WIDTH, first = MIN(done, (count)-WIDTH))

static void find_values(const orr_curve *curves, uint32_t count, double fraction, double *values) {
    EACH_VECTOR(first, count) {
        VECTOR c[ORR_CURVE_TERMS];
        load_curves(curves + first, c);
        *(unaligned *)&values[first] = curve_at(c, ORR_CURVE_TERMS, SPLAT(fraction));
    }
}

static void find_enclosures(const orr_curve *curves, uint32_t count, orr_interval *enclosures) {
    EACH_VECTOR(first, count) {
        VECTOR c[ORR_CURVE_TERMS], centre, radius;
        load_curves(curves + first, c);
        enclose(c, ORR_CURVE_TERMS, &centre, &radius);
        VECTOR lo = centre - radius, hi = centre + radius;
        EVERY(unsigned i = 0; i < WIDTH; i++)
            enclosures[first + i] = (orr_interval){AT(lo, i), AT(hi, i), isnan(AT(lo, i))};
    }
}

/* Steps. */

/* Each has `length` vectors. The padding stands for variables that rest at 0. */
typedef struct {
    uint32_t size;
    size_t length;
    const VECTOR *y, *absolute;
    VECTOR *points, *weights, *errors, *rates; /* two rows of points, and one of rates for each stage */
} rows;

UNROLLED const VECTOR *pad(const rows *all, VECTOR *row, const double *values, double padding) {
    row[all->length - 1] = SPLAT(padding);
    for (uint32_t i = 0; i < all->size; i++)
        ((double *)row)[i] = values[i];
    return row;
}

UNROLLED rows make_rows(const tableau *pair, orr_trial *trial, uint32_t size) {
    enum { Y, ABSOLUTE, POINTS, WEIGHTS = POINTS + 2, ERRORS, RATES, ROWS = RATES + ORR_MOST_STAGES };
    size_t length = (size + WIDTH - 1) / WIDTH;
    orr_array_reserve(&trial->work->stages, (ROWS * length + 1) * WIDTH);
    VECTOR *at = (VECTOR *)(((uintptr_t)trial->work->stages.at + sizeof *at - 1) / sizeof *at * sizeof *at);
    rows all = {size,
                length,
                .points = at + POINTS * length,
                at + WEIGHTS * length,
                at + ERRORS * length,
                at + RATES * length};
    all.y = WIDTH == 1 ? (const VECTOR *)trial->y : pad(&all, at + Y * length, trial->y, 0);
    all.absolute =
        WIDTH == 1 ? (const VECTOR *)trial->absolute : pad(&all, at + ABSOLUTE * length, trial->absolute, 1);
    pad(&all, all.rates, trial->rates, 0);
    EVERY(unsigned stage = 1; WIDTH > 1 && stage < pair->stages; stage++)
        all.rates[(stage + 1) * length - 1] = SPLAT(0.0);
    return all;
}

UNROLLED void take_stages(const tableau *pair, const orr_trial *trial, const rows *all, unsigned from,
                          unsigned to) {
    EVERY(unsigned stage = from; stage < to; stage++) {
        VECTOR *point = all->points + stage % 2 * all->length, step = SPLAT(trial->step);
        for (size_t i = 0; i < all->length; i++)
            point[i] = stage_point(pair, stage, all->y[i], step, all->rates + i, all->length);
        trial->system->rates(trial->system->data, trial->time + pair->node[stage] * trial->step,
                             (double *)point, (double *)(all->rates + stage * all->length));
    }
}

/* The first vector that has the worst of the errors, given the worst in each column. */
UNROLLED size_t find_worst(const rows *all, VECTOR worst) {
    double error = AT(worst, 0);
    EVERY(unsigned i = 1; i < WIDTH; i++)
        error = isnan(AT(worst, i)) || AT(worst, i) > error ? AT(worst, i) : error;
    size_t first = 0;
    while (!ANY(EITHER(all->errors[first] == error, all->errors[first] != all->errors[first])))
        first++;
    return first;
}

UNROLLED void blame(orr_trial *trial, const rows *all, VECTOR worst) {
    size_t first = WIDTH == 1 ? 0 : find_worst(all, worst) * WIDTH;
    for (size_t i = first; i < (WIDTH == 1 ? all->size : MIN(first + WIDTH, all->size)); i++)
        orr_trial_blame(trial, i, ((const double *)all->errors)[i]);
}

/* The distances are summed in the order of the variables, as a lane sums them. It overwrites the points. */
UNROLLED double estimate_stiffness(const orr_trial *trial, const rows *all) {
    VECTOR *end = all->points, *before = end + all->length, sums[2];
    for (size_t i = 0; i < all->length; i++) {
        VECTOR distances[2] = {SPLAT(0.0), SPLAT(0.0)};
        add_distances(distances, end[i] - before[i], all->weights[i], all->rates + i, all->length);
        end[i] = distances[0];
        before[i] = distances[1];
    }
    double of_points = 0, of_rates = 0;
    for (uint32_t i = 0; i < all->size; i++) {
        of_points += ((const double *)end)[i];
        of_rates += ((const double *)before)[i];
    }
    sums[0] = SPLAT(of_points);
    sums[1] = SPLAT(of_rates);
    return AT(stiffness_of(sums, SPLAT(trial->step)), 0);
}

UNROLLED void try_pair(const tableau *pair, orr_trial *trial, uint32_t size) {
    rows all = make_rows(pair, trial, size);
    take_stages(pair, trial, &all, 1, pair->last + 1);
    VECTOR step = SPLAT(trial->step), rtol = SPLAT(trial->stepper->options.rtol), worst = SPLAT(0.0);
    for (size_t i = 0; i < all.length; i++) {
        all.weights[i] = 1 / tolerance_of(all.absolute[i], rtol, all.y[i], all.points[i]);
        worst =
            worse(worst, all.errors[i] = pair_error(pair, step, all.weights[i], all.rates + i, all.length));
    }
    trial->error = 0;
    blame(trial, &all, worst);
    trial->stiffness = pair == &order_8 ? estimate_stiffness(trial, &all) : 0;
    if (!(trial->error <= 1) && !trial->stepper->options.step)
        return;
    take_stages(pair, trial, &all, pair->last + 1, pair->stages);
    worst = SPLAT(0.0);
    for (size_t i = 0; i < all.length; i++) {
        VECTOR c[ORR_CURVE_TERMS] = {0};
        worst = worse(worst, all.errors[i] = pair_curve(pair, all.y[i], step, all.weights[i], all.rates + i,
                                                        all.length, c));
        store_curves(c, size - i * WIDTH, trial->curves + i * WIDTH);
    }
    blame(trial, &all, worst);
}

static void try_order_4(orr_trial *trial) {
    try_pair(&order_4, trial, trial->size);
}

/* The smallest systems are the commonest, and need no loops. */
static void try_order_8(orr_trial *trial) {
    if (WIDTH == 1 && trial->size == 1)
        try_pair(&order_8, trial, 1);
    else if (WIDTH == 1 && trial->size == 2)
        try_pair(&order_8, trial, 2);
    else if (WIDTH == 1 && trial->size == 3)
        try_pair(&order_8, trial, 3);
    else
        try_pair(&order_8, trial, trial->size);
}

const orr_pairs G_PASTE(orr_pairs_, WIDTH) = {try_order_4, try_order_8, find_values, find_enclosures};

/* The arithmetic of an explicit step, of its control and of a path's statistics, for a VECTOR of any WIDTH.
 * The stepper and the lanes both expand it, which is why a run has the same bits in either. It is pasted into
 * kernels too.
 *
 * `k` points to a variable's rate at the first stage, and those at the others follow `pitch` apart. `c` is a
 * curve, of which the first `terms` count. */
#pragma once

#ifndef WIDTH
#define WIDTH 1
#endif

#include "core/vector.h"
#include "ode/methods/tableaux.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC diagnostic ignored "-Wshadow" /* the macros of vector.h nest */

/* These are inlined and unrolled, so that the tables become code without their zeroes. */
#ifdef ORR_ROLLED
#define UNROLLED static inline
#define EVERY for
#else
#define UNROLLED static inline __attribute__((always_inline))
#define EVERY _Pragma("GCC unroll 32") for
#endif
#define SIZE(x) CALL1(fabs, x)

enum {
    VOTES = 3,        /* steps that must agree before the method changes */
    PATIENCE = 64,    /* short steps between tries of a low order, once it has failed */
    WARY_PERIODS = 8, /* for which steps end on a sampled input's ticks, after it has changed */
    IMPLICIT_WORTH =
        16,    /* steps between cuts, each as long as is plainly stable, that one implicit step is worth */
    LEAP = 16, /* a factor above most_growth */
};
static const double most_growth = 10, most_shrinking = 0.1, safety = 0.82;
static const double low_order_error =
    0.1; /* of the tolerance: such steps are many, and their errors add up */
/* Bounds on the step times the largest eigenvalue. A mode that mattered would keep this below 1. */
static const double stiff_above = 2.5, not_stiff_below = 2;
static const double crawling_step = 1e-6; /* of the time since the last cut */

/* Curves. */

UNROLLED VECTOR curve_at(const VECTOR *c, unsigned terms, VECTOR s) {
    return terms == ORR_CUBIC_TERMS ? ORR_CUBIC_AT(c, s) : ORR_CURVE_AT(c, s);
}

/* Makes the stretch of the given width that begins at `from` a curve of its own. */
UNROLLED void cut_out(VECTOR *c, unsigned terms, VECTOR from, VECTOR width) {
    if (ANY(from != 0))
        EVERY(unsigned low = 0; low + 1 < terms; low++)
            EVERY(unsigned j = terms - 1; j > low; j--)
                c[j - 1] += from * c[j];
    VECTOR power = width;
    EVERY(unsigned j = 1; j < terms; j++) {
        c[j] *= power;
        power *= width;
    }
}

/* A bound on how far it strays from the line between its ends, from the peaks of s - s^j. */
UNROLLED VECTOR bulge_of(const VECTOR *c, unsigned terms) {
    static const double peak[ORR_CURVE_TERMS] = {0, 0, 0.251, 0.386, 0.473, 0.536, 0.583, 0.62};
    VECTOR bulge = SIZE(c[2]) * peak[2];
    EVERY(unsigned j = 3; j < terms; j++)
        bulge += SIZE(c[j]) * peak[j];
    return bulge;
}

/* Gives a centre and a radius that hold all its values, with room for rounding. */
UNROLLED void enclose(const VECTOR *c, unsigned terms, VECTOR *centre, VECTOR *radius) {
    VECTOR half = 0.5 * (curve_at(c, terms, SPLAT(1.0)) - c[0]);
    *centre = c[0] + half;
    *radius = (SIZE(half) + bulge_of(c, terms)) * (1 + 0x1p-20) + 0x1p-40 * SIZE(*centre);
}

UNROLLED void differentiate(const VECTOR *c, unsigned terms, VECTOR *slope) {
    EVERY(unsigned j = 1; j <= terms; j++)
        slope[j - 1] = j < terms ? c[j] * (double)j : SPLAT(0.0);
}

/* Whether its first term cannot be shown to give it its sign throughout. */
UNROLLED MASK may_change_sign(const VECTOR *c, unsigned terms) {
    VECTOR reach = SIZE(c[1]);
    EVERY(unsigned j = 2; j + 1 < terms; j++)
        reach += SIZE(c[j]);
    return reach > SIZE(c[0]);
}

/* Statistics. */

UNROLLED void widen_path(VECTOR *path, VECTOR lo, VECTOR hi, MASK wanted) {
    path[ORR_PATH_MIN] = PICK(BOTH(wanted, lo < path[ORR_PATH_MIN]), lo, path[ORR_PATH_MIN]);
    path[ORR_PATH_MAX] = PICK(BOTH(wanted, hi > path[ORR_PATH_MAX]), hi, path[ORR_PATH_MAX]);
}

/* Takes in an extreme inside a curve that bends only one way, by Newton's method. Returns where that cannot
 * be done. */
UNROLLED MASK add_turn(VECTOR *path, const VECTOR *c, unsigned terms, MASK wanted) {
    VECTOR slope[ORR_CURVE_TERMS], bend[ORR_CURVE_TERMS], change = SPLAT(0.0);
    differentiate(c, terms, slope);
    wanted = BOTH(wanted, may_change_sign(slope, terms));
    if (!ANY(wanted))
        return wanted;
    differentiate(slope, terms, bend);
    VECTOR last = curve_at(slope, terms, SPLAT(1.0)), s = slope[0] / (slope[0] - last);
    MASK wavy = BOTH(wanted, may_change_sign(bend, terms));
    MASK turns = UNLESS(BOTH(wanted, BOTH(s > 0, s < 1)), wavy);
    if (!ANY(turns))
        return wavy;
    for (int i = 0; i < 3; i++)
        s -= change = curve_at(slope, terms, s) / curve_at(bend, terms, s);
    MASK found = BOTH(turns, BOTH(SIZE(change) < 0x1p-16, BOTH(s >= 0, s <= 1)));
    VECTOR value = curve_at(c, terms, s);
    widen_path(path, value, value, found);
    return EITHER(wavy, UNLESS(turns, found));
}

/* Adds a curve that lasted `duration`. The moments are exact but for rounding. Returns where the caller must
 * still search the curve for its extremes. */
UNROLLED MASK add_to_path(VECTOR *path, const VECTOR *c, unsigned terms, VECTOR duration, MASK wanted) {
    VECTOR sum = c[1] * 0.5, squares = c[1] * (c[1] * (1.0 / 3));
    EVERY(unsigned i = 2; i < terms; i++) {
        VECTOR row = c[i] * (1.0 / (2 * i + 1));
        EVERY(unsigned j = 1; j < i; j++)
            row += c[j] * (2.0 / (i + j + 1));
        sum += c[i] * (1.0 / (i + 1));
        squares += c[i] * row;
    }
    VECTOR mean = c[0] + sum, time = path[ORR_PATH_TIME] + duration;
    VECTOR shift = mean - path[ORR_PATH_MEAN], moved = shift * (duration / time);
    squares = path[ORR_PATH_SQUARES] + duration * (squares - sum * sum + shift * (shift - moved));
    wanted = BOTH(wanted, BOTH(duration > 0, mean <= __builtin_inf()));
    path[ORR_PATH_TIME] = PICK(wanted, time, path[ORR_PATH_TIME]);
    path[ORR_PATH_MEAN] = PICK(wanted, path[ORR_PATH_MEAN] + moved, path[ORR_PATH_MEAN]);
    path[ORR_PATH_SQUARES] = PICK(wanted, squares, path[ORR_PATH_SQUARES]);
    path[ORR_PATH_PIECES] = PICK(wanted, path[ORR_PATH_PIECES] + 1, path[ORR_PATH_PIECES]);
    VECTOR last = curve_at(c, terms, SPLAT(1.0)), lo = LOWER(c[0], last), hi = HIGHER(c[0], last);
    VECTOR bulge = bulge_of(c, terms);
    wanted = BOTH(wanted, EITHER(lo - bulge<path[ORR_PATH_MIN], hi + bulge> path[ORR_PATH_MAX]));
    if (!ANY(wanted))
        return wanted;
    widen_path(path, lo, hi, wanted);
    return add_turn(path, c, terms, wanted);
}

/* Errors. Each is in tolerances: `weight` is 1 over the variable's. */

UNROLLED VECTOR raised(VECTOR peak, VECTOR value) {
    return PICK(IS_FINITE(value), HIGHER(SIZE(value), peak), peak);
}

UNROLLED VECTOR tolerance_of(VECTOR absolute, VECTOR rtol, VECTOR a, VECTOR b) {
    return absolute + rtol * HIGHER(SIZE(a), SIZE(b));
}

/* A NaN is the worst. */
UNROLLED VECTOR worse(VECTOR error, VECTOR other) {
    return PICK(other != other, other, HIGHER(other, error));
}

/* Runge-Kutta pairs. */

/* The newest rate comes in last, since all else can be summed while it is awaited. */
UNROLLED VECTOR stage_point(const tableau *pair, unsigned stage, VECTOR y, VECTOR step, const VECTOR *k,
                            size_t pitch) {
    VECTOR sum = pair->weight[stage][0] * k[0];
    EVERY(unsigned j = 1; j + 1 < stage; j++)
        if (pair->weight[stage][j] != 0)
            sum += pair->weight[stage][j] * k[j * pitch];
    return stage == 1 ? y + step * pair->weight[1][0] * k[0]
                      : y + step * sum + step * pair->weight[stage][stage - 1] * k[(stage - 1) * pitch];
}

UNROLLED VECTOR sum_of_changes(const double *weights, unsigned last, const VECTOR *k, size_t pitch) {
    VECTOR sum = weights[last] * (k[last * pitch] - k[0]);
    EVERY(unsigned j = 1; j < last; j++)
        if (weights[j] != 0)
            sum += weights[j] * (k[j * pitch] - k[0]);
    return sum;
}

/* At the step's end. */
UNROLLED VECTOR pair_error(const tableau *pair, VECTOR step, VECTOR weight, const VECTOR *k, size_t pitch) {
    const double huge = 1e100; /* its square is finite */
    VECTOR fine = SIZE(sum_of_changes(pair->error, pair->last, k, pitch) * step * weight);
    if (pair->terms == ORR_CUBIC_TERMS)
        return fine;
    VECTOR rough = SIZE(sum_of_changes(pair->rough_error, pair->last, k, pitch) * step * weight);
    return PICK(BOTH(rough > 1 / huge, fine + rough < huge),
                fine * fine / CALL1(sqrt, fine * fine + 0.01 * rough * rough), fine);
}

/* Returns the error that the curve's last term shows. The estimate above is blind to errors inside the step,
 * and that of order 4 to a rate that is symmetric over it. */
UNROLLED VECTOR pair_curve(const tableau *pair, VECTOR y, VECTOR step, VECTOR weight, const VECTOR *k,
                           size_t pitch, VECTOR *c) {
    VECTOR sum[ORR_CURVE_TERMS];
    bool first = true;
    EVERY(unsigned i = 1; i < pair->stages; i++) {
        if (pair->curve[i][2] == 0)
            continue;
        VECTOR change = step * (k[i * pitch] - k[0]);
        EVERY(unsigned j = 2; j < pair->terms; j++)
            sum[j] = first ? pair->curve[i][j] * change : sum[j] + pair->curve[i][j] * change;
        first = false;
    }
    c[0] = y;
    c[1] = step * k[0];
    EVERY(unsigned j = 2; j < pair->terms; j++)
        c[j] = sum[j];
    return SIZE(c[pair->terms - 1]) * weight * (pair->terms == ORR_CUBIC_TERMS ? 1.0 / 3000 : 1.0 / 500);
}

/* The last two stages of the order-8 pair are both at the step's end. Their distance, and that of their
 * rates, are summed over the variables; the ratio estimates the largest eigenvalue. */
UNROLLED void add_distances(VECTOR distances[2], VECTOR points, VECTOR weight, const VECTOR *k,
                            size_t pitch) {
    distances[0] += SIZE(points) * weight;
    distances[1] += SIZE(k[order_8.last * pitch] - k[(order_8.last - 1) * pitch]) * weight;
}

UNROLLED VECTOR stiffness_of(const VECTOR distances[2], VECTOR step) {
    return PICK(distances[0] > 0, step * distances[1] / distances[0], SPLAT(0.0));
}

/* Fits. `k` has the values at 0 and at each node. */

UNROLLED void fit_curve(const fit *nodes, VECTOR first, const VECTOR *values, size_t pitch, VECTOR *c) {
    c[0] = first;
    EVERY(unsigned j = 1; j < nodes->terms; j++) {
        VECTOR sum = nodes->basis[0][j] * (values[0] - first);
        EVERY(unsigned i = 1; i + 1 < nodes->terms; i++)
            sum += nodes->basis[i][j] * (values[i * pitch] - first);
        c[j] = sum;
    }
}

/* How many points after the first a trace is worked out at. The higher order is checked at one more than it
 * fits. */
UNROLLED unsigned trace_points(const fit *nodes) {
    return nodes->terms - (nodes->terms == ORR_CUBIC_TERMS);
}

UNROLLED double trace_node(const fit *nodes, unsigned point) {
    return point < nodes->terms ? nodes->node[point - 1] : between_nodes;
}

/* Returns its error. That of a cubic is judged by its last terms, which are small over a short step. */
UNROLLED VECTOR trace_curve(const fit *nodes, VECTOR absolute, VECTOR rtol, const VECTOR *k, size_t pitch,
                            VECTOR *c) {
    VECTOR check = k[trace_points(nodes) * pitch];
    fit_curve(nodes, k[0], k + pitch, pitch, c);
    VECTOR error = nodes->terms == ORR_CUBIC_TERMS ? SIZE(c[3]) * (1.0 / 3000) + SIZE(c[2]) * (1.0 / 300000)
                                                   : SIZE(ORR_CURVE_AT(c, between_nodes) - check);
    return error / tolerance_of(absolute, rtol, k[0], check);
}

/* Step control. */

UNROLLED VECTOR shortest_step(VECTOR now) {
    return HIGHER(0x1p-49 * SIZE(now), SPLAT(1 / ORR_END_OF_TIME));
}

/* Where a step from `now` must end at the latest. After a cut, another is likely on the next tick of a
 * sampled input, which has the bits that the plant gives it; or else as soon as the last two came. */
UNROLLED VECTOR latest_end(VECTOR now, VECTOR cut_at, const VECTOR life[2], VECTOR max_step, VECTOR period,
                           double dt) {
    VECTOR shortest = shortest_step(now), end = now + HIGHER(max_step, shortest);
    MASK wary = now - cut_at < WARY_PERIODS * period * dt,
         fresh = BOTH(BOTH(now == cut_at, life[1] > 0), period == 0);
    if (ANY(wary)) {
        VECTOR turn = CALL1(rint, now * (1 / (period * dt))), nearest = turn * period * dt;
        end = PICK(wary, LOWER(PICK(nearest > now, nearest, (turn + 1) * period * dt), end), end);
    }
    if (ANY(fresh))
        end = PICK(fresh, LOWER(now + HIGHER(1.125 * HIGHER(life[0], life[1]), shortest), end), end);
    return end;
}

UNROLLED MASK cuts_keep_coming(VECTOR since_cut, const VECTOR life[2]) {
    return BOTH(life[1] > 0, since_cut < HIGHER(life[0], life[1]));
}

/* A step's stiffness, as it counts for the choice of method. An implicit step costs as much as several
 * explicit ones, and none outlasts a cut. So while cuts keep coming, as from a sampled controller, stiffness
 * counts in full only if it forces many steps between two of them. */
UNROLLED VECTOR stiffness_to_vote_on(VECTOR stiffness, VECTOR step, VECTOR since_cut, const VECTOR life[2]) {
    VECTOR span = HIGHER(life[0], life[1]);
    return PICK(cuts_keep_coming(since_cut, life),
                stiffness * LOWER(span / (IMPLICIT_WORTH * step), SPLAT(1.0)), stiffness);
}

/* `life` has the last two spans between cuts. */
UNROLLED void note_cut(VECTOR life[2], VECTOR *cut_at, VECTOR now, MASK wanted) {
    wanted = BOTH(wanted, now > *cut_at);
    life[1] = PICK(wanted, life[0], life[1]);
    life[0] = PICK(wanted, now - *cut_at, life[0]);
    *cut_at = PICK(wanted, now, *cut_at);
}

/* Whether a step is much longer than all since the last cut, so that its length was learnt from other rates.
 */
UNROLLED MASK is_bold(VECTOR step, VECTOR now, VECTOR cut_at) {
    return step > LEAP * (now - cut_at);
}

/* Whether a curve ends far beyond any size that its variable has had, and not along its first slope. Its
 * tolerance, which goes by that end, would then hide all that happens early in the step. */
UNROLLED MASK leaps(const VECTOR *c, unsigned terms, VECTOR by_slope, VECTOR peak) {
    VECTOR end = SIZE(curve_at(c, terms, SPLAT(1.0))), slope = SIZE(by_slope);
    MASK far = end > LEAP * peak + ORR_DUST;
    return ANY(far) ? BOTH(far, EITHER(end > LEAP * slope, slope > LEAP * end)) : far;
}

/* A variable that has decayed to dust becomes 0, before errors can give it either sign. */
UNROLLED VECTOR without_dust(VECTOR value, VECTOR peak) {
    return PICK(BOTH(SIZE(value) < ORR_DUST, peak >= ORR_DUST), SPLAT(0.0), value);
}

/* To within 7 %, which is enough to choose a step: the bits of a double are nearly its logarithm. */
UNROLLED VECTOR eighth_root(VECTOR x) {
    return OF_BITS((BITS(x) >> 3) + 0x3ff0000000000000U / 8 * 7);
}

/* For an error that is finite. */
UNROLLED VECTOR growth_for(VECTOR error) {
    return LOWER(HIGHER(safety / eighth_root(error), SPLAT(most_shrinking)), SPLAT(most_growth));
}

/* Cuts may keep a stiff system explicit, and a step's error shows only too late that it is unstable. So past
 * the pair's limit, which is but roughly known, such steps grow slowly. */
UNROLLED VECTOR stable_growth(VECTOR growth, VECTOR stiffness, VECTOR since_cut, const VECTOR life[2]) {
    const double stable_below = 5.5, cautious = 1.05;
    MASK unstable = BOTH(growth * stiffness > stable_below, cuts_keep_coming(since_cut, life));
    if (__builtin_expect(!ANY(unstable), 1))
        return growth;
    return PICK(unstable, LOWER(HIGHER(stable_below / stiffness, SPLAT(cautious)), growth), growth);
}

/* The natural step after one that was accepted. One that was held back says little, unless its error was
 * large. */
UNROLLED VECTOR next_natural(VECTOR natural, VECTOR next, VECTOR growth, MASK held_back) {
    return PICK(UNLESS(held_back, EITHER(growth<most_growth, next> natural)), natural,
                LOWER(next, SPLAT(ORR_END_OF_TIME)));
}

/* A cut that sets off a fast transient, as a controller's move does, needs a shorter step than the one before
 * it, and the next cut is likely to do the same. So where the first step after a cut was `curbed`, by a
 * rejection or by the last opening, the step that it allows is kept for the next. One that proves far too
 * short is forgotten. */
UNROLLED VECTOR next_opening(VECTOR natural, VECTOR growth, MASK curbed) {
    const double far_too_short = 3;
    return PICK(BOTH(curbed, growth < far_too_short), natural, SPLAT(0.0));
}

UNROLLED VECTOR natural_after_cut(VECTOR natural, VECTOR opening) {
    return PICK(opening > 0, LOWER(opening, natural), natural);
}

/* Noise shortens steps little by little, with few rejections. */
UNROLLED MASK has_dwindled(VECTOR step, VECTOR longest) {
    return 8 * step < longest;
}

UNROLLED VECTOR votes_after(VECTOR votes, MASK for_change) {
    return PICK(for_change, votes + 1, HIGHER(votes - 1, SPLAT(0.0)));
}

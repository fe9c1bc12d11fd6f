/* The short cut: pseudo-transient continuation (Kelley and Keyes, 1998).
 *
 * Each state moves at the rate of its change per turn, and each dead time becomes a lag that holds as much.
 * That system has the plant's rest points and conserves the same sums. Linearly implicit steps follow it,
 * stable however fast its inner loops are, and lengthen until they are Newton steps.
 *
 * Euler steps damp every swing, so they only survey the way. It is then traced again with steps of second
 * order and true dead times and holds, which keep the overshoots that trip a latch, cross into another basin
 * or end in a limit cycle. The trace errs on the lively side, so that the true way lies between the two. */
#include "environments/steady/relaxation.h"

/* Ticks. What still moves much after them never stops; what moves little may be dying away like 1 / t. */
#define HORIZON 1e13
#define SHORTEST_STEP 1e-12
#define PACE 0.5 /* the longest step, as a share of the time gone, while things still move much */

/* Linear steps in a row, and turns among them, that stand for a whole swing. */
enum { LINEAR_STEPS = 100, LINEAR_TURNS = 3 };
/* So many swings that are far from linear may be the edge of a limit cycle. */
enum { DOUBTFUL_SWINGS = 3 };

/* A missing reading has no lag: it comes out of a line as it goes in. */
static bool pass_missing_readings(orr_relaxation *r) {
    bool passed = false;
    for (uint32_t i = r->s->part.first; i < r->s->part.states; i++) {
        if (r->nodes[i].kind != ORR_NODE_TAP || isfinite(orr_row_of(r, i)[0]))
            continue;
        double entering = r->slots[orr_node_reads(r->s->network, &r->nodes[i])[0]];
        passed |= isfinite(entering) || isfinite(r->slots[i]);
        r->slots[i] = entering;
    }
    return passed;
}

static void start(orr_relaxation *r) {
    orr_settler *s = r->s;
    ORR_EACH_NODE(i, s->part) {
        orr_course *c = orr_course_of(r, i);
        *c = r->tracing ? (orr_course){.lo = c->lo, .hi = c->hi, .end = r->slots[i]}
                        : (orr_course){.lo = INFINITY, .hi = -INFINITY};
        c->start = c->extreme = r->slots[i] = s->stepped.slots[i];
    }
    orr_transits_load(r);
    orr_transits_pool(r);
    orr_relaxation_evaluate(r);
}

static void update_scales(orr_relaxation *r) {
    orr_settler *s = r->s;
    double largest = DBL_MIN;
    ORR_EACH_NODE(i, s->part) {
        double magnitude = isfinite(r->slots[i]) ? fabs(r->slots[i]) : 0;
        s->peak[i] = MAX(s->peak[i], magnitude);
        s->scale[i] = MAX(magnitude, 1e-3 * s->peak[i]);
        largest = MAX(largest, s->scale[i]);
        orr_course *c = orr_course_of(r, i);
        c->lo = MIN(r->slots[i], c->lo);
        c->hi = MAX(r->slots[i], c->hi);
    }
    ORR_EACH_NODE(i, s->part)
        s->scale[i] = MAX(s->scale[i], 1e-4 * largest);
}

/* A small node borrows its scale from the largest of the part. At rest, that is cut down to what can reach
 * it, or where its terms cancel, to what keeps their rounding from counting as a change. */
static void narrow_scales(const orr_relaxation *r) {
    orr_settler *s = r->s;
    for (uint32_t row = 0; row < r->all.count; row++) {
        uint32_t i = r->all.nodes[row];
        const double *slopes = orr_row_of(r, i) + 1;
        bool is_state = r->nodes[i].kind >= ORR_NODE_STATE;
        double reach = 0, largest = 0;
        for (uint32_t k = is_state; k < r->nodes[i].reads.count; k++) {
            uint32_t read = orr_node_reads(s->network, &r->nodes[i])[k];
            reach += fabs(slopes[k]) * (read >= s->part.first ? s->scale[read] : fabs(r->slots[read]));
            largest = fmax(largest, fabs(r->slots[read]));
        }
        reach /= orr_node_moves(&r->nodes[i]) ? fabs(slopes[0]) : 1;
        double own = fmax(fabs(r->slots[i]), 1e-3 * s->peak[i]);
        if (reach < s->scale[i] && s->peak[i] > 0)
            s->scale[i] = fmax(own, reach < own / 2 ? fmin(s->scale[i], 1e-4 * largest) : reach);
    }
}

/* A tick, or less where a continuous variable is faster. */
static double first_step(const orr_relaxation *r) {
    double fastest = 1;
    for (uint32_t i = r->s->part.continuous; i < r->s->part.end; i++)
        for (uint32_t k = 1; k <= r->nodes[i].reads.count; k++)
            fastest = fmax(fastest, 4 * fabs(orr_row_of(r, i)[k]));
    return fmax(1 / fastest, SHORTEST_STEP);
}

static bool has_blown_up(const orr_relaxation *r) {
    for (uint32_t i = r->s->part.states; i < r->s->part.end; i++)
        if (fabs(r->slots[i]) > 1e100)
            return true;
    return false;
}

static bool has_missing_rate(const orr_relaxation *r) {
    for (uint32_t i = r->s->part.continuous; i < r->s->part.end; i++)
        if (!isfinite(orr_row_of(r, i)[0]))
            return true;
    return false;
}

/* Past the horizon, steps must die away at least like the fourth root of the time. */
static bool is_running_away(const orr_relaxation *r, double time, double movement) {
    return has_blown_up(r) || has_missing_rate(r) ||
           (time > HORIZON && movement > 0.1 * sqrt(sqrt(HORIZON / time)));
}

/* Nothing moves but by rounding; or past the horizon, what does has died away as far as it will. */
static bool has_ended(bool moving, double time, double movement, double earlier) {
    return !moving || (time > HORIZON && movement < (movement < earlier ? 1e-11 : 1e-8));
}

/* The largest change that is left, relative to the terms that it is the sum of. */
static double imbalance(const orr_relaxation *r) {
    double largest = 0;
    ORR_EACH_NODE(i, r->s->part)
        if (orr_node_moves(&r->nodes[i]) && isfinite(orr_row_of(r, i)[0]))
            largest = fmax(largest, fabs(orr_row_of(r, i)[0]) / orr_course_of(r, i)->size);
    return largest;
}

static double longest_step(const orr_relaxation *r, double ticks, double time, orr_stride taken) {
    if (r->tracing)
        return ticks * fmax(0.5, sqrt(r->bend / taken.bend));
    return taken.movement > 1e-3 ? PACE * time : time;
}

/* Whether the node's slopes here foresee the survey's end, which they do not while it is at a limit. */
static bool foresees_end(const orr_relaxation *r, uint32_t i) {
    const double *row = orr_row_of(r, i);
    double miss = row[0] - (orr_node_moves(&r->nodes[i]) ? 0 : orr_course_of(r, i)->end), terms = fabs(miss);
    for (uint32_t k = 0; k < r->nodes[i].reads.count; k++) {
        uint32_t read = orr_node_reads(r->s->network, &r->nodes[i])[k];
        double term =
            read < r->s->part.first ? 0 : row[k + 1] * (orr_course_of(r, read)->end - r->slots[read]);
        miss += term;
        terms += fabs(term);
    }
    return !(fabs(miss) > 1e-2 * terms + 1e-9 * orr_course_of(r, i)->size);
}

/* Whether all that is left is a linear swing about the rest point. Linear steps alone do not show that: a
 * ramp along a limit is linear too, and so is the first part of a swing that will reach one. */
static bool swings_linearly(const orr_relaxation *r) {
    if (r->linear_steps < LINEAR_STEPS)
        return false;
    ORR_EACH_NODE(i, r->s->part) {
        const orr_course *c = orr_course_of(r, i);
        bool is_on_its_way =
            r->nodes[i].kind >= ORR_NODE_STATE && c->turns < LINEAR_TURNS &&
            fabs(c->step) + fabs(r->slots[i] - c->end) > 1e-2 * (c->hi - c->lo) + 1e-9 * r->s->scale[i];
        if (is_on_its_way || (r->nodes[i].kind != ORR_NODE_TAP && !foresees_end(r, i)))
            return false;
    }
    return true;
}

static bool ends_as_surveyed(const orr_relaxation *r) {
    ORR_EACH_NODE(i, r->s->part) {
        double end = orr_course_of(r, i)->end;
        if (fabs(r->slots[i] - end) > 1e-3 * r->s->scale[i] || isnan(r->slots[i]) != isnan(end))
            return false;
    }
    return true;
}

/* Traces for at most that many steps, and until the time that the survey took. */
static orr_heading follow(orr_relaxation *r, uint32_t most_traced, double surveyed) {
    r->tracing = most_traced > 0;
    r->linear_steps = 0;
    start(r);
    orr_heading heading = {ORR_HEADING_UNKNOWN};
    double shortest = first_step(r), ticks = shortest, time = 0, earlier = 0;
    uint32_t traced = 0;
    for (uint32_t trials = 1000 + 2 * r->all.count;
         trials > 0 && ticks >= SHORTEST_STEP && !orr_settler_is_halted(r->s); trials -= !r->tracing) {
        if (r->tracing && (heading.traced || ++traced >= most_traced)) {
            r->tracing = false;
            orr_transits_pool(r);
            orr_relaxation_evaluate(r);
        }
        if (pass_missing_readings(r)) {
            orr_relaxation_evaluate(r);
            continue;
        }
        update_scales(r);
        bool moving = orr_stride_begin(r);
        if (is_running_away(r, time, heading.residual))
            return (orr_heading){ORR_HEADING_AWAY};
        bool is_borne_out = heading.traced && ends_as_surveyed(r);
        if (is_borne_out || (!r->tracing && has_ended(moving, time, heading.residual, earlier))) {
            heading.kind = ORR_HEADING_REST;
            heading.residual = moving ? heading.residual : imbalance(r);
            break;
        }
        if (!orr_stride_try(r, ticks)) {
            ticks /= 3;
            r->linear_steps = 0;
            continue;
        }
        orr_stride taken = orr_stride_review(r, ticks);
        time += ticks;
        earlier = heading.residual;
        heading.residual = taken.movement;
        heading.ticks = taken.movement > 1e-6 ? time : heading.ticks;
        if (r->tracing) {
            orr_transits_move(r, ticks);
            heading.doubtful |= taken.bent_swings >= DOUBTFUL_SWINGS;
            heading.traced =
                swings_linearly(r) || (time >= surveyed && ticks > time / 8 && taken.movement <= 1e-4);
        }
        ticks = fmin(2 * ticks, fmax(shortest, longest_step(r, ticks, time, taken)));
    }
    return heading;
}

/* Whether the node's value jumps, while it is flat in its k-th read on both sides of `middle`. */
static bool jumps_near(const orr_relaxation *r, uint32_t i, uint32_t k, double middle, double margin) {
    double *read = &r->slots[orr_node_reads(r->s->network, &r->nodes[i])[k]], kept = *read, values[2];
    bool flat = true;
    for (int side = 0; side < 2 && flat; side++) {
        *read = side ? middle + margin : middle - margin;
        values[side] = orr_node_linearise(r->s, i, r->slots);
        flat = orr_row_of(r, i)[k + 1] == 0;
    }
    *read = kept;
    return flat && fabs(values[1] - values[0]) > 1e-3 * r->s->scale[i];
}

/* Whether an overshoot came within the trace's error of a switch. Spoils `linear`. */
static bool grazes_switch(const orr_relaxation *r, uint32_t i) {
    const orr_steady_node *node = &r->nodes[i];
    for (uint32_t k = orr_node_moves(node); k < node->reads.count && node->kind != ORR_NODE_TAP; k++) {
        uint32_t read = orr_node_reads(r->s->network, node)[k];
        const orr_course *c = read >= r->s->part.first ? orr_course_of(r, read) : NULL;
        for (int side = 0; c && side < 2; side++) {
            double peak = side ? c->hi : c->lo, margin = 0.1 * (c->hi - c->lo);
            if (peak != c->start && fabs(peak - c->end) > margin / 300 && jumps_near(r, i, k, peak, margin))
                return true;
        }
    }
    return false;
}

/* Unless a fine trace ends elsewhere, the survey's end stands, since only that keeps conserved sums exactly.
 */
static orr_heading trace(orr_relaxation *r, uint32_t most_traced, orr_heading survey) {
    double *peak = r->s->peak + r->s->part.first;
    g_autofree double *surveyed_peak = g_memdup2(peak, r->all.count * sizeof *peak);
    orr_heading heading = follow(r, most_traced, survey.ticks);
    heading.ticks = heading.traced ? MAX(heading.ticks, survey.ticks) : survey.ticks;
    bool agrees = heading.kind == ORR_HEADING_REST && ends_as_surveyed(r), is_fine = r->liveliness == 0;
    if (is_fine && !agrees && heading.kind != ORR_HEADING_UNKNOWN)
        return heading;
    heading.residual = survey.residual;
    if (!agrees) {
        heading = survey;
        memcpy(peak, surveyed_peak, r->all.count * sizeof *peak);
    }
    ORR_EACH_NODE(i, r->s->part)
        r->slots[i] = orr_course_of(r, i)->end;
    update_scales(r);
    ORR_EACH_NODE(i, r->s->part)
        heading.doubtful = heading.doubtful || !agrees || grazes_switch(r, i);
    orr_relaxation_evaluate(r);
    return heading;
}

orr_heading orr_part_relax(orr_settler *s, uint32_t most_traced, bool fine) {
    uint32_t count = s->part.end - s->part.first;
    g_autofree orr_course *courses = g_new0(orr_course, count);
    g_autofree orr_transit *transits = g_new0(orr_transit, count);
    orr_relaxation r = {s,
                        s->network->nodes.at,
                        {s->network->by_loop.at + s->part.first, count},
                        s->trial.slots,
                        courses,
                        transits,
                        fine ? 1e-4 : 1e-2,
                        fine ? 0 : 0.1};
    double *peak = s->peak + s->part.first;
    g_autofree double *earlier_peak = g_memdup2(peak, count * sizeof *peak);
    orr_heading heading = follow(&r, 0, 0);
    if (heading.kind == ORR_HEADING_REST && most_traced > 0)
        heading = trace(&r, most_traced, heading);
    if (heading.kind == ORR_HEADING_REST)
        narrow_scales(&r);
    else /* beside the sizes of a runaway, any later swing would pass for rest */
        memcpy(peak, earlier_peak, count * sizeof *peak);
    for (uint32_t k = 0; k < count; k++)
        g_free(transits[k].parcels.at);
    return heading;
}

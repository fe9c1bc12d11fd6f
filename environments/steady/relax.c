/* The short cut: pseudo-transient continuation (Kelley and Keyes, 1998).
 *
 * Each state moves at the rate of its change per turn, and each dead time becomes a lag that holds as much.
 * That system has the plant's rest points and conserves the same sums. Linearly implicit Euler steps follow
 * it, stable however fast its inner loops are, and lengthen until they are Newton steps. */
#include "environments/steady/settler.h"

#include <float.h>

/* Ticks. What still moves much after them never stops; what moves little may be dying away like 1 / t. */
#define HORIZON 1e13
#define SHORTEST_STEP 1e-12
#define PACE 0.25 /* the longest step, as a share of the time gone, while things still move much */
/* A change is rounding if it is this small beside the terms that it came from. An integrator outside any
 * loop also collects the rounding of everything upstream. */
#define ROUNDING (16 * DBL_EPSILON)
#define BALANCE 1e-12

typedef struct {
    orr_settler *s;
    const orr_steady_node *nodes;
    orr_unknowns all;
    double *slots;
    /* The part's share of arrays by node, so to be indexed from its first. */
    double *before; /* the slots before the step in hand */
    double *step;
    double *change; /* per turn, before the step, without what is rounding */
    double *size;   /* of the terms that a value or a change came from */
    bool *balanced;
} relaxation;

static double *row_of(const relaxation *r, uint32_t i) {
    return r->s->linear + r->nodes[i].reads.first;
}

static void evaluate(relaxation *r) {
    orr_settler *s = r->s;
    ORR_EACH_NODE(i, s->part)
        if (!orr_node_moves(&r->nodes[i]))
            r->slots[i] = orr_node_linearise(s, i, r->slots, s->linear);
    ORR_EACH_NODE(i, s->part)
        if (orr_node_moves(&r->nodes[i]))
            orr_node_linearise(s, i, r->slots, s->linear);
    orr_settler_count(s);
}

/* A missing reading has no lag: it comes out of a line as it goes in. */
static bool pass_missing_readings(relaxation *r) {
    bool passed = false;
    for (uint32_t i = r->s->part.first; i < r->s->part.states; i++) {
        if (r->nodes[i].kind != ORR_NODE_TAP || isfinite(row_of(r, i)[0]))
            continue;
        double entering = r->slots[orr_node_reads(r->s->network, &r->nodes[i])[0]];
        passed |= isfinite(entering) || isfinite(r->slots[i]);
        r->slots[i] = entering;
    }
    return passed;
}

static void start(relaxation *r) {
    orr_settler *s = r->s;
    ORR_EACH_NODE(i, s->part)
        r->slots[i] = s->stepped.slots[i];
    for (uint32_t i = s->part.first; i < s->part.states; i++) {
        if (r->nodes[i].kind != ORR_NODE_TAP)
            continue;
        uint32_t age = orr_tap_age(s, &r->nodes[i], r->slots);
        double newest = *orr_line_at(&s->stepped, r->nodes[i].index, 1), offsets = 0;
        for (uint32_t k = 2; k <= age; k++)
            offsets += *orr_line_at(&s->stepped, r->nodes[i].index, k) - newest;
        r->slots[i] = newest + offsets / age;
    }
    evaluate(r);
}

static void update_scales(relaxation *r) {
    orr_settler *s = r->s;
    double largest = DBL_MIN;
    ORR_EACH_NODE(i, s->part) {
        double magnitude = isfinite(r->slots[i]) ? fabs(r->slots[i]) : 0;
        s->peak[i] = MAX(s->peak[i], magnitude);
        s->scale[i] = MAX(magnitude, 1e-3 * s->peak[i]);
        largest = MAX(largest, s->scale[i]);
    }
    ORR_EACH_NODE(i, s->part)
        s->scale[i] = MAX(s->scale[i], 1e-4 * largest);
}

static double size_of_terms(const relaxation *r, uint32_t i) {
    const orr_settler *s = r->s;
    double size = 0;
    for (uint32_t k = 0; k < r->nodes[i].reads.count; k++) {
        uint32_t read = orr_node_reads(s->network, &r->nodes[i])[k];
        double slope = fabs(row_of(r, i)[k + 1]);
        if (slope == 0 || !isfinite(r->slots[read]))
            continue;
        bool computed = read >= s->part.first && !orr_node_moves(&r->nodes[read]);
        double terms = computed ? r->size[read - s->part.first] : 1e-9 * s->peak[read];
        size += slope * MAX(fabs(r->slots[read]), terms);
    }
    return size;
}

/* Takes the changes in hand for the next step. Returns whether any is more than rounding. */
static bool take_changes(relaxation *r) {
    orr_part part = r->s->part;
    bool moving = false;
    ORR_EACH_NODE(i, part)
        if (!orr_node_moves(&r->nodes[i]))
            r->size[i - part.first] = size_of_terms(r, i);
    ORR_EACH_NODE(i, part) {
        uint32_t k = i - part.first;
        const double *row = row_of(r, i);
        r->before[k] = r->slots[i];
        r->change[k] = 0;
        if (!orr_node_moves(&r->nodes[i]) || !isfinite(row[0]))
            continue;
        r->size[k] = size_of_terms(r, i);
        bool integrates = r->nodes[i].alone && row[1] == 0;
        r->balanced[k] = integrates && fabs(row[0]) <= BALANCE * r->size[k];
        if (integrates || fabs(row[0]) > ROUNDING * r->size[k])
            r->change[k] = row[0];
        moving |= r->change[k] != 0 && !r->balanced[k];
    }
    return moving;
}

/* False also if the step would leap to a rest point that the plant moves away from, which shows as a
 * negative determinant. */
static bool find_step(relaxation *r, double ticks) {
    orr_settler *s = r->s;
    if (!orr_settler_factor(s, r->all, s->linear, ticks) || creal(s->lu.mantissa) < 0)
        return false;
    for (uint32_t row = 0; row < r->all.count; row++)
        s->right[row] = r->change[r->all.nodes[row] - s->part.first];
    orr_sparse_solve(&s->lu, s->right, s->solution);
    ORR_EACH_NODE(i, s->part) {
        uint32_t k = i - s->part.first;
        r->step[k] = s->solution[s->position[i]];
        if (r->balanced[k] && fabs(r->step[k]) <= BALANCE * r->size[k] * ticks / r->nodes[i].turn.period)
            r->step[k] = 0;
    }
    return true;
}

/* Whether the step just taken is near to the implicit Euler step that it stands for: that is, whether a
 * Newton correction to it would be small. */
static bool is_nearly_linear(relaxation *r, double ticks) {
    orr_settler *s = r->s;
    for (uint32_t row = 0; row < r->all.count; row++) {
        uint32_t i = r->all.nodes[row], k = i - s->part.first;
        double change = row_of(r, i)[0];
        if (r->nodes[i].kind == ORR_NODE_CONTINUOUS && !isfinite(change))
            return false;
        bool counts = orr_node_moves(&r->nodes[i]) && isfinite(change) && fabs(change) > BALANCE * r->size[k];
        s->right[row] = counts ? change - r->step[k] * r->nodes[i].turn.period / ticks : 0;
    }
    orr_sparse_solve(&s->lu, s->right, s->solution);
    ORR_EACH_NODE(i, s->part) {
        double allowed = 0.25 * fabs(r->step[i - s->part.first]) + 0.02 * s->scale[i];
        if (orr_node_moves(&r->nodes[i]) && !(fabs(s->solution[s->position[i]]) <= allowed))
            return false;
    }
    return true;
}

/* The relative size of the step, or NaN if it was too long and has been undone. */
static double try_step(relaxation *r, double ticks) {
    orr_settler *s = r->s;
    if (!find_step(r, ticks))
        return NAN;
    double movement = 0;
    ORR_EACH_NODE(i, s->part)
        if (orr_node_moves(&r->nodes[i])) {
            r->slots[i] += r->step[i - s->part.first];
            movement = MAX(movement, fabs(r->step[i - s->part.first]) / s->scale[i]);
        }
    evaluate(r);
    if (is_nearly_linear(r, ticks))
        return movement;
    ORR_EACH_NODE(i, s->part)
        r->slots[i] = r->before[i - s->part.first];
    evaluate(r);
    return NAN;
}

/* A tick, or less where a continuous variable is faster. */
static double first_step(const relaxation *r) {
    double fastest = 1;
    for (uint32_t i = r->s->part.continuous; i < r->s->part.end; i++)
        for (uint32_t k = 1; k <= r->nodes[i].reads.count; k++)
            fastest = fmax(fastest, 4 * fabs(row_of(r, i)[k]));
    return fmax(1 / fastest, SHORTEST_STEP);
}

static bool has_blown_up(const relaxation *r) {
    for (uint32_t i = r->s->part.states; i < r->s->part.end; i++)
        if (fabs(r->slots[i]) > 1e100)
            return true;
    return false;
}

static bool has_missing_rate(const relaxation *r) {
    for (uint32_t i = r->s->part.continuous; i < r->s->part.end; i++)
        if (!isfinite(row_of(r, i)[0]))
            return true;
    return false;
}

static orr_heading follow(relaxation *r) {
    orr_heading heading = {ORR_HEADING_UNKNOWN};
    double shortest = first_step(r), ticks = shortest, time = 0;
    for (uint32_t trials = 1000 + 2 * r->all.count; trials > 0 && ticks >= SHORTEST_STEP; trials--) {
        if (pass_missing_readings(r)) {
            evaluate(r);
            continue;
        }
        update_scales(r);
        bool moving = take_changes(r), late = time > HORIZON;
        if (has_blown_up(r) || has_missing_rate(r) || (late && heading.residual > 1e-4) ||
            time > 1e5 * HORIZON)
            return (orr_heading){ORR_HEADING_AWAY};
        if (!moving || (late && heading.residual < 1e-8))
            return (orr_heading){ORR_HEADING_REST, heading.ticks, moving ? heading.residual : ROUNDING};
        double movement = try_step(r, ticks);
        if (isnan(movement)) {
            ticks /= 3;
            continue;
        }
        time += ticks;
        heading.residual = movement;
        heading.ticks = movement > 1e-6 ? time : heading.ticks;
        ticks = fmin(2 * ticks, fmax(shortest, movement > 1e-3 ? PACE * time : time));
    }
    return heading;
}

orr_heading orr_part_relax(orr_settler *s) {
    size_t count = s->part.end - s->part.first;
    g_autofree double *arrays = g_new0(double, 4 * count);
    g_autofree bool *balanced = g_new0(bool, count);
    relaxation r = {s,
                    s->network->nodes.at,
                    {s->network->by_loop.at + s->part.first, (uint32_t)count},
                    s->trial.slots,
                    arrays,
                    arrays + count,
                    arrays + 2 * count,
                    arrays + 3 * count,
                    balanced};
    start(&r);
    return follow(&r);
}

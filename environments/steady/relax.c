/* The short cut: pseudo-transient continuation (Kelley and Keyes, 1998).
 *
 * Each state moves at the rate of its change per turn, and each dead time becomes a lag that holds as much.
 * That system has the plant's rest points and conserves the same sums. Linearly implicit steps follow it,
 * stable however fast its inner loops are, and lengthen until they are Newton steps.
 *
 * Euler steps damp every swing, so they only survey the way. It is then traced again with steps of second
 * order and true dead times and holds, which keep the overshoots that trip a latch, cross into another basin or end in a limit cycle. */
#include "environments/steady/settler.h"
#include "environments/steady/transit.h"

#include <float.h>

/* Ticks. What still moves much after them never stops; what moves little may be dying away like 1 / t. */
#define HORIZON 1e13
#define SHORTEST_STEP 1e-12
#define PACE 0.25 /* the longest step, as a share of the time gone, while things still move much */
/* A change is rounding if it is this small beside the terms that it came from. An integrator outside any
 * loop also collects the rounding of everything upstream. */
#define ROUNDING (16 * DBL_EPSILON)
#define BALANCE 1e-12

/* After this many steps in a row that were linear, the plant is taken to be so over its whole swing. */
enum { LINEAR_STEPS = 100 };

typedef struct {
    double before;    /* the value before the step in hand */
    double change;    /* per turn, before the step, without what is rounding */
    double slope; /* of that against its own value, for a state */
    double size;      /* of the terms that the value or the change came from */
    double step;      /* for a signal, as its slopes foresee it */
    double foreseen;  /* the change after the step, likewise */
    double weight;    /* where in the step others see it: 1 is the end */
    double velocity;  /* per tick, over the last step */
    double lo, hi;    /* its range so far */
    int reversals;    /* of its velocity, in a row */
    int overshoots;   /* of a kink; each halves the error that it is allowed */
    bool balanced;
    /* For a node in transit: the value that goes in at the start of the step and over it, and the ticks that come
     * out, or 0. */
    double input, entering, leaving;
} course;

typedef struct {
    orr_settler *s;
    const orr_steady_node *nodes;
    orr_unknowns all;
    double *slots;
    course *courses; /* of the part's nodes */
    orr_transit *transits; /* likewise */
    double bend; /* the most that a traced step may */
    bool tracing;
    int linear_steps; /* in a row */
} relaxation;

static course *course_of(const relaxation *r, uint32_t i) {
    return &r->courses[i - r->s->part.first];
}

static double *row_of(const relaxation *r, uint32_t i) {
    return r->s->linear + r->nodes[i].reads.first;
}

/* While tracing, a tap is delayed by its age, and a held signal by its staleness. */
static bool is_in_transit(const relaxation *r, uint32_t i) {
    return r->tracing && (r->nodes[i].kind == ORR_NODE_TAP || r->nodes[i].staleness > 0) &&
           isfinite(row_of(r, i)[0] + r->slots[i]);
}

static void evaluate(relaxation *r) {
    orr_settler *s = r->s;
    ORR_EACH_NODE(i, s->part)
        if (!orr_node_moves(&r->nodes[i])) {
            double value = orr_node_linearise(s, i, r->slots);
            r->slots[i] = is_in_transit(r, i) ? r->slots[i] : value;
        }
    ORR_EACH_NODE(i, s->part)
        if (orr_node_moves(&r->nodes[i]))
            orr_node_linearise(s, i, r->slots);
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

/* Dead times. */

static orr_transit *transit_of(const relaxation *r, uint32_t i) {
    return &r->transits[i - r->s->part.first];
}

static void load_transit(relaxation *r, uint32_t i) {
    enum { MOST_PARCELS = 64 };
    const orr_steady_node *tap = &r->nodes[i];
    uint32_t age = orr_tap_age(r->s, tap, r->slots), width = age / MOST_PARCELS + 1;
    for (uint32_t count; age > 0; age -= count) {
        count = MIN(width, age);
        double oldest = *orr_line_at(&r->s->stepped, tap->index, age), offsets = 0;
        for (uint32_t k = 1; k < count; k++)
            offsets += *orr_line_at(&r->s->stepped, tap->index, age - k) - oldest;
        orr_transit_push(transit_of(r, i), (orr_parcel){(double)count * tap->turn.period, oldest + offsets / count});
    }
}

/* Makes each tap the lag that holds as much as its line does. */
static void pool_transits(relaxation *r) {
    for (uint32_t i = r->s->part.first; i < r->s->part.states; i++) {
        const orr_transit *transit = transit_of(r, i);
        if (r->nodes[i].kind == ORR_NODE_TAP && transit->ticks > 0)
            r->slots[i] = orr_transit_sum(transit, INFINITY) / transit->ticks;
    }
    evaluate(r);
}

static double input_of(const relaxation *r, uint32_t i) {
    return r->nodes[i].kind == ORR_NODE_TAP ? r->slots[orr_node_reads(r->s->network, &r->nodes[i])[0]] : row_of(r, i)[0];
}

/* Over a step, the node shows the mean of what comes out: what was in transit, and then what enters meanwhile. */
static void aim_transit(relaxation *r, uint32_t i, uint32_t row, double ticks) {
    orr_settler *s = r->s;
    const orr_steady_node *node = &r->nodes[i];
    course *c = course_of(r, i);
    bool is_tap = node->kind == ORR_NODE_TAP;
    double delay = is_tap ? (double)orr_tap_age(s, node, r->slots) * node->turn.period : node->staleness;
    c->leaving = fmax(ticks + (transit_of(r, i)->ticks - delay), ticks / 16);
    c->input = input_of(r, i);
    double through = fmax(1 - transit_of(r, i)->ticks / c->leaving, 1e-20);
    double gap = orr_transit_sum(transit_of(r, i), c->leaving) / c->leaving + through * c->input - r->slots[i];
    s->diagonal[row] = (is_tap ? row_of(r, i)[1] : 1) / through;
    s->right[row] = s->diagonal[row] * (isfinite(gap) ? gap : c->input - r->slots[i]);
}

static void move_transits(relaxation *r, double ticks) {
    for (uint32_t i = r->s->part.first; i < r->s->part.states; i++) {
        const course *c = course_of(r, i);
        if (is_in_transit(r, i) && c->leaving > 0) {
            orr_transit_push(transit_of(r, i), (orr_parcel){ticks, c->entering + (input_of(r, i) - c->foreseen) / 2});
            orr_transit_drop(transit_of(r, i), c->leaving);
        } else {
            orr_transit_empty(transit_of(r, i));
        }
    }
}

/* Steps. */

static void start(relaxation *r) {
    orr_settler *s = r->s;
    ORR_EACH_NODE(i, s->part)
        r->slots[i] = s->stepped.slots[i];
    for (uint32_t i = s->part.first; i < s->part.states; i++) {
        orr_transit_empty(transit_of(r, i));
        if (r->nodes[i].kind == ORR_NODE_TAP)
            load_transit(r, i);
        else if (r->nodes[i].staleness > 0)
            orr_transit_push(transit_of(r, i), (orr_parcel){r->nodes[i].staleness, r->slots[i]});
    }
    pool_transits(r);
    ORR_EACH_NODE(i, s->part) {
        course *c = course_of(r, i);
        *c = r->tracing ? (course){.lo = c->lo, .hi = c->hi} : (course){.lo = INFINITY, .hi = -INFINITY};
    }
}

static void update_scales(relaxation *r) {
    orr_settler *s = r->s;
    double largest = DBL_MIN;
    ORR_EACH_NODE(i, s->part) {
        double magnitude = isfinite(r->slots[i]) ? fabs(r->slots[i]) : 0;
        s->peak[i] = MAX(s->peak[i], magnitude);
        s->scale[i] = MAX(magnitude, 1e-3 * s->peak[i]);
        largest = MAX(largest, s->scale[i]);
        course *c = course_of(r, i);
        c->lo = MIN(r->slots[i], c->lo);
        c->hi = MAX(r->slots[i], c->hi);
    }
    ORR_EACH_NODE(i, s->part)
        s->scale[i] = MAX(s->scale[i], 1e-4 * largest);
}

/* A small node borrows its scale from the largest of the part. At rest, that is cut down to what can reach it. */
static void narrow_scales(const relaxation *r) {
    orr_settler *s = r->s;
    for (uint32_t row = 0; row < r->all.count; row++) {
        uint32_t i = r->all.nodes[row];
        const double *slopes = row_of(r, i) + 1;
        bool is_state = r->nodes[i].kind >= ORR_NODE_STATE;
        double reach = 0;
        for (uint32_t k = is_state; k < r->nodes[i].reads.count; k++) {
            uint32_t read = orr_node_reads(s->network, &r->nodes[i])[k];
            reach += fabs(slopes[k]) * (read >= s->part.first ? s->scale[read] : fabs(r->slots[read]));
        }
        reach /= orr_node_moves(&r->nodes[i]) ? fabs(slopes[0]) : 1;
        if (reach < s->scale[i] && s->peak[i] > 0)
            s->scale[i] = fmax(reach, fmax(fabs(r->slots[i]), 1e-3 * s->peak[i]));
    }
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
        double terms = computed ? course_of(r, read)->size : 1e-9 * s->peak[read];
        size += slope * MAX(fabs(r->slots[read]), terms);
    }
    return size;
}

/* Takes the changes in hand for the next step. Returns whether any is more than rounding. */
static bool take_changes(relaxation *r) {
    bool moving = false;
    ORR_EACH_NODE(i, r->s->part)
        if (!orr_node_moves(&r->nodes[i]))
            course_of(r, i)->size = size_of_terms(r, i);
    ORR_EACH_NODE(i, r->s->part) {
        course *c = course_of(r, i);
        const double *row = row_of(r, i);
        c->before = r->slots[i];
        c->change = 0;
        if (!orr_node_moves(&r->nodes[i]) || !isfinite(row[0]))
            continue;
        c->size = size_of_terms(r, i);
        c->slope = row[1];
        bool integrates = r->nodes[i].alone && row[1] == 0;
        c->balanced = integrates && fabs(row[0]) <= BALANCE * c->size;
        if (integrates || fabs(row[0]) > ROUNDING * c->size)
            c->change = row[0];
        moving |= c->change != 0 && !c->balanced;
    }
    return moving;
}

/* The middle of the step, less the half turn for which an operator holds its state; but later wherever that
 * would make the node ring. */
static double weight_of(const relaxation *r, uint32_t i, double ticks) {
    if (!r->tracing || r->nodes[i].kind < ORR_NODE_STATE || course_of(r, i)->reversals >= 2)
        return 1;
    double turns = ticks / r->nodes[i].turn.period, decay = -row_of(r, i)[1] * turns;
    double middle = r->nodes[i].kind == ORR_NODE_STATE ? fmax(0.5 - 0.5 / turns, 0.01) : 0.5;
    return decay > 1 ? fmax(middle, 1 - 1 / decay) : middle;
}

static void aim_node(relaxation *r, uint32_t row, double ticks) {
    uint32_t i = r->all.nodes[row];
    const orr_steady_node *node = &r->nodes[i];
    course *c = course_of(r, i);
    c->weight = weight_of(r, i, ticks);
    c->leaving = 0;
    r->s->right[row] = c->change;
    r->s->diagonal[row] = orr_node_moves(node) ? node->turn.period / (c->weight * ticks) : 1;
    if (is_in_transit(r, i))
        aim_transit(r, i, row, ticks);
    else if (node->kind == ORR_NODE_TAP)
        r->s->diagonal[row] += row_of(r, i)[1];
}

/* False also if the step would leap to a rest point that the plant moves away from, which shows as a
 * negative determinant. */
static bool find_step(relaxation *r, double ticks) {
    orr_settler *s = r->s;
    for (uint32_t row = 0; row < r->all.count; row++)
        aim_node(r, row, ticks);
    if (!orr_settler_factor(s, r->all) || creal(s->lu.mantissa) < 0)
        return false;
    orr_sparse_solve(&s->lu, s->right, s->solution);
    ORR_EACH_NODE(i, s->part) {
        course *c = course_of(r, i);
        c->step = s->solution[s->position[i]] / c->weight;
        if (c->balanced && fabs(c->step) <= BALANCE * c->size * ticks / r->nodes[i].turn.period)
            c->step = 0;
    }
    return true;
}

static void foresee(relaxation *r, uint32_t i) {
    const orr_settler *s = r->s;
    const orr_steady_node *node = &r->nodes[i];
    course *c = course_of(r, i);
    double by_the_end = 0, as_seen = 0;
    for (uint32_t k = 0; k < node->reads.count; k++) {
        uint32_t read = orr_node_reads(s->network, node)[k];
        if (read >= s->part.first) {
            by_the_end += row_of(r, i)[k + 1] * course_of(r, read)->step;
            as_seen += row_of(r, i)[k + 1] * s->solution[s->position[read]];
        }
    }
    bool is_tap = node->kind == ORR_NODE_TAP;
    double slope = is_tap ? row_of(r, i)[1] : 1;
    if (c->leaving > 0) {
        c->entering = c->input + as_seen / slope;
        c->foreseen = c->input + by_the_end / slope;
    } else if (orr_node_moves(node)) {
        c->foreseen = c->change + by_the_end - (is_tap ? slope * c->step : 0);
    } else {
        c->step = by_the_end;
    }
}

static void foresee_all(relaxation *r) {
    for (int moves = 0; moves <= 1; moves++) /* as they are evaluated */
        ORR_EACH_NODE(i, r->s->part)
            if (orr_node_moves(&r->nodes[i]) == moves)
                foresee(r, i);
}

/* A state that copies a signal ends the step one turn behind it, which is what a rate limit tests. */
static bool keep_copies_behind(relaxation *r, double ticks) {
    bool any = false;
    for (uint32_t i = r->s->part.states; i < r->s->part.continuous; i++) {
        course *c = course_of(r, i);
        double turns = ticks / r->nodes[i].turn.period;
        if (c->slope == -1 && turns > 1 && !r->nodes[i].alone && isfinite(c->foreseen)) {
            c->step += (c->foreseen * turns - c->step) / (turns + 1);
            any = true;
        }
    }
    return any;
}

/* A quick state hides a surprise in its change by following others. If it has just ceased to, as a rate limit
 * does on being reached, this is the error instead. */
static double error_of_lagging(const relaxation *r, uint32_t i, double ticks) {
    const course *c = course_of(r, i);
    const double *row = row_of(r, i);
    if (!r->tracing || r->nodes[i].kind < ORR_NODE_STATE || !(c->slope < 0 && row[1] > c->slope / 2))
        return 0;
    return fabs(row[0] - c->foreseen) / (r->nodes[i].turn.period / ticks + fabs(row[1]));
}

/* Whether the step just taken is near to the implicit step that it stands for: that is, whether a Newton
 * correction to it, which is left in `solution`, would be small. */
static bool is_nearly_linear(relaxation *r, double ticks) {
    orr_settler *s = r->s;
    for (uint32_t row = 0; row < r->all.count; row++) {
        uint32_t i = r->all.nodes[row];
        const course *c = course_of(r, i);
        double surprise = row_of(r, i)[0] - c->foreseen;
        if (r->nodes[i].kind == ORR_NODE_CONTINUOUS && !isfinite(surprise))
            return false;
        double terms = c->size + fabs(c->change) + fabs(c->foreseen);
        bool is_foreseen = c->leaving > 0 ? r->nodes[i].kind != ORR_NODE_TAP : orr_node_moves(&r->nodes[i]);
        bool counts = is_foreseen && isfinite(surprise) && fabs(surprise) > BALANCE * terms;
        s->right[row] = counts ? surprise : 0;
    }
    orr_sparse_solve(&s->lu, s->right, s->solution);
    ORR_EACH_NODE(i, s->part) {
        const course *c = course_of(r, i);
        double allowed = (r->tracing ? 0.1 : 0.25) * fabs(c->step) + ldexp(r->tracing ? r->bend / 2 : 0.02, -c->overshoots) * s->scale[i];
        if (orr_node_moves(&r->nodes[i]) && !(fabs(s->solution[s->position[i]]) + error_of_lagging(r, i, ticks) <= allowed))
            return false;
    }
    return true;
}

/* False if the step was too long, and has been undone. */
static bool try_step(relaxation *r, double ticks) {
    if (!find_step(r, ticks))
        return false;
    foresee_all(r);
    if (r->tracing && keep_copies_behind(r, ticks))
        foresee_all(r);
    ORR_EACH_NODE(i, r->s->part)
        r->slots[i] += course_of(r, i)->step;
    evaluate(r);
    if (is_nearly_linear(r, ticks))
        return true;
    ORR_EACH_NODE(i, r->s->part)
        r->slots[i] = course_of(r, i)->before;
    evaluate(r);
    return false;
}

typedef struct {
    double movement, bend; /* both relative */
} stride;

/* Takes note of a step that stands. */
static stride review_step(relaxation *r, double ticks) {
    const orr_settler *s = r->s;
    stride most = {0};
    r->linear_steps++;
    ORR_EACH_NODE(i, s->part) {
        course *c = course_of(r, i);
        if (c->leaving > 0 && fabs(input_of(r, i) - c->foreseen) > 1e-5 * fabs(c->foreseen - c->input) + 1e-9 * s->scale[i])
            r->linear_steps = 0;
        if (!orr_node_moves(&r->nodes[i]))
            continue;
        double correction = s->solution[s->position[i]], range = c->hi - c->lo + 1e-2 * s->scale[i];
        if (fabs(correction) > 1e-5 * fabs(c->step) + 1e-9 * s->scale[i])
            r->linear_steps = 0;
        c->overshoots += correction * c->step < -1.5 * c->step * c->step && c->overshoots < 40;
        c->reversals = c->step * c->velocity < 0 ? c->reversals + 1 : 0;
        double turns = fmax(ticks / r->nodes[i].turn.period, r->nodes[i].kind == ORR_NODE_STATE ? 2 : 0);
        if (r->nodes[i].kind != ORR_NODE_TAP && row_of(r, i)[1] * turns > -2) /* or else it only follows others */
            most.bend = MAX(fabs(c->step - c->velocity * ticks) / (2 * range), most.bend);
        c->velocity = c->step / ticks;
        most.movement = MAX(most.movement, fabs(c->step) / s->scale[i]);
    }
    return most;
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

/* Past the horizon, steps must die away at least like the fourth root of the time. */
static bool is_running_away(const relaxation *r, double time, double movement) {
    return has_blown_up(r) || has_missing_rate(r) ||
           (time > HORIZON && movement > 0.1 * sqrt(sqrt(HORIZON / time)));
}

/* Traces for at most that many steps, and until the time that the survey took. */
static orr_heading follow(relaxation *r, uint32_t most_traced, double surveyed) {
    r->tracing = most_traced > 0;
    r->linear_steps = 0;
    start(r);
    orr_heading heading = {ORR_HEADING_UNKNOWN};
    double shortest = first_step(r), ticks = shortest, time = 0, earlier = 0;
    uint32_t traced = 0;
    for (uint32_t trials = 1000 + 2 * r->all.count; trials > 0 && ticks >= SHORTEST_STEP; trials -= !r->tracing) {
        if (r->tracing && (heading.traced || ++traced >= most_traced)) {
            r->tracing = false;
            pool_transits(r);
        }
        if (pass_missing_readings(r)) {
            evaluate(r);
            continue;
        }
        update_scales(r);
        bool moving = take_changes(r);
        if (is_running_away(r, time, heading.residual))
            return (orr_heading){ORR_HEADING_AWAY};
        if (!r->tracing && (!moving || (time > HORIZON && heading.residual < (heading.residual < earlier ? 1e-11 : 1e-8)))) {
            heading.kind = ORR_HEADING_REST;
            heading.residual = moving ? heading.residual : ROUNDING;
            break;
        }
        if (r->tracing && r->linear_steps == 0) {
            heading.nonlinear_ticks = time;
            heading.nonlinear_steps = traced;
        }
        if (!try_step(r, ticks)) {
            ticks /= 3;
            r->linear_steps = 0;
            continue;
        }
        stride taken = review_step(r, ticks);
        time += ticks;
        earlier = heading.residual;
        heading.residual = taken.movement;
        heading.ticks = taken.movement > 1e-6 ? time : heading.ticks;
        if (r->tracing) {
            move_transits(r, ticks);
            heading.traced = r->linear_steps >= LINEAR_STEPS || (time >= surveyed && ticks > time / 8 && taken.movement <= 1e-4);
        }
        double longest = r->tracing              ? ticks * fmax(0.5, sqrt(r->bend / taken.bend))
                         : taken.movement > 1e-3 ? PACE * time
                                                 : time;
        ticks = fmin(2 * ticks, fmax(shortest, longest));
    }
    return heading;
}

/* Where the trace bears out the survey, the survey's end stands, since only that keeps conserved sums exactly. */
static orr_heading trace(relaxation *r, uint32_t most_traced, double surveyed) {
    orr_settler *s = r->s;
    double *end = r->slots + s->part.first;
    g_autofree double *first_end = g_memdup2(end, r->all.count * sizeof *end);
    orr_heading heading = follow(r, most_traced, surveyed);
    heading.ticks = heading.traced ? heading.ticks : surveyed;
    for (uint32_t k = 0; k < r->all.count; k++)
        if (fabs(end[k] - first_end[k]) > 1e-3 * s->scale[s->part.first + k] || isnan(end[k]) != isnan(first_end[k]))
            return heading;
    memcpy(end, first_end, r->all.count * sizeof *end);
    evaluate(r);
    return heading;
}

orr_heading orr_part_relax(orr_settler *s, uint32_t most_traced, double bend) {
    uint32_t count = s->part.end - s->part.first;
    g_autofree course *courses = g_new0(course, count);
    g_autofree orr_transit *transits = g_new0(orr_transit, count);
    relaxation r = {s, s->network->nodes.at, {s->network->by_loop.at + s->part.first, count}, s->trial.slots, courses, transits, bend};
    orr_heading heading = follow(&r, 0, 0);
    if (heading.kind == ORR_HEADING_REST && most_traced > 0)
        heading = trace(&r, most_traced, heading.ticks);
    if (heading.kind == ORR_HEADING_REST)
        narrow_scales(&r);
    for (uint32_t k = 0; k < count; k++)
        g_free(transits[k].parcels.at);
    return heading;
}

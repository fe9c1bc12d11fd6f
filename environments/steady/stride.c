/* One linearly implicit step of the short cut, and the test of whether it was too long. */
#include "environments/steady/relaxation.h"

void orr_relaxation_evaluate(orr_relaxation *r) {
    orr_settler *s = r->s;
    ORR_EACH_NODE(i, s->part)
        if (!orr_node_moves(&r->nodes[i])) {
            double value = orr_node_linearise(s, i, r->slots);
            r->slots[i] = orr_in_transit(r, i) ? r->slots[i] : value;
        }
    ORR_EACH_NODE(i, s->part)
        if (orr_node_moves(&r->nodes[i]))
            orr_node_linearise(s, i, r->slots);
    orr_settler_count(s);
}

static double size_of_terms(const orr_relaxation *r, uint32_t i) {
    const orr_settler *s = r->s;
    double size = 0;
    for (uint32_t k = 0; k < r->nodes[i].reads.count; k++) {
        uint32_t read = orr_node_reads(s->network, &r->nodes[i])[k];
        double slope = fabs(orr_row_of(r, i)[k + 1]);
        if (slope == 0 || !isfinite(r->slots[read]))
            continue;
        bool computed = read >= s->part.first && !orr_node_moves(&r->nodes[read]);
        double terms = computed ? orr_course_of(r, read)->size : 1e-9 * s->peak[read];
        size += slope * MAX(fabs(r->slots[read]), terms);
    }
    return size;
}

bool orr_stride_begin(orr_relaxation *r) {
    bool moving = false;
    ORR_EACH_NODE(i, r->s->part)
        if (!orr_node_moves(&r->nodes[i]))
            orr_course_of(r, i)->size = size_of_terms(r, i);
    ORR_EACH_NODE(i, r->s->part) {
        orr_course *c = orr_course_of(r, i);
        const double *row = orr_row_of(r, i);
        c->before = r->slots[i];
        c->change = 0;
        if (!orr_node_moves(&r->nodes[i]) || !isfinite(row[0]))
            continue;
        c->size = size_of_terms(r, i);
        c->slope = row[1];
        bool integrates = r->nodes[i].alone && row[1] == 0;
        c->balanced = integrates && fabs(row[0]) <= ORR_BALANCE * c->size;
        if (integrates || fabs(row[0]) > ORR_ROUNDING * c->size)
            c->change = row[0];
        moving |= c->change != 0 && !c->balanced;
    }
    return moving;
}

/* The middle of the step, less the liveliness and the half turn for which an operator holds its state; but
 * later wherever that would make the node ring. */
static double weight_of(const orr_relaxation *r, uint32_t i, double ticks) {
    if (!r->tracing || r->nodes[i].kind < ORR_NODE_STATE || orr_course_of(r, i)->reversals >= 2)
        return 1;
    double turns = ticks / r->nodes[i].turn.period, decay = -orr_row_of(r, i)[1] * turns;
    double middle = MAX(0.5 - (r->nodes[i].alone ? 0 : r->liveliness) -
                            (r->nodes[i].kind == ORR_NODE_STATE ? 0.5 / turns : 0),
                        0.01);
    return decay > 1 ? fmax(middle, 1 - 1 / decay) : middle;
}

static void aim_node(orr_relaxation *r, uint32_t row, double ticks) {
    uint32_t i = r->all.nodes[row];
    const orr_steady_node *node = &r->nodes[i];
    orr_course *c = orr_course_of(r, i);
    c->weight = weight_of(r, i, ticks);
    c->leaving = 0;
    r->s->right[row] = c->change;
    r->s->diagonal[row] = orr_node_moves(node) ? node->turn.period / (c->weight * ticks) : 1;
    if (orr_in_transit(r, i))
        orr_transit_aim(r, i, row, ticks);
    else if (node->kind == ORR_NODE_TAP)
        r->s->diagonal[row] += orr_row_of(r, i)[1];
}

/* False also if the step would leap to a rest point that the plant moves away from, which shows as a
 * negative determinant. */
static bool find_step(orr_relaxation *r, double ticks) {
    orr_settler *s = r->s;
    for (uint32_t row = 0; row < r->all.count; row++)
        aim_node(r, row, ticks);
    if (!orr_settler_factor(s, r->all) || creal(s->lu.mantissa) < 0)
        return false;
    orr_sparse_solve(&s->lu, s->right, s->solution);
    ORR_EACH_NODE(i, s->part) {
        orr_course *c = orr_course_of(r, i);
        c->step = s->solution[s->position[i]] / c->weight;
        if (c->balanced && fabs(c->step) <= ORR_BALANCE * c->size * ticks / r->nodes[i].turn.period)
            c->step = 0;
    }
    return true;
}

static void foresee(orr_relaxation *r, uint32_t i) {
    const orr_settler *s = r->s;
    const orr_steady_node *node = &r->nodes[i];
    orr_course *c = orr_course_of(r, i);
    double by_the_end = 0, as_seen = 0;
    for (uint32_t k = 0; k < node->reads.count; k++) {
        uint32_t read = orr_node_reads(s->network, node)[k];
        if (read >= s->part.first) {
            by_the_end += orr_row_of(r, i)[k + 1] * orr_course_of(r, read)->step;
            as_seen += orr_row_of(r, i)[k + 1] * s->solution[s->position[read]];
        }
    }
    bool is_tap = node->kind == ORR_NODE_TAP;
    double slope = is_tap ? orr_row_of(r, i)[1] : 1;
    if (c->leaving > 0) {
        c->entering = c->input + as_seen / slope;
        c->foreseen = c->input + by_the_end / slope;
    } else if (orr_node_moves(node)) {
        c->foreseen = c->change + by_the_end - (is_tap ? slope * c->step : 0);
    } else {
        c->step = by_the_end;
    }
}

static void foresee_all(orr_relaxation *r) {
    for (int moves = 0; moves <= 1; moves++) /* as they are evaluated */
        ORR_EACH_NODE(i, r->s->part)
            if (orr_node_moves(&r->nodes[i]) == moves)
                foresee(r, i);
}

/* A state that copies a signal ends the step one turn behind it, which is what a rate limit tests. */
static bool keep_copies_behind(orr_relaxation *r, double ticks) {
    bool any = false;
    for (uint32_t i = r->s->part.states; i < r->s->part.continuous; i++) {
        orr_course *c = orr_course_of(r, i);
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
static double error_of_lagging(const orr_relaxation *r, uint32_t i, double ticks) {
    const orr_course *c = orr_course_of(r, i);
    const double *row = orr_row_of(r, i);
    if (!r->tracing || r->nodes[i].kind < ORR_NODE_STATE || !(c->slope < 0 && row[1] > c->slope / 2))
        return 0;
    return fabs(row[0] - c->foreseen) / (r->nodes[i].turn.period / ticks + fabs(row[1]));
}

/* Whether the step just taken is near to the implicit step that it stands for: that is, whether a Newton
 * correction to it, which is left in `solution`, would be small. */
static bool is_nearly_linear(orr_relaxation *r, double ticks) {
    orr_settler *s = r->s;
    for (uint32_t row = 0; row < r->all.count; row++) {
        uint32_t i = r->all.nodes[row];
        const orr_course *c = orr_course_of(r, i);
        double surprise = orr_row_of(r, i)[0] - c->foreseen;
        if (r->nodes[i].kind == ORR_NODE_CONTINUOUS && !isfinite(surprise))
            return false;
        double terms = c->size + fabs(c->change) + fabs(c->foreseen);
        bool is_foreseen = c->leaving > 0 ? r->nodes[i].kind != ORR_NODE_TAP : orr_node_moves(&r->nodes[i]);
        bool counts = is_foreseen && isfinite(surprise) && fabs(surprise) > ORR_BALANCE * terms;
        s->right[row] = counts ? surprise : 0;
    }
    orr_sparse_solve(&s->lu, s->right, s->solution);
    ORR_EACH_NODE(i, s->part) {
        const orr_course *c = orr_course_of(r, i);
        double allowed = (r->tracing ? 0.1 : 0.25) * fabs(c->step) +
                         ldexp(r->tracing ? r->bend / 2 : 0.02, -c->overshoots) * s->scale[i];
        if (orr_node_moves(&r->nodes[i]) &&
            !(fabs(s->solution[s->position[i]]) + error_of_lagging(r, i, ticks) <= allowed))
            return false;
    }
    return true;
}

bool orr_stride_try(orr_relaxation *r, double ticks) {
    if (!find_step(r, ticks))
        return false;
    foresee_all(r);
    if (r->tracing && keep_copies_behind(r, ticks))
        foresee_all(r);
    ORR_EACH_NODE(i, r->s->part)
        r->slots[i] += orr_course_of(r, i)->step;
    orr_relaxation_evaluate(r);
    if (is_nearly_linear(r, ticks))
        return true;
    ORR_EACH_NODE(i, r->s->part)
        r->slots[i] = orr_course_of(r, i)->before;
    orr_relaxation_evaluate(r);
    return false;
}

/* Whether the node forgets its own value within the step, so that its path is that of others. */
static bool only_follows(const orr_relaxation *r, uint32_t i, double ticks) {
    double turns = fmax(ticks / r->nodes[i].turn.period, r->nodes[i].kind == ORR_NODE_STATE ? 2 : 0);
    return r->nodes[i].kind == ORR_NODE_TAP || orr_row_of(r, i)[1] * turns <= -2;
}

/* A swing ends when the node has come back by a twentieth of its range. */
static void count_swings(const orr_relaxation *r, uint32_t i, double range) {
    orr_course *c = orr_course_of(r, i);
    double back = c->falling ? r->slots[i] - c->extreme : c->extreme - r->slots[i];
    if (back > range / 20) {
        c->bent_swings +=
            orr_course_of(r, r->nodes[i].loop)->last_bent > c->swing_began && c->extreme != c->start;
        c->swing_began = r->steps;
        c->falling = !c->falling;
    }
    c->extreme = back > range / 20 || back < 0 ? r->slots[i] : c->extreme;
}

static void note_surprise(orr_relaxation *r, uint32_t i, double surprise, double step) {
    if (fabs(surprise) > 1e-5 * fabs(step) + 1e-9 * r->s->scale[i])
        r->linear_steps = 0;
    if (fabs(surprise) > 1e-2 * fabs(step) + 1e-5 * r->s->scale[i] && !r->nodes[i].alone)
        orr_course_of(r, r->nodes[i].loop)->last_bent = r->steps;
}

orr_stride orr_stride_review(orr_relaxation *r, double ticks) {
    const orr_settler *s = r->s;
    orr_stride most = {0};
    bool was_linear = r->linear_steps++ > 0;
    r->steps++;
    ORR_EACH_NODE(i, s->part) {
        orr_course *c = orr_course_of(r, i);
        if (c->leaving > 0)
            note_surprise(r, i, orr_transit_input(r, i) - c->foreseen, c->foreseen - c->input);
        if (!orr_node_moves(&r->nodes[i]))
            continue;
        double correction = s->solution[s->position[i]], range = c->hi - c->lo + 1e-2 * s->scale[i];
        note_surprise(r, i, correction, c->step);
        count_swings(r, i, range);
        /* About the branch point of a square root, each Newton step just undoes the last. */
        double undone = r->nodes[i].kind == ORR_NODE_CONTINUOUS && !r->tracing ? 0.9 : 1.5;
        c->overshoots += correction * c->step < -undone * c->step * c->step && c->overshoots < 40;
        c->reversals = c->step * c->velocity < 0 ? c->reversals + 1 : 0;
        c->turns = was_linear ? c->turns + (c->reversals == 1) : 0;
        if (!only_follows(r, i, ticks))
            most.bend = MAX(fabs(c->step - c->velocity * ticks) / (2 * range), most.bend);
        c->velocity = c->step / ticks;
        most.movement = MAX(most.movement, fabs(c->step) / s->scale[i]);
        most.bent_swings = MAX(most.bent_swings, c->bent_swings);
    }
    return most;
}

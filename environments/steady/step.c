/* Plain stepping of a part, as the engine and the solver would do it. */
#include "environments/steady/settler.h"

enum {
    HIGHEST_ORDER = 6,
    MANY_TRIALS = 400,  /* in a tick; past that a variable may be held up at a root */
    MOST_TRIALS = 5000, /* in a tick; past that a rate is chattering */
};
#define TOLERANCE 1e-9

/* Continuous variables cross a tick by extrapolated linearly implicit Euler steps (Deuflhard, 1985), which
 * suit stiff and sparse systems. */

/* Advances the variables by `count` equal steps. */
static bool euler_steps(orr_settler *s, orr_unknowns unknowns, double *slots, double span, int count) {
    for (uint32_t i = 0; i < unknowns.count; i++)
        s->diagonal[i] = count / span;
    if (!orr_settler_factor(s, unknowns))
        return false;
    for (int step = 0; step < count; step++) {
        for (uint32_t i = 0; i < unknowns.count; i++)
            s->right[i] = orr_node_value(s, &s->network->nodes.at[unknowns.nodes[i]], slots);
        orr_sparse_solve(&s->lu, s->right, s->solution);
        for (uint32_t i = 0; i < unknowns.count; i++)
            slots[unknowns.nodes[i]] += s->solution[i];
    }
    return true;
}

/* Adds a row to each variable's Aitken-Neville table. Returns whether the last two orders agree. */
static bool extrapolate(const orr_settler *s, double *x, double (*table)[HIGHEST_ORDER], int order) {
    bool agree = order > 1;
    for (uint32_t i = 0; i < s->part.end - s->part.continuous; i++) {
        double correction = 0;
        for (int k = 1; k < order; k++) {
            correction = (x[i] - table[i][k - 1]) * (order - k) / k;
            table[i][k - 1] = x[i];
            x[i] += correction;
        }
        table[i][order - 1] = x[i];
        agree &= isfinite(x[i]) &&
                 fabs(correction) <= TOLERANCE * fmax(fabs(x[i]), s->peak[s->part.continuous + i]);
    }
    return agree;
}

/* Leaves the variables alone if the step is not accurate. */
static bool try_step(orr_settler *s, orr_unknowns unknowns, double *slots, double span) {
    double *x = slots + s->part.continuous, *start = s->next + s->part.continuous;
    g_autofree double(*table)[HIGHEST_ORDER] = g_malloc_n(unknowns.count, sizeof *table);
    memcpy(start, x, unknowns.count * sizeof *x);
    for (uint32_t i = 0; i < unknowns.count; i++)
        orr_node_linearise(s, unknowns.nodes[i], slots);
    for (int order = 1; order <= HIGHEST_ORDER; order++) {
        bool stepped = euler_steps(s, unknowns, slots, span, order);
        if (stepped && extrapolate(s, x, table, order))
            return true;
        memcpy(x, start, unknowns.count * sizeof *x);
        if (!stepped)
            break;
    }
    return false;
}

static double rate_at(orr_settler *s, double *slots, uint32_t i, double value) {
    slots[i] = value;
    return orr_node_value(s, &s->network->nodes.at[i], slots);
}

/* Steps towards the branch point of a root, as when a tank empties, shrink without end or leave its domain.
 * Puts a variable on a point at which its rate is 0, if it is within the error of a step from one. */
static void come_to_rest(orr_settler *s, double *slots, uint32_t i) {
    double x = slots[i], off = 64 * TOLERANCE * fmax(fmax(fabs(x), s->peak[i]), TOLERANCE);
    double side = rate_at(s, slots, i, x + off) < 0 ? 1 : -1, before = x + side * off, past = x - side * off;
    bool brackets = side * rate_at(s, slots, i, before) < 0 && !(side * rate_at(s, slots, i, past) < 0);
    while (brackets) {
        double middle = before * past < 0 ? 0 : (before + past) / 2, rate = rate_at(s, slots, i, middle);
        if (rate == 0)
            return;
        brackets = middle != before && middle != past;
        *(side * rate < 0 ? &before : &past) = middle;
    }
    slots[i] = x;
}

static bool integrate(orr_settler *s, double *slots) {
    uint32_t count = 0;
    g_autofree uint32_t *variables = g_new(uint32_t, s->part.end - s->part.continuous);
    ORR_EACH_NODE(i, s->part)
        if (s->network->by_loop.at[i] >= s->part.continuous)
            variables[count++] = s->network->by_loop.at[i];
    double left = 1, span = 1;
    for (int trial = 0; left > 0 && trial < MOST_TRIALS && !orr_settler_is_halted(s); trial++) {
        span = fmin(span, left);
        bool taken = try_step(s, (orr_unknowns){variables, count}, slots, span);
        left -= taken ? span : 0;
        span *= taken ? 2 : 0.25;
        for (uint32_t i = 0; !taken && trial > MANY_TRIALS && i < count; i++)
            come_to_rest(s, slots, variables[i]);
    }
    return left <= 0;
}

static void compute(orr_settler *s, orr_network_state *state, uint32_t i) {
    const orr_steady_node *node = &s->network->nodes.at[i];
    state->slots[i] = node->kind == ORR_NODE_TAP
                          ? *orr_line_at(state, node->index, orr_tap_age(s, node, state->slots))
                          : orr_node_value(s, node, state->slots);
}

void orr_part_refresh(orr_settler *s, orr_network_state *state) {
    for (uint32_t i = s->part.first; i < s->part.states; i++)
        compute(s, state, i);
    orr_settler_count(s);
}

static bool has_turn(const orr_steady_node *node, int64_t tick) {
    return node->turn.period == 1 || orr_turn_is_at(node->turn, tick);
}

bool orr_part_step(orr_settler *s, orr_network_state *state, int64_t tick) {
    const orr_steady_node *nodes = s->network->nodes.at;
    orr_part part = s->part;
    for (uint32_t i = part.first; i < part.states; i++) {
        if (!has_turn(&nodes[i], tick))
            continue;
        compute(s, state, i);
        if (nodes[i].kind == ORR_NODE_LINE) { /* lines come after all taps */
            orr_ring *ring = &state->rings[nodes[i].index];
            ring->newest = (ring->newest ? ring->newest : ring->length) - 1;
            *orr_line_at(state, nodes[i].index, 1) = state->slots[i];
        }
    }
    for (uint32_t i = part.states; i < part.continuous; i++)
        s->next[i] = has_turn(&nodes[i], tick) ? orr_node_value(s, &nodes[i], state->slots) : state->slots[i];
    for (uint32_t i = part.states; i < part.continuous; i++)
        state->slots[i] = s->next[i];
    orr_settler_count(s);
    return part.continuous == part.end ? !orr_settler_is_halted(s) : integrate(s, state->slots);
}

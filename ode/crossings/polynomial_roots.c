/* Linear comparisons are polynomials over a step, so their roots and turning points are all known. */
#include "ode/crossings/search.h"

typedef struct {
    orr_curve curve;  /* over the search's stretch; or in the time itself, if no variable is read */
    double rounding;  /* in its value */
    double gain;      /* of the last argument that was added */
    double tolerance; /* the solver's absolute one, in its units */
} margin;

typedef struct {
    mark at[ORR_MOST_MARGINS * 2 * ORR_CURVE_ROOTS + 1];
    unsigned count;
} marks;

/* An argument's coefficients show, without cancellation, when it is so large that it swamps all else. */
static inline void add_share(search *self, double *argument, const orr_curve *curve, double atol,
                             margin *margins, unsigned count) {
    const double swamping = 0x1p200;
    double value = *argument, swamped[ORR_MOST_MARGINS];
    *argument = swamping;
    take_margins(self, swamped);
    *argument = value;
    for (unsigned k = 0; k < count; k++) {
        double coefficient = (swamped[k] - margins[k].curve.term[0]) * (1 / swamping);
        for (int j = 1; j < ORR_CURVE_TERMS; j++)
            margins[k].curve.term[j] += coefficient * curve->term[j];
        margins[k].rounding += ORR_SAME_INSTANT * fabs(coefficient * value);
        margins[k].gain = fabs(coefficient);
        margins[k].tolerance += fabs(coefficient) * atol;
    }
}

static inline void make_margins(search *self, double origin, double span, margin *margins, unsigned count) {
    const orr_binding *binding = &self->guard->binding;
    double values[ORR_MOST_MARGINS];
    gather(self, origin);
    take_margins(self, values);
    for (unsigned k = 0; k < count; k++)
        margins[k] = (margin){{{values[k]}}};
    ORR_EACH(link, &binding->links) {
        orr_curve curve = orr_link_curve(self->network, link, self->start, self->end);
        add_share(self, &binding->arguments.at[link->argument], &curve,
                  orr_link_resolution(self->network, link, 0), margins, count);
    }
    ORR_EACH_RAMP(cell_link, ramp, self->network, binding)
        add_share(self, &binding->arguments.at[cell_link->argument],
                  &(orr_curve){{0, span * orr_ramp_slope(ramp)}}, 0, margins, count);
    if (!binding->code.rhs || binding->code.rhs->timed)
        add_share(self, &self->clock[ORR_CLOCK_TIME], &(orr_curve){{0, span}}, 0, margins, count);
}

static void add_mark(marks *list, mark added) {
    unsigned place = list->count++;
    for (; place && list->at[place - 1].time > added.time; place--)
        list->at[place] = list->at[place - 1];
    list->at[place] = added;
}

/* Returns false if the margin keeps clear of 0. */
static bool mark_margin(const search *self, const margin *of, orr_op op, marks *list) {
    bool lenient = self->guard->role != ORR_GUARD_SWITCH && op != ORR_OP_LT,
         exact = lenient && op != ORR_OP_LE;
    if (!has_curves(self)) {
        double root = -of->curve.term[0] / of->curve.term[1];
        if (root < self->end)
            add_mark(list,
                     (mark){root, exact ? ORR_SAME_INSTANT * fabs(of->curve.term[0]) + DBL_MIN : 0, true});
        return true;
    }
    double span = self->end - self->start, reach = orr_curve_reach(&of->curve, 1);
    double slack = of->rounding + ORR_SAME_INSTANT * reach, turns[ORR_CURVE_ROOTS], roots[ORR_CURVE_ROOTS];
    if (fabs(of->curve.term[0]) > reach + slack)
        return false;
    unsigned turn_count = orr_curve_turns(&of->curve, turns);
    for (unsigned i = 0; i < turn_count; i++) {
        bool came_from_afar = fabs(orr_curve_at(&of->curve, i ? turns[i - 1] : 0)) > slack;
        add_mark(list, (mark){self->start + turns[i] * span, lenient && came_from_afar ? slack : 0});
    }
    for (unsigned i = orr_curve_roots(&of->curve, turns, turn_count, roots); i-- > 0;) {
        double time = self->start + roots[i] * span;
        add_mark(list, (mark){time, exact ? slack + ORR_SAME_INSTANT * reach * fabs(time) / span : 0, true});
    }
    return true;
}

static bool falls_short(const search *self, const margin *of, double soon) {
    const double *term = of->curve.term;
    double turns[ORR_CURVE_ROOTS];
    if (term[0] * term[1] > 0 || fabs(term[0]) > of->rounding + of->tolerance / 1000 ||
        !orr_curve_turns(&of->curve, turns))
        return false;
    double turn = turns[0] * (self->end - self->start);
    return turn < soon && self->guard->wake > self->start + 2 * turn + DBL_EPSILON * fabs(self->start) &&
           /* From exactly on the threshold, heading off it may mean heading away. */
           (term[0] != 0 || orr_same_value(self->guard->next, self->guard->value));
}

/* Under a sampled input, a guard is scanned on every tick, mostly far from its threshold. */
static void note_clearance(orr_guard *guard, const margin *margins, unsigned count) {
    const orr_binding *binding = &guard->binding;
    if (binding->links.length != 1 || !binding->code.rhs || binding->code.rhs->timed)
        return;
    guard->centre = binding->arguments.at[binding->links.at[0].argument];
    guard->radius = INFINITY;
    for (const margin *each = margins; each < margins + count; each++)
        guard->radius = MIN(guard->radius, (fabs(each->curve.term[0]) / 2 - each->rounding) / each->gain);
}

/* A polynomial's root mostly rounds to one of the two doubles between which the value changes. Which of them
 * it is cannot be predicted, so nothing here branches on that. */
static inline bool changes_beside(search *self, double root) {
    orr_guard *guard = self->guard;
    if (!(root > MAX(self->same, 0) * (1 + 2 * DBL_EPSILON) && root < self->end))
        return false;
    double values[2] = {value_at(self, root)};
    union {
        double time;
        int64_t bits;
    } at[2] = {{root}, {root}};
    int64_t early = values[0] == guard->value;
    at[1].bits += 2 * early - 1;
    values[1] = value_at(self, at[1].time);
    if (values[!early] != guard->value || !(fabs(values[early] - guard->value) > 0))
        return false;
    guard->wake = at[early].time;
    guard->next = values[early];
    return true;
}

/* The value is probed between roots, never at them, where rounding could make it waver. */
static inline bool search_margins(search *self, unsigned count, double soon) {
    const orr_rhs *rhs = self->guard->binding.code.rhs;
    bool varies = has_curves(self);
    margin margins[ORR_MOST_MARGINS];
    marks list;
    list.count = 0;
    make_margins(self, varies ? self->start : 0, varies ? self->end - self->start : 1, margins, count);
    bool near = self->resting;
    for (unsigned k = 0; k < count; k++)
        near |= mark_margin(self, &margins[k], rhs ? rhs->comparisons.at[k] : ORR_OP_LE, &list);
    if (!near && !soon && self->guard->flipped_at < self->start) {
        note_clearance(self->guard, margins, count);
        return false;
    }
    if (count == 1 && !soon && list.count == 1 && list.at->is_root && !list.at->slack &&
        changes_beside(self, list.at->time))
        return false;
    list.at[list.count++] = (mark){self->end};
    double before = self->start, guess = self->same;
    for (const mark *at = list.at; at < list.at + list.count; at++) {
        bool probes_between = count > 1 || (at->is_root && at->slack);
        if ((probes_between && finds_change(self, before + (at->time - before) / 2, guess)) ||
            (!at->is_root && finds_change(self, MIN(at->time, self->end), guess)) || touches(self, at))
            break;
        guess = at->is_root ? at->time : guess;
        before = at->time;
    }
    return soon && count == 1 && falls_short(self, margins, soon);
}

/* One comparison is the commonest, and needs no loops. */
__attribute__((flatten)) bool orr_search_linear(search *self, double soon) {
    const orr_rhs *rhs = self->guard->binding.code.rhs;
    return !rhs || rhs->comparisons.length == 1 ? search_margins(self, 1, soon)
                                                : search_margins(self, rhs->comparisons.length, soon);
}

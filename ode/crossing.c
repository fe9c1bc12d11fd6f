/* Finds the first time at which a guard's value changes. Linear comparisons are polynomials over a step, so
 * their roots and turning points are all known. Other expressions are bounded by intervals, and other
 * callbacks probed. In each case the guard itself has the last word, at adjacent doubles. */
#include "ode/nodes.h"

enum { PROBES_PER_STEP = 8, PROBES_PER_SCAN = 256, CHEAP_SCAN = 300 /* bounds */ };
static const double finest = 1 / ORR_END_OF_TIME;

typedef struct {
    orr_network *network;
    orr_guard *guard;
    double start, end; /* over which all its curves are known */
    double same;       /* the value is known not to change up to here */
    double clock[ORR_CLOCK_SIZE];
    orr_inputs inputs;
} search;

static inline void begin(search *self, orr_network *network, const orr_guard *guard) {
    self->network = network;
    self->guard = (orr_guard *)guard;
    self->clock[ORR_CLOCK_SLACK] = 0;
    self->inputs.space[ORR_SPACE_CLOCK] = self->clock;
    self->inputs.streams = NULL;
    self->inputs.space[ORR_SPACE_ARGUMENT] = guard->binding.arguments.at;
}

static inline void gather(search *self, double time) {
    self->clock[ORR_CLOCK_TIME] = time;
    orr_binding_gather(self->network, &self->guard->binding, time);
}

/* Whether what it reads is known only up to `end`. If not, it depends on the time alone. */
static inline bool has_curves(const search *self) {
    return self->guard->binding.links.length || self->guard->binding.ramping;
}

static inline double call_until(const search *self) {
    const orr_rates_type *type = self->guard->binding.code.type;
    const double *reads = self->guard->binding.arguments.at, *constants = reads ? reads + type->reads : NULL;
    return type->until(&(orr_point){self->clock[ORR_CLOCK_TIME], reads ? constants + type->constants : NULL,
                                    reads, constants});
}

static inline double value_at(search *self, double time) {
    const orr_law *law = self->guard->binding.code.law;
    gather(self, time);
    return law ? orr_program_value(law->value, &self->inputs)
               : call_until(self) + self->clock[ORR_CLOCK_SLACK] >= 0;
}

double orr_guard_value_at(orr_network *network, const orr_guard *guard, double time) {
    search self;
    begin(&self, network, guard);
    return value_at(&self, time);
}

/* If the value differs at `time`, makes that the guard's answer for now. */
static inline bool differs_at(search *self, double time) {
    double value = value_at(self, time);
    if (orr_same_value(value, self->guard->value))
        return false;
    self->guard->wake = time;
    self->guard->next = value;
    return true;
}

/* Gallops away from `guess`, then bisects. */
static inline void narrow(search *self, double guess) {
    double lo = self->same, stride = MAX(0.75 * DBL_EPSILON * fabs(guess), finest);
    double time = guess > lo ? guess : lo + stride;
    for (;;) {
        double hi = self->guard->wake, middle = lo + (hi - lo) / 2;
        if (!(middle > lo && middle < hi && hi - lo > finest))
            return;
        time = time > lo && time < hi ? time : middle;
        if (differs_at(self, time)) {
            time -= stride;
        } else {
            lo = time;
            time += stride;
        }
        stride *= 3;
    }
}

/* Moves on to `time`, unless the value has changed by then. `guess` is where, or INFINITY. */
static bool finds_change(search *self, double time, double guess) {
    if (time <= self->same)
        return false;
    if (differs_at(self, time)) {
        narrow(self, guess == INFINITY ? guess : CLAMP(guess, self->same, time));
        return true;
    }
    self->same = time;
    return false;
}

/* Linear tests. */

typedef struct {
    orr_curve curve;  /* over the search's stretch; or in the time itself, if no variable is read */
    double rounding;  /* in its value */
    double gain;      /* of the last argument that was added */
    double tolerance; /* the solver's absolute one, in its units */
} margin;

/* A root, or a turning point. With slack, the test gets the benefit of that much doubt there. */
typedef struct {
    double time, slack;
    bool is_root;
} mark;

typedef struct {
    mark at[ORR_MOST_MARGINS * 2 * ORR_CURVE_ROOTS + 1];
    unsigned count;
} marks;

static inline void take_margins(search *self, double *values) {
    const orr_law *law = self->guard->binding.code.law;
    if (law && law->comparisons.length == 1)
        *values = orr_program_value(law->margins, &self->inputs);
    else if (law)
        orr_program_run(law->margins, &self->inputs, values);
    else
        *values = call_until(self);
}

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

static void make_margins(search *self, double origin, double span, margin *margins, unsigned count) {
    const orr_binding *binding = &self->guard->binding;
    double values[ORR_MOST_MARGINS];
    gather(self, origin);
    take_margins(self, values);
    for (unsigned k = 0; k < count; k++)
        margins[k] = (margin){{{values[k]}}};
    ORR_EACH(link, &binding->links) {
        orr_curve curve = orr_link_curve(self->network, link, self->start, self->end);
        add_share(self, &binding->arguments.at[link->argument], &curve,
                  orr_part_island(self->network, link->part)->stepper.options.atol, margins, count);
    }
    ORR_EACH_RAMP(tap, incline, self->network, binding)
        add_share(self, &binding->arguments.at[tap->argument],
                  &(orr_curve){{0, span * orr_incline_slope(incline)}}, 0, margins, count);
    if (!binding->code.law || binding->code.law->timed)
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

/* Whether the test holds for just an instant at the mark: `x == 1`, or `x >= 1` where x only touches 1. */
static bool touches(search *self, const mark *at) {
    double resolution = ORR_SAME_INSTANT * 16 * fabs(at->time);
    if (!at->slack || at->time < self->same || at->time <= orr_network_now(self->network) ||
        at->time <= self->guard->flipped_at + resolution)
        return false;
    self->clock[ORR_CLOCK_SLACK] = at->slack;
    bool touched = differs_at(self, at->time);
    self->clock[ORR_CLOCK_SLACK] = 0;
    return touched;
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
    if (binding->links.length != 1 || !binding->code.law || binding->code.law->timed)
        return;
    guard->centre = binding->arguments.at[binding->links.at[0].argument];
    guard->radius = INFINITY;
    for (const margin *each = margins; each < margins + count; each++)
        guard->radius = MIN(guard->radius, (fabs(each->curve.term[0]) / 2 - each->rounding) / each->gain);
}

static bool keeps_clear(const orr_network *network, const orr_guard *guard) {
    const orr_link *link = guard->binding.links.at;
    const orr_curve *curve = &orr_part_island(network, link->part)
                                  ->stepper.curves.at[network->parts.at[link->part].offset + link->index];
    return fabs(curve->term[0] - guard->centre) + orr_curve_reach(curve, 1) < guard->radius;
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
static bool search_linear(search *self, double soon) {
    const orr_law *law = self->guard->binding.code.law;
    unsigned count = law ? law->comparisons.length : 1;
    bool varies = has_curves(self);
    margin margins[ORR_MOST_MARGINS];
    marks list;
    list.count = 0;
    make_margins(self, varies ? self->start : 0, varies ? self->end - self->start : 1, margins, count);
    bool near = false;
    for (unsigned k = 0; k < count; k++)
        near |= mark_margin(self, &margins[k], law ? law->comparisons.at[k] : ORR_OP_LE, &list);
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

/* Other expressions. */

static orr_interval *bound(search *self, const orr_program *program, double from, double to) {
    const orr_binding *binding = &self->guard->binding;
    orr_interval *arguments = self->network->bounds.at, *slopes = arguments + binding->arguments.length;
    orr_interval clock[ORR_CLOCK_SIZE] = {{from, to}}, *outputs = slopes + binding->arguments.length;
    const orr_interval *bounds[ORR_SPACES] = {
        [ORR_SPACE_CLOCK] = clock, [ORR_SPACE_OWN] = slopes, [ORR_SPACE_ARGUMENT] = arguments};
    orr_binding_bound_ramps(self->network, binding, from, to, arguments);
    orr_program_bound(program, &self->inputs, bounds, outputs);
    return outputs;
}

static bool is_constant_over(search *self, double from, double to) {
    ORR_EACH(link, &self->guard->binding.links) {
        orr_curve curve = orr_link_curve(self->network, link, from, to);
        self->network->bounds.at[link->argument] = orr_curve_range(&curve);
    }
    orr_interval value = *bound(self, self->guard->binding.code.law->value, from, to);
    return orr_same_value(value.lo, self->guard->value) && orr_same_value(value.hi, self->guard->value) &&
           value.nan == (bool)isnan(self->guard->value);
}

/* What the margins do over a stretch. */
typedef struct {
    const orr_interval *values, *slopes;
    bool jumps;
} motion;

/* `blur` is the relative rounding in the variables that the slopes should cover. */
static motion motion_over(search *self, double from, double to, double blur) {
    const orr_binding *binding = &self->guard->binding;
    const orr_law *law = binding->code.law;
    orr_interval *arguments = self->network->bounds.at;
    ORR_EACH(link, &binding->links) {
        orr_curve curve = orr_link_curve(self->network, link, from, to), slope = orr_curve_slope(&curve);
        orr_interval range = orr_curve_range(&slope);
        double doubt = blur * fabs(curve.term[0]);
        arguments[link->argument] = orr_curve_range(&curve);
        arguments[binding->arguments.length + link->argument] =
            (orr_interval){(range.lo - doubt) / (to - from), (range.hi + doubt) / (to - from), range.nan};
    }
    if (law->for_ramps)
        ORR_EACH(tap, &binding->taps) {
            const orr_incline *incline = orr_incline_of(self->network->inclines, tap->cell);
            double slope = incline ? orr_incline_slope(incline) : 0;
            if (tap->argument != ORR_OUTSIDE)
                arguments[binding->arguments.length + tap->argument] = (orr_interval){slope, slope};
        }
    motion found = {bound(self, law->slopes, from, to)};
    found.slopes = found.values + law->comparisons.length;
    for (uint32_t i = 2 * law->comparisons.length; i < law->slopes->outputs; i++)
        found.jumps |= !orr_same_value(found.values[i].lo, found.values[i].hi);
    return found;
}

static bool excludes_zero(orr_interval x) {
    return !x.nan && (x.lo > 0 || x.hi < 0);
}

static double steepest(orr_interval slope) {
    return slope.nan ? INFINITY : MAX(-slope.lo, slope.hi);
}

/* Whether the value at `to` settles the stretch, since it changes once at most. Plain bounds are loose in
 * proportion to the width where a variable appears twice; those from the slopes only to its square. */
static bool is_simple_over(search *self, double from, double to) {
    const orr_law *law = self->guard->binding.code.law;
    if (is_constant_over(self, from, to))
        return true;
    if (!law->slopes)
        return false;
    motion found = motion_over(self, from, to, DBL_EPSILON);
    double middle[ORR_MOST_MARGINS];
    gather(self, from + (to - from) / 2);
    take_margins(self, middle);
    bool simple = !found.jumps,
         lone = law->comparisons.length == 1 && !orr_op_is_equality(law->comparisons.at[0]);
    for (uint32_t k = 0; k < law->comparisons.length; k++) {
        double reach = steepest(found.slopes[k]) * (to - from) * 0.75; /* the middle is rounded */
        simple &= orr_same_value(found.values[k].lo, found.values[k].hi) || excludes_zero(found.values[k]) ||
                  (!found.values[k].nan &&
                   (reach == 0 || fabs(middle[k]) > reach || (lone && excludes_zero(found.slopes[k]))));
    }
    return simple;
}

/* Whether the test holds for an instant in a stretch that is too short to split: the sides of an equality
 * pass each other, or those of `<=` meet at a turn or a jump. */
static bool grazes(search *self, double from) {
    const orr_law *law = self->guard->binding.code.law;
    if (!law->slopes || self->guard->role == ORR_GUARD_SWITCH)
        return false;
    double values[ORR_MOST_MARGINS], to = self->same;
    gather(self, to);
    take_margins(self, values);
    for (uint32_t k = 0; k < law->comparisons.length; k++) {
        motion found = motion_over(self, from, to, 0);
        orr_op op = law->comparisons.at[k];
        if (!orr_op_is_equality(op) && (op == ORR_OP_LT || (excludes_zero(found.slopes[k]) && !found.jumps)))
            continue;
        double slack = 2 * steepest(motion_over(self, from, to, DBL_EPSILON).slopes[k]) * (to - from);
        if (fabs(values[k]) <= slack && slack < INFINITY && touches(self, &(mark){to, slack}))
            return true;
    }
    return false;
}

/* Just after a flip, the value may waver for as long as the margin stays within its rounding. */
static void pass_wavering(search *self) {
    const orr_law *law = self->guard->binding.code.law;
    double ahead = fabs(self->same) * ORR_SAME_INSTANT, most = (self->end - self->same) / 16;
    if (law->slopes && law->comparisons.length == 1 && ahead > 0) {
        motion found = motion_over(self, self->same, self->same + ahead, 0);
        double noise = found.jumps ? 0 : found.values->hi - found.values->lo, value;
        while (ahead < most && noise < INFINITY &&
               (gather(self, self->same + 2 * ahead), take_margins(self, &value), fabs(value) < noise))
            ahead *= 2;
    }
    self->same += MIN(ahead, most);
}

/* Marches over stretches that are shown to be simple, halving the others. Where bounds never decide, as for
 * a*b > b*a, the least stretch grows with the work done, and is probed at its end. */
static void search_bounded(search *self) {
    orr_guard *guard = self->guard;
    const orr_binding *binding = &guard->binding;
    const orr_program *slopes = binding->code.law->slopes;
    orr_binding_bounds(self->network, binding, binding->arguments.length + (slopes ? slopes->outputs : 1));
    if (is_constant_over(self, self->same, self->end))
        return;
    if (!has_curves(self))
        guard->wake = self->end = self->same + MAX(guard->span, fabs(self->same) * ORR_SAME_INSTANT * 4);
    if (guard->flipped_at == self->same && (self->start < self->same || !binding->links.length))
        pass_wavering(self);
    double span = self->end - self->same, width = span, narrowest = width, least = 0;
    unsigned work = 0;
    for (; self->same < self->end; work++) {
        least = CLAMP(least * (1 + 1.0 / 64), span * 0x1p-56, span / PROBES_PER_SCAN);
        double shortest = MAX(least, MAX(2 * DBL_EPSILON * fabs(self->same), finest));
        double from = self->same, to = MIN(from + MAX(width, shortest), self->end);
        bool simple = is_simple_over(self, from, to);
        if (!simple && width > shortest) {
            width /= 2;
            narrowest = MIN(narrowest, width);
        } else if (finds_change(self, to, INFINITY) ||
                   (!simple && least < span * 0x1p-40 && grazes(self, from))) {
            return;
        } else if (simple && (width = 2 * MAX(width, shortest)) > 64 * narrowest) { /* a hard spot is past */
            narrowest = width;
            least = 0;
        }
    }
    guard->span *= work < CHEAP_SCAN ? 2 : 1;
}

/* Other callbacks. */

static void search_by_probes(search *self) {
    orr_guard *guard = self->guard;
    double spacing = guard->binding.code.type->spacing;
    if (!spacing && !has_curves(self))
        guard->wake = self->end = self->same + (guard->span *= 2);
    if (!spacing)
        spacing = (self->end - self->start) / PROBES_PER_STEP;
    spacing = MAX(spacing, fabs(self->same) * ORR_SAME_INSTANT);
    double first = floor(self->same / spacing) + 1;
    for (int i = 0; i < PROBES_PER_SCAN && self->same < self->end; i++)
        if (finds_change(self, MIN((first + i) * spacing, self->end), INFINITY))
            return;
    if (self->same < self->end)
        guard->wake = self->same;
}

bool orr_guard_find_crossing(orr_network *network, orr_guard *guard, double soon) {
    guard->wake = INFINITY;
    guard->next = guard->value;
    if (guard->band || (guard->radius > 0 && !soon && keeps_clear(network, guard)))
        return false;
    const orr_routine *code = &guard->binding.code;
    search self;
    begin(&self, network, guard);
    self.same = orr_network_now(network);
    self.start = guard->binding.links.length ? -INFINITY : self.same;
    self.end = guard->binding.links.length ? INFINITY : ORR_END_OF_TIME;
    ORR_EACH(link, &guard->binding.links) {
        const orr_stepper *stepper = &orr_part_island(network, link->part)->stepper;
        self.start = MAX(self.start, stepper->start);
        self.end = MIN(self.end, stepper->end);
    }
    ORR_EACH_RAMP(tap, incline, network, &guard->binding) {
        self.start = MAX(self.start, incline->start);
        self.end = MIN(self.end, incline->end);
    }
    if (self.same >= ORR_END_OF_TIME || (code->law && !code->law->timed && !guard->binding.links.length))
        return false;
    if (code->type->linear && (code->law || !guard->binding.ramping) &&
        guard->binding.links.length <= ORR_MOST_MARGINS)
        return search_linear(&self, soon);
    if (code->law)
        search_bounded(&self);
    else
        search_by_probes(&self);
    return false;
}

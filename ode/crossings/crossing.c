/* Finds the first time at which a guard's value changes. Expressions that are not linear are bounded by
 * intervals, and callbacks that are not are probed. */
#include "ode/crossings/search.h"

#include "ode/methods/formulas.h"

enum { PROBES_PER_STEP = 8, PROBES_PER_SCAN = 256, CHEAP_SCAN = 300, LONG_SCAN = 1000 /* bounds */ };
static const double crowded = 1e-9; /* of the time: a gap between flips that rounding may have made */

double orr_guard_value(orr_network *network, const orr_guard *guard, const double *leeway) {
    search self;
    begin(&self, network, guard, leeway);
    return value_at(&self, orr_network_now(network));
}

/* Expressions. */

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
    const orr_rhs *rhs = self->guard->binding.code.rhs;
    for (uint32_t k = 0; self->blends && k < rhs->blends.length; k++) {
        double length = self->end - self->start;
        orr_curve curve =
            orr_curve_part(&self->blends[k], (from - self->start) / length, (to - from) / length);
        self->network->bounds.at[rhs->blends.at[k]] = orr_curve_range(&curve);
    }
    orr_interval value = *bound(self, test_of(self), from, to);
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
    const orr_rhs *rhs = binding->code.rhs;
    orr_interval *arguments = self->network->bounds.at;
    ORR_EACH(link, &binding->links) {
        orr_curve curve = orr_link_curve(self->network, link, from, to), slope = orr_curve_slope(&curve);
        orr_interval range = orr_curve_range(&slope);
        double doubt = blur * fabs(curve.term[0]);
        arguments[link->argument] = orr_curve_range(&curve);
        arguments[binding->arguments.length + link->argument] =
            (orr_interval){(range.lo - doubt) / (to - from), (range.hi + doubt) / (to - from), range.nan};
    }
    if (rhs->for_ramps)
        ORR_EACH(cell_link, &binding->cell_links) {
            const orr_ramp *ramp = orr_ramp_of(self->network->ramps, cell_link->cell);
            double slope = ramp ? orr_ramp_slope(ramp) : 0;
            if (cell_link->argument != ORR_OUTSIDE)
                arguments[binding->arguments.length + cell_link->argument] = (orr_interval){slope, slope};
        }
    motion found = {bound(self, rhs->slopes, from, to)};
    found.slopes = found.values + rhs->comparisons.length;
    for (uint32_t i = 2 * rhs->comparisons.length; i < rhs->slopes->outputs; i++)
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
    const orr_rhs *rhs = self->guard->binding.code.rhs;
    if (is_constant_over(self, from, to))
        return true;
    if (!rhs->slopes || self->blends)
        return false;
    motion found = motion_over(self, from, to, DBL_EPSILON);
    double middle[ORR_MOST_MARGINS];
    gather(self, from + (to - from) / 2);
    take_margins(self, middle);
    bool simple = !found.jumps,
         lone = rhs->comparisons.length == 1 && !orr_op_is_equality(rhs->comparisons.at[0]);
    for (uint32_t k = 0; k < rhs->comparisons.length; k++) {
        double reach = steepest(found.slopes[k]) * (to - from) * 0.75; /* the middle is rounded */
        if (self->leeway && fabs(middle[k]) < self->leeway[k]) {
            simple &= fabs(middle[k]) + reach < self->leeway[k];
            continue;
        }
        simple &= orr_same_value(found.values[k].lo, found.values[k].hi) || excludes_zero(found.values[k]) ||
                  (!found.values[k].nan &&
                   (reach == 0 || fabs(middle[k]) > reach || (lone && excludes_zero(found.slopes[k]))));
    }
    return simple;
}

/* Whether the test holds for an instant in a stretch that is too short to split: the sides of an equality
 * pass each other, or those of `<=` meet at a turn or a jump. */
static bool grazes(search *self, double from) {
    const orr_rhs *rhs = self->guard->binding.code.rhs;
    if (!rhs->slopes || self->blends || self->guard->role == ORR_GUARD_SWITCH)
        return false;
    double values[ORR_MOST_MARGINS], to = self->same;
    gather(self, to);
    take_margins(self, values);
    for (uint32_t k = 0; k < rhs->comparisons.length; k++) {
        motion found = motion_over(self, from, to, 0);
        orr_op op = rhs->comparisons.at[k];
        if (!orr_op_is_equality(op) && (op == ORR_OP_LT || (excludes_zero(found.slopes[k]) && !found.jumps)))
            continue;
        double slack = 2 * steepest(motion_over(self, from, to, DBL_EPSILON).slopes[k]) * (to - from);
        if (fabs(values[k]) <= slack && slack < INFINITY && touches(self, &(mark){to, slack}))
            return true;
    }
    return false;
}

/* Whether rounding could move some margin to 0 or from it, other than one on a slide. */
static bool is_blurred_at(search *self, double time) {
    const orr_binding *binding = &self->guard->binding;
    const orr_rhs *rhs = binding->code.rhs;
    if (!rhs->slopes || self->blends)
        return false;
    orr_interval *arguments = self->network->bounds.at, margins[ORR_MOST_MARGINS];
    orr_interval clock[ORR_CLOCK_SIZE] = {{time, time}};
    gather(self, time);
    orr_binding_bound_ramps(self->network, binding, time, time, arguments);
    ORR_EACH(link, &binding->links) {
        double value = binding->arguments.at[link->argument], blur = 2 * DBL_EPSILON * fabs(value);
        arguments[link->argument] = (orr_interval){value - blur, value + blur};
    }
    const orr_interval *bounds[ORR_SPACES] = {[ORR_SPACE_CLOCK] = clock, [ORR_SPACE_ARGUMENT] = arguments};
    orr_program_bound_rounding(rhs->margins, &self->inputs, bounds, margins);
    bool any = false;
    for (uint32_t k = 0; k < rhs->comparisons.length; k++)
        any |= margins[k].lo < margins[k].hi && margins[k].lo <= 0 && margins[k].hi >= 0 &&
               !(self->leeway && self->leeway[k] > 0);
    return any;
}

/* Just after a flip, the value may waver for as long as the margin stays within its rounding. */
static void pass_wavering(search *self, bool is_cut) {
    const orr_rhs *rhs = self->guard->binding.code.rhs;
    double ahead = fabs(self->same) * ORR_SAME_INSTANT, most = (self->end - self->same) / 16;
    if (rhs->slopes && !self->blends && rhs->comparisons.length == 1 && ahead > 0) {
        motion found = motion_over(self, self->same, self->same + ahead, 0);
        double noise = found.jumps ? 0 : found.values->hi - found.values->lo, value;
        while (ahead < most && noise < INFINITY &&
               (gather(self, self->same + 2 * ahead), take_margins(self, &value), fabs(value) < noise))
            ahead *= 2;
    }
    /* A variable that is far larger than the margin moves it in steps, while a smaller one draws it back. */
    if (self->guard->role != ORR_GUARD_SWITCH)
        while (ahead > 0 && ahead < crowded * fabs(self->same) && is_blurred_at(self, self->same + ahead))
            ahead *= 2;
    /* The same where a function of the time only touches a corner, which a step can do without. */
    if (rhs->smooth && !self->guard->binding.links.length &&
        self->guard->pace.gap < crowded * fabs(self->same))
        ahead = MAX(ahead, 2 * self->guard->pace.gap);
    /* After a cut it may truly turn back at once, as at a bounce. */
    double past = self->same + MIN(ahead, most);
    if (!is_cut || orr_same_value(value_at(self, past), self->guard->value))
        self->same = past;
}

/* Marches over stretches that are shown to be simple, halving the others. Where bounds never decide, as for
 * a*b > b*a, the least stretch grows with the work done, and is probed at its end. */
static void search_bounded(search *self) {
    orr_guard *guard = self->guard;
    const orr_binding *binding = &guard->binding;
    const orr_program *slopes = binding->code.rhs->slopes;
    orr_binding_bounds(self->network, binding, binding->arguments.length + (slopes ? slopes->outputs : 1));
    if (is_constant_over(self, self->same, self->end))
        return;
    if (!has_curves(self))
        guard->wake = self->end = self->same + MAX(guard->span, fabs(self->same) * ORR_SAME_INSTANT * 4);
    /* A switch on the same threshold may cut the step just after the flip. */
    bool is_cut = binding->links.length && self->start == self->same;
    if (self->same - guard->flipped_at <= (is_cut ? crowded * fabs(self->same) : 0))
        pass_wavering(self, is_cut);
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
        } else if (simple && (width = 2 * MAX(width, shortest)) > 64 * narrowest) {
            narrowest = width;
            /* A hard spot is past, unless the stretch was only too short for a blurred margin to move. */
            if (is_blurred_at(self, to))
                continue;
            least = 0;
            /* A long step may hold any number of them, and will probably be cut first. */
            if (work > LONG_SCAN && self->same < self->end) {
                guard->wake = self->same;
                return;
            }
        }
    }
    guard->span *= work < CHEAP_SCAN ? 2 : 1;
}

/* Blends. */

static bool holds_blend(const orr_guard *guard) {
    if (guard->binding.code.rhs)
        ORR_EACH(blend, &guard->binding.code.rhs->blends)
            if (!isnan(guard->binding.arguments.at[*blend]))
                return true;
    return false;
}

/* A step on a slide is short enough for a curve to follow its weight, and so each blend. */
static void search_blended(search *self) {
    const orr_rhs *rhs = self->guard->binding.code.rhs;
    uint32_t count = rhs->blends.length;
    g_autofree orr_curve *curves = g_new(orr_curve, count);
    self->start = self->same;
    self->end = MIN(self->end, ORR_END_OF_TIME);
    for (uint32_t k = 0; k < count; k++) {
        double values[ORR_CURVE_TERMS];
        for (unsigned point = 0; point < ORR_CURVE_TERMS; point++)
            values[point] = self->network->hooks->blend(
                self->network, rhs->reads.at[rhs->blends.at[k]],
                self->start + (point ? fit_7.node[point - 1] : 0) * (self->end - self->start), true);
        fit_curve(&fit_7, values[0], values + 1, 1, curves[k].term);
    }
    self->blends = curves;
    search_bounded(self);
    self->blends = NULL;
}

/* Returns whether that is all the search. A blend may have jumped since the guard last looked. */
static bool follow_blends(search *self) {
    bool was_blended = holds_blend(self->guard);
    gather(self, self->same);
    bool is_blended = holds_blend(self->guard);
    if (was_blended && !is_blended)
        return finds_change(self, MAX(nextafter(self->same, INFINITY), self->same + finest), INFINITY);
    if (is_blended)
        search_blended(self);
    return is_blended;
}

/* Callbacks. */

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

/* See note_clearance() in polynomial_roots.c. */
static bool keeps_clear(const orr_network *network, const orr_guard *guard) {
    const orr_curve *curve = orr_link_step(network, guard->binding.links.at);
    return fabs(curve->term[0] - guard->centre) + orr_curve_reach(curve, 1) < guard->radius;
}

bool orr_guard_find_crossing(orr_network *network, orr_guard *guard, const double *leeway, double soon) {
    guard->wake = INFINITY;
    guard->next = guard->value;
    const orr_routine *code = &guard->binding.code;
    bool reads_blends = code->rhs && code->rhs->blends.length;
    if (guard->band || (guard->radius > 0 && !soon && !reads_blends && keeps_clear(network, guard)))
        return false;
    search self;
    begin(&self, network, guard, leeway);
    if (self.resting)
        guard->radius = 0;
    self.same = orr_network_now(network);
    self.start = guard->binding.links.length ? -INFINITY : self.same;
    self.end = guard->binding.links.length ? INFINITY : ORR_END_OF_TIME;
    ORR_EACH(link, &guard->binding.links) {
        const orr_stepper *stepper = orr_link_stepper(network, link);
        self.start = MAX(self.start, stepper->start);
        self.end = MIN(self.end, stepper->end);
    }
    ORR_EACH_RAMP(cell_link, ramp, network, &guard->binding) {
        self.start = MAX(self.start, ramp->start);
        self.end = MIN(self.end, ramp->end);
    }
    if (self.same >= ORR_END_OF_TIME || (code->rhs && !code->rhs->timed && !guard->binding.links.length))
        return false;
    if (reads_blends && follow_blends(&self))
        return false;
    if (code->type->linear && (code->rhs || !guard->binding.ramping) &&
        guard->binding.links.length <= ORR_MOST_MARGINS)
        return orr_search_linear(&self, soon);
    if (code->rhs)
        search_bounded(&self);
    else
        search_by_probes(&self);
    return false;
}

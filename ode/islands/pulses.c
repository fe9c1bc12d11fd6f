/* Error control sees a rate only at a few points, and a brief pulse may lie between them. A smooth pulse
 * comes from a function whose argument sweeps through its active range, so a step may sweep each phase of a
 * right-hand side only so far. Intervals show where it cannot; only actual values shorten the step. */
#include "ode/islands/nodes.h"
#include "ode/methods/pairs.h"

enum { MOST_PROBES = 1024 }; /* in one step */
static const double widest_if_fine = 0.05;
/* A box reaches so many steps' motion beyond its step, and a share of each value. Its phases must stay within
 * a share of the limit, which leaves room for rounding. After a failure, some steps go without one. */
enum { BOX_STEPS = 8, BOX_PATIENCE = 16 };
static const double box_share = 0.05, calm_share = 0.9;

typedef struct {
    const orr_assembly *assembly;
    const orr_subsystem *subsystem;
    const orr_trial *trial;
    double limit;
    orr_interval *arguments, *own, *phases, *seen;
    orr_interval (*range)(const orr_curve *curve);
} sweep;

/* Sets the ranges of the arguments and variables between two fractions of the step, and gives that of the
 * time. */
static orr_interval bound_operands(const sweep *self, double from, double to) {
    const orr_trial *trial = self->trial;
    const orr_subsystem *subsystem = self->subsystem;
    orr_interval clock[ORR_CLOCK_SIZE] = {{trial->time + from * trial->step, trial->time + to * trial->step}};
    uint32_t count = subsystem->variables.length;
    bool at_once = from == 0 && to == 1 && self->range == orr_curve_enclosure;
    if (at_once)
        orr_pairs_for(count)->enclose(trial->curves + subsystem->offset, count, self->own);
    for (uint32_t i = 0; !at_once && i < count; i++) {
        orr_curve curve = orr_curve_part(&trial->curves[subsystem->offset + i], from, to - from);
        self->own[i] = self->range(&curve);
    }
    ORR_EACH(link, &subsystem->binding.links) {
        orr_curve curve = link->position == ORR_OUTSIDE
                              ? orr_link_curve(self->assembly->network, link, clock->lo, clock->hi)
                              : orr_curve_part(&trial->curves[link->position], from, to - from);
        self->arguments[link->argument] = self->range(&curve);
    }
    orr_binding_bound_ramps(self->assembly->network, &subsystem->binding, clock->lo, clock->hi,
                            self->arguments);
    return *clock;
}

/* `operands` are the arguments, and then the subsystem's own variables. */
static void bound_phases_over(const sweep *self, orr_interval time, const orr_interval *operands) {
    const orr_binding *binding = &self->subsystem->binding;
    orr_interval clock[ORR_CLOCK_SIZE] = {time};
    const orr_interval *bounds[ORR_SPACES] = {[ORR_SPACE_CLOCK] = clock,
                                              [ORR_SPACE_OWN] = operands + binding->arguments.length,
                                              [ORR_SPACE_ARGUMENT] = operands};
    orr_program_bound(binding->code.rhs->phases, &self->assembly->inputs, bounds, self->phases);
}

static void bound_phases(const sweep *self, double from, double to) {
    bound_phases_over(self, bound_operands(self, from, to), self->arguments);
}

static bool lies_within(orr_interval inner, orr_interval outer) {
    return inner.lo >= outer.lo && inner.hi <= outer.hi && !inner.nan;
}

static orr_interval widened(orr_interval range, double share) {
    double margin = BOX_STEPS * (range.hi - range.lo) + share * fmax(fabs(range.lo), fabs(range.hi));
    return (orr_interval){range.lo - margin, range.hi + margin, range.nan};
}

/* Most steps stay in a box round an earlier one, over all of which the phases were found to be narrow. That
 * saves bounding them, and changes no verdict, so the box is not state. */
static bool stays_calm(sweep *self, orr_calm_box *box) {
    const orr_rhs *rhs = self->subsystem->binding.code.rhs;
    uint32_t count = self->subsystem->binding.arguments.length + self->subsystem->variables.length;
    if (box->patience && box->patience--)
        return false;
    self->range = orr_curve_enclosure;
    orr_interval time = bound_operands(self, 0, 1);
    bool is_known = box->code == rhs,
         is_inside = is_known && (!rhs->timed || lies_within(time, box->sides[count]));
    for (uint32_t i = 0; is_inside && i < count; i++)
        is_inside = lies_within(self->arguments[i], box->sides[i]);
    if (is_inside)
        return true;
    box->sides = g_renew(orr_interval, box->sides, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        orr_interval range = self->arguments[i];
        bool holds_still = range.lo == range.hi &&
                           (!is_known || (box->sides[i].lo == range.lo && box->sides[i].hi == range.lo));
        box->sides[i] = holds_still ? range : widened(range, box_share);
    }
    box->sides[count] = widened(time, 0);
    bound_phases_over(self, box->sides[count], box->sides);
    bool is_calm = true;
    for (uint32_t k = 0; k < rhs->phases->outputs; k++)
        is_calm &= self->phases[k].hi - self->phases[k].lo < calm_share * self->limit && !self->phases[k].nan;
    *box = (orr_calm_box){is_calm ? rhs : NULL, box->sides, is_calm ? 0 : BOX_PATIENCE};
    return is_calm;
}

/* Whether the phases stay within the limit, together with the values seen so far. */
static bool is_narrow(const sweep *self, double from, double to) {
    bound_phases(self, from, to);
    for (uint32_t k = 0; k < self->subsystem->binding.code.rhs->phases->outputs; k++)
        if (fmax(self->phases[k].hi, self->seen[k].hi) - fmin(self->phases[k].lo, self->seen[k].lo) >
            self->limit)
            return false;
    return true;
}

static void see(const sweep *self, double at) {
    bound_phases(self, at, at);
    for (uint32_t k = 0; k < self->subsystem->binding.code.rhs->phases->outputs; k++)
        self->seen[k] = (orr_interval){fmin(self->phases[k].lo, self->seen[k].lo),
                                       fmax(self->phases[k].hi, self->seen[k].hi)};
}

/* Where bounds stay too loose, the least stretch grows with the work done, and only its end is looked at. */
static double march(sweep *self) {
    self->range = orr_curve_enclosure;
    if (is_narrow(self, 0, 1))
        return 1;
    self->range = orr_curve_range;
    if (is_narrow(self, 0, 1))
        return 1;
    see(self, 0);
    double done = 0, width = 0.5, least = 0x1p-40, too_far = INFINITY;
    while (done < 1 && too_far > done * 1.25 + 2 * least) {
        double to = MIN(done + MAX(width, least), 1);
        if (is_narrow(self, width > least ? done : to, to)) {
            see(self, done = to);
            width = 2 * MAX(width, least);
        } else {
            too_far = is_narrow(self, to, to) ? too_far : MIN(too_far, to);
            width /= 2;
        }
        least = MIN(least * (1 + 1.0 / 32), 0x1p-10);
    }
    return too_far == INFINITY ? 1 : CLAMP(done, least, 0.8);
}

/* C rates cannot be bounded, so they are probed along the step, and compared with the slopes of its curves.
 * In a stiff system a mismatch lasts only as long as the fastest mode. */
static double probe(const orr_trial *trial, double spacing) {
    const double noticeable = 100; /* tolerances */
    orr_array_reserve(&trial->work->stages, (2 + ORR_CURVE_TERMS) * (size_t)trial->size);
    double *y = trial->work->stages.at, *rates = y + trial->size, stride = spacing / trial->step;
    orr_curve *slopes = (orr_curve *)(rates + trial->size);
    for (uint32_t i = 0; i < trial->size; i++)
        slopes[i] = orr_curve_slope(&trial->curves[i]);
    double lasting = MIN(stride, 1 / trial->stiffness) / noticeable;
    if (stride * MOST_PROBES < 1)
        return stride * MOST_PROBES * 0.99;
    for (int k = 1; k * stride < 1; k++) {
        double at = k * stride;
        for (uint32_t i = 0; i < trial->size; i++)
            y[i] = orr_curve_at(&trial->curves[i], at);
        trial->system->rates(trial->system->data, trial->time + at * trial->step, y, rates);
        for (uint32_t i = 0; i < trial->size; i++)
            if (fabs(rates[i] * trial->step - orr_curve_at(&slopes[i], at)) * lasting >
                orr_trial_tolerance(trial, i, y[i], trial->y[i]))
                return at;
    }
    return 1;
}

double orr_assembly_resolved(const orr_trial *trial, bool finely) {
    const orr_assembly *assembly = trial->system->data;
    orr_network *network = assembly->network;
    double fraction = 1, spacing = INFINITY;
    ORR_EACH(id, &assembly->island->subsystems) {
        const orr_subsystem *subsystem = &network->subsystems.at[*id];
        const orr_rhs *rhs = subsystem->binding.code.rhs;
        if (!rhs)
            spacing = MIN(spacing, orr_rates_spacing(subsystem->binding.code.type, trial->time));
        if (!rhs || !rhs->phases)
            continue;
        uint32_t count = rhs->phases->outputs;
        sweep self = {assembly, subsystem, trial, finely ? widest_if_fine : ORR_WIDEST_SWEEP};
        self.arguments =
            orr_binding_bounds(network, &subsystem->binding, subsystem->variables.length + 2 * count);
        self.own = self.arguments + subsystem->binding.arguments.length;
        self.phases = self.own + subsystem->variables.length;
        self.seen = self.phases + count;
        orr_array_resize(&trial->work->calm_boxes, MAX(trial->work->calm_boxes.length, *id + 1));
        if (!finely && stays_calm(&self, &trial->work->calm_boxes.at[*id]))
            continue;
        for (uint32_t k = 0; k < count; k++)
            self.seen[k] = (orr_interval){NAN, NAN};
        double reached = march(&self);
        fraction = MIN(fraction, reached);
    }
    return fraction < 1 || trial->step <= ORR_GAPS * spacing ? fraction : probe(trial, spacing);
}

/* What the searches for a guard's next change share. In each, the guard itself has the last word, at adjacent
 * doubles. */
#pragma once

#include "ode/crossings/crossings.h"

static const double finest = 1 / ORR_END_OF_TIME;

typedef struct {
    orr_network *network;
    orr_guard *guard;
    double start, end;       /* over which all its curves are known */
    double same;             /* the value is known not to change up to here */
    bool resting;            /* a condition that reads a variable at rest on a root */
    const orr_curve *blends; /* from `start` to `end`, while a slide moves any of those that it reads */
    const double *leeway;    /* see crossings.h */
    double clock[ORR_CLOCK_SIZE];
    orr_inputs inputs;
} search;

static inline void begin(search *self, orr_network *network, const orr_guard *guard, const double *leeway) {
    self->network = network;
    self->guard = (orr_guard *)guard;
    self->clock[ORR_CLOCK_SLACK] = 0;
    self->inputs.space[ORR_SPACE_CLOCK] = self->clock;
    self->inputs.streams = NULL;
    self->inputs.space[ORR_SPACE_ARGUMENT] = guard->binding.arguments.at;
    self->inputs.space[ORR_SPACE_LOCAL] = self->leeway = leeway;
    self->resting = false;
    self->blends = NULL;
    ORR_EACH(link, &guard->binding.links)
        if (network->subsystems.at[link->subsystem].switches.length && guard->role != ORR_GUARD_SWITCH)
            self->resting |= orr_link_rests(network, link);
}

static inline void gather(search *self, double time) {
    const orr_binding *binding = &self->guard->binding;
    self->clock[ORR_CLOCK_TIME] = time;
    if (binding->code.rhs)
        ORR_EACH(blend, &binding->code.rhs->blends)
            binding->arguments.at[*blend] =
                self->network->hooks->blend(self->network, binding->code.rhs->reads.at[*blend], time, false);
    orr_binding_gather(self->network, binding, time);
}

/* Whether what it reads is known only up to `end`. If not, it depends on the time alone. */
static inline bool has_curves(const search *self) {
    return self->guard->binding.links.length || self->guard->binding.ramping;
}

static inline double call_until(const search *self) {
    const orr_rates_type *type = self->guard->binding.code.type;
    const double *reads = self->guard->binding.arguments.at, *constants = reads ? reads + type->reads : NULL;
    return type->until(&(orr_point){self->clock[ORR_CLOCK_TIME], reads ? constants + type->constants : NULL,
                                    reads, constants, type->data});
}

static inline const orr_program *test_of(const search *self) {
    const orr_rhs *rhs = self->guard->binding.code.rhs;
    return self->leeway ? rhs->with_leeway : rhs->value;
}

static inline double value_at(search *self, double time) {
    const orr_rhs *rhs = self->guard->binding.code.rhs;
    gather(self, time);
    if (ORR_UNLIKELY(self->resting))
        ORR_EACH(link, &self->guard->binding.links)
            self->guard->binding.arguments.at[link->argument] =
                orr_subsystem_reading(self->network, link->subsystem, link->index, time);
    return rhs ? orr_program_value(test_of(self), &self->inputs)
               : call_until(self) + self->clock[ORR_CLOCK_SLACK] >= 0;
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
static inline bool finds_change(search *self, double time, double guess) {
    if (time <= self->same)
        return false;
    if (differs_at(self, time)) {
        narrow(self, guess == INFINITY ? guess : CLAMP(guess, self->same, time));
        return true;
    }
    self->same = time;
    return false;
}

static inline void take_margins(search *self, double *values) {
    const orr_rhs *rhs = self->guard->binding.code.rhs;
    if (rhs && rhs->comparisons.length == 1)
        *values = orr_program_value(rhs->margins, &self->inputs);
    else if (rhs)
        orr_program_run(rhs->margins, &self->inputs, values);
    else
        *values = call_until(self);
}

/* A root, or a turning point. With slack, the test gets the benefit of that much doubt there. */
typedef struct {
    double time, slack;
    bool is_root;
} mark;

/* Whether the test holds for just an instant at the mark: `x == 1`, or `x >= 1` where x only touches 1. */
static inline bool touches(search *self, const mark *at) {
    double resolution = ORR_SAME_INSTANT * 16 * fabs(at->time);
    if (!at->slack || at->time < self->same || at->time <= orr_network_now(self->network) ||
        at->time <= self->guard->flipped_at + resolution)
        return false;
    self->clock[ORR_CLOCK_SLACK] = at->slack;
    bool touched = differs_at(self, at->time);
    self->clock[ORR_CLOCK_SLACK] = 0;
    return touched;
}

/* The result is that of orr_guard_find_crossing(). */
bool orr_search_linear(search *self, double soon);

/* A variable that a root drains has a tolerance, and a band in which the root is straight, that go by its
 * peak. One that has always been 0 has neither, and the slope of its root then changes without bound over any
 * first step, however short. So its first peak is the size that it will have very early in that step. */
#include "ode/methods/methods.h"

#include "ode/methods/formulas.h"

typedef struct {
    orr_stepper *stepper;
    const orr_system *system;
    orr_workspace *work;
    double time, span; /* the moment that is foreseen, and how far off it is */
    double *y, *rates, *near, *far;
} foresight;

static void find_rates(const foresight *self) {
    if (self->system->rows)
        orr_unknowns_solve(self->stepper, self->system, self->work, self->time, self->y, true);
    self->system->rates(self->system->data, self->time, self->y, self->rates);
}

static bool has_rate(const foresight *self, uint32_t index) {
    return !self->system->rows || self->system->rows[index].kind == ORR_ROW_RATE;
}

/* Moves on by Euler's method. That is far enough for an inflow to stand clear of the rounding in what it
 * reads, and so near that little can happen on the way. A variable that has only just left 0 shows no time
 * scale, and is put back there. */
static void glance_ahead(foresight *self) {
    const double share_of_step = 1e-4, share_of_scale = 1e-6, instant = 1e-6 * ORR_BLIND_STEP;
    const orr_stepper *stepper = self->stepper;
    double room = self->system->limit - self->time,
           span = share_of_step * (stepper->stride.natural ?: ORR_BLIND_STEP);
    span = self->time > instant ? MIN(span, share_of_scale * self->time)
                                : MIN(span, share_of_step * ORR_BLIND_STEP);
    self->system->rates(self->system->data, self->time, self->y, self->rates);
    for (uint32_t i = 0; i < stepper->curves.length; i++) {
        if (!has_rate(self, i) || !self->y[i])
            continue;
        double scale = MAX(fabs(self->y[i]), stepper->scales.at[i].peak) / fabs(self->rates[i]);
        if (scale < instant && (self->y[i] < 0) == (self->rates[i] < 0))
            self->y[i] = 0;
        else
            span = fmin(span, share_of_scale * scale);
    }
    self->span = MIN(MAX(span, LEAP * shortest_step(self->time)), room);
    self->time += self->span;
    for (uint32_t i = 0; i < stepper->curves.length; i++)
        if (has_rate(self, i) && self->y[i])
            self->y[i] += self->span * self->rates[i];
}

/* Moves those that are 0 and have a rate by the implicit Euler method, to within a factor of 2. Returns
 * whether there were any. */
static bool leave_zero(const foresight *self) {
    enum { HALVINGS = 10 }; /* of the range of exponents */
    uint32_t size = self->stepper->curves.length;
    bool any = false;
    find_rates(self);
    for (uint32_t i = 0; i < size; i++) {
        double change = has_rate(self, i) && !self->y[i] ? self->span * self->rates[i] : 0;
        self->far[i] = fabs(change) > ORR_DUST && isfinite(change) ? change : 0;
        self->near[i] = copysign(ORR_DUST, change);
        any |= self->far[i] != 0;
    }
    for (int halving = 0; any && halving < HALVINGS; halving++) {
        for (uint32_t i = 0; i < size; i++)
            if (self->far[i])
                self->y[i] = copysign(sqrt(fabs(self->near[i])) * sqrt(fabs(self->far[i])), self->far[i]);
        find_rates(self);
        for (uint32_t i = 0; i < size; i++)
            if (self->far[i])
                (self->span * self->rates[i] / self->y[i] > 1 ? self->near : self->far)[i] = self->y[i];
    }
    return any;
}

/* A root may act through an unknown, which no `depth` shows. */
static bool lacks_peak(const orr_stepper *stepper, const orr_system *system, uint32_t index, double now) {
    return (system->rows || stepper->scales.at[index].depth) && !stepper->scales.at[index].peak &&
           !orr_stepper_value(stepper, index, now);
}

bool orr_stepper_foresee_peaks(orr_stepper *stepper, const orr_system *system, orr_workspace *work,
                               double now) {
    enum { LONGEST_CHAIN = 8 };
    size_t size = stepper->curves.length;
    bool lacks = false, found = false;
    for (uint32_t i = 0; i < size; i++)
        lacks |= lacks_peak(stepper, system, i, now);
    /* The band makes the system very stiff, and GSL's explicit methods would creep through it for ever. */
    if (!lacks || stepper->options.atol || stepper->fault || orr_options_use_gsl(&stepper->options))
        return false;
    g_autofree double *y = g_new(double, 4 * size);
    foresight self = {stepper, system, work, now, 0, y, y + size, y + 2 * size, y + 3 * size};
    for (uint32_t i = 0; i < size; i++)
        y[i] = orr_stepper_value(stepper, i, now);
    glance_ahead(&self);
    for (int link = 0; link < LONGEST_CHAIN && leave_zero(&self);)
        link++;
    for (uint32_t i = 0; i < size; i++) {
        if (lacks_peak(stepper, system, i, now) && y[i] && isfinite(y[i])) {
            stepper->scales.at[i].peak = fabs(y[i]);
            found = true;
        }
    }
    return found;
}

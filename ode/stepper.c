#include "ode/methods.h"

#include <float.h>

enum {
    VOTES = 3,          /* steps that must agree before the method changes */
    PATIENCE = 64,      /* short steps between tries of the low-order pair, once it has failed */
    MOST_CRAWLS = 20000 /* rejected steps in a row that move nothing by much */
};
static const double largest = 1e280; /* of a value or a rate, which leaves room for a step's arithmetic */
static const double most_growth = 10, most_shrinking = 0.1, safety = 0.82;
/* Bounds on the step times the largest eigenvalue. A mode that mattered would keep this below 1. */
static const double stiff_above = 2.5, not_stiff_below = 2;

#define FIELD(member, kind) ORR_FIELD(orr_solver_options, member, orr_##kind##_layout)
const orr_layout orr_solver_options_layout = {ORR_RECORD(orr_solver_options, FIELD(method, u32),
                                                         FIELD(rtol, f64), FIELD(atol, f64), FIELD(step, f64),
                                                         FIELD(max_step, f64))};
#undef FIELD

static bool is_span(double span) {
    return span >= 0 && span < INFINITY;
}

static bool check_stride(void *state, GError **error) {
    const orr_stride *stride = state;
    return (is_span(stride->natural) && is_span(stride->life[0]) && is_span(stride->life[1])) ||
           orr_state_refuse("stride", error);
}

const orr_layout orr_stride_layout = {ORR_RECORD(orr_stride, ORR_FIELD(orr_stride, natural, orr_f64_layout),
                                                 ORR_FIELD_FIXED(orr_stride, life, orr_f64_layout),
                                                 ORR_FIELD(orr_stride, patience, orr_u8_layout),
                                                 ORR_FIELD(orr_stride, stiff, orr_u8_layout)),
                                      .loaded = check_stride};

static const orr_layout call_layout = {ORR_RECORD(orr_gsl_call, ORR_FIELD(orr_gsl_call, time, orr_f64_layout),
                                                  ORR_FIELD(orr_gsl_call, step, orr_f64_layout),
                                                  ORR_FIELD(orr_gsl_call, accepted, orr_u8_layout))};

static void drop_gsl(void *state) {
    g_clear_pointer(&((orr_stepper *)state)->gsl, orr_gsl_free);
}

static void copy_stepper(void *to, const void *from) {
    (void)from;
    drop_gsl(to);
}

static bool check_stepper(void *state, GError **error) {
    const orr_stepper *stepper = state;
    bool sound = isfinite(stepper->cut_at) && stepper->cut_at <= stepper->start &&
                 stepper->start <= stepper->end && stepper->per_time >= 0 && stepper->fault < ORR_FAULTS &&
                 (!stepper->fault || stepper->culprit < stepper->curves.length) &&
                 (!stepper->calls.length || stepper->origin.length == stepper->curves.length);
    ORR_EACH(call, &stepper->calls)
        sound &= isfinite(call->time) && call->step > 0 && call->step < INFINITY;
    return sound || orr_state_refuse("stepper", error);
}

#define FIELD(member, kind) ORR_FIELD(orr_stepper, member, orr_##kind##_layout)
const orr_layout orr_stepper_layout = {
    ORR_RECORD(orr_stepper, FIELD(start, f64), FIELD(end, f64), FIELD(per_time, f64),
               ORR_FIELD_ARRAY(orr_stepper, curves, orr_curve_layout), FIELD(stride, stride),
               FIELD(cut_at, f64), FIELD(contraction, f64), FIELD(votes, u8), FIELD(fault, u8),
               FIELD(culprit, u32), FIELD(crawls, u32), FIELD(options, solver_options),
               ORR_FIELD_ARRAY(orr_stepper, origin, orr_f64_layout),
               ORR_FIELD_ARRAY(orr_stepper, calls, call_layout)),
    .copy = copy_stepper, .clear = drop_gsl, .loaded = check_stepper};
#undef FIELD

void orr_workspace_clear(orr_workspace *work) {
    void *arrays[] = {work->y.at,     work->stages.at,   work->gsl.at,         work->curves.at,
                      work->modes.at, work->jacobian.at, work->gsl_jacobian.at};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
    orr_envelope_clear(&work->envelope);
    *work = (orr_workspace){0};
}

bool orr_solver_options_check(const orr_solver_options *options, const char **why) {
    *why = NULL;
    if ((unsigned)options->method >= ORR_METHODS)
        *why = "there is no such method";
    else if (!(options->rtol >= 0 && options->rtol < 1))
        *why = "rtol must be at least 0 and less than 1";
    else if (!(options->atol >= 0 && options->atol < INFINITY))
        *why = "atol must be finite and not negative";
    else if (options->rtol == 0 && options->atol == 0)
        *why = "rtol and atol cannot both be 0";
    else if (!(options->step >= 0 && options->step < INFINITY && options->max_step >= 0))
        *why = "step and max_step must be positive";
    else if (options->max_step && options->step > options->max_step)
        *why = "step must not be longer than max_step";
    return !*why;
}

void orr_stepper_reset(orr_stepper *stepper, double now) {
    stepper->start = stepper->end = stepper->cut_at = now;
    stepper->per_time = 0;
    stepper->stride = (orr_stride){0};
    stepper->contraction = 1;
    stepper->votes = stepper->fault = 0;
    stepper->crawls = stepper->curves.length = stepper->calls.length = 0;
}

void orr_stepper_cut(orr_stepper *stepper, double now) {
    double fraction = orr_stepper_fraction(stepper, now);
    ORR_EACH(curve, &stepper->curves)
        *curve = (orr_curve){{orr_curve_at(curve, fraction)}};
    if (now > stepper->cut_at) {
        stepper->stride.life[1] = stepper->stride.life[0];
        stepper->stride.life[0] = now - stepper->cut_at;
    }
    stepper->start = stepper->end = stepper->cut_at = now;
    stepper->per_time = 0;
    stepper->contraction = 1;
    stepper->fault = ORR_FAULT_NONE;
    stepper->crawls = stepper->calls.length = 0;
}

/* To within 7 %, which is enough to choose a step: the bits of a double are nearly its logarithm. */
static double eighth_root(double x) {
    union {
        double value;
        uint64_t bits;
    } root = {x}, one = {1};
    root.bits = root.bits / 8 + one.bits / 8 * 7;
    return root.value;
}

static double shortest_step(double now) {
    return MAX(8 * DBL_EPSILON * fabs(now), 1 / ORR_END_OF_TIME);
}

/* From the time scales on which the variables and their rates change. */
static double first_step(orr_trial *trial) {
    orr_array_reserve(&trial->work->stages, 3 * (size_t)trial->size);
    double *point = trial->work->stages.at, *later = point + trial->size, *weight = later + trial->size;
    double size = 0, speed = 0, bending = 0;
    for (uint32_t i = 0; i < trial->size; i++) {
        weight[i] = 1 / orr_trial_tolerance(trial, trial->y[i], 0);
        size = MAX(size, fabs(trial->y[i]) * weight[i]);
        speed = MAX(speed, fabs(trial->rates[i]) * weight[i]);
    }
    double doubling = size > 1 && speed > 0 ? size / speed : 1e-4;
    double probe = MIN(doubling / 100, trial->system->limit - trial->time);
    for (uint32_t i = 0; i < trial->size; i++)
        point[i] = trial->y[i] + probe * trial->rates[i];
    trial->system->rates(trial->system->data, trial->time + probe, point, later);
    for (uint32_t i = 0; i < trial->size; i++)
        bending = MAX(bending, fabs(later[i] - trial->rates[i]) * weight[i]);
    double scale = probe * speed / bending, step = 5 * scale / eighth_root(scale * speed);
    return fmin(step > 0 && step < doubling ? step : doubling, ORR_END_OF_TIME);
}

/* Where the step must end at the latest. After a cut, another is likely as soon as the last two came. */
static double latest_end(const orr_stepper *stepper, const orr_system *system, double now) {
    const orr_solver_options *options = &stepper->options;
    double span = options->max_step ? options->max_step : INFINITY;
    if (now == stepper->cut_at && stepper->stride.life[1] > 0)
        span = MIN(span, 1.125 * MAX(stepper->stride.life[0], stepper->stride.life[1]));
    return MIN(now + MAX(span, shortest_step(now)), system->limit);
}

static void try_native(orr_trial *trial) {
    if (trial->system->algebraic) {
        orr_try_fit(trial);
    } else if (!trial->stepper->stride.stiff || !orr_try_radau(trial)) {
        trial->stepper->stride.stiff = false;
        orr_try_order_8(trial);
    }
}

/* A step that is short for other reasons than accuracy can often do with a third of the work. */
static bool try_cheaply(orr_trial *trial) {
    orr_stepper *stepper = trial->stepper;
    if (stepper->stride.stiff || trial->system->algebraic ||
        (stepper->stride.patience && stepper->stride.patience--))
        return false;
    orr_try_order_4(trial);
    stepper->stride.patience = trial->error <= 0.1 ? 0 : PATIENCE;
    return !stepper->stride.patience;
}

static void vote(orr_stepper *stepper, double stiffness) {
    if (stepper->stride.stiff ? stiffness < not_stiff_below : stiffness > stiff_above)
        stepper->votes++;
    else if (stepper->votes)
        stepper->votes--;
    if (stepper->votes >= VOTES) {
        stepper->stride.stiff = !stepper->stride.stiff;
        stepper->votes = 0;
        stepper->contraction = 1;
    }
}

static double growth_for(double error) {
    if (!isfinite(error))
        return isnan(error) ? most_shrinking : 0.4;
    double growth = safety / eighth_root(error);
    return CLAMP(growth, most_shrinking, most_growth);
}

/* Whether a step that leaves a rate's domain is so small that Euler's method meets the tolerance. */
static bool is_negligible(const orr_trial *trial) {
    bool negligible = isnan(trial->error) && trial->step < 1e-6 * MAX(fabs(trial->time), 1);
    for (uint32_t i = 0; negligible && i < trial->size; i++)
        negligible = fabs(trial->step * trial->rates[i]) < orr_trial_tolerance(trial, trial->y[i], 0) / 100;
    return negligible && !trial->system->algebraic;
}

/* Late in a run, a transient may be too fast for the clock to resolve. An implicit step lands where it leads.
 */
static bool skips_transient(orr_trial *trial) {
    uint32_t culprit = trial->culprit;
    bool solved = orr_try_radau(trial) && isfinite(trial->error) && trial->stiffness > 0.1;
    trial->culprit = culprit;
    if (!solved)
        return false;
    orr_curve slope = orr_curve_slope(&trial->curves[culprit]);
    if (!(fabs(orr_curve_at(&slope, 1)) < fabs(trial->step * trial->rates[culprit])))
        return false;
    for (uint32_t i = 0; i < trial->size; i++) /* a polynomial would overshoot on the way */
        trial->curves[i] = (orr_curve){{trial->y[i], orr_curve_at(&trial->curves[i], 1) - trial->y[i]}};
    trial->stepper->stride.stiff = true;
    return true;
}

/* One step of Euler's method, so that a condition which is met just here still has its chance. */
static double give_up(orr_trial *trial, orr_fault fault) {
    trial->stepper->fault = fault;
    trial->stepper->culprit = trial->culprit;
    trial->stepper->stride.natural = 0;
    for (uint32_t i = 0; i < trial->size; i++) {
        double change = trial->step * trial->rates[i];
        trial->curves[i] = (orr_curve){{trial->y[i], isfinite(trial->y[i] + change) ? change : 0}};
    }
    return trial->time + trial->step;
}

/* A jump in a rate that the solution slides along makes error control reject tiny steps for ever. */
static void watch_for_crawling(orr_trial *trial, uint32_t culprit) {
    orr_stepper *stepper = trial->stepper;
    bool crawling =
        trial->step < 1e-6 * fabs(trial->time) &&
        orr_curve_reach(&trial->curves[culprit], 1) < 1e4 * orr_trial_tolerance(trial, trial->y[culprit], 0);
    stepper->crawls = crawling ? stepper->crawls + 1 : 0;
    if (stepper->crawls > MOST_CRAWLS) {
        stepper->fault = ORR_FAULT_CRAWLING;
        stepper->culprit = culprit;
    }
}

/* Whether the step must be tried again, shorter, since it might pass over a pulse. */
static bool is_too_sweeping(orr_trial *trial, double *latest) {
    double least = 256 * shortest_step(trial->time);
    if (!trial->system->resolved || trial->step <= MAX(2 * least, trial->system->smooth_for))
        return false;
    double fraction = trial->system->resolved(trial, !(trial->error <= 1));
    if (fraction == 1)
        return false;
    trial->stepper->stride.natural = MAX(fraction * trial->step, least);
    *latest = trial->time + trial->stepper->stride.natural;
    return true;
}

static double step_adaptively(orr_trial *trial) {
    orr_stepper *stepper = trial->stepper;
    const orr_system *system = trial->system;
    double now = trial->time, shortest = shortest_step(now), latest = latest_end(stepper, system, now);
    bool by_gsl = orr_gsl_is_wanted(stepper, system);
    if (!(stepper->stride.natural > 0))
        stepper->stride.natural = system->algebraic ? 1e-4 : first_step(trial);
    for (uint32_t rejected = UINT32_MAX;; rejected = trial->culprit) {
        double end = now + MAX(stepper->stride.natural, MAX(shortest, system->grain));
        bool held_back = latest < end;
        end = MIN(end, latest);
        trial->step = end - now;
        bool cheap = held_back && !by_gsl && try_cheaply(trial);
        if (!cheap)
            try_native(trial);
        bool grainy = system->algebraic && trial->step <= 2 * MAX(shortest, system->grain);
        if ((trial->error <= 1 || grainy) && is_too_sweeping(trial, &latest))
            continue;
        if (cheap)
            return end;
        double growth = growth_for(trial->error), next = trial->step * growth;
        if (by_gsl && trial->error <= 1) {
            double next_by_gsl = orr_try_gsl(trial);
            next = MIN(next, next_by_gsl);
        }
        if (trial->error <= 1 || grainy) {
            if (rejected != UINT32_MAX)
                next = MIN(next, trial->step);
            if (rejected != UINT32_MAX && !by_gsl && !system->algebraic)
                watch_for_crawling(trial, rejected);
            if (!held_back || growth < most_growth || next > stepper->stride.natural)
                stepper->stride.natural = next;
            vote(stepper, trial->stiffness);
            return end;
        }
        if (is_negligible(trial))
            return give_up(trial, ORR_FAULT_NONE);
        if (stepper->fault || trial->step <= 2 * shortest) {
            orr_fault fault = isnan(trial->error) ? ORR_FAULT_NOT_FINITE : ORR_FAULT_TOO_FAST;
            if (!by_gsl && fault == ORR_FAULT_TOO_FAST && skips_transient(trial))
                return end;
            return give_up(trial, stepper->fault ? stepper->fault : fault);
        }
        stepper->stride.natural = next;
    }
}

/* Steps end on multiples of the fixed one, wherever they were cut. */
static double step_fixed(orr_trial *trial) {
    orr_stepper *stepper = trial->stepper;
    double now = trial->time, step = stepper->options.step, shortest = shortest_step(now);
    double end = (floor((now + shortest) / step) + 1) * step;
    end = MIN(MAX(end, now + shortest), trial->system->limit);
    trial->step = end - now;
    stepper->stride.natural = step;
    try_native(trial);
    if (!stepper->stride.stiff && !(trial->stiffness <= stiff_above)) {
        stepper->stride.stiff = true;
        try_native(trial);
    }
    bool traced = isfinite(trial->error);
    stepper->stride.stiff = stepper->stride.stiff && traced && trial->stiffness > not_stiff_below;
    if (orr_gsl_is_wanted(stepper, trial->system)) {
        for (uint32_t i = 0; !traced && i < trial->size; i++)
            trial->curves[i] = (orr_curve){{trial->y[i]}};
        orr_try_gsl(trial);
    }
    return isfinite(trial->error) ? end : NAN;
}

static double take_step(orr_trial *trial) {
    orr_stepper *stepper = trial->stepper;
    for (uint32_t i = 0; !trial->system->algebraic && i < trial->size; i++) {
        double size = fabs(trial->y[i]) + fabs(trial->rates[i]);
        if (!(size < largest)) {
            trial->culprit = i;
            trial->step = shortest_step(trial->time);
            return give_up(trial, isfinite(size) ? ORR_FAULT_TOO_FAST : ORR_FAULT_NOT_FINITE);
        }
    }
    if (!stepper->options.step || trial->system->algebraic)
        return step_adaptively(trial);
    double end = step_fixed(trial);
    if (!isnan(end))
        return end;
    if (!isnan(trial->error)) {
        trial->step = shortest_step(trial->time);
        return give_up(trial, stepper->fault ? stepper->fault : ORR_FAULT_FIXED_STEP);
    }
    /* A rate leaves its domain within the step. Approach the place, which the clock may never reach. */
    orr_solver_options fixed = stepper->options;
    stepper->options = (orr_solver_options){ORR_METHOD_AUTO, fixed.rtol, fixed.atol, 0, trial->step};
    end = step_adaptively(trial);
    stepper->options = fixed;
    return end;
}

void orr_stepper_advance(orr_stepper *stepper, const orr_system *system, orr_workspace *work, double now) {
    uint32_t size = stepper->curves.length;
    if (now >= ORR_END_OF_TIME) {
        orr_stepper_cut(stepper, now);
        stepper->end = INFINITY;
        return;
    }
    orr_array_reserve(&work->y, 2 * (size_t)size);
    orr_array_reserve(&work->curves, size);
    double *y = work->y.at, *rates = y + size;
    for (uint32_t i = 0; i < size; i++)
        y[i] = orr_stepper_value(stepper, i, now);
    system->rates(system->data, now, y, rates);
    orr_trial trial = {stepper, system, work, size, now, .y = y, .rates = rates, .curves = work->curves.at};
    stepper->end = take_step(&trial);
    stepper->start = now;
    stepper->per_time = 1 / (stepper->end - now);
    for (uint32_t i = 0; i < size; i++)
        stepper->curves.at[i] = trial.curves[i];
}

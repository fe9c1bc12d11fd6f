/* Trials by GSL's methods. The evolver chooses and takes its own steps, several to a trial. GSL has no dense
 * output, so the trial's curves interpolate the ends of some of those steps, which are called knots. The
 * trial's error is that of the interpolation. */
#include "ode/methods/gsl_driver.h"
#include "ode/methods/gsl_errors.h"
#include "ode/methods/interpolation.h"
#include "ode/methods/methods.h"

#include <gsl/gsl_errno.h>

enum {
    MOST_CALLS = 4096, /* between resets, which bounds the cost of a replay */
    FIRST_STEPS = 64,  /* up to the first knot; a trial that needs more is shortened */
    LATER_STEPS = 4 * FIRST_STEPS,
};
/* A curve's error is estimated as a share of its last term. A stiff variable's rates magnify the errors in
 * its values, so a cubic from an implicit method gets the share that bounds the whole term's effect. */
static const double full_share = 1.5e-4, cubic_share = 1.0 / 3000, stiff_cubic_share = 0.15;
/* A variable's rates are no guide to its path over a step this many times longer than its time constant. */
static const double stiff_step = 3;

/* Takes one step, and gives in `call->step` the size that the control proposes for the next. */
static int evolve(struct orr_gsl *gsl, orr_gsl_call *call) {
    const gsl_odeiv2_driver *driver = gsl->driver;
    gsl->calls++;
    gsl->time = gsl->step_start = call->time;
    if (!gsl->stepper->options.step)
        return gsl_odeiv2_evolve_apply(driver->e, driver->c, driver->s, driver->sys, &gsl->time, call->limit,
                                       &call->step, gsl->y);
    int status = gsl_odeiv2_evolve_apply_fixed_step(driver->e, NULL, driver->s, driver->sys, &gsl->time,
                                                    call->step, gsl->y);
    gsl->time = call->limit;
    return status;
}

/* False for calls that no run can have kept, as a snapshot's may be. */
static bool replay(const orr_stepper *stepper) {
    struct orr_gsl *gsl = stepper->gsl;
    orr_gsl_reset(gsl, stepper->origin.at);
    int status =
        GSL_ODEIV_FN_EVAL(&gsl->functions, stepper->calls.at->time, gsl->y, gsl->driver->e->dydt_out);
    for (uint32_t i = 0; status == GSL_SUCCESS && i < stepper->calls.length; i++) {
        orr_gsl_call call = stepper->calls.at[i];
        status = evolve(gsl, &call);
    }
    return status == GSL_SUCCESS;
}

/* Brings the driver to the trial's start, with its history if the stepper's calls led there. */
static void catch_up(orr_trial *trial) {
    orr_stepper *stepper = trial->stepper;
    struct orr_gsl *gsl = stepper->gsl;
    size_t bytes = trial->size * sizeof(double);
    if (stepper->calls.length && (gsl->calls == stepper->calls.length || replay(stepper)) &&
        gsl->time == trial->time)
        return;
    stepper->calls.length = 0;
    orr_gsl_reset(gsl, trial->y);
    gsl->time = trial->time;
    memcpy(gsl->driver->e->dydt_out, trial->rates, bytes);
    if (gsl->has_history) {
        orr_array_resize(&stepper->origin, trial->size);
        memcpy(stepper->origin.at, trial->y, bytes);
    }
}

/* Takes one step of at most `longest`. If that fails, sets the trial's error. */
static inline bool take_step(orr_trial *trial, double longest, double limit) {
    orr_stepper *stepper = trial->stepper;
    struct orr_gsl *gsl = stepper->gsl;
    double now = gsl->time;
    double step = MIN(stepper->stride.gsl_step, longest);
    orr_gsl_call call = {now, stepper->options.step ? step : orr_gsl_whole_step(now, step), limit};
    if (gsl->has_history)
        *orr_array_push(&stepper->calls) = call;
    int status = evolve(gsl, &call);
    trial->steps++;
    if (status == GSL_SUCCESS && gsl->time > now) {
        stepper->stride.gsl_step = call.step;
        return true;
    }
    orr_trial_blame(trial, gsl->culprit, status == GSL_EBADFUNC ? NAN : INFINITY);
    return false;
}

/* Most of GSL's methods report success with values that are not finite. */
static bool keep_knot(orr_trial *trial, double *knot) {
    const struct orr_gsl *gsl = trial->stepper->gsl;
    const double *rates = gsl->driver->e->dydt_out;
    for (uint32_t i = 0; i < trial->size; i++) {
        knot[i] = gsl->y[i];
        knot[trial->size + i] = rates[i];
        if (!isfinite(gsl->y[i] + rates[i])) {
            orr_trial_blame(trial, i, NAN);
            return false;
        }
    }
    return true;
}

/* Each knot is the end of the step that comes nearest to an even spacing, so that no step need be cut short
 * but one that meets the `limit`. Returns false if GSL fails. */
static bool find_knots(orr_trial *trial, unsigned gaps, double limit, double *times, double *knots) {
    const double slack = 1 + 0x1p-20; /* so that rounding leaves no sliver before the limit */
    const orr_stepper *stepper = trial->stepper;
    const struct orr_gsl *gsl = stepper->gsl;
    double gap = trial->step / gaps;
    bool to_limit = trial->step >= limit - trial->time;
    for (unsigned k = 1; k <= gaps; k++) {
        double goal = trial->time + k * gap, longest = gap * slack;
        unsigned left = k == 1 ? FIRST_STEPS : LATER_STEPS;
        do {
            if (!take_step(trial, longest, limit))
                return false;
        } while (--left && gsl->time < limit &&
                 ((to_limit && k == gaps) || gsl->time + MIN(stepper->stride.gsl_step, gap) / 2 < goal));
        if (!keep_knot(trial, knots + (size_t)2 * k * trial->size))
            return false;
        times[k] = gsl->time;
        if (!left) {
            gap = (gsl->time - trial->time) / k;
            to_limit = false;
            trial->is_shortened = true;
        }
    }
    return true;
}

static void judge_curves(orr_trial *trial, orr_interpolation kind, const double *last_knot) {
    const struct orr_gsl *gsl = trial->stepper->gsl;
    bool cubic = kind == ORR_HERMITE_CUBIC;
    double share = !cubic ? full_share : gsl->is_implicit ? stiff_cubic_share : cubic_share;
    for (uint32_t i = 0; i < trial->size; i++) {
        double last_term = trial->curves[i].term[(cubic ? ORR_CUBIC_TERMS : ORR_CURVE_TERMS) - 1];
        orr_trial_blame(trial, i,
                        share * fabs(last_term) / orr_trial_tolerance(trial, i, trial->y[i], last_knot[i]));
    }
}

/* An implicit method can settle on values that are smooth but wrong, as `bsimp` does beside a root, so the
 * curves' slopes are checked against the rates. A mismatch lasts only as long as the fastest mode. */
static void judge_slopes(orr_trial *trial, const double *last_knot) {
    const double noticeable = 100; /* tolerances, since slopes are less accurate than values */
    double lasting = 1 / MAX(trial->stiffness, ORR_LAGRANGE_FULL * noticeable);
    for (uint32_t i = 0; i < trial->size; i++) {
        orr_curve slope = orr_curve_slope(&trial->curves[i]);
        double mismatch = fabs(last_knot[trial->size + i] * trial->step - orr_curve_at(&slope, 1));
        double error = mismatch * lasting / orr_trial_tolerance(trial, i, trial->y[i], last_knot[i]);
        if (error > 1)
            orr_trial_blame(trial, i, error);
    }
}

/* A root brings a variable to rest along a parabola or the like. A fixed step that passes that point has
 * stages beyond it, and its end fits neither of its slopes. It counts as having left the rate's domain. */
static void refuse_branch_points(orr_trial *trial) {
    const double misfit = 0.01;
    for (uint32_t i = 0; i < trial->size; i++) {
        const double *term = trial->curves[i].term;
        if (trial->stepper->scales.at[i].depth && fabs(term[ORR_CUBIC_TERMS - 1]) > misfit * fabs(term[1]))
            orr_trial_blame(trial, i, NAN);
    }
}

/* A fixed step cannot be shortened until its curves are good, so a stiff variable goes in a straight line. */
static void straighten_stiff_curves(orr_trial *trial, const double *last_knot) {
    const struct orr_gsl *gsl = trial->stepper->gsl;
    for (uint32_t i = 0; gsl->is_implicit && i < trial->size; i++)
        if (gsl->decay[i] * trial->step > stiff_step)
            trial->curves[i] = (orr_curve){{trial->y[i], last_knot[i] - trial->y[i]}};
}

static void step_and_interpolate(orr_trial *trial, bool cubic, double limit) {
    orr_stepper *stepper = trial->stepper;
    const struct orr_gsl *gsl = stepper->gsl;
    orr_interpolation kind = cubic                   ? ORR_HERMITE_CUBIC
                             : stepper->stride.stiff ? ORR_LAGRANGE_FULL
                                                     : ORR_HERMITE_FULL;
    size_t row = 2 * (size_t)trial->size;
    orr_array_reserve(&trial->work->knots, (kind + 1) * row);
    double times[ORR_CURVE_TERMS] = {trial->time, limit}, *knots = trial->work->knots.at,
           *last = knots + kind * row;
    catch_up(trial);
    if (stepper->options.step || !(stepper->stride.gsl_step > 0))
        stepper->stride.gsl_step = trial->step;
    bool stepped = keep_knot(trial, knots) &&
                   (stepper->options.step ? take_step(trial, trial->step, limit) && keep_knot(trial, last)
                                          : find_knots(trial, kind, limit, times, knots));
    stepper->stride.stiff = gsl->is_implicit;
    if (!stepped)
        return;
    trial->end = times[kind];
    trial->step = trial->end - trial->time;
    orr_interpolate(kind, times, knots, trial->size, trial->curves);
    if (stepper->options.step)
        refuse_branch_points(trial);
    if (stepper->options.step)
        straighten_stiff_curves(trial, last);
    else
        judge_curves(trial, kind, last);
    for (uint32_t i = 0; gsl->is_implicit && i < trial->size; i++)
        trial->stiffness = MAX(trial->stiffness, gsl->decay[i] * trial->step);
    if (kind == ORR_LAGRANGE_FULL)
        judge_slopes(trial, last);
}

void orr_try_gsl(orr_trial *trial, bool cubic, double limit) {
    orr_stepper *stepper = trial->stepper;
    trial->error = trial->stiffness = 0;
    trial->steps = 0;
    trial->is_shortened = false;
    if (!orr_stepper_driver(stepper, trial->system, trial->work)) {
        stepper->fault = ORR_FAULT_TOO_LARGE;
        trial->error = INFINITY;
        return;
    }
    bool may_abort = stepper->gsl->may_abort; /* the other methods are spared the lock */
    if (may_abort)
        orr_gsl_errors_catch();
    step_and_interpolate(trial, cubic, limit);
    /* After an error, `bsimp` goes on from a singular matrix, and the multistep methods report success. */
    if (may_abort && orr_gsl_errors_release())
        orr_trial_blame(trial, trial->culprit, INFINITY);
    /* Steps cannot be replayed once the other systems' curves that they read are gone. */
    if (!(trial->error <= 1) || trial->system->driven || stepper->calls.length >= MOST_CALLS)
        stepper->calls.length = 0;
}

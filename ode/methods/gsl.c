/* GSL's methods, kept from the cases in which they abort or succeed with a wrong answer. */
#include "ode/methods/methods.h"

#include "core/memory.h"
#include "ode/methods/gsl_errors.h"

#include <float.h>
#include <gsl/gsl_errno.h>

enum {
    MOST_CALLS = 4096,    /* between resets, which bounds the cost of a replay */
    LARGEST_DENSE = 2000, /* variables, for the methods that keep a dense matrix */
    MOST_MATRICES = 6,    /* of the system's size: `rk4imp` keeps five, and the run needs some room too */
};

const char *const orr_method_names[ORR_METHODS + 1] = {"auto",   "rk2",   "rk4",     "rkf45",
                                                       "rkck",   "rk8pd", "rk1imp",  "rk2imp",
                                                       "rk4imp", "bsimp", "msadams", "msbdf"};

struct orr_gsl {
    gsl_odeiv2_system functions;
    gsl_odeiv2_driver *driver;
    orr_solver_options options;
    const orr_system *system;
    orr_workspace *work;
    const orr_stepper *stepper;
    uint32_t calls;   /* of the stepper's, how many the driver has seen */
    unsigned order;   /* before the last accepted call */
    uint32_t culprit; /* whose rate was not finite */
    double y[];       /* where those calls led */
};

static int give_rates(double time, const double y[], double rates[], void *data) {
    struct orr_gsl *gsl = data;
    bool claimed = orr_gsl_errors_claim(false);
    gsl->system->rates(gsl->system->data, time, y, rates);
    orr_gsl_errors_claim(claimed);
    for (gsl->culprit = 0; gsl->culprit < gsl->functions.dimension; gsl->culprit++)
        if (!isfinite(rates[gsl->culprit]))
            return GSL_EBADFUNC;
    return GSL_SUCCESS;
}

static int give_jacobian(double time, const double y[], double *matrix, double by_time[], void *data) {
    struct orr_gsl *gsl = data;
    size_t size = gsl->functions.dimension;
    double nudge = sqrt(DBL_EPSILON) * MAX(fabs(time), 1);
    nudge = MIN(time + nudge, MAX(gsl->system->limit, time + nudge / 1024)) - time;
    bool claimed = orr_gsl_errors_claim(false);
    gsl->system->rates(gsl->system->data, time, y, matrix);
    gsl->system->rates(gsl->system->data, time + nudge, y, by_time);
    for (size_t i = 0; i < size; i++)
        by_time[i] = isfinite(by_time[i] - matrix[i]) ? (by_time[i] - matrix[i]) / nudge : 0;
    orr_partials *entries = &gsl->work->other_jacobian;
    entries->length = 0;
    gsl->system->jacobian(gsl->system->data, time, y, entries);
    orr_gsl_errors_claim(claimed);
    memset(matrix, 0, size * size * sizeof *matrix);
    ORR_EACH(entry, entries)
        matrix[entry->row * size + entry->column] += entry->value;
    return GSL_SUCCESS;
}

/* A step control with the stepper's own tolerances, and with the same bits on every CPU. Its state is the
 * `gsl`. */

static void *control_alloc(void) {
    return g_new0(struct orr_gsl *, 1);
}

static int control_init(G_GNUC_UNUSED void *state, G_GNUC_UNUSED double atol, G_GNUC_UNUSED double rtol,
                        G_GNUC_UNUSED double of_y, G_GNUC_UNUSED double of_rate) {
    return GSL_SUCCESS;
}

static int give_tolerance(void *state, double y, G_GNUC_UNUSED double rate, G_GNUC_UNUSED double step,
                          size_t index, double *tolerance) {
    const struct orr_gsl *gsl = *(struct orr_gsl **)state;
    *tolerance =
        orr_stepper_floor(gsl->stepper, index) + gsl->options.rtol * MAX(fabs(y), fabs(gsl->y[index]));
    return GSL_SUCCESS;
}

/* The rule and the constants of GSL's standard control. */
static int adjust_step(void *state, size_t size, unsigned order, const double y[], const double errors[],
                       G_GNUC_UNUSED const double rates[], double *step) {
    double worst = DBL_MIN, tolerance;
    for (size_t i = 0; i < size; i++) {
        give_tolerance(state, y[i], 0, *step, i, &tolerance);
        worst = MAX(worst, fabs(errors[i]) / tolerance);
    }
    if (worst > 1.1) {
        *step *= fmax(0.9 / orr_pow(worst, 1.0 / order), 0.2);
        return GSL_ODEIV_HADJ_DEC;
    }
    if (worst >= 0.5)
        return GSL_ODEIV_HADJ_NIL;
    *step *= fmax(fmin(0.9 / orr_pow(worst, 1.0 / (order + 1)), 5), 1);
    return GSL_ODEIV_HADJ_INC;
}

static int take_driver(G_GNUC_UNUSED void *state, G_GNUC_UNUSED const gsl_odeiv2_driver *driver) {
    return GSL_SUCCESS;
}

static gsl_odeiv2_control *control_new(struct orr_gsl *gsl) {
    static const gsl_odeiv2_control_type type = {"orrery",       control_alloc, control_init, adjust_step,
                                                 give_tolerance, take_driver,   g_free};
    gsl_odeiv2_control *control = gsl_odeiv2_control_alloc(&type);
    *(struct orr_gsl **)control->state = gsl;
    return control;
}

/* `auto` as a GSL step type. It takes as many steps of its own as the tolerances need, so it reports no
 * error. It serves only our own systems, forwards in time. */

static void *auto_alloc(size_t size) {
    (void)size;
    return g_new0(orr_stepper, 1);
}

static int auto_apply(void *state, size_t size, double time, double step, double y[], double error[],
                      const double rates_in[], double rates_out[], const gsl_odeiv2_system *functions) {
    (void)rates_in;
    if (functions->function != give_rates || step < 0)
        return GSL_EINVAL;
    const struct orr_gsl *gsl = functions->params;
    orr_stepper *stepper = state;
    orr_system system = *gsl->system;
    system.limit = time + step;
    stepper->options = gsl->options;
    orr_stepper_reset(stepper, time);
    for (size_t i = 0; i < size; i++)
        orr_stepper_add(stepper, &(orr_curve){{y[i]}}, 0);
    while (stepper->end < system.limit && !stepper->fault)
        orr_stepper_advance(stepper, &system, gsl->work, stepper->end);
    if (stepper->fault)
        return GSL_EBADFUNC;
    for (uint32_t i = 0; i < size; i++) {
        y[i] = orr_stepper_value(stepper, i, stepper->end);
        error[i] = 0;
    }
    return rates_out ? GSL_ODEIV_FN_EVAL(functions, stepper->end, y, rates_out) : GSL_SUCCESS;
}

static int auto_reset(G_GNUC_UNUSED void *state, G_GNUC_UNUSED size_t size) {
    return GSL_SUCCESS;
}

static unsigned auto_order(void *state) {
    return ((orr_stepper *)state)->stride.stiff ? 13 : 8;
}

static void auto_free(void *state) {
    orr_state_clear(&orr_stepper_layout, state);
    g_free(state);
}

static const gsl_odeiv2_step_type *step_type_of(orr_method method) {
    static const gsl_odeiv2_step_type automatic = {
        "auto", 0, 1, auto_alloc, auto_apply, take_driver, auto_reset, auto_order, auto_free};
    const gsl_odeiv2_step_type *types[ORR_METHODS] = {&automatic,
                                                      gsl_odeiv2_step_rk2,
                                                      gsl_odeiv2_step_rk4,
                                                      gsl_odeiv2_step_rkf45,
                                                      gsl_odeiv2_step_rkck,
                                                      gsl_odeiv2_step_rk8pd,
                                                      gsl_odeiv2_step_rk1imp,
                                                      gsl_odeiv2_step_rk2imp,
                                                      gsl_odeiv2_step_rk4imp,
                                                      gsl_odeiv2_step_bsimp,
                                                      gsl_odeiv2_step_msadams,
                                                      gsl_odeiv2_step_msbdf};
    return types[method];
}

void orr_gsl_free(struct orr_gsl *gsl) {
    gsl_odeiv2_driver_free(gsl->driver);
    g_free(gsl);
}

bool orr_gsl_is_wanted(const orr_stepper *stepper, const orr_system *system) {
    orr_method method = stepper->options.method;
    return method != ORR_METHOD_AUTO && !system->algebraic &&
           !(system->driven && method >= ORR_METHOD_MSADAMS);
}

static bool fits(const struct orr_gsl *gsl, const orr_stepper *stepper) {
    return gsl->functions.dimension == stepper->curves.length &&
           gsl->options.method == stepper->options.method && gsl->options.rtol == stepper->options.rtol &&
           gsl->options.atol == stepper->options.atol;
}

static bool is_dense(orr_method method) {
    return method >= ORR_METHOD_RK1IMP && method != ORR_METHOD_MSADAMS;
}

/* NULL if the system is too large for the method, or for the memory that is left. */
static struct orr_gsl *gsl_new(const orr_solver_options *options, size_t size) {
    if (is_dense(options->method) &&
        (size > LARGEST_DENSE || !orr_memory_has_room(MOST_MATRICES * size * size * sizeof(double))))
        return NULL;
    g_autofree struct orr_gsl *gsl = g_malloc0(sizeof *gsl + size * sizeof(double));
    gsl->functions = (gsl_odeiv2_system){give_rates, give_jacobian, size, gsl};
    gsl->options = *options;
    orr_gsl_errors_catch();
    gsl->driver = gsl_odeiv2_driver_alloc_y_new(&gsl->functions, step_type_of(options->method), 1, 1, 0);
    orr_gsl_errors_release();
    if (!gsl->driver)
        return NULL;
    gsl_odeiv2_control_free(gsl->driver->c);
    gsl->driver->c = control_new(gsl);
    return g_steal_pointer(&gsl);
}

const gsl_odeiv2_driver *orr_stepper_driver(orr_stepper *stepper, const orr_system *system,
                                            orr_workspace *work) {
    if (stepper->gsl && !fits(stepper->gsl, stepper))
        g_clear_pointer(&stepper->gsl, orr_gsl_free);
    if (!stepper->gsl && !(stepper->gsl = gsl_new(&stepper->options, stepper->curves.length)))
        return NULL;
    stepper->gsl->system = system;
    stepper->gsl->work = work;
    stepper->gsl->stepper = stepper;
    return stepper->gsl->driver;
}

/* Steps from `gsl->y` into `out`: the new values, their errors and their rates. */
static int call(struct orr_gsl *gsl, double time, double step, double *out) {
    size_t size = gsl->functions.dimension;
    gsl->calls++;
    memcpy(out, gsl->y, size * sizeof *out);
    bool factors = is_dense(gsl->options.method); /* the others are spared the lock */
    if (factors)
        orr_gsl_errors_catch();
    int status = gsl_odeiv2_step_apply(gsl->driver->s, time, step, out, out + size, NULL, out + 2 * size,
                                       &gsl->functions);
    /* `bsimp` would go on from a singular matrix as if it had been solved. */
    return factors && orr_gsl_errors_release() ? GSL_FAILURE : status;
}

static void accept(struct orr_gsl *gsl, unsigned order, const double *out) {
    gsl->order = order;
    memcpy(gsl->y, out, gsl->functions.dimension * sizeof *out);
}

/* After a rejection, the multistep methods abort if their order has fallen by two. */
static bool has_lost_order(const struct orr_gsl *gsl) {
    return gsl_odeiv2_step_order(gsl->driver->s) + 1 < gsl->order;
}

static void restart(struct orr_gsl *gsl, const double *origin) {
    gsl_odeiv2_driver_reset(gsl->driver);
    gsl->calls = 0;
    accept(gsl, 0, origin);
}

/* False for calls that no run can have kept, as a snapshot's may be. */
static bool replay(const orr_stepper *stepper, double *out) {
    struct orr_gsl *gsl = stepper->gsl;
    restart(gsl, stepper->origin.at);
    ORR_EACH(past, &stepper->calls) {
        unsigned order = gsl_odeiv2_step_order(gsl->driver->s);
        int status = call(gsl, past->time, past->step, out);
        if (past->accepted ? status != GSL_SUCCESS : status == GSL_EBADFUNC || has_lost_order(gsl))
            return false;
        if (past->accepted)
            accept(gsl, order, out);
    }
    return true;
}

/* Brings the driver to where the stepper's calls led, or to the trial's start if there are none. */
static void catch_up(orr_trial *trial, double *out) {
    orr_stepper *stepper = trial->stepper;
    if (stepper->calls.length && (stepper->gsl->calls == stepper->calls.length || replay(stepper, out)))
        return;
    stepper->calls.length = 0;
    orr_array_resize(&stepper->origin, trial->size);
    restart(stepper->gsl, memcpy(stepper->origin.at, trial->y, trial->size * sizeof(double)));
}

/* Sets the trial's error, to 0 or more than 1, and returns the next step. */
static double judge(orr_trial *trial, int status, const double *out) {
    struct orr_gsl *gsl = trial->stepper->gsl;
    const double *errors = out + trial->size;
    trial->error = status == GSL_SUCCESS ? 0 : status == GSL_EBADFUNC ? NAN : INFINITY;
    if (status == GSL_EBADFUNC)
        trial->culprit = gsl->culprit;
    for (uint32_t i = 0; status == GSL_SUCCESS && i < trial->size; i++)
        if (!isfinite(out[i] + errors[i]))
            orr_trial_blame(trial, i, NAN);
    double next = trial->step;
    if (trial->error != 0)
        return next / 2;
    if (!trial->stepper->options.step &&
        gsl_odeiv2_control_hadjust(gsl->driver->c, gsl->driver->s, out, errors, errors + trial->size,
                                   &next) == GSL_ODEIV_HADJ_DEC)
        trial->error = 2;
    return next;
}

double orr_try_gsl(orr_trial *trial) {
    orr_stepper *stepper = trial->stepper;
    if (!orr_stepper_driver(stepper, trial->system, trial->work)) {
        stepper->fault = ORR_FAULT_TOO_LARGE;
        return trial->error = INFINITY;
    }
    struct orr_gsl *gsl = stepper->gsl;
    orr_array_reserve(&trial->work->gsl, 3 * (size_t)trial->size);
    double *out = trial->work->gsl.at;
    catch_up(trial, out);
    unsigned order = gsl_odeiv2_step_order(gsl->driver->s);
    double next = judge(trial, call(gsl, trial->time, trial->step, out), out);
    bool accepted = trial->error == 0;
    *orr_array_push(&stepper->calls) = (orr_gsl_call){trial->time, trial->step, accepted};
    if (accepted)
        accept(gsl, order, out);
    for (uint32_t i = 0; accepted && i < trial->size; i++)
        trial->curves[i].term[2] += out[i] - orr_curve_at(&trial->curves[i], 1);
    bool spoilt = isnan(trial->error) || (!accepted && has_lost_order(gsl));
    if (stepper->options.method < ORR_METHOD_MSADAMS || spoilt || stepper->calls.length >= MOST_CALLS)
        stepper->calls.length = 0;
    return next;
}

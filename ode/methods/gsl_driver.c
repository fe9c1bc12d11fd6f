#include "ode/methods/gsl_driver.h"

#include "core/memory.h"
#include "ode/methods/gsl_errors.h"
#include "ode/methods/methods.h"

#include <float.h>
#include <gsl/gsl_errno.h>

enum {
    LARGEST_DENSE = 2000, /* variables, for the methods that keep a dense matrix */
    MOST_MATRICES = 6,    /* of the system's size: `rk4imp` keeps five, and the run needs some room too */
};

const char *const orr_method_names[ORR_METHODS + 1] = {"auto",   "rk2",   "rk4",     "rkf45",
                                                       "rkck",   "rk8pd", "rk1imp",  "rk2imp",
                                                       "rk4imp", "bsimp", "msadams", "msbdf"};

/* The explicit one-step methods carry a NaN to the step's end, where it is found. */
static int give_rates(double time, const double y[], double rates[], void *data) {
    const orr_system *system = ((struct orr_gsl *)data)->system;
    system->rates(system->data, time, y, rates);
    return GSL_SUCCESS;
}

static int give_checked_rates(double time, const double y[], double rates[], void *data) {
    struct orr_gsl *gsl = data;
    bool claimed = orr_gsl_errors_claim(false);
    give_rates(time, y, rates, data);
    orr_gsl_errors_claim(claimed);
    for (uint32_t i = 0; i < gsl->functions.dimension; i++) {
        if (!isfinite(rates[i])) {
            gsl->culprit = i;
            return GSL_EBADFUNC;
        }
    }
    return GSL_SUCCESS;
}

static int give_jacobian(double time, const double y[], double *matrix, double by_time[], void *data) {
    const double least_share =
        0x1p-10; /* of the nudge, which is kept even where it passes the step's limit */
    struct orr_gsl *gsl = data;
    size_t size = gsl->functions.dimension;
    double nudge = sqrt(DBL_EPSILON) * MAX(fabs(time), 1);
    nudge = MIN(time + nudge, MAX(gsl->system->limit, time + nudge * least_share)) - time;
    bool claimed = orr_gsl_errors_claim(false);
    give_rates(time, y, matrix, gsl);
    give_rates(time + nudge, y, by_time, gsl);
    for (size_t i = 0; i < size; i++)
        by_time[i] = isfinite(by_time[i] - matrix[i]) ? (by_time[i] - matrix[i]) / nudge : 0;
    orr_partials *entries = &gsl->work->other_jacobian;
    entries->length = 0;
    gsl->system->jacobian(gsl->system->data, time, y, entries);
    orr_gsl_errors_claim(claimed);
    memset(matrix, 0, size * size * sizeof *matrix);
    ORR_EACH(entry, entries)
        matrix[entry->row * size + entry->column] += entry->value;
    for (size_t i = 0; i < size; i++)
        gsl->decay[i] = -matrix[i * size + i];
    gsl->is_implicit = true;
    return GSL_SUCCESS;
}

/* A step control with the stepper's own tolerances, and with the same bits on every CPU. Its state points to
 * the orr_gsl. */

static void *control_alloc(void) {
    return g_new0(struct orr_gsl *, 1);
}

static int control_init(G_GNUC_UNUSED void *state, G_GNUC_UNUSED double atol, G_GNUC_UNUSED double rtol,
                        G_GNUC_UNUSED double of_y, G_GNUC_UNUSED double of_rate) {
    return GSL_SUCCESS;
}

/* An implicit method asks before its step, when a variable that starts at 0 has only its rate for a size. */
static int give_tolerance(void *state, double y, double rate, double step, size_t index, double *tolerance) {
    const struct orr_gsl *gsl = *(struct orr_gsl **)state;
    double before = gsl->driver->e->y0[index];
    *tolerance = orr_stepper_floor(gsl->stepper, index) +
                 gsl->options.rtol * (MAX(fabs(y), fabs(before)) ?: fabs(rate * step));
    return GSL_SUCCESS;
}

/* To within 7 %, which is enough to choose a step: the bits of a double are nearly its logarithm. */
static double rough_root(double x, unsigned degree) {
    const int64_t one = 0x3ff0000000000000;
    union {
        double value;
        int64_t bits;
    } root = {x};
    root.bits = one + (root.bits - one) / (int64_t)MAX(degree, 1);
    return root.value;
}

/* The rule and the constants are those of GSL's standard control. */
static int adjust_step(void *state, size_t size, unsigned order, const double y[], const double errors[],
                       G_GNUC_UNUSED const double rates[], double *step) {
    const double reject_above = 1.1, grow_below = 0.5, safety = 0.9, least_factor = 0.2, most_factor = 5;
    double worst = DBL_MIN, tolerance;
    for (size_t i = 0; i < size; i++) {
        give_tolerance(state, y[i], 0, *step, i, &tolerance);
        worst = MAX(fabs(errors[i]) / tolerance, worst);
    }
    if (worst > reject_above) {
        *step = orr_gsl_whole_step((*(struct orr_gsl **)state)->step_start,
                                   *step * fmax(safety / rough_root(worst, order), least_factor));
        return GSL_ODEIV_HADJ_DEC;
    }
    if (worst >= grow_below)
        return GSL_ODEIV_HADJ_NIL;
    double factor = safety / rough_root(worst, order + 1);
    *step *= CLAMP(factor, 1, most_factor);
    return GSL_ODEIV_HADJ_INC;
}

static int take_driver(G_GNUC_UNUSED void *state, G_GNUC_UNUSED const gsl_odeiv2_driver *driver) {
    return GSL_SUCCESS;
}

static bool has_custom_control(const orr_solver_options *options) {
    return options->custom && options->custom->control;
}

/* A user's function that gives no control leaves Orrery's in use. */
static void renew_control(struct orr_gsl *gsl) {
    static const gsl_odeiv2_control_type type = {"orrery",       control_alloc, control_init, adjust_step,
                                                 give_tolerance, take_driver,   g_free};
    const orr_solver_options *options = &gsl->options;
    gsl_odeiv2_control *control = NULL;
    if (has_custom_control(options))
        control = options->custom->control(options, gsl->functions.dimension, options->custom->data);
    if (!control) {
        control = gsl_odeiv2_control_alloc(&type);
        *(struct orr_gsl **)control->state = gsl;
    }
    gsl_odeiv2_control_free(gsl->driver->c);
    gsl_odeiv2_control_set_driver(gsl->driver->c = control, gsl->driver);
}

/* GSL has no call that resets a control, so a user's, which may have a memory, is made again. The evolver
 * keeps its counts, and the caller gives it the rates at `y`. */
void orr_gsl_reset(struct orr_gsl *gsl, const double *y) {
    if (gsl->may_abort) /* the explicit one-step methods keep nothing between steps */
        gsl_odeiv2_step_reset(gsl->driver->s);
    if (has_custom_control(&gsl->options))
        renew_control(gsl);
    gsl->calls = 0;
    gsl->is_implicit = false;
    memcpy(gsl->y, y, gsl->functions.dimension * sizeof *y);
}

static const gsl_odeiv2_step_type *step_type_of(const orr_solver_options *options) {
    const gsl_odeiv2_step_type *types[ORR_METHODS] = {
        [ORR_METHOD_RK2] = gsl_odeiv2_step_rk2,       [ORR_METHOD_RK4] = gsl_odeiv2_step_rk4,
        [ORR_METHOD_RKF45] = gsl_odeiv2_step_rkf45,   [ORR_METHOD_RKCK] = gsl_odeiv2_step_rkck,
        [ORR_METHOD_RK8PD] = gsl_odeiv2_step_rk8pd,   [ORR_METHOD_RK1IMP] = gsl_odeiv2_step_rk1imp,
        [ORR_METHOD_RK2IMP] = gsl_odeiv2_step_rk2imp, [ORR_METHOD_RK4IMP] = gsl_odeiv2_step_rk4imp,
        [ORR_METHOD_BSIMP] = gsl_odeiv2_step_bsimp,   [ORR_METHOD_MSADAMS] = gsl_odeiv2_step_msadams,
        [ORR_METHOD_MSBDF] = gsl_odeiv2_step_msbdf};
    return options->custom ? options->custom->step : types[options->method];
}

static bool is_dense(const orr_solver_options *options) {
    return !options->custom && options->method >= ORR_METHOD_RK1IMP && options->method != ORR_METHOD_MSADAMS;
}

/* NULL if the system is too large for the method, or for the memory that is left. */
static struct orr_gsl *gsl_new(const orr_solver_options *options, size_t size) {
    if (is_dense(options) &&
        (size > LARGEST_DENSE || !orr_memory_has_room(MOST_MATRICES * size * size * sizeof(double))))
        return NULL;
    g_autofree struct orr_gsl *gsl = g_malloc0(sizeof *gsl + 2 * size * sizeof(double));
    gsl->decay = gsl->y + size;
    gsl->options = *options;
    gsl->has_history = orr_options_have_history(options);
    gsl->may_abort = gsl->has_history || is_dense(options);
    gsl->functions =
        (gsl_odeiv2_system){gsl->may_abort ? give_checked_rates : give_rates, give_jacobian, size, gsl};
    orr_gsl_errors_catch();
    gsl->driver = gsl_odeiv2_driver_alloc_y_new(&gsl->functions, step_type_of(options), 1, 1, 0);
    orr_gsl_errors_release();
    if (!gsl->driver)
        return NULL;
    renew_control(gsl);
    return g_steal_pointer(&gsl);
}

void orr_gsl_free(struct orr_gsl *gsl) {
    gsl_odeiv2_driver_free(gsl->driver);
    g_free(gsl);
}

static bool fits(const struct orr_gsl *gsl, const orr_stepper *stepper) {
    const orr_solver_options *old = &gsl->options, *wanted = &stepper->options;
    return gsl->functions.dimension == stepper->curves.length && old->method == wanted->method &&
           old->custom == wanted->custom && old->rtol == wanted->rtol && old->atol == wanted->atol;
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

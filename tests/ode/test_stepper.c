/* One conformance suite over every method, on systems with closed forms. */
#include "ode/methods/pairs.h"
#include "tests/suite.h"

#include <gsl/gsl_errno.h>

typedef struct {
    uint32_t size;
    void (*rates)(void *data, double time, const double *y, double *rates);
    double (*exact)(double time, uint32_t index);
} problem;

static void swing(G_GNUC_UNUSED void *data, G_GNUC_UNUSED double time, const double *y, double *rates) {
    rates[0] = y[1];
    rates[1] = -y[0];
}

static double swing_exact(double time, uint32_t index) {
    return index ? cos(time) : sin(time);
}

/* Prothero and Robinson's: so stiff that only the curves' accuracy limits a step. */
static void follow(G_GNUC_UNUSED void *data, double time, const double *y, double *rates) {
    rates[0] = -1e6 * (y[0] - sin(time)) + cos(time);
}

static void grow(G_GNUC_UNUSED void *data, G_GNUC_UNUSED double time, const double *y, double *rates) {
    rates[0] = y[0];
}

static void blow_up(G_GNUC_UNUSED void *data, G_GNUC_UNUSED double time, const double *y, double *rates) {
    rates[0] = y[0] * y[0];
}

static double blow_up_exact(double time, G_GNUC_UNUSED uint32_t index) {
    return 1 / (1 - time);
}

static void drain(G_GNUC_UNUSED void *data, double time, G_GNUC_UNUSED const double *y, double *rates) {
    rates[0] = sqrt(1 - time);
}

/* Stiff only until time 5. */
static void soften(G_GNUC_UNUSED void *data, double time, const double *y, double *rates) {
    rates[0] = -1e6 / (1 + exp(10 * (time - 3))) * (y[0] - sin(time)) + cos(time);
}

static const problem swinging = {2, swing, swing_exact}, following = {1, follow, swing_exact},
                     growing = {1, grow, blow_up_exact}, blowing_up = {1, blow_up, blow_up_exact},
                     draining = {1, drain, swing_exact}, softening = {1, soften, swing_exact};

static void by_differences(void *data, double time, const double *y, orr_partials *partials) {
    const problem *of = data;
    for (uint32_t j = 0; j < of->size; j++) {
        double moved[2] = {y[0], y[of->size - 1]}, before[2], after[2];
        moved[j] += 0x1p-20;
        of->rates(NULL, time, y, before);
        of->rates(NULL, time, moved, after);
        for (uint32_t i = 0; i < of->size; i++)
            if (isfinite(after[i] - before[i]))
                *orr_array_push(partials) = (orr_partial){i, j, (after[i] - before[i]) * 0x1p20};
    }
}

typedef struct {
    const problem *problem;
    orr_stepper stepper;
    orr_workspace work;
    unsigned steps;
    double worst; /* error, anywhere inside the steps */
} solution;

static void solution_clear(solution *self) {
    orr_state_clear(&orr_stepper_layout, &self->stepper);
    orr_workspace_clear(&self->work);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(solution, solution_clear)

static solution start(const problem *of, orr_solver_options options) {
    solution self = {of, {.options = options}};
    orr_stepper_reset(&self.stepper, 0);
    for (uint32_t i = 0; i < of->size; i++)
        orr_stepper_add(&self.stepper, &(orr_curve){{of->exact(0, i)}}, 0);
    return self;
}

static void advance(solution *self, double until) {
    orr_system system = {self->problem->rates, by_differences, (void *)self->problem, .limit = INFINITY};
    orr_stepper *stepper = &self->stepper;
    while (stepper->end < until && !stepper->fault) {
        self->steps += orr_stepper_advance(stepper, &system, &self->work, stepper->end);
        for (int k = 1; k <= 7; k++) {
            double time = stepper->start + (stepper->end - stepper->start) * k / 7;
            self->worst =
                fmax(self->worst, fabs(orr_stepper_value(stepper, 0, time) - self->problem->exact(time, 0)));
        }
    }
}

/* No step may add more than the tolerance to the error. */
START_TEST(curves_meet_the_tolerance) {
    g_auto(solution) self = start(&swinging, (orr_solver_options){(orr_method)_i, 1e-7, 1e-7});
    advance(&self, 6);
    ck_assert_int_eq(self.stepper.fault, ORR_FAULT_NONE);
    ck_assert_double_le(self.worst, 2e-7 * self.steps);
    ck_assert_int_le(self.steps, _i == ORR_METHOD_RK1IMP ? 30000 : 1000);
}

/* Stability keeps an explicit method's steps near a microsecond, so it is followed for a shorter time. */
START_TEST(curves_of_a_stiff_variable_meet_the_tolerance) {
    bool is_explicit = _i && (_i < ORR_METHOD_RK1IMP || _i == ORR_METHOD_MSADAMS);
    g_auto(solution) self = start(&following, (orr_solver_options){(orr_method)_i, 1e-6, 1e-6});
    advance(&self, is_explicit ? 0.005 : 10);
    ck_assert_int_eq(self.stepper.fault, ORR_FAULT_NONE);
    ck_assert_double_le(self.worst, 1e-5);
    ck_assert_int_le(self.steps, _i ? 20000 : 100);
}

START_TEST(copies_and_saved_forms_go_on_bit_for_bit) {
    g_auto(solution) whole = start(&swinging, (orr_solver_options){(orr_method)_i, 1e-6, 1e-6});
    g_auto(solution) copied = {&swinging}, loaded = {&swinging};
    advance(&whole, 3);
    orr_state_copy(&orr_stepper_layout, &copied.stepper, &whole.stepper);
    g_autoptr(GVariant) saved = g_variant_ref_sink(orr_state_save(&orr_stepper_layout, &whole.stepper));
    ck_assert(orr_state_load(&orr_stepper_layout, &loaded.stepper, saved, NULL));
    advance(&whole, 8);
    advance(&copied, 8);
    advance(&loaded, 8);
    ck_assert_mem_eq(copied.stepper.curves.at, whole.stepper.curves.at, 2 * sizeof(orr_curve));
    ck_assert_mem_eq(loaded.stepper.curves.at, whole.stepper.curves.at, 2 * sizeof(orr_curve));
}

START_TEST(a_change_after_a_cut_is_taken_in) {
    g_auto(solution) self = start(&swinging, (orr_solver_options){(orr_method)_i, 1e-8, 1e-8});
    advance(&self, 1);
    orr_stepper_cut(&self.stepper, 1);
    ORR_EACH(curve, &self.stepper.curves)
        curve->term[0] *= -1;
    advance(&self, 2);
    ck_assert_double_eq_tol(orr_stepper_value(&self.stepper, 0, 2), -sin(2), 2e-8 * self.steps);
}

START_TEST(leaving_the_domain_is_a_fault_just_there) {
    for (int fixed = 0; fixed < 2; fixed++) {
        g_auto(solution) self =
            start(&draining, (orr_solver_options){(orr_method)_i, 1e-5, 1e-7, fixed * 0.3});
        advance(&self, 2);
        ck_assert_int_eq(self.stepper.fault, ORR_FAULT_NOT_FINITE);
        ck_assert_double_ge(self.stepper.end, 1);
        ck_assert_double_le(self.stepper.end, 1 + 1e-5);
    }
}

START_TEST(blowing_up_is_a_fault) {
    g_auto(solution) self = start(&blowing_up, (orr_solver_options){(orr_method)_i, 1e-4, 1e-4});
    advance(&self, 2);
    ck_assert_int_ne(self.stepper.fault, ORR_FAULT_NONE);
    ck_assert_double_eq_tol(self.stepper.end, 1, 0.02);
}

/* I - hJ is singular for the implicit Euler method at a step of 1, and for the others at 2 or 6. GSL's
 * default handler would abort. */
START_TEST(a_singular_newton_matrix_does_not_abort) {
    for (int step = 1; step <= 6; step++) {
        g_auto(solution) self = start(&growing, (orr_solver_options){(orr_method)_i, 1e-6, 1e-6, step});
        advance(&self, 12);
        ck_assert(isfinite(orr_stepper_value(&self.stepper, 0, self.stepper.end)));
    }
    ck_assert(gsl_set_error_handler(NULL) == NULL);
}

START_TEST(a_fixed_step_is_the_methods_own) {
    g_auto(solution) self = start(&swinging, (orr_solver_options){ORR_METHOD_RK2, 1e-8, 1e-8, 0.5});
    advance(&self, 0.5);
    ck_assert_int_eq(self.steps, 1);
    ck_assert_double_eq_tol(orr_stepper_value(&self.stepper, 0, 0.5), 0.5 - 0.125 / 6, 1e-15);
}

START_TEST(stiffness_is_noticed_both_ways) {
    g_auto(solution) self = start(&softening, (orr_solver_options)ORR_SOLVER_DEFAULTS);
    advance(&self, 1);
    ck_assert(self.stepper.stride.stiff);
    advance(&self, 15);
    ck_assert(!self.stepper.stride.stiff);
    ck_assert_double_le(self.worst, 1e-7);
    ck_assert_int_le(self.steps, 200);
}

/* A lag whose input is held between ticks. */
typedef struct {
    double input, speed;
    unsigned calls;
} held_lag;

static void lag_rates(void *data, G_GNUC_UNUSED double time, const double *y, double *rates) {
    held_lag *lag = data;
    lag->calls++;
    rates[0] = lag->speed * (lag->input - y[0]);
}

static void lag_jacobian(void *data, G_GNUC_UNUSED double time, G_GNUC_UNUSED const double *y,
                         orr_partials *entries) {
    *orr_array_push(entries) = (orr_partial){0, 0, -((held_lag *)data)->speed};
}

/* An explicit step works out the rates 16 times, so any more belong to trials that failed. */
START_TEST(steps_after_like_cuts_are_not_rejected) {
    enum { TICKS = 200 };
    g_auto(solution) self = start(&growing, (orr_solver_options)ORR_SOLVER_DEFAULTS);
    held_lag lag = {.speed = 20};
    orr_system system = {lag_rates, lag_jacobian, &lag, .limit = INFINITY, .period = 1, .dt = 1};
    double exact = 1;
    for (int tick = 0; tick < TICKS; tick++) {
        lag.input = 2 + tick % 2;
        orr_stepper_cut(&self.stepper, tick);
        while (self.stepper.end < tick + 1)
            self.steps += orr_stepper_advance(&self.stepper, &system, &self.work, self.stepper.end);
        exact = lag.input + (exact - lag.input) * exp(-lag.speed);
        ck_assert_double_eq_tol(orr_stepper_value(&self.stepper, 0, tick + 1), exact, 3e-8);
    }
    ck_assert_int_le(lag.calls, 16 * self.steps + TICKS);
}

enum { LONGEST_CHAIN = 27 };

static void chain(void *size, double time, const double *y, double *rates) {
    for (uint32_t i = 0; i < *(uint32_t *)size; i++)
        rates[i] = (i ? y[i - 1] : cos(time)) - orr_irregular(i) * y[i] * y[i];
}

typedef struct {
    orr_curve curves[LONGEST_CHAIN];
    double values[LONGEST_CHAIN], lo[LONGEST_CHAIN], hi[LONGEST_CHAIN], error, stiffness, culprit;
} chain_step;

static chain_step step_chain(const orr_pairs *pairs, uint32_t size, bool high) {
    g_auto(solution) self = start(&swinging, (orr_solver_options){0, 1e-3});
    chain_step made = {0};
    double y[LONGEST_CHAIN], rates[LONGEST_CHAIN], absolute[LONGEST_CHAIN];
    for (uint32_t i = 0; i < size; i++)
        absolute[i] = 1e-4 * (y[i] = orr_irregular(3 * i + size));
    chain(&size, 0, y, rates);
    orr_trial trial = {&self.stepper,
                       &(orr_system){chain, .data = &size},
                       &self.work,
                       size,
                       0,
                       0.1,
                       y,
                       rates,
                       absolute,
                       .curves = made.curves};
    (high ? pairs->try_order_8 : pairs->try_order_4)(&trial);
    ck_assert_double_le(made.error = trial.error, 1);
    made.stiffness = trial.stiffness;
    made.culprit = trial.culprit;
    orr_interval enclosures[LONGEST_CHAIN];
    pairs->values(made.curves, size, 0.3, made.values);
    pairs->enclose(made.curves, size, enclosures);
    for (uint32_t i = 0; i < size; i++) {
        made.lo[i] = enclosures[i].lo;
        made.hi[i] = enclosures[i].hi;
    }
    return made;
}

START_TEST(vectors_of_variables_keep_their_bits) {
    for (uint32_t size = 2; size <= LONGEST_CHAIN; size++) {
        for (int high = 0; high < 2; high++) {
            chain_step scalar = step_chain(&orr_pairs_1, size, high);
            const orr_pairs *wider[] = {&orr_pairs_2, orr_pairs_for(MIN(size, 4)), orr_pairs_for(size)};
            for (size_t i = 0; i < G_N_ELEMENTS(wider); i++) {
                chain_step wide = step_chain(wider[i], size, high);
                ck_assert_mem_eq(&wide, &scalar, sizeof wide);
            }
        }
    }
}

/* The error of one step from 0, at a fraction of it. */
static double local_error(int method, double step, double fraction) {
    g_auto(solution) self = start(&swinging, (orr_solver_options){0, 1e-15, 1e-15, step});
    orr_system system = {swing, by_differences, (void *)&swinging};
    orr_curve curves[2];
    orr_trial trial = {&self.stepper,
                       &system,
                       &self.work,
                       2,
                       0,
                       step,
                       (double[]){0, 1},
                       (double[]){1, 0},
                       (double[]){1e-15, 1e-15},
                       .curves = curves};
    if (method == 2)
        ck_assert(orr_try_radau(&trial) && isfinite(trial.error));
    else
        (method ? orr_try_high_order : orr_try_low_order)(&trial);
    return hypot(orr_curve_at(&curves[0], fraction) - sin(fraction * step),
                 orr_curve_at(&curves[1], fraction) - cos(fraction * step));
}

START_TEST(the_tables_have_their_orders) {
    static const struct {
        int method;
        double step, fraction, order;
    } cases[] = {{0, 0.1, 1, 4},   {0, 0.05, 0.4, 3}, {1, 0.5, 1, 8},
                 {1, 0.5, 0.4, 7}, {2, 4, 1, 13},     {2, 1, 0.4, 7}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        ck_assert_double_eq_tol(log2(local_error(cases[i].method, cases[i].step, cases[i].fraction) /
                                     local_error(cases[i].method, cases[i].step / 2, cases[i].fraction)),
                                cases[i].order + 1, 0.4);
}

Suite *test_suite(void) {
    Suite *suite = SUITE_OF("stepper", a_fixed_step_is_the_methods_own, stiffness_is_noticed_both_ways,
                            steps_after_like_cuts_are_not_rejected, vectors_of_variables_keep_their_bits,
                            the_tables_have_their_orders);
    const TTest *conformance[] = {curves_meet_the_tolerance,
                                  curves_of_a_stiff_variable_meet_the_tolerance,
                                  copies_and_saved_forms_go_on_bit_for_bit,
                                  a_change_after_a_cut_is_taken_in,
                                  leaving_the_domain_is_a_fault_just_there,
                                  blowing_up_is_a_fault,
                                  a_singular_newton_matrix_does_not_abort};
    TCase *methods = tcase_create("every method");
    tcase_set_timeout(methods, 20);
    for (size_t i = 0; i < G_N_ELEMENTS(conformance); i++)
        tcase_add_loop_test(methods, conformance[i], 0, ORR_METHODS);
    suite_add_tcase(suite, methods);
    return suite;
}

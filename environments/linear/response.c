/* The poles and the steady gains of a state-space model. */
#include "environments/linear/state_space.h"

#include "ode/methods/gsl_errors.h"

#include <complex.h>
#include <gsl/gsl_blas.h>
#include <gsl/gsl_eigen.h>
#include <gsl/gsl_linalg.h>

/* Poles this small beside the largest are an integrator's, but for rounding. */
static const double LOST_IN_ROUNDING = 1e-14;
/* Rounding splits a repeated pole into a ring, of at most this share of its size or of the largest pole. */
static const double SPLIT_PAIR = 1e-6, SPLIT_AT_ZERO = 1e-4;
/* With integrators the gain is taken at a share of the slowest other pole, well clear of their ring, and at
 * twice that. Only one that goes through an integrator then differs by as much as the last share. */
static const double NEAR_REST = 1e-5, CLEAR_OF_RING = 30, GROWING = 0.25;

static int slowest_first(const void *first, const void *second) {
    double a = cabs(*(const double complex *)first), b = cabs(*(const double complex *)second);
    return (a > b) - (a < b);
}

/* Sets the integrators' poles to 0, and gives the radius that they had. Unlike slow modes, the poles of a
 * ring round 0 add up to nothing, and so do their squares. */
static double mend_repeated_poles(double complex *poles, size_t count) {
    qsort(poles, count, sizeof *poles, slowest_first);
    double fastest = cabs(poles[count - 1]);
    double complex sum = 0, squares = 0;
    size_t integrators = 0;
    for (size_t i = 0; i < count && cabs(poles[i]) <= SPLIT_AT_ZERO * fastest; i++) {
        sum += poles[i];
        squares += poles[i] * poles[i];
        if (cabs(sum) <= LOST_IN_ROUNDING * fastest && cabs(squares) <= LOST_IN_ROUNDING * fastest * fastest)
            integrators = i + 1;
    }
    double radius = integrators ? cabs(poles[integrators - 1]) : 0;
    for (size_t i = 0; i < count; i++) {
        double real = fabs(creal(poles[i])) > LOST_IN_ROUNDING * fastest ? creal(poles[i]) : 0;
        poles[i] = i < integrators
                       ? 0
                       : __builtin_complex(
                             real, fabs(cimag(poles[i])) > SPLIT_PAIR * fabs(real) ? cimag(poles[i]) : 0);
    }
    return radius;
}

static int from_right_to_left(const void *first, const void *second) {
    const double *a = first, *b = second;
    int part = a[0] == b[0];
    return (a[part] < b[part]) - (a[part] > b[part]);
}

/* `work` has room for A. */
static bool find_poles(orr_linear_model *model, double *work) {
    size_t size = model->state_count;
    gsl_matrix_view a = gsl_matrix_view_array(memcpy(work, model->a, size * size * sizeof *work), size, size);
    gsl_vector_complex_view poles = gsl_vector_complex_view_array(model->poles, size);
    gsl_eigen_nonsymm_workspace *workspace = gsl_eigen_nonsymm_alloc(size);
    if (!workspace)
        return false;
    gsl_eigen_nonsymm_params(false, true, workspace);
    int status = gsl_eigen_nonsymm(&a.matrix, &poles.vector, workspace);
    gsl_eigen_nonsymm_free(workspace);
    return status == GSL_SUCCESS;
}

/* Adds C (s - A)^-1 B to `response`, or makes it NaN at a pole. */
static void add_response(const orr_linear_model *model, double s, double *work, double *response) {
    size_t size = model->state_count, inputs = model->input_count;
    g_autofree size_t *order = g_new(size_t, size);
    g_autofree double *states = g_memdup2(model->b, size * inputs * sizeof *states);
    for (size_t i = 0; i < size * size; i++)
        work[i] = (i % (size + 1) ? 0 : s) - model->a[i];
    gsl_matrix_view lu = gsl_matrix_view_array(work, size, size),
                    x = gsl_matrix_view_array(states, size, inputs),
                    c = gsl_matrix_view_array(model->c, model->output_count, size),
                    y = gsl_matrix_view_array(response, model->output_count, inputs);
    gsl_permutation permutation = {size, order};
    int sign = 0;
    gsl_linalg_LU_decomp(&lu.matrix, &permutation, &sign);
    for (size_t j = 0; j < inputs; j++) {
        gsl_vector_view column = gsl_matrix_column(&x.matrix, j);
        if (gsl_linalg_LU_svx(&lu.matrix, &permutation, &column.vector) != GSL_SUCCESS)
            gsl_vector_set_all(&column.vector, NAN);
    }
    gsl_blas_dgemm(CblasNoTrans, CblasNoTrans, 1, &c.matrix, &x.matrix, 1, &y.matrix);
}

static void find_gains(orr_linear_model *model, double ring, double *work) {
    size_t count = model->output_count * model->input_count;
    double slowest = INFINITY;
    bool integrates = false;
    for (size_t i = 0; i < model->state_count; i++) {
        double speed = hypot(model->poles[2 * i], model->poles[2 * i + 1]);
        slowest = speed > 0 ? fmin(slowest, speed) : slowest;
        integrates |= speed == 0;
    }
    if (!integrates)
        return add_response(model, 0, work, model->gains);
    double s = fmax(NEAR_REST * (slowest < INFINITY ? slowest : 1), CLEAR_OF_RING * ring);
    g_autofree double *near = g_new0(double, 2 * count);
    double *further = near + count;
    add_response(model, s, work, near);
    add_response(model, 2 * s, work, further);
    for (size_t i = 0; i < count; i++)
        model->gains[i] += fabs(further[i]) < (1 - GROWING) * fabs(near[i]) ? copysign(INFINITY, near[i])
                                                                            : 2 * near[i] - further[i];
}

bool orr_state_space_analyse(orr_linear_model *model, GError **error) {
    size_t count = model->output_count * model->input_count;
    memcpy(model->gains, model->d, count * sizeof *model->d);
    if (!model->state_count)
        return true;
    g_autofree double *work = g_new(double, model->state_count * model->state_count);
    orr_gsl_errors_catch();
    bool has_poles = find_poles(model, work);
    double ring = mend_repeated_poles((double complex *)model->poles, model->state_count);
    qsort(model->poles, model->state_count, 2 * sizeof *model->poles, from_right_to_left);
    if (has_poles && count)
        find_gains(model, ring, work);
    orr_gsl_errors_release();
    return has_poles || orr_error_add(error, ORR_ERROR_SCENARIO, ORR_NOWHERE,
                                      "the search for the linear model's poles does not converge");
}

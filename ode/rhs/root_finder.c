#include "ode/rhs/root_finder.h"

#include "ode/methods/stepper.h"

#include <float.h>
#include <string.h>

struct orr_root_finder {
    const orr_rhs *rhs;
    orr_solver_options options;
    GAsyncQueue *idle; /* solvers, which keep their memory and factors but nothing that affects a result */
};

typedef struct {
    const orr_rhs *rhs;
    orr_stepper stepper;
    orr_workspace work;
    orr_row *rows;
    double *arguments, *scratch, clock[ORR_CLOCK_SIZE];
    orr_interval *intervals;
} solver;

static orr_inputs inputs_at(solver *self, double time, const double *y) {
    self->clock[ORR_CLOCK_TIME] = time;
    return (orr_inputs){
        {[ORR_SPACE_CLOCK] = self->clock, [ORR_SPACE_OWN] = y, [ORR_SPACE_ARGUMENT] = self->arguments}};
}

static void give_residuals(void *data, double time, const double *y, double *residuals) {
    solver *self = data;
    orr_inputs inputs = inputs_at(self, time, y);
    orr_program_run(self->rhs->value, &inputs, residuals);
}

static void difference(solver *self, double time, const double *y, orr_partials *entries) {
    uint32_t size = self->rhs->shape.states;
    double *point = memcpy(self->scratch, y, size * sizeof *y), *base = point + size, *moved = base + size;
    give_residuals(self, time, y, base);
    for (uint32_t j = 0; j < size; j++) {
        point[j] += copysign(MAX(sqrt(DBL_EPSILON) * fabs(y[j]), sqrt(DBL_MIN)), y[j]);
        give_residuals(self, time, point, moved);
        for (uint32_t i = 0; i < size; i++) {
            double slope = (moved[i] - base[i]) / (point[j] - y[j]);
            if (slope != 0 && isfinite(slope))
                *orr_array_push(entries) = (orr_partial){i, j, slope};
        }
        point[j] = y[j];
    }
}

static void give_jacobian(void *data, double time, const double *y, orr_partials *entries) {
    solver *self = data;
    const orr_rhs *rhs = self->rhs;
    if (!rhs->partials)
        return difference(self, time, y, entries);
    orr_inputs inputs = inputs_at(self, time, y);
    orr_program_run(rhs->partials, &inputs, self->scratch);
    for (uint32_t i = 0; i < rhs->pattern.length; i++)
        if (rhs->pattern.at[i].column < rhs->shape.states)
            *orr_array_push(entries) = (orr_partial){rhs->pattern.at[i].row, rhs->pattern.at[i].column,
                                                     isfinite(self->scratch[i]) ? self->scratch[i] : 0};
}

static void give_rounding(void *data, double time, const double *y, double *noise) {
    solver *self = data;
    uint32_t size = self->rhs->shape.states;
    orr_interval *own = self->intervals, *outputs = own + size;
    for (uint32_t i = 0; i < size; i++)
        own[i] =
            (orr_interval){y[i] - DBL_EPSILON * fabs(y[i]), y[i] + DBL_EPSILON * fabs(y[i]), isnan(y[i])};
    orr_inputs inputs = inputs_at(self, time, y);
    const orr_interval *bounds[ORR_SPACES] = {[ORR_SPACE_OWN] = own};
    orr_program_bound_rounding(self->rhs->value, &inputs, bounds, outputs);
    for (uint32_t i = 0; i < size; i++)
        noise[i] += (outputs[i].hi - outputs[i].lo) / 4;
}

/* No switch is held, so the equations work out their own comparisons. */
static solver *solver_new(const orr_root_finder *finder) {
    const orr_rhs *rhs = finder->rhs;
    size_t size = rhs->shape.states;
    solver *self = g_new(solver, 1);
    *self = (solver){rhs,
                     {.options = finder->options},
                     .rows = g_new(orr_row, size),
                     .arguments = g_new(double, rhs->reads.length + rhs->switches.length + 1),
                     .scratch = g_new(double, 3 * size + rhs->pattern.length),
                     .intervals = g_new(orr_interval, 2 * size)};
    for (size_t i = 0; i < size; i++)
        orr_stepper_add(&self->stepper, &(orr_curve){{0}}, 0);
    self->stepper.stride.natural = 1; /* Every search goes on from an earlier solution. */
    for (uint32_t i = 0; i < rhs->switches.length; i++)
        self->arguments[rhs->reads.length + i] = rhs->switches.at[i]->is_root ? DBL_MIN : NAN;
    return self;
}

static void solver_free(void *data) {
    solver *self = data;
    orr_state_clear(&orr_stepper_layout, &self->stepper);
    orr_workspace_clear(&self->work);
    void *blocks[] = {self->rows, self->arguments, self->scratch, self->intervals, self};
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++)
        g_free(blocks[i]);
}

orr_root_finder *orr_root_finder_new(const orr_rhs *rhs, const orr_solver_options *options) {
    orr_root_finder *finder = g_new(orr_root_finder, 1);
    *finder = (orr_root_finder){rhs, *options, g_async_queue_new_full(solver_free)};
    return finder;
}

void orr_root_finder_free(orr_root_finder *finder) {
    g_async_queue_unref(finder->idle);
    g_free(finder);
}

void orr_root_finder_solve(const orr_root_finder *finder, double time, const double *reads,
                           const double *bounds, double *y) {
    solver *self = g_async_queue_try_pop(finder->idle) ?: solver_new(finder);
    memcpy(self->arguments, reads, self->rhs->reads.length * sizeof *reads);
    for (size_t i = 0; i < self->rhs->shape.states; i++)
        self->rows[i] = (orr_row){ORR_ROW_UNKNOWN, bounds[2 * i], bounds[2 * i + 1]};
    orr_system system = {give_residuals, give_jacobian, self, .rounding = give_rounding, .rows = self->rows};
    orr_unknowns_solve(&self->stepper, &system, &self->work, time, y, false);
    g_async_queue_push(finder->idle, self);
}

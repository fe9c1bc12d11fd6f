/* The `lorenz`, `robertson` and `rod` workloads on SUNDIALS.
 *
 * usage: smooth cvode|arkode PROBLEM ERROR
 * Tightens the tolerances until the error at the end is at most ERROR, or as small as it will go, then prints
 * nanoseconds per solve and that error. CVODE has BDF with a dense or band LU, and ARKODE has Verner's
 * explicit pair of orders 9 and 8.
 */
#include "smooth_problems.h"
#include "timing.h"
#include <arkode/arkode_erkstep.h>
#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sunlinsol/sunlinsol_band.h>
#include <sunlinsol/sunlinsol_dense.h>

typedef struct {
    const smooth_problem *problem;
    void *solver;
    N_Vector y;
    double rtol;
} setup;

static int slope(double t, N_Vector y, N_Vector rates, void *problem) {
    (void)t;
    ((const smooth_problem *)problem)->rates(NV_DATA_S(y), NV_DATA_S(rates));
    return 0;
}

static void *make_cvode(const smooth_problem *problem, N_Vector y, SUNContext context) {
    void *solver = CVodeCreate(CV_BDF, context);
    CVodeInit(solver, slope, 0, y);
    CVodeSetUserData(solver, (void *)problem);
    CVodeSetMaxNumSteps(solver, 1000000);
    SUNMatrix matrix = problem->band ? SUNBandMatrix(problem->size, problem->band, problem->band, context)
                                     : SUNDenseMatrix(problem->size, problem->size, context);
    CVodeSetLinearSolver(solver, (problem->band ? SUNLinSol_Band : SUNLinSol_Dense)(y, matrix, context),
                         matrix);
    return solver;
}

static void *make_arkode(const smooth_problem *problem, N_Vector y, SUNContext context) {
    void *solver = ERKStepCreate(slope, 0, y, context);
    ERKStepSetTableNum(solver, ARKODE_VERNER_16_8_9);
    ARKodeSetUserData(solver, (void *)problem);
    ARKodeSetMaxNumSteps(solver, 1000000);
    return solver;
}

static void reset(const setup *self) {
    N_VConst(0, self->y);
    memcpy(NV_DATA_S(self->y), self->problem->initial, sizeof self->problem->initial);
}

/* A solve that fails stops short, and so has a large error. */

static void solve_by_cvode(void *data) {
    const setup *self = data;
    reset(self);
    CVodeReInit(self->solver, 0, self->y);
    CVodeSStolerances(self->solver, self->rtol, self->rtol / 100);
    CVode(self->solver, self->problem->end, self->y, &(double){0}, CV_NORMAL);
}

static void solve_by_arkode(void *data) {
    const setup *self = data;
    reset(self);
    ERKStepReInit(self->solver, slope, 0, self->y);
    ARKodeSStolerances(self->solver, self->rtol, self->rtol / 100);
    ARKodeSetStopTime(self->solver, self->problem->end); /* its interpolant is of a lower order */
    ARKodeEvolve(self->solver, self->problem->end, self->y, &(double){0}, ARK_NORMAL);
}

int main(int argc, char **argv) {
    const smooth_problem *problem = NULL;
    for (size_t i = 0; argc == 4 && i < sizeof smooth_problems / sizeof *problem; i++)
        if (!strcmp(argv[2], smooth_problems[i].name))
            problem = &smooth_problems[i];
    if (!problem) {
        fputs("usage: smooth cvode|arkode lorenz|robertson|rod ERROR\n", stderr);
        return 2;
    }
    SUNContext context;
    SUNContext_Create(SUN_COMM_NULL, &context);
    int cvode = !strcmp(argv[1], "cvode");
    void (*solve)(void *) = cvode ? solve_by_cvode : solve_by_arkode;
    setup self = {problem, .y = N_VNew_Serial(problem->size, context)};
    reset(&self);
    self.solver = (cvode ? make_cvode : make_arkode)(problem, self.y, context);
    double wanted = atof(argv[3]), best = INFINITY, best_rtol = 0;
    for (self.rtol = 1e-5; best > wanted && self.rtol > 1e-15; self.rtol /= 1.5) {
        solve(&self);
        double error = smooth_error(problem, NV_DATA_S(self.y));
        best_rtol = error < best ? self.rtol : best_rtol;
        best = fmin(best, error);
    }
    self.rtol = best_rtol;
    printf("ns=%.0f rtol=%.1e error=%.2e\n", least_ns(solve, &self, 0.1), best_rtol, best);
    return 0;
}

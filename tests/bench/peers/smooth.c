/* The `lorenz`, `robertson` and `rod` workloads on CVODE, at equal error.
 *
 * usage: smooth PROBLEM SOLVES ERROR
 * Tightens the tolerances until the error at the end is at most ERROR, or as small as it will go, then prints
 * nanoseconds per solve. Lorenz has Adams with fixed-point iteration; the others BDF with a dense or band LU.
 */
#include "smooth_problems.h"
#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sunlinsol/sunlinsol_band.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunnonlinsol/sunnonlinsol_fixedpoint.h>
#include <time.h>

static int slope(double t, N_Vector y, N_Vector rates, void *problem) {
    (void)t;
    ((const smooth_problem *)problem)->rates(NV_DATA_S(y), NV_DATA_S(rates));
    return 0;
}

static void *make_solver(const smooth_problem *problem, N_Vector y, SUNContext context) {
    void *solver = CVodeCreate(problem->stiff ? CV_BDF : CV_ADAMS, context);
    CVodeInit(solver, slope, 0, y);
    CVodeSetUserData(solver, (void *)problem);
    CVodeSetMaxNumSteps(solver, 1000000);
    if (!problem->stiff) {
        CVodeSetNonlinearSolver(solver, SUNNonlinSol_FixedPoint(y, 0, context));
    } else if (problem->band) {
        SUNMatrix matrix = SUNBandMatrix(problem->size, problem->band, problem->band, context);
        CVodeSetLinearSolver(solver, SUNLinSol_Band(y, matrix, context), matrix);
    } else {
        SUNMatrix matrix = SUNDenseMatrix(problem->size, problem->size, context);
        CVodeSetLinearSolver(solver, SUNLinSol_Dense(y, matrix, context), matrix);
    }
    return solver;
}

static int solve(void *solver, const smooth_problem *problem, N_Vector y, double rtol) {
    double t = 0;
    N_VConst(0, y);
    memcpy(NV_DATA_S(y), problem->initial, sizeof problem->initial);
    CVodeReInit(solver, 0, y);
    CVodeSStolerances(solver, rtol, rtol / 100);
    return CVode(solver, problem->end, y, &t, CV_NORMAL) >= 0;
}

int main(int argc, char **argv) {
    const smooth_problem *problem = NULL;
    for (size_t i = 0; argc == 4 && i < sizeof smooth_problems / sizeof *problem; i++)
        if (!strcmp(argv[1], smooth_problems[i].name))
            problem = &smooth_problems[i];
    if (!problem) {
        fputs("usage: smooth lorenz|robertson|rod SOLVES ERROR\n", stderr);
        return 2;
    }
    SUNContext context;
    SUNContext_Create(SUN_COMM_NULL, &context);
    N_Vector y = N_VNew_Serial(problem->size, context);
    N_VConst(0, y);
    void *solver = make_solver(problem, y, context);
    double wanted = atof(argv[3]), best = INFINITY, best_rtol = 0;
    for (double rtol = 1e-5; best > wanted && rtol > 1e-14 && solve(solver, problem, y, rtol); rtol /= 1.5) {
        double error = smooth_error(problem, NV_DATA_S(y));
        best_rtol = error < best ? rtol : best_rtol;
        best = fmin(best, error);
    }
    int solves = atoi(argv[2]);
    clock_t begin = clock();
    for (int i = 0; i < solves; i++)
        solve(solver, problem, y, best_rtol);
    printf("%s cvode ns=%.0f rtol=%.1e error=%.1e\n", problem->name,
           1e9 * (double)(clock() - begin) / CLOCKS_PER_SEC / solves, best_rtol, best);
    return 0;
}

/* The workload ../workloads/bubble_column.yaml, written directly for IDA, with a band matrix.
 * Prints the processor time as ns=, and as value= what the workload checks. */
#include "timing.h"
#include <ida/ida.h>
#include <math.h>
#include <nvector/nvector_serial.h>
#include <stdio.h>
#include <stdlib.h>
#include <sunlinsol/sunlinsol_band.h>

/* Each stage has two mole fractions and a temperature. */
enum { STAGES = 41, FEED = 20, WIDTH = 3, COUNT = STAGES * WIDTH };
static const double reflux = 2.7, boilup = 3.2;

static int residuals(double t, N_Vector values, N_Vector slopes, N_Vector results, void *data) {
    double *y = N_VGetArrayPointer(values), *dy = N_VGetArrayPointer(slopes),
           *r = N_VGetArrayPointer(results);
    double vapour[STAGES][2], fed[2] = {0.4 + 0.1 * sin(t / 20), 0.3};
    for (int i = 0; i < STAGES; i++) {
        const double *x = y + WIDTH * i;
        vapour[i][0] = x[0] * exp(10.5 - 3700 / x[2]);
        vapour[i][1] = x[1] * exp(10.6 - 3900 / x[2]);
        r[WIDTH * i + 2] = vapour[i][0] + vapour[i][1] + (1 - x[0] - x[1]) * exp(10.7 - 4100 / x[2]) - 1;
    }
    for (int i = 0; i < STAGES; i++) {
        for (int c = 0, k = WIDTH * i; c < 2; c++, k++) {
            double leaving = i == STAGES - 1 ? boilup : i == 0 ? reflux + 1 - boilup : reflux + (i <= FEED);
            double net = (i == FEED) * fed[c] - leaving * y[k] + (i ? boilup * vapour[i - 1][c] : 0);
            if (i < STAGES - 1)
                net += (reflux + (i < FEED)) * y[k + WIDTH] - boilup * vapour[i][c];
            r[k] = 2 * net - dy[k];
        }
    }
    return 0;
}

static void solve(void *top) {
    double rtol = 1e-6, reached;
    SUNContext context;
    SUNContext_Create(SUN_COMM_NULL, &context);
    N_Vector state = N_VNew_Serial(COUNT, context), slopes = N_VClone(state), kinds = N_VClone(state);
    double *y = N_VGetArrayPointer(state);
    N_VConst(0, slopes);
    for (int k = 0; k < COUNT; k++) {
        y[k] = (double[]){0.4, 0.3, 365}[k % WIDTH];
        N_VGetArrayPointer(kinds)[k] = k % WIDTH < 2;
    }
    void *solver = IDACreate(context);
    IDAInit(solver, residuals, 0, state, slopes);
    IDASStolerances(solver, rtol, rtol / 100);
    IDASetMaxNumSteps(solver, -1);
    IDASetId(solver, kinds);
    IDASetStopTime(solver, 1000);
    SUNMatrix matrix = SUNBandMatrix(COUNT, WIDTH, WIDTH, context);
    IDASetLinearSolver(solver, SUNLinSol_Band(state, matrix, context), matrix);
    if (IDACalcIC(solver, IDA_YA_YDP_INIT, 1) < 0 ||
        IDASolve(solver, 1000, &reached, state, slopes, IDA_NORMAL) < 0)
        exit(1);
    *(double *)top = y[COUNT - WIDTH];
}

int main(void) {
    double top, ns = least_ns(solve, &top, 0.3);
    printf("ns=%.0f value=%.9f\n", ns, top);
}

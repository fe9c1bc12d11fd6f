/* The column, sludge and slab workloads of ../workloads, written directly for CVODE's BDF.
 * usage: plants WORKLOAD RTOL
 * Prints the processor time as ns=, and as value= what the workload checks. */
#include "timing.h"
#include <cvode/cvode.h>
#include <math.h>
#include <nvector/nvector_serial.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sunlinsol/sunlinsol_band.h>
#include <sunlinsol/sunlinsol_dense.h>

static void *solver;
static N_Vector state;
static double rtol, value;

/* A band of 0 means a dense matrix. */
static double *new_state(int count, int band, CVRhsFn rates, void (*fill)(double *)) {
    SUNContext context;
    SUNContext_Create(SUN_COMM_NULL, &context);
    state = N_VNew_Serial(count, context);
    fill(N_VGetArrayPointer(state));
    solver = CVodeCreate(CV_BDF, context);
    CVodeInit(solver, rates, 0, state);
    CVodeSStolerances(solver, rtol, rtol / 100);
    CVodeSetMaxNumSteps(solver, -1);
    SUNMatrix matrix =
        band ? SUNBandMatrix(count, band, band, context) : SUNDenseMatrix(count, count, context);
    CVodeSetLinearSolver(solver, (band ? SUNLinSol_Band : SUNLinSol_Dense)(state, matrix, context), matrix);
    return N_VGetArrayPointer(state);
}

static void advance(double until) {
    double reached;
    CVodeSetStopTime(solver, until);
    if (CVode(solver, until, state, &reached, CV_NORMAL) < 0)
        exit(1);
}

/* The column, in minutes. Each stage has a composition and a holdup. */

static int stages = 41, feed_stage = 21;
static double alpha = 1.5, nominal = 2.70629, reflux, boilup, feed, feed_share;

static double liquid(const double *y, int i) {
    return i == stages - 1 ? reflux : i == 0 ? 0 : nominal + (i < feed_stage) + (y[2 * i + 1] - 0.5) / 0.063;
}

static double vapour(const double *y, int i) {
    return alpha * y[2 * i] / (1 + (alpha - 1) * y[2 * i]);
}

static int column_rates(double t, N_Vector values, N_Vector rates, void *data) {
    double *y = N_VGetArrayPointer(values), *d = N_VGetArrayPointer(rates);
    for (int i = 0; i < stages; i++) {
        double x = y[2 * i], holdup = y[2 * i + 1], mass = -liquid(y, i), light = mass * x;
        if (i < stages - 1) {
            mass += liquid(y, i + 1) - boilup;
            light += liquid(y, i + 1) * y[2 * i + 2] - boilup * vapour(y, i);
        }
        if (i > 0) {
            mass += boilup;
            light += boilup * vapour(y, i - 1);
        }
        double net = (i == feed_stage - 1) * feed, product = i % (stages - 1) ? 0 : 0.5 + 10 * (holdup - 0.5);
        mass += net - product;
        light += net * feed_share - product * x;
        d[2 * i] = (light - x * mass) / holdup;
        d[2 * i + 1] = mass;
    }
    return 0;
}

static void fill_column(double *y) {
    for (int i = 0; i < stages; i++)
        y[2 * i] = 0.01 + 0.98 * i / (stages - 1), y[2 * i + 1] = 0.5;
}

static void column(int ticks) {
    reflux = nominal, boilup = nominal + 0.5, feed = 1, feed_share = 0.5;
    double *y = new_state(2 * stages, 3, column_rates, fill_column), *top = &y[2 * stages - 2];
    advance(1e6);
    double tops[2] = {0.99, 0.99}, bottoms[2] = {0.01, 0.01}, top_sum = 0, bottom_sum = 0, peak = 0;
    for (int k = 0; k < ticks; k++) {
        feed = k < 20 ? 1 : 1.2, feed_share = k < 200 ? 0.5 : 0.6;
        double top_move = 26.1 * (0.99 - tops[k % 2]), bottom_move = 37.5 * (bottoms[k % 2] - 0.01);
        tops[k % 2] = *top, bottoms[k % 2] = y[0], peak = fmax(peak, y[0]);
        reflux = nominal + top_move + top_sum, boilup = nominal + 0.5 + bottom_move + bottom_sum;
        top_sum += top_move * 0.5 / 3.76, bottom_sum += bottom_move * 0.5 / 3.31;
        CVodeReInit(solver, k * 0.5, state);
        advance(k * 0.5 + 0.5);
    }
    value = ticks ? peak : *top;
}

/* BSM1, in days: 13 components in each of five reactors, then solids and seven solubles in ten layers. */

enum { SI, SS, XI, XS, XBH, XBA, XP, SO, SNO, SNH, SND, XND, SALK, COMPONENTS };
enum { LAST = 4 * COMPONENTS, SOLIDS = 5 * COMPONENTS, SOLUBLES = SOLIDS + 10 };
static const int soluble[7] = {SI, SS, SO, SNO, SNH, SND, SALK};
static double recycle, aeration, swing;

static void react(const double *c, double kla, double *d) {
    const double YH = 0.67, YA = 0.24, fP = 0.08, iXB = 0.08, iXP = 0.06;
    double oxic = c[SO] / (0.2 + c[SO]), anoxic = 0.8 * 0.2 / (0.2 + c[SO]) * c[SNO] / (0.5 + c[SNO]);
    double growth = 4 * c[SS] / (10 + c[SS]) * c[XBH], r1 = growth * oxic, r2 = growth * anoxic;
    double r3 = 0.5 * c[SNH] / (1 + c[SNH]) * c[SO] / (0.4 + c[SO]) * c[XBA], r4 = 0.3 * c[XBH],
           r5 = 0.05 * c[XBA];
    double r6 = 0.05 * c[SND] * c[XBH], ratio = c[XS] / c[XBH];
    double r7 = 3 * ratio / (0.1 + ratio) * (oxic + anoxic) * c[XBH], r8 = r7 * c[XND] / c[XS];
    d[SS] += r7 - (r1 + r2) / YH;
    d[XS] += (1 - fP) * (r4 + r5) - r7;
    d[XBH] += r1 + r2 - r4;
    d[XBA] += r3 - r5;
    d[XP] += fP * (r4 + r5);
    d[SO] += kla * (8 - c[SO]) - (1 - YH) / YH * r1 - (4.57 - YA) / YA * r3;
    d[SNO] += r3 / YA - (1 - YH) / (2.86 * YH) * r2;
    d[SNH] += r6 - iXB * (r1 + r2) - (iXB + 1 / YA) * r3;
    d[SND] += r8 - r6;
    d[XND] += (iXB - fP * iXP) * (r4 + r5) - r8;
    d[SALK] += (r6 - iXB * r1 + ((1 - YH) / (2.86 * YH) - iXB) * r2 - (iXB + 2 / YA) * r3) / 14;
}

static int sludge_rates(double t, N_Vector values, N_Vector rates, void *data) {
    static const double influent[] = {30, 69.5, 51.2, 202.32, 28.17, 0, 0, 0, 0, 31.56, 6.95, 10.59, 7};
    const double returned = 18446, wasted = 385, inflow = 18446 * (1 + swing * sin(2 * M_PI * t));
    double *y = N_VGetArrayPointer(values), *d = N_VGetArrayPointer(rates), *last = y + LAST,
           *solids = y + SOLIDS;
    double fed = 0.75 * (last[XI] + last[XS] + last[XBH] + last[XBA] + last[XP]),
           flow = inflow + recycle + returned;
    double mixed[COMPONENTS], flux[10], passed[10];
    for (int i = 0; i < COMPONENTS; i++)
        mixed[i] = last[i] * solids[9] / fed;
    for (int s = 0; s < 7; s++)
        mixed[soluble[s]] = y[SOLUBLES + 10 * s + 9];
    for (int i = 0; i < COMPONENTS; i++)
        mixed[i] = (inflow * influent[i] + recycle * last[i] + returned * mixed[i]) / flow;
    for (int r = 0; r < 5; r++) {
        const double *c = y + COMPONENTS * r, *before = r ? c - COMPONENTS : mixed;
        for (int i = 0; i < COMPONENTS; i++)
            d[COMPONENTS * r + i] = flow / (r < 2 ? 1000 : 1333) * (before[i] - c[i]);
        react(c, r < 2 ? 0 : r < 4 ? 240 : aeration, d + COMPONENTS * r);
    }
    for (int i = 0; i < 10; i++) {
        double free = solids[i] - 0.00228 * fed;
        flux[i] = solids[i] * fmax(0, fmin(250, 474 * (exp(-0.000576 * free) - exp(-0.00286 * free))));
    }
    for (int i = 0; i < 10; i++)
        passed[i] = i == 9 ? 0 : i < 4 && solids[i + 1] <= 3000 ? flux[i] : fmin(flux[i], flux[i + 1]);
    double up = (inflow - wasted) / 1500, down = (returned + wasted) / 1500;
    for (int s = 0; s < 8; s++) {
        const double *c = solids + 10 * s, entering = s ? last[soluble[s - 1]] : fed;
        for (int i = 0; i < 10; i++) {
            double carried = i < 4    ? up * (c[i + 1] - c[i])
                             : i == 4 ? (up + down) * (entering - c[i])
                                      : down * (c[i - 1] - c[i]);
            d[SOLIDS + 10 * s + i] = (carried + (s ? 0 : (i ? passed[i - 1] : 0) - passed[i])) / 0.4;
        }
    }
    return 0;
}

static void fill_sludge(double *y) {
    static const double reactor[] = {30, 5, 1000, 100, 2000, 100, 400, 1, 5, 5, 1, 5, 5};
    static const double solids[] = {10, 20, 40, 70, 200, 300, 350, 350, 2000, 4000},
                        solubles[] = {30, 1, 1, 10, 2, 1, 4};
    for (int i = 0; i < 145; i++)
        y[i] = i < SOLIDS     ? reactor[i % COMPONENTS]
               : i < SOLUBLES ? solids[i - SOLIDS]
                              : solubles[(i - SOLUBLES) / 10];
}

static void sludge(int minutes) {
    recycle = 55338, aeration = 84, swing = minutes ? 0.3 : 0;
    double *y = new_state(145, 0, sludge_rates, fill_sludge), h = 1.0 / 1440, air = 0, flow = 0;
    if (!minutes)
        advance(200);
    for (int k = 0; k < minutes; k++) {
        double oxygen = 25 * (2 - y[LAST + SO]), nitrate = 10000 * (1 - y[COMPONENTS + SNO]);
        double wanted_air = 144 + oxygen + air, wanted_flow = 18446 + nitrate + flow;
        aeration = fmin(360, fmax(0, wanted_air)), recycle = fmin(92230, fmax(0, wanted_flow));
        air += h * oxygen / 0.002 + h / 0.001 * (aeration - wanted_air);
        flow += h * nitrate / 0.025 + h / 0.015 * (recycle - wanted_flow);
        advance((k + 1) * h);
    }
    value = y[LAST + SNH];
}

/* The slab, in units of its diffusion time. */

static int side;

static int slab_rates(double t, N_Vector values, N_Vector rates, void *data) {
    double *y = N_VGetArrayPointer(values), *d = N_VGetArrayPointer(rates);
    for (int i = 0, k = 0; i < side; i++)
        for (int j = 0; j < side; j++, k++)
            d[k] = side * side *
                   ((i ? y[k - side] : 2400 - y[k]) + (i < side - 1 ? y[k + side] : 40 - y[k]) +
                    (j ? y[k - 1] : 2400 - y[k]) + (j < side - 1 ? y[k + 1] : 2400 - y[k]) - 4 * y[k]);
    return 0;
}

static void fill_slab(double *y) {
    for (int k = 0; k < side * side; k++)
        y[k] = 20;
}

static void solve(void *workload) {
    const char *name = workload;
    if (!strcmp(name, "column")) {
        column(1000);
    } else if (!strcmp(name, "tall_column")) {
        stages = 400, feed_stage = 200, alpha = 1.04, nominal = 33;
        column(0);
    } else if (!strcmp(name, "sludge") || !strcmp(name, "sludge_steady")) {
        sludge(strcmp(name, "sludge") ? 0 : 3 * 1440);
    } else if (sscanf(name, "slab_%d", &side) == 1) {
        double *y = new_state(side * side, side, slab_rates, fill_slab);
        advance(100);
        value = y[side / 2 * side + side / 2];
    } else {
        exit(2);
    }
}

int main(int count, char **words) {
    if (count != 3)
        return 2;
    rtol = atof(words[2]);
    double ns = least_ns(solve, words[1], 0.3);
    printf("ns=%.0f value=%.9g\n", ns, value);
}

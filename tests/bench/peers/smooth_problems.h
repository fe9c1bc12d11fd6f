/* Three systems with no events, as both Orrery and SUNDIALS are given them. */
#pragma once

#include <math.h>
#include <stddef.h>

enum { ROD_CELLS = 200, MOST_VARIABLES = ROD_CELLS };

typedef struct {
    const char *name;
    int size, band;                       /* a band of 0 is a full Jacobian */
    double end, initial[3], reference[3]; /* further variables start at 0 */
    void (*rates)(const double *y, double *rates);
} smooth_problem;

static void lorenz_rates(const double *y, double *rates) {
    rates[0] = 10 * (y[1] - y[0]);
    rates[1] = y[0] * (28 - y[2]) - y[1];
    rates[2] = y[0] * y[1] - 8.0 / 3 * y[2];
}

static void robertson_rates(const double *y, double *rates) {
    rates[0] = -0.04 * y[0] + 1e4 * y[1] * y[2];
    rates[2] = 3e7 * y[1] * y[1];
    rates[1] = -rates[0] - rates[2];
}

/* A cold rod of length 1, whose ends are held at 1 and 0. */
static const double rod_conductance = (ROD_CELLS + 1.0) * (ROD_CELLS + 1.0);

static void rod_rates(const double *y, double *rates) {
    rates[0] = rod_conductance * (1 - 2 * y[0] + y[1]);
    for (int i = 1; i < ROD_CELLS - 1; i++)
        rates[i] = rod_conductance * (y[i - 1] - 2 * y[i] + y[i + 1]);
    rates[ROD_CELLS - 1] = rod_conductance * (y[ROD_CELLS - 2] - 2 * y[ROD_CELLS - 1]);
}

/* The references are from mpmath's Taylor series at 25 digits, and from SciPy's LSODA at rtol 3e-14. */
static const smooth_problem smooth_problems[] = {
    {"lorenz",
     3,
     0,
     10,
     {1, 1, 1},
     {-4.9026875411346457, -3.7438729218029196, 24.690858102790555},
     lorenz_rates},
    {"robertson",
     3,
     0,
     4e5,
     {1, 0, 0},
     {0.004938274520998, 1.98499408796e-08, 0.995061705629057},
     robertson_rates},
    {"rod", ROD_CELLS, 1, 0.2, {0}, {0}, rod_rates},
};

/* The rod's cells have a closed form: a sum over its modes. */
static double rod_reference(int cell, double time) {
    double x = (cell + 1.0) / (ROD_CELLS + 1), value = 1 - x;
    for (int k = 1; k <= ROD_CELLS; k++) {
        double half = k * M_PI / (2 * (ROD_CELLS + 1));
        value -= sin(k * M_PI * x) / tan(half) / (ROD_CELLS + 1) *
                 exp(-4 * rod_conductance * sin(half) * sin(half) * time);
    }
    return value;
}

/* The largest error at the end, relative to the largest variable. */
static double smooth_error(const smooth_problem *problem, const double *y) {
    double worst = 0, largest = 0;
    for (int i = 0; i < problem->size; i++) {
        double reference = problem->band ? rod_reference(i, problem->end) : problem->reference[i];
        worst = fmax(worst, fabs(y[i] - reference));
        largest = fmax(largest, fabs(reference));
    }
    return worst / largest;
}

/* The checks of `expect`, which runtime/checks.h carries out. */
#pragma once

#include "environments/model/compiler.h"
#include <orrery/expect.h>

typedef enum { ORR_CHECK_STAT, ORR_CHECK_SHIFT, ORR_CHECK_SATURATION, ORR_CHECK_SETTLES } orr_check_kind;

/* It holds the rows from `from`, and before `to`. */
typedef struct {
    double from, to;
} orr_window;

/* What a check reads. `settles` has one for each of its loops, and the other kinds have one. */
typedef struct {
    uint32_t check;
    const orr_symbol *signal, *setpoint;
    const orr_formula *limits[2]; /* of a controller's output */
} orr_check_probe;

typedef struct {
    orr_check_kind kind;
    orr_verdict blank;       /* It has what is known before any run. */
    double lane;             /* It is NaN if the check applies to every run. */
    orr_window windows[2];   /* Only a shift has the second. */
    orr_statistic statistic; /* ORR_VARIANCE stands for the standard deviation. */
    bool absolute;
    uint32_t first_probe, probe_count;
    /* The rest is for `settles`. */
    const orr_symbol *regime; /* A transition is a change of this variable, between the next two numbers. */
    double from, to;
    bool names_loop;
    double band, hold; /* A NaN band is a share of the setpoint. */
} orr_check;

typedef struct orr_checks {
    ORR_ARRAY(orr_check) all;
    ORR_ARRAY(orr_check_probe) probes;
    bool read_rows;
} orr_checks;

/* Sets `model->checks`, if there are any. The labels and the regimes must be known. */
void orr_checks_compile(orr_compiler *compiler);

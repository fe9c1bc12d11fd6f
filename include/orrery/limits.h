/* Input past these limits is refused with ORR_ERROR_LIMIT. docs/limits.md explains them. */
#pragma once

#include <orrery/base.h>

/* The fuzzers' build of the library divides the costly ones, so that inputs reach them quickly. */
#ifndef ORR_LIMITS_DIVISOR
#define ORR_LIMITS_DIVISOR 1
#endif

enum {
    /* Reading. */
    ORR_MAX_SCENARIO_BYTES = 64 << 20,
    ORR_MAX_TABLE_BYTES = 1 << 30,
    ORR_MAX_FILES = 100000 / ORR_LIMITS_DIVISOR, /* read for one scenario */
    ORR_MAX_NESTING = 200,                       /* levels of a description or an expression */
    ORR_MAX_GENERATIONS = 50,                    /* levels of children, or of includes */
    ORR_MAX_ALIASED_NODES = 500000 / ORR_LIMITS_DIVISOR,
    ORR_MAX_SPEC_NODES = 5000000 / ORR_LIMITS_DIVISOR, /* after includes, templates and arrays */
    ORR_MAX_NAME_BYTES = 4096,                         /* a full name */
    ORR_MAX_TABLE_INPUTS = 8, /* of a key or a grid; a look-up on a grid reads two to this power of rows */
    ORR_MAX_TABLE_LABELS = 10000, /* different texts in one column */
    ORR_MAX_PROBLEMS = 100,       /* reported in one error */

    /* A model. */
    ORR_MAX_WRITTEN_OUT = 20000000 / ORR_LIMITS_DIVISOR, /* operands, with equations written out */
    ORR_MAX_TERMS = 50000000 / ORR_LIMITS_DIVISOR,       /* with elements, reductions and calls written out */
    ORR_MAX_ELEMENTS = 2000000 / ORR_LIMITS_DIVISOR,     /* of all arrays together */
    ORR_MAX_INDICES = 8,                                 /* of one array */
    ORR_MAX_DER_NESTING = 20,                            /* rates that read each other through der() */
    ORR_MAX_RESULT_NESTING = 50,                         /* results that read later ones */
    ORR_MAX_PORTS = 100000 / ORR_LIMITS_DIVISOR,         /* of one operator */
    ORR_MAX_DELAY_STEPS = (1 << 24) / ORR_LIMITS_DIVISOR, /* of one dead time */
    ORR_MAX_LOCALS = 1 << 16,                             /* of one process written as steps */
    ORR_MAX_CALLED_STEPS = 100000 / ORR_LIMITS_DIVISOR,   /* of one process, with its calls written out */
    ORR_MAX_FAILING_UNITS = 100000 / ORR_LIMITS_DIVISOR,  /* of one resource */
    ORR_MAX_FIELDS = 256,                                 /* of a store's items */
    ORR_MAX_HISTOGRAM_BINS = 100000,
    ORR_MAX_TOTAL_BINS = 10000000,
    ORR_MAX_LINEAR_SIZE = 2500, /* states, inputs and outputs of a linear model, whose matrices are dense */
    ORR_MAX_FRAME_BYTES = 1 << 20, /* of one process or event */

    /* An experiment. */
    ORR_MAX_RUNS = 1000000000, /* over all sweep points */
    ORR_MAX_SWEEP_POINTS = 100000 / ORR_LIMITS_DIVISOR,
    ORR_MAX_SWEEP_NODES = 20000000 / ORR_LIMITS_DIVISOR, /* of all points' descriptions together */
    ORR_MAX_SUMMARY_MEGABYTES = 4000,
    ORR_MAX_RECORD_TABLES = 200,     /* each has an open file */
    ORR_MAX_RECORD_FIELDS = 1000,    /* of one record */
    ORR_MAX_RECORD_NAME_BYTES = 200, /* a file's name has at most 255, with its endings */
    ORR_MAX_REDRAWS = 1000,          /* of one plant of a family */
    ORR_MAX_BATCHES = 10000,
    ORR_MAX_LANES = 1 << 20, /* of one plant */

    /* A run. */
    ORR_MAX_PROCESSES = 20000000 / ORR_LIMITS_DIVISOR,     /* alive */
    ORR_MAX_EVENTS = 50000000 / ORR_LIMITS_DIVISOR,        /* pending */
    ORR_MAX_ITEMS = 50000000 / ORR_LIMITS_DIVISOR,         /* in one store or history */
    ORR_MAX_DELAY_PIECES = (1 << 22) / ORR_LIMITS_DIVISOR, /* in the history of one delay() */
    ORR_MAX_SAVED_MEGABYTES = 4000,                        /* of its state, if it is saved */
    ORR_MAX_KEPT_VALUES = 1 << 29, /* in the rows that an environment keeps until they are taken */
    ORR_MAX_INSTANT_WORK = 50000000 / ORR_LIMITS_DIVISOR, /* events and loop turns while no time passes */
    /* With no duration and no event, while conditions are awaited. */
    ORR_MAX_IDLE_TICKS = 100000000 / ORR_LIMITS_DIVISOR,
    ORR_MAX_IDLE_SOLVER_STEPS = 5000000 / ORR_LIMITS_DIVISOR,
};

G_BEGIN_DECLS

/* Whether `bytes` more are to be had from the machine, the container and the process's own limits. */
ORR_API bool orr_memory_has_room(size_t bytes);

G_END_DECLS

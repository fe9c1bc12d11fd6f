/* Input past these limits is refused with ORR_ERROR_LIMIT. */
#pragma once

enum {
    ORR_MAX_SCENARIO_BYTES = 64 << 20,
    ORR_MAX_TABLE_BYTES = 1 << 30,
    ORR_MAX_NESTING = 200,        /* levels of a description or an expression */
    ORR_MAX_SPEC_NODES = 5000000, /* after aliases, includes and templates are expanded */
    ORR_MAX_NAME_BYTES = 4096,    /* a full name */
    ORR_MAX_PROBLEMS = 100,       /* reported in one error */
    ORR_MAX_RUNS = 1000000000,    /* over all sweep points */
    ORR_MAX_SWEEP_POINTS = 100000,
    ORR_MAX_LANES = 1 << 20,        /* of one plant */
    ORR_MAX_DELAY_STEPS = 1 << 24,  /* of one dead time */
    ORR_MAX_PROCESSES = 20000000,   /* alive in one run */
    ORR_MAX_EVENTS = 50000000,      /* pending in one run */
    ORR_MAX_ITEMS = 50000000,       /* in one store */
    ORR_MAX_KEPT_VALUES = 1 << 29,  /* in the rows that an environment keeps until they are taken */
    ORR_MAX_INSTANT_WORK = 50000000 /* events and loop turns while no time passes */
};

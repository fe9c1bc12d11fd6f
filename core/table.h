/* A function given by points. It is immutable, and must outlive the IR and programs that use it. */
#pragma once

#include <orrery/base.h>

typedef struct orr_table_index orr_table_index;

typedef struct {
    size_t count;
    bool stepped;     /* holds each y until the next x, instead of joining the points by lines */
    bool nonnegative; /* every y is, so that they can be rates or weights */
    bool sorted;      /* x never falls, as every use but ORR_TABLE_SAMPLE needs */
    double period;    /* it repeats from x[0] with this period; 0 holds the first and last y */
    double *x, *y;
    double *area;   /* under the function, from x[0] to each x */
    double *weight; /* the sum of y up to and including each point */
    bool has_y;
    bool lacks_per; /* y might count in any unit of time, so it cannot be a rate */
    /* Unless it is NULL, this says why the table cannot be read. It is empty if that has been reported. */
    const char *flaw;
    /* These belong to the columns and the levels of keys that table_index.h makes. */
    const orr_table_index *index;
    const char *title;  /* of a column */
    uint32_t *children; /* Those of node n run from children[n] up to children[n + 1]. */
} orr_table;

typedef enum {
    ORR_TABLE_VALUE,  /* y at a */
    ORR_TABLE_CELL,   /* y at the last x up to a. Solvers are not told of its jumps, which must cancel. */
    ORR_TABLE_SLOPE,  /* dy/dx at a */
    ORR_TABLE_SAMPLE, /* the x that a share `a` of the weights y falls on */
    ORR_TABLE_GAP,    /* how far past a the area under y grows by b; inf if it never does */
    ORR_TABLE_PIECE,  /* 1 if no point lies from a to b, or else 0 */
    ORR_TABLE_FIND,   /* y at the child of node a whose x is b, or NaN    */
    ORR_TABLE_NEED,   /* the same, but NaN is a fault */
} orr_table_use;

/* Copies at least one finite point. With `y` NULL, every y is 1. `period` is 0, or at least the
 * span of x. */
orr_table *orr_table_new(const double *x, const double *y, size_t count, bool stepped, double period);
void orr_table_free(orr_table *table);

double orr_table_apply(const orr_table *table, orr_table_use use, double a, double b);
/* Why that gave NaN, if it is a fault; or NULL. The text lasts until this thread's next call. */
const char *orr_table_fault(const orr_table *table, orr_table_use use, double a, double b);
/* How much of the VALUE at x may be rounding. It goes by the points on either side, however small the value.
 */
double orr_table_rounding(const orr_table *table, double x);
/* The least and greatest VALUE, CELL or SLOPE for x from `lo` to `hi`. */
void orr_table_range(const orr_table *table, orr_table_use use, double lo, double hi, double range[2]);

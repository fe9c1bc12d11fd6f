/* Tables of several inputs: exact keys, or a grid to interpolate on. Both are looked up by arithmetic on
 * tables of one input, so derivatives, bounds, corners and kernels need nothing of their own. */
#pragma once

#include "core/ir/ir.h"
#include "core/sets.h"

/* A column that rows are found by. */
typedef struct {
    const char *title;
    const orr_set *set; /* Its values are positions in this, unless it is NULL. */
    const double *values;
} orr_table_input;

typedef enum { ORR_BY_KEY, ORR_BY_LINES, ORR_BY_STEPS } orr_index_kind;

/* Its texts must outlive the index. */
typedef struct {
    const char *name;
    orr_index_kind kind;
    const orr_table_input *inputs;
    size_t input_count, rows; /* Neither is 0. */
    orr_place place;
    const double *lines; /* of each row, in the file of `place` */
} orr_index_source;

/* NULL, with a problem, if a row lacks an input or repeats another's, or if a grid has a hole. */
orr_table_index *orr_table_index_new(const orr_index_source *source, GError **error);
void orr_table_index_free(orr_table_index *index);

/* A column to look up, from a value for each row of the source. With no values, it tells whether a key is
 * there. */
orr_table *orr_table_index_column(const orr_table_index *index, const char *title, const double *values);

/* These take a curve too. */

size_t orr_table_arity(const orr_table *table);
/* The inputs' titles, as in "job, op". */
const char *orr_table_parameters(const orr_table *table);
const orr_set *orr_table_set(const orr_table *table, size_t input); /* or NULL */
/* Why it cannot be looked up, or NULL. */
const char *orr_table_look_up_flaw(const orr_table *table);
/* The column's value for `inputs`. Where `guard` holds, a missing key is a fault; `*fault` is set if it is
 * one in every run. */
orr_ref orr_table_look_up(orr_ir *ir, const orr_table *column, const orr_ref *inputs, orr_ref guard,
                          const char **fault);

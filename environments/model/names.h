/* What the names in one expression mean: the model's side of an orr_expr_scope. */
#pragma once

#include "environments/model/expression.h"

#define ORR_READABLE (ORR_ASSIGNABLE | ORR_KIND(PARAMETER) | ORR_KIND(READING) | ORR_KIND(EQUATION))

typedef struct orr_name_reader {
    orr_compiler *compiler;
    const orr_context *context;
    /* Only symbols of these kinds may be named. ORR_READABLE gives their values, and any others their
     * numbers. */
    unsigned kinds;
    bool fetches; /* It is only ever evaluated, so nothing need see which elements of an array it reads. */
    const orr_symbol *element; /* The expression is this element's, and may read its indices. */

    /* In the body of a function, the context's locals stand for these arguments. */
    const struct orr_function *function;
    const orr_ref *arguments;
    struct orr_name_reader *caller;

    uint32_t draws, names;        /* These are counted in the outermost caller. */
    orr_symbol *heaviest;         /* It is the largest equation that has been read. */
    const orr_symbol *unsuitable; /* the last that was named, but is not of those kinds */
    const orr_symbol *unshared;   /* a resource without shares of time, one of which was named */
    orr_place place;              /* An assignment's target is written here. */
    bool undeclared;              /* An array that has no elements was named. */
    bool refused;                 /* A read-only member of the array has been reported already. */
} orr_name_reader;

orr_expr_scope orr_name_reader_scope(orr_name_reader *self);
/* Moves the problems of one expression to the compiler, unless there is a better explanation. `wanted` is
 * NULL for a value. */
void orr_name_reader_report(const orr_name_reader *self, const GError *problems, orr_place place,
                            const char *wanted);

/* Compiles the expressions of a description to the model's IR, and to formulas. */
#pragma once

#include "environments/model/compiler.h"

/* Where an expression stands. */
typedef struct orr_context {
    uint32_t scope;
    const char *const *locals; /* their names, in the order of ORR_SPACE_LOCAL */
    size_t local_count;
    /* Names the streams of its draws within the scope, as "customer.3.wait" would; the draws of one
     * expression are numbered after it. Without it, a draw is an error. With it, a formula or a target can
     * only be evaluated: it may hold an ORR_OP_FETCH. */
    const char *site;
    orr_symbol *owner; /* the equation, or the variable whose rate this is; it is given its bulk */
    const struct orr_extension *extension; /* It has further names and functions, which `data` is for. */
    void *data;
} orr_context;

/* Each call takes a text node; after a problem it gives ORR_NO_REF, NULL or false, and given
 * those or a NULL node it does the same in silence. */

orr_ref orr_compile(orr_compiler *compiler, const orr_context *context, const orr_spec *text);
/* A value that is the same in every run. `*value` is left alone if `text` is NULL or wrong. */
bool orr_compile_constant(orr_compiler *compiler, uint32_t scope, const orr_spec *text, double *value);
/* The `number` of the symbol that `name` (a node's text, or with `text` NULL a map's key) names, which must
 * be of one of `kinds`: a constant, or a choice among symbols for `reactor[i].pit`. */
orr_ref orr_compile_target(orr_compiler *compiler, const orr_context *context, const char *name,
                           orr_place place, unsigned kinds);
/* As orr_compile_target() with ORR_ASSIGNABLE, for orr_run_assign(); it tells the plant what may change. */
orr_ref orr_compile_assignee(orr_compiler *compiler, const orr_context *context, const char *name,
                             orr_place place);
/* What reading the symbol gives; ORR_NO_REF if it has no value. */
orr_ref orr_symbol_value(orr_compiler *compiler, orr_symbol *symbol);

/* Whether it reads only cells of those kinds; if not, adds a problem that says what `text` may not read. */
bool orr_reads_only(orr_compiler *compiler, orr_ref value, unsigned kinds, const orr_spec *text);
/* A value that is fixed for a run: it may draw, at a site named by `site` in the scope, and read parameters.
 */
const orr_formula *orr_compile_fixed(orr_compiler *compiler, uint32_t scope, const char *site,
                                     const orr_spec *text);

/* Whether the operands are past their limit. */
bool orr_compiler_is_too_large(const orr_compiler *compiler);
/* Counts the operands under some values towards their limit. */
bool orr_compiler_charge(orr_compiler *compiler, const orr_ref *values, size_t count, orr_place place);

/* The model owns the result. */
const orr_formula *orr_formula_of_all(orr_compiler *compiler, const orr_ref *values, size_t count,
                                      orr_place place);
const orr_formula *orr_formula_new(orr_compiler *compiler, orr_ref value, orr_place place);
const orr_formula *orr_compile_formula(orr_compiler *compiler, const orr_context *context,
                                       const orr_spec *text);

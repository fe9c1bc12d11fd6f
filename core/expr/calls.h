/* The calls that draw, or read a table. */
#pragma once

#include "core/expr/tree.h"

/* functions.c */

orr_ref orr_call_complain_unknown(orr_call *call, const char *noun, const char *name);

/* draws.c */

orr_ref orr_call_draw(orr_call *call, const orr_distribution *distribution, const orr_ref *args,
                      unsigned count);
orr_ref orr_call_truncated(orr_call *call);

/* tables.c */

static inline const orr_table *orr_scope_table(const orr_expr_scope *scope, const char *name) {
    return scope->table ? scope->table(scope->data, name) : NULL;
}

orr_ref orr_call_look_up(orr_call *call, const orr_table *table);
orr_ref orr_call_empirical(orr_call *call);
orr_ref orr_call_arrivals(orr_call *call);

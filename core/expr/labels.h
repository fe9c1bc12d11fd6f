/* What a scope needs in order to keep labels with their sets. */
#pragma once

#include "core/expr/parse.h"

/* A scope makes a label its own rival if a value that could be meant as a subscript has its name. */
static inline bool orr_label_is_contested(const orr_label *label) {
    return label->rival == label->set;
}

/* If children `c` are counted by a set, a scope finds `c` followed by this as that set's first label. */
#define ORR_FIRST_INDEX "[0].index"

/* The arguments of a function: their names, and for each the set that it is a label of, or NULL. */
typedef struct {
    const char *const *names;
    const orr_set **sets;
    unsigned count;
} orr_argument_sets;

/* As orr_call_argument(). `set` becomes the set that the argument is a label or an index of, or NULL. */
orr_ref orr_call_argument_and_set(orr_call *call, unsigned position, const orr_set **set);
/* As orr_expr_translate(), for a body whose arguments may be labels. */
orr_ref orr_expr_translate_body(orr_expr *expr, const orr_expr_scope *scope, const orr_call *caller,
                                orr_argument_sets arguments, GError **error);

/* Text to IR. docs/expressions.md gives the language. */
#pragma once

#include "core/ir/ir.h"

/* What a name means, or ORR_NO_REF. It is also asked about readings that are then dropped (`a-b` may
 * be one name or two), so it must not report errors. Elements of arrays come as `reactor[2].temp`. */
typedef orr_ref (*orr_resolver)(void *data, const char *name);

/* What an expression may use. Every callback is optional. */
typedef struct {
    orr_ir *ir;
    void *data;
    orr_resolver resolve; /* asked first, so a declared name hides `pi`; it supplies `time` too */
    /* Offers every name in sight, after an unknown one. The candidates must outlive the parse. */
    void (*offer)(void *data, orr_nearest *nearest);
    /* The stream of the next draw, called for each in written order. Without it, a draw is an error. */
    uint32_t (*stream)(void *data);
    const orr_table *(*table)(void *data, const char *name);
    /* Reads `head[index]tail` for an index that changes. Without it, that is a choice among all elements. */
    orr_ref (*element)(void *data, const char *head, orr_ref index, const char *tail);
} orr_expr_scope;

/* A real or a bool, or ORR_NO_REF after adding to `error`. `place` is that of the first character. */
orr_ref orr_expr_parse(const orr_expr_scope *scope, const char *text, orr_place place, GError **error);

/* Parses one name with any indices, such as `reactor[i + 1].pit`. The indices are read in `scope`, and
 * the name in `targets`, whose resolver numbers the things that it knows with constants. The result is
 * such a constant, or a choice among them. `noun` says what is wanted, for the error. */
orr_ref orr_expr_parse_target(const orr_expr_scope *scope, const orr_expr_scope *targets, const char *noun,
                              const char *text, orr_place place, GError **error);

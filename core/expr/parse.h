/* Text to IR. docs/expressions.md gives the language. Text is read into a tree of terms once, and the tree is
 * translated for each element of an array and for each call of a function. */
#pragma once

#include "core/ir/ir.h"
#include "core/sets.h"

/* A call that is being translated. */
typedef struct {
    const char *name;
    unsigned count; /* of its arguments */
    orr_ref guard;  /* It is evaluated only where this holds. */
    struct orr_translator *translator;
    const struct orr_term *term, *last; /* `last` is the argument at `last_position`. */
    unsigned last_position;
} orr_call;

typedef struct {
    const orr_set *set;
    const orr_set *rival; /* another set in sight, in which it has another position; or NULL */
    uint32_t position;
    bool outranks; /* A value that flows has its name too, and so cannot be meant as a subscript. */
} orr_label;

/* What a name means, or ORR_NO_REF. It must not report errors. Subscripts come as numbers, as in
 * `reactor[2].temp`. */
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
    /* Whether it has a name, asked about readings that may be dropped: `a-b` may be one name or two. Without
     * it, `resolve` is asked. */
    bool (*knows)(void *data, const char *name);
    /* Its own functions, which hide the others. */
    bool (*can_call)(void *data, const char *name);
    orr_ref (*call)(void *data, orr_call *call);
    /* Its arrays, and one element by its number. */
    const orr_dimensions *(*array)(void *data, const char *name);
    orr_ref (*member)(void *data, const orr_dimensions *array, uint32_t element);
    /* Finds `sugar` or `comp.sugar`. */
    bool (*label)(void *data, const char *name, orr_label *label);
    /* Is told of each long reduction that has one value for all of `over`, and is translated only once. */
    void (*share)(void *data, orr_ref value, orr_place place);
    const orr_dimensions *over; /* If not NULL, the expression is that of this array's `position`. */
    uint32_t position;
    /* Counts the terms that are translated. Past ORR_MAX_TERMS translating fails, and the owner says why. */
    size_t *terms;
} orr_expr_scope;

/* A real or a bool, or ORR_NO_REF after adding to `error`. `place` is that of the first character. */
orr_ref orr_expr_parse(const orr_expr_scope *scope, const char *text, orr_place place, GError **error);

/* Parses one name with any indices, such as `reactor[i + 1].pit`. The indices are read in `scope`, and
 * the name in `targets`, whose resolver numbers the things that it knows with constants. The result is
 * such a constant, or a choice among them. `noun` says what is wanted, for the error. */
orr_ref orr_expr_parse_target(const orr_expr_scope *scope, const orr_expr_scope *targets, const char *noun,
                              const char *text, orr_place place, GError **error);

/* The two halves of orr_expr_parse(). The text must outlive the tree, and the scopes that it is translated in
 * must have the same names as the one that it was read in. */
typedef struct orr_expr orr_expr;

orr_expr *orr_expr_read(const orr_expr_scope *scope, const char *text, orr_place place);
/* `caller` is the call whose function has this as its body, or NULL. */
orr_ref orr_expr_translate(orr_expr *expr, const orr_expr_scope *scope, const orr_call *caller,
                           GError **error);
size_t orr_expr_size(const orr_expr *expr); /* its terms */
void orr_expr_free(orr_expr *expr);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_expr, orr_expr_free)

/* For a scope's own functions. */

/* Translates an argument. Ask for each once and in order, since that numbers its draws. */
orr_ref orr_call_argument(orr_call *call, unsigned position);
/* The same, for a position in a set, which may be NULL. A label is found in that set by its name. */
orr_ref orr_call_argument_in(orr_call *call, unsigned position, const orr_set *set);
/* An argument that is a name, with its subscripts worked out; otherwise NULL. Use g_free(). */
char *orr_call_spelling(orr_call *call, unsigned position);
orr_place orr_call_place(const orr_call *call);
/* Adds a problem at the call, and returns ORR_NO_REF. */
orr_ref orr_call_fail(orr_call *call, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Whether it has `arity` arguments, or any at all if that is 0. If not, it adds a problem. */
bool orr_call_takes(orr_call *call, const char *parameters, unsigned arity);
/* What the call gives if the scope has no function of its name. */
orr_ref orr_call_builtin(orr_call *call);

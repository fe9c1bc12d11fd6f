/* An expression as a tree of terms, and what the files that translate it to IR share. */
#pragma once

#include "core/arena.h"
#include "core/expr/labels.h"

typedef enum {
    ORR_TERM_BROKEN, /* Its problem is known already. */
    ORR_TERM_NUMBER,
    ORR_TERM_NAME, /* Its parts are its subscripts. */
    ORR_TERM_STAR, /* the subscript [*] */
    ORR_TERM_CALL,
    ORR_TERM_PREFIX,
    ORR_TERM_CHAIN, /* Its parts are joined from left to right. */
} orr_term_kind;

/* What a reduction was translated to, if it `is_known`. */
typedef struct {
    bool is_known, uses_guard;
    orr_ref guard, value;
} orr_reduced;

typedef struct orr_term {
    orr_term_kind kind;
    unsigned count; /* of its parts */
    struct orr_term *first, *next;
    const char *at; /* in the text */
    /* A name or a callee as it is written, but for the subscripts and what follows them. */
    const char *name;
    const char *tail; /* What follows a subscript, up to the next one or the end of the name. */
    double value;
    orr_op prefix;
    orr_op joiner; /* In a chain, this joins it to what comes before; if `swapped`, as the left operand. */
    bool swapped;
    bool own;                    /* It calls a function of the scope's. */
    const orr_dimensions *array; /* A name is known to be one element of this. */
    orr_reduced common; /* A reduction has this for every element of the array that it is written in. */
} orr_term;

#define ORR_EACH_PART(part, term) for (orr_term *part = (term)->first; part; part = part->next)

struct orr_expr {
    const char *text;
    orr_place place;
    orr_arena arena;
    orr_term *root;
    size_t size;
    GError *slips; /* the problems of its grammar */
};

typedef struct orr_reduction orr_reduction;

typedef struct orr_translator {
    const orr_expr_scope *scope;
    orr_ir *ir;
    const orr_expr *expr;
    GError **error;
    orr_ref guard; /* where the part being translated is evaluated */
    unsigned depth;
    orr_reduction *reduction; /* the innermost that is open, or NULL */
    bool failed;
    bool uses_guard; /* Something that was translated would differ under another guard. */
    bool repeats;    /* It is in a reduction that is being written out again, for another guard. */
    orr_argument_sets arguments;
} orr_translator;

/* parse.c */

orr_place orr_expr_place(const orr_expr *expr, const char *at);
/* As orr_expr_read(), for text that is one name. */
orr_expr *orr_expr_read_name(const orr_expr_scope *scope, const char *text, orr_place place);

/* words.c */

bool orr_is_name_byte(char byte);
/* How much of a name comes before its first hyphen. */
size_t orr_first_piece_length(const char *name);

/* translate.c */

orr_ref orr_translate(orr_translator *self, orr_term *term);
/* Counts work towards ORR_MAX_TERMS. False, with no problem added, once that is passed. */
bool orr_translator_spend(orr_translator *self, size_t terms);
/* Adds a problem at a term; translating goes on. Returns ORR_NO_REF. */
orr_ref orr_translator_complain(orr_translator *self, const orr_term *term, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Whether the part being translated is in a branch that is never taken. */
bool orr_translator_is_idle(const orr_translator *self);
/* The guard, for a node that depends on it. */
orr_ref orr_translator_use_guard(orr_translator *self);
/* Translates every argument, each under the condition on which it counts. Use g_free(). */
orr_ref *orr_call_arguments(orr_call *call);

/* names.c */

bool orr_scope_knows(const orr_expr_scope *scope, const char *name);
/* A name with no subscripts. `set` comes as the set whose labels are likeliest, and leaves as the set that
 * the name is a label or an index of. Either may be NULL. */
orr_ref orr_translate_word(orr_translator *self, const orr_term *term, const orr_set **set);
/* The current element of an array that is named with no subscripts. If the name is no array's, it gives
 * ORR_NO_REF and adds no problem. */
orr_ref orr_translate_whole(orr_translator *self, const orr_term *term, const orr_expr_scope *names,
                            const char *name, bool *is_array);
/* The position in `set` of the label that `value` is in `own`. If there is none, it is -1 unless `needed`. */
orr_ref orr_convert_label(orr_translator *self, const orr_term *term, orr_ref value, const orr_set *own,
                          const orr_set *set, bool needed);
/* A position in `set`, which may be NULL. */
orr_ref orr_translate_position(orr_translator *self, orr_term *term, const orr_set *set);
orr_ref orr_complain_of_name(orr_translator *self, const orr_term *term, const orr_expr_scope *names,
                             const char *noun, const char *name);

/* subscripts.c */

/* A name with any subscripts, which `names` resolves. */
orr_ref orr_translate_name(orr_translator *self, orr_term *term, const orr_expr_scope *names,
                           const char *noun);
/* A name with its subscripts as numbers, or NULL if they are not constants. Use g_free(). */
char *orr_spell_name(orr_translator *self, orr_term *term);

/* reductions.c */

typedef enum {
    ORR_REDUCE_SUM,
    ORR_REDUCE_MEAN,
    ORR_REDUCE_MIN,
    ORR_REDUCE_MAX,
    ORR_REDUCE_ARGMIN,
    ORR_REDUCE_ARGMAX,
} orr_reducer;

/* Reduces the arguments, or a lone argument over its [*]. */
orr_ref orr_translate_reduction(orr_call *call, orr_reducer reducer);
/* Whether the [*] of that number in a name stands at its first element. */
bool orr_star_is_fresh(const orr_translator *self, unsigned number);
/* The position that it stands for. `set` is what it runs over; it may be NULL unless the star is fresh. */
orr_ref orr_translate_star(orr_translator *self, const orr_term *term, unsigned number, const orr_set *set);

/* functions.c */

bool orr_scope_can_call(const orr_expr_scope *scope, const char *name);

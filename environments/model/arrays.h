/* Declarations with `over`. Each element is a symbol of its own, and they share the declaration's text. */
#pragma once

#include "environments/model/compiler.h"

#include <orrery/limits.h>

typedef struct orr_symbol_array {
    orr_dimensions dimensions; /* It comes first, so that it can be cast to its array. */
    /* It has the array's name. That of tallies is a tally, and any other is an ORR_SYMBOL_ARRAY. */
    orr_symbol *head;
    /* One is NULL if something else has its name, such as the source that drives one element of a port. */
    orr_symbol **elements;
    GHashTable *trees;      /* It maps the text of each expression of the elements to its orr_expr. */
    GHashTable *reductions; /* It maps the value of each that they share to its hidden equation. */
} orr_symbol_array;

/* Declares an entry of a section, and gives its symbol or its array's head. NULL after a problem, and for an
 * entry such as `C[salt]` that only changes an element of its neighbour. */
orr_symbol *orr_declare_entry(orr_compiler *compiler, uint32_t scope, const char *name, orr_symbol_kind kind,
                              const orr_spec *spec);
/* What that gave. */
orr_symbol *orr_find_entry(const orr_compiler *compiler, uint32_t scope, const char *name,
                           const orr_spec *spec);
/* Declares the parameters of every scope. Arrays come last, since their sizes may read the others. */
void orr_declare_parameters(orr_compiler *compiler);
void orr_refuse_elements(orr_compiler *compiler, const orr_spec *cause);

/* Visits the symbol of an entry, or each of its elements, with the head of tallies first. Meanwhile
 * expressions are compiled with that element's indices, so the loop must run to its end. */
#define ORR_EACH_ELEMENT(symbol, compiler, entry)                                                            \
    for (orr_symbol *symbol = orr_first_element(compiler, entry); symbol;                                    \
         symbol = orr_next_element(compiler, symbol))
orr_symbol *orr_first_element(orr_compiler *compiler, orr_symbol *entry);
orr_symbol *orr_next_element(orr_compiler *compiler, const orr_symbol *symbol);

/* elements.c */

/* Reads the subscripts at `*at`, which are labels or numbers, and moves past them. False if they name no
 * element, and then `*problem` says why, unless `problem` is NULL. */
bool orr_read_subscripts(const orr_dimensions *array, const char **at, uint32_t *element, char **problem);
/* What `name` stands for if an array is on its way, however the subscripts are spelt; or NULL. */
orr_symbol *orr_model_find_element(const orr_model *model, uint32_t scope, const char *name, unsigned depth);
/* The names that a pattern such as `cell[*].C[*]`, or an array's own name, stands for. Any other name stands
 * for itself, as does a pattern that matches nothing. The array owns them. */
GPtrArray *orr_model_spell_out(const orr_model *model, uint32_t scope, const char *pattern);
/* The entry under `labels` for a full name. An element without one has its array's. */
const orr_spec *orr_model_label(const orr_model *model, const char *full_name);

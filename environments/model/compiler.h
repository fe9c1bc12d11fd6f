/* The state of one compilation. Each part adds its problems to `compiler->error` and goes on. */
#pragma once

#include "environments/model/model.h"

typedef struct orr_compiler {
    orr_model *model;
    GError **error;             /* never NULL */
    uint32_t depth;             /* How many parameters and equations are being defined through each other. */
    const orr_symbol *defining; /* It is the innermost of those. */
    orr_symbol *postponed;      /* It lay too deep, so those are given up and tried again after it. */
    const orr_symbol *element;  /* Expressions are compiled with the indices of this element of an array. */
    GHashTable *singles;        /* By an array's full name, the entries that are named like its elements. */
    size_t elements;            /* This counts those of all arrays. */
    const orr_spec *drawer;     /* the process or intervention that is being compiled */
    size_t written_out, terms, bins; /* These count towards their limits. */
    orr_ref parsed;                  /* the length of the IR after the last expression */
} orr_compiler;

#define orr_compiler_has_room(compiler, bytes)                                                               \
    orr_memory_require(bytes, "to compile the model", (compiler)->error)

/* The prototype's environment for a scope. */
orr_env *orr_compiler_env(const orr_compiler *compiler, uint32_t scope);

/* Adds a problem at a node's place, and returns false. */
#define orr_reject(compiler, spec, ...)                                                                      \
    orr_error_add((compiler)->error, ORR_ERROR_SCENARIO, orr_spec_place(spec), __VA_ARGS__)

/* Declaring. */

void orr_declare_alias(orr_compiler *compiler, uint32_t scope, const orr_spec *alias);
/* Reports the aliases that lead nowhere or hide something. */
void orr_check_aliases(orr_compiler *compiler);
/* orr_model_find() for a node's text, with a problem if it finds none of those kinds. */
orr_symbol *orr_compiler_find(orr_compiler *compiler, uint32_t scope, const char *name, orr_place place,
                              unsigned kinds);

/* Adds `name` to `scope`, with no index or cell. NULL, after adding a problem, if the name is taken. */
orr_symbol *orr_declare(orr_compiler *compiler, uint32_t scope, const char *name, orr_symbol_kind kind,
                        const orr_spec *spec);
/* The same for one that the compiler makes up, and that is not recorded. */
orr_symbol *orr_declare_hidden(orr_compiler *compiler, uint32_t scope, const char *name, orr_symbol_kind kind,
                               orr_place place);
/* Makes the symbol readable, as that cell of the prototype's timeline. */
void orr_symbol_bind(orr_compiler *compiler, orr_symbol *symbol, uint32_t cell);
/* The full name of `name` in `scope`, which the model owns. */
const char *orr_full_name(orr_compiler *compiler, uint32_t scope, const char *name);
/* Turns a failure of the prototype into a problem at `spec`. */
void orr_compiler_collect(orr_compiler *compiler, const orr_spec *spec);

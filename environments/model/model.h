/* A compiled model, and the compiler that makes it from a plain description.
 *
 * Compiling has two passes over the scopes (the environments of the description). The first declares
 * every name; the second compiles whatever may refer to one. Each part adds its problems to
 * `compiler->error` and goes on. */
#pragma once

#include "core/expr/parse.h"
#include "core/ir/program.h"
#include "core/memory.h"
#include "core/state.h"
#include <orrery/env.h>
#include <orrery/variable.h>

typedef struct orr_run orr_run;
typedef struct orr_compiler orr_compiler;

#define ORR_NO_INDEX UINT32_MAX

typedef enum {
    ORR_SYMBOL_PARAMETER,
    ORR_SYMBOL_VARIABLE,
    ORR_SYMBOL_READING, /* R.busy, S.size, a tally's count: readable, and kept by the timeline */
    ORR_SYMBOL_TALLY,
    ORR_SYMBOL_SIGNAL,
    ORR_SYMBOL_SETTING, /* `operator.parameter` */
    ORR_SYMBOL_CONTINUOUS,
    ORR_SYMBOL_EQUATION,
    ORR_SYMBOL_RESOURCE,
    ORR_SYMBOL_STORE,
    ORR_SYMBOL_TANK,
    ORR_SYMBOL_RENDEZVOUS,
    ORR_SYMBOL_EVENT,
    ORR_SYMBOL_PROCESS,
    ORR_SYMBOL_TABLE,
    ORR_SYMBOL_KINDS,
} orr_symbol_kind;

#define ORR_KIND(name) (1U << ORR_SYMBOL_##name)
/* What `set`, a ramp or an intervention can change; of signals, only a schedule. */
#define ORR_ASSIGNABLE (ORR_KIND(VARIABLE) | ORR_KIND(CONTINUOUS) | ORR_KIND(SIGNAL) | ORR_KIND(SETTING))

enum { ORR_HEAVY = 64 }; /* the weight from which an equation is worth sharing */

/* How large an equation or a rate is when written out: see continuous/families.c. */
typedef struct {
    struct orr_symbol *base; /* the heaviest equation that it reads, if that is heavy */
    uint32_t weight;         /* the names that it reads, plus the weight of the heaviest */
    uint32_t width;          /* the most names in any one of those expressions */
    uint32_t readers;        /* of which it is the base */
} orr_bulk;

typedef struct orr_symbol {
    const char *name; /* in full */
    orr_symbol_kind kind;
    uint32_t number; /* its place in model->symbols */
    uint32_t scope;
    uint32_t index;       /* what its own part calls it: the timeline's resource, the graph's signal... */
    uint32_t cell;        /* or ORR_NO_INDEX */
    const orr_spec *spec; /* its declaration */
    orr_ref value;        /* use orr_symbol_value() */
    struct orr_family *family;  /* of an equation, or of a continuous variable with a base */
    struct orr_symbol *setting; /* of a schedule: what assigning to it sets */
    uint32_t weighed;           /* the cell that orr_outputs_weigh() gave it, or 0 */
    bool defining, recorded;
    bool implied; /* a tally that only a step declares, and that children do not share */
    orr_bulk bulk;
} orr_symbol;

/* Of a variable, a reading, a tally, or whatever is `weighed`. */
static inline orr_variable orr_symbol_variable(const orr_symbol *symbol) {
    return (orr_variable){symbol->kind == ORR_SYMBOL_TALLY ? symbol->index : symbol->weighed ?: symbol->cell};
}

typedef struct {
    const char *name; /* in full; "" for the root */
    uint32_t parent;  /* ORR_NO_INDEX for the root. A scope's number is its environment's index. */
    const orr_spec *spec;
    double dt;
} orr_model_scope;

/* An expression ready to evaluate in a run: see orr_formula_value(). */
typedef struct orr_formula {
    const orr_program *program;
    const uint32_t
        *pulls; /* the cells of signals and continuous variables that it reads, then of variables */
    uint32_t pull_count, variable_count;
    orr_place place;
    orr_ref value; /* in the model's IR */
} orr_formula;

typedef struct {
    const char *name; /* in full */
    uint32_t scope;
    const orr_spec *target;
} orr_alias;

typedef struct {
    void *thing;
    GDestroyNotify destroy;
} orr_owned;

/* The key of each run: from a list, or a formula of its number. With neither, the default. */
typedef struct {
    ORR_ARRAY(double) listed;
    const orr_formula *formula;
} orr_key_plan;

typedef struct orr_plant_part orr_plant_part;

struct orr_model {
    gatomicrefcount references;
    orr_spec *source, *description;
    orr_model_facts facts;
    double runs;    /* 0 if it does not say */
    double burn_in; /* its length, or 0 */
    bool scatters;  /* random sources start from their stationary distributions */
    orr_key_plan noise_keys, parameter_keys;
    double warmup; /* 0 for none, and for `auto` */
    /* Holds every expression. Its loads are cells (ORR_SPACE_CELL; cell 0 is the time) and a process's
     * locals (ORR_SPACE_LOCAL). Parameters that are not drawn are constants; equations are written out. */
    orr_ir *ir;
    orr_program_cache program_cache; /* what a run reads as it goes: symbols, formulas, steps, right-hand
                                        sides and their programs */
    ORR_ARRAY(orr_model_scope) scopes;
    ORR_ARRAY(orr_symbol *) symbols;
    GStringChunk *names;
    GHashTable *aliases;             /* full name -> orr_alias */
    GHashTable *labels;              /* full name -> the map with its unit, note, role... */
    GHashTable *arrays;              /* those that steps index, private to formula.c */
    GHashTable *by_name;             /* full name -> orr_symbol */
    ORR_ARRAY(orr_symbol *) by_cell; /* NULL for the time */
    orr_run *prototype;              /* what every run is copied from */
    orr_plant_part *plant;           /* NULL without operators */
    struct orr_continuous_model *continuous;
    struct orr_steady *steady;        /* NULL unless the start is steady and there is something to settle */
    struct orr_coarse *coarse;        /* NULL without `init.coarse.model` */
    struct orr_agenda *agenda;        /* what a run begins with */
    struct orr_outputs *outputs;      /* what it records */
    ORR_ARRAY(struct orr_test) tests; /* conditions */
    ORR_ARRAY(orr_table *) tables;
    ORR_ARRAY(orr_owned) owned;
};

/* Frees `thing` with the model, in reverse order; returns it. */
void *orr_model_own(orr_model *model, void *thing, GDestroyNotify destroy);

/* Zeroed memory that lasts as long as the model. */
#define orr_model_take(model, type, count) orr_arena_new(&(model)->program_cache.arena, type, count)

/* Looks in `scope`, then in its ancestors. */
orr_symbol *orr_model_find(const orr_model *model, uint32_t scope, const char *name);
/* False, after adding a problem of that code, if `name` leads through a read-only alias. */
bool orr_model_may_change(const orr_model *model, uint32_t scope, const char *name, orr_error_code code,
                          orr_place place, GError **error);
/* The scope that it is found from, which for an alias is not the symbol's own; or ORR_NO_INDEX. */
uint32_t orr_model_home(const orr_model *model, uint32_t scope, const char *name);
/* Whether `name` is an alias that leads nowhere, which orr_check_aliases() reports. */
bool orr_model_is_broken_alias(const orr_model *model, uint32_t scope, const char *name);

struct orr_compiler {
    orr_model *model;
    GError **error;             /* never NULL */
    uint32_t depth;             /* of parameters and equations that are being defined through each other */
    const orr_symbol *defining; /* the innermost of them */
    orr_symbol *postponed;      /* one that lay too deep: they are given up, and tried again after it */
    size_t written_out, bins;   /* so far, for their limits */
    orr_ref parsed;             /* the length of the IR after the last expression */
};

/* Where an expression stands. */
typedef struct {
    uint32_t scope;
    const char *const *locals; /* their names, in the order of ORR_SPACE_LOCAL */
    size_t local_count;
    /* Names the streams of its draws within the scope, as "customer.3.wait" would; the draws of one
     * expression are numbered after it. Without it, a draw is an error. With it, a formula or a target can
     * only be evaluated: it may hold an ORR_OP_FETCH. */
    const char *site;
    orr_symbol *owner; /* the equation, or the variable whose rate this is; it is given its bulk */
} orr_context;

/* Compiles `model->description` into the rest of a new model. */
void orr_compile_model(orr_compiler *compiler);

#define orr_compiler_has_room(compiler, bytes)                                                               \
    orr_memory_require(bytes, "to compile the model", (compiler)->error)

/* The prototype's environment for a scope. */
orr_env *orr_compiler_env(const orr_compiler *compiler, uint32_t scope);

static inline const orr_spec *orr_scope_key(const orr_model *model, uint32_t scope, const char *key) {
    return orr_spec_get(model->scopes.at[scope].spec, key);
}

/* Each child of a map or a list, or a text node itself. */
#define ORR_EACH_LISTED(item, spec)                                                                          \
    for (const orr_spec *item##_all = (spec),                                                                \
                        *item = orr_spec_text(item##_all) ? item##_all : orr_spec_item(item##_all, 0);       \
         item; item = item == item##_all ? NULL : orr_spec_next(item))

static inline bool orr_spec_says(const orr_spec *map, const char *key, const char *text) {
    return g_strcmp0(orr_spec_text(orr_spec_get(map, key)), text) == 0;
}

/* Adds a problem at a node's place, and returns false. */
#define orr_reject(compiler, spec, ...)                                                                      \
    orr_error_add((compiler)->error, ORR_ERROR_SCENARIO, orr_spec_place(spec), __VA_ARGS__)

/* Declaring. */

/* "a variable", for messages; without the article from the first space on. */
const char *orr_symbol_noun(orr_symbol_kind kind);
void orr_declare_alias(orr_compiler *compiler, uint32_t scope, const orr_spec *alias);
/* Reports the aliases that lead nowhere or hide something. */
void orr_check_aliases(orr_compiler *compiler);
/* Offers the names of those kinds that can be seen from `scope`. */
void orr_offer_names(const orr_model *model, uint32_t scope, unsigned kinds, orr_nearest *nearest);
/* orr_model_find() for a node's text, with a problem if it finds none of those kinds. */
orr_symbol *orr_compiler_find(orr_compiler *compiler, uint32_t scope, const char *name, orr_place place,
                              unsigned kinds);

/* Adds `name` to `scope`, with no index or cell. NULL, after adding a problem, if the name is taken. */
orr_symbol *orr_declare(orr_compiler *compiler, uint32_t scope, const char *name, orr_symbol_kind kind,
                        const orr_spec *spec);
/* Makes the symbol readable, as that cell of the prototype's timeline. */
void orr_symbol_bind(orr_compiler *compiler, orr_symbol *symbol, uint32_t cell);
/* The full name of `name` in `scope`, which the model owns. */
const char *orr_full_name(orr_compiler *compiler, uint32_t scope, const char *name);
/* The reverse. */
const char *orr_short_name(const orr_model *model, uint32_t scope, const char *full_name);
#define orr_symbol_short_name(model, symbol) orr_short_name(model, (symbol)->scope, (symbol)->name)
/* Turns a failure of the prototype into a problem at `spec`. */
void orr_compiler_collect(orr_compiler *compiler, const orr_spec *spec);
/* Declares the tally that a step names, in `scope` or in the environment that the name reaches, unless it
 * is there already or an ancestor lists it. */
void orr_declare_tally(orr_compiler *compiler, uint32_t scope, const char *name, const orr_spec *spec);

/* Compiling. Each call takes a text node; after a problem it gives ORR_NO_REF, NULL or false, and given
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
/* The symbol whose cell a node loads; NULL for the time, and for any other node. */
const orr_symbol *orr_loaded_symbol(const orr_model *model, const orr_node *node);
/* A value that is fixed for a run: it may draw, at a site named by `site` in the scope, and read parameters.
 */
const orr_formula *orr_compile_fixed(orr_compiler *compiler, uint32_t scope, const char *site,
                                     const orr_spec *text);

/* Counts the operands under some values towards their limit. */
bool orr_compiler_charge(orr_compiler *compiler, const orr_ref *values, size_t count, orr_place place);

/* The model owns the result. */
const orr_formula *orr_formula_of_all(orr_compiler *compiler, const orr_ref *values, size_t count,
                                      orr_place place);
const orr_formula *orr_formula_new(orr_compiler *compiler, orr_ref value, orr_place place);
const orr_formula *orr_compile_formula(orr_compiler *compiler, const orr_context *context,
                                       const orr_spec *text);

/* A condition, for orr_run_until(): its number in model->tests, or ORR_NO_INDEX. */
uint32_t orr_compile_condition(orr_compiler *compiler, const orr_context *context, const orr_spec *text);
/* The same from IR; `text` is only for messages. */
uint32_t orr_condition_new(orr_compiler *compiler, orr_ref truth, const orr_spec *text);

/* The named things of a model, and how a name is found from a scope. */
#pragma once

#include "core/ir/ir.h"
#include "environments/names/namespace.h"
#include <orrery/env.h>
#include <orrery/variable.h>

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
    ORR_SYMBOL_RESULT,
    ORR_SYMBOL_ARRAY, /* the name of a declaration with `over` */
    ORR_SYMBOL_KINDS,
} orr_symbol_kind;

#define ORR_KIND(name) (1U << ORR_SYMBOL_##name)
/* What `set`, a ramp or an intervention can change; of signals, only a schedule. */
#define ORR_ASSIGNABLE (ORR_KIND(VARIABLE) | ORR_KIND(CONTINUOUS) | ORR_KIND(SIGNAL) | ORR_KIND(SETTING))

enum { ORR_HEAVY = 32 }; /* the weight from which an equation is worth sharing */

/* How large an equation or a rate is when written out: see continuous/families.c. */
typedef struct {
    struct orr_symbol *base; /* the heaviest equation that it reads, if that is heavy */
    uint32_t weight;         /* the names that it reads, plus the weight of the heaviest */
    uint32_t width;          /* the most names in any one of those expressions */
    uint32_t readers;        /* How many have it as their base. */
} orr_bulk;

typedef struct orr_symbol {
    const char *name; /* in full */
    orr_symbol_kind kind;
    uint32_t number; /* its place in model->symbols */
    uint32_t scope;
    /* Its number as a resource of the timeline, a signal of the graph, and so on. */
    uint32_t index;
    uint32_t cell;                       /* It is ORR_NO_INDEX if the symbol has no cell. */
    const orr_spec *spec;                /* its declaration */
    orr_ref value;                       /* Read it through orr_symbol_value(). */
    struct orr_family *family;           /* Equations have one, and continuous variables with a base. */
    struct orr_symbol *setting;          /* Assigning to a schedule sets this parameter. */
    uint32_t weighed;                    /* the cell that orr_outputs_weigh() gave it, or 0 */
    uint32_t position;                   /* among the elements of its array */
    struct orr_symbol_array *of, *array; /* It is an element of the first, or the head of the second. */
    bool defining, recorded;
    bool implied; /* a tally that only a step declares, and that children do not share */
    orr_bulk bulk;
    orr_name_binding binding;
} orr_symbol;

/* Of a variable, a reading, a tally, or whatever is `weighed`. */
static inline orr_variable orr_symbol_variable(const orr_symbol *symbol) {
    return (orr_variable){symbol->kind == ORR_SYMBOL_TALLY ? symbol->index : symbol->weighed ?: symbol->cell};
}

/* The symbol that has this full name, or NULL. It follows no alias. */
orr_symbol *orr_model_symbol_named(const orr_model *model, const char *full_name);
/* Looks in `scope`, then in its ancestors. */
orr_symbol *orr_model_find(const orr_model *model, uint32_t scope, const char *name);
/* The same, through at most `depth` aliases of arrays or their elements. */
orr_symbol *orr_model_find_within(const orr_model *model, uint32_t scope, const char *name, unsigned depth);
/* False, after adding a problem of that code, if `name` leads through a read-only alias. */
bool orr_model_may_change(const orr_model *model, uint32_t scope, const char *name, orr_error_code code,
                          orr_place place, GError **error);
/* The namespace that it is found from, which for an alias is not the symbol's own; or NULL. */
const orr_namespace *orr_model_home(const orr_model *model, uint32_t scope, const char *name);
/* Whether `name` is an alias that leads nowhere, or lies in an array that could not be declared. */
bool orr_model_is_broken(const orr_model *model, uint32_t scope, const char *name);

/* "a variable", for messages; without the article from the first space on. */
const char *orr_symbol_noun(orr_symbol_kind kind);

/* The full names of all aliases, in no order. Free the array alone. */
GPtrArray *orr_model_aliases(const orr_model *model);
/* Offers the names of those kinds that can be seen from `scope`. */
void orr_offer_names(const orr_model *model, uint32_t scope, unsigned kinds, orr_nearest *nearest);

/* A full name without the prefix of `scope`. */
const char *orr_short_name(const orr_model *model, uint32_t scope, const char *full_name);
#define orr_symbol_short_name(model, symbol) orr_short_name(model, (symbol)->scope, (symbol)->name)

/* The symbol whose cell a node loads; NULL for the time, and for any other node. */
const orr_symbol *orr_loaded_symbol(const orr_model *model, const orr_node *node);

/* A compiled model, which never changes and which threads share. passes/ makes it from a description. */
#pragma once

#include "core/expr/parse.h"
#include "core/memory.h"
#include "core/state.h"
#include "environments/model/condition.h"
#include "environments/model/symbols.h"
#include "events/timeline.h"

typedef struct {
    const char *name; /* in full; "" for the root */
    const orr_namespace *space;
    uint32_t parent; /* ORR_NO_INDEX for the root. A scope's number is its environment's index. */
    const orr_spec *spec;
    double dt;
    const struct orr_regimes *regimes; /* NULL if it has none */
} orr_model_scope;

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
    double runs;    /* It is 0 if the description does not say. */
    double burn_in; /* It is the length of the burn-in, or 0. */
    bool scatters;  /* random sources start from their stationary distributions */
    orr_key_plan noise_keys, parameter_keys;
    /* The orr_random streams of processes and interventions that draw by the parameter key, or NULL. */
    GArray *parameter_streams;
    double redraws; /* How often a run that cannot start has its parameters drawn again. */
    double warmup;  /* It is 0 if there is none, or if it is `auto`. */
    /* Holds every expression. Its loads are cells (ORR_SPACE_CELL; cell 0 is the time) and a process's
     * locals (ORR_SPACE_LOCAL). Parameters that are not drawn are constants; equations are written out. */
    orr_ir *ir;
    orr_program_cache program_cache; /* what a run reads as it goes: symbols, formulas, steps, right-hand
                                        sides and their programs */
    ORR_ARRAY(orr_model_scope) scopes;
    ORR_ARRAY(orr_symbol *) symbols;
    GStringChunk *names;
    GHashTable *labels;              /* full name -> the map with its unit, note, role... */
    GHashTable *arrays;              /* The arrays that steps index share one orr_formula_array each. */
    GHashTable *sets, *functions;    /* Each has its own namespace, by full name. */
    GHashTable *bindings;            /* full name -> the orr_name_binding of a symbol or an alias */
    ORR_ARRAY(orr_symbol *) by_cell; /* Cell 0 is the time, and has no symbol. */
    orr_timeline *timeline;          /* The prototype: every run's timeline starts as a copy of it. */
    orr_plant_part *plant;           /* NULL without operators */
    struct orr_continuous_model *continuous;
    const struct orr_extension *extension; /* the functions that every expression has */
    struct orr_steady *steady;      /* NULL unless the start is steady and there is something to settle */
    struct orr_coarse *coarse;      /* NULL without `init.coarse.model` */
    struct orr_launch_plan *launch; /* what a run begins with */
    const struct orr_stepwise_plan *stepwise; /* or NULL */
    struct orr_outputs *outputs;              /* what it records */
    struct orr_records *records;
    /* Where sweep points share the model, each swept name has the cell that a run gets its value in, or 0. */
    const uint32_t *swept_cells;
    uint32_t swept_count;
    struct orr_checks *checks;        /* NULL without `expect` */
    ORR_ARRAY(struct orr_test) tests; /* conditions */
    ORR_ARRAY(orr_table *) tables;
    ORR_ARRAY(orr_owned) owned;
};

/* A model with nothing compiled yet. It takes `source`. */
orr_model *orr_model_new_empty(orr_spec *source);

/* Frees `thing` with the model, in reverse order; returns it. */
void *orr_model_own(orr_model *model, void *thing, GDestroyNotify destroy);

/* Zeroed memory that lasts as long as the model. */
#define orr_model_take(model, type, count) orr_arena_new(&(model)->program_cache.arena, type, count)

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

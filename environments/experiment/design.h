/* The design of an experiment says what it is to run: its keys, read and checked, and the model of each sweep
 * point. */
#pragma once

#include "environments/experiment/domain.h"
#include "environments/model/catalog.h"
#include "environments/scenario/sweep.h"
#include <orrery/experiment.h>

enum { ORR_BLOCK_RUNS = 1024 };

/* The names of all points together. */
typedef struct {
    GPtrArray *list;
    GHashTable *index; /* name -> its place + 1 */
} orr_name_union;

typedef ORR_ARRAY(double) orr_numbers;

/* An entry of a point's `statistics`. */
typedef struct {
    const orr_symbol *symbol;
    bool binned; /* it gives a histogram's bins */
    orr_numbers probabilities;
} orr_detail_request;

typedef struct {
    orr_model *model;
    uint32_t leader;    /* This is the first point that has the model. It owns what the others point to. */
    uint32_t alike_end; /* The points from this one up to there have the same model. */
    uint64_t seed;
    double warmup; /* NaN for `auto` */
    uint32_t batches;
    uint32_t first_request, request_count;
    const orr_spec *endless;            /* what moves for ever, in a model that has no way to end; or NULL */
    orr_domain_check *domain_check;     /* or NULL */
    uint32_t *series, *results, *drawn; /* for each of the model's own names, its place in the union */
    const orr_record_map **records;     /* the same for its records */
} orr_sweep_point;

typedef struct {
    size_t result;
    orr_statistic statistic;
} orr_goal;

typedef struct {
    orr_experiment_facts facts;
    orr_model *model;       /* as it was given */
    orr_model *first_model; /* of the first point, with its values built in */
    orr_sweep sweep;
    orr_spec *unswept; /* the source without its sweep, which each point copies */
    orr_sweep_point *points;
    orr_name_union series, results, drawn;
    orr_catalog records;
    ORR_ARRAY(orr_detail_request) requests;
    GHashTable *request_index;
    bool finds_warmup;
    /* `precision`: each goal's half-width must come within either bound. */
    ORR_ARRAY(orr_goal) goals;
    double relative, absolute;
    size_t nodes; /* This counts the nodes in the models of all the points. */
} orr_design;

/* Fills an all-zero design, which must be cleared even after a failure. The lists of results and of drawn
 * parameters begin with the names given, if any, so that saved figures keep their places. */
bool orr_design_init(orr_design *design, orr_model *model, const orr_experiment_options *options,
                     const char *const *results, const char *const *drawn, GError **error);
/* Refuses each name that is set or swept, and has no effect at any point. */
bool orr_design_check_settings(const orr_design *design, GError **error);
void orr_design_clear(orr_design *design);
/* Gives the index of a name, or the length of the list if it is not there. */
size_t orr_name_union_find(const orr_name_union *names, const char *name);
/* The width of a row of the series, which is table 0, or of the record `table` - 1. */
static inline size_t orr_design_row_width(const orr_design *design, size_t table) {
    return 1 + (table ? design->facts.records[table - 1].field_count : design->facts.series_count);
}
/* Compiles a model with a point's values built in. */
orr_model *orr_design_compile_point(const orr_design *design, size_t point, GError **error);
/* Whether the keys that a design reads for each point are the same in all runs of a model. */
bool orr_design_can_read(const orr_model *model);
/* Gives the index of what a point asks of a result, or the number of requests if it asks nothing. */
size_t orr_design_request(const orr_design *design, size_t point, size_t result);

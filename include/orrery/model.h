/* A model: a description, checked and compiled. It never changes, so threads can share it. */
#pragma once

#include <orrery/spec.h>

G_BEGIN_DECLS

/* Compiles a copy of `spec`. The error lists every problem found. */
ORR_API orr_model *orr_model_new(const orr_spec *spec, GError **error);
/* The same, from a scenario file or from a scenario's text. */
ORR_API orr_model *orr_model_read(const char *path, GError **error);
ORR_API orr_model *orr_model_parse(const char *text, GError **error);
ORR_API orr_model *orr_model_ref(orr_model *model);
ORR_API void orr_model_unref(orr_model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_model, orr_model_unref)

/* The description as it was given, and as it is with templates and plans expanded. */
ORR_API const orr_spec *orr_model_source(const orr_model *model);
ORR_API const orr_spec *orr_model_description(const orr_model *model);

typedef struct {
    double duration;  /* infinite when runs end only by stopping or running dry */
    double dt;        /* the finest in the tree, or 0 without a plant */
    double row_every; /* 0 when there is a row for each instant, for want of a duration */
    uint64_t seed;
    size_t series_count; /* the columns of a row */
    const char *const *series;
    size_t result_count; /* what a run has statistics of */
    const char *const *results;
    size_t drawn_count; /* the parameters that differ between runs */
    const char *const *drawn;
} orr_model_facts;

ORR_API const orr_model_facts *orr_model_facts_of(const orr_model *model);

/* What a named value is: the ground truth beside the data. Absent text is NULL. */
typedef struct {
    const char *name;
    const char *kind; /* "parameter", "variable", "signal", "continuous", "equation", "tally"... */
    const char *unit, *note, *role, *loop;
    const char *const *causes; /* what it reads directly, ended by NULL */
    const char *level;         /* "true", "measured" or "internal" */
} orr_quantity;

/* Calls `visit` for each named value; what it is given lasts until it returns. */
ORR_API void orr_model_each_quantity(const orr_model *model, void (*visit)(const orr_quantity *, void *data),
                                     void *data);

G_END_DECLS

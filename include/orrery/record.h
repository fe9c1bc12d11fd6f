/* Records: tables of the model's own, such as a row for each patient, to which `record` steps add. Rows are
 * passed on as they are made, and never kept. An experiment gives them to its sink. */
#pragma once

#include <orrery/base.h>

G_BEGIN_DECLS

typedef struct {
    const char *name;
    size_t label_count; /* 0 for a plain number; otherwise a value is a position in `labels`, or NaN */
    const char *const *labels;
} orr_record_field;

/* A row is the time and then each field. One that its step did not give is NaN. */
typedef struct {
    const char *name; /* fit to name a file */
    size_t field_count;
    const orr_record_field *fields;
} orr_record_table;

/* The model's tables, which last as long as it does. */
ORR_API const orr_record_table *orr_model_records(const orr_model *model, size_t *count);

/* `table` is an index into those. The row lasts until this returns. It must not change the model. */
typedef void orr_record_receiver(void *data, size_t table, const double *row);
/* Sets the receiver of the tree's rows, or none. A fork has none. */
ORR_API void orr_env_set_record_receiver(orr_env *env, orr_record_receiver *receiver, void *data);

/* Adds a row, with a value for each field that the model lists for `table` under `records`. */
ORR_API void orr_env_record(orr_env *env, const char *table, const double *values, size_t count);

G_END_DECLS

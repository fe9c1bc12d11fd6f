/* The public calls on records. */
#include "environments/runtime/records.h"
#include "environments/runtime/run.h"

const orr_record_table *orr_model_records(const orr_model *model, size_t *count) {
    *count = model->records->catalog.tables.length;
    return model->records->catalog.tables.at;
}

void orr_env_set_record_receiver(orr_env *env, orr_record_receiver *receiver, void *data) {
    orr_run_of(env)->receiver = receiver;
    orr_run_of(env)->receiver_data = data;
}

void orr_env_record(orr_env *env, const char *table, const double *values, size_t count) {
    table = table ?: "";
    const orr_record_form *form = g_hash_table_lookup(orr_run_of(env)->model->records->listed, table);
    if (!form)
        orr_env_fail(env, ORR_ERROR_MISUSE, "there is no record '%s'; list its fields under 'records'",
                     table);
    else if (count != form->given.field_count)
        orr_env_fail(env, ORR_ERROR_MISUSE, "the record '%s' has %zu fields, not %zu", table,
                     form->given.field_count, count);
    else
        orr_records_write(env, form, values);
}

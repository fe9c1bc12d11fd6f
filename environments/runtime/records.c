#include "environments/runtime/records.h"

#include "environments/runtime/run.h"

#include <orrery/limits.h>

static bool fits(const orr_record_field *field, double value) {
    return !field->label_count || isnan(value) ||
           (value >= 0 && value < (double)field->label_count && value == floor(value));
}

void orr_records_write(orr_env *env, const orr_record_form *form, const double *values) {
    const orr_run *run = orr_run_of(env);
    for (uint32_t i = 0; i < form->map->field_count; i++)
        if (!fits(&form->given.fields[i], values[i]))
            return orr_env_fail(env, ORR_ERROR_RUN,
                                "the field '%s' of '%s' is %g, which is no label of the set of that name; to "
                                "record a number, rename the field",
                                form->given.fields[i].name, form->given.name, values[i]);
    if (!run->receiver || run->timeline.failure)
        return;
    double row[1 + ORR_MAX_RECORD_FIELDS];
    row[0] = orr_run_time(run);
    orr_catalog_convert(&run->model->records->catalog, form->map, values, row + 1);
    run->receiver(run->receiver_data, form->map->table, row);
}

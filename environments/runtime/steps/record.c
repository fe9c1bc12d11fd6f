/* Running the `record` step. */
#include "environments/runtime/records.h"
#include "environments/runtime/steps/activation.h"

#include <orrery/limits.h>

/* The fields are worked out even if nobody receives them, so that a run is the same either way. */
const orr_step *orr_do_record(const orr_step *step, orr_activation *turn) {
    double values[ORR_MAX_RECORD_FIELDS];
    for (uint32_t i = 0; i < step->pairs.length; i++)
        values[i] = orr_turn_value(turn, step->pairs.at[i].value);
    orr_records_write(turn->env, step->data, values);
    return step->next;
}

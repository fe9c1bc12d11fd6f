/* Passing on the rows of a run's records. */
#pragma once

#include "environments/model/records.h"

/* `values` has one for each field of the form. A number that is no label of its field fails the run. */
void orr_records_write(orr_env *env, const orr_record_form *form, const double *values);

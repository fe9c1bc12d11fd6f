/* The verdicts on a scenario's `expect`. */
#pragma once

#include "../common/results.h"

#include <orrery/expect.h>
#include <orrery/json.h>

#define CLI_EACH_CHECK(point, check, results)                                                                \
    for (size_t point = 0; point < (results)->facts->point_count; point++)                                   \
        for (size_t check = 0; check < orr_experiment_check_count((results)->experiment, point); check++)

/* How many, over all points, have this status or a later one. */
size_t cli_verdicts_count(const cli_results *results, orr_check_status least);
/* Writes the member `expect`, if there are any. */
void cli_verdicts_write_json(orr_json *json, const cli_results *results);

/* Whether a rest point is stable at the model's own step. */
#pragma once

#include "environments/linear/evaluator.h"

typedef struct {
    bool is_stable;
    uint32_t doubtful_period; /* 0, or the time scale on which sampling makes the verdict uncertain */
} orr_stability;

/* `fastest` is the rate of the quickest mode. Sets `blamed` for the unknowns of a loop that is unstable or
 * never damped, or else of one in doubt. */
orr_stability orr_stability_at(orr_evaluator *s, const orr_operating_point *rest, double fastest,
                               bool *blamed);

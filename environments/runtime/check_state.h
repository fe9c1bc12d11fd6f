/* What a run has seen of each probe of its model's checks. */
#pragma once

#include "core/stats/stats.h"

typedef struct {
    orr_observed windows[2];
    /* The rest is for `settles`. It follows one response at a time: that to the change at `began`. */
    bool announced;         /* The transition has begun, and may yet move this loop's setpoint. */
    bool following, inside; /* If it is inside the band, it has been since `entered`. */
    double began, entered;
    double goal;               /* It is NaN while the change has not moved the setpoint. */
    double responses, slowest; /* These are of the responses that have been judged. */
} orr_probe_state;

extern const orr_layout orr_probe_state_layout;

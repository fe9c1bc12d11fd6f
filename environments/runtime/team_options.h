/* How a team of runs is advanced, and who is told of what it does. */
#pragma once

#include <orrery/env.h>

typedef struct {
    orr_kernel kernel;
    double lane_ticks; /* the plant's work to come in all teams, or 0 */
    double warmup;     /* the time at which statistics restart, or 0 */
    /* Both are optional, and called on the advancing thread. A row is a value of each series. */
    void (*row)(void *data, uint32_t lane, double time, const double *values);
    /* Called for each run as it starts, before any event: the place to set its timeline's trace. */
    void (*starting)(void *data, uint32_t lane, orr_env *root);
    void *data;
    /* For runs that their owner steers: one that runs dry before `until` waits there, and one that has
     * stopped goes on when it is advanced again, unless `ends_are_final`. A team of several needs that. */
    bool steered, ends_are_final;
    /* once this is not 0, orr_team_advance() soon returns, at a time fit for saving */
    const int *cancel;
    /* Once this is not 0, what cannot pause is given up: the wait for a kernel, and orr_team_start(), whose
     * runs are then fit only to be started again. */
    const int *halt;
} orr_team_options;

/* A run of C code for snapshots. A released sample holds its frames, so neither they nor its waits may
 * change. */
#pragma once

#include <orrery/orrery.h>

/* At time 1. It has work, a condition, a ramp, and variables that were made during the run, one since
 * removed. */
orr_env *c_model_start(void);
const orr_code *c_model_code(void);

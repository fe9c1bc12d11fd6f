/* The steady start, whose rules are in docs/starting.md.
 *
 * 1. The operators and the rates become one sparse system (environments/linear/). A state's rate is its
 * change in a turn, and a dead time is six lags in a row.
 * 2. A survey and then a trace follow that system to rest, with a run to a lane (march.c). If it is linear,
 *    Newton's method is enough.
 * 3. That point is tested for stability at the model's own step (stability.c, look.c).
 * 4. settle.c takes it, or lets the run's own engine and solver step on (stepping.c), and looks again.
 * 5. If nothing rests, refusal.c names the states at fault. */
#pragma once

#include "environments/model/compiler.h"
#include "environments/model/model.h"

typedef struct orr_run orr_run;

/* Call it last, if there was no problem and `init` is steady or coarse. The model owns the result, which is
 * NULL if there is nothing to settle. */
struct orr_steady *orr_steady_new(orr_compiler *compiler);

/* Settles the plant and the guessed continuous variables of each run that has not failed, from the state that
 * they are in, and adds to its work. One that has no rest fails. Runs that start alike settle only once. */
void orr_steady_start(orr_run *runs, uint32_t count);

/* The steady start, whose rules are in docs/starting.md.
 *
 * The operators and the rates become one sparse system (environments/linear/), in which a state's rate is its
 * change in a turn, and a dead time is six lags in a row. If it is linear, Newton's method solves it.
 * Otherwise a survey and then a trace follow it to rest (continuation.c). That point is tested for stability
 * at the model's own step (stability.c). settle.c takes it, or lets the run's own engine and solvers step on
 * (stepping.c), and refusal.c names the states that never rest. */
#pragma once

#include "environments/model/compiler.h"
#include "environments/model/model.h"

typedef struct orr_run orr_run;

/* Call it last, if there was no problem and `init` is steady or coarse. The model owns the result, which is
 * NULL if there is nothing to settle. */
struct orr_steady *orr_steady_new(orr_compiler *compiler);

/* Settles the run's lane and its guessed continuous variables in place, from the state that they are in,
 * and adds to run->work. Runs that start alike settle only once. */
bool orr_steady_start(orr_run *run, GError **error);

/* The steady start. docs/steady-start.md gives the rules and the method. */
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

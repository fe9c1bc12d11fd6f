/* Seeded random scenarios that mix queues, continuous variables and a sampled plant, with arrays, failures,
 * ranks, unknowns and delays. A record, if there is one, begins with two fields. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { RANDOM_MODEL_DURATION = 60 };

/* One seed gives one model: split into children, or flat with the same full names and periods. */
char *random_model(unsigned seed, bool split);
/* The same for longer. */
char *long_random_model(unsigned seed, int duration);
/* Only integrals of variables that change at random, which are cheap enough to run for longer still. */
char *random_switches(unsigned seed, int duration);

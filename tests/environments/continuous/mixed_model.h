/* Seeded random models that mix continuous variables with a plant, conditions, work, failures and arrays, and
 * some with unknowns, delays and slides. */
#pragma once

#include <glib.h>

enum { MIXED_DURATION = 120 };

/* Scenario text. Free it with g_free(). */
char *mixed_model(guint32 seed);

/* Variables, which are time-weighted, and tallies, which count observations. */
#pragma once

#include <orrery/events.h>
#include <orrery/statistics.h>

G_BEGIN_DECLS

/* Also names a tally, whose value is its count, and the read-only figures of resources and stores. */
ORR_HANDLE_(orr_variable);

ORR_API orr_variable orr_variable_new(orr_env *env, const char *name, double initial);
ORR_API orr_variable orr_tally_new(orr_env *env, const char *name);
/* Looks in `env`, then in its ancestors, and gives none if there is none. It finds "R.queue" and the like. */
ORR_API orr_variable orr_variable_find(orr_env *env, const char *name);

ORR_API double orr_variable_get(orr_env *env, orr_variable variable);
ORR_API void orr_variable_set(orr_env *env, orr_variable variable, double value);
ORR_API void orr_variable_add(orr_env *env, orr_variable variable, double change);
ORR_API void orr_tally_record(orr_env *env, orr_variable tally, double value);
/* From now on, each observation of `tally` also goes to `pool`, a tally that was made before it. */
ORR_API void orr_tally_pool(orr_env *env, orr_variable tally, orr_variable pool);

/* Calls an event of `type` after each change, until it is cancelled. */
ORR_API orr_event orr_variable_add_monitor(orr_env *env, orr_variable variable, const orr_type *type,
                                           const void *payload);

/* What to keep beyond the moments, from now on. */
typedef struct {
    bool quantiles;
    bool history; /* every value, up to ORR_MAX_ITEMS */
    double low, high;
    size_t bins; /* of a histogram over [low, high), or 0 for none */
} orr_keep;

ORR_API void orr_variable_keep(orr_env *env, orr_variable variable, orr_keep keep);

typedef struct {
    double time, value;
} orr_sample;

/* Statistics up to now. Reading them changes nothing. */
ORR_API orr_figures orr_variable_figures(orr_env *env, orr_variable variable);
ORR_API double orr_variable_quantile(orr_env *env, orr_variable variable, double p); /* NaN unless kept */
/* A copy; with only quantiles kept its bins are chosen to fit, and with neither it has none. Free it with
 * orr_histogram_clear(). */
ORR_API orr_histogram orr_variable_histogram(orr_env *env, orr_variable variable);
/* Valid until the variable next changes. */
ORR_API const orr_sample *orr_variable_history(orr_env *env, orr_variable variable, size_t *count);

G_END_DECLS

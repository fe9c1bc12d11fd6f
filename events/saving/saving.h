/* Saving and loading a timeline. The code of this folder calls events/, and is never called by it. */
#pragma once

#include "events/timeline.h"

/* The result is a floating reference. */
GVariant *orr_timeline_save(const orr_timeline *timeline);
/* Loads over a copy of the prototype that the saved run began as, whose kinds are matched by name. Other
 * kinds are matched with `types`. After a failure the timeline is fit only to be cleared. */
bool orr_timeline_load(orr_timeline *timeline, GVariant *saved, const orr_type *const *types,
                       size_t type_count, GError **error);

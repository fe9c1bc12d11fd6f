/* Homeostat's way to write a distribution, such as {normal: {mean: 1, sd: 2}}. */
#pragma once

#include <orrery/spec.h>

bool orr_is_distribution_map(const orr_spec *node);
/* The expression that draws from it; NULL after a problem. */
orr_spec *orr_distribution_map_text(const orr_spec *map, GError **error);

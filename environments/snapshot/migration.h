/* Giving the scenario of an older snapshot the meaning that it had when it was saved. */
#pragma once

#include <orrery/spec.h>

/* Rewrites a raw description that was saved in `format`. Nothing in it has been checked yet. */
void orr_migrate_scenario(orr_spec *scenario, uint32_t format);

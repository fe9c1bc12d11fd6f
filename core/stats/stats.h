#pragma once

#include "core/state.h"
#include <orrery/statistics.h>

extern const orr_layout orr_figures_layout, orr_moments_layout, orr_observed_layout, orr_timed_layout,
    orr_sketch_layout, orr_histogram_layout;

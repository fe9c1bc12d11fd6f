/* Passes what the timeline tells a run on to the part that it concerns. */
#pragma once

#include "events/timeline.h"

extern const orr_hooks orr_run_hooks;

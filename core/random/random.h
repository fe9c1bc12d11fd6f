#pragma once

#include "core/state.h"
#include <orrery/random.h>

extern const orr_layout orr_stream_layout;

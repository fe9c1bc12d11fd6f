#pragma once

#include <orrery/spec.h>

/* Whether an operator is one of those that instruments are made of. */
bool orr_is_observation(const orr_spec *block);

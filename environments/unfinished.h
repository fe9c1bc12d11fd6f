/* Declarations of the parts that are still to arrive. */
#pragma once
#include "environments/model.h"
struct orr_coarse *orr_coarse_new(orr_compiler *compiler);
bool orr_coarse_start(orr_run *fine, bool *moved_kinds, GError **error);

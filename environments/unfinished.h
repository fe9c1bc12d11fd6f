/* Declarations of the parts that are still to arrive. */
#pragma once
#include "environments/model.h"
struct orr_coarse *orr_coarse_new(orr_compiler *compiler);
bool orr_coarse_start(orr_run *fine, bool *moved_kinds, GError **error);
bool orr_guard_is_live(const orr_run *run, uint32_t guard);
char *orr_work_describe(const orr_run *run, uint32_t id);
bool orr_continuous_accepts(const orr_run *run, char role, uint32_t id);

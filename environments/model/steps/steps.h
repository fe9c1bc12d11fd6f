/* Processes that are written as steps. Each is an ordinary kind of process, whose function runs the
 * compiled steps. Its frame is doubles: its locals in written order, its own handle, and then what its
 * steps need. One that is started with a frame of zeroes gives its locals their defaults as it starts. */
#pragma once

#include "environments/model/compiler.h"
#include "environments/model/steps/code.h"

/* Pass 1: registers a process, or a trigger's `do`, with the prototype's timeline. Returns its kind. */
uint32_t orr_steps_add_kind(orr_compiler *compiler, uint32_t scope, const char *full_name,
                            const orr_spec *spec);
/* After pass 1, parents first: declares the tallies that its steps record. */
void orr_steps_declare(orr_compiler *compiler, uint32_t scope, const orr_spec *spec);
/* Pass 2. */
void orr_steps_compile(orr_compiler *compiler, uint32_t scope, uint32_t kind);

/* Notes that something other than its `start` starts instances of a process. */
void orr_steps_will_spawn(orr_compiler *compiler, uint32_t kind);

/* For a load: whether the kind has a wait at that resume point. One written in C tests its own. */
bool orr_steps_can_resume(const orr_timeline *timeline, uint32_t kind, uint32_t point);
/* Whether that wait has a filter, for items of so many fields. */
bool orr_steps_can_filter(const orr_timeline *timeline, uint32_t kind, uint32_t point, uint32_t fields);
/* That filter as a condition, or ORR_NO_INDEX. */
uint32_t orr_steps_filter(const orr_timeline *timeline, uint32_t kind, uint32_t point);
/* The compiled work, or else condition, that it waits for there; or ORR_NO_INDEX. */
uint32_t orr_steps_awaited(const orr_timeline *timeline, uint32_t kind, uint32_t point, bool work);

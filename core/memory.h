/* The system grants memory that it does not have, and kills the program that then uses it. Whatever a model
 * can make grow without bound asks here first. */
#pragma once

#include <orrery/limits.h>

/* Whether something that now has `bytes` may grow by half, while those of other runs in flight do too. */
bool orr_memory_allows_growth(size_t bytes);
/* The same for an ORR_ARRAY that is about to take another element. */
#define orr_array_may_grow(array)                                                                            \
    (ORR_LIKELY((array)->length < (array)->capacity) ||                                                      \
     orr_memory_allows_growth((array)->capacity * sizeof *(array)->at))

/* orr_memory_has_room(), with an error that says what they are for: "to save the run". */
bool orr_memory_require(size_t bytes, const char *purpose, GError **error);
/* Whether a block that has just been allocated, or is NULL, can be filled. */
bool orr_memory_can_fill(const void *block, size_t bytes);

/* The bytes left under the tightest limit of a process's control groups and of those above them, or infinity.
 * `membership` is the text of its /proc/PID/cgroup, and `mount` the folder of the groups. */
double orr_cgroup_room(const char *membership, const char *mount, double resident);

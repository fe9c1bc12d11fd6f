/* Memory that is handed out in order and freed all at once, so that what is made together lies together. */
#pragma once

#include "core/state.h"

/* All zeroes is an empty one. */
typedef struct {
    ORR_ARRAY(char *) blocks;
    size_t size, used; /* of the last block */
} orr_arena;

typedef struct {
    const void *start;
    size_t size;
} orr_extent;

/* Zeroed, and aligned for doubles and pointers. */
void *orr_arena_take(orr_arena *arena, size_t size);
#define orr_arena_new(arena, type, count) ((type *)orr_arena_take(arena, (count) * sizeof(type)))
/* Moves in the elements of an ORR_ARRAY, which must then neither grow nor be freed. */
#define orr_arena_adopt(arena, array)                                                                        \
    ((array)->at = orr_arena_move(arena, (array)->at, (array)->length * sizeof *(array)->at))
void *orr_arena_move(orr_arena *arena, void *allocated, size_t size);
/* What has been taken since the arena was as `before`, as far as that lies in one piece. */
orr_extent orr_arena_since(const orr_arena *arena, const orr_arena *before);
void orr_arena_clear(orr_arena *arena);

/* A call that only prefetches would be optimised away, so this must be inlined. */
static inline __attribute__((always_inline)) void orr_prefetch(const void *start, size_t size) {
    enum { CACHE_LINE = 64 };
    for (size_t offset = 0; offset < size; offset += CACHE_LINE)
        __builtin_prefetch((const char *)start + offset);
    __builtin_prefetch((const char *)start + size - 1);
}

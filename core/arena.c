#include "core/arena.h"

#include <string.h>
#include <sys/mman.h>

enum { SMALLEST_BLOCK = 4 << 10, HUGE_PAGE = 2 << 20 };

/* Blocks double until they are huge pages, which spare a large model most of its page walks. */
static void add_block(orr_arena *arena, size_t least) {
    arena->size = MAX(least, CLAMP(2 * arena->size, SMALLEST_BLOCK, HUGE_PAGE));
    arena->used = 0;
    bool huge = arena->size >= HUGE_PAGE;
    char *block = g_aligned_alloc(1, arena->size, huge ? HUGE_PAGE : sizeof(double));
    if (huge)
        madvise(block, arena->size, MADV_HUGEPAGE);
    *orr_array_push(&arena->blocks) = block;
}

void *orr_arena_take(orr_arena *arena, size_t size) {
    size += -size % sizeof(double);
    if (arena->used + size >= arena->size)
        add_block(arena, size);
    char *taken = arena->blocks.at[arena->blocks.length - 1] + arena->used;
    arena->used += size;
    return memset(taken, 0, size);
}

void *orr_arena_move(orr_arena *arena, void *allocated, size_t size) {
    void *moved = size ? memcpy(orr_arena_take(arena, size), allocated, size) : NULL;
    g_free(allocated);
    return moved;
}

orr_extent orr_arena_since(const orr_arena *arena, const orr_arena *before) {
    size_t from = arena->blocks.length == before->blocks.length ? before->used : 0;
    return (orr_extent){arena->used ? arena->blocks.at[arena->blocks.length - 1] + from : NULL,
                        arena->used - from};
}

void orr_arena_clear(orr_arena *arena) {
    ORR_EACH(block, &arena->blocks)
        g_aligned_free(*block);
    g_free(arena->blocks.at);
}

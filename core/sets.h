/* Sets, and the dimensions of arrays that run over them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *name; /* NULL for a size that is written in place */
    uint32_t size;
    /* NULL for a plain size. Sets that have the same labels share this list, and the table. */
    const char *const *labels;
    GHashTable *positions; /* label -> 1 + its position */
} orr_set;

/* -1 if the set has no such label. */
int64_t orr_set_position(const orr_set *set, const char *label);
/* Whether the positions in one mean the same in the other. */
bool orr_sets_match(const orr_set *a, const orr_set *b);
/* "'comp'" or "50 elements", for messages. Use g_free(). */
char *orr_set_describe(const orr_set *set);

typedef struct {
    const char *index; /* the name by which an element's expressions read their position along it */
    const orr_set *set;
    uint32_t stride;
} orr_dimension;

/* Elements are numbered with the last index running fastest. */
typedef struct {
    const char *name; /* of the array */
    const orr_dimension *at;
    uint32_t rank, count;
} orr_dimensions;

static inline uint32_t orr_dimension_position(const orr_dimension *along, uint32_t element) {
    return element / along->stride % along->set->size;
}

/* Appends "[sugar]" or "[3]". */
void orr_append_subscript(GString *name, const orr_set *set, uint32_t position);
void orr_append_subscripts(GString *name, const orr_dimensions *dimensions, uint32_t element);

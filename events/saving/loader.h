/* What load.c and load_tasks.c share. */
#pragma once

#include "events/saving/image.h"

typedef struct {
    orr_image image;
    const orr_timeline *prototype;
    const orr_type *const *types;
    size_t type_count;
    bool renumbered; /* so that the handles in frames would be wrong */
    GError **error;
} orr_loader;

/* Each step returns false for an image that is damaged, and may say more in `error`. */
#define REQUIRE(condition)                                                                                   \
    do {                                                                                                     \
        if (!(condition))                                                                                    \
            return false;                                                                                    \
    } while (0)
#define IN(index, pool) ((index) && (index) < (pool).length)

static inline bool is_count(double number) {
    return number >= 0 && number == floor(number);
}

/* The last steps, in this order. */
bool orr_load_tasks(orr_loader *self, orr_timeline *timeline);
bool orr_load_claims(orr_loader *self, orr_timeline *timeline);
bool orr_load_ask_upper_layer(orr_loader *self, orr_timeline *timeline);

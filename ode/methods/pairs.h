/* Explicit steps and curves of one system, in vectors that run across its variables. The bits are the same at
 * every width. */
#pragma once

#include "core/engine/machine.h"
#include "ode/methods/methods.h"

typedef struct {
    void (*try_order_4)(orr_trial *trial);
    void (*try_order_8)(orr_trial *trial);
    /* These need at least as many curves as a vector holds. */
    void (*values)(const orr_curve *curves, uint32_t count, double fraction, double *values);
    void (*enclose)(const orr_curve *curves, uint32_t count, orr_interval *enclosures);
} orr_pairs;

extern const orr_pairs orr_pairs_1, orr_pairs_2, orr_pairs_4, orr_pairs_8;

/* A vector waits long for rates that were stored one by one, so fewer variables do better without. */
enum { ORR_FEWEST_IN_VECTORS = 4 };

/* Those of the widest vectors that so many variables fill. */
static inline const orr_pairs *orr_pairs_for(uint32_t size) {
    uint32_t width = size < ORR_FEWEST_IN_VECTORS ? 1 : orr_machine_pick(size)->width;
#ifdef __x86_64__
    if (width > 2)
        return width == 4 ? &orr_pairs_4 : &orr_pairs_8;
#endif
    return width == 1 ? &orr_pairs_1 : &orr_pairs_2;
}

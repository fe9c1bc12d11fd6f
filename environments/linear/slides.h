/* Writes the slides along comparisons into equations, each with a weight that is a variable of its own. */
#pragma once

#include "core/ir/ir.h"
#include "core/state.h"

typedef struct {
    orr_ref comparison;
    orr_ref weight; /* the load of the share that the side has on which the comparison holds */
    orr_ref margin; /* positive on that side */
    orr_ref error;  /* what the weight lacks; see orr_surfaces_close() */
    orr_ref in_use; /* the weight while both sides push towards each other, and else the comparison */
} orr_sliding_surface;

/* Begin with only `ir` set. */
typedef struct {
    orr_ir *ir;
    ORR_ARRAY(orr_sliding_surface) all;
    GHashTable *by_sides; /* from a pair of operands to 1 + the surface on which they are equal */
} orr_surfaces;

void orr_surfaces_add(orr_surfaces *self, orr_ref comparison, orr_ref weight);
/* Blends the `rates` of the slots from `first` on, and finds each surface's `error`. With that at 0, a margin
 * near 0 decays with the time constant `approach`, or holds still if that is 0. */
void orr_surfaces_close(orr_surfaces *self, orr_ref *rates, uint32_t first, uint32_t count, double approach);
/* After that, blends any other value. */
orr_ref orr_surfaces_blend(const orr_surfaces *self, orr_ref value);
void orr_surfaces_clear(orr_surfaces *self);

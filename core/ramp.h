/* Values that are on their way along a straight line in time. */
#pragma once

#include "core/state.h"

typedef struct {
    double start, end, from, to;
    uint32_t cell;
} orr_ramp;

/* All zeroes is an empty set. */
typedef struct {
    ORR_ARRAY(orr_ramp) live;
    ORR_ARRAY(uint32_t) places; /* by cell: 1 + its place among the live ones, or 0 */
} orr_ramps;

/* NULL if the cell holds still. */
static inline const orr_ramp *orr_ramp_of(const orr_ramps *all, uint32_t cell) {
    return ORR_UNLIKELY(cell < all->places.length) && all->places.at[cell]
               ? &all->live.at[all->places.at[cell] - 1]
               : NULL;
}

/* Every reader uses this, so that they agree to the bit. */
static inline double orr_ramp_at(const orr_ramp *self, double time) {
    double fraction = (time - self->start) / (self->end - self->start);
    return fraction < 1 ? self->from + (self->to - self->from) * fraction : self->to;
}

static inline double orr_ramp_slope(const orr_ramp *self) {
    return (self->to - self->from) / (self->end - self->start);
}

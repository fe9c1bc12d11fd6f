/* What the path of an unknown shows, in a march or in plain stepping. Include vector.h first. */
#include "environments/linear/equations.h"

/* A turn is a return by this share of the range, and by more than this share of the scale. */
static const double LEAST_SWING = 0.03, LEAST_MOTION = 1e-7;
static const double BENT = 1e-3; /* a change in a slope, relative, that shows the equations are not linear */

typedef struct {
    VECTOR lo, hi;           /* of the path */
    VECTOR seen_lo, seen_hi; /* of that and the paths before it */
    VECTOR extreme, direction, turns;
} orr_track;

static inline void orr_track_restart(orr_track *track, VECTOR value) {
    *track = (orr_track){value, value, LOWER(value, track->seen_lo), HIGHER(value, track->seen_hi), value};
}

/* Gives the lanes in which it has turned. A value that is NaN leaves its lane as it was. */
static inline MASK orr_track_add(orr_track *track, VECTOR value, VECTOR scale) {
    track->lo = LOWER(value, track->lo);
    track->hi = HIGHER(value, track->hi);
    track->seen_lo = LOWER(value, track->seen_lo);
    track->seen_hi = HIGHER(value, track->seen_hi);
    VECTOR moved = value - track->extreme, onward = moved * track->direction;
    MASK counts = (onward > 0) | (CALL1(fabs, moved) >
                                  LEAST_SWING * (track->seen_hi - track->seen_lo) + LEAST_MOTION * scale);
    track->extreme = PICK(counts, value, track->extreme);
    track->direction = PICK(counts, PICK(moved > 0, SPLAT(1.0), SPLAT(-1.0)), track->direction);
    track->turns = PICK(counts & (onward < 0), track->turns + 1, track->turns);
    return counts & (onward < 0);
}

/* Whether it goes back and forth. Waves turn a continuous variable twice on many a calm way. */
static inline MASK orr_track_swings(const orr_equations *eq, uint32_t i, const orr_track *track) {
    return track->turns >= (i < eq->continuous ? 2.0 : 4.0);
}

static inline MASK orr_slopes_differ(const orr_equations *eq, const VECTOR *a, const VECTOR *b) {
    MASK differ = SPLAT(0.0) != 0;
    for (uint32_t k = 0; k < eq->jacobian.length; k++)
        differ |= CALL1(fabs, b[k] - a[k]) > BENT * CALL1(fabs, a[k]);
    return differ;
}

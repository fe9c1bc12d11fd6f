/* What is known of the part in hand while it settles, shared by settle.c and refusal.c. */
#pragma once

#include "environments/steady/settler.h"

typedef struct {
    orr_settler *s;
    orr_settling how;
    int64_t tick;
    int64_t patience; /* before which no verdict against the part is final */
    orr_heading heading;
    orr_stability stability;        /* of `rest`, if the heading is rest */
    int repeats;                    /* of the heading */
    orr_interval *ranges, *earlier; /* of each state over the last window, and the one before */
    int cycles;                     /* windows in a row with the same ranges */
    bool is_periodic;               /* they are the same to five digits */
    int lively;                     /* windows in a row in which some state swung no less than before */
    bool has_cycled;                /* at any time */
    bool is_wary;       /* of a border; until the short cut has no doubt, in a window whose swings shrank */
    double longest_way; /* in ticks, of all its headings */
    bool stalled;       /* stepping can go no further */
} orr_attempt;

static inline bool orr_is_heading_for_rest(const orr_attempt *t) {
    return t->heading.kind == ORR_HEADING_REST && t->stability.unstable_node == ORR_NO_INDEX;
}

/* Whether the short cut's end is where stepping would end. */
static inline bool orr_is_certain(const orr_attempt *t) {
    return orr_is_heading_for_rest(t) && t->heading.traced && !t->is_wary &&
           (t->repeats > 0 || !t->stability.neutral);
}

/* Adds a problem that names what is still moving, and returns false. */
bool orr_attempt_refuse(const orr_attempt *t, GError **error);

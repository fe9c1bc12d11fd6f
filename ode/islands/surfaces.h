/* The geometry of slides. Nothing here changes the network, other than the arguments of guards. */
#pragma once

#include "ode/islands/sliding.h"

enum { ORR_SLIDE_GRACE = 100 }; /* tolerances by which a margin may be off its surface */

/* Where a leader's surface lies from its pivot, and how far beyond that is surely across. */
typedef struct {
    double offset, width;
} orr_surface;

/* False if it is too far off for the solver's errors to be the cause. */
bool orr_slide_find_surface(orr_network *network, const orr_guard *leader, double time, orr_surface *found);
/* The least move of the pivot that puts the margin beyond `clearance` on one side: -1 is below the surface,
 * and 1 above. The leader's arguments must be as the search for `across` left them. */
double orr_slide_offset_beside(orr_network *network, const orr_guard *leader, orr_surface across, int side,
                               double clearance);
/* The leader of the slide that keeps this variable on its surface, or NULL. */
const orr_guard *orr_slide_of(orr_network *network, const orr_link *pivot);

/* A switch's values just below a leader's surface and just above it. Returns whether they differ. */
bool orr_switch_find_sides(orr_network *network, const orr_guard *guard, const orr_guard *leader, double time,
                           double sides[2]);
/* The same now, but false if its own surface only passes through this point of the leader's. */
bool orr_switch_shares_surface(orr_network *network, const orr_guard *guard, const orr_guard *leader,
                               double sides[2]);

/* A slide whose pivot a guard reads, directly or through the surface of another. */
typedef struct {
    const orr_guard *leader;
    const orr_link *link; /* the guard's, to the pivot; or NULL */
    double width, weight;
    double value; /* of the pivot, at the probe's point */
    double side;  /* how many widths above the surface the probe is */
    int rise;     /* see orr_probe_find_rises() */
    double on;    /* the pivot's value on the surface, once that `is_found` */
    bool is_found;
} orr_contact;

/* A point near the solution at which a guard is tried. It is on the surface of each slide, or at a chosen
 * distance from it. */
typedef struct {
    orr_network *network;
    const orr_guard *guard; /* or NULL */
    double time;
    int stray;
    ORR_ARRAY(orr_contact) contacts;
    ORR_ARRAY(orr_link) placing; /* while it strays: the variables that the surfaces depend on */
} orr_slide_probe;

static inline void orr_probe_clear(orr_slide_probe *self) {
    g_free(self->contacts.at);
    g_free(self->placing.at);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(orr_slide_probe, orr_probe_clear)

/* Unless `leader` is NULL, the first contact is its slide, which need not have begun. */
orr_slide_probe orr_probe_new(orr_network *network, const orr_guard *guard, const orr_guard *leader,
                              double time);
/* For a probe that has no guard. */
void orr_probe_add(orr_slide_probe *self, const orr_guard *leader);
/* Gives each contact its `value`. */
void orr_probe_place(const orr_slide_probe *self);
/* Gives each its `weight`, and puts its pivot below its surface. The caller frees their order. */
orr_passage *orr_probe_order(const orr_slide_probe *self, bool bounded);
/* Moves it a little along the surfaces and in time, in a `direction` of 1 or -1. That
 * tells a comparison that lies on them from one that only crosses them. */
void orr_probe_stray(orr_slide_probe *self, int direction);
/* Runs one of the guard's programs there. */
void orr_probe_run(const orr_slide_probe *self, const orr_program *program, double *outputs);
/* Sets the `rise` of each slide that a switch's margin lies on: 1 if it is greater above the surface, and -1
 * if below. For the others that is 0. Returns how many it lies on. */
uint32_t orr_probe_find_rises(const orr_slide_probe *self);
/* A switch's values below and above one slide, while the others stay on their surfaces, or cross `together`
 * with it as their rises say. Returns whether they differ. */
bool orr_probe_cross(const orr_slide_probe *self, const orr_contact *lead, bool together, double sides[2]);

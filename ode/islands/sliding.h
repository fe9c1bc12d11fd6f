/* Where the rates on both sides of a comparison push towards it, the solution slides along it (Filippov).
 *
 * The members of a slide are the switches, of any island, whose values differ across the same surface, and
 * the plainest of them leads. They are not located meanwhile, and rates are a blend of those on the two
 * sides, with the weight that keeps the leader's margin at 0. The slide ends when that weight leaves the
 * range from 0 to 1. A condition is no member: it reads a comparison that lies on the surface as if its sides
 * were equal. */
#pragma once

#include "ode/islands/nodes.h"

#define ORR_EACH_MEMBER(member, network, id)                                                                 \
    for (orr_guard *member = &(network)->guards.at[id]; member;                                              \
         member = member->slide.next ? &(network)->guards.at[member->slide.next] : NULL)

static inline const orr_link *orr_slide_pivot(const orr_guard *leader) {
    return &leader->binding.links.at[leader->slide.pivot];
}

/* The earliest alarm for what must not last, but may yet be undone in this instant. */
static inline double orr_soon_after(double now) {
    return MAX(nextafter(now, INFINITY), now + 1 / ORR_END_OF_TIME);
}

/* Whether it leads a slide that a crossing began in this instant. One that ends at once has not held. */
static inline bool orr_slide_is_new(const orr_guard *guard, double now) {
    return guard->slide.leader && guard->flipped_at == now;
}

static inline bool orr_link_is_same(const orr_link *a, const orr_link *b) {
    return a->subsystem == b->subsystem && a->index == b->index;
}

static inline const orr_link *orr_guard_link(const orr_guard *guard, const orr_link *wanted) {
    ORR_EACH(link, &guard->binding.links)
        if (orr_link_is_same(link, wanted))
            return link;
    return NULL;
}

/* Blending: blend.c. */

/* An island's rates at one point. The other arrays are by slide, and all lie in one block, from `rates`. */
typedef struct {
    double *rates;
    double *weights; /* of the side where the margin is positive */
    double *gains;   /* how much faster the margin rises on that side; negative while it attracts */
    double *exits;   /* in a bounded blend, the side that the solution leaves to: -1, 1, or 0 if it stays */
    double *changes; /* how much each rate is greater there */
} orr_blend;

static inline void orr_blend_clear(orr_blend *blend) {
    g_free(blend->rates);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(orr_blend, orr_blend_clear)

/* With `y` NULL, on the island's own curves. */
orr_blend orr_blend_at(orr_assembly *self, double time, const double *y);
/* On the same curves, with every weight from 0 to 1. The other goes on smoothly past the end of a slide. */
orr_blend orr_blend_bounded(orr_assembly *self, double time);
/* The weight of one slide, from its own island. */
double orr_slide_weight(orr_network *network, const orr_guard *leader, double time, bool bounded);

/* What reads several slides, and does not act on them, takes them to be in step: as time is shared out, their
 * pivots go from below their surfaces to above, the one with the greatest share first. That changes nothing
 * where their effects add up, and elsewhere keeps a blend among the values that it blends. */
typedef struct {
    uint32_t index; /* the caller's */
    int side;       /* where the pivot is greater: 1 if the margin is positive there, or else 0 */
    double share;   /* of that side */
} orr_passage;

orr_passage orr_slide_passage(orr_network *network, const orr_guard *leader, double time, double weight,
                              uint32_t index);
void orr_passages_sort(orr_passage *order, uint32_t count);
/* Has an assembly blend its island's slides. */
void orr_assembly_slide(orr_assembly *self);
/* Whether the changes of the slides add up, as blending takes them to. */
bool orr_blend_is_additive(orr_assembly *self, const orr_blend *blend);
/* How hard each side of a slide pushes towards the surface, over a stretch of the island's step or of a
 * trial. Returns the error of the curves, as a share of what is allowed. */
double orr_slide_fit_pushes(orr_assembly *self, uint32_t leader, const orr_curve *curves, double from,
                            double length, orr_curve pushes[2]);
/* Whether both sides still push. */
bool orr_slide_holds(orr_assembly *self, uint32_t leader, double time);
/* The side that has let go while the other pushes: -1 is below the surface, 1 above, and 0 neither. */
int orr_slide_exit(orr_assembly *self, uint32_t leader, double time);
/* The same just after a jump, when other slides may be letting go too. */
int orr_slide_exit_at_jump(orr_assembly *self, uint32_t leader, double time);
/* The slope of a switch's margin in one of its variables, at its arguments as they stand. */
double orr_switch_slope(orr_network *network, const orr_guard *guard, const orr_link *link, double time);

/* The life of a slide: sliding.c. */

/* Whether the solution is on the surface now, which still parts the same values of each member. */
bool orr_slide_is_intact(orr_network *network, uint32_t leader);
/* If the solution slides along a switch that is about to flip, puts it on the surface and begins the slide.
 */
bool orr_slide_begin(orr_network *network, uint32_t id);
/* Makes a switch a member of a slide that is under way, if it has come to lie on its surface. */
bool orr_slide_join(orr_network *network, uint32_t id);
/* Makes a member follow another slide, whose surface it lies on too. */
void orr_slide_transfer(orr_network *network, uint32_t id, const orr_guard *leader);
/* After an assignment, begins the slides on whose surfaces it has put a subsystem. False if there are none.
 */
bool orr_subsystem_begin_slides(orr_network *network, uint32_t subsystem);
/* A leader's alarm has rung. Ends its slide, with the solution just on the side that has let go. */
void orr_slide_lapse(orr_network *network, uint32_t leader);
/* A curve that leaves a surface at a tangent may come back to it by the solver's errors alone. If that is why
 * a switch is about to flip, puts the solution further off than its step began, within the tolerance. */
bool orr_slide_turn_back(orr_network *network, uint32_t id);
/* Once the queue is stepped and scanned, empties it and ends the slides that a jump has broken. Returns
 * whether there were any, in which case their islands are cut and queued again. */
bool orr_slides_end_broken(orr_network *network);
/* Sets a leader's `wake` to the end of its slide, if that is in the present step. */
void orr_slide_scan(orr_network *network, uint32_t id);
/* A cell that a member reads has changed. Returns whether it is still a member. */
bool orr_slide_notice(orr_network *network, uint32_t id);
/* Takes a member out; if it leads, the slide ends. */
void orr_slide_leave(orr_network *network, uint32_t id);
/* Before a step: takes the solver's errors out of the margins of an island's slides. */
void orr_island_project(orr_network *network, const orr_island *island);
/* Its new switches first join the slides that are under way. */
void orr_island_list_slides(orr_network *network, orr_island *island);
/* Links the members again after a load. False if they do not fit. */
bool orr_slides_rejoin(orr_network *network, const uint32_t *guards, uint32_t count);

/* Switches that lie on several slides: intersections.c. */

/* The first time in the present steps at which its share is in doubt, or INFINITY. */
double orr_switch_find_doubt(orr_network *network, const orr_guard *guard);
/* If it is in doubt now, fails the run, or moves a switch that is only traced to the right slide. Returns
 * whether it was. */
bool orr_switch_settle_doubt(orr_network *network, uint32_t id);

/* Conditions: leeway.c. */

/* Sets the leeway of each comparison of a condition: 0, unless it lies on the surface of a slide. Returns
 * whether any does. */
bool orr_slides_give_leeway(orr_network *network, const orr_guard *guard, double *leeway);

/* What the files about resources share. Include internal.h instead. */
#pragma once

/* A resource's cells. */
enum { BUSY, QUEUE, CAPACITY, UTILIZATION, RESOURCE_CELLS };

/* A resource's traits. The numbers are in snapshots. */
enum {
    RESOURCE_OVERTAKES = 1,
    RESOURCE_RANKED = 2, /* it has had a request with a rank */
    RESOURCE_SHARES = 4,
    RESOURCE_FAILS = 8,
    RESOURCE_BUSY_CLOCK = 16,                                   /* its units wear only while they are held */
    RESOURCE_WEARING = 32,                                      /* its failures have begun */
    RESOURCE_DISPATCHED = RESOURCE_OVERTAKES | RESOURCE_RANKED, /* so the first in line may not be next */
};

#define RESOURCE_NAME(id) orr_name_of(timeline, ORR_NAME_RESOURCE, id)
#define RESOURCE_OK(handle) HANDLE_OK(handle, ORR_NAME_RESOURCE, timeline->resources)

static inline uint32_t orr_claim_resource(const orr_timeline *timeline, uint32_t claim) {
    return LINE(CLAIM(claim)->line)->owner;
}

static inline double orr_resource_spare(const orr_resource_state *resource) {
    return resource->usable - resource->held;
}

/* Whether only rank and arrival decide between two claims. */
static inline bool orr_claims_are_peers(const orr_claim *a, const orr_claim *b) {
    return a->priority == b->priority && !((a->flags ^ b->flags) & CLAIM_OWED);
}

/* The first claim of its own line and its bank's, or 0. */
static inline uint32_t orr_queue_head(const orr_timeline *timeline, const orr_resource_state *resource) {
    uint32_t own = LINE(resource->queue)->first, banked = LINE(resource->bank_line)->first;
    return ORR_UNLIKELY(banked) && (!own || orr_claim_is_ahead(CLAIM(banked), CLAIM(own))) ? banked : own;
}

/* The bank for whose members a claim in a line of requests waits, or 0. */
static inline uint32_t orr_claim_bank(const orr_timeline *timeline, uint32_t claim) {
    const orr_resource_state *first = RESOURCE(orr_claim_resource(timeline, claim));
    return CLAIM(claim)->line == first->bank_line ? first->bank : 0;
}

/* resource.c */

/* Each of these two fails the run if it gives false. */
bool orr_request_check(orr_timeline *timeline, uint32_t id, double units, double priority);
bool orr_capacity_check(orr_timeline *timeline, const char *name, double capacity);
/* Ends a request that need not wait. */
bool orr_wait_granted(orr_timeline *timeline, uint32_t id, double units, double priority);
/* Gives it RESOURCE_OVERTAKES or RESOURCE_RANKED. */
void orr_resource_dispatch_by(orr_timeline *timeline, uint32_t id, uint8_t trait);
/* Takes in a change of its capacity, or of its `size`. */
void orr_resource_resize(orr_timeline *timeline, uint32_t id);

/* holdings.c */

void orr_holdings_release(orr_timeline *timeline, uint32_t task);
/* Counts a claim that names a line of holders in, under its own unit numbers where those are free. `from` is
 * the resource that it was a holding of. */
void orr_holding_adopt(orr_timeline *timeline, uint32_t claim, const orr_resource_state *from);
void orr_holders_trace(orr_timeline *timeline);
/* Call it before the first request that may pre-empt. */
void orr_holders_line_up(orr_timeline *timeline);

/* serving.c */

/* Whether a claim in a queue fits, or would once it has pre-empted whom it may. */
bool orr_request_has_room(const orr_timeline *timeline, uint32_t claim);
/* Grants the request of a claim whose turn it is, if all of it can be had. */
bool orr_request_serve(orr_timeline *timeline, uint32_t head);

/* dispatch.c */

/* The claim whose turn it is at a resource that is RESOURCE_DISPATCHED, or 0. */
uint32_t orr_dispatch_next(orr_timeline *timeline, uint32_t id);
void orr_dispatch(orr_timeline *timeline, uint32_t id);

/* bank.c */

/* Notes that a member may be able to serve a request. */
void orr_bank_stir(orr_timeline *timeline, const orr_resource_state *member);
/* The first member that can serve a claim in the bank's line now, or 0. */
uint32_t orr_bank_choose(orr_timeline *timeline, uint32_t claim);
void orr_bank_serve(orr_timeline *timeline, uint32_t number);
/* Sets the cell that counts a member's queue. */
void orr_bank_publish_member(orr_timeline *timeline, const orr_resource_state *member);
/* Has a cell that follows a bank's statistics keep its own. */
void orr_bank_let_go(orr_timeline *timeline, uint32_t cell);
void orr_banks_let_all_go(orr_timeline *timeline);
/* Gives each of its requests a claim in the queue of each member. */
void orr_bank_close(orr_timeline *timeline, uint32_t number);
void orr_banks_close(orr_timeline *timeline);

static inline void orr_resource_stir(orr_timeline *timeline, const orr_resource_state *resource) {
    if (ORR_UNLIKELY(resource->bank))
        orr_bank_stir(timeline, resource);
}

/* shares.c */

void orr_shares_publish(orr_timeline *timeline, const orr_resource_state *resource, double busy);

/* units.c, for a resource that fails. */

#define UNIT(id, unit) (&RESOURCE(id)->units.at[unit])

/* Makes units until it has `count`. */
void orr_units_grow(orr_timeline *timeline, uint32_t id, double count);
/* Works out the counts of units that are down, `usable` and `available`. */
void orr_units_recount(orr_timeline *timeline, uint32_t id);
/* Gives a new holding its units: those of the same numbers as it had in `from` where it can, unless that is
 * NULL, and else the lowest that are available. */
void orr_units_take(orr_timeline *timeline, uint32_t holding, const orr_resource_state *from);
/* Moves `count` of a holding's units to another, or for 0 frees them. The first goes last. */
void orr_units_move(orr_timeline *timeline, uint32_t holding, double count, uint32_t to);
/* Fails or repairs a unit, and tells its holder's task, which it leaves to the caller to review. */
void orr_unit_set_down(orr_timeline *timeline, uint32_t id, uint32_t unit, bool down);
/* How many of a holding's units are down. */
uint32_t orr_units_down(const orr_timeline *timeline, uint32_t holding);
/* Finds the units of a loaded holding. False if they are not as many as it has. */
bool orr_units_restore(orr_timeline *timeline, uint32_t holding);

/* failures.c */

/* Starts the clock of a unit that is new, or has just been given `left`. */
void orr_unit_start(orr_timeline *timeline, uint32_t id, uint32_t unit);
/* Tells its clock that it has just been taken, or is about to be given back. */
void orr_unit_use(orr_timeline *timeline, uint32_t id, uint32_t unit, bool taken);
/* The time that its clock has still to run. */
double orr_unit_left(const orr_timeline *timeline, const orr_resource_state *resource, const orr_unit *unit);

/* capacity_schedule.c */

/* The highest capacity in its schedule, or 0. */
double orr_schedule_peak(const orr_resource_state *resource);
/* The same among the shifts that are still to come: all if it repeats, and else those before `end`. */
double orr_schedule_peak_ahead(const orr_resource_state *resource, double end);

/* Steps the networks of many runs together, a run to a lane.
 *
 * A network is loaded into a lane, whose rows then hold all of it that stepping changes, and must be stored
 * before anything else uses it. A lane takes the plain steps that the network would have taken, with the same
 * bits: each of its own length, and each kept only if its guards surely keep their values. At any other step
 * it is stuck, and the network must go on by itself. So whether a run is in a lane changes only its speed. */
#pragma once

#include "core/engine/engine.h"
#include "ode/islands/islands.h"

typedef struct orr_lanes orr_lanes;

/* Each pass looks at every island, so a network with more is quicker by itself. */
enum { ORR_MOST_LANE_ISLANDS = 128 };

/* A model's right-hand sides as the back ends need them. */

typedef struct orr_rhs_code orr_rhs_code;

/* The subsystems up to `declared` are the same in every run; the lanes' programs are left out unless
 * `for_lanes`.
 */
orr_rhs_code *orr_rhs_code_new(const orr_rhs_set *rhs_set, uint32_t declared, bool for_lanes);
void orr_rhs_code_free(orr_rhs_code *code);
bool orr_rhs_code_suits_lanes(const orr_rhs_code *code);
/* Counts what networks have interpreted towards building the kernel of an entry, and takes that once it is
 * ready. */
void orr_rhs_code_review(orr_rhs_code *code, unsigned entry, const orr_engine_options *options,
                         orr_rhs_kernel *kernel);

/* Lanes. */

/* `dt` is the plant's. */
orr_lanes *orr_lanes_new(orr_rhs_code *code, uint32_t count, double dt, const orr_engine_options *options);
void orr_lanes_free(orr_lanes *lanes);
/* False once they have grown so large, for their number, that the networks are quicker by themselves. */
bool orr_lanes_are_of_use(const orr_lanes *lanes);
/* Whether they are running a kernel. */
bool orr_lanes_are_compiled(const orr_lanes *lanes);

/* Takes the place of orr_network_commit(), and gives in `*due` when a guard is next due. False if the network
 * has something that lanes cannot do. */
bool orr_lanes_load(orr_lanes *lanes, uint32_t lane, orr_network *network, double *due);
/* The network's clock must have been brought to orr_lanes_time(). It is left with something to commit, and
 * its followed cells with the values that the lane last saw. Returns how many steps the lane took. */
uint64_t orr_lanes_store(orr_lanes *lanes, uint32_t lane, orr_network *network);

/* Of a lane that is loaded: where its latest step or cut began; how far its variables and guards are known;
 * and whether it can go no further. */
double orr_lanes_time(const orr_lanes *lanes, uint32_t lane);
double orr_lanes_known_until(const orr_lanes *lanes, uint32_t lane);
bool orr_lanes_is_stuck(const orr_lanes *lanes, uint32_t lane);
double orr_lanes_value(const orr_lanes *lanes, uint32_t lane, const orr_link *variable, double time);
/* No step of the lane will begin at or after this time. */
void orr_lanes_stop_at(orr_lanes *lanes, uint32_t lane, double time);

typedef struct {
    bool stuck;    /* some lane has become so */
    bool finished; /* every other is known up to its stop or the horizon */
} orr_lanes_progress;

/* Steps towards the horizon. It returns soon in any case, and with `eager` when a lane is stuck or has
 * reached its stop. */
orr_lanes_progress orr_lanes_advance(orr_lanes *lanes, double horizon, bool eager);

/* A plant's tick. Rows have a value for each lane, and are aligned and padded for any vector. */

/* Writes a declared variable's value in each lane that is loaded. */
void orr_lanes_sample(orr_lanes *lanes, const orr_link *variable, double time, double *row);
/* The cells of the signals that lanes have followed so far, and what their periods have in common. */
const uint32_t *orr_lanes_signals(const orr_lanes *lanes, uint32_t *count, uint32_t *period);
/* Where one of those is to be put for the next call. */
double *orr_lanes_signal_row(const orr_lanes *lanes, uint32_t signal);
/* Cuts the islands whose signals have changed. A lane in which that may flip a guard is stuck instead, with
 * the old values. Returns whether any is. */
bool orr_lanes_follow(orr_lanes *lanes, double time);

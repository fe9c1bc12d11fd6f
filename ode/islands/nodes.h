/* What the files of this folder, and the lanes, share. */
#pragma once

#include "ode/islands/islands.h"
#include "ode/methods/methods.h"

#include <float.h>

/* No method's own points are further apart than this share of its step. */
enum { ORR_GAPS = 3 };

/* How far apart in time C rates are probed. */
static inline double orr_rates_spacing(const orr_rates_type *type, double time) {
    return type->spacing ? type->spacing : MAX(1, fabs(time) * 0.01);
}

/* For orr_system.resolved. */
double orr_assembly_resolved(const orr_trial *trial, bool finely);

/* For orr_system.jacobian, with each switch as its subsystem holds it. */
void orr_assembly_plain_jacobian(void *data, double time, const double *y, orr_partials *entries);
/* The same for orr_system.rounding. */
void orr_assembly_plain_rounding(void *data, double time, const double *y, double *noise);

/* A value just beside that of one of its variables, for a difference. */
double orr_assembly_nudge(const orr_assembly *self, uint32_t position, double value);

/* Unknowns. */

static inline bool orr_subsystem_is_implicit(const orr_subsystem *subsystem) {
    return subsystem->binding.code.rhs && subsystem->binding.code.rhs->is_implicit;
}

/* Unlike its `rows`, this is never out of date. */
static inline bool orr_island_is_implicit(const orr_network *network, const orr_island *island) {
    if (!island->reshaped)
        return island->rows.length;
    ORR_EACH(id, &island->subsystems)
        if (orr_subsystem_is_implicit(&network->subsystems.at[*id]))
            return true;
    return false;
}

void orr_island_list_rows(orr_network *network, orr_island *island);
/* For orr_system.loosen. */
void orr_assembly_loosen(void *data, bool loose);
/* Cuts it, solves for its unknowns, and adds those that have moved to the `jumps`. A failure is left as its
 * stepper's fault, since a later change in the same instant may mend it. */
void orr_island_solve(orr_network *network, uint32_t id);
/* The same for the island of an implicit subsystem whose cells may have changed, and then announces the
 * jumps. */
void orr_subsystem_solve(orr_network *network, uint32_t id);
/* The host may then change the network in any way. */
void orr_network_announce(orr_network *network);
void orr_island_report_unsolved(orr_network *network, const orr_island *island);

/* Delays. These are for when the recorder's step ends or is cut, for the player's next step, and for the end
 * of that, where it may jump. */
void orr_delay_record(orr_network *network, orr_delay *delay);
void orr_delay_play(orr_network *network, orr_delay *delay);
void orr_delay_arrive(orr_network *network, orr_delay *delay);

/* `depth` goes from 1 to 4. */
void orr_network_prefetch(const orr_network *network, int depth);

static inline void orr_network_anticipate(const orr_network *network, int depth) {
    enum { CACHED = 2048 }; /* islands and cells */
    if (network->islands.length + network->by_cell.length >= CACHED && network->alarms.length)
        orr_network_prefetch(network, depth);
}

/* Queues the nodes that read its curves, and forgets them. */
void orr_island_release_readers(orr_network *network, uint32_t id);
void orr_island_add_reader(orr_network *network, orr_island *island, uint32_t node, uint32_t stamp);
/* Works out the positions of links, and what else follows from its subsystems. */
void orr_island_arrange(orr_network *network, uint32_t id);

/* Takes in changes to its subsystems, and reads its inputs afresh if it was cut. */
static inline void orr_island_refresh(orr_network *network, uint32_t id) {
    const orr_island *island = &network->islands.at[id];
    if (island->reshaped)
        orr_island_arrange(network, id);
    if (!island->stepper.per_time)
        ORR_EACH(subsystem, &island->subsystems)
            orr_binding_refresh(network, &network->subsystems.at[*subsystem].binding);
}

/* Whether it traces what only a cut can change. One that could miss a key takes steps like any other, since
 * lanes give those back at a NaN. */
static inline bool orr_subsystem_is_constant(const orr_subsystem *subsystem) {
    return subsystem->algebraic && !subsystem->binding.links.length && !subsystem->binding.code.rhs->timed &&
           !subsystem->binding.ramping && !subsystem->binding.code.rhs->looks_up;
}

/* The first stage of a commit: cuts the islands that read those that are cut, and queues the guards that read
 * any. */
void orr_network_spread_cuts(orr_network *network);
/* For a step that another takes: makes it a reader of its sources, and sets `limit`, `grain` and `kinked`. */
void orr_island_prepare(orr_network *network, uint32_t id, orr_system *system);
/* When the first of its switches that depend on the time alone is due. */
double orr_island_time_limit(const orr_network *network, const orr_island *island);

/* Whether a scan of it now must look out for Zeno behaviour. The end of a slide counts as a rise, but is no
 * bounce that could fall short. */
static inline bool orr_guard_is_suspect(const orr_network *network, const orr_guard *guard) {
    double now = orr_network_now(network);
    return guard->pace.shrinks > 1 && guard->pace.rose_at == now && guard->binding.links.length &&
           orr_link_stepper(network, guard->binding.links.at)->cut_at == now &&
           (guard->role != ORR_GUARD_SWITCH || guard->flipped_at == now);
}

double orr_guard_value_now(orr_network *network, const orr_guard *guard);
/* Starts it afresh from its binding. */
void orr_guard_begin(orr_network *network, uint32_t id);
void orr_guard_queue(orr_network *network, uint32_t id);
/* Looks ahead, and sets its alarm. */
void orr_guard_scan(orr_network *network, uint32_t id);
/* Its alarm has rung. */
void orr_guard_arrive(orr_network *network, uint32_t id);
/* Counts a rise or the end of a slide, and fails the run if those come without end. */
void orr_guard_watch_pace(orr_network *network, orr_guard *guard, double now);
void orr_guard_notice(orr_network *network, uint32_t id);
/* Makes it a reader of its islands, with its alarm and its share of `awaited`. */
void orr_guard_enlist(orr_network *network, uint32_t id);

/* What a switch's subsystem holds for it: its value, or NaN if the rates are to work that out. For a root it
 * is the band, or NaN outside its domain. */
static inline double orr_switch_argument(const orr_guard *guard) {
    if (!guard->binding.code.rhs->is_root)
        return guard->band ? NAN : guard->value;
    return guard->band ? guard->band : guard->value ? NAN : DBL_MIN;
}

/* Before each step of a subsystem with roots. Returns whether a switch is dormant. */
bool orr_subsystem_review_bands(orr_network *network, const orr_subsystem *subsystem);
/* After that, if one is: widens the bands of variables that are about to leave 0 for the first time. */
void orr_assembly_foresee_rises(orr_assembly *self, orr_stepper *stepper);
typedef enum { ORR_BY_ROUNDING, ORR_BY_TOLERANCE } orr_blur;
/* The slope of a root at 0 holds for no distance: it would stall Newton's method, and pass for boundless
 * rounding. So while slopes or rounding are found at `y`, the point of its island, each root has a band: the
 * range of its operand when the variables are blurred. */
void orr_subsystem_straighten_roots(orr_network *network, const orr_subsystem *subsystem, orr_blur blur,
                                    double time, const double *y);
void orr_subsystem_restore_roots(const orr_network *network, const orr_subsystem *subsystem);
/* Whether none of them will be on its branch point at the end of this step. */
bool orr_subsystem_ends_off_its_roots(const orr_network *network, const orr_subsystem *subsystem);
/* If a switch that has just crossed is turned back within the tolerance, puts a variable on its threshold. */
bool orr_switch_come_to_rest(orr_network *network, const orr_guard *guard);
static inline orr_place orr_routine_place(const orr_routine *code) {
    return code->rhs ? code->rhs->place : ORR_NOWHERE;
}

/* In quotes. */
char *orr_subsystem_name(orr_network *network, const orr_subsystem *subsystem, uint32_t index);
void orr_network_fail(orr_network *network, uint32_t subsystem, orr_place place, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

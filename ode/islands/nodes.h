/* What the files of the network share. */
#pragma once

#include "ode/islands/network.h"
#include "ode/methods/methods.h"

#include <float.h>

/* Islands and guards are numbered together as nodes; parts and guards likewise as watchers. */
#define ORR_ISLAND_NODE(island) (2 * (island))
#define ORR_PART_WATCHER(part) (2 * (part))
#define ORR_GUARD_NODE(guard) (2 * (guard) + 1)
#define ORR_IS_GUARD(node) ((node) % 2)

/* Times closer than this, relatively, count as one instant. */
#define ORR_SAME_INSTANT 0x1p-46

static inline void orr_binding_take_constants(const orr_binding *binding, const double *constants) {
    const orr_routine *code = &binding->code;
    for (uint32_t i = 0; i < code->type->constants; i++)
        binding->arguments.at[code->type->reads + i] = constants[code->rhs ? code->rhs->locals.at[i] : i];
}

/* Fills in the arguments that `use` gives, leaving room for `more`. */
void orr_binding_begin(orr_network *network, orr_binding *binding, const orr_use *use, uint32_t watcher,
                       uint32_t more);
void orr_binding_end(orr_network *network, orr_binding *binding);

/* Sets `ramping`, and picks the right-hand side or its twin. */
void orr_binding_find_ramps(const orr_network *network, orr_binding *binding);

static inline void orr_binding_refresh(const orr_network *network, orr_binding *binding) {
    ORR_EACH(tap, &binding->taps)
        if (tap->argument != ORR_OUTSIDE)
            binding->arguments.at[tap->argument] = (*network->cells)[tap->cell];
    if (ORR_UNLIKELY(network->ramps->places.length))
        orr_binding_find_ramps(network, binding);
}

/* Each `tap` of a binding whose cell is on an `ramp`. */
#define ORR_EACH_RAMP(tap, ramp, network, binding)                                                           \
    if (ORR_UNLIKELY((binding)->ramping))                                                                    \
        ORR_EACH(tap, &(binding)->taps)                                                                      \
            for (const orr_ramp *ramp = orr_ramp_of((network)->ramps, tap->cell); ramp; ramp = NULL)

static inline void orr_binding_gather_ramps(const orr_network *network, const orr_binding *binding,
                                            double time) {
    ORR_EACH_RAMP(tap, ramp, network, binding)
        binding->arguments.at[tap->argument] = orr_ramp_at(ramp, time);
}

/* Gives the arguments that move their values at a time. */
static inline void orr_binding_gather(const orr_network *network, const orr_binding *binding, double time) {
    ORR_EACH(link, &binding->links)
        binding->arguments.at[link->argument] = orr_part_value(network, link->part, link->index, time);
    orr_binding_gather_ramps(network, binding, time);
}

/* Gives the ramps among `arguments` their ranges over a stretch. */
void orr_binding_bound_ramps(const orr_network *network, const orr_binding *binding, double from, double to,
                             orr_interval *arguments);

/* Scratch that begins with the arguments as points, and has room for `more`. */
orr_interval *orr_binding_bounds(orr_network *network, const orr_binding *binding, size_t more);

static inline const orr_stepper *orr_link_stepper(const orr_network *network, const orr_link *link) {
    return &orr_part_island(network, link->part)->stepper;
}

static inline double orr_link_resolution(const orr_network *network, const orr_link *link, double value) {
    return orr_stepper_resolution(orr_link_stepper(network, link),
                                  network->parts.at[link->part].offset + link->index, fabs(value));
}

/* Over the whole of its step. */
static inline const orr_curve *orr_link_step(const orr_network *network, const orr_link *link) {
    return &orr_link_stepper(network, link)->curves.at[network->parts.at[link->part].offset + link->index];
}

static inline orr_curve orr_link_curve(const orr_network *network, const orr_link *link, double from,
                                       double to) {
    return orr_stepper_part(&orr_part_island(network, link->part)->stepper,
                            network->parts.at[link->part].offset + link->index, from, to);
}

/* No method's own points are further apart than this share of its step. */
enum { ORR_GAPS = 3 };

/* How far apart in time C rates are probed. */
static inline double orr_rates_spacing(const orr_rates_type *type, double time) {
    return type->spacing ? type->spacing : MAX(1, fabs(time) * 0.01);
}

/* For orr_system.resolved. */
double orr_assembly_resolved(const orr_trial *trial, bool finely);

/* `depth` goes from 1 to 4. */
void orr_network_prefetch(const orr_network *network, int depth);

static inline void orr_network_anticipate(const orr_network *network, int depth) {
    enum { CACHED = 2048 }; /* islands and cells */
    if (network->islands.length + network->by_cell.length >= CACHED && network->alarms.length)
        orr_network_prefetch(network, depth);
}

/* Has it step again from now. With `cut`, the rest of its step is void. */
void orr_island_touch(orr_network *network, uint32_t id, bool cut);
/* Queues the nodes that read its curves, and forgets them. */
void orr_island_release_readers(orr_network *network, uint32_t id);
void orr_island_add_reader(orr_network *network, orr_island *island, uint32_t node, uint32_t stamp);
/* Works out the positions of links, and what else follows from its parts. */
void orr_island_arrange(orr_network *network, uint32_t id);

/* Takes in changes to its parts, and reads its inputs afresh if it was cut. */
static inline void orr_island_refresh(orr_network *network, uint32_t id) {
    const orr_island *island = &network->islands.at[id];
    if (island->reshaped)
        orr_island_arrange(network, id);
    if (!island->stepper.per_time)
        ORR_EACH(part, &island->parts)
            orr_binding_refresh(network, &network->parts.at[*part].binding);
}

/* Whether it traces what only a cut can change. */
static inline bool orr_part_is_constant(const orr_part *part) {
    return part->algebraic && !part->binding.links.length && !part->binding.code.rhs->timed &&
           !part->binding.ramping;
}

/* The first stage of a commit: cuts the islands that read those that are cut, and queues the guards that read
 * any. */
void orr_network_spread_cuts(orr_network *network);
/* For a step that another takes: makes it a reader of its sources, and sets `limit`, `grain` and `kinked`. */
void orr_island_prepare(orr_network *network, uint32_t id, orr_system *system);
/* When the first of its switches that depend on the time alone is due. */
double orr_island_time_limit(const orr_network *network, const orr_island *island);

/* Whether a scan of it now must look out for Zeno behaviour. */
static inline bool orr_guard_is_suspect(const orr_network *network, const orr_guard *guard) {
    double now = orr_network_now(network);
    return guard->pace.shrinks > 1 && guard->pace.rose_at == now && guard->binding.links.length &&
           orr_link_stepper(network, guard->binding.links.at)->cut_at == now;
}

/* Starts it afresh from its binding. */
void orr_guard_begin(orr_network *network, uint32_t id);
void orr_guard_queue(orr_network *network, uint32_t id);
/* Looks ahead, and sets its alarm. */
void orr_guard_scan(orr_network *network, uint32_t id);
/* Its alarm has rung. */
void orr_guard_arrive(orr_network *network, uint32_t id);
void orr_guard_notice(orr_network *network, uint32_t id);
/* Makes it a reader of its islands, with its alarm and its share of `awaited`. */
void orr_guard_enlist(orr_network *network, uint32_t id);

/* What a switch's part holds for it: its value, or NaN if the rates are to work that out. For a root it is
 * the band, or NaN outside its domain. */
static inline double orr_switch_argument(const orr_guard *guard) {
    if (!guard->binding.code.rhs->is_root)
        return guard->band ? NAN : guard->value;
    return guard->band ? guard->band : guard->value ? NAN : DBL_MIN;
}

/* Before each step of a part with roots. Returns whether a switch is dormant. */
bool orr_part_review_bands(orr_network *network, const orr_part *part);
/* Whether none of them will be on its branch point at the end of this step. */
bool orr_part_ends_off_its_roots(const orr_network *network, const orr_part *part);
/* Whether its margin stays within its variables' tolerances of 0 over the whole step, and would for a
 * while longer at that pace. */
bool orr_switch_stays_in_doubt(const orr_network *network, const orr_guard *guard);
/* If a switch that has just crossed is turned back within the tolerance, puts a variable on its threshold. */
bool orr_switch_come_to_rest(orr_network *network, const orr_guard *guard);
/* Whether orr_part_reading() may differ from its curve during this step. */
bool orr_link_rests(const orr_network *network, const orr_link *link);

double orr_guard_value_now(orr_network *network, const orr_guard *guard);
/* Sets `wake` and `next`. Returns true if the guard is at its threshold and heading back over it, yet turns
 * again within `soon` without getting there. */
bool orr_guard_find_crossing(orr_network *network, orr_guard *guard, double soon);

static inline bool orr_same_value(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

static inline orr_place orr_routine_place(const orr_routine *code) {
    return code->rhs ? code->rhs->place : ORR_NOWHERE;
}

/* In quotes. */
char *orr_part_name(orr_network *network, const orr_part *part, uint32_t index);
void orr_network_fail(orr_network *network, uint32_t part, orr_place place, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

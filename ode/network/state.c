/* The network's declared state. A field of a guard or an island is saved only if making the same subsystems
 * and guards again would not give it; progress.c checks those that are. */
#include "ode/network/network.h"

#define F64(type, member) ORR_FIELD(type, member, orr_f64_layout)
#define U32(type, member) ORR_FIELD(type, member, orr_u32_layout)
#define U8(type, member) ORR_FIELD(type, member, orr_u8_layout)
#define PLAIN(type) ((const orr_layout){sizeof(type)})
#define COPIED(type, member) ORR_FIELD_UNSAVED(type, member, PLAIN(((type *)0)->member))
#define COPIED_ARRAY(type, member) ORR_FIELD_UNSAVED_ARRAY(type, member, PLAIN(*((type *)0)->member.at))

static const orr_layout binding_layout = {ORR_RECORD(
    orr_binding, COPIED(orr_binding, code), COPIED_ARRAY(orr_binding, arguments),
    COPIED_ARRAY(orr_binding, links), COPIED_ARRAY(orr_binding, cell_links), COPIED(orr_binding, ramping))};

static const orr_layout subsystem_layout = {
    ORR_RECORD(orr_subsystem, ORR_FIELD_UNSAVED(orr_subsystem, binding, binding_layout),
               ORR_FIELD_SPAN(orr_subsystem, island, variables), COPIED_ARRAY(orr_subsystem, variables),
               COPIED_ARRAY(orr_subsystem, feeds), COPIED_ARRAY(orr_subsystem, switches),
               COPIED_ARRAY(orr_subsystem, paths))};

const orr_layout orr_pace_layout = {ORR_RECORD(orr_pace, F64(orr_pace, rose_at), F64(orr_pace, gap),
                                               F64(orr_pace, last_gap), F64(orr_pace, longest),
                                               U32(orr_pace, shrinks), U32(orr_pace, stills))};

const orr_layout orr_island_layout = {
    ORR_RECORD(orr_island, ORR_FIELD(orr_island, stepper, orr_stepper_layout),
               ORR_FIELD_ARRAY(orr_island, subsystems, orr_u32_layout), U8(orr_island, queued),
               COPIED_ARRAY(orr_island, readers), COPIED(orr_island, stamp), COPIED(orr_island, mark),
               COPIED(orr_island, period), COPIED(orr_island, waker), COPIED(orr_island, reshaped),
               COPIED(orr_island, driven), COPIED(orr_island, holding), COPIED_ARRAY(orr_island, rows),
               COPIED_ARRAY(orr_island, slides), COPIED(orr_island, solved))};

static const orr_layout membership_layout = {
    ORR_RECORD(orr_membership, COPIED(orr_membership, leader), COPIED(orr_membership, next),
               ORR_FIELD(orr_membership, serial, orr_u64_layout),
               ORR_FIELD_FIXED(orr_membership, sides, orr_f64_layout), U32(orr_membership, pivot))};

const orr_layout orr_guard_layout = {
    ORR_RECORD(orr_guard, F64(orr_guard, value), F64(orr_guard, wake), F64(orr_guard, next),
               F64(orr_guard, flipped_at), F64(orr_guard, span), F64(orr_guard, band),
               ORR_FIELD(orr_guard, pace, orr_pace_layout), ORR_FIELD(orr_guard, serial, orr_u64_layout),
               U8(orr_guard, queued), ORR_FIELD_UNSAVED(orr_guard, binding, binding_layout),
               COPIED(orr_guard, centre), COPIED(orr_guard, radius), COPIED(orr_guard, owner),
               COPIED(orr_guard, argument), COPIED(orr_guard, stamp), COPIED(orr_guard, role),
               COPIED(orr_guard, awaited), ORR_FIELD(orr_guard, slide, membership_layout))};

static const orr_layout piece_layout = {ORR_RECORD(orr_piece, F64(orr_piece, start), F64(orr_piece, end),
                                                   F64(orr_piece, error),
                                                   ORR_FIELD(orr_piece, curve, orr_curve_layout))};

static bool check_delay(void *state, GError **error) {
    const orr_delay *delay = state;
    bool sound = delay->played <= delay->pieces.length;
    ORR_EACH(piece, &delay->pieces)
        sound &= isfinite(piece->end - piece->start) && piece->end > piece->start;
    return sound || orr_state_refuse("delays", error);
}

const orr_layout orr_delay_layout = {ORR_RECORD(orr_delay, COPIED(orr_delay, recorder),
                                                COPIED(orr_delay, player), COPIED(orr_delay, dead_time),
                                                F64(orr_delay, recorded), U32(orr_delay, played),
                                                ORR_FIELD_ARRAY(orr_delay, pieces, piece_layout)),
                                     .loaded = check_delay};

static void clear_scratch(void *state) {
    orr_network *network = state;
    g_clear_pointer(&network->outputs.at, g_free);
    g_clear_pointer(&network->bounds.at, g_free);
    g_clear_pointer(&network->due.at, g_free);
    g_clear_pointer(&network->margins.at, g_free);
    g_clear_pointer(&network->jumps.at, g_free);
    network->margins.capacity = network->jumps.capacity = 0;
    network->outputs.capacity = network->bounds.capacity = network->due.capacity = 0;
}

const orr_layout orr_network_layout = {
    ORR_RECORD(orr_network, ORR_FIELD_UNSAVED_ARRAY(orr_network, subsystems, subsystem_layout),
               ORR_FIELD_UNSAVED_ARRAY(orr_network, islands, orr_island_layout),
               ORR_FIELD_UNSAVED_ARRAY(orr_network, guards, orr_guard_layout),
               ORR_FIELD_UNSAVED_ARRAY(orr_network, delays, orr_delay_layout), COPIED(orr_network, steps),
               COPIED(orr_network, serial), COPIED(orr_network, since), COPIED_ARRAY(orr_network, by_cell),
               COPIED_ARRAY(orr_network, spare_subsystems), COPIED_ARRAY(orr_network, spare_islands),
               COPIED_ARRAY(orr_network, spare_guards), COPIED_ARRAY(orr_network, queue),
               COPIED_ARRAY(orr_network, unarmed), COPIED_ARRAY(orr_network, alarms),
               COPIED(orr_network, awaited), COPIED(orr_network, marks), COPIED(orr_network, sliding)),
    .clear = clear_scratch};

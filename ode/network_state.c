/* The network's declared state, and the checks on one that was loaded. */
#include "ode/nodes.h"

#define F64(type, member) ORR_FIELD(type, member, orr_f64_layout)
#define U32(type, member) ORR_FIELD(type, member, orr_u32_layout)
#define U8(type, member) ORR_FIELD(type, member, orr_u8_layout)

static const orr_layout link_layout = {
    ORR_RECORD(orr_link, U32(orr_link, part), U32(orr_link, index), U32(orr_link, argument))};
static const orr_layout tap_layout = {
    ORR_RECORD(orr_tap, U32(orr_tap, cell), U32(orr_tap, argument), U32(orr_tap, watch))};
static const orr_layout code_layout = {ORR_RECORD(orr_routine, U32(orr_routine, number))};
static const orr_layout variable_layout = {
    ORR_RECORD(orr_state_variable, U32(orr_state_variable, cell), U8(orr_state_variable, held))};
static const orr_layout reader_layout = {
    ORR_RECORD(orr_reader, U32(orr_reader, node), U32(orr_reader, stamp))};

static const orr_layout binding_layout = {ORR_RECORD(orr_binding, ORR_FIELD(orr_binding, code, code_layout),
                                                     ORR_FIELD_ARRAY(orr_binding, arguments, orr_f64_layout),
                                                     ORR_FIELD_ARRAY(orr_binding, links, link_layout),
                                                     ORR_FIELD_ARRAY(orr_binding, taps, tap_layout))};

static const orr_layout part_layout = {ORR_RECORD(
    orr_part, ORR_FIELD(orr_part, binding, binding_layout),
    ORR_FIELD_UNSAVED(orr_part, island, orr_u32_layout), ORR_FIELD_UNSAVED(orr_part, offset, orr_u32_layout),
    U32(orr_part, home), U32(orr_part, group), U8(orr_part, algebraic),
    ORR_FIELD_ARRAY(orr_part, variables, variable_layout), ORR_FIELD_ARRAY(orr_part, feeds, link_layout),
    ORR_FIELD_ARRAY(orr_part, switches, orr_u32_layout), ORR_FIELD_ARRAY(orr_part, paths, orr_path_layout))};

static const orr_layout pace_layout = {ORR_RECORD(orr_pace, F64(orr_pace, rose_at), F64(orr_pace, gap),
                                                  F64(orr_pace, last_gap), F64(orr_pace, longest),
                                                  U32(orr_pace, shrinks), U32(orr_pace, stills))};

static const orr_layout island_layout = {ORR_RECORD(
    orr_island, ORR_FIELD(orr_island, stepper, orr_stepper_layout),
    ORR_FIELD_ARRAY(orr_island, parts, orr_u32_layout),
    ORR_FIELD_UNSAVED_ARRAY(orr_island, readers, reader_layout),
    ORR_FIELD_UNSAVED(orr_island, stamp, orr_u32_layout), ORR_FIELD_UNSAVED(orr_island, mark, orr_u32_layout),
    ORR_FIELD_UNSAVED(orr_island, waker, orr_u32_layout), U8(orr_island, queued),
    ORR_FIELD_UNSAVED(orr_island, reshaped, orr_u8_layout),
    ORR_FIELD_UNSAVED(orr_island, driven, orr_u8_layout),
    ORR_FIELD_UNSAVED(orr_island, holding, orr_u8_layout))};

static const orr_layout guard_layout = {
    ORR_RECORD(orr_guard, ORR_FIELD(orr_guard, binding, binding_layout), F64(orr_guard, value),
               F64(orr_guard, wake), F64(orr_guard, next), F64(orr_guard, flipped_at), F64(orr_guard, span),
               ORR_FIELD_UNSAVED(orr_guard, centre, orr_f64_layout),
               ORR_FIELD_UNSAVED(orr_guard, radius, orr_f64_layout), ORR_FIELD(orr_guard, pace, pace_layout),
               ORR_FIELD(orr_guard, serial, orr_u64_layout), U32(orr_guard, owner), U32(orr_guard, argument),
               ORR_FIELD_UNSAVED(orr_guard, stamp, orr_u32_layout), U8(orr_guard, role),
               U8(orr_guard, queued), ORR_FIELD_UNSAVED(orr_guard, awaited, orr_u8_layout))};

static void clear_scratch(void *state) {
    orr_network *network = state;
    orr_workspace_clear(&network->work);
    g_clear_pointer(&network->outputs.at, g_free);
    g_clear_pointer(&network->bounds.at, g_free);
    g_clear_pointer(&network->due.at, g_free);
    network->outputs.capacity = network->bounds.capacity = network->due.capacity = 0;
}

const orr_layout orr_network_layout = {
    ORR_RECORD(orr_network, ORR_FIELD_ARRAY(orr_network, parts, part_layout),
               ORR_FIELD_ARRAY(orr_network, islands, island_layout),
               ORR_FIELD_ARRAY(orr_network, guards, guard_layout),
               ORR_FIELD(orr_network, steps, orr_u64_layout), ORR_FIELD(orr_network, serial, orr_u64_layout),
               F64(orr_network, since), ORR_FIELD_UNSAVED_ARRAY(orr_network, by_cell, link_layout),
               ORR_FIELD_UNSAVED_ARRAY(orr_network, spare_parts, orr_u32_layout),
               ORR_FIELD_UNSAVED_ARRAY(orr_network, spare_islands, orr_u32_layout),
               ORR_FIELD_UNSAVED_ARRAY(orr_network, spare_guards, orr_u32_layout),
               ORR_FIELD_UNSAVED_ARRAY(orr_network, queue, orr_u32_layout),
               ORR_FIELD_UNSAVED_ARRAY(orr_network, unarmed, orr_u32_layout),
               ORR_FIELD_UNSAVED(orr_network, alarms, orr_alarms_layout),
               ORR_FIELD_UNSAVED(orr_network, awaited, orr_u32_layout),
               ORR_FIELD_UNSAVED(orr_network, marks, orr_u32_layout)),
    .clear = clear_scratch};

bool orr_network_has_part(const orr_network *network, uint32_t id) {
    return id && id < network->parts.length && network->parts.at[id].binding.code.number;
}

bool orr_network_has_guard(const orr_network *network, uint32_t id) {
    return id && id < network->guards.length && network->guards.at[id].binding.code.number;
}

bool orr_network_has_watcher(const orr_network *network, uint32_t id) {
    return ORR_IS_GUARD(id) ? orr_network_has_guard(network, id / 2) : orr_network_has_part(network, id / 2);
}

static bool is_link(const orr_network *network, const orr_link *link) {
    return orr_network_has_part(network, link->part) &&
           link->index < network->parts.at[link->part].variables.length;
}

static bool binding_fits(const orr_network *network, const orr_binding *binding, uint32_t more,
                         uint32_t cells) {
    const orr_rates_type *type = binding->code.type;
    bool fits = binding->arguments.length == type->reads + type->constants + more;
    ORR_EACH(link, &binding->links)
        fits &= is_link(network, link) && link->argument < binding->arguments.length;
    ORR_EACH(tap, &binding->taps)
        fits &=
            tap->cell < cells && (tap->argument < binding->arguments.length || tap->argument == ORR_OUTSIDE);
    return fits;
}

/* Options that were joined need not pass orr_solver_options_check(). */
static bool are_usable(const orr_solver_options *options) {
    return (unsigned)options->method < ORR_METHODS && options->rtol >= 0 && options->atol >= 0 &&
           options->step >= 0 && options->max_step >= 0;
}

static bool place_parts(orr_network *network, uint32_t id) {
    const orr_island *island = &network->islands.at[id];
    const orr_stepper *stepper = &island->stepper;
    uint32_t size = 0;
    ORR_EACH(member, &island->parts) {
        if (!orr_network_has_part(network, *member) || network->parts.at[*member].island)
            return false;
        orr_part *part = &network->parts.at[*member];
        if (part->algebraic && (island->parts.length > 1 || !part->binding.code.law))
            return false;
        part->island = id;
        part->offset = size;
        size += part->variables.length;
    }
    return !island->parts.length ||
           (size && size == stepper->curves.length && stepper->fault < ORR_FAULTS && !isnan(stepper->end) &&
            are_usable(&stepper->options) && (!stepper->calls.length || stepper->origin.length == size));
}

/* A binding whose law reads a continuous variable must have a link for it. */
static bool has_its_links(const orr_network *network, const orr_part *part) {
    const orr_law *law = part->binding.code.law;
    const orr_link *link = part->binding.links.at, *end = link + part->binding.links.length;
    for (uint32_t i = 0; law && i < law->reads.length; i++)
        if (orr_network_variable(network, law->reads.at[i]) && (link == end || link++->argument != i))
            return false;
    return true;
}

static bool part_fits(orr_network *network, uint32_t id, uint32_t cells) {
    const orr_part *part = &network->parts.at[id];
    const orr_routine *code = &part->binding.code;
    bool fits = part->island && (code->law ? code->law->names != NULL : code->type->rates != NULL) &&
                binding_fits(network, &part->binding, code->law ? code->law->switches.length : 0, cells) &&
                part->variables.length == code->type->states && part->feeds.length <= code->type->feeds &&
                part->paths.length <= part->variables.length && has_its_links(network, part);
    ORR_EACH(feed, &part->feeds)
        fits &= is_link(network, feed) && network->parts.at[feed->part].island == part->island;
    ORR_EACH(guard, &part->switches)
        fits &= orr_network_has_guard(network, *guard) &&
                network->guards.at[*guard].role == ORR_GUARD_SWITCH && network->guards.at[*guard].owner == id;
    return fits;
}

static bool guard_fits(const orr_network *network, const orr_guard *guard, uint32_t cells) {
    const orr_routine *code = &guard->binding.code;
    return (code->law ? !code->law->names : code->type->until != NULL) && guard->role <= ORR_GUARD_WORK &&
           binding_fits(network, &guard->binding, code->law ? code->law->own.length : code->type->states,
                        cells) &&
           guard->span > 0 &&
           (guard->role != ORR_GUARD_SWITCH ||
            (code->law && orr_network_has_part(network, guard->owner) &&
             guard->argument < network->parts.at[guard->owner].binding.arguments.length));
}

static bool index_cells(orr_network *network, uint32_t id, uint32_t cells) {
    const orr_part *part = &network->parts.at[id];
    for (uint32_t i = 0; i < part->variables.length; i++) {
        uint32_t cell = part->variables.at[i].cell;
        if (cell >= cells)
            return false;
        if (cell)
            network->by_cell.at[cell] = (orr_link){id, i};
    }
    return true;
}

static bool fits(orr_network *network, uint32_t cells) {
    bool fit = true;
    orr_array_resize(&network->by_cell, cells);
    for (uint32_t id = 1; fit && id < network->islands.length; id++)
        fit = place_parts(network, id);
    for (uint32_t id = 1; fit && id < network->parts.length; id++)
        fit = !orr_network_has_part(network, id) || index_cells(network, id, cells);
    for (uint32_t id = 1; fit && id < network->parts.length; id++) {
        const orr_part *part = &network->parts.at[id];
        fit = orr_network_has_part(network, id)
                  ? part_fits(network, id, cells)
                  : !(part->feeds.length | part->switches.length | part->binding.taps.length);
    }
    for (uint32_t id = 1; fit && id < network->guards.length; id++) {
        const orr_guard *guard = &network->guards.at[id];
        fit = orr_network_has_guard(network, id) ? guard_fits(network, guard, cells)
                                                 : !guard->binding.taps.length;
    }
    return fit;
}

static void enlist_island(orr_network *network, uint32_t id) {
    orr_island *island = &network->islands.at[id];
    if (island->queued)
        *orr_array_push(&network->queue) = ORR_ISLAND_NODE(id);
    if (!island->parts.length) {
        *orr_array_push(&network->spare_islands) = id;
        return;
    }
    orr_island_arrange(network, id);
    if (!island->queued)
        orr_alarms_set(&network->alarms, ORR_ISLAND_NODE(id), island->stepper.end);
    ORR_EACH(part, &island->parts)
        ORR_EACH(link, &network->parts.at[*part].binding.links)
            if (link->position == ORR_OUTSIDE)
                orr_island_add_reader(network, orr_part_island(network, link->part), ORR_ISLAND_NODE(id), 0);
}

bool orr_network_restore(orr_network *network, uint32_t cell_count) {
    if (!fits(network, cell_count))
        return false;
    for (uint32_t id = 1; id < network->parts.length; id++)
        if (!orr_network_has_part(network, id))
            *orr_array_push(&network->spare_parts) = id;
    for (uint32_t id = 1; id < network->islands.length; id++)
        enlist_island(network, id);
    for (uint32_t id = 1; id < network->guards.length; id++) {
        if (network->guards.at[id].queued)
            *orr_array_push(&network->queue) = ORR_GUARD_NODE(id);
        if (orr_network_has_guard(network, id))
            orr_guard_enlist(network, id);
        else
            *orr_array_push(&network->spare_guards) = id;
    }
    return true;
}

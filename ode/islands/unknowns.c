/* Keeps the unknowns of islands true to their equations when something jumps. They are solved for at once,
 * and not when they are read, so that conditions on them turn in the same instant and reading changes
 * nothing. */
#include "ode/islands/sliding.h"

void orr_island_list_rows(orr_network *network, orr_island *island) {
    bool any = false;
    orr_array_resize(&island->rows, island->stepper.curves.length);
    ORR_EACH(id, &island->subsystems) {
        const orr_subsystem *subsystem = &network->subsystems.at[*id];
        orr_row *row = island->rows.at + subsystem->offset;
        ORR_EACH(variable, &subsystem->variables) {
            *row = variable->held ? (orr_row){0} : network->hooks->row(network, variable->cell);
            any |= row++->kind == ORR_ROW_UNKNOWN;
        }
    }
    island->rows.length = any ? island->rows.length : 0;
}

void orr_assembly_loosen(void *data, bool loose) {
    const orr_assembly *self = data;
    ORR_EACH(id, &self->island->subsystems) {
        const orr_subsystem *subsystem = &self->network->subsystems.at[*id];
        ORR_EACH(number, &subsystem->switches) {
            const orr_guard *guard = &self->network->guards.at[*number];
            double unheld = guard->binding.code.rhs->is_root ? guard->band ?: DBL_MIN : NAN;
            if (subsystem->binding.code.rhs->is_implicit)
                subsystem->binding.arguments.at[guard->argument] =
                    loose ? unheld : orr_switch_argument(guard);
        }
    }
}

void orr_network_announce(orr_network *network) {
    if (network->jumps.length)
        network->hooks->announce(network);
}

/* A switch watches no cell for the variables of its own subsystem, so it must be told when they jump. */
static void notice_switches(orr_network *network, uint32_t subsystem) {
    ORR_EACH(guard, &network->subsystems.at[subsystem].switches)
        if (!network->guards.at[*guard].band)
            orr_guard_notice(network, *guard);
}

void orr_island_solve(orr_network *network, uint32_t id) {
    orr_assembly assembly;
    orr_island_touch(network, id, true);
    orr_island_assemble(network, id, &assembly);
    orr_island *island = &network->islands.at[id];
    orr_stepper *stepper = &island->stepper;
    if (!island->rows.length)
        return;
    orr_array_reserve(&network->work->y, stepper->curves.length);
    double *y = network->work->y.at;
    for (uint32_t i = 0; i < stepper->curves.length; i++)
        y[i] = stepper->curves.at[i].term[0];
    stepper->culprit = 0;
    assembly.is_bounded = true;
    stepper->fault =
        orr_unknowns_solve(stepper, &assembly.system, network->work, orr_network_now(network), y, false);
    island->solved = true;
    ORR_EACH(member, &island->subsystems) {
        const orr_subsystem *subsystem = &network->subsystems.at[*member];
        for (uint32_t i = subsystem->offset; i < subsystem->offset + subsystem->variables.length; i++) {
            if (!orr_same_value(y[i], stepper->curves.at[i].term[0]))
                *orr_array_push(&network->jumps) = subsystem->variables.at[i - subsystem->offset].cell;
            stepper->curves.at[i].term[0] = y[i];
        }
    }
    ORR_EACH(member, &island->subsystems)
        notice_switches(network, *member);
}

/* Whether it reads what it did when its island was last solved. */
static bool is_unchanged(const orr_network *network, const orr_binding *binding) {
    ORR_EACH(cell_link, &binding->cell_links)
        if (cell_link->argument != ORR_OUTSIDE &&
            binding->arguments.at[cell_link->argument] != (*network->cells)[cell_link->cell])
            return false;
    ORR_EACH(link, &binding->links)
        if (link->position == ORR_OUTSIDE &&
            binding->arguments.at[link->argument] !=
                orr_subsystem_reading(network, link->subsystem, link->index, orr_network_now(network)))
            return false;
    return true;
}

void orr_subsystem_solve(orr_network *network, uint32_t id) {
    const orr_subsystem *subsystem = &network->subsystems.at[id];
    const orr_island *island = &network->islands.at[subsystem->island];
    if (!island->solved || island->reshaped || !is_unchanged(network, &subsystem->binding))
        orr_island_solve(network, subsystem->island);
    orr_network_announce(network);
}

void orr_subsystem_follow_assignment(orr_network *network, uint32_t id) {
    if (orr_island_is_implicit(network, orr_subsystem_island(network, id)))
        orr_island_solve(network, network->subsystems.at[id].island);
    else
        notice_switches(network, id);
    if (orr_subsystem_begin_slides(network, id) &&
        orr_island_is_implicit(network, orr_subsystem_island(network, id)))
        orr_island_solve(network, network->subsystems.at[id].island);
    orr_network_announce(network);
}

void orr_network_solve(orr_network *network) {
    for (uint32_t id = 1; id < network->subsystems.length; id++)
        if (orr_network_has_subsystem(network, id) && orr_subsystem_is_implicit(&network->subsystems.at[id]))
            orr_subsystem_solve(network, id);
}

void orr_island_report_unsolved(orr_network *network, const orr_island *island) {
    g_autoptr(GString) names = g_string_new(NULL);
    orr_place place = ORR_NOWHERE;
    uint32_t count = 0;
    ORR_EACH(id, &island->subsystems) {
        const orr_subsystem *subsystem = &network->subsystems.at[*id];
        for (uint32_t i = 0; i < subsystem->variables.length; i++) {
            if (!orr_link_is_unknown(network, &(orr_link){*id, i}))
                continue;
            place = count ? place : subsystem->binding.code.rhs->places[i];
            orr_unknowns_name(names, count++, subsystem->binding.code.rhs->names[i]);
        }
    }
    g_autofree char *message =
        orr_unknowns_explain(&island->stepper, names->str, count, island->stepper.start);
    network->hooks->fail(network, 0, place, message);
}

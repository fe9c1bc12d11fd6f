/* Among thousands of islands, the next to wake has left the cache. While the present one is worked on, each
 * call follows one more of the pointers from the next guard. */
#include "ode/islands/nodes.h"

enum { FEW_CELLS = 4, SHORT_PROGRAM = 192 /* bytes */, BEYOND_CACHES = 4096 /* islands */ };

/* A call that only prefetches would be optimised away, so these must be inlined. */
static inline __attribute__((always_inline)) void prefetch_each(const void *const *arrays, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (arrays[i]) /* NULL would cost a page walk */
            __builtin_prefetch(arrays[i]);
}

static inline __attribute__((always_inline)) void prefetch_binding(const orr_binding *binding) {
    const orr_routine *code = &binding->code;
    prefetch_each((const void *[]){binding->links.at, binding->cell_links.at, binding->arguments.at}, 3);
    orr_prefetch(code->type, code->rhs ? sizeof *code->rhs : sizeof *code->type);
}

static void expect_cells(const orr_network *network, const orr_binding *binding) {
    for (uint32_t i = 0; i < MIN(binding->cell_links.length, FEW_CELLS); i++) {
        const orr_cell_link *cell_link = &binding->cell_links.at[i];
        if (cell_link->cell < network->by_cell.length)
            __builtin_prefetch(&network->by_cell.at[cell_link->cell]);
        network->hooks->expect_cell(network, cell_link);
    }
}

void orr_network_prefetch(const orr_network *network, int depth) {
    uint32_t node = orr_alarms_first(&network->alarms).node;
    if (depth == 3 && network->islands.length >= BEYOND_CACHES) {
        uint32_t second = orr_alarms_runner_up(&network->alarms);
        if (ORR_IS_GUARD(second) && second / 2 < network->guards.length)
            orr_prefetch(&network->guards.at[second / 2], sizeof(orr_guard));
    }
    if (!ORR_IS_GUARD(node) || node / 2 >= network->guards.length)
        return;
    const orr_guard *guard = &network->guards.at[node / 2];
    if (!guard->binding.code.type)
        return;
    network->hooks->expect(network, guard, depth);
    if (depth == 1) {
        orr_alarms_expect(&network->alarms, node);
        return prefetch_binding(&guard->binding);
    }
    if (!guard->binding.links.length)
        return;
    const orr_subsystem *subsystem = &network->subsystems.at[guard->binding.links.at[0].subsystem];
    if (depth == 2) {
        expect_cells(network, &guard->binding);
        return orr_prefetch(subsystem, sizeof *subsystem);
    }
    const orr_island *island = &network->islands.at[subsystem->island];
    if (depth == 3) {
        prefetch_binding(&subsystem->binding);
        return orr_prefetch(island, sizeof *island);
    }
    expect_cells(network, &subsystem->binding);
    if (subsystem->binding.code.rhs)
        orr_prefetch(subsystem->binding.code.rhs->value, SHORT_PROGRAM);
    const void *arrays[] = {island->stepper.curves.at, island->subsystems.at, island->readers.at,
                            subsystem->paths.at, subsystem->variables.at};
    prefetch_each(arrays, G_N_ELEMENTS(arrays));
}

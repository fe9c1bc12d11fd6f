/* Among thousands of islands, the next to wake has left the cache. While the present one is worked on, each
 * call follows one more of the pointers from the next guard. */
#include "ode/islands/nodes.h"

enum { FEW_TAPS = 4, SHORT_PROGRAM = 192 /* bytes */, BEYOND_CACHES = 4096 /* islands */ };

/* A call that only prefetches would be optimised away, so these must be inlined. */
static inline __attribute__((always_inline)) void prefetch_each(const void *const *arrays, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (arrays[i]) /* NULL would cost a page walk */
            __builtin_prefetch(arrays[i]);
}

static inline __attribute__((always_inline)) void prefetch_binding(const orr_binding *binding) {
    const orr_routine *code = &binding->code;
    prefetch_each((const void *[]){binding->links.at, binding->taps.at, binding->arguments.at}, 3);
    orr_prefetch(code->type, code->rhs ? sizeof *code->rhs : sizeof *code->type);
}

static void expect_taps(const orr_network *network, const orr_binding *binding) {
    for (uint32_t i = 0; i < MIN(binding->taps.length, FEW_TAPS); i++) {
        const orr_cell_link *tap = &binding->taps.at[i];
        if (tap->cell < network->by_cell.length)
            __builtin_prefetch(&network->by_cell.at[tap->cell]);
        network->hooks->expect_tap(network, tap);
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
    const orr_part *part = &network->parts.at[guard->binding.links.at[0].part];
    if (depth == 2) {
        expect_taps(network, &guard->binding);
        return orr_prefetch(part, sizeof *part);
    }
    const orr_island *island = &network->islands.at[part->island];
    if (depth == 3) {
        prefetch_binding(&part->binding);
        return orr_prefetch(island, sizeof *island);
    }
    expect_taps(network, &part->binding);
    if (part->binding.code.rhs)
        orr_prefetch(part->binding.code.rhs->value, SHORT_PROGRAM);
    const void *arrays[] = {island->stepper.curves.at, island->parts.at, island->readers.at, part->paths.at,
                            part->variables.at};
    prefetch_each(arrays, G_N_ELEMENTS(arrays));
}

/* Decides when a plan is compiled, and shares its kernels among engines. */
#include "core/engine/kernel.h"

/* Rough costs in seconds, beside those in module.c. */
#define INTERPRET_INSTRUCTION 0.5e-9 /* for one strip */
#define REVIEW_EVERY 2e-3

struct orr_native {
    const orr_machine *machine;
    bool alone;
    orr_module *module;
    double interpreted; /* seconds so far, over all engines */
};

void orr_native_free(orr_native *native) {
    orr_module_free(native->module);
    g_free(native);
}

orr_kernel_choice orr_kernel_choose(orr_plan *plan, const orr_machine *machine, uint32_t lanes,
                                    const orr_engine_options *options) {
    return (orr_kernel_choice){
        .ticks_to_review = options->backend == ORR_BACKEND_INTERPRETED ? INT64_MAX : 0,
        .plan = plan,
        .machine = machine,
        .lanes = lanes,
        .options = *options,
    };
}

static orr_native *native_of(const orr_kernel_choice *choice) {
    orr_plan *plan = choice->plan;
    bool alone = choice->lanes == 1;
    for (GSList *link = plan->kernels; link; link = link->next) {
        orr_native *native = link->data;
        if (native->machine == choice->machine && native->alone == alone)
            return native;
    }
    orr_native *native = g_new(orr_native, 1);
    GString *source = orr_kernel_source(plan, choice->machine->width, alone);
    *native = (orr_native){choice->machine, alone, orr_module_new(source, choice->machine->flags)};
    plan->kernels = g_slist_prepend(plan->kernels, native);
    return native;
}

void orr_kernel_review(orr_kernel_choice *choice, double ticks) {
    double tick_cost = INTERPRET_INSTRUCTION, ops = 0;
    ORR_EACH(part, &choice->plan->parts) {
        /* The instructions of a tick come before those that start a column. */
        double instructions = part->shape.start.first;
        double strips = ceil((double)part->members * choice->lanes / choice->machine->width);
        tick_cost += instructions * (strips + 1) * INTERPRET_INSTRUCTION;
        /* A lone column is compiled twice, as blocks and as stages. */
        ops += instructions * (part->members * choice->lanes == 1 ? 2 : 1);
    }
    pthread_mutex_lock(&choice->plan->lock);
    orr_native *native = native_of(choice);
    /* An engine's first burst counts too, since a fork may never come to a second review. */
    native->interpreted +=
        (choice->interval ? (double)choice->interval : MIN(ticks, ORR_GOOD_BURST)) * tick_cost;
    double work =
        MAX(native->interpreted + ticks * tick_cost, choice->options.lane_ticks / choice->lanes * tick_cost);
    bool final;
    choice->parts = orr_module_review(native->module, work, ops, &choice->options, &final);
    pthread_mutex_unlock(&choice->plan->lock);
    choice->interval = MAX(ORR_GOOD_BURST, (int64_t)(REVIEW_EVERY / tick_cost));
    choice->ticks_to_review = final ? INT64_MAX : choice->interval;
}

/* Runs a set of lanes on the interpreter, and on the kernel of its layout once that repays building. */
#include "core/engine/module.h"
#include "ode/lanes/layout.h"

enum {
    SETTLED_PASSES =
        1024, /* without growth, before the layout of a model with work is taken to be the last */
    REVIEW_PASSES = 512,
    MOST_OPS = 60000, /* in a pass; the compiler would take many seconds over more */
    MOST_LONE_OPS =
        12000, /* beyond which a single run gains little from a lane, and loses until it is compiled */
};
static const double seconds_per_op = 0.25e-9;
static const double ops_compiled = 2; /* for each in a pass, since the steps of high order have code too */

void orr_lanes_note_growth(orr_lanes *lanes, uint64_t what, uint32_t ops) {
    lanes->layout = orr_random_derive(lanes->layout, what);
    lanes->ops += ops;
    lanes->kernel = &lanes->stepping->interpreter;
    lanes->passes = 0;
    lanes->to_review =
        lanes->options.backend == ORR_BACKEND_INTERPRETED || lanes->ops > MOST_OPS ? INFINITY : 0;
}

static orr_layout_kernel *kernel_for(const orr_lanes *lanes) {
    ORR_EACH(each, &lanes->code->kernels)
        if (each->layout == lanes->layout)
            return each;
    orr_layout_kernel *added = orr_array_push(&lanes->code->kernels);
    *added = (orr_layout_kernel){lanes->layout};
    return added;
}

/* Work and its guards add slots for a while, and a kernel for each layout on the way would be wasted. */
static void review(orr_lanes *lanes) {
    double passes = lanes->passes ? REVIEW_PASSES - lanes->to_review : 0;
    bool settled = lanes->passes >= SETTLED_PASSES || !lanes->code->has_work, final = false;
    pthread_mutex_lock(&lanes->code->lock);
    orr_layout_kernel *own = kernel_for(lanes);
    own->interpreted += passes * lanes->ops * seconds_per_op;
    if (!own->module && settled && orr_module_is_worth_a_look(own->interpreted, lanes->ops, &lanes->options))
        own->module = orr_module_new(orr_lanes_source(lanes), lanes->machine->flags);
    const orr_lane_kernel *kernel =
        own->module ? orr_module_review(own->module, own->interpreted, ops_compiled * lanes->ops,
                                        &lanes->options, &final)
                    : NULL;
    pthread_mutex_unlock(&lanes->code->lock);
    lanes->kernel = kernel ?: lanes->kernel;
    lanes->to_review = final ? INFINITY : REVIEW_PASSES;
}

/* A network has vectors of variables, and compiled rates at any size. A lone lane, or a few that are too
 * large to compile, save only its upkeep. */
bool orr_lanes_are_of_use(const orr_lanes *lanes) {
    enum { RUN_UPKEEP = 4000, NODE_UPKEEP = 1000 }; /* in ops; a node is an island or a guard */
    uint32_t upkeep = RUN_UPKEEP + NODE_UPKEEP * (lanes->islands.length + lanes->guards.length);
    if (lanes->count == 1)
        return lanes->ops <= MIN(upkeep, MOST_LONE_OPS);
    return lanes->count > ORR_WIDEST / 2 || lanes->ops <= MAX(lanes->count * upkeep, MOST_OPS);
}

bool orr_lanes_are_compiled(const orr_lanes *lanes) {
    return lanes->kernel != &lanes->stepping->interpreter;
}

orr_lanes_progress orr_lanes_advance(orr_lanes *lanes, double horizon, bool eager) {
    if (ORR_UNLIKELY(lanes->to_review <= 0))
        review(lanes);
    if (!lanes->frame.dt)
        orr_lanes_pack(lanes, horizon);
    uint32_t outcome = lanes->kernel->advance(&lanes->frame, horizon, eager),
             passes = outcome / ORR_LANES_PASS;
    lanes->frame.newcomers = false;
    lanes->passes += passes;
    lanes->to_review -= passes;
    return (orr_lanes_progress){outcome & ORR_LANES_STUCK, !(outcome & ORR_LANES_UNFINISHED)};
}

bool orr_lanes_follow(orr_lanes *lanes, double time) {
    return lanes->kernel->follow(&lanes->frame, time);
}

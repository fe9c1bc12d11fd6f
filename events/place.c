/* What tanks, rendezvous and signals share. */
#include "events/internal.h"

uint32_t orr_place_new(orr_env *env, const char *name, orr_name_class class, uint8_t role) {
    orr_timeline *timeline = env->timeline;
    uint32_t id = timeline->places.length;
    if (!orr_env_is_usable(env) || !orr_name_add(timeline, env->index, class, name, id))
        return 0;
    *orr_array_push(&timeline->places) = (orr_place_state){.class = class};
    PLACE(id)->takers = orr_line_new(timeline, role, id);
    PLACE(id)->givers = orr_line_new(timeline, role, id);
    return id;
}

bool orr_place_wait(orr_timeline *timeline, uint32_t in, double priority, double amount, double timeout) {
    orr_wait_claim(timeline, in, priority, amount);
    orr_line_touch(timeline, in);
    return orr_wait_enter(timeline, WAIT_CLAIMS, timeout);
}

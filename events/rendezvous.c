/* Rendezvous, at which a host and a visitor meet. */
#include "events/internal.h"

orr_rendezvous orr_rendezvous_new(orr_env *env, const char *name) {
    return ORR_HANDLE_OF(orr_rendezvous, env->timeline, ORR_NAME_RENDEZVOUS,
                         orr_place_new(env, name, ORR_NAME_RENDEZVOUS, LINE_RENDEZVOUS));
}

orr_rendezvous orr_rendezvous_find(orr_env *env, const char *name) {
    return ORR_HANDLE_OF(orr_rendezvous, env->timeline, ORR_NAME_RENDEZVOUS,
                         orr_name_find(env->timeline, env->index, ORR_NAME_RENDEZVOUS, name));
}

static void pair_with(orr_timeline *timeline, const orr_claim *to, const orr_claim *partner) {
    orr_extra *extra = orr_task_extra(timeline, to->task);
    extra->value = partner->amount;
    extra->partner = orr_task_handle(timeline, partner->task);
    orr_wait_end(timeline, to->task, ORR_GRANTED);
}

void orr_rendezvous_serve(orr_timeline *timeline, uint32_t index) {
    const orr_place_state place = *PLACE(LINE(index)->owner);
    while (LINE(place.takers)->first && LINE(place.givers)->first) {
        const orr_claim host = *CLAIM(LINE(place.takers)->first), guest = *CLAIM(LINE(place.givers)->first);
        pair_with(timeline, &host, &guest);
        pair_with(timeline, &guest, &host);
    }
}

bool orr_wait_meet(orr_env *env, orr_rendezvous place, bool as_host, double value, double timeout) {
    orr_timeline *timeline = env->timeline;
    return !orr_wait_allowed(timeline, timeout) || !PLACE_OK(place, ORR_NAME_RENDEZVOUS) ||
           orr_place_wait(timeline, as_host ? PLACE(place.id)->takers : PLACE(place.id)->givers, 0, value,
                          timeout);
}

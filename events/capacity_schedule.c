/* Capacity schedules. */
#include "events/internal.h"

/* A time is counted from the schedule's origin, so that repeats do not drift. */
static double next_time(const orr_timeline *timeline, const orr_resource_state *resource) {
    uint64_t count = resource->shifts.length, round = count ? resource->next_shift / count : 0;
    if (!count || (round && resource->period == 0))
        return INFINITY;
    double offset = (double)round * resource->period + resource->shifts.at[resource->next_shift % count].time;
    return orr_snap(timeline, MAX(resource->origin + offset, timeline->now));
}

/* Takes the last of the changes that are due, and schedules the next. */
static void change_shift(orr_env *env, void *payload) {
    orr_timeline *timeline = env->timeline;
    uint32_t id = *(const uint32_t *)payload;
    if (!HANDLE_OK((orr_resource){id}, ORR_NAME_RESOURCE, timeline->resources))
        return;
    orr_resource_state *resource = &timeline->resources.at[id];
    double capacity = NAN, time = 0;
    while ((time = next_time(timeline, resource)) <= timeline->now && !orr_timeline_spin(timeline))
        capacity = resource->shifts.at[resource->next_shift++ % resource->shifts.length].value;
    uint32_t task = time < INFINITY ? orr_task_new(timeline, orr_kind_of(env, &orr_shift_type), &id) : 0;
    if (task)
        orr_task_schedule(timeline, task, time, ORR_PRIORITY_FIRST);
    resource->shift_event = orr_event_handle(timeline, task);
    if (isnan(capacity))
        return;
    resource->planned = capacity;
    resource->altered = true; /* so that the plan is kept, and found to be met */
    orr_resource_set_capacity(env, (orr_resource){id}, capacity);
}

static void do_chore(orr_env *env, void *payload) {
    env->timeline->chores++;
    change_shift(env, payload);
}

const orr_type orr_shift_type = {"(capacity schedule)", sizeof(uint32_t), do_chore, .version = 1};

static bool schedule_check(orr_timeline *timeline, const char *name, const orr_sample *shifts, size_t count,
                           double period) {
    bool fit = period >= 0 && period < INFINITY && count <= ORR_MAX_EVENTS && (shifts || !count);
    for (size_t i = 0; fit && i < count; i++) {
        fit = shifts[i].time >= (i ? shifts[i - 1].time : 0) && shifts[i].time <= (period ? period : DBL_MAX);
        if (!orr_capacity_check(timeline, name, shifts[i].value))
            return false;
    }
    if (!fit)
        FAIL(RUN, "the schedule of '%s' needs times that rise from 0, and stay within any period", name);
    return fit;
}

void orr_resource_schedule_from(orr_env *env, orr_resource resource, const orr_sample *shifts, size_t count,
                                double period, double origin) {
    orr_timeline *timeline = env->timeline;
    if (!HANDLE_OK(resource, ORR_NAME_RESOURCE, timeline->resources) ||
        !schedule_check(timeline, orr_name_of(timeline, ORR_NAME_RESOURCE, resource.id), shifts, count,
                        period))
        return;
    orr_event_cancel(env, timeline->resources.at[resource.id].shift_event);
    orr_resource_state *state = &timeline->resources.at[resource.id];
    state->shifts.length = 0;
    for (size_t i = 0; i < count; i++)
        *orr_array_push(&state->shifts) = shifts[i];
    state->origin = origin;
    state->period = period;
    state->next_shift = 0;
    change_shift(env, &resource.id);
    RESOURCE(resource.id)->size = MAX(RESOURCE(resource.id)->size, orr_schedule_peak(RESOURCE(resource.id)));
    orr_resource_resize(timeline, resource.id);
    orr_lines_flush(timeline);
}

void orr_resource_schedule(orr_env *env, orr_resource resource, const orr_sample *shifts, size_t count,
                           double period) {
    orr_resource_schedule_from(env, resource, shifts, count, period, env->timeline->now);
}

double orr_schedule_peak(const orr_resource_state *resource) {
    double peak = 0;
    ORR_EACH(shift, &resource->shifts)
        peak = MAX(peak, shift->value);
    return peak;
}

double orr_schedule_peak_ahead(const orr_resource_state *resource, double end) {
    if (resource->period > 0)
        return orr_schedule_peak(resource);
    double peak = 0;
    for (uint64_t i = resource->next_shift;
         i < resource->shifts.length && resource->origin + resource->shifts.at[i].time < end; i++)
        peak = MAX(peak, resource->shifts.at[i].value);
    return peak;
}

bool orr_resource_is_altered(const orr_timeline *timeline, uint32_t id) {
    return timeline->resources.at[id].altered;
}

double orr_shifts_longest_period(const orr_timeline *timeline) {
    double longest = 0;
    ORR_EACH(resource, &timeline->resources)
        longest = MAX(longest, resource->period);
    return longest;
}

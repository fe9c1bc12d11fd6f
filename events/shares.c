/* The shares of a resource's units that are busy, idle, down and off shift. */
#include "events/internal.h"

void orr_shares_publish(orr_timeline *timeline, const orr_resource_state *resource, double busy) {
    double size = MAX(resource->size, resource->held), idle = MAX(orr_resource_spare(resource), 0);
    double off = size - busy - idle - resource->down;
    if (size == 0 || size == INFINITY) {
        idle = idle == INFINITY;
        off = 1 - idle;
        busy = 0;
        size = 1;
    }
    orr_gauge_set(timeline, resource->shares + ORR_UNITS_DOWN, resource->down);
    orr_gauge_set(timeline, resource->shares + ORR_BUSY_SHARE, busy / size);
    orr_gauge_set(timeline, resource->shares + ORR_IDLE_SHARE, idle / size);
    orr_gauge_set(timeline, resource->shares + ORR_DOWN_SHARE, resource->down / size);
    orr_gauge_set(timeline, resource->shares + ORR_OFF_SHARE, off / size);
}

static void add_cells(orr_timeline *timeline, uint32_t id) {
    static const char *const suffixes[ORR_RESOURCE_SHARES] = {".down", ".busy_share", ".idle_share",
                                                              ".down_share", ".off_share"};
    orr_env *env = orr_timeline_env(timeline, orr_name_env(timeline, ORR_NAME_RESOURCE, id));
    const char *name = RESOURCE_NAME(id) + (env->index ? strlen(orr_env_name(env)) + 1 : 0);
    uint32_t first = timeline->cells.length;
    for (size_t i = 0; i < ORR_RESOURCE_SHARES; i++)
        if (!orr_cell_add(env, name, suffixes[i], ORR_CELL_GAUGE, 0))
            return;
    RESOURCE(id)->shares = first;
    RESOURCE(id)->traits |= RESOURCE_SHARES;
    orr_resource_resize(timeline, id);
    orr_lines_flush(timeline);
}

orr_variable orr_resource_share(orr_env *env, orr_resource resource, orr_share share) {
    orr_timeline *timeline = env->timeline;
    if (share >= ORR_RESOURCE_SHARES)
        FAIL(MISUSE, "there is no share number %d", (int)share);
    if (share >= ORR_RESOURCE_SHARES || !RESOURCE_OK(resource))
        return (orr_variable){0};
    if (!RESOURCE(resource.id)->shares)
        add_cells(timeline, resource.id);
    uint32_t first = RESOURCE(resource.id)->shares;
    return ORR_HANDLE_OF(orr_variable, timeline, ORR_NAME_CELL, first ? first + share : 0);
}

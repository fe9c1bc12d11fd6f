/* Tanks of bulk amounts. */
#include "events/internal.h"

/* The relative tolerance of a level, so that ten fills of 0.1 allow a drain of 1. */
static const double SLACK = 1e-12;

orr_tank orr_tank_new(orr_env *env, const char *name, double capacity, double initial) {
    orr_timeline *timeline = env->timeline;
    uint32_t level = orr_cell_add(env, name, ".level", ORR_CELL_GAUGE, initial);
    uint32_t id = level ? orr_place_new(env, name, ORR_NAME_TANK, LINE_TANK) : 0;
    if (!id)
        return (orr_tank){0};
    if (!(initial >= 0 && initial <= capacity && initial < INFINITY))
        FAIL(RUN, "the tank '%s' must start with from 0 up to its capacity", name);
    PLACE(id)->level = level;
    PLACE(id)->capacity = capacity;
    return ORR_HANDLE_OF(orr_tank, env->timeline, ORR_NAME_TANK, id);
}

void orr_tank_set_capacity(orr_timeline *timeline, uint32_t id, double capacity) {
    if (!(capacity >= 0))
        FAIL(RUN, "the capacity of '%s' must be 0 or more", orr_name_of(timeline, ORR_NAME_TANK, id));
    PLACE(id)->capacity = capacity;
}

orr_tank orr_tank_find(orr_env *env, const char *name) {
    return ORR_HANDLE_OF(orr_tank, env->timeline, ORR_NAME_TANK,
                         orr_name_find(env->timeline, env->index, ORR_NAME_TANK, name));
}

orr_variable orr_tank_level(orr_env *env, orr_tank tank) {
    orr_timeline *timeline = env->timeline;
    return ORR_HANDLE_OF(orr_variable, env->timeline, ORR_NAME_CELL,
                         PLACE_OK(tank, ORR_NAME_TANK) ? PLACE(tank.id)->level : 0);
}

double orr_tank_level_of(const orr_timeline *timeline, uint32_t id) {
    return timeline->cells.at[PLACE(id)->level];
}

bool orr_tank_allows(const orr_timeline *timeline, uint32_t id, double change) {
    double level = orr_tank_level_of(timeline, id) + change;
    return !(level < -SLACK * fabs(change) || level > PLACE(id)->capacity * (1 + SLACK));
}

static bool change_level(orr_timeline *timeline, uint32_t id, double change, uint32_t task) {
    const orr_place_state *tank = PLACE(id);
    double level = timeline->cells.at[tank->level] + change;
    if (!orr_tank_allows(timeline, id, change))
        return false;
    TRACE(change < 0 ? "get" : "put", task, orr_name_of(timeline, ORR_NAME_TANK, id), fabs(change), -1);
    orr_gauge_set(timeline, tank->level, CLAMP(level, 0, tank->capacity));
    orr_line_touch(timeline, change < 0 ? tank->givers : tank->takers);
    return true;
}

void orr_tank_serve(orr_timeline *timeline, uint32_t index) {
    for (uint32_t claim = 0; (claim = LINE(index)->first);) {
        if (!change_level(timeline, LINE(index)->owner, CLAIM(claim)->amount, CLAIM(claim)->task))
            return;
        orr_wait_end(timeline, CLAIM(claim)->task, ORR_GRANTED);
    }
}

static bool amount_check(orr_timeline *timeline, orr_tank tank, double amount, double priority) {
    if (!PLACE_OK(tank, ORR_NAME_TANK))
        return false;
    if (amount >= 0 && amount < INFINITY && amount <= PLACE(tank.id)->capacity * (1 + SLACK) &&
        !isnan(priority))
        return true;
    FAIL(RUN, "an amount for the tank '%s' must be from 0 up to its capacity, and its priority a number",
         orr_name_of(timeline, ORR_NAME_TANK, tank.id));
    return false;
}

bool orr_tank_try_change(orr_env *env, orr_tank tank, double change) {
    orr_timeline *timeline = env->timeline;
    if (!amount_check(timeline, tank, fabs(change), 0) || !MAY_CHANGE)
        return false;
    uint32_t in = change < 0 ? PLACE(tank.id)->takers : PLACE(tank.id)->givers;
    bool done = !LINE(in)->first && change_level(timeline, tank.id, change, timeline->current);
    orr_lines_flush(timeline);
    return done;
}

bool orr_wait_fill(orr_env *env, orr_tank tank, double amount, double priority, double timeout) {
    orr_timeline *timeline = env->timeline;
    return !orr_wait_allowed(timeline, timeout) || !amount_check(timeline, tank, amount, priority) ||
           orr_place_wait(timeline, PLACE(tank.id)->givers, priority, amount, timeout);
}

bool orr_wait_drain(orr_env *env, orr_tank tank, double amount, double priority, double timeout) {
    orr_timeline *timeline = env->timeline;
    return !orr_wait_allowed(timeline, timeout) || !amount_check(timeline, tank, amount, priority) ||
           orr_place_wait(timeline, PLACE(tank.id)->takers, priority, -amount, timeout);
}

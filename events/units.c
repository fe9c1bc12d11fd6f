/* The units of a resource that fails: which are down, and in which holdings. Those numbered below the
 * capacity are on shift. */
#include "events/internal.h"

/* Adds a unit to the counts of its resource, or for -1 takes it out. */
static void count_unit(orr_timeline *timeline, orr_resource_state *resource, uint32_t number, int sign) {
    const orr_unit *unit = &resource->units.at[number];
    resource->available.at[number] = !unit->down && !unit->holding;
    if (!unit->down)
        return;
    resource->down += (uint32_t)sign;
    if (unit->holding)
        resource->held_down += (uint32_t)sign;
    else if (number < timeline->cells.at[resource->cells + CAPACITY])
        resource->usable -= sign;
}

void orr_units_recount(orr_timeline *timeline, uint32_t id) {
    orr_resource_state *resource = RESOURCE(id);
    resource->usable = timeline->cells.at[resource->cells + CAPACITY];
    resource->down = resource->held_down = 0;
    if (resource->units.length)
        orr_array_resize(&resource->available, resource->units.length);
    for (uint32_t number = 0; number < resource->units.length; number++)
        count_unit(timeline, resource, number, 1);
}

void orr_units_grow(orr_timeline *timeline, uint32_t id, double count) {
    if (count > ORR_MAX_FAILING_UNITS)
        return FAIL(LIMIT, "'%s' has failures, so it can have at most %d units", RESOURCE_NAME(id),
                    ORR_MAX_FAILING_UNITS);
    uint32_t before = RESOURCE(id)->units.length;
    while (RESOURCE(id)->units.length < count && !timeline->failure) {
        *orr_array_push(&RESOURCE(id)->units) = (orr_unit){.left = NAN, .next = ORR_NO_UNIT};
        *orr_array_push(&RESOURCE(id)->available) = true;
        orr_unit_start(timeline, id, RESOURCE(id)->units.length - 1);
    }
    RESOURCE(id)->size = MAX(RESOURCE(id)->size, count);
    if (count > before &&
        !orr_memory_can_fill(RESOURCE(id)->units.at, RESOURCE(id)->units.capacity * sizeof(orr_unit)))
        FAIL(LIMIT, "there is not enough memory for the units of '%s'", RESOURCE_NAME(id));
}

static void set_holding(orr_timeline *timeline, uint32_t id, uint32_t number, uint32_t holding) {
    count_unit(timeline, RESOURCE(id), number, -1);
    UNIT(id, number)->holding = holding;
    count_unit(timeline, RESOURCE(id), number, 1);
}

uint32_t orr_units_down(const orr_timeline *timeline, uint32_t holding) {
    uint32_t id = orr_claim_resource(timeline, holding), count = 0;
    for (uint32_t at = CLAIM(holding)->tag.id; at != ORR_NO_UNIT; at = UNIT(id, at)->next)
        count += UNIT(id, at)->down;
    return count;
}

static void note_failures(orr_timeline *timeline, uint32_t id, uint32_t holding) {
    bool failed = false;
    for (uint32_t at = CLAIM(holding)->tag.id; at != ORR_NO_UNIT && !failed; at = UNIT(id, at)->next)
        failed = UNIT(id, at)->down;
    CLAIM(holding)->failed = failed;
}

/* The lowest from `start` on. Only a hand-over can find none, and then takes a free one that is down, or a
 * new one. ORR_NO_UNIT, having failed the run, if that is one too many. */
static uint32_t find_available(orr_timeline *timeline, uint32_t id, uint32_t start) {
    const orr_resource_state *resource = RESOURCE(id);
    uint32_t count = resource->units.length;
    const uint8_t *found = start < count ? memchr(resource->available.at + start, true, count - start) : NULL;
    if (found)
        return (uint32_t)(found - resource->available.at);
    for (uint32_t number = 0; number < count; number++)
        if (!UNIT(id, number)->holding)
            return number;
    orr_units_grow(timeline, id, count + 1);
    return count < RESOURCE(id)->units.length ? count : ORR_NO_UNIT;
}

void orr_units_take(orr_timeline *timeline, uint32_t holding, const orr_resource_state *from) {
    uint32_t id = orr_claim_resource(timeline, holding), last = ORR_NO_UNIT, start = 0;
    uint32_t old = from && from->units.length ? CLAIM(holding)->tag.id : ORR_NO_UNIT;
    CLAIM(holding)->tag.id = ORR_NO_UNIT;
    if (from)
        orr_units_grow(timeline, id, RESOURCE(id)->size);
    for (uint64_t left = (uint64_t)CLAIM(holding)->amount; left; left--) {
        uint32_t number = old;
        if (old >= RESOURCE(id)->units.length || UNIT(id, old)->holding)
            start = number = find_available(timeline, id, start);
        if (number == ORR_NO_UNIT)
            return;
        old = from && old != ORR_NO_UNIT ? from->units.at[old].next : ORR_NO_UNIT;
        *(last == ORR_NO_UNIT ? &CLAIM(holding)->tag.id : &UNIT(id, last)->next) = number;
        UNIT(id, number)->next = ORR_NO_UNIT;
        CLAIM(holding)->failed |= UNIT(id, number)->down;
        set_holding(timeline, id, number, holding);
        orr_unit_use(timeline, id, number, true);
        last = number;
    }
}

void orr_units_move(orr_timeline *timeline, uint32_t holding, double count, uint32_t to) {
    uint32_t id = orr_claim_resource(timeline, holding), first = CLAIM(holding)->tag.id;
    if (first == ORR_NO_UNIT)
        return;
    bool whole = count >= CLAIM(holding)->amount;
    uint32_t moved = whole ? first : UNIT(id, first)->next, at = moved, last = first;
    for (uint64_t left = (uint64_t)count; left && at != ORR_NO_UNIT; left--, at = UNIT(id, at)->next) {
        if (!to)
            orr_unit_use(timeline, id, at, false);
        set_holding(timeline, id, at, to);
        last = at;
    }
    UNIT(id, last)->next = ORR_NO_UNIT;
    UNIT(id, first)->next = whole ? UNIT(id, first)->next : at;
    if (to) {
        CLAIM(to)->tag.id = moved;
        note_failures(timeline, id, to);
    }
    if (whole)
        CLAIM(holding)->failed = false;
    else if (CLAIM(holding)->failed)
        note_failures(timeline, id, holding);
}

void orr_unit_set_down(orr_timeline *timeline, uint32_t id, uint32_t unit, bool down) {
    count_unit(timeline, RESOURCE(id), unit, -1);
    UNIT(id, unit)->down = down;
    count_unit(timeline, RESOURCE(id), unit, 1);
    orr_line_touch(timeline, RESOURCE(id)->queue);
    orr_resource_stir(timeline, RESOURCE(id));
    uint32_t holding = UNIT(id, unit)->holding;
    if (!holding)
        return;
    note_failures(timeline, id, holding);
    orr_task_note_stalls(timeline, CLAIM(holding)->task);
}

bool orr_units_restore(orr_timeline *timeline, uint32_t holding) {
    uint32_t id = orr_claim_resource(timeline, holding), count = 0;
    for (uint32_t at = CLAIM(holding)->tag.id; at != ORR_NO_UNIT; at = UNIT(id, at)->next, count++) {
        if (at >= RESOURCE(id)->units.length || UNIT(id, at)->holding)
            return false;
        set_holding(timeline, id, at, holding);
    }
    note_failures(timeline, id, holding);
    return count == CLAIM(holding)->amount;
}

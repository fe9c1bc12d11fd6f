/* Compiling numbers the cells and the streams, and another release may number them differently, or make more.
 * This gives those of a saved image the numbers that their names have now. */
#include "events/saving/image.h"

/* 0 if the prototype has no such name. */
static uint32_t number_now(const orr_timeline *prototype, const orr_saved_name *name) {
    return orr_name_find_own(prototype, 0, name->class, name->text.at);
}

bool orr_image_is_numbered_as(const orr_image *image, const orr_timeline *prototype) {
    size_t count = 0, unmatched = 0;
    for (const orr_name *name = orr_names_list(prototype, &count); count--; name++)
        unmatched += orr_name_is_compiled(name->class);
    ORR_EACH(name, &image->names)
        unmatched -= orr_name_is_compiled(name->class) && number_now(prototype, name) == name->index;
    return !unmatched;
}

/* What is new starts as in the prototype, at the saved time. */
static void start_as(orr_timeline *timeline, const orr_timeline *prototype) {
    timeline->cells = (__typeof__(timeline->cells)){0};
    timeline->meters = (__typeof__(timeline->meters)){0};
    timeline->streams = (__typeof__(timeline->streams)){0};
    for (uint32_t cell = 0; cell < prototype->cells.length; cell++) {
        *orr_array_push(&timeline->cells) = prototype->cells.at[cell];
        *orr_array_push(&timeline->meters) =
            (orr_meter){.timed.since = timeline->now, .role = prototype->meters.at[cell].role};
    }
    for (uint32_t id = 0; id < prototype->streams.length; id++)
        *orr_array_push(&timeline->streams) = orr_stream_keyed(
            orr_random_derive(timeline->key, orr_random_hash(orr_name_of(prototype, ORR_NAME_STREAM, id))));
}

static bool move(orr_timeline *timeline, const orr_timeline *old, const orr_saved_name *name,
                 uint32_t number) {
    if (name->class == ORR_NAME_STREAM && name->index < old->streams.length) {
        timeline->streams.at[number] = old->streams.at[name->index];
    } else if (name->class == ORR_NAME_CELL && name->index < MIN(old->cells.length, old->meters.length)) {
        timeline->cells.at[number] = old->cells.at[name->index];
        timeline->meters.at[number] = old->meters.at[name->index];
    } else {
        return false;
    }
    return true;
}

bool orr_image_renumber(const orr_image *image, orr_timeline *timeline, const orr_timeline *prototype,
                        GError **error) {
    orr_timeline old = *timeline;
    g_autofree uint32_t *cells = g_new0(uint32_t, old.cells.length); /* by their saved numbers */
    bool moved = true;
    start_as(timeline, prototype);
    ORR_EACH(name, &image->names) {
        if (!moved || !orr_name_is_compiled(name->class))
            continue;
        uint32_t number = number_now(prototype, name);
        moved = (number && move(timeline, &old, name, number)) ||
                orr_error_add(error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE,
                              "this release compiles the snapshot's scenario differently: it has no %s '%s'",
                              orr_name_class_word(name->class), name->text.at);
        if (moved && name->class == ORR_NAME_CELL)
            cells[name->index] = number;
    }
    ORR_EACH(ramp, &timeline->ramps.live)
        ramp->cell = ramp->cell < old.cells.length ? cells[ramp->cell] : 0;
    g_free(old.cells.at);
    if (old.meters.length) /* the clock's says since when statistics have been kept */
        timeline->meters.at->timed = old.meters.at->timed;
    g_free(old.meters.at);
    g_free(old.streams.at);
    return moved;
}

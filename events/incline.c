/* Variables that ramp. They cost nothing until they are read. */
#include "events/kernel.h"

#define F64(member) ORR_FIELD(orr_incline, member, orr_f64_layout)
static const orr_layout incline_layout = {ORR_RECORD(orr_incline, F64(start), F64(end), F64(from), F64(to),
                                                     ORR_FIELD(orr_incline, cell, orr_u32_layout))};
const orr_layout orr_inclines_layout = {
    ORR_RECORD(orr_inclines, ORR_FIELD_ARRAY(orr_inclines, live, incline_layout),
               ORR_FIELD_UNSAVED_ARRAY(orr_inclines, places, orr_u32_layout))};

static void note_place(orr_inclines *all, const orr_incline *incline) {
    if (incline->cell >= all->places.length)
        orr_array_resize(&all->places, incline->cell + 1);
    all->places.at[incline->cell] = (uint32_t)(incline - all->live.at) + 1;
}

bool orr_inclines_restore(orr_timeline *timeline) {
    ORR_EACH(each, &timeline->inclines.live) {
        if (each->cell >= timeline->cells.length ||
            orr_cell_role_of(timeline, each->cell) != ORR_CELL_VARIABLE ||
            orr_incline_of(&timeline->inclines, each->cell) || !(each->start < each->end) ||
            !(each->start <= timeline->now && timeline->now <= each->end))
            return false;
        note_place(&timeline->inclines, each);
    }
    return true;
}

/* Gauss's two points have the mean and the variance of the line. */
void orr_timed_add_incline(orr_timed *timed, const orr_incline *incline, double now) {
    double span = now - timed->since, first = orr_incline_at(incline, timed->since);
    double last = orr_incline_at(incline, now), half = (last - first) / 2;
    timed->since = now;
    if (!(span > 0))
        return;
    timed->count++;
    orr_moments_add(&timed->moments, first + half - half / sqrt(3), span / 2);
    orr_moments_add(&timed->moments, first + half + half / sqrt(3), span / 2);
    timed->moments.min = fmin(timed->moments.min, MIN(first, last));
    timed->moments.max = fmax(timed->moments.max, MAX(first, last));
}

void orr_cell_level_off(orr_timeline *timeline, uint32_t cell) {
    orr_inclines *all = &timeline->inclines;
    orr_incline *incline = &all->live.at[all->places.at[cell] - 1];
    timeline->cells.at[cell] = orr_incline_at(incline, timeline->now);
    orr_cell_changing(timeline, cell, timeline->cells.at[cell]);
    orr_timed_add_incline(&timeline->meters.at[cell].timed, incline, timeline->now);
    *incline = all->live.at[--all->live.length];
    note_place(all, incline);
    all->places.at[cell] = 0;
}

void orr_cell_ramp(orr_timeline *timeline, uint32_t cell, double to, double end) {
    if (orr_incline_of(&timeline->inclines, cell)) {
        orr_cell_level_off(timeline, cell);
    } else {
        orr_cell_changing(timeline, cell, timeline->cells.at[cell]);
        orr_timed_add(&timeline->meters.at[cell].timed, timeline->cells.at[cell], timeline->now);
    }
    orr_incline *incline = orr_array_push(&timeline->inclines.live);
    *incline = (orr_incline){timeline->now, end, timeline->cells.at[cell], to, cell};
    note_place(&timeline->inclines, incline);
    timeline->attention = true;
    orr_settle(timeline);
}

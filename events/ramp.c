/* Variables that ramp. They cost nothing until they are read. */
#include "events/internal.h"

#define F64(member) ORR_FIELD(orr_ramp, member, orr_f64_layout)
static const orr_layout ramp_layout = {ORR_RECORD(orr_ramp, F64(start), F64(end), F64(from), F64(to),
                                                  ORR_FIELD(orr_ramp, cell, orr_u32_layout))};
const orr_layout orr_ramps_layout = {ORR_RECORD(orr_ramps, ORR_FIELD_ARRAY(orr_ramps, live, ramp_layout),
                                                ORR_FIELD_UNSAVED_ARRAY(orr_ramps, places, orr_u32_layout))};

static void note_place(orr_ramps *all, const orr_ramp *ramp) {
    if (ramp->cell >= all->places.length)
        orr_array_resize(&all->places, ramp->cell + 1);
    all->places.at[ramp->cell] = (uint32_t)(ramp - all->live.at) + 1;
}

bool orr_ramps_restore(orr_timeline *timeline) {
    ORR_EACH(each, &timeline->ramps.live) {
        if (each->cell >= timeline->cells.length ||
            orr_cell_role_of(timeline, each->cell) != ORR_CELL_VARIABLE ||
            orr_ramp_of(&timeline->ramps, each->cell) || !(each->start < each->end) ||
            !(each->start <= timeline->now && timeline->now <= each->end))
            return false;
        note_place(&timeline->ramps, each);
    }
    return true;
}

/* Gauss's two points have the mean and the variance of the line. */
void orr_timed_add_ramp(orr_timed *timed, const orr_ramp *ramp, double now) {
    double span = now - timed->since, first = orr_ramp_at(ramp, timed->since);
    double last = orr_ramp_at(ramp, now), half = (last - first) / 2;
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
    orr_ramps *all = &timeline->ramps;
    orr_ramp *ramp = &all->live.at[all->places.at[cell] - 1];
    timeline->cells.at[cell] = orr_ramp_at(ramp, timeline->now);
    orr_cell_changing(timeline, cell, timeline->cells.at[cell]);
    orr_timed_add_ramp(&timeline->meters.at[cell].timed, ramp, timeline->now);
    *ramp = all->live.at[--all->live.length];
    note_place(all, ramp);
    all->places.at[cell] = 0;
}

void orr_cell_ramp(orr_timeline *timeline, uint32_t cell, double to, double end) {
    if (LINE(timeline->meters.at[cell].watchers)->parked)
        orr_gates_open_all(timeline);
    if (orr_ramp_of(&timeline->ramps, cell)) {
        orr_cell_level_off(timeline, cell);
    } else {
        orr_cell_changing(timeline, cell, timeline->cells.at[cell]);
        orr_timed_add(&timeline->meters.at[cell].timed, timeline->cells.at[cell], timeline->now);
    }
    orr_ramp *ramp = orr_array_push(&timeline->ramps.live);
    *ramp = (orr_ramp){timeline->now, end, timeline->cells.at[cell], to, cell};
    note_place(&timeline->ramps, ramp);
    timeline->attention = true;
    orr_lines_flush(timeline);
}

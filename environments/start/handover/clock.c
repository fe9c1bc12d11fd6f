/* Moving the giver's time stamps to the taker's clock. */
#include "environments/start/handover/stamps.h"
#include "environments/start/handover/transfer.h"

#include "events/access.h"

struct orr_clock_change {
    double shift;
    GArray *stamps;
    const orr_stamp **by_cell;
    GPtrArray *item_shifts; /* by store */
};

void orr_clock_change_free(struct orr_clock_change *clock) {
    g_array_unref(clock->stamps);
    g_free(clock->by_cell);
    g_ptr_array_unref(clock->item_shifts);
    g_free(clock);
}

/* `name` is that of the variable, the process or the store. */
static double shift_of(orr_handover *self, const orr_stamp *stamp, const char *name) {
    if (isfinite(stamp->slope))
        return stamp->slope * self->clock->shift;
    if (!self->error && !orr_handover_drops(self, name))
        orr_error_add(
            &self->error, ORR_ERROR_SCENARIO, stamp->place,
            "'%s' keeps a value that is a time on the clock after some steps but not after others, so it "
            "cannot move to another clock; keep the two under different names, or drop '%s'",
            name, name);
    return 0;
}

static double restamped(orr_handover *self, const orr_stamp *stamp, const char *name, double value) {
    return isfinite(value) && value != stamp->marker ? value + shift_of(self, stamp, name) : value;
}

static void note_item_stamp(orr_handover *self, const orr_stamp *stamp) {
    const orr_timeline *from = &self->from->timeline;
    double **shifts = (double **)&self->clock->item_shifts->pdata[stamp->owner];
    *shifts = *shifts ?: g_new0(double, orr_store_fields(from, stamp->owner) + 1);
    if (isfinite(stamp->slope) || orr_store_length(from, stamp->owner))
        (*shifts)[stamp->slot] = shift_of(self, stamp, orr_name_of(from, ORR_NAME_STORE, stamp->owner));
}

void orr_handover_find_stamps(orr_handover *self) {
    const orr_timeline *from = &self->from->timeline;
    double shift = orr_run_time(self->to) - orr_run_time(self->from);
    if (shift == 0)
        return;
    struct orr_clock_change clock = {shift, orr_stamps_find(self->from->model),
                                     g_new0(const orr_stamp *, from->cells.length),
                                     g_ptr_array_new_with_free_func(g_free)};
    self->clock = g_memdup2(&clock, sizeof clock);
    g_ptr_array_set_size(clock.item_shifts, (int)orr_name_count(from, ORR_NAME_STORE));
    for (unsigned i = 0; i < clock.stamps->len; i++) {
        const orr_stamp *stamp = &g_array_index(clock.stamps, orr_stamp, i);
        if (stamp->home == ORR_IN_CELL)
            clock.by_cell[stamp->owner] = stamp;
        else if (stamp->home == ORR_IN_ITEM)
            note_item_stamp(self, stamp);
    }
    self->adoption.item_shifts = (double *const *)clock.item_shifts->pdata;
}

double orr_handover_restamp(orr_handover *self, uint32_t cell, double value) {
    const orr_stamp *stamp = self->clock ? self->clock->by_cell[cell] : NULL;
    return stamp ? restamped(self, stamp, self->from->model->by_cell.at[cell]->name, value) : value;
}

/* The frame of a process that has yet to start holds only what it was given; its other locals are 0. */
void orr_handover_restamp_frames(orr_handover *self) {
    const orr_timeline *from = &self->from->timeline;
    for (unsigned i = 0; self->clock && i < self->clock->stamps->len; i++) {
        const orr_stamp *stamp = &g_array_index(self->clock->stamps, orr_stamp, i);
        for (uint32_t task = 0;
             stamp->home == ORR_IN_FRAME && (task = orr_kind_next(from, stamp->owner, task));) {
            double *value = (double *)orr_task_frame(from, task) + stamp->slot;
            if (orr_task_status_of(from, task).started || *value != 0)
                *value = restamped(self, stamp, orr_name_of(from, ORR_NAME_KIND, stamp->owner), *value);
        }
    }
}

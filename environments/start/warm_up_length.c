/* How long a coarse model must run to be in a statistical steady state.
 *
 * A pilot run is cut into equal batches, whose length doubles until each series of batch means is nearly free
 * of correlation (von Neumann, 1941). A batch then outlasts the model's memory, and the length is twice the
 * latest MSER cut plus some batches more. */
#include "environments/runtime/loop/loop.h"
#include "environments/runtime/loop/teams.h"
#include "environments/runtime/team.h"
#include "environments/runtime/values.h"
#include "environments/start/coarse_start.h"
#include "environments/start/start.h"

enum {
    BATCHES = 128,
    SPARE_BATCHES = 16,
    /* Amounts of work, in events and plant steps. */
    LEAST_WORK = 1 << 14,
    WORK_FOR_VALUES = 1 << 20, /* a value that still drifts after this is taken to be a total */
    MOST_WORK = 1 << 24,
};

typedef struct {
    uint32_t cell;  /* 0 for the number of live processes */
    bool must_rest; /* Queues, stores and that number must stop drifting. */
    double means[BATCHES];
} series;

typedef struct {
    orr_run *run;
    ORR_ARRAY(series) all;
    double batch;
} pilot;

static void choose_series(pilot *self) {
    const orr_model *model = self->run->model;
    *orr_array_push(&self->all) = (series){0, true};
    for (uint32_t cell = 1; cell < model->by_cell.length; cell++) {
        const orr_symbol *symbol = model->by_cell.at[cell];
        bool gauge = orr_cell_role_of(&self->run->timeline, cell) == ORR_CELL_GAUGE;
        if (symbol &&
            (gauge || 1U << symbol->kind & (ORR_KIND(VARIABLE) | ORR_KIND(CONTINUOUS) | ORR_KIND(SIGNAL))))
            *orr_array_push(&self->all) = (series){cell, gauge};
    }
}

static bool run_batch(pilot *self, size_t index) {
    orr_run *run = self->run;
    orr_timeline_restart_statistics(&run->timeline);
    orr_team_advance(run->team, (double)(index + 1) * self->batch);
    ORR_EACH(each, &self->all) {
        if (!each->cell)
            each->means[index] = orr_timeline_process_count(&run->timeline);
        else if (orr_cell_role_of(&run->timeline, each->cell) == ORR_CELL_PLAIN)
            each->means[index] = orr_run_pull(run, each->cell);
        else
            each->means[index] = orr_cell_figures(&run->timeline, each->cell, orr_run_time(run)).mean;
    }
    return orr_run_status_of(run) == ORR_RUN_PAUSED;
}

static bool is_at_rest(const series *of) {
    orr_moments spread = {0};
    double jumps = 0;
    for (size_t i = BATCHES / 4; i < BATCHES; i++) {
        if (!isfinite(of->means[i]) || !isfinite(of->means[i - 1]))
            continue;
        orr_moments_add(&spread, of->means[i], 1);
        jumps += (of->means[i] - of->means[i - 1]) * (of->means[i] - of->means[i - 1]);
    }
    orr_figures figures = orr_moments_figures(&spread);
    return !(figures.variance > 1e-18 * figures.mean * figures.mean) ||
           jumps >= figures.count * figures.variance;
}

/* The series that keeps the run from being steady, or NULL. */
static const series *find_restless(const pilot *self, uint64_t work, size_t *cut) {
    *cut = 0;
    for (uint32_t i = self->all.length; i--;) {
        const series *each = &self->all.at[i];
        if (is_at_rest(each))
            *cut = MAX(*cut, orr_mser_cut(each->means, BATCHES));
        else if (each->must_rest || work < WORK_FOR_VALUES)
            return each;
    }
    return NULL;
}

static void double_batches(pilot *self) {
    self->batch *= 2;
    ORR_EACH(each, &self->all)
        for (size_t i = 0; i < BATCHES / 2; i++)
            each->means[i] = (each->means[2 * i] + each->means[2 * i + 1]) / 2;
}

/* A whole number of the longest repeating schedule, so that time 0 falls at the start of one. */
static double whole_cycles(const orr_run *run, double length) {
    double cycle = MAX(run->model->facts.dt, orr_shifts_longest_period(&run->timeline));
    return cycle > 0 ? ceil(length / cycle) * cycle : length;
}

static double find_length(pilot *self, orr_place place, GError **error) {
    const orr_run *run = self->run;
    for (size_t first = 0;; first = BATCHES / 2) {
        for (size_t i = first; i < BATCHES; i++) {
            if (orr_run_is_halted(run, error))
                return NAN;
            if (run_batch(self, i))
                continue;
            orr_error_merge(error, run->timeline.failure);
            return run->timeline.failure ? NAN : (double)(i + 1) * self->batch;
        }
        uint64_t work = run->timeline.events + run->work.steps;
        bool dry = orr_timeline_next(&self->run->timeline) == INFINITY && !run->engine;
        size_t cut = 0;
        const series *restless = find_restless(self, work, &cut);
        if (!restless && (work >= LEAST_WORK || dry))
            return whole_cycles(run, (double)(2 * cut + SPARE_BATCHES) * self->batch);
        if (restless &&
            (work >= MOST_WORK ||
             (restless->must_rest && orr_timeline_process_count(&run->timeline) > WORK_FOR_VALUES) ||
             self->batch > 1e100)) {
            orr_error_add(
                error, ORR_ERROR_UNSTEADY, place,
                "the coarse model has no steady state: '%s' is still drifting; lighten its load, or "
                "give 'until' a time",
                restless->cell ? run->model->by_cell.at[restless->cell]->name : "live processes");
            return NAN;
        }
        double_batches(self);
    }
}

double orr_warm_up_length(orr_model *model, const orr_run_keys *keys, const orr_run *served, orr_place place,
                          GError **error) {
    g_autoptr(orr_team) team = orr_team_start_auxiliary(model, keys, 0, served, error);
    if (!team)
        return NAN;
    pilot self = {team->runs};
    orr_team_advance(self.run->team, G_MINDOUBLE);
    double first_event = orr_timeline_next(&self.run->timeline);
    self.batch = model->plant             ? model->facts.dt
                 : first_event < INFINITY ? MAX(first_event / BATCHES, 1e-100)
                                          : 1;
    choose_series(&self);
    double length = find_length(&self, place, error);
    g_free(self.all.at);
    return length;
}

#include "environments/runtime/continuous/stepwise.h"

#include "environments/runtime/continuous/flow.h"

#include <stdlib.h>

static const orr_layout path_layout = {ORR_RECORD(
    orr_stepwise_path, ORR_FIELD(orr_stepwise_path, timed, orr_timed_layout),
    ORR_FIELD(orr_stepwise_path, held, orr_f64_layout), ORR_FIELD(orr_stepwise_path, name, orr_u64_layout))};

const orr_layout orr_stepwise_layout = {
    ORR_RECORD(orr_stepwise, ORR_FIELD_ARRAY(orr_stepwise, paths, path_layout),
               ORR_FIELD_UNSAVED_ARRAY(orr_stepwise, values, orr_f64_layout),
               ORR_FIELD_UNSAVED_ARRAY(orr_stepwise, faulty, orr_u8_layout),
               ORR_FIELD(orr_stepwise, untraced, orr_u8_layout))};

static int by_name(const void *a, const void *b) {
    uint64_t first = ((const orr_stepwise_path *)a)->name, second = ((const orr_stepwise_path *)b)->name;
    return (first > second) - (first < second);
}

static void sort_paths(orr_stepwise *self) {
    if (self->paths.length)
        qsort(self->paths.at, self->paths.length, sizeof *self->paths.at, by_name);
}

static void close_paths(orr_run *run) {
    ORR_EACH(path, &run->stepwise.paths)
        orr_timed_add(&path->timed, path->held, orr_run_time(run));
    sort_paths(&run->stepwise);
    run->stepwise.untraced = false;
}

/* The path of a recorded equation, or NULL. */
static const orr_stepwise_path *path_of(const orr_run *run, const orr_symbol *equation) {
    const orr_stepwise *self = &run->stepwise;
    if (!self->paths.length || equation->kind != ORR_SYMBOL_EQUATION || !equation->recorded)
        return NULL;
    if (!self->untraced)
        return bsearch(&(orr_stepwise_path){.name = orr_random_hash(equation->name)}, self->paths.at,
                       self->paths.length, sizeof *self->paths.at, by_name);
    uint32_t place = run->model->stepwise->places[equation->family->number];
    return place ? &self->paths.at[place - 1 + equation->index] : NULL;
}

static inline const double *work_out(orr_run *run, uint32_t number) {
    const orr_stepwise_plan *plan = run->model->stepwise;
    double *values = run->stepwise.values.at;
    orr_inputs inputs;
    inputs.space[ORR_SPACE_CELL] = run->timeline.cells.at;
    inputs.fault = NULL;
    orr_program_run(plan->groups.at[number].program, &inputs, values);
    bool faulty = inputs.fault;
    if (ORR_UNLIKELY(faulty != run->stepwise.faulty.at[number])) {
        run->stepwise.faulty.at[number] = faulty;
        orr_timeline_count_doubt(&run->timeline, faulty ? 1 : -1);
    }
    return values;
}

static bool ramps(const orr_run *run, const orr_stepwise_group *group) {
    for (uint32_t i = 0; i < group->cell_count; i++)
        if (orr_ramp_of(orr_timeline_ramps(&run->timeline), group->cells[i]))
            return true;
    return false;
}

/* The cell of a ramp is out of date, so a group that reads one has no fault that can be seen. */
static G_GNUC_NO_INLINE void follow_ramp(orr_run *run, uint32_t number) {
    orr_stepwise *self = &run->stepwise;
    orr_timeline_count_doubt(&run->timeline, -self->faulty.at[number]);
    self->faulty.at[number] = false;
    if (!self->untraced)
        return;
    close_paths(run);
    orr_flow_add_traces(run, true);
}

void orr_stepwise_notice(orr_run *run, uint32_t group) {
    const orr_stepwise_group *self = &run->model->stepwise->groups.at[group];
    if (ORR_UNLIKELY(orr_timeline_has_ramps(&run->timeline)) && ramps(run, self))
        return follow_ramp(run, group);
    const double *values = work_out(run, group), now = orr_timeline_now(&run->timeline);
    for (uint32_t i = 0, count = run->stepwise.untraced ? self->count : 0; i < count; i++) {
        orr_stepwise_path *path = &run->stepwise.paths.at[self->first + i];
        if (path->held != values[i])
            orr_timed_add(&path->timed, path->held, now);
        path->held = values[i];
    }
}

static void watch(orr_run *run) {
    const orr_stepwise_plan *plan = run->model->stepwise;
    orr_array_resize(&run->stepwise.values, plan->equations.length);
    orr_array_resize(&run->stepwise.faulty, plan->groups.length);
    for (uint32_t number = 0; number < plan->groups.length; number++) {
        const orr_stepwise_group *group = &plan->groups.at[number];
        for (uint32_t i = 0; i < group->cell_count; i++)
            orr_cell_watch(&run->timeline, group->cells[i], (orr_tag){ORR_WATCHER_STEPWISE, number});
        if (!ramps(run, group))
            orr_stepwise_notice(run, number);
        else if (run->stepwise.untraced)
            close_paths(run);
    }
}

void orr_stepwise_start(orr_run *run) {
    const orr_stepwise_plan *plan = run->model->stepwise;
    if (!plan)
        return;
    run->stepwise.untraced = true;
    orr_array_resize(&run->stepwise.paths, plan->equations.length);
    for (uint32_t i = 0; i < plan->equations.length; i++)
        run->stepwise.paths.at[i].name = orr_random_hash(plan->equations.at[i]->name);
    orr_stepwise_restart_statistics(run);
    watch(run);
}

static bool fits_plan(const orr_stepwise *self, const orr_stepwise_plan *plan) {
    bool fits = plan && self->paths.length == plan->equations.length;
    for (uint32_t i = 0; fits && i < self->paths.length; i++)
        fits = self->paths.at[i].name == orr_random_hash(plan->equations.at[i]->name);
    return fits;
}

static void drop_unrecorded(orr_run *run) {
    orr_stepwise kept = {0};
    ORR_EACH(symbol, &run->model->symbols) {
        const orr_stepwise_path *path = path_of(run, *symbol);
        if (path)
            *orr_array_push(&kept.paths) = *path;
    }
    sort_paths(&kept);
    g_free(run->stepwise.paths.at);
    run->stepwise.paths = kept.paths;
}

void orr_stepwise_rejoin(orr_run *run) {
    if (run->stepwise.untraced && !fits_plan(&run->stepwise, run->model->stepwise))
        close_paths(run);
    if (!run->stepwise.untraced && run->stepwise.paths.length)
        drop_unrecorded(run);
    if (run->model->stepwise)
        watch(run);
}

void orr_stepwise_refuse_faults(orr_run *run) {
    const orr_stepwise_plan *plan = run->model->stepwise;
    ORR_EACH(group, &plan->groups) {
        for (uint32_t i = 0; run->stepwise.faulty.at[group - plan->groups.at] && i < group->count; i++) {
            const orr_symbol *equation = plan->equations.at[group->first + i];
            g_autoptr(orr_program) own = orr_program_new(run->model->ir, &equation->value, 1);
            orr_inputs inputs = {{run->timeline.cells.at}};
            orr_program_value(own, &inputs);
            if (inputs.fault)
                return orr_timeline_fail(&run->timeline, ORR_ERROR_RUN, orr_spec_place(equation->spec),
                                         "'%s': %s", equation->name, inputs.fault);
        }
    }
}

bool orr_stepwise_timed(const orr_run *run, const orr_symbol *equation, orr_timed *closed) {
    const orr_stepwise_path *path = path_of(run, equation);
    if (!path)
        return false;
    *closed = path->timed;
    if (run->stepwise.untraced)
        orr_timed_add(closed, path->held, orr_run_time(run));
    return true;
}

void orr_stepwise_restart_statistics(orr_run *run) {
    ORR_EACH(path, &run->stepwise.paths)
        orr_timed_restart(&path->timed, orr_run_time(run));
}

#include "environments/runtime/loop/launch.h"

#include "environments/runtime/changes.h"
#include "environments/runtime/plan_events.h"
#include "environments/runtime/steps/steps.h"
#include "environments/runtime/values.h"

#include <orrery/limits.h>

void orr_launch_set_initials(orr_run *run) {
    ORR_EACH(each, &run->model->launch->initials)
        orr_initial_apply(each, &run->timeline, orr_formula_value(run, each->value, NULL));
}

static bool applies(orr_lane_set lanes, const orr_run *run) {
    for (size_t i = 0; i < lanes.count; i++)
        if (lanes.numbers[i] == (double)run->keys.number)
            return true;
    return !lanes.numbers;
}

static double span_value(orr_run *run, const orr_formula *formula, double fallback) {
    double value = formula ? orr_formula_value(run, formula, NULL) : fallback;
    if (!formula || value >= 0)
        return value;
    orr_timeline_fail(&run->timeline, ORR_ERROR_RUN, formula->place, "this came to %g, but must be 0 or more",
                      value);
    return fallback;
}

static void launch_shifts(orr_run *run, const orr_shift_plan *plan) {
    size_t count = plan->pairs.length / 2;
    g_autofree orr_sample *shifts = g_new(orr_sample, count);
    for (size_t i = 0; i < count; i++) {
        shifts[i].time = span_value(run, plan->pairs.at[2 * i], 0);
        shifts[i].value = span_value(run, plan->pairs.at[2 * i + 1], 0);
    }
    /* Cycles count from time 0, as those of a table do, also in a coarse model that begins before that. */
    double period = span_value(run, plan->period, 0), now = orr_run_time(run);
    orr_resource_schedule_from(orr_timeline_env(&run->timeline, plan->resource->scope),
                               (orr_resource){plan->resource->index}, shifts, count, period,
                               period > 0 ? fmin(floor(now / period) * period, now) : now);
}

static uint32_t draw_count(orr_run *run, const orr_start_plan *plan) {
    double count = span_value(run, plan->count, 1);
    if (count == floor(count) && count <= ORR_MAX_PROCESSES)
        return (uint32_t)count;
    orr_timeline_fail(&run->timeline, ORR_ERROR_LIMIT, plan->count->place,
                      "'count' must be a whole number up to %d, not %g", ORR_MAX_PROCESSES, count);
    return 0;
}

static bool may_list_another(orr_run *run, const orr_start_plan *plan, orr_start_list *starts) {
    if (starts->length >= ORR_MAX_PROCESSES || !orr_array_may_grow(starts))
        orr_timeline_fail(&run->timeline, ORR_ERROR_LIMIT, orr_spec_place(plan->process->spec),
                          "cannot start '%s': %u processes are alive%s", plan->process->name, starts->length,
                          starts->length < ORR_MAX_PROCESSES ? ", and memory is short" : "");
    return !run->timeline.failure;
}

/* Each instance draws its own start time. */
void orr_launch_list_starts(orr_run *run, orr_start_list *starts) {
    orr_array_resize(&run->populations, orr_kind_count(run->model->timeline));
    ORR_EACH(plan, &run->model->launch->starts) {
        if (!applies(plan->lanes, run))
            continue;
        uint32_t kind = plan->process->index, before = starts->length;
        ORR_EACH(time, &plan->times)
            for (uint32_t left = draw_count(run, plan); left && may_list_another(run, plan, starts); left--)
                *orr_array_push(starts) = (orr_start){kind, .delay = span_value(run, *time, 0)};
        run->populations.at[kind] = starts->length - before;
    }
}

static orr_process start_instance(orr_run *run, const orr_start_plan *plan, double delay) {
    return orr_kind_start_at(&run->timeline, plan->process->index, NULL,
                             orr_timeline_now(&run->timeline) + delay, plan->priority);
}

/* An empty cell leaves a local to its own value. */
static void start_row(orr_run *run, const orr_start_plan *plan, size_t row) {
    orr_process process = start_instance(run, plan, 0);
    if (!plan->columns || !process.index)
        return;
    g_autofree bool *given = g_new(bool, plan->local_count);
    double *locals = orr_task_frame(&run->timeline, process.index);
    for (size_t i = 0; i < plan->local_count; i++)
        if ((given[i] = plan->columns[i] && !isnan(plan->columns[i][row])))
            locals[i] = plan->columns[i][row];
    orr_script_initialise(orr_script_of(&run->timeline, plan->process->index), run, process, given);
}

static void post_arrival(orr_run *run, const orr_start_plan *plan, size_t index) {
    orr_tag tag = {ORR_POSTED_ARRIVAL, (uint32_t)(plan - run->model->launch->starts.at)};
    if (index < plan->arrival_count)
        orr_timeline_post(orr_timeline_env(&run->timeline, plan->process->scope), tag, (double)index,
                          run->origin + plan->arrivals[index], plan->priority);
}

void orr_launch(orr_run *run, const orr_start_list *starts) {
    const orr_launch_plan *launch = run->model->launch;
    ORR_EACH(plan, &launch->shifts)
        launch_shifts(run, plan);
    orr_failures_begin(&run->timeline);
    ORR_EACH(each, &launch->interventions)
        if (applies(each->lanes, run))
            orr_timeline_post(orr_timeline_env(&run->timeline, each->scope),
                              (orr_tag){ORR_POSTED_INTERVENTION, (uint32_t)(each - launch->interventions.at)},
                              0, run->origin + span_value(run, each->at, 0), 0);
    uint32_t next = 0;
    ORR_EACH(plan, &launch->starts) {
        for (; next < starts->length && starts->at[next].kind == plan->process->index; next++)
            if (!starts->at[next].withdrawn && !run->timeline.failure)
                start_instance(run, plan, starts->at[next].delay);
        if (applies(plan->lanes, run))
            post_arrival(run, plan, 0);
    }
    ORR_EACH(each, &launch->triggers)
        orr_trigger_arm(run, each->test, each->kind);
    if (run->conditions.dormant) {
        run->conditions.dormant = false;
        orr_stores_ask_again(&run->timeline);
    }
}

static void intervene(orr_run *run, const orr_intervention *each) {
    if (each->target->kind == ORR_SYMBOL_PROCESS) {
        if (each->id)
            orr_timeline_trace(&run->timeline, (orr_trace){.kind = "planned",
                                                           .target = each->target->name,
                                                           .value = NAN,
                                                           .unit = -1,
                                                           .before = NAN,
                                                           .origin = each->origin,
                                                           .id = each->id,
                                                           .label = "planned",
                                                           .tick = orr_run_next_tick(run)});
        orr_kind_start(&run->timeline, each->target->index, NULL);
        return;
    }
    double amount = orr_formula_read(run, each->value, NULL);
    orr_run_assign_planned(run, each->target, each->action, amount, span_value(run, each->over, 0),
                           each->origin, each->id);
}

void orr_launch_fire(orr_run *run, orr_tag event, double value) {
    const orr_launch_plan *launch = run->model->launch;
    if (event.kind == ORR_POSTED_INTERVENTION) {
        intervene(run, &launch->interventions.at[event.id]);
    } else if (value >= 0 && value < (double)launch->starts.at[event.id].arrival_count) {
        const orr_start_plan *plan = &launch->starts.at[event.id];
        for (uint32_t left = draw_count(run, plan); left && !run->timeline.failure; left--)
            start_row(run, plan, plan->rows[(size_t)value]);
        post_arrival(run, plan, (size_t)value + 1);
    }
}

bool orr_launch_accepts(const orr_model *model, orr_tag event) {
    return (event.kind == ORR_POSTED_INTERVENTION && event.id < model->launch->interventions.length) ||
           (event.kind == ORR_POSTED_ARRIVAL && event.id < model->launch->starts.length);
}

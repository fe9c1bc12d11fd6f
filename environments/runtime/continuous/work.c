/* Processes on the continuous list. */
#include "environments/runtime/continuous/flow.h"

#include <string.h>

static orr_job *job_at(const orr_run *run, uint32_t id) {
    return &run->continuous.flow.at->jobs.at[id];
}

static const orr_rates_type *type_of(const orr_run *run, const orr_job *job) {
    return run->continuous.flow.at->codes.at[job->code - 1].type;
}

static const orr_work_plan *plan_of(const orr_run *run, const orr_job *job) {
    return &run->model->continuous->works.at[job->plan];
}

/* Where the frame keeps one of the job's variables. */
static double *variable_of(const orr_run *run, const orr_job *job, uint32_t index) {
    char *frame = orr_task_frame(&run->timeline, job->task);
    return job->code ? (double *)(void *)(frame + job->offset) + index
                     : (double *)(void *)frame + plan_of(run, job)->locals.at[index];
}

static orr_stride *habit_of(const orr_run *run, uint32_t task) {
    orr_flow *flow = run->continuous.flow.at;
    if (task >= flow->habits.length)
        orr_array_resize(&flow->habits, task + 1);
    uint32_t generation = run->timeline.tasks.at[task].generation;
    if (flow->habits.at[task].generation != generation)
        flow->habits.at[task] = (orr_habit){.generation = generation};
    return &flow->habits.at[task].stride;
}

/* Scratch. */
static const double *gather_values(orr_run *run, const orr_job *job, uint32_t count) {
    orr_network *network = &run->continuous.flow.at->network;
    orr_array_reserve(&network->outputs, count);
    for (uint32_t i = 0; i < count; i++)
        network->outputs.at[i] = *variable_of(run, job, i);
    return network->outputs.at;
}

static void add_part(orr_run *run, orr_job *job, const orr_use *use) {
    orr_network *network = &orr_flow_of(run)->network;
    const orr_rates_type *type = use->code.type;
    uint32_t env = run->timeline.kinds.at[run->timeline.tasks.at[job->task].kind].env;
    job->part = orr_flow_add_part(run, env, type->states, gather_values(run, job, type->states), NULL,
                                  type->feeds ? orr_network_variable(network, use->feeds[0])->part : 0);
    if (!type->feeds)
        orr_part_island(network, job->part)->stepper.stride = *habit_of(run, job->task);
    orr_part_bind(network, job->part, use);
}

/* Returns whether its condition holds already. */
static bool join(orr_run *run, uint32_t id) {
    orr_network *network = &orr_flow_to_change(run)->network;
    orr_job *job = job_at(run, id);
    orr_use rates = {0}, until = {0};
    job->order = run->timeline.order;
    if (job->code) {
        const orr_rates_type *type = type_of(run, job);
        orr_use use = {
            {type}, job->cells.at, type->feeds ? job->cells.at + type->reads : NULL, job->constants.at};
        rates = type->states || type->feeds ? use : rates;
        until = type->until ? use : until;
    } else {
        const orr_work_plan *plan = plan_of(run, job);
        const double *locals = orr_task_frame(&run->timeline, job->task);
        rates = plan->rates ? orr_use_of_rhs(plan->rates, locals) : rates;
        until = plan->until ? orr_use_of_rhs(plan->until, locals) : until;
    }
    if (job->part) {
        orr_part_begin_again(network, job->part, job->guard, gather_values(run, job, rates.code.type->states),
                             rates.constants);
        return network->guards.at[job->guard].value != 0;
    }
    if (rates.code.type)
        add_part(run, job, &rates);
    if (until.code.type)
        job->guard = orr_network_add_guard(network, &until, job->part, ORR_GUARD_WORK, id);
    return job->guard && network->guards.at[job->guard].value != 0;
}

static void write_back(orr_run *run, const orr_job *job) {
    const orr_network *network = &orr_flow_to_change(run)->network;
    for (uint32_t i = 0; job->part && i < network->parts.at[job->part].variables.length; i++)
        *variable_of(run, job, i) = orr_part_reading(network, job->part, i, orr_network_now(network));
}

static void leave(orr_run *run, orr_job *job) {
    orr_network *network = &orr_flow_of(run)->network;
    if (job->guard)
        orr_network_remove_guard(network, job->guard);
    if (job->part) {
        orr_part_remove(network, job->part); /* which may move the islands */
        const orr_island *island = orr_part_island(network, job->part);
        if (!island->parts.length && job->task)
            *habit_of(run, job->task) = island->stepper.stride;
    }
    job->part = job->guard = 0;
}

static void release(orr_run *run, uint32_t id) {
    leave(run, job_at(run, id));
    job_at(run, id)->task = 0;
    *orr_array_push(&run->continuous.flow.at->spare_jobs) = id;
}

void orr_work_pause(orr_run *run, uint32_t id) {
    write_back(run, job_at(run, id));
    leave(run, job_at(run, id));
}

void orr_work_withdraw(orr_run *run, uint32_t id) {
    write_back(run, job_at(run, id));
    release(run, id);
}

void orr_work_tidy(orr_run *run) {
    orr_flow *flow = run->continuous.flow.at;
    if (!run->continuous.flow.length || !flow->idle)
        return;
    orr_job *job = job_at(run, flow->idle);
    if (run->timeline.tasks.at[job->task].generation != flow->idle_generation)
        job->task = 0;
    release(run, flow->idle);
    flow->idle = 0;
}

void orr_work_finish(orr_run *run, uint32_t id) {
    orr_flow *flow = run->continuous.flow.at;
    const orr_job *job = job_at(run, id);
    uint32_t task = job->task;
    orr_work_tidy(run);
    write_back(run, job);
    if (job->part && orr_part_stands_alone(&flow->network, job->part, job->guard)) {
        flow->idle = id;
        flow->idle_generation = run->timeline.tasks.at[task].generation;
    } else {
        release(run, id);
    }
    orr_wait_finish(&run->timeline, task);
}

void orr_work_expect(const orr_run *run, uint32_t id, int depth) {
    const orr_timeline *timeline = &run->timeline;
    const orr_job *job = job_at(run, id);
    if (depth == 1)
        return orr_prefetch(job, sizeof *job);
    const orr_task *task = &timeline->tasks.at[job->task];
    if (depth == 2) {
        orr_prefetch(task, sizeof *task);
        __builtin_prefetch(job->constants.at ? (void *)job->constants.at : job);
    } else if (depth == 3) {
        orr_prefetch(&timeline->kinds.at[task->kind], sizeof(orr_kind));
        orr_prefetch(orr_task_frame(timeline, job->task), 64);
    } else if (timeline->kinds.at[task->kind].env < timeline->handles.length) {
        __builtin_prefetch(timeline->handles.at[timeline->kinds.at[task->kind].env]);
    }
}

void orr_work_resume(orr_run *run, uint32_t id) {
    if (join(run, id))
        orr_work_finish(run, id);
}

static uint32_t add_job(orr_run *run, uint32_t plan, uint32_t code) {
    orr_flow *flow = orr_flow_of(run);
    const orr_job *idle = flow->idle ? job_at(run, flow->idle) : NULL;
    if (idle && (idle->task != run->timeline.current || idle->plan != plan || idle->code != code ||
                 run->timeline.tasks.at[idle->task].generation != flow->idle_generation))
        orr_work_tidy(run);
    uint32_t id = flow->idle ? flow->idle : orr_pool_take(&flow->jobs, &flow->spare_jobs);
    flow->idle = 0;
    orr_job *job = job_at(run, id);
    job->task = run->timeline.current;
    job->plan = plan;
    job->code = code;
    job->cells.length = job->constants.length = 0;
    return id;
}

static bool begin(orr_run *run, uint32_t id, double timeout) {
    if (!join(run, id))
        return orr_wait_external(&run->timeline.root, (orr_tag){ORR_WAIT_WORK, id}, timeout);
    orr_work_withdraw(run, id);
    run->timeline.tasks.at[run->timeline.current].reason = ORR_SATISFIED;
    return false;
}

bool orr_work_begin(orr_run *run, uint32_t compiled, double timeout) {
    return begin(run, add_job(run, compiled, 0), timeout);
}

static bool is_in_frame(const orr_run *run, uint32_t task, uintptr_t offset, size_t count) {
    size_t size = orr_task_type(&run->timeline, task)->size;
    return offset <= size && offset % sizeof(double) == 0 && count <= (size - offset) / sizeof(double);
}

bool orr_wait_work(orr_env *env, const orr_rates_use *use, double timeout) {
    orr_run *run = orr_run_of(env);
    uint32_t task = run->timeline.current;
    if (!orr_flow_check_use(run, use))
        return true;
    const orr_rates_type *type = use->type;
    uintptr_t offset =
        task && type->states ? (uintptr_t)use->y - (uintptr_t)orr_task_frame(&run->timeline, task) : 0;
    if (!task || !is_in_frame(run, task, offset, type->states)) {
        orr_env_fail(env, ORR_ERROR_MISUSE,
                     "the variables of the work '%s' must be in a running process's frame", type->name);
        return true;
    }
    uint32_t id = add_job(run, 0, orr_flow_code_of(orr_flow_of(run), type));
    orr_job *job = job_at(run, id);
    job->offset = (uint32_t)offset;
    for (uint32_t i = 0; i < type->reads + type->feeds; i++)
        *orr_array_push(&job->cells) = i < type->reads ? use->reads[i].id : use->feeds[i - type->reads].id;
    for (uint32_t i = 0; i < type->constants; i++)
        *orr_array_push(&job->constants) = use->constants[i];
    return begin(run, id, timeout);
}

char *orr_work_describe(const orr_run *run, uint32_t id) {
    const orr_job *job = job_at(run, id);
    if (job->code)
        return g_strdup_printf("the work '%s'", type_of(run, job)->name);
    const orr_rhs *until = plan_of(run, job)->until;
    return until ? g_strdup_printf("work until '%s'", until->shape.name) : g_strdup("work with no end");
}

bool orr_work_rejoin(orr_run *run, uint32_t id) {
    const orr_job *job = job_at(run, id);
    if (job->code && !is_in_frame(run, job->task, job->offset, type_of(run, job)->states))
        return false;
    if ((run->timeline.order = job->order))
        join(run, id);
    return true;
}

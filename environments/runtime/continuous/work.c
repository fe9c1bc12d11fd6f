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

static orr_stride *warm_start_of(const orr_run *run, uint32_t task) {
    orr_flow *flow = run->continuous.flow.at;
    if (task >= flow->warm_starts.length)
        orr_array_resize(&flow->warm_starts, task + 1);
    uint32_t generation = orr_task_handle(&run->timeline, task).generation;
    if (flow->warm_starts.at[task].generation != generation)
        flow->warm_starts.at[task] = (orr_warm_start){.generation = generation};
    return &flow->warm_starts.at[task].stride;
}

/* Scratch. */
static const double *gather_values(orr_run *run, const orr_job *job, uint32_t count) {
    orr_network *network = &run->continuous.flow.at->network;
    orr_array_reserve(&network->outputs, count);
    for (uint32_t i = 0; i < count; i++)
        network->outputs.at[i] = *variable_of(run, job, i);
    return network->outputs.at;
}

static void add_subsystem(orr_run *run, orr_job *job, const orr_use *use) {
    orr_network *network = &orr_flow_of(run)->network;
    const orr_rates_type *type = use->code.type;
    uint32_t env = orr_kind_env(&run->timeline, orr_task_kind(&run->timeline, job->task));
    if (type->feeds && !use->code.rhs)
        orr_flow_make_sums_whole(run);
    job->subsystem =
        orr_flow_add_subsystem(run, env, type->states, gather_values(run, job, type->states), NULL,
                               type->feeds ? orr_network_variable(network, use->feeds[0])->subsystem : 0);
    if (!type->feeds)
        orr_subsystem_island(network, job->subsystem)->stepper.stride = *warm_start_of(run, job->task);
    orr_subsystem_bind(network, job->subsystem, use);
}

/* Returns whether its condition holds already. */
static bool join(orr_run *run, uint32_t id) {
    orr_network *network = &orr_flow_to_change(run)->network;
    orr_job *job = job_at(run, id);
    orr_use rates = {0}, until = {0};
    job->order = orr_timeline_order(&run->timeline);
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
    if (job->subsystem) {
        orr_subsystem_begin_again(network, job->subsystem, job->guard,
                                  gather_values(run, job, rates.code.type->states), rates.constants);
        return network->guards.at[job->guard].value != 0;
    }
    if (rates.code.type)
        add_subsystem(run, job, &rates);
    if (until.code.type)
        job->guard = orr_network_add_guard(network, &until, job->subsystem, ORR_GUARD_WORK, id);
    return job->guard && network->guards.at[job->guard].value != 0;
}

static void write_back(orr_run *run, const orr_job *job) {
    const orr_network *network = &orr_flow_to_change(run)->network;
    for (uint32_t i = 0; job->subsystem && i < network->subsystems.at[job->subsystem].variables.length; i++)
        *variable_of(run, job, i) =
            orr_subsystem_reading(network, job->subsystem, i, orr_network_now(network));
}

static void leave(orr_run *run, orr_job *job) {
    orr_network *network = &orr_flow_of(run)->network;
    if (job->guard)
        orr_network_remove_guard(network, job->guard);
    if (job->subsystem) {
        orr_subsystem_remove(network, job->subsystem); /* which may move the islands */
        const orr_island *island = orr_subsystem_island(network, job->subsystem);
        if (!island->subsystems.length && job->task)
            *warm_start_of(run, job->task) = island->stepper.stride;
    }
    job->subsystem = job->guard = 0;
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

double orr_work_earliest_end(orr_run *run, uint32_t id) {
    uint32_t guard = job_at(run, id)->guard;
    return guard ? orr_flow_to_change(run)->network.guards.at[guard].wake : orr_run_time(run);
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
    if (orr_task_handle(&run->timeline, job->task).generation != flow->idle_generation)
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
    if (job->subsystem && orr_subsystem_stands_alone(&flow->network, job->subsystem, job->guard)) {
        flow->idle = id;
        flow->idle_generation = orr_task_handle(&run->timeline, task).generation;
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
    if (depth == 2) {
        orr_task_prefetch(timeline, job->task);
        __builtin_prefetch(job->constants.at ? (void *)job->constants.at : job);
    } else if (depth == 3) {
        orr_task_prefetch_kind(timeline, job->task);
        orr_prefetch(orr_task_frame(timeline, job->task), 64);
    } else {
        orr_task_prefetch_env(timeline, job->task);
    }
}

void orr_work_resume(orr_run *run, uint32_t id) {
    if (join(run, id))
        orr_work_finish(run, id);
}

static uint32_t add_job(orr_run *run, uint32_t plan, uint32_t code) {
    orr_flow *flow = orr_flow_of(run);
    const orr_job *idle = flow->idle ? job_at(run, flow->idle) : NULL;
    if (idle &&
        (idle->task != orr_timeline_current(&run->timeline) || idle->plan != plan || idle->code != code ||
         orr_task_handle(&run->timeline, idle->task).generation != flow->idle_generation))
        orr_work_tidy(run);
    uint32_t id = flow->idle ? flow->idle : orr_pool_take(&flow->jobs, &flow->spare_jobs);
    flow->idle = 0;
    orr_job *job = job_at(run, id);
    job->task = orr_timeline_current(&run->timeline);
    job->plan = plan;
    job->code = code;
    job->cells.length = job->constants.length = 0;
    return id;
}

static bool begin(orr_run *run, uint32_t id, double timeout) {
    if (!join(run, id))
        return orr_wait_external(&run->timeline.root, (orr_tag){ORR_WAIT_WORK, id}, timeout);
    orr_work_withdraw(run, id);
    orr_wait_skip(&run->timeline);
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
    uint32_t task = orr_timeline_current(&run->timeline);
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
    if (job->order) {
        orr_timeline_set_order(&run->timeline, job->order);
        join(run, id);
    }
    return true;
}

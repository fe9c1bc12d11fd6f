/* The declared state of a run's continuous subsystem, and how it is restored. */
#include "environments/runtime/continuous/flow.h"
#include "environments/runtime/names.h"
#include "ode/islands/progress.h"

static const orr_layout code_layout = {ORR_RECORD(orr_flow_code, ORR_FIELD_SPAN(orr_flow_code, type, name),
                                                  ORR_FIELD_ARRAY(orr_flow_code, name, orr_u8_layout))};

static const orr_layout choice_layout = {
    ORR_RECORD(orr_solver_choice, ORR_FIELD(orr_solver_choice, options, orr_solver_options_layout),
               ORR_FIELD(orr_solver_choice, own, orr_u8_layout))};

static const orr_layout env_layout = {
    ORR_RECORD(orr_flow_env, ORR_FIELD(orr_flow_env, solver, choice_layout),
               ORR_FIELD_ARRAY(orr_flow_env, method, orr_u8_layout),
               ORR_FIELD_UNSAVED(orr_flow_env, used, orr_u8_layout),
               ORR_FIELD_UNSAVED_ARRAY(orr_flow_env, subsystems, orr_u32_layout))};

static const orr_layout addition_layout = {ORR_RECORD(
    orr_addition, ORR_FIELD(orr_addition, env, orr_u32_layout), ORR_FIELD(orr_addition, code, orr_u32_layout),
    ORR_FIELD(orr_addition, order, orr_u64_layout), ORR_FIELD_ARRAY(orr_addition, cells, orr_u32_layout),
    ORR_FIELD_ARRAY(orr_addition, constants, orr_f64_layout))};

static const orr_layout job_layout = {ORR_RECORD(
    orr_job, ORR_FIELD_SPAN(orr_job, task, order), ORR_FIELD(orr_job, order, orr_u64_layout),
    ORR_FIELD(orr_job, code, orr_u32_layout), ORR_FIELD(orr_job, offset, orr_u32_layout),
    ORR_FIELD_ARRAY(orr_job, cells, orr_u32_layout), ORR_FIELD_ARRAY(orr_job, constants, orr_f64_layout))};

static const orr_layout warm_start_layout = {
    ORR_RECORD(orr_warm_start, ORR_FIELD(orr_warm_start, stride, orr_stride_layout),
               ORR_FIELD(orr_warm_start, generation, orr_u32_layout))};

static void clear_shown(void *state) {
    g_clear_pointer(&((orr_flow *)state)->shown_values, g_free);
}

static const orr_layout flow_layout = {
    ORR_RECORD(orr_flow, ORR_FIELD_UNSAVED(orr_flow, network, orr_network_layout),
               ORR_FIELD_UNSAVED_ARRAY(orr_flow, traces, orr_u32_layout),
               ORR_FIELD_ARRAY(orr_flow, additions, addition_layout),
               ORR_FIELD_ARRAY(orr_flow, jobs, job_layout), ORR_FIELD_SPAN(orr_flow, idle, spare_jobs),
               ORR_FIELD_UNSAVED_ARRAY(orr_flow, spare_jobs, orr_u32_layout),
               ORR_FIELD_ARRAY(orr_flow, warm_starts, warm_start_layout),
               ORR_FIELD_ARRAY(orr_flow, envs, env_layout), ORR_FIELD_ARRAY(orr_flow, codes, code_layout)),
    .clear = clear_shown};

const orr_layout orr_continuous_layout = {
    ORR_RECORD(orr_continuous, ORR_FIELD_ARRAY(orr_continuous, flow, flow_layout),
               ORR_FIELD_ARRAY(orr_continuous, constants, orr_f64_layout))};

/* The order in which a load makes them. */
static orr_inventory inventory_of(const orr_run *run) {
    const struct orr_continuous_model *model = run->model->continuous;
    const orr_flow *flow = run->continuous.flow.at;
    orr_inventory inventory = {0};
    for (uint32_t subsystem = 1;
         subsystem <= model->blocks.length + 2 * model->delays.length + model->sums.length; subsystem++)
        orr_inventory_add(&inventory, &flow->network, subsystem, 0);
    ORR_EACH(trace, &flow->traces)
        orr_inventory_add(&inventory, &flow->network, *trace, 0);
    ORR_EACH(addition, &flow->additions)
        orr_inventory_add(&inventory, &flow->network,
                          orr_network_variable(&flow->network, *addition->cells.at)->subsystem, 0);
    ORR_EACH(job, &flow->jobs)
        orr_inventory_add(&inventory, &flow->network, job->subsystem, job->guard);
    ORR_EACH(watcher, &run->conditions.watchers)
        orr_inventory_add(&inventory, &flow->network, 0, watcher->guard == ORR_NO_INDEX ? 0 : watcher->guard);
    return inventory;
}

GVariant *orr_continuous_save_solvers(const orr_run *run) {
    if (!run->continuous.flow.length)
        return g_variant_new("a{sv}", NULL);
    g_auto(orr_inventory) inventory = inventory_of(run);
    return orr_network_save(&orr_flow_of((orr_run *)run)->network, &inventory);
}

bool orr_work_reclaim(orr_run *run, uint32_t id, uint32_t plan, uint32_t task, bool paused) {
    orr_flow *flow = orr_flow_of(run);
    orr_job *job = id && id < flow->jobs.length ? &flow->jobs.at[id] : NULL;
    if (!job || job->task || !job->code == (plan == ORR_NO_INDEX))
        return false;
    job->task = task;
    job->plan = plan;
    job->order = paused ? 0 : MAX(job->order, 1);
    return true;
}

/* `name` has no NUL. */
static const void *find_code(const void *const *list, const char *kind, const char *name, size_t length,
                             GError **error) {
    g_autofree char *wanted = g_strndup(length ? name : "", length);
    const void *found = orr_code_find(list, wanted);
    if (!found)
        orr_error_add(error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE,
                      "the snapshot needs the C %s '%s'; restore it from a program that has that code", kind,
                      wanted);
    return found;
}

static bool find_types(orr_flow *flow, const orr_code *code, GError **error) {
    code = code ?: &(const orr_code){0};
    ORR_EACH(wanted, &flow->codes)
        if (!(wanted->type = find_code(code->rates, "rates", wanted->name.at, wanted->name.length, error)))
            return false;
    ORR_EACH(env, &flow->envs) {
        const orr_custom_method **custom = &env->solver.options.custom;
        if (env->method.length &&
            !(*custom = find_code(code->methods, "method", env->method.at, env->method.length, error)))
            return false;
    }
    return true;
}

static const orr_rates_type *type_of(const orr_flow *flow, uint32_t code) {
    return code - 1 < flow->codes.length ? flow->codes.at[code - 1].type : NULL;
}

/* `cells` are what it reads, then what it feeds. */
static bool can_use(orr_run *run, const orr_rates_type *type, const uint32_t *cells, size_t cell_count,
                    size_t constant_count) {
    g_autofree orr_variable *reads = g_new(orr_variable, cell_count);
    for (size_t i = 0; i < cell_count; i++)
        reads[i] = (orr_variable){cells[i]};
    double some = 0;
    return cell_count == type->reads + type->feeds && constant_count == type->constants &&
           orr_flow_check_use(run, &(orr_rates_use){.type = type,
                                                    .y = &some,
                                                    .reads = reads,
                                                    .feeds = reads ? reads + type->reads : NULL,
                                                    .constants = &some});
}

/* Its cells are newer than `*newest`, and than all that it reads. */
static bool rejoin_addition(orr_run *run, const orr_addition *addition, uint32_t *newest) {
    const orr_rates_type *type = type_of(run->continuous.flow.at, addition->code);
    const uint32_t *cells = addition->cells.at, count = addition->cells.length;
    bool sound = type && type->states && count >= type->states &&
                 addition->env < orr_tree_count(&run->timeline) &&
                 can_use(run, type, cells + type->states, count - type->states, addition->constants.length);
    for (uint32_t i = 0; sound && i < type->states; *newest = cells[i++])
        sound = cells[i] > *newest && cells[i] < run->timeline.cells.length &&
                orr_cell_role_of(&run->timeline, cells[i]) == ORR_CELL_PLAIN;
    for (uint32_t i = sound ? type->states : count; i < count; i++)
        sound &= cells[i] < cells[0];
    orr_timeline_set_order(&run->timeline, addition->order);
    if (sound)
        orr_flow_add(run, addition);
    return sound;
}

static bool rejoin_job(orr_run *run, orr_flow *flow, uint32_t id) {
    const orr_job *job = &flow->jobs.at[id];
    const orr_rates_type *type = type_of(flow, job->code);
    if (!job->task) {
        *orr_array_push(&flow->spare_jobs) = id;
        return true;
    }
    return (!job->code ||
            (type && can_use(run, type, job->cells.at, job->cells.length, job->constants.length))) &&
           orr_work_rejoin(run, id);
}

static bool rejoin_flow(orr_run *run, orr_flow *flow) {
    const char *why = NULL;
    bool sound = true;
    uint32_t newest = run->model->timeline->cells.length - 1;
    ORR_EACH(env, &flow->envs)
        sound &= !env->solver.own || orr_solver_options_check(&env->solver.options, &why);
    ORR_EACH(addition, &flow->additions)
        sound = sound && rejoin_addition(run, addition, &newest);
    for (uint32_t env = 0; sound && env < MIN(flow->envs.length, orr_tree_count(&run->timeline)); env++)
        if (orr_tree_is_removed(&run->timeline, env))
            orr_continuous_forget(run, env);
    for (uint32_t id = 1; sound && id < flow->jobs.length; id++)
        sound = rejoin_job(run, flow, id);
    return sound;
}

bool orr_continuous_rejoin(orr_run *run, const orr_code *code, GError **error) {
    size_t constants = 0;
    ORR_EACH(block, &run->model->continuous->blocks)
        constants += block->constants.length;
    if (run->continuous.flow.length > 1 || run->continuous.constants.length != constants)
        return orr_state_refuse("continuous", error);
    if (run->continuous.flow.length && !find_types(orr_flow_of(run), code, error))
        return false;
    orr_timeline_set_order(&run->timeline, 1);
    orr_stepwise_rejoin(run);
    orr_flow_build(run);
    return !run->continuous.flow.length || rejoin_flow(run, orr_flow_of(run)) ||
           orr_state_refuse("continuous", error);
}

bool orr_continuous_load_solvers(orr_run *run, GVariant *saved, GError **error) {
    if (!run->continuous.flow.length) {
        run->solver_due = INFINITY;
        return true;
    }
    orr_flow *flow = orr_flow_to_change(run);
    g_auto(orr_inventory) inventory = inventory_of(run);
    return orr_network_load(&flow->network, &inventory, saved, error);
}

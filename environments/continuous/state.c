/* The declared state of a run's continuous part, and how it is restored. */
#include "environments/continuous/flow.h"

static GVariant *save_code(const void *state) {
    return g_variant_new_bytestring(((const orr_flow_code *)state)->name);
}

static bool load_code(void *state, GVariant *saved, G_GNUC_UNUSED GError **error) {
    bool named = g_variant_is_of_type(saved, G_VARIANT_TYPE_BYTESTRING);
    *(orr_flow_code *)state =
        (orr_flow_code){NULL, g_intern_string(named ? g_variant_get_bytestring(saved) : "")};
    return true;
}

static const orr_layout code_layout = {sizeof(orr_flow_code), .save = save_code, .load = load_code};

static const orr_layout choice_layout = {
    ORR_RECORD(orr_solver_choice, ORR_FIELD(orr_solver_choice, options, orr_solver_options_layout),
               ORR_FIELD(orr_solver_choice, own, orr_u8_layout))};

static const orr_layout env_layout = {ORR_RECORD(orr_flow_env, ORR_FIELD(orr_flow_env, solver, choice_layout),
                                                 ORR_FIELD(orr_flow_env, used, orr_u8_layout),
                                                 ORR_FIELD_ARRAY(orr_flow_env, parts, orr_u32_layout))};

static const orr_layout job_layout = {ORR_RECORD(
    orr_job, ORR_FIELD(orr_job, task, orr_u32_layout), ORR_FIELD(orr_job, plan, orr_u32_layout),
    ORR_FIELD(orr_job, part, orr_u32_layout), ORR_FIELD(orr_job, guard, orr_u32_layout),
    ORR_FIELD(orr_job, code, orr_u32_layout), ORR_FIELD(orr_job, offset, orr_u32_layout),
    ORR_FIELD_ARRAY(orr_job, cells, orr_u32_layout), ORR_FIELD_ARRAY(orr_job, constants, orr_f64_layout))};

static const orr_layout habit_layout = {ORR_RECORD(orr_habit, ORR_FIELD(orr_habit, stride, orr_stride_layout),
                                                   ORR_FIELD(orr_habit, generation, orr_u32_layout))};

static void clear_shown(void *state) {
    g_clear_pointer(&((orr_flow *)state)->shown_values, g_free);
}

static const orr_layout flow_layout = {
    ORR_RECORD(orr_flow, ORR_FIELD(orr_flow, network, orr_network_layout),
               ORR_FIELD_ARRAY(orr_flow, jobs, job_layout),
               ORR_FIELD_UNSAVED_ARRAY(orr_flow, spare_jobs, orr_u32_layout),
               ORR_FIELD_ARRAY(orr_flow, habits, habit_layout), ORR_FIELD_ARRAY(orr_flow, envs, env_layout),
               ORR_FIELD_ARRAY(orr_flow, codes, code_layout)),
    .clear = clear_shown};

const orr_layout orr_continuous_layout = {
    ORR_RECORD(orr_continuous, ORR_FIELD_ARRAY(orr_continuous, flow, flow_layout),
               ORR_FIELD_ARRAY(orr_continuous, constants, orr_f64_layout))};

bool orr_guard_is_live(const orr_run *run, uint32_t guard) {
    return run->continuous.flow.length && orr_network_has_guard(&run->continuous.flow.at->network, guard);
}

bool orr_continuous_accepts(const orr_run *run, char role, uint32_t id) {
    const orr_flow *flow = run->continuous.flow.at;
    if (!run->continuous.flow.length)
        return false;
    return role == 'w' ? orr_network_has_watcher(&flow->network, id)
                       : id < flow->jobs.length && flow->jobs.at[id].task;
}

static bool find_types(orr_flow *flow, const orr_code *code, GError **error) {
    ORR_EACH(wanted, &flow->codes) {
        for (const void *const *each = code ? code->rates : NULL; each && *each; each++)
            if (g_strcmp0(((const orr_rates_type *)*each)->name, wanted->name) == 0)
                wanted->type = *each;
        if (!wanted->type)
            return orr_error_add(
                error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE,
                "the snapshot needs the C rates '%s'; restore it from a program that has them", wanted->name);
    }
    return true;
}

static bool find_routine(const orr_run *run, orr_routine *code) {
    const orr_law_book *book = &run->model->continuous->book;
    const orr_flow *flow = run->continuous.flow.at;
    uint32_t index = code->number / 2;
    if (code->number % 2 && index < book->laws.length)
        *code = orr_use_of_law(book->laws.at[index], NULL).code;
    else if (code->number % 2 == 0 && index && index <= flow->codes.length)
        code->type = flow->codes.at[index - 1].type;
    return code->type || !code->number;
}

static bool owner_exists(const orr_run *run, uint32_t id) {
    const orr_flow *flow = run->continuous.flow.at;
    const orr_guard *guard = &flow->network.guards.at[id];
    if (guard->role == ORR_GUARD_WORK)
        return guard->owner < flow->jobs.length && flow->jobs.at[guard->owner].guard == id;
    return guard->role == ORR_GUARD_SWITCH || (guard->owner < run->conditions.lookouts.length &&
                                               run->conditions.lookouts.at[guard->owner].guard == id);
}

static bool restore(orr_run *run, orr_flow *flow) {
    orr_network *network = &flow->network;
    const char *why = NULL;
    bool sound = true;
    ORR_EACH(env, &flow->envs) {
        sound &= !env->solver.own || orr_solver_options_check(&env->solver.options, &why);
        ORR_EACH(part, &env->parts)
            sound &= orr_network_has_part(network, *part);
    }
    ORR_EACH(part, &network->parts)
        sound &= find_routine(run, &part->binding.code) && part->group < run->line.nodes.length;
    for (uint32_t id = 1; id < network->guards.length; id++)
        sound &= find_routine(run, &network->guards.at[id].binding.code) &&
                 (!orr_network_has_guard(network, id) || owner_exists(run, id));
    sound = sound && orr_network_restore(network, run->line.cells.length);
    for (uint32_t id = 1; sound && id < flow->jobs.length; id++) {
        sound = orr_work_is_sound(run, id);
        if (!flow->jobs.at[id].task)
            *orr_array_push(&flow->spare_jobs) = id;
    }
    return sound;
}

/* Compiled work and rates count on finding every variable that the scenario declares. */
static bool has_declared_variables(const orr_run *run, orr_flow *flow) {
    size_t count = 0;
    const orr_continuous_variable *declared = orr_continuous_variables(run->model, &count);
    for (size_t i = 0; i < count; i++)
        if (!flow || !orr_network_variable(&flow->network, declared[i].symbol->cell))
            return false;
    return true;
}

bool orr_continuous_restore(orr_run *run, const orr_code *code, GError **error) {
    orr_flow *flow = run->continuous.flow.length ? orr_flow_of(run) : NULL;
    if (flow && !find_types(flow, code, error))
        return false;
    return ((!flow || restore(run, flow)) && has_declared_variables(run, flow)) ||
           orr_error_add(error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE,
                         "the saved continuous variables do not fit the scenario and its C code");
}

/* Starting other processes, and acting on them. */
#include "environments/model/steps/coder.h"
#include "environments/model/steps/steps.h"

/* `step->data` marks the locals that the pairs give. */
static const orr_step *run_spawn(const orr_step *step, orr_activation *turn) {
    orr_timeline *timeline = &turn->run->timeline;
    uint32_t kind = orr_turn_index(turn, &step->target);
    const orr_script *script = orr_script_of(timeline, kind);
    orr_process process = orr_kind_start(timeline, kind, NULL);
    if (script && process.index) {
        double *locals = orr_task_frame(timeline, process.index);
        ORR_EACH(pair, &step->pairs)
            locals[pair->slot] = orr_turn_value(turn, pair->value);
        orr_script_initialise(script, turn->run, process, step->data);
    }
    turn->spawned = process;
    return step->next;
}

static const orr_step *read_spawned(const orr_step *step, orr_activation *turn) {
    turn->locals[step->slot] = orr_handle_number(turn->spawned);
    return step->next;
}

static uint32_t find_local(orr_coder *coder, const orr_symbol *process, const orr_spec *entry) {
    orr_nearest nearest = {orr_spec_key(entry)};
    uint32_t slot = 0;
    ORR_SPEC_EACH(local, orr_spec_get(process->spec, "locals")) {
        if (g_str_equal(orr_spec_key(local), nearest.word))
            return slot;
        orr_nearest_offer(&nearest, orr_spec_key(local));
        slot++;
    }
    g_autofree char *hint = orr_nearest_hint(&nearest);
    orr_error_add(coder->compiler->error, ORR_ERROR_SCENARIO, orr_spec_key_place(entry),
                  "process '%s' has no local '%s'%s", process->name, nearest.word,
                  *hint ? hint : "; add it to its 'locals'");
    return ORR_NO_SLOT;
}

static void compile_with(orr_coder *coder, orr_step *step, const orr_spec *with) {
    const orr_symbol *process = step->target.symbol;
    bool *given = g_new0(bool, orr_spec_length(orr_spec_get(process->spec, "locals")) + 1);
    step->data = orr_model_own(coder->compiler->model, given, g_free);
    ORR_SPEC_EACH(entry, with) {
        orr_pair pair = {.slot = find_local(coder, process, entry), .value = orr_coder_formula(coder, entry)};
        if (pair.slot != ORR_NO_SLOT)
            given[pair.slot] = true;
        *orr_array_push(&step->pairs) = pair;
    }
}

void orr_steps_will_spawn(orr_compiler *compiler, uint32_t kind) {
    orr_script *script = (orr_script *)orr_script_of(&compiler->model->prototype->timeline, kind);
    if (script)
        script->spawned = true;
}

void orr_step_spawn(orr_coder *coder) {
    const orr_spec *name = orr_coder_subject(coder, "process"), *with = orr_coder_option(coder, "with");
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    orr_step *step = orr_coder_emit(coder, run_spawn);
    step->target = orr_coder_named(coder, name, ORR_KIND(PROCESS), candidates);
    for (unsigned i = 0; i < candidates->len; i++)
        orr_steps_will_spawn(coder->compiler, ((const orr_symbol *)candidates->pdata[i])->index);
    if (with && step->target.symbol) {
        orr_coder_require_alike(coder, name, candidates, "locals");
        compile_with(coder, step, with);
    }
    orr_coder_emit_into(coder, "into", read_spawned);
}

/* Gives a step its subject: a process by name as `target`, or the handle of an instance as `value`. A name
 * that is a local or a variable holds a handle. */
static void compile_whom(orr_coder *coder, orr_step *step) {
    const char *what = orr_coder_one_of(coder, ORR_WORDS("process", "instance"));
    const orr_spec *whom = what ? orr_coder_subject(coder, what) : NULL;
    if (!orr_spec_text(whom))
        return;
    const orr_symbol *symbol = orr_model_find(coder->compiler->model, coder->scope, orr_spec_text(whom));
    if (g_str_equal(what, "instance") || orr_coder_find_slot(coder, orr_spec_text(whom)) != ORR_NO_SLOT ||
        (symbol && symbol->kind == ORR_SYMBOL_VARIABLE))
        step->value = orr_coder_formula(coder, whom);
    else
        step->target = orr_coder_named(coder, whom, ORR_KIND(PROCESS), NULL);
    coder->script->uses_handles |= step->value != NULL;
}

static bool starts_later(const orr_activation *turn, orr_process process) {
    double due = turn->run->timeline.tasks.at[process.index].due;
    return orr_process_state_of(turn->env, process) == ORR_PROCESS_SCHEDULED && due < INFINITY &&
           due > orr_timeline_now(&turn->run->timeline);
}

/* With no `act`, it is an interrupt. */
static void act_on(orr_env *env, orr_process process, void (*act)(orr_env *, orr_process), double cause) {
    if (act)
        act(env, process);
    else
        orr_process_interrupt(env, process, cause);
}

/* Acts on each instance that the step names, but for the running one. Returns whether it names that too. */
static bool act_on_others(const orr_step *step, orr_activation *turn, void (*act)(orr_env *, orr_process),
                          double cause) {
    orr_timeline *timeline = &turn->run->timeline;
    if (step->value) {
        orr_process process = orr_handle_process(turn, orr_step_value(step, turn));
        if (process.index && process.index != timeline->current)
            act_on(turn->env, process, act, cause);
        return process.index == timeline->current;
    }
    uint32_t kind = orr_turn_index(turn, &step->target);
    bool included = false;
    orr_timeline_hold(timeline);
    for (uint32_t task = orr_kind_next(timeline, kind, 0), next; task; task = next) {
        orr_process process = orr_task_handle(timeline, task);
        next = orr_kind_next(timeline, kind, task);
        included |= task == timeline->current;
        if (task != timeline->current && !starts_later(turn, process))
            act_on(turn->env, process, act, cause);
    }
    orr_timeline_flush(timeline);
    return included;
}

static const orr_step *run_interrupt(const orr_step *step, orr_activation *turn) {
    double cause = orr_turn_option(turn, step->data, 0);
    if (act_on_others(step, turn, NULL, cause))
        orr_process_interrupt(turn->env, orr_env_process(turn->env), cause);
    return step->next;
}

void orr_step_interrupt(orr_coder *coder) {
    orr_step *step = orr_coder_emit(coder, run_interrupt);
    compile_whom(coder, step);
    step->data = orr_coder_formula(coder, orr_coder_option(coder, "cause"));
}

static const orr_step *run_suspend(const orr_step *step, orr_activation *turn) {
    bool itself = !(step->value || step->target.symbol) || act_on_others(step, turn, orr_process_suspend, 0);
    return itself ? ORR_STEP_AWAIT(step, turn, orr_wait_suspended(turn->env)) : step->next;
}

void orr_step_suspend(orr_coder *coder) {
    compile_whom(coder, orr_coder_emit_wait(coder, run_suspend));
}

static const orr_step *run_resume(const orr_step *step, orr_activation *turn) {
    act_on_others(step, turn, orr_process_resume, 0);
    return step->next;
}

void orr_step_resume(orr_coder *coder) {
    compile_whom(coder, orr_coder_emit(coder, run_resume));
}

static const orr_step *run_kill(const orr_step *step, orr_activation *turn) {
    if (!act_on_others(step, turn, orr_process_kill, 0))
        return step->next;
    orr_env_end_current(turn->env);
    return NULL;
}

void orr_step_kill(orr_coder *coder) {
    compile_whom(coder, orr_coder_emit(coder, run_kill));
}

/* By name, it waits for the oldest instance other than itself. */
static const orr_step *run_join(const orr_step *step, orr_activation *turn) {
    const orr_timeline *timeline = &turn->run->timeline;
    orr_process process = orr_handle_process(turn, orr_turn_option(turn, step->value, 0));
    if (!step->value) {
        uint32_t kind = orr_turn_index(turn, &step->target), task = orr_kind_next(timeline, kind, 0);
        process =
            orr_task_handle(timeline, task == timeline->current ? orr_kind_next(timeline, kind, task) : task);
    }
    return ORR_STEP_AWAIT(step, turn, orr_wait_process(turn->env, process, orr_turn_timeout(turn, step)));
}

void orr_step_join(orr_coder *coder) {
    compile_whom(coder, orr_coder_emit_wait(coder, run_join));
    orr_coder_else(coder, orr_coder_emit_outcome(coder));
}

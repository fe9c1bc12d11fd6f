/* A process as a whole: its kind, its frame, and the function that runs its steps. */
#include "environments/model/steps/coder.h"
#include "environments/model/steps/steps.h"
#include "events/saving/adoption.h"
#include <orrery/limits.h>
#include <string.h>

/* Changes only if frames or resume points come to mean something else. */
enum { SAVED_FORM = 1 };

/* A handle's index and the low bits of its generation fit a double exactly. */
enum { INDEX_BITS = 27, GENERATION_BITS = 26 };
G_STATIC_ASSERT(ORR_MAX_PROCESSES + ORR_MAX_EVENTS < 1 << INDEX_BITS);

double orr_handle_number(orr_process process) {
    return (double)((int64_t)(process.generation % (1U << GENERATION_BITS)) << INDEX_BITS | process.index);
}

orr_process orr_handle_process(orr_activation *turn, double number) {
    const orr_timeline *timeline = &turn->run->timeline;
    bool whole = number >= 0 && number < 0x1p53 && number == floor(number);
    uint32_t task = whole ? (uint64_t)number % (1U << INDEX_BITS) : 0;
    if (!whole || task >= timeline->tasks.length) {
        orr_env_fail(turn->env, ORR_ERROR_RUN, "%g is not the handle of a process", number);
        return (orr_process){0};
    }
    orr_process process = orr_task_handle(timeline, task);
    bool live = task && orr_handle_number(process) == number &&
                orr_process_state_of(turn->env, process) != ORR_PROCESS_ENDED;
    return live ? process : (orr_process){0};
}

const orr_symbol *orr_turn_choose(const orr_activation *turn, const orr_target *target) {
    double number = orr_turn_value(turn, target->choice);
    return number >= 0 ? turn->run->model->symbols.at[(uint32_t)number] : target->symbol;
}

void orr_script_initialise(const orr_script *script, orr_run *run, orr_process process, const bool *given) {
    double *locals = orr_task_frame(&run->timeline, process.index);
    locals[script->defaults.length] = orr_handle_number(process);
    for (uint32_t i = 0; i < script->defaults.length; i++)
        if (!given || !given[i])
            locals[i] = orr_turn_value(&(orr_activation){run, .locals = locals}, script->defaults.at[i]);
    if (script->priority)
        orr_process_set_priority(&run->timeline.root, process, script->priority);
}

/* The timeline's calls do not know which step made them. */
static G_GNUC_NO_INLINE void place_failure(orr_timeline *timeline, orr_place place) {
    size_t count;
    const orr_problem *problem = orr_error_problems(timeline->failure, &count);
    if (count != 1 || problem->place.file)
        return;
    g_autoptr(GError) bare = g_steal_pointer(&timeline->failure);
    orr_error_add(&timeline->failure, bare->code, place, "%s", problem->text);
}

static inline void run_from(const orr_step *step, orr_activation *turn) {
    orr_timeline *timeline = &turn->run->timeline;
    while (step) {
        const orr_step *next = step->run(step, turn);
        if (ORR_UNLIKELY(timeline->failure)) {
            place_failure(timeline, step->place);
            return;
        }
        step = next;
    }
}

static const orr_script *running_script(const orr_timeline *timeline) {
    return (const orr_script *)orr_task_type(timeline, timeline->current);
}

/* A wait that could not be handed over as it was begins again, with its old deadline. */
static G_GNUC_NO_INLINE const orr_step *wait_again(const orr_script *script, orr_activation *turn) {
    orr_timeline *timeline = &turn->run->timeline;
    const orr_step *step = script->waits.at[*turn->point & ~ORR_POINT_AGAIN];
    double deadline = timeline->tasks.at[timeline->current].due;
    const orr_step *next = step->run(step, turn);
    if (!next)
        orr_wait_set_deadline(timeline, deadline);
    return next;
}

static inline const orr_step *resume(const orr_script *script, orr_activation *turn) {
    return ORR_UNLIKELY(*turn->point & ORR_POINT_AGAIN) ? wait_again(script, turn)
                                                        : script->resumes[*turn->point];
}

static void run_body(orr_env *env, void *frame, uint32_t *point) {
    const orr_script *script = running_script(env->timeline);
    orr_activation turn = {orr_run_of(env), env, frame, point};
    if (ORR_UNLIKELY(!*point && !turn.locals[script->defaults.length]))
        orr_script_initialise(script, turn.run, orr_env_process(env), NULL);
    run_from(*point ? resume(script, &turn) : script->first, &turn);
}

/* Even with no steps there is a handler, so that the wait is taken up again. */
static void run_handler(orr_env *env, void *frame, uint32_t *point) {
    const orr_script *script = running_script(env->timeline);
    orr_activation turn = {orr_run_of(env), env, frame, point};
    run_from(*point ? resume(script, &turn) : script->handler, &turn);
}

const orr_script *orr_script_of(const orr_timeline *timeline, uint32_t kind) {
    const orr_type *type = timeline->kinds.at[kind].type;
    return type && type->body == run_body ? (const orr_script *)type : NULL;
}

const orr_step *orr_script_wait(const orr_timeline *timeline, uint32_t kind, uint32_t point) {
    const orr_script *script = orr_script_of(timeline, kind);
    return script && point < script->waits.length ? script->waits.at[point] : NULL;
}

bool orr_steps_can_resume(const orr_timeline *timeline, uint32_t kind, uint32_t point) {
    return !orr_script_of(timeline, kind) || orr_script_wait(timeline, kind, point & ~ORR_POINT_AGAIN);
}

static void free_script(void *data) {
    orr_script *script = data;
    g_free((char *)script->type.name);
    g_free(script->waits.at);
    g_free(script->defaults.at);
}

uint32_t orr_steps_add_kind(orr_compiler *compiler, uint32_t scope, const char *full_name,
                            const orr_spec *spec) {
    orr_model *model = compiler->model;
    size_t prefix = strlen(model->scopes.at[scope].name);
    orr_script *script = orr_model_own(model, orr_model_take(model, orr_script, 1), free_script);
    script->spec = spec;
    script->type = (orr_type){g_strdup(full_name + prefix + (prefix > 0)), .body = run_body,
                              .on_interrupt = run_handler, .version = SAVED_FORM};
    return orr_kind_new(orr_timeline_env(&model->prototype->timeline, scope), &script->type);
}

static void declare_tallies(orr_compiler *compiler, uint32_t scope, const orr_spec *node, bool is_step) {
    ORR_SPEC_EACH(entry, is_step ? orr_spec_get(node, "tally") : NULL)
        if (orr_spec_key(entry) && !strchr(orr_spec_key(entry), '['))
            orr_declare_tally(compiler, scope, orr_spec_key(entry), entry);
    ORR_SPEC_EACH(child, node)
        declare_tallies(compiler, scope, child, orr_spec_kind_of(node) == ORR_SPEC_LIST);
}

void orr_steps_declare(orr_compiler *compiler, uint32_t scope, const orr_spec *spec) {
    declare_tallies(compiler, scope, spec, false);
}

/* A name that the process gets for free is hidden by any that the scenario declares. */
static uint32_t add_given_slot(orr_coder *coder, const char *name) {
    bool taken = orr_coder_find_slot(coder, name) != ORR_NO_SLOT ||
                 orr_model_find(coder->compiler->model, coder->scope, name);
    return orr_coder_add_slot(coder, taken ? "" : name);
}

/* Each default sees the locals before it. */
static void compile_locals(orr_coder *coder) {
    orr_script *script = coder->script;
    ORR_SPEC_EACH(local, orr_spec_get(script->spec, "locals")) {
        *orr_array_push(&script->defaults) = orr_coder_formula(coder, local);
        orr_coder_add_slot(coder, orr_spec_key(local));
    }
    add_given_slot(coder, "self");
}

static void compile_priority(orr_coder *coder) {
    const orr_spec *text = orr_spec_get(coder->script->spec, "priority");
    double priority = 0;
    orr_compile_constant(coder->compiler, coder->scope, text, &priority);
    if (priority >= ORR_MIN_PRIORITY && priority <= ORR_MAX_PRIORITY && priority == floor(priority))
        coder->script->priority = (int)priority;
    else
        ORR_STEP_ERROR(coder, text, "a priority is a whole number from %d to %d", ORR_MIN_PRIORITY,
                       ORR_MAX_PRIORITY);
}

static const orr_step *enter_handler(const orr_step *step, orr_activation *turn) {
    turn->locals[step->slot] = orr_wait_remaining(turn->env);
    turn->locals[step->slot + 1] = orr_wait_value(turn->env);
    return step->next;
}

static void compile_handler(orr_coder *coder, const orr_spec *steps) {
    coder->at.spec = steps;
    coder->remaining = add_given_slot(coder, "remaining");
    add_given_slot(coder, "cause");
    g_ptr_array_add(coder->open, &coder->script->handler);
    orr_coder_emit(coder, enter_handler)->slot = coder->remaining;
    orr_coder_steps(coder, steps);
}

/* A turn follows a mispredicted branch, so each pointer that it chases is felt. */
static void shorten_paths(const orr_coder *coder) {
    orr_script *script = coder->script;
    orr_arena *arena = &coder->compiler->model->program_cache.arena;
    script->resumes = orr_arena_new(arena, const orr_step *, script->waits.length);
    for (unsigned i = 0; i < coder->emitted->len; i++) {
        orr_step *step = coder->emitted->pdata[i];
        orr_arena_adopt(arena, &step->pairs);
        if (step->value && !step->value->pull_count)
            step->quick = *step->value->program;
        if (script->waits.at[step->number] == step)
            script->resumes[step->number] = step->next;
    }
}

void orr_steps_compile(orr_compiler *compiler, uint32_t scope, uint32_t kind) {
    orr_script *script = (orr_script *)orr_script_of(&compiler->model->prototype->timeline, kind);
    if (!script)
        return;
    const orr_spec *spec = script->spec, *steps = orr_spec_get(spec, "steps");
    orr_coder coder = {compiler,          scope,      script, g_ptr_array_new(), g_ptr_array_new(),
                       g_ptr_array_new(), ORR_NO_SLOT};
    *orr_array_push(&script->waits) = NULL; /* point 0 is the start */
    compile_priority(&coder);
    compile_locals(&coder);
    orr_arena *arena = &compiler->model->program_cache.arena, before = *arena;
    g_ptr_array_add(coder.open, &script->first);
    orr_coder_steps(&coder, steps ? steps : orr_spec_get(spec, "do"));
    orr_coder_link(&coder, NULL);
    if (orr_spec_get(spec, "on_interrupt"))
        compile_handler(&coder, orr_spec_get(spec, "on_interrupt"));
    if (coder.slots->len > ORR_MAX_LOCALS)
        orr_error_add(compiler->error, ORR_ERROR_LIMIT, orr_spec_place(spec),
                      "a process can have at most %d locals, counts and fields of items", ORR_MAX_LOCALS);
    shorten_paths(&coder);
    orr_continuous_lead_to(compiler, orr_arena_since(arena, &before));
    script->type.size = coder.slots->len * sizeof(double);
    g_ptr_array_unref(coder.slots);
    g_ptr_array_unref(coder.open);
    g_ptr_array_unref(coder.emitted);
}

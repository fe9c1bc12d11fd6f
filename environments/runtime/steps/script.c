/* The body and the handler of a process that is written as steps. */
#include "environments/model/failures.h"
#include "environments/runtime/steps/activation.h"
#include <orrery/limits.h>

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
    if (!whole || task >= orr_task_count(timeline)) {
        orr_env_fail(turn->env, ORR_ERROR_RUN, "%g is not the handle of a process", number);
        return (orr_process){0};
    }
    orr_process process = orr_task_handle(timeline, task);
    bool live = task && orr_handle_number(process) == number &&
                orr_process_state_of(turn->env, process) != ORR_PROCESS_ENDED;
    return live ? process : (orr_process){0};
}

const orr_symbol *orr_turn_choose(const orr_activation *turn, const orr_target *target) {
    double number = orr_turn_value(turn, target->choice->number);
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
    return (const orr_script *)orr_task_type(timeline, orr_timeline_current(timeline));
}

/* A wait that could not be handed over as it was begins again, with its old deadline. */
static G_GNUC_NO_INLINE const orr_step *wait_again(const orr_script *script, orr_activation *turn) {
    orr_timeline *timeline = &turn->run->timeline;
    const orr_step *step = script->waits.at[*turn->point & ~ORR_POINT_AGAIN];
    double deadline = orr_task_due(timeline, orr_timeline_current(timeline));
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

/* That of the innermost procedure around the wait that has one. */
static const orr_step *find_handler(const orr_timeline *timeline, const orr_script *script, bool preemption) {
    uint32_t point = orr_task_point_set_aside(timeline, orr_timeline_current(timeline)) & ~ORR_POINT_AGAIN;
    const orr_procedure *procedure =
        script->waits.at[point] ? script->waits.at[point]->procedure : *script->procedures.at;
    while (procedure->caller && !procedure->handlers[preemption])
        procedure = procedure->caller;
    return procedure->handlers[preemption];
}

/* Even with no steps there is a handler, so that the wait is taken up again. */
static void run_handler(orr_env *env, void *frame, uint32_t *point, bool preemption) {
    const orr_script *script = running_script(env->timeline);
    orr_activation turn = {orr_run_of(env), env, frame, point};
    run_from(*point ? resume(script, &turn) : find_handler(env->timeline, script, preemption), &turn);
}

static void run_on_interrupt(orr_env *env, void *frame, uint32_t *point) {
    run_handler(env, frame, point, false);
}

static void run_on_preempt(orr_env *env, void *frame, uint32_t *point) {
    run_handler(env, frame, point, true);
}

const orr_step *orr_do_enter_handler(const orr_step *step, orr_activation *turn) {
    turn->locals[step->slot] = orr_wait_remaining(turn->env);
    turn->locals[step->slot + 1] = orr_wait_value(turn->env);
    return step->next;
}

#define FUNCTION(NAME, name) orr_do_##name,

static void link_script(orr_script *script) {
    static orr_step_function *const functions[] = {ORR_STEP_OPS(FUNCTION)};
    script->type.body = run_body;
    script->type.on_interrupt = run_on_interrupt;
    script->type.on_preempt = script->preemptible ? run_on_preempt : NULL;
    ORR_EACH(step, &script->steps)
        (*step)->run = functions[(*step)->op];
}

void orr_steps_link(orr_model *model) {
    const orr_timeline *timeline = model->timeline;
    for (uint32_t kind = 1; kind < orr_kind_count(timeline); kind++) {
        orr_script *script = (orr_script *)orr_script_of(timeline, kind);
        if (script)
            link_script(script);
        orr_failure_plan *plan = orr_failure_plan_of(orr_kind_type(timeline, kind));
        if (plan)
            plan->type.fire = orr_failures_draw;
    }
}

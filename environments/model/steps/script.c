/* A process as a whole: its kind, its frame and its handler. */
#include "environments/model/continuous/continuous.h"
#include "environments/model/discrete.h"
#include "environments/model/steps/codegen.h"
#include "environments/model/steps/steps.h"
#include <orrery/limits.h>
#include <string.h>

/* Changes only if frames or resume points come to mean something else. */
enum { SAVED_FORM = 1 };

/* A type whose `data` points to this is the head of a script. */
static char script_mark;

/* The timeline wants a body as a kind is declared. orr_steps_link() replaces this one. */
static void refuse_unlinked(orr_env *env, G_GNUC_UNUSED void *frame, G_GNUC_UNUSED uint32_t *point) {
    orr_env_fail(env, ORR_ERROR_MISUSE, "the steps of this process have not been linked");
}

const orr_script *orr_script_of(const orr_timeline *timeline, uint32_t kind) {
    const orr_type *type = orr_kind_type(timeline, kind);
    return type && type->data == &script_mark ? (const orr_script *)type : NULL;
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
    g_free(script->procedures.at);
    g_free(script->steps.at);
    g_free(script->waits.at);
    g_free(script->defaults.at);
}

uint32_t orr_steps_add_kind(orr_compiler *compiler, uint32_t scope, const char *full_name,
                            const orr_spec *spec) {
    orr_model *model = compiler->model;
    size_t prefix = strlen(model->scopes.at[scope].name);
    orr_script *script = orr_model_own(model, orr_model_take(model, orr_script, 1), free_script);
    script->spec = spec;
    script->type = (orr_type){g_strdup(full_name + prefix + (prefix > 0)), .body = refuse_unlinked,
                              .version = SAVED_FORM, .data = &script_mark};
    return orr_kind_new(orr_timeline_env(model->timeline, scope), &script->type);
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

bool orr_codegen_is_free_name(const orr_codegen *gen, const char *name) {
    return !orr_spec_get(orr_spec_get(gen->procedure->spec, "locals"), name) &&
           !orr_model_find(gen->compiler->model, gen->scope, name);
}

static uint32_t add_given_slot(orr_codegen *gen, const char *name) {
    return orr_codegen_add_slot(gen, orr_codegen_is_free_name(gen, name) ? name : "");
}

orr_procedure *orr_codegen_add_procedure(orr_codegen *gen, const char *name, const orr_spec *spec) {
    orr_procedure *procedure = orr_model_take(gen->compiler->model, orr_procedure, 1);
    *procedure = (orr_procedure){gen->procedure, name, spec, gen->slots->len,
                                 (uint32_t)orr_spec_length(orr_spec_get(spec, "locals"))};
    *orr_array_push(&gen->script->procedures) = procedure;
    return procedure;
}

/* Each default sees the locals before it. */
static void compile_locals(orr_codegen *gen) {
    orr_script *script = gen->script;
    ORR_SPEC_EACH(local, orr_spec_get(script->spec, "locals")) {
        *orr_array_push(&script->defaults) = orr_codegen_formula(gen, local);
        orr_codegen_add_slot(gen, orr_spec_key(local));
    }
    add_given_slot(gen, "self");
}

static void compile_priority(orr_codegen *gen) {
    const orr_spec *text = orr_spec_get(gen->script->spec, "priority");
    double priority = 0;
    orr_compile_constant(gen->compiler, gen->scope, text, &priority);
    if (priority >= ORR_MIN_PRIORITY && priority <= ORR_MAX_PRIORITY && priority == floor(priority))
        gen->script->priority = (int)priority;
    else
        ORR_STEP_ERROR(gen, text, "a priority is a whole number from %d to %d", ORR_MIN_PRIORITY,
                       ORR_MAX_PRIORITY);
}

static void compile_handler(orr_codegen *gen, const orr_spec *steps, bool preemption) {
    orr_codegen own = *gen;
    own.open = g_ptr_array_new();
    own.at = (orr_written){steps, .depth = gen->at.depth};
    own.in_handler = true;
    own.remaining = add_given_slot(&own, "remaining");
    add_given_slot(&own, preemption ? "" : "cause");
    g_ptr_array_add(own.open, &gen->procedure->handlers[preemption]);
    orr_codegen_emit(&own, ORR_DO_ENTER_HANDLER)->slot = own.remaining;
    orr_codegen_steps(&own, steps);
    gen->slots->pdata[own.remaining] = gen->slots->pdata[own.remaining + 1] = (char *)"";
    gen->positions = own.positions;
    g_ptr_array_unref(own.open);
    gen->script->preemptible |= preemption;
}

void orr_codegen_handlers(orr_codegen *gen) {
    static const char *const keys[] = {"on_interrupt", "on_preempt"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys) && !gen->in_handler; i++)
        if (orr_spec_get(gen->procedure->spec, keys[i]))
            compile_handler(gen, orr_spec_get(gen->procedure->spec, keys[i]), i);
}

/* A turn follows a mispredicted branch, so each pointer that it chases is felt. */
static void shorten_paths(const orr_codegen *gen) {
    orr_script *script = gen->script;
    orr_arena *arena = &gen->compiler->model->program_cache.arena;
    script->resumes = orr_arena_new(arena, const orr_step *, script->waits.length);
    ORR_EACH(each, &script->steps) {
        orr_step *step = *each;
        orr_arena_adopt(arena, &step->pairs);
        if (step->value && !step->value->pull_count)
            step->program = *step->value->program;
        if (script->waits.at[step->number] == step)
            script->resumes[step->number] = step->next;
    }
}

void orr_steps_compile(orr_compiler *compiler, uint32_t scope, uint32_t kind) {
    orr_script *script = (orr_script *)orr_script_of(compiler->model->timeline, kind);
    if (!script)
        return;
    const orr_spec *spec = script->spec, *steps = orr_spec_get(spec, "steps");
    orr_codegen gen = {compiler, scope, script, g_ptr_array_new(), g_ptr_array_new(), ORR_NO_SLOT};
    *orr_array_push(&script->waits) = NULL; /* point 0 is the start */
    gen.procedure = orr_codegen_add_procedure(&gen, script->type.name, spec);
    compile_priority(&gen);
    compile_locals(&gen);
    orr_arena *arena = &compiler->model->program_cache.arena, before = *arena;
    g_ptr_array_add(gen.open, &script->first);
    orr_codegen_steps(&gen, steps ? steps : orr_spec_get(spec, "do"));
    orr_codegen_link(&gen, NULL);
    orr_codegen_handlers(&gen);
    if (gen.slots->len > ORR_MAX_LOCALS)
        orr_error_add(compiler->error, ORR_ERROR_LIMIT, orr_spec_place(spec),
                      "a process can have at most %d locals, counts and fields of items", ORR_MAX_LOCALS);
    shorten_paths(&gen);
    orr_continuous_lead_to(compiler, orr_arena_since(arena, &before));
    script->type.size = gen.slots->len * sizeof(double);
    g_ptr_array_unref(gen.slots);
    g_ptr_array_unref(gen.open);
}

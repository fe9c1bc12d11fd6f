/* Starting other processes, and acting on them. */
#include "environments/model/steps/codegen.h"
#include "environments/model/steps/steps.h"

uint32_t orr_codegen_find_local(orr_codegen *gen, const orr_symbol *process, const orr_spec *entry) {
    orr_nearest nearest = {orr_spec_key(entry)};
    uint32_t slot = 0;
    ORR_SPEC_EACH(local, orr_spec_get(process->spec, "locals")) {
        if (g_str_equal(orr_spec_key(local), nearest.word))
            return slot;
        orr_nearest_offer(&nearest, orr_spec_key(local));
        slot++;
    }
    g_autofree char *hint = orr_nearest_hint(&nearest);
    orr_error_add(gen->compiler->error, ORR_ERROR_SCENARIO, orr_spec_key_place(entry),
                  "process '%s' has no local '%s'%s", process->name, nearest.word,
                  *hint ? hint : "; add it to its 'locals'");
    return ORR_NO_SLOT;
}

static void compile_with(orr_codegen *gen, orr_step *step, const orr_spec *with) {
    const orr_symbol *process = step->target.symbol;
    bool *given = g_new0(bool, orr_spec_length(orr_spec_get(process->spec, "locals")) + 1);
    step->data = orr_model_own(gen->compiler->model, given, g_free);
    ORR_SPEC_EACH(entry, with) {
        orr_pair pair = {.slot = orr_codegen_find_local(gen, process, entry),
                         .value = orr_codegen_formula(gen, entry)};
        if (pair.slot != ORR_NO_SLOT)
            given[pair.slot] = true;
        *orr_array_push(&step->pairs) = pair;
    }
}

void orr_steps_will_spawn(orr_compiler *compiler, uint32_t kind) {
    orr_script *script = (orr_script *)orr_script_of(compiler->model->timeline, kind);
    if (script)
        script->spawned = true;
}

void orr_step_spawn(orr_codegen *gen) {
    const orr_spec *name = orr_codegen_subject(gen, "process"), *with = orr_codegen_option(gen, "with");
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    orr_step *step = orr_codegen_emit(gen, ORR_DO_SPAWN);
    step->target = orr_codegen_named(gen, name, ORR_KIND(PROCESS), candidates);
    for (unsigned i = 0; i < candidates->len; i++)
        orr_steps_will_spawn(gen->compiler, ((const orr_symbol *)candidates->pdata[i])->index);
    if (with && step->target.symbol) {
        orr_codegen_require_alike(gen, name, candidates, "locals");
        compile_with(gen, step, with);
    }
    step->event = orr_codegen_option(gen, "event");
    orr_context context =
        orr_codegen_context(gen); /* Only a traced run evaluates this, so it may not draw. */
    step->value = orr_compile_formula(gen->compiler, &context, orr_spec_get(step->event, "duration"));
    orr_codegen_emit_into(gen, "into", ORR_DO_READ_SPAWNED);
}

/* Gives a step its subject: a process by name as `target`, or the handle of an instance as `value`. A name
 * that is a local or a variable holds a handle. */
static void compile_whom(orr_codegen *gen, orr_step *step) {
    const char *what = orr_codegen_one_of(gen, ORR_WORDS("process", "instance"));
    const orr_spec *whom = what ? orr_codegen_subject(gen, what) : NULL;
    if (!orr_spec_text(whom))
        return;
    const orr_symbol *symbol = orr_model_find(gen->compiler->model, gen->scope, orr_spec_text(whom));
    if (g_str_equal(what, "instance") || orr_codegen_find_slot(gen, orr_spec_text(whom)) != ORR_NO_SLOT ||
        (symbol && symbol->kind == ORR_SYMBOL_VARIABLE))
        step->value = orr_codegen_formula(gen, whom);
    else
        step->target = orr_codegen_named(gen, whom, ORR_KIND(PROCESS), NULL);
    gen->script->uses_handles |= step->value != NULL;
}

void orr_step_interrupt(orr_codegen *gen) {
    orr_step *step = orr_codegen_emit(gen, ORR_DO_INTERRUPT);
    compile_whom(gen, step);
    step->data = orr_codegen_formula(gen, orr_codegen_option(gen, "cause"));
}

void orr_step_suspend(orr_codegen *gen) {
    compile_whom(gen, orr_codegen_emit_wait(gen, ORR_DO_SUSPEND));
}

void orr_step_resume(orr_codegen *gen) {
    compile_whom(gen, orr_codegen_emit(gen, ORR_DO_RESUME));
}

void orr_step_kill(orr_codegen *gen) {
    compile_whom(gen, orr_codegen_emit(gen, ORR_DO_KILL));
}

void orr_step_join(orr_codegen *gen) {
    compile_whom(gen, orr_codegen_emit_wait(gen, ORR_DO_JOIN));
    orr_codegen_else(gen, orr_codegen_emit_outcome(gen));
}

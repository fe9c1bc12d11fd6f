/* `call` puts the steps of another process in place, so it costs nothing as the model runs. Each call has
 * slots and resume points of its own, in the caller's script. */
#include "environments/model/steps/codegen.h"
#include <orrery/limits.h>

enum { STEP_COST = 20 }; /* what a step that is put in place counts for among the model's operands */

static bool refuse_recursion(orr_codegen *gen, const orr_symbol *process, const orr_procedure *first) {
    g_autoptr(GString) chain = g_string_new(first->name);
    for (const orr_procedure *of = gen->procedure; of != first->caller; of = of->caller)
        g_string_prepend(g_string_prepend(chain, " -> "), of->name);
    return ORR_STEP_ERROR(gen, gen->at.spec, "'%s' calls itself (%s); use a loop, or 'spawn' and wait for it",
                          process->name, chain->str);
}

static bool may_call(orr_codegen *gen, const orr_symbol *process) {
    if (!orr_script_of(gen->compiler->model->timeline, process->index))
        return ORR_STEP_ERROR(gen, gen->at.spec, "'%s' is written in C, so it can only be spawned",
                              process->name);
    for (const orr_procedure *of = gen->procedure; of; of = of->caller)
        if (of->spec == process->spec)
            return refuse_recursion(gen, process, of);
    if (g_error_matches(*gen->compiler->error, ORR_ERROR, ORR_ERROR_LIMIT))
        return false;
    if (gen->script->waits.length > ORR_MAX_CALLED_STEPS || gen->at.depth >= ORR_MAX_NESTING)
        return orr_error_add(gen->compiler->error, ORR_ERROR_LIMIT, orr_spec_place(gen->script->spec),
                             "with its calls written out, '%s' is past the limit of %d steps, %d deep",
                             gen->script->type.name, ORR_MAX_CALLED_STEPS, ORR_MAX_NESTING);
    return gen->slots->len <= ORR_MAX_LOCALS && !orr_error_is_full(*gen->compiler->error) &&
           orr_compiler_charge(gen->compiler, NULL, 0, orr_spec_place(gen->at.spec));
}

/* The values of `with`, which see the caller's names, come first. Each default sees the locals before it. */
static void compile_locals(orr_codegen *caller, orr_codegen *callee, const orr_symbol *process) {
    const orr_spec *with = orr_codegen_option(caller, "with");
    orr_procedure *procedure = callee->procedure;
    orr_step *entry = orr_codegen_emit(caller, ORR_DO_SET_LOCALS);
    procedure->entry = entry;
    ORR_SPEC_EACH(given, with) {
        uint32_t local = orr_codegen_find_local(caller, process, given);
        *orr_array_push(&entry->pairs) =
            (orr_pair){.slot = procedure->first_slot + local, .value = orr_codegen_formula(caller, given)};
    }
    caller->compiler->drawer = procedure->spec;
    ORR_SPEC_EACH(local, orr_spec_get(procedure->spec, "locals")) {
        if (!orr_spec_get(with, orr_spec_key(local)))
            *orr_array_push(&entry->pairs) =
                (orr_pair){.slot = callee->slots->len, .value = orr_codegen_formula(callee, local)};
        orr_codegen_add_slot(callee, orr_spec_key(local));
    }
}

static void compile_call(orr_codegen *gen, const orr_symbol *process) {
    if (!may_call(gen, process))
        return;
    orr_compiler *compiler = gen->compiler;
    const orr_spec *drawer = compiler->drawer;
    g_autoptr(GPtrArray) slots = g_ptr_array_new();
    orr_codegen callee = {compiler,
                          process->scope,
                          gen->script,
                          slots,
                          .remaining = ORR_NO_SLOT,
                          .at = {gen->at.spec, .depth = gen->at.depth},
                          .in_handler = gen->in_handler};
    callee.procedure =
        orr_codegen_add_procedure(gen, orr_symbol_short_name(compiler->model, process), process->spec);
    while (slots->len < gen->slots->len)
        orr_codegen_add_slot(&callee, "");
    compile_locals(gen, &callee, process);
    if (orr_codegen_is_free_name(&callee, "self"))
        slots->pdata[gen->script->defaults.length] = (char *)"self";
    callee.open = gen->open;
    orr_codegen_steps(&callee, orr_spec_get(process->spec, "steps"));
    orr_codegen_handlers(&callee);
    gen->open = callee.open;
    compiler->drawer = drawer;
    compiler->written_out += (callee.positions + 1) * (size_t)STEP_COST + slots->len / STEP_COST;
    while (gen->slots->len < slots->len)
        orr_codegen_add_slot(gen, "");
}

/* With an index, each process that it may name is put in place behind a test. */
static void compile_choice(orr_codegen *gen, orr_ref choice, const GPtrArray *candidates) {
    orr_ir *ir = gen->compiler->model->ir;
    orr_place place = orr_spec_place(gen->at.spec);
    orr_step *choose = orr_codegen_emit(gen, ORR_DO_SET_LOCALS);
    uint32_t slot = orr_codegen_add_slot(gen, "");
    *orr_array_push(&choose->pairs) =
        (orr_pair){.slot = slot, .value = orr_formula_new(gen->compiler, choice, place)};
    GPtrArray *ends = g_ptr_array_new();
    for (unsigned i = 0; i < candidates->len; i++) {
        const orr_symbol *process = candidates->pdata[i];
        orr_ref named = orr_ir_binary(ir, ORR_OP_EQ, orr_ir_load(ir, ORR_SPACE_LOCAL, slot),
                                      orr_ir_constant(ir, process->number));
        orr_step *test = orr_codegen_emit(gen, ORR_DO_IF);
        test->value = orr_formula_new(gen->compiler, named, place);
        compile_call(gen, process);
        g_ptr_array_extend_and_steal(ends, gen->open);
        gen->open = g_ptr_array_new();
        g_ptr_array_add(gen->open, &test->otherwise);
    }
    g_ptr_array_extend_and_steal(gen->open, ends);
}

void orr_step_call(orr_codegen *gen) {
    const orr_spec *name = orr_codegen_subject(gen, "process");
    orr_context context = orr_codegen_context(gen);
    orr_ref choice = orr_compile_target(gen->compiler, &context, orr_spec_text(name), orr_spec_place(name),
                                        ORR_KIND(PROCESS));
    if (choice == ORR_NO_REF)
        return;
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    orr_codegen_candidates(gen, choice, candidates);
    if (orr_ir_is_constant(gen->compiler->model->ir, choice, NULL))
        compile_call(gen, candidates->pdata[0]);
    else
        compile_choice(gen, choice, candidates);
}

/* Branches, loops and endings. */
#include "environments/model/continuous/continuous.h"
#include "environments/model/steps/codegen.h"
#include <orrery/limits.h>

static orr_step *emit_test(orr_codegen *gen, orr_step_op op) {
    orr_step *test = orr_codegen_emit(gen, op);
    test->value = orr_codegen_formula(gen, gen->at.argument);
    test->data = orr_blend_branch(gen->compiler, test->value, gen->at.argument);
    return test;
}

void orr_step_if(orr_codegen *gen) {
    orr_step *test = emit_test(gen, ORR_DO_IF);
    if (!orr_codegen_option(gen, "then") && !orr_codegen_option(gen, "else"))
        ORR_STEP_ERROR(gen, gen->at.spec, "'if' needs 'then', beside it in the same step");
    orr_codegen_steps(gen, orr_codegen_option(gen, "then"));
    orr_codegen_else(gen, test);
}

static void compile_body(orr_codegen *gen, orr_step *head, const orr_spec *body) {
    if (!body)
        ORR_STEP_ERROR(gen, gen->at.spec, "'%s' needs 'do', beside it in the same step", gen->at.verb);
    GPtrArray *outer = gen->breaks;
    gen->breaks = g_ptr_array_new();
    orr_codegen_steps(gen, body);
    orr_codegen_link(gen, head);
    g_ptr_array_extend_and_steal(gen->open, gen->breaks);
    gen->breaks = outer;
    g_ptr_array_add(gen->open, &head->otherwise);
}

void orr_step_loop(orr_codegen *gen) {
    compile_body(gen, orr_codegen_emit(gen, ORR_DO_LOOP), gen->at.argument);
}

void orr_step_while(orr_codegen *gen) {
    compile_body(gen, emit_test(gen, ORR_DO_WHILE), orr_codegen_option(gen, "do"));
}

void orr_step_repeat(orr_codegen *gen) {
    orr_step *start = orr_codegen_emit(gen, ORR_DO_START_COUNT), *head = orr_codegen_emit(gen, ORR_DO_REPEAT);
    start->value = orr_codegen_formula(gen, gen->at.argument);
    start->slot = head->slot = orr_codegen_add_slot(gen, "");
    compile_body(gen, head, orr_codegen_option(gen, "do"));
}

void orr_step_break(orr_codegen *gen) {
    if (!gen->breaks) {
        ORR_STEP_ERROR(gen, gen->at.spec,
                       "'break' must be inside a 'loop', 'while' or 'repeat' of its process");
        return;
    }
    g_ptr_array_extend(gen->breaks, gen->open, NULL, NULL);
    g_ptr_array_set_size(gen->open, 0);
}

void orr_step_exit(orr_codegen *gen) {
    orr_codegen_emit(gen, ORR_DO_EXIT);
}

void orr_step_stop(orr_codegen *gen) {
    orr_codegen_emit_wait(gen, ORR_DO_STOP);
}

/* Steps that change or record a value. */
#include "environments/model/steps/codegen.h"

#include <string.h>

static void add_assignment(orr_codegen *gen, orr_step *step, const char *name, orr_place place,
                           const orr_formula *value) {
    orr_pair pair = {.slot = orr_codegen_find_slot(gen, name), .value = value};
    if (pair.slot == ORR_NO_SLOT) {
        pair.target = orr_codegen_target(gen, name, place, ORR_ASSIGNABLE, NULL);
        step->op = ORR_DO_SET_ANY;
    } else if (pair.slot == gen->remaining) {
        orr_codegen_emit(gen, ORR_DO_SET_REMAINING)->slot = pair.slot;
    } else if (pair.slot == gen->script->defaults.length) {
        orr_error_add(gen->compiler->error, ORR_ERROR_SCENARIO, place, "'self' cannot be assigned");
    }
    *orr_array_push(&step->pairs) = pair;
}

void orr_step_set(orr_codegen *gen) {
    orr_step *step = orr_codegen_emit(gen, ORR_DO_SET_LOCALS);
    ORR_SPEC_EACH(entry, gen->at.argument)
        add_assignment(gen, step, orr_spec_key(entry), orr_spec_key_place(entry),
                       orr_codegen_formula(gen, entry));
}

void orr_codegen_emit_copy(orr_codegen *gen, const char *name, orr_place place, uint32_t slot) {
    orr_ref load = orr_ir_load(gen->compiler->model->ir, ORR_SPACE_LOCAL, slot);
    add_assignment(gen, orr_codegen_emit(gen, ORR_DO_SET_LOCALS), name, place,
                   orr_formula_new(gen->compiler, load, place));
}

void orr_codegen_emit_each(orr_codegen *gen, orr_step_op op, unsigned kinds) {
    ORR_SPEC_EACH(entry, gen->at.argument) {
        orr_step *step = orr_codegen_emit(gen, op);
        step->target = orr_codegen_target(gen, orr_spec_key(entry), orr_spec_key_place(entry), kinds, NULL);
        step->value = orr_codegen_formula(gen, entry);
    }
}

void orr_step_tally(orr_codegen *gen) {
    orr_codegen_emit_each(gen, ORR_DO_TALLY, ORR_KIND(TALLY));
}

void orr_step_ramp(orr_codegen *gen) {
    const orr_spec *target = orr_codegen_option(gen, "target");
    orr_step *step = orr_codegen_emit(gen, ORR_DO_RAMP);
    if (orr_codegen_find_slot(gen, orr_spec_text(target)) == ORR_NO_SLOT)
        step->target = orr_codegen_named(gen, target, ORR_ASSIGNABLE, NULL);
    else
        ORR_STEP_ERROR(gen, target, "a local cannot be ramped; give it a rate with 'work'");
    step->value = orr_codegen_formula(gen, orr_codegen_option(gen, "to"));
    step->data = orr_codegen_formula(gen, orr_codegen_option(gen, "over"));
}

void orr_step_heading(orr_codegen *gen) {
    orr_target target = orr_codegen_named(gen, orr_codegen_option(gen, "target"), ORR_ASSIGNABLE, NULL);
    orr_step *reads[2];
    reads[0] = orr_codegen_emit_into(gen, "goal", ORR_DO_READ_GOAL);
    reads[1] = orr_codegen_emit_into(gen, "arrival", ORR_DO_READ_ARRIVAL);
    for (size_t i = 0; i < G_N_ELEMENTS(reads); i++)
        if (reads[i])
            reads[i]->target = target;
}

static const char *text_or(const orr_spec *node, const char *fallback) {
    return orr_spec_text(node) ? orr_spec_text(node) : fallback;
}

void orr_step_log(orr_codegen *gen) {
    orr_step *step = orr_codegen_emit(gen, ORR_DO_LOG);
    orr_log_line line = {text_or(orr_codegen_option(gen, "kind"), "log"),
                         text_or(orr_codegen_option(gen, "target"), ""),
                         text_or(orr_codegen_subject(gen, "text"), "")};
    step->data = orr_model_own(gen->compiler->model, g_memdup2(&line, sizeof line), g_free);
    step->value = orr_codegen_formula(gen, orr_codegen_option(gen, "value"));
}

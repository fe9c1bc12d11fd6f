/* The `record` step. Its `data` is a form, and its pairs have the value of each field. */
#include "environments/model/records.h"
#include "environments/model/steps/codegen.h"

void orr_step_record(orr_codegen *gen) {
    orr_compiler *compiler = gen->compiler;
    ORR_SPEC_EACH(entry, gen->at.argument) {
        const orr_record_form *form = orr_records_add_step(compiler, gen->scope, entry);
        orr_step *step = orr_codegen_emit(gen, ORR_DO_RECORD);
        step->data = form;
        ORR_SPEC_EACH(field, entry)
            *orr_array_push(&step->pairs) = (orr_pair){.value = orr_codegen_formula(gen, field)};
        if (form && form->given.field_count > step->pairs.length) /* The child's name is label 0. */
            *orr_array_push(&step->pairs) =
                (orr_pair){.value = orr_formula_new(compiler, orr_ir_constant(compiler->model->ir, 0),
                                                    orr_spec_place(entry))};
    }
}

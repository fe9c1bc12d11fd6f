/* The scalar evaluator: threaded code, with the latest result kept in a CPU register. */
#include "core/ir/instruction.h"
#include "core/ir/scalar_ops.h"

#define READ(operand) (*ORR_OPERAND_AT(inputs->space, operand))

static double choose(const orr_instruction *at, orr_inputs *inputs) {
    double index = READ(at->a);
    return orr_inputs_check_index(inputs, index, at->count) ? READ(orr_instruction_list(at)[(uint32_t)index])
                                                            : NAN;
}

static double look_up(const orr_instruction *at, orr_inputs *inputs) {
    double value = orr_table_apply(at->data, at->index, READ(at->a), READ(at->b));
    const char *fault = isnan(value) ? orr_table_fault(at->data, at->index, READ(at->a), READ(at->b)) : NULL;
    if (fault)
        inputs->fault = fault;
    return value;
}

static double draw(const orr_instruction *at, orr_inputs *inputs) {
    if (!IS(READ(at->a)))
        return 0;
    double *parameters = (double *)inputs->space[ORR_SPACE_REGISTER];
    for (uint32_t i = 0; i < at->count; i++)
        parameters[i] = READ(orr_instruction_list(at)[i]);
    const orr_distribution *distribution = at->data;
    double value = distribution->draw(&inputs->streams[at->index], parameters, at->count);
    if (isnan(value))
        inputs->fault = "a distribution's parameters are outside its domain";
    return value;
}

#define NEXT(value)                                                                                          \
    result = (value);                                                                                        \
    *(double *)ORR_OPERAND_AT(inputs->space, at->to) = result;                                               \
    goto *entries[(++at)->entry]

#define COMPUTE(first, second, code)                                                                         \
    {                                                                                                        \
        G_GNUC_UNUSED double a = (first), b = (second), c = READ(at->c);                                     \
        NEXT(code);                                                                                          \
    }

// clang-format off
#define ENTRIES(name, arity, type, code) &&name##_none, &&name##_a, &&name##_b,
#define HANDLERS(name, arity, type, code)                                                                    \
    name##_none: COMPUTE(READ(at->a), READ(at->b), code)                                                     \
    name##_a: COMPUTE(result, READ(at->b), code)                                                             \
    name##_b: COMPUTE(READ(at->a), result, code)

/* Returns the result of the last instruction. `outputs` may be NULL for one, and `many` for few registers. */
// NOLINTNEXTLINE(readability-function-*): one handler for each row of the table
static double execute(const orr_program *program, orr_inputs *inputs, double *outputs, double *many) {
    static const void *const entries[ORR_INSTRUCTION_OPS * ORR_FRESH_KINDS] = {
        ORR_OPS(ENTRIES)
        [ORR_OP_TABLE * ORR_FRESH_KINDS] = &&table,
        [ORR_OP_CHOOSE * ORR_FRESH_KINDS] = &&choose,
        [ORR_OP_FETCH * ORR_FRESH_KINDS] = &&fetch,
        [ORR_OP_DRAW * ORR_FRESH_KINDS] = &&draw,
        [ORR_INSTRUCTION_COPY * ORR_FRESH_KINDS] = &&copy,
        [ORR_INSTRUCTION_RETURN * ORR_FRESH_KINDS] = &&done,
    };
    double result = 0, few[ORR_STACK_REGISTERS], output;
    const orr_instruction *at = program->code;
    inputs->space[ORR_SPACE_CONSTANT] = program->constants;
    inputs->space[ORR_SPACE_REGISTER] = many ?: few;
    inputs->space[ORR_SPACE_OUTPUT] = outputs ?: &output;
    goto *entries[at->entry];
    ORR_OPS(HANDLERS)
    table: NEXT(look_up(at, inputs));
    choose: NEXT(choose(at, inputs));
    fetch: NEXT(inputs->fetch(inputs, at->data, READ(at->a)));
    draw: NEXT(draw(at, inputs));
    copy: NEXT(READ(at->a));
    done: return result;
}
// clang-format on

static G_GNUC_NO_INLINE double execute_large(const orr_program *program, orr_inputs *inputs,
                                             double *outputs) {
    g_autofree double *registers = g_new(double, program->registers);
    return execute(program, inputs, outputs, registers);
}

static inline double run(const orr_program *program, orr_inputs *inputs, double *outputs) {
    return ORR_LIKELY(program->registers <= ORR_STACK_REGISTERS) ? execute(program, inputs, outputs, NULL)
                                                                 : execute_large(program, inputs, outputs);
}

double orr_program_compute(const orr_program *program, orr_inputs *inputs) {
    return run(program, inputs, NULL);
}

void orr_program_run(const orr_program *program, orr_inputs *inputs, double *outputs) {
    if (program->form == ORR_FORM_CODE)
        run(program, inputs, outputs);
    else
        *outputs = orr_program_value(program, inputs);
}

/* Writes programs of the IR as C. */
#include "core/engine/emit_loops.h"
#include "core/engine/module.h"
#include "core/engine/programs.h"

enum {
    /* No function has more instructions, as a compiler's time grows faster than a function's length. */
    LONGEST = 20000,
    /* Straight code is the quickest, so loops are for long programs that they make this much shorter. */
    SHORTEST_ROLLED = 4000,
    LEAST_SHORTENING = 4,
    SHORTEST_PACKED = 64, /* Vectors wait longer for their operands, which a short program would feel. */
};

const char *orr_instruction_macro(uint32_t op) {
    return op == ORR_INSTRUCTION_COPY ? "COPY" : orr_op_is_callout(op) ? "CALL_OUT" : orr_op_macro(op);
}

void orr_emit_instruction(GString *text, uint32_t op, uint32_t position, GString *const operands[3]) {
    g_string_append_printf(text, "VECTOR v%u = %s(%u, %s, %s, %s,);\n", position, orr_instruction_macro(op),
                           position, operands[0]->str, operands[1]->str, operands[2]->str);
}

uint32_t *orr_writer_of(const orr_program *program, uint32_t *writers, orr_operand operand) {
    return &writers[(operand >> 4) + ((operand & 15) == ORR_SPACE_OUTPUT ? program->registers : 0)];
}

static void name_operand(GString *name, const orr_program *program, uint32_t *writers, orr_operand operand) {
    uint32_t space = operand & 15, index = operand >> 4;
    if (space == ORR_SPACE_CONSTANT)
        g_string_printf(name, "constants[%u]", index);
    else if (space >= ORR_SPACES)
        g_string_printf(name, "v%u", *orr_writer_of(program, writers, operand));
    else
        g_string_printf(name, "spaces[%u][%u]", space, index);
}

static bool can_be_compiled(const orr_program *program) {
    for (const orr_instruction *at = program->code; at->op != ORR_INSTRUCTION_RETURN; at++) {
        bool is_mask = at->op >= ORR_OP_LT && at->op <= ORR_OP_NOT; /* as a kernel's bools are */
        if ((at->op > ORR_OP_TABLE && at->op != ORR_INSTRUCTION_COPY) ||
            (is_mask && (at->to & 15) == ORR_SPACE_OUTPUT))
            return false;
    }
    return true;
}

static void emit_straight(GString *text, const orr_program *program) {
    g_autofree uint32_t *writers = g_new0(uint32_t, program->registers + program->outputs);
    g_autoptr(GString) a = g_string_new(NULL), b = g_string_new(NULL), c = g_string_new(NULL);
    for (uint32_t i = 0; i < program->length; i++) {
        const orr_instruction *at = &program->code[i];
        name_operand(a, program, writers, at->a);
        name_operand(b, program, writers, at->b);
        name_operand(c, program, writers, at->c);
        orr_emit_instruction(text, at->op, i, (GString *[]){a, b, c});
        *orr_writer_of(program, writers, at->to) = i;
    }
    for (uint32_t i = 0; i < program->outputs; i++)
        g_string_append_printf(text, "outputs[%u] = v%u;\n", i, writers[program->registers + i]);
}

static bool emit_packed(GString *text, const orr_program *program, uint32_t most, uint32_t *ops) {
    *ops = most;
    return program->length >= SHORTEST_PACKED &&
           orr_emit_packs(text, program, orr_machine_pick(0)->width, ops);
}

static bool emit_rolled(GString *text, const orr_program *program, uint32_t *ops) {
    *ops = MIN(program->length / LEAST_SHORTENING, LONGEST);
    return program->length >= SHORTEST_ROLLED && orr_emit_loops(text, program, ops);
}

/* Writes a program as a function without its name, or gives NULL. `*ops` gets its length. */
static char *emit_function(const orr_program *program, uint32_t *ops, bool *is_wide) {
    if (!can_be_compiled(program))
        return NULL;
    g_autoptr(GString) text =
        g_string_new("(const orr_callee *callee, const double *const *spaces, double *restrict outputs) {\n"
                     "const double *constants = callee->constants;\n");
    *is_wide = emit_packed(text, program, SHORTEST_ROLLED, ops);
    if (!*is_wide && !emit_rolled(text, program, ops) &&
        !(*is_wide = program->length > SHORTEST_ROLLED && emit_packed(text, program, LONGEST, ops))) {
        *ops = program->length;
        if (*ops > LONGEST)
            return NULL;
        emit_straight(text, program);
    }
    return g_strconcat(text->str, "}\n", NULL);
}

GString *orr_programs_source(const orr_programs *programs, uint32_t *functions, size_t *ops) {
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) table = g_string_new(NULL), wide = g_string_new(NULL);
    GString *text = orr_module_begin();
    *ops = 0;
    ORR_EACH(program, programs) {
        uint32_t length = 0, *number = &functions[program - programs->at];
        bool is_wide = false;
        g_autofree char *function = *program ? emit_function(*program, &length, &is_wide) : NULL;
        *number = function ? GPOINTER_TO_UINT(g_hash_table_lookup(known, function)) : 0;
        if (!function || *number)
            continue;
        *number = g_hash_table_size(known) + 1;
        *ops += length;
        g_string_append_printf(is_wide ? wide : text, "static void f%u%s", *number, function);
        g_string_append_printf(table, "f%u,\n", *number);
        g_hash_table_insert(known, g_steal_pointer(&function), GUINT_TO_POINTER(*number));
    }
    if (wide->len) {
        orr_module_widen(text, orr_machine_pick(0)->width);
        g_string_append_printf(text, "%s%s", orr_pack_macros, wide->str);
    }
    g_string_append_printf(text, "orr_native_scalar *const orr_kernel[] = {\n%s0};\n", table->str);
    return text;
}

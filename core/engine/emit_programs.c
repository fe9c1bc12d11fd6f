/* Writes programs of the IR as C. */
#include "core/engine/module.h"
#include "core/engine/programs.h"
#include "core/ir/instruction.h"

enum { LONGEST = 20000 }; /* instructions; a compiler's time grows faster than a function's length */

static const char serve_macro[] =
    "#define CALL_OUT(position, x, y) ({ VECTOR a = x, b = y, result; "
    "callee->serve(callee, position, (double *)&a, (double *)&b, (double *)&result, WIDTH); result; })\n";

typedef struct {
    GString *text;
    const orr_kernel_entry *entry;
    uint32_t *writers; /* the position that last wrote each register, and then each output */
} emitter;

static uint32_t *writer_of(const emitter *out, orr_operand operand) {
    return &out->writers[(operand >> 4) +
                         ((operand & 15) == ORR_SPACE_OUTPUT ? out->entry->program->registers : 0)];
}

static void emit_operand(const emitter *out, orr_operand operand) {
    uint32_t space = operand & 15, index = operand >> 4;
    if (space == ORR_SPACE_CONSTANT)
        g_string_append_printf(out->text, "SPLAT(constants[%u])", index);
    else if (space >= ORR_SPACES)
        g_string_append_printf(out->text, "v%u", *writer_of(out, operand));
    else if (out->entry->by_rows)
        g_string_append_printf(out->text, "strip[rows[%u]]", out->entry->program->outputs + index);
    else
        g_string_append_printf(out->text, "spaces[%u][%u]", space, index);
}

static bool emit_instruction(const emitter *out, uint32_t position) {
    const orr_instruction *at = &out->entry->program->code[position];
    bool served = orr_op_is_served(at->op) && at->op <= ORR_OP_TABLE;
    if (position == LONGEST || (at->op > ORR_OP_TABLE && at->op != ORR_INSTRUCTION_COPY))
        return false;
    const char *macro = served ? "CALL_OUT" : at->op == ORR_INSTRUCTION_COPY ? "COPY" : orr_op_macro(at->op);
    g_string_append_printf(out->text, "VECTOR v%u = %s(%u", position, macro, position);
    orr_operand operands[] = {at->a, at->b, at->c};
    for (int i = 0; i < (served ? 2 : at->op == ORR_INSTRUCTION_COPY ? 1 : 3); i++) {
        g_string_append(out->text, ", ");
        emit_operand(out, operands[i]);
    }
    g_string_append(out->text, served ? ");\n" : at->op == ORR_INSTRUCTION_COPY ? ",,,);\n" : ",);\n");
    *writer_of(out, at->to) = position;
    return true;
}

/* A function without its name, or NULL. `*ops` is its length. */
static char *emit_function(const orr_kernel_entry *entry, uint32_t *ops) {
    const orr_program *program = entry->program;
    g_autofree uint32_t *writers = g_new(uint32_t, program->registers + program->outputs);
    g_autoptr(GString) text = g_string_new(
        entry->by_rows
            ? "(const orr_callee *callee, const uint32_t *restrict rows, double *const *strips, size_t "
              "count) {\n"
              "const double *restrict constants = callee->constants;\ndo {\nVECTOR *strip = (VECTOR "
              "*)*strips++;\n"
            : "(const orr_callee *callee, const double *const *spaces, double *restrict outputs) {\n"
              "const double *constants = callee->constants;\n{\n");
    emitter out = {text, entry, writers};
    for (*ops = 0; program->code[*ops].op != ORR_INSTRUCTION_RETURN; ++*ops)
        if (!emit_instruction(&out, *ops))
            return NULL;
    for (uint32_t i = 0; i < program->outputs; i++) {
        uint32_t writer = writers[program->registers + i], op = program->code[writer].op;
        if (op >= ORR_OP_LT && op <= ORR_OP_NOT)
            return NULL;
        g_string_append_printf(text, entry->by_rows ? "strip[rows[%u]] = v%u;\n" : "outputs[%u] = v%u;\n", i,
                               writer);
    }
    g_string_append(text, entry->by_rows ? "} while (WIDTH > 1 && --count);\n}\n" : "}\n}\n");
    return g_string_free(g_steal_pointer(&text), false);
}

GString *orr_programs_source(const orr_kernel_entries *entries, uint32_t width, uint32_t *functions,
                             size_t *ops) {
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) wide = g_string_new(NULL), table = g_string_new(NULL);
    GString *text = g_string_append(orr_module_begin(), serve_macro);
    *ops = 0;
    ORR_EACH(entry, entries) {
        uint32_t length = 0, *number = &functions[entry - entries->at];
        g_autofree char *function = entry->program ? emit_function(entry, &length) : NULL;
        *number = function ? GPOINTER_TO_UINT(g_hash_table_lookup(known, function)) : 0;
        if (!function || *number)
            continue;
        *number = g_hash_table_size(known) + 1;
        *ops += length;
        g_string_append_printf(entry->by_rows ? wide : text, "static void f%u%s", *number, function);
        g_string_append_printf(table, "(orr_native_scalar *)f%u,\n", *number);
        g_hash_table_insert(known, g_steal_pointer(&function), GUINT_TO_POINTER(*number));
    }
    if (width > 1)
        orr_module_widen(text, width);
    g_string_append_printf(text, "%sorr_native_scalar *const orr_kernel[] = {\n%s0};\n", wide->str,
                           table->str);
    return text;
}

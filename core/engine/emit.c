/* Writes a plan's blocks as C. */
#include "core/engine/emit.h"

typedef struct {
    GString *text, *shown;
    const orr_plan_part *part;
    uint32_t *writer; /* by row: one past the latest instruction that wrote it */
    bool *escapes;    /* by instruction: a later block reads its result */
} emitter;

/* Whether the row's value was made in this block, and so has a variable. */
static bool is_local(const emitter *out, const orr_basic_block *block, uint32_t row) {
    return !block->callout && out->writer[row] > block->instructions.first;
}

static void find_escapes(emitter *out) {
    ORR_EACH(block, &out->part->blocks) {
        for (uint32_t i = block->instructions.first;
             i < block->instructions.first + block->instructions.count; i++) {
            const orr_lane_instruction *instruction = &out->part->instructions.at[i];
            for (int k = 0; k < instruction->arity; k++)
                if (out->writer[instruction->from[k]] && !is_local(out, block, instruction->from[k]))
                    out->escapes[out->writer[instruction->from[k]] - 1] = true;
            out->writer[instruction->to] = i + 1;
        }
    }
}

static void emit_instruction(emitter *out, const orr_basic_block *block, uint32_t position) {
    const orr_lane_instruction *instruction = &out->part->instructions.at[position];
    g_string_append_printf(out->text, "VECTOR v%u = %s(%u", position, orr_op_macro(instruction->op),
                           instruction->index);
    for (int k = 0; k < ORR_OPERANDS; k++) {
        uint32_t row = instruction->from[k];
        if (k >= instruction->arity)
            g_string_append_c(out->text, ',');
        else if (is_local(out, block, row))
            g_string_append_printf(out->text, ", v%u", out->writer[row] - 1);
        else
            g_string_append_printf(out->text, ", rows[%u]", row);
    }
    g_string_append(out->text, ");\n");
    GString *stores = instruction->use == ORR_FOR_LATER_TICKS || out->escapes[position] ? out->text
                      : instruction->use == ORR_FOR_SHOW                                ? out->shown
                                                                                        : NULL;
    if (stores)
        g_string_append_printf(stores, "rows[%u] = v%u;\n", instruction->to, position);
    out->writer[instruction->to] = position + 1;
}

static void emit_blocks(GString *text, GString *table, const orr_plan_part *part, size_t number) {
    g_autofree uint32_t *writer = g_new0(uint32_t, part->shape.rows);
    g_autofree bool *escapes = g_new0(bool, part->instructions.length);
    g_autoptr(GString) shown = g_string_new(NULL);
    emitter out = {text, shown, part, writer, escapes};
    find_escapes(&out);
    memset(writer, 0, part->shape.rows * sizeof *writer);
    ORR_EACH(block, &part->blocks) {
        if (block->callout) {
            g_string_append(table, "0,\n");
            continue;
        }
        g_string_append_printf(table, "block_%zu_%u,\n", number, block->instructions.first);
        g_string_append_printf(
            text,
            "static void block_%zu_%u(double *restrict first, const orr_ring *restrict rings, "
            "const double *restrict drawn, size_t strips, uint64_t turn, double time, int show) {\n"
            "VECTOR *rows = (VECTOR *)first, *noise = (VECTOR *)drawn;\ndo {\n",
            number, block->instructions.first);
        g_string_truncate(shown, 0);
        for (uint32_t i = 0; i < block->instructions.count; i++)
            emit_instruction(&out, block, block->instructions.first + i);
        g_string_append_printf(text, "if (__builtin_expect(show, 0)) {\n%s}\n", shown->str);
        g_string_append_printf(text, "rows += %u;\nrings += %u;\nnoise += %u * ORR_NOISE_TURNS;\n",
                               part->shape.rows, part->shape.lines, part->shape.sources);
        g_string_append(text, "} while (WIDTH > 1 && --strips);\n}\n");
    }
}

GString *orr_kernel_source(const orr_plan *plan, uint32_t width, bool alone) {
    g_autoptr(GString) narrow = g_string_new(NULL), wide = g_string_new(NULL), table = g_string_new(NULL);
    orr_source source = {narrow, wide, width};
    ORR_EACH(part, &plan->parts) {
        bool lone = alone && part->members == 1;
        g_string_append(table, "{(orr_native_block *const[]){\n");
        emit_blocks(lone ? narrow : wide, table, part, part - plan->parts.at);
        g_string_append(table, "}, (orr_native_stage *const[]){");
        uint32_t tracks = lone ? orr_emit_stages(&source, part, part - plan->parts.at, table) : 0;
        g_string_append_printf(table, "0}, %u},\n", tracks);
    }
    GString *text = g_string_append(orr_module_begin(), narrow->str);
    orr_module_widen(text, width);
    g_string_append_printf(text, "%sconst orr_native_part orr_kernel[] = {\n%s{0}};\n", wide->str,
                           table->str);
    return text;
}

/* Writes a plan's blocks as C. The arithmetic is the text of the tables that the interpreter is built from.
 */
#include "core/engine/kernel.h"
#include "core/engine/prelude.h"

#define OP_MACRO(name, arity, type, code) "#define " #name "(index, a, b, c) (" #code ")\n"
#define OP_NAME(name, ...) [ORR_OP_##name] = #name,

static const char op_macros[] = "#define RING(index) (&rings[index])\n#define ORR_NOISE_TURNS " G_STRINGIFY(
    ORR_NOISE_TURNS) "\n" ORR_INLINE_OPS(OP_MACRO) ORR_ENGINE_OPS(OP_MACRO);
static const char *const op_names[ORR_ORDER_KINDS] = {ORR_INLINE_OPS(OP_NAME) ORR_ENGINE_OPS(OP_NAME)};

typedef struct {
    GString *text, *shown;
    const orr_part *part;
    uint32_t *writer; /* by row: one past the latest order that wrote it */
    bool *escapes;    /* by order: a later block reads its result */
} emitter;

/* Whether the row's value was made in this block, and so has a variable. */
static bool is_local(const emitter *out, const orr_block *block, uint32_t row) {
    return !block->served && out->writer[row] > block->orders.first;
}

static void find_escapes(emitter *out) {
    ORR_EACH(block, &out->part->blocks) {
        for (uint32_t i = block->orders.first; i < block->orders.first + block->orders.count; i++) {
            const orr_order *order = &out->part->orders.at[i];
            for (int k = 0; k < order->arity; k++)
                if (out->writer[order->from[k]] && !is_local(out, block, order->from[k]))
                    out->escapes[out->writer[order->from[k]] - 1] = true;
            out->writer[order->to] = i + 1;
        }
    }
}

static void emit_order(emitter *out, const orr_block *block, uint32_t position) {
    const orr_order *order = &out->part->orders.at[position];
    g_string_append_printf(out->text, "VECTOR v%u = %s(%u", position, op_names[order->op], order->index);
    for (int k = 0; k < 3; k++) {
        uint32_t row = order->from[k];
        if (k >= order->arity)
            g_string_append_c(out->text, ',');
        else if (is_local(out, block, row))
            g_string_append_printf(out->text, ", v%u", out->writer[row] - 1);
        else
            g_string_append_printf(out->text, ", rows[%u]", row);
    }
    g_string_append(out->text, ");\n");
    GString *stores = order->use == ORR_FOR_GOOD || out->escapes[position] ? out->text
                      : order->use == ORR_FOR_SHOW                         ? out->shown
                                                                           : NULL;
    if (stores)
        g_string_append_printf(stores, "rows[%u] = v%u;\n", order->to, position);
    out->writer[order->to] = position + 1;
}

static void emit_part(GString *text, GString *table, const orr_part *part, size_t number) {
    g_autofree uint32_t *writer = g_new0(uint32_t, part->shape.rows);
    g_autofree bool *escapes = g_new0(bool, part->orders.length);
    g_autoptr(GString) shown = g_string_new(NULL);
    emitter out = {text, shown, part, writer, escapes};
    find_escapes(&out);
    memset(writer, 0, part->shape.rows * sizeof *writer);
    ORR_EACH(block, &part->blocks) {
        if (block->served) {
            g_string_append(table, "0,\n");
            continue;
        }
        g_string_append_printf(table, "block_%zu_%u,\n", number, block->orders.first);
        g_string_append_printf(
            text,
            "static void block_%zu_%u(double *restrict first, const orr_ring *restrict rings, "
            "__SIZE_TYPE__ strips, uint64_t turn, double time, int show) {\n"
            "VECTOR *rows = (VECTOR *)first;\ndo {\n",
            number, block->orders.first);
        g_string_truncate(shown, 0);
        for (uint32_t i = 0; i < block->orders.count; i++)
            emit_order(&out, block, block->orders.first + i);
        g_string_append_printf(text, "if (__builtin_expect(show, 0)) {\n%s}\n", shown->str);
        g_string_append_printf(text, "rows += %u;\nrings += %u;\n} while (WIDTH > 1 && --strips);\n}\n",
                               part->shape.rows, part->shape.lines);
    }
}

GString *orr_kernel_source(const orr_plan *plan, uint32_t width, bool alone) {
    /* In scalar code a limit or a mode is best a branch, which is predicted; GCC would move it through an
     * integer register. Its older versions forget the command line at this pragma. */
    GString *text =
        g_string_new("#pragma GCC optimize(\"no-if-conversion\", \"fp-contract=off\")\n" ORR_RING_TEXT
                         ORR_ELEMENTARY_TEXT);
    g_string_append(text, op_macros);
    g_autoptr(GString) table = g_string_new(NULL);
    uint32_t in_force = 0;
    ORR_EACH(part, &plan->parts) {
        uint32_t wanted = alone && part->members == 1 ? 1 : width;
        if (wanted != in_force)
            g_string_append_printf(text, "#undef WIDTH\n#define WIDTH %u\n%s", wanted, ORR_VECTOR_TEXT);
        in_force = wanted;
        emit_part(text, table, part, part - plan->parts.at);
    }
    g_string_append_printf(text, "void *const orr_blocks[] = {\n%s0};\n", table->str);
    return text;
}

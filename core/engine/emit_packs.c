/* One run of a plant of like parts fills vectors with the parts (Larsen and Amarasinghe's superword-level
 * parallelism). Instructions that head expressions of one shape are done together, in packs as wide as a
 * vector, and shuffles bring each pack its operands. Every value has the bits that it has alone. */
#include "core/engine/emit_loops.h"
#include "core/engine/plan.h"
#include "core/engine/programs.h"

enum {
    LEAST_GAIN = 2, /* by which packs must be cheaper than scalar code, as far as that can be foreseen */
    OPERANDS = 3,
    COMPUTED = ORR_SPACE_REGISTER, /* the space of a value whose index is its instruction's position */
};

/* With AVX-512 the instruction is named, as GCC may choose a wrong one: see prelude.c. */
const char orr_pack_macros[] =
    "typedef double loose __attribute__((vector_size(8 * WIDTH), aligned(8), may_alias));\n"
    "#ifdef __clang__\n#define SHUFFLE __builtin_shufflevector\n"
    "#elif defined(__x86_64__) && WIDTH == 8\n"
    "#define SHUFFLE(a, b, ...) __builtin_ia32_vpermt2varpd512_mask((integers){__VA_ARGS__}, a, b, -1)\n"
    "#else\n#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (words){__VA_ARGS__})\n#endif\n";

typedef struct {
    orr_operand operands[OPERANDS];
    uint32_t level; /* the longest chain of instructions that ends with it */
    uint32_t shape; /* the position of the first instruction whose expression has the same shape */
    uint32_t alike; /* of that first one: how many have its shape */
    uint32_t pack;  /* the position of the first in its pack */
    uint32_t column;
} member;

typedef struct {
    const orr_program *program;
    uint32_t width;
    member *members;
    uint32_t extents[COMPUTED]; /* how much of each space is known to be there */
    GString *text;
    GHashTable *known; /* from an expression to 1 + the number of its variable */
    uint32_t statements, cost;
} packer;

static uint32_t arity_of(uint32_t op) {
#define ARITY(name, arity, type, code) arity,
    static const uint8_t arities[] = {ORR_OPS(ARITY)};
#undef ARITY
    return op < ORR_OP_CONSTANT ? arities[op] : 2;
}

/* In additions. */
static uint32_t cost_of(uint32_t op) {
    return op == ORR_OP_DIV || op == ORR_OP_SQRT                           ? 6
           : op == ORR_OP_EXP || op == ORR_OP_LOG || orr_op_is_callout(op) ? 30
                                                                           : 1;
}

static orr_operand value_of(packer *self, uint32_t *writers, orr_operand operand) {
    if ((operand & 15) >= COMPUTED)
        return ORR_OPERAND(COMPUTED, *orr_writer_of(self->program, writers, operand));
    self->extents[operand & 15] = MAX(self->extents[operand & 15], (operand >> 4) + 1);
    return operand;
}

static void classify(packer *self, uint32_t position, uint32_t *writers, GHashTable *shapes) {
    const orr_instruction *at = &self->program->code[position];
    member *made = &self->members[position];
    uint64_t key[OPERANDS + 3] = {at->op, at->index, at->op == ORR_OP_TABLE ? (uintptr_t)at->data : 0};
    for (uint32_t k = 0; k < arity_of(at->op); k++) {
        orr_operand value = made->operands[k] =
            value_of(self, writers, (orr_operand[]){at->a, at->b, at->c}[k]);
        const member *source = (value & 15) == COMPUTED ? &self->members[value >> 4] : NULL;
        made->level = MAX(made->level, source ? source->level + 1 : 0);
        key[3 + k] = source ? COMPUTED + source->shape : value & 15;
    }
    g_autoptr(GBytes) bytes = g_bytes_new(key, sizeof key);
    if (!g_hash_table_contains(shapes, bytes))
        g_hash_table_insert(shapes, g_bytes_ref(bytes), GUINT_TO_POINTER(position));
    made->shape = GPOINTER_TO_UINT(g_hash_table_lookup(shapes, bytes));
    self->members[made->shape].alike++;
}

/* Instructions of rare shapes, such as those at the ends of a column, share packs. */
static uint32_t group_of(const packer *self, uint32_t position) {
    uint32_t shape = self->members[position].shape;
    return 2 * self->members[shape].alike >= self->width ? shape : UINT32_MAX;
}

static int by_pack(const void *a, const void *b, void *data) {
    const packer *self = data;
    uint32_t keys[2][3];
    for (int side = 0; side < 2; side++) {
        uint32_t position = *(const uint32_t *)(side ? b : a);
        keys[side][0] = self->members[position].level;
        keys[side][1] = self->program->code[position].op;
        keys[side][2] = group_of(self, position);
    }
    for (int k = 0; k < 3; k++)
        if (keys[0][k] != keys[1][k])
            return keys[0][k] < keys[1][k] ? -1 : 1;
    return 0;
}

static bool can_share(packer *self, uint32_t first, uint32_t other) {
    const orr_instruction *a = &self->program->code[first], *b = &self->program->code[other];
    return !by_pack(&first, &other, self) &&
           (a->op != ORR_OP_TABLE || (a->data == b->data && a->index == b->index));
}

/* Operands. */

/* Replaces an expression with the name of a variable that has it. */
static void name(packer *self, GString *expression) {
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(self->known, expression->str));
    if (!number) {
        number = g_hash_table_size(self->known) + 1;
        g_hash_table_insert(self->known, g_strdup(expression->str), GUINT_TO_POINTER(number));
        g_string_append_printf(self->text, "VECTOR u%u = %s;\n", number, expression->str);
        self->statements++;
        self->cost++;
    }
    g_string_printf(expression, "u%u", number);
}

/* A vector that is at hand: a pack, a stretch of a space, or one of its numbers in every column. */
typedef struct {
    orr_operand first;
    bool is_splat;
} source;

static void write_source(packer *self, GString *out, source from) {
    uint32_t space = from.first & 15, index = from.first >> 4;
    if (space == COMPUTED)
        return g_string_printf(out, "v%u", index);
    g_autofree char *array =
        space == ORR_SPACE_CONSTANT ? g_strdup("constants") : g_strdup_printf("spaces[%u]", space);
    g_string_printf(out, from.is_splat ? "SPLAT(%s[%u])" : "*(const loose *)&%s[%u]", array, index);
    name(self, out);
}

/* Gives the column in which the source has the value, when it is wanted in `column`. */
static uint32_t locate(const packer *self, orr_operand value, uint32_t column, source *from) {
    uint32_t space = value & 15, index = value >> 4;
    if (space == COMPUTED) {
        *from = (source){ORR_OPERAND(COMPUTED, self->members[index].pack)};
        return self->members[index].column;
    }
    if (self->extents[space] < self->width) {
        *from = (source){value, true};
        return column;
    }
    uint32_t first = MIN(index - index % self->width, self->extents[space] - self->width);
    *from = (source){ORR_OPERAND(space, first)};
    return index - first;
}

/* Whether the values lie in one space, so far apart, and can be read at once. */
static bool have_stride(const packer *self, const orr_operand *values, uint32_t count, uint32_t stride) {
    uint32_t space = *values & 15;
    bool fits = space != COMPUTED && (*values >> 4) + stride * self->width <= self->extents[space];
    for (uint32_t i = 1; i < count; i++)
        fits &= values[i] == *values + ORR_OPERAND(0, i * stride);
    return fits;
}

/* Writes the name of a vector that begins with the values. Each further source takes one shuffle. */
static void gather(packer *self, GString *out, const orr_operand *values, uint32_t count) {
    for (uint32_t stride = 0; stride < 2; stride++)
        if (have_stride(self, values, count, stride))
            return write_source(self, out, (source){*values, !stride});
    source sources[ORR_WIDEST];
    uint32_t columns[ORR_WIDEST], picks[ORR_WIDEST];
    bool is_in[ORR_WIDEST], is_in_order = true;
    for (uint32_t i = 0; i < self->width; i++) {
        picks[i] = columns[i] = i < count ? locate(self, values[i], i, &sources[i]) : i;
        is_in[i] = i >= count || sources[i].first == sources[0].first;
        is_in_order &= !is_in[i] || picks[i] == i;
    }
    write_source(self, out, sources[0]);
    g_autoptr(GString) other = g_string_new(NULL);
    for (uint32_t next = 0; next <= count; next++) {
        if (next < count ? is_in[next] : is_in_order)
            continue;
        write_source(self, other, sources[next < count ? next : 0]);
        g_string_append_printf(g_string_prepend(out, "SHUFFLE("), ", %s", other->str);
        for (uint32_t i = 0; i < self->width; i++) {
            bool comes = !is_in[i] && sources[i].first == sources[next].first;
            g_string_append_printf(out, ", %u", comes ? self->width + columns[i] : picks[i]);
            is_in[i] |= comes;
            picks[i] = i;
        }
        name(self, g_string_append_c(out, ')'));
        is_in_order = true;
    }
}

/* Packs. */

static void write_pack(packer *self, const uint32_t *positions, uint32_t count) {
    uint32_t op = self->program->code[*positions].op;
    g_autoptr(GString) a = g_string_new(NULL), b = g_string_new(NULL), c = g_string_new(NULL);
    GString *names[OPERANDS] = {a, a, a};
    for (uint32_t k = 0; k < arity_of(op); k++) {
        orr_operand values[ORR_WIDEST] = {0};
        for (uint32_t i = 0; i < count; i++)
            values[i] = self->members[positions[i]].operands[k];
        gather(self, names[k] = (GString *[]){a, b, c}[k], values, count);
    }
    for (uint32_t i = 0; i < count; i++) {
        self->members[positions[i]].pack = *positions;
        self->members[positions[i]].column = i;
    }
    orr_emit_instruction(self->text, op, *positions, names);
    self->statements++;
    self->cost += cost_of(op);
}

/* The last vector overlaps the one before. */
static void write_outputs(packer *self, const orr_operand *outputs) {
    g_autoptr(GString) vector = g_string_new(NULL);
    for (uint32_t done = 0; done < self->program->outputs; done += self->width) {
        uint32_t first = MIN(done, self->program->outputs - self->width);
        gather(self, vector, outputs + first, self->width);
        g_string_append_printf(self->text, "*(loose *)&outputs[%u] = %s;\n", first, vector->str);
    }
}

bool orr_emit_packs(GString *text, const orr_program *program, uint32_t width, uint32_t *ops) {
    if (program->outputs < width || program->length / width > *ops)
        return false;
    g_autofree member *members = g_new0(member, program->length);
    g_autofree uint32_t *writers = g_new0(uint32_t, program->registers + program->outputs);
    g_autofree uint32_t *order = g_new(uint32_t, program->length);
    g_autofree orr_operand *outputs = g_new0(orr_operand, program->outputs);
    g_autoptr(GString) body = g_string_new(NULL);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) shapes =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    packer self = {program, width, members, .text = body, known};
    uint32_t count = 0, scalar_cost = program->outputs;
    for (uint32_t i = 0; i < program->length; i++) {
        const orr_instruction *at = &program->code[i];
        if (at->op == ORR_INSTRUCTION_COPY) {
            outputs[at->to >> 4] = value_of(&self, writers, at->a);
            continue;
        }
        classify(&self, order[count++] = i, writers, shapes);
        *orr_writer_of(program, writers, at->to) = i;
        scalar_cost += cost_of(at->op);
        if ((at->to & 15) == ORR_SPACE_OUTPUT)
            outputs[at->to >> 4] = ORR_OPERAND(COMPUTED, i);
    }
    g_qsort_with_data(order, (int)count, sizeof *order, by_pack, &self);
    for (uint32_t first = 0, end = 0; first < count && self.statements <= *ops; first = end) {
        while (end < MIN(first + width, count) && can_share(&self, order[first], order[end]))
            end++;
        write_pack(&self, order + first, end - first);
    }
    write_outputs(&self, outputs);
    if (self.statements > *ops || LEAST_GAIN * self.cost > scalar_cost)
        return false;
    *ops = self.statements;
    g_string_append(text, body->str);
    return true;
}

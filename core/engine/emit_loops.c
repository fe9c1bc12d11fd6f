/* The elements of an array repeat the same instructions on operands that move by fixed strides. The program
 * is cut into pieces, and each stretch of repeating pieces becomes one row of a table. Rows with the same
 * instructions and strides share a loop, so a grid has about nine loops, whatever its size. */
#include "core/engine/emit_loops.h"
#include "core/engine/plan.h"

#include <string.h>

enum {
    LONGEST_PIECE = 64,  /* A value that is needed later than this also ends its piece. */
    LONGEST_PERIOD = 32, /* in pieces */
    FEWEST_TURNS = 3,    /* Any two pieces of one form have strides. */
    NUMBERS_PER_OP = 30, /* A compiler reads this many of the table in the time of one instruction. */
};

enum { OPERANDS = 3, KEPT = OPERANDS, OUTPUT, POSITION, FIELDS };
/* Beside the spaces: a value of the same piece, one that an earlier piece has kept, and the first operand. */
enum { FROM_PIECE = ORR_ALL_SPACES, FROM_KEPT, AS_FIRST, UNUSED };

typedef struct {
    struct {
        uint8_t op, ends_piece;
        uint8_t where[FIELDS];
        uint8_t back[OPERANDS]; /* how far before it lies a value of the same piece */
    } form;
    uint32_t index[FIELDS];
} step;

typedef struct {
    step *steps;
    uint32_t length, kept;
    GString *table, *loops;
    GHashTable *known; /* It maps the text of a loop to 1 + its number. */
    size_t numbers, instructions;
} roller;

static void describe(step *made, const orr_program *program, uint32_t position, uint32_t *writers,
                     uint32_t *last_use) {
    const orr_instruction *at = &program->code[position];
    bool is_copy = at->op == ORR_INSTRUCTION_COPY;
    orr_operand operands[] = {at->a, is_copy ? at->a : at->b, is_copy ? at->a : at->c};
    *made = (step){{(uint8_t)at->op, .where = {[KEPT] = UNUSED, UNUSED, UNUSED}}};
    for (int k = 0; k < OPERANDS; k++) {
        uint8_t space = operands[k] & 15;
        bool is_computed = space > ORR_SPACE_CONSTANT;
        made->form.where[k] = k && operands[k] == at->a ? AS_FIRST : is_computed ? FROM_PIECE : space;
        if (made->form.where[k] != AS_FIRST)
            made->index[k] = is_computed ? *orr_writer_of(program, writers, operands[k]) : operands[k] >> 4;
        if (made->form.where[k] == FROM_PIECE)
            last_use[made->index[k]] = position;
    }
    *orr_writer_of(program, writers, at->to) = position;
    if ((at->to & 15) == ORR_SPACE_OUTPUT) {
        made->form.where[OUTPUT] = ORR_SPACE_OUTPUT;
        made->index[OUTPUT] = at->to >> 4;
    }
    if (!is_copy && orr_op_is_callout(at->op)) {
        made->form.where[POSITION] = ORR_SPACE_CONSTANT;
        made->index[POSITION] = position;
    }
}

/* Values that outlive their piece are numbered in order, so that they too have strides. */
static void close_piece(roller *self, uint32_t first, uint32_t last, const uint32_t *last_use) {
    self->steps[last].form.ends_piece = true;
    for (uint32_t i = first; i <= last; i++) {
        step *at = &self->steps[i];
        for (int k = 0; k < OPERANDS; k++) {
            uint32_t writer = at->index[k];
            if (at->form.where[k] != FROM_PIECE)
                continue;
            at->form.where[k] = writer < first ? FROM_KEPT : FROM_PIECE;
            at->form.back[k] = writer < first ? 0 : (uint8_t)(i - writer);
            at->index[k] = writer < first ? self->steps[writer].index[KEPT] : 0;
        }
        if (last_use[i] > last) {
            at->form.where[KEPT] = FROM_KEPT;
            at->index[KEPT] = self->kept++;
        }
    }
}

static void cut_into_pieces(roller *self, const orr_program *program) {
    g_autofree uint32_t *writers = g_new0(uint32_t, program->registers + program->outputs);
    g_autofree uint32_t *last_use = g_new0(uint32_t, self->length);
    for (uint32_t i = 0; i < self->length; i++)
        describe(&self->steps[i], program, i, writers, last_use);
    for (uint32_t i = 0, first = 0; i < self->length; i++) {
        if (self->steps[i].form.where[OUTPUT] != UNUSED || last_use[i] > i + LONGEST_PIECE ||
            i + 1 - first == LONGEST_PIECE || i + 1 == self->length) {
            close_piece(self, first, i, last_use);
            first = i + 1;
        }
    }
}

/* How often the `period` steps from `first` on come in a row. */
static uint32_t count_turns(const roller *self, uint32_t first, uint32_t period) {
    uint32_t end = first + period;
    for (; end < self->length; end++) {
        const step *at = &self->steps[end], *before = at - period;
        bool repeats = memcmp(&at->form, &before->form, sizeof at->form) == 0;
        for (int k = 0; repeats && end >= first + 2 * period && k < FIELDS; k++)
            repeats = at->index[k] - before->index[k] == before->index[k] - (before - period)->index[k];
        if (!repeats)
            break;
    }
    return (end - first) / period;
}

typedef struct {
    uint32_t first, period, turns;
} stretch;

static stretch longest_stretch(const roller *self, uint32_t first) {
    stretch best = {first};
    for (uint32_t end = first, pieces = 0; end < self->length && pieces < LONGEST_PERIOD; pieces++) {
        while (!self->steps[end++].form.ends_piece)
            continue;
        uint32_t turns = count_turns(self, first, end - first);
        if (!pieces || (turns >= FEWEST_TURNS && turns * (end - first) > best.turns * best.period))
            best = (stretch){first, end - first, turns >= FEWEST_TURNS ? turns : 1};
    }
    return best;
}

typedef struct {
    const stretch *stretch;
    GString *body, *row;
    uint32_t columns;
} loop;

static void write_index(loop *self, const step *at, int field) {
    int32_t stride =
        self->stretch->turns > 1 ? (int32_t)(at[self->stretch->period].index[field] - at->index[field]) : 0;
    g_string_append_printf(self->body, "row[%u] + turn * %d", self->columns++, stride);
    g_string_append_printf(self->row, "%u,", at->index[field]);
}

static void write_place(loop *self, const step *at, int field) {
    uint8_t where = at->form.where[field];
    if (where < ORR_SPACES)
        g_string_append_printf(self->body, "spaces[%u][", where);
    else
        g_string_append(self->body, where == FROM_KEPT          ? "kept["
                                    : where == ORR_SPACE_OUTPUT ? "outputs["
                                                                : "constants[");
    write_index(self, at, field);
    g_string_append_c(self->body, ']');
}

static void write_step(loop *self, const step *at, uint32_t number) {
    for (int k = 0; k < OPERANDS; k++) {
        g_string_append_printf(self->body, "VECTOR v%u_%d = ", number, k);
        if (at->form.where[k] == AS_FIRST)
            g_string_append_printf(self->body, "v%u_0", number);
        else if (at->form.where[k] == FROM_PIECE)
            g_string_append_printf(self->body, "v%u", number - at->form.back[k]);
        else
            write_place(self, at, k);
        g_string_append(self->body, "; ");
    }
    g_string_append_printf(self->body, "VECTOR v%u = %s(", number, orr_instruction_macro(at->form.op));
    if (at->form.where[POSITION] != UNUSED)
        write_index(self, at, POSITION);
    g_string_append_printf(self->body, ", v%u_0, v%u_1, v%u_2,);\n", number, number, number);
    for (int field = KEPT; field <= OUTPUT; field++) {
        if (at->form.where[field] == UNUSED)
            continue;
        write_place(self, at, field);
        g_string_append_printf(self->body, " = v%u;\n", number);
    }
}

/* A row is the number of its loop, its turns, and the indices of its first turn. */
static void write_stretch(roller *self, const stretch *run) {
    g_autoptr(GString) body = g_string_new(NULL), row = g_string_new(NULL);
    loop made = {run, body, row, 2};
    for (uint32_t i = 0; i < run->period; i++)
        write_step(&made, &self->steps[run->first + i], i);
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(self->known, body->str));
    if (!number) {
        number = g_hash_table_size(self->known) + 1;
        g_hash_table_insert(self->known, g_strdup(body->str), GUINT_TO_POINTER(number));
        g_string_append_printf(
            self->loops, "case %u: for (long turn = 0; turn < row[1]; turn++) {\n%s}\nrow += %u; break;\n",
            number, body->str, made.columns);
        self->instructions += run->period;
    }
    g_string_append_printf(self->table, "%u,%u,%s\n", number, run->turns, row->str);
    self->numbers += made.columns;
}

static size_t cost_of(const roller *self) {
    return self->instructions + self->numbers / NUMBERS_PER_OP;
}

bool orr_emit_loops(GString *text, const orr_program *program, uint32_t *ops) {
    g_autofree step *steps = g_new0(step, program->length);
    g_autoptr(GString) table = g_string_new(NULL), loops = g_string_new(NULL);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    roller self = {steps, program->length, 0, table, loops, known};
    cut_into_pieces(&self, program);
    for (uint32_t first = 0; first < self.length;) {
        stretch next = longest_stretch(&self, first);
        write_stretch(&self, &next);
        first += next.period * next.turns;
        if (cost_of(&self) > *ops)
            return false;
    }
    *ops = (uint32_t)cost_of(&self);
    g_string_append_printf(text,
                           "static const int rows[] = {\n%s0};\n"
                           "double *restrict kept = __builtin_malloc(sizeof(double) * %u);\n"
                           "for (long i = 0; !kept && i < %u; i++) outputs[i] = __builtin_nan(\"\");\n"
                           "for (const int *row = rows; kept && *row;) switch (*row) {\n%s}\n"
                           "__builtin_free(kept);\n",
                           table->str, self.kept + 1, program->outputs, loops->str);
    return true;
}

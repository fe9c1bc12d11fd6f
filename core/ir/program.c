/* Compiles nodes to register code. Constants and loads cost no instruction: they are read in place. */
#include "core/ir/instruction.h"

#define NOWHERE UINT32_MAX

typedef struct {
    orr_operand operand;
    uint32_t last_use; /* position of the last node that reads it */
} location;

typedef struct {
    const orr_ir *ir;
    GArray *reached;
    location *locations; /* by position */
    orr_operand *free_registers;
    uint32_t free_count;
    orr_program *program;
    orr_instruction *next;
    double *next_constant;
    orr_operand *next_listed;
    orr_operand fresh;
} assembler;

static const orr_node *node_at(const assembler *self, uint32_t position) {
    return orr_ir_node(self->ir, g_array_index(self->reached, orr_ref, position));
}

static location *location_of(const assembler *self, orr_ref ref) {
    return &self->locations[orr_ir_position(self->reached, ref)];
}

static bool has_list(const orr_node *node) {
    return node->op == ORR_OP_CHOOSE || node->op == ORR_OP_DRAW;
}

/* Finds last uses, and allocates the program with its code, constants and operand lists behind it. */
static void lay_out(assembler *self, size_t outputs, orr_arena *arena) {
    size_t instructions = outputs + 1, constants = 0, listed = 0;
    uint32_t gathered = 0;
    for (uint32_t i = 0; i < self->reached->len; i++) {
        const orr_node *node = node_at(self, i);
        self->locations[i] = (location){NOWHERE, NOWHERE};
        for (uint32_t k = 0; k < node->arity; k++)
            location_of(self, node->arg[k])->last_use = i;
        instructions += node->arity > 0;
        constants += node->op == ORR_OP_CONSTANT;
        listed += has_list(node) ? node->arity : 0;
        gathered = node->op == ORR_OP_DRAW ? MAX(gathered, node->arity - 1) : gathered;
    }
    constants += gathered;
    size_t size = sizeof(orr_program) + instructions * sizeof(orr_instruction) + constants * sizeof(double) +
                  listed * sizeof(orr_operand);
    self->program = arena ? orr_arena_take(arena, size) : g_malloc0(size);
    self->next = (orr_instruction *)(self->program + 1);
    self->next_constant = (double *)(self->next + instructions);
    self->next_listed = (orr_operand *)(self->next_constant + constants);
    *self->program = (orr_program){self->next_constant, self->next, gathered, (uint32_t)outputs};
    self->next_constant += gathered; /* for ORR_FORM_DRAW */
}

/* Where an operand of the node at `position` is. Its register is free again after its last use. */
static orr_operand use(assembler *self, orr_ref ref, uint32_t position) {
    location *where = location_of(self, ref);
    if (where->last_use == position && (where->operand & 15) == ORR_SPACE_REGISTER) {
        self->free_registers[self->free_count++] = where->operand;
        where->last_use = NOWHERE;
    }
    return where->operand;
}

static orr_operand take_register(assembler *self) {
    if (self->free_count)
        return self->free_registers[--self->free_count];
    return ORR_OPERAND(ORR_SPACE_REGISTER, self->program->registers++);
}

static void emit(assembler *self, orr_instruction instruction) {
    orr_freshness freshness = ORR_FRESH_NONE;
    if (instruction.op < ORR_OP_CONSTANT && instruction.a == self->fresh)
        freshness = ORR_FRESH_A;
    else if (instruction.op < ORR_OP_CONSTANT && instruction.b == self->fresh)
        freshness = ORR_FRESH_B;
    instruction.entry = (uint16_t)(instruction.op * ORR_FRESH_KINDS + freshness);
    self->fresh = instruction.to;
    *self->next++ = instruction;
}

static void emit_node(assembler *self, uint32_t position) {
    const orr_node *node = node_at(self, position);
    orr_instruction instruction = {.op = node->op, .index = node->index, .data = node->table};
    instruction.a = use(self, node->arg[0], position);
    if (has_list(node)) {
        instruction.list = (uint32_t)(self->next_listed - (orr_operand *)self->next);
        instruction.count = node->arity - 1;
        for (uint32_t k = 1; k < node->arity; k++)
            *self->next_listed++ = use(self, node->arg[k], position);
    } else {
        instruction.b = node->arity > 1 ? use(self, node->arg[1], position) : instruction.a;
        instruction.c = node->arity > 2 ? use(self, node->arg[2], position) : instruction.a;
    }
    location *result = &self->locations[position];
    if (result->operand == NOWHERE)
        result->operand = take_register(self);
    instruction.to = result->operand;
    emit(self, instruction);
}

static void place_node(assembler *self, uint32_t position) {
    const orr_node *node = node_at(self, position);
    if (node->op == ORR_OP_CONSTANT) {
        self->locations[position].operand =
            ORR_OPERAND(ORR_SPACE_CONSTANT, self->next_constant - self->program->constants);
        *self->next_constant++ = node->value;
    } else if (node->op == ORR_OP_LOAD) {
        g_assert(node->space < ORR_SPACES);
        self->locations[position].operand = ORR_OPERAND(node->space, node->index);
    } else {
        emit_node(self, position);
    }
}

static bool is_plain_draw(const orr_ir *ir, const orr_node *node, double *parameters) {
    double guard;
    if (node->op != ORR_OP_DRAW || !orr_ir_is_constant(ir, node->arg[0], &guard) || !guard)
        return false;
    for (uint32_t i = 1; i < node->arity; i++)
        if (!orr_ir_is_constant(ir, node->arg[i], &parameters[i - 1]))
            return false;
    return orr_distribution_accepts(node->distribution, parameters, node->arity - 1);
}

static void choose_form(orr_program *program, const orr_ir *ir, const orr_node *output) {
    const orr_instruction *only = program->code;
    if (only[1].op != ORR_INSTRUCTION_RETURN)
        return;
    program->a = only->a;
    program->b = only->b;
    if (only->op == ORR_INSTRUCTION_COPY) {
        program->form = ORR_FORM_OPERAND;
    } else if (only->op == ORR_OP_ADD || only->op == ORR_OP_SUB) {
        program->form = only->op == ORR_OP_ADD ? ORR_FORM_SUM : ORR_FORM_DIFFERENCE;
    } else if (is_plain_draw(ir, output, (double *)program->constants)) {
        program->form = ORR_FORM_DRAW;
        program->draw = output->distribution->draw;
        program->a = output->index;
        program->b = output->arity - 1;
    }
}

static orr_program *assemble(const orr_ir *ir, const orr_ref *outputs, size_t count, orr_arena *arena) {
    g_autoptr(GArray) reached = orr_ir_reach(ir, outputs, count);
    g_autofree location *locations = g_new(location, reached->len);
    g_autofree orr_operand *free_registers = g_new(orr_operand, reached->len);
    assembler self = {ir, reached, locations, free_registers, .fresh = NOWHERE};
    lay_out(&self, count, arena);
    for (size_t i = 0; i < count; i++)
        location_of(&self, outputs[i])->operand = ORR_OPERAND(ORR_SPACE_OUTPUT, i);
    for (uint32_t i = 0; i < reached->len; i++)
        place_node(&self, i);
    for (size_t i = 0; i < count; i++) {
        orr_operand from = location_of(&self, outputs[i])->operand, to = ORR_OPERAND(ORR_SPACE_OUTPUT, i);
        if (from != to)
            emit(&self, (orr_instruction){.op = ORR_INSTRUCTION_COPY, .to = to, .a = from});
    }
    self.program->length = (uint32_t)(self.next - self.program->code);
    emit(&self, (orr_instruction){.op = ORR_INSTRUCTION_RETURN});
    if (count == 1)
        choose_form(self.program, ir, orr_ir_node(ir, *outputs));
    return self.program;
}

orr_program *orr_program_new(const orr_ir *ir, const orr_ref *outputs, size_t count) {
    return assemble(ir, outputs, count, NULL);
}

void orr_program_free(orr_program *program) {
    g_free(program);
}

const orr_program *orr_program_cache_get(orr_program_cache *program_cache, const orr_ir *ir,
                                         const orr_ref *outputs, size_t count) {
    if (!program_cache->programs)
        program_cache->programs =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(GBytes) key = g_bytes_new(outputs, count * sizeof *outputs);
    if (!g_hash_table_contains(program_cache->programs, key))
        g_hash_table_insert(program_cache->programs, g_bytes_ref(key),
                            assemble(ir, outputs, count, &program_cache->arena));
    return g_hash_table_lookup(program_cache->programs, key);
}

void orr_program_cache_clear(orr_program_cache *program_cache) {
    g_clear_pointer(&program_cache->programs, g_hash_table_unref);
    orr_arena_clear(&program_cache->arena);
}

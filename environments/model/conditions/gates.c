#include "environments/model/conditions/gates.h"

#include <string.h>

/* What a value depends on. Constants and parameters count for nothing. */
enum {
    READS_CELLS = 1, /* that tell the timeline of each change */
    READS_LOCALS = 2,
    READS_SELECTOR = 4, /* locals, but only as the index of an array */
    READS_ITEM = 8,
    READS_OTHER = 16, /* the time, or what the solver or the plant moves */
    MAY_FAIL = 32,    /* a later question may fail the run, so none can be left out */
    READS_FRAME = READS_LOCALS | READS_SELECTOR,
};

enum { MOST_TERMS = 32 /* that are looked at, as each costs as much as lies under it */ };

typedef struct {
    orr_model *model;
    const orr_test *test;
    orr_gate gates[ORR_MOST_GATES];
    uint32_t count, terms;
    orr_ref selector;
    bool selectors_differ;
} finder;

static unsigned reading_of_load(const finder *self, const orr_node *load) {
    if (load->space == ORR_SPACE_LOCAL)
        return load->index - self->test->item_slot < self->test->fields ? READS_ITEM : READS_LOCALS;
    const orr_symbol *symbol = orr_loaded_symbol(self->model, load);
    if (symbol && symbol->kind == ORR_SYMBOL_PARAMETER)
        return 0;
    /* A condition that a program waits for is compiled in a model with no cells of its own. */
    const orr_timeline *timeline = self->model->timeline;
    bool tells = load->index && load->index < timeline->cells.length &&
                 orr_cell_role_of(timeline, load->index) != ORR_CELL_PLAIN;
    return tells ? READS_CELLS : READS_OTHER;
}

static orr_ref fold_reading(void *data, orr_ref ref, const orr_ref *args) {
    finder *self = data;
    const orr_node *node = orr_ir_node(self->model->ir, ref);
    if (node->op == ORR_OP_LOAD)
        return reading_of_load(self, node);
    bool selects = node->op == ORR_OP_CHOOSE && *args && !(*args & ~READS_FRAME);
    unsigned reads = selects ? READS_SELECTOR : 0;
    for (uint32_t i = selects; i < node->arity; i++)
        reads |= args[i];
    if (selects) {
        self->selectors_differ |= self->selector != ORR_NO_REF && self->selector != node->arg[0];
        self->selector = node->arg[0];
    }
    unsigned checked = node->op == ORR_OP_CHOOSE ? *args : node->op == ORR_OP_TABLE ? reads : 0;
    return reads | (checked & ~READS_FRAME || node->op >= ORR_OP_DRAW ? MAY_FAIL : 0);
}

/* It also sets `selector`. */
static unsigned reading_of(finder *self, orr_ref value) {
    orr_ref reads = 0;
    self->selector = ORR_NO_REF;
    self->selectors_differ = false;
    orr_ir_fold(self->model->ir, &value, 1, fold_reading, self, &reads);
    return reads;
}

/* A subject has the item, or its selector, for its locals. */
static orr_ref detach_from_frame(void *data, const orr_node *node, const orr_ref *args) {
    const finder *self = data;
    orr_ir *ir = self->model->ir;
    if (self->test->fields && node->op == ORR_OP_LOAD && node->space == ORR_SPACE_LOCAL)
        return orr_ir_load(ir, ORR_SPACE_LOCAL, node->index - self->test->item_slot);
    if (node->op == ORR_OP_CHOOSE && node->arg[0] == self->selector)
        return orr_ir_choose(ir, orr_ir_load(ir, ORR_SPACE_LOCAL, 0), args + 1, node->arity - 1);
    return ORR_NO_REF;
}

static const orr_program *program_of(const finder *self, orr_ref value) {
    return orr_program_cache_get(&self->model->program_cache, self->model->ir, &value, 1);
}

static void list_cells(const finder *self, orr_gate *gate, orr_ref subject) {
    g_autoptr(GArray) loads = orr_ir_find(self->model->ir, &subject, 1, ORR_OP_LOAD);
    uint32_t *cells = orr_model_take(self->model, uint32_t, loads->len);
    for (unsigned i = 0; i < loads->len; i++) {
        const orr_node *load = orr_ir_node(self->model->ir, g_array_index(loads, orr_ref, i));
        if (load->space == ORR_SPACE_CELL && reading_of_load(self, load))
            cells[gate->cell_count++] = load->index;
    }
    gate->cells = cells;
}

/* Gives whether the two sides read only what a subject and a key may. */
static bool add_gate(finder *self, orr_ref subject, unsigned relations, orr_ref key) {
    bool filter = self->test->fields;
    unsigned own = reading_of(self, key), shared = reading_of(self, subject);
    bool fits = filter ? shared == READS_ITEM && !(own & ~(READS_FRAME | READS_CELLS))
                       : !(shared & ~(READS_CELLS | READS_SELECTOR)) && (shared & READS_CELLS || !shared) &&
                             !(own & ~READS_FRAME);
    if (!fits || self->selectors_differ || self->count == ORR_MOST_GATES)
        return false;
    orr_ir_import(self->model->ir, self->model->ir, &subject, 1, detach_from_frame, self, &subject);
    orr_gate *gate = &self->gates[self->count++];
    *gate = (orr_gate){program_of(self, subject),
                       program_of(self, key),
                       self->selector == ORR_NO_REF ? NULL : program_of(self, self->selector),
                       .number = subject,
                       .relations = (uint8_t)relations,
                       .own_key = own & READS_FRAME,
                       .moving_key = own & READS_CELLS,
                       .or_next = true};
    list_cells(self, gate, subject);
    return true;
}

/* A difference has the sign of the comparison of its operands, unless it is NaN. */
static bool add_comparison(finder *self, orr_ref a, unsigned relations, orr_ref b) {
    const orr_ref sides[] = {a, b};
    for (int side = 0; side < 2; side++, relations = orr_relations_mirrored(relations)) {
        const orr_node *node = orr_ir_node(self->model->ir, sides[side]);
        double other = NAN;
        orr_ir_is_constant(self->model->ir, sides[!side], &other);
        if (add_gate(self, sides[side], relations, sides[!side]) ||
            (node->op == ORR_OP_SUB && other == 0 && !(relations & ORR_UNORDERED) &&
             (add_gate(self, node->arg[0], relations, node->arg[1]) ||
              add_gate(self, node->arg[1], orr_relations_mirrored(relations), node->arg[0]))))
            return true;
    }
    return false;
}

static unsigned relations_of(orr_op op) {
    return op == ORR_OP_LT   ? ORR_BELOW
           : op == ORR_OP_LE ? ORR_BELOW | ORR_EQUAL
           : op == ORR_OP_EQ ? ORR_EQUAL
           : op == ORR_OP_NE ? ORR_ANY_RELATION & ~ORR_EQUAL
                             : 0;
}

/* Adds gates, of which one is open whenever the term has the value `wanted`; false if it has none such. */
static bool add_alternatives(finder *self, orr_ref term, bool wanted) {
    orr_ir *ir = self->model->ir;
    const orr_node *node = orr_ir_node(ir, term);
    unsigned relations = relations_of(node->op), count = self->count;
    if (++self->terms > MOST_TERMS)
        return false;
    if (node->op == ORR_OP_NOT)
        return add_alternatives(self, node->arg[0], !wanted);
    if ((relations && add_comparison(self, node->arg[0], wanted ? relations : ORR_ANY_RELATION & ~relations,
                                     node->arg[1])) ||
        add_gate(self, orr_ir_as_real(ir, term), ORR_EQUAL, orr_ir_constant(ir, wanted)))
        return true;
    if (self->test->fields)
        return false;
    if (!(reading_of(self, term) & ~READS_FRAME)) /* Its gate never moves. */
        return add_gate(self, orr_ir_constant(ir, wanted), ORR_EQUAL, orr_ir_as_real(ir, term));
    if (node->op != ORR_OP_AND && node->op != ORR_OP_OR)
        return false;
    if ((node->op == ORR_OP_OR) == wanted)
        return add_alternatives(self, node->arg[0], wanted) && add_alternatives(self, node->arg[1], wanted);
    if (add_alternatives(self, node->arg[0], wanted))
        return true;
    self->count = count;
    return add_alternatives(self, node->arg[1], wanted);
}

static void add_clauses(finder *self, orr_ref term, bool wanted) {
    const orr_node *node = orr_ir_node(self->model->ir, term);
    uint32_t count = self->count;
    if (++self->terms > MOST_TERMS)
        return;
    if (node->op == ORR_OP_NOT || node->op == (wanted ? ORR_OP_AND : ORR_OP_OR)) {
        for (uint32_t i = 0; i < node->arity; i++)
            add_clauses(self, node->arg[i], wanted != (node->op == ORR_OP_NOT));
    } else if (add_alternatives(self, term, wanted)) {
        self->gates[self->count - 1].or_next = false;
    } else {
        self->count = count;
    }
}

/* A key that tells getters apart shuts out the most of them, and above all one that must be equal. */
static int sharpest_first(const void *a, const void *b, G_GNUC_UNUSED void *data) {
    const orr_gate *first = a, *second = b;
    return (2 * second->own_key + (second->relations == ORR_EQUAL)) -
           (2 * first->own_key + (first->relations == ORR_EQUAL));
}

orr_gates orr_gates_find(orr_model *model, const orr_test *test) {
    finder self = {model, test};
    unsigned reads = reading_of(&self, test->truth->value);
    if (!(reads & (MAY_FAIL | (test->fields ? READS_OTHER : 0))))
        add_clauses(&self, test->truth->value, true);
    if (!self.count)
        return (orr_gates){0};
    if (test->fields)
        g_qsort_with_data(self.gates, (int)self.count, sizeof *self.gates, sharpest_first, NULL);
    orr_gate *gates = orr_model_take(model, orr_gate, self.count);
    memcpy(gates, self.gates, self.count * sizeof *gates);
    return (orr_gates){gates, self.count, reads & READS_CELLS, reads & READS_FRAME};
}

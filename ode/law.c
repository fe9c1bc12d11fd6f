#include "ode/law.h"

#include <string.h>

/* Nodes that may be visited to make symbolic partials; past that, differences are quicker. */
enum { PARTIALS_BUDGET = 1 << 18, PARTIALS_BUDGET_PER_RATE = 1 << 10 };

/* How a node depends on the time and on continuous variables. */
typedef enum { FIXED, LINEAR, CURVED, STEPPED /* it changes only where a linear comparison does */ } degree;

typedef struct {
    orr_ref ref;        /* in the law's spaces */
    bool timed, varies; /* reads the time; reads a continuous variable */
    bool may_ramp;      /* reads a variable */
    bool fragile;       /* feeds a function that may leave its domain if a corner is overshot */
    degree degree;
} translation;

typedef struct {
    orr_law_book *book;
    const orr_law_draft *draft;
    GHashTable *own;      /* load -> 1 + its place among the draft's */
    const orr_law *rates; /* of which it is a switch, if any */
    bool for_ramps;       /* variables count as functions of the time */
    orr_law *law;
    GArray *reached;
    translation *nodes; /* one for each of `reached` */
    orr_ref *args;
    ORR_ARRAY(orr_ref) phases;
} translator;

static translation *translation_of(const translator *self, orr_ref ref) {
    return &self->nodes[orr_ir_position(self->reached, ref)];
}

static const orr_node *node_at(const translator *self, uint32_t position) {
    return orr_ir_node(self->book->ir, g_array_index(self->reached, orr_ref, position));
}

static uint32_t own_place(const translator *self, uint32_t position) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(self->own, node_at(self, position)));
}

static GHashTable *index_own(const orr_law_book *book, const orr_law_draft *draft) {
    GHashTable *own = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; !draft->algebraic && i < draft->states; i++)
        g_hash_table_insert(own, (void *)orr_ir_node(book->ir, draft->own[i]), GUINT_TO_POINTER(i + 1));
    return own;
}

static const orr_program *program_for(orr_law_book *book, const orr_ref *outputs, size_t count) {
    return orr_shelf_program(book->shelf, book->ir, outputs, count);
}

static uint32_t argument_count(const orr_law *law) {
    return law->reads.length + law->locals.length + law->own.length + law->switches.length;
}

static orr_ref next_argument(const translator *self) {
    return orr_ir_load(self->book->ir, ORR_SPACE_ARGUMENT, argument_count(self->law));
}

static void translate_load(translator *self, uint32_t position, bool is_test) {
    const orr_node *node = node_at(self, position);
    translation *result = &self->nodes[position];
    uint32_t own = own_place(self, position);
    bool is_cell = node->space == ORR_SPACE_CELL;
    bool is_time = is_cell && node->index == 0;
    orr_motion motion = is_cell ? self->book->motion(self->book->host, node->index) : ORR_HOLDS;
    result->may_ramp = motion == ORR_MAY_RAMP;
    result->timed = is_time || (result->may_ramp && self->for_ramps);
    result->varies = own || motion == ORR_FLOWS;
    result->degree = result->timed || result->varies ? LINEAR : FIXED;
    result->ref = next_argument(self);
    if (is_time)
        result->ref = orr_ir_load(self->book->ir, ORR_SPACE_CLOCK, ORR_CLOCK_TIME);
    else if (own && !is_test)
        result->ref = orr_ir_load(self->book->ir, ORR_SPACE_OWN, own - 1);
    else if (own)
        *orr_array_push(&self->law->own) = own - 1;
    else if (is_cell)
        *orr_array_push(&self->law->reads) = node->index;
    else
        *orr_array_push(&self->law->locals) = node->index;
}

/* Starts a law, with its loads numbered in the order of the arguments. */
static void begin(translator *self, const orr_ref *roots, size_t count, bool is_test) {
    self->law = orr_arena_new(&self->book->shelf->arena, orr_law, 1);
    self->law->shape.name = self->draft->name;
    self->law->place = self->draft->place;
    self->law->number = self->book->laws.length;
    *orr_array_push(&self->book->laws) = self->law;
    self->reached = orr_ir_reach(self->book->ir, roots, count);
    self->nodes = g_new0(translation, self->reached->len);
    uint32_t arity = 1;
    for (uint32_t pass = 0; pass < 3; pass++) {
        for (uint32_t i = 0; i < self->reached->len; i++) {
            const orr_node *node = node_at(self, i);
            arity = MAX(arity, node->arity);
            if (node->op == ORR_OP_LOAD && pass == (own_place(self, i) ? 2U : node->space != ORR_SPACE_CELL))
                translate_load(self, i, is_test);
        }
    }
    self->args = g_new(orr_ref, arity);
    self->law->shape.reads = self->law->reads.length;
    self->law->shape.constants = self->law->locals.length;
}

static const orr_law *finish(translator *self, const orr_ref *roots, size_t count) {
    g_autofree orr_ref *outputs = g_new(orr_ref, count);
    for (size_t i = 0; i < count; i++) {
        outputs[i] = translation_of(self, roots[i])->ref;
        self->law->timed |= translation_of(self, roots[i])->timed;
    }
    orr_arena *arena = &self->book->shelf->arena;
    orr_arena_adopt(arena, &self->law->reads);
    orr_arena_adopt(arena, &self->law->locals);
    orr_arena_adopt(arena, &self->law->comparisons);
    self->law->value = program_for(self->book, outputs, count);
    g_array_unref(self->reached);
    g_free(self->nodes);
    g_free(self->args);
    return self->law;
}

static bool is_comparison(orr_op op) {
    return op == ORR_OP_LT || op == ORR_OP_LE || orr_op_is_equality(op);
}

static degree degree_of(const translator *self, const orr_node *node) {
    unsigned seen[STEPPED + 1] = {0};
    for (uint32_t k = 0; k < node->arity; k++)
        seen[translation_of(self, node->arg[k])->degree]++;
    if (seen[CURVED] || (seen[LINEAR] && seen[STEPPED]))
        return CURVED;
    if (!seen[LINEAR])
        return seen[STEPPED] ? STEPPED : FIXED;
    switch (node->op) {
    case ORR_OP_ADD:
    case ORR_OP_SUB:
    case ORR_OP_NEG:
    case ORR_OP_SELECT:
        return LINEAR;
    case ORR_OP_MUL:
        return seen[FIXED] ? LINEAR : CURVED;
    case ORR_OP_DIV:
    case ORR_OP_CHOOSE:
        return translation_of(self, node->arg[node->op == ORR_OP_DIV])->degree == FIXED ? LINEAR : CURVED;
    default:
        return is_comparison(node->op) ? STEPPED : CURVED;
    }
}

/* Translates a node that is not a load, as it stands, leaving its operands in `self->args`. */
static translation *translate_plainly(translator *self, uint32_t position) {
    const orr_node *node = node_at(self, position);
    translation *result = &self->nodes[position];
    for (uint32_t k = 0; k < node->arity; k++) {
        const translation *operand = translation_of(self, node->arg[k]);
        self->args[k] = operand->ref;
        result->timed |= operand->timed;
        result->varies |= operand->varies;
        result->may_ramp |= operand->may_ramp;
    }
    result->degree = degree_of(self, node);
    result->ref = orr_ir_rebuild(self->book->ir, node, self->args);
    return result;
}

/* Tests. */

static bool has_margin(const translator *self, const orr_node *node) {
    bool moves = false;
    for (uint32_t k = 0; is_comparison(node->op) && k < 2; k++) {
        degree side = translation_of(self, node->arg[k])->degree;
        moves |= side == LINEAR || side == CURVED;
    }
    return moves;
}

static bool has_stairs(const orr_node *node) {
    return node->op == ORR_OP_FLOOR || node->op == ORR_OP_RINT ||
           (node->op == ORR_OP_TABLE && (node->table->stepped || node->index == ORR_TABLE_SLOPE));
}

static bool is_variable(const translator *self, const orr_node *load) {
    const orr_law *law = self->law;
    if (load->space != ORR_SPACE_ARGUMENT)
        return load->space == ORR_SPACE_OWN;
    if (load->index >= law->reads.length)
        return load->index - law->reads.length - law->locals.length < law->own.length;
    orr_motion motion = self->book->motion(self->book->host, law->reads.at[load->index]);
    return motion == ORR_FLOWS || (motion == ORR_MAY_RAMP && self->for_ramps);
}

static orr_ref slope_of_load(void *data, const orr_node *load, G_GNUC_UNUSED const orr_ref *args) {
    const translator *self = data;
    if (load->space == ORR_SPACE_CLOCK && load->index == ORR_CLOCK_TIME)
        return orr_ir_constant(self->book->ir, 1);
    return is_variable(self, load) ? orr_ir_load(self->book->ir, ORR_SPACE_OWN, load->index) : ORR_NO_REF;
}

static void make_slopes(translator *self, const orr_ref *margins, uint32_t count) {
    g_autofree orr_ref *outputs = g_new(orr_ref, 2 * count + self->reached->len);
    memcpy(outputs, margins, count * sizeof *margins);
    orr_ir_derive(self->book->ir, margins, count, slope_of_load, self, outputs + count);
    count *= 2;
    for (uint32_t i = 0; i < self->reached->len; i++)
        if (has_stairs(node_at(self, i)) || node_at(self, i)->op == ORR_OP_ATAN2)
            outputs[count++] = self->nodes[i].ref;
    self->law->slopes = program_for(self->book, outputs, count);
}

static orr_ref with_slack(orr_ir *ir, orr_op op, orr_ref a, orr_ref b) {
    orr_ref slack = orr_ir_load(ir, ORR_SPACE_CLOCK, ORR_CLOCK_SLACK);
    if (op == ORR_OP_LT || op == ORR_OP_LE)
        return orr_ir_binary(ir, op, a, op == ORR_OP_LE ? orr_ir_add(ir, b, slack) : b);
    orr_ref equal = orr_ir_binary(ir, ORR_OP_LE, orr_ir_unary(ir, ORR_OP_ABS, orr_ir_sub(ir, a, b)), slack);
    return op == ORR_OP_EQ ? equal : orr_ir_unary(ir, ORR_OP_NOT, equal);
}

/* What happens to the rates where a switch flips. */
typedef enum { JUMP, CORNER, ROOT } break_kind;

static orr_law *make_test(translator *self, orr_ref test, break_kind kind) {
    orr_ir *ir = self->book->ir;
    begin(self, &test, 1, true);
    orr_law *law = self->law;
    ORR_ARRAY(orr_ref) margins = {0};
    uint32_t variables = 0;
    for (uint32_t i = 0; i < self->reached->len; i++) {
        const orr_node *node = node_at(self, i);
        if (node->op == ORR_OP_LOAD) {
            variables += self->nodes[i].varies;
            continue;
        }
        translation *result = translate_plainly(self, i);
        if (has_margin(self, node)) {
            *orr_array_push(&margins) = orr_ir_sub(ir, self->args[0], self->args[1]);
            *orr_array_push(&law->comparisons) = (uint8_t)node->op;
            result->ref = with_slack(ir, node->op, self->args[0], self->args[1]);
        }
    }
    law->shape.linear =
        translation_of(self, test)->degree == STEPPED && MAX(margins.length, variables) <= ORR_MOST_MARGINS;
    if (margins.length && margins.length <= ORR_MOST_MARGINS)
        law->margins = program_for(self->book, margins.at, margins.length);
    if (law->margins && !law->shape.linear)
        make_slopes(self, margins.at, margins.length);
    g_free(margins.at);
    bool has_twin = translation_of(self, test)->may_ramp && !self->for_ramps;
    law->for_ramps = self->for_ramps;
    law->smooth = kind != JUMP;
    law->is_root = kind == ROOT;
    orr_op op = orr_ir_node(ir, test)->op;
    law->may_rest = self->rates && self->rates->has_roots && (op == ORR_OP_LT || op == ORR_OP_LE);
    finish(self, &test, 1);
    if (has_twin) {
        orr_law *twin =
            make_test(&(translator){self->book, self->draft, self->own, self->rates, true}, test, kind);
        twin->twin = law;
        law->twin = twin;
    }
    return law;
}

const orr_law *orr_law_of_test(orr_law_book *book, const orr_law_draft *draft, orr_ref test) {
    g_autoptr(GHashTable) own = index_own(book, draft);
    return make_test(&(translator){book, draft, own}, test, JUMP);
}

/* Rates. */

/* The exponent of a root or other fractional power of a rate; else 0. */
static double root_power(const translator *self, const orr_node *node) {
    double power = node->op == ORR_OP_SQRT ? 0.5 : node->op == ORR_OP_CBRT ? 1.0 / 3 : 0;
    if (node->op == ORR_OP_POW)
        orr_ir_is_constant(self->book->ir, node->arg[1], &power);
    return power > 0 && power != floor(power) && !self->draft->algebraic ? power : 0;
}

static void mark_uses(translator *self) {
    for (uint32_t i = self->reached->len; i-- > 0;) {
        const orr_node *node = node_at(self, i);
        bool limited = node->op == ORR_OP_SQRT || node->op == ORR_OP_POW || node->op == ORR_OP_ASIN ||
                       node->op == ORR_OP_ACOS || (node->op >= ORR_OP_LOG && node->op <= ORR_OP_LOG10);
        self->law->has_roots |= root_power(self, node) > 0;
        for (uint32_t k = 0; k < node->arity; k++)
            translation_of(self, node->arg[k])->fragile |=
                (limited && !root_power(self, node)) || self->nodes[i].fragile;
    }
}

/* Gives the argument that holds the switch's value. */
static orr_ref add_switch(translator *self, orr_ref test, break_kind kind) {
    orr_ref mode = next_argument(self);
    const orr_law *law = make_test(&(translator){self->book, self->draft, self->own, self->law}, test, kind);
    *orr_array_push(&self->law->switches) = law;
    return mode;
}

/* The value of a switch; `plain` works it out while it is dormant. */
static orr_ref held(translator *self, orr_ref test, break_kind kind, orr_ref plain) {
    orr_ir *ir = self->book->ir;
    orr_ref mode = add_switch(self, test, kind);
    if (!self->law->switches.at[self->law->switches.length - 1]->may_rest)
        return mode;
    return orr_ir_select(ir, orr_ir_unary(ir, ORR_OP_ISNAN, mode), orr_ir_as_real(ir, plain), mode);
}

/* The test that is true on one side of a node's corner, where the node equals its first operand or, for
 * ABS, minus it; ORR_NO_REF if it has no corner. */
static orr_ref corner_of(orr_ir *ir, orr_op op, const orr_ref *args) {
    bool is_max = op == ORR_OP_MAX;
    if (op == ORR_OP_ABS)
        return orr_ir_binary(ir, ORR_OP_LT, args[0], orr_ir_constant(ir, 0));
    return is_max || op == ORR_OP_MIN ? orr_ir_binary(ir, ORR_OP_LT, args[is_max], args[!is_max])
                                      : ORR_NO_REF;
}

static orr_ref on_side(orr_ir *ir, orr_op op, orr_ref side, const orr_ref *args) {
    if (op == ORR_OP_ABS)
        return orr_ir_select(ir, side, orr_ir_unary(ir, ORR_OP_NEG, args[0]), args[0]);
    orr_ref first = orr_ir_binary(ir, ORR_OP_OR, side, orr_ir_unary(ir, ORR_OP_ISNAN, args[0]));
    return orr_ir_select(ir, first, args[0], args[1]);
}

/* u^p as the odd function u * |u|^(p - 1), in which |u| is no less than the band that the root's switch
 * gives. A cube root has no end to its domain, but a corner. */
static orr_ref odd_root(translator *self, const orr_node *node, double power) {
    orr_ir *ir = self->book->ir;
    orr_ref operand = node->arg[0], zero = orr_ir_constant(ir, 0), u = self->args[0];
    if (node->op == ORR_OP_CBRT) {
        add_switch(self, orr_ir_binary(ir, ORR_OP_LT, operand, zero), CORNER);
        operand = orr_ir_unary(ir, ORR_OP_ABS, operand);
    }
    orr_ref band = add_switch(self, orr_ir_binary(ir, ORR_OP_LT, operand, zero), ROOT);
    orr_ref size = orr_ir_binary(ir, ORR_OP_MAX, orr_ir_unary(ir, ORR_OP_ABS, u), band);
    return power == 0.5
               ? orr_ir_div(ir, u, orr_ir_unary(ir, ORR_OP_SQRT, size))
               : orr_ir_mul(ir, u, orr_ir_binary(ir, ORR_OP_POW, size, orr_ir_constant(ir, power - 1)));
}

static orr_ref clamped(orr_ir *ir, orr_ref phase) {
    const double far = 64; /* exp(-far) counts for nothing */
    return orr_ir_binary(ir, ORR_OP_MIN, orr_ir_binary(ir, ORR_OP_MAX, phase, orr_ir_constant(ir, -far)),
                         orr_ir_constant(ir, far));
}

static orr_ref magnitude(orr_ir *ir, orr_ref ref) {
    return orr_ir_unary(ir, ORR_OP_LOG, orr_ir_unary(ir, ORR_OP_ABS, ref));
}

/* Its steps are so high that a step of the solver can pass one point, but not two. */
static const orr_table *stairs_for(orr_law_book *book, const orr_table *table) {
    if (!book->stairs)
        book->stairs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)orr_table_free);
    if (!g_hash_table_contains(book->stairs, table)) {
        g_autofree double *y = g_new(double, table->count);
        for (size_t i = 0; i < table->count; i++)
            y[i] = 0.6 * ORR_WIDEST_SWEEP * (double)i;
        g_hash_table_insert(book->stairs, (void *)table,
                            orr_table_new(table->x, y, table->count, true, table->period));
    }
    return g_hash_table_lookup(book->stairs, table);
}

/* Of the node that was just translated; ORR_NO_REF if it cannot shape a pulse. A wave cannot hide from error
 * control, but it bounds the grain of a trace. */
static orr_ref phase_of(const translator *self, const orr_node *node) {
    orr_ir *ir = self->book->ir;
    orr_ref a = self->args[0];
    double power = INFINITY;
    switch (node->op) {
    case ORR_OP_EXP:
    case ORR_OP_EXPM1:
    case ORR_OP_COSH:
    case ORR_OP_TANH:
    case ORR_OP_ERF:
        return clamped(ir, a);
    case ORR_OP_ATAN:
        return clamped(ir, orr_ir_unary(ir, ORR_OP_LOG1P, orr_ir_mul(ir, a, a)));
    case ORR_OP_DIV:
        return clamped(ir, magnitude(ir, self->args[1]));
    case ORR_OP_POW:
        orr_ir_is_constant(ir, self->args[1], &power);
        return power > 0 && power < 4 ? ORR_NO_REF
                                      : clamped(ir, orr_ir_mul(ir, self->args[1], magnitude(ir, a)));
    case ORR_OP_TABLE:
        return node->index == ORR_TABLE_VALUE && translation_of(self, node->arg[0])->varies
                   ? orr_ir_table(ir, stairs_for(self->book, node->table), ORR_TABLE_VALUE, a, a)
                   : ORR_NO_REF;
    case ORR_OP_SIN:
    case ORR_OP_COS:
        return self->draft->algebraic ? a : ORR_NO_REF;
    default:
        return ORR_NO_REF;
    }
}

static bool can_move(const translation *node) {
    return node->timed || node->varies || node->may_ramp;
}

static void add_phase(translator *self, const orr_node *node, const translation *result) {
    const translation *subject = node->op == ORR_OP_DIV ? translation_of(self, node->arg[1]) : result;
    orr_ref phase = can_move(subject) ? phase_of(self, node) : ORR_NO_REF;
    if (phase == ORR_NO_REF)
        return;
    *orr_array_push(&self->phases) = phase;
    self->law->sweeps |= subject->timed || subject->varies;
}

static void translate_rate(translator *self, uint32_t position) {
    orr_ir *ir = self->book->ir;
    const orr_node *node = node_at(self, position);
    translation *result = translate_plainly(self, position);
    if (!can_move(result))
        return;
    if (is_comparison(node->op) || has_stairs(node)) {
        orr_ref mode = held(self, g_array_index(self->reached, orr_ref, position), JUMP, result->ref);
        *result = (translation){node->type == ORR_TYPE_BOOL ? orr_ir_as_bool(ir, mode) : mode};
        return;
    }
    add_phase(self, node, result);
    if (node->op == ORR_OP_TABLE && node->index == ORR_TABLE_VALUE)
        add_switch(self, orr_ir_table(ir, node->table, ORR_TABLE_SLOPE, node->arg[0], node->arg[0]), CORNER);
    if (result->varies && root_power(self, node))
        result->ref = odd_root(self, node, root_power(self, node));
    orr_ref corner = corner_of(ir, node->op, node->arg);
    if (corner == ORR_NO_REF)
        return;
    /* Steps end at a corner in the time. One in a variable is found afterwards, so the step keeps to one
     * side. */
    orr_ref side = held(self, corner, CORNER, corner_of(ir, node->op, self->args));
    if (result->varies && !result->fragile)
        result->ref = on_side(ir, node->op, side, self->args);
}

static void make_partials(translator *self, uint32_t outputs) {
    orr_ir *ir = self->book->ir;
    orr_law *law = self->law;
    g_autoptr(GArray) partials = g_array_new(false, false, sizeof(orr_ref));
    int64_t budget = PARTIALS_BUDGET;
    for (uint32_t row = 0; row < outputs; row++) {
        orr_ref rate = translation_of(self, self->draft->outputs[row])->ref;
        g_autoptr(GArray) loads = orr_ir_find(ir, &rate, 1, ORR_OP_LOAD), nodes = orr_ir_reach(ir, &rate, 1);
        budget += PARTIALS_BUDGET_PER_RATE - (int64_t)loads->len * nodes->len;
        if (budget < 0)
            return;
        for (uint32_t k = 0; k < loads->len; k++) {
            const orr_node *load = orr_ir_node(ir, g_array_index(loads, orr_ref, k));
            if (!is_variable(self, load))
                continue;
            orr_ref partial = orr_ir_partial(ir, rate, g_array_index(loads, orr_ref, k));
            g_array_append_val(partials, partial);
            *orr_array_push(&law->pattern) =
                (orr_partial){row, load->index + (load->space == ORR_SPACE_OWN ? 0 : law->shape.states)};
        }
    }
    if (partials->len)
        law->partials = program_for(self->book, &g_array_index(partials, orr_ref, 0), partials->len);
}

const orr_law *orr_law_of_rates(orr_law_book *book, const orr_law_draft *draft) {
    g_autoptr(GHashTable) own = index_own(book, draft);
    translator self = {book, draft, own};
    uint32_t outputs = draft->states + draft->feed_count;
    begin(&self, draft->outputs, outputs, false);
    self.law->shape.states = draft->states;
    self.law->shape.feeds = draft->feed_count;
    self.law->names = g_memdup2(draft->names, outputs * sizeof *draft->names);
    for (uint32_t i = 0; i < draft->feed_count; i++)
        *orr_array_push(&self.law->feeds) = draft->feeds[i];
    mark_uses(&self);
    for (uint32_t i = 0; i < self.reached->len; i++)
        if (node_at(&self, i)->op != ORR_OP_LOAD)
            translate_rate(&self, i);
    if (!draft->algebraic)
        make_partials(&self, outputs);
    if (self.phases.length)
        self.law->phases = program_for(book, self.phases.at, self.phases.length);
    g_free(self.phases.at);
    return finish(&self, draft->outputs, outputs);
}

void orr_law_book_clear(orr_law_book *book) {
    ORR_EACH(kept, &book->laws) {
        orr_law *law = *kept;
        void *arrays[] = {law->feeds.at, law->switches.at, law->pattern.at, law->names, law->own.at};
        for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
            g_free(arrays[i]);
    }
    g_clear_pointer(&book->stairs, g_hash_table_unref);
    g_free(book->laws.at);
}

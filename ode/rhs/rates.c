/* Right-hand sides of rates: their switches, roots, phases and partials. */
#include "ode/rhs/translator.h"

/* Nodes that may be visited to make symbolic partials; past that, differences are quicker. */
enum { PARTIALS_BUDGET = 1 << 18, PARTIALS_BUDGET_PER_RATE = 1 << 10 };
enum { FEW_LOADS = 16 }; /* up to this, a partial at a time gives shorter code than the gradient */

bool orr_rhs_may_switch(const orr_node *node) {
    orr_op op = node->op;
    return is_comparison(op) || has_stairs(node) || op == ORR_OP_TABLE || op == ORR_OP_ABS ||
           op == ORR_OP_MIN || op == ORR_OP_MAX || op == ORR_OP_SQRT || op == ORR_OP_CBRT || op == ORR_OP_POW;
}

/* The exponent of a root or other fractional power of a rate; else 0. */
static double root_power(const translator *self, const orr_node *node) {
    double power = node->op == ORR_OP_SQRT ? 0.5 : node->op == ORR_OP_CBRT ? 1.0 / 3 : 0;
    if (node->op == ORR_OP_POW)
        orr_ir_is_constant(self->rhs_set->ir, node->arg[1], &power);
    return power > 0 && power != floor(power) && !self->source->algebraic ? power : 0;
}

/* Whether it is a power that only the run can tell from a root, such as one with a drawn exponent. */
static bool may_be_root(const translator *self, const orr_node *node) {
    double constant;
    return node->op == ORR_OP_POW && !self->source->algebraic &&
           !orr_ir_is_constant(self->rhs_set->ir, node->arg[0], &constant) &&
           !orr_ir_is_constant(self->rhs_set->ir, node->arg[1], &constant);
}

static void mark_uses(translator *self, uint32_t outputs) {
    for (uint32_t i = outputs; i-- > 0;)
        translation_of(self, self->source->outputs[i])->user = i + 1;
    for (uint32_t i = self->reached->len; i-- > 0;) {
        const orr_node *node = node_at(self, i);
        bool limited = node->op == ORR_OP_SQRT || node->op == ORR_OP_POW || node->op == ORR_OP_ASIN ||
                       node->op == ORR_OP_ACOS || node->op == ORR_OP_LOG ||
                       (node->op >= ORR_OP_LOG1P && node->op <= ORR_OP_LOG10);
        self->rhs->looks_up |=
            node->op == ORR_OP_CHOOSE || (node->op == ORR_OP_TABLE && node->index == ORR_TABLE_NEED);
        self->rhs->has_roots |= root_power(self, node) > 0 || may_be_root(self, node);
        for (uint32_t k = 0; k < node->arity; k++) {
            translation *operand = translation_of(self, node->arg[k]);
            operand->fragile |= (limited && !root_power(self, node)) || self->nodes[i].fragile;
            operand->compared |= is_comparison(node->op) || self->nodes[i].compared;
            operand->user = MIN(operand->user ?: outputs, self->nodes[i].user);
        }
    }
}

/* Gives the argument that holds the switch's value. */
static orr_ref add_switch(translator *self, orr_ref test, break_kind kind) {
    orr_ref mode = next_argument(self);
    orr_rhs_source source = *self->source;
    if (source.places) {
        source.name = source.names[self->output];
        source.place = source.places[self->output];
    }
    const orr_rhs *rhs =
        orr_rhs_make_test(&(translator){self->rhs_set, &source, self->own, self->rhs}, test, kind);
    *orr_array_push(&self->rhs->switches) = rhs;
    self->rhs->nested |= rhs->nested;
    return mode;
}

/* The value of a switch; `plain` works it out while it is dormant. */
static orr_ref held(translator *self, orr_ref test, break_kind kind, orr_ref plain) {
    orr_ir *ir = self->rhs_set->ir;
    orr_ref mode = add_switch(self, test, kind);
    if (!self->rhs->switches.at[self->rhs->switches.length - 1]->may_rest && !self->source->is_implicit)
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

/* Whether the root is in the rate of a variable that it reads. */
static bool acts_on_its_operand(const translator *self, const orr_node *root) {
    const orr_rhs_source *source = self->source;
    const orr_ir *ir = self->rhs_set->ir;
    g_autoptr(GArray) loads = orr_ir_find(ir, root->arg, 1, ORR_OP_LOAD);
    g_autoptr(GArray) rates = g_array_new(false, false, sizeof(orr_ref));
    for (uint32_t i = 0; i < loads->len; i++) {
        const orr_node *load = orr_ir_node(ir, g_array_index(loads, orr_ref, i));
        uint32_t place = GPOINTER_TO_UINT(g_hash_table_lookup(self->own, load));
        if (place)
            g_array_append_val(rates, source->outputs[place - 1]);
        for (uint32_t k = 0; load->space == ORR_SPACE_CELL && k < source->feed_count; k++)
            if (source->feeds[k] == load->index)
                g_array_append_val(rates, source->outputs[source->states + k]);
    }
    g_autoptr(GArray) alike = orr_ir_find(ir, (const orr_ref *)(void *)rates->data, rates->len, root->op);
    bool found = false;
    for (uint32_t i = 0; i < alike->len; i++)
        found |= orr_ir_node(ir, g_array_index(alike, orr_ref, i)) == root;
    return found;
}

/* The time that is left to -u^p goes as u^(1 - p), so the nearer p is to 1, the further down u must be
 * followed. A higher power never brings it to rest. */
static double depth_of(const translator *self, const orr_node *root) {
    double power = root_power(self, root);
    return power < 1 && acts_on_its_operand(self, root) ? MAX(0.5 / (1 - power), 1) : 0;
}

/* Adds a root's switch, and gives its band. */
static orr_ref add_root(translator *self, const orr_node *root, orr_ref operand) {
    orr_ir *ir = self->rhs_set->ir;
    orr_ref band = add_switch(self, orr_ir_binary(ir, ORR_OP_LT, operand, orr_ir_constant(ir, 0)), ROOT);
    orr_rhs *added = (orr_rhs *)self->rhs->switches.at[self->rhs->switches.length - 1];
    added->depth = depth_of(self, root);
    if (added->twin)
        ((orr_rhs *)added->twin)->depth = added->depth;
    return band;
}

/* |u| for the node that was just translated, but no less than the band. */
static orr_ref root_size(const translator *self, orr_ref band) {
    orr_ir *ir = self->rhs_set->ir;
    return orr_ir_binary(ir, ORR_OP_MAX, orr_ir_unary(ir, ORR_OP_ABS, self->args[0]), band);
}

static orr_ref raise_to(orr_ir *ir, orr_ref base, double power) {
    return power == 0.5 ? orr_ir_unary(ir, ORR_OP_SQRT, base)
                        : orr_ir_binary(ir, ORR_OP_POW, base, orr_ir_constant(ir, power));
}

/* The odd root again, as a line that is clipped. Intervals bound its rounding closely even with no band, as
 * the search for unknowns needs. */
static orr_ref clipped_line(orr_ir *ir, orr_ref u, orr_ref band, double power) {
    orr_ref root = raise_to(ir, orr_ir_unary(ir, ORR_OP_ABS, u), power),
            line = orr_ir_div(ir, u, raise_to(ir, band, 1 - power));
    return orr_ir_binary(ir, ORR_OP_MIN, root,
                         orr_ir_binary(ir, ORR_OP_MAX, orr_ir_unary(ir, ORR_OP_NEG, root), line));
}

/* u^p as the odd function u * |u|^(p - 1). A cube root has no end to its domain, but a corner. */
static orr_ref odd_root(translator *self, const orr_node *node, double power) {
    orr_ir *ir = self->rhs_set->ir;
    orr_ref operand = node->arg[0], zero = orr_ir_constant(ir, 0), u = self->args[0];
    if (node->op == ORR_OP_CBRT) {
        add_switch(self, orr_ir_binary(ir, ORR_OP_LT, operand, zero), CORNER);
        operand = orr_ir_unary(ir, ORR_OP_ABS, operand);
    }
    orr_ref band = add_root(self, node, operand);
    if (self->source->is_implicit && power < 1)
        return clipped_line(ir, u, band, power);
    orr_ref size = root_size(self, band);
    return power == 0.5
               ? orr_ir_div(ir, u, orr_ir_unary(ir, ORR_OP_SQRT, size))
               : orr_ir_mul(ir, u, orr_ir_binary(ir, ORR_OP_POW, size, orr_ir_constant(ir, power - 1)));
}

static orr_ref is_fractional(orr_ir *ir, orr_ref power) {
    orr_ref whole =
        orr_ir_binary(ir, ORR_OP_MAX, orr_ir_unary(ir, ORR_OP_FLOOR, power), orr_ir_constant(ir, 0));
    return orr_ir_binary(ir, ORR_OP_LT, whole, power);
}

/* The same while the exponent is a positive fraction, and otherwise the plain power. */
static orr_ref odd_power(translator *self, const orr_node *node) {
    orr_ir *ir = self->rhs_set->ir;
    orr_ref one = orr_ir_constant(ir, 1), u = self->args[0], power = self->args[1];
    orr_ref operand = orr_ir_select(ir, is_fractional(ir, node->arg[1]), node->arg[0], one);
    orr_ref size = root_size(self, add_root(self, node, operand)), odd = is_fractional(ir, power);
    power = orr_ir_select(ir, odd, orr_ir_sub(ir, power, one), power);
    return orr_ir_mul(ir, orr_ir_select(ir, odd, u, one),
                      orr_ir_binary(ir, ORR_OP_POW, orr_ir_select(ir, odd, size, u), power));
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
static const orr_table *stairs_for(orr_rhs_set *rhs_set, const orr_table *table) {
    if (!rhs_set->stairs)
        rhs_set->stairs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)orr_table_free);
    if (!g_hash_table_contains(rhs_set->stairs, table)) {
        g_autofree double *y = g_new(double, table->count);
        for (size_t i = 0; i < table->count; i++)
            y[i] = 0.6 * ORR_WIDEST_SWEEP * (double)i;
        g_hash_table_insert(rhs_set->stairs, (void *)table,
                            orr_table_new(table->x, y, table->count, true, table->period));
    }
    return g_hash_table_lookup(rhs_set->stairs, table);
}

/* Of the node that was just translated; ORR_NO_REF if it cannot shape a pulse. A wave cannot hide from error
 * control, but it bounds the grain of a trace. */
static orr_ref phase_of(const translator *self, const orr_node *node) {
    orr_ir *ir = self->rhs_set->ir;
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
                   ? orr_ir_table(ir, stairs_for(self->rhs_set, node->table), ORR_TABLE_VALUE, a, a)
                   : ORR_NO_REF;
    case ORR_OP_SIN:
    case ORR_OP_COS:
        return self->source->algebraic ? a : ORR_NO_REF;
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
    self->rhs->sweeps |= subject->timed || subject->varies;
}

static void translate_rate(translator *self, uint32_t position) {
    orr_ir *ir = self->rhs_set->ir;
    const orr_node *node = node_at(self, position);
    translation *result = orr_rhs_translate(self, position);
    if (!can_move(result))
        return;
    self->output = result->user - 1;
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
    else if (may_be_root(self, node) && translation_of(self, node->arg[0])->varies &&
             !translation_of(self, node->arg[1])->varies && !translation_of(self, node->arg[1])->timed)
        result->ref = odd_power(self, node);
    orr_ref corner = corner_of(ir, node->op, node->arg);
    /* On one side of its corner, the equation of q * abs(q) has two roots or none, and q may rest there. */
    if (corner == ORR_NO_REF || (self->source->is_implicit && node->op == ORR_OP_ABS && result->varies))
        return;
    /* Steps end at a corner in the time. One in a variable is found afterwards, so the step keeps to one
     * side. */
    orr_ref side =
        held(self, corner, result->compared ? COMPARED_CORNER : CORNER, corner_of(ir, node->op, self->args));
    if (result->varies && !result->fragile)
        result->ref = on_side(ir, node->op, side, self->args);
}

/* Rates often end by dividing by a unit of time, and divisions set the pace of vector code. A product keeps
 * the zeroes and the signs of the rate, and differs only in its last bit. */
static void scale_by_product(const translator *self, translation *rate) {
    orr_ir *ir = self->rhs_set->ir;
    const orr_node *node = orr_ir_node(ir, rate->ref);
    double divisor;
    if (rate->varies && node->op == ORR_OP_DIV && orr_ir_is_constant(ir, node->arg[1], &divisor) &&
        isnormal(1 / divisor))
        rate->ref = orr_ir_mul(ir, node->arg[0], orr_ir_constant(ir, 1 / divisor));
}

static void make_partials(translator *self, uint32_t outputs) {
    orr_ir *ir = self->rhs_set->ir;
    orr_rhs *rhs = self->rhs;
    g_autoptr(GArray) partials = g_array_new(false, false, sizeof(orr_ref));
    int64_t budget = PARTIALS_BUDGET;
    for (uint32_t row = 0; row < outputs; row++) {
        orr_ref rate = translation_of(self, self->source->outputs[row])->ref;
        g_autoptr(GArray) loads = orr_ir_find(ir, &rate, 1, ORR_OP_LOAD), nodes = orr_ir_reach(ir, &rate, 1);
        budget += PARTIALS_BUDGET_PER_RATE - (int64_t)MIN(loads->len, FEW_LOADS) * nodes->len;
        if (budget < 0)
            return;
        g_autofree orr_ref *gradient = loads->len > FEW_LOADS ? g_new(orr_ref, loads->len) : NULL;
        if (gradient)
            orr_ir_gradient(ir, rate, gradient);
        for (uint32_t k = 0; k < loads->len; k++) {
            const orr_node *load = orr_ir_node(ir, g_array_index(loads, orr_ref, k));
            if (!orr_rhs_is_variable(self->rhs_set, self->rhs, load))
                continue;
            orr_ref partial =
                gradient ? gradient[k] : orr_ir_partial(ir, rate, g_array_index(loads, orr_ref, k));
            g_array_append_val(partials, partial);
            *orr_array_push(&rhs->pattern) =
                (orr_partial){row, load->index + (load->space == ORR_SPACE_OWN ? 0 : rhs->shape.states)};
        }
    }
    if (partials->len)
        rhs->partials = program_for(self->rhs_set, &g_array_index(partials, orr_ref, 0), partials->len);
}

const orr_rhs *orr_rhs_of_rates(orr_rhs_set *rhs_set, const orr_rhs_source *source) {
    g_autoptr(GHashTable) own = orr_rhs_index_own(rhs_set, source);
    translator self = {rhs_set, source, own};
    uint32_t outputs = source->states + source->feed_count;
    orr_rhs_begin(&self, source->outputs, outputs, false);
    self.rhs->shape.states = source->states;
    self.rhs->is_implicit = source->is_implicit;
    self.rhs->shape.feeds = source->feed_count;
    self.rhs->names = g_memdup2(source->names, outputs * sizeof *source->names);
    self.rhs->places = g_memdup2(source->places, outputs * sizeof *source->places);
    for (uint32_t i = 0; i < source->feed_count; i++)
        *orr_array_push(&self.rhs->feeds) = source->feeds[i];
    mark_uses(&self, outputs);
    for (uint32_t i = 0; i < self.reached->len; i++)
        if (node_at(&self, i)->op != ORR_OP_LOAD)
            translate_rate(&self, i);
    for (uint32_t i = 0; !source->algebraic && i < outputs; i++)
        scale_by_product(&self, translation_of(&self, source->outputs[i]));
    if (!source->algebraic)
        make_partials(&self, outputs);
    if (self.phases.length)
        self.rhs->phases = program_for(rhs_set, self.phases.at, self.phases.length);
    return orr_rhs_finish(&self, source->outputs, outputs);
}

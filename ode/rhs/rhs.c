/* Translating expressions, and making tests of them. */
#include "ode/rhs/translator.h"

#include <math.h>
#include <string.h>

static uint32_t own_place(const translator *self, uint32_t position) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(self->own, node_at(self, position)));
}

GHashTable *orr_rhs_index_own(const orr_rhs_set *rhs_set, const orr_rhs_source *source) {
    GHashTable *own = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; !source->algebraic && i < source->states; i++)
        g_hash_table_insert(own, (void *)orr_ir_node(rhs_set->ir, source->own[i]), GUINT_TO_POINTER(i + 1));
    return own;
}

static void translate_load(translator *self, uint32_t position, bool is_test) {
    const orr_node *node = node_at(self, position);
    translation *result = &self->nodes[position];
    uint32_t own = own_place(self, position);
    bool is_cell = node->space == ORR_SPACE_CELL;
    bool is_time = is_cell && node->index == 0;
    orr_motion motion = is_cell ? self->rhs_set->motion(self->rhs_set->host, node->index) : ORR_HOLDS;
    result->may_ramp = motion == ORR_MAY_RAMP;
    result->timed = is_time || (result->may_ramp && self->for_ramps);
    result->varies = own || motion == ORR_FLOWS;
    result->degree = result->timed || result->varies ? LINEAR : FIXED;
    result->ref = next_argument(self);
    bool is_blend = motion == ORR_BLENDS && is_test && !self->rates;
    if (is_blend)
        *orr_array_push(&self->rhs->blends) = self->rhs->reads.length;
    if (is_time)
        result->ref = orr_ir_load(self->rhs_set->ir, ORR_SPACE_CLOCK, ORR_CLOCK_TIME);
    else if (motion == ORR_BLENDS && !is_blend)
        result->ref = orr_ir_constant(self->rhs_set->ir, NAN);
    else if (own && !is_test)
        result->ref = orr_ir_load(self->rhs_set->ir, ORR_SPACE_OWN, own - 1);
    else if (own)
        *orr_array_push(&self->rhs->own) = own - 1;
    else if (is_cell)
        *orr_array_push(&self->rhs->reads) = node->index;
    else
        *orr_array_push(&self->rhs->locals) = node->index;
}

void orr_rhs_begin(translator *self, const orr_ref *roots, size_t count, bool is_test) {
    self->rhs = orr_arena_new(&self->rhs_set->program_cache->arena, orr_rhs, 1);
    self->rhs->shape.name = self->source->name;
    self->rhs->place = self->source->place;
    self->rhs->is_test = is_test;
    self->rhs->number = self->rhs_set->rhs_list.length;
    *orr_array_push(&self->rhs_set->rhs_list) = self->rhs;
    self->reached = orr_ir_reach(self->rhs_set->ir, roots, count);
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
    self->rhs->shape.reads = self->rhs->reads.length;
    self->rhs->shape.constants = self->rhs->locals.length;
}

const orr_rhs *orr_rhs_finish(translator *self, const orr_ref *roots, size_t count) {
    orr_arena *arena = &self->rhs_set->program_cache->arena;
    orr_ref *outputs = orr_arena_new(arena, orr_ref, count + self->phases.length);
    self->rhs->outputs = outputs;
    for (uint32_t i = 0; i < self->phases.length; i++)
        outputs[count + i] = self->phases.at[i];
    g_free(self->phases.at);
    for (size_t i = 0; i < count; i++) {
        outputs[i] = translation_of(self, roots[i])->ref;
        self->rhs->timed |= translation_of(self, roots[i])->timed;
    }
    orr_arena_adopt(arena, &self->rhs->reads);
    orr_arena_adopt(arena, &self->rhs->locals);
    orr_arena_adopt(arena, &self->rhs->blends);
    orr_arena_adopt(arena, &self->rhs->comparisons);
    self->rhs->value = program_for(self->rhs_set, outputs, count);
    g_array_unref(self->reached);
    g_free(self->nodes);
    g_free(self->args);
    return self->rhs;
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

translation *orr_rhs_translate(translator *self, uint32_t position) {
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
    result->ref = orr_ir_rebuild(self->rhs_set->ir, node, self->args);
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

/* Whether `piece` is one of the values that `whole` chooses from, as x is in clip(x, 0, 1). */
static bool is_piece_of(const orr_ir *ir, orr_ref piece, orr_ref whole, int depth) {
    const orr_node *node = orr_ir_node(ir, whole);
    bool chooses = node->op == ORR_OP_MIN || node->op == ORR_OP_MAX || node->op == ORR_OP_SELECT;
    return piece == whole || (chooses && depth > 0 &&
                              (is_piece_of(ir, piece, node->arg[node->arity - 2], depth - 1) ||
                               is_piece_of(ir, piece, node->arg[node->arity - 1], depth - 1)));
}

/* a - b, taken piece by piece where one is a piece of the other. The value is the same, but bounds then show
 * that x - clip(x, 0, 1) stays 0 between the limits. */
static orr_ref difference(orr_ir *ir, orr_ref a, orr_ref b, int depth) {
    if (a == b)
        return orr_ir_constant(ir, 0);
    bool splits_b = is_piece_of(ir, a, b, depth);
    if (!splits_b && !is_piece_of(ir, b, a, depth))
        return orr_ir_sub(ir, a, b);
    const orr_node *node = orr_ir_node(ir, splits_b ? b : a);
    orr_ref args[3] = {node->arg[0]};
    for (uint32_t k = node->arity - 2; k < node->arity; k++)
        args[k] = difference(ir, splits_b ? a : node->arg[k], splits_b ? node->arg[k] : b, depth - 1);
    orr_op opposite = node->op == ORR_OP_MIN ? ORR_OP_MAX : ORR_OP_MIN;
    return orr_ir_apply(ir, splits_b && node->op != ORR_OP_SELECT ? opposite : node->op, args);
}

/* Of the operands of the node that was just translated. One that is fixed may be infinite. */
static orr_ref subtract(const translator *self, const orr_node *node) {
    enum { DEEPEST_PIECE = 4 };
    orr_ir *ir = self->rhs_set->ir;
    return translation_of(self, node->arg[0])->degree == FIXED ||
                   translation_of(self, node->arg[1])->degree == FIXED
               ? orr_ir_sub(ir, self->args[0], self->args[1])
               : difference(ir, self->args[0], self->args[1], DEEPEST_PIECE);
}

bool orr_rhs_is_variable(const orr_rhs_set *rhs_set, const orr_rhs *rhs, const orr_node *load) {
    if (load->space != ORR_SPACE_ARGUMENT)
        return load->space == ORR_SPACE_OWN;
    if (load->index >= rhs->reads.length)
        return load->index - rhs->reads.length - rhs->locals.length < rhs->own.length;
    orr_motion motion = rhs_set->motion(rhs_set->host, rhs->reads.at[load->index]);
    return motion == ORR_FLOWS || (motion == ORR_MAY_RAMP && rhs->for_ramps);
}

static orr_ref slope_of_load(void *data, const orr_node *load, G_GNUC_UNUSED const orr_ref *args) {
    const translator *self = data;
    if (load->space == ORR_SPACE_CLOCK && load->index == ORR_CLOCK_TIME)
        return orr_ir_constant(self->rhs_set->ir, 1);
    return orr_rhs_is_variable(self->rhs_set, self->rhs, load)
               ? orr_ir_load(self->rhs_set->ir, ORR_SPACE_OWN, load->index)
               : ORR_NO_REF;
}

static void make_slopes(translator *self, const orr_ref *margins, uint32_t count) {
    g_autofree orr_ref *outputs = g_new(orr_ref, 2 * count + self->reached->len);
    memcpy(outputs, margins, count * sizeof *margins);
    orr_ir_derive(self->rhs_set->ir, margins, count, slope_of_load, self, outputs + count);
    count *= 2;
    for (uint32_t i = 0; i < self->reached->len; i++)
        if (has_stairs(node_at(self, i)) || node_at(self, i)->op == ORR_OP_ATAN2)
            outputs[count++] = self->nodes[i].ref;
    self->rhs->slopes = program_for(self->rhs_set, outputs, count);
}

static orr_ref with_slack(orr_ir *ir, orr_op op, orr_ref a, orr_ref b) {
    orr_ref slack = orr_ir_load(ir, ORR_SPACE_CLOCK, ORR_CLOCK_SLACK);
    if (op == ORR_OP_LT || op == ORR_OP_LE)
        return orr_ir_binary(ir, op, a, op == ORR_OP_LE ? orr_ir_add(ir, b, slack) : b);
    orr_ref equal = orr_ir_binary(ir, ORR_OP_LE, orr_ir_unary(ir, ORR_OP_ABS, orr_ir_sub(ir, a, b)), slack);
    return op == ORR_OP_EQ ? equal : orr_ir_unary(ir, ORR_OP_NOT, equal);
}

static void make_with_leeway(translator *self, orr_ref test) {
    orr_ir *ir = self->rhs_set->ir;
    g_autofree orr_ref *refs = g_new(orr_ref, self->reached->len);
    orr_ref *args = self->args;
    for (uint32_t i = 0, margin = 0; i < self->reached->len; i++) {
        const orr_node *node = node_at(self, i);
        for (uint32_t k = 0; k < node->arity; k++)
            args[k] = refs[orr_ir_position(self->reached, node->arg[k])];
        if (!has_margin(self, node)) {
            refs[i] = node->arity ? orr_ir_rebuild(ir, node, args) : self->nodes[i].ref;
            continue;
        }
        orr_ref distance = orr_ir_unary(ir, ORR_OP_ABS, orr_ir_sub(ir, args[0], args[1]));
        orr_ref equal = orr_ir_binary(ir, ORR_OP_LT, distance, orr_ir_load(ir, ORR_SPACE_LOCAL, margin++));
        orr_ref plain = with_slack(ir, node->op, args[0], args[1]);
        refs[i] = node->op == ORR_OP_LE || node->op == ORR_OP_EQ
                      ? orr_ir_binary(ir, ORR_OP_OR, plain, equal)
                      : orr_ir_binary(ir, ORR_OP_AND, plain, orr_ir_unary(ir, ORR_OP_NOT, equal));
    }
    self->rhs->with_leeway = program_for(self->rhs_set, &refs[orr_ir_position(self->reached, test)], 1);
}

orr_rhs *orr_rhs_make_test(translator *self, orr_ref test, break_kind kind) {
    orr_ir *ir = self->rhs_set->ir;
    orr_rhs_begin(self, &test, 1, true);
    orr_rhs *rhs = self->rhs;
    rhs->for_ramps = self->for_ramps;
    rhs->source = test;
    ORR_ARRAY(orr_ref) margins = {0};
    uint32_t variables = 0;
    for (uint32_t i = 0; i < self->reached->len; i++) {
        const orr_node *node = node_at(self, i);
        if (node->op == ORR_OP_LOAD) {
            variables += self->nodes[i].varies;
            continue;
        }
        translation *result = orr_rhs_translate(self, i);
        rhs->nested |= i + 1 < self->reached->len && result->degree != FIXED &&
                       (has_stairs(node) || is_comparison(node->op));
        if (node->op == ORR_OP_SUB)
            result->ref = subtract(self, node);
        if (has_margin(self, node)) {
            *orr_array_push(&margins) = subtract(self, node);
            *orr_array_push(&rhs->comparisons) = (uint8_t)node->op;
            result->ref = with_slack(ir, node->op, self->args[0], self->args[1]);
        }
    }
    rhs->shape.linear =
        translation_of(self, test)->degree == STEPPED && MAX(margins.length, variables) <= ORR_MOST_MARGINS;
    if (margins.length && margins.length <= ORR_MOST_MARGINS)
        rhs->margins = program_for(self->rhs_set, margins.at, margins.length);
    orr_op op = orr_ir_node(ir, test)->op;
    bool is_threshold = self->rates && (op == ORR_OP_LT || op == ORR_OP_LE);
    rhs->may_slide = is_threshold && (kind == JUMP || kind == COMPARED_CORNER) && rhs->margins && variables &&
                     !self->source->algebraic;
    if (rhs->margins && (!rhs->shape.linear || rhs->may_slide))
        make_slopes(self, margins.at, margins.length);
    if (rhs->margins && variables && !self->rates)
        make_with_leeway(self, test);
    g_free(margins.at);
    bool has_twin = translation_of(self, test)->may_ramp && !self->for_ramps;
    rhs->smooth = kind != JUMP;
    rhs->is_root = kind == ROOT;
    rhs->may_rest = is_threshold && self->rates->has_roots;
    orr_rhs_finish(self, &test, 1);
    if (has_twin) {
        orr_rhs *twin = orr_rhs_make_test(
            &(translator){self->rhs_set, self->source, self->own, self->rates, true}, test, kind);
        twin->twin = rhs;
        rhs->twin = twin;
    }
    return rhs;
}

const orr_rhs *orr_rhs_of_test(orr_rhs_set *rhs_set, const orr_rhs_source *source, orr_ref test) {
    g_autoptr(GHashTable) own = orr_rhs_index_own(rhs_set, source);
    return orr_rhs_make_test(&(translator){rhs_set, source, own}, test, JUMP);
}

void orr_rhs_set_clear(orr_rhs_set *rhs_set) {
    ORR_EACH(kept, &rhs_set->rhs_list) {
        orr_rhs *rhs = *kept;
        void *arrays[] = {rhs->feeds.at, rhs->switches.at, rhs->pattern.at,
                          rhs->names,    rhs->places,      rhs->own.at};
        for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
            g_free(arrays[i]);
    }
    g_clear_pointer(&rhs_set->stairs, g_hash_table_unref);
    g_free(rhs_set->rhs_list.at);
}

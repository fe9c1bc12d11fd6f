#include "environments/linear/slides.h"

enum { MOST_MIXED = 6 }; /* surfaces in one term, each of which doubles its size; others stay as written */

static bool compares(const orr_node *node) {
    return node->op >= ORR_OP_LT && node->op <= ORR_OP_NE;
}

static gint64 sides_of(const orr_node *node) {
    return (gint64)((uint64_t)MIN(node->arg[0], node->arg[1]) << 32 | MAX(node->arg[0], node->arg[1]));
}

static const orr_sliding_surface *surface_of(const orr_surfaces *self, const orr_node *node) {
    void *number = compares(node) ? g_hash_table_lookup(self->by_sides, &(gint64){sides_of(node)}) : NULL;
    return number ? &self->all.at[GPOINTER_TO_UINT(number) - 1] : NULL;
}

void orr_surfaces_add(orr_surfaces *self, orr_ref comparison, orr_ref weight) {
    const orr_node *node = orr_ir_node(self->ir, comparison);
    self->by_sides = self->by_sides ?: g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    bool is_new = compares(node) && !surface_of(self, node);
    orr_ref margin = is_new ? orr_ir_sub(self->ir, node->arg[1], node->arg[0]) : orr_ir_constant(self->ir, 0);
    *orr_array_push(&self->all) = (orr_sliding_surface){comparison, weight, margin};
    if (is_new)
        g_hash_table_insert(self->by_sides, g_memdup2(&(gint64){sides_of(node)}, sizeof(gint64)),
                            GUINT_TO_POINTER(self->all.length));
}

void orr_surfaces_clear(orr_surfaces *self) {
    g_clear_pointer(&self->by_sides, g_hash_table_unref);
    g_free(self->all.at);
}

/* Mixing. */

typedef struct {
    const orr_surfaces *surfaces;
    const orr_sliding_surface *surface;
    bool holds;
} side;

static orr_ref take_side(void *data, const orr_node *node, G_GNUC_UNUSED const orr_ref *args) {
    const side *self = data;
    orr_ir *ir = self->surfaces->ir;
    if (surface_of(self->surfaces, node) != self->surface)
        return ORR_NO_REF;
    if (node->op == ORR_OP_EQ || node->op == ORR_OP_NE)
        return orr_ir_flag(ir, node->op == ORR_OP_NE);
    return orr_ir_flag(ir,
                       self->holds == (node->arg[0] == orr_ir_node(ir, self->surface->comparison)->arg[0]));
}

/* Far from the surface, the side that has no weight may have no value either. */
static orr_ref mix_across(const orr_surfaces *self, const orr_sliding_surface *surface, orr_ref value) {
    orr_ir *ir = self->ir;
    orr_ref sides[2];
    for (int holds = 0; holds < 2; holds++)
        orr_ir_import(ir, ir, &value, 1, take_side, &(side){self, surface, holds}, &sides[holds]);
    orr_ref change = orr_ir_sub(ir, sides[1], sides[0]);
    return orr_ir_select(ir, orr_ir_unary(ir, ORR_OP_ISNAN, change),
                         orr_ir_select(ir, orr_ir_unary(ir, ORR_OP_ISNAN, sides[0]), sides[1], sides[0]),
                         orr_ir_add(ir, sides[0], orr_ir_mul(ir, surface->weight, change)));
}

static orr_ref mix_term(const orr_surfaces *self, orr_ref term) {
    g_autoptr(GArray) reached = orr_ir_reach(self->ir, &term, 1);
    g_autoptr(GPtrArray) mixed = g_ptr_array_new();
    for (uint32_t i = 0; i < reached->len && mixed->len < MOST_MIXED; i++) {
        const orr_sliding_surface *surface =
            surface_of(self, orr_ir_node(self->ir, g_array_index(reached, orr_ref, i)));
        if (!surface || g_ptr_array_find(mixed, surface, NULL))
            continue;
        g_ptr_array_add(mixed, (void *)surface);
        term = mix_across(self, surface, term);
    }
    return term;
}

/* Whether the mix of a node is that node of the mixes of its operands. */
static bool passes_mixes(const orr_node *node, const bool *jumps, const GArray *reached) {
    bool is_scaled = node->op == ORR_OP_MUL || node->op == ORR_OP_DIV;
    if (!is_scaled)
        return node->op == ORR_OP_ADD || node->op == ORR_OP_SUB || node->op == ORR_OP_NEG;
    return !jumps[orr_ir_position(reached, node->arg[1])] ||
           (node->op == ORR_OP_MUL && !jumps[orr_ir_position(reached, node->arg[0])]);
}

/* Sums are mixed term by term, so that their sizes only add. */
static void mix(const orr_surfaces *self, orr_ref *values, uint32_t count) {
    g_autoptr(GArray) reached = orr_ir_reach(self->ir, values, count);
    g_autofree bool *jumps = g_new0(bool, reached->len), *is_needed = g_new0(bool, reached->len);
    g_autofree orr_ref *mixes = g_memdup2(reached->data, reached->len * sizeof(orr_ref));
    for (uint32_t i = 0; i < reached->len; i++) {
        const orr_node *node = orr_ir_node(self->ir, mixes[i]);
        jumps[i] = surface_of(self, node);
        for (uint32_t k = 0; k < node->arity; k++)
            jumps[i] |= jumps[orr_ir_position(reached, node->arg[k])];
    }
    for (uint32_t i = 0; i < count; i++)
        is_needed[orr_ir_position(reached, values[i])] = true;
    for (uint32_t i = reached->len; i-- > 0;) {
        const orr_node *node = orr_ir_node(self->ir, mixes[i]);
        for (uint32_t k = 0; is_needed[i] && k < node->arity && passes_mixes(node, jumps, reached); k++)
            is_needed[orr_ir_position(reached, node->arg[k])] = true;
    }
    for (uint32_t i = 0; i < reached->len; i++) {
        const orr_node *node = orr_ir_node(self->ir, mixes[i]);
        if (!is_needed[i] || !jumps[i])
            continue;
        bool passes = passes_mixes(node, jumps, reached);
        orr_ref args[2];
        for (uint32_t k = 0; passes && k < node->arity; k++)
            args[k] = mixes[orr_ir_position(reached, node->arg[k])];
        mixes[i] = passes ? orr_ir_rebuild(self->ir, node, args) : mix_term(self, mixes[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        values[i] = mixes[orr_ir_position(reached, values[i])];
}

/* Weights. */

typedef struct {
    const orr_ref *rates;
    uint32_t first, count;
} motion;

static orr_ref rate_of_load(void *data, const orr_node *load, G_GNUC_UNUSED const orr_ref *args) {
    const motion *self = data;
    return load->index - self->first < self->count ? self->rates[load->index - self->first] : ORR_NO_REF;
}

/* The weights have adjacent slots. */
static orr_ref weight_in_use(void *data, const orr_node *node, G_GNUC_UNUSED const orr_ref *args) {
    const orr_surfaces *self = data;
    uint32_t place = node->index - orr_ir_node(self->ir, self->all.at->weight)->index;
    return node->op == ORR_OP_LOAD && place < self->all.length ? self->all.at[place].in_use : ORR_NO_REF;
}

static void use_weights(const orr_surfaces *self, orr_ref *values, uint32_t count) {
    orr_ir_import(self->ir, self->ir, values, count, weight_in_use, (void *)self, values);
}

static orr_ref drift_of(orr_ir *ir, const orr_sliding_surface *surface, motion along) {
    orr_ref drift;
    orr_ir_derive(ir, &surface->margin, 1, rate_of_load, &along, &drift);
    return drift;
}

/* The weight of one that does not push is not in use, and rests half-way. */
static orr_ref error_of(orr_ir *ir, const orr_sliding_surface *surface, orr_ref drift, double approach) {
    orr_ref zero = orr_ir_constant(ir, 0), gain = orr_ir_partial(ir, drift, surface->weight);
    if (approach)
        drift = orr_ir_add(ir, drift, orr_ir_div(ir, surface->margin, orr_ir_constant(ir, approach)));
    orr_ref wanted = orr_ir_sub(ir, surface->weight, orr_ir_div(ir, drift, gain));
    wanted =
        orr_ir_binary(ir, ORR_OP_MIN, orr_ir_binary(ir, ORR_OP_MAX, wanted, zero), orr_ir_constant(ir, 1));
    wanted = orr_ir_select(ir, orr_ir_binary(ir, ORR_OP_LT, gain, zero), wanted, orr_ir_constant(ir, 0.5));
    return orr_ir_sub(ir, wanted, surface->weight);
}

/* Whether a surface pushes is judged with all other comparisons as they are written. */
void orr_surfaces_close(orr_surfaces *self, orr_ref *rates, uint32_t first, uint32_t count, double approach) {
    orr_ir *ir = self->ir;
    if (!self->all.length)
        return;
    g_autofree orr_ref *gains = g_new(orr_ref, self->all.length);
    mix(self, rates, count);
    ORR_EACH(surface, &self->all) {
        surface->in_use = orr_ir_as_real(ir, surface->comparison);
        gains[surface - self->all.at] =
            orr_ir_partial(ir, drift_of(ir, surface, (motion){rates, first, count}), surface->weight);
    }
    use_weights(self, gains, self->all.length);
    ORR_EACH(surface, &self->all) {
        orr_ref pushes = orr_ir_binary(ir, ORR_OP_LT, gains[surface - self->all.at], orr_ir_constant(ir, 0));
        surface->in_use = orr_ir_select(ir, pushes, surface->weight, surface->in_use);
    }
    use_weights(self, rates, count);
    ORR_EACH(surface, &self->all)
        surface->error =
            error_of(ir, surface, drift_of(ir, surface, (motion){rates, first, count}), approach);
}

orr_ref orr_surfaces_blend(const orr_surfaces *self, orr_ref value) {
    if (self->all.length) {
        mix(self, &value, 1);
        use_weights(self, &value, 1);
    }
    return value;
}

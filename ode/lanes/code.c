/* Rewrites a model's right-hand sides as programs over the rows of lanes, and lists all that a kernel is to
 * hold. */
#include "core/engine/module.h"
#include "ode/lanes/layout.h"

static const double seconds_per_instruction = 1e-9;
/* In instructions. Reviews come often at first, since what follows the last of a short run is not counted. */
enum { FIRST_REVIEW = 1 << 10, LATEST_REVIEW = 1 << 17 };

typedef struct {
    const orr_rhs_set *rhs_set;
    const orr_rhs *rhs;
    orr_ir *ir;
    bool *moves; /* by load */
} rewriter;

static uint32_t own_count(const orr_rhs *rhs) {
    return rhs->is_test ? 0 : rhs->shape.states;
}

static uint32_t value_count(const orr_rhs *rhs) {
    return own_count(rhs) + rhs->reads.length + rhs->locals.length + rhs->own.length + rhs->switches.length;
}

static orr_ref load(const rewriter *self, uint32_t index) {
    return orr_ir_load(self->ir, 0, index);
}

static orr_ref load_from_rows(void *data, const orr_node *node, G_GNUC_UNUSED const orr_ref *args) {
    const rewriter *self = data;
    if (node->op != ORR_OP_LOAD)
        return ORR_NO_REF;
    if (node->space == ORR_SPACE_CLOCK)
        return node->index == ORR_CLOCK_TIME ? load(self, ORR_LOAD_TIME) : orr_ir_constant(self->ir, 0);
    uint32_t index =
        ORR_LOAD_VALUES + 2 * (node->index + (node->space == ORR_SPACE_OWN ? 0 : own_count(self->rhs)));
    self->moves[index] = orr_rhs_is_variable(self->rhs_set, self->rhs, node);
    return load(self, index);
}

static orr_ref radius_of(void *data, const orr_node *node, G_GNUC_UNUSED const orr_ref *args) {
    const rewriter *self = data;
    return self->moves[node->index] ? load(self, node->index + 1) : ORR_NO_REF;
}

/* Work that feeds shares an island with others, so it must give 0 in the lanes where it is not active. */
static orr_program *make_rates(const rewriter *self, orr_ref *outputs) {
    const orr_rates_type *shape = &self->rhs->shape;
    for (uint32_t i = 0; i < shape->states + shape->feeds; i++) {
        outputs[i] = orr_ir_as_real(self->ir, outputs[i]);
        if (shape->feeds) {
            orr_ref active =
                orr_ir_binary(self->ir, ORR_OP_LT, orr_ir_constant(self->ir, 0), load(self, ORR_LOAD_HELD));
            outputs[i] = orr_ir_select(self->ir, active, outputs[i], orr_ir_constant(self->ir, 0));
        }
        if (i >= shape->states)
            outputs[i] = orr_ir_add(
                self->ir, load(self, ORR_LOAD_VALUES + 2 * value_count(self->rhs) + i - shape->states),
                outputs[i]);
    }
    return orr_program_new(self->ir, outputs, shape->states + shape->feeds);
}

static orr_ref widest_sweep(rewriter *self, orr_ref *phases, uint32_t count) {
    orr_ir_spread(self->ir, phases, count, radius_of, self, phases);
    for (uint32_t i = 1; i < count; i++)
        *phases = orr_ir_binary(self->ir, ORR_OP_MAX, *phases, phases[i]);
    return *phases;
}

/* The spread of a comparison is a bool that was made a number, and need not be compared again. */
static orr_ref is_zero(orr_ir *ir, orr_ref spread) {
    orr_ref zero = orr_ir_constant(ir, 0), one = orr_ir_constant(ir, 1);
    const orr_node *node = orr_ir_node(ir, spread);
    if (node->op == ORR_OP_SELECT && node->arg[1] == one && node->arg[2] == zero)
        return orr_ir_unary(ir, ORR_OP_NOT, node->arg[0]);
    return orr_ir_binary(ir, ORR_OP_EQ, spread, zero);
}

static orr_ref keeps_value(rewriter *self, orr_ref test) {
    orr_ref spread;
    orr_ir_spread(self->ir, &test, 1, radius_of, self, &spread);
    orr_ref sure = is_zero(self->ir, spread);
    orr_ref same = orr_ir_binary(self->ir, ORR_OP_EQ, test, load(self, ORR_LOAD_HELD));
    return orr_ir_as_real(self->ir, orr_ir_binary(self->ir, ORR_OP_AND, sure, same));
}

static bool feeds_twice(const orr_rhs *rhs) {
    ORR_EACH(cell, &rhs->feeds)
        for (const uint32_t *other = rhs->feeds.at; other < cell; other++)
            if (*other == *cell)
                return true;
    return false;
}

static orr_lane_rhs rewrite(const orr_rhs_set *rhs_set, const orr_rhs *rhs) {
    g_autoptr(orr_ir) ir = orr_ir_new_for_lanes();
    g_autofree bool *moves = g_new0(bool, ORR_LOAD_VALUES + 2 * value_count(rhs));
    rewriter self = {rhs_set, rhs, ir, moves};
    uint32_t outputs = rhs->value->outputs, phases = rhs->sweeps ? rhs->phases->outputs : 0;
    g_autofree orr_ref *refs = g_new(orr_ref, outputs + phases);
    moves[ORR_LOAD_TIME] = true;
    orr_ir_import(ir, rhs_set->ir, rhs->outputs, outputs + phases, load_from_rows, &self, refs);
    orr_ref check = rhs->is_test ? keeps_value(&self, *refs)
                    : phases     ? widest_sweep(&self, refs + outputs, phases)
                                 : ORR_NO_REF;
    orr_lane_rhs made = {rhs->is_test ? NULL : make_rates(&self, refs),
                         check == ORR_NO_REF ? NULL : orr_program_new(ir, &check, 1),
                         g_new0(bool, value_count(rhs) + 1), !rhs->for_ramps && !feeds_twice(rhs)};
    g_autoptr(GArray) loads = orr_ir_find(ir, &check, 1, ORR_OP_LOAD);
    for (uint32_t i = 0; i < loads->len; i++) {
        uint32_t index = orr_ir_node(ir, g_array_index(loads, orr_ref, i))->index;
        if (index >= ORR_LOAD_VALUES)
            made.checks[(index - ORR_LOAD_VALUES) / 2] = true;
    }
    return made;
}

orr_rhs_code *orr_rhs_code_new(const orr_rhs_set *rhs_set, uint32_t declared, bool for_lanes) {
    orr_rhs_code *code = g_new(orr_rhs_code, 1);
    *code = (orr_rhs_code){declared, rhs_set->rhs_list.length,
                           .rhs_list = for_lanes ? g_new(orr_lane_rhs, rhs_set->rhs_list.length + 1) : NULL};
    orr_programs values = {0}, partials = {0};
    uint32_t rates = 0;
    pthread_mutex_init(&code->lock, NULL);
    for (uint32_t i = 0; i < rhs_set->rhs_list.length; i++) {
        const orr_rhs *rhs = rhs_set->rhs_list.at[i];
        *orr_array_push(&values) = rhs->is_test ? NULL : rhs->value;
        *orr_array_push(&partials) = rhs->partials;
        rates += !rhs->is_test;
        if (for_lanes)
            code->rhs_list[i] = rewrite(rhs_set, rhs);
    }
    code->has_work = rates > declared;
    code->programs[ORR_ENTRY_RATES] = orr_program_set_new(values);
    code->programs[ORR_ENTRY_PARTIALS] = orr_program_set_new(partials);
    return code;
}

void orr_rhs_code_free(orr_rhs_code *code) {
    if (!code)
        return;
    for (unsigned entry = 0; entry < ORR_RHS_ENTRIES; entry++)
        orr_program_set_free(code->programs[entry]);
    ORR_EACH(kernel, &code->kernels)
        g_clear_pointer(&kernel->module, orr_module_free);
    g_free(code->kernels.at);
    pthread_mutex_destroy(&code->lock);
    for (uint32_t i = 0; code->rhs_list && i < code->rhs_count; i++) {
        orr_program_free(code->rhs_list[i].rates);
        orr_program_free(code->rhs_list[i].check);
        g_free(code->rhs_list[i].checks);
    }
    g_free(code->rhs_list);
    g_free(code);
}

bool orr_rhs_code_suits_lanes(const orr_rhs_code *code) {
    return code->rhs_list;
}

void orr_rhs_code_review(orr_rhs_code *code, unsigned entry, const orr_engine_options *options,
                         orr_rhs_kernel *kernel) {
    bool final = false;
    double seconds = (double)kernel->interpreted * seconds_per_instruction;
    const orr_compiled *compiled = orr_program_set_review(code->programs[entry], seconds, options, &final);
    *kernel = (orr_rhs_kernel){
        compiled, 0, final ? UINT64_MAX : MIN(2 * kernel->interpreted + FIRST_REVIEW, LATEST_REVIEW)};
}

#include "core/operators/builder.h"

#include "core/expr/parse.h"

static orr_ref resolve(void *data, const char *name) {
    /* References are stored one up, so that a missing name gives ORR_NO_REF. */
    return GPOINTER_TO_UINT(g_hash_table_lookup(data, name)) - 1;
}

GHashTable *orr_formula_trees_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)orr_expr_free);
}

orr_ref orr_formula_of(orr_builder *b, const char *formula) {
    orr_ref value = orr_bound(b, formula);
    if (value != ORR_NO_REF)
        return value;
    orr_expr_scope scope = {b->ir, b->names, resolve};
    orr_expr *tree = g_hash_table_lookup(b->trees, formula);
    if (!tree) {
        char *text = g_strdup(formula);
        g_hash_table_insert(b->trees, text, tree = orr_expr_read(&scope, text, ORR_NOWHERE));
    }
    g_autoptr(GError) error = NULL;
    value = orr_expr_translate(tree, &scope, NULL, &error);
    g_assert_no_error(error);
    return value;
}

orr_ref orr_bind(orr_builder *b, const char *name, orr_ref value) {
    g_hash_table_insert(b->names, g_strdup(name), GUINT_TO_POINTER(value + 1));
    return value;
}

orr_ref orr_bound(const orr_builder *b, const char *name) {
    return resolve(b->names, name);
}

static const char *full_name(orr_builder *b, const char *name) {
    return orr_keep_alive(b->graph->owned, g_strconcat(b->block->name, ".", name, NULL));
}

static orr_ref imported(orr_builder *b, orr_ref value) {
    orr_ir_import(b->ir, b->diagram->ir, &value, 1, NULL, NULL, &value);
    return orr_ir_as_real(b->ir, value);
}

/* Parameters and ports. */

static orr_ref setting_value(orr_builder *b, uint32_t index) {
    const orr_setting *setting = &b->diagram->settings.at[index];
    if (setting->key->shape & ORR_KEY_FIXED || setting->key->choices)
        return orr_ir_constant(b->ir, setting->value.constant);
    if (setting->value.kind != ORR_VALUE_LIVE)
        return orr_ir_load(b->ir, ORR_PLANT_PARAMETER, index);
    orr_ref value = imported(b, setting->value.live);
    double least = b->graph->parameters.at[index].lo;
    return least < 0 ? value : orr_ir_binary(b->ir, ORR_OP_MAX, value, orr_ir_constant(b->ir, least));
}

static bool freeze(orr_builder *b, uint32_t index) {
    const orr_setting *setting = &b->diagram->settings.at[index];
    if (setting->value.kind != ORR_VALUE_CONSTANT || setting->will_be_set)
        return false;
    orr_graph_parameter *parameter = &b->graph->parameters.at[index];
    if (!parameter->frozen)
        parameter->frozen = orr_keep_alive(
            b->graph->owned,
            g_strdup_printf("its value is built in; give the operator `settable: [%s]`", setting->key->name));
    return true;
}

orr_ref orr_build_item(orr_builder *b, orr_span list, uint32_t i) {
    uint32_t index = list.first + i;
    return freeze(b, index) ? orr_ir_constant(b->ir, b->diagram->settings.at[index].value.constant)
                            : setting_value(b, index);
}

bool orr_build_in(orr_builder *b, const char *key) {
    return orr_ir_is_constant(b->ir, orr_bind(b, key, orr_build_item(b, orr_build_list(b, key), 0)), NULL);
}

bool orr_build_will_be_set(const orr_builder *b, const char *key) {
    return b->diagram->settings.at[orr_build_list(b, key).first].will_be_set;
}

orr_graph_parameter *orr_build_parameter(orr_builder *b, const char *key) {
    return &b->graph->parameters.at[orr_build_list(b, key).first];
}

orr_ref orr_build_wire(orr_builder *b, uint32_t i) {
    return imported(b, b->diagram->wires.at[b->block->wires.first + i].value);
}

void orr_build_block(orr_builder *b) {
    const orr_block *block = b->block;
    b->names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    orr_bind(b, "h", orr_ir_constant(b->ir, b->h));
    orr_bind(b, "nan", orr_ir_constant(b->ir, NAN));
    for (uint32_t i = block->settings.first; i < block->settings.first + block->settings.count; i++)
        if (!(b->diagram->settings.at[i].key->shape & ORR_SHAPE_LIST))
            orr_bind(b, b->diagram->settings.at[i].key->name, setting_value(b, i));
    for (uint32_t i = 0; i < block->wires.count; i++)
        orr_bind(b, b->diagram->wires.at[block->wires.first + i].name, orr_build_wire(b, i));
    block->type.build(b);
    g_hash_table_unref(b->names);
}

/* States and noise. */

orr_ref orr_build_state(orr_builder *b, const char *name, const char *initial) {
    orr_ref state = orr_ir_load(b->ir, ORR_PLANT_STATE, b->graph->states.length);
    orr_ref value = orr_ir_as_real(b->ir, orr_formula_of(b, initial));
    *orr_array_push(&b->graph->states) = (orr_graph_state){full_name(b, name), b->owner, value, state};
    return orr_bind(b, name, state);
}

static orr_graph_state *state_of(orr_builder *b, orr_ref state) {
    return &b->graph->states.at[orr_ir_node(b->ir, state)->index];
}

void orr_build_next(orr_builder *b, orr_ref state, orr_ref value) {
    orr_ref size = orr_ir_unary(b->ir, ORR_OP_ABS, value);
    orr_ref is_finite = orr_ir_binary(b->ir, ORR_OP_LT, size, orr_ir_constant(b->ir, INFINITY));
    state_of(b, state)->next = orr_ir_select(b->ir, is_finite, value, state);
}

void orr_build_scatter(orr_builder *b, orr_ref state, orr_ref value) {
    state_of(b, state)->scatters = true;
    state_of(b, state)->scatter = value;
}

orr_ref orr_build_noise(orr_builder *b, const char *name, bool at_start) {
    if (b->settling)
        return orr_bind(b, name, orr_ir_constant(b->ir, 0));
    *orr_array_push(&b->graph->noises) = (orr_graph_noise){full_name(b, name), b->owner, at_start};
    return orr_bind(b, name, orr_ir_load(b->ir, ORR_PLANT_NOISE, b->graph->noises.length - 1));
}

/* Steps. */

static orr_graph_step *add_step(orr_builder *b, orr_graph_step step) {
    orr_graph_step *added = orr_array_push(&b->graph->steps);
    *added = step;
    return added;
}

static uint32_t hidden_signals(orr_builder *b, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        *orr_array_push(&b->graph->signals) = (orr_graph_signal){full_name(b, "work"), b->owner, true, true};
    return b->graph->signals.length - count;
}

orr_graph_step *orr_build_output(orr_builder *b, uint32_t output, orr_ref value) {
    return add_step(b, (orr_graph_step){ORR_STEP_VALUE, b->owner, b->block->signals.first + output,
                                        .value = orr_ir_as_real(b->ir, value)});
}

uint32_t orr_build_line(orr_builder *b, const char *push, const char *initial, const char *length) {
    *orr_array_push(&b->graph->lines) =
        (orr_graph_line){full_name(b, "line"), b->owner, orr_formula_of(b, initial), orr_formula_of(b, push),
                         orr_formula_of(b, length)};
    return b->graph->lines.length - 1;
}

orr_ref orr_build_tap(orr_builder *b, uint32_t line, const char *age) {
    uint32_t signal = hidden_signals(b, 1);
    add_step(b, (orr_graph_step){ORR_STEP_TAP, b->owner, signal, line, orr_formula_of(b, age)});
    return orr_ir_load(b->ir, ORR_PLANT_SIGNAL, signal);
}

uint32_t orr_build_call(orr_builder *b, orr_graph_call call) {
    call.name = full_name(b, call.name);
    call.arguments =
        orr_keep_alive(b->graph->owned, g_memdup2(call.arguments, call.argument_count * sizeof(orr_ref)));
    *orr_array_push(&b->graph->calls) = call;
    uint32_t first = hidden_signals(b, call.result_count);
    add_step(b, (orr_graph_step){ORR_STEP_CALL, b->owner, first, b->graph->calls.length - 1,
                                 orr_ir_constant(b->ir, 0)});
    return first;
}

void orr_build_fault(orr_builder *b, const char *formula, const char *meaning) {
    if (b->settling)
        *orr_array_push(&b->graph->faults) =
            (orr_graph_fault){b->owner, orr_ir_as_real(b->ir, orr_formula_of(b, formula)), meaning};
}

/* The first pass over an operator's description: its type, and the names that it brings. */
#include "core/operators/block.h"

#include <orrery/describe.h>
#include <pthread.h>

static const orr_block_type *const families[] = {orr_source_types, orr_dynamic_types, orr_linear_types,
                                                 orr_algebraic_types, orr_control_types};

static GArray *catalogue; /* of orr_key; written once */

static void list_types(void) {
    catalogue = g_array_new(true, true, sizeof(orr_key));
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        for (const orr_block_type *type = families[i]; type->name; type++)
            g_array_append_val(catalogue,
                               ((orr_key){type->name, ORR_SHAPE_MAP, type->summary, .keys = type->keys}));
}

const orr_key *orr_operator_keys(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_types);
    return &g_array_index(catalogue, orr_key, 0);
}

orr_diagram *orr_diagram_new(double dt) {
    orr_diagram *diagram = g_new(orr_diagram, 1);
    *diagram = (orr_diagram){dt, orr_ir_new(), .owned = g_ptr_array_new_with_free_func(g_free)};
    return diagram;
}

void orr_diagram_free(orr_diagram *diagram) {
    if (!diagram)
        return;
    ORR_EACH(block, &diagram->blocks) {
        g_clear_pointer(&block->table, orr_table_free);
    }
    g_free(diagram->blocks.at);
    g_free(diagram->signals.at);
    g_free(diagram->settings.at);
    g_free(diagram->wires.at);
    g_free(diagram->renewals.at);
    g_ptr_array_unref(diagram->owned);
    orr_ir_free(diagram->ir);
    g_free(diagram);
}

orr_ir *orr_diagram_ir(orr_diagram *diagram) {
    return diagram->ir;
}

const char *orr_diagram_signal_name(const orr_diagram *diagram, uint32_t signal) {
    return diagram->signals.at[signal];
}

const char *orr_diagram_parameter_name(const orr_diagram *diagram, uint32_t parameter) {
    return diagram->settings.at[parameter].name;
}

void orr_diagram_will_set(orr_diagram *diagram, uint32_t parameter) {
    diagram->settings.at[parameter].will_be_set = true;
}

const orr_key *orr_block_key(const orr_block *block, unsigned shape) {
    for (const orr_key *key = block->type.keys; key && key->name; key++)
        if (key->shape & shape)
            return key;
    return NULL;
}

orr_span orr_block_settings(const orr_diagram *diagram, const orr_block *block, const char *key) {
    orr_span found = {0};
    for (uint32_t i = block->settings.first; i < block->settings.first + block->settings.count; i++)
        if (g_str_equal(diagram->settings.at[i].key->name, key) && found.count++ == 0)
            found.first = i;
    return found;
}

double orr_block_constant(const orr_diagram *diagram, const orr_block *block, const char *key) {
    orr_span span = orr_block_settings(diagram, block, key);
    const orr_value *value = span.count ? &diagram->settings.at[span.first].value : NULL;
    return value && value->kind == ORR_VALUE_CONSTANT ? value->constant : NAN;
}

bool orr_block_error(const orr_block *block, const char *key, GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const orr_spec *written = key ? orr_spec_get(block->spec, key) : NULL;
    return orr_error_add(error, ORR_ERROR_SCENARIO, written ? orr_spec_place(written) : block->place,
                         "operator '%s': %s", block->name, text);
}

static void find_type(orr_diagram *diagram, orr_block *block, GError **error) {
    const orr_spec *op = orr_spec_get(block->spec, "op");
    const char *name = orr_spec_text(op);
    name = name ? name : "";
    block->code = orr_spec_code(op, ORR_CODE_OPERATOR);
    if (block->code) {
        if (block->code->output && (block->code->update || !block->code->states))
            block->type = orr_custom_block_type(block->code, diagram->owned);
        else
            orr_block_error(block, "op", error, "its type needs `output`, and `update` if it has states");
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        for (const orr_block_type *type = families[i]; type->name; type++)
            if (g_str_equal(type->name, name)) {
                block->type = *type;
                return;
            }
    orr_nearest nearest = {name};
    for (const orr_key *key = orr_operator_keys(); key->name; key++)
        orr_nearest_offer(&nearest, key->name);
    g_autofree char *hint = orr_nearest_hint(&nearest);
    orr_block_error(block, "op", error, "unknown op '%s'%s", name,
                    *hint ? hint : "; `orrery describe operators` lists them");
}

static void add_signal(orr_diagram *diagram, orr_block *block, const char *output) {
    *orr_array_push(&diagram->signals) =
        output ? orr_keep_alive(diagram->owned, g_strconcat(block->name, ".", output, NULL)) : block->name;
    block->signals.count++;
}

static void declare_signals(orr_diagram *diagram, orr_block *block) {
    block->signals.first = diagram->signals.length;
    add_signal(diagram, block, NULL);
    for (const char *const *name = block->code ? block->code->more_outputs : NULL; name && *name; name++)
        add_signal(diagram, block, *name);
    const orr_key *outputs = orr_block_key(block, ORR_KEY_OUTPUTS);
    size_t rows = outputs ? orr_spec_length(orr_spec_get(block->spec, outputs->name)) : 0;
    for (size_t row = 1; row < rows; row++) {
        g_autofree char *name = g_strdup_printf("y%zu", row);
        add_signal(diagram, block, name);
    }
}

/* Takes `name`. Descends through `levels` of lists; read.c reports any other shape. */
static void add_settings(orr_diagram *diagram, orr_block *block, const orr_key *key, const orr_spec *text,
                         char *name, int levels) {
    orr_keep_alive(diagram->owned, name);
    if (levels == 0) {
        *orr_array_push(&diagram->settings) = (orr_setting){name, key, text, diagram->blocks.length - 1};
        block->settings.count++;
        return;
    }
    size_t i = 0;
    ORR_SPEC_EACH(item, text)
        add_settings(diagram, block, key, item, g_strdup_printf("%s[%zu]", name, i++), levels - 1);
}

static void declare_settings(orr_diagram *diagram, orr_block *block) {
    block->settings.first = diagram->settings.length;
    for (const orr_key *key = block->type.keys; key && key->name; key++) {
        const orr_spec *text = orr_spec_get(block->spec, key->name);
        int levels = !!(key->shape & ORR_SHAPE_LIST) + !!(key->shape & ORR_KEY_ROWS);
        if (!(key->shape & ORR_SHAPE_MAP) && (text || key->fallback))
            add_settings(diagram, block, key, text, g_strconcat(block->name, ".", key->name, NULL), levels);
    }
}

orr_declared orr_diagram_declare(orr_diagram *diagram, const char *name, const orr_spec *spec, double dt,
                                 GError **error) {
    orr_block *block = orr_array_push(&diagram->blocks);
    *block = (orr_block){.name = orr_keep_alive(diagram->owned, g_strdup(name)),
                         .spec = spec,
                         .place = orr_spec_place(spec),
                         .dt = dt};
    find_type(diagram, block, error);
    declare_signals(diagram, block);
    declare_settings(diagram, block);
    const orr_key *target = orr_block_key(block, ORR_KEY_TARGET);
    return (orr_declared){diagram->blocks.length - 1, block->signals, block->settings,
                          target ? (int64_t)orr_block_settings(diagram, block, target->name).first : -1};
}

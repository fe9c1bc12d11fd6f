#include "environments/model/plant_part.h"

#include "environments/model/expression.h"

static void part_free(void *data) {
    orr_plant_part *part = data;
    g_clear_pointer(&part->plan, orr_plan_free);
    g_clear_pointer(&part->graph, orr_graph_free);
    orr_diagram_free(part->diagram);
    g_hash_table_unref(part->input_of_cell);
    ORR_EACH(each, &part->operators)
        g_free(each->reads.at);
    g_free(part->operators.at);
    g_free(part->settings.at);
    g_free(part->exposed.at);
    g_free(part->input_cells.at);
    g_free(part->signal_cells.at);
    g_free(part->run_settings.at);
    g_free(part);
}

static orr_plant_part *part_of(orr_model *model) {
    if (!model->plant) {
        model->plant = orr_model_own(model, g_new0(orr_plant_part, 1), part_free);
        model->plant->diagram = orr_diagram_new(model->facts.dt);
        model->plant->input_of_cell = g_hash_table_new(NULL, NULL);
    }
    return model->plant;
}

static orr_symbol *declare_member(orr_compiler *compiler, const orr_plant_operator *owner,
                                  const char *full_name, orr_symbol_kind kind, uint32_t index) {
    const char *name = orr_short_name(compiler->model, owner->scope, full_name);
    orr_symbol *symbol = orr_declare(compiler, owner->scope, name, kind, owner->spec);
    if (symbol)
        symbol->index = index;
    return symbol;
}

static void declare_operator(orr_compiler *compiler, uint32_t scope, const orr_spec *spec) {
    const char *id = orr_spec_text(orr_spec_get(spec, "id"));
    if (!id)
        return;
    orr_plant_part *part = part_of(compiler->model);
    const char *name = orr_full_name(compiler, scope, id);
    orr_declared made =
        orr_diagram_declare(part->diagram, name, spec, compiler->model->scopes.at[scope].dt, compiler->error);
    orr_plant_operator *owner = orr_array_push(&part->operators);
    *owner = (orr_plant_operator){scope, spec};
    orr_array_resize(&part->signal_cells, made.signals.first + made.signals.count);
    orr_array_resize(&part->settings, made.parameters.first + made.parameters.count);
    orr_symbol *output = NULL;
    for (uint32_t i = made.signals.first; i < part->signal_cells.length; i++) {
        orr_symbol *signal =
            declare_member(compiler, owner, orr_diagram_signal_name(part->diagram, i), ORR_SYMBOL_SIGNAL, i);
        if (!signal)
            return;
        part->signal_cells.at[i] = orr_cell_new(orr_compiler_env(compiler, scope),
                                                orr_symbol_short_name(compiler->model, signal), 0);
        orr_symbol_bind(compiler, signal, part->signal_cells.at[i]);
        output = output ? output : signal;
    }
    for (uint32_t i = made.parameters.first; i < part->settings.length; i++) {
        /* A name that the scenario gives to something else hides the parameter. */
        const char *setting = orr_diagram_parameter_name(part->diagram, i);
        if (!orr_model_symbol_named(compiler->model, setting))
            part->settings.at[i].symbol = declare_member(compiler, owner, setting, ORR_SYMBOL_SETTING, i);
    }
    if (output && made.target >= 0)
        output->setting = part->settings.at[made.target].symbol;
}

void orr_plant_declare(orr_compiler *compiler, uint32_t scope) {
    ORR_SPEC_EACH(spec, orr_scope_key(compiler->model, scope, "operators")) {
        declare_operator(compiler, scope, spec);
        orr_compiler_collect(compiler, spec);
    }
}

void orr_plant_will_set(orr_compiler *compiler, const orr_symbol *setting, orr_place place) {
    orr_plant_part *part = compiler->model->plant;
    orr_diagram_will_set(part->diagram, setting->index);
    part->settings.at[setting->index].set = true;
    part->settings.at[setting->index].set_at = place;
}

void orr_plant_expose(orr_compiler *compiler, orr_symbol *setting) {
    orr_symbol_bind(compiler, setting,
                    orr_cell_new(orr_compiler_env(compiler, setting->scope),
                                 orr_symbol_short_name(compiler->model, setting), 0));
    *orr_array_push(&compiler->model->plant->exposed) = setting;
}

typedef struct {
    orr_compiler *compiler;
    orr_plant_operator *owner;
} operator_reader;

static uint32_t input_for(orr_plant_part *part, uint32_t cell) {
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(part->input_of_cell, GUINT_TO_POINTER(cell)));
    if (!number) {
        *orr_array_push(&part->input_cells) = cell;
        number = part->input_cells.length;
        g_hash_table_insert(part->input_of_cell, GUINT_TO_POINTER(cell), GUINT_TO_POINTER(number));
    }
    return number - 1;
}

static orr_ref load_in_plant(void *data, const orr_node *node, G_GNUC_UNUSED const orr_ref *args) {
    const operator_reader *self = data;
    orr_plant_part *part = self->compiler->model->plant;
    orr_ir *ir = orr_diagram_ir(part->diagram);
    if (node->op != ORR_OP_LOAD)
        return ORR_NO_REF;
    const orr_symbol *symbol = orr_loaded_symbol(self->compiler->model, node);
    if (!symbol)
        return orr_ir_load(ir, ORR_PLANT_TIME, 0);
    if (symbol->kind == ORR_SYMBOL_SIGNAL || symbol->kind == ORR_SYMBOL_SETTING)
        return orr_ir_load(ir, symbol->kind == ORR_SYMBOL_SIGNAL ? ORR_PLANT_SIGNAL : ORR_PLANT_PARAMETER,
                           symbol->index);
    self->owner->samples |= symbol->kind == ORR_SYMBOL_CONTINUOUS;
    return orr_ir_load(ir, ORR_PLANT_INPUT, input_for(part, symbol->cell));
}

static bool is_fixed(const orr_model *model, orr_ref value) {
    g_autoptr(GArray) loads = orr_ir_find(model->ir, &value, 1, ORR_OP_LOAD);
    for (unsigned i = 0; i < loads->len; i++) {
        const orr_symbol *symbol =
            orr_loaded_symbol(model, orr_ir_node(model->ir, g_array_index(loads, orr_ref, i)));
        if (!symbol || symbol->kind != ORR_SYMBOL_PARAMETER)
            return false;
    }
    return true;
}

static bool read_live(operator_reader *self, orr_ref ref, const orr_spec *text, orr_value *value) {
    const orr_model *model = self->compiler->model;
    g_autoptr(GArray) draws = orr_ir_find(model->ir, &ref, 1, ORR_OP_DRAW);
    if (draws->len)
        return orr_reject(self->compiler, text,
                          "nothing can be drawn here: draw it once a run under 'parameters', or on every "
                          "step with a white_noise operator");
    orr_ir_import(orr_diagram_ir(model->plant->diagram), model->ir, &ref, 1, load_in_plant, self,
                  &value->live);
    return true;
}

static bool read_value(void *context, const orr_spec *text, int64_t parameter, orr_value *value,
                       G_GNUC_UNUSED GError **error) {
    operator_reader *self = context;
    orr_model *model = self->compiler->model;
    orr_plant_part *part = model->plant;
    const char *site = parameter < 0
                           ? "port"
                           : orr_short_name(model, self->owner->scope,
                                            orr_diagram_parameter_name(part->diagram, (uint32_t)parameter));
    orr_ref ref = orr_compile(self->compiler, &(orr_context){self->owner->scope, .site = site}, text);
    if (ref == ORR_NO_REF)
        return false;
    if (orr_ir_is_constant(model->ir, ref, &value->constant)) {
        value->kind = ORR_VALUE_CONSTANT;
        return true;
    }
    value->kind = ORR_VALUE_LIVE;
    if (parameter == ORR_FOR_CONSTANT)
        return true;
    *orr_array_push(&self->owner->reads) = ref;
    if (parameter == ORR_FOR_PORT)
        return read_live(self, ref, text, value);
    if (!is_fixed(model, ref)) {
        part->settings.at[parameter].live = true;
        return read_live(self, ref, text, value);
    }
    value->kind = ORR_VALUE_PER_RUN;
    part->settings.at[parameter].per_run = true;
    const orr_formula *formula = orr_formula_new(self->compiler, ref, orr_spec_place(text));
    *orr_array_push(&part->run_settings) = (orr_run_setting){(uint32_t)parameter, formula};
    return true;
}

void orr_plant_wire(orr_compiler *compiler) {
    orr_plant_part *part = compiler->model->plant;
    for (uint32_t i = 0; part && i < part->operators.length; i++)
        orr_diagram_read(part->diagram, i, read_value, &(operator_reader){compiler, &part->operators.at[i]},
                         compiler->error);
}

void orr_plant_renew(orr_compiler *compiler, const orr_ref *loads, orr_graph_call call) {
    const orr_model *model = compiler->model;
    orr_plant_part *part = model->plant;
    g_autofree uint32_t *inputs = g_new(uint32_t, call.result_count);
    g_autofree orr_ref *arguments = g_new(orr_ref, call.argument_count);
    for (uint32_t i = 0; i < call.result_count; i++)
        inputs[i] = input_for(part, orr_ir_node(model->ir, loads[i])->index);
    /* The call runs on the turns of its readers, which sample already. */
    orr_plant_operator nobody = {0};
    orr_ir_import(orr_diagram_ir(part->diagram), model->ir, call.arguments, call.argument_count,
                  load_in_plant, &(operator_reader){compiler, &nobody}, arguments);
    call.arguments = arguments;
    orr_diagram_renew(part->diagram, (orr_renewal){call, inputs});
}

static void check_setting(orr_compiler *compiler, const orr_plant_setting *setting,
                          const orr_graph_parameter *parameter) {
    if (setting->set && parameter->frozen)
        orr_error_add(compiler->error, ORR_ERROR_SCENARIO, setting->set_at,
                      "'%s' cannot be changed during a run: %s", parameter->name, parameter->frozen);
    if (setting->live && setting->symbol && setting->symbol->cell != ORR_NO_INDEX)
        orr_reject(
            compiler, setting->symbol->spec,
            "'%s' follows other values, so it cannot be read; give its expression a name under 'equations'",
            parameter->name);
}

static orr_plan *plan_signals(const orr_model *model) {
    g_autofree orr_signal_role *roles = g_new0(orr_signal_role, model->plant->graph->signals.length);
    ORR_EACH(test, &model->tests)
        ORR_EACH(edge, &test->edges)
            roles[model->by_cell.at[edge->cell]->index] = ORR_SIGNAL_WATCHED;
    ORR_EACH(symbol, &model->symbols)
        if ((*symbol)->kind == ORR_SYMBOL_SIGNAL && (*symbol)->recorded)
            roles[(*symbol)->index] = ORR_SIGNAL_SUMMARISED;
    return orr_plan_new(model->plant->graph, roles);
}

static uint32_t period_of(const orr_graph *graph, uint32_t owner) {
    orr_turn turn = orr_graph_turn(graph, owner);
    return orr_common_period(turn.period, turn.phase);
}

uint32_t orr_signal_period(const orr_model *model, uint32_t cell) {
    const orr_symbol *symbol = model->plant && cell < model->by_cell.length ? model->by_cell.at[cell] : NULL;
    if (!symbol || symbol->kind != ORR_SYMBOL_SIGNAL)
        return 0;
    return period_of(model->plant->graph, model->plant->graph->signals.at[symbol->index].owner);
}

void orr_plant_lower(orr_compiler *compiler) {
    orr_model *model = compiler->model;
    orr_plant_part *part = model->plant;
    orr_lowering how = {.span = model->facts.duration + model->burn_in};
    if (!part || !(part->graph = orr_diagram_lower(part->diagram, how, compiler->error)))
        return;
    for (uint32_t i = 0; i < part->settings.length; i++)
        check_setting(compiler, &part->settings.at[i], &part->graph->parameters.at[i]);
    for (uint32_t i = 0; i < part->operators.length; i++)
        if (part->operators.at[i].samples)
            part->sampling = orr_common_period(period_of(part->graph, i), part->sampling);
    part->plan = plan_signals(model);
}

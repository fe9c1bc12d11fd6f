/* From a model's plant and rates to its equations. */
#include "environments/linear/equations.h"

#include "environments/linear/slides.h"
#include "environments/model/continuous/dynamics.h"
#include "environments/model/plant_part.h"
#include "environments/runtime/continuous/continuous.h"

enum { MOST_LANE_ENTRIES = 1 << 15 }; /* in the factors */

typedef ORR_ARRAY(orr_ref) refs;

typedef struct {
    const orr_model *model;
    const orr_equations_request *request;
    orr_equations *eq;
    const orr_graph *graph;
    orr_ir *ir;
    refs values;                   /* by unknown: its value or its rate, or ORR_NO_REF for C code */
    refs slopes;                   /* those of the continuous variables */
    uint32_t *of_signal, *of_cell; /* the slot of each; for a cell, once it is read */
    bool *is_read;                 /* by parameter, and then by input */
    uint32_t first_line;
    uint32_t first_weight, first_input;
    orr_surfaces surfaces;
    GHashTable *targets; /* 1 + the running graph's state or line, by name */
} builder;

orr_pade_gains orr_pade_stage(uint32_t k) {
    /* In rising powers of s. The denominator is monic. */
    static const double numerator[ORR_DELAY_STAGES] = {332640, -151200, 30240, -3360, 210, -6};
    static const double denominator[ORR_DELAY_STAGES] = {332640, 181440, 45360, 6720, 630, 36};
    double size = k + 1 < ORR_DELAY_STAGES ? denominator[k + 1] - numerator[k + 1] : 1;
    return (orr_pade_gains){(denominator[k] - numerator[k]) / size, numerator[k] / size};
}

/* Loads. */

static orr_ref load(builder *b, uint32_t slot) {
    return orr_ir_load(b->ir, 0, slot);
}

/* The load of the input that stands in for a symbol, or ORR_NO_REF. */
static orr_ref load_stand_in(builder *b, orr_symbol_kind kind, uint32_t index) {
    for (uint32_t i = 0; i < b->request->input_count; i++)
        if (b->request->inputs[i]->kind == kind && b->request->inputs[i]->index == index)
            return load(b, b->first_input + i);
    return ORR_NO_REF;
}

static orr_ref load_parameter(builder *b, uint32_t parameter) {
    orr_ref input = load_stand_in(b, ORR_SYMBOL_SETTING, parameter);
    if (input != ORR_NO_REF)
        return input;
    if (!b->is_read[parameter])
        *orr_array_push(&b->eq->parameters) = (orr_given){b->eq->count + parameter, parameter};
    b->is_read[parameter] = true;
    return load(b, b->eq->count + parameter);
}

static orr_ref load_cell(builder *b, uint32_t cell) {
    const orr_symbol *symbol = cell < b->model->by_cell.length ? b->model->by_cell.at[cell] : NULL;
    if (cell == 0) /* the clock */
        return orr_ir_constant(b->ir, b->request->time);
    if (symbol && symbol->kind == ORR_SYMBOL_SETTING)
        return load_parameter(b, symbol->index);
    if (b->of_cell[cell] == ORR_NO_INDEX && symbol && symbol->kind == ORR_SYMBOL_SIGNAL)
        *orr_array_push(&b->eq->held) =
            (orr_given){b->of_cell[cell] = b->of_signal[symbol->index], symbol->index};
    if (b->of_cell[cell] == ORR_NO_INDEX)
        *orr_array_push(&b->eq->cells) = (orr_given){b->of_cell[cell] = b->eq->slot_count++, cell};
    return load(b, b->of_cell[cell]);
}

static orr_ref load_input(builder *b, uint32_t input) {
    orr_ref ref = load_cell(b, b->model->plant->input_cells.at[input]);
    bool *is_read = &b->is_read[b->graph->parameters.length + input];
    if (!*is_read && !orr_ir_is_constant(b->ir, ref, NULL))
        *orr_array_push(&b->eq->inputs) = (orr_given){orr_ir_node(b->ir, ref)->index, input};
    *is_read = true;
    return ref;
}

static orr_ref import(builder *b, orr_ref ref);

static orr_ref map_plant_load(void *data, const orr_node *node, G_GNUC_UNUSED const orr_ref *args) {
    builder *b = data;
    if (node->op != ORR_OP_LOAD)
        return ORR_NO_REF;
    switch (node->space) {
    case ORR_PLANT_SIGNAL:
        return load(b, b->of_signal[node->index]);
    case ORR_PLANT_STATE:
        return load(b, b->eq->states + node->index);
    case ORR_PLANT_PARAMETER:
        return load_parameter(b, node->index);
    case ORR_PLANT_COEFFICIENT: /* it may depend on an input */
        return b->request->input_count ? import(b, b->graph->coefficients.at[node->index].value)
                                       : load(b, b->eq->first_coefficient + node->index);
    default:
        return load_input(b, node->index);
    }
}

static orr_ref map_model_load(void *data, const orr_node *node, G_GNUC_UNUSED const orr_ref *args) {
    builder *b = data;
    const orr_symbol *symbol = orr_loaded_symbol(b->model, node);
    if (symbol && symbol->kind == ORR_SYMBOL_EQUATION) /* A rate reads no blend. */
        return orr_ir_constant(b->ir, NAN);
    return node->op == ORR_OP_LOAD ? load_cell(b, node->index) : ORR_NO_REF;
}

static orr_ref import(builder *b, orr_ref ref) {
    orr_ir_import(b->ir, b->graph->ir, &ref, 1, map_plant_load, b, &ref);
    return ref;
}

/* Frees the list. */
static orr_program *compile(builder *b, refs outputs) {
    orr_program *program = outputs.length ? orr_program_new(b->ir, outputs.at, outputs.length) : NULL;
    b->eq->registers = MAX(b->eq->registers, program ? program->registers : 0);
    g_free(outputs.at);
    return program;
}

/* Unknowns. */

static void add_place(builder *b, uint32_t column) {
    orr_unknown *unknown = &b->eq->unknowns.at[b->eq->unknowns.length - 1];
    *orr_array_push(&b->eq->jacobian) = (orr_partial){b->eq->unknowns.length - 1, column};
    unknown->row.count++;
}

static orr_unknown *begin_row(builder *b, orr_unknown unknown, orr_ref value) {
    unknown.row.first = b->eq->jacobian.length;
    *orr_array_push(&b->values) = value;
    *orr_array_push(&b->eq->unknowns) = unknown;
    add_place(b, b->eq->unknowns.length - 1);
    b->eq->longest_period = MAX(b->eq->longest_period, unknown.turn.period);
    b->eq->has_c_code |= value == ORR_NO_REF;
    return &b->eq->unknowns.at[b->eq->unknowns.length - 1];
}

/* Completes the latest row, and appends its slopes. */
static void differentiate(builder *b, orr_ref value, refs *slopes) {
    g_autoptr(GArray) loads = orr_ir_find(b->ir, &value, 1, ORR_OP_LOAD);
    g_autofree orr_ref *partials = g_new(orr_ref, loads->len + 1);
    orr_ir_gradient(b->ir, value, partials);
    uint32_t diagonal = slopes->length;
    orr_ref zero = *orr_array_push(slopes) = orr_ir_constant(b->ir, 0);
    for (uint32_t i = 0; i < loads->len; i++) {
        uint32_t column = orr_ir_node(b->ir, g_array_index(loads, orr_ref, i))->index;
        if (column == b->eq->unknowns.length - 1) {
            slopes->at[diagonal] = partials[i];
        } else if (column < b->eq->count && partials[i] != zero) {
            add_place(b, column);
            *orr_array_push(slopes) = partials[i];
        }
    }
}

static void add_expression(builder *b, orr_unknown unknown, orr_ref value) {
    refs outputs = {0};
    *orr_array_push(&outputs) = value;
    orr_unknown *added = begin_row(b, unknown, value);
    differentiate(b, value, &outputs);
    b->eq->widest = MAX(b->eq->widest, outputs.length);
    added->program = compile(b, outputs);
}

static void add_call(builder *b, orr_unknown unknown, const orr_graph_call *call, uint32_t result) {
    refs arguments = {0};
    for (uint32_t i = 0; i < call->argument_count; i++)
        *orr_array_push(&arguments) = import(b, call->arguments[i]);
    unknown.call = call;
    unknown.result = result;
    orr_unknown *added = begin_row(b, unknown, ORR_NO_REF);
    g_autoptr(GArray) loads = orr_ir_find(b->ir, arguments.at, arguments.length, ORR_OP_LOAD);
    for (uint32_t i = 0; i < loads->len; i++)
        if (orr_ir_node(b->ir, g_array_index(loads, orr_ref, i))->index < b->eq->count)
            add_place(b, orr_ir_node(b->ir, g_array_index(loads, orr_ref, i))->index);
    b->eq->widest = MAX(b->eq->widest, call->argument_count + call->result_count);
    added->program = compile(b, arguments);
}

static orr_unknown of_operator(const builder *b, orr_unknown_kind kind, const char *name, uint32_t owner,
                               uint32_t index) {
    const orr_graph_operator *op = &b->graph->operators.at[owner];
    bool is_stored = kind == ORR_UNKNOWN_LINE || kind == ORR_UNKNOWN_STATE;
    uint32_t target = is_stored ? GPOINTER_TO_UINT(g_hash_table_lookup(b->targets, name)) - 1 : ORR_NO_INDEX;
    return (orr_unknown){kind, op->turn, name, op->name, op->place, index, target, ORR_NO_INDEX};
}

static void add_signals(builder *b) {
    uint32_t stages = b->eq->stages;
    ORR_EACH(step, &b->graph->steps)
        for (uint32_t result = 0; result < orr_graph_results(b->graph, step); result++) {
            const orr_graph_signal *signal = &b->graph->signals.at[step->signal + result];
            orr_unknown unknown =
                of_operator(b, ORR_UNKNOWN_SIGNAL, signal->name, step->owner, step->signal + result);
            if (!signal->hidden) {
                unknown.target = unknown.index;
                unknown.cell = b->model->plant->signal_cells.at[unknown.index];
            }
            orr_ref input = load_stand_in(b, ORR_SYMBOL_SIGNAL, unknown.index);
            if (step->kind == ORR_STEP_CALL && input == ORR_NO_REF) {
                add_call(b, unknown, &b->graph->calls.at[step->source], result);
            } else if (step->kind == ORR_STEP_TAP) {
                add_expression(b, of_operator(b, ORR_UNKNOWN_AGE, signal->name, step->owner, step->source),
                               import(b, step->value));
                stages += ORR_DELAY_STAGES;
                add_expression(b, unknown, input == ORR_NO_REF ? load(b, stages - 1) : input);
            } else {
                add_expression(b, unknown, input == ORR_NO_REF ? import(b, step->value) : input);
            }
        }
}

static void add_lines(builder *b) {
    for (uint32_t i = 0; i < b->graph->lines.length; i++) {
        const orr_graph_line *line = &b->graph->lines.at[i];
        import(b, line->initial); /* for what it reads */
        add_expression(b, of_operator(b, ORR_UNKNOWN_LINE, line->name, line->owner, i),
                       import(b, line->push));
    }
    for (uint32_t age = 0; age < b->first_line; age++)
        for (int k = 0; k < ORR_DELAY_STAGES && b->eq->unknowns.at[age].kind == ORR_UNKNOWN_AGE; k++) {
            orr_unknown stage = b->eq->unknowns.at[age];
            uint32_t self = b->eq->unknowns.length, feed = k ? self - 1 : b->first_line + stage.index;
            orr_ref ticks = orr_ir_mul(b->ir, load(b, age),
                                       orr_ir_constant(b->ir, (double)stage.turn.period / ORR_DELAY_STAGES));
            stage.kind = ORR_UNKNOWN_STAGE;
            stage.index = feed;
            stage.row.count = 0;
            add_expression(b, stage,
                           orr_ir_div(b->ir, orr_ir_sub(b->ir, load(b, feed), load(b, self)), ticks));
        }
}

/* `next` less `state`, with the state cancelled by hand, since rounding would hide a small change. */
static orr_ref change_of(orr_ir *ir, orr_ref next, orr_ref state, int depth) {
    const orr_node *node = orr_ir_node(ir, next);
    if (next == state)
        return orr_ir_constant(ir, 0);
    if (node->op == ORR_OP_ADD && (node->arg[0] == state || node->arg[1] == state))
        return node->arg[node->arg[0] == state];
    if (node->op == ORR_OP_SUB && node->arg[0] == state)
        return orr_ir_unary(ir, ORR_OP_NEG, node->arg[1]);
    if (depth == 0 || (node->op != ORR_OP_MIN && node->op != ORR_OP_MAX && node->op != ORR_OP_SELECT))
        return orr_ir_sub(ir, next, state);
    orr_ref args[3] = {node->arg[0]};
    for (uint32_t i = node->op == ORR_OP_SELECT; i < node->arity; i++)
        args[i] = change_of(ir, node->arg[i], state, depth - 1);
    return orr_ir_apply(ir, node->op, args);
}

static bool holds(const builder *b, const char *name, const char *owner) {
    return b->request->holds && b->request->holds(b->model, name, owner);
}

static bool is_kept(const builder *b, const orr_graph_state *state) {
    return holds(b, state->name, b->graph->operators.at[state->owner].name);
}

static void add_states(builder *b) {
    enum { DEEPEST_CHOICE = 5 }; /* as deep as any operator nests them */
    for (uint32_t i = 0; i < b->graph->states.length; i++) {
        orr_graph_state *state = &b->graph->states.at[i];
        if (is_kept(b, state))
            state->next = orr_ir_load(b->graph->ir, ORR_PLANT_STATE, i);
        orr_unknown unknown = of_operator(b, ORR_UNKNOWN_STATE, state->name, state->owner, i);
        if (unknown.target == ORR_NO_INDEX)
            import(b, state->initial); /* for what it reads */
        orr_ref change = change_of(b->ir, import(b, state->next), load(b, b->eq->states + i), DEEPEST_CHOICE);
        add_expression(b, unknown,
                       orr_ir_mul(b->ir, change, orr_ir_constant(b->ir, 1.0 / unknown.turn.period)));
    }
}

static void add_plant(builder *b) {
    const orr_graph *running = b->model->plant->graph;
    g_autoptr(GHashTable) targets = b->targets = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < running->states.length; i++)
        g_hash_table_insert(targets, (char *)running->states.at[i].name, GUINT_TO_POINTER(i + 1));
    for (uint32_t i = 0; i < running->lines.length; i++)
        g_hash_table_insert(targets, (char *)running->lines.at[i].name, GUINT_TO_POINTER(i + 1));
    add_signals(b);
    add_lines(b);
    add_states(b);
    refs coefficients = {0}, faults = {0};
    ORR_EACH(coefficient, &b->graph->coefficients)
        *orr_array_push(&coefficients) = import(b, coefficient->value);
    ORR_EACH(fault, &b->graph->faults) {
        orr_span states = b->graph->operators.at[fault->owner].states;
        bool is_held = states.count && is_kept(b, &b->graph->states.at[states.first]);
        *orr_array_push(&faults) = is_held ? orr_ir_constant(b->ir, 0) : import(b, fault->fault);
    }
    b->eq->coefficients = compile(b, coefficients);
    b->eq->faults = compile(b, faults);
    g_autofree orr_signal_role *roles = g_new0(orr_signal_role, b->graph->signals.length + 1);
    b->eq->plan = orr_plan_new(b->graph, roles);
}

/* C code may read any signal or variable. */
static void add_c_row(builder *b) {
    b->eq->has_c_rates = true;
    uint32_t self = b->eq->unknowns.length - 1;
    for (uint32_t i = 0; i < b->eq->count; i++) {
        bool is_signal = i < b->eq->stages && b->eq->unknowns.at[i].cell != ORR_NO_INDEX;
        if (is_signal)
            load_cell(b, b->eq->unknowns.at[i].cell);
        if (is_signal || (i >= b->eq->continuous && i != self))
            add_place(b, i);
    }
    while (b->slopes.length < b->eq->jacobian.length - b->eq->unknowns.at[b->eq->continuous].row.first)
        *orr_array_push(&b->slopes) = orr_ir_constant(b->ir, 0);
}

static void add_variable(builder *b, const orr_symbol *symbol, uint32_t cell, orr_ref rate, refs *rates) {
    bool in_c = rate == ORR_NO_REF;
    *orr_array_push(rates) =
        orr_ir_mul(b->ir, in_c ? orr_ir_constant(b->ir, 0) : rate, orr_ir_constant(b->ir, b->eq->dt));
    orr_unknown unknown = {
        ORR_UNKNOWN_CONTINUOUS, {1, 0},       symbol->name, symbol->name,     orr_spec_place(symbol->spec),
        symbol->index,          ORR_NO_INDEX, cell,         .rate_in_c = in_c};
    begin_row(b, unknown, in_c ? ORR_NO_REF : rates->at[rates->length - 1]);
    if (in_c)
        add_c_row(b);
    else
        differentiate(b, rates->at[rates->length - 1], &b->slopes);
}

static orr_ref import_from_model(builder *b, orr_ref ref) {
    orr_ir_import(b->ir, b->model->ir, &ref, 1, map_model_load, b, &ref);
    return ref;
}

static orr_ref import_blended(builder *b, orr_ref ref) {
    return orr_surfaces_blend(&b->surfaces, orr_ir_as_real(b->ir, import_from_model(b, ref)));
}

static void make_implicit(builder *b, bool is_implicit) {
    b->eq->unknowns.at[b->eq->unknowns.length - 1].is_implicit = is_implicit;
    b->eq->has_implicit |= is_implicit;
}

/* Each stage has the delay's cell, so that all start from its value. */
static void add_delay(builder *b, const orr_continuous_variable *delay, refs *rates) {
    orr_ir *ir = b->ir;
    orr_ref output = load_cell(b, delay->symbol->cell),
            dead_time = import_from_model(b, delay->dead_time->value);
    orr_ref feed = orr_ir_sub(ir, import_blended(b, delay->source->value), output);
    for (uint32_t k = 0; k < ORR_DELAY_STAGES; k++) {
        orr_pade_gains gains = orr_pade_stage(k);
        orr_ref change = orr_ir_mul(ir, orr_ir_constant(ir, gains.feed), feed);
        if (k)
            change = orr_ir_add(ir, change,
                                orr_ir_mul(ir, orr_ir_constant(ir, gains.before),
                                           orr_ir_sub(ir, load(b, b->eq->unknowns.length - 1), output)));
        add_variable(b, delay->symbol, delay->symbol->cell, orr_ir_div(ir, change, dead_time), rates);
        b->eq->unknowns.at[b->eq->unknowns.length - 1].pade = k + 1;
    }
}

/* By slot, from the first continuous one: the blended rates of the integrated variables, and 0 for others. */
static orr_ref *import_rates(builder *b, const GPtrArray *variables) {
    const orr_equations_slides *slides = &b->request->slides;
    uint32_t first = b->eq->continuous, count = b->first_weight - first;
    orr_ref *rates = g_new(orr_ref, count);
    for (uint32_t i = 0; i < count; i++)
        rates[i] = orr_ir_constant(b->ir, 0);
    for (unsigned i = 0; i < variables->len; i++) {
        const orr_continuous_variable *variable = variables->pdata[i];
        if (variable->kind == ORR_VARIABLE_INTEGRATED && variable->rate != ORR_NO_REF)
            rates[b->of_cell[variable->symbol->cell] - first] = import_from_model(b, variable->rate);
    }
    for (uint32_t k = 0; k < slides->length; k++)
        orr_surfaces_add(&b->surfaces, import_from_model(b, slides->at[k].comparison),
                         load(b, b->first_weight + k));
    orr_surfaces_close(&b->surfaces, rates, first, count, b->request->approach);
    return rates;
}

static void add_integrated(builder *b, const orr_continuous_variable *variable, orr_ref rate, refs *rates) {
    const orr_symbol *symbol = variable->symbol;
    bool is_pivot = false;
    for (uint32_t k = 0; !b->request->approach && k < b->request->slides.length; k++) {
        if (b->request->slides.at[k].pivot != symbol->cell)
            continue;
        is_pivot = true;
        rate = b->surfaces.all.at[k].margin;
    }
    add_variable(b, symbol, symbol->cell, variable->rate == ORR_NO_REF ? ORR_NO_REF : rate, rates);
    make_implicit(b, is_pivot);
}

/* An unknown that brings an error to 0: at once, or as a lag that lets no approach overshoot. */
static void add_follower(builder *b, const orr_symbol *symbol, orr_ref error, refs *rates) {
    double lag = b->request->approach / 4;
    add_variable(b, symbol, ORR_NO_INDEX, lag ? orr_ir_div(b->ir, error, orr_ir_constant(b->ir, lag)) : error,
                 rates);
    make_implicit(b, !lag);
}

static bool is_followed(const builder *b, const orr_blend_plan *blend) {
    return b->request->slides.length && b->model->plant && blend->kind == ORR_BLEND_VALUE &&
           g_hash_table_contains(b->model->plant->input_of_cell, GUINT_TO_POINTER(blend->symbol->cell));
}

static void add_continuous(builder *b, const GPtrArray *variables) {
    refs rates = {0};
    g_autofree orr_ref *blended = import_rates(b, variables);
    for (unsigned i = 0; i < variables->len; i++) {
        const orr_continuous_variable *variable = variables->pdata[i];
        if (variable->kind == ORR_VARIABLE_DELAYED) {
            add_delay(b, variable, &rates);
        } else if (variable->kind == ORR_VARIABLE_INTEGRATED) {
            add_integrated(b, variable, blended[rates.length], &rates);
        } else {
            add_variable(b, variable->symbol, variable->symbol->cell, import_blended(b, variable->rate),
                         &rates);
            make_implicit(b, true);
        }
    }
    ORR_EACH(surface, &b->surfaces.all)
        add_follower(b, b->model->continuous->variables.at->symbol, surface->error, &rates);
    ORR_EACH(blend, &b->model->continuous->blends)
        if (is_followed(b, blend))
            add_follower(b, blend->symbol,
                         orr_ir_sub(b->ir, import_blended(b, blend->formula->value),
                                    load_cell(b, blend->symbol->cell)),
                         &rates);
    for (uint32_t i = 0; i < b->request->input_count; i++)
        add_variable(b, b->request->inputs[i], b->request->inputs[i]->cell, orr_ir_constant(b->ir, 0),
                     &rates);
    for (uint32_t i = 0; i < b->request->output_count; i++) {
        const orr_symbol *output = b->request->outputs[i];
        orr_ref value = output->kind == ORR_SYMBOL_EQUATION  ? import_blended(b, output->value)
                        : output->kind == ORR_SYMBOL_SETTING ? load_parameter(b, output->index)
                                                             : load_cell(b, output->cell);
        add_variable(b, output, ORR_NO_INDEX, orr_ir_as_real(b->ir, value), &rates);
    }
    b->eq->entries[ORR_EQUATIONS_RATES] = compile(b, rates);
    b->eq->entries[ORR_EQUATIONS_SLOPES] = compile(b, b->slopes);
    for (int entry = 0; entry < ORR_EQUATIONS_ENTRIES; entry++) {
        orr_programs programs = {0};
        *orr_array_push(&programs) = b->eq->entries[entry];
        b->eq->kernels[entry] = orr_program_set_new(programs);
    }
}

/* How a value depends on what moves. */
typedef enum { CONSTANT, LINEAR, NONLINEAR } degree;

static degree degree_of(const builder *b, const orr_node *node, const uint8_t *degrees) {
    degree most = CONSTANT;
    for (uint32_t i = 0; i < node->arity; i++)
        most = MAX(most, degrees[node->arg[i]]);
    switch (node->op) {
    case ORR_OP_LOAD: /* a signal is loaded only after its value is built */
        if (node->index >= b->eq->stages || b->values.at[node->index] == ORR_NO_REF)
            return node->index < b->eq->count;
        return MIN(degrees[b->values.at[node->index]], LINEAR);
    case ORR_OP_ADD:
    case ORR_OP_SUB:
    case ORR_OP_NEG:
        return most;
    case ORR_OP_MUL:
        return MIN(degrees[node->arg[0]] + degrees[node->arg[1]], NONLINEAR);
    case ORR_OP_DIV:
    case ORR_OP_SELECT:
        return degrees[node->arg[node->op == ORR_OP_DIV]] ? NONLINEAR : most;
    default:
        return most ? NONLINEAR : CONSTANT;
    }
}

/* Finds whether the equations are linear, and their comparisons. */
static void classify(builder *b) {
    g_autofree uint8_t *degrees = g_malloc0(orr_ir_length(b->ir) + 1);
    for (orr_ref ref = 0; ref < orr_ir_length(b->ir); ref++)
        degrees[ref] = degree_of(b, orr_ir_node(b->ir, ref), degrees);
    b->eq->is_linear = !b->eq->has_c_code;
    refs roots = {0}, comparisons = {0};
    ORR_EACH(value, &b->values)
        if (*value != ORR_NO_REF)
            b->eq->is_linear &= degrees[*orr_array_push(&roots) = *value] != NONLINEAR;
    g_autoptr(GArray) reached = orr_ir_reach(b->ir, roots.at, roots.length);
    for (uint32_t i = 0; i < reached->len; i++) {
        orr_ref ref = g_array_index(reached, orr_ref, i);
        orr_op op = orr_ir_node(b->ir, ref)->op;
        if (degrees[ref] && (op == ORR_OP_LT || op == ORR_OP_LE))
            *orr_array_push(&comparisons) = ref;
    }
    b->eq->comparisons = compile(b, comparisons);
    g_free(roots.at);
}

static bool is_free(builder *b, const orr_continuous_variable *variable) {
    const orr_symbol *symbol = variable->symbol;
    return variable->kind == ORR_VARIABLE_INTEGRATED && (variable->guessed || !b->request->holds_initials) &&
           !holds(b, symbol->name, symbol->name) &&
           load_stand_in(b, ORR_SYMBOL_CONTINUOUS, symbol->index) == ORR_NO_REF;
}

/* Gives the continuous variables that are unknowns. Those of implicit equations, and delays, are so only if
 * something that they might follow is. */
static GPtrArray *number_slots(builder *b) {
    const orr_graph *graph = b->graph;
    orr_equations *eq = b->eq;
    uint32_t taps = 0;
    ORR_EACH(step, &graph->steps) {
        taps += step->kind == ORR_STEP_TAP;
        b->first_line += step->kind == ORR_STEP_TAP;
        for (uint32_t result = 0; result < orr_graph_results(graph, step); result++)
            b->of_signal[step->signal + result] = b->first_line++;
    }
    eq->stages = b->first_line + graph->lines.length;
    eq->states = eq->stages + taps * ORR_DELAY_STAGES;
    eq->count = eq->continuous = eq->states + graph->states.length;
    for (uint32_t cell = 0; cell < b->model->by_cell.length; cell++)
        b->of_cell[cell] = ORR_NO_INDEX;
    size_t count = 0;
    const orr_continuous_variable *all =
        b->model->continuous ? orr_continuous_variables(b->model, &count) : NULL;
    GPtrArray *variables = g_ptr_array_new();
    bool moves = eq->count || b->request->input_count || b->request->output_count;
    for (size_t i = 0; i < count; i++)
        moves |= is_free(b, &all[i]);
    for (size_t i = 0; moves && i < count; i++) {
        if (all[i].kind == ORR_VARIABLE_INTEGRATED && !is_free(b, &all[i]))
            continue;
        eq->count += all[i].kind == ORR_VARIABLE_DELAYED ? ORR_DELAY_STAGES : 1;
        b->of_cell[all[i].symbol->cell] = eq->count - 1;
        g_ptr_array_add(variables, (void *)&all[i]);
    }
    b->first_weight = eq->count;
    eq->count += b->request->slides.length;
    ORR_EACH(blend, &b->model->continuous->blends)
        if (is_followed(b, blend))
            b->of_cell[blend->symbol->cell] = eq->count++;
    b->first_input = eq->count;
    for (uint32_t i = 0; i < b->request->input_count; i++)
        if (b->request->inputs[i]->kind != ORR_SYMBOL_SIGNAL && b->request->inputs[i]->cell != ORR_NO_INDEX)
            b->of_cell[b->request->inputs[i]->cell] = b->first_input + i;
    eq->count += b->request->input_count + b->request->output_count;
    eq->first_coefficient = eq->count + graph->parameters.length;
    eq->slot_count = eq->first_coefficient + graph->coefficients.length;
    return variables;
}

orr_loops orr_equations_loops(const orr_equations *eq, const double *slopes, uint32_t first) {
    g_auto(orr_digraph) reads = orr_digraph_new(eq->count);
    ORR_EACH(place, &eq->jacobian)
        if ((!slopes || slopes[place - eq->jacobian.at] != 0) && MIN(place->row, place->column) >= first)
            orr_digraph_link(&reads, place->row, place->column);
    orr_loops loops = {g_new(uint32_t, eq->count), g_new(uint32_t, eq->count)};
    orr_digraph_components(&reads, loops.of, loops.order);
    return loops;
}

orr_equations *orr_equations_new(const orr_model *model, const orr_equations_request *request) {
    static const orr_graph no_plant;
    double coarse_dt = request->coarse_dt;
    orr_graph *own =
        model->plant ? orr_diagram_lower(model->plant->diagram, (orr_lowering){true, coarse_dt}, NULL) : NULL;
    if (model->plant && !own)
        return NULL;
    const orr_graph *graph = own ? own : &no_plant;
    orr_equations *eq = g_new0(orr_equations, 1);
    eq->graph = own;
    eq->dt = own ? own->dt : coarse_dt ? coarse_dt : model->scopes.at[0].dt;
    g_autoptr(orr_ir) ir = orr_ir_new();
    g_autofree uint32_t *of_signal = g_new(uint32_t, graph->signals.length),
                        *of_cell = g_new(uint32_t, model->by_cell.length);
    g_autofree bool *is_read = g_new0(bool, graph->parameters.length + graph->input_count);
    builder b = {model, request, eq, graph, ir, .of_signal = of_signal, of_cell, is_read, .surfaces = {ir}};
    g_autoptr(GPtrArray) variables = number_slots(&b);
    if (own)
        add_plant(&b);
    add_continuous(&b, variables);
    classify(&b);
    g_free(b.values.at);
    orr_surfaces_clear(&b.surfaces);
    eq->pattern = eq->count ? orr_pattern_new(eq->count, &eq->jacobian) : NULL;
    eq->order = eq->pattern ? orr_elimination_new(eq->pattern, MOST_LANE_ENTRIES) : NULL;
    eq->loops = orr_equations_loops(eq, NULL, 0);
    return eq;
}

void orr_equations_free(orr_equations *eq) {
    if (!eq)
        return;
    ORR_EACH(unknown, &eq->unknowns)
        orr_program_free(unknown->program);
    for (int entry = 0; entry < ORR_EQUATIONS_ENTRIES; entry++)
        orr_program_set_free(eq->kernels[entry]);
    orr_program *programs[] = {eq->entries[ORR_EQUATIONS_RATES], eq->entries[ORR_EQUATIONS_SLOPES],
                               eq->comparisons, eq->coefficients, eq->faults};
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++)
        orr_program_free(programs[i]);
    orr_pattern_free(eq->pattern);
    g_free(eq->order);
    orr_loops_clear(&eq->loops);
    orr_plan_free(eq->plan);
    orr_graph_free(eq->graph);
    void *memory[] = {
        eq->unknowns.at, eq->parameters.at, eq->cells.at, eq->inputs.at, eq->held.at, eq->jacobian.at, eq};
    for (size_t i = 0; i < G_N_ELEMENTS(memory); i++)
        g_free(memory[i]);
}

#include "environments/steady/network.h"

#include "environments/continuous/continuous.h"
#include "environments/handover/handover.h"
#include "environments/plant_part.h"

/* Until the nodes are sorted, the IR keeps them apart from the other slots. */
enum { SLOTS, NODES };

typedef struct {
    const orr_model *model;
    orr_network *network;
    const orr_graph *graph;
    orr_ir *ir;
    ORR_ARRAY(orr_ref) refs;       /* what each node evaluates */
    ORR_ARRAY(orr_span) node_refs; /* by node, as first numbered */
    uint32_t *of_signal, *of_cell; /* the slot of each, for a cell, once it is read */
    uint32_t first_line, first_state, node_count;
    bool *is_read;        /* by parameter */
    uint32_t *renumbered; /* once sorted */
} assembly;

static orr_ref load_slot(assembly *a, uint32_t slot) {
    return orr_ir_load(a->ir, slot < a->node_count ? NODES : SLOTS, slot);
}

static orr_ref load_parameter(assembly *a, uint32_t parameter) {
    if (!a->is_read[parameter])
        *orr_array_push(&a->network->parameters) = (orr_given){a->node_count + parameter, parameter};
    a->is_read[parameter] = true;
    return load_slot(a, a->node_count + parameter);
}

static orr_ref load_cell(assembly *a, uint32_t cell) {
    const orr_symbol *symbol = cell < a->model->by_cell.length ? a->model->by_cell.at[cell] : NULL;
    if (cell == 0)
        return orr_ir_constant(a->ir, 0);
    if (symbol && symbol->kind == ORR_SYMBOL_SIGNAL)
        return load_slot(a, a->of_signal[symbol->index]);
    if (symbol && symbol->kind == ORR_SYMBOL_SETTING)
        return load_parameter(a, symbol->index);
    if (a->of_cell[cell] == ORR_NO_INDEX) {
        a->of_cell[cell] = a->network->slot_count++;
        *orr_array_push(&a->network->cells) = (orr_given){a->of_cell[cell], cell};
    }
    return load_slot(a, a->of_cell[cell]);
}

static orr_ref map_plant_load(void *data, const orr_node *node, G_GNUC_UNUSED const orr_ref *args) {
    assembly *a = data;
    if (node->op != ORR_OP_LOAD)
        return ORR_NO_REF;
    switch (node->space) {
    case ORR_PLANT_SIGNAL:
        return load_slot(a, a->of_signal[node->index]);
    case ORR_PLANT_STATE:
        return load_slot(a, a->first_state + node->index);
    case ORR_PLANT_PARAMETER:
        return load_parameter(a, node->index);
    case ORR_PLANT_COEFFICIENT:
        return load_slot(a, a->network->first_coefficient + node->index);
    default:
        return load_cell(a, a->model->plant->input_cells.at[node->index]);
    }
}

static orr_ref map_model_load(void *data, const orr_node *node, G_GNUC_UNUSED const orr_ref *args) {
    return node->op == ORR_OP_LOAD ? load_cell(data, node->index) : ORR_NO_REF;
}

/* Appends copies of the graph's nodes to `refs`. */
static void import(assembly *a, const orr_ref *roots, uint32_t count) {
    uint32_t first = a->refs.length;
    orr_array_resize(&a->refs, first + count);
    orr_ir_import(a->ir, a->graph->ir, roots, count, map_plant_load, a, a->refs.at + first);
}

/* Nodes. Each is added after the refs that it evaluates, from `first_ref` on. */

static void add_node(assembly *a, orr_steady_node node, uint32_t first_ref, uint32_t first_read) {
    orr_network *network = a->network;
    orr_span refs = *orr_array_push(&a->node_refs) = (orr_span){first_ref, a->refs.length - first_ref};
    node.reads.first = network->reads.length;
    *orr_array_push(&network->reads) = ORR_NO_INDEX;
    if (first_read != ORR_NO_INDEX)
        *orr_array_push(&network->reads) = first_read;
    g_autoptr(GArray) loads = orr_ir_find(a->ir, a->refs.at + refs.first, refs.count, ORR_OP_LOAD);
    for (uint32_t i = 0; i < loads->len; i++) {
        const orr_node *load = orr_ir_node(a->ir, g_array_index(loads, orr_ref, i));
        if (load->space == NODES && load->index != first_read)
            *orr_array_push(&network->reads) = load->index;
    }
    node.reads.count = network->reads.length - node.reads.first - 1;
    *orr_array_push(&network->nodes) = node;
}

static orr_steady_node plant_node(const assembly *a, orr_node_kind kind, const char *name, uint32_t owner,
                                  uint32_t index) {
    const orr_graph_operator *op = &a->graph->operators.at[owner];
    return (orr_steady_node){
        kind, op->turn, name, op->name, op->place, index, .target = ORR_NO_INDEX, .cell = ORR_NO_INDEX};
}

static void add_step(assembly *a, const orr_graph_step *step, uint32_t result) {
    bool is_tap = step->kind == ORR_STEP_TAP;
    const orr_graph_signal *signal = &a->graph->signals.at[step->signal + result];
    orr_steady_node node = plant_node(a, is_tap ? ORR_NODE_TAP : ORR_NODE_SIGNAL, signal->name, step->owner,
                                      is_tap ? step->source : step->signal + result);
    if (!signal->hidden) {
        node.target = node.index;
        node.cell = a->model->plant->signal_cells.at[node.index];
    }
    uint32_t first_ref = a->refs.length;
    if (step->kind == ORR_STEP_CALL) {
        node.call = &a->graph->calls.at[step->source];
        node.result = result;
        a->network->widest_call =
            MAX(a->network->widest_call, node.call->argument_count + node.call->result_count);
    }
    import(a, node.call ? node.call->arguments : &step->value, node.call ? node.call->argument_count : 1);
    add_node(a, node, first_ref, is_tap ? a->first_line + step->source : ORR_NO_INDEX);
}

static void add_stored(assembly *a, GHashTable *targets, orr_steady_node node, orr_ref value) {
    node.target = GPOINTER_TO_UINT(g_hash_table_lookup(targets, node.name)) - 1;
    import(a, &value, 1);
    add_node(a, node, a->refs.length - 1,
             node.kind == ORR_NODE_STATE ? a->network->nodes.length : ORR_NO_INDEX);
}

static bool is_kept(const assembly *a, const orr_graph_state *state) {
    return orr_coarse_keeps(a->model, state->name, a->graph->operators.at[state->owner].name);
}

/* The limits of an operator that is kept from a warm-up are no fault of the start. */
static orr_ref fault_of(const assembly *a, uint32_t owner, orr_ref fault) {
    orr_span states = a->graph->operators.at[owner].states;
    return states.count && is_kept(a, &a->graph->states.at[states.first]) ? orr_ir_constant(a->graph->ir, 0)
                                                                          : fault;
}

static bool is_settled(const assembly *a, const orr_continuous_variable *variable) {
    return variable->guessed && !orr_coarse_keeps(a->model, variable->symbol->name, variable->symbol->name);
}

static void add_plant(assembly *a) {
    const orr_graph *graph = a->graph, *running = a->model->plant->graph;
    g_autoptr(GHashTable) targets = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < running->states.length; i++)
        g_hash_table_insert(targets, (char *)running->states.at[i].name, GUINT_TO_POINTER(i + 1));
    for (uint32_t i = 0; i < running->lines.length; i++)
        g_hash_table_insert(targets, (char *)running->lines.at[i].name, GUINT_TO_POINTER(i + 1));
    ORR_EACH(step, &graph->steps)
        for (uint32_t result = 0; result < orr_graph_results(graph, step); result++)
            add_step(a, step, result);
    for (uint32_t i = 0; i < graph->lines.length; i++) {
        const orr_graph_line *line = &graph->lines.at[i];
        add_stored(a, targets, plant_node(a, ORR_NODE_LINE, line->name, line->owner, i), line->push);
    }
    for (uint32_t i = 0; i < graph->states.length; i++) {
        const orr_graph_state *state = &graph->states.at[i];
        add_stored(a, targets, plant_node(a, ORR_NODE_STATE, state->name, state->owner, i),
                   is_kept(a, state) ? orr_ir_load(graph->ir, ORR_PLANT_STATE, i) : state->next);
    }
}

static void add_continuous(assembly *a, const orr_continuous_variable *variable) {
    const orr_symbol *symbol = variable->symbol;
    uint32_t first_ref = a->refs.length;
    orr_ref rate = variable->rate;
    if (rate != ORR_NO_REF) {
        orr_ir_import(a->ir, a->model->ir, &rate, 1, map_model_load, a, &rate);
        *orr_array_push(&a->refs) = orr_ir_mul(a->ir, rate, orr_ir_constant(a->ir, a->network->dt));
    } else { /* C code may read any signal or variable */
        a->network->has_c_rates = true;
        for (uint32_t i = 0; i < a->node_count; i++)
            if (i >= a->network->nodes.length || a->network->nodes.at[i].cell != ORR_NO_INDEX)
                *orr_array_push(&a->refs) = load_slot(a, i);
    }
    orr_steady_node node = {ORR_NODE_CONTINUOUS,
                            {1, 0},
                            symbol->name,
                            symbol->name,
                            orr_spec_place(symbol->spec),
                            symbol->index,
                            .rate_in_c = rate == ORR_NO_REF,
                            .target = ORR_NO_INDEX,
                            .cell = symbol->cell};
    add_node(a, node, first_ref, a->network->nodes.length);
}

static void number_slots(assembly *a, const orr_continuous_variable *variables, size_t count) {
    const orr_graph *graph = a->graph;
    a->of_signal = g_new(uint32_t, graph->signals.length);
    ORR_EACH(step, &graph->steps)
        for (uint32_t result = 0; result < orr_graph_results(graph, step); result++)
            a->of_signal[step->signal + result] = a->first_line++;
    a->first_state = a->first_line + graph->lines.length;
    a->node_count = a->first_state + graph->states.length;
    a->of_cell = g_new(uint32_t, a->model->by_cell.length);
    for (uint32_t cell = 0; cell < a->model->by_cell.length; cell++)
        a->of_cell[cell] = ORR_NO_INDEX;
    for (size_t i = 0; i < count; i++)
        if (is_settled(a, &variables[i]))
            a->of_cell[variables[i].symbol->cell] = a->node_count++;
    a->is_read = g_new0(bool, graph->parameters.length);
    a->network->first_coefficient = a->node_count + graph->parameters.length;
    a->network->slot_count = a->network->first_coefficient + graph->coefficients.length;
}

/* Programs. */

static orr_ref map_to_slot(void *data, const orr_node *node, G_GNUC_UNUSED const orr_ref *args) {
    assembly *a = data;
    return node->op == ORR_OP_LOAD && node->space == NODES
               ? orr_ir_load(a->ir, SLOTS, a->renumbered[node->index])
               : ORR_NO_REF;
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

static void compile_node(assembly *a, uint32_t number, orr_span span) {
    enum { DEEPEST_CHOICE = 5 }; /* as deep as any operator nests them */
    orr_steady_node *node = &a->network->nodes.at[number];
    if (node->rate_in_c)
        return;
    const orr_ref *refs = a->refs.at + span.first;
    node->value = orr_program_new(a->ir, refs, span.count);
    if (node->call || node->kind == ORR_NODE_TAP)
        return;
    g_autofree orr_ref *outputs = g_new(orr_ref, node->reads.count + 1);
    outputs[0] = node->kind == ORR_NODE_STATE
                     ? change_of(a->ir, *refs, orr_ir_load(a->ir, SLOTS, number), DEEPEST_CHOICE)
                     : *refs;
    for (uint32_t i = 0; i < node->reads.count; i++)
        outputs[i + 1] =
            orr_ir_partial(a->ir, outputs[0], orr_ir_load(a->ir, SLOTS, orr_node_reads(a->network, node)[i]));
    node->linearised = orr_program_new(a->ir, outputs, node->reads.count + 1);
}

static orr_program *compile_between(assembly *a, uint32_t first, uint32_t end) {
    return end > first ? orr_program_new(a->ir, a->refs.at + first, end - first) : NULL;
}

static void note_staleness(orr_network *network) {
    ORR_EACH(reader, &network->nodes)
        for (uint32_t k = 0; k < reader->reads.count; k++) {
            orr_steady_node *held = &network->nodes.at[orr_node_reads(network, reader)[k]];
            uint32_t period = held->turn.period;
            if (held->kind == ORR_NODE_SIGNAL)
                held->staleness =
                    fmax(held->staleness, (period - orr_common_period(period, reader->turn.period)) / 2.0);
        }
}

static void compile(assembly *a) {
    orr_network *network = a->network;
    uint32_t coefficients = a->refs.length;
    ORR_EACH(coefficient, &a->graph->coefficients)
        import(a, &coefficient->value, 1);
    uint32_t start = a->refs.length;
    ORR_EACH(state, &a->graph->states)
        import(a, &state->initial, 1);
    ORR_EACH(line, &a->graph->lines)
        import(a, (orr_ref[]){line->initial, line->length}, 2);
    uint32_t faults = a->refs.length;
    ORR_EACH(fault, &a->graph->faults)
        import(a, (orr_ref[]){fault_of(a, fault->owner, fault->fault)}, 1);
    a->renumbered = orr_network_partition(network);
    orr_ir_import(a->ir, a->ir, a->refs.at, a->refs.length, map_to_slot, a, a->refs.at);
    for (uint32_t i = 0; i < a->node_count; i++)
        compile_node(a, a->renumbered[i], a->node_refs.at[i]);
    network->coefficients = compile_between(a, coefficients, start);
    network->start = compile_between(a, start, faults);
    network->faults = compile_between(a, faults, a->refs.length);
}

orr_network *orr_network_new(const orr_model *model, double coarse_dt) {
    static const orr_graph no_plant;
    orr_graph *graph =
        model->plant ? orr_diagram_lower(model->plant->diagram, (orr_lowering){true, coarse_dt}, NULL) : NULL;
    if (model->plant && !graph)
        return NULL;
    orr_network *network = g_new0(orr_network, 1);
    network->graph = graph;
    network->dt = graph ? graph->dt : coarse_dt ? coarse_dt : model->scopes.at[0].dt;
    size_t count = 0;
    const orr_continuous_variable *variables =
        model->continuous ? orr_continuous_variables(model, &count) : NULL;
    g_autoptr(orr_ir) ir = orr_ir_new();
    assembly a = {model, network, graph ? graph : &no_plant, ir};
    number_slots(&a, variables, count);
    if (graph)
        add_plant(&a);
    for (size_t i = 0; i < count; i++)
        if (is_settled(&a, &variables[i]))
            add_continuous(&a, &variables[i]);
    compile(&a);
    note_staleness(network);
    void *scratch[] = {a.refs.at, a.node_refs.at, a.of_signal, a.of_cell, a.is_read, a.renumbered};
    for (size_t i = 0; i < G_N_ELEMENTS(scratch); i++)
        g_free(scratch[i]);
    return network;
}

void orr_network_free(orr_network *network) {
    if (!network)
        return;
    ORR_EACH(node, &network->nodes) {
        orr_program_free(node->value);
        orr_program_free(node->linearised);
    }
    orr_program_free(network->coefficients);
    orr_program_free(network->start);
    orr_program_free(network->faults);
    orr_graph_free(network->graph);
    void *memory[] = {network->nodes.at,
                      network->reads.at,
                      network->by_loop.at,
                      network->parts.at,
                      network->parameters.at,
                      network->cells.at,
                      network};
    for (size_t i = 0; i < G_N_ELEMENTS(memory); i++)
        g_free(memory[i]);
}

/* Has operators read the inputs that follow signals as they are after those signals have changed. */
#include "core/digraph.h"
#include "core/operators/block.h"
#include "core/operators/refine.h"

/* A renewal, made for all the operators that have one turn. */
typedef struct {
    uint32_t renewal, owner, first_signal;
    uint32_t next; /* 1 + another use of the same renewal, or 0 */
} use;

typedef struct {
    uint32_t renewal; /* 1 + the one that gives an input, or 0 */
    uint32_t result;
} source;

typedef struct {
    const orr_diagram *diagram;
    orr_graph *graph;
    source *sources;     /* by input */
    uint32_t *first_use; /* by renewal, plus 1 */
    ORR_ARRAY(use) uses;
    GHashTable *on_cycle; /* pairs of an operator and an input */
    uint32_t owner;       /* of what is being rewritten */
    uint32_t calling;     /* 1 + the renewal whose arguments those are, or 0 */
} renewer;

void orr_diagram_renew(orr_diagram *diagram, orr_renewal renewal) {
    orr_graph_call *call = &renewal.call;
    call->arguments =
        orr_keep_alive(diagram->owned, g_memdup2(call->arguments, call->argument_count * sizeof(orr_ref)));
    renewal.inputs =
        orr_keep_alive(diagram->owned, g_memdup2(renewal.inputs, call->result_count * sizeof(uint32_t)));
    *orr_array_push(&diagram->renewals) = renewal;
}

/* Cycles. Their nodes are the signals, and then the renewals. */

static uint64_t pair_of(uint32_t owner, uint32_t input) {
    return (uint64_t)owner << 32 | input;
}

static GArray *loads_of(const orr_graph *graph, const orr_graph_step *step) {
    const orr_graph_call *call = step->kind == ORR_STEP_CALL ? &graph->calls.at[step->source] : NULL;
    return orr_ir_find(graph->ir, call ? call->arguments : &step->value, call ? call->argument_count : 1,
                       ORR_OP_LOAD);
}

/* Or ORR_NO_EDGE. */
static uint32_t node_of(const renewer *self, const orr_node *load) {
    if (load->space == ORR_PLANT_INPUT && self->sources[load->index].renewal)
        return self->graph->signals.length + self->sources[load->index].renewal - 1;
    return load->space == ORR_PLANT_SIGNAL ? load->index : ORR_NO_EDGE;
}

static void link_loads(const renewer *self, orr_digraph *needs, uint32_t from, const orr_ir *ir,
                       const GArray *loads) {
    for (uint32_t i = 0; i < loads->len; i++) {
        uint32_t to = node_of(self, orr_ir_node(ir, g_array_index(loads, orr_ref, i)));
        if (to != ORR_NO_EDGE)
            orr_digraph_link(needs, from, to);
    }
}

static uint32_t *find_components(const renewer *self) {
    const orr_graph *graph = self->graph;
    const orr_diagram *diagram = self->diagram;
    g_auto(orr_digraph) needs = orr_digraph_new(graph->signals.length + diagram->renewals.length);
    ORR_EACH(step, &graph->steps) {
        g_autoptr(GArray) loads = loads_of(graph, step);
        link_loads(self, &needs, step->signal, graph->ir, loads);
        for (uint32_t i = 1; i < orr_graph_results(graph, step); i++)
            orr_digraph_link(&needs, step->signal + i, step->signal);
    }
    for (uint32_t i = 0; i < diagram->renewals.length; i++) {
        const orr_graph_call *call = &diagram->renewals.at[i].call;
        g_autoptr(GArray) loads =
            orr_ir_find(diagram->ir, call->arguments, call->argument_count, ORR_OP_LOAD);
        link_loads(self, &needs, graph->signals.length + i, diagram->ir, loads);
    }
    uint32_t *component = g_new(uint32_t, needs.count);
    g_autofree uint32_t *order = g_new(uint32_t, needs.count);
    orr_digraph_components(&needs, component, order);
    return component;
}

static void find_cycles(renewer *self) {
    g_autofree uint32_t *component = find_components(self);
    ORR_EACH(step, &self->graph->steps) {
        g_autoptr(GArray) loads = loads_of(self->graph, step);
        for (uint32_t i = 0; i < loads->len; i++) {
            const orr_node *load = orr_ir_node(self->graph->ir, g_array_index(loads, orr_ref, i));
            uint32_t node = node_of(self, load);
            uint64_t pair = pair_of(step->owner, load->index);
            if (load->space == ORR_PLANT_INPUT && node != ORR_NO_EDGE &&
                component[node] == component[step->signal])
                g_hash_table_add(self->on_cycle, g_memdup2(&pair, sizeof pair));
        }
    }
}

/* Rewriting. */

static uint32_t first_result(renewer *self, uint32_t renewal) {
    orr_graph *graph = self->graph;
    orr_turn turn = orr_graph_turn(graph, self->owner);
    for (uint32_t id = self->first_use[renewal]; id; id = self->uses.at[id - 1].next) {
        orr_turn other = orr_graph_turn(graph, self->uses.at[id - 1].owner);
        if (other.period == turn.period && other.phase == turn.phase)
            return self->uses.at[id - 1].first_signal;
    }
    const orr_graph_call *call = &self->diagram->renewals.at[renewal].call;
    uint32_t first = graph->signals.length;
    *orr_array_push(&self->uses) = (use){renewal, self->owner, first, self->first_use[renewal]};
    self->first_use[renewal] = self->uses.length;
    for (uint32_t i = 0; i < call->result_count; i++)
        *orr_array_push(&graph->signals) = (orr_graph_signal){call->name, self->owner, true, true};
    return first;
}

static orr_ref read_renewed(void *data, const orr_node *node, G_GNUC_UNUSED const orr_ref *args) {
    renewer *self = data;
    if (node->op != ORR_OP_LOAD || node->space != ORR_PLANT_INPUT)
        return ORR_NO_REF;
    source from = self->sources[node->index];
    bool stays = self->calling
                     ? from.renewal == self->calling
                     : g_hash_table_contains(self->on_cycle, &(uint64_t){pair_of(self->owner, node->index)});
    if (!from.renewal || stays)
        return ORR_NO_REF;
    return orr_ir_load(self->graph->ir, ORR_PLANT_SIGNAL, first_result(self, from.renewal - 1) + from.result);
}

/* Its arguments may need further uses. */
static void add_call(renewer *self, use made) {
    orr_graph *graph = self->graph;
    orr_graph_call call = self->diagram->renewals.at[made.renewal].call;
    orr_ref *arguments = orr_keep_alive(graph->owned, g_new(orr_ref, call.argument_count));
    self->owner = made.owner;
    self->calling = made.renewal + 1;
    orr_ir_import(graph->ir, self->diagram->ir, call.arguments, call.argument_count, read_renewed, self,
                  arguments);
    call.arguments = arguments;
    *orr_array_push(&graph->calls) = call;
    *orr_array_push(&graph->steps) = (orr_graph_step){ORR_STEP_CALL, made.owner, made.first_signal,
                                                      graph->calls.length - 1, orr_ir_constant(graph->ir, 0)};
}

void orr_graph_renew(orr_graph *graph, const orr_diagram *diagram) {
    g_autofree source *sources = g_new0(source, graph->input_count);
    g_autofree uint32_t *first_use = g_new0(uint32_t, diagram->renewals.length);
    g_autoptr(GHashTable) on_cycle = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    renewer self = {diagram, graph, sources, first_use, .on_cycle = on_cycle};
    for (uint32_t i = 0; i < diagram->renewals.length; i++)
        for (uint32_t result = 0; result < diagram->renewals.at[i].call.result_count; result++)
            sources[diagram->renewals.at[i].inputs[result]] = (source){i + 1, result};
    find_cycles(&self);
    g_autoptr(GArray) roots = orr_graph_roots(graph);
    for (uint32_t i = 0; i < roots->len; i++) {
        const orr_graph_root *root = &g_array_index(roots, orr_graph_root, i);
        self.owner = root->owner;
        if (!root->at_start)
            orr_ir_import(graph->ir, graph->ir, root->at, 1, read_renewed, &self, root->at);
    }
    for (uint32_t i = 0; i < self.uses.length; i++)
        add_call(&self, self.uses.at[i]);
    g_free(self.uses.at);
}

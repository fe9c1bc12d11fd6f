/* Operators written in C: two calls, whose arguments are the inputs, parameters, states, noise, time and
 * step, in that order. */
#include "core/operators/builder.h"

typedef struct {
    const orr_operator_type *type;
    uint32_t inputs, parameters, states;
} custom;

static custom measure(const orr_operator_type *type) {
    custom c = {type};
    while (type->ports && type->ports[c.inputs].name)
        c.inputs++;
    while (type->parameters && type->parameters[c.parameters].name)
        c.parameters++;
    while (type->states && type->states[c.states].name)
        c.states++;
    return c;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is that of every call
static void run_turn(const orr_graph_call *call, const double *arguments, double *results, double *memory) {
    (void)memory;
    const custom *c = call->context;
    const double *states = arguments + c->inputs + c->parameters,
                 *times = arguments + call->argument_count - 2;
    orr_operator_turn turn = {arguments, arguments + c->inputs, states, states + c->states, times[0],
                              times[1],  c->type->data};
    for (uint32_t i = 0; i < call->result_count; i++)
        results[i] = call->updates ? states[i] : NAN;
    (call->updates ? c->type->update : c->type->output)(&turn, results);
}

static void gather_arguments(orr_builder *b, const custom *c, orr_ref *argument) {
    for (uint32_t i = 0; i < c->inputs; i++)
        *argument++ = orr_build_wire(b, i);
    for (uint32_t i = 0; i < c->parameters; i++)
        *argument++ = orr_bound(b, c->type->parameters[i].name);
    for (uint32_t i = 0; i < c->states; i++) {
        orr_bind(b, "initial", orr_ir_constant(b->ir, c->type->states[i].initial));
        *argument++ = orr_build_state(b, c->type->states[i].name, "initial");
    }
    for (uint32_t i = 0; i < c->type->noises; i++) {
        g_autofree char *name = g_strdup_printf("noise%u", i);
        *argument++ = orr_build_noise(b, name, false);
    }
    *argument++ = orr_ir_load(b->ir, ORR_PLANT_TIME, 0);
    *argument = orr_ir_constant(b->ir, b->h);
}

static void build_custom(orr_builder *b) {
    custom *c = orr_keep_alive(b->graph->owned, g_new(custom, 1));
    *c = measure(b->block->code);
    uint32_t count = c->inputs + c->parameters + c->states + c->type->noises + 2;
    g_autofree orr_ref *arguments = g_new0(orr_ref, count);
    gather_arguments(b, c, arguments);
    if (c->states) {
        uint32_t next =
            orr_build_call(b, (orr_graph_call){"update", run_turn, c, arguments, count, c->states, 0, true});
        for (uint32_t i = 0; i < c->states; i++)
            if (!(b->settling && c->type->states[i].ages))
                orr_build_next(b, arguments[c->inputs + c->parameters + i],
                               orr_ir_load(b->ir, ORR_PLANT_SIGNAL, next + i));
    }
    for (uint32_t i = 0; i < c->inputs; i++)
        if (!c->type->ports[i].same_step)
            arguments[i] = orr_ir_constant(b->ir, NAN);
    uint32_t outputs = b->block->signals.count;
    uint32_t first = orr_build_call(b, (orr_graph_call){"output", run_turn, c, arguments, count, outputs});
    for (uint32_t i = 0; i < outputs; i++)
        orr_build_output(b, i, orr_ir_load(b->ir, ORR_PLANT_SIGNAL, first + i));
}

orr_block_type orr_custom_block_type(const orr_operator_type *code, GPtrArray *owned) {
    custom c = measure(code);
    orr_key *ports = orr_keep_alive(owned, g_new0(orr_key, c.inputs + 1));
    orr_key *keys = orr_keep_alive(owned, g_new0(orr_key, c.parameters + 2));
    for (uint32_t i = 0; i < c.inputs; i++)
        ports[i] = (orr_key)ORR_NEEDED(code->ports[i].name, 0, "an input");
    for (uint32_t i = 0; i < c.parameters; i++) {
        const orr_operator_parameter *parameter = &code->parameters[i];
        keys[i] = (orr_key){parameter->name, ORR_SHAPE_EXPRESSION | ORR_KEY_INFINITE, "it has no default",
                            parameter->fallback, !parameter->fallback};
    }
    keys[c.parameters] = (orr_key){"inputs", ORR_SHAPE_MAP, .keys = ports};
    return (orr_block_type){code->name, NULL, keys, build_custom};
}

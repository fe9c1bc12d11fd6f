/* Turns the operators of one member into instructions. Rows are numbered by walking its structure, never by
 * IR references or values, so that members of the same shape get the same instructions. */
#include "core/engine/plan.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t stamp;
    uint32_t value;
} memo;

struct orr_lowerer {
    orr_plan *plan;
    const orr_graph *graph;
    memo *memos;   /* by IR reference */
    memo *inputs;  /* This remembers the row of each input. */
    uint64_t pass; /* stamps a sequence of instructions, within which an operator's values are shared */
    /* The member at hand. */
    orr_plan_part *part;
    orr_slot slot;
    uint64_t first_pass;
    uint32_t owner;
    /* The instructions being lowered run on each tick, rather than start a column or derive coefficients. */
    bool ticking;
    /* These are the rows of the signals that can be read, and of the hidden ones. */
    orr_span shown, hidden;
    orr_indices last_read; /* by row: one past the latest instruction that reads it */
    orr_indices turns;     /* by instruction of the tick */
    orr_indices stack;
};

orr_lowerer *orr_lowerer_new(orr_plan *plan) {
    orr_lowerer *lowerer = g_new(orr_lowerer, 1);
    *lowerer = (orr_lowerer){
        .plan = plan,
        .graph = plan->graph,
        .memos = g_new0(memo, orr_ir_length(plan->graph->ir)),
        .inputs = g_new0(memo, plan->graph->input_count),
    };
    return lowerer;
}

void orr_lowerer_free(orr_lowerer *lowerer) {
    g_free(lowerer->memos);
    g_free(lowerer->inputs);
    g_free(lowerer->last_read.at);
    g_free(lowerer->turns.at);
    g_free(lowerer->stack.at);
    g_free(lowerer);
}

/* Rows. */

/* Adds rows that start at `value`, and gives the first. */
static orr_slot add_rows(orr_lowerer *lowerer, uint32_t count, double value) {
    orr_slot first = lowerer->slot;
    lowerer->slot.row += count;
    for (uint32_t i = 0; i < count; i++) {
        *orr_array_push(&lowerer->part->defaults) = value;
        *orr_array_push(&lowerer->last_read) = 0;
    }
    return first;
}

static uint32_t row_of(const orr_lowerer *lowerer, int space, uint32_t index) {
    return lowerer->plan->slots[space][index].row;
}

static void place_signals(orr_lowerer *lowerer, const orr_indices *operators, orr_signal_role role,
                          bool hidden) {
    orr_plan *plan = lowerer->plan;
    ORR_EACH(owner, operators)
        ORR_EACH(signal, &plan->operators[*owner].signals) {
            if (plan->roles[*signal] == role && lowerer->graph->signals.at[*signal].hidden == hidden)
                plan->slots[ORR_PLANT_SIGNAL][*signal] = add_rows(lowerer, 1, 0);
        }
}

static void slot_span(orr_lowerer *lowerer, int space, orr_span span) {
    for (uint32_t i = span.first; i < span.first + span.count; i++)
        lowerer->plan->slots[space][i] =
            add_rows(lowerer, 1, space == ORR_PLANT_PARAMETER ? lowerer->graph->parameters.at[i].value : 0);
}

static void place_operator(orr_lowerer *lowerer, uint32_t owner) {
    const orr_graph_operator *op = &lowerer->graph->operators.at[owner];
    slot_span(lowerer, ORR_PLANT_STATE, op->states);
    slot_span(lowerer, ORR_PLANT_PARAMETER, op->parameters);
    slot_span(lowerer, ORR_PLANT_COEFFICIENT, op->coefficients);
    ORR_EACH(index, &lowerer->plan->operators[owner].lines) {
        orr_plan_line *line = &lowerer->plan->lines[*index];
        line->kept = add_rows(lowerer, 2, 0);
        line->ring = lowerer->part->shape.lines++;
        line->ages.length = 0;
    }
}

/* Lists the turns, and gives slots to the noise of each. */
static void place_sources(orr_lowerer *lowerer, const orr_indices *operators) {
    orr_part_shape *shape = &lowerer->part->shape;
    orr_part_turn *last = NULL;
    shape->keys = lowerer->slot.row;
    ORR_EACH(owner, operators) {
        orr_turn turn = orr_graph_turn(lowerer->graph, *owner);
        if (!last || last->turn.period != turn.period || last->turn.phase != turn.phase) {
            last = orr_array_push(&lowerer->part->turns);
            *last = (orr_part_turn){turn, {shape->sources, 0}};
        }
        lowerer->plan->operators[*owner].turn = lowerer->part->turns.length - 1;
        ORR_EACH(noise, &lowerer->plan->operators[*owner].noises) {
            if (lowerer->graph->noises.at[*noise].at_start)
                continue;
            lowerer->plan->slots[ORR_PLANT_NOISE][*noise] = add_rows(lowerer, 1, 0);
            shape->sources++;
            last->sources.count++;
        }
    }
    ORR_EACH(owner, operators)
        ORR_EACH(noise, &lowerer->plan->operators[*owner].noises) {
            if (lowerer->graph->noises.at[*noise].at_start)
                lowerer->plan->slots[ORR_PLANT_NOISE][*noise] = add_rows(lowerer, 1, 0);
        }
}

static void place_member(orr_lowerer *lowerer, const orr_indices *operators) {
    orr_part_shape *shape = &lowerer->part->shape;
    place_signals(lowerer, operators, ORR_SIGNAL_SUMMARISED, false);
    shape->summarised = lowerer->slot.row;
    place_signals(lowerer, operators, ORR_SIGNAL_WATCHED, false);
    shape->logged = lowerer->slot.row;
    place_signals(lowerer, operators, ORR_SIGNAL_PLAIN, false);
    lowerer->shown = (orr_span){shape->logged, lowerer->slot.row - shape->logged};
    ORR_EACH(owner, operators)
        place_operator(lowerer, *owner);
    shape->changing = lowerer->slot.row;
    place_signals(lowerer, operators, ORR_SIGNAL_PLAIN, true);
    lowerer->hidden = (orr_span){shape->changing, lowerer->slot.row - shape->changing};
    place_sources(lowerer, operators);
}

static uint32_t input_row(orr_lowerer *lowerer, uint32_t input) {
    memo *known = &lowerer->inputs[input];
    if (known->stamp != lowerer->first_pass) {
        orr_slot slot = add_rows(lowerer, 1, 0);
        *known = (memo){lowerer->first_pass, slot.row};
        if (slot.part != UINT32_MAX)
            *orr_array_push(&lowerer->plan->inputs[input]) = slot;
    }
    return known->value;
}

/* Instructions. */

/* Adds an instruction whose result is a temporary. */
static uint32_t emit(orr_lowerer *lowerer, orr_lane_instruction instruction) {
    uint32_t position = lowerer->part->instructions.length;
    for (int i = 0; i < instruction.arity; i++)
        if (!(instruction.from[i] & ORR_TEMPORARY))
            lowerer->last_read.at[instruction.from[i]] = position + 1;
    if (lowerer->ticking)
        *orr_array_push(&lowerer->turns) = lowerer->plan->operators[lowerer->owner].turn;
    instruction.to = ORR_TEMPORARY;
    *orr_array_push(&lowerer->part->instructions) = instruction;
    return ORR_TEMPORARY | position;
}

static uint32_t emit_unary(orr_lowerer *lowerer, uint8_t op, uint32_t value, uint32_t index) {
    return emit(lowerer, (orr_lane_instruction){.op = op, .arity = 1, .from = {value}, .index = index});
}

/* Has the instruction that computes `value` write to the row itself, where that clobbers nothing. */
static void store(orr_lowerer *lowerer, uint32_t row, uint32_t value) {
    uint32_t position = value & ~ORR_TEMPORARY;
    if (!(value & ORR_TEMPORARY) || lowerer->part->instructions.at[position].to != ORR_TEMPORARY ||
        lowerer->last_read.at[row] > position + 1)
        position = emit_unary(lowerer, ORR_OP_COPY, value, 0) & ~ORR_TEMPORARY;
    orr_lane_instruction *instruction = &lowerer->part->instructions.at[position];
    instruction->to = row;
    instruction->use = row - lowerer->hidden.first < lowerer->hidden.count ? ORR_FOR_INSTRUCTIONS
                       : row - lowerer->shown.first < lowerer->shown.count ? ORR_FOR_SHOW
                                                                           : ORR_FOR_LATER_TICKS;
}

static uint32_t add_object(orr_lowerer *lowerer, const void *object) {
    *orr_array_push(&lowerer->part->objects) = object;
    return lowerer->part->shape.objects++;
}

static uint32_t lower_load(orr_lowerer *lowerer, const orr_node *node) {
    if (node->space == ORR_PLANT_INPUT)
        return input_row(lowerer, node->index);
    if (node->space == ORR_PLANT_TIME)
        return emit(lowerer, (orr_lane_instruction){.op = ORR_OP_TIME});
    uint32_t row = row_of(lowerer, (int)node->space, node->index);
    if (node->space != ORR_PLANT_NOISE || lowerer->graph->noises.at[node->index].at_start)
        return row;
    return lowerer->ticking ? emit(lowerer, (orr_lane_instruction){.op = ORR_OP_NOISE,
                                                                   .index = row - lowerer->part->shape.keys})
                            : add_rows(lowerer, 1, 0).row;
}

/* The draft's operands have been lowered. */
static uint32_t lower_node(orr_lowerer *lowerer, const orr_node *node, orr_lane_instruction instruction) {
    if (node->op == ORR_OP_LOAD)
        return lower_load(lowerer, node);
    if (node->op == ORR_OP_CONSTANT) {
        double value = node->value;
        if (node->type == ORR_TYPE_BOOL && value)
            /* All ones is true as a mask, and is not 0 as a number. */
            memset(&value, 0xff, sizeof value);
        return add_rows(lowerer, 1, value).row;
    }
    for (int i = 0; i < instruction.arity; i++)
        instruction.from[i] = lowerer->memos[instruction.from[i]].value;
    if (node->op == ORR_OP_TABLE) {
        instruction.from[2] = node->index;
        instruction.index = add_object(lowerer, node->table);
    } else if (instruction.op == ORR_OP_ADD_NOISE) {
        instruction.index = row_of(lowerer, ORR_PLANT_NOISE, instruction.index) - lowerer->part->shape.keys;
    } else if (orr_op_is_callout(instruction.op)) {
        instruction.index = add_rows(lowerer, 2, 0).row;
        add_rows(lowerer, 1, orr_op_apply(node->op, 0, 0, 0));
    }
    return emit(lowerer, instruction);
}

static uint32_t lower_value(orr_lowerer *lowerer, orr_ref root) {
    uint64_t stamp = lowerer->pass << 32 | lowerer->owner;
    orr_indices *stack = &lowerer->stack;
    *orr_array_push(stack) = root;
    while (stack->length) {
        uint32_t depth = stack->length;
        orr_ref ref = stack->at[depth - 1];
        if (lowerer->memos[ref].stamp == stamp) {
            stack->length--;
            continue;
        }
        const orr_node *node = orr_ir_node(lowerer->graph->ir, ref);
        orr_lane_instruction draft = orr_select_instruction(lowerer->graph, node, lowerer->ticking);
        for (int i = draft.arity; i--;)
            if (lowerer->memos[draft.from[i]].stamp != stamp)
                *orr_array_push(stack) = draft.from[i];
        if (stack->length == depth)
            lowerer->memos[ref] = (memo){stamp, lower_node(lowerer, node, draft)};
    }
    return lowerer->memos[root].value;
}

static uint32_t lower_tap(orr_lowerer *lowerer, const orr_graph_step *step) {
    orr_plan_line *line = &lowerer->plan->lines[step->source];
    if (!lowerer->ticking)
        return line->kept.row + 1;
    const orr_node *age = orr_ir_node(lowerer->graph->ir, step->value);
    bool steady =
        age->op == ORR_OP_CONSTANT || (age->op == ORR_OP_LOAD && age->space == ORR_PLANT_COEFFICIENT);
    uint32_t row = lower_value(lowerer, step->value);
    if (steady)
        *orr_array_push(&line->ages) = row;
    return emit_unary(lowerer, steady ? ORR_OP_TAP : ORR_OP_GATHER, row, line->ring);
}

static void lower_call(orr_lowerer *lowerer, const orr_graph_step *step) {
    const orr_graph_call *call = &lowerer->graph->calls.at[step->source];
    if (call->updates && !lowerer->ticking)
        return;
    uint32_t arguments = add_rows(lowerer, call->argument_count + call->result_count + 1, 0).row;
    uint32_t results = arguments + call->argument_count;
    for (uint32_t i = 0; i < call->argument_count; i++)
        store(lowerer, arguments + i, lower_value(lowerer, call->arguments[i]));
    orr_lane_instruction instruction = {.op = ORR_OP_CALL,
                                        .from = {arguments, call->argument_count, call->result_count},
                                        .index = add_object(lowerer, call)};
    store(lowerer, results, emit(lowerer, instruction));
    for (uint32_t i = 0; i < call->result_count; i++)
        store(lowerer, row_of(lowerer, ORR_PLANT_SIGNAL, step->signal + i), results + i);
}

static void lower_step(orr_lowerer *lowerer, uint32_t index) {
    const orr_graph_step *step = &lowerer->graph->steps.at[index];
    lowerer->owner = step->owner;
    if (step->kind == ORR_STEP_CALL)
        lower_call(lowerer, step);
    else
        store(lowerer, row_of(lowerer, ORR_PLANT_SIGNAL, step->signal),
              step->kind == ORR_STEP_TAP ? lower_tap(lowerer, step) : lower_value(lowerer, step->value));
}

/* Moves an operator's states to their next values, or to their scattered ones, all at once. */
static void lower_states(orr_lowerer *lowerer, uint32_t owner) {
    orr_span span = lowerer->graph->operators.at[owner].states;
    g_autofree uint32_t *values = g_new(uint32_t, span.count);
    lowerer->owner = owner;
    for (uint32_t i = 0; i < span.count; i++) {
        const orr_graph_state *state = &lowerer->graph->states.at[span.first + i];
        uint32_t first = row_of(lowerer, ORR_PLANT_STATE, span.first);
        values[i] = lowerer->ticking  ? lower_value(lowerer, state->next)
                    : state->scatters ? lower_value(lowerer, state->scatter)
                                      : first + i;
        if (values[i] - first < i) /* a state that is about to be overwritten */
            values[i] = emit_unary(lowerer, ORR_OP_COPY, values[i], 0);
    }
    for (uint32_t i = 0; i < span.count; i++)
        if (values[i] != row_of(lowerer, ORR_PLANT_STATE, span.first + i))
            store(lowerer, row_of(lowerer, ORR_PLANT_STATE, span.first + i), values[i]);
}

/* Sequences of instructions. */

static orr_span begin_pass(orr_lowerer *lowerer, bool ticking) {
    lowerer->pass++;
    lowerer->ticking = ticking;
    return (orr_span){lowerer->part->instructions.length, 0};
}

static orr_span end_pass(const orr_lowerer *lowerer, orr_span begun) {
    return (orr_span){begun.first, lowerer->part->instructions.length - begun.first};
}

static void lower_update(orr_lowerer *lowerer, uint32_t owner) {
    lowerer->owner = owner;
    ORR_EACH(line, &lowerer->plan->operators[owner].lines) {
        uint32_t value = lower_value(lowerer, lowerer->graph->lines.at[*line].push);
        emit_unary(lowerer, ORR_OP_PUSH, value, lowerer->plan->lines[*line].ring);
    }
    lower_states(lowerer, owner);
}

static int compare_readiness(const void *left, const void *right, void *operators) {
    const orr_plan_operator *all = operators;
    return ORR_COMPARE(all[*(const uint32_t *)left].ready, all[*(const uint32_t *)right].ready);
}

/* No operator reads another's states, so each is updated as soon as it can be, while its inputs are at hand.
 */
static void lower_tick(orr_lowerer *lowerer, const orr_indices *operators, const orr_indices *steps) {
    g_autofree uint32_t *waiting = g_memdup2(operators->at, operators->length * sizeof *waiting);
    g_qsort_with_data(waiting, (int)operators->length, sizeof *waiting, compare_readiness,
                      lowerer->plan->operators);
    uint32_t updated = 0;
    begin_pass(lowerer, true);
    ORR_EACH(step, steps) {
        lower_step(lowerer, *step);
        while (updated < operators->length && lowerer->plan->operators[waiting[updated]].ready <= *step)
            lower_update(lowerer, waiting[updated++]);
    }
}

static orr_span lower_start(orr_lowerer *lowerer, const orr_indices *operators, const orr_indices *steps) {
    const orr_graph *graph = lowerer->graph;
    orr_span begun = begin_pass(lowerer, false);
    ORR_EACH(owner, operators) {
        orr_span states = graph->operators.at[*owner].states;
        lowerer->owner = *owner;
        for (uint32_t i = states.first; i < states.first + states.count; i++)
            store(lowerer, row_of(lowerer, ORR_PLANT_STATE, i),
                  lower_value(lowerer, graph->states.at[i].initial));
        ORR_EACH(index, &lowerer->plan->operators[*owner].lines) {
            orr_plan_line *line = &lowerer->plan->lines[*index];
            store(lowerer, line->kept.row + 1, lower_value(lowerer, graph->lines.at[*index].initial));
            line->length = lower_value(lowerer, graph->lines.at[*index].length);
            g_assert(!(line->length & ORR_TEMPORARY));
        }
    }
    ORR_EACH(step, steps)
        lower_step(lowerer, *step);
    return end_pass(lowerer, begun);
}

static orr_span lower_scatter(orr_lowerer *lowerer, const orr_indices *operators, const orr_indices *steps) {
    orr_span begun = begin_pass(lowerer, false);
    ORR_EACH(owner, operators)
        lower_states(lowerer, *owner);
    begin_pass(lowerer, false);
    ORR_EACH(step, steps) {
        if (lowerer->graph->steps.at[*step].scattered)
            lower_step(lowerer, *step);
    }
    return end_pass(lowerer, begun);
}

static orr_span lower_coefficients(orr_lowerer *lowerer, uint32_t owner) {
    orr_span begun = begin_pass(lowerer, false), span = lowerer->graph->operators.at[owner].coefficients;
    lowerer->owner = owner;
    for (uint32_t i = span.first; i < span.first + span.count; i++)
        store(lowerer, row_of(lowerer, ORR_PLANT_COEFFICIENT, i),
              lower_value(lowerer, lowerer->graph->coefficients.at[i].value));
    return end_pass(lowerer, begun);
}

static int compare_turns(const void *left, const void *right, void *graph) {
    orr_turn a = orr_graph_turn(graph, *(const uint32_t *)left),
             b = orr_graph_turn(graph, *(const uint32_t *)right);
    return ORR_COMPARE(a.period, b.period) ?: ORR_COMPARE(a.phase, b.phase);
}

static int compare_indices(const void *left, const void *right, G_GNUC_UNUSED void *unused) {
    return ORR_COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

void orr_lower_member(orr_lowerer *lowerer, orr_indices *operators, orr_plan_part *part, uint32_t number) {
    orr_plan *plan = lowerer->plan;
    orr_indices steps = {0};
    ORR_EACH(owner, operators)
        ORR_EACH(step, &plan->operators[*owner].steps) {
            *orr_array_push(&steps) = *step;
        }
    g_qsort_with_data(operators->at, (int)operators->length, sizeof(uint32_t), compare_turns,
                      (void *)plan->graph);
    g_qsort_with_data(steps.at, (int)steps.length, sizeof(uint32_t), compare_indices, NULL);

    part->shape = (orr_part_shape){0};
    part->instructions.length = part->blocks.length = part->turns.length = 0;
    lowerer->last_read.length = lowerer->turns.length = 0;
    lowerer->part = part;
    lowerer->slot = (orr_slot){number, part->members++, 0};
    lowerer->first_pass = lowerer->pass + 1;

    place_member(lowerer, operators);
    lower_tick(lowerer, operators, &steps);
    part->shape.start = lower_start(lowerer, operators, &steps);
    part->shape.scatter = lower_scatter(lowerer, operators, &steps);
    ORR_EACH(owner, operators)
        plan->operators[*owner].derive = lower_coefficients(lowerer, *owner);
    part->shape.fixed = lowerer->slot.row;
    orr_part_schedule(part, lowerer->turns.at);
    g_free(steps.at);
}

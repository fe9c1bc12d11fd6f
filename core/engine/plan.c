/* Splits a graph into connected groups of operators, and sorts the groups into parts by their shape. */
#include "core/engine/kernel.h"
#include "core/engine/machine.h"
#include "core/random/random.h"

#include <string.h>

enum {
    /* It takes this many groups of one shape to repay a part of their own. */
    FEWEST_MEMBERS = 4,
    MERGED_OPERATORS = 48, /* other groups are merged up to this size, to keep the processor's units busy */
};

#define APPEND(array, value) (*orr_array_push(array) = (value))

static void list_by_owner(orr_plan *plan) {
    const orr_graph *graph = plan->graph;
    for (uint32_t i = 0; i < graph->signals.length; i++)
        APPEND(&plan->operators[graph->signals.at[i].owner].signals, i);
    for (uint32_t i = 0; i < graph->lines.length; i++)
        APPEND(&plan->operators[graph->lines.at[i].owner].lines, i);
    for (uint32_t i = 0; i < graph->noises.length; i++)
        APPEND(&plan->operators[graph->noises.at[i].owner].noises, i);
    for (uint32_t i = 0; i < graph->steps.length; i++) {
        APPEND(&plan->operators[graph->steps.at[i].owner].steps, i);
        plan->operators[graph->steps.at[i].owner].ready = i;
    }
}

/* Grouping. */

/* `leaders` is a forest of operators, with a tree for each group. */
static uint32_t group_of(uint32_t *leaders, uint32_t owner) {
    while (leaders[owner] != owner)
        owner = leaders[owner] = leaders[leaders[owner]];
    return owner;
}

/* Joins `owner` with every operator that the values read, and gives the last step of any of them. */
static uint32_t join(const orr_plan *plan, uint32_t *leaders, uint32_t owner, const orr_ref *values,
                     size_t count) {
    const orr_graph *graph = plan->graph;
    g_autoptr(GArray) loads = orr_ir_find(graph->ir, values, count, ORR_OP_LOAD);
    uint32_t last = 0;
    for (guint i = 0; i < loads->len; i++) {
        const orr_node *load = orr_ir_node(graph->ir, g_array_index(loads, orr_ref, i));
        uint32_t source = load->space == ORR_PLANT_PARAMETER ? graph->parameters.at[load->index].owner
                          : load->space == ORR_PLANT_SIGNAL  ? graph->signals.at[load->index].owner
                                                             : owner;
        uint32_t a = group_of(leaders, owner), b = group_of(leaders, source);
        leaders[MAX(a, b)] = MIN(a, b);
        const orr_indices *steps = &plan->operators[source].steps;
        last = MAX(last, steps->at[steps->length - 1]);
    }
    return last;
}

/* Joins `owner` with the operators that its update reads, and makes the update wait for their last step. */
static void join_update(orr_plan *plan, uint32_t *leaders, uint32_t owner, const orr_ref *values,
                        size_t count) {
    uint32_t last = join(plan, leaders, owner, values, count);
    plan->operators[owner].ready = MAX(plan->operators[owner].ready, last);
}

/* Gives the operators of each group at the index of its first. */
static orr_indices *find_groups(orr_plan *plan) {
    const orr_graph *graph = plan->graph;
    uint32_t count = graph->operators.length;
    g_autofree uint32_t *leaders = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        leaders[i] = i;
    ORR_EACH(step, &graph->steps) {
        const orr_graph_call *call = step->kind == ORR_STEP_CALL ? &graph->calls.at[step->source] : NULL;
        join(plan, leaders, step->owner, call ? call->arguments : &step->value,
             call ? call->argument_count : 1);
    }
    ORR_EACH(state, &graph->states) {
        orr_ref values[] = {state->next, state->initial, state->scatter};
        join_update(plan, leaders, state->owner, values, state->scatters ? 3 : 2);
    }
    ORR_EACH(line, &graph->lines)
        join_update(plan, leaders, line->owner, (orr_ref[]){line->push, line->initial}, 2);

    orr_indices *members = g_new0(orr_indices, count);
    for (uint32_t i = 0; i < count; i++) {
        orr_indices *group = &members[group_of(leaders, i)];
        APPEND(group, i);
    }
    return members;
}

/* Parts. */

static void clear_part(orr_plan_part *part) {
    g_free(part->instructions.at);
    g_free(part->blocks.at);
    g_free(part->turns.at);
    g_free(part->defaults.at);
    g_free((void *)part->objects.at);
}

#define APPEND_BYTES(bytes, array)                                                                           \
    g_byte_array_append(bytes, (const guint8 *)(array).at, (array).length * sizeof *(array).at)

/* Gives a key that is equal for groups that can share their code. */
static GBytes *shape_of(orr_lowerer *lowerer, orr_indices *group) {
    orr_plan_part trial = {0};
    orr_lower_member(lowerer, group, &trial, UINT32_MAX);
    GByteArray *bytes = g_byte_array_append(g_byte_array_new(), (guint8 *)&trial.shape, sizeof trial.shape);
    APPEND_BYTES(bytes, trial.instructions);
    APPEND_BYTES(bytes, trial.blocks);
    APPEND_BYTES(bytes, trial.turns);
    clear_part(&trial);
    return g_byte_array_free_to_bytes(bytes);
}

/* Lists, at the index of the first group of each shape, all the groups that have it. */
static orr_indices *match_groups(orr_plan *plan, orr_lowerer *lowerer, orr_indices *groups) {
    orr_indices *matches = g_new0(orr_indices, plan->graph->operators.length);
    g_autoptr(GHashTable) shapes =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (uint32_t i = 0; i < plan->graph->operators.length; i++) {
        if (!groups[i].length)
            continue;
        GBytes *shape = shape_of(lowerer, &groups[i]);
        orr_indices *alike = g_hash_table_lookup(shapes, shape) ?: &matches[i];
        g_hash_table_insert(shapes, shape, alike);
        APPEND(alike, i);
    }
    return matches;
}

/* Lowers a member into the last part, or a new one, and works out its default coefficients. */
static void add_member(orr_plan *plan, orr_lowerer *lowerer, orr_indices *operators, bool new_part) {
    if (new_part)
        APPEND(&plan->parts, (orr_plan_part){0});
    orr_plan_part *part = &plan->parts.at[plan->parts.length - 1];
    uint32_t before = part->defaults.length;
    orr_lower_member(lowerer, operators, part, plan->parts.length - 1);
    orr_array_reserve(&part->defaults, before + part->shape.rows); /* room for the temporaries */
    orr_frame frame = {
        .rows = part->defaults.at + before,
        .strips = 1,
        .width = 1,
        .part = part,
        .lanes = 1,
        .wide = &orr_machine_2,
        .columns = {part->members - 1, 1},
    };
    ORR_EACH(owner, operators)
        orr_machine_1.interpret(&frame, plan->operators[*owner].derive, 0, 0, true);
}

static void make_parts(orr_plan *plan) {
    uint32_t count = plan->graph->operators.length;
    g_autofree orr_indices *groups = find_groups(plan);
    orr_lowerer *lowerer = orr_lowerer_new(plan);
    g_autofree orr_indices *matches = match_groups(plan, lowerer, groups);
    orr_indices merged = {0};
    for (uint32_t i = 0; i < count; i++) {
        ORR_EACH(group, &matches[i]) {
            if (matches[i].length >= FEWEST_MEMBERS)
                add_member(plan, lowerer, &groups[*group], group == matches[i].at);
            else
                ORR_EACH(owner, &groups[*group])
                    APPEND(&merged, *owner);
            g_free(groups[*group].at);
        }
        g_free(matches[i].at);
        if (merged.length >= (i + 1 < count ? MERGED_OPERATORS : 1)) {
            add_member(plan, lowerer, &merged, true);
            merged.length = 0;
        }
    }
    g_free(merged.at);
    orr_lowerer_free(lowerer);
}

orr_plan *orr_plan_new(const orr_graph *graph, const orr_signal_role *roles) {
    orr_plan *plan = g_new(orr_plan, 1);
    *plan = (orr_plan){
        .graph = graph,
        .slots[ORR_PLANT_SIGNAL] = g_new(orr_slot, graph->signals.length),
        .slots[ORR_PLANT_STATE] = g_new(orr_slot, graph->states.length),
        .slots[ORR_PLANT_PARAMETER] = g_new(orr_slot, graph->parameters.length),
        .slots[ORR_PLANT_COEFFICIENT] = g_new(orr_slot, graph->coefficients.length),
        .slots[ORR_PLANT_NOISE] = g_new(orr_slot, graph->noises.length),
        .inputs = g_malloc0_n(graph->input_count, sizeof *plan->inputs),
        .operators = g_new0(orr_plan_operator, graph->operators.length),
        .lines = g_new0(orr_plan_line, graph->lines.length),
        .roles = g_memdup2(roles, graph->signals.length * sizeof *roles),
        .noise_names = g_new(uint64_t, graph->noises.length),
        .memory_at = g_new0(size_t, graph->calls.length + 1),
    };
    pthread_mutex_init(&plan->lock, NULL);
    for (uint32_t i = 0; i < graph->noises.length; i++)
        plan->noise_names[i] = orr_random_hash(graph->noises.at[i].name);
    for (uint32_t i = 0; i < graph->calls.length; i++) {
        const orr_graph_call *call = &graph->calls.at[i];
        plan->memory_at[i + 1] = plan->memory_at[i] + call->memory_length;
        plan->call_room = MAX(plan->call_room, (size_t)call->argument_count + call->result_count);
    }
    list_by_owner(plan);
    make_parts(plan);
    return plan;
}

void orr_plan_free(orr_plan *plan) {
    if (!plan)
        return;
    g_slist_free_full(plan->kernels, (GDestroyNotify)orr_native_free);
    pthread_mutex_destroy(&plan->lock);
    ORR_EACH(part, &plan->parts)
        clear_part(part);
    for (int space = 0; space < ORR_PLANT_SPACES; space++)
        g_free(plan->slots[space]);
    for (uint32_t i = 0; i < plan->graph->input_count; i++)
        g_free(plan->inputs[i].at);
    for (uint32_t i = 0; i < plan->graph->lines.length; i++)
        g_free(plan->lines[i].ages.at);
    for (uint32_t i = 0; i < plan->graph->operators.length; i++) {
        g_free(plan->operators[i].signals.at);
        g_free(plan->operators[i].lines.at);
        g_free(plan->operators[i].noises.at);
        g_free(plan->operators[i].steps.at);
    }
    void *arrays[] = {plan->parts.at,  plan->inputs, plan->operators,   plan->lines,
                      plan->memory_at, plan->roles,  plan->noise_names, plan};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
}

uint32_t orr_plan_tile(const orr_plan *plan, bool interrupted) {
    /* A full batch of lanes should fit in the first-level cache if bursts are short, or else in the second.
     * */
    size_t cached_rows = interrupted ? 200 : 3000;
    size_t rows = 0;
    size_t per_summary =
        interrupted ? 0 : ORR_MOMENT_TERMS + ORR_WIDE_LOG_TICKS; /* which only some ticks touch */
    ORR_EACH(part, &plan->parts)
        rows += (part->shape.rows + (size_t)part->shape.sources * ORR_NOISE_TURNS +
                 part->shape.summarised * per_summary) *
                part->members;
    return rows <= cached_rows ? ORR_BATCH_STRIPS * ORR_WIDEST : ORR_WIDEST;
}

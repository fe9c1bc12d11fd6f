#include "core/engine/stages.h"

#include "core/digraph.h"

#include <string.h>

enum {
    /* A stage of this size has enough loops to hide each other's latency, and few enough for the registers.
     * */
    STAGE_INSTRUCTIONS = 96,
    /* For a loop of more instructions the compiler is slow, and there is nothing to gain. */
    LONGEST_LOOP = 1024,
};

typedef struct {
    const orr_plan_part *part;
    orr_staging *staging;
    uint32_t count;    /* of the instructions in a tick */
    orr_digraph needs; /* from each instruction to those that may not be in a later stage */
    bool *needed;
} cutter;

/* A strongly connected component: a feedback loop, or an instruction that is in none. Even levels are narrow,
 * and odd ones wide. */
typedef struct {
    orr_span members;
    uint32_t level;
    uint32_t deadline; /* the lowest level that needs it */
    bool narrow;
} component;

/* Notes that the instruction at `position` reads a place, and finds that value there. */
static void link_read(cutter *cut, uint32_t position, uint32_t place, uint32_t value) {
    if (value == ORR_UNSTAGED)
        return;
    uint32_t maker = value / 2;
    orr_staged_instruction *made = &cut->staging->instructions[maker];
    const orr_lane_instruction *instructions = cut->part->instructions.at;
    bool is_ring = place >= cut->part->shape.rows,
         by_call = instructions[position].op == ORR_OP_CALL || instructions[maker].op == ORR_OP_CALL;
    orr_digraph_link(&cut->needs, position, maker);
    if (is_ring || by_call) /* these have no tracks */
        orr_digraph_link(&cut->needs, maker, position);
    made->in_rows |= by_call;
    made->carried |= value % 2 && !is_ring;
}

static void link_instructions(cutter *cut) {
    const orr_plan_part *part = cut->part;
    uint32_t places = part->shape.rows + part->shape.lines, first = orr_part_steady_instructions(part);
    g_autofree uint32_t *values = g_new(uint32_t, places);
    memset(values, 0xff, places * sizeof *values);
    for (uint32_t i = first; i < cut->count; i++) {
        orr_footprint touched = orr_instruction_footprint(part, &part->instructions.at[i]);
        ORR_EACH_PLACE(place, touched.writes)
            values[place] = ORR_VALUE(i, true);
    }
    for (uint32_t i = first; i < cut->count; i++) {
        const orr_lane_instruction *instruction = &part->instructions.at[i];
        orr_footprint touched = orr_instruction_footprint(part, instruction);
        for (int k = 0; k < instruction->arity; k++)
            cut->staging->instructions[i].operands[k] = values[instruction->from[k]];
        ORR_EACH_PLACE(place, touched.reads)
            link_read(cut, i, place, values[place]);
        ORR_EACH_PLACE(place, touched.writes)
            values[place] = ORR_VALUE(i, false);
    }
}

/* The last tick of a burst is no part of a stretch, so a stretch need not show anything. */
static void find_needed(cutter *cut) {
    const orr_plan_part *part = cut->part;
    for (uint32_t number = part->shape.steady; number < part->blocks.length; number++) {
        const orr_basic_block *block = &part->blocks.at[number];
        for (uint32_t i = block->instructions.first;
             i < block->instructions.first + block->instructions.count; i++) {
            const orr_lane_instruction *instruction = &part->instructions.at[i];
            orr_staged_instruction *staged = &cut->staging->instructions[i];
            staged->turn = block->turn;
            staged->slow = part->turns.at[block->turn].turn.period > 1;
            staged->in_rows |= staged->slow && instruction->to < part->shape.fixed;
            cut->needed[i] = staged->carried || staged->in_rows || instruction->op == ORR_OP_PUSH ||
                             instruction->op == ORR_OP_CALL || instruction->to < part->shape.logged;
        }
    }
    orr_digraph_spread(&cut->needs, cut->needed);
}

#define EACH_NEED(edge, cut, position)                                                                       \
    for (uint32_t edge = (cut)->needs.first[position]; edge != ORR_NO_EDGE;                                  \
         edge = (cut)->needs.edges.at[edge].next)

/* Such an instruction's result is needed tick by tick, or comes from something that has no vector form. */
static bool is_narrow(const orr_staged_instruction *staged, uint8_t op) {
    return staged->slow || staged->carried || op >= ORR_OP_TIME || op == ORR_OP_TABLE || op == ORR_OP_CALL;
}

static bool is_costly(uint8_t op) {
    return op == ORR_OP_EXP || op == ORR_OP_LOG || orr_op_is_callout(op);
}

/* Gives each component the first level that suits it. `components` come after those that they need. */
static void level_early(const cutter *cut, const uint32_t *listed, const uint32_t *component_of,
                        component *components) {
    for (uint32_t i = 0; i < cut->count; i++) {
        uint32_t position = listed[i];
        component *own = &components[component_of[position]];
        uint8_t op = cut->part->instructions.at[position].op;
        if (!own->members.count++)
            *own = (component){{i, 1}, .deadline = UINT32_MAX};
        own->narrow |= own->members.count > 1 || is_narrow(&cut->staging->instructions[position], op);
        EACH_NEED(edge, cut, position)
            own->level = MAX(own->level, components[component_of[cut->needs.edges.at[edge].to]].level);
        bool complete = i + 1 == cut->count || component_of[listed[i + 1]] != component_of[position];
        bool unsuited = own->level % 2 ? own->narrow : !own->narrow && is_costly(op);
        own->level += complete && unsuited;
    }
}

/* Moves cheap instructions on to the next wide level, where that delays nothing. */
static void level_late(const cutter *cut, const uint32_t *listed, const uint32_t *component_of,
                       component *components) {
    for (uint32_t i = cut->count; i--;) {
        component *own = &components[component_of[listed[i]]];
        if (!cut->needed[listed[i]])
            continue;
        if (!own->narrow && own->deadline > own->level && own->deadline != UINT32_MAX)
            own->level |= 1;
        EACH_NEED(edge, cut, listed[i]) {
            component *needed = &components[component_of[cut->needs.edges.at[edge].to]];
            needed->deadline = MIN(needed->deadline, own->level);
        }
    }
}

static int compare_levels(const void *left, const void *right, G_GNUC_UNUSED void *unused) {
    return ORR_COMPARE(((const component *)left)->level, ((const component *)right)->level);
}

/* Deals the components to stages, level by level. Fails if one is too long. */
static bool deal_components(const cutter *cut) {
    g_autofree uint32_t *component_of = g_new(uint32_t, cut->count), *listed = g_new(uint32_t, cut->count);
    uint32_t count = orr_digraph_components(&cut->needs, component_of, listed), level = UINT32_MAX, size = 0;
    g_autofree component *components = g_new0(component, count);
    level_early(cut, listed, component_of, components);
    level_late(cut, listed, component_of, components);
    g_qsort_with_data(components, (int)count, sizeof *components, compare_levels, NULL);
    for (const component *each = components; each < components + count; each++) {
        if (each->members.count > LONGEST_LOOP)
            return false;
        if (!cut->needed[listed[each->members.first]])
            continue;
        if (each->level != level || size + each->members.count > STAGE_INSTRUCTIONS) {
            *orr_array_push(&cut->staging->stages) = (orr_stage){each->level % 2};
            level = each->level;
            size = 0;
        }
        size += each->members.count;
        for (uint32_t i = 0; i < each->members.count; i++)
            cut->staging->instructions[listed[each->members.first + i]].stage =
                cut->staging->stages.length - 1;
    }
    return true;
}

/* Lists the instructions of each stage, and gives a track to each value that leaves one. */
static void lay_tracks(const cutter *cut) {
    orr_staging *staging = cut->staging;
    for (uint32_t i = 0; i < cut->count; i++) {
        const orr_staged_instruction *reader = &staging->instructions[i];
        if (reader->stage == ORR_UNSTAGED)
            continue;
        *orr_array_push(&staging->stages.at[reader->stage].instructions) = i;
        for (int k = 0; k < cut->part->instructions.at[i].arity; k++) {
            uint32_t value = reader->operands[k];
            orr_staged_instruction *maker = value == ORR_UNSTAGED ? NULL : &staging->instructions[value / 2];
            if (maker && maker->stage != reader->stage && !maker->tracks[value % 2])
                maker->tracks[value % 2] = ++staging->tracks;
        }
    }
}

orr_staging orr_staging_new(const orr_plan_part *part) {
    uint32_t count = part->shape.start.first;
    orr_staging staging = {g_new(orr_staged_instruction, count)};
    if (part->turns.at[0].turn.period > 1) /* its idle ticks are better skipped */
        return staging;
    for (uint32_t i = 0; i < count; i++)
        staging.instructions[i] = (orr_staged_instruction){ORR_UNSTAGED};
    cutter cut = {part, &staging, count, orr_digraph_new(count), g_new0(bool, count)};
    link_instructions(&cut);
    find_needed(&cut);
    if (deal_components(&cut))
        lay_tracks(&cut);
    else
        staging.stages.length = 0;
    orr_digraph_clear(&cut.needs);
    g_free(cut.needed);
    return staging;
}

void orr_staging_clear(orr_staging *staging) {
    ORR_EACH(stage, &staging->stages)
        g_free(stage->instructions.at);
    g_free(staging->stages.at);
    g_free(staging->instructions);
}

/* Writes each stage as a loop over the ticks `t` of a stretch. */
#include "core/engine/emit.h"
#include "core/engine/stages.h"

#define PUT(...) g_string_append_printf(out->text, __VA_ARGS__)

typedef struct {
    GString *text;
    const orr_plan_part *part;
    const orr_staged_instruction *staged;
    const orr_stage *stage;
    uint32_t width; /* of the machine */
} writer;

/* Names the result that an instruction of this stage has in `row`. */
static void put_result(const writer *out, uint32_t position, uint32_t row) {
    if (out->staged[position].in_rows)
        PUT("rows[%u]", row);
    else
        PUT("v%u", position);
}

static void put_steady(const writer *out, uint32_t row) {
    PUT(out->stage->wide ? "FED(%u)" : "rows[%u]", row);
}

static void put_operand(const writer *out, uint32_t position, int which) {
    uint32_t value = out->staged[position].operands[which],
             row = out->part->instructions.at[position].from[which];
    if (value == ORR_UNSTAGED)
        put_steady(out, row);
    else if (out->staged[value / 2].stage == out->staged[position].stage)
        put_result(out, value / 2, row);
    else
        PUT("TRACK(%u)", out->staged[value / 2].tracks[value % 2] - 1);
}

static void put_instruction(const writer *out, uint32_t position) {
    const orr_lane_instruction *instruction = &out->part->instructions.at[position];
    if (instruction->op == ORR_OP_CALL) {
        PUT("CALL(%u, %u, %u);\n", instruction->index, instruction->from[0], instruction->to);
        return;
    }
    bool callout = orr_op_is_callout(instruction->op);
    put_result(out, position, instruction->to);
    PUT(" = %s(%u", callout ? "STAGE_CALL_OUT" : orr_op_macro(instruction->op),
        callout ? position : instruction->index);
    for (int k = 0; k < ORR_OPERANDS; k++) {
        PUT(", ");
        if (k < instruction->arity || (callout && k == 1))
            put_operand(out, position, MIN(k, instruction->arity - 1));
    }
    PUT(");\n");
}

static void put_track(const writer *out, uint32_t position, bool before) {
    if (!out->staged[position].tracks[before])
        return;
    PUT("TRACK(%u) = ", out->staged[position].tracks[before] - 1);
    put_result(out, position, out->part->instructions.at[position].to);
    PUT(";\n");
}

/* Starts a statement that logs a value, which must follow with `, i);`. */
static void put_log_place(const writer *out, uint32_t row) {
    PUT("for (size_t i = 0; i < WIDTH && t + i < count; i++) log[(%u + t + i) * %u + %u] = AT(",
        row / out->width * ORR_LOG_PITCH, out->width, row % out->width);
}

/* Hands an instruction's result to later stages and to the log. */
static void put_exports(const writer *out, uint32_t position) {
    uint32_t row = out->part->instructions.at[position].to;
    put_track(out, position, false);
    if (row >= out->part->shape.logged)
        return;
    put_log_place(out, row);
    put_result(out, position, row);
    PUT(", i);\n");
}

static bool starts_turn(const writer *out, const uint32_t *position) {
    return position == out->stage->instructions.at ||
           out->staged[position[-1]].turn != out->staged[*position].turn;
}

/* Writes the instructions from `first` on that share its turn, and gives where they end. */
static const uint32_t *put_turn(const writer *out, const uint32_t *first) {
    const uint32_t *end = first, *stage_end = out->stage->instructions.at + out->stage->instructions.length;
    bool slow = out->staged[*first].slow;
    if (slow)
        PUT("if (due%u >> t & 1) {\nuint64_t turn = turn%u++;\n", *first, *first);
    else
        PUT("{\nuint64_t turn = turn%u + t;\n", *first);
    do {
        put_instruction(out, *end);
        if (!slow)
            put_exports(out, *end);
    } while (++end < stage_end && !starts_turn(out, end));
    PUT("}\n");
    for (const uint32_t *position = first; slow && position < end; position++)
        put_exports(out, *position);
    return end;
}

static void put_variables(const writer *out) {
    ORR_EACH(position, &out->stage->instructions) {
        const orr_staged_instruction *staged = &out->staged[*position];
        if (starts_turn(out, position))
            PUT("uint64_t turn%u = stretch->clocks[%u].first, due%u = stretch->clocks[%u].due;\n", *position,
                staged->turn, *position, staged->turn);
        if (staged->carried || staged->slow)
            PUT("double v%u = rows[%u];\n", *position, out->part->instructions.at[*position].to);
        else
            PUT("VECTOR v%u;\n", *position);
    }
}

/* The first stage also logs the steady signals. */
static void put_steady_logs(const writer *out) {
    for (uint32_t i = 0; i < orr_part_steady_instructions(out->part); i++) {
        uint32_t row = out->part->instructions.at[i].to;
        if (row < out->part->shape.logged) {
            put_log_place(out, row);
            put_steady(out, row);
            PUT(", i);\n");
        }
    }
}

/* Lists the rows that a ramp might move under a narrow stage, and opens the loop that feeds them. */
static void put_feeding(const writer *out, bool first) {
    PUT("FIND_FED(");
    for (uint32_t row = 0; first && row < out->part->shape.logged; row++)
        PUT("%u, ", row);
    ORR_EACH(position, &out->stage->instructions) {
        orr_footprint touched = orr_instruction_footprint(out->part, &out->part->instructions.at[*position]);
        ORR_EACH_PLACE(place, touched.reads)
            if (place < out->part->shape.rows)
                PUT("%u, ", place);
    }
    PUT(");\ndo {\nFEED_ROWS();\n");
}

static void put_stage(const writer *out, bool first) {
    const orr_indices *instructions = &out->stage->instructions;
    PUT("(const orr_stretch *restrict stretch, double *restrict rows, const orr_ring *restrict rings, "
        "const double *restrict noise, double *restrict tracks, double *restrict log) {\n");
    put_variables(out);
    PUT("size_t t = 0, count = stretch->count, stop = count;\ndouble *const *feeds = stretch->feeds;\n"
        "const orr_bound_call *calls = stretch->calls;\n");
    if (out->stage->wide)
        PUT("do {\n");
    else
        put_feeding(out, first);
    PUT("do {\ndouble time = (double)(stretch->tick + (int64_t)t) * stretch->dt;\n");
    if (first)
        put_steady_logs(out);
    ORR_EACH(position, instructions)
        put_track(out, *position, true);
    for (const uint32_t *position = instructions->at; position < instructions->at + instructions->length;)
        position = put_turn(out, position);
    PUT("} while ((t += WIDTH) < stop);\n} while (t < count);\n");
    ORR_EACH(position, instructions) {
        if (out->staged[*position].carried && !out->staged[*position].in_rows)
            PUT("rows[%u] = v%u;\n", out->part->instructions.at[*position].to, *position);
    }
    PUT("}\n");
}

uint32_t orr_emit_stages(const orr_source *source, const orr_plan_part *part, size_t number, GString *table) {
    g_auto(orr_staging) staging = orr_staging_new(part);
    ORR_EACH(stage, &staging.stages) {
        writer out = {stage->wide ? source->wide : source->narrow, part, staging.instructions, stage,
                      source->width};
        g_string_append_printf(table, "stage_%zu_%td, ", number, stage - staging.stages.at);
        g_string_append_printf(out.text, "static void stage_%zu_%td", number, stage - staging.stages.at);
        put_stage(&out, stage == staging.stages.at);
    }
    return staging.tracks;
}

/* Writes a layout as C: its programs, and the calls that interpret.c makes as it goes over the slots. */
#include "core/engine/module.h"
#include "core/ir/instruction.h"
#include "ode/lanes/layout.h"
#include "ode/lanes/prelude.h"

/* An island's code is written out for each variable if it has at most the first of these. So is that of its
 * long steps, with the rates in line, if it has at most the second and no sampled input, which would make
 * those rare. */
enum { FEW_VARIABLES = 16, VERY_FEW_VARIABLES = 6, SHORT_RATES = 200 /* instructions */ };

#define SAY(...) g_string_append_printf(text, __VA_ARGS__)
#define ISLAND_FUNCTION(type, name, parameters)                                                              \
    SAY("UNROLLED " type " " name "_%u(const island_code *self, " parameters ") {\n", island->number)
#define EACH_STRIP "const orr_lane_frame *frame = strips->frame;\nEACH_OF(strip, strips) {\n"

static void name_row(GString *name, const orr_slot_call *call, const uint32_t *writers, uint32_t row) {
    if (row - call->registers.first < call->registers.count)
        g_string_printf(name, "v%u", writers[row - call->registers.first]);
    else
        g_string_printf(name, "strip[%u]", row);
}

/* In code that has a `strip` and a `frame`. Returns its length. */
static uint32_t emit_call(GString *text, const orr_slot_call *call) {
    g_autofree uint32_t *writers = g_new(uint32_t, call->registers.count + 1);
    g_autoptr(GString) a = g_string_new(NULL), b = g_string_new(NULL), c = g_string_new(NULL);
    uint32_t position = 0;
    SAY("{\nconst orr_callee *callee = &frame->callees[%u];\n", call->number);
    for (const orr_row_instruction *at = call->code; at->op != ORR_INSTRUCTION_RETURN; at++, position++) {
        name_row(a, call, writers, at->a);
        name_row(b, call, writers, at->b);
        name_row(c, call, writers, at->c);
        orr_emit_instruction(text, at->op, position, (GString *[]){a, b, c});
        if (at->to - call->registers.first < call->registers.count)
            writers[at->to - call->registers.first] = position;
        else
            SAY("strip[%u] = v%u;\n", at->to, position);
    }
    SAY("}\n");
    return position;
}

static void emit_changes(GString *text, const orr_lane_slot *slot) {
    ORR_EACH(signal, &slot->signals)
        SAY("changed = EITHER(changed, has_changed(strip, %u, %u));\n", slot->row, *signal);
}

/* Returns the length of its rates. */
static uint32_t emit_ties(GString *text, const orr_island_slot *island) {
    uint32_t length = 0;
    ISLAND_FUNCTION("void", "evaluate", "const strip_list *strips");
    SAY(EACH_STRIP);
    ORR_EACH(subsystem, &island->subsystems) {
        ORR_EACH(source, &(*subsystem)->sources)
            SAY("read_source(strip, %u, %u);\n", source->island->row, source->row);
        length += emit_call(text, &(*subsystem)->rates);
    }
    SAY("}\n}\n");
    ISLAND_FUNCTION("void", "find_limit", "const VECTOR *strip, step_limit *limit");
    ORR_EACH(subsystem, &island->subsystems)
        ORR_EACH(source, &(*subsystem)->sources)
            SAY("limit_by(strip, %u, %u, limit);\n", (*subsystem)->row, source->island->row);
    SAY("}\n");
    ISLAND_FUNCTION("void", "check_sweeps", "const strip_list *strips");
    SAY(EACH_STRIP);
    ORR_EACH(subsystem, &island->subsystems) {
        if (!(*subsystem)->check.code)
            continue;
        emit_call(text, &(*subsystem)->check);
        SAY("judge_sweep(strip, %u);\n", (*subsystem)->row);
    }
    SAY("}\n}\n");
    ISLAND_FUNCTION("void", "stir_guards", "VECTOR *strip, MASK stepped");
    ORR_EACH(guard, &island->readers)
        SAY("stir_guard(strip, %u, stepped);\n", (*guard)->row);
    SAY("}\n");
    ISLAND_FUNCTION("MASK", "is_disturbed", "const VECTOR *strip");
    SAY("MASK changed = IS(SPLAT(0.0));\n");
    ORR_EACH(subsystem, &island->subsystems) {
        emit_changes(text, *subsystem);
        ORR_EACH(source, &(*subsystem)->sources)
            SAY("changed = EITHER(changed, is_cut(strip, %u, %u));\n", (*subsystem)->row,
                source->island->row);
    }
    SAY("return changed;\n}\n");
    return length;
}

static bool reads_time(const orr_slot_call *call) {
    bool reads = false;
    for (const orr_row_instruction *at = call->code; at && at->op != ORR_INSTRUCTION_RETURN; at++)
        reads |= MIN(at->a, MIN(at->b, at->c)) <= ORR_LANE_TIME + ORR_RADIUS;
    return reads;
}

static bool is_timed(const orr_island_slot *island) {
    ORR_EACH(subsystem, &island->subsystems)
        if ((*subsystem)->sources.length || reads_time(&(*subsystem)->rates) ||
            reads_time(&(*subsystem)->check))
            return true;
    return false;
}

static void emit_description(GString *text, const orr_island_slot *island, const char *name, bool unrolled,
                             bool in_line) {
    uint32_t n = island->number, count = island->variables.length;
    SAY("static const island_code %s_%u = {%u, variables_%u, %u, %u, %d, %d, %d, evaluate_%s%u, "
        "find_limit_%u, "
        "check_sweeps_%u, "
        "stir_guards_%u, is_disturbed_%u, try_long_%u};\n",
        name, n, island->row, n, count, unrolled && count ? count : 1, island->algebraic, island->constant,
        is_timed(island), in_line ? "" : "apart_", n, n, n, n, n, n);
}

static void emit_island(GString *text, const orr_island_slot *island) {
    uint32_t n = island->number, count = island->variables.length;
    bool short_rates = emit_ties(text, island) <= SHORT_RATES,
         hot = short_rates && count <= VERY_FEW_VARIABLES && !island->algebraic;
    ORR_EACH(subsystem, &island->subsystems)
        hot &= !(*subsystem)->signals.length;
    SAY("static const orr_variable_slot variables_%u[] = {", n);
    ORR_EACH(variable, &island->variables)
        SAY("{%u, %d, %d}, ", variable->row, variable->recorded, variable->enclosed);
    SAY("};\nstatic __attribute__((noinline)) void evaluate_apart_%u(const island_code *self, const "
        "strip_list *strips) {\n"
        "evaluate_%u(self, strips);\n}\n",
        n, n);
    SAY("static __attribute__((noinline)) void try_long_%u(const island_code *self, const strip_list "
        "*strips);\n",
        n);
    emit_description(text, island, "island", count <= FEW_VARIABLES, short_rates);
    emit_description(text, island, "long_island", hot, hot);
    SAY("static void try_long_%u(const island_code *self, const strip_list *strips) {\n"
        "strip_list own = *strips;\ntry_high_order(&long_island_%u, &own);\n}\n",
        n, n);
}

static void emit_check(GString *text, const orr_lane_slot *guard) {
    if (guard->rhs->timed) {
        SAY("VECTOR end = ENDLESS;\n");
        ORR_EACH(source, &guard->sources)
            SAY("end = earlier_end(strip, %u, end);\n", source->island->row);
        SAY("enclose_time(strip, end);\n");
    }
    emit_call(text, &guard->check);
}

static void emit_guards(GString *text, const orr_lanes *lanes) {
    SAY("UNROLLED void test_guards(const strip_list *strips) {\n" EACH_STRIP);
    ORR_EACH(guard, &lanes->guards) {
        SAY("if (ANY(awaits_test(strip, %u))) {\n", (*guard)->row);
        emit_check(text, *guard);
        SAY("finish_test(strip, %u);\n}\n", (*guard)->row);
    }
    SAY("}\n}\nUNROLLED void take_signals(const orr_lane_frame *frame, size_t place) {\n"
        "VECTOR *strip = strip_at(frame, place);\nMASK changed;\n");
    for (uint32_t i = 0; i < lanes->signal_rows.length; i++)
        SAY("take_signal(frame, place, %u, %u);\n", i, lanes->signal_rows.at[i]);
    ORR_EACH(guard, &lanes->guards) {
        if (!(*guard)->signals.length)
            continue;
        SAY("changed = IS(SPLAT(0.0));\n");
        emit_changes(text, *guard);
        SAY("if (ANY(changed)) {\n");
        emit_check(text, *guard);
        SAY("judge_guard(strip, %u, changed);\n}\n", (*guard)->row);
    }
    SAY("}\nUNROLLED void restore_signals(const orr_lane_frame *frame, VECTOR *strip) {\n");
    ORR_EACH(row, &lanes->signal_rows)
        SAY("restore_signal(strip, %u);\n", *row);
    SAY("}\n");
}

static void emit_islands(GString *text, const orr_lanes *lanes) {
    ORR_EACH(island, &lanes->islands)
        emit_island(text, *island);
    SAY("UNROLLED void step_islands(const strip_list *strips, size_t first) {\n");
    for (uint32_t n = 0; n < lanes->islands.length; n++)
        SAY("step_island(&island_%u, strips);\n", n);
    SAY("}\nUNROLLED VECTOR earliest_end(const orr_lane_frame *frame, const VECTOR *strip) {\nVECTOR end = "
        "ENDLESS;\n");
    ORR_EACH(island, &lanes->islands)
        SAY("end = earlier_end(strip, %u, end);\n", (*island)->row);
    SAY("return end;\n}\nUNROLLED bool cut_islands(const orr_lane_frame *frame, size_t place) {\nbool again "
        "= false;\n");
    ORR_EACH(island, &lanes->islands)
        SAY("again |= cut_island(&island_%u, frame, strip_at(frame, place)) && %d;\n", (*island)->number,
            (*island)->read_by_earlier);
    SAY("return again;\n}\n");
}

/* One strip alone keeps its values in registers, which is quickest unless a few variables wait on a slow
 * function. */
static bool waits_on_rates(const orr_lanes *lanes) {
    bool slow = false;
    ORR_EACH(island, &lanes->islands)
        ORR_EACH(subsystem, &(*island)->subsystems)
            for (const orr_row_instruction *at = (*subsystem)->rates.code; at->op != ORR_INSTRUCTION_RETURN;
                 at++)
                slow |= at->op >= ORR_OP_EXP && at->op <= ORR_OP_TABLE &&
                        (*island)->variables.length <= VERY_FEW_VARIABLES;
    return slow;
}

GString *orr_lanes_source(const orr_lanes *lanes) {
    GString *text = orr_module_begin();
    if (lanes->width_bits)
        orr_module_widen(text, 1U << lanes->width_bits);
    SAY("#define BATCH %d\n%s", lanes->frame.strips > 1 && waits_on_rates(lanes) ? ORR_BATCH_STRIPS : 1,
        ORR_TRIAL_TEXT);
    emit_islands(text, lanes);
    emit_guards(text, lanes);
    return g_string_append(text, ORR_PASSES_TEXT "const orr_lane_kernel orr_kernel = {advance, follow};\n");
}

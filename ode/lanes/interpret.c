/* The vector interpreter of a layout, for one WIDTH. It goes over the slots where a kernel has them written
 * out. */
#include "ode/lanes/layout.h"

#include "core/elementary.h"
#include "core/ir/instruction.h"

#define BATCH (WIDTH == 1 ? 1 : ORR_BATCH_STRIPS)
#include "ode/lanes/trial.inc.h"

#define EXECUTE(name, arity, type, code)                                                                     \
    case ORR_OP_##name:                                                                                      \
        EACH_OF(strip, strips) {                                                                             \
            G_GNUC_UNUSED VECTOR a = strip[at.a], b = strip[at.b], c = strip[at.c];                          \
            strip[at.to] = code;                                                                             \
        }                                                                                                    \
        break;

// NOLINTNEXTLINE(readability-function-size): it counts the cases that the table expands to
UNROLLED void execute(const orr_slot_call *call, const strip_list *strips) {
    for (const orr_row_instruction *next = call->code;; next++) {
        orr_row_instruction at = *next;
        const orr_callee *callee = NULL;
        switch (at.op) {
            ORR_INLINE_OPS(EXECUTE)
        case ORR_INSTRUCTION_COPY:
            EACH_OF(strip, strips)
                strip[at.to] = strip[at.a];
            break;
        case ORR_INSTRUCTION_RETURN:
            return;
        default:
            callee = &strips->frame->callees[call->number];
            EACH_OF(strip, strips)
                callee->call_out(callee, next - call->code, (double *)&strip[at.a], (double *)&strip[at.b],
                                 (double *)&strip[at.to], WIDTH);
        }
    }
}

/* A full batch and a single strip are the commonest, and need no loops. */
static G_GNUC_NO_INLINE void run(const orr_slot_call *call, const strip_list *strips) {
    strip_list own = *strips;
    if (own.count == 1)
        execute(call, &(strip_list){own.frame, {own.at[0]}, 1});
    else if (own.count == BATCH)
        execute(call, (own.count = BATCH, &own));
    else
        execute(call, strips);
}

static const orr_lanes *lanes_of(const orr_lane_frame *frame) {
    return (const orr_lanes *)frame;
}

/* Islands. */

/* One as far as it is in use in some strips. */
typedef struct {
    island_code code;
    const orr_island_slot *slot;
    uint32_t subsystems;
} island_view;

#define EACH_PART(subsystem, self)                                                                           \
    for (orr_lane_slot *const *                                                                              \
             subsystem = ((const island_view *)(self))->slot->subsystems.at,                                 \
            *const *subsystem##_end = subsystem + ((const island_view *)(self))->subsystems;                 \
         subsystem < subsystem##_end; subsystem++)

UNROLLED void evaluate_subsystems(const island_code *self, const strip_list *strips) {
    EACH_PART(subsystem, self) {
        ORR_EACH(source, &(*subsystem)->sources)
            EACH_OF(strip, strips)
                read_source(strip, source->island->row, source->row);
        run(&(*subsystem)->rates, strips);
    }
}

UNROLLED void find_limit(const island_code *self, const VECTOR *strip, step_limit *limit) {
    EACH_PART(subsystem, self)
        ORR_EACH(source, &(*subsystem)->sources)
            limit_by(strip, (*subsystem)->row, source->island->row, limit);
}

UNROLLED void check_sweeps(const island_code *self, const strip_list *strips) {
    EACH_PART(subsystem, self) {
        if (!(*subsystem)->check.code)
            continue;
        run(&(*subsystem)->check, strips);
        EACH_OF(strip, strips)
            judge_sweep(strip, (*subsystem)->row);
    }
}

UNROLLED void stir_guards(const island_code *self, VECTOR *strip, MASK stepped) {
    ORR_EACH(guard, &((const island_view *)self)->slot->readers)
        stir_guard(strip, (*guard)->row, stepped);
}

UNROLLED MASK any_has_changed(const VECTOR *strip, const orr_lane_slot *slot) {
    MASK changed = IS(SPLAT(0.0));
    ORR_EACH(signal, &slot->signals)
        changed = EITHER(changed, has_changed(strip, slot->row, *signal));
    return changed;
}

UNROLLED MASK is_disturbed(const island_code *self, const VECTOR *strip) {
    MASK disturbed = IS(SPLAT(0.0));
    EACH_PART(subsystem, self) {
        disturbed = EITHER(disturbed, any_has_changed(strip, *subsystem));
        ORR_EACH(source, &(*subsystem)->sources)
            disturbed = EITHER(disturbed, is_cut(strip, (*subsystem)->row, source->island->row));
    }
    return disturbed;
}

UNROLLED void try_long(const island_code *self, const strip_list *strips);

UNROLLED island_view view_of(const orr_island_slot *slot, uint32_t subsystems) {
    const orr_lane_slot *last = slot->subsystems.at[subsystems - 1];
    return (island_view){{slot->row, slot->variables.at, last->first + last->count, 1, slot->algebraic,
                          slot->constant, true, evaluate_subsystems, find_limit, check_sweeps, stir_guards,
                          is_disturbed, try_long},
                         slot,
                         subsystems};
}

static G_GNUC_NO_INLINE void try_long_in(const orr_island_slot *slot, uint32_t subsystems,
                                         const strip_list *strips) {
    island_view view = view_of(slot, subsystems);
    try_high_order(&view.code, strips);
}

UNROLLED void try_long(const island_code *self, const strip_list *strips) {
    try_long_in(((const island_view *)self)->slot, ((const island_view *)self)->subsystems, strips);
}

UNROLLED void step_islands(const strip_list *batch, size_t first) {
    ORR_EACH(slot, &lanes_of(batch->frame)->islands) {
        strip_list strips = {batch->frame};
        uint32_t subsystems = 0;
        EACH_OF(strip, batch) {
            uint32_t own = (*slot)->strip_subsystems[first + strip_place];
            if (!own)
                continue;
            island_view view = view_of(*slot, own);
            if (plan_trial(&view.code, strip, batch->frame->dt)) {
                strips.at[strips.count++] = strip;
                subsystems = MAX(subsystems, own);
            }
        }
        if (!strips.count)
            continue;
        island_view view = view_of(*slot, subsystems);
        take_trial(&view.code, &strips);
    }
}

UNROLLED VECTOR earliest_end(const orr_lane_frame *frame, const VECTOR *strip) {
    VECTOR end = ENDLESS;
    ORR_EACH(island, &lanes_of(frame)->islands)
        end = earlier_end(strip, (*island)->row, end);
    return end;
}

UNROLLED bool cut_islands(const orr_lane_frame *frame, size_t place) {
    bool again = false;
    ORR_EACH(slot, &lanes_of(frame)->islands) {
        if (!(*slot)->strip_subsystems[place])
            continue;
        island_view view = view_of(*slot, (*slot)->strip_subsystems[place]);
        again |= cut_island(&view.code, frame, strip_at(frame, place)) && (*slot)->read_by_earlier;
    }
    return again;
}

/* Guards and signals. */

static void check_guard(const orr_lane_slot *guard, const strip_list *strips) {
    if (guard->rhs->timed) {
        EACH_OF(strip, strips) {
            VECTOR end = ENDLESS;
            ORR_EACH(source, &guard->sources)
                end = earlier_end(strip, source->island->row, end);
            enclose_time(strip, end);
        }
    }
    run(&guard->check, strips);
}

UNROLLED void test_guards(const strip_list *batch) {
    ORR_EACH(guard, &lanes_of(batch->frame)->guards) {
        strip_list strips = {batch->frame};
        EACH_OF(strip, batch)
            if (ANY(awaits_test(strip, (*guard)->row)))
                strips.at[strips.count++] = strip;
        if (!strips.count)
            continue;
        check_guard(*guard, &strips);
        EACH_OF(strip, &strips)
            finish_test(strip, (*guard)->row);
    }
}

UNROLLED void take_signals(const orr_lane_frame *frame, size_t place) {
    const orr_lanes *lanes = lanes_of(frame);
    VECTOR *strip = strip_at(frame, place);
    for (uint32_t i = 0; i < lanes->signal_rows.length; i++)
        take_signal(frame, place, i, lanes->signal_rows.at[i]);
    ORR_EACH(guard, &lanes->guards) {
        MASK changed = any_has_changed(strip, *guard);
        if (!(*guard)->signals.length || !ANY(changed))
            continue;
        check_guard(*guard, &(strip_list){frame, {strip}, 1});
        judge_guard(strip, (*guard)->row, changed);
    }
}

UNROLLED void restore_signals(const orr_lane_frame *frame, VECTOR *strip) {
    ORR_EACH(row, &lanes_of(frame)->signal_rows)
        restore_signal(strip, *row);
}

#include "ode/lanes/passes.inc.h"

static void sample(const orr_lane_frame *frame, uint32_t island, uint32_t variable, double time,
                   double *row) {
    for (size_t place = 0; place < frame->strips; place++) {
        const VECTOR *strip = strip_at(frame, place);
        SET(((VECTOR *)row)[place], IS(strip[ORR_LANE_LOADED]),
            value_at(strip, island, variable, SPLAT(time)));
    }
}

const orr_lane_stepping G_PASTE(orr_lane_stepping_, WIDTH) = {{advance, follow}, sample};

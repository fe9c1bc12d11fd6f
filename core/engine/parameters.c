/* Setting and ramping parameters, and keeping up the coefficients and lines that follow from them. */
#include "core/engine/lanes.h"

#include <stdlib.h>
#include <string.h>

static orr_slot slot_of(const orr_engine *engine, uint32_t parameter) {
    return engine->plan->slots[ORR_PLANT_PARAMETER][parameter];
}

static const orr_plan_operator *owner_of(const orr_engine *engine, uint32_t parameter) {
    return &engine->plan->operators[engine->graph->parameters.at[parameter].owner];
}

static orr_batch *batch_of(const orr_engine *engine, uint32_t lane, uint32_t parameter) {
    return orr_column_of(engine, slot_of(engine, parameter), lane).batch;
}

double orr_engine_parameter(const orr_engine *engine, uint32_t lane, uint32_t parameter) {
    return *orr_slot_at(engine, slot_of(engine, parameter), lane);
}

static void derive(orr_engine *engine, uint32_t lane, uint32_t parameter, double value) {
    double *held = orr_slot_at(engine, slot_of(engine, parameter), lane);
    if (orr_is_same(*held, value))
        return;
    orr_slot_write(engine, slot_of(engine, parameter), lane, value);
    orr_engine_run_column(engine, slot_of(engine, parameter), lane, owner_of(engine, parameter)->derive);
}

static void fit_lines(orr_engine *engine, uint32_t lane, const orr_plan_operator *owner) {
    ORR_EACH(line, &owner->lines)
        orr_engine_fit_line(engine, lane, *line);
}

orr_parameter_ramp *orr_engine_find_ramp(const orr_engine *engine, uint32_t lane, uint32_t parameter) {
    orr_batch *batch = batch_of(engine, lane, parameter);
    ORR_EACH(ramp, &batch->ramps)
        if (ramp->lane == lane && ramp->parameter == parameter)
            return ramp;
    return NULL;
}

static void cancel_ramp(orr_engine *engine, uint32_t lane, uint32_t parameter) {
    orr_batch *batch = batch_of(engine, lane, parameter);
    orr_parameter_ramp *ramp = orr_engine_find_ramp(engine, lane, parameter);
    if (!ramp)
        return;
    memmove(ramp, ramp + 1, (batch->ramps.at + --batch->ramps.length - ramp) * sizeof *ramp);
    batch->changed = engine->tick;
}

void orr_engine_set_parameter(orr_engine *engine, uint32_t lane, uint32_t parameter, double value) {
    cancel_ramp(engine, lane, parameter);
    derive(engine, lane, parameter, value);
    fit_lines(engine, lane, owner_of(engine, parameter));
}

void orr_engine_set_parameters(orr_engine *engine, uint32_t parameter, const double *values) {
    const orr_plan_operator *owner = owner_of(engine, parameter);
    orr_slot slot = slot_of(engine, parameter);
    for (uint32_t lane = 0, count = 0; lane < engine->lane_count; lane += count) {
        orr_lane_column column = orr_column_of(engine, slot, lane);
        if (owner->derive.count || owner->lines.length || column.batch->ramps.length) {
            count = 1;
            orr_engine_set_parameter(engine, lane, parameter, values[lane]);
        } else {
            count = MIN(column.batch->frame.width - column.offset, engine->lane_count - lane);
            memcpy(orr_column_at(column, slot.row), values + lane, count * sizeof *values);
            column.batch->changed = engine->tick;
        }
    }
}

/* The sum of the lengths and steady ages of an operator's lines, all of which grow with its dead time. */
static double reach_of(const orr_engine *engine, uint32_t lane, const orr_plan_operator *owner) {
    double sum = 0;
    ORR_EACH(index, &owner->lines) {
        const orr_plan_line *line = &engine->plan->lines[*index];
        orr_lane_column column = orr_column_of(engine, line->kept, lane);
        sum += *orr_column_at(column, line->length);
        ORR_EACH(row, &line->ages)
            sum += *orr_column_at(column, *row);
    }
    return sum;
}

/* Tries the ramp's end, so that a dead time that would grow too long fails now, not in the middle of a burst.
 */
static void look_ahead(orr_engine *engine, orr_parameter_ramp *ramp) {
    double reach = reach_of(engine, ramp->lane, ramp->owner);
    derive(engine, ramp->lane, ramp->parameter, ramp->to);
    ramp->moves_lines = reach_of(engine, ramp->lane, ramp->owner) != reach;
    ORR_EACH(line, &ramp->owner->lines)
        orr_engine_check_line(engine, ramp->lane, *line);
    derive(engine, ramp->lane, ramp->parameter, ramp->from);
}

void orr_engine_ramp_parameter(orr_engine *engine, uint32_t lane, uint32_t parameter, double to,
                               double over) {
    if (!(over > 0)) {
        orr_engine_set_parameter(engine, lane, parameter, to);
        return;
    }
    double *value = orr_slot_at(engine, slot_of(engine, parameter), lane);
    orr_parameter_ramp ramp = {lane, parameter, (double)engine->tick,       *value, to,
                               over, value,     owner_of(engine, parameter)};
    look_ahead(engine, &ramp);
    cancel_ramp(engine, lane, parameter);
    orr_batch *batch = batch_of(engine, lane, parameter);
    orr_parameter_ramp *place = orr_array_push(&batch->ramps);
    for (; place > batch->ramps.at && place[-1].owner->derive.first > ramp.owner->derive.first; place--)
        *place = place[-1];
    *place = ramp;
    batch->feeds.rows.length = 0;
}

double orr_engine_ramp_left(const orr_engine *engine, uint32_t lane, uint32_t parameter, double *to) {
    const orr_parameter_ramp *ramp = orr_engine_find_ramp(engine, lane, parameter);
    if (!ramp)
        return 0;
    *to = ramp->to;
    return fmax(ramp->over - ((double)engine->tick - ramp->start) * engine->graph->dt, 0);
}

/* Marks the results of those instructions that read a marked row, and no others. */
static void spread_marks(const orr_plan_part *part, orr_span instructions, bool *marked) {
    for (uint32_t i = instructions.first; i < instructions.first + instructions.count; i++) {
        const orr_lane_instruction *instruction = &part->instructions.at[i];
        bool reads = false;
        for (int k = 0; k < instruction->arity; k++)
            reads |= marked[instruction->from[k]];
        marked[instruction->to] = reads || (marked[instruction->to] && instruction->to < part->shape.fixed);
    }
}

bool orr_batch_find_feeds(orr_batch *batch) {
    const orr_plan_part *part = batch->frame.part;
    orr_feeds *feeds = &batch->feeds;
    if (feeds->rows.length)
        return feeds->values;
    g_autofree bool *moved = g_new0(bool, part->shape.rows);
    ORR_EACH(ramp, &batch->ramps) {
        moved[ramp->value - batch->frame.rows] = true;
        spread_marks(part, ramp->owner->derive, moved);
    }
    memset(moved + part->shape.fixed, 0, part->shape.rows - part->shape.fixed);
    spread_marks(part, (orr_span){0, orr_part_steady_instructions(part)}, moved);
    for (uint32_t row = 0; row < part->shape.rows; row++)
        if (moved[row])
            *orr_array_push(&feeds->rows) = row;
    free(feeds->values);
    g_free((void *)feeds->by_row);
    feeds->values = orr_rows_new((size_t)feeds->rows.length * ORR_STRETCH_TICKS);
    feeds->by_row = g_new0(double *, part->shape.rows);
    for (size_t i = 0; feeds->values && i < feeds->rows.length; i++)
        feeds->by_row[feeds->rows.at[i]] = feeds->values + i * ORR_STRETCH_TICKS;
    return feeds->values;
}

/* Returns whether the ramp goes on. One with no line between its ends (an infinity, a NaN) steps at its end.
 */
static bool move(const orr_parameter_ramp *ramp, double tick, double dt) {
    double share = (tick - ramp->start) * dt / ramp->over, span = ramp->to - ramp->from;
    bool goes_on = share < 1 - 4 * DBL_EPSILON;
    *ramp->value = !goes_on ? ramp->to : isfinite(span) ? ramp->from + span * share : ramp->from;
    return goes_on;
}

/* Coefficients are worked out for the whole batch at once, which changes nothing in a column without a ramp.
 */
void orr_batch_ramp(orr_batch *batch, int64_t tick) {
    orr_engine *engine = batch->frame.engine;
    bool tidy = false;
    ORR_EACH(ramp, &batch->ramps) {
        tidy |= !move(ramp, (double)tick, engine->graph->dt) || ramp->moves_lines;
        orr_span instructions = ramp->owner->derive;
        if (instructions.count &&
            (ramp + 1 == ramp_end || memcmp(&ramp[1].owner->derive, &instructions, sizeof instructions) != 0))
            batch->machine->interpret(&batch->frame, instructions, 0, 0, true);
    }
    if (!tidy)
        return;
    orr_parameter_ramp *kept = batch->ramps.at;
    ORR_EACH(ramp, &batch->ramps) {
        if (ramp->moves_lines)
            fit_lines(engine, ramp->lane, ramp->owner);
        if (move(ramp, (double)tick, engine->graph->dt))
            *kept++ = *ramp;
        else
            batch->changed = tick;
    }
    batch->ramps.length = kept - batch->ramps.at;
}

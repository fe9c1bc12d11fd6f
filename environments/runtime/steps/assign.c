/* Running the steps that change or record a value. */
#include "environments/runtime/changes.h"
#include "environments/runtime/steps/activation.h"
#include <string.h>

const orr_step *orr_do_set_locals(const orr_step *step, orr_activation *turn) {
    ORR_EACH(pair, &step->pairs)
        turn->locals[pair->slot] = orr_turn_value(turn, pair->value);
    return step->next;
}

/* The event log has every change to the plant. A process with an `origin` also logs its variables, but for
 * those whose names start with an underscore. NULL if this change is not logged. */
static const char *origin_of(const orr_step *step, const orr_symbol *symbol) {
    if (symbol->setting || symbol->kind == ORR_SYMBOL_SETTING)
        return step->origin ? step->origin : "process";
    const char *dot = step->origin ? strrchr(symbol->name, '.') : NULL;
    return *(dot ? dot + 1 : symbol->name) == '_' ? NULL : step->origin;
}

static G_GNUC_NO_INLINE void assign(const orr_step *step, const orr_activation *turn,
                                    const orr_symbol *symbol, double value, double over) {
    const char *origin = turn->run->timeline.tracer ? origin_of(step, symbol) : NULL;
    if (origin)
        orr_run_assign_logged(turn->run, symbol, ORR_SET, value, over, origin);
    else
        orr_run_assign(turn->run, symbol, ORR_SET, value, over);
}

/* Conditions see the assignments of one step together. */
const orr_step *orr_do_set_any(const orr_step *step, orr_activation *turn) {
    orr_timeline *timeline = &turn->run->timeline;
    bool plain = !timeline->tracer && !turn->run->model->checks && !turn->run->ramps.length;
    orr_timeline_hold(timeline);
    ORR_EACH(pair, &step->pairs) {
        double value = orr_turn_value(turn, pair->value);
        const orr_symbol *symbol = orr_turn_symbol(turn, &pair->target);
        if (!symbol)
            turn->locals[pair->slot] = value;
        else if (ORR_LIKELY(plain && symbol->kind == ORR_SYMBOL_VARIABLE))
            orr_cell_set(timeline, symbol->cell, value);
        else
            assign(step, turn, symbol, value, 0);
    }
    orr_timeline_flush(timeline);
    return step->next;
}

const orr_step *orr_do_set_remaining(const orr_step *step, orr_activation *turn) {
    orr_wait_set_remaining(turn->env, turn->locals[step->slot]);
    return step->next;
}

static G_GNUC_NO_INLINE bool reads_a_missing_signal(const orr_formula *formula, orr_run *run) {
    for (uint32_t i = 0; i < formula->pull_count; i++)
        if (isnan(orr_run_read(run, formula->pulls[i])))
            return true;
    return false;
}

/* A missing reading is left out. Any other NaN is a mistake, and fails the run. */
const orr_step *orr_do_tally(const orr_step *step, orr_activation *turn) {
    double value = orr_step_value(step, turn);
    if (ORR_UNLIKELY(isnan(value)) && reads_a_missing_signal(step->value, turn->run))
        return step->next;
    orr_tally_record(turn->env, (orr_variable){orr_turn_index(turn, &step->target)}, value);
    return step->next;
}

const orr_step *orr_do_ramp(const orr_step *step, orr_activation *turn) {
    double to = orr_step_value(step, turn), over = orr_turn_value(turn, step->data);
    if (over >= 0 && over < INFINITY)
        assign(step, turn, orr_turn_symbol(turn, &step->target), to, over);
    else
        orr_env_fail(turn->env, ORR_ERROR_RUN, "a ramp cannot take %g", over);
    return step->next;
}

const orr_step *orr_do_read_goal(const orr_step *step, orr_activation *turn) {
    turn->locals[step->slot] = orr_run_heading(turn->run, orr_turn_symbol(turn, &step->target)).to;
    return step->next;
}

const orr_step *orr_do_read_arrival(const orr_step *step, orr_activation *turn) {
    turn->locals[step->slot] = orr_run_heading(turn->run, orr_turn_symbol(turn, &step->target)).end;
    return step->next;
}

const orr_step *orr_do_log(const orr_step *step, orr_activation *turn) {
    const orr_log_line *line = step->data;
    orr_timeline_trace(&turn->run->timeline, (orr_trace){.kind = line->kind,
                                                         .target = line->target,
                                                         .value = orr_turn_option(turn, step->value, NAN),
                                                         .unit = -1,
                                                         .text = line->text,
                                                         .before = NAN,
                                                         .origin = step->origin ? step->origin : "log"});
    return step->next;
}

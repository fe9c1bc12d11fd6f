/* Steps that change or record a value. */
#include "environments/model/steps/coder.h"

#include <string.h>

static const orr_step *set_locals(const orr_step *step, orr_activation *turn) {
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

static void assign(const orr_step *step, const orr_activation *turn, const orr_target *target, double value,
                   double over) {
    const orr_symbol *symbol = orr_turn_symbol(turn, target);
    const char *origin = turn->run->timeline.tracer ? origin_of(step, symbol) : NULL;
    if (origin)
        orr_run_assign_logged(turn->run, symbol, ORR_SET, value, over, origin);
    else
        orr_run_assign(turn->run, symbol, ORR_SET, value, over);
}

/* Conditions see the assignments of one step together. */
static const orr_step *set_any(const orr_step *step, orr_activation *turn) {
    orr_timeline *timeline = &turn->run->timeline;
    orr_timeline_hold(timeline);
    ORR_EACH(pair, &step->pairs) {
        double value = orr_turn_value(turn, pair->value);
        if (pair->target.symbol)
            assign(step, turn, &pair->target, value, 0);
        else
            turn->locals[pair->slot] = value;
    }
    orr_timeline_flush(timeline);
    return step->next;
}

static const orr_step *set_remaining(const orr_step *step, orr_activation *turn) {
    orr_wait_set_remaining(turn->env, turn->locals[step->slot]);
    return step->next;
}

static void add_assignment(orr_coder *coder, orr_step *step, const char *name, orr_place place,
                           const orr_formula *value) {
    orr_pair pair = {.slot = orr_coder_find_slot(coder, name), .value = value};
    if (pair.slot == ORR_NO_SLOT) {
        pair.target = orr_coder_target(coder, name, place, ORR_ASSIGNABLE, NULL);
        step->run = set_any;
    } else if (pair.slot == coder->remaining) {
        orr_coder_emit(coder, set_remaining)->slot = pair.slot;
    } else if (pair.slot == coder->script->defaults.length) {
        orr_error_add(coder->compiler->error, ORR_ERROR_SCENARIO, place, "'self' cannot be assigned");
    }
    *orr_array_push(&step->pairs) = pair;
}

void orr_step_set(orr_coder *coder) {
    orr_step *step = orr_coder_emit(coder, set_locals);
    ORR_SPEC_EACH(entry, coder->at.argument)
        add_assignment(coder, step, orr_spec_key(entry), orr_spec_key_place(entry),
                       orr_coder_formula(coder, entry));
}

void orr_coder_emit_copy(orr_coder *coder, const char *name, orr_place place, uint32_t slot) {
    orr_ref load = orr_ir_load(coder->compiler->model->ir, ORR_SPACE_LOCAL, slot);
    add_assignment(coder, orr_coder_emit(coder, set_locals), name, place,
                   orr_formula_new(coder->compiler, load, place));
}

void orr_coder_emit_each(orr_coder *coder, orr_step_function *run, unsigned kinds) {
    ORR_SPEC_EACH(entry, coder->at.argument) {
        orr_step *step = orr_coder_emit(coder, run);
        step->target = orr_coder_target(coder, orr_spec_key(entry), orr_spec_key_place(entry), kinds, NULL);
        step->value = orr_coder_formula(coder, entry);
    }
}

static G_GNUC_NO_INLINE bool reads_a_missing_signal(const orr_formula *formula, orr_run *run) {
    for (uint32_t i = 0; i < formula->pull_count; i++)
        if (isnan(orr_run_read(run, formula->pulls[i])))
            return true;
    return false;
}

/* A missing reading is left out. Any other NaN is a mistake, and fails the run. */
static const orr_step *run_tally(const orr_step *step, orr_activation *turn) {
    double value = orr_step_value(step, turn);
    if (ORR_UNLIKELY(isnan(value)) && reads_a_missing_signal(step->value, turn->run))
        return step->next;
    orr_tally_record(turn->env, (orr_variable){orr_turn_index(turn, &step->target)}, value);
    return step->next;
}

void orr_step_tally(orr_coder *coder) {
    orr_coder_emit_each(coder, run_tally, ORR_KIND(TALLY));
}

static const orr_step *run_ramp(const orr_step *step, orr_activation *turn) {
    double to = orr_step_value(step, turn), over = orr_turn_value(turn, step->data);
    if (over >= 0 && over < INFINITY)
        assign(step, turn, &step->target, to, over);
    else
        orr_env_fail(turn->env, ORR_ERROR_RUN, "a ramp cannot take %g", over);
    return step->next;
}

void orr_step_ramp(orr_coder *coder) {
    const orr_spec *target = orr_coder_option(coder, "target");
    orr_step *step = orr_coder_emit(coder, run_ramp);
    if (orr_coder_find_slot(coder, orr_spec_text(target)) == ORR_NO_SLOT)
        step->target = orr_coder_named(coder, target, ORR_ASSIGNABLE, NULL);
    else
        ORR_STEP_ERROR(coder, target, "a local cannot be ramped; give it a rate with 'work'");
    step->value = orr_coder_formula(coder, orr_coder_option(coder, "to"));
    step->data = orr_coder_formula(coder, orr_coder_option(coder, "over"));
}

typedef struct {
    const char *kind, *target, *text;
} log_line;

static const orr_step *run_log(const orr_step *step, orr_activation *turn) {
    const log_line *line = step->data;
    orr_timeline_trace(&turn->run->timeline, (orr_trace){.kind = line->kind,
                                                         .target = line->target,
                                                         .value = orr_turn_option(turn, step->value, NAN),
                                                         .unit = -1,
                                                         .text = line->text,
                                                         .before = NAN,
                                                         .origin = step->origin ? step->origin : "log"});
    return step->next;
}

static const char *text_or(const orr_spec *node, const char *fallback) {
    return orr_spec_text(node) ? orr_spec_text(node) : fallback;
}

void orr_step_log(orr_coder *coder) {
    orr_step *step = orr_coder_emit(coder, run_log);
    log_line line = {text_or(orr_coder_option(coder, "kind"), "log"),
                     text_or(orr_coder_option(coder, "target"), ""),
                     text_or(orr_coder_subject(coder, "text"), "")};
    step->data = orr_model_own(coder->compiler->model, g_memdup2(&line, sizeof line), g_free);
    step->value = orr_coder_formula(coder, orr_coder_option(coder, "value"));
}

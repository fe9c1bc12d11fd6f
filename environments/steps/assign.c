/* Steps that change or record a value. */
#include "environments/steps/builder.h"

static const orr_step *set_locals(const orr_step *step, orr_turn *turn) {
    ORR_EACH(pair, &step->pairs)
        turn->locals[pair->slot] = orr_turn_value(turn, pair->value);
    return step->next;
}

static void assign(const orr_step *step, const orr_turn *turn, const orr_target *target, double value,
                   double over) {
    const orr_symbol *symbol = orr_turn_symbol(turn, target);
    if (step->origin)
        orr_run_assign_logged(turn->run, symbol, ORR_SET, value, over, step->origin);
    else
        orr_run_assign(turn->run, symbol, ORR_SET, value, over);
}

/* Conditions see the assignments of one step together. */
static const orr_step *set_any(const orr_step *step, orr_turn *turn) {
    orr_timeline *line = &turn->run->line;
    orr_timeline_hold(line);
    ORR_EACH(pair, &step->pairs) {
        double value = orr_turn_value(turn, pair->value);
        if (pair->target.symbol)
            assign(step, turn, &pair->target, value, 0);
        else
            turn->locals[pair->slot] = value;
    }
    orr_timeline_flush(line);
    return step->next;
}

static const orr_step *set_remaining(const orr_step *step, orr_turn *turn) {
    orr_wait_set_remaining(turn->env, turn->locals[step->slot]);
    return step->next;
}

static void add_assignment(orr_builder *builder, orr_step *step, const char *name, orr_place place,
                           const orr_formula *value) {
    orr_pair pair = {.slot = orr_builder_find_slot(builder, name), .value = value};
    if (pair.slot == ORR_NO_SLOT) {
        pair.target = orr_builder_target(builder, name, place, ORR_ASSIGNABLE, NULL);
        step->run = set_any;
    } else if (pair.slot == builder->remaining) {
        orr_builder_emit(builder, set_remaining)->slot = pair.slot;
    } else if (pair.slot == builder->script->defaults.length) {
        orr_error_add(builder->compiler->error, ORR_ERROR_SCENARIO, place, "'self' cannot be assigned");
    }
    *orr_array_push(&step->pairs) = pair;
}

void orr_step_set(orr_builder *builder) {
    orr_step *step = orr_builder_emit(builder, set_locals);
    ORR_SPEC_EACH(entry, builder->at.argument)
        add_assignment(builder, step, orr_spec_key(entry), orr_spec_key_place(entry),
                       orr_builder_formula(builder, entry));
}

void orr_builder_emit_copy(orr_builder *builder, const char *name, orr_place place, uint32_t slot) {
    orr_ref load = orr_ir_load(builder->compiler->model->ir, ORR_SPACE_LOCAL, slot);
    add_assignment(builder, orr_builder_emit(builder, set_locals), name, place,
                   orr_formula_new(builder->compiler, load, place));
}

void orr_builder_emit_each(orr_builder *builder, orr_step_function *run, unsigned kinds) {
    ORR_SPEC_EACH(entry, builder->at.argument) {
        orr_step *step = orr_builder_emit(builder, run);
        step->target =
            orr_builder_target(builder, orr_spec_key(entry), orr_spec_key_place(entry), kinds, NULL);
        step->value = orr_builder_formula(builder, entry);
    }
}

static const orr_step *run_tally(const orr_step *step, orr_turn *turn) {
    double value = orr_turn_value(turn, step->value);
    orr_tally_record(turn->env, (orr_variable){orr_turn_index(turn, &step->target)}, value);
    return step->next;
}

void orr_step_tally(orr_builder *builder) {
    orr_builder_emit_each(builder, run_tally, ORR_KIND(TALLY));
}

static const orr_step *run_ramp(const orr_step *step, orr_turn *turn) {
    double to = orr_turn_value(turn, step->value), over = orr_turn_value(turn, step->data);
    if (over >= 0 && over < INFINITY)
        assign(step, turn, &step->target, to, over);
    else
        orr_env_fail(turn->env, ORR_ERROR_RUN, "a ramp cannot take %g", over);
    return step->next;
}

void orr_step_ramp(orr_builder *builder) {
    const orr_spec *target = orr_builder_option(builder, "target");
    orr_step *step = orr_builder_emit(builder, run_ramp);
    if (orr_builder_find_slot(builder, orr_spec_text(target)) == ORR_NO_SLOT)
        step->target = orr_builder_named(builder, target, ORR_ASSIGNABLE, NULL);
    else
        ORR_STEP_ERROR(builder, target, "a local cannot be ramped; give it a rate with 'work'");
    step->value = orr_builder_formula(builder, orr_builder_option(builder, "to"));
    step->data = orr_builder_formula(builder, orr_builder_option(builder, "over"));
}

typedef struct {
    const char *kind, *target, *text;
} log_line;

static const orr_step *run_log(const orr_step *step, orr_turn *turn) {
    const log_line *line = step->data;
    orr_env_log(turn->env, line->kind, line->target, orr_turn_option(turn, step->value, NAN), line->text);
    return step->next;
}

static const char *text_or(const orr_spec *node, const char *fallback) {
    return orr_spec_text(node) ? orr_spec_text(node) : fallback;
}

void orr_step_log(orr_builder *builder) {
    orr_step *step = orr_builder_emit(builder, run_log);
    log_line line = {text_or(orr_builder_option(builder, "kind"), "log"),
                     text_or(orr_builder_option(builder, "target"), ""),
                     text_or(orr_builder_subject(builder, "text"), "")};
    step->data = orr_model_own(builder->compiler->model, g_memdup2(&line, sizeof line), g_free);
    step->value = orr_builder_formula(builder, orr_builder_option(builder, "value"));
}

/* Branches, loops and endings. */
#include "environments/steps/builder.h"
#include <orrery/limits.h>

enum { LAST_TURNS = 4096 };

static bool holds(const orr_step *step, const orr_turn *turn) {
    return fabs(orr_turn_value(turn, step->value)) > 0;
}

static const orr_step *run_if(const orr_step *step, orr_turn *turn) {
    return holds(step, turn) ? step->next : step->otherwise;
}

void orr_step_if(orr_builder *builder) {
    orr_step *test = orr_builder_emit(builder, run_if);
    test->value = orr_builder_formula(builder, builder->at.argument);
    if (!orr_builder_option(builder, "then") && !orr_builder_option(builder, "else"))
        ORR_STEP_ERROR(builder, builder->at.spec, "'if' needs 'then', beside it in the same step");
    orr_builder_steps(builder, orr_builder_option(builder, "then"));
    orr_builder_else(builder, test);
}

/* The timeline counts the wake-up, so the first time round is free. An instant that has all but reached its
 * limit is taken there at once, so that it fails at this step and not between two turns. */
static const orr_step *run_loop(const orr_step *step, orr_turn *turn) {
    orr_timeline *line = &turn->run->line;
    if (turn->looped)
        orr_timeline_spin(line);
    while (G_UNLIKELY(line->instant_work > ORR_MAX_INSTANT_WORK - LAST_TURNS) && !line->failure)
        orr_timeline_spin(line);
    turn->looped = true;
    return step->next;
}

static void compile_body(orr_builder *builder, orr_step *head, const orr_spec *body) {
    if (!body)
        ORR_STEP_ERROR(builder, builder->at.spec, "'%s' needs 'do', beside it in the same step",
                       builder->at.verb);
    orr_builder_steps(builder, body);
    orr_builder_link(builder, head);
    g_ptr_array_add(builder->open, &head->otherwise);
}

void orr_step_loop(orr_builder *builder) {
    compile_body(builder, orr_builder_emit(builder, run_loop), builder->at.argument);
}

static const orr_step *run_while(const orr_step *step, orr_turn *turn) {
    return holds(step, turn) ? run_loop(step, turn) : step->otherwise;
}

void orr_step_while(orr_builder *builder) {
    orr_step *head = orr_builder_emit(builder, run_while);
    head->value = orr_builder_formula(builder, builder->at.argument);
    compile_body(builder, head, orr_builder_option(builder, "do"));
}

static const orr_step *start_count(const orr_step *step, orr_turn *turn) {
    double count = orr_turn_value(turn, step->value);
    if (!(count >= 0))
        orr_env_fail(turn->env, ORR_ERROR_RUN, "steps cannot be repeated %g times", count);
    turn->locals[step->slot] = floor(count + 1e-9); /* 0.3 / 0.1 is three */
    return step->next;
}

static const orr_step *run_repeat(const orr_step *step, orr_turn *turn) {
    return turn->locals[step->slot]-- > 0 ? run_loop(step, turn) : step->otherwise;
}

void orr_step_repeat(orr_builder *builder) {
    orr_step *start = orr_builder_emit(builder, start_count), *head = orr_builder_emit(builder, run_repeat);
    start->value = orr_builder_formula(builder, builder->at.argument);
    start->slot = head->slot = orr_builder_add_slot(builder, "");
    compile_body(builder, head, orr_builder_option(builder, "do"));
}

static const orr_step *run_exit(G_GNUC_UNUSED const orr_step *step, orr_turn *turn) {
    orr_env_end_current(turn->env);
    return NULL;
}

void orr_step_exit(orr_builder *builder) {
    orr_builder_emit(builder, run_exit);
}

/* It waits rather than ends, so the final values are those at the stop: nothing is released. */
static const orr_step *run_stop(const orr_step *step, orr_turn *turn) {
    orr_env_stop(turn->env);
    return ORR_STEP_AWAIT(step, turn, orr_wait_delay(turn->env, 0));
}

void orr_step_stop(orr_builder *builder) {
    orr_builder_emit_wait(builder, run_stop);
}

/* Waiting for the clock, a condition, work, an event or a partner. */
#include "environments/steps/builder.h"

static const orr_step *wait_delay(const orr_step *step, orr_turn *turn) {
    return ORR_STEP_AWAIT(step, turn, orr_wait_delay(turn->env, orr_turn_value(turn, step->value)));
}

static const orr_step *wait_till(const orr_step *step, orr_turn *turn) {
    return ORR_STEP_AWAIT(step, turn, orr_wait_till(turn->env, orr_turn_value(turn, step->value)));
}

static const orr_step *wait_event(const orr_step *step, orr_turn *turn) {
    orr_signal signal = {orr_turn_index(turn, &step->target)};
    return ORR_STEP_AWAIT(step, turn, orr_wait_signal(turn->env, signal, orr_turn_timeout(turn, step)));
}

static const orr_step *read_value(const orr_step *step, orr_turn *turn) {
    turn->locals[step->slot] = orr_wait_value(turn->env);
    return step->next;
}

void orr_step_wait(orr_builder *builder) {
    const char *what = orr_builder_one_of(builder, ORR_WORDS("for", "till", "event", "process", "instance"));
    if (!what)
        return;
    const orr_spec *subject = orr_builder_subject(builder, what);
    if (g_str_equal(what, "event")) {
        orr_builder_emit_wait(builder, wait_event)->target =
            orr_builder_named(builder, subject, ORR_KIND(EVENT), NULL);
        orr_step *outcome = orr_builder_emit_outcome(builder);
        orr_builder_emit_into(builder, "into", read_value);
        orr_builder_else(builder, outcome);
    } else if (g_str_equal(what, "process") || g_str_equal(what, "instance")) {
        orr_builder_refuse(builder, what, ORR_WORDS("into"));
        orr_step_join(builder);
    } else {
        orr_builder_refuse(builder, "a wait for the clock", ORR_WORDS("into", "timeout", "else"));
        orr_step *step = orr_builder_emit_wait(builder, g_str_equal(what, "for") ? wait_delay : wait_till);
        step->value = orr_builder_formula(builder, subject);
    }
}

/* A wait that never began has no outcome to test, so these two go to `otherwise` at once. */

static const orr_step *wait_until(const orr_step *step, orr_turn *turn) {
    *turn->point = step->number;
    return orr_run_until(turn->run, step->slot, orr_turn_timeout(turn, step)) ? NULL : step->otherwise;
}

static const orr_step *wait_work(const orr_step *step, orr_turn *turn) {
    *turn->point = step->number;
    return orr_work_begin(turn->run, step->slot, orr_turn_timeout(turn, step)) ? NULL : step->otherwise;
}

static void emit_located_wait(orr_builder *builder, orr_step_function *run, uint32_t compiled) {
    orr_step *step = orr_builder_emit_wait(builder, run);
    step->slot = compiled;
    orr_builder_else(builder, orr_builder_emit_outcome(builder));
    g_ptr_array_add(builder->open, &step->otherwise);
}

void orr_step_until(orr_builder *builder) {
    orr_context context = orr_builder_context(builder);
    emit_located_wait(
        builder, wait_until,
        orr_compile_condition(builder->compiler, &context, orr_builder_subject(builder, "condition")));
}

/* With an index, each variable that it may name gets the rate while it is the one named. */
static bool add_shared_rates(orr_builder *builder, const orr_spec *entry, orr_ref rate, GArray *rates) {
    orr_ir *ir = builder->compiler->model->ir;
    orr_context context = orr_builder_context(builder);
    orr_ref choice = orr_compile_target(builder->compiler, &context, orr_spec_key(entry),
                                        orr_spec_key_place(entry), ORR_KIND(CONTINUOUS));
    if (choice == ORR_NO_REF)
        return false;
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    orr_builder_candidates(builder, choice, candidates);
    for (unsigned i = 0; i < candidates->len; i++) {
        const orr_symbol *variable = candidates->pdata[i];
        orr_ref named = orr_ir_binary(ir, ORR_OP_EQ, choice, orr_ir_constant(ir, variable->number));
        orr_work_rate share = {orr_ir_load(ir, ORR_SPACE_CELL, variable->cell), .source = entry};
        share.rate = orr_ir_select(ir, named, rate, orr_ir_constant(ir, 0));
        g_array_append_val(rates, share);
    }
    return true;
}

static bool add_rate(orr_builder *builder, const orr_spec *entry, GArray *rates) {
    orr_ir *ir = builder->compiler->model->ir;
    orr_context context = orr_builder_context(builder);
    orr_ref rate = orr_ir_as_real(ir, orr_compile(builder->compiler, &context, entry));
    uint32_t slot = orr_builder_find_slot(builder, orr_spec_key(entry));
    if (slot >= builder->script->defaults.length)
        return add_shared_rates(builder, entry, rate, rates) && rate != ORR_NO_REF;
    orr_work_rate own = {orr_ir_load(ir, ORR_SPACE_LOCAL, slot), rate, entry};
    g_array_append_val(rates, own);
    return rate != ORR_NO_REF;
}

void orr_step_work(orr_builder *builder) {
    orr_compiler *compiler = builder->compiler;
    g_autoptr(GArray) rates = g_array_new(false, false, sizeof(orr_work_rate));
    orr_context context = orr_builder_context(builder);
    const orr_spec *source = orr_builder_option(builder, "until");
    orr_ref until = orr_ir_as_bool(compiler->model->ir, orr_compile(compiler, &context, source));
    bool sound = !source || until != ORR_NO_REF;
    ORR_SPEC_EACH(entry, orr_builder_option(builder, "rates"))
        sound &= add_rate(builder, entry, rates);
    const orr_work_rate *list = (const orr_work_rate *)(void *)rates->data;
    emit_located_wait(builder, wait_work,
                      sound ? orr_work_compile(compiler, builder->scope, list, rates->len, until, source)
                            : 0);
}

static const orr_step *run_signal(const orr_step *step, orr_turn *turn) {
    orr_signal signal = {orr_turn_index(turn, &step->target)};
    orr_signal_fire(turn->env, signal, orr_turn_option(turn, step->value, 0));
    return step->next;
}

void orr_step_signal(orr_builder *builder) {
    orr_step *step = orr_builder_emit(builder, run_signal);
    step->target = orr_builder_named(builder, orr_builder_subject(builder, "event"), ORR_KIND(EVENT), NULL);
    step->value = orr_builder_formula(builder, orr_builder_option(builder, "value"));
}

static const orr_step *meet(const orr_step *step, orr_turn *turn, bool as_host) {
    orr_rendezvous place = {orr_turn_index(turn, &step->target)};
    double value = orr_turn_option(turn, step->value, 0);
    return ORR_STEP_AWAIT(step, turn,
                          orr_wait_meet(turn->env, place, as_host, value, orr_turn_timeout(turn, step)));
}

static const orr_step *run_host(const orr_step *step, orr_turn *turn) {
    return meet(step, turn, true);
}

static const orr_step *run_visit(const orr_step *step, orr_turn *turn) {
    return meet(step, turn, false);
}

static const orr_step *read_partner(const orr_step *step, orr_turn *turn) {
    turn->locals[step->slot] = orr_handle_number(orr_wait_partner(turn->env));
    return step->next;
}

void orr_step_meet(orr_builder *builder) {
    orr_step *step =
        orr_builder_emit_wait(builder, g_str_equal(builder->at.verb, "host") ? run_host : run_visit);
    step->target =
        orr_builder_named(builder, orr_builder_subject(builder, "rendezvous"), ORR_KIND(RENDEZVOUS), NULL);
    step->value = orr_builder_formula(builder, orr_builder_option(builder, "value"));
    orr_step *outcome = orr_builder_emit_outcome(builder);
    orr_builder_emit_into(builder, "into", read_value);
    orr_builder_emit_into(builder, "partner", read_partner);
    orr_builder_else(builder, outcome);
}

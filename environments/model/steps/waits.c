/* Waiting for the clock, a condition, work, an event or a partner. */
#include "environments/model/steps/coder.h"
#include "environments/model/steps/steps.h"

static const orr_step *wait_delay(const orr_step *step, orr_activation *turn) {
    return ORR_STEP_AWAIT(step, turn, orr_wait_delay(turn->env, orr_step_value(step, turn)));
}

/* The commonest delay is drawn in line. */
static const orr_step *wait_exponential(const orr_step *step, orr_activation *turn) {
    orr_stream *stream = &turn->run->timeline.streams.at[step->quick.a];
    double delay = *step->quick.constants * orr_stream_exponential(stream);
    return ORR_STEP_AWAIT(step, turn, orr_wait_delay(turn->env, delay));
}

static bool is_exponential(const orr_formula *formula) {
    size_t count;
    return formula && formula->program->form == ORR_FORM_DRAW &&
           formula->program->draw == orr_distributions(&count)[ORR_EXPONENTIAL].draw;
}

static const orr_step *wait_till(const orr_step *step, orr_activation *turn) {
    return ORR_STEP_AWAIT(step, turn, orr_wait_till(turn->env, orr_step_value(step, turn)));
}

static const orr_step *wait_event(const orr_step *step, orr_activation *turn) {
    orr_signal signal = {orr_turn_index(turn, &step->target)};
    return ORR_STEP_AWAIT(step, turn, orr_wait_signal(turn->env, signal, orr_turn_timeout(turn, step)));
}

static const orr_step *read_value(const orr_step *step, orr_activation *turn) {
    turn->locals[step->slot] = orr_wait_value(turn->env);
    return step->next;
}

void orr_step_wait(orr_coder *coder) {
    const char *what = orr_coder_one_of(coder, ORR_WORDS("for", "till", "event", "process", "instance"));
    if (!what)
        return;
    const orr_spec *subject = orr_coder_subject(coder, what);
    if (g_str_equal(what, "event")) {
        orr_coder_emit_wait(coder, wait_event)->target =
            orr_coder_named(coder, subject, ORR_KIND(EVENT), NULL);
        orr_step *outcome = orr_coder_emit_outcome(coder);
        orr_coder_emit_into(coder, "into", read_value);
        orr_coder_else(coder, outcome);
    } else if (g_str_equal(what, "process") || g_str_equal(what, "instance")) {
        orr_coder_refuse(coder, what, ORR_WORDS("into"));
        orr_step_join(coder);
    } else {
        orr_coder_refuse(coder, "a wait for the clock", ORR_WORDS("into", "timeout", "else"));
        orr_step *step = orr_coder_emit_wait(coder, g_str_equal(what, "for") ? wait_delay : wait_till);
        step->value = orr_coder_formula(coder, subject);
        if (step->run == wait_delay && is_exponential(step->value))
            step->run = wait_exponential;
    }
}

/* A wait that never began has no outcome to test, so these two go to `otherwise` at once. */

static const orr_step *wait_until(const orr_step *step, orr_activation *turn) {
    *turn->point = step->number;
    return orr_run_until(turn->run, step->slot, orr_turn_timeout(turn, step)) ? NULL : step->otherwise;
}

static const orr_step *wait_work(const orr_step *step, orr_activation *turn) {
    *turn->point = step->number;
    return orr_work_begin(turn->run, step->slot, orr_turn_timeout(turn, step)) ? NULL : step->otherwise;
}

uint32_t orr_steps_awaited(const orr_timeline *timeline, uint32_t kind, uint32_t point, bool work) {
    const orr_step *step = orr_script_wait(timeline, kind, point);
    return step && step->run == (work ? wait_work : wait_until) ? step->slot : ORR_NO_INDEX;
}

static void emit_located_wait(orr_coder *coder, orr_step_function *run, uint32_t compiled) {
    orr_step *step = orr_coder_emit_wait(coder, run);
    step->slot = compiled;
    orr_coder_else(coder, orr_coder_emit_outcome(coder));
    g_ptr_array_add(coder->open, &step->otherwise);
}

void orr_step_until(orr_coder *coder) {
    orr_context context = orr_coder_context(coder);
    emit_located_wait(
        coder, wait_until,
        orr_compile_condition(coder->compiler, &context, orr_coder_subject(coder, "condition")));
}

/* With an index, each variable that it may name gets the rate while it is the one named. */
static bool add_shared_rates(orr_coder *coder, const orr_spec *entry, orr_ref rate, GArray *rates) {
    orr_ir *ir = coder->compiler->model->ir;
    orr_context context = orr_coder_context(coder);
    orr_ref choice = orr_compile_target(coder->compiler, &context, orr_spec_key(entry),
                                        orr_spec_key_place(entry), ORR_KIND(CONTINUOUS));
    if (choice == ORR_NO_REF)
        return false;
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    orr_coder_candidates(coder, choice, candidates);
    for (unsigned i = 0; i < candidates->len; i++) {
        const orr_symbol *variable = candidates->pdata[i];
        orr_ref named = orr_ir_binary(ir, ORR_OP_EQ, choice, orr_ir_constant(ir, variable->number));
        orr_work_rate share = {orr_ir_load(ir, ORR_SPACE_CELL, variable->cell), .source = entry};
        share.rate = orr_ir_select(ir, named, rate, orr_ir_constant(ir, 0));
        g_array_append_val(rates, share);
    }
    return true;
}

static bool add_rate(orr_coder *coder, const orr_spec *entry, GArray *rates) {
    orr_ir *ir = coder->compiler->model->ir;
    orr_context context = orr_coder_context(coder);
    orr_ref rate = orr_ir_as_real(ir, orr_compile(coder->compiler, &context, entry));
    uint32_t slot = orr_coder_find_slot(coder, orr_spec_key(entry));
    if (slot >= coder->script->defaults.length)
        return add_shared_rates(coder, entry, rate, rates) && rate != ORR_NO_REF;
    orr_work_rate own = {orr_ir_load(ir, ORR_SPACE_LOCAL, slot), rate, entry};
    g_array_append_val(rates, own);
    return rate != ORR_NO_REF;
}

static bool has_set(const orr_coder *coder, const orr_symbol *symbol) {
    for (unsigned i = 0; i < coder->emitted->len; i++)
        ORR_EACH(pair, &((const orr_step *)coder->emitted->pdata[i])->pairs)
            if (pair->target.symbol == symbol)
                return true;
    return false;
}

/* The solver ends work, and it sees a schedule's output. Where the process has just set one, that is stale.
 */
static orr_ref read_back(void *data, const orr_node *node, G_GNUC_UNUSED const orr_ref *args) {
    const orr_coder *coder = data;
    const orr_symbol *read = orr_loaded_symbol(coder->compiler->model, node);
    return read && read->setting && has_set(coder, read) ? orr_symbol_value(coder->compiler, read->setting)
                                                         : ORR_NO_REF;
}

void orr_step_work(orr_coder *coder) {
    orr_compiler *compiler = coder->compiler;
    g_autoptr(GArray) rates = g_array_new(false, false, sizeof(orr_work_rate));
    orr_context context = orr_coder_context(coder);
    const orr_spec *source = orr_coder_option(coder, "until");
    orr_ref until = orr_ir_as_bool(compiler->model->ir, orr_compile(compiler, &context, source));
    bool sound = !source || until != ORR_NO_REF;
    if (until != ORR_NO_REF && compiler->model->plant)
        orr_ir_import(compiler->model->ir, compiler->model->ir, &until, 1, read_back, coder, &until);
    ORR_SPEC_EACH(entry, orr_coder_option(coder, "rates"))
        sound &= add_rate(coder, entry, rates);
    const orr_work_rate *list = (const orr_work_rate *)(void *)rates->data;
    emit_located_wait(coder, wait_work,
                      sound ? orr_work_compile(compiler, list, rates->len, until, source) : 0);
}

static const orr_step *run_signal(const orr_step *step, orr_activation *turn) {
    orr_signal signal = {orr_turn_index(turn, &step->target)};
    orr_signal_fire(turn->env, signal, orr_turn_option(turn, step->value, 0));
    return step->next;
}

void orr_step_signal(orr_coder *coder) {
    orr_step *step = orr_coder_emit(coder, run_signal);
    step->target = orr_coder_named(coder, orr_coder_subject(coder, "event"), ORR_KIND(EVENT), NULL);
    step->value = orr_coder_formula(coder, orr_coder_option(coder, "value"));
}

static const orr_step *meet(const orr_step *step, orr_activation *turn, bool as_host) {
    orr_rendezvous place = {orr_turn_index(turn, &step->target)};
    double value = orr_turn_option(turn, step->value, 0);
    return ORR_STEP_AWAIT(step, turn,
                          orr_wait_meet(turn->env, place, as_host, value, orr_turn_timeout(turn, step)));
}

static const orr_step *run_host(const orr_step *step, orr_activation *turn) {
    return meet(step, turn, true);
}

static const orr_step *run_visit(const orr_step *step, orr_activation *turn) {
    return meet(step, turn, false);
}

static const orr_step *read_partner(const orr_step *step, orr_activation *turn) {
    turn->locals[step->slot] = orr_handle_number(orr_wait_partner(turn->env));
    return step->next;
}

void orr_step_meet(orr_coder *coder) {
    orr_step *step = orr_coder_emit_wait(coder, g_str_equal(coder->at.verb, "host") ? run_host : run_visit);
    step->target = orr_coder_named(coder, orr_coder_subject(coder, "rendezvous"), ORR_KIND(RENDEZVOUS), NULL);
    step->value = orr_coder_formula(coder, orr_coder_option(coder, "value"));
    orr_step *outcome = orr_coder_emit_outcome(coder);
    orr_coder_emit_into(coder, "into", read_value);
    orr_coder_emit_into(coder, "partner", read_partner);
    orr_coder_else(coder, outcome);
}

/* Waiting for the clock, a condition, work, an event or a partner. */
#include "environments/model/conditions/conditions.h"
#include "environments/model/continuous/continuous.h"
#include "environments/model/steps/codegen.h"
#include "environments/model/steps/steps.h"

static bool is_exponential(const orr_formula *formula) {
    size_t count;
    return formula && formula->program->form == ORR_FORM_DRAW &&
           formula->program->draw == orr_distributions(&count)[ORR_EXPONENTIAL].draw;
}

void orr_step_wait(orr_codegen *gen) {
    const char *what = orr_codegen_one_of(gen, ORR_WORDS("for", "till", "event", "process", "instance"));
    if (!what)
        return;
    const orr_spec *subject = orr_codegen_subject(gen, what);
    if (g_str_equal(what, "event")) {
        orr_codegen_emit_wait(gen, ORR_DO_WAIT_EVENT)->target =
            orr_codegen_named(gen, subject, ORR_KIND(EVENT), NULL);
        orr_step *outcome = orr_codegen_emit_outcome(gen);
        orr_codegen_emit_into(gen, "into", ORR_DO_READ_VALUE);
        orr_codegen_else(gen, outcome);
    } else if (g_str_equal(what, "process") || g_str_equal(what, "instance")) {
        orr_codegen_refuse(gen, what, ORR_WORDS("into"));
        orr_step_join(gen);
    } else {
        orr_codegen_refuse(gen, "a wait for the clock", ORR_WORDS("into", "timeout", "else"));
        orr_step *step =
            orr_codegen_emit_wait(gen, g_str_equal(what, "for") ? ORR_DO_WAIT_DELAY : ORR_DO_WAIT_TILL);
        step->value = orr_codegen_formula(gen, subject);
        if (step->op == ORR_DO_WAIT_DELAY && is_exponential(step->value))
            step->op = ORR_DO_WAIT_EXPONENTIAL;
    }
}

uint32_t orr_steps_awaited(const orr_timeline *timeline, uint32_t kind, uint32_t point, bool work) {
    const orr_step *step = orr_script_wait(timeline, kind, point);
    return step && step->op == (work ? ORR_DO_WAIT_WORK : ORR_DO_WAIT_UNTIL) ? step->slot : ORR_NO_INDEX;
}

static void emit_located_wait(orr_codegen *gen, orr_step_op op, uint32_t compiled) {
    orr_step *step = orr_codegen_emit_wait(gen, op);
    step->slot = compiled;
    orr_codegen_else(gen, orr_codegen_emit_outcome(gen));
    g_ptr_array_add(gen->open, &step->otherwise);
}

void orr_step_until(orr_codegen *gen) {
    orr_context context = orr_codegen_context(gen);
    emit_located_wait(gen, ORR_DO_WAIT_UNTIL,
                      orr_compile_condition(gen->compiler, &context, orr_codegen_subject(gen, "condition")));
}

/* With an index, each variable that it may name gets the rate while it is the one named. */
static bool add_shared_rates(orr_codegen *gen, const orr_spec *entry, orr_ref rate, GArray *rates) {
    orr_ir *ir = gen->compiler->model->ir;
    orr_context context = orr_codegen_context(gen);
    orr_ref choice = orr_compile_target(gen->compiler, &context, orr_spec_key(entry),
                                        orr_spec_key_place(entry), ORR_KIND(CONTINUOUS));
    if (choice == ORR_NO_REF)
        return false;
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    orr_codegen_candidates(gen, choice, candidates);
    for (unsigned i = 0; i < candidates->len; i++) {
        const orr_symbol *variable = candidates->pdata[i];
        orr_ref named = orr_ir_binary(ir, ORR_OP_EQ, choice, orr_ir_constant(ir, variable->number));
        orr_work_rate share = {orr_ir_load(ir, ORR_SPACE_CELL, variable->cell), .source = entry};
        share.rate = orr_ir_select(ir, named, rate, orr_ir_constant(ir, 0));
        g_array_append_val(rates, share);
    }
    return true;
}

static bool add_rate(orr_codegen *gen, const orr_spec *entry, GArray *rates) {
    orr_ir *ir = gen->compiler->model->ir;
    orr_context context = orr_codegen_context(gen);
    orr_ref rate = orr_ir_as_real(ir, orr_compile(gen->compiler, &context, entry));
    uint32_t slot = orr_codegen_find_slot(gen, orr_spec_key(entry));
    if (!orr_procedure_has_local(gen->procedure, slot))
        return add_shared_rates(gen, entry, rate, rates) && rate != ORR_NO_REF;
    orr_work_rate own = {orr_ir_load(ir, ORR_SPACE_LOCAL, slot), rate, entry};
    g_array_append_val(rates, own);
    return rate != ORR_NO_REF;
}

static bool has_set(const orr_codegen *gen, const orr_symbol *symbol) {
    ORR_EACH(step, &gen->script->steps)
        ORR_EACH(pair, &(*step)->pairs)
            if (pair->target.symbol == symbol)
                return true;
    return false;
}

/* The solver ends work, and it sees a schedule's output. Where the process has just set one, that is stale.
 */
static orr_ref read_back(void *data, const orr_node *node, G_GNUC_UNUSED const orr_ref *args) {
    const orr_codegen *gen = data;
    const orr_symbol *read = orr_loaded_symbol(gen->compiler->model, node);
    return read && read->setting && has_set(gen, read) ? orr_symbol_value(gen->compiler, read->setting)
                                                       : ORR_NO_REF;
}

void orr_step_work(orr_codegen *gen) {
    orr_compiler *compiler = gen->compiler;
    g_autoptr(GArray) rates = g_array_new(false, false, sizeof(orr_work_rate));
    orr_context context = orr_codegen_context(gen);
    const orr_spec *source = orr_codegen_option(gen, "until");
    orr_ref until = orr_ir_as_bool(compiler->model->ir, orr_compile(compiler, &context, source));
    bool sound = !source || until != ORR_NO_REF;
    if (until != ORR_NO_REF && compiler->model->plant)
        orr_ir_import(compiler->model->ir, compiler->model->ir, &until, 1, read_back, gen, &until);
    ORR_SPEC_EACH(entry, orr_codegen_option(gen, "rates"))
        sound &= add_rate(gen, entry, rates);
    const orr_work_rate *list = (const orr_work_rate *)(void *)rates->data;
    emit_located_wait(gen, ORR_DO_WAIT_WORK,
                      sound ? orr_work_compile(compiler, list, rates->len, until, source) : 0);
}

void orr_step_signal(orr_codegen *gen) {
    orr_step *step = orr_codegen_emit(gen, ORR_DO_SIGNAL);
    step->target = orr_codegen_named(gen, orr_codegen_subject(gen, "event"), ORR_KIND(EVENT), NULL);
    step->value = orr_codegen_formula(gen, orr_codegen_option(gen, "value"));
}

void orr_step_meet(orr_codegen *gen) {
    orr_step *step =
        orr_codegen_emit_wait(gen, g_str_equal(gen->at.verb, "host") ? ORR_DO_HOST : ORR_DO_VISIT);
    step->target = orr_codegen_named(gen, orr_codegen_subject(gen, "rendezvous"), ORR_KIND(RENDEZVOUS), NULL);
    step->value = orr_codegen_formula(gen, orr_codegen_option(gen, "value"));
    orr_step *outcome = orr_codegen_emit_outcome(gen);
    orr_codegen_emit_into(gen, "into", ORR_DO_READ_VALUE);
    orr_codegen_emit_into(gen, "partner", ORR_DO_READ_PARTNER);
    orr_codegen_else(gen, outcome);
}

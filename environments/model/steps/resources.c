/* Requesting and releasing resources. */
#include "environments/model/steps/codegen.h"
#include "environments/model/steps/steps.h"
#include <string.h>

static void add_resource(orr_codegen *gen, orr_step *step, const char *name, orr_place place,
                         const orr_formula *units) {
    orr_target target = orr_codegen_target(gen, name, place, ORR_KIND(RESOURCE), NULL);
    *orr_array_push(&step->pairs) = (orr_pair){target, .value = units};
}

/* `pit[*].door` stands for that of every element. */
static void add_each_resource(orr_codegen *gen, orr_step *step, const char *name, orr_place place,
                              const orr_formula *units) {
    const char *star = strstr(name, "[*]");
    if (!star) {
        add_resource(gen, step, name, place, units);
        return;
    }
    for (unsigned i = 0; !orr_compiler_is_too_large(gen->compiler); i++) {
        g_autofree char *element = g_strdup_printf("%.*s[%u]%s", (int)(star - name), name, i, star + 3);
        if (i && !orr_model_find(gen->compiler->model, gen->scope, element))
            return;
        add_resource(gen, step, element, place, units);
    }
}

/* From a name, a list of names, or a map from names to units. */
static void add_resources(orr_codegen *gen, orr_step *step, const orr_spec *node) {
    if (orr_spec_text(node)) {
        add_each_resource(gen, step, orr_spec_text(node), orr_spec_place(node), NULL);
        return;
    }
    if (!orr_spec_length(node))
        ORR_STEP_ERROR(gen, node, "'%s' needs at least one resource", gen->at.verb);
    ORR_SPEC_EACH(item, node) {
        if (orr_spec_key(item))
            add_each_resource(gen, step, orr_spec_key(item), orr_spec_key_place(item),
                              orr_codegen_formula(gen, item));
        else if (orr_spec_text(item))
            add_each_resource(gen, step, orr_spec_text(item), orr_spec_place(item), NULL);
        else
            ORR_STEP_ERROR(gen, item, "this must be the name of a resource");
    }
}

/* The bank of the step's resources, if they are always the same and have no units of their own; or 0. */
static uint32_t bank_of(const orr_codegen *gen, const orr_step *step) {
    g_autofree uint32_t *members = g_new(uint32_t, step->pairs.length);
    ORR_EACH(pair, &step->pairs) {
        if (!pair->target.symbol || pair->target.choice || pair->value || *gen->compiler->error)
            return 0;
        members[pair - step->pairs.at] = pair->target.symbol->index;
    }
    return orr_bank_of(gen->compiler->model->timeline, members, step->pairs.length,
                       step->op == ORR_DO_REQUEST_ANY);
}

/* An index may change during the wait, so the resource that it gave is kept in the frame. */
static void emit_position(orr_codegen *gen, orr_step *asked) {
    orr_step *read = orr_codegen_emit_into(gen, "into", ORR_DO_READ_POSITION);
    if (!read)
        return;
    read->data = asked;
    ORR_EACH(pair, &asked->pairs)
        pair->slot = pair->target.choice ? orr_codegen_add_slot(gen, "") : 0;
}

void orr_step_request(orr_codegen *gen) {
    const char *what = orr_codegen_one_of(gen, ORR_WORDS("resource", "any", "all"));
    if (!what)
        return;
    bool any = g_str_equal(what, "any");
    orr_step *step = orr_codegen_emit_wait(gen, any ? ORR_DO_REQUEST_ANY : ORR_DO_REQUEST_ALL);
    add_resources(gen, step, orr_codegen_subject(gen, what));
    step->value = orr_codegen_formula(gen, orr_codegen_option(gen, "units"));
    step->priority = orr_codegen_formula(gen, orr_codegen_option(gen, "priority"));
    step->data = orr_codegen_formula(gen, orr_codegen_option(gen, "preempt"));
    orr_codegen_emit_rank(gen, step, orr_codegen_formula(gen, orr_codegen_option(gen, "rank")));
    if (!any && step->pairs.length == 1 && !step->rank &&
        !(step->pairs.at->value || step->value || step->priority || step->data || step->timeout)) {
        step->op = ORR_DO_REQUEST_ONE;
        step->target = step->pairs.at->target;
    }
    if (step->op == ORR_DO_REQUEST_ALL && step->pairs.length == 1 && !step->data) {
        step->op = ORR_DO_REQUEST_UNITS;
        step->target = step->pairs.at->target;
    }
    if (any && !step->rank && !step->data)
        step->slot = bank_of(gen, step);
    orr_step *outcome = orr_codegen_emit_outcome(gen);
    if (any)
        emit_position(gen, step);
    else
        orr_codegen_refuse(gen, what, ORR_WORDS("into"));
    orr_codegen_emit_into(gen, "unit", ORR_DO_READ_UNIT);
    orr_codegen_else(gen, outcome);
}

void orr_step_release(orr_codegen *gen) {
    const orr_spec *subject = orr_codegen_subject(gen, "resource");
    orr_step *step = orr_codegen_emit(gen, ORR_DO_RELEASE_HELD);
    step->value = orr_codegen_formula(gen, orr_codegen_option(gen, "units"));
    step->data = orr_codegen_formula(gen, orr_codegen_option(gen, "to"));
    gen->script->uses_handles |= step->data != NULL;
    if (orr_spec_text(subject) && (step->value || step->data || !strstr(orr_spec_text(subject), "[*]"))) {
        step->op = step->data ? ORR_DO_PASS : ORR_DO_RELEASE_ONE;
        step->target = orr_codegen_named(gen, subject, ORR_KIND(RESOURCE), NULL);
    } else {
        add_resources(gen, step, subject);
        step->slot = bank_of(gen, step);
    }
}

void orr_step_capacity(orr_codegen *gen) {
    orr_codegen_emit_each(gen, ORR_DO_SET_CAPACITY, ORR_KIND(RESOURCE));
}

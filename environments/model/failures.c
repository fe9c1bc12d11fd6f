#include "environments/model/failures.h"

#include "environments/model/expression.h"

/* A type whose `data` points to this is the head of a plan. */
static char plan_mark;

/* The timeline wants a function as a kind is declared. orr_steps_link() replaces this one. */
static void refuse_unlinked(orr_env *env, G_GNUC_UNUSED void *payload) {
    orr_env_fail(env, ORR_ERROR_MISUSE, "the failures of this resource have not been linked");
}

orr_failure_plan *orr_failure_plan_of(const orr_type *type) {
    return type && type->data == &plan_mark ? (orr_failure_plan *)type : NULL;
}

void orr_failures_declare(orr_compiler *compiler, const orr_symbol *resource, orr_resource handle) {
    orr_model *model = compiler->model;
    orr_failure_plan *plan = orr_model_take(model, orr_failure_plan, 1);
    char *name = g_strconcat(orr_symbol_short_name(model, resource), ".failures", NULL);
    plan->type = (orr_type){orr_model_own(model, name, g_free), sizeof(orr_breakdown), refuse_unlinked,
                            .version = 1, .data = &plan_mark};
    bool busy = orr_spec_says(orr_spec_get(resource->spec, "failures"), "clock", "busy");
    orr_resource_plan_failures(orr_compiler_env(compiler, resource->scope), handle, &plan->type,
                               busy ? ORR_BUSY_TIME : ORR_CALENDAR_TIME);
}

static const orr_formula *compile_span(orr_compiler *compiler, const orr_symbol *resource, const char *owner,
                                       const char *key) {
    const orr_spec *text = orr_spec_get(orr_spec_get(resource->spec, "failures"), key);
    g_autofree char *site = g_strconcat(owner, ".", key, NULL);
    const orr_formula *formula =
        orr_compile_formula(compiler, &(orr_context){resource->scope, .site = site}, text);
    double value = 0;
    if (formula && orr_ir_is_constant(compiler->model->ir, formula->value, &value) && !(value >= 0))
        orr_reject(compiler, text, "'%s' must be 0 or more", orr_spec_text(text));
    return formula;
}

void orr_failures_compile(orr_compiler *compiler, const orr_symbol *resource) {
    orr_failure_plan *plan =
        orr_failure_plan_of(orr_resource_failure_type(compiler->model->timeline, resource->index));
    if (!plan)
        return;
    plan->up = compile_span(compiler, resource, plan->type.name, "up");
    plan->down = compile_span(compiler, resource, plan->type.name, "down");
}

/* Compiles a whole model. Its start comes last, as that is built on the runtime. */
#include "environments/start/start.h"

#include "environments/model/passes/passes.h"
#include "environments/runtime/steps/steps.h"
#include "environments/start/handover/coarse.h"
#include "environments/start/saved_start.h"
#include "environments/start/steady/steady.h"

#include <orrery/scenario.h>

/* A coarse model runs for as long as it is told to, whatever its own file says. One that has
 * run already must stay as it was. */
static orr_model *compile_coarse_model(const orr_spec *description, bool has_run, GError **error) {
    orr_spec *copy = orr_spec_copy(description);
    static const char *const ignored[] = {"duration", "warmup", "output"};
    for (size_t i = 0; !has_run && i < G_N_ELEMENTS(ignored); i++)
        orr_spec_free(orr_spec_take(copy, ignored[i]));
    return orr_model_compile(copy, error);
}

static void refuse_keys(orr_compiler *compiler, const orr_spec *spec, bool has_model) {
    ORR_SPEC_EACH(entry, spec)
        if (g_str_equal(orr_spec_key(entry), "dt") == has_model)
            orr_error_add(compiler->error, ORR_ERROR_SCENARIO, orr_spec_key_place(entry),
                          has_model ? "'%s' does not go with 'model', which has its own"
                                    : "'%s' needs a coarse 'model'",
                          orr_spec_key(entry));
}

static void compile_start(orr_compiler *compiler) {
    orr_model *model = compiler->model;
    const orr_spec *spec = orr_spec_get(orr_scope_key(model, 0, "init"), "coarse");
    const orr_spec *description = orr_spec_get(spec, "model");
    refuse_keys(compiler, spec, description);
    orr_model *coarse =
        description ? compile_coarse_model(description, orr_spec_get(spec, "state"), compiler->error) : NULL;
    if (coarse)
        model->coarse = orr_coarse_new(compiler, spec, coarse);
    if (coarse && model->coarse->state)
        orr_saved_start_spare_settings(model);
    if (!*compiler->error && orr_settings_start_steady(model))
        model->steady = orr_steady_new(compiler);
    orr_compiler_collect(compiler, model->description);
}

orr_model *orr_model_compile(orr_spec *source, GError **error) {
    if (!source)
        return NULL;
    g_autoptr(GError) problems = NULL;
    g_autoptr(orr_model) model = orr_model_new_empty(source);
    orr_compiler compiler = {model, &problems};
    if (!orr_saved_start_inline(source, error))
        return NULL;
    model->description = orr_scenario_expand(source, &problems);
    if (!problems)
        orr_compile_model(&compiler);
    else if (!g_error_matches(problems, ORR_ERROR, ORR_ERROR_LIMIT))
        orr_compile_remains(model, &problems);
    if (!problems) {
        orr_steps_link(model);
        compile_start(&compiler);
    }
    orr_error_merge(error, problems);
    return problems ? NULL : g_steal_pointer(&model);
}

#include "environments/model/regimes.h"

static void regimes_free(void *data) {
    g_free(((orr_regimes *)data)->all.at);
    g_free(data);
}

static const char *targets_of(const orr_model *model, uint32_t scope, const orr_spec *process) {
    g_autoptr(GString) targets = g_string_new(NULL);
    ORR_SPEC_EACH(step, orr_spec_get(process, "steps")) {
        const char *target = orr_spec_text(orr_spec_get(orr_spec_get(step, "ramp"), "target"));
        const orr_namespace *home = target ? orr_model_home(model, scope, target) : NULL;
        g_autofree char *name = home ? orr_namespace_join(home, target) : g_strdup(target);
        if (name)
            g_string_append_printf(targets, "%s%s", targets->len ? " " : "", name);
    }
    return g_string_chunk_insert(model->names, targets->str);
}

void orr_regimes_compile(orr_compiler *compiler, uint32_t scope) {
    orr_model *model = compiler->model;
    orr_regimes *self = NULL;
    ORR_SPEC_EACH(process, orr_scope_key(model, scope, "processes")) {
        const char *name = orr_spec_text(orr_spec_get(process, "note"));
        if (!name || !orr_spec_says(process, "origin", "plan") ||
            !g_str_has_prefix(orr_spec_key(process), "regime."))
            continue;
        self = self ?: orr_model_own(model, g_new0(orr_regimes, 1), regimes_free);
        *orr_array_push(&self->all) = (orr_regime){name, targets_of(model, scope, process)};
    }
    if (self && (self->current = orr_model_find(model, scope, "plan.regime")))
        model->scopes.at[scope].regimes = self;
}

const orr_regime *orr_regime_at(const orr_regimes *regimes, double number) {
    return regimes && number >= 0 && number < regimes->all.length ? &regimes->all.at[(size_t)number] : NULL;
}

double orr_regime_number(const orr_regimes *regimes, const char *name) {
    for (uint32_t i = 0; regimes && i < regimes->all.length; i++)
        if (g_str_equal(regimes->all.at[i].name, name))
            return i;
    return NAN;
}

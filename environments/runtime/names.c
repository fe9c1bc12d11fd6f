#include "environments/runtime/names.h"

uint32_t orr_run_scope_of(orr_env *env) {
    while (env->index >= orr_run_of(env)->model->scopes.length)
        env = orr_env_parent(env);
    return env->index;
}

const orr_symbol *orr_run_find(orr_env *env, const char *name, uint32_t *cell, GError **error) {
    const orr_model *model = orr_run_of(env)->model;
    *cell = name ? orr_name_find(env->timeline, env->index, ORR_NAME_CELL, name) : 0;
    if (*cell >= model->timeline->cells.length)
        return NULL;
    *cell = 0;
    return orr_model_require(model, orr_run_scope_of(env), name, error);
}

const orr_symbol *orr_model_require(const orr_model *model, uint32_t scope, const char *name,
                                    GError **error) {
    const orr_symbol *symbol = orr_model_find(model, scope, name);
    if (!symbol && error) {
        orr_nearest nearest = {name ? name : ""};
        orr_offer_names(model, scope, ~0U, &nearest);
        g_autofree char *hint = orr_nearest_hint(&nearest);
        orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE, "unknown name '%s'%s", nearest.word, hint);
    }
    return symbol;
}

const void *orr_code_find(const void *const *list, const char *name) {
    while (list && *list && g_strcmp0(orr_code_name(*list), name) != 0)
        list++;
    return list ? *list : NULL;
}

/* The forms of the current environment that make environments. */
#include "events/timeline.h"
#include <orrery/env.h>

static void free_default(void *env) {
    orr_env_free(env);
}

static GPrivate thread_default = G_PRIVATE_INIT(free_default);

orr_env *orr_env_current(void) {
    orr_env *env = orr_env_innermost();
    if (env)
        return env;
    if (!g_private_get(&thread_default))
        g_private_set(&thread_default, orr_env_new());
    return g_private_get(&thread_default);
}

void orr_env_reset_default(void) {
    orr_env *env = g_private_get(&thread_default);
    if (env && orr_env_is_running(env))
        orr_env_fail(env, ORR_ERROR_MISUSE, "the default environment cannot be reset while it runs");
    else
        g_private_replace(&thread_default, NULL);
}

orr_env_scope orr_scope_enter_new(void) {
    orr_env_scope scope = orr_scope_enter(orr_env_nest(orr_env_current(), NULL, NULL));
    scope.owned = true;
    return scope;
}

void orr_scope_leave(orr_env_scope *scope) {
    orr_scope_restore(scope);
    if (scope->owned)
        orr_env_free(scope->env);
}

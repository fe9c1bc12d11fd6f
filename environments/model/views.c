#include "environments/model/views.h"

#include "environments/model/arrays.h"
#include "environments/scenario/roles.h"

#include <string.h>

const char *orr_label_of(const orr_model *model, const char *name, const orr_symbol *symbol,
                         const char *key) {
    const orr_spec *sources[] = {orr_model_label(model, name), orr_model_label(model, symbol->name),
                                 symbol->spec};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        if (orr_spec_get(sources[i], key))
            return orr_spec_text(orr_spec_get(sources[i], key));
    return NULL;
}

/* The observations that have no role are the hidden stages of an instrument. */
const char *orr_level_of(const orr_model *model, const char *name, const orr_symbol *symbol) {
    const char *role = orr_label_of(model, name, symbol, "role");
    if (!role)
        return symbol->kind == ORR_SYMBOL_SIGNAL && orr_is_observation(symbol->spec) ? "internal" : "true";
    return g_str_equal(role, "measured") || g_str_equal(role, "internal") ? role : "true";
}

/* A unit's `.pid` repeats its `.out`, and its `.rsp` is another signal's value. */
static bool is_logged_by_loop(const orr_model *model, const char *name, const orr_symbol *symbol) {
    static const char *const roles[] = {"setpoint", "mode", "controller_output", NULL};
    const char *loop = orr_label_of(model, name, symbol, "loop");
    const char *member = loop && g_str_has_prefix(name, loop) ? name + strlen(loop) : "";
    return g_strv_contains(roles, orr_label_of(model, name, symbol, "role") ?: "") &&
           !g_str_equal(member, ".pid") && !g_str_equal(member, ".rsp");
}

bool orr_is_in_view(const orr_model *model, const char *view, const char *name, const orr_symbol *symbol) {
    if (g_strcmp0(view, "observed") == 0)
        return orr_is_in_view(model, "measured", name, symbol) || is_logged_by_loop(model, name, symbol);
    return !view || g_str_equal(view, orr_level_of(model, name, symbol));
}

/* The public call that linearises a run. */
#include "environments/linear/state_space.h"
#include "environments/runtime/names.h"
#include "environments/runtime/run.h"

enum { OUTPUT_KINDS = ORR_ASSIGNABLE | ORR_KIND(READING) | ORR_KIND(EQUATION) };

static bool find_all(orr_env *env, const char *const *names, unsigned kinds, GPtrArray *found,
                     GError **error) {
    const char *role = kinds == ORR_ASSIGNABLE ? "an input" : "an output";
    for (; names && *names; names++) {
        uint32_t cell = 0;
        const orr_symbol *symbol = orr_run_find(env, *names, &cell, error);
        if (!symbol)
            return cell && orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE,
                                         "'%s' was made during the run, so it cannot be %s", *names, role);
        if (!(kinds & 1U << symbol->kind))
            return orr_error_add(error, ORR_ERROR_MISUSE, orr_spec_place(symbol->spec),
                                 "'%s' is %s, so it cannot be %s%s", *names, orr_symbol_noun(symbol->kind),
                                 role,
                                 symbol->kind == ORR_SYMBOL_PARAMETER ? "; list it under `variables`" : "");
        if (g_ptr_array_find(found, symbol, NULL))
            return orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE, "'%s' is named twice as %s", *names,
                                 role);
        g_ptr_array_add(found, (void *)symbol);
    }
    return true;
}

static void name_as_asked(char **names, const char *const *asked) {
    for (; *names; names++) {
        g_free(*names);
        *names = g_strdup(*asked++);
    }
}

orr_linear_model *orr_env_linearize(orr_env *env, const char *const *inputs, const char *const *outputs,
                                    GError **error) {
    g_autoptr(GPtrArray) from = g_ptr_array_new(), to = g_ptr_array_new();
    if (!find_all(env, inputs, ORR_ASSIGNABLE, from, error) ||
        !find_all(env, outputs, OUTPUT_KINDS, to, error))
        return NULL;
    g_autoptr(orr_env) copy = orr_env_fork(env, error);
    if (!copy)
        return NULL;
    orr_equations_request request = {.time = orr_run_time(orr_run_of(copy)),
                                     .inputs = (const orr_symbol *const *)from->pdata,
                                     (const orr_symbol *const *)to->pdata,
                                     from->len,
                                     to->len};
    g_autoptr(orr_linear_model) model = orr_state_space_new(orr_run_of(copy), &request, error);
    if (model) {
        name_as_asked(model->inputs, inputs);
        name_as_asked(model->outputs, outputs);
    }
    return model && orr_state_space_analyse(model, error) ? g_steal_pointer(&model) : NULL;
}

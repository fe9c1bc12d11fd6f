#include "environments/model/functions.h"

#include "core/expr/labels.h"

#include <string.h>

struct orr_function {
    const char *name, *signature; /* "psat", and "T, p" */
    char **parameters;
    uint32_t scope;
    const orr_spec *body;
    orr_expr *tree; /* It is NULL until the first call. */
};

#define WORD "[^\\W\\d][\\w-]*"

static void declare(orr_compiler *compiler, uint32_t scope, const orr_spec *body) {
    orr_model *model = compiler->model;
    const char *key = orr_spec_key(body);
    if (!g_utf8_validate(key, -1, NULL) ||
        !g_regex_match_simple("^" WORD " *\\( *(" WORD " *(, *" WORD " *)*+)?\\)$", key, 0, 0)) {
        orr_error_add(compiler->error, ORR_ERROR_SCENARIO, orr_spec_key_place(body),
                      "a function is written with its arguments, as in \"f(x, y)\": x * y%s",
                      strchr(key, ')') ? "" : "; inside braces it needs the quotes");
        return;
    }
    g_auto(GStrv) parts = g_strsplit_set(key, "()", 0);
    orr_function *made = orr_model_take(model, orr_function, 1);
    *made = (orr_function){g_string_chunk_insert(model->names, g_strstrip(parts[0])),
                           g_string_chunk_insert(model->names, g_strstrip(parts[1])),
                           orr_model_own(model, g_strsplit(parts[1], ",", 0), (GDestroyNotify)g_strfreev),
                           scope, body};
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **parameter = made->parameters; *parameter; parameter++)
        if (!g_hash_table_add(seen, g_strstrip(*parameter)))
            orr_error_add(compiler->error, ORR_ERROR_SCENARIO, orr_spec_key_place(body),
                          "'%s' has two arguments called '%s'", made->name, *parameter);
    if (!g_hash_table_insert(model->functions, (char *)orr_full_name(compiler, scope, made->name), made))
        orr_error_add(compiler->error, ORR_ERROR_SCENARIO, orr_spec_key_place(body),
                      "there are two functions called '%s'; rename one of them", made->name);
}

void orr_functions_declare(orr_compiler *compiler, uint32_t scope) {
    ORR_SPEC_EACH(body, orr_scope_key(compiler->model, scope, "functions"))
        if (orr_spec_kind_of(body) == ORR_SPEC_TEXT)
            declare(compiler, scope, body);
}

orr_function *orr_model_find_function(const orr_model *model, uint32_t scope, const char *name) {
    return g_hash_table_size(model->functions)
               ? orr_namespace_find(model->functions, &(const orr_namespace *){model->scopes.at[scope].space},
                                    name)
               : NULL;
}

static orr_function *declared_by(const orr_model *model, uint32_t scope, const orr_spec *body) {
    g_autofree char *name = g_strstrip(g_strndup(orr_spec_key(body), strcspn(orr_spec_key(body), "(")));
    return orr_model_find_function(model, scope, name);
}

void orr_offer_functions(const orr_model *model, uint32_t scope, orr_nearest *nearest) {
    for (; scope != ORR_NO_INDEX; scope = model->scopes.at[scope].parent) {
        ORR_SPEC_EACH(body, orr_scope_key(model, scope, "functions")) {
            const orr_function *function = declared_by(model, scope, body);
            if (function)
                orr_nearest_offer(nearest, function->name);
        }
    }
}

/* The body sees its arguments, and the names around its declaration. Its draws are its caller's. */
static orr_ref translate_body(orr_function *function, orr_name_reader *caller, const orr_call *call,
                              const orr_ref *args, const orr_set **sets) {
    orr_compiler *compiler = caller->compiler;
    orr_context context = {function->scope, (const char *const *)function->parameters, call->count,
                           .site = caller->context->site, .owner = caller->context->owner};
    orr_name_reader self = {
        compiler,          &context,        caller->kinds, caller->fetches, .function = function,
        .arguments = args, .caller = caller};
    orr_expr_scope scope = orr_name_reader_scope(&self);
    if (!function->tree)
        function->tree = orr_model_own(
            compiler->model,
            orr_expr_read(&scope, orr_spec_text(function->body), orr_spec_place(function->body)),
            (GDestroyNotify)orr_expr_free);
    compiler->written_out += orr_expr_size(function->tree);
    if (orr_compiler_is_too_large(compiler))
        return ORR_NO_REF;
    g_autoptr(GError) problems = NULL;
    orr_argument_sets labels = {context.locals, sets, sets ? call->count : 0};
    orr_ref value = orr_expr_translate_body(function->tree, &scope, call, labels, &problems);
    orr_name_reader_report(&self, problems, orr_spec_place(function->body), NULL);
    return value;
}

orr_ref orr_function_call(orr_function *function, orr_name_reader *caller, orr_call *call) {
    for (const orr_name_reader *open = caller; open; open = open->caller)
        if (open->function == function)
            return orr_call_fail(call, "the function '%s' is recursive: it calls itself%s%s%s",
                                 function->name, open == caller ? "" : ", through '",
                                 open == caller ? "" : caller->function->name, open == caller ? "" : "'");
    if (call->count != g_strv_length(function->parameters))
        return orr_call_fail(call, "%s(%s) cannot take %u argument%s", call->name, function->signature,
                             call->count, call->count == 1 ? "" : "s");
    g_autofree orr_ref *args = g_new(orr_ref, call->count);
    g_autofree const orr_set **sets = g_new(const orr_set *, call->count);
    bool sound = true;
    for (unsigned i = 0; i < call->count; i++)
        sound &= (args[i] = orr_call_argument_and_set(call, i, &sets[i])) != ORR_NO_REF;
    return sound ? translate_body(function, caller, call, args, sets) : ORR_NO_REF;
}

void orr_functions_check(orr_compiler *compiler, uint32_t scope) {
    orr_ir *ir = compiler->model->ir;
    ORR_SPEC_EACH(body, orr_scope_key(compiler->model, scope, "functions")) {
        orr_function *function = declared_by(compiler->model, scope, body);
        if (!function || function->tree)
            continue;
        /* In a branch that is never taken, no value of an argument is at fault. */
        orr_call call = {function->name, g_strv_length(function->parameters), orr_ir_flag(ir, false)};
        g_autofree orr_ref *args = g_new(orr_ref, call.count);
        for (unsigned i = 0; i < call.count; i++)
            args[i] = orr_ir_constant(ir, 1);
        orr_context context = {scope, .site = "constant"};
        translate_body(function, &(orr_name_reader){compiler, &context, ORR_READABLE}, &call, args, NULL);
    }
}

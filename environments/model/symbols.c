/* The names of a model: declaring them, and finding them from a scope. */
#include "environments/model/arrays.h"

#include <orrery/limits.h>
#include <string.h>

const char *orr_symbol_noun(orr_symbol_kind kind) {
    static const char *const nouns[ORR_SYMBOL_KINDS] = {
        [ORR_SYMBOL_PARAMETER] = "a parameter",
        [ORR_SYMBOL_VARIABLE] = "a variable",
        [ORR_SYMBOL_READING] = "a reading",
        [ORR_SYMBOL_TALLY] = "a tally",
        [ORR_SYMBOL_SIGNAL] = "a signal",
        [ORR_SYMBOL_SETTING] = "an operator's parameter",
        [ORR_SYMBOL_CONTINUOUS] = "a continuous variable",
        [ORR_SYMBOL_EQUATION] = "an equation",
        [ORR_SYMBOL_RESOURCE] = "a resource",
        [ORR_SYMBOL_STORE] = "a store",
        [ORR_SYMBOL_TANK] = "a tank",
        [ORR_SYMBOL_RENDEZVOUS] = "a rendezvous",
        [ORR_SYMBOL_EVENT] = "an event",
        [ORR_SYMBOL_PROCESS] = "a process",
        [ORR_SYMBOL_TABLE] = "a table",
        [ORR_SYMBOL_RESULT] = "a result",
        [ORR_SYMBOL_ARRAY] = "an array",
    };
    return nouns[kind];
}

/* The parent of the root has none. */
static const orr_namespace *space_of(const orr_model *model, uint32_t scope) {
    return scope == ORR_NO_INDEX ? NULL : model->scopes.at[scope].space;
}

const char *orr_full_name(orr_compiler *compiler, uint32_t scope, const char *name) {
    g_autofree char *full = orr_namespace_join(space_of(compiler->model, scope), name);
    return g_string_chunk_insert(compiler->model->names, full);
}

const char *orr_short_name(const orr_model *model, uint32_t scope, const char *full_name) {
    return full_name + strlen(space_of(model, scope)->path) + (scope > 0);
}

static orr_symbol *symbol_of(const orr_name_binding *binding) {
    return binding && !binding->alias ? (orr_symbol *)((char *)binding - offsetof(orr_symbol, binding))
                                      : NULL;
}

orr_symbol *orr_model_symbol_named(const orr_model *model, const char *full_name) {
    return symbol_of(g_hash_table_lookup(model->bindings, full_name));
}

orr_symbol *orr_model_find_within(const orr_model *model, uint32_t scope, const char *name, unsigned depth) {
    const orr_namespace *space = space_of(model, scope);
    orr_symbol *symbol = symbol_of(orr_namespace_resolve(model->bindings, &space, &name));
    if (symbol || !depth || !name || !space || !strchr(name, '['))
        return symbol;
    uint32_t home = space == space_of(model, scope)
                        ? scope
                        : orr_name_find(model->timeline, 0, ORR_NAME_ENV, space->path);
    return orr_model_find_element(model, home, name, depth - 1);
}

orr_symbol *orr_model_find(const orr_model *model, uint32_t scope, const char *name) {
    enum { DEPTH = 2 };
    return orr_model_find_within(model, scope, name, DEPTH);
}

typedef struct {
    orr_name_binding binding; /* first, so that it can be cast to its alias */
    bool read_only;
} declared_alias;

static bool is_read_only(const orr_name_binding *alias, G_GNUC_UNUSED const void *data) {
    return ((const declared_alias *)alias)->read_only;
}

bool orr_model_may_change(const orr_model *model, uint32_t scope, const char *name, orr_error_code code,
                          orr_place place, GError **error) {
    const orr_name_binding *port =
        orr_namespace_find_alias(model->bindings, space_of(model, scope), name, is_read_only, NULL);
    return !port || orr_error_add(error, code, place,
                                  "'%s' cannot be changed, as it follows '%s'; change that signal, or give "
                                  "the port a source of its own",
                                  name, orr_spec_text(port->alias));
}

const orr_namespace *orr_model_home(const orr_model *model, uint32_t scope, const char *name) {
    const orr_namespace *space = space_of(model, scope);
    return orr_namespace_find(model->bindings, &space, name) ? space : NULL;
}

bool orr_model_is_broken(const orr_model *model, uint32_t scope, const char *name) {
    if (orr_model_home(model, scope, name) && !orr_model_find(model, scope, name))
        return true;
    for (const char *end = name; *end;) {
        end += 1 + strcspn(end + 1, "[");
        g_autofree char *stem = g_strndup(name, (size_t)(end - name));
        const orr_symbol *head = orr_model_find_within(model, scope, stem, 0);
        if (head && head->kind == ORR_SYMBOL_ARRAY && !head->array)
            return true;
    }
    return false;
}

static bool is_free(orr_compiler *compiler, const char *full, const orr_spec *spec) {
    orr_place place = orr_spec_key_place(spec);
    const orr_symbol *other = orr_model_symbol_named(compiler->model, full);
    if (other)
        return orr_error_add(compiler->error, ORR_ERROR_SCENARIO, place,
                             "the name '%s' is taken by %s (line %u); rename one of them", full,
                             orr_symbol_noun(other->kind), orr_spec_key_place(other->spec).line);
    return strlen(full) <= ORR_MAX_NAME_BYTES ||
           orr_error_add(compiler->error, ORR_ERROR_LIMIT, place, "a full name may have at most %d bytes",
                         ORR_MAX_NAME_BYTES);
}

orr_symbol *orr_declare(orr_compiler *compiler, uint32_t scope, const char *name, orr_symbol_kind kind,
                        const orr_spec *spec) {
    orr_model *model = compiler->model;
    if (!name || !*name || g_str_equal(name, "time")) {
        orr_error_add(compiler->error, ORR_ERROR_SCENARIO, orr_spec_key_place(spec),
                      "%s cannot be called '%s'; choose another name", orr_symbol_noun(kind),
                      name ? name : "");
        return NULL;
    }
    const char *full = orr_full_name(compiler, scope, name);
    if (!is_free(compiler, full, spec))
        return NULL;
    orr_symbol *symbol = orr_model_take(model, orr_symbol, 1);
    *symbol =
        (orr_symbol){full, kind, model->symbols.length, scope, ORR_NO_INDEX, ORR_NO_INDEX, spec, ORR_NO_REF};
    *orr_array_push(&model->symbols) = symbol;
    symbol->binding.space = space_of(model, scope);
    g_hash_table_insert(model->bindings, (char *)full, &symbol->binding);
    return symbol;
}

orr_symbol *orr_declare_hidden(orr_compiler *compiler, uint32_t scope, const char *name, orr_symbol_kind kind,
                               orr_place place) {
    orr_spec *label = orr_model_own(compiler->model, orr_spec_new(), (GDestroyNotify)orr_spec_free);
    orr_spec_set(label, "hidden", "true");
    orr_spec_locate(label, place, place);
    orr_symbol *symbol = orr_declare(compiler, scope, name, kind, label);
    if (symbol)
        g_hash_table_insert(compiler->model->labels, (char *)symbol->name, label);
    return symbol;
}

void orr_symbol_bind(orr_compiler *compiler, orr_symbol *symbol, uint32_t cell) {
    orr_model *model = compiler->model;
    if (!symbol || !cell)
        return;
    if (cell >= model->by_cell.length)
        orr_array_resize(&model->by_cell, cell + 1);
    model->by_cell.at[cell] = symbol;
    symbol->cell = cell;
    symbol->value = orr_ir_load(model->ir, ORR_SPACE_CELL, cell);
}

const orr_symbol *orr_loaded_symbol(const orr_model *model, const orr_node *node) {
    bool is_cell = node->op == ORR_OP_LOAD && node->space == ORR_SPACE_CELL;
    return is_cell && node->index < model->by_cell.length ? model->by_cell.at[node->index] : NULL;
}

/* One that has a symbol's name gives way to it, and orr_check_aliases() reports that. */
void orr_declare_alias(orr_compiler *compiler, uint32_t scope, const orr_spec *alias) {
    orr_model *model = compiler->model;
    const char *full = orr_full_name(compiler, scope, orr_spec_key(alias));
    if (!orr_spec_text(alias) || orr_model_symbol_named(model, full))
        return;
    declared_alias *made = orr_model_take(model, declared_alias, 1);
    made->binding = (orr_name_binding){space_of(model, scope), alias};
    made->read_only = orr_spec_says(orr_scope_key(model, scope, "read_only"), orr_spec_key(alias), "true");
    if (!g_hash_table_insert(model->bindings, (char *)full, made))
        orr_reject(compiler, alias, "'%s' is given two meanings; keep one", full);
}

void orr_check_aliases(orr_compiler *compiler) {
    const orr_model *model = compiler->model;
    for (uint32_t scope = 0; scope < model->scopes.length; scope++) {
        ORR_SPEC_EACH(alias, orr_scope_key(model, scope, "aliases")) {
            g_autofree char *full = orr_namespace_join(space_of(model, scope), orr_spec_key(alias));
            if (is_free(compiler, full, alias) && !orr_model_find(model, 0, full) &&
                orr_compiler_find(compiler, scope, orr_spec_text(alias), orr_spec_place(alias), ~0U))
                orr_reject(compiler, alias, "'%s' leads back to itself", full);
        }
    }
}

static void offer_from(const orr_model *model, uint32_t scope, const char *full, orr_nearest *nearest) {
    for (const orr_namespace *space = space_of(model, scope); space->parent; space = space->parent) {
        size_t length = strlen(space->path);
        if (strncmp(full, space->path, length) == 0 && full[length] == '.')
            orr_nearest_offer(nearest, full + length + 1);
    }
    orr_nearest_offer(nearest, full);
    /* The right name in an environment that is out of sight. */
    const char *last = strrchr(full, '.');
    if (last && g_str_equal(last + 1, nearest->word) && (!nearest->best || nearest->distance > 1))
        *nearest = (orr_nearest){nearest->word, full, 1};
}

GPtrArray *orr_model_aliases(const orr_model *model) {
    GPtrArray *names = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, model->bindings);
    for (void *name = NULL, *binding = NULL; g_hash_table_iter_next(&each, &name, &binding);)
        if (!symbol_of(binding))
            g_ptr_array_add(names, name);
    return names;
}

void orr_offer_names(const orr_model *model, uint32_t scope, unsigned kinds, orr_nearest *nearest) {
    ORR_EACH(symbol, &model->symbols)
        if (kinds & 1U << (*symbol)->kind)
            offer_from(model, scope, (*symbol)->name, nearest);
    g_autoptr(GPtrArray) aliases = orr_model_aliases(model);
    for (unsigned i = 0; i < aliases->len; i++)
        offer_from(model, scope, aliases->pdata[i], nearest);
}

orr_symbol *orr_compiler_find(orr_compiler *compiler, uint32_t scope, const char *name, orr_place place,
                              unsigned kinds) {
    orr_symbol *symbol = orr_model_find(compiler->model, scope, name);
    if (!name || (symbol && kinds & 1U << symbol->kind))
        return symbol;
    if (symbol) {
        orr_error_add(compiler->error, ORR_ERROR_SCENARIO, place, "'%s' is %s, which cannot be used here",
                      name, orr_symbol_noun(symbol->kind));
        return NULL;
    }
    orr_nearest nearest = {name};
    if (!orr_error_is_full(*compiler->error))
        orr_offer_names(compiler->model, scope, kinds, &nearest);
    g_autofree char *hint = orr_nearest_hint(&nearest);
    orr_error_add(compiler->error, ORR_ERROR_SCENARIO, place, "unknown name '%s'%s", name, hint);
    return NULL;
}

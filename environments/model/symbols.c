/* The names of a model: declaring them, and finding them from a scope. */
#include "environments/model/compiler.h"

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
    };
    return nouns[kind];
}

static char *join(const orr_model *model, uint32_t scope, const char *name) {
    return g_strconcat(model->scopes.at[scope].name, scope ? "." : "", name, NULL);
}

const char *orr_full_name(orr_compiler *compiler, uint32_t scope, const char *name) {
    g_autofree char *full = join(compiler->model, scope, name);
    return g_string_chunk_insert(compiler->model->names, full);
}

const char *orr_short_name(const orr_model *model, uint32_t scope, const char *full_name) {
    return full_name + strlen(model->scopes.at[scope].name) + (scope > 0);
}

/* Gives the symbol or else the alias that `name` is, and moves `*scope` to where that was seen. */
static orr_symbol *look_up(const orr_model *model, uint32_t *scope, const char *name,
                           const orr_alias **alias) {
    const orr_alias *skipped = g_steal_pointer(alias);
    for (; name && *scope != ORR_NO_INDEX; *scope = model->scopes.at[*scope].parent) {
        g_autofree char *joined = *scope ? join(model, *scope, name) : NULL;
        orr_symbol *symbol = g_hash_table_lookup(model->by_name, joined ? joined : name);
        const orr_alias *found = symbol ? NULL : g_hash_table_lookup(model->aliases, joined ? joined : name);
        if (symbol || (found && found != skipped)) {
            *alias = found;
            return symbol;
        }
    }
    return NULL;
}

orr_symbol *orr_model_find(const orr_model *model, uint32_t scope, const char *name) {
    const orr_alias *alias = NULL;
    orr_symbol *symbol = look_up(model, &scope, name, &alias);
    for (unsigned hops = 1; alias && hops < ORR_MAX_NESTING; hops++)
        symbol = look_up(model, &(uint32_t){alias->scope}, orr_spec_text(alias->target), &alias);
    return symbol;
}

bool orr_model_may_change(const orr_model *model, uint32_t scope, const char *name, orr_error_code code,
                          orr_place place, GError **error) {
    const orr_alias *alias = NULL;
    look_up(model, &scope, name, &alias);
    for (unsigned hops = 1; alias && hops < ORR_MAX_NESTING; hops++) {
        const char *leader = orr_spec_text(alias->target);
        if (orr_spec_says(orr_scope_key(model, alias->scope, "read_only"), orr_spec_key(alias->target),
                          "true"))
            return orr_error_add(error, code, place,
                                 "'%s' cannot be changed, as it follows '%s'; change that signal, or give "
                                 "the port a source of its own",
                                 name, leader);
        look_up(model, &(uint32_t){alias->scope}, leader, &alias);
    }
    return true;
}

uint32_t orr_model_home(const orr_model *model, uint32_t scope, const char *name) {
    look_up(model, &scope, name, &(const orr_alias *){NULL});
    return scope;
}

bool orr_model_is_broken_alias(const orr_model *model, uint32_t scope, const char *name) {
    return orr_model_home(model, scope, name) != ORR_NO_INDEX && !orr_model_find(model, scope, name);
}

static bool is_free(orr_compiler *compiler, const char *full, const orr_spec *spec) {
    orr_place place = orr_spec_key_place(spec);
    const orr_symbol *other = g_hash_table_lookup(compiler->model->by_name, full);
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
    g_hash_table_insert(model->by_name, (char *)full, symbol);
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

void orr_declare_alias(orr_compiler *compiler, uint32_t scope, const orr_spec *alias) {
    orr_alias *made = orr_model_own(compiler->model, g_new(orr_alias, 1), g_free);
    *made = (orr_alias){orr_full_name(compiler, scope, orr_spec_key(alias)), scope, alias};
    if (orr_spec_text(alias) && !g_hash_table_insert(compiler->model->aliases, (char *)made->name, made))
        orr_reject(compiler, alias, "'%s' is given two meanings; keep one", made->name);
}

void orr_check_aliases(orr_compiler *compiler) {
    const orr_model *model = compiler->model;
    for (uint32_t scope = 0; scope < model->scopes.length; scope++) {
        ORR_SPEC_EACH(alias, orr_scope_key(model, scope, "aliases")) {
            g_autofree char *full = join(model, scope, orr_spec_key(alias));
            if (is_free(compiler, full, alias) && !orr_model_find(model, 0, full) &&
                orr_compiler_find(compiler, scope, orr_spec_text(alias), orr_spec_place(alias), ~0U))
                orr_reject(compiler, alias, "'%s' leads back to itself", full);
        }
    }
}

static void offer_from(const orr_model *model, uint32_t scope, const char *full, orr_nearest *nearest) {
    for (; scope; scope = model->scopes.at[scope].parent) {
        size_t length = strlen(model->scopes.at[scope].name);
        if (strncmp(full, model->scopes.at[scope].name, length) == 0 && full[length] == '.')
            orr_nearest_offer(nearest, full + length + 1);
    }
    orr_nearest_offer(nearest, full);
    /* The right name in an environment that is out of sight. */
    const char *last = strrchr(full, '.');
    if (last && g_str_equal(last + 1, nearest->word) && (!nearest->best || nearest->distance > 1))
        *nearest = (orr_nearest){nearest->word, full, 1};
}

void orr_offer_names(const orr_model *model, uint32_t scope, unsigned kinds, orr_nearest *nearest) {
    ORR_EACH(symbol, &model->symbols)
        if (kinds & 1U << (*symbol)->kind)
            offer_from(model, scope, (*symbol)->name, nearest);
    GHashTableIter aliases;
    g_hash_table_iter_init(&aliases, model->aliases);
    for (void *name = NULL; g_hash_table_iter_next(&aliases, &name, NULL);)
        offer_from(model, scope, name, nearest);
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

#include "environments/model/names.h"

#include "core/expr/labels.h"
#include "environments/model/arrays.h"
#include "environments/model/extension.h"
#include "environments/model/functions.h"
#include "environments/model/sets.h"
#include "environments/model/tables.h"

enum { LOOKUP_COST = 3 }; /* A look-up by name counts as this many operands. */

static orr_name_reader *outermost(orr_name_reader *self) {
    while (self->caller)
        self = self->caller;
    return self;
}

static orr_symbol *suitable(orr_name_reader *self, orr_symbol *symbol) {
    if (!symbol || self->kinds & 1U << symbol->kind)
        return symbol;
    if (symbol->kind != ORR_SYMBOL_ARRAY)
        self->unsuitable = symbol;
    return NULL;
}

/* A definition that names itself means what that name is further out: `gain: 2 * gain`. */
static orr_symbol *find(orr_name_reader *self, const char *name) {
    const orr_model *model = self->compiler->model;
    self->compiler->written_out += LOOKUP_COST;
    orr_symbol *symbol = orr_model_find(model, self->context->scope, name);
    if (symbol && symbol == self->compiler->defining) {
        orr_symbol *outer = orr_model_find(model, model->scopes.at[symbol->scope].parent, name);
        symbol = outer ? outer : symbol;
    }
    return suitable(self, symbol);
}

static orr_ref value_of(orr_name_reader *self, orr_symbol *symbol) {
    orr_name_reader *whole = outermost(self);
    orr_ref value = orr_symbol_value(self->compiler, symbol);
    whole->names++;
    if (symbol->kind == ORR_SYMBOL_EQUATION &&
        (!whole->heaviest || symbol->bulk.weight > whole->heaviest->bulk.weight))
        whole->heaviest = symbol;
    const orr_extension *extension = self->compiler->model->extension;
    bool is_observed = symbol->kind == ORR_SYMBOL_EQUATION && !whole->context->owner && extension;
    return is_observed ? extension->observe(self->compiler, symbol, value) : value;
}

/* What hides symbols: a local, the time, or a name of the context's own. */
static orr_ref resolve_own(const orr_name_reader *self, const char *name) {
    const orr_context *context = self->context;
    orr_ir *ir = self->compiler->model->ir;
    for (uint32_t i = 0; i < context->local_count; i++)
        if (g_str_equal(context->locals[i], name))
            return self->function ? self->arguments[i] : orr_ir_load(ir, ORR_SPACE_LOCAL, i);
    if (g_str_equal(name, "time"))
        return orr_ir_load(ir, ORR_SPACE_CELL, 0);
    return context->extension && context->extension->resolve
               ? context->extension->resolve(self->compiler, context, name)
               : ORR_NO_REF;
}

/* An alias that leads nowhere is reported where it is written. */
static bool is_dangling(const orr_name_reader *self, const char *name) {
    const orr_model *model = self->compiler->model;
    return orr_model_home(model, self->context->scope, name) &&
           !orr_model_find(model, self->context->scope, name);
}

/* An expression is charged when it ends, but one with reductions may pass the limit long before. */
static bool is_too_large(orr_compiler *compiler) {
    if (orr_ir_length(compiler->model->ir) - compiler->parsed > ORR_MAX_WRITTEN_OUT)
        compiler->written_out = ORR_MAX_WRITTEN_OUT + 1;
    return orr_compiler_is_too_large(compiler);
}

/* The resource of a name such as "m.idle_share.mean", if it keeps no shares of time; or NULL. */
static const orr_symbol *find_unshared(const orr_name_reader *self, const char *name) {
    g_auto(GStrv) parts = g_regex_split_simple("\\.(?:down|(?:busy|idle|down|off)_share)\\b", name, 0, 0);
    if (!parts[0] || !parts[1])
        return NULL;
    g_autofree char *share = g_strconcat(parts[0], ".idle_share", NULL);
    const orr_model *model = self->compiler->model;
    const orr_symbol *owner = orr_model_find(model, self->context->scope, parts[0]);
    return owner && owner->kind == ORR_SYMBOL_RESOURCE && !orr_model_find(model, self->context->scope, share)
               ? owner
               : NULL;
}

/* The label, such as `place.left`, that the first of an array of children has as its index; or NULL. */
static const char *label_of_index(const orr_symbol *symbol) {
    const char *text =
        symbol && g_str_has_suffix(symbol->name, ORR_FIRST_INDEX) ? orr_spec_text(symbol->spec) : NULL;
    return text && strchr(text, '.') ? text : NULL;
}

static orr_ref resolve_value(void *data, const char *name) {
    orr_name_reader *self = data;
    const orr_model *model = self->compiler->model;
    orr_ref own = resolve_own(self, name);
    if (own != ORR_NO_REF || is_too_large(self->compiler))
        return own;
    const orr_symbol *unsuitable = self->unsuitable;
    orr_symbol *symbol = find(self, name);
    /* A label is not hidden by what has no value, nor by the definition that reads it, nor in an index. */
    if ((!symbol || symbol == self->compiler->defining || label_of_index(self->compiler->defining)) &&
        orr_model_find_label(model, self->context->scope, name, &(orr_label){0})) {
        self->unsuitable = unsuitable;
        return ORR_NO_REF;
    }
    if (symbol)
        return value_of(self, symbol);
    if (strchr(name, '.'))
        self->unshared = find_unshared(self, name) ?: self->unshared;
    if (is_dangling(self, name))
        return orr_ir_constant(model->ir, 1);
    self->undeclared |= orr_model_is_broken(model, self->context->scope, name);
    return ORR_NO_REF;
}

static const orr_dimensions *find_array(void *data, const char *name) {
    const orr_name_reader *self = data;
    const orr_symbol *head = orr_model_find(self->compiler->model, self->context->scope, name);
    return head && head->array ? &head->array->dimensions : NULL;
}

static bool knows(void *data, const char *name) {
    orr_name_reader *self = data;
    return resolve_own(self, name) != ORR_NO_REF || find(self, name) || find_array(self, name) ||
           is_dangling(self, name) ||
           (!strchr(name, '[') && orr_model_is_broken(self->compiler->model, self->context->scope, name));
}

static orr_ref resolve_target(void *data, const char *name) {
    orr_name_reader *self = data;
    const orr_symbol *symbol = find(self, name);
    if (symbol && self->kinds == ORR_ASSIGNABLE && !self->refused)
        self->refused = !orr_model_may_change(self->compiler->model, self->context->scope, name,
                                              ORR_ERROR_SCENARIO, self->place, self->compiler->error);
    return symbol ? orr_ir_constant(self->compiler->model->ir, symbol->number) : ORR_NO_REF;
}

static orr_ref find_member(void *data, const orr_dimensions *dimensions, uint32_t position) {
    orr_name_reader *self = data;
    const orr_model *model = self->compiler->model;
    const orr_symbol_array *array = (const orr_symbol_array *)dimensions;
    orr_symbol *symbol = array->elements[position];
    self->compiler->written_out++;
    if (is_too_large(self->compiler))
        return ORR_NO_REF;
    if (self->kinds != ORR_READABLE)
        return ORR_NO_REF; /* A target is found by name, which may lead through an alias that is read-only. */
    if (!symbol || symbol == self->compiler->defining) {
        g_autoptr(GString) name =
            g_string_new(symbol ? orr_symbol_short_name(model, array->head) : array->head->name);
        orr_append_subscripts(name, dimensions, position);
        symbol = symbol ? find(self, name->str) : orr_model_find(model, 0, name->str);
    }
    return suitable(self, symbol) ? value_of(self, symbol) : ORR_NO_REF;
}

static bool find_label(void *data, const char *name, orr_label *label) {
    const orr_name_reader *self = data;
    const unsigned flowing = ORR_KIND(EQUATION) | ORR_KIND(CONTINUOUS) | ORR_KIND(SIGNAL);
    const orr_model *model = self->compiler->model;
    if (g_hash_table_size(model->sets) && g_str_has_suffix(name, ORR_FIRST_INDEX)) {
        const orr_symbol *index = orr_model_find(model, self->context->scope, name);
        return label_of_index(index) &&
               orr_model_find_label(model, index->scope, label_of_index(index), label);
    }
    if (!orr_model_find_label(model, self->context->scope, name, label))
        return false;
    const orr_symbol *symbol = orr_model_find(self->compiler->model, self->context->scope, name);
    if (!symbol || strchr(name, '.') || resolve_own(self, name) != ORR_NO_REF)
        return true;
    label->outranks = flowing & 1U << symbol->kind;
    if ((ORR_KIND(PARAMETER) | ORR_KIND(VARIABLE)) & 1U << symbol->kind && symbol != self->compiler->defining)
        label->rival = label->set; /* See orr_label_is_contested(). */
    return true;
}

static bool can_call(void *data, const char *name) {
    const orr_name_reader *self = data;
    return orr_model_find_function(self->compiler->model, self->context->scope, name) ||
           orr_extension_for(self->compiler, self->context, name);
}

static orr_ref make_call(void *data, orr_call *call) {
    orr_name_reader *self = data;
    orr_function *function = orr_model_find_function(self->compiler->model, self->context->scope, call->name);
    if (function)
        return orr_function_call(function, self, call);
    const orr_extension *extension = orr_extension_for(self->compiler, self->context, call->name);
    return extension ? extension->call(self->compiler, self->context, call) : orr_call_builtin(call);
}

static void offer(void *data, orr_nearest *nearest) {
    const orr_name_reader *self = data;
    if (orr_error_is_full(*self->compiler->error) || self->compiler->postponed)
        return;
    if (self->kinds == ORR_READABLE) {
        for (size_t i = 0; i < self->context->local_count; i++)
            orr_nearest_offer(nearest, self->context->locals[i]);
        orr_nearest_offer(nearest, "time");
        orr_offer_labels(self->compiler->model, self->context->scope, nearest);
        orr_offer_functions(self->compiler->model, self->context->scope, nearest);
    }
    orr_offer_names(self->compiler->model, self->context->scope, self->kinds | ORR_KIND(ARRAY), nearest);
}

static void note_parameter_stream(orr_model *model, orr_random stream) {
    if (!model->parameter_streams)
        model->parameter_streams =
            orr_model_own(model, g_array_new(false, false, sizeof stream), (GDestroyNotify)g_array_unref);
    g_array_append_val(model->parameter_streams, stream);
}

static uint32_t next_stream(void *data) {
    orr_name_reader *self = outermost(data);
    g_autofree char *name = g_strdup_printf(self->draws ? "%s#%u" : "%s", self->context->site, self->draws);
    self->draws++;
    orr_random stream = orr_random_named(orr_compiler_env(self->compiler, self->context->scope), name);
    if (orr_spec_says(self->compiler->drawer, "draws_by", "parameter_key"))
        note_parameter_stream(self->compiler->model, stream);
    return stream.id;
}

static const orr_table *find_table(void *data, const char *name) {
    const orr_name_reader *self = data;
    return orr_model_find_table(self->compiler->model, self->context->scope, name);
}

/* Whether checking one as the target of a step does for the other too. */
static bool are_alike(const orr_symbol *a, const orr_symbol *b) {
    return a && a->kind == b->kind && !((ORR_KIND(SIGNAL) | ORR_KIND(SETTING)) & 1U << a->kind) &&
           orr_spec_equal(a->spec, b->spec);
}

static orr_formula_array *new_array(orr_name_reader *self, const char *head, const char *tail) {
    orr_model *model = self->compiler->model;
    orr_formula_array *made = orr_model_take(model, orr_formula_array, 1);
    *orr_array_push(&made->operands) = ORR_NO_REF;
    for (const orr_symbol *last = NULL;;) {
        g_autofree char *name = g_strdup_printf("%s[%u]%s", head, made->elements.length, tail);
        const orr_symbol *symbol = find(self, name);
        orr_ref element = (self->kinds == ORR_READABLE ? resolve_value : resolve_target)(self, name);
        if (!symbol || element == ORR_NO_REF)
            break;
        *orr_array_push(&made->elements) =
            orr_formula_new(self->compiler, element, orr_spec_place(symbol->spec));
        if (self->kinds != ORR_READABLE && !are_alike(last, symbol))
            *orr_array_push(&made->operands) = element;
        last = symbol;
    }
    orr_arena_adopt(&model->program_cache.arena, &made->elements);
    orr_arena_adopt(&model->program_cache.arena, &made->operands);
    return made;
}

static orr_ref find_element(void *data, const char *head, orr_ref index, const char *tail) {
    orr_name_reader *self = data;
    orr_model *model = self->compiler->model;
    g_autofree char *first = g_strconcat(head, "[0]", tail, NULL);
    const orr_symbol *found_first = find(self, first);
    if (!found_first)
        return ORR_NO_REF;
    g_autofree char *key =
        g_strdup_printf("%p %u %u %s[]%s", (const void *)orr_model_home(model, self->context->scope, first),
                        found_first->number, self->kinds, head, tail);
    orr_formula_array *found = g_hash_table_lookup(model->arrays, key);
    if (!found)
        g_hash_table_insert(model->arrays, g_string_chunk_insert(model->names, key),
                            found = new_array(self, head, tail));
    if (!found->elements.length)
        return ORR_NO_REF;
    found->operands.at[0] = index;
    return orr_ir_fetch(model->ir, found, found->operands.at, found->operands.length);
}

orr_expr_scope orr_name_reader_scope(orr_name_reader *self) {
    const orr_symbol_array *array = self->element ? self->element->of : NULL;
    return (orr_expr_scope){.ir = self->compiler->model->ir,
                            .data = self,
                            .resolve = self->kinds == ORR_READABLE ? resolve_value : resolve_target,
                            .offer = offer,
                            .stream = self->context->site ? next_stream : NULL,
                            .table = find_table,
                            .element = self->fetches ? find_element : NULL,
                            .knows = knows,
                            .can_call = can_call,
                            .call = make_call,
                            .array = find_array,
                            .member = find_member,
                            .label = find_label,
                            .over = array ? &array->dimensions : NULL,
                            .position = array ? self->element->position : 0,
                            .terms = &self->compiler->terms};
}

void orr_name_reader_report(const orr_name_reader *self, const GError *problems, orr_place place,
                            const char *wanted) {
    GError **error = self->compiler->postponed ? NULL : self->compiler->error;
    if (orr_compiler_is_too_large(self->compiler)) {
        orr_compiler_charge(self->compiler, NULL, 0, place);
        return;
    }
    /* Either the array's own problem has been reported, or its size is being worked out. */
    if (problems && self->undeclared) {
        if (!*self->compiler->error)
            orr_error_add(error, ORR_ERROR_SCENARIO, place, "this reads an array whose size depends on it");
        return;
    }
    if (problems && self->unshared) {
        orr_error_add(error, ORR_ERROR_SCENARIO, place,
                      "the resource '%s' keeps no shares of time; give it 'shares: true'",
                      self->unshared->name);
        return;
    }
    if (problems && self->unsuitable) {
        bool fixed = self->kinds == ORR_ASSIGNABLE && self->unsuitable->kind == ORR_SYMBOL_PARAMETER;
        orr_error_add(
            error, ORR_ERROR_SCENARIO, place, "'%s' is %s, but %s is needed here%s", self->unsuitable->name,
            orr_symbol_noun(self->unsuitable->kind),
            wanted ?: "a value (such as NAME.count, NAME.queue or NAME.size)",
            fixed ? "; declare it under 'variables', or name the operator that uses it, as in UNIT.pid.Kc"
                  : "");
        return;
    }
    orr_error_merge(error, problems);
}

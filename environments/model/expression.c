#include "environments/model/expression.h"

#include "environments/model/plant_part.h"
#include "ode/rhs/rhs.h"

#include <orrery/limits.h>
#include <string.h>

enum {
    LOOKUP_COST = 3,       /* A look-up counts as this many operands. */
    ASKED_EVERY = 1 << 16, /* Free memory is checked after this many operands. */
    MARGIN_BYTES = 32 << 20,
    READABLE = ORR_ASSIGNABLE | ORR_KIND(PARAMETER) | ORR_KIND(READING) | ORR_KIND(EQUATION),
};

typedef struct {
    orr_compiler *compiler;
    const orr_context *context;
    unsigned kinds; /* Only symbols of these kinds may be named. */
    bool fetches;   /* it is only ever evaluated, so nothing need see which elements of an array it reads */
    uint32_t draws, names;
    orr_symbol *heaviest;         /* It is the largest equation that has been read. */
    const orr_symbol *unsuitable; /* the last that was named, but is not of those kinds */
    orr_place place;              /* An assignment's target is written here. */
    bool refused;                 /* A read-only member of the array has been reported already. */
} reading;

/* A definition that names itself means what that name is further out: `gain: 2 * gain`. */
static orr_symbol *find(reading *self, const char *name) {
    const orr_model *model = self->compiler->model;
    self->compiler->written_out += LOOKUP_COST;
    orr_symbol *symbol = orr_model_find(model, self->context->scope, name);
    if (symbol && symbol == self->compiler->defining) {
        orr_symbol *outer = orr_model_find(model, model->scopes.at[symbol->scope].parent, name);
        symbol = outer ? outer : symbol;
    }
    if (symbol && !(self->kinds & 1U << symbol->kind)) {
        self->unsuitable = symbol;
        return NULL;
    }
    return symbol;
}

static orr_ref resolve_value(void *data, const char *name) {
    reading *self = data;
    orr_ir *ir = self->compiler->model->ir;
    self->names++;
    for (uint32_t i = 0; i < self->context->local_count; i++)
        if (g_str_equal(self->context->locals[i], name))
            return orr_ir_load(ir, ORR_SPACE_LOCAL, i);
    if (g_str_equal(name, "time"))
        return orr_ir_load(ir, ORR_SPACE_CELL, 0);
    orr_symbol *symbol = find(self, name);
    if (!symbol) /* an alias that leads nowhere is reported where it is written */
        return orr_model_is_broken_alias(self->compiler->model, self->context->scope, name)
                   ? orr_ir_constant(ir, 1)
                   : ORR_NO_REF;
    orr_ref value = orr_symbol_value(self->compiler, symbol);
    if (symbol->kind == ORR_SYMBOL_EQUATION &&
        (!self->heaviest || symbol->bulk.weight > self->heaviest->bulk.weight))
        self->heaviest = symbol;
    return value;
}

static orr_ref resolve_target(void *data, const char *name) {
    reading *self = data;
    const orr_symbol *symbol = find(self, name);
    if (symbol && self->kinds == ORR_ASSIGNABLE && !self->refused)
        self->refused = !orr_model_may_change(self->compiler->model, self->context->scope, name,
                                              ORR_ERROR_SCENARIO, self->place, self->compiler->error);
    return symbol ? orr_ir_constant(self->compiler->model->ir, symbol->number) : ORR_NO_REF;
}

static void offer(void *data, orr_nearest *nearest) {
    const reading *self = data;
    if (orr_error_is_full(*self->compiler->error) || self->compiler->postponed)
        return;
    if (self->kinds == READABLE) {
        for (size_t i = 0; i < self->context->local_count; i++)
            orr_nearest_offer(nearest, self->context->locals[i]);
        orr_nearest_offer(nearest, "time");
    }
    orr_offer_names(self->compiler->model, self->context->scope, self->kinds, nearest);
}

static void note_parameter_stream(orr_model *model, orr_random stream) {
    if (!model->parameter_streams)
        model->parameter_streams =
            orr_model_own(model, g_array_new(false, false, sizeof stream), (GDestroyNotify)g_array_unref);
    g_array_append_val(model->parameter_streams, stream);
}

static uint32_t next_stream(void *data) {
    reading *self = data;
    g_autofree char *name = g_strdup_printf(self->draws ? "%s#%u" : "%s", self->context->site, self->draws);
    self->draws++;
    orr_random stream = orr_random_named(orr_compiler_env(self->compiler, self->context->scope), name);
    if (orr_spec_says(self->compiler->drawer, "draws_by", "parameter_key"))
        note_parameter_stream(self->compiler->model, stream);
    return stream.id;
}

static const orr_table *find_table(void *data, const char *name) {
    const reading *self = data;
    const orr_symbol *symbol = orr_model_find(self->compiler->model, self->context->scope, name);
    return symbol && symbol->kind == ORR_SYMBOL_TABLE ? self->compiler->model->tables.at[symbol->index]
                                                      : NULL;
}

/* Whether checking one as the target of a step does for the other too. */
static bool are_alike(const orr_symbol *a, const orr_symbol *b) {
    return a && a->kind == b->kind && !((ORR_KIND(SIGNAL) | ORR_KIND(SETTING)) & 1U << a->kind) &&
           orr_spec_equal(a->spec, b->spec);
}

static orr_formula_array *new_array(reading *self, const char *head, const char *tail) {
    orr_model *model = self->compiler->model;
    orr_formula_array *made = orr_model_take(model, orr_formula_array, 1);
    *orr_array_push(&made->operands) = ORR_NO_REF;
    for (const orr_symbol *last = NULL;;) {
        g_autofree char *name = g_strdup_printf("%s[%u]%s", head, made->elements.length, tail);
        const orr_symbol *symbol = find(self, name);
        orr_ref element = (self->kinds == READABLE ? resolve_value : resolve_target)(self, name);
        if (!symbol || element == ORR_NO_REF)
            break;
        *orr_array_push(&made->elements) =
            orr_formula_new(self->compiler, element, orr_spec_place(symbol->spec));
        if (self->kinds != READABLE && !are_alike(last, symbol))
            *orr_array_push(&made->operands) = element;
        last = symbol;
    }
    orr_arena_adopt(&model->program_cache.arena, &made->elements);
    orr_arena_adopt(&model->program_cache.arena, &made->operands);
    return made;
}

static orr_ref find_element(void *data, const char *head, orr_ref index, const char *tail) {
    reading *self = data;
    orr_model *model = self->compiler->model;
    g_autofree char *first = g_strconcat(head, "[0]", tail, NULL);
    if (!find(self, first))
        return ORR_NO_REF;
    g_autofree char *key =
        g_strdup_printf("%p %u %s[]%s", (const void *)orr_model_home(model, self->context->scope, first),
                        self->kinds, head, tail);
    orr_formula_array *found = g_hash_table_lookup(model->arrays, key);
    if (!found)
        g_hash_table_insert(model->arrays, g_string_chunk_insert(model->names, key),
                            found = new_array(self, head, tail));
    if (!found->elements.length)
        return ORR_NO_REF;
    found->operands.at[0] = index;
    return orr_ir_fetch(model->ir, found, found->operands.at, found->operands.length);
}

static orr_expr_scope scope_of(reading *self, orr_resolver resolve) {
    return (orr_expr_scope){self->compiler->model->ir,
                            self,
                            resolve,
                            offer,
                            self->context->site ? next_stream : NULL,
                            find_table,
                            self->fetches ? find_element : NULL};
}

/* Moves the problems of one expression to the compiler, unless there is a better explanation. */
static void explain(const reading *self, const GError *problems, orr_place place, const char *wanted) {
    GError **error = self->compiler->postponed ? NULL : self->compiler->error;
    if (problems && self->unsuitable) {
        bool fixed = self->kinds == ORR_ASSIGNABLE && self->unsuitable->kind == ORR_SYMBOL_PARAMETER;
        orr_error_add(
            error, ORR_ERROR_SCENARIO, place, "'%s' is %s, but %s is needed here%s", self->unsuitable->name,
            orr_symbol_noun(self->unsuitable->kind), wanted,
            fixed ? "; declare it under 'variables', or name the operator that uses it, as in UNIT.pid.Kc"
                  : "");
        return;
    }
    orr_error_merge(error, problems);
}

static bool is_too_large(const orr_compiler *compiler) {
    return compiler->written_out > ORR_MAX_WRITTEN_OUT;
}

/* Whatever reads an equation, or an array by a changing index, gets code for all of it. */
bool orr_compiler_charge(orr_compiler *compiler, const orr_ref *values, size_t count, orr_place place) {
    const orr_ir *ir = compiler->model->ir;
    size_t before = compiler->written_out;
    bool compound = count > 1 || (count && *values != ORR_NO_REF && orr_ir_node(ir, *values)->arity);
    g_autoptr(GArray) nodes = compound ? orr_ir_reach(ir, values, count) : NULL;
    for (unsigned i = 0; nodes && i < nodes->len; i++)
        compiler->written_out += orr_ir_node(ir, g_array_index(nodes, orr_ref, i))->arity;
    if (before / ASKED_EVERY != compiler->written_out / ASKED_EVERY &&
        !orr_compiler_has_room(compiler, MARGIN_BYTES))
        compiler->written_out = ORR_MAX_WRITTEN_OUT + 1;
    if (is_too_large(compiler) && !g_error_matches(*compiler->error, ORR_ERROR, ORR_ERROR_LIMIT))
        orr_error_add(
            compiler->error, ORR_ERROR_LIMIT, place,
            "with equations and arrays written out wherever they are read, the expressions are past "
            "the limit of %d operands; keep a large shared value in a variable or an operator",
            ORR_MAX_WRITTEN_OUT);
    return !is_too_large(compiler);
}

static orr_bulk bulk_of(const reading *self) {
    orr_bulk below = self->heaviest ? self->heaviest->bulk : (orr_bulk){0};
    return (orr_bulk){below.weight >= ORR_HEAVY ? self->heaviest : NULL, self->names + below.weight,
                      MAX(self->names, below.width)};
}

/* A family is charged as a whole, but each of its switches has code of its own. */
static void charge_switches(orr_compiler *compiler, orr_place place) {
    const orr_ir *ir = compiler->model->ir;
    ORR_ARRAY(orr_ref) switches = {0};
    for (orr_ref ref = compiler->parsed; ref < orr_ir_length(ir); ref++)
        if (orr_rhs_may_switch(orr_ir_node(ir, ref)))
            *orr_array_push(&switches) = ref;
    orr_compiler_charge(compiler, switches.at, switches.length, place);
    g_free(switches.at);
}

static orr_ref compile(orr_compiler *compiler, const orr_context *context, const orr_spec *text,
                       bool fetches) {
    if (!text || is_too_large(compiler))
        return ORR_NO_REF;
    if (orr_spec_kind_of(text) != ORR_SPEC_TEXT) {
        orr_reject(compiler, text, "a number or an expression is needed here");
        return ORR_NO_REF;
    }
    reading self = {compiler, context, READABLE, fetches};
    orr_expr_scope scope = scope_of(&self, resolve_value);
    g_autoptr(GError) problems = NULL;
    orr_ref value = orr_expr_parse(&scope, orr_spec_text(text), orr_spec_place(text), &problems);
    explain(&self, problems, orr_spec_place(text), "a value (such as NAME.count, NAME.queue or NAME.size)");
    if (compiler->postponed)
        return ORR_NO_REF;
    if (context->owner && (context->owner->bulk = bulk_of(&self)).base)
        charge_switches(compiler, orr_spec_place(text));
    else
        orr_compiler_charge(compiler, &value, 1, orr_spec_place(text));
    compiler->parsed = orr_ir_length(compiler->model->ir);
    return value;
}

orr_ref orr_compile(orr_compiler *compiler, const orr_context *context, const orr_spec *text) {
    return compile(compiler, context, text, false);
}

bool orr_compile_constant(orr_compiler *compiler, uint32_t scope, const orr_spec *text, double *value) {
    /* With a site, a draw gets the message below rather than advice to draw it elsewhere. */
    orr_ref ref = orr_compile(compiler, &(orr_context){scope, .site = "constant"}, text);
    return ref != ORR_NO_REF &&
           (orr_ir_is_constant(compiler->model->ir, ref, value) ||
            orr_reject(compiler, text,
                       "'%s' must be the same in every run: use numbers, and parameters that are not drawn",
                       orr_spec_text(text)));
}

static char *nouns_of(unsigned kinds) {
    if (kinds == ORR_ASSIGNABLE)
        return g_strdup("a variable, a schedule or an operator's parameter");
    GString *nouns = g_string_new(NULL);
    for (orr_symbol_kind kind = 0; kind < ORR_SYMBOL_KINDS; kind++)
        if (kinds & 1U << kind)
            g_string_append_printf(nouns, "%s%s", nouns->len ? " or " : "", orr_symbol_noun(kind));
    return g_string_free(nouns, false);
}

orr_ref orr_compile_target(orr_compiler *compiler, const orr_context *context, const char *name,
                           orr_place place, unsigned kinds) {
    if (!name || is_too_large(compiler))
        return ORR_NO_REF;
    reading indices = {compiler, context, READABLE, context->site != NULL};
    reading targets = {compiler, context, kinds, indices.fetches, .place = place};
    orr_expr_scope index_scope = scope_of(&indices, resolve_value);
    orr_expr_scope target_scope = scope_of(&targets, resolve_target);
    g_autofree char *wanted = nouns_of(kinds);
    g_autoptr(GError) problems = NULL;
    const char *noun = kinds & (kinds - 1) ? "name" : strchr(wanted, ' ') + 1;
    orr_ref target = orr_expr_parse_target(&index_scope, &target_scope, noun, name, place, &problems);
    explain(&targets, problems, place, wanted);
    orr_compiler_charge(compiler, &target, 1, place);
    return target;
}

static bool will_assign(orr_compiler *compiler, orr_ref target, orr_place place) {
    const orr_model *model = compiler->model;
    const orr_node *node = orr_ir_node(model->ir, target);
    if (node->op == ORR_OP_CHOOSE || node->op == ORR_OP_FETCH) {
        for (uint32_t i = 1; i < node->arity; i++)
            if (!will_assign(compiler, node->arg[i], place))
                return false;
        return true;
    }
    if (node->op != ORR_OP_CONSTANT || isnan(node->value))
        return true;
    const orr_symbol *symbol = model->symbols.at[(uint32_t)node->value];
    if (symbol->kind == ORR_SYMBOL_SIGNAL && !symbol->setting)
        return orr_error_add(compiler->error, ORR_ERROR_SCENARIO, place,
                             "'%s' is the output of an operator, and only a schedule's can be set; "
                             "to change one of its parameters, write %s.PARAMETER",
                             symbol->name, symbol->name);
    symbol = symbol->setting ? symbol->setting : symbol;
    if (symbol->kind == ORR_SYMBOL_SETTING)
        orr_plant_will_set(compiler, symbol, place);
    return true;
}

orr_ref orr_compile_assignee(orr_compiler *compiler, const orr_context *context, const char *name,
                             orr_place place) {
    orr_ref target = orr_compile_target(compiler, context, name, place, ORR_ASSIGNABLE);
    return target != ORR_NO_REF && will_assign(compiler, target, place) ? target : ORR_NO_REF;
}

bool orr_reads_only(orr_compiler *compiler, orr_ref value, unsigned kinds, const orr_spec *text) {
    if (value == ORR_NO_REF)
        return false;
    g_autoptr(GArray) loads = orr_ir_find(compiler->model->ir, &value, 1, ORR_OP_LOAD);
    for (unsigned i = 0; i < loads->len; i++) {
        const orr_node *load = orr_ir_node(compiler->model->ir, g_array_index(loads, orr_ref, i));
        const orr_symbol *symbol = orr_loaded_symbol(compiler->model, load);
        if (load->space == ORR_SPACE_CELL && !(symbol && kinds & 1U << symbol->kind))
            return orr_reject(compiler, text,
                              "this is worked out once, before the run, so it cannot read '%s', which is %s",
                              symbol ? symbol->name : "time",
                              symbol ? orr_symbol_noun(symbol->kind) : "the clock");
    }
    return true;
}

const orr_formula *orr_compile_fixed(orr_compiler *compiler, uint32_t scope, const char *site,
                                     const orr_spec *text) {
    orr_ref value = orr_compile(compiler, &(orr_context){scope, .site = site}, text);
    return orr_reads_only(compiler, value, ORR_KIND(PARAMETER), text)
               ? orr_formula_new(compiler, value, orr_spec_place(text))
               : NULL;
}

const orr_formula *orr_compile_formula(orr_compiler *compiler, const orr_context *context,
                                       const orr_spec *text) {
    return orr_formula_new(compiler, compile(compiler, context, text, context->site != NULL),
                           orr_spec_place(text));
}

#include "environments/model/expression.h"

#include "environments/model/arrays.h"
#include "environments/model/names.h"
#include "environments/model/plant_part.h"
#include "ode/rhs/rhs.h"

#include <orrery/limits.h>
#include <string.h>

enum {
    ASKED_EVERY = 1 << 16, /* Free memory is checked after this many operands. */
    MARGIN_BYTES = 32 << 20,
};

bool orr_compiler_is_too_large(const orr_compiler *compiler) {
    return compiler->written_out > ORR_MAX_WRITTEN_OUT || compiler->terms > ORR_MAX_TERMS;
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
    if (!orr_compiler_is_too_large(compiler) || g_error_matches(*compiler->error, ORR_ERROR, ORR_ERROR_LIMIT))
        return !orr_compiler_is_too_large(compiler);
    if (compiler->terms > ORR_MAX_TERMS)
        return orr_error_add(compiler->error, ORR_ERROR_LIMIT, place,
                             "with arrays, reductions and functions written out, the expressions are past "
                             "the limit of %d terms; give a part that is repeated a name under `equations`",
                             ORR_MAX_TERMS);
    return orr_error_add(
        compiler->error, ORR_ERROR_LIMIT, place,
        "with equations and arrays written out wherever they are read, the expressions are past "
        "the limit of %d operands; keep a large shared value in a variable or an operator",
        ORR_MAX_WRITTEN_OUT);
}

static orr_bulk bulk_of(const orr_name_reader *self) {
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

static orr_symbol *declare_reduction(const orr_name_reader *self, unsigned number, orr_place place) {
    orr_model *model = self->compiler->model;
    const orr_symbol *head = self->element->of->head;
    g_autofree char *name = g_strdup_printf("reduction(%s)#%u", orr_symbol_short_name(model, head), number);
    return orr_declare_hidden(self->compiler, head->scope, name, ORR_SYMBOL_EQUATION, place);
}

/* A reduction that the elements of an array share becomes a hidden equation, whose family they can join. */
static void share_reduction(void *data, orr_ref value, orr_place place) {
    orr_name_reader *self = data;
    orr_model *model = self->compiler->model;
    orr_symbol_array *array = self->element->of;
    if (!self->context->owner || orr_ir_is_constant(model->ir, value, NULL))
        return;
    if (!array->reductions)
        array->reductions =
            orr_model_own(model, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref);
    orr_symbol *equation = g_hash_table_lookup(array->reductions, GUINT_TO_POINTER(value));
    if (!equation) {
        if (!(equation = declare_reduction(self, g_hash_table_size(array->reductions) + 1, place)))
            return;
        equation->value = value;
        equation->bulk = bulk_of(self);
        g_hash_table_insert(array->reductions, GUINT_TO_POINTER(value), equation);
    }
    if (!self->heaviest || equation->bulk.weight > self->heaviest->bulk.weight)
        self->heaviest = equation;
}

/* The elements of an array share the trees of their expressions. A tree that has failed becomes NULL, since
 * the other elements would only repeat its problems. */
static orr_ref translate_shared(const orr_name_reader *self, const orr_expr_scope *scope,
                                const orr_spec *text, GError **problems) {
    orr_symbol_array *array = self->element->of;
    if (!array->trees)
        array->trees = orr_model_own(self->compiler->model,
                                     g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)orr_expr_free),
                                     (GDestroyNotify)g_hash_table_unref);
    void *key = (void *)orr_spec_text(text), *tree = NULL;
    if (!g_hash_table_lookup_extended(array->trees, key, NULL, &tree)) {
        g_hash_table_insert(array->trees, key, tree = orr_expr_read(scope, key, orr_spec_place(text)));
        /* What all the elements will pass is refused before the work is done. */
        if (self->element->spec == array->head->spec &&
            orr_expr_size(tree) * array->dimensions.count > ORR_MAX_TERMS)
            self->compiler->terms = ORR_MAX_TERMS + 1;
    }
    if (!tree)
        return ORR_NO_REF;
    orr_ref value = orr_expr_translate(tree, scope, NULL, problems);
    if (value == ORR_NO_REF && !self->compiler->postponed && g_hash_table_lookup(array->trees, key)) {
        orr_model_own(self->compiler->model, tree, (GDestroyNotify)orr_expr_free); /* It may still be open. */
        g_hash_table_steal(array->trees, key);
        g_hash_table_insert(array->trees, key, NULL);
    }
    return value;
}

/* A list of values has a text for each element, and most are plain numbers. */
static bool is_worth_sharing(const orr_name_reader *self, const orr_spec *text) {
    return self->element && self->element->of &&
           (orr_spec_text(text)[strspn(orr_spec_text(text), "-.0123456789")] ||
            self->element->spec == self->element->of->head->spec);
}

static orr_ref compile(orr_compiler *compiler, const orr_context *context, const orr_spec *text,
                       bool fetches) {
    if (!text || orr_compiler_is_too_large(compiler))
        return ORR_NO_REF;
    if (orr_spec_kind_of(text) != ORR_SPEC_TEXT) {
        orr_reject(compiler, text, "a number or an expression is needed here");
        return ORR_NO_REF;
    }
    orr_name_reader self = {compiler, context, ORR_READABLE, fetches, context->owner ?: compiler->element};
    orr_expr_scope scope = orr_name_reader_scope(&self);
    scope.share = scope.over ? share_reduction : NULL;
    g_autoptr(GError) problems = NULL;
    orr_ref value = is_worth_sharing(&self, text)
                        ? translate_shared(&self, &scope, text, &problems)
                        : orr_expr_parse(&scope, orr_spec_text(text), orr_spec_place(text), &problems);
    orr_name_reader_report(&self, problems, orr_spec_place(text), NULL);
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
    if (!name || orr_compiler_is_too_large(compiler))
        return ORR_NO_REF;
    orr_name_reader indices = {compiler, context, ORR_READABLE, context->site != NULL};
    orr_name_reader targets = {compiler, context, kinds, indices.fetches, .place = place};
    orr_expr_scope index_scope = orr_name_reader_scope(&indices),
                   target_scope = orr_name_reader_scope(&targets);
    g_autofree char *wanted = nouns_of(kinds);
    g_autoptr(GError) problems = NULL;
    const char *noun = kinds & (kinds - 1) ? "name" : strchr(wanted, ' ') + 1;
    orr_ref target = orr_expr_parse_target(&index_scope, &target_scope, noun, name, place, &problems);
    targets.undeclared |= indices.undeclared;
    orr_name_reader_report(&targets, problems, place, wanted);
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

/* From a tree of terms to IR. */
#include "core/expr/tree.h"
#include <orrery/expression.h>
#include <orrery/limits.h>

/* One level of brackets may be a prefix, a chain and a call. */
enum { MOST_OPEN_TERMS = 3 * ORR_MAX_NESTING };
/* Repeats multiply with each level of reductions, and all that they make is new. */
enum { REPEAT_COST = 20 };

static orr_ref complain(orr_translator *self, const orr_term *term, const char *format, va_list arguments)
    G_GNUC_PRINTF(3, 0);
static orr_ref complain(orr_translator *self, const orr_term *term, const char *format, va_list arguments) {
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    orr_error_add(self->error, ORR_ERROR_SCENARIO, orr_expr_place(self->expr, term->at), "%s", text);
    self->failed = true;
    return ORR_NO_REF;
}

orr_ref orr_translator_complain(orr_translator *self, const orr_term *term, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain(self, term, format, arguments);
    va_end(arguments);
    return ORR_NO_REF;
}

bool orr_translator_spend(orr_translator *self, size_t terms) {
    size_t *spent = self->scope->terms;
    return !spent || (*spent += terms * (self->repeats ? REPEAT_COST : 1)) <= ORR_MAX_TERMS;
}

bool orr_translator_is_idle(const orr_translator *self) {
    double holds = 1;
    return orr_ir_is_constant(self->ir, self->guard, &holds) && !holds;
}

orr_ref orr_translator_use_guard(orr_translator *self) {
    self->uses_guard = true;
    return self->guard;
}

/* Translates a part that counts only where `condition` holds. */
static orr_ref translate_guarded(orr_translator *self, orr_term *term, orr_ref condition) {
    orr_ref outer = self->guard;
    if (condition != ORR_NO_REF)
        self->guard = orr_ir_binary(self->ir, ORR_OP_AND, outer, condition);
    orr_ref value = orr_translate(self, term);
    self->guard = outer;
    return value;
}

static bool is_word(const orr_term *term) {
    return term->kind == ORR_TERM_NAME && !term->count;
}

/* In `comp == salt`, the label is that of the index's set. Labels of two sets are compared by name. */
static orr_ref translate_after_label(orr_translator *self, const orr_term *word, const orr_set *set) {
    const orr_set *own = set;
    orr_ref value = orr_translate_word(self, word, &own);
    bool orders = word->joiner == ORR_OP_LT || word->joiner == ORR_OP_LE;
    return orders || word->joiner == ORR_OP_EQ || word->joiner == ORR_OP_NE
               ? orr_convert_label(self, word, value, own, set, orders)
               : value;
}

static orr_ref translate_chain(orr_translator *self, const orr_term *chain) {
    const orr_set *set = NULL;
    orr_term *part = chain->first;
    orr_ref left = is_word(part) ? orr_translate_word(self, part, &set) : orr_translate(self, part);
    while ((part = part->next)) {
        orr_ref needed = part->joiner == ORR_OP_AND ? left : ORR_NO_REF;
        if (part->joiner == ORR_OP_OR)
            needed = orr_ir_unary(self->ir, ORR_OP_NOT, left);
        orr_ref right = set && is_word(part) && needed == ORR_NO_REF ? translate_after_label(self, part, set)
                                                                     : translate_guarded(self, part, needed);
        left = part->swapped ? orr_ir_binary(self->ir, part->joiner, right, left)
                             : orr_ir_binary(self->ir, part->joiner, left, right);
        set = NULL;
    }
    return left;
}

static orr_ref translate_call(orr_translator *self, const orr_term *term) {
    orr_call call = {term->name, term->count, self->guard, self, term, term->first};
    return term->own ? self->scope->call(self->scope->data, &call) : orr_call_builtin(&call);
}

static orr_ref translate_kind(orr_translator *self, orr_term *term) {
    if (!orr_translator_spend(self, term->kind == ORR_TERM_CHAIN ? term->count : 1))
        return ORR_NO_REF;
    switch (term->kind) {
    case ORR_TERM_NUMBER:
        return orr_ir_constant(self->ir, term->value);
    case ORR_TERM_NAME:
        return is_word(term) ? orr_translate_word(self, term, &(const orr_set *){NULL})
                             : orr_translate_name(self, term, self->scope, "name");
    case ORR_TERM_CALL:
        return translate_call(self, term);
    case ORR_TERM_PREFIX:
        return orr_ir_unary(self->ir, term->prefix, orr_translate(self, term->first));
    case ORR_TERM_CHAIN:
        return translate_chain(self, term);
    default:
        return ORR_NO_REF;
    }
}

orr_ref orr_translate(orr_translator *self, orr_term *term) {
    orr_ref value = ORR_NO_REF;
    if (++self->depth <= MOST_OPEN_TERMS)
        value = translate_kind(self, term);
    else if (!self->failed)
        orr_error_add(self->error, ORR_ERROR_LIMIT, self->expr->place,
                      "with the functions that it calls, the expression is nested more than %d deep",
                      ORR_MAX_NESTING);
    self->depth--;
    self->failed |= value == ORR_NO_REF;
    return value;
}

static orr_ref finish(const orr_translator *self, orr_ref value) {
    orr_error_merge(self->error, self->expr->slips);
    return self->failed || self->expr->slips ? ORR_NO_REF : value;
}

orr_ref orr_expr_translate_body(orr_expr *expr, const orr_expr_scope *scope, const orr_call *caller,
                                orr_argument_sets arguments, GError **error) {
    orr_translator *outer = caller ? caller->translator : NULL;
    orr_translator self = {scope,
                           scope->ir,
                           expr,
                           error,
                           caller ? caller->guard : orr_ir_flag(scope->ir, true),
                           outer ? outer->depth : 0,
                           .repeats = outer && outer->repeats,
                           .arguments = arguments};
    orr_ref value = orr_translate(&self, expr->root);
    if (outer)
        outer->uses_guard |= self.uses_guard;
    return finish(&self, value);
}

orr_ref orr_expr_translate(orr_expr *expr, const orr_expr_scope *scope, const orr_call *caller,
                           GError **error) {
    return orr_expr_translate_body(expr, scope, caller, (orr_argument_sets){0}, error);
}

orr_ref orr_expr_parse(const orr_expr_scope *scope, const char *text, orr_place place, GError **error) {
    g_autoptr(orr_expr) expr = orr_expr_read(scope, text, place);
    return orr_expr_translate(expr, scope, NULL, error);
}

orr_ref orr_expr_parse_target(const orr_expr_scope *scope, const orr_expr_scope *targets, const char *noun,
                              const char *text, orr_place place, GError **error) {
    g_autoptr(orr_expr) expr = orr_expr_read_name(scope, text, place);
    orr_translator self = {scope, scope->ir, expr, error, orr_ir_flag(scope->ir, true)};
    return finish(&self, expr->root->kind == ORR_TERM_NAME
                             ? orr_translate_name(&self, expr->root, targets, noun)
                             : ORR_NO_REF);
}

/* Calls. */

static orr_term *argument_at(orr_call *call, unsigned position) {
    g_assert(position < call->count);
    if (position < call->last_position) {
        call->last = call->term->first;
        call->last_position = 0;
    }
    for (; call->last_position < position; call->last_position++)
        call->last = call->last->next;
    return (orr_term *)call->last;
}

orr_ref orr_call_argument(orr_call *call, unsigned position) {
    return orr_translate(call->translator, argument_at(call, position));
}

orr_ref orr_call_argument_and_set(orr_call *call, unsigned position, const orr_set **set) {
    orr_term *term = argument_at(call, position);
    *set = NULL;
    return is_word(term) ? orr_translate_word(call->translator, term, set)
                         : orr_translate(call->translator, term);
}

orr_ref orr_call_argument_in(orr_call *call, unsigned position, const orr_set *set) {
    return orr_translate_position(call->translator, argument_at(call, position), set);
}

/* The condition under which a call evaluates a later argument, given its first. */
static orr_ref argument_guard(const orr_call *call, orr_ref first, unsigned position) {
    orr_ir *ir = call->translator->ir;
    if (g_str_equal(call->name, "if"))
        return position == 1 ? first : orr_ir_unary(ir, ORR_OP_NOT, first);
    if (g_str_equal(call->name, "choose"))
        return orr_ir_binary(ir, ORR_OP_EQ, first, orr_ir_constant(ir, position - 1));
    return ORR_NO_REF;
}

orr_ref *orr_call_arguments(orr_call *call) {
    orr_ref *args = g_new0(orr_ref, call->count + 1);
    for (unsigned i = 0; i < call->count; i++)
        args[i] = translate_guarded(call->translator, argument_at(call, i),
                                    i ? argument_guard(call, args[0], i) : ORR_NO_REF);
    return args;
}

char *orr_call_spelling(orr_call *call, unsigned position) {
    orr_term *term = argument_at(call, position);
    return term->kind == ORR_TERM_NAME ? orr_spell_name(call->translator, term) : NULL;
}

orr_place orr_call_place(const orr_call *call) {
    return orr_expr_place(call->translator->expr, call->term->at);
}

orr_ref orr_call_fail(orr_call *call, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain(call->translator, call->term, format, arguments);
    va_end(arguments);
    return ORR_NO_REF;
}

bool orr_call_takes(orr_call *call, const char *parameters, unsigned arity) {
    if (arity ? call->count == arity : call->count > 0)
        return true;
    orr_call_fail(call, "%s(%s) cannot take %u argument%s", call->name, parameters, call->count,
                  call->count == 1 ? "" : "s");
    return false;
}

/* Text outside a model. */

typedef struct {
    orr_ir *ir;
    orr_expression_lookup lookup;
    void *data;
} named_values;

static orr_ref resolve_value(void *data, const char *name) {
    const named_values *self = data;
    double value;
    return self->lookup && self->lookup(self->data, name, &value) ? orr_ir_constant(self->ir, value)
                                                                  : ORR_NO_REF;
}

bool orr_expression_evaluate(const char *text, orr_place place, orr_expression_lookup lookup, void *data,
                             double *value, GError **error) {
    g_autoptr(orr_ir) ir = orr_ir_new();
    orr_expr_scope scope = {ir, &(named_values){ir, lookup, data}, resolve_value};
    return orr_ir_is_constant(ir, orr_expr_parse(&scope, text ? text : "", place, error), value);
}

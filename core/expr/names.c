/* What a word means: an index, a value of the scope's, a whole array, a label or a constant. */
#include "core/expr/tree.h"
#include <string.h>

static const struct {
    const char *name;
    double value;
} constants[] = {{"pi", M_PI}, {"inf", INFINITY}, {".inf", INFINITY}, {"nan", NAN}, {".nan", NAN}};

static orr_ref find_constant(orr_ir *ir, const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(constants); i++)
        if (g_str_equal(name, constants[i].name))
            return orr_ir_constant(ir, constants[i].value);
    if (g_str_equal(name, "true") || g_str_equal(name, "false"))
        return orr_ir_flag(ir, *name == 't');
    return ORR_NO_REF;
}

static const orr_dimension *find_index(const orr_expr_scope *scope, const char *name) {
    for (uint32_t i = 0; scope->over && i < scope->over->rank; i++)
        if (g_str_equal(scope->over->at[i].index, name))
            return &scope->over->at[i];
    return NULL;
}

bool orr_scope_knows(const orr_expr_scope *scope, const char *name) {
    if (scope->knows ? scope->knows(scope->data, name)
                     : scope->resolve && scope->resolve(scope->data, name) != ORR_NO_REF)
        return true;
    return find_index(scope, name) || find_constant(scope->ir, name) != ORR_NO_REF ||
           (scope->label && scope->label(scope->data, name, &(orr_label){0}));
}

/* The first character beyond ASCII that is no letter, digit or accent: what a word processor puts in. */
static gunichar find_lookalike(const char *at, const char *end) {
    for (; at < end; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (letter > 0x7F && !g_unichar_isalnum(letter) && !g_unichar_ismark(letter))
            return letter;
    }
    return 0;
}

static void offer(const orr_expr_scope *names, orr_nearest *nearest) {
    for (uint32_t i = 0; names->over && i < names->over->rank; i++)
        orr_nearest_offer(nearest, names->over->at[i].index);
    if (names->offer)
        names->offer(names->data, nearest);
}

orr_ref orr_complain_of_name(orr_translator *self, const orr_term *term, const orr_expr_scope *names,
                             const char *noun, const char *name) {
    gunichar lookalike = find_lookalike(name, name + strlen(name));
    if (names == self->scope && g_ascii_isdigit(*name) && !lookalike)
        return orr_translator_complain(
            self, term, "'%s' is not a number, a duration (ms, s, min, h, d, w) or a name", name);
    g_autofree char *first_piece = g_strndup(name, orr_first_piece_length(name));
    orr_nearest whole = {name}, piece = {first_piece};
    offer(names, &whole);
    if (!whole.best && !g_str_equal(name, first_piece))
        offer(names, &piece);
    g_autofree char *hint = orr_nearest_hint(piece.best ? &piece : &whole);
    if (lookalike)
        return orr_translator_complain(
            self, term, "unknown %s '%s' (its U+%04X is not a plain space, quote or operator)%s", noun, name,
            lookalike, hint);
    return orr_translator_complain(self, term, "unknown %s '%s'%s", noun, piece.best ? first_piece : name,
                                   hint);
}

/* 0 if two dimensions cannot run in step. The same set counts most, then the same index, then labels. */
static unsigned likeness(const orr_dimension *a, const orr_dimension *b) {
    if (!orr_sets_match(a->set, b->set))
        return 0;
    bool same_set = a->set->name && !g_strcmp0(a->set->name, b->set->name);
    return 8U * same_set + 4U * g_str_equal(a->index, b->index) + 2U * (a->set->labels && b->set->labels) + 1;
}

/* The dimension of `over` that is most like one of an array's, or NULL. Their order settles a tie. */
static const orr_dimension *beside(const orr_dimensions *over, const orr_dimensions *array, uint32_t number) {
    const orr_dimension *own = &array->at[number], *found = NULL;
    unsigned best = 0;
    for (const orr_dimension *along = over->at; along < over->at + over->rank; along++) {
        unsigned score = likeness(along, own);
        if (score >= best)
            found = score > best ? along : NULL;
        best = MAX(best, score);
    }
    bool is_in_order = best && over->rank == array->rank && likeness(&over->at[number], own) == best;
    return is_in_order ? &over->at[number] : found;
}

static char *describe_dimensions(const orr_dimensions *array) {
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < array->rank; i++) {
        g_autofree char *set = orr_set_describe(array->at[i].set);
        g_string_append_printf(text, i ? " by %s" : "%s", set);
    }
    return g_string_free(text, false);
}

orr_ref orr_translate_whole(orr_translator *self, const orr_term *term, const orr_expr_scope *names,
                            const char *name, bool *is_array) {
    const orr_dimensions *array = names->array ? names->array(names->data, name) : NULL, *over = names->over;
    *is_array = array;
    if (!array)
        return ORR_NO_REF;
    if (!over || self->reduction) {
        g_autoptr(GString) first = g_string_new(name);
        orr_append_subscripts(first, array, 0);
        return orr_translator_complain(
            self, term, "'%s' is an array; name an element, such as %s, or all of them with [*]", name,
            first->str);
    }
    uint32_t element = 0, taken = 0;
    for (uint32_t i = 0; i < array->rank; i++) {
        const orr_dimension *along = array->rank <= over->rank ? beside(over, array, i) : NULL;
        if (!along || taken & 1U << (along - over->at)) {
            g_autofree char *has = describe_dimensions(array), *wanted = describe_dimensions(over);
            return orr_translator_complain(self, term, "'%s' runs over %s, but '%s' over %s; %s", name, has,
                                           over->name, wanted, "give it an index");
        }
        taken |= 1U << (along - over->at);
        element += orr_dimension_position(along, names->position) * array->at[i].stride;
    }
    orr_ref value = names->member(names->data, array, element);
    return value != ORR_NO_REF ? value : orr_complain_of_name(self, term, names, "name", name);
}

static orr_ref complain_of_label(orr_translator *self, const orr_term *term, const orr_set *set) {
    orr_nearest nearest = {term->name};
    for (uint32_t i = 0; i < set->size; i++)
        orr_nearest_offer(&nearest, set->labels[i]);
    if (!nearest.best)
        offer(self->scope, &nearest);
    g_autofree char *hint = orr_nearest_hint(&nearest);
    return orr_translator_complain(self, term, "unknown label '%s' of '%s'%s", term->name, set->name, hint);
}

static orr_ref translate_label(orr_translator *self, const orr_term *term, const orr_set **set,
                               bool wants_label) {
    const orr_expr_scope *scope = self->scope;
    int64_t likely = orr_set_position(*set, term->name);
    if (likely >= 0)
        return orr_ir_constant(self->ir, (double)likely);
    const orr_set *wanted = g_steal_pointer(set);
    orr_ref constant = find_constant(self->ir, term->name);
    orr_label label = {0};
    if (constant != ORR_NO_REF)
        return constant;
    if (!scope->label || !scope->label(scope->data, term->name, &label))
        return wants_label ? complain_of_label(self, term, wanted)
                           : orr_complain_of_name(self, term, scope, "name", term->name);
    if (label.rival && !orr_translator_is_idle(self))
        return orr_translator_complain(self, term, "'%s' is a label of both '%s' and '%s'; write %s.%s",
                                       term->name, label.set->name, label.rival->name, label.set->name,
                                       term->name);
    *set = label.set;
    return orr_ir_constant(self->ir, label.position);
}

static const orr_set *set_of_argument(const orr_argument_sets *arguments, const char *name) {
    for (unsigned i = 0; i < arguments->count; i++)
        if (g_str_equal(arguments->names[i], name))
            return arguments->sets[i];
    return NULL;
}

static orr_ref translate_word(orr_translator *self, const orr_term *term, const orr_set **set,
                              bool wants_label) {
    const orr_expr_scope *scope = self->scope;
    const orr_dimension *index = find_index(scope, term->name);
    if (index) {
        *set = index->set;
        return orr_ir_constant(self->ir, orr_dimension_position(index, scope->position));
    }
    orr_label label = {0};
    if (wants_label && orr_set_position(*set, term->name) >= 0 && scope->label &&
        scope->label(scope->data, term->name, &label)) {
        if (label.outranks)
            return translate_label(self, term, set, wants_label);
        if (orr_label_is_contested(&label))
            return orr_translator_complain(
                self, term,
                "'%s' is both a label and a parameter or variable; write %s.%s, or rename one of them",
                term->name, (*set)->name ?: label.set->name, term->name);
    }
    orr_ref value = scope->resolve ? scope->resolve(scope->data, term->name) : ORR_NO_REF;
    bool is_array = false;
    /* An array with a label's name hides it only where the array could be meant. */
    if (value == ORR_NO_REF && orr_set_position(*set, term->name) < 0)
        value = orr_translate_whole(self, term, scope, term->name, &is_array);
    if (value == ORR_NO_REF && !is_array)
        return translate_label(self, term, set, wants_label);
    *set = set_of_argument(&self->arguments, term->name);
    return value;
}

orr_ref orr_translate_word(orr_translator *self, const orr_term *term, const orr_set **set) {
    return translate_word(self, term, set, false);
}

orr_ref orr_convert_label(orr_translator *self, const orr_term *term, orr_ref value, const orr_set *own,
                          const orr_set *set, bool needed) {
    double position = 0;
    if (value == ORR_NO_REF || !own || !own->labels || !set->labels || own->labels == set->labels ||
        !orr_ir_is_constant(self->ir, value, &position))
        return value;
    const char *label = own->labels[(uint32_t)position];
    int64_t found = orr_set_position(set, label);
    if (found >= 0 || !needed || orr_translator_is_idle(self))
        return orr_ir_constant(self->ir, (double)found);
    return orr_translator_complain(self, term, "a label of '%s' is needed here, but '%s' is one of '%s'",
                                   set->name, label, own->name);
}

orr_ref orr_translate_position(orr_translator *self, orr_term *term, const orr_set *set) {
    if (term->kind != ORR_TERM_NAME || term->count || !set || !set->labels)
        return orr_translate(self, term);
    const orr_set *own = set;
    orr_ref value = translate_word(self, term, &own, true);
    return orr_convert_label(self, term, value, own, set, true);
}

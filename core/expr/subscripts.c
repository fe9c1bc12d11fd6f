/* Names with subscripts: the elements of arrays, and what lies in arrays of children. */
#include "core/expr/tree.h"
#include <string.h>

enum { FEW = 8 };

typedef struct {
    orr_translator *translator;
    const orr_expr_scope *names;
    orr_term *term;
    orr_ref *values; /* of its subscripts */
    /* The name so far, with 0 for each subscript that changes. It is NULL if the term's array is known. */
    GString *name;
    uint32_t element; /* in that array */
    bool changes;     /* Some subscript is not a constant. */
} element_search;

static void append_number(GString *name, double number) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (number >= 0 && number < UINT32_MAX && number == floor(number))
        orr_append_subscript(name, NULL, (uint32_t)number);
    else
        g_string_append_printf(name, "[%s]", g_ascii_dtostr(digits, sizeof digits, number));
}

/* How many children there are for a [*] to run over. */
static uint32_t count_children(const element_search *self, const orr_term *star) {
    g_autoptr(GString) name = g_string_new(self->name->str);
    for (uint32_t count = 0;; count++) {
        orr_append_subscript(g_string_truncate(name, self->name->len), NULL, count);
        for (const orr_term *part = star; part; part = part->next)
            g_string_append(g_string_append(name, part->tail), part->next ? "[0]" : "");
        if (!orr_scope_knows(self->names, name->str))
            return count;
    }
}

/* The set that counts the children of the name so far, or NULL. */
static const orr_set *set_of_children(const element_search *self) {
    g_autofree char *index = g_strconcat(self->name->str, ORR_FIRST_INDEX, NULL);
    orr_label label = {0};
    return self->names->label && self->names->label(self->names->data, index, &label) ? label.set : NULL;
}

static orr_ref translate_star(const element_search *self, const orr_term *star, unsigned number,
                              const orr_set *set) {
    if (set || !orr_star_is_fresh(self->translator, number))
        return orr_translate_star(self->translator, star, number, set);
    orr_set children = {.size = count_children(self, star)};
    /* With none, the name is reported as unknown. */
    return children.size ? orr_translate_star(self->translator, star, number, &children)
                         : orr_ir_constant(self->translator->ir, 0);
}

/* How many subscripts stand in a row. */
static uint32_t count_adjacent(const orr_term *part) {
    uint32_t count = 1;
    for (; part->next && !*part->tail; part = part->next)
        count++;
    return count;
}

static bool check_rank(const element_search *self, const orr_dimensions *array, const orr_term *part) {
    uint32_t count = count_adjacent(part);
    if (array && count != array->rank)
        orr_translator_complain(self->translator, self->term, "'%s' takes %u %s, not %u", array->name,
                                array->rank, array->rank == 1 ? "index" : "indices", count);
    return !array || count == array->rank;
}

/* As in `if(i > 0, T[i - 1], 0)`, an index that is never used is not at fault. */
static bool take_position(element_search *self, const orr_term *part, const orr_dimensions *array,
                          const orr_dimension *along, double position) {
    if (position >= 0 && position < along->set->size && position == floor(position))
        self->element += (uint32_t)position * along->stride;
    else if (!orr_translator_is_idle(self->translator))
        return orr_translator_complain(
                   self->translator, part,
                   "the index %g is out of range: that of '%s' is a whole number from 0 to %u", position,
                   array->name, along->set->size - 1) != ORR_NO_REF;
    return true;
}

/* Works out every subscript, each in the set that it runs over. */
static bool translate_subscripts(element_search *self) {
    const orr_expr_scope *names = self->names;
    const orr_dimensions *array = self->term->array;
    unsigned number = 0, stars = 0, dimension = 0;
    bool sound = true;
    ORR_EACH_PART(part, self->term) {
        if (self->name && !dimension) {
            array = names->array ? names->array(names->data, self->name->str) : NULL;
            if (!check_rank(self, array, part))
                return false;
        }
        const orr_dimension *along = array ? &array->at[dimension] : NULL;
        const orr_set *set = along ? along->set : self->name ? set_of_children(self) : NULL;
        orr_ref value = self->values[number++] = part->kind == ORR_TERM_STAR
                                                     ? translate_star(self, part, stars++, set)
                                                     : orr_translate_position(self->translator, part, set);
        double position = 0;
        self->changes |= !orr_ir_is_constant(self->translator->ir, value, &position);
        sound &= value != ORR_NO_REF && (!along || take_position(self, part, array, along, position));
        dimension = *part->tail ? 0 : dimension + 1;
        if (self->name) {
            append_number(self->name, position + 0.0);
            g_string_append(self->name, part->tail);
        }
    }
    if (array && dimension == self->term->count)
        self->term->array = array;
    return sound;
}

static orr_ref resolve(const element_search *self) {
    const orr_expr_scope *names = self->names;
    orr_ref value = names->resolve ? names->resolve(names->data, self->name->str) : ORR_NO_REF;
    return value != ORR_NO_REF
               ? value
               : orr_translate_whole(self->translator, self->term, names, self->name->str, &(bool){false});
}

/* Resolves the name from one subscript on, where those before it are spelt out. After a failure, the name is
 * the one that was not found. */
static orr_ref find_element(element_search *self, const orr_term *part, const orr_ref *index) {
    orr_ir *ir = self->translator->ir;
    double fixed = 0;
    if (!part)
        return resolve(self);
    if (orr_ir_is_constant(ir, *index, &fixed)) {
        append_number(self->name, fixed + 0.0);
        g_string_append(self->name, part->tail);
        return find_element(self, part->next, index + 1);
    }
    /* An index that is not used is not at fault. */
    orr_ref used =
        orr_ir_select(ir, orr_translator_use_guard(self->translator), *index, orr_ir_constant(ir, 0));
    if (self->names->element && !part->next) {
        orr_ref element = self->names->element(self->names->data, self->name->str, used, part->tail);
        g_string_append_printf(self->name, "[0]%s", part->tail);
        return element;
    }
    g_autoptr(GArray) elements = g_array_new(false, false, sizeof(orr_ref));
    for (size_t stem = self->name->len;;) {
        orr_append_subscript(g_string_truncate(self->name, stem), NULL, elements->len);
        g_string_append(self->name, part->tail);
        orr_ref element = find_element(self, part->next, index + 1);
        if (element == ORR_NO_REF)
            break;
        g_array_append_val(elements, element);
    }
    return elements->len ? orr_ir_choose(ir, used, (orr_ref *)(void *)elements->data, elements->len)
                         : ORR_NO_REF;
}

static orr_ref find_by_name(element_search *self, const char *noun) {
    orr_translator *translator = self->translator;
    g_autoptr(GString) name = g_string_new(self->term->name);
    element_search search = {translator, self->names, self->term, .name = name};
    bool failed_before = translator->failed;
    translator->failed = false;
    orr_ref value = find_element(&search, self->term->first, self->values);
    if (value == ORR_NO_REF && !translator->failed)
        orr_complain_of_name(translator, self->term, self->names, noun, name->str);
    translator->failed |= failed_before;
    return value;
}

orr_ref orr_translate_name(orr_translator *self, orr_term *term, const orr_expr_scope *names,
                           const char *noun) {
    orr_ref few[FEW] = {0};
    g_autofree orr_ref *many = term->count > FEW ? g_new0(orr_ref, term->count) : NULL;
    g_autoptr(GString) name = term->array ? NULL : g_string_new(term->name);
    element_search search = {self, names, term, many ?: few, name};
    if (!translate_subscripts(&search))
        return ORR_NO_REF;
    if (orr_translator_is_idle(self))
        return orr_ir_constant(self->ir, NAN);
    orr_ref member =
        term->array && !search.changes ? names->member(names->data, term->array, search.element) : ORR_NO_REF;
    return member != ORR_NO_REF ? member : find_by_name(&search, noun);
}

char *orr_spell_name(orr_translator *self, orr_term *term) {
    g_autofree orr_ref *values = g_new(orr_ref, term->count);
    g_autoptr(GString) name = g_string_new(term->name);
    element_search search = {self, self->scope, term, values, name};
    return translate_subscripts(&search) && !search.changes ? g_strdup(name->str) : NULL;
}

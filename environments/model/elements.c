/* Finding the elements of arrays by name. */
#include "environments/model/arrays.h"

#include <orrery/limits.h>
#include <string.h>

static int64_t position_of(const orr_set *set, const char *word) {
    guint64 number = 0;
    if (g_ascii_string_to_unsigned(word, 10, 0, set->size - 1, &number, NULL))
        return (int64_t)number;
    size_t length = set->labels ? strlen(set->name) : 0;
    bool is_qualified = length && g_str_has_prefix(word, set->name) && word[length] == '.';
    return orr_set_position(set, is_qualified ? word + length + 1 : word);
}

static char *explain_subscript(const orr_dimensions *array, const orr_set *set, const char *word) {
    if (!set->labels || g_ascii_isdigit(*word) || *word == '-')
        return g_strdup_printf("the index %s is out of range: that of '%s' is a whole number from 0 to %u",
                               word, array->name, set->size - 1);
    orr_nearest nearest = {word};
    for (uint32_t i = 0; i < set->size; i++)
        orr_nearest_offer(&nearest, set->labels[i]);
    g_autofree char *hint = orr_nearest_hint(&nearest);
    return g_strdup_printf("unknown label '%s' of '%s'%s", word, set->name, hint);
}

bool orr_read_subscripts(const orr_dimensions *array, const char **at, uint32_t *element, char **problem) {
    uint32_t count = 0;
    *element = 0;
    for (const char *close = NULL; count < array->rank && **at == '[' && (close = strchr(*at, ']'));
         count++) {
        g_autofree char *word = g_strstrip(g_strndup(*at + 1, (size_t)(close - *at - 1)));
        int64_t position = position_of(array->at[count].set, word);
        if (position < 0 && problem)
            *problem = explain_subscript(array, array->at[count].set, word);
        if (position < 0)
            return false;
        *element += (uint32_t)position * array->at[count].stride;
        *at = close + 1;
    }
    bool complete = count == array->rank && **at != '[';
    if (!complete && problem)
        *problem = g_strdup_printf("'%s' takes %u %s", array->name, array->rank,
                                   array->rank == 1 ? "index" : "indices");
    return complete;
}

/* The array whose name ends at `open`, or NULL. */
static const orr_symbol_array *array_before(const orr_model *model, uint32_t scope, const char *name,
                                            const char *open, unsigned depth) {
    g_autofree char *stem = g_strndup(name, (size_t)(open - name));
    const orr_symbol *head = orr_model_find_within(model, scope, stem, depth);
    return head ? head->array : NULL;
}

orr_symbol *orr_model_find_element(const orr_model *model, uint32_t scope, const char *name, unsigned depth) {
    for (const char *at = name; (at = strchr(at, '[')); at++) {
        const orr_symbol_array *array =
            at > name && at[-1] != ']' ? array_before(model, scope, name, at, depth) : NULL;
        uint32_t element = 0;
        if (!array)
            continue;
        if (!orr_read_subscripts(&array->dimensions, &at, &element, NULL))
            return NULL;
        if (!*at && array->elements[element])
            return array->elements[element];
        g_autoptr(GString) full = g_string_new(array->head->name);
        orr_append_subscripts(full, &array->dimensions, element);
        return orr_model_find_within(model, 0, g_string_append(full, at)->str, 0);
    }
    return NULL;
}

typedef struct {
    const orr_model *model;
    uint32_t scope;
    GPtrArray *names;
    GString *name; /* so far */
} speller;

static void spell_from(speller *self, const char *rest);

/* Spells one array's subscripts, from one dimension on. Those that are not written count as [*]. */
static void spell_elements(speller *self, const orr_dimensions *array, uint32_t dimension, const char *rest) {
    if (dimension == array->rank)
        return spell_from(self, rest);
    const orr_set *set = array->at[dimension].set;
    const char *close = *rest == '[' ? strchr(rest, ']') : NULL;
    g_autofree char *word = close ? g_strstrip(g_strndup(rest + 1, (size_t)(close - rest - 1))) : NULL;
    bool is_all = !word || g_str_equal(word, "*");
    int64_t first = is_all ? 0 : position_of(set, word), end = is_all ? set->size : first + 1;
    size_t stem = self->name->len;
    for (int64_t i = first; i >= 0 && i < end; i++) {
        orr_append_subscript(g_string_truncate(self->name, stem), set, (uint32_t)i);
        spell_elements(self, array, dimension + 1, close ? close + 1 : rest);
    }
}

static void spell_from(speller *self, const char *rest) {
    size_t length = strcspn(rest, "[");
    const char *name = g_string_append_len(self->name, rest, (gssize)length)->str;
    const orr_symbol *found = length || !*rest ? orr_model_find(self->model, self->scope, name) : NULL;
    rest += length;
    if (found && found->array && (*rest || found->kind == ORR_SYMBOL_ARRAY)) {
        spell_elements(self, &found->array->dimensions, 0, rest);
    } else if (!*rest) {
        if (found)
            g_ptr_array_add(self->names, g_strdup(name));
    } else if (!g_str_has_prefix(rest, "[*]")) {
        length = strcspn(rest, "]");
        length += rest[length] == ']';
        g_string_append_len(self->name, rest, (gssize)length);
        spell_from(self, rest + length);
    } else {
        size_t stem = self->name->len;
        for (uint32_t child = 0, before = UINT32_MAX; before != self->names->len; child++) {
            before = self->names->len;
            orr_append_subscript(g_string_truncate(self->name, stem), NULL, child);
            spell_from(self, rest + strlen("[*]"));
        }
    }
}

GPtrArray *orr_model_spell_out(const orr_model *model, uint32_t scope, const char *pattern) {
    g_autoptr(GString) name = g_string_new(NULL);
    speller self = {model, scope, g_ptr_array_new_with_free_func(g_free), name};
    if (pattern && strlen(pattern) <= ORR_MAX_NAME_BYTES)
        spell_from(&self, pattern);
    if (pattern && !self.names->len)
        g_ptr_array_add(self.names, g_strdup(pattern));
    return self.names;
}

const orr_spec *orr_model_label(const orr_model *model, const char *full_name) {
    const orr_spec *own = g_hash_table_lookup(model->labels, full_name);
    if (own || !g_hash_table_size(model->labels) || !g_str_has_suffix(full_name, "]"))
        return own;
    const char *open = strrchr(full_name, '[');
    g_autofree char *stem = open ? g_strndup(full_name, (size_t)(open - full_name)) : NULL;
    return stem ? orr_model_label(model, stem) : NULL;
}

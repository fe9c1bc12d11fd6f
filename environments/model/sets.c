#include "environments/model/sets.h"

#include "environments/model/arrays.h"
#include "environments/model/expression.h"

#include <string.h>

typedef struct {
    orr_set set; /* Its size is 0 until it has been worked out. */
    uint32_t scope;
    const orr_spec *spec;
    bool tried;
} declared_set;

static declared_set *find_set(const orr_model *model, uint32_t scope, const char *name) {
    return orr_namespace_find(model->sets, &(const orr_namespace *){model->scopes.at[scope].space}, name);
}

const orr_set *orr_model_find_set(const orr_model *model, uint32_t scope, const char *name) {
    const declared_set *found = find_set(model, scope, name);
    return found && found->set.size ? &found->set : NULL;
}

static bool is_word(const char *text) {
    bool is_plain = text && *text && !g_ascii_isdigit(*text) && *text != '-';
    for (const char *at = text; is_plain && *at; at++)
        is_plain = g_ascii_isalnum(*at) || *at & 0x80 || *at == '_' || *at == '-';
    return is_plain && !g_strv_contains((const char *const[]){"time", "and", "or", "not", NULL}, text);
}

static void list_labels(orr_compiler *compiler, const orr_spec *list, orr_set *set) {
    orr_model *model = compiler->model;
    const char **labels = orr_model_take(model, const char *, orr_spec_length(list));
    set->labels = labels;
    set->positions =
        orr_model_own(model, g_hash_table_new(g_str_hash, g_str_equal), (GDestroyNotify)g_hash_table_unref);
    ORR_SPEC_EACH(item, list) {
        const char *label = orr_spec_text(item) ?: "";
        if (!is_word(label))
            orr_reject(
                compiler, item,
                "'%s' cannot be a label: use a word of letters, digits, '_' and '-' that starts with a "
                "letter, other than time, and, or and not",
                label);
        labels[set->size++] = label;
        if (!g_hash_table_insert(set->positions, (char *)label, GUINT_TO_POINTER(set->size)))
            orr_reject(compiler, item, "'%s' has the label '%s' twice", set->name, label);
    }
}

/* Sets with the same labels, such as those of two units of one template, share one list. */
static void share_labels(orr_compiler *compiler, const orr_spec *list, orr_set *set) {
    g_autoptr(GString) key = g_string_new(NULL);
    ORR_SPEC_EACH(item, list)
        g_string_append_printf(key, "\n%s", orr_spec_text(item) ?: "");
    const orr_set *twin = g_hash_table_lookup(compiler->model->sets, key->str);
    if (twin) {
        *set = (orr_set){set->name, twin->size, twin->labels, twin->positions};
        return;
    }
    list_labels(compiler, list, set);
    g_hash_table_insert(compiler->model->sets, g_string_chunk_insert(compiler->model->names, key->str), set);
}

void orr_sets_declare(orr_compiler *compiler, uint32_t scope) {
    orr_model *model = compiler->model;
    ORR_SPEC_EACH(spec, orr_scope_key(model, scope, "sets")) {
        declared_set *made = orr_model_take(model, declared_set, 1);
        *made = (declared_set){{orr_spec_key(spec)}, scope, spec, !orr_spec_text(spec)};
        if (!is_word(orr_spec_key(spec)))
            orr_reject(compiler, spec, "a set cannot be called '%s'; choose a plain word",
                       orr_spec_key(spec));
        else if (orr_spec_kind_of(spec) == ORR_SPEC_LIST && orr_spec_length(spec))
            share_labels(compiler, spec, &made->set);
        else if (!orr_spec_text(spec))
            orr_reject(compiler, spec, "a set is a list of at least one label, as in [a, b], or a size");
        g_hash_table_insert(model->sets, (char *)orr_full_name(compiler, scope, orr_spec_key(spec)), made);
    }
}

static void compile_size(orr_compiler *compiler, uint32_t scope, const orr_spec *text, orr_set *set) {
    double size = 0;
    if (!orr_compile_constant(compiler, scope, text, &size))
        return;
    if (!(size >= 1 && size == floor(size)))
        orr_reject(compiler, text, "a size must be a whole number, 1 or more, and this is %g", size);
    else if (size > ORR_MAX_ELEMENTS)
        orr_refuse_elements(compiler, text);
    else
        set->size = (uint32_t)size;
}

static const orr_set *complete(orr_compiler *compiler, declared_set *found) {
    if (!found->tried)
        compile_size(compiler, found->scope, found->spec, &found->set);
    found->tried = true;
    return found->set.size ? &found->set : NULL;
}

static void offer_sets(const orr_model *model, uint32_t scope, orr_nearest *nearest) {
    for (; scope != ORR_NO_INDEX; scope = model->scopes.at[scope].parent)
        ORR_SPEC_EACH(spec, orr_scope_key(model, scope, "sets"))
            orr_nearest_offer(nearest, orr_spec_key(spec));
}

const orr_set *orr_compile_set(orr_compiler *compiler, uint32_t scope, const orr_spec *text) {
    orr_model *model = compiler->model;
    const char *name = orr_spec_text(text);
    declared_set *found = find_set(model, scope, name);
    if (found)
        return complete(compiler, found);
    if (is_word(name) && !strchr(name, '-') && !orr_model_home(model, scope, name)) {
        orr_nearest nearest = {name};
        offer_sets(model, scope, &nearest);
        g_autofree char *hint = orr_nearest_hint(&nearest);
        orr_reject(compiler, text, "unknown set '%s'%s", name, *hint ? hint : "; declare it under 'sets'");
        return NULL;
    }
    orr_set *made = orr_model_take(model, orr_set, 1);
    compile_size(compiler, scope, text, made);
    return made->size ? made : NULL;
}

void orr_sets_check(orr_compiler *compiler, uint32_t scope) {
    ORR_SPEC_EACH(spec, orr_scope_key(compiler->model, scope, "sets"))
        complete(compiler, find_set(compiler->model, scope, orr_spec_key(spec)));
}

static void consider_label(const orr_set *set, const char *name, orr_label *label) {
    int64_t position = orr_set_position(set, name);
    if (position >= 0 && !label->set)
        *label = (orr_label){set, .position = (uint32_t)position};
    else if (position >= 0 && position != label->position)
        label->rival = set;
}

bool orr_model_find_label(const orr_model *model, uint32_t scope, const char *name, orr_label *label) {
    const char *dot = strrchr(name, '.');
    *label = (orr_label){0};
    if (!g_hash_table_size(model->sets))
        return false;
    if (dot) {
        g_autofree char *owner = g_strndup(name, (size_t)(dot - name));
        consider_label(orr_model_find_set(model, scope, owner), dot + 1, label);
        return label->set;
    }
    for (; scope != ORR_NO_INDEX && !label->set; scope = model->scopes.at[scope].parent)
        ORR_SPEC_EACH(spec, orr_scope_key(model, scope, "sets"))
            consider_label(orr_model_find_set(model, scope, orr_spec_key(spec)), name, label);
    return label->set;
}

void orr_offer_labels(const orr_model *model, uint32_t scope, orr_nearest *nearest) {
    for (; scope != ORR_NO_INDEX; scope = model->scopes.at[scope].parent)
        ORR_SPEC_EACH(spec, orr_scope_key(model, scope, "sets"))
            ORR_SPEC_EACH(label, spec)
                orr_nearest_offer(nearest, orr_spec_text(label) ?: "");
}

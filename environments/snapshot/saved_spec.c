#include "environments/snapshot/saved_spec.h"

#include "environments/runtime/names.h"

#include "core/state.h"
#include <orrery/limits.h>
#include <string.h>

/* A text is its offset in `texts`, which begins with the empty one. */

typedef struct {
    uint32_t file, line, column;
} saved_place;

typedef struct {
    uint32_t depth, key, text;
    char kind;
    saved_place place, key_place;
    ORR_ARRAY(double) numbers;
} saved_node;

typedef struct {
    ORR_ARRAY(saved_node) nodes; /* parents first */
    ORR_ARRAY(char) texts;       /* each ends with a NUL */
    /* Not saved: the latest file, as the nodes of one are mostly adjacent. */
    const char *file;
    uint32_t file_offset;
} saved_spec;

#define U32(type, member) ORR_FIELD(type, member, orr_u32_layout)
static const orr_layout place_layout = {
    ORR_RECORD(saved_place, U32(saved_place, file), U32(saved_place, line), U32(saved_place, column))};
static const orr_layout node_layout = {ORR_RECORD(
    saved_node, U32(saved_node, depth), U32(saved_node, key), U32(saved_node, text),
    ORR_FIELD(saved_node, kind, orr_u8_layout), ORR_FIELD(saved_node, place, place_layout),
    ORR_FIELD(saved_node, key_place, place_layout), ORR_FIELD_ARRAY(saved_node, numbers, orr_f64_layout))};
static const orr_layout spec_layout = {ORR_RECORD(saved_spec, ORR_FIELD_ARRAY(saved_spec, nodes, node_layout),
                                                  ORR_FIELD_ARRAY(saved_spec, texts, orr_u8_layout))};

static const char kind_letters[] = {
    [ORR_SPEC_MAP] = 'm', [ORR_SPEC_LIST] = 'l', [ORR_SPEC_TEXT] = 't', [ORR_SPEC_NUMBERS] = 'n'};
static const char code_letters[] = {
    [ORR_CODE_PROCESS] = 'P', [ORR_CODE_OPERATOR] = 'O', [ORR_CODE_RATES] = 'R'};

static uint32_t save_text(saved_spec *self, const char *text) {
    if (!text || !*text)
        return 0;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    uint32_t offset = self->texts.length;
    orr_array_resize(&self->texts, offset + strlen(valid) + 1);
    memcpy(self->texts.at + offset, valid, self->texts.length - offset);
    return offset;
}

static saved_place save_place(saved_spec *self, orr_place place) {
    if (place.file && place.file != self->file)
        self->file_offset = save_text(self, self->file = place.file);
    return (saved_place){place.file ? self->file_offset : 0, place.line, place.column};
}

/* The saved nodes borrow their numbers. */
static void save_nodes(saved_spec *self, const orr_spec *node, uint32_t depth) {
    saved_node saved = {depth, save_text(self, orr_spec_key(node))};
    const char *text = orr_spec_text(node);
    for (orr_code_kind kind = 0; kind < sizeof code_letters; kind++) {
        if (orr_spec_code(node, kind)) {
            saved.kind = code_letters[kind];
            text = orr_code_name(orr_spec_code(node, kind));
        }
    }
    size_t count = 0;
    saved.kind = (char)(saved.kind ? saved.kind : kind_letters[orr_spec_kind_of(node)]);
    saved.text = save_text(self, text);
    saved.place = save_place(self, orr_spec_place(node));
    saved.key_place = save_place(self, orr_spec_key_place(node));
    saved.numbers.at = (double *)orr_spec_numbers(node, &count);
    saved.numbers.length = (uint32_t)count;
    *orr_array_push(&self->nodes) = saved;
    ORR_SPEC_EACH(child, node)
        save_nodes(self, child, depth + 1);
}

GVariant *orr_spec_save(const orr_spec *spec) {
    saved_spec self = {0};
    orr_array_resize(&self.texts, 1);
    save_nodes(&self, spec, 0);
    GVariant *saved = orr_state_save(&spec_layout, &self);
    g_free(self.nodes.at);
    g_free(self.texts.at);
    return saved;
}

/* NULL unless one starts there. */
static const char *text_at(const saved_spec *self, uint32_t offset) {
    const char *text = offset < self->texts.length ? self->texts.at + offset : NULL, *end = NULL;
    if (!text || (offset && text[-1]))
        return NULL;
    g_utf8_validate_len(text, self->texts.length - offset, &end);
    return end < self->texts.at + self->texts.length && !*end ? text : NULL;
}

static orr_place load_place(saved_spec *self, saved_place place) {
    if (place.file && place.file != self->file_offset)
        self->file = g_intern_string(text_at(self, self->file_offset = place.file));
    return (orr_place){place.file ? self->file : NULL, place.line, place.column};
}

static orr_spec *load_code(const orr_code *code, orr_code_kind kind, const char *name, GError **error) {
    const void *const *lists[] = {code->processes, code->operators, code->rates};
    const void *found = orr_code_find(lists[kind], name);
    if (!found)
        orr_error_add(error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE,
                      "the snapshot needs the C code '%s'; restore it from a program that has that code",
                      name);
    return found ? orr_spec_new_code(kind, name, found) : NULL;
}

static orr_spec *load_node(const saved_node *saved, const char *text, const orr_code *code, GError **error) {
    const char *code_letter = memchr(code_letters, saved->kind, sizeof code_letters);
    if (code_letter)
        return load_code(code, (orr_code_kind)(code_letter - code_letters), text, error);
    if (saved->kind == 'n')
        return orr_spec_new_numbers(saved->numbers.at, saved->numbers.length);
    if (saved->kind == 't')
        return orr_spec_new_text(text);
    return saved->kind == 'l' ? orr_spec_new_list() : saved->kind == 'm' ? orr_spec_new() : NULL;
}

static orr_spec *load_nodes(saved_spec *self, const orr_code *code, GError **error) {
    g_autoptr(orr_spec) root = NULL;
    orr_spec *ancestors[2 * ORR_MAX_NESTING];
    uint32_t deepest = 0; /* The next node may be no deeper than this. */
    ORR_EACH(saved, &self->nodes) {
        const char *key = text_at(self, saved->key), *text = text_at(self, saved->text);
        bool fits = key && text && saved->depth <= MIN(deepest, G_N_ELEMENTS(ancestors) - 1) &&
                    !saved->depth == !root;
        orr_spec *node = fits ? load_node(saved, text, code, error) : NULL;
        if (!node)
            return NULL;
        orr_spec_locate(node, load_place(self, saved->place), load_place(self, saved->key_place));
        if (root)
            orr_spec_put(ancestors[saved->depth - 1], key, node);
        else
            root = node;
        ancestors[saved->depth] = node;
        deepest = saved->depth + (saved->kind == 'm' || saved->kind == 'l');
    }
    return g_steal_pointer(&root);
}

orr_spec *orr_spec_load(GVariant *whole, const char *key, const orr_code *code, GError **error) {
    g_autoptr(GError) problem = NULL;
    saved_spec self = {0};
    orr_spec *spec = orr_state_load_part(&spec_layout, &self, whole, key, &problem)
                         ? load_nodes(&self, code ? code : &(orr_code){0}, &problem)
                         : NULL;
    orr_state_clear(&spec_layout, &self);
    if (!spec && !problem)
        orr_state_refuse(key, error);
    orr_error_merge(error, problem);
    return spec;
}

/* The saved form of declared state. Everything is saved as a column of elements:
 *
 *   numbers         a fixed array
 *   records         a{sv}: a column for each field, by name
 *   an array field  (auv): the length of each, and a column of all their elements
 */
#include "core/memory.h"
#include "core/state.h"
#include "core/variant.h"

#include <string.h>

/* The elements of a column, which may lie in many arrays. */
typedef struct {
    char *at;
    size_t stride, count, repeat; /* `count` groups of `repeat` adjacent elements, `stride` apart */
} stretch;

typedef ORR_ARRAY(stretch) column;

static void column_clear(column *self) {
    g_free(self->at);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(column, column_clear)

#define EACH_ELEMENT(element, elements, size)                                                                \
    ORR_EACH(part, elements)                                                                                 \
        for (char *group = part->at; group != part->at + part->count * part->stride; group += part->stride)  \
            for (char *element = group; element != group + part->repeat * (size); element += (size))

static size_t column_length(const column *self) {
    size_t length = 0;
    ORR_EACH(part, self)
        length += part->count * part->repeat;
    return length;
}

static column members_of(const column *records, size_t size, const orr_field *field) {
    column members = {0};
    size_t repeat = MAX(field->count, 1);
    ORR_EACH(part, records) {
        if (part->repeat == 1)
            *orr_array_push(&members) =
                (stretch){part->at + field->offset, part->stride, part->count, repeat};
        else
            for (size_t i = 0; i < part->count; i++)
                *orr_array_push(&members) =
                    (stretch){part->at + i * part->stride + field->offset, size, part->repeat, repeat};
    }
    return members;
}

static orr_array array_at(const void *member) {
    orr_array array;
    memcpy(&array, member, sizeof array);
    return array;
}

static column contents_of(const column *arrays, size_t element_size) {
    column contents = {0};
    EACH_ELEMENT(member, arrays, sizeof(orr_array)) {
        orr_array array = array_at(member);
        if (array.length)
            *orr_array_push(&contents) = (stretch){array.at, element_size, array.length, 1};
    }
    return contents;
}

static column chosen_from(const orr_layout *layout, const void *pool, const uint32_t *chosen, size_t count) {
    column elements = {0};
    for (size_t i = 0; i < count; i++)
        *orr_array_push(&elements) = (stretch){(char *)pool + chosen[i] * layout->size, layout->size, 1, 1};
    return elements;
}

/* Copies a column of numbers to `packed`, or else from it. */
static inline void transfer(const column *numbers, size_t size, char *packed, bool packing) {
    ORR_EACH(part, numbers) {
        bool dense = part->stride == part->repeat * size;
        size_t groups = dense ? 1 : part->count, bytes = (dense ? part->count : 1) * part->repeat * size;
        for (char *group = part->at; groups--; group += part->stride, packed += bytes)
            memcpy(packing ? packed : group, packing ? group : packed, bytes);
    }
}

static GVariant *save_numbers(const orr_layout *layout, const column *numbers) {
    size_t bytes = column_length(numbers) * layout->size;
    char *packed = g_malloc(bytes);
    transfer(numbers, layout->size, packed, true);
    const char type[] = {'a', layout->scalar, '\0'};
    return g_variant_new_from_data(G_VARIANT_TYPE(type), packed, bytes, true, g_free, packed);
}

static GVariant *save_column(const orr_layout *layout, const column *elements);

static GVariant *save_field(const orr_field *field, const column *members) {
    if (field->count)
        return save_column(field->layout, members);
    g_auto(column) contents = contents_of(members, field->layout->size);
    g_auto(column) lengths =
        members_of(members, sizeof(orr_array), &(orr_field){.offset = offsetof(orr_array, length)});
    GVariant *parts[] = {save_numbers(&orr_u32_layout, &lengths),
                         g_variant_new_variant(save_column(field->layout, &contents))};
    return g_variant_new_tuple(parts, G_N_ELEMENTS(parts));
}

static GVariant *save_column(const orr_layout *layout, const column *elements) {
    if (layout->scalar)
        return save_numbers(layout, elements);
    GVariantBuilder saved;
    g_variant_builder_init(&saved, G_VARIANT_TYPE_VARDICT);
    for (const orr_field *field = layout->fields; elements->length && field && field->name; field++) {
        if (field->unsaved)
            continue;
        g_auto(column) members = members_of(elements, layout->size, field);
        orr_variant_add_entry(&saved, field->name, g_variant_new_variant(save_field(field, &members)));
    }
    return g_variant_builder_end(&saved);
}

GVariant *orr_state_save_chosen(const orr_layout *layout, const void *pool, const uint32_t *chosen,
                                size_t count) {
    g_auto(column) elements = chosen_from(layout, pool, chosen, count);
    return save_column(layout, &elements);
}

GVariant *orr_state_save(const orr_layout *layout, const void *state) {
    return orr_state_save_chosen(layout, state, &(uint32_t){0}, 1);
}

bool orr_state_refuse(const char *name, GError **error) {
    return orr_error_add(error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE,
                         "the snapshot's '%s' is damaged, or does not fit its scenario", name);
}

static bool load_numbers(const orr_layout *layout, const column *numbers, GVariant *saved) {
    const char type[] = {'a', layout->scalar, '\0'};
    if (!g_variant_is_of_type(saved, G_VARIANT_TYPE(type)))
        return false;
    size_t length = 0;
    const uint8_t *packed = g_variant_get_fixed_array(saved, &length, layout->size);
    bool fits = length == column_length(numbers);
    for (size_t i = 0; layout == &orr_bool_layout && i < length; i++)
        fits &= packed[i] <= 1;
    if (fits)
        transfer(numbers, layout->size, (char *)packed, false);
    return fits;
}

static bool load_column(const orr_layout *layout, const column *elements, GVariant *saved, const char *name,
                        GError **error);

/* Every element takes a byte or more to save, which bounds what a damaged length can allocate. */
static bool load_arrays(const orr_field *field, const column *members, GVariant *saved, GError **error) {
    if (!g_variant_is_of_type(saved, G_VARIANT_TYPE("(auv)")))
        return orr_state_refuse(field->name, error);
    g_autoptr(GVariant) saved_lengths = NULL;
    g_autoptr(GVariant) saved_contents = NULL;
    g_variant_get(saved, "(@auv)", &saved_lengths, &saved_contents);
    size_t count = 0, total = 0;
    const uint32_t *length = g_variant_get_fixed_array(saved_lengths, &count, sizeof *length);
    for (size_t i = 0; i < count; i++)
        total += length[i];
    if (count != column_length(members) || total > g_variant_get_size(saved_contents))
        return orr_state_refuse(field->name, error);
    if (!orr_memory_require(total * field->layout->size, "to load the snapshot", error))
        return false;
    EACH_ELEMENT(member, members, sizeof(orr_array))
        orr_state_resize(field->layout, member, *length++);
    g_auto(column) contents = contents_of(members, field->layout->size);
    return load_column(field->layout, &contents, saved_contents, field->name, error);
}

/* Fields mostly come in the order that they were saved in, which spares a search from the first entry. */
static GVariant *find_field(GVariant *saved, size_t *next, const char *name) {
    if (*next < g_variant_n_children(saved)) {
        g_autoptr(GVariant) entry = g_variant_get_child_value(saved, *next),
                            key = g_variant_get_child_value(entry, 0);
        if (g_str_equal(g_variant_get_string(key, NULL), name)) {
            g_autoptr(GVariant) boxed = g_variant_get_child_value(entry, 1);
            ++*next;
            return g_variant_get_variant(boxed);
        }
    }
    return g_variant_lookup_value(saved, name, NULL);
}

static bool load_fields(const orr_layout *layout, const column *elements, GVariant *saved, GError **error) {
    size_t next = 0;
    for (const orr_field *field = layout->fields; field && field->name; field++) {
        g_autoptr(GVariant) value = field->unsaved ? NULL : find_field(saved, &next, field->name);
        if (!value)
            continue;
        g_auto(column) members = members_of(elements, layout->size, field);
        if (!(field->count ? load_column(field->layout, &members, value, field->name, error)
                           : load_arrays(field, &members, value, error)))
            return false;
    }
    return true;
}

static bool load_column(const orr_layout *layout, const column *elements, GVariant *saved, const char *name,
                        GError **error) {
    if (layout->scalar)
        return load_numbers(layout, elements, saved) || orr_state_refuse(name, error);
    if (!g_variant_is_of_type(saved, G_VARIANT_TYPE_VARDICT))
        return orr_state_refuse(name, error);
    if (!load_fields(layout, elements, saved, error))
        return false;
    if (layout->loaded)
        EACH_ELEMENT(element, elements, layout->size)
            if (!layout->loaded(element, error))
                return false;
    return true;
}

bool orr_state_load_chosen(const orr_layout *layout, void *pool, const uint32_t *chosen, size_t count,
                           GVariant *saved, GError **error) {
    g_auto(column) elements = chosen_from(layout, pool, chosen, count);
    return saved ? load_column(layout, &elements, saved, "state", error) : orr_state_refuse("state", error);
}

bool orr_state_load(const orr_layout *layout, void *state, GVariant *saved, GError **error) {
    return orr_state_load_chosen(layout, state, &(uint32_t){0}, 1, saved, error);
}

bool orr_state_load_part(const orr_layout *layout, void *state, GVariant *whole, const char *key,
                         GError **error) {
    g_autoptr(GVariant) saved = g_variant_lookup_value(whole, key, G_VARIANT_TYPE_VARDICT);
    return saved ? orr_state_load(layout, state, saved, error) : orr_state_refuse(key, error);
}

/* The saved form of declared state. Everything is saved as a column of elements:
 *
 *   numbers         a fixed array
 *   records         a{sv}: a column for each field, by name
 *   an array field  (auv): the length of each, and a column of all their elements
 *   its own form    av
 */
#include "core/state.h"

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

typedef struct {
    const column *of;
    size_t size, stretch, index;
} cursor;

static void *next_element(cursor *self) {
    for (; self->stretch < self->of->length; self->stretch++, self->index = 0) {
        const stretch *part = &self->of->at[self->stretch];
        if (self->index < part->count * part->repeat) {
            size_t index = self->index++;
            return part->at + index / part->repeat * part->stride + index % part->repeat * self->size;
        }
    }
    return NULL;
}

#define EACH_ELEMENT(element, elements, element_size)                                                        \
    cursor element##_cursor = {elements, element_size};                                                      \
    for (char *element = NULL; (element = next_element(&element##_cursor));)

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

/* Copies `size` bytes from `offset` in each element into a fixed array. */
static GVariant *gather(const column *elements, size_t element_size, size_t offset,
                        const orr_layout *number) {
    size_t length = column_length(elements);
    char *packed = g_malloc_n(length, number->size), *next = packed;
    EACH_ELEMENT(element, elements, element_size)
        next = mempcpy(next, element + offset, number->size);
    const char type[] = {'a', number->scalar, '\0'};
    return g_variant_new_from_data(G_VARIANT_TYPE(type), packed, length * number->size, true, g_free, packed);
}

static GVariant *save_column(const orr_layout *layout, const column *elements);

static GVariant *save_field(const orr_field *field, const column *members) {
    if (field->count)
        return save_column(field->layout, members);
    g_auto(column) contents = contents_of(members, field->layout->size);
    return g_variant_new("(@auv)",
                         gather(members, sizeof(orr_array), offsetof(orr_array, length), &orr_u32_layout),
                         save_column(field->layout, &contents));
}

static GVariant *save_column(const orr_layout *layout, const column *elements) {
    if (layout->scalar)
        return gather(elements, layout->size, 0, layout);
    GVariantBuilder saved;
    g_variant_builder_init(&saved, layout->save ? G_VARIANT_TYPE("av") : G_VARIANT_TYPE_VARDICT);
    if (layout->save) {
        EACH_ELEMENT(element, elements, layout->size)
            g_variant_builder_add(&saved, "v", layout->save(element));
        return g_variant_builder_end(&saved);
    }
    for (const orr_field *field = layout->fields; elements->length && field && field->name; field++) {
        if (field->unsaved)
            continue;
        g_auto(column) members = members_of(elements, layout->size, field);
        g_variant_builder_add(&saved, "{sv}", field->name, save_field(field, &members));
    }
    return g_variant_builder_end(&saved);
}

GVariant *orr_state_save(const orr_layout *layout, const void *state) {
    stretch only = {(char *)state, layout->size, 1, 1};
    return save_column(layout, &(column){&only, 1, 1});
}

static bool damaged(const char *name, GError **error) {
    return orr_error_add(error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE, "the saved '%s' has the wrong type or size",
                         name);
}

static bool load_numbers(const orr_layout *layout, const column *elements, GVariant *saved) {
    const char type[] = {'a', layout->scalar, '\0'};
    if (!g_variant_is_of_type(saved, G_VARIANT_TYPE(type)) ||
        g_variant_n_children(saved) != column_length(elements))
        return false;
    size_t length = 0;
    const char *next = g_variant_get_fixed_array(saved, &length, layout->size);
    EACH_ELEMENT(element, elements, layout->size) {
        if (layout == &orr_bool_layout && (uint8_t)*next > 1)
            return false;
        memcpy(element, next, layout->size);
        next += layout->size;
    }
    return true;
}

static bool load_column(const orr_layout *layout, const column *elements, GVariant *saved, const char *name,
                        GError **error);

/* Every element takes a byte or more to save, which bounds what a damaged length can allocate. */
static bool load_arrays(const orr_field *field, const column *members, GVariant *saved, GError **error) {
    if (!g_variant_is_of_type(saved, G_VARIANT_TYPE("(auv)")))
        return damaged(field->name, error);
    g_autoptr(GVariant) saved_lengths = NULL;
    g_autoptr(GVariant) saved_contents = NULL;
    g_variant_get(saved, "(@auv)", &saved_lengths, &saved_contents);
    size_t count = 0, room = g_variant_get_size(saved_contents);
    const uint32_t *length = g_variant_get_fixed_array(saved_lengths, &count, sizeof *length);
    if (count != column_length(members))
        return damaged(field->name, error);
    EACH_ELEMENT(member, members, sizeof(orr_array)) {
        if (*length > room)
            return damaged(field->name, error);
        room -= *length;
        orr_state_resize(field->layout, member, *length++);
    }
    g_auto(column) contents = contents_of(members, field->layout->size);
    return load_column(field->layout, &contents, saved_contents, field->name, error);
}

static bool load_fields(const orr_layout *layout, const column *elements, GVariant *saved, GError **error) {
    for (const orr_field *field = layout->fields; field && field->name; field++) {
        g_autoptr(GVariant) value = field->unsaved ? NULL : g_variant_lookup_value(saved, field->name, NULL);
        if (!value)
            continue;
        g_auto(column) members = members_of(elements, layout->size, field);
        if (!(field->count ? load_column(field->layout, &members, value, field->name, error)
                           : load_arrays(field, &members, value, error)))
            return false;
    }
    return true;
}

static bool load_own_forms(const orr_layout *layout, const column *elements, GVariant *saved,
                           GError **error) {
    size_t index = 0;
    EACH_ELEMENT(element, elements, layout->size) {
        g_autoptr(GVariant) value = NULL;
        g_variant_get_child(saved, index++, "v", &value);
        if (!layout->load(element, value, error))
            return false;
    }
    return true;
}

static bool load_column(const orr_layout *layout, const column *elements, GVariant *saved, const char *name,
                        GError **error) {
    if (layout->scalar)
        return load_numbers(layout, elements, saved) || damaged(name, error);
    if (!g_variant_is_of_type(saved, layout->load ? G_VARIANT_TYPE("av") : G_VARIANT_TYPE_VARDICT) ||
        (layout->load && g_variant_n_children(saved) != column_length(elements)))
        return damaged(name, error);
    if (!(layout->load ? load_own_forms : load_fields)(layout, elements, saved, error))
        return false;
    EACH_ELEMENT(element, elements, layout->size)
        if (layout->loaded && !layout->loaded(element, error))
            return false;
    return true;
}

bool orr_state_load(const orr_layout *layout, void *state, GVariant *saved, GError **error) {
    stretch only = {state, layout->size, 1, 1};
    return saved ? load_column(layout, &(column){&only, 1, 1}, saved, "state", error)
                 : damaged("state", error);
}

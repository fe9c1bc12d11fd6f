#include "core/state.h"

#include <string.h>

const orr_layout orr_f64_layout = {sizeof(double), 'd'}, orr_u64_layout = {sizeof(uint64_t), 't'},
                 orr_u32_layout = {sizeof(uint32_t), 'u'}, orr_i32_layout = {sizeof(int32_t), 'i'},
                 orr_u8_layout = {sizeof(uint8_t), 'y'}, orr_bool_layout = {sizeof(bool), 'y'};

/* Arrays of every element type pass through here, so they are read and written as this. */
typedef struct __attribute__((may_alias)) {
    char *at;
    uint32_t length, capacity;
} any_array;

void orr_array_grow(void *array, size_t element_size, size_t wanted) {
    any_array *self = array;
    g_assert(wanted <= UINT32_MAX);
    self->capacity = (uint32_t)MIN(MAX(wanted, (size_t)self->capacity * 3 / 2 + 2), UINT32_MAX);
    self->at = g_realloc_n(self->at, self->capacity, element_size);
}

void orr_array_set_length(void *array, size_t element_size, size_t wanted) {
    any_array *self = array;
    if (wanted > self->capacity)
        orr_array_grow(self, element_size, wanted);
    if (wanted > self->length)
        memset(self->at + self->length * element_size, 0, (wanted - self->length) * element_size);
    self->length = (uint32_t)wanted;
}

static bool is_flat(const orr_layout *layout) {
    if (layout->scalar)
        return true;
    if (layout->copy || layout->clear)
        return false;
    for (const orr_field *field = layout->fields; field && field->name; field++)
        if (!field->count || (!field->layout->scalar && !is_flat(field->layout)))
            return false;
    return true;
}

static inline void clear_elements(const orr_layout *layout, char *at, size_t count) {
    if (count && (layout->fields || layout->clear) && !is_flat(layout))
        for (size_t i = 0; i < count; i++)
            orr_state_clear(layout, at + i * layout->size);
}

void orr_state_resize(const orr_layout *element, void *array, size_t length) {
    any_array *self = array;
    if (length < self->length)
        clear_elements(element, self->at + length * element->size, self->length - length);
    orr_array_set_length(self, element->size, length);
}

void orr_state_clear(const orr_layout *layout, void *state) {
    for (const orr_field *field = layout->fields; field && field->name; field++) {
        void *member = (char *)state + field->offset;
        if (field->count) {
            clear_elements(field->layout, member, field->count);
        } else if (((any_array *)member)->at) {
            clear_elements(field->layout, ((any_array *)member)->at, ((any_array *)member)->length);
            g_free(((any_array *)member)->at);
            *(any_array *)member = (any_array){0};
        }
    }
    if (layout->clear)
        layout->clear(state);
}

size_t orr_state_bytes(const orr_layout *layout, const void *state) {
    size_t bytes = 0;
    for (const orr_field *field = layout->fields; field && field->name; field++) {
        const char *at = (const char *)state + field->offset;
        size_t count = field->count, size = field->layout->size;
        if (!count) {
            count = ((const any_array *)at)->length;
            at = ((const any_array *)at)->at;
            bytes += count * size;
        }
        if (count && field->layout->fields && (count == 1 || !is_flat(field->layout)))
            for (size_t i = 0; i < count; i++)
                bytes += orr_state_bytes(field->layout, at + i * size);
    }
    return bytes;
}

static void copy_fields(const orr_layout *layout, char *to, const char *from);

static void copy_elements(const orr_layout *layout, char *to, const char *from, size_t count) {
    if (is_flat(layout))
        memcpy(to, from, count * layout->size);
    else
        for (size_t i = 0; i < count; i++)
            copy_fields(layout, to + i * layout->size, from + i * layout->size);
}

static void copy_array(const orr_layout *element, any_array *to, const any_array *from) {
    if (to->length != from->length)
        orr_state_resize(element, to, from->length);
    if (from->length)
        copy_elements(element, to->at, from->at, from->length);
}

static void copy_fields(const orr_layout *layout, char *to, const char *from) {
    for (const orr_field *field = layout->fields; field && field->name; field++) {
        void *target = to + field->offset;
        const void *source = from + field->offset;
        if (field->count == 1 && field->layout->scalar && field->layout->size == sizeof(double))
            memcpy(target, source, sizeof(double));
        else if (field->count)
            copy_elements(field->layout, target, source, field->count);
        else
            copy_array(field->layout, target, source);
    }
    if (layout->copy)
        layout->copy(to, from);
}

void orr_state_copy(const orr_layout *layout, void *to, const void *from) {
    copy_elements(layout, to, from, 1);
}

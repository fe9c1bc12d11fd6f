/* Declared state. A part lists the members that change in a run once, in a layout; copying (fork),
 * freeing, saving and loading all work from that list. */
#pragma once

#include <orrery/base.h>

/* A growable array. All zeroes is an empty one. */
#define ORR_ARRAY(type)                                                                                      \
    struct {                                                                                                 \
        type *at;                                                                                            \
        uint32_t length, capacity;                                                                           \
    }
typedef ORR_ARRAY(char) orr_array;

/* Makes room for `wanted` elements. Growth moves the elements; the caller enforces its own limit. */
#define orr_array_reserve(array, wanted)                                                                     \
    (ORR_LIKELY((wanted) <= (array)->capacity) ? (void)0 : orr_array_grow(array, sizeof *(array)->at, wanted))
/* Appends an element that is not initialised, and points to it. */
#define orr_array_push(array) (orr_array_reserve(array, (array)->length + 1), &(array)->at[(array)->length++])
/* Sets the length; new elements are zero. */
#define orr_array_resize(array, wanted) orr_array_set_length(array, sizeof *(array)->at, wanted)
#define ORR_EACH(element, array)                                                                             \
    for (__typeof__(&*(array)->at) element = (array)->at,                                                    \
                                   element##_end = element ? element + (array)->length : NULL;               \
         element != element##_end; element++)

void orr_array_grow(void *array, size_t element_size, size_t wanted);
void orr_array_set_length(void *array, size_t element_size, size_t wanted);

typedef struct orr_layout orr_layout;

typedef struct {
    const char *name; /* its key in a snapshot */
    size_t offset;
    const orr_layout *layout;
    uint32_t count; /* elements held in place; 0 for an ORR_ARRAY */
    bool unsaved;   /* copied and freed, but rebuilt after a load */
} orr_field;

struct orr_layout {
    size_t size;
    char scalar;             /* the GVariant type of a number, or 0 for a record */
    const orr_field *fields; /* ended by one with no name */
    /* The rest is optional. */
    /* Run after the fields' own copy or release, for members that are not plain data. */
    void (*copy)(void *to, const void *from);
    void (*clear)(void *state);
    /* Runs after a load: checks what was saved, and rebuilds what was not. */
    bool (*loaded)(void *state, GError **error);
};

extern const orr_layout orr_f64_layout, orr_u64_layout, orr_u32_layout, orr_i32_layout, orr_u8_layout,
    orr_bool_layout;

/* u8 also serves char, and bool, which a load must keep to 0 or 1. */
#define ORR_LAYOUT_FOR(element, layout) _Generic(element, bool : &orr_bool_layout, default : &(layout))

#define ORR_FIELD(type, member, layout) ORR_FIELD_AS(#member, type, member, layout)
#define ORR_FIELD_ARRAY(type, member, layout) ORR_FIELD_ARRAY_AS(#member, type, member, layout)
/* For a member that snapshots know by another name. */
#define ORR_FIELD_AS(name, type, member, layout)                                                             \
    { name, offsetof(type, member), ORR_LAYOUT_FOR(((type *)0)->member, layout), 1 }
#define ORR_FIELD_FIXED(type, member, layout)                                                                \
    {                                                                                                        \
#member, offsetof(type, member), ORR_LAYOUT_FOR(*((type *)0)->member, layout),                       \
            G_N_ELEMENTS(((type *)0)->member)                                                                \
    }
#define ORR_FIELD_ARRAY_AS(name, type, member, layout)                                                       \
    { name, offsetof(type, member), ORR_LAYOUT_FOR(*((type *)0)->member.at, layout), 0 }
#define ORR_FIELD_UNSAVED(type, member, layout)                                                              \
    { #member, offsetof(type, member), &(layout), 1, true }
#define ORR_FIELD_UNSAVED_ARRAY(type, member, layout)                                                        \
    { #member, offsetof(type, member), &(layout), 0, true }
/* Unsaved neighbours with nothing but plain data among them, from `first` up to `end`. */
#define ORR_FIELD_SPAN(type, first, end)                                                                     \
    { #first, offsetof(type, first), &orr_u8_layout, offsetof(type, end) - offsetof(type, first), true }
/* For a layout's initialiser: {ORR_RECORD(type, ORR_FIELD(...), ...), .loaded = ...} */
#define ORR_RECORD(type, ...)                                                                                \
    .size = sizeof(type), .fields = (const orr_field[]) {                                                    \
        __VA_ARGS__, {                                                                                       \
            NULL                                                                                             \
        }                                                                                                    \
    }

/* Makes `to` a deep copy. `to` is all zeroes or an earlier state, whose memory is reused. A record
 * with no arrays or hooks inside is copied whole; in any other, undeclared members are left alone. */
void orr_state_copy(const orr_layout *layout, void *to, const void *from);
/* Sets the length of an array of `element`, clearing those that go. New ones are zero. */
void orr_state_resize(const orr_layout *element, void *array, size_t length);
/* Frees the arrays, leaving them empty. */
void orr_state_clear(const orr_layout *layout, void *state);
/* What its arrays hold, which is what a copy takes. */
size_t orr_state_bytes(const orr_layout *layout, const void *state);

/* A record is saved as a dictionary by field name, and an array of records as a dictionary of
 * columns. The result is floating. */
GVariant *orr_state_save(const orr_layout *layout, const void *state);
/* Loads over `state`. A field that `saved` lacks keeps its value, or is zero in a new element, so that
 * later releases can add fields. After a failure the state is fit only to be cleared. */
bool orr_state_load(const orr_layout *layout, void *state, GVariant *saved, GError **error);
/* The same from the entry `key` of a dictionary. */
bool orr_state_load_part(const orr_layout *layout, void *state, GVariant *whole, const char *key,
                         GError **error);
/* The same two for the elements of an array that have these indices. */
GVariant *orr_state_save_chosen(const orr_layout *layout, const void *pool, const uint32_t *chosen,
                                size_t count);
bool orr_state_load_chosen(const orr_layout *layout, void *pool, const uint32_t *chosen, size_t count,
                           GVariant *saved, GError **error);
/* Says that what was saved under this name cannot be loaded, and returns false. */
bool orr_state_refuse(const char *name, GError **error);

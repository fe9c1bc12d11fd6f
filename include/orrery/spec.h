/* A description: the tree of maps, lists and text that a scenario file spells in YAML. C programs
 * build the same tree with the same keys, and can put their own code in it; see also builder.h. Nothing is
 * checked until orr_model_new(). */
#pragma once

#include <orrery/base.h>

G_BEGIN_DECLS

typedef enum {
    ORR_SPEC_MAP,
    ORR_SPEC_LIST,
    ORR_SPEC_TEXT,    /* a name, a number or an expression */
    ORR_SPEC_NUMBERS, /* a column of data */
    ORR_SPEC_CODE,    /* C code */
} orr_spec_kind;

/* What a code node points to. It must outlive every model and run that uses it. */
typedef enum {
    ORR_CODE_PROCESS,  /* an orr_type, as a process's `steps` */
    ORR_CODE_OPERATOR, /* an orr_operator_type, as an operator's `op` */
    ORR_CODE_RATES,    /* an orr_rates_type, as a continuous variable's `rate` */
} orr_code_kind;

ORR_API orr_spec *orr_spec_new(void); /* an empty map */
ORR_API orr_spec *orr_spec_new_list(void);
ORR_API orr_spec *orr_spec_new_text(const char *text);
ORR_API orr_spec *orr_spec_new_number(double value); /* as text that reads back exactly */
ORR_API orr_spec *orr_spec_new_numbers(const double *values, size_t count);
ORR_API orr_spec *orr_spec_new_code(orr_code_kind kind, const char *name, const void *code);
ORR_API orr_spec *orr_spec_copy(const orr_spec *spec);
ORR_API void orr_spec_free(orr_spec *spec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_spec, orr_spec_free)

/* Building. Each call returns the node that it added or found, which its parent owns. */

/* Takes `child` into a map, replacing what `key` held, or onto the end of a list (`key` NULL). */
ORR_API orr_spec *orr_spec_put(orr_spec *parent, const char *key, orr_spec *child);
ORR_API orr_spec *orr_spec_set(orr_spec *parent, const char *key, const char *text);
ORR_API orr_spec *orr_spec_set_number(orr_spec *parent, const char *key, double value);
/* The map, or the list, under `key`; an empty one is added if the key is absent. */
ORR_API orr_spec *orr_spec_map(orr_spec *parent, const char *key);
ORR_API orr_spec *orr_spec_list(orr_spec *parent, const char *key);
/* Adds a map of text to `parent` as orr_spec_put() does, from pairs of key and text. With no
 * parent, the caller owns it. */
ORR_API orr_spec *orr_spec_add(orr_spec *parent, const char *key, ...) G_GNUC_NULL_TERMINATED;
/* Detaches a child and gives it to the caller; NULL if there is none. */
ORR_API orr_spec *orr_spec_take(orr_spec *parent, const char *key);
ORR_API orr_spec *orr_spec_take_item(orr_spec *parent, size_t index);
/* Records where the node, and its key, were written. */
ORR_API void orr_spec_locate(orr_spec *spec, orr_place place, orr_place key_place);

/* Reading. A NULL node, or one of another kind, reads as empty. */

ORR_API orr_spec_kind orr_spec_kind_of(const orr_spec *spec);
ORR_API size_t orr_spec_length(const orr_spec *spec); /* children of a map or list, in written order */
ORR_API orr_spec *orr_spec_item(const orr_spec *spec, size_t index);
ORR_API orr_spec *orr_spec_get(const orr_spec *map, const char *key);
ORR_API const char *orr_spec_key(const orr_spec *spec);  /* in its parent map */
ORR_API const char *orr_spec_text(const orr_spec *spec); /* or the name of a code node */
ORR_API const double *orr_spec_numbers(const orr_spec *spec, size_t *count);
ORR_API const void *orr_spec_code(const orr_spec *spec, orr_code_kind kind);
ORR_API orr_place orr_spec_place(const orr_spec *spec);
ORR_API orr_place orr_spec_key_place(const orr_spec *spec);
/* Whether two trees say the same, wherever they were written and in whatever order of keys. */
ORR_API bool orr_spec_equal(const orr_spec *a, const orr_spec *b);

#define ORR_SPEC_EACH(child, parent)                                                                         \
    for (orr_spec *child = orr_spec_item(parent, 0); child; child = orr_spec_next(child))
ORR_API orr_spec *orr_spec_next(const orr_spec *spec); /* the next child of the same parent */

/* The vocabulary. A table of keys, ended by one with no name, says what a map may hold; checking,
 * `orrery describe` and the JSON Schema all read these tables. */

typedef enum {
    ORR_SHAPE_TEXT = 1 << 0,       /* free text or a name; one of `choices`, if there are any */
    ORR_SHAPE_EXPRESSION = 1 << 1, /* also a number or a duration */
    ORR_SHAPE_FLAG = 1 << 2,       /* true or false */
    ORR_SHAPE_MAP = 1 << 3,        /* a map of `keys`; of anything, if there are none */
    ORR_SHAPE_STEPS = 1 << 4,      /* a list of steps, or C code */
    ORR_SHAPE_ANY = 1 << 5,
    /* These three wrap the shapes above. */
    ORR_SHAPE_NAMED = 1 << 6,   /* a map from names of the user's to that shape */
    ORR_SHAPE_LIST = 1 << 7,    /* a list of that shape */
    ORR_SHAPE_OR_LIST = 1 << 8, /* that shape, or a list of it */
} orr_shape;

typedef struct orr_key {
    const char *name;
    unsigned shape; /* orr_shape flags: any one of them will do */
    const char *summary;
    const char *fallback; /* the default, as it would be written */
    bool required;
    const struct orr_key *keys;
    const char *const *choices; /* ended by NULL */
} orr_key;

G_END_DECLS

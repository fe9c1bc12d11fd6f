/* What the files of this folder share: a diagram's blocks, and the types of operator. */
#pragma once

#include "core/operators/diagram.h"

#include <orrery/operator.h>

/* An operator's orr_key says more in the high bits of its `shape`. */
enum {
    ORR_KEY_NONNEGATIVE = 1 << 16,
    ORR_KEY_POSITIVE = 1 << 17,
    ORR_KEY_INFINITE = 1 << 18, /* it may be infinite */
    ORR_KEY_MISSING = 1 << 19,  /* it may be NaN */
    ORR_KEY_FIXED = 1 << 20,    /* a constant, since it shapes the graph */
    ORR_KEY_ROWS = 1 << 21,     /* a list of lists */
    ORR_KEY_NUMBERED = 1 << 22, /* a family of ports, named after the first: in0, in1, ... */
    ORR_KEY_COUNTS = 1 << 23,  /* it gives the size of such families: a number, a list's length, or a row's */
    ORR_KEY_OUTPUTS = 1 << 24, /* each of its rows is an output: id, id.y1, id.y2, ... */
    ORR_KEY_PERIOD = 1 << 25,  /* another name for `period` */
    ORR_KEY_TARGET = 1 << 26,  /* what an event sets if it names only the operator */
};

#define ORR_NUMBER(name, range, fallback, summary)                                                           \
    { name, ORR_SHAPE_EXPRESSION | (range), summary, fallback }
#define ORR_NEEDED(name, range, summary)                                                                     \
    { name, ORR_SHAPE_EXPRESSION | (range), summary, NULL, true }
#define ORR_FLAG(name, summary)                                                                              \
    { name, ORR_SHAPE_FLAG | ORR_SHAPE_EXPRESSION | ORR_KEY_FIXED, summary, "false" }
#define ORR_PORTS(...)                                                                                       \
    {                                                                                                        \
        "inputs", ORR_SHAPE_MAP, "what drives each port", .keys = (const orr_key[]) {                        \
            __VA_ARGS__, {                                                                                   \
                NULL                                                                                         \
            }                                                                                                \
        }                                                                                                    \
    }
#define ORR_PORT_U ORR_PORTS(ORR_NEEDED("u", 0, "the input"))
#define ORR_LIMITS(lo, hi)                                                                                   \
    ORR_NUMBER("lo", ORR_KEY_INFINITE, lo, "the lower limit"),                                               \
        ORR_NUMBER("hi", ORR_KEY_INFINITE, hi, "the upper limit")

/* A parameter, or an item of a list. */
typedef struct {
    const char *name; /* in full */
    const orr_key *key;
    const orr_spec *text; /* This is kept only until it is read, and is NULL for the default. */
    uint32_t owner;
    orr_value value;
    bool will_be_set;
} orr_setting;

typedef struct {
    const char *name;
    orr_ref value; /* of the diagram's IR */
} orr_wire;

typedef struct orr_builder orr_builder;
typedef struct orr_block orr_block;

typedef struct {
    const char *name, *summary;
    const orr_key *keys;
    void (*build)(orr_builder *b);
    /* Checks what ranges cannot, once all is read. Optional. */
    bool (*check)(orr_diagram *diagram, orr_block *block, GError **error);
} orr_block_type;

struct orr_block {
    const char *name;
    orr_block_type type; /* `keys` is NULL if the type is unknown */
    const orr_operator_type *code;
    const orr_spec *spec; /* until it is read */
    orr_place place;
    double dt; /* This is the step of its environment. */
    orr_turn turn;
    orr_span signals, settings, wires;
    uint32_t port_count; /* Each numbered family has this many ports. */
    orr_table *table;
};

struct orr_diagram {
    double dt;
    orr_ir *ir;
    ORR_ARRAY(orr_block) blocks;
    ORR_ARRAY(const char *) signals;
    ORR_ARRAY(orr_setting) settings;
    ORR_ARRAY(orr_wire) wires;
    ORR_ARRAY(orr_renewal) renewals;
    GPtrArray *owned;
};

/* The first of its type's keys that has a bit of `shape`, or NULL. */
const orr_key *orr_block_key(const orr_block *block, unsigned shape);
/* The settings that a key gave: one, or a list's items row by row, or none. */
orr_span orr_block_settings(const orr_diagram *diagram, const orr_block *block, const char *key);
/* Gives the first such setting if it is a constant, or else NaN. */
double orr_block_constant(const orr_diagram *diagram, const orr_block *block, const char *key);
/* Adds "operator 'name': ..." at the key, and returns false. For use while the block is read. */
bool orr_block_error(const orr_block *block, const char *key, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* The values that a key allows, as a graph holds them. */
orr_graph_parameter orr_key_range(const orr_key *key);
/* What is wrong with a value, as "must be ...", or NULL. Use g_free(). */
char *orr_range_problem(const orr_graph_parameter *range, double value);

/* Keeps `memory` in an array that frees it. */
static inline void *orr_keep_alive(GPtrArray *owned, void *memory) {
    g_ptr_array_add(owned, memory);
    return memory;
}

/* The built-in types. Each file ends with the table of its own, whose last row has no name. */
extern const orr_block_type orr_source_types[], orr_dynamic_types[], orr_linear_types[],
    orr_algebraic_types[], orr_control_types[];

/* The type of an operator written in C. Its keys are kept in `owned`. */
orr_block_type orr_custom_block_type(const orr_operator_type *code, GPtrArray *owned);

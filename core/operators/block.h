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
    const orr_spec *text; /* until it is read; NULL for the default */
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
    const orr_key *keys;
    void (*build)(orr_builder *b);
    /* Checks what ranges cannot, once all is read. Optional. */
    bool (*check)(orr_diagram *diagram, orr_block *block, GError **error);
} orr_block_type;

struct orr_block {
    const char *name, *type_name;
    orr_block_type type; /* `keys` is NULL if the type is unknown */
    const orr_operator_type *code;
    const orr_spec *spec; /* until it is read */
    orr_place place;
    double dt; /* its environment's */
    orr_turn turn;
    orr_span signals, settings, wires;
    uint32_t port_count; /* in each numbered family */
    orr_table *table;
};

struct orr_diagram {
    double dt;
    orr_ir *ir;
    ORR_ARRAY(orr_block) blocks;
    ORR_ARRAY(const char *) signals;
    ORR_ARRAY(orr_setting) settings;
    ORR_ARRAY(orr_wire) wires;
    GPtrArray *owned;
};

/* The settings that a key gave: one, or a list's items row by row, or none. */
orr_span orr_block_settings(const orr_diagram *diagram, const orr_block *block, const char *key);
/* The first of them if it is a constant, else NaN. */
double orr_block_constant(const orr_diagram *diagram, const orr_block *block, const char *key);
/* Adds "operator 'name': ..." at the key, and returns false. For use while the block is read. */
bool orr_block_error(const orr_block *block, const char *key, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* The values that a key allows, as a graph holds them. */
orr_graph_parameter orr_key_range(const orr_key *key);
/* What is wrong with a value, as "must be ...", or NULL. Use g_free(). */
char *orr_range_problem(const orr_graph_parameter *range, double value);

/* Keeps `memory` in an array that frees it. */
static inline void *orr_keep(GPtrArray *owned, void *memory) {
    g_ptr_array_add(owned, memory);
    return memory;
}

/* The built-in types: X(name, stem, check, summary). `orr_STEM_keys` and `orr_build_STEM` define one. */
#define ORR_BLOCK_TYPES(X)                                                                                   \
    X("constant", value, NULL, "a fixed value")                                                              \
    X("schedule", value, NULL, "a value that holds until an event sets it")                                  \
    X("expression", value, NULL, "any expression over names, in the same step")                              \
    X("clock", clock, NULL, "the time; 0 while settling, negative in a burn-in")                             \
    X("ou", ou, NULL, "an Ornstein-Uhlenbeck disturbance")                                                   \
    X("ar", ar, orr_check_ar, "an autoregressive disturbance")                                               \
    X("first_order", lag, NULL, "a first-order lag, which reacts one step later")                            \
    X("lag", lag, NULL, "another name for first_order")                                                      \
    X("fopdt", fopdt, orr_check_dead_time, "a first-order lag with a dead time")                             \
    X("integrator", integrator, NULL, "the integral of the input, within limits")                            \
    X("ageing", ageing, NULL, "an integrator that is held while settling, and can be reset")                 \
    X("delay", delay, orr_check_dead_time, "a dead time")                                                    \
    X("variable_delay", plug_flow, orr_check_dead_time, "plug flow through a fixed capacity")                \
    X("transfer", transfer, orr_check_transfer, "a transfer function in s, exact for a held input")          \
    X("state_space", state_space, orr_check_state_space, "dx/dt = A x + B u, y = C x + D u, likewise exact") \
    X("sum", sum, NULL, "a weighted sum")                                                                    \
    X("product", product, NULL, "a product")                                                                 \
    X("weighted_mean", weighted_mean, NULL, "the mean over positive weights; holds when there are none")     \
    X("log_linear", log_linear, orr_check_log_linear, "ln y = bias + the sum of w f(in)")                    \
    X("table", table, orr_check_table, "a function of the input, given by points")                           \
    X("saturation", clip, NULL, "the input, kept within limits")                                             \
    X("clip", clip, NULL, "another name for saturation")                                                     \
    X("bias", bias, NULL, "the input plus an offset")                                                        \
    X("white_noise", white_noise, NULL, "the input plus normal noise")                                       \
    X("quantize", quantize, NULL, "the input, rounded to a multiple of a step")                              \
    X("sample_hold", sample_hold, NULL, "the input, sampled every `period` from `phase`")                    \
    X("gate", gate, NULL, "the input while the gate is open, else a missing reading")                        \
    X("stiction", stiction, NULL, "a sticking valve (He and others, 2007)")                                  \
    X("rate_limit", rate_limit, NULL, "the input, followed at a limited speed")                              \
    X("relay", relay, NULL, "an on-off switch with hysteresis")                                              \
    X("pid", pid, NULL, "a PID controller with anti-windup and bumpless modes")

#define ORR_DECLARE_BLOCK_TYPE(name, stem, check, summary)                                                   \
    extern const orr_key orr_##stem##_keys[];                                                                \
    void orr_build_##stem(orr_builder *b);
ORR_BLOCK_TYPES(ORR_DECLARE_BLOCK_TYPE)

typedef bool orr_block_check(orr_diagram *diagram, orr_block *block, GError **error);
orr_block_check orr_check_ar, orr_check_dead_time, orr_check_transfer, orr_check_state_space,
    orr_check_log_linear, orr_check_table;

/* The type of an operator written in C. Its keys are kept in `owned`. */
orr_block_type orr_custom_block_type(const orr_operator_type *code, GPtrArray *owned);

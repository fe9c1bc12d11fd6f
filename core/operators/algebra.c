/* Operators whose output is a function of their inputs in the same step. */
#include "core/operators/builder.h"

#define NUMBERED_INPUTS ORR_PORTS(ORR_NEEDED("in0", ORR_KEY_NUMBERED, "the inputs: in0, in1, ..."))
#define COUNT(fallback, summary)                                                                             \
    ORR_NUMBER("n", ORR_KEY_POSITIVE | ORR_KEY_FIXED | ORR_KEY_COUNTS, fallback, summary)
#define BIAS ORR_NUMBER("bias", 0, "0", "the constant term")

/* Adds weights[i] * term to `total`. */
static void add_weighted(orr_builder *b, orr_span weights, uint32_t i, const char *term) {
    double weight = NAN;
    orr_ref w = orr_bind(b, "w", weights.count ? orr_build_item(b, weights, i) : orr_ir_constant(b->ir, 1));
    orr_ir_is_constant(b->ir, w, &weight);
    orr_bind(b, "u", orr_build_wire(b, i));
    orr_let(b, "term", term);
    orr_let(b, "total", weight == -1 ? "total - term" : "total + w * term");
}

static const orr_key sum_keys[] = {
    NUMBERED_INPUTS,
    ORR_NUMBER("weights", ORR_SHAPE_LIST | ORR_KEY_COUNTS, "[1, 1]", "one for each input"),
    BIAS,
    {NULL},
};

static void build_sum(orr_builder *b) {
    orr_span weights = orr_build_list(b, "weights");
    orr_let(b, "total", "bias");
    for (uint32_t i = 0; i < b->block->port_count; i++)
        add_weighted(b, weights, i, "u");
    orr_output(b, "total");
}

static const orr_key log_linear_keys[] = {
    NUMBERED_INPUTS,
    ORR_NEEDED("weights", ORR_SHAPE_LIST | ORR_KEY_COUNTS, "one for each input"),
    {"transforms", ORR_SHAPE_TEXT | ORR_SHAPE_LIST, "f for each input; lin if there are none",
     .choices = (const char *const[]){"lin", "log", "inv", NULL}},
    BIAS,
    {NULL},
};

static bool check_log_linear(orr_diagram *diagram, orr_block *block, GError **error) {
    uint32_t count = orr_block_settings(diagram, block, "transforms").count;
    return count == 0 || count == block->port_count ||
           orr_block_error(block, "transforms", error, "has %u transforms for %u weights", count,
                           block->port_count);
}

static void build_log_linear(orr_builder *b) {
    static const char *const terms[] = {"u", "if(u > 0, log(u), nan)", "if(u != 0, 1 / u, nan)"};
    orr_span weights = orr_build_list(b, "weights"), transforms = orr_build_list(b, "transforms");
    orr_let(b, "total", "bias");
    for (uint32_t i = 0; i < weights.count; i++) {
        int choice = transforms.count ? (int)b->diagram->settings.at[transforms.first + i].value.constant : 0;
        add_weighted(b, weights, i, terms[choice]);
    }
    orr_output(b, "exp(total)");
}

static const orr_key product_keys[] = {
    NUMBERED_INPUTS,
    COUNT("2", "the number of inputs"),
    ORR_NUMBER("gain", 0, "1", "the constant factor"),
    {NULL},
};

static void build_product(orr_builder *b) {
    orr_ref product = orr_formula_of(b, "gain");
    for (uint32_t i = 0; i < b->block->port_count; i++)
        product = orr_ir_mul(b->ir, product, orr_build_wire(b, i));
    orr_build_output(b, 0, product);
}

static const orr_key weighted_mean_keys[] = {
    ORR_PORTS(ORR_NEEDED("x0", ORR_KEY_NUMBERED, "the values: x0, x1, ..."),
              ORR_NEEDED("w0", ORR_KEY_NUMBERED, "their weights: w0, w1, ...")),
    COUNT(NULL, "the number of values; by default, as many as are wired"),
    ORR_NUMBER("initial", 0, "0", "the output until a weight is positive"),
    {NULL},
};

static void build_weighted_mean(orr_builder *b) {
    orr_let(b, "total", "0");
    orr_let(b, "weight", "0");
    for (uint32_t i = 0; i < b->block->port_count; i++) {
        orr_bind(b, "x", orr_build_wire(b, i));
        orr_bind(b, "w", orr_build_wire(b, b->block->port_count + i));
        orr_let(b, "total", "total + if(w > 0, w * x, 0)");
        orr_let(b, "weight", "weight + if(w > 0, w, 0)");
    }
    orr_build_state(b, "last", "initial");
    orr_let(b, "y", "if(weight > 0, total / weight, last)");
    orr_next(b, "last", "y");
    orr_output(b, "y");
}

static const orr_key table_keys[] = {
    ORR_PORT_U,
    ORR_NEEDED("x", ORR_SHAPE_LIST | ORR_KEY_FIXED, "inputs, rising"),
    ORR_NEEDED("y", ORR_SHAPE_LIST | ORR_KEY_FIXED, "the output at each; the first and last hold beyond"),
    {"interpolation", ORR_SHAPE_TEXT, "between the points", "linear",
     .choices = (const char *const[]){"linear", "step", NULL}},
    {NULL},
};

static bool check_table(orr_diagram *diagram, orr_block *block, GError **error) {
    orr_span xs = orr_block_settings(diagram, block, "x"), ys = orr_block_settings(diagram, block, "y");
    if (xs.count != ys.count)
        return orr_block_error(block, "y", error, "has %u values of x and %u of y", xs.count, ys.count);
    g_autofree double *x = g_new(double, xs.count), *y = g_new(double, xs.count);
    for (uint32_t i = 0; i < xs.count; i++) {
        x[i] = diagram->settings.at[xs.first + i].value.constant;
        y[i] = diagram->settings.at[ys.first + i].value.constant;
    }
    block->table = orr_table_new(x, y, xs.count, orr_block_constant(diagram, block, "interpolation") != 0, 0);
    return block->table->sorted || orr_block_error(block, "x", error, "x must not fall");
}

static void build_table(orr_builder *b) {
    orr_ref u = orr_formula_of(b, "u");
    orr_build_output(b, 0, orr_ir_table(b->ir, b->block->table, ORR_TABLE_VALUE, u, u));
}

static const orr_key clip_keys[] = {ORR_PORT_U, ORR_LIMITS("-inf", "inf"), {NULL}};

static void build_clip(orr_builder *b) {
    orr_output(b, "min(max(u, lo), hi)");
}

static const orr_key bias_keys[] = {ORR_PORT_U, ORR_NUMBER("offset", 0, "0", "what is added"), {NULL}};

static void build_bias(orr_builder *b) {
    orr_output(b, "u + offset");
}

static const orr_key white_noise_keys[] = {
    ORR_PORT_U, ORR_NEEDED("std", ORR_KEY_NONNEGATIVE, "the standard deviation"), {NULL}};

static void build_white_noise(orr_builder *b) {
    if (b->settling) {
        orr_output(b, "u");
        return;
    }
    orr_build_noise(b, "noise", false);
    orr_output(b, "u + std * noise");
}

static const orr_key quantize_keys[] = {
    ORR_PORT_U, ORR_NEEDED("step", ORR_KEY_NONNEGATIVE, "the quantum; 0 for none"), {NULL}};

static void build_quantize(orr_builder *b) {
    if (b->settling) {
        orr_output(b, "u");
        return;
    }
    /* Rounding to so small a power of two changes nothing, so a step of 0 needs no test. */
    orr_bind(b, "finest", orr_ir_constant(b->ir, 0x1p-300));
    orr_let(b, "quantum", "max(step, finest)");
    orr_bind(b, "level", orr_ir_unary(b->ir, ORR_OP_RINT, orr_formula_of(b, "u * (1 / quantum)")));
    orr_output(b, "level * quantum");
}

static const orr_key sample_hold_keys[] = {ORR_PORT_U, {NULL}};

static void build_sample_hold(orr_builder *b) {
    orr_output(b, "u");
}

static const orr_key gate_keys[] = {
    ORR_PORTS(ORR_NEEDED("u", 0, "the input"), ORR_NEEDED("open", 0, "it is open from 0.5 up")), {NULL}};

static void build_gate(orr_builder *b) {
    orr_output(b, "if(open >= 0.5, u, nan)");
}

const orr_block_type orr_algebraic_types[] = {
    {"sum", "a weighted sum", sum_keys, build_sum},
    {"product", "a product", product_keys, build_product},
    {"weighted_mean", "the mean over positive weights; holds when there are none", weighted_mean_keys,
     build_weighted_mean},
    {"log_linear", "ln y = bias + the sum of w f(in)", log_linear_keys, build_log_linear, check_log_linear},
    {"table", "a function of the input, given by points", table_keys, build_table, check_table},
    {"saturation", "the input, kept within limits", clip_keys, build_clip},
    {"clip", "another name for saturation", clip_keys, build_clip},
    {"bias", "the input plus an offset", bias_keys, build_bias},
    {"white_noise", "the input plus normal noise", white_noise_keys, build_white_noise},
    {"quantize", "the input, rounded to a multiple of a step", quantize_keys, build_quantize},
    {"sample_hold", "the input, sampled every `period` from `phase`", sample_hold_keys, build_sample_hold},
    {"gate", "the input while the gate is open, else a missing reading", gate_keys, build_gate},
    {NULL},
};

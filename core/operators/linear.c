/* Linear systems, discretised exactly for an input that is held over each step. */
#include "core/operators/builder.h"

enum {
    LARGEST_ORDER = 24, /* This also limits the numbers of inputs and outputs. */
    TAYLOR_TERMS = 12,  /* This many terms are exact to rounding for a norm of at most 1/4. */
    BLIND_HALVINGS = 32 /* A matrix whose norm differs by run is halved this many times. */
};

/* [A B; C D], with the states first. */
typedef struct {
    uint32_t states, inputs, outputs;
    orr_ref at[2 * LARGEST_ORDER][2 * LARGEST_ORDER];
} linear_system;

static bool is_zero(const orr_ir *ir, orr_ref ref) {
    double value;
    return orr_ir_is_constant(ir, ref, &value) && value == 0;
}

static orr_ref add_product(orr_ir *ir, orr_ref total, orr_ref a, orr_ref b) {
    return is_zero(ir, a) || is_zero(ir, b) ? total : orr_ir_add(ir, total, orr_ir_mul(ir, a, b));
}

/* The rows [A B] of `right` become share * [A B] of `left` + factor * A of `left` * [A B] of `right`. */
static void multiply_add(orr_ir *ir, double share, const linear_system *left, double factor,
                         linear_system *right) {
    linear_system result = *right;
    orr_ref zero = orr_ir_constant(ir, 0);
    for (uint32_t i = 0; i < left->states; i++)
        for (uint32_t j = 0; j < left->states + left->inputs; j++) {
            orr_ref product = zero;
            for (uint32_t k = 0; k < left->states; k++)
                product = add_product(ir, product, left->at[i][k], right->at[k][j]);
            result.at[i][j] =
                add_product(ir, add_product(ir, zero, orr_ir_constant(ir, share), left->at[i][j]),
                            orr_ir_constant(ir, factor), product);
        }
    *right = result;
}

static int halvings_for(const orr_ir *ir, const linear_system *system, double h) {
    double norm = 0, entry;
    for (uint32_t i = 0; i < system->states; i++)
        for (uint32_t j = 0; j < system->states; j++) {
            if (!orr_ir_is_constant(ir, system->at[i][j], &entry))
                return BLIND_HALVINGS;
            norm += fabs(entry) * h;
        }
    return norm > 0.25 ? MIN(ilogb(norm), 200) + 3 : 0;
}

/* Replaces [A B] by the change over a step, exp(h [A B; 0 0]) - I, by scaling and squaring. Leaving out
 * the identity keeps slow modes accurate. */
static void discretise(orr_ir *ir, linear_system *system, double h) {
    int halvings = halvings_for(ir, system, h);
    linear_system rates = *system;
    double step = ldexp(h, -halvings);
    multiply_add(ir, step / TAYLOR_TERMS, &rates, 0, system);
    for (int term = TAYLOR_TERMS - 1; term > 0; term--)
        multiply_add(ir, step / term, &rates, step / term, system);
    for (int i = 0; i < halvings; i++)
        multiply_add(ir, 2, system, 1, system);
}

/* `variables` holds the inputs after room for the states. */
static void build_system(orr_builder *b, linear_system *system, orr_ref *variables, orr_span initial) {
    discretise(b->ir, system, b->h);
    for (uint32_t i = 0; i < system->states; i++) {
        g_autofree char *name = g_strdup_printf("x%u", i);
        orr_bind(b, "start", initial.count ? orr_build_item(b, initial, i) : orr_ir_constant(b->ir, 0));
        variables[i] = orr_build_state(b, name, "start");
    }
    for (uint32_t i = 0; i < system->states + system->outputs; i++) {
        orr_ref total = orr_ir_constant(b->ir, 0);
        for (uint32_t j = 0; j < system->states + system->inputs; j++)
            total = add_product(b->ir, total, system->at[i][j], variables[j]);
        if (i < system->states)
            orr_build_next(b, variables[i], orr_ir_add(b->ir, variables[i], total));
        else
            orr_build_output(b, i - system->states, total);
    }
}

#define MATRIX (ORR_SHAPE_LIST | ORR_KEY_ROWS)

static const orr_key state_space_keys[] = {
    ORR_PORTS(ORR_NEEDED("in0", ORR_KEY_NUMBERED, "one for each column of B: in0, in1, ...")),
    ORR_NEEDED("A", MATRIX, "a list of rows, per second"),
    ORR_NEEDED("B", MATRIX | ORR_KEY_COUNTS, "a row for each state"),
    ORR_NEEDED("C", MATRIX | ORR_KEY_OUTPUTS,
               "a row for each output; those after the first are id.y1, id.y2, ..."),
    ORR_NUMBER("D", MATRIX, NULL, "a row for each output; zero if absent"),
    ORR_NUMBER("initial", ORR_SHAPE_LIST, NULL, "the states at the start; zero if absent"),
    {NULL},
};

static bool check_size(const orr_diagram *diagram, const orr_block *block, const char *key, uint32_t rows,
                       uint32_t columns, GError **error) {
    const orr_spec *written = orr_spec_get(block->spec, key);
    return !written ||
           (orr_spec_length(written) == rows &&
            orr_block_settings(diagram, block, key).count == rows * columns) ||
           orr_block_error(block, key, error, "%s must be %u by %u", key, rows, columns);
}

static bool check_state_space(orr_diagram *diagram, orr_block *block, GError **error) {
    uint32_t n = (uint32_t)orr_spec_length(orr_spec_get(block->spec, "A"));
    uint32_t inputs = block->port_count, outputs = block->signals.count;
    if (MAX(n, MAX(inputs, outputs)) > LARGEST_ORDER)
        return orr_block_error(block, "A", error, "at most %d states, inputs and outputs are allowed",
                               LARGEST_ORDER);
    return check_size(diagram, block, "A", n, n, error) &&
           check_size(diagram, block, "B", n, inputs, error) &&
           check_size(diagram, block, "C", outputs, n, error) &&
           check_size(diagram, block, "D", outputs, inputs, error) &&
           check_size(diagram, block, "initial", n, 1, error);
}

static void build_state_space(orr_builder *b) {
    orr_span quarters[2][2] = {{orr_build_list(b, "A"), orr_build_list(b, "B")},
                               {orr_build_list(b, "C"), orr_build_list(b, "D")}};
    uint32_t inputs = b->block->port_count, n = quarters[0][1].count / inputs;
    linear_system system = {n, inputs, b->block->signals.count};
    for (uint32_t i = 0; i < n + system.outputs; i++)
        for (uint32_t j = 0; j < n + inputs; j++) {
            orr_span list = quarters[i >= n][j >= n];
            uint32_t row = i < n ? i : i - n, item = j < n ? row * n + j : row * inputs + j - n;
            system.at[i][j] = list.count ? orr_build_item(b, list, item) : orr_ir_constant(b->ir, 0);
        }
    orr_ref variables[2 * LARGEST_ORDER];
    for (uint32_t j = 0; j < inputs; j++)
        variables[n + j] = orr_build_wire(b, j);
    build_system(b, &system, variables, orr_build_list(b, "initial"));
}

static const orr_key transfer_keys[] = {
    ORR_PORT_U,
    ORR_NEEDED("num", ORR_SHAPE_LIST, "the numerator's coefficients, highest power of s first"),
    ORR_NEEDED("den", ORR_SHAPE_LIST, "the denominator's, of which there are at least as many"),
    ORR_NUMBER("K", 0, "1", "a gain on the input"),
    {NULL},
};

static bool check_transfer(orr_diagram *diagram, orr_block *block, GError **error) {
    uint32_t den = orr_block_settings(diagram, block, "den").count;
    if (orr_block_settings(diagram, block, "num").count > den)
        return orr_block_error(block, "num", error, "num must not be longer than den; add a fast lag to den");
    if (orr_block_constant(diagram, block, "den") == 0)
        return orr_block_error(block, "den", error, "den must not start with 0");
    return den <= LARGEST_ORDER + 1 ||
           orr_block_error(block, "den", error, "the order must be at most %d", LARGEST_ORDER);
}

/* The coefficient of s^(n - i), where the denominator is of order n and starts with 1. */
static orr_ref monic_coefficient(orr_builder *b, orr_span list, orr_span den, uint32_t i) {
    uint32_t missing = den.count - list.count;
    return i < missing ? orr_ir_constant(b->ir, 0)
                       : orr_ir_div(b->ir, orr_build_item(b, list, i - missing), orr_build_item(b, den, 0));
}

/* The realisation is in observable canonical form, so that the first state is the output. */
static void build_transfer(orr_builder *b) {
    orr_span num = orr_build_list(b, "num"), den = orr_build_list(b, "den");
    uint32_t n = den.count - 1;
    linear_system system = {n, 1, 1};
    orr_ref direct = system.at[n][n] = monic_coefficient(b, num, den, 0);
    for (uint32_t i = 0; i < n; i++) {
        for (uint32_t j = 1; j < n; j++)
            system.at[i][j] = orr_ir_constant(b->ir, j == i + 1);
        system.at[i][0] = orr_ir_unary(b->ir, ORR_OP_NEG, monic_coefficient(b, den, den, i + 1));
        system.at[i][n] = add_product(b->ir, monic_coefficient(b, num, den, i + 1), system.at[i][0], direct);
        system.at[n][i] = orr_ir_constant(b->ir, i == 0);
    }
    orr_ref variables[LARGEST_ORDER + 1];
    variables[n] = orr_formula_of(b, "K * u");
    build_system(b, &system, variables, (orr_span){0});
}

const orr_block_type orr_linear_types[] = {
    {"transfer", "a transfer function in s, exact for a held input", transfer_keys, build_transfer,
     check_transfer},
    {"state_space", "dx/dt = A x + B u, y = C x + D u, likewise exact", state_space_keys, build_state_space,
     check_state_space},
    {NULL},
};

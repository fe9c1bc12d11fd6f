#include "tests/core/engine/plants.h"

#include "core/expr/parse.h"
#include "tests/suite.h"

typedef struct {
    orr_ir *ir;
    GHashTable *signals; /* name to index + 1 */
} scope;

static orr_ref resolve(void *data, const char *name) {
    scope *names = data;
    uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(names->signals, name));
    if (g_str_equal(name, "outside"))
        return orr_ir_load(names->ir, ORR_PLANT_INPUT, 0);
    return found ? orr_ir_load(names->ir, ORR_PLANT_SIGNAL, found - 1) : ORR_NO_REF;
}

static bool read_value(void *data, const orr_spec *text, G_GNUC_UNUSED int64_t parameter, orr_value *value,
                       GError **error) {
    scope *names = data;
    orr_expr_scope expressions = {names->ir, names, resolve};
    value->live = orr_expr_parse(&expressions, orr_spec_text(text), ORR_NOWHERE, error);
    if (value->live == ORR_NO_REF)
        return false;
    value->kind =
        orr_ir_is_constant(names->ir, value->live, &value->constant) ? ORR_VALUE_CONSTANT : ORR_VALUE_LIVE;
    return true;
}

static orr_spec *describe(orr_spec *operators, const char *line) {
    g_auto(GStrv) words = g_strsplit(line, " ", 0);
    orr_spec *op = orr_spec_add(operators, NULL, "id", words[0], "op", words[1], NULL);
    for (char **word = words + 2; *word; word++) {
        g_auto(GStrv) pair = g_strsplit(*word, "=", 2);
        g_auto(GStrv) items = g_strsplit(pair[1], ";", 0);
        if (pair[0][0] == '.')
            orr_spec_set(orr_spec_map(op, "inputs"), pair[0] + 1, pair[1]);
        else if (!items[1])
            orr_spec_set(op, pair[0], pair[1]);
        for (char **item = items; items[1] && *item && **item; item++)
            orr_spec_set(orr_spec_list(op, pair[0]), NULL, *item);
    }
    return op;
}

test_plant *test_plant_new(const char *text, bool summarised) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_spec) operators = orr_spec_new_list();
    orr_diagram *diagram = orr_diagram_new(1);
    g_autoptr(GHashTable) signals = g_hash_table_new(g_str_hash, g_str_equal);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line && **line; line++) {
        orr_spec *op = describe(operators, *line);
        const char *id = orr_spec_text(orr_spec_get(op, "id"));
        orr_declared declared = orr_diagram_declare(diagram, id, op, 1, &error);
        g_hash_table_insert(signals, (char *)id, GUINT_TO_POINTER(declared.signals.first + 1));
    }
    scope names = {orr_diagram_ir(diagram), signals};
    for (uint32_t i = 0; i < orr_spec_length(operators); i++)
        orr_diagram_read(diagram, i, read_value, &names, &error);
    assert_no_error(error);

    test_plant *plant = g_new(test_plant, 1);
    plant->diagram = diagram;
    plant->graph = orr_diagram_lower(diagram, (orr_lowering){0}, &error);
    assert_no_error(error);
    g_autofree orr_signal_role *roles = g_new0(orr_signal_role, plant->graph->signals.length);
    for (uint32_t i = 0; i < plant->graph->signals.length && !plant->graph->signals.at[i].hidden; i++)
        roles[i] = summarised ? ORR_SIGNAL_SUMMARISED : i % 3 ? ORR_SIGNAL_PLAIN : ORR_SIGNAL_WATCHED;
    plant->plan = orr_plan_new(plant->graph, roles);
    return plant;
}

void test_plant_free(test_plant *plant) {
    orr_plan_free(plant->plan);
    orr_graph_free(plant->graph);
    orr_diagram_free(plant->diagram);
    g_free(plant);
}

#define FIND(array, wanted)                                                                                  \
    uint32_t i = 0;                                                                                          \
    while (i < (array).length && !g_str_equal((array).at[i].name, wanted))                                   \
        i++;                                                                                                 \
    ck_assert_msg(i < (array).length, "the plant has no '%s'", wanted);                                      \
    return i

uint32_t test_signal(const test_plant *plant, const char *name) {
    FIND(plant->graph->signals, name);
}

uint32_t test_parameter(const test_plant *plant, const char *name) {
    FIND(plant->graph->parameters, name);
}

orr_engine *test_engine_new(const test_plant *plant, uint32_t lanes, uint64_t first_key,
                            orr_engine_options options) {
    orr_engine *engine = orr_engine_new(plant->plan, lanes, &options, NULL);
    for (uint32_t lane = 0; lane < lanes; lane++) {
        orr_engine_set_key(engine, lane, 1, first_key + lane);
        orr_engine_initialise(engine, lane);
        orr_engine_scatter(engine, lane);
    }
    return engine;
}

/* `#` is a number, `<` an earlier signal and `>` any signal, which is safe behind a state. */
static const char *const random_operators[] = {
    "ou mean=# std=# tau=#",
    "ar coef=0.5;-0.2;0.1 std=#",
    "clock",
    "schedule value=#",
    "lag K=0.5 tau=# .u=>",
    "lag tau=1+abs(<) .u=<",
    "fopdt K=0.5 tau=# theta=# .u=>",
    "delay theta=# .u=<",
    "delay theta=abs(<) max_delay=9 .u=<",
    "variable_delay capacity=# max_delay=30 .u=< .rate=abs(<)",
    "integrator k=0.1 lo=-# hi=# .u=>",
    "sum weights=0.5;-0.5 bias=# .in0=< .in1=<",
    "white_noise std=# .u=<",
    "quantize step=0.25 .u=<",
    "stiction fs=1 fd=0.5 .u=<",
    "relay on=# off=0 .u=<",
    "pid Kc=# Ti=# Td=# .pv=< .sp=<",
    "gate .u=< .open=<",
    "weighted_mean n=2 .x0=< .x1=< .w0=< .w1=<",
    "expression value=sin(<)+sqrt(abs(<))+floor(<)+outside",
    "expression value=if(not(<==<),-<,min(exp(-abs(<)),<))",
};

/* `shape` decides what is wired to what, and `values` the numbers. */
static void add_random_group(GString *text, int group, uint32_t shape_seed, GRand *values) {
    g_autoptr(GRand) shape = g_rand_new_with_seed(shape_seed);
    int size = g_rand_int_range(shape, 2, 14);
    for (int i = 0; i < size; i++) {
        g_string_append_printf(text, "g%d_%d ", group, i);
        for (const char *c = random_operators[i ? g_rand_int(shape) % G_N_ELEMENTS(random_operators) : 0]; *c;
             c++)
            if (*c == '#')
                g_string_append_printf(text, "%d.3", g_rand_int_range(values, 3, 12));
            else if (*c == '<' || *c == '>')
                g_string_append_printf(text, "g%d_%d", group,
                                       g_rand_int_range(shape, 0, *c == '<' ? i : size));
            else
                g_string_append_c(text, *c);
        int period = g_rand_int_range(shape, -4, 4);
        if (period > 1)
            g_string_append_printf(text, " period=%d phase=%d", period, g_rand_int_range(shape, 0, period));
        g_string_append_c(text, '\n');
    }
}

char *test_random_plant(uint32_t seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GString *text = g_string_new(NULL);
    for (int kind = 0, group = 0; kind < 4; kind++) {
        uint32_t shape = g_rand_int(random);
        for (int copies = kind % 2 ? 1 : g_rand_int_range(random, 4, 11); copies--;)
            add_random_group(text, group++, shape, random);
    }
    return g_string_free(text, false);
}

char *test_random_piece(uint32_t seed, int groups) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GString *text = g_string_new(NULL);
    for (int group = 0; group < groups; group++) {
        add_random_group(text, group, g_rand_int(random), random);
        g_string_append_printf(text, "joint%d lag tau=2 .u=g%d_1+joint%d\n", group, group, MAX(group - 1, 0));
    }
    return g_string_free(text, false);
}

bool same_bits(double a, double b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

void assert_same_lanes(const test_plant *plant, const orr_engine *a, uint32_t lane_a, const orr_engine *b,
                       uint32_t lane_b) {
    const orr_graph *graph = plant->graph;
    for (uint32_t i = 0; i < graph->signals.length && !graph->signals.at[i].hidden; i++) {
        orr_figures x = orr_engine_figures(a, lane_a, i), y = orr_engine_figures(b, lane_b, i);
        if (!same_bits(x.final, y.final) || x.count != y.count || !same_bits(x.mean, y.mean) ||
            !same_bits(x.variance, y.variance) || !same_bits(x.min, y.min) || !same_bits(x.max, y.max))
            ck_abort_msg("%s is %a with mean %a, or %a with mean %a", graph->signals.at[i].name, x.final,
                         x.mean, y.final, y.mean);
    }
    for (uint32_t i = 0; i < graph->states.length; i++)
        if (!same_bits(orr_engine_state(a, lane_a, i), orr_engine_state(b, lane_b, i)))
            ck_abort_msg("the state %s differs", graph->states.at[i].name);
}

/* On random plants, the engine agrees with a plain reading of graph.h, and with itself however it is run. */
#include "core/engine/machine.h"
#include "core/random/random.h"
#include "tests/core/engine/plants.h"
#include "tests/suite.h"

#define WIDTH 1
#include "core/vector.h"

enum { TICKS = 70 };

/* The oracle: one lane, evaluated by walking the IR. Its lines keep everything. */
typedef struct {
    const orr_graph *graph;
    double *space[ORR_PLANT_SPACES];
    double (*lines)[TICKS + 1]; /* the initial value, then each push */
    uint32_t *pushes;
    double **memory;
    GPtrArray *owned;
    bool ticking;
} oracle;

static void *zeroes(oracle *o, size_t count, size_t size) {
    void *memory = g_malloc0_n(count + 1, size);
    g_ptr_array_add(o->owned, memory);
    return memory;
}

static double evaluate(const oracle *o, orr_ref ref) {
    const orr_node *node = orr_ir_node(o->graph->ir, ref);
    double args[3] = {0};
    for (uint32_t i = 0; i < node->arity; i++)
        args[i] = evaluate(o, node->arg[i]);
    return node->op == ORR_OP_CONSTANT ? node->value
           : node->op == ORR_OP_LOAD   ? o->space[node->space][node->index]
                                       : orr_op_apply(node->op, args[0], args[1], args[2]);
}

static void run_step(oracle *o, const orr_graph_step *step, bool starting) {
    double *signal = &o->space[ORR_PLANT_SIGNAL][step->signal];
    if (step->kind == ORR_STEP_VALUE)
        *signal = evaluate(o, step->value);
    if (step->kind == ORR_STEP_TAP)
        *signal =
            o->lines[step->source][(int)fmax(o->pushes[step->source] + 1 - evaluate(o, step->value), 0)];
    if (step->kind != ORR_STEP_CALL)
        return;
    const orr_graph_call *call = &o->graph->calls.at[step->source];
    g_autofree double *arguments = g_new(double, call->argument_count);
    for (uint32_t i = 0; i < call->argument_count; i++)
        arguments[i] = evaluate(o, call->arguments[i]);
    if (!starting || !call->updates)
        call->function(call, arguments, signal, o->memory[step->source]);
}

static void start(oracle *o) {
    const orr_graph *graph = o->graph;
    uint32_t sizes[] = {graph->signals.length,
                        graph->states.length,
                        graph->parameters.length,
                        graph->coefficients.length,
                        1,
                        graph->noises.length,
                        1};
    for (int space = 0; space < ORR_PLANT_SPACES; space++)
        o->space[space] = zeroes(o, sizes[space], sizeof(double));
    o->lines = zeroes(o, graph->lines.length, sizeof *o->lines);
    o->pushes = zeroes(o, graph->lines.length, sizeof *o->pushes);
    o->memory = zeroes(o, graph->calls.length, sizeof *o->memory);
    for (uint32_t i = 0; i < graph->calls.length; i++)
        o->memory[i] = zeroes(o, graph->calls.at[i].memory_length, sizeof(double));
    for (uint32_t i = 0; i < graph->parameters.length; i++)
        o->space[ORR_PLANT_PARAMETER][i] = graph->parameters.at[i].value;
    for (uint32_t i = 0; i < graph->coefficients.length; i++)
        o->space[ORR_PLANT_COEFFICIENT][i] = evaluate(o, graph->coefficients.at[i].value);
    for (uint32_t i = 0; i < graph->states.length; i++)
        o->space[ORR_PLANT_STATE][i] = evaluate(o, graph->states.at[i].initial);
    for (uint32_t i = 0; i < graph->lines.length; i++)
        o->lines[i][0] = evaluate(o, graph->lines.at[i].initial);
    ORR_EACH(step, &graph->steps)
        run_step(o, step, true);
    o->ticking = true;
}

static double normal_of(const char *name, orr_turn turn, int64_t tick) {
    uint64_t key = orr_random_derive(orr_random_run_key(1, 0), orr_random_hash(name));
    uint64_t number = (tick - turn.phase) / turn.period;
    double row, noise[ORR_NOISE_DEPTH(1)];
    memcpy(&row, &key, sizeof key);
    orr_machine_2.draw_alone(&row, noise, 1, number / ORR_NOISE_TURNS, 1);
    return NORMAL(noise, 0, number);
}

static void run_tick(oracle *o, int64_t tick) {
#define IS_DUE(item) orr_turn_is_at(orr_graph_turn(graph, (item).owner), tick)
    const orr_graph *graph = o->graph;
    o->space[ORR_PLANT_TIME][0] = (double)tick;
    for (uint32_t i = 0; i < graph->noises.length; i++)
        o->space[ORR_PLANT_NOISE][i] =
            normal_of(graph->noises.at[i].name, orr_graph_turn(graph, graph->noises.at[i].owner), tick);
    ORR_EACH(step, &graph->steps) {
        if (IS_DUE(*step))
            run_step(o, step, false);
    }
    double *next = zeroes(o, graph->states.length, sizeof(double));
    for (uint32_t i = 0; i < graph->states.length; i++)
        next[i] = IS_DUE(graph->states.at[i]) ? evaluate(o, graph->states.at[i].next)
                                              : o->space[ORR_PLANT_STATE][i];
    for (uint32_t i = 0; i < graph->lines.length; i++)
        if (IS_DUE(graph->lines.at[i]))
            o->lines[i][++o->pushes[i]] = evaluate(o, graph->lines.at[i].push);
    o->space[ORR_PLANT_STATE] = next;
}

START_TEST(follows_the_graph) {
    g_autofree char *text = test_random_plant(_i);
    g_autoptr(test_plant) plant = test_plant_new(text, false);
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(orr_engine) engine = orr_engine_new(plant->plan, 1 + _i % 3, &INTERPRETED, NULL);
    const orr_graph *graph = plant->graph;
    oracle o = {graph, .owned = owned};
    start(&o);
    orr_engine_set_key(engine, 0, 1, 0);
    orr_engine_initialise(engine, 0);
    for (int64_t tick = 0; tick < TICKS; tick++) {
        for (uint32_t i = 0; i < graph->signals.length && !graph->signals.at[i].hidden; i++)
            if (!same_bits(orr_engine_signal(engine, 0, i), o.space[ORR_PLANT_SIGNAL][i]))
                ck_abort_msg("%s differs before tick %d of\n%.2000s", graph->signals.at[i].name, (int)tick,
                             text);
        if (graph->input_count && tick % 9 < 2) /* it rests for long enough to be left out of ticks */
            orr_engine_set_input(engine, 0, 0, o.space[ORR_PLANT_INPUT][0] = (double)tick / 8);
        run_tick(&o, tick);
        orr_engine_advance(engine, tick + 1);
    }
}
END_TEST

START_TEST(ignores_width_company_and_bursts) {
    g_autofree char *text = test_random_plant(100 + _i);
    g_autoptr(test_plant) plant = test_plant_new(text, true);
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    g_autoptr(orr_engine) alone = test_engine_new(plant, 1, 70, INTERPRETED);
    orr_engine_advance(alone, TICKS);
    for (unsigned width = 2; width <= ORR_WIDEST; width *= 2) {
        uint32_t lanes = (uint32_t[]){1, 3, 9, 65}[g_rand_int(random) % 4], lane = g_rand_int(random) % lanes;
        g_autoptr(orr_engine) engine = test_engine_new(
            plant, lanes, 70 - lane, (orr_engine_options){ORR_BACKEND_INTERPRETED, .width = width});
        for (int64_t tick = 0; tick < TICKS; tick += g_rand_int_range(random, 0, 20)) {
            orr_engine_advance(engine, tick);
            orr_engine_catch_up(engine);
        }
        orr_engine_advance(engine, TICKS);
        assert_same_lanes(plant, alone, 0, engine, lane);
    }
}
END_TEST

/* Gives every lag a ramp and every dead time a step, so that they are part of the state. */
static void disturb(const test_plant *plant, orr_engine *engine, uint32_t lane) {
    for (uint32_t i = 0; i < plant->graph->parameters.length; i++) {
        const orr_graph_parameter *parameter = &plant->graph->parameters.at[i];
        if (!parameter->frozen && g_str_has_suffix(parameter->name, ".tau"))
            orr_engine_ramp_parameter(engine, lane, i, 20, 30);
        if (!parameter->frozen && g_str_has_suffix(parameter->name, ".theta"))
            orr_engine_set_parameter(engine, lane, i, 17.5);
    }
}

START_TEST(copies_and_saves_whole_lanes) {
    g_autofree char *text = test_random_plant(200 + _i);
    g_autoptr(test_plant) plant = test_plant_new(text, true);
    g_autoptr(orr_engine) original = test_engine_new(plant, 3, 0, INTERPRETED);
    g_autoptr(orr_engine) copy = test_engine_new(plant, 1, 9, INTERPRETED);
    g_autoptr(orr_engine) loaded = test_engine_new(plant, 9, 9, INTERPRETED);
    orr_engine_advance(original, 13);
    disturb(plant, original, 1);
    orr_engine_advance(original, 23);
    orr_engine_advance(loaded, 5);
    g_autoptr(GVariant) saved = g_variant_ref_sink(orr_engine_save_lane(original, 1));
    ck_assert(orr_engine_copy_lane(copy, 0, original, 1, NULL));
    ck_assert(orr_engine_load_lane(loaded, 8, saved, NULL));
    orr_engine *engines[] = {original, copy, loaded};
    for (int i = 0; i < 3; i++)
        orr_engine_advance(engines[i], TICKS);
    assert_same_lanes(plant, original, 1, copy, 0);
    assert_same_lanes(plant, original, 1, loaded, 8);
}
END_TEST

START_TEST(work_that_is_put_off_changes_nothing) {
    g_autofree char *text = test_random_plant(600 + _i);
    g_autoptr(test_plant) plant = test_plant_new(text, _i % 2);
    g_autoptr(orr_engine) eager = test_engine_new(plant, 9, 0, INTERPRETED);
    g_autoptr(orr_engine) lazy = test_engine_new(plant, 9, 0, INTERPRETED);
    for (orr_engine **engine = (orr_engine *[]){eager, lazy, NULL}; *engine; engine++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(_i);
        for (int burst = 0; burst < 150; burst++) {
            uint32_t lane = g_rand_int(random) % 9, action = g_rand_int(random) % 25;
            int64_t tick =
                orr_engine_advance(*engine, orr_engine_tick(*engine) + g_rand_int_range(random, 1, 9));
            if (*engine == eager)
                orr_engine_catch_up(eager);
            if (action == 0)
                disturb(plant, *engine, lane);
            else if (action == 1)
                orr_engine_set_key(*engine, lane, 2, tick);
            else if (action == 2 && plant->graph->input_count)
                orr_engine_set_input(*engine, lane, 0, burst % 2);
            else if (action == 3)
                orr_engine_initialise(*engine, lane);
            else if (action == 4)
                orr_engine_watch(*engine, 0, 0, 0, 12);
            else if (action == 5)
                orr_engine_unwatch(*engine, 0, 0);
        }
    }
    ck_assert_int_eq(orr_engine_tick(eager), orr_engine_tick(lazy));
    for (uint32_t lane = 0; lane < 9; lane++)
        assert_same_lanes(plant, eager, lane, lazy, lane);
}
END_TEST

START_TEST(a_restart_leaves_no_trace) {
    g_autofree char *text = test_random_plant(300 + _i);
    g_autoptr(test_plant) plant = test_plant_new(text, true);
    g_autoptr(orr_engine) fresh = test_engine_new(plant, 1, 5, INTERPRETED);
    g_autoptr(orr_engine) used = test_engine_new(plant, 3, 0, INTERPRETED);
    disturb(plant, used, 2);
    orr_engine_watch(used, 2, 0, 0, 0);
    orr_engine_advance(used, 11);
    orr_engine_freeze(used, 2);
    orr_engine_restart(used, 0);
    orr_engine_set_key(used, 2, 1, 5);
    orr_engine_initialise(used, 2);
    orr_engine_scatter(used, 2);
    orr_engine_advance(fresh, TICKS);
    orr_engine_advance(used, TICKS);
    assert_same_lanes(plant, fresh, 0, used, 2);
}
END_TEST

START_TEST(library_ops_have_the_bits_of_the_scalar_ones) {
#define LIST(name, ...) ORR_OP_##name,
    static const orr_op ops[] = {ORR_LIBRARY_OPS(LIST)};
    static const double special[] = {0, -0.0, 1, -1, 1e-310, 1e300, 710, INFINITY, -INFINITY, NAN};
    const orr_machine *machine = orr_machine_pick(2U << _i);
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    for (size_t trial = 0; trial < 300 * G_N_ELEMENTS(ops); trial++) {
        orr_op op = ops[trial % G_N_ELEMENTS(ops)];
        _Alignas(64) double operands[2][ORR_WIDEST], results[ORR_WIDEST];
        for (int i = 0; i < 2 * ORR_WIDEST; i++)
            operands[i % 2][i / 2] =
                g_rand_int(random) % 8
                    ? ldexp(g_rand_double_range(random, -1, 1), g_rand_int_range(random, -3, 9))
                    : special[g_rand_int(random) % G_N_ELEMENTS(special)];
        machine->apply(op, operands[0], operands[1], results, machine->width);
        for (uint32_t i = 0; i < machine->width; i++)
            if (!same_bits(results[i], orr_op_apply(op, operands[0][i], operands[1][i], 0)))
                ck_abort_msg("op %d differs at %a, %a", op, operands[0][i], operands[1][i]);
    }
}
END_TEST

/* It passes both ends of the range, where each width scales its result in its own way. */
START_TEST(exp_has_the_bits_of_the_scalar_one) {
    g_autoptr(test_plant) plant = test_plant_new("y expression value=exp(outside)\n", false);
    g_autoptr(orr_engine) engine =
        test_engine_new(plant, 2, 0, (orr_engine_options){ORR_BACKEND_INTERPRETED, .width = 2U << _i});
    static const double special[] = {NAN, INFINITY, -INFINITY, DBL_MAX, -DBL_MAX, 709.78, 709.79, -0.0};
    for (size_t i = 0; i < 5000; i++) {
        double value = i < G_N_ELEMENTS(special) ? special[i] : 0.31 * (double)i - 770;
        orr_engine_set_input(engine, 1, 0, value);
        orr_engine_advance(engine, (int64_t)i + 1);
        if (!same_bits(orr_engine_signal(engine, 1, test_signal(plant, "y")), orr_op_exp(value)))
            ck_abort_msg("it differs at %a", value);
    }
}
END_TEST

static void assert_within_an_ulp(double x, double got, long double exact) {
    double nearest = (double)exact, ulp = nextafter(fabs(nearest), INFINITY) - fabs(nearest);
    if (!same_bits(got, nearest) && !(fabsl(got - exact) < ulp))
        ck_abort_msg("at %a, %a is not %La", x, got, exact);
}

START_TEST(exp_and_log_are_within_an_ulp) {
    static const double special[] = {0,      -0.0,   1,    -1,     0x1p-1074, DBL_MIN,   DBL_MAX, -DBL_MAX,
                                     709.78, 709.79, -745, -745.2, INFINITY,  -INFINITY, NAN};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < 500000; i++) {
        int scale = i % 4 ? g_rand_int_range(random, -8, 12) : g_rand_int_range(random, -1074, 1024);
        double value =
            i < G_N_ELEMENTS(special) ? special[i] : ldexp(g_rand_double_range(random, -1, 1), scale);
        assert_within_an_ulp(value, orr_op_exp(value), expl(value));
        assert_within_an_ulp(value, orr_op_log(value), logl(value));
    }
    ck_assert_double_eq(orr_op_exp(0.0), 1);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("engine agreement");
    TCase *tests = tcase_create("random plants");
    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, follows_the_graph, 0, 30);
    tcase_add_loop_test(tests, ignores_width_company_and_bursts, 0, 20);
    tcase_add_loop_test(tests, copies_and_saves_whole_lanes, 0, 15);
    tcase_add_loop_test(tests, work_that_is_put_off_changes_nothing, 0, 8);
    tcase_add_loop_test(tests, a_restart_leaves_no_trace, 0, 8);
    tcase_add_loop_test(tests, library_ops_have_the_bits_of_the_scalar_ones, 0, 3);
    tcase_add_loop_test(tests, exp_has_the_bits_of_the_scalar_one, 0, 3);
    tcase_add_test(tests, exp_and_log_are_within_an_ulp);
    suite_add_tcase(suite, tests);
    return suite;
}

/* Control loops on the lane engine: `loops`, and variants that take away what makes it easy. */
#include "bench.h"

#include <math.h>
#include <orrery/orrery.h>

enum {
    UNLIKE = 1,    /* no two loops have the same shape */
    COUPLED = 2,   /* each feels its neighbour's disturbance, so the plant is one piece */
    MIXED = 4,     /* they have periods of 1, 2, 5 and 10 steps */
    RECORDED = 8,  /* every signal is summarised */
    STEPWISE = 16, /* the plant is advanced one step at a time */
    TUNED = 32     /* each has its own gain and time constants */
};

/* Pairs of key and value. `@` stands for the loop's prefix, and `#` for its own scale; the keys after
 * `inputs` are ports. */
static const char *const loop[] = {
    "id @pi op pid Kc 1.5/# Ti 120*# bias 50 inputs - pv @reading sp 50",
    "id @valve op lag tau 5*# initial 50 inputs - u @pi",
    "id @delayed op delay theta 10 initial 50 inputs - u @valve",
    "id @upset op ou std 2 tau 600*#",
    "id @load op sum inputs - in0 @delayed in1 @upset$",
    "id @process op first_order tau 120*# initial 50 inputs - u @load",
    "id @sensor op lag tau 3*# initial 50 inputs - u @process",
    "id @noisy op white_noise std 0.1 inputs - u @sensor",
    "id @reading op quantize step 0.01 inputs - u @noisy",
};

/* What `$` stands for: terms too small to move the valve's spread. */
static char *extra_terms(int number, unsigned variant) {
    static const char *const terms[] = {"*1.001",       "/1.001",         "+0.001",       "-0.002",
                                        "+1e-5*@valve", "-1e-5*@process", "+1e-5*@noisy", "-1e-5*@pi"};
    GString *text = g_string_new(NULL);
    for (size_t bit = 0; variant & UNLIKE && bit < G_N_ELEMENTS(terms); bit++)
        if (number >> bit & 1)
            g_string_append(text, terms[bit]);
    if (variant & COUPLED && number > 0)
        g_string_append_printf(text, "+0.01*l%d_upset", number - 1);
    return g_string_free(text, false);
}

/* Adds the loop both to a description and to the text of a scenario. */
static void add_loop(orr_spec *operators, GString *yaml, int number, unsigned variant) {
    g_autofree char *prefix = g_strdup_printf("l%d_", number), *extra = extra_terms(number, variant);
    g_autofree char *scale = g_strdup_printf("(1+%d/100)", variant & TUNED ? number : 0);
    const char *period = (const char *[]){"1", "2", "5", "10"}[variant & MIXED ? number % 4 : 0];
    for (size_t i = 0; i < G_N_ELEMENTS(loop); i++) {
        g_autoptr(GString) line = g_string_new(loop[i]);
        g_string_replace(line, "$", extra, 0);
        g_string_replace(line, "@", prefix, 0);
        g_string_replace(line, "#", scale, 0);
        g_auto(GStrv) words = g_strsplit(line->str, " ", 0);
        orr_spec *map = orr_spec_add(operators, NULL, "period", period, NULL);
        int indent = 4;
        g_string_append_printf(yaml, "  - period: %s\n", period);
        for (char **word = words; *word; word += 2) {
            bool nests = g_str_equal(word[0], "inputs");
            g_string_append_printf(yaml, "%*s%s: %s\n", indent, "", word[0], nests ? "" : word[1]);
            indent += 2 * nests;
            if (nests)
                map = orr_spec_map(map, word[0]);
            else
                orr_spec_set(map, word[0], word[1]);
        }
    }
}

static orr_model *make_model(int loops, unsigned variant, bool from_yaml, GError **error) {
    g_autoptr(orr_spec) spec = orr_spec_new();
    g_autoptr(GString) yaml = g_string_new("init: none\nduration: 1e15\n");
    orr_spec_set(spec, "init", "none");
    orr_spec_set(spec, "duration", "1e15");
    if (!(variant & RECORDED)) {
        orr_spec_list(orr_spec_map(spec, "output"), "signals");
        g_string_append(yaml, "output: {signals: []}\n");
    }
    g_string_append(yaml, "operators:\n");
    for (int number = 0; number < loops; number++)
        add_loop(orr_spec_list(spec, "operators"), yaml, number, variant);
    return from_yaml ? orr_model_parse(yaml->str, error) : orr_model_new(spec, error);
}

/* Adds up the valves' squared distances from 50, which is their mean. */
static double valve_squares(orr_plant *plant, int loops, uint32_t lanes) {
    double sum = 0;
    for (int number = 0; number < loops; number++) {
        g_autofree char *name = g_strdup_printf("l%d_valve", number);
        for (uint32_t lane = 0; lane < lanes; lane++)
            sum += pow(orr_plant_read(plant, lane, name) - 50, 2);
    }
    return sum;
}

/* After the timing, the valves are sampled at times far enough apart to be independent. */
static bool measure_spread(orr_plant *plant, int loops, uint32_t lanes, double *spread, GError **error) {
    enum { SAMPLES = 1000, APART = 2000 };
    double squares = 0;
    size_t count = 0;
    for (; count < SAMPLES; count += (size_t)loops * lanes) {
        if (!orr_plant_run(plant, orr_plant_time(plant) + APART, error))
            return false;
        squares += valve_squares(plant, loops, lanes);
    }
    *spread = sqrt(squares / (double)count);
    return true;
}

static bool run_loops(const bench_request *request, unsigned variant, GError **error) {
    int loops = (int)request->arguments[0];
    uint32_t lanes = (uint32_t)request->arguments[1];
    int64_t steps = (int64_t)request->arguments[2];
    orr_env_options options = {.kernel = request->interpreted ? ORR_KERNEL_INTERPRETED : ORR_KERNEL_COMPILED};
    g_autoptr(orr_model) model = make_model(loops, variant, request->yaml, error);
    g_autoptr(orr_plant) plant = model ? orr_plant_new(model, lanes, &options, error) : NULL;
    double started = bench_now();
    if (!plant || !orr_plant_run(plant, 1, error)) /* the first step waits for the kernel */
        return false;
    double compiled = bench_now();
    for (int64_t step = variant & STEPWISE ? 1 : steps; step <= steps; step++)
        if (!orr_plant_run(plant, 1 + (double)step, error))
            return false;
    double ns = (bench_now() - compiled) / ((double)steps * loops * lanes), spread;
    if (!measure_spread(plant, loops, lanes, &spread, error))
        return false;
    bench_report(request, ns, "valve_std=%.3f kernel=%s compile_s=%.3f", spread,
                 orr_plant_kernel(plant) == ORR_KERNEL_COMPILED ? "compiled" : "interpreted",
                 (compiled - started) / 1e9);
    return bench_check("the valve's standard deviation", spread, 1.9, 0.2, error);
}

#define VARIANT(name, variant)                                                                               \
    BENCH_WORKLOAD(name, "LOOPS LANES STEPS") {                                                              \
        return run_loops(request, variant, error);                                                           \
    }

VARIANT(loops, 0)
VARIANT(loops_tuned, TUNED)
VARIANT(loops_unlike, UNLIKE)
VARIANT(loops_coupled, COUPLED)
VARIANT(loops_mixed, MIXED)
VARIANT(loops_recorded, COUPLED | RECORDED)
VARIANT(loops_stepwise, STEPWISE)

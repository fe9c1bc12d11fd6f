/* reheat.yaml in C, with the same results. The plant and the arrivals are described with the scenario's keys,
 * while the ingots, their physics and the clerk are code. */
#include <orrery/orrery.h>
#include <stdio.h>

static const double minute = 60, hour = 3600, day = 86400;

typedef struct {
    double k, goal;
} recipe;

/* The core follows the furnace's temperature, and draws heat from it. */
static void heat(const orr_point *at, double *rates) {
    const recipe *given = (const recipe *)at->constants;
    double gap = at->reads[0] - at->y[0];
    rates[0] = given->k * gap;
    rates[1] = -0.3 * given->k * gap;
}

static double past_goal(const orr_point *at) {
    return at->y[0] - ((const recipe *)at->constants)->goal;
}

static const orr_rates_type heating = {"heating",      .states = 1,   .feeds = 1,         .reads = 1,
                                       .constants = 2, .rates = heat, .until = past_goal, .linear = true};

typedef struct {
    double since, core;
    recipe recipe;
    orr_variable furnace;
} ingot_frame;

static void tally_hours_since(orr_env *env, const char *tally, double *since) {
    orr_tally_record(env, orr_variable_find(env, tally), (orr_env_time(env) - *since) / hour);
    *since = orr_env_time(env);
}

/* Each draw has a stream of its own, named as the local is in reheat.yaml, so both get the same numbers. */
ORR_PROCESS(ingot, ingot_frame) {
    self->since = orr_env_time(env);
    self->core = orr_draw_uniform(orr_process_stream(env, "core"), 100, 200);
    self->recipe.goal = orr_draw_uniform(orr_process_stream(env, "goal"), 1000, 1100);
    self->recipe.k = orr_draw_normal(orr_process_stream(env, "k"), 0.25, 0.02) / hour;
    self->furnace = orr_variable_find(env, "temperature");
    ORR_REQUEST(orr_resource_find(env, "pit"));
    tally_hours_since(env, "waiting", &self->since);
    ORR_WORK(&heating, &self->core, .reads = &self->furnace, .feeds = &self->furnace,
             .constants = &self->recipe.k);
    orr_resource_release(env, orr_resource_find(env, "pit"));
    tally_hours_since(env, "heating", &self->since);
}
ORR_END

ORR_PROCESS(clerk, double) {
    for (;;) {
        *self = orr_env_read(env, "furnace.heating.count");
        ORR_WAIT(hour);
        orr_tally_record(env, orr_variable_find(env, "throughput"),
                         orr_env_read(env, "furnace.heating.count") - *self);
    }
}
ORR_END

static void describe_yard(orr_spec *yard) {
    orr_spec *arrivals = orr_spec_map(orr_spec_map(yard, "processes"), "arrivals");
    orr_spec_set_number(arrivals, "start", 0);
    orr_spec *loop = orr_spec_list(orr_spec_add(orr_spec_list(arrivals, "steps"), NULL, NULL), "loop");
    orr_spec_add(loop, NULL, "spawn", "furnace.ingot", NULL);
    orr_spec_add(loop, NULL, "wait", "exponential(1.25h)", NULL);

    orr_spec_set_number(orr_spec_add_process(yard, &clerk), "start", 0);
    orr_spec_add_tally(yard, "throughput");
}

/* A PID holds the temperature through a noisy thermocouple and a slow gas valve. */
static void describe_control_loop(orr_spec *furnace) {
    orr_spec_set_number(orr_spec_add_operator(furnace, "target", "schedule"), "value", 1250);

    orr_spec *probe = orr_spec_add_operator(furnace, "probe", "lag");
    orr_spec_set_number(probe, "tau", minute);
    orr_spec_connect(probe, "u", "temperature");

    orr_spec *noisy = orr_spec_add_operator(furnace, "noisy", "white_noise");
    orr_spec_set_number(noisy, "std", 1);
    orr_spec_connect(noisy, "u", "probe");

    orr_spec *reading = orr_spec_add_operator(furnace, "reading", "quantize");
    orr_spec_set_number(reading, "step", 0.5);
    orr_spec_connect(reading, "u", "noisy");

    orr_spec *controller = orr_spec_add_operator(furnace, "controller", "pid");
    orr_spec_set_number(controller, "Kc", 0.3);
    orr_spec_set_number(controller, "Ti", 30 * minute);
    orr_spec_connect(controller, "pv", "reading");
    orr_spec_connect(controller, "sp", "target");

    orr_spec *valve = orr_spec_add_operator(furnace, "valve", "delay");
    orr_spec_set_number(valve, "theta", 2 * minute);
    orr_spec_connect(valve, "u", "controller");

    orr_spec_set(orr_spec_add_operator(furnace, "fuel", "expression"), "value", "40 * valve");
}

static void describe_furnace(orr_spec *furnace) {
    orr_spec *temperature = orr_spec_add_continuous(furnace, "temperature");
    orr_spec_set_number(temperature, "guess", 1000);
    orr_spec_set(temperature, "rate", "(25 + 30 * valve - temperature) / 2h");
    describe_control_loop(furnace);

    orr_spec_add_resource(furnace, "pit", 7);
    orr_spec_add_process(furnace, &ingot);
    orr_spec_add_tally(furnace, "waiting");
    orr_spec_add_tally(furnace, "heating");
}

static orr_model *build_model(GError **error) {
    g_autoptr(orr_spec) spec = orr_spec_new();
    orr_spec_set_number(spec, "duration", 3 * day);
    orr_spec_set_number(spec, "dt", 30);
    orr_spec_set_number(spec, "seed", 1);
    orr_spec_set_number(spec, "runs", 64);
    orr_spec_set_number(spec, "warmup", 12 * hour);
    orr_spec_set_number(orr_spec_map(orr_spec_map(spec, "init"), "coarse"), "dt", 2 * minute);
    describe_yard(orr_spec_add_child(spec, "yard"));
    describe_furnace(orr_spec_add_child(spec, "furnace"));
    return orr_model_new(spec, error);
}

static void print_result(const orr_experiment *experiment, const char *name) {
    orr_figures means = orr_experiment_across(experiment, 0, orr_experiment_find(experiment, name), ORR_MEAN);
    printf("%-16s %12.6f +- %.6f\n", name, means.mean, orr_figures_ci95(&means));
}

int main(void) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_model) model = build_model(&error);
    g_autoptr(orr_experiment) experiment = model ? orr_experiment_new(model, NULL, &error) : NULL;
    if (!experiment || !orr_experiment_run(experiment, INFINITY, NULL, &error)) {
        fprintf(stderr, "%s\n", error->message);
        return 1;
    }
    const orr_summary *summary = orr_experiment_summary(experiment);
    if (summary->failed) {
        fprintf(stderr, "%s\n", summary->failures[0]);
        return 1;
    }
    print_result(experiment, "yard.throughput");
    print_result(experiment, "furnace.waiting");
    print_result(experiment, "furnace.fuel");
    return 0;
}

/* reheat.yaml in C, with the same results: the plant is described with the same keys, and the processes and
 * the ingots' physics are code. */
#include <orrery/orrery.h>
#include <stdio.h>

static const double hour = 3600;

/* A stream's numbers depend on its name, so these have the names that the scenario's draws get. */
static orr_stream *stream(orr_env *env, const char *name) {
    return orr_env_stream(env, orr_random_named(env, name));
}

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

ORR_PROCESS(ingot, ingot_frame) {
    self->since = orr_env_time(env);
    self->core = orr_draw_uniform(stream(env, "ingot.0.core"), 100, 200);
    self->recipe.goal = orr_draw_uniform(stream(env, "ingot.0.goal"), 1000, 1100);
    self->recipe.k = orr_draw_normal(stream(env, "ingot.0.k"), 0.25, 0.02) / hour;
    self->furnace = orr_variable_find(env, "temperature");
    ORR_REQUEST(orr_resource_find(env, "pit"));
    tally_hours_since(env, "waiting", &self->since);
    ORR_WORK(&heating, &self->core, .reads = &self->furnace, .feeds = &self->furnace,
             .constants = &self->recipe.k);
    orr_resource_release(env, orr_resource_find(env, "pit"));
    tally_hours_since(env, "heating", &self->since);
}
ORR_END

ORR_PROCESS(arrivals, orr_nothing) {
    for (;;) {
        orr_process_start(orr_env_child(orr_env_parent(env), "furnace"), &ingot, NULL);
        ORR_WAIT(orr_draw_exponential(stream(env, "arrivals.3.wait"), 1.25 * hour));
    }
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

static void add_process(orr_spec *environment, const orr_type *type) {
    orr_spec *process = orr_spec_add(orr_spec_map(environment, "processes"), type->name, "start", "0", NULL);
    orr_spec_put(process, "steps", orr_spec_new_code(ORR_CODE_PROCESS, type->name, type));
}

static void describe_yard(orr_spec *yard) {
    orr_spec_set(yard, "tallies", "throughput");
    add_process(yard, &arrivals);
    add_process(yard, &clerk);
}

#define OPERATOR(id, op, ...)                                                                                \
    orr_spec_add(orr_spec_list(furnace, "operators"), NULL, "id", id, "op", op, __VA_ARGS__, NULL)
#define INPUTS(of, ...) orr_spec_add(of, "inputs", __VA_ARGS__, NULL)

static void describe_furnace(orr_spec *furnace) {
    orr_spec_set(orr_spec_list(furnace, "tallies"), NULL, "waiting");
    orr_spec_set(orr_spec_list(furnace, "tallies"), NULL, "heating");
    orr_spec_add(orr_spec_map(furnace, "resources"), "pit", "capacity", "7", NULL);
    orr_spec_add(orr_spec_map(furnace, "continuous"), "temperature", "guess", "1000", "rate",
                 "(25 + 30 * valve - temperature) / 2h", NULL);
    OPERATOR("target", "schedule", "value", "1250");
    INPUTS(OPERATOR("probe", "lag", "tau", "1min"), "u", "temperature");
    INPUTS(OPERATOR("noisy", "white_noise", "std", "1"), "u", "probe");
    INPUTS(OPERATOR("reading", "quantize", "step", "0.5"), "u", "noisy");
    INPUTS(OPERATOR("controller", "pid", "Kc", "0.3", "Ti", "30min"), "pv", "reading", "sp", "target");
    INPUTS(OPERATOR("valve", "delay", "theta", "2min"), "u", "controller");
    OPERATOR("fuel", "expression", "value", "40 * valve");
}

static orr_model *build_model(GError **error) {
    g_autoptr(orr_spec) spec = orr_spec_add(NULL, NULL, "duration", "3d", "dt", "30s", "seed", "1", "runs",
                                            "64", "warmup", "12h", NULL);
    orr_spec_add(orr_spec_map(spec, "init"), "coarse", "dt", "2min", NULL);
    describe_yard(orr_spec_map(orr_spec_map(spec, "environments"), "yard"));
    describe_furnace(orr_spec_map(orr_spec_map(spec, "environments"), "furnace"));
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

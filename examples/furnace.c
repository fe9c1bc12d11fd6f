/* The fine furnace: ingots wait for one of seven pits, and heat by dT/dt = k (1500 - T) until each reaches
 * its target. Time is in hours. soaking_pits.c is the coarse form, in which heating is just a random delay.
 */
#include <orrery/orrery.h>
#include <stdio.h>

typedef struct {
    orr_random gaps, ingots;
    orr_resource pits;
    orr_variable waited, heated;
    orr_variable error; /* of each heating time, against the closed form */
} furnace;

typedef struct {
    furnace plant;
    double temp, k, target; /* the last two are the constants of `heating` */
    double since, expected;
} ingot_frame;

static const double furnace_temp = 1500;

static void heat(const orr_point *at, double *rates) {
    rates[0] = at->constants[0] * (furnace_temp - at->y[0]);
}

static double past_target(const orr_point *at) {
    return at->y[0] - at->constants[1];
}

static const orr_rates_type heating = {"heating",     .states = 1,          .constants = 2,
                                       .rates = heat, .until = past_target, .linear = true};

ORR_PROCESS(ingot, ingot_frame) {
    self->since = orr_env_time(env);
    ORR_REQUEST(self->plant.pits);
    orr_tally_record(env, self->plant.waited, orr_env_time(env) - self->since);
    self->since = orr_env_time(env);
    self->expected = log((furnace_temp - self->temp) / (furnace_temp - self->target)) / self->k;
    ORR_WORK(&heating, &self->temp, .constants = &self->k);
    orr_tally_record(env, self->plant.heated, orr_env_time(env) - self->since);
    orr_tally_record(env, self->plant.error, fabs(orr_env_time(env) - self->since - self->expected));
}
ORR_END

static void cast_ingot(orr_env *env, const furnace *plant) {
    orr_stream *stream = orr_env_stream(env, plant->ingots);
    ingot_frame cast = {*plant};
    cast.temp = orr_draw_uniform(stream, 100, 200);
    cast.k = orr_draw_normal(stream, 0.12, 0.01);
    cast.target = orr_draw_uniform(stream, 800, 1000);
    ORR_START(env, ingot, &cast);
}

ORR_PROCESS(caster, furnace) {
    for (;;) {
        cast_ingot(env, self);
        ORR_WAIT(orr_draw_exponential(orr_env_stream(env, self->gaps), 1.5));
    }
}
ORR_END

static furnace light_furnace(orr_env *env) {
    furnace plant = {.gaps = orr_random_named(env, "gaps"), .ingots = orr_random_named(env, "ingots")};
    plant.pits = orr_resource_new(env, "pits", 7);
    plant.waited = orr_tally_new(env, "waited");
    plant.heated = orr_tally_new(env, "heated");
    plant.error = orr_tally_new(env, "error");
    ORR_START(env, caster, &plant);
    return plant;
}

int main(void) {
    g_autoptr(orr_env) env = orr_env_new();
    g_autoptr(GError) error = NULL;
    furnace plant = light_furnace(env);
    if (!orr_env_run(env, 720, &error)) {
        fprintf(stderr, "%s\n", error->message);
        return 1;
    }
    orr_figures heated = orr_variable_figures(env, plant.heated);
    printf(
        "%g ingots waited %.3f h and heated for %.3f h on average, each within %.0e h of the closed form\n",
        heated.count, orr_variable_figures(env, plant.waited).mean, heated.mean,
        orr_variable_figures(env, plant.error).max);
    return 0;
}

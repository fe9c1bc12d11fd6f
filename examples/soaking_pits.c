/* The coarse furnace: ingots wait for one of seven pits, and heat for a random time. Time is in hours. */
#include <gsl/gsl_randist.h>
#include <orrery/orrery.h>
#include <stdio.h>

typedef struct {
    gsl_rng *gaps, *heats;
    orr_resource pits;
    orr_variable waited, done;
    double arrived;
} furnace;

ORR_PROCESS(ingot, furnace) {
    self->arrived = orr_env_time(env);
    ORR_REQUEST(self->pits);
    orr_tally_record(env, self->waited, orr_env_time(env) - self->arrived);
    ORR_WAIT(gsl_ran_flat(self->heats, 4, 8));
    orr_tally_record(env, self->done, orr_env_time(env) - self->arrived);
}
ORR_END

ORR_PROCESS(caster, furnace) {
    for (;;) {
        ORR_START(env, ingot, self);
        ORR_WAIT(-1.5 * log(gsl_rng_uniform_pos(self->gaps)));
    }
}
ORR_END

static furnace light_furnace(orr_env *env, gsl_rng *gaps, gsl_rng *heats) {
    furnace plant = {gaps, heats, orr_resource_new(env, "pits", 7), orr_tally_new(env, "waited"),
                     orr_tally_new(env, "done")};
    ORR_START(env, caster, &plant);
    return plant;
}

int main(void) {
    orr_stream streams[] = {orr_stream_keyed(1), orr_stream_keyed(2)};
    gsl_rng gaps = orr_stream_gsl(&streams[0]), heats = orr_stream_gsl(&streams[1]);
    g_autoptr(orr_env) env = orr_env_new();
    g_autoptr(GError) error = NULL;
    furnace plant = light_furnace(env, &gaps, &heats);
    if (!orr_env_run(env, 720, &error)) {
        fprintf(stderr, "%s\n", error->message);
        return 1;
    }
    printf("%g ingots waited %.3f h on average; %.2f pits were in use\n",
           orr_variable_figures(env, plant.done).count, orr_variable_figures(env, plant.waited).mean,
           orr_variable_figures(env, orr_resource_busy(env, plant.pits)).mean);
    return 0;
}

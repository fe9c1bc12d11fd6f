/* The harbour: two berths share two cranes. A lone ship gets both, so ships interrupt each other as they
 * dock and leave. Time is in days. */
#include <gsl/gsl_randist.h>
#include <orrery/orrery.h>
#include <stdio.h>

typedef struct {
    gsl_rng *gaps, *loads;
    orr_resource berths;
    orr_variable time_in_harbour;
    orr_process docked[2]; /* by berth */
} harbour;

typedef struct {
    harbour port; /* as it was on arrival */
    orr_process master;
    double arrived, load, cranes;
    int berth;
} ship_frame;

static orr_process *docked_at(orr_env *env, const ship_frame *ship, int berth) {
    return &((harbour *)orr_process_frame(env, ship->master))->docked[berth];
}

/* Tells the ship at the other berth how many cranes it now has. Returns whether there is one. */
static bool tell_neighbour(orr_env *env, const ship_frame *ship, double cranes) {
    orr_process other = *docked_at(env, ship, 1 - ship->berth);
    if (orr_process_state_of(env, other) == ORR_PROCESS_ENDED)
        return false;
    orr_process_interrupt(env, other, cranes);
    return true;
}

ORR_INTERRUPTIBLE(ship, ship_frame) {
    self->arrived = orr_env_time(env);
    self->load = gsl_ran_flat(self->port.loads, 1, 2.5); /* in crane-days */
    ORR_REQUEST(self->port.berths);
    self->berth = orr_resource_granted(env).unit;
    *docked_at(env, self, self->berth) = orr_env_process(env);
    self->cranes = tell_neighbour(env, self, 1) ? 1 : 2;
    ORR_WAIT(self->load / self->cranes);
    if (orr_variable_get(env, orr_resource_queue(env, self->port.berths)) == 0)
        tell_neighbour(env, self, 2);
    orr_tally_record(env, self->port.time_in_harbour, orr_env_time(env) - self->arrived);
}
ORR_END

ORR_HANDLER(ship, ship_frame) {
    double cranes = orr_wait_value(env);
    orr_wait_set_remaining(env, orr_wait_remaining(env) * self->cranes / cranes);
    self->cranes = cranes;
}
ORR_END

ORR_PROCESS(harbour_master, harbour) {
    for (;;) {
        ORR_START(env, ship, &(ship_frame){.port = *self, .master = orr_env_process(env)});
        ORR_WAIT(-4.0 / 3 * log(gsl_rng_uniform_pos(self->gaps)));
    }
}
ORR_END

static harbour open_harbour(orr_env *env, gsl_rng *gaps, gsl_rng *loads) {
    harbour port = {gaps, loads, orr_resource_new(env, "berths", 2), orr_tally_new(env, "time_in_harbour")};
    ORR_START(env, harbour_master, &port);
    return port;
}

int main(void) {
    orr_stream streams[] = {orr_stream_keyed(1), orr_stream_keyed(2)};
    gsl_rng gaps = orr_stream_gsl(&streams[0]), loads = orr_stream_gsl(&streams[1]);
    g_autoptr(orr_env) env = orr_env_new();
    g_autoptr(GError) error = NULL;
    harbour port = open_harbour(env, &gaps, &loads);
    if (!orr_env_run(env, 80, &error)) {
        fprintf(stderr, "%s\n", error->message);
        return 1;
    }
    orr_figures stay = orr_variable_figures(env, port.time_in_harbour);
    orr_figures queue = orr_variable_figures(env, orr_resource_queue(env, port.berths));
    printf("%g ships stayed from %.2f to %.2f days; queue mean %.3f, max %g\n", stay.count, stay.min,
           stay.max, queue.mean, queue.max);
    return 0;
}

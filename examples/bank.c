/* The bank: customers queue for attendants. One day alone, then many days as nested environments. */
#include <gsl/gsl_randist.h>
#include <orrery/orrery.h>
#include <stdio.h>

typedef struct {
    gsl_rng *random; /* a model that is to be forked or saved would use orr_random_named() */
    int customers;
    double attendants;
    orr_resource desk;
} bank;

ORR_PROCESS(customer, bank) {
    ORR_REQUEST(self->desk);
    ORR_WAIT(gsl_ran_flat(self->random, 2, 10));
    orr_resource_release(env, self->desk);
}
ORR_END

ORR_PROCESS(door, bank) {
    while (self->customers--) {
        ORR_WAIT(-4 * log(gsl_rng_uniform_pos(self->random)));
        ORR_START(env, customer, self);
    }
}
ORR_END

static orr_resource open_bank(orr_env *env, bank day) {
    day.desk = orr_resource_new(env, "desk", day.attendants);
    ORR_START(env, door, &day);
    return day.desk;
}

typedef struct {
    bank day;
    int days;
    orr_variable peak_attendants, mean_queue;
} bank_study;

/* Each day is a whole simulation, made, run and read from inside this process. */
ORR_PROCESS(study, bank_study) {
    while (self->days--) {
        ORR_WITH_NEW_ENV {
            orr_env *day = orr_env_current();
            orr_resource desk = open_bank(day, self->day);
            if (!orr_env_run(day, INFINITY, NULL))
                orr_env_fail(env, ORR_ERROR_RUN, "%s", orr_env_failure(day)->message);
            orr_tally_record(env, self->peak_attendants,
                             orr_variable_figures(day, orr_resource_busy(day, desk)).max);
            orr_tally_record(env, self->mean_queue,
                             orr_variable_figures(day, orr_resource_queue(day, desk)).mean);
        }
        ORR_WAIT(1);
    }
}
ORR_END

static bank_study start_study(orr_env *env, bank day, int days) {
    bank_study plan = {day, days, orr_tally_new(env, "peak_attendants"), orr_tally_new(env, "mean_queue")};
    ORR_START(env, study, &plan);
    return plan;
}

static bool run_to_the_end(orr_env *env) {
    g_autoptr(GError) error = NULL;
    if (!orr_env_run(env, INFINITY, &error))
        fprintf(stderr, "%s\n", error->message);
    return !error;
}

int main(void) {
    orr_stream stream = orr_stream_keyed(1);
    gsl_rng random = orr_stream_gsl(&stream);
    g_autoptr(orr_env) day = orr_env_new();
    g_autoptr(orr_env) open_loop = orr_env_new();
    g_autoptr(orr_env) closed_loop = orr_env_new();
    orr_resource desk = open_bank(day, (bank){&random, 1000, 2});
    bank_study unlimited = start_study(open_loop, (bank){&random, 1000, INFINITY}, 1000);
    bank_study two = start_study(closed_loop, (bank){&random, 1000, 2}, 1000);
    if (!run_to_the_end(day) || !run_to_the_end(open_loop) || !run_to_the_end(closed_loop))
        return 1;
    orr_figures queue = orr_variable_figures(day, orr_resource_queue(day, desk));
    printf("one day, 2 attendants: queue mean %.3f, max %g; ends at %.1f\n", queue.mean, queue.max,
           orr_env_time(day));
    printf("1,000 days, no limit: %.2f attendants at the peak\n",
           orr_variable_figures(open_loop, unlimited.peak_attendants).mean);
    printf("1,000 days, 2 attendants: queue mean %.3f\n",
           orr_variable_figures(closed_loop, two.mean_queue).mean);
    return 0;
}

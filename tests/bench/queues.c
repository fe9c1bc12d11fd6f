/* The `mm1`, `mmc` and `hold` workloads, as C processes with the default statistics. */
#include "scenario_queues.h"
#include <orrery/orrery.h>

enum { SERVERS = 10, WAKE_UPS = 5000000 };

typedef struct {
    orr_random random;
    orr_store store;
    orr_resource servers;
    orr_variable sojourn;
    double left, arrived;
} queue_frame;

static inline double exponential(orr_env *env, orr_random random, double mean) {
    return orr_draw_exponential(orr_env_stream(env, random), mean);
}

ORR_PROCESS(producer, queue_frame) {
    while (self->left-- > 0) {
        ORR_WAIT(exponential(env, self->random, 1 / 0.9));
        self->arrived = orr_env_time(env);
        ORR_PUT(self->store, &self->arrived);
    }
}
ORR_END

ORR_PROCESS(server, queue_frame) {
    for (;;) {
        ORR_GET(self->store, &self->arrived);
        ORR_WAIT(exponential(env, self->random, 1));
        orr_tally_record(env, self->sojourn, orr_env_time(env) - self->arrived);
    }
}
ORR_END

ORR_PROCESS(customer, queue_frame) {
    self->arrived = orr_env_time(env);
    ORR_REQUEST(self->servers);
    ORR_WAIT(exponential(env, self->random, 1));
    orr_resource_release(env, self->servers);
    orr_tally_record(env, self->sojourn, orr_env_time(env) - self->arrived);
}
ORR_END

ORR_PROCESS(arrivals, queue_frame) {
    while (self->left-- > 0) {
        ORR_WAIT(exponential(env, self->random, 1 / 9.0));
        orr_process_start(env, &customer, self);
    }
}
ORR_END

ORR_PROCESS(holder, orr_random) {
    for (;;)
        ORR_WAIT(exponential(env, *self, 1));
}
ORR_END

static queue_frame new_queue(orr_env *env, const bench_request *request) {
    return (queue_frame){.random = orr_random_named(env, "times"),
                         .sojourn = orr_tally_new(env, "sojourn"),
                         .left = request->arguments[0]};
}

/* `spread` is about the standard deviation of the mean, times the square root of the customers. */
static bool time_queue(const bench_request *request, orr_env *env, orr_variable sojourn, double mean,
                       double spread, GError **error) {
    double start = bench_now(), customers = request->arguments[0];
    if (!orr_env_run(env, INFINITY, error))
        return false;
    double spent = bench_now() - start;
    orr_figures found = orr_variable_figures(env, sojourn);
    bench_report(request, spent / customers, "mean=%.3f", found.mean);
    return bench_check("customers", found.count, ceil(customers), 0, error) &&
           bench_check("mean", found.mean, mean, 5 * spread / sqrt(customers), error);
}

BENCH_WORKLOAD(mm1, "CUSTOMERS") {
    if (request->yaml)
        return bench_mm1_scenario(request, error);
    g_autoptr(orr_env) env = orr_env_new();
    queue_frame queue = new_queue(env, request);
    queue.store = orr_store_new(env, "line", INFINITY, ORR_FIFO, 1);
    orr_process_start(env, &producer, &queue);
    orr_process_start(env, &server, &queue);
    return time_queue(request, env, queue.sojourn, 10, 200, error);
}

BENCH_WORKLOAD(mmc, "CUSTOMERS") {
    if (request->yaml)
        return bench_mmc_scenario(request, error);
    g_autoptr(orr_env) env = orr_env_new();
    queue_frame queue = new_queue(env, request);
    queue.servers = orr_resource_new(env, "servers", SERVERS);
    orr_process_start(env, &arrivals, &queue);
    return time_queue(request, env, queue.sojourn, 1.669, 20, error);
}

BENCH_WORKLOAD(hold, "PROCESSES") {
    if (request->yaml)
        return bench_hold_scenario(request, error);
    double processes = ceil(request->arguments[0]), bytes = bench_peak_bytes();
    g_autoptr(orr_env) env = orr_env_new();
    orr_random random = orr_random_named(env, "times");
    for (size_t i = 0; i < (size_t)processes; i++)
        orr_process_start(env, &holder, &random);
    if (!orr_env_run(env, G_MINDOUBLE, error))
        return false;
    double start = bench_now();
    if (!orr_env_run(env, WAKE_UPS / processes, error))
        return false;
    double spent = bench_now() - start, wake_ups = (double)orr_env_work(env).events - processes;
    bench_report(request, spent / wake_ups, "wake_ups=%.0f bytes=%.0f", wake_ups,
                 (bench_peak_bytes() - bytes) / processes);
    return bench_check("wake-ups", wake_ups, WAKE_UPS, 5 * sqrt(WAKE_UPS), error);
}

/* Loads that make a careless future list or waiting line quadratic. Each prints nanoseconds per event or
 * process, which should barely grow with their number. */
#include "bench.h"
#include <orrery/orrery.h>

typedef struct {
    orr_variable count;
    orr_random random;
    orr_resource desk;
    int left;
} load;

static load new_load(orr_env *env) {
    return (load){orr_tally_new(env, "count"), orr_random_named(env, "times"),
                  orr_resource_new(env, "desk", 1)};
}

static double uniform(orr_env *env, const load *of) {
    return orr_stream_unit(orr_env_stream(env, of->random));
}

static bool finish(const bench_request *request, orr_env *env, load of, double start, double expected,
                   GError **error) {
    if (!orr_env_run(env, INFINITY, error))
        return false;
    double count = orr_variable_get(env, of.count);
    bench_report(request, (bench_now() - start) / expected, "count=%.0f", count);
    return bench_check("count", count, expected, 0, error);
}

ORR_EVENT(happen, load) {
    orr_tally_record(env, self->count, 1);
}

/* Each event is cancelled and scheduled again ten times before it happens. */
BENCH_WORKLOAD(cancel, "EVENTS") {
    size_t count = (size_t)request->arguments[0];
    g_autoptr(orr_env) env = orr_env_new();
    g_autofree orr_event *events = g_new0(orr_event, count);
    load of = new_load(env);
    double start = bench_now();
    for (size_t i = 0; i < 11 * count; i++) {
        orr_event_cancel(env, events[i % count]);
        events[i % count] = orr_event_after(env, &happen, &of, uniform(env, &of), 0);
    }
    return finish(request, env, of, start, (double)count, error);
}

/* Each of the first events adds another at the same instant, at a random priority. */
ORR_EVENT(beget, load) {
    orr_event_after(env, &happen, self, 0, (int)(uniform(env, self) * 100) - 50);
}

BENCH_WORKLOAD(instant, "EVENTS") {
    size_t count = (size_t)request->arguments[0];
    g_autoptr(orr_env) env = orr_env_new();
    load of = new_load(env);
    double start = bench_now();
    for (size_t i = 0; i < count; i++)
        orr_event_at(env, &beget, &of, 1, (int)(uniform(env, &of) * 100) - 50);
    return finish(request, env, of, start, (double)count, error);
}

ORR_PROCESS(erratic, load) {
    for (self->left = 20; self->left--;) {
        ORR_WAIT(orr_draw_loguniform(orr_env_stream(env, self->random), 1e-6, 1e6));
        orr_tally_record(env, self->count, 1);
    }
}
ORR_END

/* Delays over twelve orders of magnitude. */
BENCH_WORKLOAD(magnitudes, "PROCESSES") {
    size_t count = (size_t)request->arguments[0];
    g_autoptr(orr_env) env = orr_env_new();
    load of = new_load(env);
    double start = bench_now();
    for (size_t i = 0; i < count; i++)
        orr_process_start(env, &erratic, &of);
    return finish(request, env, of, start, 20 * (double)count, error);
}

ORR_PROCESS(impatient, load) {
    ORR_REQUEST_WITH(self->desk, 1, .priority = uniform(env, self), .timeout = 1000 * uniform(env, self));
    if (orr_wait_reason(env) == ORR_GRANTED)
        ORR_WAIT(1);
    orr_tally_record(env, self->count, 1);
}
ORR_END

/* One queue at random priorities, from which nearly all give up. */
BENCH_WORKLOAD(renege, "CUSTOMERS") {
    size_t count = (size_t)request->arguments[0];
    g_autoptr(orr_env) env = orr_env_new();
    load of = new_load(env);
    double start = bench_now();
    for (size_t i = 0; i < count; i++)
        orr_process_start(env, &impatient, &of);
    return finish(request, env, of, start, (double)count, error);
}

/* Short runs. A small scenario may rightly ask for years of work, so the main loop's calls burn fuel, and a
 * run that has none left fails. */
#include "environments/runtime/loop/loop.h"
#include "environments/runtime/team.h"
#include "events/access.h"
#include "fuzz.h"

enum { FUEL = 300, MOST_TICKS = 200, MOST_RUNS = 8, EVENTS_PER_FUEL = 16 };

static int64_t fuel; /* only one thread runs at a time */

void fuzz_refuel(void) {
    fuel = FUEL;
}

static void burn(orr_timeline *timeline, uint64_t amount) {
    if ((fuel -= (int64_t)MIN(amount, FUEL)) <= 0)
        orr_timeline_fail(timeline, ORR_ERROR_RUN, ORR_NOWHERE, "out of fuel");
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker chooses these names
__typeof__(orr_timeline_run) __real_orr_timeline_run, __wrap_orr_timeline_run;
__typeof__(orr_timeline_run_due) __real_orr_timeline_run_due, __wrap_orr_timeline_run_due;
__typeof__(orr_team_advance) __real_orr_team_advance, __wrap_orr_team_advance;

/* One instant at a time. */
void __wrap_orr_timeline_run(orr_timeline *timeline, double horizon) {
    __real_orr_timeline_run(timeline, fmin(horizon, nextafter(orr_timeline_next(timeline), INFINITY)));
}

bool __wrap_orr_timeline_run_due(orr_timeline *timeline, bool only_one) {
    bool ran = __real_orr_timeline_run_due(timeline, only_one);
    burn(timeline, 1 + orr_timeline_count_turns(timeline, 0) / EVENTS_PER_FUEL);
    return ran;
}

void __wrap_orr_team_advance(orr_team *team, double until) {
    double last = team->engine ? ((double)orr_engine_tick(team->engine) + MOST_TICKS) * team->model->facts.dt
                               : INFINITY;
    __real_orr_team_advance(team, fmin(until, last));
    for (orr_run *run = team->runs; run < team->runs + team->count; run++)
        if (orr_run_is_live(run))
            burn(&run->timeline, last < until ? FUEL : 1);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void read_quantity(const orr_quantity *quantity, void *env) {
    orr_figures figures;
    orr_env_figures(env, quantity->name, &figures);
}

void fuzz_finish_env(orr_env *env) {
    GError *error = NULL;
    g_autoptr(orr_env) fork = orr_env_fork(env, NULL);
    fuzz_refuel();
    fuzz_outcome(orr_env_run(fork, INFINITY, &error), &error);
    orr_model_each_quantity(orr_run_of(env)->model, read_quantity, fork);
    g_free(orr_env_take_rows(fork, &(size_t){0}));
}

const orr_experiment_options fuzz_experiment_options = {
    .threads = 1, .lanes = 2, .alone = true, .spool = "."};

static bool take_rows(G_GNUC_UNUSED void *data, const orr_rows *rows, G_GNUC_UNUSED const char *text,
                      G_GNUC_UNUSED size_t length, G_GNUC_UNUSED GError **error) {
    g_free(g_memdup2(rows->values, rows->count * rows->width * sizeof(double)));
    return true;
}

static void read_results(const orr_experiment *experiment, size_t point) {
    orr_experiment_first(experiment, point);
    for (size_t result = 0; result < orr_experiment_facts_of(experiment)->result_count; result++) {
        orr_experiment_across(experiment, point, result, ORR_MEAN);
        orr_experiment_difference(experiment, point, ORR_PREVIOUS_POINT, result, ORR_MAX);
        orr_experiment_batches(experiment, point, result);
        orr_details details = orr_experiment_details(experiment, point, result);
        g_free(g_memdup2(details.quantiles, details.quantile_count * sizeof(double)));
        g_free(g_memdup2(details.history, details.history_count * 2 * sizeof(double)));
    }
}

bool fuzz_run_experiment(orr_experiment *experiment, double until) {
    const orr_experiment_facts *facts = orr_experiment_facts_of(experiment);
    if (facts->most_runs * facts->point_count > MOST_RUNS)
        return false;
    GError *error = NULL;
    fuzz_refuel();
    orr_experiment_status status =
        orr_experiment_run(experiment, until, &(orr_sink){.rows = take_rows}, &error);
    if (fuzz_outcome(status, &error))
        for (size_t point = 0; point < facts->point_count; point++)
            read_results(experiment, point);
    return status == ORR_EXPERIMENT_PAUSED;
}

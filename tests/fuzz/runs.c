/* Short runs. A small scenario may rightly ask for years of work, so the main loop's calls burn fuel, and a
 * run that has none left fails. */
#include "environments/runtime/loop/loop.h"
#include "environments/runtime/team.h"
#include "events/access.h"
#include "fuzz.h"

enum { FUEL = 300, MOST_TICKS = 200, MOST_RUNS = 8, EVENTS_PER_FUEL = 16, MOST_LINEARIZED = 60 };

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

static void read_verdict(orr_verdict verdict) {
    g_assert_true(verdict.failed <= verdict.runs);
    g_free(orr_verdict_evidence(&verdict));
}

/* A field with labels holds the position of one, or NaN. */
static void read_record(const orr_record_table *table, const double *row) {
    for (size_t i = 0; i < table->field_count; i++) {
        double value = row[1 + i], labels = (double)table->fields[i].label_count;
        g_assert_true(!labels || isnan(value) || (value >= 0 && value < labels && value == floor(value)));
    }
}

static void take_record(void *model, size_t table, const double *row) {
    read_record(orr_model_records(model, &(size_t){0}) + table, row);
}

static void append_bits(GString *text, double value) {
    g_string_append_printf(text, " %a", isnan(value) ? NAN : value + 0);
}

char *fuzz_results_at(orr_env *env, double until) {
    GError *error = NULL;
    fuzz_refuel();
    if (!fuzz_outcome(orr_env_run(env, until, &error), &error))
        return NULL;
    const orr_model_facts *facts = orr_model_facts_of(orr_env_model(env));
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < facts->result_count; i++) {
        orr_figures figures = {0};
        orr_env_figures(env, facts->results[i], &figures);
        g_string_append(text, facts->results[i]);
        for (orr_statistic each = 0; each < ORR_STATISTICS; each++)
            append_bits(text, orr_figures_get(&figures, each));
        g_string_append_c(text, '\n');
    }
    for (size_t i = 0; i < orr_model_check_count(orr_env_model(env)); i++)
        append_bits(text, orr_env_verdict(env, i).value);
    return g_string_free(text, false);
}

static void note_name(const orr_quantity *quantity, void *names) {
    if (!g_str_equal(quantity->kind, "parameter"))
        g_ptr_array_add(names, g_strdup(quantity->name));
}

void fuzz_linearize(orr_env *env, unsigned choice) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    orr_model_each_quantity(orr_env_model(env), note_name, names);
    if (!names->len || names->len > MOST_LINEARIZED)
        return;
    const char *inputs[] = {choice % 4 ? names->pdata[choice / 4 % names->len] : NULL, NULL},
               *outputs[] = {choice % 3 ? names->pdata[choice / 3 % names->len] : NULL, NULL};
    GError *error = NULL;
    g_autoptr(orr_linear_model) linear = orr_env_linearize(env, inputs, outputs, &error);
    if (!fuzz_outcome(linear, &error))
        return;
    g_assert_true(g_strv_length(linear->states) == linear->state_count);
    for (size_t i = 0; i < linear->state_count * linear->state_count; i++)
        g_assert_true(isfinite(linear->a[i]));
}

void fuzz_finish_env(orr_env *env) {
    GError *error = NULL;
    orr_model *model = orr_env_model(env);
    g_autoptr(orr_activities) activities = orr_activities_new(model, orr_env_time(env));
    g_autoptr(orr_env) fork = orr_env_fork(env, NULL);
    orr_env_set_tracer(fork, orr_activities_add, activities);
    orr_env_set_record_receiver(fork, take_record, model);
    fuzz_refuel();
    fuzz_outcome(orr_env_run(fork, INFINITY, &error), &error);
    orr_activities_end(activities, orr_env_time(fork), NULL, NULL);
    orr_model_each_quantity(model, read_quantity, fork);
    for (size_t i = 0; i < orr_model_check_count(model); i++)
        read_verdict(orr_env_verdict(fork, i));
    g_free(orr_env_take_rows(fork, &(size_t){0}));
}

const orr_experiment_options fuzz_experiment_options = {
    .threads = 1, .lanes = 2, .alone = true, .spool = "."};

static bool take_rows(G_GNUC_UNUSED void *data, const orr_rows *rows, G_GNUC_UNUSED const char *text,
                      G_GNUC_UNUSED size_t length, G_GNUC_UNUSED GError **error) {
    g_free(g_memdup2(rows->values, rows->count * rows->width * sizeof(double)));
    return true;
}

static bool take_records(void *facts, size_t table, const orr_rows *rows, G_GNUC_UNUSED const char *text,
                         G_GNUC_UNUSED size_t length, G_GNUC_UNUSED GError **error) {
    for (size_t i = 0; i < rows->count; i++)
        read_record(((const orr_experiment_facts *)facts)->records + table, rows->values + i * rows->width);
    return true;
}

static void read_results(const orr_experiment *experiment, size_t point) {
    orr_experiment_first(experiment, point);
    for (size_t check = 0; check < orr_experiment_check_count(experiment, point); check++)
        read_verdict(orr_experiment_verdict(experiment, point, check));
    for (size_t result = 0; result < orr_experiment_facts_of(experiment)->result_count; result++) {
        orr_experiment_across(experiment, point, result, ORR_MEAN);
        orr_experiment_difference(experiment, point, ORR_PREVIOUS_POINT, result, ORR_MAX);
        orr_experiment_ci95(experiment, point, ORR_NO_BASELINE, result, ORR_MEAN);
        orr_experiment_batches_ci95(experiment, point, result);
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
    orr_sink sink = {(void *)facts, take_rows, .records = take_records};
    orr_experiment_status status = orr_experiment_run(experiment, until, &sink, &error);
    if (fuzz_outcome(status, &error))
        for (size_t point = 0; point < facts->point_count; point++)
            read_results(experiment, point);
    return status == ORR_EXPERIMENT_PAUSED;
}

/* Whole trees: the reheat example, its forks and snapshots, and children that have nothing to do. */
#include "bench.h"

#include <glib/gstdio.h>
#include <orrery/orrery.h>

static const double day = 86400;

static orr_model *read_reheat(GError **error) {
    return orr_model_read(SOURCE_ROOT "/examples/reheat.yaml", error);
}

static orr_env *reheat_after_a_day(GError **error) {
    g_autoptr(orr_model) model = read_reheat(error);
    g_autoptr(orr_env) env = model ? orr_env_start(model, NULL, error) : NULL;
    return env && orr_env_run(env, day, error) ? g_steal_pointer(&env) : NULL;
}

static bool ends_alike(orr_env *original, orr_env *copy, GError **error) {
    return copy && orr_env_run(original, INFINITY, error) && orr_env_run(copy, INFINITY, error) &&
           bench_check("the copy's temperature", orr_env_read(copy, "furnace.temperature"),
                       orr_env_read(original, "furnace.temperature"), 0, error);
}

BENCH_WORKLOAD(fork, "FORKS") {
    g_autoptr(orr_env) env = reheat_after_a_day(error);
    if (!env)
        return false;
    double start = bench_now();
    for (size_t i = 0; i < (size_t)request->arguments[0]; i++)
        orr_env_free(orr_env_fork(env, NULL));
    bench_report(request, (bench_now() - start) / request->arguments[0], "ingots=%g",
                 orr_env_read(env, "furnace.pit.busy"));
    g_autoptr(orr_env) copy = orr_env_fork(env, NULL);
    return ends_alike(env, copy, error);
}

/* Per save and restore, through a file. */
BENCH_WORKLOAD(snapshot, "SNAPSHOTS") {
    g_autoptr(orr_env) env = reheat_after_a_day(error);
    g_autofree char *path = NULL;
    int file = env ? g_file_open_tmp(NULL, &path, error) : -1;
    if (file < 0 || !g_close(file, error))
        return false;
    g_autoptr(orr_env) copy = orr_env_fork(env, NULL);
    double start = bench_now();
    for (size_t i = 0; copy && i < (size_t)request->arguments[0]; i++) {
        g_autoptr(orr_env) previous = copy;
        copy = orr_env_save(previous, path, error) ? orr_env_restore(path, NULL, error) : NULL;
    }
    GStatBuf status = {0};
    g_stat(path, &status);
    g_remove(path);
    bench_report(request, (bench_now() - start) / request->arguments[0], "file_bytes=%ld",
                 (long)status.st_size);
    return ends_alike(env, copy, error);
}

/* Per event of one busy process, beside children that each wait for something that never comes. */
BENCH_WORKLOAD(idle, "CHILDREN") {
    enum { EVENTS = 5000000 };
    g_autofree char *text =
        g_strdup_printf("duration: %d\n"
                        "processes: {busy: {start: 0, steps: [loop: [wait: 1, tally: {ticks: 1}]]}}\n"
                        "environments:\n"
                        "  cell:\n"
                        "    count: %.0f\n"
                        "    variables: {alarm: 0}\n"
                        "    processes: {guard: {start: 0, steps: [until: alarm > 0]}}\n",
                        EVENTS, request->arguments[0]);
    double start = bench_now();
    g_autoptr(orr_model) model = orr_model_parse(text, error);
    g_autoptr(orr_env) env = model ? orr_env_start(model, NULL, error) : NULL;
    if (!env || !orr_env_run(env, 1, error))
        return false;
    double ready = bench_now();
    if (!orr_env_run(env, INFINITY, error))
        return false;
    bench_report(request, (bench_now() - ready) / EVENTS, "load_us_per_child=%.1f",
                 (ready - start) / 1e3 / request->arguments[0]);
    return bench_check("ticks", orr_env_read(env, "ticks.count"), EVENTS - 1, 0, error);
}

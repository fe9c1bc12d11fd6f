/* A plant file of the kind that process engineers bring: `library` steps it, and resumes it for an hour. */
#include "bench.h"

#include <glib/gstdio.h>
#include <orrery/orrery.h>

enum { HOUR = 3600, DAY = 86400, STEP = 5 };

static const char plant[] =
    "duration: 3650d\n"
    "dt: 5s\n"
    "library: process@1\n"
    "units:\n"
    "  - {id: FIC-101, template: flow_loop, mode: CAS, span: [0, 25], K: 0.25, Kp: 0.5, Ti: 10s}\n"
    "  - {id: TIC-201, template: reactor, tuning: simc, K: 1}\n"
    "  - {id: LIC-301, template: level_loop, Kv: 0.25, period: 10s}\n"
    "exogenous:\n"
    "  - {target: rate, source: {kind: constant, value: 10}}\n"
    "  - {target: FIC-101.rsp, from: rate}\n"
    "  - {target: FIC-101.pressure, source: {kind: ou, std: 0.3, tau: 20min}}\n"
    "  - {target: TIC-201.flow, from: FIC-101.cv}\n"
    "  - {target: LIC-301.inflow, from: FIC-101.cv}\n"
    "  - {target: TIC-201.feed_temp, source: {kind: ou, mean: 25, std: 3, tau: 6h}}\n"
    "custom:\n"
    "  - {id: kelvin, op: bias, offset: 273.15, inputs: {u: TIC-201.cv}}\n"
    "  - {id: impurity, op: log_linear, weights: [-3000, -0.5], transforms: [inv, log], bias: 9,\n"
    "     inputs: {in0: kelvin, in1: FIC-101.cv}}\n"
    "  - {id: settled, op: first_order, tau: 20min, inputs: {u: impurity}}\n"
    "  - {id: piped, op: delay, theta: 5min, inputs: {u: settled}}\n"
    "  - {id: duty, op: product, gain: 0.04, inputs: {in0: TV-201, in1: kelvin}}\n"
    "  - {id: steam, op: fopdt, K: 0.5, tau: 1min, theta: 12s, inputs: {u: duty}}\n"
    "  - {id: blend, op: weighted_mean, n: 2,\n"
    "     inputs: {x0: TIC-201.q_product, w0: LIC-301.outflow, x1: piped, w1: rate}}\n"
    "  - {id: margin, op: sum, weights: [40, -0.1], inputs: {in0: blend, in1: steam}}\n"
    "  - {id: limited, op: clip, lo: 0, hi: 100, inputs: {u: margin}}\n"
    "  - {id: reported, op: sample_hold, period: 1h, inputs: {u: limited}}\n"
    "regimes:\n"
    "  light: {rate: 12, TIC-201.sp: 75}\n"
    "  heavy: {rate: 8, TIC-201.sp: 85}\n"
    "plan:\n"
    "  production: {cycle: [light, heavy], campaign: 5d, over: 2h}\n"
    "  maintenance:\n"
    "    - {task: clean, target: TIC-201, every: 60d, jitter: 5d}\n"
    "    - {task: calibrate, target: [FT-101, AT-201], every: 90d}\n"
    "    - {task: replace_catalyst, target: TIC-201, every: 365d}\n"
    "    - {task: stop, target: FIC-101, every: 365d, duration: 1d}\n"
    "degradation:\n"
    "  - {target: TIC-201, kind: fouling, rate: 0.002}\n"
    "  - {target: TIC-201, kind: catalyst_decay, rate: 0.001}\n"
    "faults: [{target: FIC-101, every: 120d, kinds: {sensor_bias: 1, sensor_drift: 1}}]\n";

/* As the plain description has them: every block of every loop and sensor, with the schedules of ports. */
static size_t count_operators(const orr_spec *environment) {
    size_t count = orr_spec_length(orr_spec_get(environment, "operators"));
    ORR_SPEC_EACH(child, orr_spec_get(environment, "environments"))
        count += count_operators(child);
    return count;
}

/* What a service that advances the plant does each hour: restore, run, save. */
static bool time_an_hour(const orr_env *env, double *ms, GError **error) {
    g_autofree char *folder = g_dir_make_tmp("orrery-bench-XXXXXX", error);
    if (!folder)
        return false;
    g_autofree char *path = g_build_filename(folder, "snapshot", NULL);
    bool saved = orr_env_save(env, path, error);
    double started = bench_now();
    g_autoptr(orr_env) next = saved ? orr_env_restore(path, NULL, error) : NULL;
    bool done =
        next && orr_env_run(next, orr_env_time(next) + HOUR, error) && orr_env_save(next, path, error);
    *ms = (bench_now() - started) / 1e6;
    g_remove(path);
    g_rmdir(folder);
    return done;
}

static bool run_plant(const bench_request *request, const char *output, GError **error) {
    g_autofree char *text = g_strconcat(plant, output, NULL);
    g_autoptr(orr_spec) raw = orr_scenario_parse(text, "library", error);
    g_autoptr(orr_spec) plain = raw ? orr_scenario_expand(raw, error) : NULL;
    g_autoptr(orr_model) model = raw ? orr_model_new(raw, error) : NULL;
    orr_env_options options = {.kernel = request->interpreted ? ORR_KERNEL_INTERPRETED : ORR_KERNEL_COMPILED};
    g_autoptr(orr_env) env = model ? orr_env_start(model, &options, error) : NULL;
    if (!env || !orr_env_run(env, STEP, error)) /* the first step waits for the kernel */
        return false;
    double started = bench_now(), before = bench_peak_bytes(), resume_ms = 0;
    if (!orr_env_run(env, request->arguments[0] * DAY, error))
        return false;
    double step_ns = (bench_now() - started) / (orr_env_time(env) / STEP),
           grown = bench_peak_bytes() - before;
    orr_figures level;
    if (!orr_env_figures(env, "LIC-301.cv", &level) || !time_an_hour(env, &resume_ms, error))
        return false;
    size_t operators = count_operators(plain);
    bench_report(request, step_ns / (double)operators,
                 "operators=%zu step_ns=%.1f grown_kb=%.0f resume_ms=%.1f level=%.2f", operators, step_ns,
                 grown / 1024, resume_ms, level.mean);
    return bench_check("the mean level", level.mean, 50, 0.5, error);
}

/* Like `loops`, this records next to nothing. */
BENCH_WORKLOAD(library, "DAYS") {
    return run_plant(request, "output: {every: 1h, signals: [LIC-301.cv]}", error);
}

BENCH_WORKLOAD(library_recorded, "DAYS") {
    return run_plant(request, "output: {every: 1h}", error);
}

/* Scenario files, timed as they are written. Loading and compiling are reported apart: a first run waits for
 * the kernels, and the timed ones have the default settings, by which they take a kernel where that repays.
 */
#include "bench.h"

#include <math.h>
#include <orrery/experiment.h>
#include <orrery/scenario.h>
#include <time.h>

enum { MOST_SETTINGS = 2 };
static const double enough_ns = 0.4e9; /* of repeats, of which the quickest counts */

typedef struct {
    const char *name, *file;
    const char *settings[MOST_SETTINGS];
    bool per_tick;      /* of a run; or else the time is per run */
    const char *result; /* that is checked, by its mean over the runs; or NULL */
    orr_statistic statistic;
    double expected, tolerance;
    bool settles; /* a model remembers its steady start, so each repeat needs a new one */
} workload;

#define FILE_OF(name) "tests/bench/workloads/" name ".yaml"

static const workload workloads[] = {
    {"reactor", FILE_OF("reactor"), {0}, true, "temp", ORR_MEAN, 328.615, 0.01},
    {"reheat", "examples/reheat.yaml", {0}, true, "furnace.heating", ORR_MEAN, 6.88, 0.1},
    {"ensemble", FILE_OF("ensemble"), {0}, false, "z", ORR_FINAL, 22.35, 0.4},
    {"ensemble_bare",
     FILE_OF("ensemble"),
     {"output.signals=[]", "results={height: z}"},
     false,
     "height",
     ORR_FINAL,
     22.35,
     0.4},
    {"tanks", FILE_OF("tanks"), {0}, true, "lower", ORR_MEAN, 1.5, 0.02},
    {"fermenters", FILE_OF("fermenters"), {0}, false, "hours", ORR_COUNT, 238, 50},
    {"clinic", "examples/clinic.yaml", {0}, false, "minutes_waited[routine]", ORR_MEAN, 10.3, 1},
    {"job_shop", "examples/job_shop.yaml", {0}, false, "late", ORR_MEAN, 0.165, 0.015},
    {"stock_policy", "examples/stock_policy.yaml", {0}, false, "daily_cost", ORR_FINAL, 18.9, 0.15},
    {"crane", FILE_OF("crane"), {0}, true, "angle", ORR_MEAN, 0, 0.001},
    {"column", FILE_OF("column"), {0}, false, "C.xB", ORR_MAX, 0.013929, 1e-6, true},
    {"column_drawn",
     FILE_OF("column"),
     {"volatility=uniform(1.48, 1.52)"},
     false,
     "C.xB",
     ORR_MAX,
     0.01393,
     1e-4},
    {"sludge", FILE_OF("sludge"), {0}, false, "R5.C[SNH]", ORR_FINAL, 1.2413, 1e-4},
    {"sludge_drawn",
     FILE_OF("sludge"),
     {"swing=uniform(0.25, 0.35)"},
     false,
     "R5.C[SNH]",
     ORR_FINAL,
     1.2413,
     0.03},
    {"tall_column", FILE_OF("tall_column"), {0}, false, "C.xD", ORR_FINAL, 0.9891117, 1e-6, true},
    {"sludge_steady", FILE_OF("sludge_steady"), {0}, false, "R5.C[SNH]", ORR_FINAL, 1.7333315, 1e-6, true},
    {"drawn_start", FILE_OF("drawn_start"), {0}, false, "wall", ORR_FINAL, 60, 1e-8, true},
    {"bubble_column", FILE_OF("bubble_column"), {0}, false, "top", ORR_FINAL, 0.6544118, 1e-6},
    {"slab_50", FILE_OF("slab"), {0}, false, "centre", ORR_FINAL, 895.16, 0.01, true},
    {"slab_100", FILE_OF("slab"), {"N=100"}, false, "centre", ORR_FINAL, 900.08, 0.01, true},
};

static orr_model *load(const workload *self, GError **error) {
    g_autofree char *path = g_build_filename(SOURCE_ROOT, self->file, NULL);
    g_autoptr(orr_spec) scenario = orr_scenario_read(path, error);
    for (size_t i = 0; scenario && i < MOST_SETTINGS && self->settings[i]; i++)
        if (!orr_scenario_set(scenario, self->settings[i], error))
            return NULL;
    return scenario ? orr_model_new(scenario, error) : NULL;
}

/* The peers are timed on this clock too. */
static double processor_ns(void) {
    return (double)clock() * (1e9 / CLOCKS_PER_SEC);
}

/* Gives the time, or NaN. */
static double run_once(const workload *self, orr_model *model, const bench_request *request,
                       orr_kernel kernel, double *value, GError **error) {
    orr_experiment_options options = {.runs = (uint64_t)request->arguments[0],
                                      .threads = 1,
                                      .kernel = request->interpreted ? ORR_KERNEL_INTERPRETED : kernel};
    g_autoptr(orr_experiment) experiment = orr_experiment_new(model, &options, error);
    double start = processor_ns();
    if (!experiment || !orr_experiment_run(experiment, INFINITY, NULL, error))
        return NAN;
    double ns = processor_ns() - start;
    if (self->result)
        *value = orr_experiment_across(experiment, 0, orr_experiment_find(experiment, self->result),
                                       self->statistic)
                     .mean;
    bool right = bench_check("the runs", (double)orr_experiment_summary(experiment)->counted,
                             (double)options.runs, 0, error) &&
                 (!self->result || bench_check(self->result, *value, self->expected, self->tolerance, error));
    return right ? ns : NAN;
}

static bool time_workload(const bench_request *request, GError **error) {
    const workload *self = workloads;
    while (!g_str_equal(self->name, request->name))
        self++;
    double start = bench_now(), value = NAN, least = INFINITY, spent = 0;
    g_autoptr(orr_model) model = load(self, error);
    double loading = bench_now() - start,
           first = model ? run_once(self, model, request, ORR_KERNEL_COMPILED, &value, error) : NAN;
    double warming = bench_now() - start - loading;
    while (!isnan(first) && spent < enough_ns) {
        g_autoptr(orr_model) fresh = self->settles ? load(self, error) : NULL;
        double ns = self->settles && !fresh
                        ? NAN
                        : run_once(self, fresh ?: model, request, ORR_KERNEL_AUTO, &value, error);
        least = fmin(least, ns);
        spent += ns;
    }
    if (isnan(first + spent))
        return false;
    const orr_model_facts *facts = orr_model_facts_of(model);
    double units = request->arguments[0] * (self->per_tick ? facts->duration / facts->dt : 1);
    bench_report(request, least / units, "value=%.9g expected=%.9g tolerance=%g load_s=%.3f compile_s=%.3f",
                 value, self->expected, self->tolerance, loading / 1e9, fmax(warming - least, 0) / 1e9);
    return true;
}

__attribute__((constructor)) static void register_workloads(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(workloads); i++)
        bench_register(workloads[i].name, "RUNS", time_workload);
}

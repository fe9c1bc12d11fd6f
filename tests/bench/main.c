#include "bench.h"

#include <math.h>
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

enum { MAX_WORKLOADS = 128, EXIT_USAGE = 2 };

typedef struct {
    const char *name, *usage;
    bench_function *run;
} workload;

static workload workloads[MAX_WORKLOADS];
static size_t workload_count;

void bench_register(const char *name, const char *usage, bench_function *run) {
    g_assert(workload_count < MAX_WORKLOADS);
    workloads[workload_count++] = (workload){name, usage, run};
}

double bench_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

double bench_peak_bytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return 1024.0 * (double)usage.ru_maxrss;
}

void bench_report(const bench_request *request, double ns, const char *format, ...) {
    printf("%s %s", request->name, request->yaml ? "yaml" : "c");
    for (size_t i = 0; i < BENCH_MAX_ARGUMENTS && request->arguments[i] > 0; i++)
        printf(" %.15g", request->arguments[i]);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *more = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    printf(" ns=%.2f %s\n", ns, more);
}

bool bench_check(const char *name, double value, double expected, double tolerance, GError **error) {
    return fabs(value - expected) <= tolerance ||
           orr_error_add(error, ORR_ERROR_RUN, ORR_NOWHERE, "%s is %g, not %g within %g", name, value,
                         expected, tolerance);
}

static const workload *read_request(char **words, bench_request *request) {
    size_t count = 0;
    request->name = *words;
    while (*words && *++words) {
        if (g_str_equal(*words, "--yaml"))
            request->yaml = true;
        else if (g_str_equal(*words, "--interpreted"))
            request->interpreted = true;
        else if (count < BENCH_MAX_ARGUMENTS && g_ascii_strtod(*words, NULL) > 0)
            request->arguments[count++] = g_ascii_strtod(*words, NULL);
        else
            return NULL;
    }
    for (size_t i = 0; i < workload_count; i++) {
        g_auto(GStrv) wanted = g_strsplit(workloads[i].usage, " ", -1);
        if (g_strcmp0(request->name, workloads[i].name) == 0 && count == g_strv_length(wanted))
            return &workloads[i];
    }
    return NULL;
}

int main(G_GNUC_UNUSED int argc, char **argv) {
    bench_request request = {0};
    const workload *chosen = read_request(argv + 1, &request);
    if (!chosen) {
        g_printerr("usage: orrery-bench WORKLOAD ARGUMENTS [--yaml] [--interpreted]\n");
        for (size_t i = 0; i < workload_count; i++)
            g_printerr("  %s %s\n", workloads[i].name, workloads[i].usage);
        return EXIT_USAGE;
    }
    g_autoptr(GError) error = NULL;
    if (chosen->run(&request, &error))
        return EXIT_SUCCESS;
    g_printerr("%s\n", error ? error->message : "the workload failed");
    return EXIT_FAILURE;
}

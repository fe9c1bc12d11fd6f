/* The harness of orrery-bench. A workload is one BENCH_WORKLOAD in any file of this folder; it uses
 * only the public API, runs on one thread, and ends with bench_report(). */
#pragma once

#include <orrery/base.h>

enum { BENCH_MAX_ARGUMENTS = 4 };

typedef struct {
    const char *name;
    double arguments[BENCH_MAX_ARGUMENTS]; /* positive numbers, one for each word of the usage */
    bool yaml;                             /* --yaml: build the model from scenario text, not from C */
    bool interpreted;                      /* --interpreted: do not use the compiled kernel */
} bench_request;

/* Returns false with `error` set when the model fails or its result is wrong. */
typedef bool bench_function(const bench_request *request, GError **error);

/* Defines a workload: BENCH_WORKLOAD(mm1, "CUSTOMERS") { ... request->arguments[0] ... error ... } */
#define BENCH_WORKLOAD(name, usage)                                                                          \
    static bench_function bench_##name;                                                                      \
    __attribute__((constructor)) static void register_##name(void) {                                         \
        bench_register(#name, usage, bench_##name);                                                          \
    }                                                                                                        \
    static bool bench_##name(const bench_request *request, GError **error)

void bench_register(const char *name, const char *usage, bench_function *run);

/* Nanoseconds on a steady clock. */
double bench_now(void);

/* The most memory that the program has held so far, in bytes. */
double bench_peak_bytes(void);

/* Prints "WORKLOAD c|yaml ARGUMENTS ns=NS", then `format`: more `key=value` pairs, which include
 * the checked value. The table reads `ns` and, where there is one, `bytes` (per process). */
void bench_report(const bench_request *request, double ns, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Sets `error` unless `value` is within `tolerance` of `expected`. */
bool bench_check(const char *name, double value, double expected, double tolerance, GError **error);

/* The files of --out. Each format is one writer, which turns what the experiment gives into bytes. */
#pragma once

#include "../common/options.h"
#include "../common/results.h"

enum {
    CLI_MAX_HOLDINGS = 200000, /* the grants and releases that are logged without --trace */
    CLI_MAX_BAND_RUNS = 256,   /* the runs whose rows the report reads */
};

/* What every writer may read. */
typedef struct {
    const cli_options *options;
    const orr_experiment *experiment;
    const orr_experiment_facts *facts;
    GDateTime *start;    /* the date of time 0, or NULL */
    const char *scratch; /* the path of a working file, on the root rank */
} cli_context;

/* All but `file` is optional. What a function appends to `out` goes to the end of the file. `self` is what
 * `create` returned, or else the context. */
typedef struct {
    const char *file;
    const char *series; /* it is used only when --series has this value */
    void *(*create)(const cli_context *context);
    void (*free)(void *self);

    /* `body_bytes` have been written after it. With `header_changes` it is written again, at the same length,
     * before each checkpoint. */
    bool (*header)(void *self, uint64_t body_bytes, GString *out, GError **error);
    bool header_changes;

    /* These run on any thread of any rank. At most one writer in use has each. */
    void (*format_rows)(void *self, const orr_rows *rows, GString *out);
    void (*format_run)(void *self, const orr_run_record *record, GString *out);

    /* The rest run on the main thread of the root rank. */
    void (*add_rows)(void *self, const orr_rows *rows, GString *out);
    void (*add_run)(void *self, const orr_run_record *record);
    /* What it appends for a paused run that is saved is dropped when that goes on. */
    void (*end_run)(void *self, const orr_run_record *record, GString *out);
    void (*add_trace)(void *self, size_t point, uint64_t run, const orr_trace *trace, GString *out);
    void (*finish)(void *self, const cli_results *results, GString *out);

    /* `save` gives what a snapshot must keep, as a floating value. `restore` is false if that is malformed.
     */
    GVariant *(*save)(void *self);
    bool (*restore)(void *self, GVariant *saved);
} cli_writer;

extern const cli_writer cli_series_csv_writer, cli_series_hdf5_writer, cli_runs_writer, cli_events_writer,
    cli_timeline_writer, cli_truth_writer, cli_summary_writer;

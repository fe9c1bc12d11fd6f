/* The command line. */
#pragma once

#include <orrery/env.h>

typedef enum { ORR_DO_RUN, ORR_DO_RESUME, ORR_DO_CHECK, ORR_DO_DESCRIBE, ORR_DO_PRINT } orr_command;
typedef enum { ORR_SERIES_CSV, ORR_SERIES_HDF5, ORR_SERIES_NONE } orr_series_format;
extern const char *const orr_series_formats[]; /* their names */

typedef struct {
    bool given;
    uint64_t value;
} orr_whole_option;

typedef struct {
    orr_command command;
    char *subject; /* the file, the name to describe (or NULL), or the text to print */
    char *out, *snapshot;
    char **assignments;
    gboolean json, force, trace, schema, alone;
    orr_whole_option seed, runs, run, threads;
    double until, checkpoint_every; /* infinite unless given */
    orr_kernel kernel;
    orr_series_format series;
} orr_options;

/* Fails on bad usage. Clear `options` either way. */
bool orr_options_parse(orr_options *options, char **argv, GError **error);
/* Whether this process reports and writes. Only a command that shares its runs asks MPI, and so starts it:
 * a launcher lets that happen once on each rank. */
bool orr_options_lead(const orr_options *options);
void orr_options_clear(orr_options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(orr_options, orr_options_clear)

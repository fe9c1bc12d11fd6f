/* The command line. */
#pragma once

#include <orrery/env.h>

typedef enum {
    CLI_DO_RUN,
    CLI_DO_RESUME,
    CLI_DO_LINEARIZE,
    CLI_DO_PLAN,
    CLI_DO_CHECK,
    CLI_DO_DESCRIBE,
    CLI_DO_PRINT
} cli_command;
typedef enum { CLI_SERIES_CSV, CLI_SERIES_HDF5, CLI_SERIES_NONE } cli_series_format;
extern const char *const cli_series_formats[]; /* their names, as --series spells them */

typedef struct {
    bool given;
    uint64_t value;
} cli_integer_option;

typedef struct {
    cli_command command;
    char *operand; /* the file, the name to describe (or NULL), or the text to print */
    char *out, *snapshot;
    char **assignments, **changes;
    char *view;             /* the assignment that --view stands for, which ends `assignments` */
    char *inputs, *outputs; /* names between commas */
    gboolean json, force, trace, schema, alone;
    cli_integer_option seed, runs, run, threads;
    double until, checkpoint_every; /* infinite unless given */
    orr_kernel kernel;
    cli_series_format series;
} cli_options;

/* Fails on bad usage. Clear `options` either way. */
bool cli_options_parse(cli_options *options, char **argv, GError **error);
/* Whether this process reports and writes. Only a command that shares its runs asks MPI, and so starts it:
 * a launcher lets that happen once on each rank. */
bool cli_is_root_rank(const cli_options *options);
void cli_options_clear(cli_options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cli_options, cli_options_clear)

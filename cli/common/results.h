/* An experiment's results as people read them: what the table and the report share. */
#pragma once

#include <orrery/experiment.h>

enum { CLI_FIGURE_COLUMNS = 5 };

typedef struct {
    double value, margin; /* half the width of the 95 % interval; NaN where there is none */
} cli_estimate;

typedef struct {
    char *unit, *note;        /* either may be NULL */
    bool is_tally, is_result; /* A result is worked out at the end of each run. */
    GQuark kind;
} cli_label;

typedef struct {
    const orr_experiment *experiment;
    const orr_experiment_facts *facts;
    const orr_summary *summary;
    orr_experiment_status status;
    const char *title;
    GHashTable *labels;
} cli_results;

cli_results cli_results_of(const orr_experiment *experiment, orr_experiment_status status, const char *title);
void cli_results_clear(cli_results *results);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cli_results, cli_results_clear)

const cli_label *cli_results_label(const cli_results *results, const char *name);

/* The statistics that tables show, in order. */
extern const orr_statistic cli_shown_statistics[CLI_FIGURE_COLUMNS];

/* One figure for all the runs of a point: the extreme for min and max, and otherwise the mean. It is NaN
 * where it would say nothing: the last observation of a tally, or the count of anything else. The extremes of
 * a result are those of its final values. */
cli_estimate cli_results_estimate(const cli_results *results, size_t point, size_t result,
                                  orr_statistic statistic);
/* The same figure less that of a baseline, paired run by run. */
cli_estimate cli_results_difference(const cli_results *results, size_t point, orr_baseline baseline,
                                    size_t result, orr_statistic statistic);

/* Each of these returns text to free with g_free(). */

char *cli_results_point_name(const cli_results *results, size_t point); /* "a = 1, b = 2" */
char *cli_results_headline(const cli_results *results);                 /* how many runs, and how far */
char *cli_results_start(const cli_results *results);                    /* the hand-over; NULL if none */
/* A line for each thing that a reader of the figures must know; empty if there is none. */
char *cli_results_caveats(const cli_results *results);

/* Time has no unit of its own; it is in seconds if there is a plant, or the duration has a unit. */
bool cli_results_in_seconds(const cli_results *results);
/* Appends `before`, and then "1 step" or "2 steps". */
void cli_append_count(GString *text, const char *before, uint64_t count, const char *noun);
const char *cli_status_name(orr_run_status status);

/* Whether it is a change that an intervention or a plan made, or a line that the model logged. */
bool cli_trace_is_change(const orr_trace *trace);
/* Whether units of a resource were granted, released or pre-empted. */
bool cli_trace_is_holding(const orr_trace *trace);
/* A number that no other process of the run has; NaN if no process acted. */
double cli_trace_instance(const orr_trace *trace);

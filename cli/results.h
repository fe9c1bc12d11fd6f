/* An experiment's results as people read them: what the table and the report share. */
#pragma once

#include <orrery/experiment.h>

enum { ORR_FIGURE_COLUMNS = 5 };

typedef struct {
    double value, margin; /* half the width of the 95 % interval; NaN where there is none */
} orr_estimate;

typedef struct {
    char *unit, *note; /* or NULL */
    bool is_tally;
    GQuark kind;
} orr_label;

typedef struct {
    const orr_experiment *experiment;
    const orr_experiment_facts *facts;
    const orr_summary *summary;
    orr_experiment_status status;
    const char *title;
    GHashTable *labels;
} orr_results;

orr_results orr_results_of(const orr_experiment *experiment, orr_experiment_status status, const char *title);
void orr_results_clear(orr_results *results);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(orr_results, orr_results_clear)

const orr_label *orr_results_label(const orr_results *results, const char *name);

/* The statistics that tables show, in order. */
extern const orr_statistic orr_shown_statistics[ORR_FIGURE_COLUMNS];

/* One figure for all the runs of a point: the extreme for min and max, and otherwise the mean. It is NaN
 * where it would say nothing: the last observation of a tally, or the count of anything else. */
orr_estimate orr_results_estimate(const orr_results *results, size_t point, size_t result,
                                  orr_statistic statistic);
/* The same less that of the first point, paired run by run. */
orr_estimate orr_results_difference(const orr_results *results, size_t point, size_t result,
                                    orr_statistic statistic);

/* Each of these returns text to free with g_free(). */

char *orr_results_point_name(const orr_results *results, size_t point); /* "a = 1, b = 2" */
char *orr_results_headline(const orr_results *results);                 /* how many runs, and how far */
char *orr_results_start(const orr_results *results);                    /* the hand-over; NULL if none */
/* A line for each thing that a reader of the figures must know; empty if there is none. */
char *orr_results_caveats(const orr_results *results);

/* Time has no unit of its own; it is in seconds if there is a plant, or the duration has a unit. */
bool orr_results_in_seconds(const orr_results *results);
/* Appends `before`, and then "1 step" or "2 steps". */
void orr_append_count(GString *text, const char *before, uint64_t count, const char *noun);
const char *orr_status_name(orr_run_status status);
/* The number that a sweep's setting spells, or NaN if it is something else. */
double orr_setting_value(const char *setting);

/* A change that an intervention or a plan made, or a line that the model logged. */
bool orr_trace_is_change(const orr_trace *trace);
/* Units of a resource changing hands. */
bool orr_trace_is_holding(const orr_trace *trace);
/* A number that no other process of the run has; NaN if no process acted. */
double orr_trace_instance(const orr_trace *trace);

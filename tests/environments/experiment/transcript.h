/* All that an experiment says, as text that is exact to the bit. */
#pragma once

#include <orrery/experiment.h>

/* A sink that appends rows, traces and records to `text`. */
orr_sink transcript_sink(GString *text);
void transcript_add_results(GString *text, const orr_experiment *experiment);
/* Output and results of a scenario from start to end; or the error. Free it with g_free(). */
char *transcript_of(const char *scenario, orr_experiment_options options);

/* A queue that disturbs a noisy plant, with a solver, a drawn parameter, a sweep, and runs that stop early.
 */
extern const char hybrid_scenario[];

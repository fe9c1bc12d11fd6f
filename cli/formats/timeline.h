/* What timeline.csv and the Python package's timeline have in common. */
#pragma once

#include <orrery/experiment.h>
#include <orrery/truth.h>

/* Without regimes, a run that traced no activity has no rows. */
bool cli_has_regimes(const orr_experiment_facts *facts);
/* Ends the activities of a run of an experiment, and gives their rows. */
const orr_activity *cli_timeline_of(orr_activities *activities, const orr_experiment *experiment,
                                    const orr_run_record *record, size_t *count);

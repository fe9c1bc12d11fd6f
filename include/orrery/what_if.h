/* Going on from a snapshot with another future. */
#pragma once

#include <orrery/experiment.h>

G_BEGIN_DECLS

typedef struct {
    /* As for orr_scenario_set(), and ended by NULL. They may change only `duration` and `output`. */
    const char *const *settings;
    /* Each is made in every run, at the time where that is paused. */
    const orr_change *changes;
    size_t change_count;
} orr_what_if;

/* As orr_experiment_restore(). Statistics go on from the snapshot's. Unless `what_if` changes nothing, every
 * run must have started and not yet stopped, and the output begins afresh: the bookmark is dropped. */
ORR_API orr_experiment *orr_experiment_branch(const char *path, const orr_experiment_options *options,
                                              const orr_what_if *what_if, GError **error);

G_END_DECLS

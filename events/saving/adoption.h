/* Moving tasks and items from one timeline to another, on which things are found by name. */
#pragma once

#include "events/timeline.h"

typedef struct orr_adoption orr_adoption;
struct orr_adoption {
    orr_timeline *to;
    const orr_timeline *from;
    /* Told of each thing that `to` lacks, and of a task of `from` that holds it or waits for it. */
    void (*lacks)(orr_adoption *adoption, const char *name, uint32_t task, bool awaited);
    double slack;       /* how far rounding may have taken the times of `from`; or 0 */
    uint32_t described; /* how many kinds of `to` are those of its model */
    /* For each store of `from`, what to add to its items' fields and then to their priority. It, and any one
     * of them, may be NULL. */
    double *const *item_shifts;
    /* Set by the calls below. */
    bool same_handles; /* tasks keep theirs, because nobody holds a handle to one of `to` */
    size_t holdings, places;
    uint64_t first_order;
    struct orr_adopted *tasks; /* by number in `from` */
};

/* What a task is doing, beneath any handler that it is in. */
typedef struct {
    uint32_t point;
    double remaining; /* as orr_wait_remaining() would give */
    bool bystander;   /* a monitor, or a task that is ending */
    bool started, in_handler;
    bool external;   /* this wait or its handler's is, so it cannot move but must begin again */
    bool into_frame; /* its outcome goes to a place in the frame */
    bool over;       /* it has its outcome */
} orr_task_status;

orr_task_status orr_task_status_of(const orr_timeline *timeline, uint32_t task);
/* Has every external wait bring its process's frame up to date. The timeline cannot run afterwards. */
void orr_timeline_suspend_externals(orr_timeline *timeline);

/* Nobody is served between these two. */
void orr_adoption_begin(orr_adoption *adoption);
void orr_adoption_end(orr_adoption *adoption);

/* Makes a task of `kind`, with a frame of zeroes, that has the holdings of `task` and is at `point`. With
 * `waiting` it also has its wait, handler and interrupts; without, it is ready to run. 0 on failure. */
uint32_t orr_adopt_task(orr_adoption *adoption, uint32_t task, uint32_t kind, uint32_t point, bool waiting);
/* Adds the items of one store to another with the same fields, whatever its capacity. */
size_t orr_adopt_items(orr_adoption *adoption, uint32_t from_store, uint32_t to_store);
/* Gives a resource the capacity that an event has set for another. False, having done nothing, if the two
 * were planned to differ. */
bool orr_adopt_capacity(orr_adoption *adoption, uint32_t from_resource, uint32_t to_resource);
/* If the second resource fails, gives its units the states and the times left of the first's. One that is yet
 * to be `scheduled` gets as many units as the first has. */
void orr_adopt_units(orr_adoption *adoption, uint32_t from_resource, uint32_t to_resource, bool scheduled);
/* False, having done nothing, if the tank cannot hold it. */
bool orr_tank_set_level(orr_timeline *timeline, uint32_t tank, double level);
/* Whether handles to the named things of `from` mean the same in `to`, to which it adds missing streams. */
bool orr_adoption_keeps_names(orr_adoption *adoption);

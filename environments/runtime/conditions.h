/* Conditions that processes wait for and triggers fire on. Each is tested when something that it reads
 * changes: a cell at once, a signal when it crosses a level, and a continuous variable by its guard. */
#pragma once

#include "environments/model/model.h"

typedef struct orr_run orr_run;

/* A condition that is being watched. */
typedef struct {
    uint32_t test;
    uint32_t task;               /* This task waits for it; a trigger has 0. */
    uint32_t kind;               /* A trigger starts a process of this kind. */
    uint32_t guard;              /* It is ORR_NO_INDEX while no guard is in use. */
    ORR_ARRAY(uint32_t) watches; /* one for each of the test's cells */
    uint64_t serial;             /* It orders the watchers that one tick wakes. */
    uint64_t order;              /* The timeline's order had this value when it began to watch. */
    bool holds, live;
    uint8_t misses, next_gate; /* how many changes in a row have left it false; where to try to park it */
    ORR_ARRAY(double) item;    /* A filter keeps the item that it has declined. */
} orr_condition_watcher;

/* A signal that is being watched, and the values that only its followers need to hear of. */
typedef struct {
    uint32_t cell;
    uint32_t watchers, followers; /* followers hear of every change */
    double lo, hi;
} orr_band;

typedef struct {
    ORR_ARRAY(orr_condition_watcher) watchers;
    ORR_ARRAY(uint32_t) spare; /* watchers that are not in use */
    ORR_ARRAY(orr_band) bands; /* They are sorted by cell. */
    uint64_t serial;
    ORR_ARRAY(uint32_t) risen;    /* watchers that have turned true while `gathering` */
    ORR_ARRAY(uint32_t) deferred; /* These hold only until a change to a schedule takes effect. */
    bool gathering;
    bool dormant; /* the run has not been launched, so nothing can be watched yet */
} orr_conditions;

extern const orr_layout orr_conditions_layout;

/* Whether a test holds now, as a process reads it. */
bool orr_run_test(orr_run *run, const struct orr_test *test, const double *locals);
/* If the condition holds, returns false. Otherwise starts the running process's external wait for it,
 * with a time-out unless that is infinite. The process's frame starts with its locals. */
bool orr_run_until(orr_run *run, uint32_t condition, double timeout);

/* Starts a process of `kind` each time the test turns true. */
void orr_trigger_arm(orr_run *run, uint32_t test, uint32_t kind);
void orr_triggers_disarm(orr_run *run, uint32_t env);

/* Makes a team of one pause whenever the only test of `side` holds. That model must have the same cells. */
uint32_t orr_condition_await(orr_run *run, const orr_model *side);
void orr_condition_end_await(orr_run *run, uint32_t id);

/* Has a waiting get asked again when its filter comes to hold for an item. */
void orr_condition_watch_item(orr_run *run, uint32_t test, uint32_t task, const double *item);
/* A schedule has been given a value, which processes see before the plant does. */
void orr_conditions_reconsider(orr_run *run);

/* Between these two, those whose conditions turn true wait, and then go in the order in which they began to
 * watch, whichever signal was told of first. */
void orr_conditions_gather(orr_run *run);
void orr_conditions_release(orr_run *run);

/* Whether some condition that is being watched has a guard. */
bool orr_conditions_use_solver(const orr_run *run);
/* Whether changes of shift, failures and repairs alone may turn one with no guard true. */
bool orr_conditions_await_chores(orr_run *run);

/* The timeline's hooks. */
void orr_condition_notice(orr_run *run, uint32_t id);
void orr_condition_pause(orr_run *run, uint32_t id);
void orr_condition_resume(orr_run *run, uint32_t id);
void orr_condition_withdraw(orr_run *run, uint32_t id);
double orr_condition_earliest_end(orr_run *run, uint32_t id);
char *orr_condition_describe(const orr_run *run, uint32_t id);

/* A load keeps only whether each condition held, and its place in the order. These find the rest again. */

/* Gives a watcher to a process's wait or to a trigger. False if it is not to be had. */
bool orr_condition_reclaim(orr_run *run, uint32_t id, uint32_t test, uint32_t task, uint32_t kind,
                           bool paused);
/* Has those that were reclaimed watch again. */
void orr_conditions_rejoin(orr_run *run);

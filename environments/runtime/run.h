/* A run: the state of one tree of environments. Runs advance in teams, which share one lane engine; an
 * environment of the public API is a team of one. */
#pragma once

#include "core/engine/engine.h"
#include "environments/model/settings.h"
#include "environments/runtime/check_state.h"
#include "environments/runtime/conditions.h"
#include "environments/runtime/continuous/continuous.h"
#include "environments/runtime/continuous/stepwise.h"
#include "events/timeline.h"
#include <orrery/record.h>
#include <orrery/snapshot.h>

typedef struct orr_team orr_team;

/* The kinds of the tags that the timeline's hooks are given. */
enum { ORR_WAIT_WORK = ORR_EXTERNAL_WORK, ORR_WAIT_UNTIL };
enum { ORR_WATCHER_CONTINUOUS, ORR_WATCHER_CONDITION, ORR_WATCHER_STEPWISE };
enum { ORR_POSTED_INTERVENTION, ORR_POSTED_ARRIVAL, ORR_POSTED_CHANGE };

/* A change that is still to come, or a ramp that events carry out. */
typedef struct {
    uint32_t symbol; /* A variable that was made during the run has ORR_NO_INDEX. */
    uint32_t cell;
    uint8_t action;
    bool live, ramping;
    double value, over;
    double from, start; /* A parameter's ramp began with this value, at this time. */
    uint32_t next;      /* Spare records are chained through this. */
} orr_pending;

/* The tick by which the last step in an operator's parameter is in its output. */
typedef struct {
    double tick;
    bool set;
} orr_effective_tick;

/* A transition, a task or a fault that may still be under way. */
typedef struct {
    double end;
    double before, value; /* A transition has the numbers of its regimes, and the others have NaN. */
    orr_array texts;      /* Its kind, target, text, id and label follow each other. */
} orr_ongoing;

/* The counts and the time at which a run with no duration last ran out of events. */
typedef struct {
    uint64_t events, chores, ode_steps; /* `events` leaves the chores out */
    double since;
} orr_idle_period;

/* Whether a run's continuous variables are in its team's lanes, and when to try that next. It changes no
 * result. */
typedef struct {
    bool loaded;
    uint32_t commits_to_go, pause;
    double credit;
} orr_lane_use;

struct orr_run {
    orr_timeline timeline; /* first, so that a timeline's hooks can cast it to its run */
    orr_continuous continuous;
    orr_conditions conditions;
    orr_stepwise stepwise;
    ORR_ARRAY(orr_pending) changes;
    ORR_ARRAY(uint32_t) ramps;                     /* Each cell has the change that is ramping it, or 0. */
    ORR_ARRAY(orr_effective_tick) effective_ticks; /* Each parameter of the plant has one. */
    ORR_ARRAY(uint32_t) populations;               /* How many instances the `start` of each kind gave. */
    ORR_ARRAY(orr_probe_state) probes;             /* These are empty until a check has seen something. */
    ORR_ARRAY(orr_ongoing) activities;
    orr_run_keys keys;
    orr_work work;     /* orr_run_work() adds the events and the solver's steps. */
    double origin;     /* the time at which it was launched */
    double solver_due; /* when the continuous part must next be called */
    uint64_t next_row;
    orr_idle_period idle_period;
    double warmup;   /* when statistics restart; infinite once they have */
    bool in_instant; /* the present time has been through phase 1, and not yet through phase 5 */
    uint8_t status;  /* an orr_run_status */
    /* Not state. */
    orr_model *model;
    orr_team *team;
    orr_engine *engine; /* It is the team's, or NULL without a plant. */
    uint32_t lane;
    orr_record_receiver *receiver; /* or NULL */
    void *receiver_data;
    orr_lane_use lane_use;
    ORR_ARRAY(double) rows; /* those that are kept for orr_env_take_rows() */
    double row_due;         /* infinite if rows are not wanted */
    double due;             /* the next time that it needs, as last worked out */
    int64_t counted_tick;   /* `work.steps` is of the ticks before this one */
};

static inline orr_run *orr_run_of(const orr_env *env) {
    return (orr_run *)env->timeline;
}

void orr_run_leave_lane(orr_run *run);

/* Takes its continuous variables out of their lane, as anything that reads or changes its network must first.
 */
static inline void orr_continuous_unload(orr_run *run) {
    if (ORR_UNLIKELY(run->lane_use.loaded))
        orr_run_leave_lane(run);
}

/* Fails the run with the first problem of `error`, unless that is NULL. */
void orr_run_fail_with(orr_run *run, const GError *error);
/* Fails the run if a C condition or filter is being tested, as that cannot watch what has this name. */
void orr_run_refuse_tracking(orr_run *run, const char *name);
/* The state of a run, all but its lane of the plant. */
extern const orr_layout orr_run_layout;
extern const orr_layout orr_work_layout;

static inline bool orr_run_is_live(const orr_run *run) {
    return run->status == ORR_RUN_PAUSED && !run->timeline.stopped && !run->timeline.failure;
}

orr_run_status orr_run_status_of(const orr_run *run);
const GError *orr_run_failure(const orr_run *run);
double orr_run_time(const orr_run *run);
orr_work orr_run_work(const orr_run *run);

/* Gives every stream a new future. */
void orr_run_rekey(orr_run *run, uint64_t key);

/* A run: the state of one tree of environments. Runs advance in teams, which share one lane engine; an
 * environment of the public API is a team of one. */
#pragma once

#include "core/engine/engine.h"
#include "environments/model/model.h"
#include "environments/runtime/conditions.h"
#include "environments/runtime/continuous/continuous.h"
#include "events/timeline.h"
#include <orrery/snapshot.h>

typedef struct orr_team orr_team;

/* The kinds of the tags that the timeline's hooks are given. */
enum { ORR_WAIT_WORK = ORR_EXTERNAL_WORK, ORR_WAIT_UNTIL };
enum { ORR_WATCHER_CONTINUOUS, ORR_WATCHER_CONDITION };
enum { ORR_POSTED_INTERVENTION, ORR_POSTED_ARRIVAL, ORR_POSTED_CHANGE };

/* What makes one run differ from another. */
typedef struct {
    uint64_t seed;
    uint64_t number;        /* picks the interventions that have `lanes` */
    uint64_t noise_key;     /* keys every stream but... */
    uint64_t parameter_key; /* ...those of drawn parameters */
} orr_run_keys;

/* Those of run `number`, by the model's `noise_keys` and `parameter_keys`. */
orr_run_keys orr_run_keys_of(const orr_model *model, uint64_t seed, uint64_t number);

/* A change that is still to come, or a ramp that events carry out. */
typedef struct {
    uint32_t symbol; /* its number; ORR_NO_INDEX for a variable that was made during the run */
    uint32_t cell;
    uint8_t action;
    bool live, ramping;
    double value, over;
    double from, start; /* of a parameter's ramp: its first value and time */
    uint32_t next;      /* in the chain of spare records */
} orr_pending;

/* The tick by which the last step in an operator's parameter is in its output. */
typedef struct {
    double tick;
    bool set;
} orr_landing;

/* The counts and the time at which a run with no duration last ran out of events. */
typedef struct {
    uint64_t events, ode_steps;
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
    ORR_ARRAY(orr_pending) changes;
    ORR_ARRAY(uint32_t) ramps;       /* by cell: the change that is ramping it, or 0 */
    ORR_ARRAY(orr_landing) landings; /* by parameter of the plant */
    ORR_ARRAY(uint32_t) populations; /* by kind of process: how many instances its `start` gave */
    orr_run_keys keys;
    orr_work work;     /* but for events and solver steps; see orr_run_work() */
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
    orr_engine *engine; /* the team's; NULL without a plant */
    uint32_t lane;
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

/* For the parts of a model. Problems fail the run, through the timeline. */

/* Fails the run with the first problem of `error`, unless that is NULL. */
void orr_run_fail_with(orr_run *run, const GError *error);
/* What a name means from an environment: a symbol, or else the `cell` of something made during the run. */
const orr_symbol *orr_run_find(orr_env *env, const char *name, uint32_t *cell, GError **error);
/* Its own scope in the model, or for one that C code made, its nearest ancestor's. */
uint32_t orr_run_scope_of(orr_env *env);
/* Changes a symbol that came from orr_compile_assignee(), as a step or (`over` > 0) a ramp. */
void orr_run_assign(orr_run *run, const orr_symbol *target, orr_action action, double value, double over);
/* The same, and tells the tracer, as a "step" or "ramp" with the old value and `origin`. */
void orr_run_assign_logged(orr_run *run, const orr_symbol *target, orr_action action, double value,
                           double over, const char *origin);
/* Fails the run if a C condition or filter is being tested, as that cannot watch what has this name. */
void orr_run_refuse_tracking(orr_run *run, const char *name);
/* Refreshes any cell, if it is a signal's or a continuous variable's, and gives its value. */
double orr_run_pull(orr_run *run, uint32_t cell);
/* The same as a process sees it: a schedule has the value last given, even before that reaches the plant. */
double orr_run_read(orr_run *run, uint32_t cell);
/* orr_cell_watch() for any cell. A signal's is pulled now, and then set on each tick that changes it. */
uint32_t orr_run_watch(orr_run *run, uint32_t cell, orr_tag watcher);
void orr_run_unwatch(orr_run *run, uint32_t cell, uint32_t watch);
/* If the condition holds, returns false. Otherwise starts the running process's external wait for it,
 * with a time-out unless that is infinite. The process's frame starts with its locals. */
bool orr_run_until(orr_run *run, uint32_t condition, double timeout);

extern const orr_layout orr_work_layout;

/* `locals` may be NULL if the formula reads none. */
double orr_formula_value(orr_run *run, const orr_formula *formula, const double *locals);
/* The same over orr_run_read(). */
double orr_formula_read(orr_run *run, const orr_formula *formula, const double *locals);
/* For one with several values. A bad index gives NaN. */
void orr_formula_values(orr_run *run, const orr_formula *formula, double *values);

/* Teams. */

typedef struct {
    orr_kernel kernel;
    double lane_ticks; /* the plant's work to come in all teams, or 0 */
    double warmup;     /* the time at which statistics restart, or 0 */
    /* Both are optional, and called on the advancing thread. A row is a value of each series. */
    void (*row)(void *data, uint32_t lane, double time, const double *values);
    /* Called for each run as it starts, before any event: the place to set its timeline's trace. */
    void (*starting)(void *data, uint32_t lane, orr_env *root);
    void *data;
    /* For runs that their owner steers: one that runs dry before `until` waits there, and one that has
     * stopped goes on when it is advanced again. Only for a team of one, or one whose runs never stop. */
    bool steered;
    /* once this is not 0, orr_team_advance() soon returns, at a time fit for saving */
    const int *cancel;
    /* Once this is not 0, what cannot pause is given up: the wait for a kernel, and orr_team_start(), whose
     * runs are then fit only to be started again. */
    const int *halt;
} orr_team_options;

/* How many runs make a good team. */
uint32_t orr_model_tile(const orr_model *model);

orr_team *orr_team_new(orr_model *model, uint32_t lanes, const orr_team_options *options, GError **error);
void orr_team_free(orr_team *team);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_team, orr_team_free)

/* Begins `count` new runs, at most one for each lane, reusing the memory of the last ones, and does their
 * `init`. A run that cannot start has failed. */
void orr_team_start(orr_team *team, const orr_run_keys *keys, uint32_t count);
/* Instead goes on from runs that orr_run_save() saved at one time. */
bool orr_team_load(orr_team *team, GVariant *const *saved, uint32_t count, const orr_code *code,
                   GError **error);
/* A copy of the team with all its runs, with other options. */
orr_team *orr_team_fork(const orr_team *team, const orr_team_options *options, GError **error);
/* Advances every run as orr_env_run() does. */
void orr_team_advance(orr_team *team, double until);
orr_run *orr_team_run(const orr_team *team, uint32_t lane);
/* Whether a run's start should be given up; if so, `error` says that. */
bool orr_run_is_halted(const orr_run *run, GError **error);

/* Reading a run changes nothing. */

orr_run_status orr_run_status_of(const orr_run *run);
const GError *orr_run_failure(const orr_run *run);
double orr_run_time(const orr_run *run);
orr_work orr_run_work(const orr_run *run);
/* For an index into the facts' `results`. */
orr_figures orr_run_figures(orr_run *run, size_t result, orr_memo **memo);
/* What the mean of those figures is over; it grows as the run goes on. */
double orr_run_weight(orr_run *run, size_t result, const orr_figures *figures);
const orr_symbol *orr_model_result(const orr_model *model, size_t result);
/* For an index into the facts' `drawn`. */
double orr_run_drawn(const orr_run *run, size_t drawn);
void orr_run_restart_statistics(orr_run *run);
/* A value that is keyed by name, and not floating; NULL if the run is too large. */
GVariant *orr_run_save(const orr_run *run, GError **error);

/* For hand-over. Starting is: reset (parameters, initial values, capacities); `init`; then launch
 * (processes, triggers, schedules and interventions). */

/* A run of its own team, reset but not launched, whose clock is at `start`, from which its `start` and `at`
 * times count. Free it with orr_env_free() of its root. */
orr_run *orr_run_new(orr_model *model, const orr_run_keys *keys, double start, GError **error);
/* Makes a run that serves the start of another stop when that is halted. */
void orr_run_serve(orr_run *run, const orr_run *served);
/* The steady start, if the model has one, and then the random sources. */
void orr_run_settle(orr_run *run, GError **error);
/* Does the model's `init` and launches the run; and, for the first of a team, the rest of them. */
void orr_run_begin(orr_run *run);

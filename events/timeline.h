/* The timeline: the clock and all discrete state of one tree of environments. This is what the layers
 * above see of it; events/ shares the rest through internal.h. */
#pragma once

#include "core/arena.h"
#include "core/ramp.h"
#include "core/random/random.h"
#include "core/stats/stats.h"
#include "events/future.h"
#include "events/gate.h"
#include <orrery/resource.h>
#include <orrery/store.h>

typedef struct orr_timeline orr_timeline;

struct orr_env {
    orr_timeline *timeline;
    uint32_t index; /* 0 for the root */
};

/* A watcher, an event or a wait of an upper layer, which chooses both numbers. */
typedef struct {
    uint32_t kind, id;
} orr_tag;

/* The kind of external wait that puts a process on the continuous list, and one that is the timeline's. */
enum { ORR_EXTERNAL_WORK = 0, ORR_EXTERNAL_ALARM = INT32_MAX };

/* Something in a loaded timeline that only an upper layer can check. */
typedef struct {
    enum {
        ORR_LOADED_POST,     /* an event with that tag */
        ORR_LOADED_MOVED,    /* a task for which cells and streams have been given other numbers */
        ORR_LOADED_POINT,    /* a process that is to resume at `point` */
        ORR_LOADED_QUESTION, /* one that is asked there about items of `tag.id` numbers, or for 0 about none
                              */
        ORR_LOADED_WAIT,     /* one that is in the external wait with that tag */
        ORR_LOADED_ATTACHED  /* one that has that tag attached to its get */
    } what;
    uint32_t task, point;
    orr_tag tag;
    bool paused;
} orr_loaded;

/* The calls by which a timeline reaches the layer above it. */
typedef struct {
    /* A cell that `watcher` watches has changed. It may change cells, wake processes, watch and unwatch. */
    void (*tell)(orr_timeline *timeline, orr_tag watcher);
    /* An event from orr_timeline_post() is due. */
    void (*fire)(orr_timeline *timeline, orr_tag event, double value);
    /* An external wait is paused by an interrupt, pre-emption or suspension, and later resumed (which may
     * finish it at once). It is withdrawn, paused or not, when it ends other than by orr_wait_finish(). */
    void (*pause)(orr_timeline *timeline, orr_tag wait, uint32_t task);
    void (*resume)(orr_timeline *timeline, orr_tag wait, uint32_t task);
    void (*withdraw)(orr_timeline *timeline, orr_tag wait, uint32_t task);
    /* The rest are optional. For messages: "until 'x > 3'"; freed with g_free(). */
    char *(*describe)(const orr_timeline *timeline, orr_tag wait);
    /* At the end of a load: whether this can be so. */
    bool (*accepts)(orr_timeline *timeline, const orr_loaded *loaded);
    /* An environment has been removed, and its tasks ended. */
    void (*removed)(orr_timeline *timeline, uint32_t env);
    /* Brings a cell with no statistics up to date for C code, and gives its value. */
    double (*pull)(orr_timeline *timeline, uint32_t cell);
    /* Sets such a cell for C code; false if it cannot be set. */
    bool (*assign)(orr_timeline *timeline, uint32_t cell, double value);
    /* A filter that reads the time or a ramp has declined an item, and its get has to wait. True if the upper
     * layer will say when to ask again; see orr_wait_attach(). */
    bool (*foresee)(orr_timeline *timeline, uint32_t task, const double *item);
    /* A victim of pre-emption has a holding back, as another unit. See orr_holding_mark(). */
    void (*regained)(orr_timeline *timeline, uint32_t task, uint32_t mark, uint32_t old_unit, uint32_t unit);
    /* Called between events each time that their count doubles, for checks that cost as much as the state. */
    void (*audit)(orr_timeline *timeline);
    /* Unless an event ends it, an external wait does not end before this time.
     * A paused one is taken to resume now. */
    double (*earliest_end)(orr_timeline *timeline, orr_tag wait);
    /* The rank of a task's request, or NaN if that may change. It changes nothing. */
    double (*fixed_rank)(const orr_timeline *timeline, uint32_t task);
    /* The gates of the filter of a task's get, or NULL. */
    const orr_gates *(*gates)(const orr_timeline *timeline, uint32_t task);
    /* The clock is about to move while there are doubts: see orr_timeline_count_doubt(). */
    void (*departing)(orr_timeline *timeline);
} orr_hooks;

/* What a name stands for. Each class before ORR_NAME_CELL has a name space of its own; the rest share one. */
typedef enum {
    ORR_NAME_ENV,
    ORR_NAME_KIND,
    ORR_NAME_STREAM,
    ORR_NAME_CELL,
    ORR_NAME_RESOURCE,
    ORR_NAME_STORE,
    ORR_NAME_TANK,
    ORR_NAME_RENDEZVOUS,
    ORR_NAME_SIGNAL,
    ORR_NAME_CLASSES
} orr_name_class;

typedef enum {
    ORR_CELL_PLAIN, /* has no statistics */
    ORR_CELL_VARIABLE,
    ORR_CELL_TALLY,
    ORR_CELL_GAUGE,       /* a variable that only its resource, store or tank sets */
    ORR_CELL_UTILIZATION, /* a gauge whose mean is taken from the cells of busy units and capacity */
} orr_cell_role;

#include "events/records.h"

/* Outside events/, the compiler warns of any use of a member with this mark. */
#ifndef ORR_PRIVATE
#define ORR_PRIVATE __attribute__((deprecated("it is private to events/; see events/access.h")))
#endif

struct orr_timeline {
    /* cells.at[0] is the time. An orr_variable's id is its cell. */
    ORR_ARRAY(double) cells;
    ORR_ARRAY(orr_stream) streams; /* an orr_random's id is its index; 0 is unused */
    uint64_t key;                  /* keys the random streams of the run */
    uint64_t events;               /* how many have been executed */
    uint64_t chores;               /* how many of those were changes of shift, failures or repairs */
    double tick, end;              /* set by orr_timeline_set_grid() */
    bool attention;                /* makes orr_timeline_run() return; cleared by whoever raised it */
    bool stopped;                  /* set by orr_env_stop(); the main loop clears it to go on */
    bool running;                  /* set by the main loop, for orr_env_is_running() */
    GError *failure;
    const orr_hooks *hooks;
    orr_tracer *tracer; /* a fork does not inherit it */
    void *tracer_data;
    const int *cancel; /* optional, and not copied: once it is not 0, orr_timeline_run() soon returns */
    orr_env root;

    /* The rest is private to events/. */
    ORR_PRIVATE double now, per_tick, snap_from;
    ORR_PRIVATE uint64_t order;        /* the next number in the order of scheduling and arrival */
    ORR_PRIVATE uint64_t instant_work; /* events and loop turns since time last passed */
    ORR_PRIVATE uint64_t round;        /* ranks hold while this stays the same */
    ORR_PRIVATE bool unmonitored;      /* something has happened since the monitors ran */
    ORR_PRIVATE bool
        preemptive; /* holdings are in their lines, as they need not be until a request pre-empts */
    ORR_PRIVATE uint32_t current; /* the task being executed, or 0 */
    ORR_PRIVATE uint32_t holding; /* while not 0, lines are not served */
    ORR_PRIVATE uint32_t doubts;
    ORR_PRIVATE uint32_t process_count, event_count, stale_count;
    ORR_PRIVATE uint32_t free_task, free_claim, free_line, free_extra, free_index, free_entry;
    ORR_PRIVATE uint32_t directory; /* the index of the indexes of parked watchers */
    ORR_PRIVATE uint32_t first_ready, first_touched;
    ORR_PRIVATE orr_future future;
    ORR_PRIVATE ORR_ARRAY(orr_ready) ready; /* the now list */
    ORR_PRIVATE ORR_ARRAY(orr_task) tasks;  /* in every pool, element 0 is unused */
    ORR_PRIVATE ORR_ARRAY(orr_extra) extras;
    ORR_PRIVATE ORR_ARRAY(orr_kind) kinds;
    ORR_PRIVATE ORR_ARRAY(orr_claim) claims;
    ORR_PRIVATE ORR_ARRAY(orr_line) lines;
    ORR_PRIVATE ORR_ARRAY(uint32_t) touched; /* lines to be served */
    ORR_PRIVATE ORR_ARRAY(orr_meter) meters; /* one for each cell */
    ORR_PRIVATE ORR_ARRAY(orr_detail) details;
    ORR_PRIVATE orr_ramps ramps;
    ORR_PRIVATE ORR_ARRAY(orr_resource_state) resources;
    ORR_PRIVATE ORR_ARRAY(orr_bank) banks; /* of resources */
    ORR_PRIVATE ORR_ARRAY(orr_store_state) stores;
    ORR_PRIVATE ORR_ARRAY(orr_place_state) places;
    ORR_PRIVATE ORR_ARRAY(orr_branch) nodes; /* the environments */
    ORR_PRIVATE ORR_ARRAY(orr_index) indexes;
    ORR_PRIVATE ORR_ARRAY(orr_index_entry) entries;
    ORR_PRIVATE ORR_ARRAY(uint32_t) claim_entries; /* by claim, for those that have entries */
    ORR_PRIVATE orr_frames frames;
    ORR_PRIVATE struct orr_names *names; /* shared with forks until one adds a name */
    /* The rest is not state, so a fork does not copy it. */
    ORR_PRIVATE orr_reading reading;
    ORR_PRIVATE double
        skip_until; /* before this, the clock may move with no regard to the horizon or to monitors */
    ORR_PRIVATE uint64_t check_at; /* the count of events at which the loop next asks whether to go on */
    /* The running process, while nothing traces it or waits to end, pause or interrupt it; else NULL. It only
     * enables fast paths, so clearing it is always safe. */
    ORR_PRIVATE orr_task *fast_task;
    ORR_PRIVATE uint32_t
        point; /* where `current` resumes; if the two were adjacent, GCC would merge their stores */
    ORR_PRIVATE const double
        *question; /* not NULL while a condition or a filter is tested; for a filter, the item */
    ORR_PRIVATE uint32_t nested; /* how many other trees are running inside its current task */
    ORR_PRIVATE bool answer;
    ORR_PRIVATE bool ranking;    /* the question is for a rank, which watches nothing */
    ORR_PRIVATE double rank;     /* the answer to that */
    ORR_PRIVATE bool tracking;   /* it is a condition, so it may read only what can be watched */
    ORR_PRIVATE uint32_t cursor; /* the next claim of the line that is being walked */
    ORR_PRIVATE GTree *marks;    /* claims from which to look for a place in a long line */
    ORR_PRIVATE void *no_frame;  /* what a stale handle gives, so that its user lives to see the failure */
    ORR_PRIVATE ORR_ARRAY(orr_env *) handles;
};

/* For orr_state_copy() and orr_state_clear(). It saves nothing: see orr_timeline_save(). */
extern const orr_layout orr_timeline_layout;

/* Starts an all-zero timeline at time 0, with no ticks and no end. It must not move afterwards. */
void orr_timeline_init(orr_timeline *timeline, const orr_hooks *hooks);

orr_env *orr_timeline_env(orr_timeline *timeline, uint32_t index);
/* orr_env_fail() with a place. */
void orr_timeline_fail(orr_timeline *timeline, orr_error_code code, orr_place place, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* The same in the name of a task that need not be running. */
void orr_task_fail(orr_timeline *timeline, uint32_t task, orr_error_code code, orr_place place,
                   const char *message);
/* Passes a record to the tracer, if there is one, adding the time and who is running. Texts may be NULL. */
void orr_timeline_trace(orr_timeline *timeline, orr_trace trace);
/* For a copy made by a monitor: tells the monitors and watchers that come after that one. */
void orr_timeline_catch_up(orr_timeline *timeline, const orr_timeline *original);
/* Restarts every stream, from `key` and its name. */
void orr_timeline_rekey(orr_timeline *timeline, uint64_t key);

/* Names. The index is that of an environment, a kind, a stream or a cell, or a handle's id. */

/* Looks `name` up from an environment, then from its ancestors. Gives 0 for none. */
uint32_t orr_name_find(const orr_timeline *timeline, uint32_t env, orr_name_class class, const char *name);
/* The full name, which lasts as long as the timeline; "" if it has none. */
const char *orr_name_of(const orr_timeline *timeline, orr_name_class class, uint32_t index);
uint32_t orr_name_check(const orr_timeline *timeline, orr_name_class class, uint32_t index);
/* A bound on the indices that have names in a class. */
uint32_t orr_name_count(const orr_timeline *timeline, orr_name_class class);
/* The handle of that type for an index, as the public calls give it. */
#define ORR_HANDLE_OF(type, timeline, class, index)                                                          \
    __extension__({                                                                                          \
        uint32_t handle_id = (index);                                                                        \
        (type){handle_id, orr_name_check(timeline, class, handle_id)};                                       \
    })

/* Time. */

/* Times within rounding of a multiple of `tick` (0 for none) or of `end` (or INFINITY) become that time. */
void orr_timeline_set_grid(orr_timeline *timeline, double tick, double end);
double orr_timeline_snap(const orr_timeline *timeline, double time);
/* Moves the clock, never past orr_timeline_next(). It may go back only if nothing is pending, and
 * statistics are then restarted. */
void orr_timeline_set_time(orr_timeline *timeline, double time);
/* When the next event is due, or INFINITY. */
double orr_timeline_next(orr_timeline *timeline);
/* Whether nothing is pending but chores: changes of shift, failures and repairs. */
bool orr_timeline_is_dry(orr_timeline *timeline);
/* Whether the chores may let a process go on, or change a cell with a watcher that `counts`. That is given
 * the watcher's task, or else 0 and its tag. Parked watchers are left out. */
bool orr_chores_may_wake(orr_timeline *timeline,
                         bool (*counts)(const orr_timeline *, uint32_t, orr_tag, void *), void *data);
/* Whether a process is at work that is not paused. */
bool orr_timeline_has_work(const orr_timeline *timeline);
/* The range of each cell while only chores happen. Free it with g_free(). */
orr_interval *orr_chores_bound_cells(const orr_timeline *timeline);
/* Counts something that may be so within an instant but must not outlast it; -1 takes one away. */
void orr_timeline_count_doubt(orr_timeline *timeline, int change);
/* Runs the events due now, or the first of them, unless stopped or failed. Returns whether any ran. */
bool orr_timeline_run_due(orr_timeline *timeline, bool only_one);
/* Runs the events before `horizon`, and the monitors between their instants, leaving the clock at the last
 * and its monitors to the caller. It returns at once on a stop or a failure, and at the end of an instant in
 * which `attention` was raised or after which a capacity changes. */
void orr_timeline_run(orr_timeline *timeline, double horizon);
/* Runs the monitors, if events have run since they last did or if `ticked`. They may schedule events now. */
void orr_timeline_monitor(orr_timeline *timeline, bool ticked);
bool orr_timeline_is_monitored(const orr_timeline *timeline);
/* Counts a turn of a loop that has not waited. Returns true if the run has failed, as it does when an
 * instant is endless. */
bool orr_timeline_spin(orr_timeline *timeline);
/* Schedules a call of the `fire` hook. `priority` may also be one of these. */
enum { ORR_PRIORITY_FIRST = 32767 /* capacity schedules */, ORR_PRIORITY_LAST = -32768 /* time-outs */ };
orr_event orr_timeline_post(orr_env *env, orr_tag event, double value, double time, int priority);

/* Cells. A cell is a slot for a number that expressions can read and that others can watch. */

/* A cell with no statistics. `name` may be NULL. An owner that pulls its value writes cells.at[] directly. */
uint32_t orr_cell_new(orr_env *env, const char *name, double value);
/* The cell of a handle; if that is bad, the run fails and this is 0. */
uint32_t orr_cell_of(orr_timeline *timeline, orr_variable variable);
/* Reads a cell, which a condition or a filter that is being tested comes to watch. */
double orr_cell_read(orr_timeline *timeline, uint32_t cell);
/* Sets any cell but a tally's, with its statistics, and tells its watchers if it changed. */
void orr_cell_set(orr_timeline *timeline, uint32_t cell, double value);
/* Starts a variable on a straight line to `to`, and tells its watchers. Setting it ends that, as the caller
 * must by `end`. */
void orr_cell_ramp(orr_timeline *timeline, uint32_t cell, double to, double end);
/* Calls the monitors of a cell that ramps, which cannot follow it by themselves. */
void orr_cell_probe(orr_timeline *timeline, uint32_t cell);

/* Watchers of a cell are told in the order in which they began. Watches are forked, but not saved: after a
 * load, their owner begins them again with `order` as it was. */
uint32_t orr_cell_watch(orr_timeline *timeline, uint32_t cell, orr_tag watcher);
void orr_cell_unwatch(orr_timeline *timeline, uint32_t watch);
/* Spares a watcher from being told while a clause of its gates is shut and none of its cells ramps. `watches`
 * are all that it has, and the first must be ended first. The search for a clause begins at gate `start`,
 * and this gives where the next should. */
uint32_t orr_watcher_park(orr_timeline *timeline, const uint32_t *watches, uint32_t count,
                          const orr_gates *gates, const double *locals, uint32_t start);
/* Prefetches what a change of the cell, or the end of that watch on it, will touch. */
void orr_cell_expect(const orr_timeline *timeline, uint32_t cell, uint32_t watch);
/* Serves the lines that changes have touched; see orr_timeline_hold(). */
void orr_lines_serve(orr_timeline *timeline);

/* As of `time`, which is not before the last change. */
orr_figures orr_cell_figures(const orr_timeline *timeline, uint32_t cell, double time);
/* What a time-weighted mean is over: the time that the value was not NaN, or a utilization's capacity time.
 */
/* That of cell 0, the clock, is the time that statistics cover. */
double orr_cell_weight(const orr_timeline *timeline, uint32_t cell, double time);
/* Adds to what orr_variable_keep() has a plain cell keep, which its own changes do not. */
void orr_cell_weigh(orr_timeline *timeline, uint32_t cell, double value, double weight);
/* A copy of its distribution up to now, which is empty unless quantiles are kept. */
orr_sketch orr_cell_sketch(const orr_timeline *timeline, uint32_t cell);
/* Keeps its quantiles, besides whatever it keeps already. */
void orr_cell_keep_quantiles(orr_timeline *timeline, uint32_t cell);

/* Resources, stores and tanks, by their handles' ids. */

/* Whether its capacity has been set to other than what it was given or scheduled. */
bool orr_resource_is_altered(const orr_timeline *timeline, uint32_t id);
/* What orr_resource_set_failures() was given, or NULL. */
const orr_type *orr_resource_failure_type(const orr_timeline *timeline, uint32_t id);
/* orr_resource_set_failures() for a prototype: nothing is drawn until orr_failures_begin(). */
void orr_resource_plan_failures(orr_env *env, orr_resource resource, const orr_type *type,
                                orr_failure_clock clock);
void orr_failures_begin(orr_timeline *timeline);
/* The number of the bank of these resources, for requests that take any one of them. It is 0 if they are few,
 * or if one of them is in another bank. */
uint32_t orr_bank_of(orr_timeline *timeline, const uint32_t *members, size_t count, bool may_make);
/* A bank closes when one of its members ranks its requests, or lets them overtake. */
bool orr_bank_is_open(const orr_timeline *timeline, uint32_t number);
uint32_t orr_bank_position(const orr_timeline *timeline, uint32_t id);
/* orr_wait_request() for any member of an open bank, with no rank or pre-emption. */
bool orr_wait_bank(orr_env *env, uint32_t number, double units, double priority, double timeout);
/* Releases, together, the members that the running process holds. */
void orr_bank_release(orr_timeline *timeline, uint32_t number);
/* orr_wait_request() for one resource, with no pre-emption. */
bool orr_wait_units(orr_env *env, uint32_t id, double units, double priority, bool ranked, double timeout);
/* Which circles count. Each kind is part of the one before. */
typedef enum {
    ORR_CIRCLES_PRESENT, /* also of one task, or that a changing rank or a shift after the end may break */
    ORR_CIRCLES_LASTING, /* those that only a process can break */
    ORR_CIRCLES_IN_ANY_ORDER, /* those that would last if any request could overtake */
} orr_circles;
/* The tasks that are in circles of waiting for each other's holdings, as uint32_t; or NULL. */
GArray *orr_deadlock_find(const orr_timeline *timeline, orr_circles which);
/* Who among those holds what, and waits for what: a line for each. Free it with g_free(). */
char *orr_deadlock_describe(const orr_timeline *timeline, const GArray *tasks);
/* Whether a task is queued for a resource, or would be if it were not paused. */
bool orr_task_awaits(const orr_timeline *timeline, uint32_t task, uint32_t resource);
/* Whether it holds units of a resource that has failures to come, which pause it. */
bool orr_task_may_break_down(const orr_timeline *timeline, uint32_t task);
/* Of all capacity schedules; 0 if none repeats. */
double orr_shifts_longest_period(const orr_timeline *timeline);
uint32_t orr_store_fields(const orr_timeline *timeline, uint32_t id);
size_t orr_store_length(const orr_timeline *timeline, uint32_t id);
double orr_tank_level_of(const orr_timeline *timeline, uint32_t id);
/* For the start of a run, while they are empty and nobody waits. */
void orr_store_set_capacity(orr_timeline *timeline, uint32_t id, double capacity);
void orr_tank_set_capacity(orr_timeline *timeline, uint32_t id, double capacity);
void orr_timeline_restart_statistics(orr_timeline *timeline);

/* Kinds and tasks. A task is a process or an event, and its number is the index in its handle. */

/* The kind that `type` has in `env`, made on first use. `type` may be the head of a larger struct. */
uint32_t orr_kind_of(orr_env *env, const orr_type *type);
uint32_t orr_kind_new(orr_env *env, const orr_type *type); /* the same, for a type that is known to be new */
/* orr_process_start() and orr_process_start_at() in the kind's own environment. */
orr_process orr_kind_start(orr_timeline *timeline, uint32_t kind, const void *frame);
orr_process orr_kind_start_at(orr_timeline *timeline, uint32_t kind, const void *frame, double time,
                              int priority);
/* Its live instances, oldest first: the one after `task`, or the first for 0. Gives 0 at the end. */
uint32_t orr_kind_next(const orr_timeline *timeline, uint32_t kind, uint32_t task);

/* Starts an external wait of the running process, like the orr_wait_*() calls. If it cannot (the run has
 * failed, or the process is ending), the wait is withdrawn at once. */
bool orr_wait_external(orr_env *env, orr_tag wait, double timeout);
/* A hand-over sets this bit in a resume point whose wait must begin again. The task's `due` is its old
 * deadline. */
#define ORR_POINT_AGAIN (UINT32_C(1) << 31)
/* Replaces the time-out of the external wait that the running process has just begun. */
void orr_wait_set_deadline(orr_timeline *timeline, double deadline);
/* Ends an external wait that is not paused, as ORR_SATISFIED. */
void orr_wait_finish(orr_timeline *timeline, uint32_t task);
/* Says whether the condition of a wait that is not paused holds. While it does the process is ready, but the
 * wait ends only when its turn comes. */
void orr_wait_satisfy(orr_timeline *timeline, uint32_t task, bool holds);
/* For a request that is being asked for its rank: it need not be asked again unless its wait pauses. */
void orr_wait_fix_rank(orr_timeline *timeline);
/* Ties something to a filtered get. It is withdrawn when the get ends or pauses, or is asked again. */
void orr_wait_attach(orr_timeline *timeline, uint32_t task, orr_tag tag);
/* Has a condition or a filter whose wait is not paused asked again. */
void orr_wait_ask_again(orr_timeline *timeline, uint32_t task);
/* The same for every filter. */
void orr_stores_ask_again(orr_timeline *timeline);

/* Gives the latest grant of the running process a number, other than 0, for the `regained` hook. */
void orr_holding_mark(orr_timeline *timeline, uint32_t mark);
/* orr_resource_schedule() with times that count from `origin`, which is not after now. */
void orr_resource_schedule_from(orr_env *env, orr_resource resource, const orr_sample *shifts, size_t count,
                                double period, double origin);

/* The environment of the innermost scope or event on this thread, or NULL. */
orr_env *orr_env_innermost(void);
/* Undoes orr_scope_enter(). */
void orr_scope_restore(const orr_env_scope *scope);

#include "events/access.h"

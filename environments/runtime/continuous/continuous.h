/* A run's continuous variables, equations, located conditions and work, as the main loop and the steps see
 * them. */
#pragma once

#include "core/stats/stats.h"
#include "environments/model/continuous/continuous.h"
#include "ode/methods/row.h"
#include <orrery/snapshot.h>

typedef struct orr_run orr_run;

/* The continuous state of a run. */
typedef struct {
    ORR_ARRAY(struct orr_flow) flow; /* one, or none until something is continuous */
    ORR_ARRAY(double) constants;     /* of the declared variables' C rates */
} orr_continuous;

extern const orr_layout orr_continuous_layout;

/* The rate of each declared variable, C ones too, from the run's cells as they stand; nothing is pulled. */
void orr_continuous_rates(orr_run *run, double *rates);

/* Whether a cell is that of an unknown, and its bounds in this run. */
orr_row orr_continuous_row(orr_run *run, uint32_t cell);

/* Running. */

/* Evaluates the `initial` and `guess` values into their cells, once parameters and variables have theirs.
 * Until orr_continuous_start() these are plain cells: pulling leaves them alone, and the steady start or a
 * hand-over may write them. */
void orr_continuous_prepare(orr_run *run);
/* Until then, gives each delay the value of its expression. */
void orr_continuous_guess_delays(orr_run *run);
/* Starts integrating from the cells' values, at the run's time. Guards can be added from here on. */
void orr_continuous_start(orr_run *run);
/* While `held`, as in a burn-in, only variables with a `guess` move. Call it after the start. */
void orr_continuous_hold(orr_run *run, bool held);
/* An environment has been removed: its variables hold from now on, and feed nothing. */
void orr_continuous_forget(orr_run *run, uint32_t env);

/* Before the clock moves: restarts what the instant touched, and steps ahead. Returns the next time at
 * which orr_continuous_arrive() must be called, or INFINITY; it is later than now. It may be called again
 * in the same instant, but call it only when no event is due, so that a pause changes nothing. A touch raises
 * the timeline's attention. */
double orr_continuous_commit(orr_run *run);
/* Phase 1, with the clock at the time that orr_continuous_commit() gave: flips guards, ends work, and
 * fails the run if a solver could get no further. */
void orr_continuous_arrive(orr_run *run);
/* Whether a guard or some work may yet wake a process or trigger: a run with neither has run dry. */
bool orr_continuous_is_awaited(const orr_run *run);

/* Refreshes the cell of a continuous variable, telling no watcher, and gives its value. */
double orr_continuous_pull(orr_run *run, uint32_t cell);
/* Assigns a continuous variable. Its guards are looked at when the timeline next tells watchers. False if the
 * cell is something else. */
bool orr_continuous_assign(orr_run *run, uint32_t cell, double value);
/* Tells watcher `id` of kind ORR_WATCHER_CONTINUOUS that its cell changed. */
void orr_continuous_notice(orr_run *run, uint32_t id);

/* Guards. One watches every cell that its condition reads, so its owner needs no watchers of its own.
 * `locals` are copied. Adding one reports nothing: ask whether it holds. */
uint32_t orr_guard_add(orr_run *run, uint32_t compiled, const double *locals, uint32_t owner);
bool orr_guard_holds(const orr_run *run, uint32_t guard);
void orr_guard_remove(orr_run *run, uint32_t guard);
/* Implemented by the conditions: the guard's truth has flipped, by a crossing or by an assignment. Take
 * `holds` as given. It may add and remove guards. */
void orr_condition_flip(orr_run *run, uint32_t owner, bool holds);
/* Likewise: it is about to flip, so prefetch what lies `depth` pointers from its owner. */
void orr_condition_expect(const orr_run *run, uint32_t owner, int depth);

/* Work. Puts the running process, whose frame is its locals, in an external wait of kind ORR_WAIT_WORK,
 * with a time-out unless that is INFINITY. Returns false, without waiting, if `until` already holds.
 * However the wait ends or pauses, the locals are written back first. */
bool orr_work_begin(orr_run *run, uint32_t compiled, double timeout);
/* Lets go of work that has ended. Call it before the run is saved. */
void orr_work_tidy(orr_run *run);
/* The hooks of that wait. */
void orr_work_withdraw(orr_run *run, uint32_t id);
void orr_work_pause(orr_run *run, uint32_t id);
void orr_work_resume(orr_run *run, uint32_t id);
double orr_work_earliest_end(orr_run *run, uint32_t id);
char *orr_work_describe(const orr_run *run, uint32_t id);

/* Keeps the values of equations that are worked out together, for a caller that reads many while nothing
 * changes. It starts as NULL. */
typedef GHashTable orr_memo;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_memo, g_hash_table_unref)
double orr_equation_value(orr_run *run, const orr_symbol *equation, orr_memo **memo);

/* Statistics over the whole path of a continuous variable or an equation. False unless it is
 * `recorded`. Reading changes nothing. */
bool orr_continuous_figures(orr_run *run, const orr_symbol *symbol, orr_memo **memo, orr_figures *figures);
/* The time that they cover. */
double orr_continuous_weight(orr_run *run, const orr_symbol *symbol);
/* For one that is `weighed`, adds to copies of its cell's distribution what they still lack. `sketch` may be
 * NULL. */
void orr_continuous_weigh_open_step(orr_run *run, const orr_symbol *symbol, orr_sketch *sketch,
                                    orr_histogram *histogram);
void orr_continuous_reset_statistics(orr_run *run);
uint64_t orr_continuous_steps(const orr_run *run); /* for `work.ode_steps` */

/* Saving. The layout holds only what C code has added. A load starts the variables, the work and the
 * conditions again as a run would, and then brings their solvers to where they were. */

/* A floating value. */
GVariant *orr_continuous_save_solvers(const orr_run *run);
/* Gives a job to a process's wait. `plan` is ORR_NO_INDEX for work in C. False if it is not to be had. */
bool orr_work_reclaim(orr_run *run, uint32_t id, uint32_t plan, uint32_t task, bool paused);
/* Once the timeline is loaded. It leaves the timeline's `order` to be set. */
bool orr_continuous_rejoin(orr_run *run, const orr_code *code, GError **error);
/* Once the conditions have rejoined too. */
bool orr_continuous_load_solvers(orr_run *run, GVariant *saved, GError **error);

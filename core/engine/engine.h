/* The fixed-step lane engine: it steps many copies (lanes) of one plant together.
 *
 * Signals, parameters, inputs, states and lines are numbered as in the graph. A lane's results
 * depend on nothing but that lane: not on its neighbours, the back end, the vector width or how
 * bursts are cut. Tick k is at time k * dt, and may be negative. */
#pragma once

#include <orrery/statistics.h>

typedef struct orr_graph orr_graph;
typedef struct orr_plan orr_plan; /* A plan is a graph made ready to run. Threads share it. */
/* An engine holds the state of some lanes. One thread uses it at a time. */
typedef struct orr_engine orr_engine;

typedef enum { ORR_BACKEND_AUTO, ORR_BACKEND_INTERPRETED, ORR_BACKEND_COMPILED } orr_backend;

/* Plans. */

/* Any signal can be read or watched. A watch on a PLAIN one is slower, and only the last have statistics. */
typedef enum { ORR_SIGNAL_PLAIN, ORR_SIGNAL_WATCHED, ORR_SIGNAL_SUMMARISED } orr_signal_role;

/* `roles` has that of each signal. The graph must outlive the plan, and the plan its engines. Freeing a plan
 * stops its compiler, if that is still at work. */
orr_plan *orr_plan_new(const orr_graph *graph, const orr_signal_role *roles);
void orr_plan_free(orr_plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_plan, orr_plan_free)

/* Gives a good number of lanes for an engine, which is a multiple of 8. It is lower for a large plant, and
 * for one whose lanes each end bursts at times of their own (`interrupted`). Any number works. */
uint32_t orr_plan_tile(const orr_plan *plan, bool interrupted);

/* Engines. */

typedef struct {
    orr_backend backend; /* COMPILED waits for the compiler, and interprets if there is none */
    /* The work to come over all engines of the plan, or 0 if that is unknown. AUTO also counts the work done.
     * */
    double lane_ticks;
    /* Tests limit a vector to this many doubles. With 0 it is the CPU's widest. */
    unsigned width;
    const int *halt; /* once this is not 0, the compiler is not waited for; may be NULL */
} orr_engine_options;

/* Every lane starts as after orr_engine_restart(engine, 0). `options` may be NULL. Fails only for
 * lack of memory. */
orr_engine *orr_engine_new(orr_plan *plan, uint32_t lanes, const orr_engine_options *options, GError **error);
void orr_engine_free(orr_engine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_engine, orr_engine_free)

/* Readies the engine for new runs, reusing its memory: the graph's default parameters, zero inputs, no
 * ramps, watches or statistics, no lane frozen, and `tick` next. For each lane, then set its key,
 * parameters and inputs and call orr_engine_initialise(), or copy or load a lane into it. */
void orr_engine_restart(orr_engine *engine, int64_t tick);
/* Gives the lane's states, lines and signals their initial values, from its parameters and inputs. */
void orr_engine_initialise(orr_engine *engine, uint32_t lane);
/* Starts the lane's random sources from their stationary distributions. */
void orr_engine_scatter(orr_engine *engine, uint32_t lane);

int64_t orr_engine_tick(const orr_engine *engine);        /* the next tick to run */
orr_backend orr_engine_backend(const orr_engine *engine); /* which one ran the latest burst */

/* Runs whole ticks (outputs, statistics, states) up to but not including `end`, and returns the next
 * tick. It returns early after a tick on which a watch tripped or a lane failed. Afterwards signals
 * read as the outputs of the last tick run, which is the row for that tick. */
int64_t orr_engine_advance(orr_engine *engine, int64_t end);
/* An advance may put off the work that no watch needs, until a call looks at it. After this none is left, so
 * that reading the engine changes nothing, and threads may share that. */
void orr_engine_catch_up(orr_engine *engine);
/* Whether the latest advance ended early, because a watch tripped or a lane failed. */
bool orr_engine_is_alerted(const orr_engine *engine);

/* Why the lane cannot go on (a dead time that is negative or too long), or NULL. */
const GError *orr_engine_failure(const orr_engine *engine, uint32_t lane);

/* One lane. Every change takes effect at the next tick. */

/* Each place that draws gets its stream from these two and its full name. May be changed mid-run. */
void orr_engine_set_key(orr_engine *engine, uint32_t lane, uint64_t seed, uint64_t noise_key);

double orr_engine_signal(const orr_engine *engine, uint32_t lane, uint32_t signal);
void orr_engine_set_signal(orr_engine *engine, uint32_t lane, uint32_t signal, double value);
double orr_engine_input(const orr_engine *engine, uint32_t lane, uint32_t input);
void orr_engine_set_input(orr_engine *engine, uint32_t lane, uint32_t input, double value);

/* These read and set all lanes at once. Rows are aligned and padded for any vector. Write to an input's row,
 * and then send it. */
void orr_engine_read_signals(const orr_engine *engine, uint32_t signal, double *row);
double *orr_engine_inputs(const orr_engine *engine, uint32_t input);
void orr_engine_send_inputs(orr_engine *engine, uint32_t input);

/* The value that the next tick would use. */
double orr_engine_parameter(const orr_engine *engine, uint32_t lane, uint32_t parameter);
/* Cancels the parameter's ramp, if it has one. */
void orr_engine_set_parameter(orr_engine *engine, uint32_t lane, uint32_t parameter, double value);
/* The same, with a value for each lane. */
void orr_engine_set_parameters(orr_engine *engine, uint32_t parameter, const double *values);
/* The next tick uses the value now held, and the value is `to` from `over` seconds after that tick. */
void orr_engine_ramp_parameter(orr_engine *engine, uint32_t lane, uint32_t parameter, double to, double over);
/* The seconds from the next tick to the end of its ramp, which is at `*to`; or 0, with no ramp. */
double orr_engine_ramp_left(const orr_engine *engine, uint32_t lane, uint32_t parameter, double *to);

double orr_engine_state(const orr_engine *engine, uint32_t lane, uint32_t state);
void orr_engine_set_state(orr_engine *engine, uint32_t lane, uint32_t state, double value);
/* Ages run from 1, for the latest value, to the line's length in this lane. */
uint32_t orr_engine_line_length(const orr_engine *engine, uint32_t lane, uint32_t line);
double orr_engine_line(const orr_engine *engine, uint32_t lane, uint32_t line, uint32_t age);
void orr_engine_set_line(orr_engine *engine, uint32_t lane, uint32_t line, uint32_t age, double value);
/* The memory of one of the graph's calls. */
double *orr_engine_memory(const orr_engine *engine, uint32_t lane, uint32_t call);
/* Makes the whole history of a line `value`, as at rest. */
void orr_engine_fill_line(orr_engine *engine, uint32_t lane, uint32_t line, double value);

/* Watches. A lane has at most one on each signal; a new one replaces it. It trips on a tick where the
 * signal is below `lo` or above `hi`, or where it is NaN and was not when the watch was set, or the
 * reverse. So lo = hi = the present value watches for any change. A tripped watch stays set. */
void orr_engine_watch(orr_engine *engine, uint32_t lane, uint32_t signal, double lo, double hi);
void orr_engine_unwatch(orr_engine *engine, uint32_t lane, uint32_t signal);
/* Whether a watch of the lane tripped on the last tick of the latest advance. */
bool orr_engine_tripped(const orr_engine *engine, uint32_t lane);

/* The statistics of a summarised signal over every tick, with NaN left out. `final` is its latest value. */
orr_figures orr_engine_figures(const orr_engine *engine, uint32_t lane, uint32_t signal);
void orr_engine_reset_summaries(orr_engine *engine, uint32_t lane);
/* Ends a lane: its signals and summaries keep their values, and it no longer trips or fails. */
void orr_engine_freeze(orr_engine *engine, uint32_t lane);

/* Copying and saving. Both carry all of a lane but its watches: key, parameters, ramps, inputs, states,
 * lines, signals and summaries. Both also set the engine's tick to that of the source, so all the lanes of
 * an engine must come from one tick. */

/* The engines share a plan; they may differ in lanes and options. */
bool orr_engine_copy_lane(orr_engine *to, uint32_t to_lane, const orr_engine *from, uint32_t from_lane,
                          GError **error);
/* Estimates the memory that a copy of the lane takes. */
size_t orr_engine_lane_bytes(const orr_engine *engine, uint32_t lane);
/* Saves the lane as a floating GVariant, in which each item is keyed by its name. */
GVariant *orr_engine_save_lane(const orr_engine *engine, uint32_t lane);
bool orr_engine_load_lane(orr_engine *engine, uint32_t lane, GVariant *saved, GError **error);

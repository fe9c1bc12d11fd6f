/* The snapshot file: a checked envelope around a scenario and the state of its runs. docs/snapshots.md gives
 * the envelope. Its content is a dictionary:
 *
 *   kind      "environment" or "experiment"
 *   release   the version that wrote it
 *   scenario  `nodes`, parents first, and `texts`, in which each text is an offset and ends with a NUL
 *   legend    a line for each trigger, intervention and start, with its target or text and its place
 *   body      for an environment, `run` and `keep_rows`; for an experiment, its results so far, its paused
 *             runs, and `run` for a lone one that has ended
 *
 * A node has a `depth`, a `kind`, a `key`, its `text` or `numbers`, and the file, line and column of itself
 * and of its key. The kinds are m (map), l (list), t (text), n (numbers), and P, O and R for the name of a
 * process, an operator or rates in C. A run has:
 *
 *   timeline  the clock, names, values, ramps and statistics; pending events in their order; processes,
 *             with their frames and waits; queues; streams
 *   plant     its parameters, ramps, states, delay lines, signals and summaries
 *   run       its keys and counters; pending changes; whether each condition holds; the variables, work and
 *             solver options that C code has added
 *   targets   the full name of each pending change's target
 *   solvers   in `summary`, the value and statistics of each continuous variable; in `details` and `guards`,
 *             the steps in progress and the crossings that they have found
 *
 * A record is a dictionary by field name, and many records are a dictionary of columns. A column of numbers
 * is an array. A column of arrays is (auv): their lengths, and then a column of all their elements. A reader
 * ignores fields that it does not know, and gives missing ones their defaults.
 *
 * How a run is wired is not saved. A reader compiles the scenario, and builds the event lists and waiting
 * lines from times, priorities and orders. It starts each continuous variable, trigger, `until` and `work`
 * again by the calls that a run uses, and lays the saved steps over the result. If `solvers.summary.shape`,
 * a hash of how the variables were divided among solvers, differs, the solvers start afresh from the values.
 *
 * Values, streams, the plant, the targets of changes, results, drawn parameters and C code are found again by
 * full name, and what the snapshot lacks starts as in a new run. The rest is found by written order, parents
 * first, and a reader that disagrees refuses the snapshot and says where:
 *
 * - Environments, kinds of process, resources, stores, tanks and events must agree with `timeline.names`.
 * - Triggers, interventions and starts must agree with the `legend`, which in a sweep is the first point's.
 * - The step at which a process waits, and its locals, must agree with its kind's `version`.
 * - Frames in C hold the numbers of variables and streams, so those must agree while C processes or events
 *   are alive. A release must therefore keep the numbers that an existing scenario gets.
 *
 * To change what is saved:
 *
 * - Add a new field to its layout, with zero meaning what older releases did. Check it on loading, or derive
 *   it and leave it unsaved. Dropping a field needs nothing.
 * - Give a field with a new meaning a new name, keep the old one, and convert it in the layout's `loaded`.
 * - If what a solver keeps changes, raise SOLVER_FORM in ode/islands/progress.c.
 * - If a scenario's meaning or validity changes, raise FORMAT, once in a release, and add a row to
 *   migration.c that rewrites an older scenario to say what it meant. Test that in test_migration.c, with a
 *   snapshot that the older release wrote. Format 1 differs from format 2 only in this way.
 * - For anything else, raise FORMAT, and rewrite older content in read_content().
 *
 * The tests run the snapshots in tests/environments/samples/ to their ends; test_samples.c says how to write
 * new ones. At a release, add samples named for its format. Those of a released format are never replaced. */
#pragma once

#include <orrery/snapshot.h>

/* The file's bytes. `body` is an a{sv} that may be floating, and `kind` says what it holds: "environment" or
 * "experiment". */
GBytes *orr_snapshot_pack(const char *kind, const orr_model *model, GVariant *body, GError **error);
/* Takes `bytes`, which may be NULL after an error, and replaces the file with them. */
bool orr_snapshot_write(const char *path, GBytes *bytes, GError **error);

typedef struct {
    const char *name; /* for messages */
    bool is_experiment;
    orr_spec *source; /* with today's meaning */
    GStrv fingerprint;
    GVariant *body;
} orr_snapshot;

/* These fill an all-zero snapshot, which must be cleared even after a failure. */
bool orr_snapshot_read(orr_snapshot *snapshot, const char *path, const orr_code *code, GError **error);
bool orr_snapshot_unpack(orr_snapshot *snapshot, GBytes *bytes, const orr_code *code, GError **error);
void orr_snapshot_clear(orr_snapshot *snapshot);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(orr_snapshot, orr_snapshot_clear)

/* Whether its runs can be loaded into a model that was compiled from its scenario. */
bool orr_snapshot_fits(const orr_snapshot *snapshot, const orr_model *model, GError **error);
/* The saved run of an environment, or of an experiment that has only one. */
GVariant *orr_snapshot_lone_run(const orr_snapshot *snapshot, GError **error);

/* The snapshot file: a checked envelope around a scenario and the state of its runs. */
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

/* The snapshot file: a checked envelope around a scenario and the state of its runs. */
#pragma once

#include <orrery/snapshot.h>

/* Writes `body`, an a{sv} that may be floating, with the model's scenario and fingerprint. `kind` says what
 * the body holds: "environment" or "experiment". */
bool orr_snapshot_write(const char *path, const char *kind, const orr_model *model, GVariant *body,
                        GError **error);

/* The body of a file that is whole and of that kind. `*model` gets its scenario, compiled; the caller must
 * release that even after a failure. */
GVariant *orr_snapshot_read(const char *path, const char *kind, const orr_code *code, orr_model **model,
                            GError **error);

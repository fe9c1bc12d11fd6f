/* Saving a running tree to a file, and going on from it bit for bit. */
#pragma once

#include <orrery/plant.h>

G_BEGIN_DECLS

/* The C code that a snapshot refers to by name. Each list ends with NULL, and may be NULL. */
typedef struct orr_code {
    const void *const *processes; /* orr_type */
    const void *const *events;    /* orr_type */
    const void *const *operators; /* orr_operator_type */
    const void *const *rates;     /* orr_rates_type */
    const void *const *methods;   /* orr_custom_method */
} orr_code;

/* Replaces `path` atomically and durably. The tree must not be running. */
ORR_API bool orr_env_save(const orr_env *env, const char *path, GError **error);
/* `code` may be NULL when the model has none. The snapshot may also be an experiment's, of one run. */
ORR_API orr_env *orr_env_restore(const char *path, const orr_code *code, GError **error);

/* The same, with the file's bytes in memory. */
ORR_API GBytes *orr_env_save_bytes(const orr_env *env, GError **error);
ORR_API orr_env *orr_env_restore_bytes(GBytes *bytes, const orr_code *code, GError **error);

/* The same for all the lanes of a plant, none of which may have failed. */
ORR_API GBytes *orr_plant_save_bytes(const orr_plant *plant, GError **error);
ORR_API orr_plant *orr_plant_restore_bytes(GBytes *bytes, const orr_code *code, GError **error);

/* Whether a regular file begins as a snapshot does. */
ORR_API bool orr_file_is_snapshot(const char *path);

G_END_DECLS

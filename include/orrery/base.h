/* Errors, places in a scenario, and the version. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ORR_API __attribute__((visibility("default")))
/* GCC 12 loses the hints of GLib's own forms of these. */
#define ORR_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define ORR_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

G_BEGIN_DECLS

typedef struct orr_spec orr_spec;   /* a description */
typedef struct orr_model orr_model; /* a description, checked and compiled */
typedef struct orr_env orr_env;     /* one environment of a running tree */

#define ORR_ERROR orr_error_quark()

typedef enum {
    ORR_ERROR_SCENARIO, /* the description is wrong */
    ORR_ERROR_LIMIT,    /* something is larger than limits.h allows */
    ORR_ERROR_MISUSE,   /* a call broke its contract */
    ORR_ERROR_STALE,    /* a handle outlived what it named */
    ORR_ERROR_RUN,      /* the model went wrong while running */
    ORR_ERROR_SOLVER,   /* continuous variables could not be integrated */
    ORR_ERROR_UNSTEADY, /* the plant has no steady start */
    ORR_ERROR_SNAPSHOT, /* a snapshot is damaged or does not match */
    ORR_ERROR_IO,
} orr_error_code;

/* Where something was written. `file` is an interned string, or NULL for nowhere; lines and
 * columns count from 1, and columns count characters. */
typedef struct {
    const char *file;
    uint32_t line, column;
} orr_place;

#define ORR_NOWHERE ((orr_place){NULL, 0, 0})

typedef struct {
    orr_place place;
    char *text; /* the cause and a likely fix */
} orr_problem;

ORR_API GQuark orr_error_quark(void);

/* Adds a problem to `*error`, creating it if need be, so that one error can list many. Its message
 * has a line for each: "FILE:LINE:COLUMN: text". Repeats, and problems past ORR_MAX_PROBLEMS, are
 * dropped. Returns false, for use in a return statement. */
ORR_API bool orr_error_add(GError **error, orr_error_code code, orr_place place, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Adds the problems of `other`, which may be NULL. */
ORR_API void orr_error_merge(GError **error, const GError *other);

/* The problems of an error made by orr_error_add(); none for any other. */
ORR_API const orr_problem *orr_error_problems(const GError *error, size_t *count);

/* Whether further problems would be dropped. */
ORR_API bool orr_error_is_full(const GError *error);

/* Finds the likely meaning of a misspelt word: offer each candidate, then ask for the hint. */
typedef struct {
    const char *word;
    const char *best;
    unsigned distance;
} orr_nearest;

ORR_API void orr_nearest_offer(orr_nearest *nearest, const char *candidate);
/* "; did you mean 'x'?", or "" when nothing was close. Free it with g_free(). */
ORR_API char *orr_nearest_hint(const orr_nearest *nearest);

ORR_API const char *orr_version(void);

G_END_DECLS

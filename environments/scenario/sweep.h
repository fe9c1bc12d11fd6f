/* The key `sweep`. It is a map of lists, which are crossed, or a list of points. Those are maps, or else rows
 * after a first one that has the names. A column of numbers among the rows holds one or more of them. */
#pragma once

#include <orrery/spec.h>

typedef struct {
    const orr_spec *spec;
    GPtrArray *names;
    GArray *places; /* Each name was written at one of these. */
    size_t point_count;
    /* These two go by point, and then by name. */
    const char **settings; /* A number has NULL until orr_sweep_setting() spells it. */
    double *values;        /* A setting that is no number has NaN. */
    const orr_spec **rows; /* Each point of a list was written in one of these. */
    GStringChunk *texts;
} orr_sweep;

/* Fills an all-zero sweep, which must be cleared even after a failure. It refers to `scenario`. With no
 * sweep, there is one point and no name. */
bool orr_sweep_read(orr_sweep *sweep, const orr_spec *scenario, GError **error);
void orr_sweep_clear(orr_sweep *sweep);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(orr_sweep, orr_sweep_clear)

static inline size_t orr_sweep_index(const orr_sweep *sweep, size_t point, size_t name) {
    return point * sweep->names->len + name;
}

/* The text of a setting, on any thread. A point that leaves a name as the scenario has it may have "". */
const char *orr_sweep_setting(const orr_sweep *sweep, size_t point, size_t name);

/* Gives a point's settings to a raw description. Where `instead` is not NULL and has a text for a name, that
 * is given in place of the setting. */
bool orr_sweep_apply(const orr_sweep *sweep, size_t point, const char *const *instead, orr_spec *raw,
                     GError **error);
/* Adds a problem that says which point the earlier ones are at. */
void orr_sweep_blame(const orr_sweep *sweep, size_t point, GError **error);

/* Takes a name out of the sweep of a raw description. */
void orr_sweep_drop(orr_spec *raw, const char *name);
/* Replaces the name of a file, which is the sweep of a raw description, by the rows of that file. */
bool orr_sweep_read_csv(orr_spec *raw, GBytes *bytes, const char *path, GError **error);

/* Writes what --out does. */
#pragma once

#include "gather.h"

typedef struct {
    char *folder, *title, **assignments;
    bool with_series, replaces;
    /* For an experiment that has been run: how it ended, and what has each of its tables, or NULL for none.
     * With no runs here, the experiment is run. */
    orr_experiment_status status;
    const py_gathering *tables[PY_TABLES];
} py_files;

/* `control` gathers nothing, but gets the progress and may cancel. */
bool py_write(py_gathering *control, orr_experiment *experiment, double until, const py_files *files,
              GError **error);

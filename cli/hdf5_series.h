/* Rows in an HDF5 file: a matrix `series`, and the names of its `columns`. */
#pragma once

#include <orrery/base.h>

typedef struct orr_hdf5_series orr_hdf5_series;

orr_hdf5_series *orr_hdf5_series_new(const char *path, const GPtrArray *columns, GError **error);
/* Room for the next row, valid until the next call. NULL if earlier rows could not be written. */
double *orr_hdf5_series_add(orr_hdf5_series *series, GError **error);
/* Writes what is left, and frees `series` either way. */
bool orr_hdf5_series_close(orr_hdf5_series *series, GError **error);

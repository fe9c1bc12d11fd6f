/* series.h5 is a header and then its rows, as plain doubles. HDF5 writes only the header, so a kill cannot
 * spoil the file, and rows are added to it and sorted as those of a CSV file are. */
#pragma once

#include <orrery/base.h>

/* The start of a file with a matrix `series` of so many rows, and the names of its `columns`. Its length does
 * not depend on the rows. `scratch` is the path of a working file. */
GBytes *cli_hdf5_header(const GPtrArray *columns, uint64_t rows, const char *scratch, GError **error);

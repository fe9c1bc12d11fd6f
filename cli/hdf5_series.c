#include "hdf5_series.h"

#include "folder.h"

#include <hdf5.h>

enum { CHUNK_VALUES = 1 << 15 };

struct orr_hdf5_series {
    char *path;
    hid_t file, matrix;
    hsize_t width, chunk_rows, written, held;
    double *chunk;
};

/* A call that is given the id of one that failed fails too, so only the last of each chain is tested. */

static bool write_names(hid_t file, const GPtrArray *names) {
    hid_t text = H5Tcopy(H5T_C_S1), space = H5Screate_simple(1, &(hsize_t){names->len}, NULL);
    H5Tset_size(text, H5T_VARIABLE);
    H5Tset_cset(text, H5T_CSET_UTF8);
    hid_t columns = H5Dcreate2(file, "columns", text, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    bool done = H5Dwrite(columns, text, H5S_ALL, H5S_ALL, H5P_DEFAULT, names->pdata) >= 0;
    H5Sclose(space);
    H5Tclose(text);
    return H5Dclose(columns) >= 0 && done;
}

static hid_t create_matrix(const orr_hdf5_series *series) {
    hid_t space =
        H5Screate_simple(2, (hsize_t[]){0, series->width}, (hsize_t[]){H5S_UNLIMITED, series->width});
    hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(layout, 2, (hsize_t[]){series->chunk_rows, series->width});
    hid_t matrix =
        H5Dcreate2(series->file, "series", H5T_IEEE_F64LE, space, H5P_DEFAULT, layout, H5P_DEFAULT);
    H5Pclose(layout);
    H5Sclose(space);
    return matrix;
}

orr_hdf5_series *orr_hdf5_series_new(const char *path, const GPtrArray *columns, GError **error) {
    H5dont_atexit(); /* its exit handler crashes on a file that could not be closed */
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    orr_hdf5_series *series = g_new0(orr_hdf5_series, 1);
    series->path = g_strdup(path);
    series->width = columns->len;
    series->chunk_rows = MAX(CHUNK_VALUES / series->width, 1);
    series->chunk = g_new(double, series->chunk_rows * series->width);
    series->file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    series->matrix = create_matrix(series);
    if (series->matrix >= 0 && write_names(series->file, columns))
        return series;
    orr_io_error(error, "write", path);
    orr_hdf5_series_close(series, NULL);
    return NULL;
}

static bool write_chunk(orr_hdf5_series *series) {
    hsize_t start[] = {series->written, 0}, size[] = {series->held, series->width};
    series->written += series->held;
    series->held = 0;
    if (H5Dset_extent(series->matrix, (hsize_t[]){series->written, series->width}) < 0)
        return false;
    hid_t from = H5Screate_simple(2, size, NULL), to = H5Dget_space(series->matrix);
    bool done = H5Sselect_hyperslab(to, H5S_SELECT_SET, start, NULL, size, NULL) >= 0 &&
                H5Dwrite(series->matrix, H5T_NATIVE_DOUBLE, from, to, H5P_DEFAULT, series->chunk) >= 0;
    H5Sclose(from);
    H5Sclose(to);
    return done;
}

double *orr_hdf5_series_add(orr_hdf5_series *series, GError **error) {
    if (series->held < series->chunk_rows || write_chunk(series))
        return series->chunk + series->held++ * series->width;
    orr_io_error(error, "write", series->path);
    return NULL;
}

bool orr_hdf5_series_close(orr_hdf5_series *series, GError **error) {
    bool done = !series->held || write_chunk(series);
    done &= H5Dclose(series->matrix) >= 0;
    done &= H5Fclose(series->file) >= 0;
    if (!done)
        orr_io_error(error, "write", series->path);
    g_free(series->path);
    g_free(series->chunk);
    g_free(series);
    return done;
}

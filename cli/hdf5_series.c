#include "hdf5_series.h"

#include "folder.h"

#include <errno.h>
#include <hdf5.h>

enum { CHUNK_VALUES = 1 << 15 };

struct orr_hdf5_series {
    char *path;
    hid_t file, matrix;
    hsize_t width, chunk_rows, written, held;
    double *chunk;
    int failure; /* errno at the first call that failed, which later calls would overwrite */
};

/* Stands in for HDF5's printing, so no call's result need be tested. */
static herr_t note_failure(G_GNUC_UNUSED hid_t stack, void *data) {
    orr_hdf5_series *series = data;
    if (!series->failure)
        series->failure = errno ? errno : EIO;
    return 0;
}

static bool is_sound(const orr_hdf5_series *series, GError **error) {
    errno = series->failure;
    return !errno || orr_io_error(error, "write", series->path);
}

/* The folder is locked already, and the file systems of clusters often refuse HDF5's own lock. */
static hid_t create_file(const char *path) {
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
#if H5_VERSION_GE(1, 12, 1) || !H5_VERSION_GE(1, 11, 0) /* 1.12.0 came out before 1.10.7 */
    H5Pset_file_locking(access, false, true);
#endif
    hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access);
    H5Pclose(access);
    return file;
}

static void write_names(hid_t file, hid_t layout, const GPtrArray *names) {
    hid_t text = H5Tcopy(H5T_C_S1), space = H5Screate_simple(1, &(hsize_t){names->len}, NULL);
    H5Tset_size(text, H5T_VARIABLE);
    H5Tset_cset(text, H5T_CSET_UTF8);
    hid_t columns = H5Dcreate2(file, "columns", text, space, H5P_DEFAULT, layout, H5P_DEFAULT);
    H5Dwrite(columns, text, H5S_ALL, H5S_ALL, H5P_DEFAULT, names->pdata);
    H5Dclose(columns);
    H5Sclose(space);
    H5Tclose(text);
}

static void create_datasets(orr_hdf5_series *series, const GPtrArray *names) {
    hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_obj_track_times(layout, false); /* the same rows give the same bytes */
    write_names(series->file, layout, names);
    hid_t space =
        H5Screate_simple(2, (hsize_t[]){0, series->width}, (hsize_t[]){H5S_UNLIMITED, series->width});
    H5Pset_chunk(layout, 2, (hsize_t[]){series->chunk_rows, series->width});
    series->matrix =
        H5Dcreate2(series->file, "series", H5T_IEEE_F64LE, space, H5P_DEFAULT, layout, H5P_DEFAULT);
    H5Sclose(space);
    H5Pclose(layout);
}

orr_hdf5_series *orr_hdf5_series_new(const char *path, const GPtrArray *columns, GError **error) {
    orr_hdf5_series *series = g_new(orr_hdf5_series, 1);
    *series = (orr_hdf5_series){g_strdup(path), .width = columns->len,
                                .chunk_rows = MAX(CHUNK_VALUES / columns->len, 1)};
    series->chunk = g_new(double, series->chunk_rows * series->width);
    H5dont_atexit(); /* its exit handler crashes on a file that could not be closed */
    H5Eset_auto2(H5E_DEFAULT, note_failure, series);
    series->file = create_file(path);
    create_datasets(series, columns);
    if (is_sound(series, error))
        return series;
    orr_hdf5_series_close(series, NULL);
    return NULL;
}

static void write_chunk(orr_hdf5_series *series) {
    hsize_t start[] = {series->written, 0}, size[] = {series->held, series->width};
    series->written += series->held;
    series->held = 0;
    H5Dset_extent(series->matrix, (hsize_t[]){series->written, series->width});
    hid_t from = H5Screate_simple(2, size, NULL), to = H5Dget_space(series->matrix);
    H5Sselect_hyperslab(to, H5S_SELECT_SET, start, NULL, size, NULL);
    H5Dwrite(series->matrix, H5T_NATIVE_DOUBLE, from, to, H5P_DEFAULT, series->chunk);
    H5Sclose(from);
    H5Sclose(to);
}

double *orr_hdf5_series_add(orr_hdf5_series *series, GError **error) {
    if (series->held == series->chunk_rows)
        write_chunk(series);
    return is_sound(series, error) ? series->chunk + series->held++ * series->width : NULL;
}

bool orr_hdf5_series_close(orr_hdf5_series *series, GError **error) {
    if (series->held)
        write_chunk(series);
    H5Dclose(series->matrix);
    H5Fclose(series->file);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    bool done = is_sound(series, error);
    g_free(series->path);
    g_free(series->chunk);
    g_free(series);
    return done;
}

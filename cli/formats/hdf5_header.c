#include "hdf5_header.h"

#include "../common/io_error.h"

#include <errno.h>
#include <hdf5.h>
#include <sys/stat.h>
#include <unistd.h>

/* Stands in for HDF5's printing, so no call's result need be tested. It keeps the first errno. */
static herr_t note_failure(G_GNUC_UNUSED hid_t stack, void *data) {
    int *failure = data;
    if (!*failure)
        *failure = errno ? errno : EIO;
    return 0;
}

/* The folder is locked already, and the file systems of clusters often refuse HDF5's own lock. */
static hid_t create_file(const char *path) {
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
#if H5_VERSION_GE(1, 12, 1) || !H5_VERSION_GE(1, 11, 0) /* 1.12.0 came out before 1.10.7 */
    H5Pset_file_locking(access, false, true);
#endif
    /* Nothing is set aside for later, so the matrix comes last. */
    H5Pset_meta_block_size(access, 0);
    H5Pset_small_data_block_size(access, 0);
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

/* The matrix is allocated but not written, so it is a hole in a sparse file. */
static void create_datasets(hid_t file, const GPtrArray *names, uint64_t rows) {
    hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_obj_track_times(layout, false); /* the same rows give the same bytes */
    write_names(file, layout, names);
    H5Pset_alloc_time(layout, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER);
    hid_t space = H5Screate_simple(2, (hsize_t[]){rows, names->len}, NULL);
    H5Dclose(H5Dcreate2(file, "series", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, layout, H5P_DEFAULT));
    H5Sclose(space);
    H5Pclose(layout);
}

GBytes *cli_hdf5_header(const GPtrArray *columns, uint64_t rows, const char *scratch, GError **error) {
    int failure = errno = 0;
    H5dont_atexit(); /* its exit handler crashes on a file that could not be closed */
    H5Eset_auto2(H5E_DEFAULT, note_failure, &failure);
    hid_t file = create_file(scratch);
    create_datasets(file, columns, rows);
    H5Fclose(file);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    struct stat whole;
    char *header = NULL;
    size_t length = 0;
    errno = failure;
    if (failure || stat(scratch, &whole) != 0 ||
        truncate(scratch, whole.st_size - (off_t)(rows * columns->len * sizeof(double))) != 0 ||
        !g_file_get_contents(scratch, &header, &length, NULL))
        cli_io_error(error, "write", scratch);
    unlink(scratch);
    return header ? g_bytes_new_take(header, length) : NULL;
}

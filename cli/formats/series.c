/* series.csv and series.h5: the recorded rows. */
#include "columns.h"
#include "csv.h"
#include "hdf5_header.h"

#include <string.h>

static GPtrArray *column_names(const cli_context *context, bool dated) {
    GPtrArray *names = cli_columns_new("run,time");
    cli_columns_add(names, context->facts->series, context->facts->series_count);
    cli_columns_add_optional(names, context, dated);
    return names;
}

static bool write_csv_header(void *context, G_GNUC_UNUSED uint64_t body_bytes, GString *out,
                             G_GNUC_UNUSED GError **error) {
    g_autoptr(GPtrArray) names = column_names(context, true);
    cli_columns_write_header(out, names);
    return true;
}

static void format_csv_rows(void *context, const orr_rows *rows, GString *out) {
    for (size_t i = 0; i < rows->count; i++) {
        const double *row = rows->values + i * rows->width;
        cli_csv_unsigned(out, rows->run);
        cli_csv_numbers(out, row, rows->width);
        cli_columns_end_row(out, context, rows->point, row[0]);
    }
}

const cli_writer cli_series_csv_writer = {
    "series.csv",
    .series = "csv",
    .header = write_csv_header,
    .format_rows = format_csv_rows,
};

static bool write_hdf5_header(void *self, uint64_t body_bytes, GString *out, GError **error) {
    const cli_context *context = self;
    g_autoptr(GPtrArray) names = column_names(context, false);
    cli_columns_make_distinct(names);
    uint64_t rows = body_bytes / (names->len * sizeof(double));
    g_autoptr(GBytes) header = CLI_HAVE_HDF5 ? cli_hdf5_header(names, rows, context->scratch, error) : NULL;
    if (header)
        g_string_append_len(out, g_bytes_get_data(header, NULL), (gssize)g_bytes_get_size(header));
    return header;
}

static void add_hdf5_rows(void *self, const orr_rows *rows, GString *out) {
    const cli_context *context = self;
    size_t width = 1 + rows->width + (context->facts->swept_count > 0);
    double *row = (double *)g_string_set_size(out, rows->count * width * sizeof *row)->str;
    for (size_t i = 0; i < rows->count; i++, row += width) {
        row[0] = (double)rows->run;
        memcpy(row + 1, rows->values + i * rows->width, rows->width * sizeof *row);
        if (context->facts->swept_count)
            row[1 + rows->width] = (double)rows->point;
    }
}

const cli_writer cli_series_hdf5_writer = {
    "series.h5",
    .series = "hdf5",
    .header = write_hdf5_header,
    .header_changes = true,
    .add_rows = add_hdf5_rows,
};

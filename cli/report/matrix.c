#include "matrix.h"

#include <math.h>
#include <string.h>

double *cli_matrix_append(cli_matrix *matrix) {
    if (matrix->rows == matrix->capacity) {
        matrix->capacity = MAX(2 * matrix->capacity, 1);
        matrix->values = g_realloc_n(matrix->values, matrix->capacity, matrix->width * sizeof(double));
    }
    return cli_matrix_row(matrix, matrix->rows++);
}

double *cli_matrix_reach(cli_matrix *matrix, size_t row) {
    while (matrix->rows <= row) {
        double *added = cli_matrix_append(matrix);
        for (size_t i = 0; i < matrix->width; i++)
            added[i] = NAN;
    }
    return cli_matrix_row(matrix, row);
}

void cli_matrix_copy_row(cli_matrix *matrix, size_t to, size_t from) {
    memmove(cli_matrix_row(matrix, to), cli_matrix_row(matrix, from), matrix->width * sizeof(double));
}

void cli_matrix_clear(cli_matrix *matrix) {
    g_free(matrix->values);
    *matrix = (cli_matrix){.width = matrix->width};
}

GVariant *cli_matrix_save(const cli_matrix *matrix) {
    return g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, matrix->values, matrix->rows * matrix->width,
                                     sizeof(double));
}

bool cli_matrix_restore(cli_matrix *matrix, GVariant *saved, size_t child) {
    g_autoptr(GVariant) numbers = g_variant_get_child_value(saved, child);
    size_t count = 0;
    const double *values = g_variant_get_fixed_array(numbers, &count, sizeof *values);
    if (!count || !matrix->width || count % matrix->width)
        return !count;
    matrix->values = g_memdup2(values, count * sizeof *values);
    matrix->rows = matrix->capacity = count / matrix->width;
    return true;
}

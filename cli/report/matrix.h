/* A growing matrix of numbers. What the report gathers is held in these, which a snapshot can keep. */
#pragma once

#include "payload.h"

typedef struct {
    double *values;
    size_t width, rows, capacity;
} cli_matrix;

static inline double *cli_matrix_row(const cli_matrix *matrix, size_t row) {
    return matrix->values + row * matrix->width;
}

static inline cli_column cli_matrix_column(const cli_matrix *matrix, size_t column) {
    return (cli_column){matrix->rows ? matrix->values + column : NULL, matrix->rows, matrix->width};
}

/* Adds a row, which the caller must fill. */
double *cli_matrix_append(cli_matrix *matrix);
/* Gives a row, after adding rows of NaN until there is one of that index. */
double *cli_matrix_reach(cli_matrix *matrix, size_t row);
void cli_matrix_copy_row(cli_matrix *matrix, size_t to, size_t from);
/* Frees its rows, and keeps its width. */
void cli_matrix_clear(cli_matrix *matrix);

/* Gives a floating value of type "ad". */
GVariant *cli_matrix_save(const cli_matrix *matrix);
/* Fills an empty matrix from one child of `saved`. Fails unless that is a whole number of rows. */
bool cli_matrix_restore(cli_matrix *matrix, GVariant *saved, size_t child);

/* What kind of equation a variable of a system has. */
#pragma once

typedef enum {
    ORR_ROW_RATE,
    ORR_ROW_UNKNOWN, /* its "rate" is a residual, which the unknowns together keep at 0 */
    ORR_ROW_LINK,    /* a value that `rates` works out by itself, and that has a row only to pass slopes on */
} orr_row_kind;

typedef struct {
    orr_row_kind kind;
    double lo, hi; /* of an unknown */
} orr_row;

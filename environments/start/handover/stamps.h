/* Time stamps are the values that steps have worked out from `time` and stored, as in `arrived: time`. Where
 * a hand-over changes the clock they move with it, so that `time - arrived` keeps its meaning. */
#pragma once

#include "environments/model/model.h"

/* What holds a number: a cell, a slot in the frames of a kind, or a field of a store's items. */
typedef enum { ORR_IN_CELL, ORR_IN_FRAME, ORR_IN_ITEM } orr_stamp_home;

typedef struct {
    orr_stamp_home home;
    uint32_t owner; /* the cell, the kind or the store */
    uint32_t slot;  /* After an item's fields comes its priority. */
    /* How much it gains for each second added to the clock; infinite if that differs between steps. */
    double slope;
    double marker; /* A negative constant that it is also given, such as -1 for "none"; or NaN. */
    orr_place place;
} orr_stamp;

/* The array has an orr_stamp for each. */
GArray *orr_stamps_find(const orr_model *model);

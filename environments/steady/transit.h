/* What is on its way through a dead time, as parcels of any length in ticks, oldest first. */
#pragma once

#include "core/state.h"

typedef struct {
    double ticks, value;
} orr_parcel;

/* All zeroes is empty. */
typedef struct {
    ORR_ARRAY(orr_parcel) parcels;
    uint32_t oldest;
    double ticks; /* in all */
} orr_transit;

void orr_transit_empty(orr_transit *transit);
void orr_transit_push(orr_transit *transit, orr_parcel parcel);
/* The integral of the values over the oldest `ticks`, or over all if it holds less. */
double orr_transit_sum(const orr_transit *transit, double ticks);
void orr_transit_drop(orr_transit *transit, double ticks);

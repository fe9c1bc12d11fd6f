#include "environments/steady/transit.h"

void orr_transit_empty(orr_transit *transit) {
    transit->parcels.length = transit->oldest = 0;
    transit->ticks = 0;
}

void orr_transit_push(orr_transit *transit, orr_parcel parcel) {
    *orr_array_push(&transit->parcels) = parcel;
    transit->ticks += parcel.ticks;
}

double orr_transit_sum(const orr_transit *transit, double ticks) {
    double sum = 0;
    for (uint32_t i = transit->oldest; i < transit->parcels.length && ticks > 0; i++) {
        orr_parcel parcel = transit->parcels.at[i];
        sum += MIN(parcel.ticks, ticks) * parcel.value;
        ticks -= parcel.ticks;
    }
    return sum;
}

void orr_transit_drop(orr_transit *transit, double ticks) {
    transit->ticks -= ticks;
    for (; transit->oldest < transit->parcels.length; transit->oldest++) {
        orr_parcel *parcel = &transit->parcels.at[transit->oldest];
        if (parcel->ticks > ticks) {
            parcel->ticks -= ticks;
            return;
        }
        ticks -= parcel->ticks;
    }
    orr_transit_empty(transit);
}

/* Finds when a guard's value changes, and what a variable reads as while it rests on a threshold. */
#pragma once

#include "ode/network/binding.h"

#include <float.h>

/* Times closer than this, relatively, count as one instant. */
#define ORR_SAME_INSTANT 0x1p-46

/* A variable's value as others should see it: on the threshold of a root, while only noise moves it from
 * there. */
double orr_subsystem_reading(const orr_network *network, uint32_t subsystem, uint32_t index, double time);
/* Whether orr_subsystem_reading() may differ from its curve during this step. */
bool orr_link_rests(const orr_network *network, const orr_link *link);

/* In both of these, `leeway` is NULL, or says for each comparison how near its sides must be to count as
 * equal. */
double orr_guard_value(orr_network *network, const orr_guard *guard, const double *leeway);
/* Sets `wake` and `next`. Returns true if the guard is at its threshold and heading back over it, yet turns
 * again within `soon` without getting there. */
bool orr_guard_find_crossing(orr_network *network, orr_guard *guard, const double *leeway, double soon);

static inline bool orr_same_value(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

/* Whether a switch's margin stays within its variables' tolerances of 0 over the whole step, and would for a
 * while longer at that pace. */
bool orr_switch_stays_in_doubt(const orr_network *network, const orr_guard *guard);

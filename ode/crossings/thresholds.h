/* How near a switch is to its threshold, measured in the tolerances of its variables. */
#pragma once

#include "ode/crossings/crossings.h"

/* The difference of the sides of a switch's outermost comparison, from its arguments as they stand. */
double orr_switch_margin(const orr_guard *guard, double time);
/* The solver's tolerance for one of the variables that the switch reads. */
double orr_switch_tolerance(const orr_network *network, const orr_guard *guard, const orr_link *link);
/* The band that a switch would have at a time, or 0 if it would be outside it. */
double orr_switch_band(const orr_network *network, const orr_guard *guard, double time);
/* For a variable that is past the threshold, a value short of it; NaN if it is too far past for an error. */
double orr_switch_short_of(const orr_network *network, const orr_guard *guard, const orr_link *link,
                           bool holds, double time);
/* Bisects for the value that puts the margin at 0, or else just short of it. */
double orr_switch_threshold(const orr_guard *guard, const orr_link *link, double before, bool holds,
                            double time);

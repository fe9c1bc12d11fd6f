/* The ties between a run and its lane of the plant: inputs one way, watched signals the other. */
#pragma once

#include "environments/runtime/run.h"

/* Gives the lane its keys, parameters, inputs and initial states. */
void orr_coupling_reset(orr_run *run);
/* Copies the parameters that expressions read to their cells. */
void orr_coupling_expose(orr_run *run);
/* Copies the cells that the plant reads to the lane. */
void orr_coupling_feed(orr_run *run);
/* Fails the run if its lane has failed. */
void orr_coupling_check(orr_run *run);

/* Counts a watcher of a signal's cell in (`change` 1) or out (-1). One that does not follow every change
 * narrows the band itself, now and whenever it is told. Other cells are left alone. */
void orr_coupling_count_watcher(orr_run *run, uint32_t cell, int change, bool follows);
void orr_coupling_narrow(orr_run *run, uint32_t cell, double lo, double hi);
/* After a tick that tripped the lane: sets the cell of each signal that has left its band. */
void orr_coupling_publish(orr_run *run);
/* Gives the plant the watches of a run that was copied or restored, or that has entered or left its solver
 * lane. */
void orr_coupling_rearm(orr_run *run);

/* orr_cell_watch() for any cell. A signal's is pulled now, and then set on each tick that changes it. */
uint32_t orr_run_watch(orr_run *run, uint32_t cell, orr_tag watcher);
void orr_run_unwatch(orr_run *run, uint32_t cell, uint32_t watch);

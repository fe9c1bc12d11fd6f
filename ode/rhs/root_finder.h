/* Solves implicit equations by themselves, with all else that they read given. Threads may share a finder. */
#pragma once

#include "ode/rhs/rhs.h"

typedef struct orr_root_finder orr_root_finder;

/* Every output of `rhs` is the residual of an unknown. It must outlive the finder. */
orr_root_finder *orr_root_finder_new(const orr_rhs *rhs, const orr_solver_options *options);
void orr_root_finder_free(orr_root_finder *finder);

/* Moves `y` to the solution as orr_unknowns_solve() does, and leaves it if there is none. `bounds` has each
 * unknown's least and greatest value, and `reads` the values of the cells that the equations read. */
void orr_root_finder_solve(const orr_root_finder *finder, double time, const double *reads,
                           const double *bounds, double *y);

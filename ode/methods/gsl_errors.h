/* GSL reports a singular matrix, or a lack of memory, to a handler that the whole process shares and that
 * aborts by default. Between these calls, the errors of the calling thread are noted instead. Those of other
 * threads still reach the host's handler, which is put back when the last thread has finished. */
#pragma once

#include <stdbool.h>

void orr_gsl_errors_catch(void);
/* Returns whether there was one. */
bool orr_gsl_errors_release(void);
/* Says whether this thread's errors are caught from now on, so that the host's callbacks can keep theirs.
 * Returns what held before. */
bool orr_gsl_errors_claim(bool claimed);

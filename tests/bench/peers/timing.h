/* How the peers in C are timed: as Orrery's scenarios are, by the quickest of some repeats. */
#pragma once

#include <math.h>
#include <time.h>

/* The least processor time of `work`, in nanoseconds, in as many calls as begin within so many seconds. */
static double least_ns(void (*work)(void *data), void *data, double seconds) {
    double least = INFINITY;
    for (double spent = 0; spent < seconds * 1e9;) {
        struct timespec begin, end;
        clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &begin);
        work(data);
        clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &end);
        double ns = 1e9 * (double)(end.tv_sec - begin.tv_sec) + (double)(end.tv_nsec - begin.tv_nsec);
        least = fmin(least, ns);
        spent += ns;
    }
    return least;
}

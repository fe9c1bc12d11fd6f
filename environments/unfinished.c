/* Weak stand-ins, so that the library links while its parts arrive. */
#include "environments/run.h"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#define W __attribute__((weak))
W struct orr_coarse *orr_coarse_new(orr_compiler *c) {
    return NULL;
}
W bool orr_coarse_start(orr_run *r, bool *m, GError **e) {
    return true;
}

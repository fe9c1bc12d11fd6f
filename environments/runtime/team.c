#include "environments/runtime/team.h"

orr_engine_options orr_team_engine_options(const orr_team_options *options) {
    static const orr_backend backends[] = {[ORR_KERNEL_AUTO] = ORR_BACKEND_AUTO,
                                           [ORR_KERNEL_INTERPRETED] = ORR_BACKEND_INTERPRETED,
                                           [ORR_KERNEL_COMPILED] = ORR_BACKEND_COMPILED};
    orr_backend backend =
        options->kernel < G_N_ELEMENTS(backends) ? backends[options->kernel] : ORR_BACKEND_AUTO;
    return (orr_engine_options){backend, options->lane_ticks, .halt = options->halt};
}

bool orr_run_is_halted(const orr_run *run, GError **error) {
    const int *halt = run->team->options.halt;
    return halt && __atomic_load_n(halt, __ATOMIC_RELAXED) &&
           !orr_error_add(error, ORR_ERROR_RUN, ORR_NOWHERE, "the start was interrupted");
}

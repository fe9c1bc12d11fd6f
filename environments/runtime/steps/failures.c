/* Working out the times that the units of a resource are up and down. */
#include "environments/model/failures.h"

#include "environments/runtime/steps/activation.h"

void orr_failures_draw(orr_env *env, void *payload) {
    orr_breakdown *asked = payload;
    const orr_failure_plan *plan =
        orr_failure_plan_of(orr_resource_failure_type(env->timeline, asked->resource.id));
    if (!plan)
        return;
    const orr_formula *span = asked->down ? plan->down : plan->up;
    asked->lasts = orr_formula_read(orr_run_of(env), span, NULL);
    if (!(asked->lasts >= 0))
        orr_timeline_fail(env->timeline, ORR_ERROR_RUN, span->place, "'%s' came to %g, but must be 0 or more",
                          asked->down ? "down" : "up", asked->lasts);
}

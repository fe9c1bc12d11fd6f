/* A plant's linear model about the point where a run stands. docs/operators.md gives the rules. */
#pragma once

#include <orrery/env.h>

G_BEGIN_DECLS

/* dx/dt = A x + B u and y = C x + D u, in deviations from that point, with time in seconds. Each matrix is
 * stored row by row. */
typedef struct {
    size_t state_count, input_count, output_count;
    char **states, **inputs, **outputs; /* each list ends with NULL */
    double *a, *b, *c, *d;
    double *x, *u, *y; /* the point */
    double *rates;     /* of the states there; they are 0 at rest */
    double *poles;     /* for each state, a real and an imaginary part, from right to left in the plane */
    double *gains;     /* like `d`: where a unit step in each input leads; infinite through an integrator */
    size_t sampled_states, dead_times; /* how many are approximated */
} orr_linear_model;

/* `inputs` and `outputs` end with NULL, and either may be NULL. An input is a variable, a signal, an
 * `operator.parameter` or a continuous variable; whatever drove it is cut off. An output is any of those, or
 * an equation. The environment does not change. */
ORR_API orr_linear_model *orr_env_linearize(orr_env *env, const char *const *inputs,
                                            const char *const *outputs, GError **error);
ORR_API void orr_linear_model_free(orr_linear_model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_linear_model, orr_linear_model_free)

G_END_DECLS

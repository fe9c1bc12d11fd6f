/* The ground truth beside a run's data: views of its columns, its timeline, and the plan ahead. */
#pragma once

#include <orrery/env.h>
#include <orrery/events.h>
#include <orrery/expression.h>

G_BEGIN_DECLS

/* The model's series that are in the view "observed", "measured" or "true", in their order; NULL for any
 * other word. Free them with g_strfreev(). To record no others, set `output.view`. */
ORR_API char **orr_model_view(const orr_model *model, const char *view, GError **error);

/* A row of the timeline. */
typedef struct {
    double start, end;
    const char *kind;    /* "regime", "transition", "task" or "fault" */
    const char *name;    /* for a transition, "A->B" */
    const char *targets; /* full names, with spaces between them */
    const char *id;      /* of the event that began it, or "" */
} orr_activity;

/* The timeline of one run, which is built from its trace. */
typedef struct orr_activities orr_activities;

/* `since` is the time at which the trace begins. */
ORR_API orr_activities *orr_activities_new(orr_model *model, double since);
ORR_API void orr_activities_free(orr_activities *activities);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_activities, orr_activities_free)

/* Whether a line of the trace begins a transition, a task or a fault. */
ORR_API bool orr_trace_is_activity(const orr_trace *trace);
/* An orr_tracer, whose data is the orr_activities. It passes over all other lines. */
ORR_API void orr_activities_add(void *activities, const orr_trace *trace);
/* Works out the rows for a trace that ends at `until`; more lines may be added later. For a plan that had no
 * transition, `lookup` is asked for its `plan.regime`. If it is NULL, that is the starting regime. */
ORR_API void orr_activities_end(orr_activities *activities, double until, orr_expression_lookup lookup,
                                void *data);
/* The same for a trace of `env` that ends now. */
ORR_API void orr_activities_end_now(orr_activities *activities, orr_env *env);
/* The rows in the order of their starts. They last until orr_activities_end() is called again. */
ORR_API const orr_activity *orr_activities_rows(const orr_activities *activities, size_t *count);

/* The timeline of an environment from now on, beginning with what is under way. It takes the place of the
 * tracer, so it must last as long as the environment runs. */
ORR_API orr_activities *orr_env_follow(orr_env *env);

/* The regimes, transitions and tasks from now to `until` or the model's duration, one of which must be
 * finite. It runs a fork that far, so drawn times are those that will come. Faults are left out. If
 * orr_env_set_cancel() cuts it short, so are the rows. */
ORR_API orr_activities *orr_env_plan_ahead(const orr_env *env, double until, GError **error);

G_END_DECLS

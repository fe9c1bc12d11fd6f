/* Steps and ramps of whatever can be assigned, now or later. */
#pragma once

#include "environments/runtime/run.h"

/* Changes a symbol that came from orr_compile_assignee(), as a step or (`over` > 0) a ramp. */
void orr_run_assign(orr_run *run, const orr_symbol *target, orr_action action, double value, double over);
/* The same, and tells the tracer, as a "step" or "ramp" with the old value and `origin`. */
void orr_run_assign_logged(orr_run *run, const orr_symbol *target, orr_action action, double value,
                           double over, const char *origin);
/* The same for an event of its own, whose line has the label "planned" and this id. */
void orr_run_assign_planned(orr_run *run, const orr_symbol *target, orr_action action, double value,
                            double over, const char *origin, const char *id);

/* Where the ramp of such a symbol ends, and when. Without one, that is its present value, now. */
typedef struct {
    double to, end;
} orr_ramp_goal;
orr_ramp_goal orr_run_heading(orr_run *run, const orr_symbol *target);

/* The two halves of orr_env_change(). `name` is what `symbol` was found by; the change's own target is not
 * read. */
bool orr_symbol_may_be_set(const orr_model *model, uint32_t scope, const char *name, const orr_symbol *symbol,
                           GError **error);
bool orr_run_change(orr_run *run, const orr_symbol *target, const orr_change *change, GError **error);
/* Sets an operator's parameter in all the runs of a team at once, even during an open advance. That needs
 * runs that are live, untraced and do not watch it, and values in its range; otherwise this does nothing and
 * gives false. A lane that the value fails is found on the next tick. */
bool orr_team_set_unseen(orr_team *team, const orr_symbol *target, const double *values);

extern const orr_layout orr_pending_layout;

/* Carries out a change that was posted for now. */
void orr_change_fire(orr_run *run, uint32_t id);
/* The name of each pending change's target, as `aay`. Loading them also checks the changes. */
GVariant *orr_changes_save_targets(const orr_run *run);
bool orr_changes_load_targets(orr_run *run, const char *const *names);

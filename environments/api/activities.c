/* The timeline of a run, from its trace, and the plan ahead, from the trace of a fork. */
#include "environments/api/steered.h"
#include "environments/model/regimes.h"
#include "environments/runtime/plan_events.h"
#include "environments/runtime/team.h"

#include <orrery/truth.h>

/* The plan of one environment. */
typedef struct {
    const orr_regime *regime; /* It is the latest that was entered, or NULL. */
    uint32_t transition;      /* It is 1 + the position of the latest among the events, or 0. */
} plan;

struct orr_activities {
    orr_model *model;
    double since;
    GStringChunk *texts;
    plan *plans;    /* by scope */
    GArray *events; /* This has every row but those of the regimes that have not ended. */
    GArray *rows;
};

orr_activities *orr_activities_new(orr_model *model, double since) {
    orr_activities self = {orr_model_ref(model),
                           since,
                           g_string_chunk_new(256),
                           g_new0(plan, model->scopes.length),
                           g_array_new(false, false, sizeof(orr_activity)),
                           g_array_new(false, false, sizeof(orr_activity))};
    return g_memdup2(&self, sizeof self);
}

void orr_activities_free(orr_activities *activities) {
    if (!activities)
        return;
    orr_model_unref(activities->model);
    g_string_chunk_free(activities->texts);
    g_free(activities->plans);
    g_array_unref(activities->events);
    g_array_unref(activities->rows);
    g_free(activities);
}

bool orr_trace_is_activity(const orr_trace *trace) {
    return *trace->label && !g_str_equal(trace->label, "planned");
}

static const char *keep(const orr_activities *self, const char *text) {
    return g_string_chunk_insert_const(self->texts, text);
}

static orr_activity *event_at(const orr_activities *self, uint32_t position) {
    return &g_array_index(self->events, orr_activity, position);
}

/* A regime lasts from the end of the transition into it, so one that is left before that has no row. */
static void add_regime(const orr_activities *self, GArray *rows, plan state, double end) {
    const orr_activity *entry = state.transition ? event_at(self, state.transition - 1) : NULL;
    double start = entry ? entry->end : self->since;
    if (state.regime && start < end)
        g_array_append_vals(
            rows, &(orr_activity){start, end, "regime", state.regime->name, state.regime->targets, ""}, 1);
}

static void add_transition(orr_activities *self, const orr_trace *trace) {
    const orr_symbol *current = orr_model_symbol_named(self->model, trace->target);
    const orr_regimes *regimes = current ? self->model->scopes.at[current->scope].regimes : NULL;
    const orr_regime *to = orr_regime_at(regimes, trace->value);
    if (!to)
        return;
    plan *state = &self->plans[current->scope];
    if (state->transition) {
        orr_activity *earlier = event_at(self, state->transition - 1);
        earlier->end = fmin(earlier->end, trace->time);
    } else {
        state->regime = orr_regime_at(regimes, trace->before);
    }
    add_regime(self, self->events, *state, trace->time);
    g_autofree char *name = g_strconcat(state->regime ? state->regime->name : "", "->", to->name, NULL);
    orr_activity row = {trace->time, trace->time + trace->duration, "transition", keep(self, name),
                        to->targets, keep(self, trace->id)};
    *state = (plan){to, g_array_append_val(self->events, row)->len};
}

void orr_activities_add(void *activities, const orr_trace *trace) {
    orr_activities *self = activities;
    if (!orr_trace_is_activity(trace))
        return;
    if (g_str_equal(trace->kind, "regime"))
        return add_transition(self, trace);
    const char *kind = g_str_equal(trace->kind, "maintenance") ? "task" : trace->kind;
    orr_activity row = {trace->time,
                        trace->time + trace->duration,
                        keep(self, kind),
                        keep(self, trace->text),
                        keep(self, trace->target),
                        keep(self, trace->id)};
    g_array_append_val(self->events, row);
}

static int by_start(const void *a, const void *b) {
    const orr_activity *first = a, *second = b;
    return (first->start > second->start) - (first->start < second->start);
}

/* Kept texts that are equal are one. */
static bool is_same_task(const orr_activity *a, const orr_activity *b) {
    return g_str_equal(a->kind, "task") && a->kind == b->kind && a->name == b->name && a->id == b->id &&
           a->start == b->start && a->end == b->end;
}

/* A task on several targets has a line for each, and one row. One that never ends lasts as long as the trace.
 */
static void list_events(const orr_activities *self, double until) {
    for (uint32_t i = 0; i < self->events->len;) {
        orr_activity row = *event_at(self, i++);
        g_autoptr(GString) targets = g_string_new(row.targets);
        for (; i < self->events->len && is_same_task(&row, event_at(self, i)); i++)
            g_string_append(g_string_append_c(targets, ' '), event_at(self, i)->targets);
        row.targets = keep(self, targets->str);
        row.end = isinf(row.end) ? until : row.end;
        g_array_append_val(self->rows, row);
    }
}

void orr_activities_end(orr_activities *activities, double until, orr_expression_lookup lookup, void *data) {
    const orr_model *model = activities->model;
    g_array_set_size(activities->rows, 0);
    list_events(activities, until);
    for (uint32_t scope = 0; scope < model->scopes.length; scope++) {
        const orr_regimes *regimes = model->scopes.at[scope].regimes;
        plan state = activities->plans[scope];
        if (regimes && !state.transition) {
            double number = model->timeline->cells.at[regimes->current->cell];
            if (lookup)
                lookup(data, regimes->current->name, &number);
            state.regime = orr_regime_at(regimes, number);
        }
        add_regime(activities, activities->rows, state, until);
    }
    g_array_sort(activities->rows, by_start);
}

const orr_activity *orr_activities_rows(const orr_activities *activities, size_t *count) {
    *count = activities->rows->len;
    return (const orr_activity *)activities->rows->data;
}

static void add_planned(void *activities, const orr_trace *trace) {
    if (!g_str_equal(trace->kind, "fault"))
        orr_activities_add(activities, trace);
}

static bool read_name(void *env, const char *name, double *value) {
    *value = orr_env_read(env, name);
    return true;
}

void orr_activities_end_now(orr_activities *activities, orr_env *env) {
    orr_activities_end(activities, orr_env_time(env), read_name, env);
}

static orr_activities *follow(orr_env *env, orr_tracer *add) {
    orr_run *run = orr_run_of(env);
    orr_activities *activities = orr_activities_new(run->model, orr_run_time(run));
    orr_env_set_tracer(env, add, activities);
    orr_run_restate_activities(run);
    return activities;
}

orr_activities *orr_env_follow(orr_env *env) {
    return follow(env, orr_activities_add);
}

orr_activities *orr_env_plan_ahead(const orr_env *env, double until, GError **error) {
    const orr_run *run = orr_run_of(env);
    if (isinf(fmin(until, run->model->facts.duration))) {
        orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE, "the model has no duration; say how far to look");
        return NULL;
    }
    g_autoptr(orr_env) fork = orr_env_fork(env, error);
    if (!fork)
        return NULL;
    orr_run_of(fork)->team->options.row = NULL;
    orr_team_set_cancel(orr_run_of(fork)->team, run->team->options.cancel);
    g_autoptr(orr_activities) ahead = follow(fork, add_planned);
    if (!orr_env_run(fork, until, error))
        return NULL;
    orr_activities_end_now(ahead, fork);
    return g_steal_pointer(&ahead);
}

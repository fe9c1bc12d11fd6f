#include "environments/runtime/plan_events.h"

#include "environments/model/regimes.h"
#include "events/access.h"

#include <string.h>

double orr_run_next_tick(const orr_run *run) {
    return run->engine ? (double)orr_engine_tick(run->engine) : NAN;
}

static const char *text_of(const orr_spec *event, const char *key) {
    return orr_spec_text(orr_spec_get(event, key)) ?: "";
}

/* The line of a transition also gives the numbers of its two regimes. */
static char *label_of(const orr_run *run, orr_trace *line) {
    const orr_symbol *current = orr_model_symbol_named(run->model, line->target);
    const orr_regimes *regimes = current ? run->model->scopes.at[current->scope].regimes : NULL;
    if (!regimes || regimes->current != current)
        return g_strconcat(line->kind, ":", line->text, NULL);
    line->before = run->timeline.cells.at[current->cell];
    line->value = orr_regime_number(regimes, line->text);
    const orr_regime *from = orr_regime_at(regimes, line->before);
    return g_strconcat("transition:", from ? from->name : "", "->", line->text, NULL);
}

/* Gives a line with an activity's texts. One that was loaded without its end is "". */
static orr_trace line_of(const orr_ongoing *activity) {
    orr_trace line = {
        .origin = "continued", .before = activity->before, .value = activity->value, .unit = -1};
    const char **texts[] = {&line.kind, &line.target, &line.text, &line.id, &line.label};
    const char *next = activity->texts.at, *end = next ? next + activity->texts.length : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        const char *last = next ? memchr(next, 0, (size_t)(end - next)) : NULL;
        *texts[i] = last ? next : "";
        next = last ? last + 1 : NULL;
    }
    return line;
}

/* A transition cuts short the one before it. What never ends gives way to the next of its name. */
static bool is_replaced(const orr_ongoing *activity, const orr_trace *next) {
    bool is_transition = !isnan(activity->value);
    if (!is_transition && activity->end < INFINITY)
        return false;
    orr_trace line = line_of(activity);
    return g_str_equal(line.target, next->target) &&
           (is_transition ? !isnan(next->value) : g_str_equal(line.label, next->label));
}

static void note_activity(orr_run *run, const orr_trace *line) {
    double now = orr_run_time(run);
    uint32_t kept = 0;
    ORR_EACH(activity, &run->activities) {
        if (activity->end > now && !is_replaced(activity, line))
            run->activities.at[kept++] = *activity;
        else
            g_free(activity->texts.at);
    }
    for (uint32_t i = kept; i < run->activities.length; i++)
        run->activities.at[i] = (orr_ongoing){0};
    run->activities.length = kept;
    if (!(line->duration > 0))
        return;
    orr_ongoing fresh = {now + line->duration, line->before, line->value};
    const orr_timeline *timeline = &run->timeline;
    const char *id = *line->id ? line->id
                               : orr_name_of(timeline, ORR_NAME_KIND,
                                             orr_task_kind(timeline, orr_timeline_current(timeline)));
    const char *texts[] = {line->kind, line->target, line->text, id, line->label};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        uint32_t start = fresh.texts.length;
        orr_array_resize(&fresh.texts, start + strlen(texts[i]) + 1);
        memcpy(fresh.texts.at + start, texts[i], fresh.texts.length - start);
    }
    *orr_array_push(&run->activities) = fresh;
}

void orr_run_restate_activities(orr_run *run) {
    ORR_EACH(activity, &run->activities) {
        orr_trace line = line_of(activity);
        line.tick = orr_run_next_tick(run);
        line.duration = activity->end - orr_run_time(run);
        if (line.duration > 0)
            orr_timeline_trace(&run->timeline, line);
    }
}

void orr_run_announce(orr_run *run, const orr_spec *event, const char *origin, const orr_spec *process,
                      const double *locals, double duration) {
    ORR_SPEC_EACH(local, orr_spec_get(process, "locals")) {
        if (orr_spec_says(event, "lasts", orr_spec_key(local)))
            duration = *locals;
        locals++;
    }
    orr_trace line = {.kind = text_of(event, "kind"),
                      .target = text_of(event, "target"),
                      .text = text_of(event, "text"),
                      .id = text_of(event, "id"),
                      .origin = origin ?: "log",
                      .value = NAN,
                      .before = NAN,
                      .unit = -1,
                      .tick = orr_run_next_tick(run),
                      .duration = fmax(duration, 0)};
    g_autofree char *label = label_of(run, &line);
    line.label = label;
    note_activity(run, &line);
    orr_timeline_trace(&run->timeline, line);
}

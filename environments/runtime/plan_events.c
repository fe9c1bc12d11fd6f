#include "environments/runtime/plan_events.h"

#include "environments/model/regimes.h"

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
    orr_timeline_trace(&run->timeline, line);
}

#include "environments/start/coarse_start.h"

#include "environments/runtime/coupling.h"
#include "environments/runtime/loop/loop.h"
#include "environments/runtime/loop/teams.h"
#include "environments/runtime/team.h"
#include "environments/runtime/values.h"
#include "environments/start/handover/coarse.h"
#include "environments/start/saved_start.h"
#include "environments/start/start.h"

#include <float.h>

/* Other noise, but the same draws for parameters of the same name. */
static orr_run_keys keys_for(orr_run_keys keys, const char *purpose) {
    keys.noise_key = orr_random_derive(keys.noise_key, orr_random_hash(purpose));
    return keys;
}

/* The pilot has its own noise: stopping a run by what it did would bias the state that it stops in. */
static double length_for(orr_coarse *self, const orr_run *fine, GError **error) {
    if (!isnan(self->length))
        return self->length;
    bool drawn = self->model->facts.drawn_count;
    orr_run_keys keys = keys_for(drawn ? fine->keys : (orr_run_keys){0}, "pilot");
    if (drawn)
        return orr_warm_up_length(self->model, &keys, fine, self->place, error);
    pthread_mutex_lock(&self->pilot_lock);
    if (!self->piloted) {
        g_clear_error(&self->pilot_error);
        self->found_length = orr_warm_up_length(self->model, &keys, fine, self->place, &self->pilot_error);
        self->piloted = !orr_run_is_halted(fine, NULL);
    }
    double length = self->found_length;
    orr_error_merge(error, self->pilot_error);
    pthread_mutex_unlock(&self->pilot_lock);
    return length;
}

static void apply_map(G_GNUC_UNUSED orr_env *from, G_GNUC_UNUSED orr_env *to, void *data) {
    orr_handover *handover = data;
    ORR_EACH(each, &handover->to->model->coarse->mappings) {
        double value = orr_formula_value(handover->from, each->value, NULL);
        if (isfinite(value))
            orr_handover_set(handover, each->target, value);
        else
            orr_error_add(&handover->error, ORR_ERROR_RUN, each->value->place,
                          "this came to a number that is not finite, which cannot be handed over");
    }
}

/* Settling holds the states that are kept, but it fills delay lines, and random sources are drawn afresh. */
static void restore_plant(orr_handover *handover) {
    orr_handover_move_plant(handover);
    ORR_EACH(each, &handover->to->model->coarse->mappings)
        if (each->target.kind == ORR_SLOT_STATE || each->target.kind == ORR_SLOT_LINE)
            orr_handover_set(handover, each->target, orr_formula_value(handover->from, each->value, NULL));
}

static void count_work(orr_run *fine, const orr_run *coarse, double length) {
    uint64_t steps = coarse->work.settle_steps + coarse->work.steps;
    fine->work.settle_steps += steps;
    fine->work.coarse_steps += steps;
    fine->work.coarse_events += coarse->timeline.events;
    fine->work.coarse_time = length;
}

/* The coarse model, run up to `slack` before the present, or NULL. */
static orr_team *warm_up(orr_run *fine, double length, double slack, GError **error) {
    const orr_coarse *self = fine->model->coarse;
    double now = orr_run_time(fine);
    orr_run_keys keys = keys_for(fine->keys, "coarse");
    g_autoptr(orr_team) team =
        isnan(length) ? NULL : orr_team_start_auxiliary(self->model, &keys, now - length, fine, error);
    if (!team)
        return NULL;
    orr_team_advance(team, now - slack);
    if (orr_run_is_halted(fine, error))
        return NULL;
    orr_timeline_set_time(&team->runs->timeline, now);
    if (orr_run_status_of(team->runs) != ORR_RUN_STOPPED)
        return g_steal_pointer(&team);
    orr_error_add(error, ORR_ERROR_UNSTEADY, self->place,
                  "the coarse model stopped before the hand-over; remove its 'stop', or shorten 'until'");
    return NULL;
}

bool orr_coarse_start(orr_run *fine, orr_start_list *starts, GError **error) {
    orr_coarse *self = fine->model->coarse;
    double length = length_for(self, fine, error);
    /* What is due at the hand-over, but for rounding, is left to the fine model. */
    double slack = 4 * DBL_EPSILON * fabs(orr_run_time(fine) - length);
    g_autoptr(orr_team) team = self->state ? orr_saved_start_load(self->model, self->state, error)
                                           : warm_up(fine, length, slack, error);
    if (!team)
        return false;
    orr_run *coarse = team->runs;
    if (self->state) /* or else the first run would draw what the saved one did, all over again */
        orr_run_rekey(fine, orr_random_derive(coarse->keys.seed, coarse->keys.noise_key));
    fine->conditions.dormant = true;
    g_auto(orr_handover) handover = {.adoption.slack = slack,
                                     .from = coarse,
                                     .to = fine,
                                     .starting = true,
                                     .rules = {.map_state = apply_map, .data = &handover},
                                     .dropped = self->dropped,
                                     .mapped = self->mapped,
                                     .targets = self->targets,
                                     .by_kind = self->rules,
                                     .starts = starts,
                                     .place = self->place};
    if (!coarse->timeline.failure)
        orr_handover_move(&handover);
    orr_error_merge(&handover.error, coarse->timeline.failure);
    if (!self->state)
        count_work(fine, coarse, length);
    orr_timeline_restart_statistics(&fine->timeline);
    if (fine->engine)
        orr_coupling_feed(fine);
    if (!handover.error)
        orr_runs_settle(fine, 1);
    if (!handover.error && !fine->timeline.failure && self->keeps)
        restore_plant(&handover);
    orr_error_merge(error, handover.error);
    return !handover.error;
}

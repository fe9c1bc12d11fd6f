/* A run's saved form. Nothing in it is trusted: what can be derived is not saved, and the rest is checked. */
#include "environments/snapshot/saved_run.h"

#include "environments/model/launch_plan.h"
#include "environments/runtime/changes.h"
#include "environments/runtime/coupling.h"
#include "environments/runtime/loop/teams.h"
#include "environments/runtime/team.h"
#include "environments/runtime/ticks.h"

#include "core/memory.h"
#include "core/variant.h"
#include "events/saving/saving.h"
#include <orrery/limits.h>

/* At their peaks, saving takes this many times the size of a run, and loading of its saved form. */
enum { SAVING_COPIES = 3, LOADING_COPIES = 4 };

static bool may_save(size_t bytes, GError **error) {
    if (bytes > (size_t)1000000 * ORR_MAX_SAVED_MEGABYTES)
        return orr_error_add(error, ORR_ERROR_LIMIT, ORR_NOWHERE,
                             "a run of %zu MB is past the limit of %d MB on those that are saved",
                             bytes / 1000000, ORR_MAX_SAVED_MEGABYTES);
    return orr_memory_require(SAVING_COPIES * bytes, "to save the run", error);
}

GVariant *orr_run_save(const orr_run *run, GError **error) {
    if (!may_save(orr_run_bytes(run), error))
        return NULL;
    orr_work_tidy((orr_run *)run);
    GVariantDict saved;
    g_variant_dict_init(&saved, NULL);
    g_variant_dict_insert_value(&saved, "run", orr_state_save(&orr_run_layout, run));
    g_variant_dict_insert_value(&saved, "timeline", orr_timeline_save(&run->timeline));
    g_variant_dict_insert_value(&saved, "solvers", orr_continuous_save_solvers(run));
    g_variant_dict_insert_value(&saved, "targets", orr_changes_save_targets(run));
    if (run->engine)
        g_variant_dict_insert_value(&saved, "plant", orr_engine_save_lane(run->engine, run->lane));
    return g_variant_ref_sink(g_variant_dict_end(&saved));
}

static bool load_timeline(orr_run *run, GVariant *saved, const orr_code *code, GError **error) {
    g_autoptr(GVariant) timeline = g_variant_lookup_value(saved, "timeline", NULL);
    g_autoptr(GPtrArray) types = g_ptr_array_new();
    for (const void *const *type = code ? code->processes : NULL; type && *type; type++)
        g_ptr_array_add(types, (void *)*type);
    for (const void *const *type = code ? code->events : NULL; type && *type; type++)
        g_ptr_array_add(types, (void *)*type);
    return orr_timeline_load(&run->timeline, timeline, (const orr_type *const *)types->pdata, types->len,
                             error);
}

static bool load_plant(orr_run *run, GVariant *saved, GError **error) {
    g_autoptr(GVariant) plant = g_variant_lookup_value(saved, "plant", NULL);
    if (!run->engine)
        return true;
    if (!(plant ? orr_engine_load_lane(run->engine, run->lane, plant, error)
                : orr_state_refuse("plant", error)))
        return false;
    orr_coupling_expose(run); /* another release may have given fewer parameters a cell */
    return true;
}

/* A lane of a plant that has ended stays as it was, while the others go on. */
static bool is_left_behind(const orr_run *run) {
    return run->team->options.ends_are_final && run->status != ORR_RUN_PAUSED;
}

/* Nothing may be due in the past, and the plant is at the tick of the clock or has just done it. */
static bool keeps_time(const orr_run *run) {
    double now = orr_run_time(run);
    return now >= 0 && now <= run->model->facts.duration && run->warmup >= now && run->solver_due >= now &&
           run->origin <= now && run->idle_period.since <= now &&
           (!run->engine || is_left_behind(run) ||
            (uint64_t)(orr_engine_tick(run->engine) - orr_tick_at(run->model, now)) <= 1);
}

static bool reclaim_triggers(orr_run *run) {
    const orr_launch_plan *launch = run->model->launch;
    for (uint32_t id = 0; id < launch->triggers.length; id++) {
        const orr_trigger *trigger = &launch->triggers.at[id];
        if (!orr_tree_is_removed(&run->timeline, orr_kind_env(&run->timeline, trigger->kind)) &&
            !orr_condition_reclaim(run, id, trigger->test, 0, trigger->kind, false))
            return false;
    }
    return true;
}

static bool check_own_state(orr_run *run, GVariant *saved, GError **error) {
    g_autoptr(GVariant) listed = orr_variant_lookup_list(saved, "targets", "aay");
    g_autofree const char **targets = listed ? g_variant_get_bytestring_array(listed, NULL) : NULL;
    return (run->status != ORR_RUN_FAILED && run->status <= ORR_RUN_DRY && keeps_time(run) &&
            reclaim_triggers(run) && orr_changes_load_targets(run, targets)) ||
           orr_state_refuse("run", error);
}

/* Variables, work and conditions begin to watch again, each at its old place in the timeline's order. */
static bool rejoin(orr_run *run, GVariant *saved, const orr_code *code, GError **error) {
    g_autoptr(GVariant) solvers = g_variant_lookup_value(saved, "solvers", G_VARIANT_TYPE_VARDICT);
    uint64_t order = orr_timeline_order(&run->timeline);
    if (!(solvers ? orr_continuous_rejoin(run, code, error) : orr_state_refuse("solvers", error)))
        return false;
    orr_conditions_rejoin(run);
    orr_timeline_restore_order(&run->timeline, order);
    bool loaded = orr_continuous_load_solvers(run, solvers, error);
    orr_error_merge(error, run->timeline.failure);
    return loaded && !run->timeline.failure;
}

/* After a failure the run is fit only to be reset or freed. */
static bool load_run(orr_run *run, GVariant *saved, const orr_code *code, GError **error) {
    if (!saved || !g_variant_is_of_type(saved, G_VARIANT_TYPE_VARDICT))
        return orr_state_refuse("run", error);
    orr_state_clear(&orr_run_layout, run);
    orr_run_copy_prototype(run);
    return orr_memory_require(LOADING_COPIES * g_variant_get_size(saved), "to load the run", error) &&
           orr_state_load_part(&orr_run_layout, run, saved, "run", error) &&
           load_timeline(run, saved, code, error) && load_plant(run, saved, error) &&
           check_own_state(run, saved, error) && rejoin(run, saved, code, error);
}

/* Runs that go on together are at one time, which is that of the first of them. */
static bool keeps_pace(const orr_run *run, const orr_run **leader, GError **error) {
    if (is_left_behind(run))
        return true;
    *leader = *leader ?: run;
    return orr_run_time(run) == orr_run_time(*leader) || orr_state_refuse("pending", error);
}

bool orr_team_load(orr_team *team, GVariant *const *saved, uint32_t count, const orr_code *code,
                   GError **error) {
    orr_team_restart(team, count, 0);
    const orr_run *leader = NULL;
    for (orr_run *run = team->runs; run < team->runs + count; run++) {
        if (!load_run(run, saved[run->lane], code, error) || !keeps_pace(run, &leader, error)) {
            team->count = 0;
            return false;
        }
        orr_run_attach_plant(run);
        if (team->options.starting)
            team->options.starting(team->options.data, run->lane, &run->timeline.root);
    }
    return true;
}

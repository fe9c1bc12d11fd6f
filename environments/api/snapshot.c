/* The public calls that save an environment or a plant, and go on from a saved one. */
#include "environments/snapshot/snapshot.h"
#include "environments/api/steered.h"
#include "environments/runtime/loop/teams.h"
#include "environments/runtime/team.h"
#include "environments/snapshot/saved_run.h"
#include "environments/start/start.h"

#include <orrery/limits.h>

GBytes *orr_env_save_bytes(const orr_env *env, GError **error) {
    const orr_run *run = orr_run_of(env);
    if (run->team->advancing || run->timeline.failure) {
        orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE, "an environment that %s cannot be saved",
                      run->timeline.failure ? "has failed" : "is running");
        return NULL;
    }
    g_autoptr(GVariant) saved = orr_run_save(run, error);
    return saved ? orr_snapshot_pack("environment", run->model,
                                     g_variant_new_parsed("{'run': %v, 'keep_rows': <%b>}", saved,
                                                          run->team->options.row != NULL),
                                     error)
                 : NULL;
}

bool orr_env_save(const orr_env *env, const char *path, GError **error) {
    return orr_snapshot_write(path, orr_env_save_bytes(env, error), error);
}

/* Gives the model that a snapshot's runs are of, and the options that they had. */
static orr_model *model_of(orr_snapshot *snapshot, orr_env_options *options, GError **error) {
    g_autoptr(orr_model) model = orr_model_compile(g_steal_pointer(&snapshot->source), error);
    gboolean keeps_rows = false;
    g_variant_lookup(snapshot->body, "keep_rows", "b", &keeps_rows);
    *options = (orr_env_options){.keep_rows = keeps_rows};
    return model && orr_snapshot_fits(snapshot, model, error) ? g_steal_pointer(&model) : NULL;
}

static orr_env *restore(orr_snapshot *snapshot, const orr_code *code, GError **error) {
    orr_env_options options;
    g_autoptr(GVariant) saved = orr_snapshot_lone_run(snapshot, error);
    g_autoptr(orr_model) model = saved ? model_of(snapshot, &options, error) : NULL;
    g_autoptr(orr_team) team = model ? orr_team_new_for_env(model, &options, error) : NULL;
    return team && orr_team_load(team, &saved, 1, code, error) ? &g_steal_pointer(&team)->runs->timeline.root
                                                               : NULL;
}

orr_env *orr_env_restore(const char *path, const orr_code *code, GError **error) {
    g_auto(orr_snapshot) snapshot = {0};
    return orr_snapshot_read(&snapshot, path, code, error) ? restore(&snapshot, code, error) : NULL;
}

orr_env *orr_env_restore_bytes(GBytes *bytes, const orr_code *code, GError **error) {
    g_auto(orr_snapshot) snapshot = {0};
    return orr_snapshot_unpack(&snapshot, bytes, code, error) ? restore(&snapshot, code, error) : NULL;
}

GBytes *orr_plant_save_bytes(const orr_plant *plant, GError **error) {
    if (!orr_plant_is_idle(plant, error))
        return NULL;
    const orr_team *team = orr_plant_team_at_rest(plant);
    g_auto(GVariantBuilder) lanes = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("aa{sv}"));
    for (uint32_t lane = 0; lane < team->count; lane++) {
        if (team->runs[lane].timeline.failure) {
            orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE,
                          "lane %u has failed, so the lanes cannot be saved", lane);
            return NULL;
        }
        g_autoptr(GVariant) saved = orr_run_save(&team->runs[lane], error);
        if (!saved)
            return NULL;
        g_variant_builder_add_value(&lanes, saved);
    }
    return orr_snapshot_pack("plant", team->model,
                             g_variant_new_parsed("{'lanes': %v, 'keep_rows': <%b>}",
                                                  g_variant_builder_end(&lanes), team->options.row != NULL),
                             error);
}

orr_plant *orr_plant_restore_bytes(GBytes *bytes, const orr_code *code, GError **error) {
    g_auto(orr_snapshot) snapshot = {0};
    if (!orr_snapshot_unpack(&snapshot, bytes, code, error))
        return NULL;
    g_autoptr(GVariant) lanes = g_variant_lookup_value(snapshot.body, "lanes", G_VARIANT_TYPE("aa{sv}"));
    size_t count = lanes ? g_variant_n_children(lanes) : 0;
    if (count < 1 || count > ORR_MAX_LANES) {
        orr_error_add(error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE, "%s: this is not a snapshot of lanes",
                      snapshot.name);
        return NULL;
    }
    orr_env_options options;
    g_autoptr(orr_model) model = model_of(&snapshot, &options, error);
    g_autoptr(orr_team) team = model ? orr_team_new_steered(model, (uint32_t)count, &options, error) : NULL;
    if (!team)
        return NULL;
    team->options.ends_are_final = true;
    g_autoptr(GPtrArray) saved = g_ptr_array_new_with_free_func((GDestroyNotify)g_variant_unref);
    for (size_t lane = 0; lane < count; lane++)
        g_ptr_array_add(saved, g_variant_get_child_value(lanes, lane));
    return orr_team_load(team, (GVariant *const *)saved->pdata, saved->len, code, error)
               ? (orr_plant *)g_steal_pointer(&team)
               : NULL;
}

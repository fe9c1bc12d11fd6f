/* The public calls that save an environment, and go on from a saved one. */
#include "environments/snapshot/snapshot.h"
#include "environments/api/steered.h"
#include "environments/runtime/loop/teams.h"
#include "environments/runtime/team.h"
#include "environments/snapshot/saved_run.h"
#include "environments/start/start.h"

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

static orr_env *restore(orr_snapshot *snapshot, const orr_code *code, GError **error) {
    g_autoptr(GVariant) saved = orr_snapshot_lone_run(snapshot, error);
    g_autoptr(orr_model) model = saved ? orr_model_compile(g_steal_pointer(&snapshot->source), error) : NULL;
    if (!model || !orr_snapshot_fits(snapshot, model, error))
        return NULL;
    gboolean keeps_rows = false;
    g_variant_lookup(snapshot->body, "keep_rows", "b", &keeps_rows);
    g_autoptr(orr_team) team =
        orr_team_new_for_env(model, &(orr_env_options){.keep_rows = keeps_rows}, error);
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

#include "environments/start/saved_start.h"

#include "environments/runtime/loop/teams.h"
#include "environments/scenario/expansion.h"
#include "environments/scenario/files.h"
#include "environments/snapshot/saved_run.h"
#include "environments/snapshot/snapshot.h"
#include "environments/start/handover/coarse.h"

/* What began the saved run is over, so a chain of such starts keeps only its last link. */
static orr_spec *take_model(orr_snapshot *snapshot) {
    if (orr_spec_get(orr_spec_get(snapshot->source, "init"), "coarse"))
        orr_spec_set(snapshot->source, "init", "none");
    return g_steal_pointer(&snapshot->source);
}

static void place_like(orr_spec *node, const orr_spec *original) {
    orr_spec_locate(node, orr_spec_place(original), orr_spec_key_place(original));
}

bool orr_saved_start_inline(orr_spec *source, GError **error) {
    orr_spec *init = orr_spec_get(source, "init");
    g_autoptr(orr_spec) from = orr_spec_get(init, "from") ? orr_spec_take(init, "from") : NULL;
    if (!from)
        return true;
    g_autoptr(orr_spec) name = orr_spec_text(from) ? orr_spec_copy(from) : orr_spec_take(from, "file");
    if (!orr_spec_text(name) || orr_spec_get(init, "coarse") || orr_spec_get(init, "burn_in"))
        return orr_error_add(
            error, ORR_ERROR_SCENARIO, orr_spec_place(from),
            "'from' needs the file of a snapshot, and goes with neither 'coarse' nor 'burn_in'");
    g_autofree char *path = orr_files_path(name);
    g_autoptr(GError) problem = NULL;
    g_auto(orr_snapshot) snapshot = {0};
    g_autoptr(GVariant) run = orr_snapshot_read(&snapshot, path, NULL, &problem)
                                  ? orr_snapshot_lone_run(&snapshot, &problem)
                                  : NULL;
    if (!run)
        return orr_error_add(error, ORR_ERROR_SNAPSHOT, orr_spec_place(name), "%s", problem->message);
    orr_spec *coarse =
        orr_spec_put(init, "coarse", orr_spec_text(from) ? orr_spec_new() : orr_spec_copy(from));
    g_autofree char *state = g_base64_encode(g_variant_get_data(run), g_variant_get_size(run));
    place_like(coarse, from);
    place_like(orr_spec_put(coarse, "state", orr_spec_new_text(state)), name);
    orr_spec_put(coarse, "model", take_model(&snapshot));
    orr_spec_set(coarse, "until", "0");
    return true;
}

void orr_saved_start_spare_settings(const orr_model *model) {
    ORR_EACH(symbol, &model->symbols) {
        const orr_spec *spec = (*symbol)->spec;
        bool is_set = false;
        ORR_EACH_LISTED(value, 1U << (*symbol)->kind & ORR_ASSIGNABLE ? spec : NULL)
            is_set |= orr_was_set(value) &&
                      ((*symbol)->kind != ORR_SYMBOL_SIGNAL || !g_strcmp0(orr_spec_key(value), "value"));
        if (is_set && (*symbol)->kind != ORR_SYMBOL_SETTING)
            g_hash_table_add(model->coarse->dropped, (char *)(*symbol)->name);
    }
}

orr_team *orr_saved_start_load(orr_model *model, const orr_spec *state, GError **error) {
    size_t size = 0;
    void *data = g_base64_decode(orr_spec_text(state), &size);
    g_autoptr(GBytes) bytes = g_bytes_new_take(data, size);
    g_autoptr(GVariant) saved =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARDICT, bytes, false));
    g_autoptr(orr_team) team = orr_team_new(model, 1, &(orr_team_options){.steered = true}, error);
    return team && orr_team_load(team, &saved, 1, NULL, error) ? g_steal_pointer(&team) : NULL;
}

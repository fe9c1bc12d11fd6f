/* Families: groups of runs that are histories of one plant. */
#include "expansion.h"

static const char default_redraws[] = "20";

void orr_lower_family(orr_expansion *self, orr_level *level) {
    static const char *const implied[] = {"runs", "noise_keys", "parameter_keys"};
    const orr_spec *family = orr_spec_get(level->spec, "family");
    double plants = 1, histories = 1;
    if (!family || !orr_level_read_count(self, level, orr_spec_get(family, "plants"), 1, &plants) ||
        !orr_level_read_count(self, level, orr_spec_get(family, "histories"), 1, &histories))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(implied); i++)
        if (orr_spec_get(level->spec, implied[i]))
            ORR_FAIL(self->error, family, "'family' decides '%s'; keep only one of them", implied[i]);
    orr_tree_at(orr_spec_set_number(level->spec, "runs", plants * histories), family);
    orr_tree_at(orr_tree_printf(level->spec, "parameter_keys", "floor(run / %.0f)", histories), family);
    if (!orr_spec_get(level->spec, "redraws"))
        orr_tree_at(orr_spec_set(level->spec, "redraws", default_redraws), family);
}

static void share_draws(orr_spec *drawer) {
    if (orr_tree_is(drawer, ORR_SPEC_MAP) && !orr_spec_get(drawer, "draws_by"))
        orr_spec_set(drawer, "draws_by", "parameter_key");
}

void orr_share_plan_draws(orr_expansion *self, orr_level *level) {
    static const char *const planned[] = {"plan", "maintenance", "fault", NULL};
    const orr_spec *family = orr_spec_get(((orr_level *)self->levels->pdata[0])->spec, "family");
    if (!family || orr_tree_says(orr_spec_get(family, "shares"), "parameters"))
        return;
    ORR_SPEC_EACH(intervention, orr_spec_get(level->spec, "interventions"))
        share_draws(intervention);
    ORR_SPEC_EACH(process, orr_spec_get(level->spec, "processes"))
        if (g_strv_contains(planned, orr_tree_text(process, "origin") ?: ""))
            share_draws(process);
}

/* Each rewrite spells out, in today's keys, a default or a reading that an older release had. */
#include "environments/migration.h"

#include "environments/scenario/tree.h"

typedef struct {
    uint32_t format; /* the last that needs it */
    /* Called for each map of an environment's keys. The top is the scenario itself, or a coarse model. */
    void (*rewrite)(orr_spec *environment, bool is_top);
} migration;

/* An offset of a day or more was let through, and meant no real zone. */
static void drop_impossible_offset(orr_spec *owner) {
    g_autoptr(GRegex) offset =
        g_regex_new("(:\\d\\d\\D*)[-+]((2[4-9]|[3-9]\\d):?\\d{0,2}|\\d\\d?:?[6-9]\\d)$", 0, 0, NULL);
    const char *start = orr_tree_text(owner, "start");
    g_autofree char *local = start ? g_regex_replace(offset, start, -1, 0, "\\1", 0, NULL) : NULL;
    if (local)
        orr_spec_set(owner, "start", local);
}

/* Every rate counted per second, and the keys for reading a file were ignored without one. */
static void spell_out_tables(orr_spec *environment, G_GNUC_UNUSED bool is_top) {
    drop_impossible_offset(orr_spec_get(environment, "output"));
    ORR_SPEC_EACH(table, orr_spec_get(environment, "tables")) {
        if (!orr_tree_is(table, ORR_SPEC_MAP))
            continue;
        orr_spec_set(table, "per", "1");
        orr_tree_remove(table, "decimal");
        orr_tree_remove(table, "dates");
        drop_impossible_offset(table);
    }
}

/* A schedule did not give the capacity at the start. */
static void spell_out_capacities(orr_spec *environment, G_GNUC_UNUSED bool is_top) {
    ORR_SPEC_EACH(resource, orr_spec_get(environment, "resources"))
        if (orr_spec_get(resource, "schedule") && !orr_spec_get(resource, "capacity"))
            orr_spec_set(resource, "capacity", "1");
}

/* The steady start followed every hand-over. */
static void settle_after_hand_over(orr_spec *environment, G_GNUC_UNUSED bool is_top) {
    orr_spec *coarse = orr_spec_get(orr_spec_get(environment, "init"), "coarse");
    if (orr_spec_get(coarse, "model"))
        orr_spec_set(coarse, "settle", "true");
}

static const migration migrations[] = {
    {1, spell_out_tables},
    {1, spell_out_capacities},
    {1, settle_after_hand_over},
    {0},
};

static void apply(const migration *step, orr_spec *environment, bool is_top) {
    static const char *const bodies[] = {"environments", "templates"};
    static const char *const additions[] = {"parts", "fault_kinds", "task_kinds", "degradation_kinds"};
    if (!orr_tree_is(environment, ORR_SPEC_MAP))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++)
        ORR_SPEC_EACH(body, orr_spec_get(environment, bodies[i]))
            apply(step, body, false);
    for (size_t i = 0; i < G_N_ELEMENTS(additions); i++) {
        ORR_SPEC_EACH(entry, orr_spec_get(environment, additions[i])) {
            apply(step, orr_spec_get(entry, "adds"), false);
            apply(step, orr_spec_get(entry, "otherwise"), false);
        }
    }
    apply(step, orr_spec_get(orr_spec_get(orr_spec_get(environment, "init"), "coarse"), "model"), true);
    step->rewrite(environment, is_top);
}

void orr_migrate_scenario(orr_spec *scenario, uint32_t format) {
    for (const migration *step = migrations; step->rewrite; step++)
        if (format <= step->format)
            apply(step, scenario, true);
}

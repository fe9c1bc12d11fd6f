/* Each rewrite spells out, in today's keys, a default or a reading that an older release had. */
#include "environments/migration.h"

#include "environments/scenario/tree.h"

typedef struct {
    uint32_t format; /* the last that needs it */
    /* Called for each map of an environment's keys. The top is the scenario itself, or a coarse model. */
    void (*rewrite)(orr_spec *environment, bool is_top);
} migration;

static const migration migrations[] = {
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

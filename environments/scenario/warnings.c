/* What is allowed in a scenario, but is unlikely to be meant. */
#include "expansion.h"

#include <math.h>

/* Adds what the texts under `node` read. To declare, describe or change a name is not to read it. */
static void add_reads(orr_reach *reach, const orr_level *level, const orr_spec *node) {
    static const char *const not_reads[] = {"id", "target", "note", "unit", "text", NULL};
    orr_reach_add(reach, level, orr_spec_text(node));
    ORR_SPEC_EACH(child, node)
        if (!g_strv_contains(not_reads, orr_spec_key(child) ?: ""))
            add_reads(reach, level, child);
}

static void warn_of_unread_sources(orr_expansion *self) {
    static const char *const readers[] = {"operators", "continuous",    "equations", "processes",
                                          "triggers",  "interventions", "output",    "unknowns"};
    g_autoptr(orr_reach) reach = orr_reach_new(self);
    for (unsigned i = 0; i < self->levels->len; i++) {
        const orr_level *level = self->levels->pdata[i];
        for (size_t k = 0; k < G_N_ELEMENTS(readers); k++)
            ORR_SPEC_EACH(reader, orr_spec_get(level->spec, readers[k]))
                add_reads(reach, level, reader);
    }
    for (unsigned i = 0; i < self->levels->len; i++) {
        const orr_level *level = self->levels->pdata[i];
        ORR_SPEC_EACH(entry, orr_spec_get(level->spec, "exogenous")) {
            const orr_spec *target = orr_spec_get(entry, "target");
            if (orr_spec_get(entry, "source") && !orr_reach_has(reach, level, orr_spec_text(target)))
                ORR_FAIL(self->warnings, target, "nothing reads the source '%s'", orr_spec_text(target));
        }
    }
}

static void warn_if_late(orr_expansion *self, const orr_level *level, const orr_spec *at, double end) {
    double time = 0;
    if (orr_level_constant(level, orr_spec_text(at), &time) && time >= end)
        ORR_FAIL(self->warnings, at, "this event, at %g, does not come before the end of the run, at %g",
                 time, end);
}

static void warn_of_late_events(orr_expansion *self) {
    const orr_level *root = self->levels->pdata[0];
    double end = INFINITY;
    if (!orr_level_constant(root, orr_tree_text(root->spec, "duration"), &end))
        return;
    for (unsigned i = 0; i < self->levels->len; i++) {
        const orr_level *level = self->levels->pdata[i];
        /* By now, all that has an `at` is an intervention. */
        ORR_SPEC_EACH(entry, orr_spec_get(level->spec, "interventions"))
            warn_if_late(self, level, orr_spec_get(entry, "at"), end);
        ORR_SPEC_EACH(task, orr_spec_get(orr_spec_get(level->spec, "plan"), "maintenance"))
            warn_if_late(self, level, orr_spec_get(task, "first") ?: orr_spec_get(task, "every"), end);
    }
}

static void enter(GHashTable *entered, GPtrArray *pending, const char *regime) {
    if (regime && g_hash_table_add(entered, (void *)regime))
        g_ptr_array_add(pending, (void *)regime);
}

/* The names of the regimes that a plan can reach. */
static GHashTable *entered_regimes(const orr_level *level, const orr_spec *plan) {
    GHashTable *entered = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    enter(entered, pending, orr_starting_regime(plan));
    ORR_TREE_EACH(entry, orr_spec_get(plan, "production")) {
        enter(entered, pending, orr_tree_text(entry, "to"));
        ORR_SPEC_EACH(name, orr_spec_get(entry, "cycle"))
            enter(entered, pending, orr_spec_text(name));
    }
    for (unsigned i = 0; i < pending->len; i++) {
        ORR_TREE_EACH(entry, orr_spec_get(plan, "production")) {
            ORR_SPEC_EACH(successor, orr_spec_get(orr_spec_get(entry, "next"), pending->pdata[i])) {
                double weight = 1;
                if (!orr_level_constant(level, orr_spec_text(successor), &weight) || weight > 0)
                    enter(entered, pending, orr_spec_key(successor));
            }
        }
    }
    return entered;
}

static void warn_of_idle_regimes(orr_expansion *self, const orr_level *level) {
    g_autoptr(GHashTable) entered = entered_regimes(level, orr_spec_get(level->spec, "plan"));
    ORR_SPEC_EACH(regime, orr_spec_get(level->spec, "regimes"))
        if (!g_hash_table_contains(entered, orr_spec_key(regime)))
            orr_error_add(self->warnings, ORR_ERROR_SCENARIO, orr_spec_key_place(regime),
                          "the plan never enters the regime '%s'", orr_spec_key(regime));
}

void orr_find_warnings(orr_expansion *self) {
    warn_of_unread_sources(self);
    warn_of_late_events(self);
    for (unsigned i = 0; i < self->levels->len; i++)
        warn_of_idle_regimes(self, self->levels->pdata[i]);
}

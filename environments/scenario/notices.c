/* What a template has to tell its user, such as a tuning that it had to change. */
#include "expansion.h"

void orr_lower_notices(orr_expansion *self, orr_level *level) {
    ORR_SPEC_EACH(notice, orr_spec_get(level->spec, "notices")) {
        double truth = 0;
        if (!orr_level_constant(level, orr_tree_text(notice, "when"), &truth) || truth == 0)
            continue;
        const char *text = orr_tree_text(notice, "text") ?: "";
        g_autoptr(GString) values = g_string_new(NULL);
        ORR_SPEC_EACH(shown, orr_spec_get(notice, "shows")) {
            const char *name = orr_spec_key(shown);
            double value = 0;
            orr_tree_put_copy(orr_spec_map(level->spec, "variables"), name, shown);
            orr_spec_add(orr_spec_map(level->spec, "labels"), name, "note", text, NULL);
            if (orr_tree_is(orr_spec_get(level->spec, "public"), ORR_SPEC_LIST))
                orr_spec_set(orr_spec_get(level->spec, "public"), NULL, name);
            if (orr_level_constant(level, orr_spec_text(shown), &value))
                g_string_append_printf(values, "%s %s = %g", values->len ? "," : ":", name, value);
        }
        ORR_FAIL(self->warnings, level->spec, "%s%s%s%s", level->path, *level->path ? ": " : "", text,
                 values->str);
    }
}

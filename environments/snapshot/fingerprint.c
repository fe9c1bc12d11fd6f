#include "environments/snapshot/fingerprint.h"

#include "environments/model/launch_plan.h"

static void add_line(GStrvBuilder *lines, const char *sort, const char *what, orr_place place) {
    g_autofree char *line =
        g_strdup_printf("%s %s at %u:%u", sort, what ? what : "", place.line, place.column);
    g_autofree char *valid = g_utf8_make_valid(line, -1);
    g_strv_builder_add(lines, valid);
}

GStrv orr_fingerprint_of(const orr_model *model) {
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    ORR_EACH(each, &model->launch->triggers) {
        const orr_test *test = &model->tests.at[each->test];
        add_line(lines, "trigger", orr_spec_text(test->source), test->truth->place);
    }
    ORR_EACH(each, &model->launch->interventions)
        add_line(lines, "intervention on", each->target->name, each->at ? each->at->place : ORR_NOWHERE);
    ORR_EACH(each, &model->launch->starts)
        add_line(lines, "start of", each->process->name, orr_spec_key_place(each->process->spec));
    return g_strv_builder_end(lines);
}

char *orr_fingerprint_difference(const orr_model *model, const char *const *then) {
    g_auto(GStrv) now = orr_fingerprint_of(model);
    size_t at = 0;
    while (then[at] && g_strcmp0(then[at], now[at]) == 0)
        at++;
    if (!then[at] && !now[at])
        return NULL;
    return g_strdup_printf("this release compiles the snapshot's scenario differently: '%s' has become '%s'",
                           then[at] ? then[at] : "", now[at] ? now[at] : "");
}

#include "environments/legend.h"

#include "environments/agenda.h"

/* Describes one part, or returns false if `number` is past the last. */
typedef bool describer(const orr_model *model, uint32_t number, GString *line);

static void append_place(GString *line, const char *what, orr_place place) {
    g_string_append_printf(line, "%s at %u:%u", what ? what : "", place.line, place.column);
}

static bool describe_trigger(const orr_model *model, uint32_t number, GString *line) {
    if (number >= model->agenda->triggers.length)
        return false;
    const orr_test *test = &model->tests.at[model->agenda->triggers.at[number].test];
    append_place(line, orr_spec_text(test->source), test->truth->place);
    return true;
}

static bool describe_intervention(const orr_model *model, uint32_t number, GString *line) {
    if (number >= model->agenda->interventions.length)
        return false;
    const orr_intervention *each = &model->agenda->interventions.at[number];
    append_place(line, each->target->name, each->at ? each->at->place : ORR_NOWHERE);
    return true;
}

static bool describe_start(const orr_model *model, uint32_t number, GString *line) {
    if (number >= model->agenda->starts.length)
        return false;
    g_string_append(line, model->agenda->starts.at[number].process->name);
    return true;
}

static const struct {
    const char *key;
    describer *describe;
} sorts[] = {
    {"trigger", describe_trigger}, {"intervention", describe_intervention}, {"start", describe_start}};

static GStrv lines_of(const orr_model *model, describer *describe) {
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    g_autoptr(GString) line = g_string_new(NULL);
    for (uint32_t number = 0; describe(model, number, g_string_truncate(line, 0)); number++) {
        g_autofree char *valid = g_utf8_make_valid(line->str, -1);
        g_strv_builder_add(lines, valid);
    }
    return g_strv_builder_end(lines);
}

GVariant *orr_legend_of(const orr_model *model) {
    GVariantBuilder legend;
    g_variant_builder_init(&legend, G_VARIANT_TYPE(ORR_LEGEND_TYPE));
    for (size_t i = 0; i < G_N_ELEMENTS(sorts); i++) {
        g_auto(GStrv) lines = lines_of(model, sorts[i].describe);
        g_variant_builder_add(&legend, "{s^as}", sorts[i].key, lines);
    }
    return g_variant_builder_end(&legend);
}

char *orr_legend_difference(const orr_model *model, GVariant *saved) {
    for (size_t i = 0; i < G_N_ELEMENTS(sorts); i++) {
        g_auto(GStrv) now = lines_of(model, sorts[i].describe);
        g_autofree const char **then = NULL;
        if (!g_variant_lookup(saved, sorts[i].key, "^a&s", &then))
            continue;
        size_t at = 0;
        while (then[at] && g_strcmp0(then[at], now[at]) == 0)
            at++;
        if (then[at] || now[at])
            return g_strdup_printf("this release compiles the snapshot's scenario differently: %s %zu was "
                                   "'%s', and is '%s'",
                                   sorts[i].key, at, then[at] ? then[at] : "", now[at] ? now[at] : "");
    }
    return NULL;
}

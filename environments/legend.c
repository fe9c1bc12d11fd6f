#include "environments/legend.h"

#include "environments/agenda.h"
#include "environments/continuous/flow.h"

/* Describes one part, or returns false if `number` is past the last. */
typedef bool describer(const orr_model *model, uint32_t number, GString *line);

static const char *cell_name(const orr_model *model, uint32_t cell) {
    return cell < model->by_cell.length && model->by_cell.at[cell] ? model->by_cell.at[cell]->name : "";
}

static void append_cells(GString *line, const orr_model *model, const char *role, const uint32_t *cells,
                         uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        g_string_append_printf(line, ", %s %s", role, cell_name(model, cells[i]));
}

static void append_place(GString *line, const char *what, orr_place place) {
    g_string_append_printf(line, "%s at %u:%u", what ? what : "", place.line, place.column);
}

static bool describe_cell(const orr_model *model, uint32_t number, GString *line) {
    g_string_append(line, cell_name(model, number));
    return number < model->prototype->line.cells.length;
}

static bool describe_condition(const orr_model *model, uint32_t number, GString *line) {
    if (number >= model->tests.length)
        return false;
    const orr_test *test = &model->tests.at[number];
    append_place(line, orr_spec_text(test->source), test->truth->place);
    append_cells(line, model, "reads", test->cells.at, test->cells.length);
    return true;
}

static bool describe_law(const orr_model *model, uint32_t number, GString *line) {
    if (number >= model->continuous->book.laws.length)
        return false;
    const orr_law *law = model->continuous->book.laws.at[number];
    append_place(line, law->shape.name, law->place);
    append_cells(line, model, "reads", law->reads.at, law->reads.length);
    append_cells(line, model, "feeds", law->feeds.at, law->feeds.length);
    ORR_EACH(slot, &law->locals)
        g_string_append_printf(line, ", local %u", *slot);
    for (uint32_t i = 0; i < law->switches.length; i++)
        g_string_append_printf(line, ", switch %u", law->switches.at[i]->number);
    return true;
}

static bool describe_work(const orr_model *model, uint32_t number, GString *line) {
    if (number >= model->continuous->works.length)
        return false;
    const orr_work_plan *plan = &model->continuous->works.at[number];
    g_string_append(line, "work");
    if (plan->rates)
        g_string_append_printf(line, " by law %u", plan->rates->number);
    if (plan->until)
        g_string_append_printf(line, " until law %u", plan->until->number);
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
} sorts[] = {{"cell", describe_cell}, {"condition", describe_condition},       {"law", describe_law},
             {"work", describe_work}, {"intervention", describe_intervention}, {"start", describe_start}};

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

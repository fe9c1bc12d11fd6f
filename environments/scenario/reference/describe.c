/* The vocabulary as text. */
#include "environments/scenario/check.h"
#include "environments/scenario/expansion.h"

#include <orrery/describe.h>
#include <string.h>

enum { NAME_WIDTH = 20 };

typedef struct {
    const char *name, *summary;
    const orr_key *(*tables[2])(void);
    void (*write_from_library)(GString *text);
} topic;

static void write_line(GString *text, int indent, const char *name, const char *summary) {
    g_string_append_printf(text, "%*s%-*s %s", indent, "", MAX(NAME_WIDTH - indent, 0), name,
                           summary ? summary : "");
}

/* Writes the keys inside it too, `levels` deep. */
static void write_key(GString *text, const orr_key *key, int indent, unsigned levels) {
    write_line(text, indent, g_str_equal(key->name, "*") ? "(any other)" : key->name, key->summary);
    if (key->choices) {
        g_autofree char *choices = g_strjoinv(" | ", (char **)key->choices);
        g_string_append_printf(text, " [%s]", choices);
    }
    if (key->required || key->fallback)
        g_string_append_printf(text, " (%s%s)", key->required ? "required" : "default ",
                               key->required ? "" : key->fallback);
    g_string_append_c(text, '\n');
    for (const orr_key *inner = key->keys; levels && inner && inner != orr_scenario_keys() && inner->name;
         inner++)
        write_key(text, inner, indent + 2, levels - 1);
}

/* A template's lines in the library, from the comment above it. */
static char *source_of(const char *template) {
    g_autofree char *heading = g_strdup_printf("\n  %s:\n", template);
    const char *body = strstr(orr_library_text, heading);
    const char *start = g_strrstr_len(orr_library_text, body - orr_library_text, "\n\n") + 2;
    const char *end = strstr(body, "\n\n");
    return end ? g_strndup(start, (size_t)(end + 1 - start)) : g_strdup(start);
}

static void write_templates_that_are(GString *text, bool sensors) {
    ORR_SPEC_EACH(template, orr_library_templates()) {
        const char *name = orr_spec_key(template);
        if (sensors != orr_tree_says(orr_spec_get(template, "extends"), "instrument"))
            continue;
        g_autofree char *source = source_of(name);
        *strchr(source, '\n') = 0;
        write_line(text, 0, name, source + strlen("  # "));
        g_string_append_c(text, '\n');
    }
}

static void write_templates(GString *text) {
    write_templates_that_are(text, false);
}

static void write_sensors(GString *text) {
    write_templates_that_are(text, true);
}

static void write_kind(GString *text, const char *word, const orr_spec *kind, const orr_spec *template) {
    write_line(text, 0, orr_spec_key(kind), word);
    g_string_append_printf(text, " of every %s: %s", orr_spec_key(template), orr_tree_text(kind, "note"));
    const orr_spec *locals = orr_spec_get(kind, "locals");
    ORR_SPEC_EACH(value, locals ? locals : orr_spec_get(kind, "parameters"))
        g_string_append_printf(text, "; %s %s", orr_spec_key(value),
                               *orr_spec_text(value) ? orr_spec_text(value) : "required");
    g_string_append_c(text, '\n');
}

/* The faults, degradations and tasks called `name`, or all of them. */
static void write_kinds(GString *text, const char *name, orr_nearest *nearest) {
    static const char *const words[] = {"fault", "degradation", "task"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        g_autofree char *section = g_strconcat(words[i], "_kinds", NULL);
        ORR_SPEC_EACH(template, orr_library_templates()) {
            ORR_SPEC_EACH(kind, orr_spec_get(template, section))
                if (!name || g_str_equal(name, orr_spec_key(kind)))
                    write_kind(text, words[i], kind, template);
            if (name)
                orr_tree_offer_keys(nearest, orr_spec_get(template, section));
        }
    }
}

static void write_faults(GString *text) {
    write_kinds(text, NULL, NULL);
}

static const topic topics[] = {
    {"keys", "what a scenario can hold", {orr_scenario_keys}},
    {"operators", "the blocks of a plant", {orr_operator_keys}},
    {"steps", "what a process can do", {orr_step_keys, orr_action_step_keys}},
    {"functions", "what an expression can call", {orr_function_keys}},
    {"distributions", "what an expression can draw from", {orr_distribution_keys}},
    {"templates", "the units of process@1", .write_from_library = write_templates},
    {"sensors", "its instruments", .write_from_library = write_sensors},
    {"faults", "its faults, degradations and maintenance tasks", .write_from_library = write_faults},
};

static void write_topic(GString *text, const topic *subject) {
    if (subject->write_from_library)
        subject->write_from_library(text);
    for (size_t i = 0; i < G_N_ELEMENTS(subject->tables) && subject->tables[i]; i++)
        for (const orr_key *key = subject->tables[i](); key->name; key++)
            write_key(text, key, 0, 0);
}

/* The topic's entries that are called `nearest->word`, in full. */
static void write_entries(GString *text, const topic *subject, orr_nearest *nearest) {
    orr_nearest_offer(nearest, subject->name);
    for (size_t i = 0; i < G_N_ELEMENTS(subject->tables) && subject->tables[i]; i++) {
        for (const orr_key *key = subject->tables[i](); key->name; key++) {
            orr_nearest_offer(nearest, key->name);
            if (!g_str_equal(key->name, nearest->word))
                continue;
            g_string_append_printf(text, "%sAmong the %s:\n", text->len ? "\n" : "", subject->name);
            write_key(text, key, 0, 3);
        }
    }
}

/* With the templates that it extends, so that a copy can change any of it. */
static void write_template(GString *text, const orr_spec *templates, const orr_spec *template) {
    g_string_append(text, "templates:");
    for (; template; template = orr_spec_get(templates, orr_tree_text(template, "extends"))) {
        g_autofree char *source = source_of(orr_spec_key(template));
        g_string_append_printf(text, "\n%s", source);
    }
}

char *orr_describe(const char *name, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    const orr_spec *templates = orr_library_templates();
    orr_nearest nearest = {name};
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++) {
        if (!name) {
            write_line(text, 0, topics[i].name, topics[i].summary);
            g_string_append_c(text, '\n');
        } else if (g_str_equal(name, topics[i].name)) {
            write_topic(text, &topics[i]);
        }
    }
    if (name) {
        for (size_t i = 0; i < G_N_ELEMENTS(topics); i++)
            write_entries(text, &topics[i], &nearest);
        write_kinds(text, name, &nearest);
        orr_tree_offer_keys(&nearest, templates);
    }
    if (orr_spec_get(templates, name))
        write_template(text, templates, orr_spec_get(templates, name));
    if (text->len)
        return g_string_free(g_steal_pointer(&text), false);
    orr_tree_unknown(error, ORR_NOWHERE, &nearest, "there is nothing called '%s' to describe", name);
    return NULL;
}

/* Mutations of a scenario as a tree. They bring a feature into a model that lacks it, which changing bytes
 * all but never does. The result is written as JSON. */
#include "environments/scenario/yaml_reader.h"
#include "fuzz.h"

#include <orrery/json.h>
#include <string.h>

/* In these, @ is the text that is replaced, $ one of the scenario's names, and # a number. */

static const char *const wrappers[] = {"delay(@, #)",
                                       "@ + delay($, #)",
                                       "@ + der($)",
                                       "@ + sign($ - #)",
                                       "if($ > #, @, -1)",
                                       "if($ >= $, #, @)",
                                       "@ * $",
                                       "$[@]",
                                       "$[$]",
                                       "$[#][$]",
                                       "@[#]",
                                       "@[$]",
                                       "sum($[*] * (@))",
                                       "sum(if($[*] > #, @, 0))",
                                       "argmin($[*] + @)",
                                       "mean($[*][*])",
                                       "max($[*].$)",
                                       "$(@)",
                                       "$(@, $)",
                                       "$.$(@, #)",
                                       "$.has($, @)",
                                       "$.$",
                                       "twice(@)",
                                       "grid(@, $)",
                                       "keyed.v(@, #)",
                                       "truncated(normal(@, 1), 0, #)",
                                       "arrivals($, @)",
                                       "$.down",
                                       "$.busy_share",
                                       "quantile($, #)",
                                       "$.mean",
                                       "$.rate"};

/* Each goes into a node that has this key, or with a star into a child of such a node. */
static const struct {
    const char *into, *text;
} features[] = {
    {"", "sets: {kind: [red, green, blue], few: #}"},
    {"", "functions: {'twice(v)': '2 * v + 0 * $', 'both(v, w)': 'twice(v) * twice(w)'}"},
    {"", "unknowns: {root: {zero: 'root^3 + root - $'}}"},
    {"", "unknowns: {flow: {over: {i: 2}, guess: #, lo: 0, zero: 'flow * abs(flow) - $ - i'}}"},
    {"", "equations: {late: 'delay($, #)', echo: '$ + delay(echo, #) / 2'}"},
    {"", "continuous: {slider: {initial: 1, rate: '$ / 9 - sign(slider)'}}"},
    {"", "continuous: {rod: {over: {i: 3}, initial: i, rate: 'if(i > 0, rod[i - 1], $) - rod'}}"},
    {"", "tables: {grid: {grid: [a, b], y: v, columns: [a, b, v], "
         "rows: [[0, 0, 1], [0, 2, #], [1, 0, 3], [1, 2, 0]]}}"},
    {"", "tables: {keyed: {key: [a, b], columns: [a, b, v], rows: [[0, 0, 1], [0, 1, #], [1, 1, 3]]}}"},
    {"", "results: {score: '$.mean + $.final', tail: 'quantile($, 0.9)'}"},
    {"", "expect: [{kind: stat, signal: $, stat: std, window: [#, 9], at_most: #}]"},
    {"", "expect: [{kind: shift, signal: $, before: [0, #], after: [#, 20], at_least: #}]"},
    {"", "expect: [{kind: settles, loop: $, within: #, hold: #}, {kind: saturation, loop: $, at_most: #}]"},
    {"", "{batches: 3, warmup: #}"},
    {"", "sweep: {$: [#, #]}"},
    {"", "statistics: {$: {quantiles: [0.5], history: true}}"},
    {"", "interventions: [{at: #, target: $, value: #}]"},
    {"", "triggers: [{when: '$ > #', do: [set: {$: #}]}]"},
    {"", "operators: [{id: follower, op: lag, tau: #, inputs: {u: $}}]"},
    {"", "init: {settle: true}"},
    {"resources*", "failures: {up: 'exponential(#)', down: #, clock: busy}"},
    {"resources*", "failures: {up: #, down: $}"},
    {"resources*", "{overtake: true, shares: true, capacity: #}"},
    {"resources*", "schedule: [[#, 0], [9, 2]]"},
    {"resources*", "over: {i: 2}"},
    {"stores*", "over: kind"},
    {"continuous*", "over: {i: 2, j: #}"},
    {"environments*", "count: kind"},
    {"processes*", "on_preempt: [set: {remaining: #}]"},
    {"processes*", "on_interrupt: [call: $]"},
    {"processes*", "{start: [0, #], count: 3}"},
    {"steps", "[call: $]"},
    {"steps", "[call: {process: $, with: {$: #}}]"},
    {"steps", "[loop: [wait: #, {if: '$ > #', then: [break]}]]"},
    {"steps", "[break]"},
    {"steps", "[request: {resource: $, units: #, rank: '$ - time'}, wait: #]"},
    {"steps", "[request: {resource: $, priority: #, preempt: true}, wait: #]"},
    {"steps", "[release: {resource: $, to: $}]"},
    {"steps", "[get: {store: $, count: #, rank: -item}]"},
    {"steps", "[get: {store: $, count: 2, where: 'item < $', timeout: #}]"},
    {"steps", "[record: {rows: {kind: #, $: $}}]"},
    {"steps", "[work: {rates: {$: $}, until: '$ > #', timeout: #}]"},
    {"steps", "[interrupt: $]"},
};

typedef struct {
    GRand *random;
    GPtrArray *nodes, *parents;
    GPtrArray *names;
} census;

static orr_spec *read_tree(const uint8_t *data, size_t size) {
    g_autoptr(GError) error = NULL;
    return orr_yaml_read((const char *)data, size, NULL, &error);
}

static bool is_word(const char *text) {
    return text && g_ascii_isalpha(*text) && !text[strcspn(text, " ,:'\"{}[]()#\\\n")];
}

static bool declares(const orr_spec *map) {
    static const char *const sections[] = {
        "parameters", "variables", "equations", "continuous", "unknowns", "resources", "stores",       "sets",
        "tables",     "processes", "locals",    "tally",      "tallies",  "results",   "environments", NULL};
    return g_strv_contains(sections, orr_spec_key(map) ?: "");
}

static void take_census(census *self, orr_spec *node, orr_spec *parent) {
    g_ptr_array_add(self->nodes, node);
    g_ptr_array_add(self->parents, parent);
    const char *name = declares(parent) ? orr_spec_key(node) : orr_spec_text(orr_spec_get(node, "id"));
    if (is_word(name))
        g_ptr_array_add(self->names, g_strdup(name));
    ORR_SPEC_EACH(child, node)
        take_census(self, child, node);
}

static char *fill(const census *self, const char *pattern, const char *old) {
    static const char *const numbers[] = {"0", "1", "1", "2", "3", "0.5", "0.1", "7.25", "-1", "1e-9"};
    GRand *random = self->random;
    GString *text = g_string_new(NULL);
    for (; *pattern; pattern++) {
        if (*pattern == '$')
            g_string_append(text, self->names->len ? self->names->pdata[BELOW(self->names->len)] : "time");
        else if (*pattern == '@' || *pattern == '#')
            g_string_append(text, *pattern == '@' ? old : ANY_OF(numbers));
        else
            g_string_append_c(text, *pattern);
    }
    return g_string_free(text, false);
}

/* Maps are merged, and a list's items go anywhere among the other's. */
static void merge(orr_spec *into, const orr_spec *from, GRand *random) {
    if (orr_spec_kind_of(into) == ORR_SPEC_LIST) {
        size_t length = orr_spec_length(into), at = BELOW(length + 1);
        ORR_SPEC_EACH(item, from)
            orr_spec_put(into, NULL, orr_spec_copy(item));
        for (size_t i = at; i < length; i++)
            orr_spec_put(into, NULL, orr_spec_take_item(into, at));
        return;
    }
    ORR_SPEC_EACH(entry, from) {
        orr_spec *old = orr_spec_get(into, orr_spec_key(entry));
        if (orr_spec_length(old) && orr_spec_kind_of(old) == orr_spec_kind_of(entry))
            merge(old, entry, random);
        else
            orr_spec_put(into, orr_spec_key(entry), orr_spec_copy(entry));
    }
}

static bool add_feature(const census *self) {
    GRand *random = self->random;
    size_t feature = BELOW(G_N_ELEMENTS(features)), seen = 0;
    const char *into = features[feature].into;
    g_autofree char *text = fill(self, features[feature].text, "");
    g_autoptr(orr_spec) graft = read_tree((uint8_t *)text, strlen(text));
    orr_spec *host = *into ? NULL : self->nodes->pdata[0];
    for (unsigned i = 0; *into && i < self->nodes->len; i++) {
        g_autofree char *below = g_strconcat(orr_spec_key(self->parents->pdata[i]) ?: "", "*", NULL);
        if ((g_str_equal(into, below) || !g_strcmp0(into, orr_spec_key(self->nodes->pdata[i]))) &&
            ONE_IN((int)++seen))
            host = self->nodes->pdata[i];
    }
    if (!host || !graft || orr_spec_kind_of(host) != orr_spec_kind_of(graft))
        return false;
    merge(host, graft, random);
    return true;
}

static bool wrap_text(const census *self) {
    GRand *random = self->random;
    size_t picked = BELOW(self->nodes->len);
    const orr_spec *node = self->nodes->pdata[picked];
    if (!orr_spec_text(node) || !orr_spec_key(node))
        return false;
    g_autofree char *text = fill(self, ANY_OF(wrappers), orr_spec_text(node)),
                    *key = g_strdup(orr_spec_key(node));
    return orr_spec_set(self->parents->pdata[picked], key, text);
}

static void write_node(orr_json *json, const char *key, const orr_spec *node) {
    if (orr_spec_text(node))
        return orr_json_text(json, key, orr_spec_text(node));
    bool is_map = orr_spec_kind_of(node) == ORR_SPEC_MAP;
    orr_json_open_row(json, key, is_map ? '{' : '[');
    ORR_SPEC_EACH(child, node)
        write_node(json, is_map ? orr_spec_key(child) : NULL, child);
    orr_json_close(json, is_map ? '}' : ']');
}

static size_t write_tree(const orr_spec *tree, uint8_t *data, size_t room) {
    g_autoptr(GString) text = g_string_new(NULL);
    write_node(&(orr_json){text}, NULL, tree);
    if (text->len > room)
        return 0;
    memcpy(data, text->str, text->len);
    return text->len;
}

size_t fuzz_mutate_scenario(uint8_t *data, size_t size, size_t room, GRand *random) {
    enum { TRIES = 8 };
    g_autoptr(orr_spec) tree = read_tree(data, size);
    if (!tree || orr_spec_kind_of(tree) != ORR_SPEC_MAP)
        return 0;
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    g_autoptr(GPtrArray) parents = g_ptr_array_new();
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    census self = {random, nodes, parents, names};
    take_census(&self, tree, NULL);
    bool (*mutate)(const census *) = ONE_IN(3) ? wrap_text : add_feature;
    for (int i = 0; i < TRIES; i++)
        if (mutate(&self))
            return write_tree(tree, data, room);
    return 0;
}

size_t fuzz_merge_scenarios(const uint8_t *first, size_t first_size, const uint8_t *second,
                            size_t second_size, uint8_t *merged, size_t room, GRand *random) {
    g_autoptr(orr_spec) into = read_tree(first, first_size);
    g_autoptr(orr_spec) from = read_tree(second, second_size);
    if (!into || !from || orr_spec_kind_of(into) != orr_spec_kind_of(from) || orr_spec_text(into))
        return 0;
    merge(into, from, random);
    return write_tree(into, merged, room);
}

/* A `choice` between words, such as templates or sensors. All runs of a model have one structure, so the word
 * is drawn once, from the scenario's seed. */
#include "expansion.h"

#include <math.h>
#include <orrery/random.h>

/* Whether `node` is a choice under a key that takes a word. `start` and `to` take one only in a plan. */
static bool is_word_choice(const orr_spec *node, bool in_plan) {
    static const char *const keys[] = {"template", "sensor", "tuning", "fault",
                                       "task",     "kind",   "target", NULL};
    static const char *const plan_keys[] = {"start", "to", NULL};
    const char *key = orr_spec_key(node);
    return key && orr_spec_length(node) == 1 && orr_spec_length(orr_spec_get(node, "choice")) &&
           (g_strv_contains(keys, key) || (in_plan && g_strv_contains(plan_keys, key)));
}

/* Under these keys, the user's own names may be any of those words. */
static bool holds_values(const orr_spec *node) {
    static const char *const keys[] = {"parameters", "variables", "ports",  "regimes",
                                       "processes",  "triggers",  "locals", "steps",
                                       "tables",     "sweep",     "sets",   NULL};
    return g_strv_contains(keys, orr_spec_key(node) ?: "");
}

static const char *word_of(const orr_spec *item) {
    return orr_spec_key(item) ?: orr_spec_text(item);
}

static void find_choices(const orr_spec *node, bool in_plan, unsigned depth, GPtrArray *parents_and_choices) {
    in_plan |= g_strcmp0(orr_spec_key(node), "plan") == 0;
    ORR_SPEC_EACH(child, depth < ORR_MAX_NESTING && !holds_values(node) ? node : NULL) {
        if (!is_word_choice(child, in_plan)) {
            find_choices(child, in_plan, depth + 1, parents_and_choices);
        } else if (!orr_is_literal(word_of(orr_spec_item(orr_spec_get(child, "choice"), 0)))) {
            g_ptr_array_add(parents_and_choices, (void *)node);
            g_ptr_array_add(parents_and_choices, child);
        }
    }
}

bool orr_has_word_choices(const orr_spec *raw) {
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    find_choices(raw, false, 0, found);
    return found->len;
}

/* Each item replaces the one in hand with its share of the weight so far. Returns NULL after a problem. */
static const orr_spec *pick(const orr_level *root, const orr_spec *items, orr_stream *stream,
                            GError **error) {
    const orr_spec *picked = NULL;
    double total = 0;
    ORR_SPEC_EACH(item, items) {
        double weight = 1;
        if (!word_of(item) || (orr_spec_key(item) &&
                               !(orr_level_constant(root, orr_spec_text(item), &weight) && weight >= 0))) {
            ORR_FAIL(error, item,
                     "'choice' takes [a, b, ...] or {word: weight, ...}, with fixed weights of 0 or more");
            return NULL;
        }
        total += weight;
        if (weight > 0 && orr_draw_uniform(stream, 0, total) <= weight)
            picked = item;
    }
    if (!picked)
        ORR_FAIL(error, items, "at least one weight must be above 0");
    return picked;
}

static bool has_several_plants(const orr_level *root) {
    const orr_spec *family = orr_spec_get(root->spec, "family");
    const char *count = family ? orr_tree_text(family, "plants")
                               : orr_tree_text(root->spec, "runs") ?: orr_tree_text(root->spec, "lanes");
    double plants = 1;
    orr_level_constant(root, count, &plants);
    return plants > 1 || (!family && orr_spec_get(root->spec, "precision"));
}

void orr_choose_words(orr_spec *raw, GError **error) {
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    find_choices(raw, false, 0, found);
    char top[] = "";
    const orr_level root = {{NULL, top}, .path = top, .name = "", .spec = raw};
    double seed = 0;
    orr_level_constant(&root, orr_tree_text(raw, "seed"), &seed);
    orr_stream stream =
        orr_stream_keyed(orr_random_scramble((uint64_t)fmin(fmax(seed, 0), 0x1p63), ORR_RANDOM_STRIDE));
    for (unsigned i = 0; i < found->len; i += 2) {
        const orr_spec *choice = found->pdata[i + 1], *items = orr_spec_get(choice, "choice");
        if (has_several_plants(&root))
            ORR_FAIL(error, choice,
                     "all runs share one '%s', so several plants cannot each choose their own; "
                     "sweep it, or run one plant for each --set seed=N",
                     orr_spec_key(choice));
        const orr_spec *item = pick(&root, items, &stream, error);
        g_autofree char *key = g_strdup(orr_spec_key(choice));
        if (item)
            orr_spec_put(found->pdata[i], key, orr_tree_at(orr_spec_new_text(word_of(item)), choice));
    }
}

#include "distribution_map.h"

#include "tree.h"

typedef struct {
    const char *name;
    const char *arguments[2]; /* They are given by these names, or as a list. */
    const char *by_moments;   /* It is called instead if the names are mean and sd. */
} form;

static const form forms[] = {
    {"normal", {"mean", "sd"}},
    {"lognormal", {"median", "sigma"}, "lognormal_mean"},
    {"uniform", {"low", "high"}},
    {"loguniform", {"low", "high"}},
    {"choice"},
};

static const form *form_of(const orr_spec *node) {
    const orr_spec *body = orr_spec_item(node, 0);
    if (!orr_tree_is(node, ORR_SPEC_MAP) || orr_spec_length(node) != 1 || orr_spec_text(body))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        if (g_str_equal(forms[i].name, orr_spec_key(body)))
            return &forms[i];
    return NULL;
}

/* {normal: {uniform: [1, 2]}} gives a distribution to something that is called normal. */
bool orr_is_distribution_map(const orr_spec *node) {
    return form_of(node) && !form_of(orr_spec_item(node, 0));
}

static bool write_call(GString *text, const form *call, const orr_spec *body, GError **error) {
    for (size_t i = 0; i < 2; i++) {
        const char *argument = orr_tree_is(body, ORR_SPEC_LIST) ? orr_spec_text(orr_spec_item(body, i))
                                                                : orr_tree_text(body, call->arguments[i]);
        if (!argument || orr_spec_length(body) != 2)
            return ORR_FAIL(error, body, "'%s' takes two numbers, as in {%s: 1, %s: 2} or [1, 2]", call->name,
                            call->arguments[0], call->arguments[1]);
        g_string_append_printf(text, "%s%s", i ? ", " : "", argument);
    }
    return true;
}

static bool write_choice(GString *text, const orr_spec *items, GError **error) {
    ORR_SPEC_EACH(item, items) {
        if (!orr_spec_text(item))
            return ORR_FAIL(error, item, "'choice' takes [a, b, ...] or {value: weight, ...}");
        g_string_append(text, item == orr_spec_item(items, 0) ? "" : ", ");
        if (orr_spec_key(item))
            g_string_append_printf(text, "%s, ", orr_spec_key(item));
        g_string_append(text, orr_spec_text(item));
    }
    return orr_spec_length(items) || ORR_FAIL(error, items, "'choice' has nothing to choose from");
}

orr_spec *orr_distribution_map_text(const orr_spec *map, GError **error) {
    const form *call = form_of(map);
    const orr_spec *body = orr_spec_item(map, 0);
    const form by_moments = {call->by_moments, {"mean", "sd"}};
    if (call->by_moments && orr_spec_get(body, "mean"))
        call = &by_moments;
    bool is_choice = !call->arguments[0];
    g_autoptr(GString) text =
        g_string_new(is_choice && orr_tree_is(body, ORR_SPEC_MAP) ? "discrete" : call->name);
    g_string_append_c(text, '(');
    if (!(is_choice ? write_choice(text, body, error) : write_call(text, call, body, error)))
        return NULL;
    return orr_tree_at(orr_spec_new_text(g_string_append_c(text, ')')->str), map);
}

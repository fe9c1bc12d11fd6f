/* The vocabulary as a JSON Schema (draft 7), which is built as a description and then written out. */
#include "environments/scenario/check.h"
#include "environments/scenario/tree.h"

#include <orrery/describe.h>
#include <orrery/json.h>

static orr_spec *schema_of(const orr_key *key, unsigned shape);

static void add_type(orr_spec *forms, const char *type) {
    orr_spec_add(forms, NULL, "type", type, NULL);
}

static void add_properties(orr_spec *schema, const orr_key *keys, bool with_required) {
    for (bool makes_arrays = orr_keys_make_arrays(keys); keys->name; keys++) {
        orr_spec *value = schema_of(keys, keys->shape);
        if (makes_arrays && orr_key_may_spread(keys)) {
            add_type(orr_spec_get(value, "anyOf"), "array");
            add_type(orr_spec_get(value, "anyOf"), "object");
        }
        orr_tree_printf(value, "description", "%s%s%s", keys->summary ? keys->summary : "",
                        keys->fallback ? "; default " : "", keys->fallback ? keys->fallback : "");
        if (g_str_equal(keys->name, "*"))
            orr_spec_put(schema, "additionalProperties", value);
        else
            orr_spec_put(orr_spec_map(schema, "properties"), keys->name, value);
        if (keys->required && with_required)
            orr_spec_set(orr_spec_list(schema, "required"), NULL, keys->name);
    }
}

/* An item with an `id` may change another of that id, and so needs nothing else. */
static orr_spec *object_of(const orr_key *keys) {
    orr_spec *schema = orr_spec_new();
    orr_spec_set(schema, "type", "object");
    if (!keys)
        return schema;
    orr_spec_set(schema, "additionalProperties", "false");
    add_properties(schema, keys, !g_str_equal(keys->name ? keys->name : "", "id"));
    return schema;
}

static void add_map_form(orr_spec *forms, const orr_key *keys) {
    if (keys == orr_scenario_keys())
        orr_spec_add(forms, NULL, "$ref", "#", NULL);
    else if (keys == orr_key_find(orr_scenario_keys(), "operators")->keys)
        orr_spec_add(forms, NULL, "$ref", "#/definitions/operator", NULL);
    else
        orr_spec_put(forms, NULL, object_of(keys));
}

static void add_forms(orr_spec *forms, const orr_key *key, unsigned shape) {
    if (shape & ORR_SHAPE_ANY)
        orr_spec_add(forms, NULL, NULL);
    if (shape & ORR_SHAPE_TEXT && key->choices) {
        orr_spec *choices = orr_spec_list(orr_spec_add(forms, NULL, NULL), "enum");
        for (const char *const *choice = key->choices; *choice; choice++)
            orr_spec_set(choices, NULL, *choice);
        if (g_strv_contains(key->choices, "true"))
            orr_spec_add(orr_spec_add(forms, NULL, "type", "boolean", NULL), "not", "const", "false", NULL);
        orr_spec_add(forms, NULL, "type", "string", "pattern", "\\$\\{", NULL);
    } else if (shape & (ORR_SHAPE_TEXT | ORR_SHAPE_EXPRESSION | ORR_SHAPE_FLAG)) {
        orr_spec_add(forms, NULL, "$ref", "#/definitions/scalar", NULL);
    }
    if (shape & ORR_SHAPE_EXPRESSION)
        orr_spec_add(forms, NULL, "$ref", "#/definitions/distribution", NULL);
    if (shape & ORR_SHAPE_STEPS)
        orr_spec_add(forms, NULL, "$ref", "#/definitions/steps", NULL);
    if (shape & ORR_SHAPE_MAP)
        add_map_form(forms, key->keys);
}

static orr_spec *schema_of(const orr_key *key, unsigned shape) {
    unsigned item = shape & ~(unsigned)(ORR_SHAPE_NAMED | ORR_SHAPE_LIST | ORR_SHAPE_OR_LIST);
    orr_spec *schema = orr_spec_new(), *forms = orr_spec_list(schema, "anyOf");
    if (shape & ORR_SHAPE_NAMED)
        orr_spec_put(orr_spec_add(forms, NULL, "type", "object", NULL), "additionalProperties",
                     schema_of(key, shape & ~(unsigned)ORR_SHAPE_NAMED));
    else if (shape & (ORR_SHAPE_LIST | ORR_SHAPE_OR_LIST))
        orr_spec_put(orr_spec_add(forms, NULL, "type", "array", NULL), "items", schema_of(key, item));
    if (!(shape & (ORR_SHAPE_NAMED | ORR_SHAPE_LIST)))
        add_forms(forms, key, item);
    add_type(forms, "null");
    return schema;
}

/* The keys of every operator, and then those of its own kind. */
static orr_spec *operator_schema(void) {
    orr_spec *schema = object_of(orr_key_find(orr_scenario_keys(), "operators")->keys);
    orr_spec *names = orr_spec_list(orr_spec_add(orr_spec_get(schema, "properties"), "op", NULL), "enum");
    for (const orr_key *kind = orr_operator_keys(); kind->name; kind++) {
        orr_spec_set(names, NULL, kind->name);
        orr_spec *rule = orr_spec_add(orr_spec_list(schema, "allOf"), NULL, NULL);
        orr_spec *test = orr_spec_map(rule, "if");
        orr_spec_add(orr_spec_map(test, "properties"), "op", "const", kind->name, NULL);
        orr_spec_set(orr_spec_list(test, "required"), NULL, "op");
        orr_spec *properties = orr_spec_map(orr_spec_map(rule, "then"), "properties");
        for (const orr_key *key = kind->keys; key && key->name; key++)
            orr_spec_add(properties, key->name, "description", key->summary, NULL);
    }
    return schema;
}

static void add_definitions(orr_spec *definitions) {
    orr_spec *scalars = orr_spec_list(orr_spec_map(definitions, "scalar"), "anyOf");
    add_type(scalars, "string");
    add_type(scalars, "number");
    add_type(scalars, "boolean");
    orr_spec *distribution = orr_spec_add(definitions, "distribution", "type", "object", NULL);
    orr_spec_add(distribution, "propertyNames", "pattern", "^((log)?(normal|uniform)|choice)$", NULL);
    orr_spec *steps = orr_spec_add(definitions, "steps", "type", "array", NULL);
    orr_spec *forms = orr_spec_list(orr_spec_map(steps, "items"), "anyOf");
    add_type(forms, "string");
    add_properties(orr_spec_put(forms, NULL, object_of(orr_step_keys())), orr_action_step_keys(), false);
    orr_spec_put(definitions, "operator", operator_schema());
}

static void write_json(orr_json *json, const orr_spec *node) {
    const char *key = orr_spec_key(node), *brackets = orr_tree_is(node, ORR_SPEC_LIST) ? "[]" : "{}";
    if (orr_tree_says(node, "false")) {
        orr_json_literal(json, key, "false");
    } else if (orr_spec_text(node)) {
        orr_json_text(json, key, orr_spec_text(node));
    } else {
        orr_json_open(json, key, brackets[0]);
        ORR_SPEC_EACH(child, node)
            write_json(json, child);
        orr_json_close(json, brackets[1]);
    }
}

char *orr_describe_schema(void) {
    g_autoptr(orr_spec) schema = object_of(orr_scenario_keys());
    orr_spec_set(schema, "$schema", "http://json-schema.org/draft-07/schema#");
    orr_spec_set(schema, "title", "Orrery scenario");
    add_definitions(orr_spec_map(schema, "definitions"));
    orr_json json = {g_string_new(NULL)};
    write_json(&json, schema);
    return g_string_free(json.text, false);
}

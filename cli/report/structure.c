#include "structure.h"

void cli_spec_write(cli_payload *payload, const char *key, const orr_spec *spec) {
    if (!spec || orr_spec_text(spec)) {
        cli_payload_remark(payload, key, orr_spec_text(spec));
        return;
    }
    bool is_map = orr_spec_kind_of(spec) == ORR_SPEC_MAP;
    orr_json_open_row(&payload->json, key, is_map ? '{' : '[');
    ORR_SPEC_EACH(child, spec)
        cli_spec_write(payload, orr_spec_key(child), child);
    orr_json_close(&payload->json, is_map ? '}' : ']');
}

/* Writes those of the keys, which end with NULL, that the map has. */
static void write_members(cli_payload *payload, const orr_spec *map, const char *const *keys) {
    for (; *keys; keys++)
        if (orr_spec_get(map, *keys))
            cli_spec_write(payload, *keys, orr_spec_get(map, *keys));
}

static void write_environment(cli_payload *payload, const char *key, const orr_spec *environment) {
    static const char *const whole[] = {"note", "dt", "processes", "triggers", NULL};
    static const char *const named[] = {"resources",  "stores",    "tanks",  "variables",
                                        "continuous", "equations", "events", "rendezvous"};
    orr_json *json = &payload->json;
    orr_json_open_row(json, key, '{');
    write_members(payload, environment, whole);
    orr_json_open(json, "parts", '{');
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++) {
        ORR_SPEC_EACH(part, orr_spec_get(environment, named[i]))
            orr_json_text(json, orr_spec_key(part) ?: orr_spec_text(part) ?: "", named[i]);
    }
    orr_json_close(json, '}');
    orr_json_open(json, "aliases", '[');
    ORR_SPEC_EACH(alias, orr_spec_get(environment, "aliases"))
        orr_json_text(json, NULL, orr_spec_key(alias));
    orr_json_close(json, ']');
    orr_json_open(json, "operators", '[');
    ORR_SPEC_EACH(block, orr_spec_get(environment, "operators")) {
        orr_json_open(json, NULL, '{');
        write_members(payload, block, (const char *const[]){"id", "op", "inputs", NULL});
        orr_json_close(json, '}');
    }
    orr_json_close(json, ']');
    orr_json_open(json, "environments", '{');
    ORR_SPEC_EACH(child, orr_spec_get(environment, "environments"))
        write_environment(payload, orr_spec_key(child), child);
    orr_json_close(json, '}');
    orr_json_close(json, '}');
}

static void write_quantity(const orr_quantity *quantity, void *data) {
    cli_payload *payload = data;
    if (g_str_equal(quantity->kind, "parameter") && !quantity->unit && !quantity->note)
        return;
    orr_json_open_row(&payload->json, NULL, '[');
    orr_json_text(&payload->json, NULL, quantity->name);
    const char *labels[] = {quantity->kind, quantity->unit, quantity->note, quantity->role, quantity->loop};
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
        cli_payload_remark(payload, NULL, labels[i] ? labels[i] : "");
    cli_json_texts(&payload->json, NULL, quantity->causes);
    orr_json_close(&payload->json, ']');
}

void cli_structure_write(cli_payload *payload, const char *key, const orr_model *model) {
    orr_json_open(&payload->json, key, '{');
    write_environment(payload, "root", orr_model_description(model));
    orr_json_open(&payload->json, "quantities", '[');
    orr_model_each_quantity(model, write_quantity, payload);
    orr_json_close(&payload->json, ']');
    orr_json_close(&payload->json, '}');
}

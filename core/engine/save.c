/* The state of a lane, declared once as named lists of numbers, from which copying and saving both work. */
#include "core/engine/lanes.h"
#include "core/variant.h"

#include <string.h>

typedef ORR_ARRAY(double) numbers;

#define PUT(list, value) (*orr_array_push(list) = (value))

/* Each `read` appends an item's numbers, and each `write` says whether it could use them. */

static void read_parameter(const orr_engine *engine, uint32_t lane, uint32_t item, numbers *list) {
    const orr_parameter_ramp *ramp = orr_engine_find_ramp(engine, lane, item);
    PUT(list, orr_engine_parameter(engine, lane, item));
    if (!ramp)
        return;
    PUT(list, ramp->to);
    PUT(list, ramp->over);
    PUT(list, ramp->from);
    PUT(list, ramp->start);
}

static bool write_parameter(orr_engine *engine, uint32_t lane, uint32_t item, const double *at,
                            size_t count) {
    bool ramps = count == 5 && at[2] > 0 && at[4] <= (double)engine->tick;
    if (count != 1 && !ramps)
        return false;
    orr_engine_set_parameter(engine, lane, item, at[0]);
    if (ramps) {
        orr_engine_ramp_parameter(engine, lane, item, at[1], at[2]);
        orr_parameter_ramp *ramp = orr_engine_find_ramp(engine, lane, item);
        ramp->from = at[3];
        ramp->start = at[4];
    }
    return true;
}

static void read_state(const orr_engine *engine, uint32_t lane, uint32_t item, numbers *list) {
    PUT(list, orr_engine_state(engine, lane, item));
}

static bool write_state(orr_engine *engine, uint32_t lane, uint32_t item, const double *at, size_t count) {
    if (count == 1)
        orr_engine_set_state(engine, lane, item, at[0]);
    return count == 1;
}

static void read_signal(const orr_engine *engine, uint32_t lane, uint32_t item, numbers *list) {
    if (engine->graph->signals.at[item].hidden)
        return;
    PUT(list, orr_engine_signal(engine, lane, item));
    double moments[ORR_MOMENT_TERMS];
    orr_engine_read_moments(engine, lane, item, moments);
    for (int i = 0; moments[ORR_MOMENT_WEIGHT] > 0 && i < ORR_MOMENT_TERMS; i++)
        PUT(list, moments[i]);
}

static bool write_signal(orr_engine *engine, uint32_t lane, uint32_t item, const double *at, size_t count) {
    double moments[ORR_MOMENT_TERMS] = {0};
    if (count != 1 && count != 1 + ORR_MOMENT_TERMS)
        return false;
    orr_engine_set_signal(engine, lane, item, at[0]);
    if (count > 1)
        orr_engine_write_moments(engine, lane, item, memcpy(moments, at + 1, (count - 1) * sizeof *at));
    return true;
}

static void read_line(const orr_engine *engine, uint32_t lane, uint32_t item, numbers *list) {
    for (uint32_t age = 1, length = orr_engine_line_length(engine, lane, item); age <= length; age++)
        PUT(list, orr_engine_line(engine, lane, item, age));
}

/* A line that is now longer repeats its oldest value, as when it grows in a run. */
static bool write_line(orr_engine *engine, uint32_t lane, uint32_t item, const double *at, size_t count) {
    orr_engine_fit_line(engine, lane, item);
    for (uint32_t age = 1, length = orr_engine_line_length(engine, lane, item); count && age <= length; age++)
        orr_engine_set_line(engine, lane, item, age, at[MIN(age, count) - 1]);
    return count > 0;
}

static void read_memory(const orr_engine *engine, uint32_t lane, uint32_t item, numbers *list) {
    uint32_t length = engine->graph->calls.at[item].memory_length;
    orr_array_resize(list, length);
    if (length)
        memcpy(list->at, orr_engine_memory(engine, lane, item), length * sizeof(double));
}

static bool write_memory(orr_engine *engine, uint32_t lane, uint32_t item, const double *at, size_t count) {
    if (!count || count != engine->graph->calls.at[item].memory_length)
        return false;
    memcpy(orr_engine_memory(engine, lane, item), at, count * sizeof(double));
    return true;
}

typedef struct {
    const char *key;
    size_t array, size; /* where the graph lists the items, each of which starts with its name */
    void (*read)(const orr_engine *engine, uint32_t lane, uint32_t item, numbers *list);
    bool (*write)(orr_engine *engine, uint32_t lane, uint32_t item, const double *at, size_t count);
} section;

#define SECTION(array, noun)                                                                                 \
    { #array, offsetof(orr_graph, array), sizeof *((orr_graph *)0)->array.at, read_##noun, write_##noun }

/* Parameters come first, since they size the lines. */
static const section sections[] = {
    SECTION(parameters, parameter), SECTION(states, state), SECTION(signals, signal),
    SECTION(lines, line),           SECTION(calls, memory),
};
#define EACH_SECTION(part)                                                                                   \
    for (const section *part = sections; part < sections + G_N_ELEMENTS(sections); part++)

static orr_array items_of(const orr_engine *engine, const section *part) {
    orr_array items;
    memcpy(&items, (const char *)engine->graph + part->array, sizeof items);
    return items;
}

static const char *name_of(orr_array items, const section *part, uint32_t item) {
    return *(const char *const *)(items.at + item * part->size);
}

static void begin_lane(orr_engine *engine, uint32_t lane, int64_t tick, uint64_t seed, uint64_t noise_key) {
    if (tick != engine->tick)
        orr_engine_retime(engine, tick);
    engine->lanes[lane].frozen = false;
    g_clear_error(&engine->lanes[lane].failure);
    orr_engine_set_key(engine, lane, seed, noise_key);
    orr_engine_reset_summaries(engine, lane);
}

static bool end_lane(orr_engine *engine, uint32_t lane, bool frozen, GError **error) {
    const GError *failure = orr_engine_failure(engine, lane);
    if (frozen)
        orr_engine_freeze(engine, lane);
    return frozen || !failure || orr_error_add(error, failure->code, ORR_NOWHERE, "%s", failure->message);
}

size_t orr_engine_lane_bytes(const orr_engine *engine, uint32_t lane) {
    const orr_graph *graph = engine->graph;
    size_t count =
        graph->parameters.length + graph->states.length + (size_t)graph->signals.length * ORR_MOMENT_TERMS;
    for (uint32_t line = 0; line < graph->lines.length; line++)
        count += orr_engine_line_length(engine, lane, line);
    ORR_EACH(call, &graph->calls)
        count += call->memory_length;
    return count * sizeof(double);
}

bool orr_engine_copy_lane(orr_engine *to, uint32_t to_lane, const orr_engine *from, uint32_t from_lane,
                          GError **error) {
    const orr_lane *source = &from->lanes[from_lane];
    numbers list = {0};
    begin_lane(to, to_lane, from->tick, source->seed, source->noise_key);
    for (uint32_t input = 0; input < from->graph->input_count; input++)
        orr_engine_set_input(to, to_lane, input, orr_engine_input(from, from_lane, input));
    EACH_SECTION(part) for (uint32_t item = 0, count = items_of(from, part).length; item < count; item++) {
        list.length = 0;
        part->read(from, from_lane, item, &list);
        part->write(to, to_lane, item, list.at, list.length);
    }
    g_free(list.at);
    return end_lane(to, to_lane, source->frozen, error);
}

static GVariant *pack(const double *at, size_t count) {
    return g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, at, count, sizeof(double));
}

static GVariant *save_section(const orr_engine *engine, uint32_t lane, const section *part) {
    orr_array items = items_of(engine, part);
    numbers list = {0};
    GVariantBuilder saved = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a{sad}"));
    for (uint32_t item = 0; item < items.length; item++) {
        list.length = 0;
        part->read(engine, lane, item, &list);
        if (list.length)
            orr_variant_add_entry(&saved, name_of(items, part, item), pack(list.at, list.length));
    }
    g_free(list.at);
    return g_variant_builder_end(&saved);
}

GVariant *orr_engine_save_lane(const orr_engine *engine, uint32_t lane) {
    const orr_lane *own = &engine->lanes[lane];
    size_t inputs = engine->graph->input_count;
    GVariantBuilder saved = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE_VARDICT);
    g_variant_builder_add(&saved, "{sv}", "lane",
                          g_variant_new("(xttb)", engine->tick, own->seed, own->noise_key, own->frozen));
    g_autofree double *held = g_new(double, inputs + 1);
    for (uint32_t input = 0; input < inputs; input++)
        held[input] = orr_engine_input(engine, lane, input);
    g_variant_builder_add(&saved, "{sv}", "inputs", pack(held, inputs));
    EACH_SECTION(part) g_variant_builder_add(&saved, "{sv}", part->key, save_section(engine, lane, part));
    return g_variant_builder_end(&saved);
}

/* Items that were not saved keep their values, so that a later release can add some. */
static bool load_section(orr_engine *engine, uint32_t lane, const section *part, GVariant *saved,
                         GError **error) {
    g_autoptr(GVariant) entries = orr_variant_lookup_list(saved, part->key, "a{sad}");
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal); /* an item, plus one */
    orr_array items = items_of(engine, part);
    for (uint32_t item = 0; item < items.length; item++)
        g_hash_table_insert(by_name, (char *)name_of(items, part, item), GUINT_TO_POINTER(item + 1));
    for (size_t i = 0; entries && i < g_variant_n_children(entries); i++) {
        g_autoptr(GVariant) entry = g_variant_get_child_value(entries, i),
                            key = g_variant_get_child_value(entry, 0),
                            list = g_variant_get_child_value(entry, 1);
        const char *name = g_variant_get_string(key, NULL);
        size_t count = 0;
        const double *at = g_variant_get_fixed_array(list, &count, sizeof(double));
        uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(by_name, name));
        if (!found || !part->write(engine, lane, found - 1, at, count))
            return orr_state_refuse(name, error);
    }
    return entries || orr_state_refuse(part->key, error);
}

bool orr_engine_load_lane(orr_engine *engine, uint32_t lane, GVariant *saved, GError **error) {
    const int64_t last_tick = INT64_C(1) << 60;
    int64_t tick;
    uint64_t seed, noise_key;
    gboolean frozen;
    if (!g_variant_is_of_type(saved, G_VARIANT_TYPE_VARDICT) ||
        !g_variant_lookup(saved, "lane", "(xttb)", &tick, &seed, &noise_key, &frozen) || tick < -last_tick ||
        tick > last_tick)
        return orr_state_refuse("lane", error);
    begin_lane(engine, lane, tick, seed, noise_key);

    g_autoptr(GVariant) inputs = g_variant_lookup_value(saved, "inputs", G_VARIANT_TYPE("ad"));
    size_t count = 0;
    const double *values = inputs ? g_variant_get_fixed_array(inputs, &count, sizeof(double)) : NULL;
    for (uint32_t input = 0; input < MIN(count, engine->graph->input_count); input++)
        orr_engine_set_input(engine, lane, input, values[input]);

    EACH_SECTION(part) {
        if (!load_section(engine, lane, part, saved, error))
            return false;
        if (part == sections)
            orr_engine_initialise(engine, lane);
    }
    return end_lane(engine, lane, frozen, error);
}

/* The second pass over an operator's description: its values, ports and turn. */
#include "core/operators/block.h"

#include <float.h>

#include <orrery/limits.h>

static const char *const common_keys[] = {"id",   "op",   "inputs",   "period", "phase",
                                          "unit", "note", "settable", NULL};

typedef struct {
    orr_diagram *diagram;
    orr_block *block;
    orr_value_reader *read;
    void *context;
    GError **error;
} reader;

orr_graph_parameter orr_key_range(const orr_key *key) {
    double most = key->shape & ORR_KEY_INFINITE ? INFINITY : DBL_MAX;
    double least = key->shape & ORR_KEY_POSITIVE ? DBL_MIN : key->shape & ORR_KEY_NONNEGATIVE ? 0 : -most;
    return (orr_graph_parameter){.lo = least, .hi = most, .may_be_nan = key->shape & ORR_KEY_MISSING};
}

char *orr_range_problem(const orr_graph_parameter *range, double value) {
    if (isnan(value))
        return range->may_be_nan ? NULL : g_strdup("must be a number");
    if (value >= range->lo && value <= range->hi)
        return NULL;
    if (value < range->lo && range->lo >= 0)
        return range->lo > DBL_MIN ? g_strdup_printf("must be at least %g", range->lo)
                                   : g_strdup(range->lo > 0 ? "must be positive" : "must not be negative");
    return isinf(value) ? g_strdup("must be finite") : g_strdup_printf("must be at most %g", range->hi);
}

static bool complain(const reader *r, orr_place place, const char *what, const char *problem) {
    return orr_error_add(r->error, ORR_ERROR_SCENARIO, place, "operator '%s': %s %s", r->block->name, what,
                         problem);
}

static const char *short_name(const reader *r, const orr_setting *setting) {
    return setting->name + strlen(r->block->name) + 1;
}

static bool unknown(const reader *r, orr_place place, const char *noun, const orr_nearest *nearest) {
    g_autofree char *hint = orr_nearest_hint(nearest);
    return orr_error_add(r->error, ORR_ERROR_SCENARIO, place, "operator '%s': %s has no %s '%s'%s",
                         r->block->name, r->block->type.name, noun, nearest->word, hint);
}

/* Keys. */

static const orr_key *find_key(const orr_key *keys, const char *name) {
    for (const orr_key *key = keys; key && key->name; key++)
        if (g_str_equal(key->name, name))
            return key;
    return NULL;
}

static bool check_key_is_known(const reader *r, const orr_spec *entry) {
    orr_nearest nearest = {orr_spec_key(entry)};
    if (g_strv_contains(common_keys, nearest.word) || find_key(r->block->type.keys, nearest.word))
        return true;
    for (const orr_key *key = r->block->type.keys; key->name; key++)
        orr_nearest_offer(&nearest, key->name);
    for (const char *const *name = common_keys; *name; name++)
        orr_nearest_offer(&nearest, *name);
    return unknown(r, orr_spec_key_place(entry), "parameter", &nearest);
}

static bool is_list(const orr_spec *spec) {
    return orr_spec_kind_of(spec) == ORR_SPEC_LIST && orr_spec_length(spec) > 0;
}

static bool check_shape(const reader *r, const orr_key *key) {
    const orr_spec *text = orr_spec_get(r->block->spec, key->name);
    if (!text)
        return !key->required ||
               orr_block_error(r->block, NULL, r->error, "needs `%s`: %s", key->name, key->summary);
    if ((key->shape & ORR_SHAPE_LIST) && !is_list(text))
        return complain(r, orr_spec_place(text), key->name, "must be a list with at least one item");
    if (key->shape & ORR_KEY_ROWS)
        ORR_SPEC_EACH(row, text)
            if (!is_list(row) || orr_spec_length(row) != orr_spec_length(orr_spec_item(text, 0)))
                return complain(r, orr_spec_place(row), key->name, "must be a list of rows of one length");
    return true;
}

static bool check_keys(const reader *r) {
    bool ok = true;
    ORR_SPEC_EACH(entry, r->block->spec)
        ok &= check_key_is_known(r, entry);
    for (const orr_key *key = r->block->type.keys; key->name; key++)
        ok &= check_shape(r, key);
    return ok;
}

/* Values. */

static bool read_value(const reader *r, const orr_spec *text, const char *what, int64_t parameter,
                       orr_value *value) {
    if (orr_spec_kind_of(text) != ORR_SPEC_TEXT)
        return complain(r, orr_spec_place(text), what, "must be a number, a name or an expression");
    return r->read(r->context, text, parameter, value, r->error);
}

static bool read_constant(const reader *r, const orr_spec *text, const char *what, orr_value *value) {
    return read_value(r, text, what, ORR_FOR_CONSTANT, value) &&
           (value->kind == ORR_VALUE_CONSTANT ||
            complain(r, orr_spec_place(text), what,
                     "must be a constant, the same at all times in all runs; to compare values, sweep it"));
}

/* A choice reads as its position, and a flag as 1 or 0. */
static bool read_word(const orr_key *key, const char *word, double *value) {
    static const char *const flag_words[] = {"false", "true", "no", "yes", "off", "on", NULL};
    const char *const *words = key->shape & ORR_SHAPE_FLAG ? flag_words : key->choices;
    for (int i = 0; word && words && words[i]; i++)
        if (g_ascii_strcasecmp(word, words[i]) == 0) {
            *value = words == flag_words ? i % 2 : i;
            return true;
        }
    return false;
}

static bool follows_the_plant(const orr_ir *ir, orr_ref value) {
    g_autoptr(GArray) loads = orr_ir_find(ir, &value, 1, ORR_OP_LOAD);
    for (uint32_t i = 0; i < loads->len; i++) {
        uint32_t space = orr_ir_node(ir, g_array_index(loads, orr_ref, i))->space;
        if (space == ORR_PLANT_SIGNAL || space == ORR_PLANT_TIME)
            return true;
    }
    return false;
}

static bool read_setting(const reader *r, uint32_t index) {
    orr_setting *setting = &r->diagram->settings.at[index];
    const orr_key *key = setting->key;
    const orr_spec *text = g_steal_pointer(&setting->text);
    if (key->fallback && g_strcmp0(orr_spec_text(text), "") == 0) /* YAML's null */
        text = NULL;
    const char *what = short_name(r, setting);
    orr_value *value = &setting->value;
    if (read_word(key, text ? orr_spec_text(text) : key->fallback, &value->constant))
        return true;
    if (!text) {
        value->constant = g_ascii_strtod(key->fallback, NULL);
        return true;
    }
    if (key->choices) {
        g_autofree char *words = g_strjoinv(", ", (char **)key->choices);
        g_autofree char *wanted = g_strconcat("must be one of ", words, NULL);
        return complain(r, orr_spec_place(text), what, wanted);
    }
    if (!(key->shape & ORR_KEY_FIXED ? read_constant(r, text, what, value)
                                     : read_value(r, text, what, index, value)))
        return false;
    if (value->kind == ORR_VALUE_LIVE && g_str_equal(key->name, "initial") &&
        follows_the_plant(r->diagram->ir, value->live))
        return complain(r, orr_spec_place(text), what, "cannot read a signal, since none has a value yet");
    orr_graph_parameter range = orr_key_range(key);
    g_autofree char *problem =
        value->kind == ORR_VALUE_CONSTANT ? orr_range_problem(&range, value->constant) : NULL;
    return !problem || complain(r, orr_spec_place(text), what, problem);
}

static bool read_settable(const reader *r, const orr_spec *item) {
    const char *name = orr_spec_text(item) ? orr_spec_text(item) : "";
    orr_span span = orr_block_settings(r->diagram, r->block, name);
    for (uint32_t i = 0; i < span.count; i++)
        orr_diagram_will_set(r->diagram, span.first + i);
    orr_nearest nearest = {name};
    for (const orr_key *key = r->block->type.keys; key->name; key++)
        orr_nearest_offer(&nearest, key->name);
    return span.count > 0 || unknown(r, orr_spec_place(item), "parameter", &nearest);
}

static bool read_settings(const reader *r) {
    bool ok = true;
    for (uint32_t i = 0; i < r->block->settings.count; i++)
        ok &= read_setting(r, r->block->settings.first + i);
    const orr_spec *settable = orr_spec_get(r->block->spec, "settable");
    if (settable && orr_spec_kind_of(settable) != ORR_SPEC_LIST)
        return read_settable(r, settable) && ok;
    ORR_SPEC_EACH(item, settable)
        ok &= read_settable(r, item);
    return ok;
}

/* Ports. */

static bool count_ports(const reader *r, const orr_key *ports) {
    const orr_spec *spec = r->block->spec;
    size_t families = 0;
    for (const orr_key *port = ports; port && port->name; port++)
        families += !!(port->shape & ORR_KEY_NUMBERED);
    if (families == 0)
        return true;
    const orr_key *key = orr_block_key(r->block, ORR_KEY_COUNTS);
    const orr_spec *text = orr_spec_get(spec, key->name);
    double count = key->shape & ORR_SHAPE_LIST ? NAN : orr_block_constant(r->diagram, r->block, key->name);
    if (text && key->shape & ORR_SHAPE_LIST)
        count = (double)orr_spec_length(key->shape & ORR_KEY_ROWS ? orr_spec_item(text, 0) : text);
    else if (isnan(count) && families > 1)
        count = fmax(1, ceil((double)orr_spec_length(orr_spec_get(spec, "inputs")) / (double)families));
    else if (isnan(count))
        count = 2;
    if (count != floor(count) || count > ORR_MAX_PORTS)
        return orr_block_error(r->block, key->name, r->error, "needs a whole number of inputs, up to %d",
                               ORR_MAX_PORTS);
    r->block->port_count = (uint32_t)count;
    return true;
}

static bool read_port(const reader *r, const orr_key *port, const char *name) {
    const orr_spec *text = orr_spec_get(orr_spec_get(r->block->spec, "inputs"), name);
    orr_value value = {.constant = port->fallback ? g_ascii_strtod(port->fallback, NULL) : NAN};

    if (text && !read_value(r, text, name, ORR_FOR_PORT, &value))
        return false;
    orr_ir *ir = r->diagram->ir;
    orr_ref ref = value.kind == ORR_VALUE_LIVE ? value.live : orr_ir_constant(ir, value.constant);
    *orr_array_push(&r->diagram->wires) = (orr_wire){name, orr_ir_as_real(ir, ref)};
    r->block->wires.count++;
    return true;
}

static bool check_port_is_known(const reader *r, GHashTable *names, const orr_spec *entry) {
    orr_nearest nearest = {orr_spec_key(entry)};
    if (g_hash_table_contains(names, nearest.word))
        return true;
    if (r->block->port_count && g_ascii_isdigit(*nearest.word ? nearest.word[strlen(nearest.word) - 1] : 0))
        return orr_error_add(
            r->error, ORR_ERROR_SCENARIO, orr_spec_key_place(entry),
            "operator '%s': %s has no port '%s'; `weights` or `n` gives it %u, numbered from 0",
            r->block->name, r->block->type.name, nearest.word, r->block->port_count);
    GHashTableIter each;
    g_hash_table_iter_init(&each, names);
    for (void *name; g_hash_table_iter_next(&each, &name, NULL);)
        orr_nearest_offer(&nearest, name);
    return unknown(r, orr_spec_key_place(entry), "port", &nearest);
}

/* Wires are in the order of the ports, a family's members together. */
static bool read_ports(const reader *r, bool keys_known) {
    const orr_key *inputs = find_key(r->block->type.keys, "inputs");
    const orr_key *ports = inputs ? inputs->keys : NULL;
    if (!count_ports(r, ports))
        return false;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) undriven = g_ptr_array_new();
    const orr_spec *given = orr_spec_get(r->block->spec, "inputs");
    bool ok = true, spelt_right = given || keys_known;
    r->block->wires.first = r->diagram->wires.length;
    for (const orr_key *port = ports; port && port->name; port++) {
        bool numbered = port->shape & ORR_KEY_NUMBERED;
        for (uint32_t i = 0; i < (numbered ? r->block->port_count : 1); i++) {
            char *name = numbered ? g_strdup_printf("%.*s%u", (int)strlen(port->name) - 1, port->name, i)
                                  : g_strdup(port->name);
            g_hash_table_add(names, orr_keep_alive(r->diagram->owned, name));
            if (port->required && !orr_spec_get(given, name))
                g_ptr_array_add(undriven, name);
            else
                ok &= read_port(r, port, name);
        }
    }
    ORR_SPEC_EACH(entry, given)
        spelt_right &= orr_spec_key(entry) && check_port_is_known(r, names, entry);
    for (guint i = 0; spelt_right && i < undriven->len; i++) { /* a misspelling has been reported already */
        const char *name = undriven->pdata[i];
        orr_block_error(r->block, "inputs", r->error,
                        "nothing drives its port '%s'; write inputs: {%s: NAME}", name, name);
    }
    return ok && spelt_right && !undriven->len;
}

/* The turn. */

/* Leaves `*ticks` alone if the key is absent or 0. */
static bool read_ticks(const reader *r, const char *key, uint32_t *ticks) {
    const orr_spec *text = orr_spec_get(r->block->spec, key);
    orr_value value = {0};
    if (text && !read_constant(r, text, key, &value))
        return false;
    double dt = r->block->dt, steps = value.constant / dt, whole = rint(steps);
    if (!(steps >= 0) || fabs(steps - whole) > 1e-9 * whole)
        return orr_block_error(r->block, key, r->error, "%s (%g s) must be a whole multiple of dt (%g s)",
                               key, value.constant, dt);
    double count = whole * rint(dt / r->diagram->dt);
    if (count > INT32_MAX)
        return orr_block_error(r->block, key, r->error, "%s must be at most %d ticks", key, INT32_MAX);
    if (count > 0)
        *ticks = (uint32_t)count;
    return true;
}

static bool read_turn(const reader *r) {
    orr_turn *turn = &r->block->turn;
    *turn = (orr_turn){(uint32_t)CLAMP(rint(r->block->dt / r->diagram->dt), 1, INT32_MAX), 0};
    bool ok = read_ticks(r, "period", &turn->period);
    ok &= read_ticks(r, "phase", &turn->phase);
    const orr_key *period = orr_block_key(r->block, ORR_KEY_PERIOD);
    ok &= !period || read_ticks(r, period->name, &turn->period);
    turn->phase %= turn->period;
    return ok;
}

static bool check_limits(const reader *r) {
    double lo = orr_block_constant(r->diagram, r->block, "lo"),
           hi = orr_block_constant(r->diagram, r->block, "hi");
    return r->block->code || !(lo > hi) ||
           orr_block_error(r->block, "lo", r->error, "lo (%g) is above hi (%g)", lo, hi);
}

bool orr_diagram_read(orr_diagram *diagram, uint32_t index, orr_value_reader *read, void *context,
                      GError **error) {
    orr_block *block = &diagram->blocks.at[index];
    if (!block->type.keys)
        return false;
    reader r = {diagram, block, read, context, error};
    bool ok = check_keys(&r);
    bool valued = read_settings(&r);
    ok &= (valued || !find_key(block->type.keys, "n")) && read_ports(&r, ok);
    ok &= read_turn(&r);
    ok = ok && valued && check_limits(&r) && (!block->type.check || block->type.check(diagram, block, error));
    block->spec = NULL;
    return ok;
}

/* Mutations that keep most of an input's structure, so that it gets past the parser. */
#include "fuzz.h"

#include <math.h>
#include <string.h>

static const char *const awkward[] = {
    "0",     "1",      "-1",    "2",      "0.5",    "-0",         "inf",        "-inf", "0/0",
    "1e308", "-1e308", "1e-12", "1e-300", "5e-324", "4294967296", "2147483648", "1e19", "65536",
    "1000",  "time",   "[]",    "{}",     "\"\"",   "true",       "normal(0,1)"};

static bool is_in_word(uint8_t byte) {
    return g_ascii_isalnum(byte) || byte == '_' || byte == '.' || byte >= 0x80;
}

/* The word at or after a random byte. */
static size_t find_word(const uint8_t *data, size_t size, size_t *length, GRand *random) {
    size_t start = BELOW(size);
    while (start < size && !is_in_word(data[start]))
        start++;
    while (start && is_in_word(data[start - 1]))
        start--;
    for (*length = 0; start + *length < size && is_in_word(data[start + *length]);)
        ++*length;
    return start;
}

size_t fuzz_mutate_text(uint8_t *data, size_t size, size_t room, GRand *random) {
    if (!size || ONE_IN(3))
        return LLVMFuzzerMutate(data, size, room);
    size_t length = 0, other_length = 0;
    size_t start = find_word(data, size, &length, random),
           other = find_word(data, size, &other_length, random);
    bool numeric = length && g_ascii_isdigit(data[start]);
    g_autofree char *word =
        numeric || ONE_IN(4) ? g_strdup(ANY_OF(awkward)) : g_strndup((char *)data + other, other_length);
    if (size - length + strlen(word) > room)
        return size;
    memmove(data + start + strlen(word), data + start + length, size - start - length);
    memcpy(data + start, word, strlen(word)); // NOLINT(bugprone-not-null-terminated-result)
    return size - length + strlen(word);
}

/* Integers are little-endian, as in a snapshot. */
static void mutate_number(uint8_t *number, char type, size_t size, GRand *random) {
    if (type == 'd') {
        double value;
        memcpy(&value, number, sizeof value);
        const double values[] = {0,     1,      -1,   NAN,       INFINITY, -INFINITY,
                                 1e300, 1e-300, 1e10, value + 1, value / 2};
        memcpy(number, &ANY_OF(values), sizeof value);
    } else {
        uint64_t value = 0, top = 1ULL << (8 * size - 1);
        memcpy(&value, number, size);
        const uint64_t values[] = {0,        value + 1, value - 1,
                                   BELOW(8), BELOW(64), value ^ 1ULL << BELOW(8 * size),
                                   top,      top - 1,   UINT64_MAX};
        memcpy(number, &ANY_OF(values), size);
    }
}

static GVariant *from_bytes(const GVariantType *type, const void *data, size_t size) {
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    return g_variant_ref_sink(g_variant_new_from_bytes(type, bytes, false));
}

/* A number, a text, or an array of numbers. An array of bytes may be a serialised value itself. */
static GVariant *mutate_leaf(GVariant *leaf, GRand *random) {
    enum { SPARE = 64 };
    const char *type = g_variant_get_type_string(leaf), *element = type + (*type == 'a');
    size_t size = g_variant_get_size(leaf), width = strchr("dtx", *element)  ? 8
                                                    : strchr("ui", *element) ? 4
                                                                             : 1 + !!strchr("qn", *element);
    g_autofree uint8_t *data = g_malloc0(size + SPARE);
    g_variant_store(leaf, data);
    size_t nested = g_str_equal(type, "ay") ? fuzz_mutate_variant(data, size, size + SPARE, random) : 0;
    if (nested) {
        size = nested;
    } else if (*type == 's') {
        size = fuzz_mutate_text(data, size - 1, size + SPARE - 1, random);
        g_autofree char *text = g_strndup((char *)data, size);
        return g_variant_ref_sink(g_variant_new_take_string(g_utf8_make_valid(text, -1)));
    } else if (*type == 'a' && (!size || ONE_IN(20))) {
        size = size && ONE_IN(2) ? size - width : size + width;
    } else {
        mutate_number(data + BELOW(size / width) * width, *element, width, random);
    }
    return from_bytes(g_variant_get_type(leaf), data, size);
}

static bool is_leaf(GVariant *value) {
    const char *type = g_variant_get_type_string(value);
    return !g_variant_is_container(value) || (type[0] == 'a' && strchr("dtxuiqnyb", type[1]));
}

/* Larger children are likelier, but for the bulk of texts and doubles, which index nothing. */
static size_t pick_child(GVariant *container, GRand *random) {
    static const char *const bulk[] = {"scenario", "names",   "kinds",   "meters", "figures",
                                       "work",     "columns", "results", NULL};
    size_t picked = 0;
    double total = 0;
    for (size_t i = 0; i < g_variant_n_children(container); i++) {
        g_autoptr(GVariant) child = g_variant_get_child_value(container, i);
        const char *key = "";
        if (g_variant_is_of_type(child, G_VARIANT_TYPE("{sv}")))
            g_variant_get(child, "{&sv}", &key, NULL);
        double weight = sqrt((double)g_variant_get_size(child) + 1) / (g_strv_contains(bulk, key) ? 8 : 1);
        if (g_rand_double(random) * (total += weight) < weight)
            picked = i;
    }
    return g_variant_is_of_type(container, G_VARIANT_TYPE_DICT_ENTRY) ? 1 : picked;
}

static GVariant *mutate_value(GVariant *value, GRand *random) {
    if (is_leaf(value))
        return mutate_leaf(value, random);
    size_t picked = pick_child(value, random);
    bool resized = g_variant_is_of_type(value, G_VARIANT_TYPE_ARRAY) && ONE_IN(40);
    GVariantBuilder changed;
    g_variant_builder_init(&changed, g_variant_get_type(value));
    for (size_t i = 0; i < g_variant_n_children(value); i++) {
        g_autoptr(GVariant) child = g_variant_get_child_value(value, i);
        g_autoptr(GVariant) mutant = i == picked && !resized ? mutate_value(child, random) : NULL;
        for (size_t copies = i == picked && resized ? 2 * BELOW(2) : 1; copies; copies--)
            g_variant_builder_add_value(&changed, mutant ? mutant : child);
    }
    return g_variant_ref_sink(g_variant_builder_end(&changed));
}

size_t fuzz_mutate_variant(uint8_t *data, size_t size, size_t room, GRand *random) {
    g_autoptr(GVariant) value = from_bytes(G_VARIANT_TYPE_VARDICT, data, size);
    if (!size || !g_variant_is_normal_form(value))
        return 0;
    g_autoptr(GVariant) mutant = mutate_value(value, random);
    if (g_variant_get_size(mutant) > room)
        return size;
    g_variant_store(mutant, data);
    return g_variant_get_size(mutant);
}

/* docs/snapshots.md gives the format. */
#include "environments/snapshot.h"

#include "environments/legend.h"
#include <orrery/limits.h>
#include <string.h>

enum { FORMAT = 1, DIGEST_BYTES = 32 };

static const char magic[8] = "\x89ORRERY\n";

/* Numbers are little-endian. */
typedef struct {
    char magic[sizeof magic];
    uint64_t format, length;
    uint8_t digest[DIGEST_BYTES];
} envelope;

/* A description is saved as its nodes, parents first: the depth, the kind, the key, the value, and the
 * file, line and column of the node and of its key. */
#define NODE_TYPE "(uysv(suu)(suu))"

static const char kind_letters[] = {
    [ORR_SPEC_MAP] = 'm', [ORR_SPEC_LIST] = 'l', [ORR_SPEC_TEXT] = 't', [ORR_SPEC_NUMBERS] = 'n'};
static const char code_letters[] = {
    [ORR_CODE_PROCESS] = 'P', [ORR_CODE_OPERATOR] = 'O', [ORR_CODE_RATES] = 'R'};

/* Every type of code starts with its name. */
static const char *name_of_code(const void *code) {
    return *(const char *const *)code;
}

static GVariant *save_text(const char *text) {
    return g_variant_new_take_string(g_utf8_make_valid(text ? text : "", -1));
}

static GVariant *save_place(orr_place place) {
    return g_variant_new("(@suu)", save_text(place.file), place.line, place.column);
}

static GVariant *save_value(const orr_spec *node, char *letter) {
    for (orr_code_kind kind = 0; kind < sizeof code_letters; kind++) {
        if (orr_spec_code(node, kind)) {
            *letter = code_letters[kind];
            return save_text(name_of_code(orr_spec_code(node, kind)));
        }
    }
    *letter = kind_letters[orr_spec_kind_of(node)];
    size_t count = 0;
    const double *numbers = orr_spec_numbers(node, &count);
    return *letter == 'n' ? g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, numbers, count, sizeof *numbers)
                          : save_text(orr_spec_text(node));
}

static void save_nodes(GVariantBuilder *nodes, const orr_spec *node, uint32_t depth) {
    char letter = 0;
    GVariant *value = save_value(node, &letter);
    g_variant_builder_add(nodes, "(uy@sv@(suu)@(suu))", depth, letter, save_text(orr_spec_key(node)), value,
                          save_place(orr_spec_place(node)), save_place(orr_spec_key_place(node)));
    ORR_SPEC_EACH(child, node)
        save_nodes(nodes, child, depth + 1);
}

static GVariant *in_little_endian(GVariant *value) {
    return G_BYTE_ORDER == G_LITTLE_ENDIAN ? g_variant_ref(value) : g_variant_byteswap(value);
}

static void digest_of(const void *data, size_t length, uint8_t *digest) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, data, (gssize)length);
    g_checksum_get_digest(checksum, digest, &(size_t){DIGEST_BYTES});
}

bool orr_snapshot_write(const char *path, const char *kind, const orr_model *model, GVariant *body,
                        GError **error) {
    GVariantBuilder nodes;
    g_variant_builder_init(&nodes, G_VARIANT_TYPE("a" NODE_TYPE));
    save_nodes(&nodes, model->source, 0);
    g_autoptr(GVariant) native = g_variant_ref_sink(
        g_variant_new_parsed("{'kind': <%s>, 'release': <%s>, 'scenario': %v, 'legend': %v, 'body': %v}",
                             kind, orr_version(), g_variant_builder_end(&nodes), orr_legend_of(model), body));
    g_autoptr(GVariant) content = in_little_endian(native);
    size_t length = g_variant_get_size(content);
    g_autofree envelope *file = g_try_malloc(sizeof *file + length);
    if (!file)
        return orr_error_add(error, ORR_ERROR_LIMIT, ORR_NOWHERE, "%s: no memory for the snapshot", path);
    *file = (envelope){.format = GUINT64_TO_LE(FORMAT), .length = GUINT64_TO_LE(length)};
    memcpy(file->magic, magic, sizeof magic);
    g_variant_store(content, file + 1);
    digest_of(file + 1, length, file->digest);
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return orr_error_add(error, ORR_ERROR_IO, ORR_NOWHERE, "%s: a snapshot must go to a regular file",
                             path);
    g_autoptr(GError) cause = NULL;
    return g_file_set_contents_full(path, (const char *)file, (gssize)(sizeof *file + length),
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0666,
                                    &cause) ||
           orr_error_add(error, ORR_ERROR_IO, ORR_NOWHERE, "cannot write the snapshot %s: %s", path,
                         cause->message);
}

static void *refuse(const char *path, const char *reason, GError **error) {
    orr_error_add(error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE, "%s: %s", path, reason);
    return NULL;
}

static const char *flaw_in(const envelope *file, size_t size) {
    if (size < sizeof magic || memcmp(file->magic, magic, sizeof magic) != 0)
        return "this is not an Orrery snapshot";
    if (size < sizeof *file || GUINT64_FROM_LE(file->length) > size - sizeof *file)
        return "the snapshot is truncated";
    if (GUINT64_FROM_LE(file->format) != FORMAT)
        return "the snapshot's format is unknown: it is damaged, or from a later release of Orrery";
    uint8_t digest[DIGEST_BYTES];
    digest_of(file + 1, size - sizeof *file, digest);
    if (GUINT64_FROM_LE(file->length) != size - sizeof *file ||
        memcmp(digest, file->digest, sizeof digest) != 0)
        return "the snapshot was altered or damaged: its checksum does not match";
    return NULL;
}

static GVariant *read_content(const char *path, GError **error) {
    g_autoptr(GError) cause = NULL;
    char *data = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &data, &size, &cause))
        return refuse(path, cause->message, error);
    g_autoptr(GBytes) file = g_bytes_new_take(data, size);
    const char *flaw = flaw_in((const void *)data, size);
    if (flaw)
        return refuse(path, flaw, error);
    g_autoptr(GBytes) bytes = g_bytes_new_from_bytes(file, sizeof(envelope), size - sizeof(envelope));
    g_autoptr(GVariant) content =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARDICT, bytes, false));
    return g_variant_is_normal_form(content) ? in_little_endian(content)
                                             : refuse(path, "the snapshot is malformed", error);
}

static orr_spec *find_code(const orr_code *code, orr_code_kind kind, const char *name, GError **error) {
    const void *const *lists[] = {code->processes, code->operators, code->rates};
    for (const void *const *each = lists[kind]; each && *each; each++)
        if (g_strcmp0(name_of_code(*each), name) == 0)
            return orr_spec_new_code(kind, name, *each);
    orr_error_add(error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE,
                  "the snapshot needs the C code '%s'; restore it from a program that has that code", name);
    return NULL;
}

static orr_spec *load_node(char letter, GVariant *value, const orr_code *code, GError **error) {
    if (letter == 'n' && g_variant_is_of_type(value, G_VARIANT_TYPE("ad"))) {
        size_t count = 0;
        const double *numbers = g_variant_get_fixed_array(value, &count, sizeof *numbers);
        return orr_spec_new_numbers(numbers, count);
    }
    if (!g_variant_is_of_type(value, G_VARIANT_TYPE_STRING))
        return NULL;
    const char *text = g_variant_get_string(value, NULL);
    const char *code_letter = memchr(code_letters, letter, sizeof code_letters);
    if (code_letter)
        return find_code(code, (orr_code_kind)(code_letter - code_letters), text, error);
    if (letter == 't')
        return orr_spec_new_text(text);
    return letter == 'l' ? orr_spec_new_list() : orr_spec_new();
}

static orr_place interned(orr_place place) {
    place.file = *place.file ? g_intern_string(place.file) : NULL;
    return place;
}

static orr_spec *load_nodes(GVariant *nodes, const orr_code *code, GError **error) {
    g_autoptr(orr_spec) root = NULL;
    g_autoptr(GPtrArray) ancestors = g_ptr_array_new();
    for (size_t i = 0; i < g_variant_n_children(nodes); i++) {
        uint32_t depth = 0;
        char letter = 0;
        const char *key = NULL;
        g_autoptr(GVariant) value = NULL;
        orr_place at, key_at;
        g_variant_get_child(nodes, i, "(uy&sv(&suu)(&suu))", &depth, &letter, &key, &value, &at.file,
                            &at.line, &at.column, &key_at.file, &key_at.line, &key_at.column);
        bool fits = depth <= MIN(ancestors->len, 2U * ORR_MAX_NESTING) && (depth == 0) == (i == 0);
        orr_spec *node = fits ? load_node(letter, value, code, error) : NULL;
        if (!node)
            return NULL;
        orr_spec_locate(node, interned(at), interned(key_at));
        if (depth)
            orr_spec_put(ancestors->pdata[depth - 1], key, node);
        else
            root = node;
        g_ptr_array_set_size(ancestors, (int)depth);
        g_ptr_array_add(ancestors, node);
    }
    return g_steal_pointer(&root);
}

GVariant *orr_snapshot_read(const char *path, const char *kind, const orr_code *code, orr_model **model,
                            GError **error) {
    g_autoptr(GVariant) content = read_content(path, error);
    if (!content)
        return NULL;
    const char *found = "";
    g_variant_lookup(content, "kind", "&s", &found);
    if (!g_str_equal(found, kind)) {
        g_autofree char *reason = g_strdup_printf("this is a snapshot of an %s, not of an %s", found, kind);
        return refuse(path, reason, error);
    }
    g_autoptr(GVariant) nodes = g_variant_lookup_value(content, "scenario", G_VARIANT_TYPE("a" NODE_TYPE));
    g_autoptr(GVariant) body = g_variant_lookup_value(content, "body", G_VARIANT_TYPE_VARDICT);
    g_autoptr(GVariant) legend = g_variant_lookup_value(content, "legend", G_VARIANT_TYPE(ORR_LEGEND_TYPE));
    g_autoptr(orr_spec) source =
        nodes && body && legend ? load_nodes(nodes, code ? code : &(orr_code){0}, error) : NULL;
    if (!source)
        return refuse(path, "the snapshot's scenario cannot be rebuilt", error);
    *model = orr_model_new(source, error);
    g_autofree char *difference = *model ? orr_legend_difference(*model, legend) : NULL;
    if (difference)
        return refuse(path, difference, error);
    return *model ? g_steal_pointer(&body) : NULL;
}

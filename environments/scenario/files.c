#include "files.h"

#include "sweep.h"
#include "table.h"
#include "tree.h"
#include "yaml_reader.h"
#include <orrery/scenario.h>
#include <string.h>

enum {
    CHUNK_BYTES = 1 << 16,
    ASKED_EVERY = 16 * CHUNK_BYTES,
    COPIES = 6 /* Parsing a file makes this many copies of its bytes. */
};

typedef struct {
    GError **error;
    GPtrArray *open; /* The files with these full paths are being read, outermost first. */
    size_t files, nodes;
    bool incomplete; /* Something could not be read, so other checks would mislead. */
} loader;

static void inline_environment(loader *self, orr_spec *environment, GHashTable *included, unsigned depth);

/* Reads in pieces, since a pipe has no size to check first. */
static GBytes *read_bytes(loader *self, const char *path, size_t limit, orr_place named_at) {
    g_autoptr(GError) failure = NULL;
    g_autoptr(GByteArray) bytes = g_byte_array_sized_new(CHUNK_BYTES);
    g_autoptr(GIOChannel) file = g_io_channel_new_file(path, "r", &failure);
    if (file)
        g_io_channel_set_encoding(file, NULL, NULL);
    char chunk[CHUNK_BYTES];
    bool fits = true;
    for (size_t got = 1; file && got && fits && bytes->len <= limit;) {
        g_io_channel_read_chars(file, chunk, sizeof chunk, &got, &failure);
        g_byte_array_append(bytes, (const guint8 *)chunk, (guint)got);
        fits = bytes->len % ASKED_EVERY || orr_memory_has_room((size_t)bytes->len * COPIES);
    }
    if (!failure && fits && bytes->len <= limit)
        return g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
    if (failure)
        orr_error_add(self->error, ORR_ERROR_IO, named_at, "cannot read %s: %s", path, failure->message);
    else if (!fits)
        orr_error_add(self->error, ORR_ERROR_LIMIT, named_at, "there is not enough memory to read %s", path);
    else
        orr_error_add(self->error, ORR_ERROR_LIMIT, named_at, "%s is past the limit of %zu MB", path,
                      limit >> 20);
    self->incomplete = true;
    return NULL;
}

char *orr_files_path(const orr_spec *name) {
    const char *beside = orr_spec_place(name).file;
    g_autofree char *folder = g_path_get_dirname(beside ? beside : ".");
    char *path = g_strdelimit(g_strdup(orr_spec_text(name)), "\\", '/');
    if (g_path_is_absolute(path) || g_str_equal(folder, "."))
        return path;
    g_autofree char *relative = path;
    return g_build_filename(folder, relative, NULL);
}

static orr_spec *parse(loader *self, const char *bytes, size_t length, const char *name, GHashTable *included,
                       unsigned depth) {
    g_autoptr(orr_spec) root = orr_yaml_read(bytes, length, name, self->error);
    if (!orr_tree_grow(&self->nodes, orr_tree_weight(root), ORR_READ_COPIES, orr_spec_place(root),
                       self->error))
        g_clear_pointer(&root, orr_spec_free);
    if (root && !orr_tree_is(root, ORR_SPEC_MAP))
        ORR_FAIL(self->error, root, "a scenario is a map of keys, such as 'duration: 1h'");
    if (!orr_tree_is(root, ORR_SPEC_MAP)) {
        self->incomplete = true;
        return NULL;
    }
    g_ptr_array_add(self->open, g_canonicalize_filename(name, NULL));
    inline_environment(self, root, included, depth);
    g_ptr_array_set_size(self->open, (int)self->open->len - 1);
    return g_steal_pointer(&root);
}

static orr_spec *load(loader *self, const char *path, orr_place named_at, GHashTable *included,
                      unsigned depth) {
    g_autoptr(GBytes) bytes = read_bytes(self, path, ORR_MAX_SCENARIO_BYTES, named_at);
    size_t length = 0;
    const char *text = bytes ? g_bytes_get_data(bytes, &length) : NULL;
    return bytes ? parse(self, text ? text : "", length, path, included, depth) : NULL;
}

/* `included` has the files that this environment has taken in already; they give NULL. */
static orr_spec *load_named(loader *self, const orr_spec *name, GHashTable *included, unsigned depth) {
    g_autofree char *path = orr_files_path(name);
    g_autofree char *full_path = g_canonicalize_filename(path, NULL);
    if (g_ptr_array_find_with_equal_func(self->open, full_path, g_str_equal, NULL)) {
        ORR_FAIL(self->error, name, "%s is recursive: it includes itself, directly or through others", path);
    } else if (included && !g_hash_table_add(included, g_steal_pointer(&full_path))) {
        return NULL;
    } else if (++self->files > ORR_MAX_FILES || self->open->len > ORR_MAX_GENERATIONS ||
               self->nodes > ORR_MAX_SPEC_NODES) {
        orr_error_add(self->error, ORR_ERROR_LIMIT, orr_spec_place(name), "includes expand past the limit");
    } else {
        return load(self, path, orr_spec_place(name), included, depth);
    }
    self->incomplete = true;
    return NULL;
}

static void inline_includes(loader *self, orr_spec *environment, GHashTable *included, unsigned depth) {
    g_autoptr(orr_spec) names = orr_spec_take(environment, "include");
    if (!names || orr_tree_says(names, ""))
        return;
    g_autoptr(GHashTable) seen =
        included ? g_hash_table_ref(included) : g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(orr_spec) merged = orr_spec_new();
    ORR_TREE_EACH(name, names) {
        if (!orr_spec_text(name)) {
            ORR_FAIL(self->error, name, "'include' takes the name of a file, or a list of them");
            continue;
        }
        g_autoptr(orr_spec) file = load_named(self, name, seen, depth);
        orr_tree_respell(file, self->error);
        orr_tree_merge(merged, file, self->error);
    }
    orr_tree_respell(environment, self->error);
    orr_tree_merge(merged, environment, NULL);
    ORR_SPEC_EACH(section, merged)
        orr_tree_put_copy(environment, orr_spec_key(section), section);
}

static void inline_table(loader *self, orr_spec *table) {
    if (!orr_tree_text(table, "file"))
        return;
    g_autofree char *path = orr_files_path(orr_spec_get(table, "file"));
    g_autoptr(GBytes) bytes =
        read_bytes(self, path, ORR_MAX_TABLE_BYTES, orr_spec_place(orr_spec_get(table, "file")));
    if (bytes && !orr_table_read_csv(table, bytes, path, self->error))
        self->incomplete = true;
}

/* `name: data.csv` is short for `name: {file: data.csv}`. */
static void inline_tables(loader *self, orr_spec *tables) {
    ORR_SPEC_EACH(table, orr_tree_is(tables, ORR_SPEC_MAP) ? tables : NULL) {
        if (orr_tree_is(table, ORR_SPEC_TEXT)) {
            orr_spec *full = orr_tree_at(orr_spec_new(), table);
            orr_tree_put_copy(full, "file", table);
            table = orr_spec_put(tables, orr_spec_key(table), full);
        }
        inline_table(self, table);
    }
}

static void inline_sweep(loader *self, orr_spec *environment) {
    const orr_spec *name = orr_spec_get(environment, "sweep");
    if (!orr_spec_text(name) || orr_tree_says(name, ""))
        return;
    g_autofree char *path = orr_files_path(name);
    g_autoptr(GBytes) bytes = read_bytes(self, path, ORR_MAX_TABLE_BYTES, orr_spec_place(name));
    if (bytes && !orr_sweep_read_csv(environment, bytes, path, self->error))
        self->incomplete = true;
}

static void inline_environment(loader *self, orr_spec *environment, GHashTable *included, unsigned depth) {
    if (!orr_tree_is(environment, ORR_SPEC_MAP))
        return;
    if (depth > ORR_MAX_NESTING / 2) {
        orr_error_add(self->error, ORR_ERROR_LIMIT, orr_spec_place(environment), "this is nested too deeply");
        self->incomplete = true;
        return;
    }
    ORR_SPEC_EACH(child, orr_spec_get(environment, "environments"))
        inline_environment(self, child, NULL, depth + 1);
    ORR_SPEC_EACH(template, orr_spec_get(environment, "templates"))
        inline_environment(self, template, NULL, depth + 1);
    ORR_SPEC_EACH(part, orr_spec_get(environment, "parts")) {
        inline_environment(self, orr_spec_get(part, "adds"), NULL, depth + 1);
        inline_environment(self, orr_spec_get(part, "otherwise"), NULL, depth + 1);
    }
    orr_spec *coarse = orr_spec_get(orr_spec_get(environment, "init"), "coarse");
    orr_spec *model = orr_spec_get(coarse, "model");
    if (orr_tree_is(model, ORR_SPEC_TEXT))
        orr_spec_put(coarse, "model", load_named(self, model, NULL, depth + 1));
    else
        inline_environment(self, model, NULL, depth + 1);
    inline_tables(self, orr_spec_get(environment, "tables"));
    inline_includes(self, environment, included, depth);
    inline_sweep(self, environment);
}

void orr_files_inline(orr_spec *environment, GError **error) {
    g_autoptr(GPtrArray) open = g_ptr_array_new_with_free_func(g_free);
    inline_environment(&(loader){error, open}, environment, NULL, 0);
}

/* From `text`, or else from the file `name`. A tree that has mistakes is still checked, to list them all. */
static orr_spec *read_scenario(const char *text, const char *name, GError **error) {
    GError *problems = NULL;
    g_autoptr(GPtrArray) open = g_ptr_array_new_with_free_func(g_free);
    loader self = {&problems, open};
    g_autoptr(orr_spec) raw =
        text ? parse(&self, text, strlen(text), name, NULL, 0) : load(&self, name, ORR_NOWHERE, NULL, 0);
    if (!problems)
        return g_steal_pointer(&raw);
    if (!self.incomplete)
        orr_spec_free(orr_scenario_expand(raw, &problems));
    orr_error_merge(error, problems); /* Unlike g_propagate_error(), this adds to an earlier error. */
    g_error_free(problems);
    return NULL;
}

orr_spec *orr_scenario_read(const char *path, GError **error) {
    return read_scenario(NULL, path ? path : "", error);
}

orr_spec *orr_scenario_parse(const char *text, const char *name, GError **error) {
    return read_scenario(text ? text : "", name ? name : "scenario", error);
}

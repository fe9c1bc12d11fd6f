/* docs/snapshots.md gives the format. */
#include "environments/snapshot/snapshot.h"

#include "core/memory.h"
#include "core/state.h"
#include "core/variant.h"
#include "environments/snapshot/fingerprint.h"
#include "environments/snapshot/migration.h"
#include "environments/snapshot/saved_spec.h"
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

enum { FORMAT = 2, MOST_LINKS = 40 };

static const char magic[8] = "\x89ORRERY\n";

typedef struct {
    char magic[sizeof magic];
    uint32_t format, checksum;
    uint64_t length;
} envelope;

static uint32_t checksum_of(const void *content, size_t length) {
    return (uint32_t)crc32_z(0, content, length);
}

/* Where a path leads, even if nothing is there yet. */
static char *past_links(const char *path) {
    char *reached = g_strdup(path);
    for (int i = 0; i < MOST_LINKS; i++) {
        g_autofree char *target = g_file_read_link(reached, NULL), *folder = g_path_get_dirname(reached);
        if (!target)
            break;
        g_free(reached);
        reached = g_path_is_absolute(target) ? g_strdup(target) : g_build_filename(folder, target, NULL);
    }
    return reached;
}

/* A file that is replaced keeps its permissions. */
static bool replace_file(const char *path, const void *bytes, size_t size, GError **error) {
    g_autofree char *target = past_links(path);
    g_autoptr(GError) cause = NULL;
    struct stat old;
    bool exists = lstat(target, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return orr_error_add(error, ORR_ERROR_IO, ORR_NOWHERE, "%s: a snapshot must go to a regular file",
                             path);
    mode_t mode = exists ? old.st_mode & ACCESSPERMS : DEFFILEMODE;
    if (!g_file_set_contents_full(target, bytes, (gssize)size,
                                  G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, (int)mode,
                                  &cause))
        return orr_error_add(error, ORR_ERROR_IO, ORR_NOWHERE, "cannot write the snapshot %s: %s", path,
                             cause->message);
    if (exists)
        (void)chmod(target, mode); /* the umask has cut it down; some file systems have no modes */
    return true;
}

GBytes *orr_snapshot_pack(const char *kind, const orr_model *model, GVariant *body, GError **error) {
    g_auto(GStrv) fingerprint = orr_fingerprint_of(model);
    g_autoptr(GVariant) content = g_variant_ref_sink(
        g_variant_new_parsed("{'kind': <%s>, 'release': <%s>, 'scenario': %v, 'legend': <%^as>, 'body': %v}",
                             kind, orr_version(), orr_spec_save(model->source), fingerprint, body));
    size_t length = g_variant_get_size(content);
    if (!orr_memory_require(length, "to write the snapshot", error))
        return NULL;
    envelope *file = g_malloc(sizeof *file + length);
    g_variant_store(content, file + 1);
    *file = (envelope){.format = FORMAT, .checksum = checksum_of(file + 1, length), .length = length};
    memcpy(file->magic, magic, sizeof magic);
    return g_bytes_new_take(file, sizeof *file + length);
}

bool orr_snapshot_write(const char *path, GBytes *bytes, GError **error) {
    g_autoptr(GBytes) taken = bytes;
    return taken && replace_file(path, g_bytes_get_data(taken, NULL), g_bytes_get_size(taken), error);
}

static void *refuse(const char *path, const char *reason, GError **error) {
    orr_error_add(error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE, "%s: %s", path, reason);
    return NULL;
}

static const char truncated[] = "the snapshot is truncated";

/* A pipe, or a stream in memory, has no size to compare. */
static const char *read_envelope(FILE *file, envelope *head) {
    size_t got = fread(head, 1, sizeof *head, file);
    struct stat status;
    if (ferror(file))
        return g_strerror(errno);
    if (got < sizeof magic || memcmp(head->magic, magic, sizeof magic) != 0)
        return "this is not an Orrery snapshot";
    if (got < sizeof *head)
        return truncated;
    if (head->format < 1 || head->format > FORMAT)
        return "the snapshot's format is unknown: it is damaged, or from a later release of Orrery";
    bool has_size = fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode);
    return has_size && head->length > (uint64_t)status.st_size - got ? truncated : NULL;
}

static GVariant *read_content(FILE *file, const char *path, uint32_t *format, GError **error) {
    envelope head;
    const char *flaw = read_envelope(file, &head);
    if (flaw)
        return refuse(path, flaw, error);
    if (!orr_memory_require(head.length, "to read the snapshot", error))
        return NULL;
    void *content = g_malloc(head.length + 1);
    g_autoptr(GBytes) bytes = g_bytes_new_take(content, head.length);
    size_t got = fread(content, 1, head.length + 1, file);
    if (got < head.length)
        return refuse(path, ferror(file) ? g_strerror(errno) : truncated, error);
    if (got > head.length || checksum_of(content, got) != head.checksum)
        return refuse(path, "the snapshot was altered or damaged: its checksum does not match", error);
    *format = head.format;
    return g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARDICT, bytes, false));
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

bool orr_file_is_snapshot(const char *path) {
    g_autoptr(FILE) file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    char start[sizeof magic];
    return file && fread(start, sizeof start, 1, file) == 1 && memcmp(start, magic, sizeof magic) == 0;
}

static bool read_stream(orr_snapshot *self, FILE *stream, const orr_code *code, GError **error) {
    g_autoptr(FILE) file = stream;
    uint32_t format = 0;
    g_autoptr(GVariant) content =
        file ? read_content(file, self->name, &format, error) : refuse(self->name, g_strerror(errno), error);
    if (!content)
        return false;
    const char *kind = "";
    g_variant_lookup(content, "kind", "&s", &kind);
    self->is_experiment = g_str_equal(kind, "experiment");
    self->body = g_variant_lookup_value(content, "body", G_VARIANT_TYPE_VARDICT);
    g_autoptr(GVariant) legend = orr_variant_lookup_list(content, "legend", "as");
    if (!self->body || !legend)
        return refuse(self->name, "the snapshot is malformed", error);
    self->fingerprint = g_variant_dup_strv(legend, NULL);
    self->source = orr_spec_load(content, "scenario", code, error);
    orr_migrate_scenario(self->source, format);
    return self->source;
}

bool orr_snapshot_read(orr_snapshot *snapshot, const char *path, const orr_code *code, GError **error) {
    snapshot->name = path;
    return read_stream(snapshot, fopen(path, "rbe"), code, error);
}

bool orr_snapshot_unpack(orr_snapshot *snapshot, GBytes *bytes, const orr_code *code, GError **error) {
    size_t size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    snapshot->name = "the saved bytes";
    return read_stream(snapshot, fmemopen((void *)(data ?: ""), size, "rb"), code, error);
}

void orr_snapshot_clear(orr_snapshot *snapshot) {
    orr_spec_free(snapshot->source);
    g_strfreev(snapshot->fingerprint);
    g_clear_pointer(&snapshot->body, g_variant_unref);
}

bool orr_snapshot_fits(const orr_snapshot *snapshot, const orr_model *model, GError **error) {
    g_autofree char *difference =
        orr_fingerprint_difference(model, (const char *const *)snapshot->fingerprint);
    return !difference || refuse(snapshot->name, difference, error);
}

/* An experiment keeps a paused run among its pending outcomes, as the bytes of its saved form. */
static GVariant *paused_run(GVariant *body) {
    g_autoptr(GVariant) pending = g_variant_lookup_value(body, "pending", G_VARIANT_TYPE("av")),
                        outcome = NULL;
    if (!pending || g_variant_n_children(pending) != 1)
        return NULL;
    struct stateful {
        orr_array state;
    } found = {0};
    const orr_layout layout = {
        ORR_RECORD(struct stateful, ORR_FIELD_ARRAY(struct stateful, state, orr_u8_layout))};
    g_variant_get_child(pending, 0, "v", &outcome);
    bool is_there = orr_state_load(&layout, &found, outcome, NULL) && found.state.length;
    g_autoptr(GBytes) bytes = g_bytes_new_take(found.state.at, found.state.length);
    return is_there ? g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARDICT, bytes, false))
                    : NULL;
}

GVariant *orr_snapshot_lone_run(const orr_snapshot *snapshot, GError **error) {
    if (snapshot->is_experiment && orr_spec_get(snapshot->source, "sweep"))
        return refuse(snapshot->name, "this snapshot is of a sweep, and one of a single run is needed",
                      error);
    return g_variant_lookup_value(snapshot->body, "run", G_VARIANT_TYPE_VARDICT) ?: paused_run(snapshot->body)
           ?: refuse(snapshot->name,
                     "this snapshot does not hold the state of one run; save one run alone, as with "
                     "`--run 0 --snapshot FILE`", error);
}

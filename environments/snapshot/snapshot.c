/* docs/snapshots.md gives the format. */
#include "environments/snapshot/snapshot.h"

#include "core/memory.h"
#include "environments/snapshot/fingerprint.h"
#include "environments/snapshot/migration.h"
#include "environments/snapshot/saved_spec.h"
#include "environments/start/start.h"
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

bool orr_snapshot_write(const char *path, const char *kind, const orr_model *model, GVariant *body,
                        GError **error) {
    g_auto(GStrv) fingerprint = orr_fingerprint_of(model);
    g_autoptr(GVariant) content = g_variant_ref_sink(
        g_variant_new_parsed("{'kind': <%s>, 'release': <%s>, 'scenario': %v, 'legend': <%^as>, 'body': %v}",
                             kind, orr_version(), orr_spec_save(model->source), fingerprint, body));
    size_t length = g_variant_get_size(content);
    if (!orr_memory_require(length, "to write the snapshot", error))
        return false;
    g_autofree envelope *file = g_malloc(sizeof *file + length);
    g_variant_store(content, file + 1);
    *file = (envelope){.format = FORMAT, .checksum = checksum_of(file + 1, length), .length = length};
    memcpy(file->magic, magic, sizeof magic);
    return replace_file(path, file, sizeof *file + length, error);
}

static void *refuse(const char *path, const char *reason, GError **error) {
    orr_error_add(error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE, "%s: %s", path, reason);
    return NULL;
}

static const char truncated[] = "the snapshot is truncated";

/* A pipe has no size to compare. */
static const char *read_envelope(FILE *file, envelope *head) {
    size_t got = fread(head, 1, sizeof *head, file);
    struct stat status;
    if (ferror(file) || fstat(fileno(file), &status) != 0)
        return g_strerror(errno);
    if (got < sizeof magic || memcmp(head->magic, magic, sizeof magic) != 0)
        return "this is not an Orrery snapshot";
    if (got < sizeof *head)
        return truncated;
    if (head->format < 1 || head->format > FORMAT)
        return "the snapshot's format is unknown: it is damaged, or from a later release of Orrery";
    return S_ISREG(status.st_mode) && head->length > (uint64_t)status.st_size - got ? truncated : NULL;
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

GVariant *orr_snapshot_read(const char *path, const char *kind, const orr_code *code, orr_model **model,
                            GError **error) {
    g_autoptr(FILE) file = fopen(path, "rbe");
    uint32_t format = 0;
    g_autoptr(GVariant) content =
        file ? read_content(file, path, &format, error) : refuse(path, g_strerror(errno), error);
    if (!content)
        return NULL;
    const char *found = "";
    g_variant_lookup(content, "kind", "&s", &found);
    if (!g_str_equal(found, kind)) {
        g_autofree char *reason = g_strdup_printf("this is a snapshot of an %s, not of an %s", found, kind);
        return refuse(path, reason, error);
    }
    g_autoptr(GVariant) body = g_variant_lookup_value(content, "body", G_VARIANT_TYPE_VARDICT);
    g_autofree const char **fingerprint = NULL;
    if (!body || !g_variant_lookup(content, "legend", "^a&s", &fingerprint))
        return refuse(path, "the snapshot is malformed", error);
    orr_spec *source = orr_spec_load(content, "scenario", code, error);
    orr_migrate_scenario(source, format);
    *model = orr_model_compile(source, error);
    g_autofree char *difference = *model ? orr_fingerprint_difference(*model, fingerprint) : NULL;
    if (difference)
        return refuse(path, difference, error);
    return *model ? g_steal_pointer(&body) : NULL;
}

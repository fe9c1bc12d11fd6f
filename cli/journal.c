#include "journal.h"

#include <errno.h>
#include <sys/sendfile.h>
#include <unistd.h>
#include <zlib.h>

/* The end of a run's output tells it from another experiment's as well as the whole would. */
enum { CHECKED_BYTES = 4096 };

enum { KEPT, PROVISIONAL, DROPPED };

/* The output of one run in one pass, or of consecutive runs among which no other can ever belong. */
typedef struct {
    uint64_t position, length;
    uint32_t checksum; /* 0 until it has been checkpointed, and for a header that changes */
    uint32_t state;
} extent;

typedef struct {
    extent bytes;
    off_t offset;
} located;

#define EACH_EXTENT(each, array)                                                                             \
    for (extent *each = (extent *)(array)->data; each < (extent *)(array)->data + (array)->len; each++)

void cli_journal_add(cli_journal *journal, cli_byte_source source, size_t length) {
    if (!journal->extents)
        journal->extents = g_array_new(false, false, sizeof(extent));
    GArray *extents = journal->extents;
    extent *last = extents->len ? &g_array_index(extents, extent, extents->len - 1) : NULL;
    extent next = {source.position, length, .state = source.provisional ? PROVISIONAL : KEPT};
    bool follows =
        source.position == journal->last ||
        (source.in_order && journal->last == journal->highest && source.position > journal->highest);
    if (last && last->position && follows && last->state == next.state)
        *last = (extent){last->position, last->length + length, .state = last->state};
    else
        g_array_append_val(extents, next);
    journal->last = source.position;
    journal->highest = MAX(journal->highest, source.position);
}

uint64_t cli_journal_body_length(const cli_journal *journal) {
    uint64_t length = 0;
    EACH_EXTENT(each, journal->extents)
    length += each->position && each->state != DROPPED ? each->length : 0;
    return length;
}

void cli_journal_clear(cli_journal *journal) {
    g_clear_pointer(&journal->extents, g_array_unref);
}

/* Checks the extent that ends at `end`. The result is 0 only if that cannot be read. */
static uint32_t checksum_of(const extent *bytes, int file, uint64_t end) {
    unsigned char tail[CHECKED_BYTES];
    size_t size = MIN(bytes->length, sizeof tail);
    errno = EIO;
    return pread(file, tail, size, (off_t)(end - size)) == (ssize_t)size ? crc32_z(0, tail, size) | 1 : 0;
}

GVariant *cli_journal_checkpoint(cli_journal *journal, int file) {
    uint64_t end = 0;
    EACH_EXTENT(each, journal->extents) {
        end += each->length;
        if (each->checksum || (!each->position && journal->header_changes))
            continue;
        each->checksum = checksum_of(each, file, end);
        if (!each->checksum)
            return NULL;
    }
    return g_variant_new_parsed("(%t, %@a(ttuu))", journal->highest,
                                g_variant_new_fixed_array(G_VARIANT_TYPE("(ttuu)"), journal->extents->data,
                                                          journal->extents->len, sizeof(extent)));
}

static int by_position(const void *a, const void *b) {
    uint64_t p = ((const located *)a)->bytes.position, q = ((const located *)b)->bytes.position;
    return (p > q) - (p < q);
}

/* The extents with their offsets, in the order of the file or as it is sorted. */
static GArray *locate(const extent *extents, size_t count, bool sorted) {
    GArray *found = g_array_new(false, false, sizeof(located));
    uint64_t offset = 0;
    for (const extent *each = extents; each < extents + count; offset += each++->length)
        if (!sorted || each->state != DROPPED)
            g_array_append_vals(found, &(located){*each, (off_t)offset}, 1);
    if (sorted)
        g_array_sort(found, by_position); /* the sort is stable, so a run's passes stay in order */
    return found;
}

static int64_t accept_layout(cli_journal *journal, const GArray *layout, int file) {
    g_autoptr(GArray) extents = g_array_new(false, false, sizeof(extent));
    uint64_t end = 0;
    for (unsigned i = 0; i < layout->len; i++) {
        extent next = g_array_index(layout, located, i).bytes;
        if (!g_uint64_checked_add(&end, end, next.length) || end > INT64_MAX ||
            (next.checksum && next.checksum != checksum_of(&next, file, end)))
            return -1;
        next.state = next.state == KEPT ? KEPT : DROPPED;
        g_array_append_val(extents, next);
    }
    journal->extents = g_steal_pointer(&extents);
    return (int64_t)end;
}

int64_t cli_journal_restore(cli_journal *journal, GVariant *checkpoint, int file) {
    g_autoptr(GVariant) listed = NULL;
    g_variant_get(checkpoint, "(t@a(ttuu))", &journal->highest, &listed);
    size_t count = 0;
    const extent *extents = g_variant_get_fixed_array(listed, &count, sizeof *extents);
    int64_t length = -1;
    for (int sorted = 0; count && sorted <= 1 && length < 0; sorted++) {
        g_autoptr(GArray) layout = locate(extents, count, sorted);
        length = accept_layout(journal, layout, file);
    }
    return length;
}

bool cli_journal_is_sorted(const cli_journal *journal) {
    uint64_t position = 0;
    EACH_EXTENT(each, journal->extents) {
        if (each->position < position || each->state == DROPPED)
            return false;
        position = each->position;
    }
    return true;
}

bool cli_journal_sort(const cli_journal *journal, int file, int sorted) {
    g_autoptr(GArray) layout = locate((const extent *)journal->extents->data, journal->extents->len, true);
    for (unsigned i = 0; i < layout->len; i++) {
        located next = g_array_index(layout, located, i);
        for (off_t end = next.offset + (off_t)next.bytes.length; next.offset < end;) {
            errno = EIO;
            if (sendfile(sorted, file, &next.offset, (size_t)(end - next.offset)) <= 0)
                return false;
        }
    }
    return true;
}

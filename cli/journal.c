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
    uint64_t place, length;
    uint32_t checksum; /* 0 until it has been marked, and for a header that changes */
    uint32_t fate;
} extent;

typedef struct {
    extent bytes;
    off_t offset;
} located;

#define EACH_EXTENT(each, array)                                                                             \
    for (extent *each = (extent *)(array)->data; each < (extent *)(array)->data + (array)->len; each++)

void orr_journal_add(orr_journal *journal, orr_author author, size_t length) {
    if (!journal->extents)
        journal->extents = g_array_new(false, false, sizeof(extent));
    GArray *extents = journal->extents;
    extent *last = extents->len ? &g_array_index(extents, extent, extents->len - 1) : NULL;
    extent next = {author.place, length, .fate = author.provisional ? PROVISIONAL : KEPT};
    bool follows = author.place == journal->last ||
                   (author.leads && journal->last == journal->most && author.place > journal->most);
    if (last && last->place && follows && last->fate == next.fate)
        *last = (extent){last->place, last->length + length, .fate = last->fate};
    else
        g_array_append_val(extents, next);
    journal->last = author.place;
    journal->most = MAX(journal->most, author.place);
}

uint64_t orr_journal_body_length(const orr_journal *journal) {
    uint64_t length = 0;
    EACH_EXTENT(each, journal->extents)
    length += each->place && each->fate != DROPPED ? each->length : 0;
    return length;
}

void orr_journal_clear(orr_journal *journal) {
    g_clear_pointer(&journal->extents, g_array_unref);
}

/* Of the extent that ends at `end`; 0 only if it cannot be read. */
static uint32_t checksum_of(const extent *bytes, int file, uint64_t end) {
    unsigned char tail[CHECKED_BYTES];
    size_t size = MIN(bytes->length, sizeof tail);
    errno = EIO;
    return pread(file, tail, size, (off_t)(end - size)) == (ssize_t)size ? crc32_z(0, tail, size) | 1 : 0;
}

GVariant *orr_journal_mark(orr_journal *journal, int file) {
    uint64_t end = 0;
    EACH_EXTENT(each, journal->extents) {
        end += each->length;
        if (each->checksum || (!each->place && journal->header_changes))
            continue;
        each->checksum = checksum_of(each, file, end);
        if (!each->checksum)
            return NULL;
    }
    return g_variant_new_parsed("(%t, %@a(ttuu))", journal->most,
                                g_variant_new_fixed_array(G_VARIANT_TYPE("(ttuu)"), journal->extents->data,
                                                          journal->extents->len, sizeof(extent)));
}

static int by_place(const void *a, const void *b) {
    uint64_t p = ((const located *)a)->bytes.place, q = ((const located *)b)->bytes.place;
    return (p > q) - (p < q);
}

/* The extents with their offsets, in the order of the file or as it is sorted. */
static GArray *locate(const extent *extents, size_t count, bool sorted) {
    GArray *found = g_array_new(false, false, sizeof(located));
    uint64_t offset = 0;
    for (const extent *each = extents; each < extents + count; offset += each++->length)
        if (!sorted || each->fate != DROPPED)
            g_array_append_vals(found, &(located){*each, (off_t)offset}, 1);
    if (sorted)
        g_array_sort(found, by_place); /* it is stable */
    return found;
}

static int64_t adopt(orr_journal *journal, const GArray *layout, int file) {
    g_autoptr(GArray) extents = g_array_new(false, false, sizeof(extent));
    uint64_t end = 0;
    for (unsigned i = 0; i < layout->len; i++) {
        extent next = g_array_index(layout, located, i).bytes;
        if (!g_uint64_checked_add(&end, end, next.length) || end > INT64_MAX ||
            (next.checksum && next.checksum != checksum_of(&next, file, end)))
            return -1;
        next.fate = next.fate == KEPT ? KEPT : DROPPED;
        g_array_append_val(extents, next);
    }
    journal->extents = g_steal_pointer(&extents);
    return (int64_t)end;
}

int64_t orr_journal_restore(orr_journal *journal, GVariant *mark, int file) {
    g_autoptr(GVariant) listed = NULL;
    g_variant_get(mark, "(t@a(ttuu))", &journal->most, &listed);
    size_t count = 0;
    const extent *extents = g_variant_get_fixed_array(listed, &count, sizeof *extents);
    int64_t length = -1;
    for (int sorted = 0; count && sorted <= 1 && length < 0; sorted++) {
        g_autoptr(GArray) layout = locate(extents, count, sorted);
        length = adopt(journal, layout, file);
    }
    return length;
}

bool orr_journal_is_sorted(const orr_journal *journal) {
    uint64_t place = 0;
    EACH_EXTENT(each, journal->extents) {
        if (each->place < place || each->fate == DROPPED)
            return false;
        place = each->place;
    }
    return true;
}

bool orr_journal_sort(const orr_journal *journal, int file, int sorted) {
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

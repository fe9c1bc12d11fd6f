#include "environments/experiment/reorder_buffer.h"
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

enum { MOST_IN_MEMORY = 32 << 20, FILE_BLOCK = 4096 };

typedef struct {
    orr_message *message;
    off_t offset; /* This is where its body is in the file, or -1 if that is in memory. */
} held;

struct orr_reorder_buffer {
    const char *folder;
    GHashTable *queues; /* position -> GQueue of held */
    size_t bytes;       /* This many bytes are held in memory. */
    int file;
    off_t end;
};

static void free_held(void *entry) {
    orr_message_free(((held *)entry)->message);
    g_free(entry);
}

static void free_queue(void *queue) {
    g_queue_free_full(queue, free_held);
}

orr_reorder_buffer *orr_reorder_buffer_new(const char *folder) {
    orr_reorder_buffer *buffer = g_new(orr_reorder_buffer, 1);
    *buffer = (orr_reorder_buffer){folder ? folder : g_get_tmp_dir(),
                                   g_hash_table_new_full(NULL, NULL, NULL, free_queue), .file = -1};
    return buffer;
}

void orr_reorder_buffer_free(orr_reorder_buffer *buffer) {
    if (buffer->file >= 0)
        close(buffer->file);
    g_hash_table_unref(buffer->queues);
    g_free(buffer);
}

static bool fail(const orr_reorder_buffer *buffer, GError **error) {
    return orr_error_add(error, ORR_ERROR_IO, ORR_NOWHERE, "cannot keep waiting output in '%s': %s",
                         buffer->folder, g_strerror(errno));
}

static bool transfer(const orr_reorder_buffer *buffer, bool writing, const orr_array *body, off_t offset,
                     GError **error) {
    for (uint32_t done = 0; done < body->length;) {
        ssize_t moved = writing ? pwrite(buffer->file, body->at + done, body->length - done, offset + done)
                                : pread(buffer->file, body->at + done, body->length - done, offset + done);
        if (moved == 0 || (moved < 0 && errno != EINTR))
            return fail(buffer, error);
        done += (uint32_t)MAX(moved, 0);
    }
    return true;
}

static off_t whole_blocks(uint32_t size) {
    return ((off_t)size + FILE_BLOCK - 1) / FILE_BLOCK * FILE_BLOCK;
}

static bool spill(orr_reorder_buffer *buffer, held *entry, GError **error) {
    if (buffer->file < 0) {
        g_autofree char *path = g_build_filename(buffer->folder, ".orrery-spool-XXXXXX", NULL);
        buffer->file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
        if (buffer->file < 0 || g_unlink(path) != 0)
            return fail(buffer, error);
    }
    orr_array *body = &entry->message->body;
    if (!transfer(buffer, true, body, buffer->end, error))
        return false;
    entry->offset = buffer->end;
    entry->message->header.size = body->length;
    buffer->end += whole_blocks(body->length);
    g_free(body->at);
    *body = (orr_array){0};
    return true;
}

bool orr_reorder_buffer_put(orr_reorder_buffer *buffer, orr_message *message, GError **error) {
    void *key = GSIZE_TO_POINTER(message->header.position);
    GQueue *queue = g_hash_table_lookup(buffer->queues, key);
    if (!queue)
        g_hash_table_insert(buffer->queues, key, queue = g_queue_new());
    held *entry = g_memdup2(&(held){message, -1}, sizeof(held));
    g_queue_push_tail(queue, entry);
    if (message->body.length && buffer->bytes + message->body.capacity > MOST_IN_MEMORY)
        return spill(buffer, entry, error);
    buffer->bytes += message->body.capacity;
    return true;
}

orr_message *orr_reorder_buffer_take(orr_reorder_buffer *buffer, uint64_t position, GError **error) {
    GQueue *queue = g_hash_table_lookup(buffer->queues, GSIZE_TO_POINTER(position));
    if (!queue)
        return NULL;
    g_autofree held *entry = g_queue_pop_head(queue);
    g_autoptr(orr_message) message = entry->message;
    if (g_queue_is_empty(queue))
        g_hash_table_remove(buffer->queues, GSIZE_TO_POINTER(position));
    buffer->bytes -= message->body.capacity;
    if (entry->offset >= 0) {
        uint32_t size = message->header.size;
        message->body = (orr_array){g_malloc(size), size, size};
        if (!transfer(buffer, false, &message->body, entry->offset, error))
            return NULL;
        /* Gives the space back, on file systems that can. */
        (void)fallocate(buffer->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, entry->offset,
                        whole_blocks(size));
    }
    return g_steal_pointer(&message);
}

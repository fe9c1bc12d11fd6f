#include "environments/experiment/message.h"
#include <string.h>

orr_message *orr_message_new(orr_message_header header) {
    return g_memdup2(&(orr_message){header}, sizeof(orr_message));
}

void orr_message_free(orr_message *message) {
    if (message)
        g_free(message->body.at);
    g_free(message);
}

static size_t padded(size_t size) {
    return (size + 7) & ~(size_t)7;
}

void orr_pack(orr_array *body, const void *item, size_t size) {
    if (!size)
        return;
    orr_array_reserve(body, body->length + padded(size));
    memset(body->at + body->length + padded(size) - 8, 0, 8);
    memcpy(body->at + body->length, item, size);
    body->length += (uint32_t)padded(size);
}

void *orr_unpack(char **cursor, size_t size) {
    char *item = *cursor;
    *cursor += padded(size);
    return item;
}

/* Puts the arrays that `count` records hold into `body`, or without one points them at `cursor`. */
static void move_arrays(const orr_layout *layout, char *records, size_t count, orr_array *body,
                        char **cursor) {
    for (const orr_field *field = layout->fields; field->name; field++) {
        const orr_layout *element = field->layout;
        if (field->count && element->scalar)
            continue;
        for (size_t i = 0; i < count; i++) {
            char *member = records + i * layout->size + field->offset;
            orr_array array = {member, field->count};
            if (!field->count) {
                memcpy(&array, member, sizeof array);
                if (body) {
                    orr_pack(body, array.at, array.length * element->size);
                } else {
                    array.at = orr_unpack(cursor, array.length * element->size);
                    memcpy(member, &array, sizeof array);
                }
            }
            if (!element->scalar && array.length)
                move_arrays(element, array.at, array.length, body, cursor);
        }
    }
}

void orr_pack_state(orr_array *body, const orr_layout *layout, const void *state) {
    orr_pack(body, state, layout->size);
    move_arrays(layout, (char *)state, 1, body, NULL);
}

void *orr_unpack_state(char **cursor, const orr_layout *layout) {
    char *state = orr_unpack(cursor, layout->size);
    move_arrays(layout, state, 1, NULL, cursor);
    return state;
}

void orr_mailbox_init(orr_mailbox *mailbox, size_t limit) {
    *mailbox = (orr_mailbox){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER,
                             .limit = limit};
}

void orr_mailbox_put(orr_mailbox *mailbox, orr_message *message) {
    pthread_mutex_lock(&mailbox->lock);
    while (mailbox->bytes > mailbox->limit && !mailbox->closed)
        pthread_cond_wait(&mailbox->drained, &mailbox->lock);
    message->next = NULL;
    *(mailbox->first ? &mailbox->last->next : &mailbox->first) = message;
    mailbox->last = message;
    mailbox->bytes += message->body.length;
    pthread_mutex_unlock(&mailbox->lock);
    pthread_cond_signal(&mailbox->filled);
}

orr_message *orr_mailbox_take(orr_mailbox *mailbox, int64_t microseconds) {
    int64_t end = g_get_monotonic_time() + microseconds;
    struct timespec deadline = {end / G_USEC_PER_SEC, end % G_USEC_PER_SEC * 1000};
    pthread_mutex_lock(&mailbox->lock);
    for (int late = microseconds == 0; !mailbox->first && !mailbox->closed && !late;)
        late = microseconds < 0
                   ? pthread_cond_wait(&mailbox->filled, &mailbox->lock)
                   : pthread_cond_clockwait(&mailbox->filled, &mailbox->lock, CLOCK_MONOTONIC, &deadline);
    orr_message *message = mailbox->closed ? NULL : mailbox->first;
    if (message) {
        mailbox->first = message->next;
        mailbox->bytes -= message->body.length;
        pthread_cond_broadcast(&mailbox->drained);
    }
    pthread_mutex_unlock(&mailbox->lock);
    return message;
}

void orr_mailbox_close(orr_mailbox *mailbox) {
    pthread_mutex_lock(&mailbox->lock);
    mailbox->closed = true;
    pthread_cond_broadcast(&mailbox->filled);
    pthread_cond_broadcast(&mailbox->drained);
    pthread_mutex_unlock(&mailbox->lock);
}

void orr_mailbox_clear(orr_mailbox *mailbox) {
    for (orr_message *message = mailbox->first, *next = NULL; message; message = next) {
        next = message->next;
        orr_message_free(message);
    }
    pthread_cond_destroy(&mailbox->filled);
    pthread_cond_destroy(&mailbox->drained);
    pthread_mutex_destroy(&mailbox->lock);
}

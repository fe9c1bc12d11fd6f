/* A reorder buffer holds output that has come ahead of run order. Past a few megabytes it waits in a file
 * that has no name. */
#pragma once

#include "environments/experiment/message.h"

typedef struct orr_reorder_buffer orr_reorder_buffer;

/* `folder` may be NULL, for the temporary one. */
orr_reorder_buffer *orr_reorder_buffer_new(const char *folder);
void orr_reorder_buffer_free(orr_reorder_buffer *buffer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_reorder_buffer, orr_reorder_buffer_free)

/* Takes the message, even on failure. */
bool orr_reorder_buffer_put(orr_reorder_buffer *buffer, orr_message *message, GError **error);
/* The oldest message for `position`; NULL if there is none, or on an error. */
orr_message *orr_reorder_buffer_take(orr_reorder_buffer *buffer, uint64_t position, GError **error);

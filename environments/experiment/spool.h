/* Output that has come before its turn. Past a few megabytes it waits in a file that has no name. */
#pragma once

#include "environments/experiment/message.h"

typedef struct orr_spool orr_spool;

/* `folder` may be NULL, for the temporary one. */
orr_spool *orr_spool_new(const char *folder);
void orr_spool_free(orr_spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_spool, orr_spool_free)

/* Takes the message, even on failure. */
bool orr_spool_put(orr_spool *spool, orr_message *message, GError **error);
/* The oldest message for `position`; NULL if there is none, or on an error. */
orr_message *orr_spool_take(orr_spool *spool, uint64_t position, GError **error);

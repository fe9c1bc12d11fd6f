/* The changes and the holdings of resources in one run, as far as the page has room for them. */
#pragma once

#include "matrix.h"

#include <orrery/events.h>

typedef struct cli_event_log cli_event_log;

cli_event_log *cli_event_log_new(void);
void cli_event_log_free(cli_event_log *log);
void cli_event_log_add(cli_event_log *log, const orr_trace *trace);
void cli_event_log_write(cli_payload *payload, const char *key, const cli_event_log *log);

#define CLI_EVENT_LOG_STATE "(adadtaay)"
GVariant *cli_event_log_save(const cli_event_log *log);
bool cli_event_log_restore(cli_event_log *log, GVariant *saved);

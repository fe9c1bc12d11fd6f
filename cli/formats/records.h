/* The files of records. `table` is an index into the facts' `records`. */
#pragma once

#include "writer.h"

/* Every such file starts with this. */
#define CLI_RECORD_START "run,time"

void cli_record_header(const cli_context *context, size_t table, GString *out);
/* It runs on any thread of any rank. */
void cli_record_format(const cli_context *context, size_t table, const orr_rows *rows, GString *out);

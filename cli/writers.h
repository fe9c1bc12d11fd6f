/* The table of output formats. */
#pragma once

#include "formats/writer.h"

enum { CLI_WRITER_COUNT = 8 };

/* The files get their names in this order. */
extern const cli_writer *const cli_writers[CLI_WRITER_COUNT];

#pragma once

#include <orrery/base.h>

/* Reports that `verb` failed on `path`, for the reason in errno. Returns false. */
bool cli_io_error(GError **error, const char *verb, const char *path);

#include "io_error.h"

#include <errno.h>

bool cli_io_error(GError **error, const char *verb, const char *path) {
    return orr_error_add(error, ORR_ERROR_IO, ORR_NOWHERE, "cannot %s %s: %s", verb, path, g_strerror(errno));
}

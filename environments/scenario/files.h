/* The other files that a scenario names. */
#pragma once

#include <orrery/spec.h>

/* Replaces includes, table files and coarse models by what they hold, in `environment` and all below it.
 * A file is looked for beside the one that names it. */
void orr_files_inline(orr_spec *environment, GError **error);
/* The path of the file that a text node names. Free it with g_free(). */
char *orr_files_path(const orr_spec *name);

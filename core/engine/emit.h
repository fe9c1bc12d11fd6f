/* What the writers of a kernel's blocks and of its stages share. */
#pragma once

#include "core/engine/kernel.h"

typedef struct {
    GString *narrow, *wide; /* the functions for a WIDTH of 1, and for the machine's */
    uint32_t width;
} orr_source;

/* Writes the stages of a part that is a lone column, lists them in `table`, and gives their number of tracks.
 */
uint32_t orr_emit_stages(const orr_source *source, const orr_plan_part *part, size_t number, GString *table);

/* The rows of a random model's record, as text that is exact to the bit. */
#pragma once

#include <orrery/experiment.h>

/* An orr_record_receiver, whose data is a GString. It takes the time and the first two fields. */
static inline void append_record(void *text, G_GNUC_UNUSED size_t table, const double *row) {
    g_string_append_printf(text, "row %a %a %a\n", row[0], row[1] + 0, row[2] + 0);
}

static inline void append_records(GString *text, const orr_rows *rows) {
    for (size_t i = 0; i < rows->count; i++)
        append_record(text, 0, rows->values + i * rows->width);
}

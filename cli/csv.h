/* CSV that pandas, R and spreadsheets read alike. Each cell is written with the comma that follows it. */
#pragma once

#include <orrery/base.h>

/* NaN is an empty cell. */
void orr_csv_numbers(GString *out, const double *values, size_t count);
void orr_csv_number(GString *out, double value);
void orr_csv_unsigned(GString *out, uint64_t value);
/* Text that a spreadsheet would run as a formula gets a leading apostrophe. NULL is an empty cell. */
void orr_csv_text(GString *out, const char *text);
/* The moment `seconds` after `start`, in ISO 8601, to the microsecond if it is not a whole second. */
void orr_csv_date(GString *out, GDateTime *start, double seconds);
void orr_csv_end_row(GString *out);

/* CSV that pandas, R and spreadsheets read alike. Each cell is written with the comma that follows it. */
#pragma once

#include <orrery/base.h>

/* NaN is an empty cell. */
void cli_csv_numbers(GString *out, const double *values, size_t count);
void cli_csv_number(GString *out, double value);
void cli_csv_unsigned(GString *out, uint64_t value);
/* Text that a spreadsheet would run as a formula gets a leading apostrophe. NULL is an empty cell. */
void cli_csv_text(GString *out, const char *text);
/* The moment `seconds` after `start`, in ISO 8601, to the microsecond if it is not a whole second. */
void cli_csv_date(GString *out, GDateTime *start, double seconds);
void cli_csv_end_row(GString *out);

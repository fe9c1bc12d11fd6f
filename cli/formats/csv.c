#include "csv.h"

#include "../common/number.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

void cli_csv_numbers(GString *out, const double *values, size_t count) {
    size_t length = out->len;
    char *end = g_string_set_size(out, length + count * (CLI_NUMBER_BYTES + 1))->str + length;
    for (size_t i = 0; i < count; i++) {
        if (!isnan(values[i]))
            end = cli_number_write(end, values[i]);
        *end++ = ',';
    }
    g_string_truncate(out, (size_t)(end - out->str));
}

void cli_csv_number(GString *out, double value) {
    cli_csv_numbers(out, &value, 1);
}

void cli_csv_unsigned(GString *out, uint64_t value) {
    if (value <= UINT32_MAX)
        cli_csv_number(out, (double)value);
    else
        g_string_append_printf(out, "%" PRIu64 ",", value);
}

void cli_csv_text(GString *out, const char *text) {
    text = text ? text : "";
    char first = text[strspn(text, " \t\r\n")];
    bool quoted = strpbrk(text, ",;\"\t\r\n");
    if (quoted)
        g_string_append_c(out, '"');
    if (first && strchr("=+-@", first))
        g_string_append_c(out, '\'');
    for (const char *c = text; *c; c++)
        g_string_append_c(*c == '"' ? g_string_append_c(out, '"') : out, *c);
    g_string_append(out, quoted ? "\"," : ",");
}

void cli_csv_date(GString *out, GDateTime *start, double seconds) {
    const double ten_thousand_years = 3.2e11;
    g_autoptr(GDateTime) moment =
        fabs(seconds) < ten_thousand_years ? g_date_time_add(start, llround(seconds * G_USEC_PER_SEC)) : NULL;
    if (moment) {
        char text[] = "0000-00-00T00:00:00.000000";
        int fields[] = {0,
                        0,
                        0,
                        g_date_time_get_hour(moment),
                        g_date_time_get_minute(moment),
                        g_date_time_get_second(moment),
                        g_date_time_get_microsecond(moment)};
        g_date_time_get_ymd(moment, &fields[0], &fields[1], &fields[2]);
        /* The digits are placed directly, since g_date_time_format() would cost more than the rest of the
         * row. */
        static const int ends[] = {4, 7, 10, 13, 16, 19, 26};
        for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
            for (int at = ends[i], rest = fields[i]; rest; rest /= 10)
                text[--at] = (char)('0' + rest % 10);
        g_string_append_len(out, text, ends[fields[6] ? 6 : 5]);
    }
    g_string_append_c(out, ',');
}

void cli_csv_end_row(GString *out) {
    out->str[out->len - 1] = '\n';
}

/* NAME.csv: the rows of one of the model's records. */
#include "records.h"

#include "columns.h"
#include "csv.h"

#include <math.h>

void cli_record_header(const cli_context *context, size_t table, GString *out) {
    const orr_record_table *record = &context->facts->records[table];
    g_autoptr(GPtrArray) names = cli_columns_new(CLI_RECORD_START);
    for (size_t i = 0; i < record->field_count; i++)
        cli_columns_add(names, &record->fields[i].name, 1);
    cli_columns_add_optional(names, context, true);
    cli_columns_write_header(out, names);
}

void cli_record_format(const cli_context *context, size_t table, const orr_rows *rows, GString *out) {
    const orr_record_field *fields = context->facts->records[table].fields;
    for (const double *row = rows->values; row < rows->values + rows->count * rows->width;
         row += rows->width) {
        cli_csv_unsigned(out, rows->run);
        cli_csv_number(out, row[0]);
        for (size_t i = 1; i < rows->width; i++) {
            if (fields[i - 1].label_count && !isnan(row[i]))
                cli_csv_text(out, fields[i - 1].labels[(size_t)row[i]]);
            else
                cli_csv_number(out, row[i]);
        }
        cli_columns_end_row(out, context, rows->point, row[0]);
    }
}

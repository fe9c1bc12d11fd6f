/* events.csv: the event log. */
#include "columns.h"
#include "csv.h"

#include <math.h>

static bool write_header(void *context, G_GNUC_UNUSED uint64_t body_bytes, GString *out,
                         G_GNUC_UNUSED GError **error) {
    g_autoptr(GPtrArray) names = cli_columns_new(
        "run,time,kind,target,old,new,origin,process,instance,unit,text,id,label,tick,duration");
    cli_columns_add_optional(names, context, true);
    cli_columns_write_header(out, names);
    return true;
}

static void add_trace(void *context, size_t point, uint64_t run, const orr_trace *trace, GString *out) {
    cli_csv_unsigned(out, run);
    cli_csv_number(out, trace->time);
    cli_csv_text(out, trace->kind);
    cli_csv_text(out, trace->target);
    cli_csv_numbers(out, (double[]){trace->before, trace->value}, 2);
    cli_csv_text(out, trace->origin);
    cli_csv_text(out, trace->actor);
    cli_csv_numbers(out, (double[]){cli_trace_instance(trace), trace->unit < 0 ? NAN : (double)trace->unit},
                    2);
    cli_csv_text(out, trace->text);
    cli_csv_text(out, trace->id);
    cli_csv_text(out, trace->label);
    cli_csv_numbers(out, (double[]){trace->tick, trace->duration}, 2);
    cli_columns_end_row(out, context, point, trace->time);
}

const cli_writer cli_events_writer = {"events.csv", .header = write_header, .add_trace = add_trace};

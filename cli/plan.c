#include "plan.h"

#include "formats/writer.h"
#include "operand.h"

#include <orrery/truth.h>

typedef struct {
    void *writer;
    GString *out;
} listing;

static bool is_planned(G_GNUC_UNUSED void *data, G_GNUC_UNUSED size_t point, G_GNUC_UNUSED uint64_t run,
                       const orr_trace *trace) {
    return orr_trace_is_activity(trace) && !g_str_equal(trace->kind, "fault");
}

static bool add_trace(void *data, size_t point, uint64_t run, const orr_trace *trace,
                      G_GNUC_UNUSED GError **error) {
    const listing *self = data;
    cli_timeline_writer.add_trace(self->writer, point, run, trace, self->out);
    return true;
}

static bool end_run(void *data, const orr_run_record *record, G_GNUC_UNUSED const char *text,
                    G_GNUC_UNUSED size_t length, G_GNUC_UNUSED GError **error) {
    const listing *self = data;
    cli_timeline_writer.end_run(self->writer, record, self->out);
    return true;
}

int cli_command_plan(const cli_options *options, GString *out, GError **error) {
    g_autoptr(orr_experiment) experiment =
        (orr_file_is_snapshot(options->operand) ? cli_restore_experiment : cli_read_experiment)(options,
                                                                                                error);
    if (!experiment)
        return EXIT_FAILURE;
    cli_context context = {options, experiment, orr_experiment_facts_of(experiment)};
    if (isinf(fmin(options->until, orr_model_facts_of(context.facts->model)->duration))) {
        orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE,
                      "the scenario has no `duration`; say how far to look with --until");
        return EXIT_FAILURE;
    }
    listing self = {cli_timeline_writer.create(&context), out};
    orr_sink sink = {&self, .run = end_run, .trace = add_trace, .wants_trace = is_planned};
    bool ran = cli_timeline_writer.header(self.writer, 0, out, error) &&
               orr_experiment_run(experiment, options->until, &sink, error) != ORR_EXPERIMENT_ERROR;
    cli_timeline_writer.free(self.writer);
    if (ran)
        orr_error_merge(error, orr_experiment_summary(experiment)->causes);
    return ran && !orr_experiment_summary(experiment)->failed ? EXIT_SUCCESS : EXIT_FAILURE;
}

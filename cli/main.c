/* The locale is never set, so that it changes nothing that the command reads or writes. */
#include "folder.h"
#include "interrupt.h"
#include "run.h"
#include "terminal.h"

#include <orrery/describe.h>
#include <signal.h>

static int describe(const orr_options *options, GString *out, GError **error) {
    g_autofree char *text = options->schema ? orr_describe_schema() : orr_describe(options->subject, error);
    g_string_append(out, text ? text : "");
    return text ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int carry_out(const orr_options *options, GString *out, GError **error) {
    switch (options->command) {
    case ORR_DO_RUN:
    case ORR_DO_RESUME:
        return orr_command_run(options, out, error);
    case ORR_DO_CHECK:
        return orr_command_check(options, out, error);
    case ORR_DO_DESCRIBE:
        return describe(options, out, error);
    default:
        g_string_append(out, options->subject);
        return EXIT_SUCCESS;
    }
}

int main(G_GNUC_UNUSED int argc, char **argv) {
    /* A closed pipe or a limit on file size is then an error to report, not a silent death. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* This runs after MPI has ended, since a launcher kills every rank as soon as one dies. */
    (void)atexit(orr_interrupt_obey);

    g_auto(orr_options) options = {0};
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) out = g_string_new(NULL);
    int status =
        orr_options_parse(&options, argv, &error) ? carry_out(&options, out, &error) : ORR_EXIT_USAGE;
    if (status != ORR_EXIT_USAGE && !orr_options_lead(&options))
        return status;
    if (fputs(out->str, stdout) == EOF || fflush(stdout) == EOF) {
        orr_io_error(&error, "write", "standard output");
        status = EXIT_FAILURE;
    }
    if (error)
        orr_terminal_error(error);
    if (status == ORR_EXIT_USAGE)
        orr_terminal_note("see `orrery --help`");
    return status;
}

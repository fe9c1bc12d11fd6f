/* The locale is never set, so that it changes nothing that the command reads or writes. */
#include "check.h"
#include "common/io_error.h"
#include "interrupt.h"
#include "linearize.h"
#include "plan.h"
#include "run.h"
#include "terminal.h"

#include <orrery/describe.h>
#include <signal.h>

static int describe(const cli_options *options, GString *out, GError **error) {
    g_autofree char *text = options->schema ? orr_describe_schema() : orr_describe(options->operand, error);
    g_string_append(out, text ? text : "");
    return text ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int dispatch(const cli_options *options, GString *out, GError **error) {
    switch (options->command) {
    case CLI_DO_RUN:
    case CLI_DO_RESUME:
        return cli_command_run(options, out, error);
    case CLI_DO_LINEARIZE:
        return cli_command_linearize(options, out, error);
    case CLI_DO_PLAN:
        return cli_command_plan(options, out, error);
    case CLI_DO_CHECK:
        return cli_command_check(options, out, error);
    case CLI_DO_DESCRIBE:
        return describe(options, out, error);
    default:
        g_string_append(out, options->operand);
        return EXIT_SUCCESS;
    }
}

int main(G_GNUC_UNUSED int argc, char **argv) {
    /* A closed pipe or a limit on file size is then an error to report, not a silent death. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* This runs after MPI has ended, since a launcher kills every rank as soon as one dies. */
    (void)atexit(cli_interrupt_reraise);

    g_auto(cli_options) options = {0};
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) out = g_string_new(NULL);
    int status = cli_options_parse(&options, argv, &error) ? dispatch(&options, out, &error) : CLI_EXIT_USAGE;
    if (status != CLI_EXIT_USAGE && !cli_is_root_rank(&options))
        return status;
    if (fputs(out->str, stdout) == EOF || fflush(stdout) == EOF) {
        cli_io_error(&error, "write", "standard output");
        status = EXIT_FAILURE;
    }
    if (error)
        cli_terminal_error(error);
    if (status == CLI_EXIT_USAGE)
        cli_terminal_note("see `orrery --help`");
    return status;
}

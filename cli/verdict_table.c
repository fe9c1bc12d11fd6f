#include "verdict_table.h"

#include "formats/verdicts.h"
#include "terminal.h"

void cli_verdicts_write_table(GString *out, const cli_results *results) {
    size_t count = cli_verdicts_count(results, ORR_CHECK_SKIPPED);
    if (count)
        g_string_append_printf(out, "\nExpected: %zu of %zu failed.\n",
                               cli_verdicts_count(results, ORR_CHECK_FAIL), count);
    CLI_EACH_CHECK(point, check, results) {
        orr_verdict verdict = orr_experiment_verdict(results->experiment, point, check);
        g_autofree char *status = g_strdup_printf("%-8s", orr_check_status_name(verdict.status));
        g_autofree char *evidence = orr_verdict_evidence(&verdict);
        g_autofree char *at = results->facts->swept_count ? cli_results_point_name(results, point) : NULL;
        g_autofree char *line =
            g_strdup_printf("%s%s%s: %s\n", verdict.id, at ? ", with " : "", at ?: "", evidence);
        cli_terminal_append(out, stdout, verdict.status == ORR_CHECK_FAIL ? CLI_RED : NULL, status);
        cli_terminal_append(out, stdout, NULL, line);
    }
}

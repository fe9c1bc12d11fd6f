#include "verdicts.h"

#include "json_values.h"

#include <orrery/expect.h>

size_t cli_verdicts_count(const cli_results *results, orr_check_status least) {
    size_t count = 0;
    CLI_EACH_CHECK(point, check, results)
    count += orr_experiment_verdict(results->experiment, point, check).status >= least;
    return count;
}

static void write_verdict(orr_json *json, const orr_verdict *verdict) {
    g_autofree char *evidence = orr_verdict_evidence(verdict);
    orr_json_text(json, "id", verdict->id);
    orr_json_text(json, "kind", verdict->kind);
    orr_json_text(json, "status", orr_check_status_name(verdict->status));
    orr_json_text(json, "evidence", evidence);
    orr_json_text(json, "note", verdict->note);
    cli_json_number(json, "at_least", verdict->at_least);
    cli_json_number(json, "at_most", verdict->at_most);
    cli_json_unsigned(json, "run", verdict->run);
    cli_json_number(json, "value", verdict->value);
    cli_json_number(json, "count", verdict->count);
    cli_json_number(json, "before", verdict->before);
    cli_json_number(json, "after", verdict->after);
    cli_json_unsigned(json, "runs", verdict->runs);
    cli_json_unsigned(json, "failed", verdict->failed);
    cli_json_number(json, "least", verdict->least);
    cli_json_number(json, "greatest", verdict->greatest);
}

void cli_verdicts_write_json(orr_json *json, const cli_results *results) {
    if (!cli_verdicts_count(results, ORR_CHECK_SKIPPED))
        return;
    orr_json_open(json, "expect", '[');
    CLI_EACH_CHECK(point, check, results) {
        orr_verdict verdict = orr_experiment_verdict(results->experiment, point, check);
        orr_json_open_row(json, NULL, '{');
        if (results->facts->swept_count)
            cli_json_unsigned(json, "point", point);
        write_verdict(json, &verdict);
        orr_json_close(json, '}');
    }
    orr_json_close(json, ']');
}

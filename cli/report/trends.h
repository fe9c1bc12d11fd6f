/* Rows thinned to a fixed number of spans of time. Each span keeps its extremes, so spikes survive. The
 * order in which runs come makes no difference. */
#pragma once

#include "../formats/summary.h"

#include <orrery/experiment.h>

enum { CLI_MOST_TRENDS = 36 };

typedef struct cli_trends cli_trends;

/* Of the first series of the first sweep point. Free it with cli_trends_free(). */
cli_trends *cli_trends_new(const orr_experiment *experiment);
void cli_trends_free(cli_trends *trends);
/* As for the report. */
#define CLI_TRENDS_MARK "(tttdiadav)"
GVariant *cli_trends_mark(const cli_trends *trends);
bool cli_trends_restore(cli_trends *trends, GVariant *checkpoint);
void cli_trends_add(cli_trends *trends, const orr_rows *rows);
/* Writes the members `runs`, `spans` and `histogram` of one series. */
void cli_trends_write(orr_json *json, const cli_trends *trends, size_t series);

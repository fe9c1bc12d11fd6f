/* Rows thinned to a fixed number of spans of time. Each span keeps its extremes, so spikes survive. The
 * order in which runs come makes no difference. */
#pragma once

#include "../json.h"

#include <orrery/experiment.h>

enum { ORR_MOST_TRENDS = 36 };

typedef struct orr_trends orr_trends;

/* Of the first series of the first sweep point. Free it with orr_trends_free(). */
orr_trends *orr_trends_new(const orr_experiment *experiment);
void orr_trends_free(orr_trends *trends);
/* As for the report. */
#define ORR_TRENDS_MARK "(tttdiadav)"
GVariant *orr_trends_mark(const orr_trends *trends);
bool orr_trends_restore(orr_trends *trends, GVariant *mark);
void orr_trends_add(orr_trends *trends, const orr_rows *rows);
/* Writes the members `runs`, `spans` and `histogram` of one series. */
void orr_trends_write(orr_json *json, const orr_trends *trends, size_t series);

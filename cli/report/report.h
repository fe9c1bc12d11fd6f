/* report.html: one offline page. The data goes in as JSON, and page.js draws it. */
#pragma once

#include "../results.h"
#include "trends.h"

typedef struct orr_report orr_report;

/* It takes the same memory, and the page stays under 5 MB, however much it is given. */
orr_report *orr_report_new(const orr_experiment *experiment);
void orr_report_free(orr_report *report);
/* A floating record of what has been added, and a new report made to go on from one. */
#define ORR_REPORT_MARK "(ayay" ORR_TRENDS_MARK ")"
GVariant *orr_report_mark(const orr_report *report);
bool orr_report_restore(orr_report *report, GVariant *mark);
void orr_report_add_rows(orr_report *report, const orr_rows *rows);
void orr_report_add_trace(orr_report *report, const orr_trace *trace); /* of the first run */
void orr_report_write(GString *out, orr_report *report, const orr_results *results);

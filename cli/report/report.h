/* report.html: one offline page. The data goes in as JSON, and page.js draws it. */
#pragma once

#include "../results.h"

typedef struct orr_report orr_report;

/* It takes the same memory, and the page stays under 5 MB, however much it is given. */
orr_report *orr_report_new(const orr_experiment_facts *facts);
void orr_report_free(orr_report *report);
void orr_report_add_rows(orr_report *report, const orr_rows *rows);
void orr_report_add_trace(orr_report *report, const orr_trace *trace); /* of the first run */
void orr_report_write(GString *out, orr_report *report, const orr_results *results);

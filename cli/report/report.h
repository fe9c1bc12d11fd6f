/* report.html: one offline page. report.c gathers its data, and the scripts in page/ draw it. */
#pragma once

#include "../formats/writer.h"

extern const cli_writer cli_report_writer;

#include "writers.h"

#include "report/report.h"

/* The summary is last, so that whoever waits for it finds the other files. */
const cli_writer *const cli_writers[] = {
    &cli_series_csv_writer, &cli_series_hdf5_writer, &cli_runs_writer,   &cli_events_writer,
    &cli_timeline_writer,   &cli_truth_writer,       &cli_report_writer, &cli_summary_writer,
};

/* Quantiles over the runs, at evenly spaced times. Each run is sampled by itself, and the quantiles are taken
 * at the end, so the order in which rows come makes no difference. */
#pragma once

#include "matrix.h"

#include <orrery/experiment.h>

typedef struct cli_bands cli_bands;

/* It takes the first runs of the first sweep point: as many as its memory allows. */
cli_bands *cli_bands_new(const orr_experiment_facts *facts);
void cli_bands_free(cli_bands *bands);
void cli_bands_add_rows(cli_bands *bands, const orr_rows *rows);
/* A run that has failed is left out. */
void cli_bands_add_run(cli_bands *bands, const orr_run_record *record);
/* Writes nothing if there are fewer than two runs. */
void cli_bands_write(cli_payload *payload, const char *key, const cli_bands *bands);

#define CLI_BANDS_STATE "a(ddad)"
GVariant *cli_bands_save(const cli_bands *bands);
bool cli_bands_restore(cli_bands *bands, GVariant *saved);

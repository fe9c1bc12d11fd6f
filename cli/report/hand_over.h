/* The coarse stage of the first run's start. */
#pragma once

#include "../common/results.h"
#include "payload.h"

/* Writes its settings, its work, its model and its approach to steady state; or nothing if there was none.
 * A run records no rows before time 0, so the approach comes from running the coarse stage again. */
void cli_hand_over_write(cli_payload *payload, const char *key, const cli_results *results);

/* What a model is made of, from which the page finds its loops and draws its diagram. */
#pragma once

#include "payload.h"

#include <orrery/model.h>

/* Writes the tree of environments with their parts, and each quantity with its labels and causes. */
void cli_structure_write(cli_payload *payload, const char *key, const orr_model *model);
/* Writes a description as it is, with all its values as text. */
void cli_spec_write(cli_payload *payload, const char *key, const orr_spec *spec);

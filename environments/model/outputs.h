/* What a run records: the columns of its rows, and the names that it has statistics of. */
#pragma once

#include "environments/model/results.h"

/* The kinds of symbol that always have statistics. */
#define ORR_COUNTED (ORR_KIND(VARIABLE) | ORR_KIND(READING) | ORR_KIND(TALLY))
/* These have them only if they are `recorded`. */
#define ORR_SAMPLED (ORR_KIND(SIGNAL) | ORR_KIND(CONTINUOUS) | ORR_KIND(EQUATION))

typedef struct {
    ORR_ARRAY(const char *) names;
    ORR_ARRAY(const orr_symbol *) symbols;
    GHashTable *listed; /* the names */
} orr_selection;

typedef struct orr_outputs {
    orr_selection series, results, drawn;
    ORR_ARRAY(const orr_symbol *) weighed; /* the signals that have quantiles or a histogram */
    orr_results worked_out;
} orr_outputs;

/* Chooses the outputs, fills in the model's facts, and sets `recorded` on the symbols. */
void orr_outputs_compile(orr_compiler *compiler);

/* Before that: notes that `wanted` asks for quantiles or a histogram of a signal, a continuous variable, an
 * equation or a result. Gives the cell that is to keep them, or 0 after a problem. */
uint32_t orr_outputs_weigh(orr_compiler *compiler, const orr_symbol *symbol, const orr_spec *wanted);

/* The symbol for an index into the facts' `results`. */
const orr_symbol *orr_model_result(const orr_model *model, size_t result);

/* The key `results`: expressions over a run's figures, which are worked out when it ends. */
#pragma once

#include "environments/model/compiler.h"
#include <orrery/statistics.h>

/* A figure that some result reads, as the local whose slot is its position. */
typedef struct {
    const orr_symbol *symbol;
    orr_statistic statistic; /* It is ORR_STATISTICS for a quantile. */
    double probability;
    bool per_second; /* It is divided by the time that the statistics cover. */
} orr_figure;

typedef struct {
    const orr_formula *formula;
    ORR_ARRAY(uint32_t) figures; /* the slots that it reads */
} orr_result_formula;

typedef struct {
    ORR_ARRAY(orr_figure) figures;
    ORR_ARRAY(orr_result_formula) formulas; /* The `index` of a result's symbol is its position here. */
} orr_results;

/* Pass 1. */
void orr_results_declare(orr_compiler *compiler, uint32_t scope);
/* Once all else has a value. What the results read gets the statistics that they need. */
void orr_results_compile(orr_compiler *compiler, orr_results *results);
void orr_results_clear(orr_results *results);

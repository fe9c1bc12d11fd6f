/* The regimes of each environment's plan, as the ground truth names them. */
#pragma once

#include "environments/model/compiler.h"

typedef struct {
    const char *name;
    const char *targets; /* full names, with spaces between them */
} orr_regime;

typedef struct orr_regimes {
    const orr_symbol *current; /* This variable holds the number of the regime. */
    ORR_ARRAY(orr_regime) all;
} orr_regimes;

/* Reads them from the processes that the scope's plan has become. */
void orr_regimes_compile(orr_compiler *compiler, uint32_t scope);

/* NULL if that is not the number of one. */
const orr_regime *orr_regime_at(const orr_regimes *regimes, double number);
/* NaN if there is none of that name. */
double orr_regime_number(const orr_regimes *regimes, const char *name);

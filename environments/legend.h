/* A saved run refers to some parts of its model by the numbers that compiling gave them. The legend says
 * what each number stands for, so that a compiler which numbers them otherwise cannot misread the run. */
#pragma once

#include "environments/model.h"

/* For each sort of part, a line of text for each number. */
#define ORR_LEGEND_TYPE "a{sas}"

/* The result is floating. */
GVariant *orr_legend_of(const orr_model *model);
/* Says where a saved legend first differs from the model's; NULL if it does not. Free it with g_free(). */
char *orr_legend_difference(const orr_model *model, GVariant *saved);

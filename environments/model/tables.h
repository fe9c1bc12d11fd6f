/* The tables of a model, and their columns. */
#pragma once

#include "environments/model/compiler.h"

void orr_tables_declare(orr_compiler *compiler, uint32_t scope);
/* What calling `table`, `table.column` or `table.has` reads; NULL if there is no such table. */
const orr_table *orr_model_find_table(const orr_model *model, uint32_t scope, const char *name);

/* The curve that the `table` of a map names; NULL after a problem. `*owner` becomes its table's symbol. */
const orr_table *orr_compile_curve(orr_compiler *compiler, uint32_t scope, const orr_spec *map,
                                   const orr_symbol **owner);
/* The values of a curve's column that has the name of `user`, a map's entry, in the order of x. NULL if there
 * is none, or after a problem. */
const double *orr_compile_column(orr_compiler *compiler, const orr_symbol *table, const orr_spec *user);

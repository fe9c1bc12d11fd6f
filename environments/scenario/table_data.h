/* Expanding the columns of a table that have titles. */
#pragma once

#include "expansion.h"
#include "table.h"

/* Turns `columns` and `rows` into `data`, and the texts in it into numbers. */
bool orr_table_lower_data(orr_expansion *self, const orr_level *level, orr_spec *table);
/* Marks the inputs and y, and sees that these can be read and that each column has every row. */
bool orr_table_check_data(orr_expansion *self, orr_spec *table);

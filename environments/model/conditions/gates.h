/* Finds the comparisons by which the waiters on a condition, or the items of a filter, can be indexed. */
#pragma once

#include "environments/model/condition.h"
#include "environments/model/model.h"

/* A test with `fields` is a filter. The model owns the result. */
orr_gates orr_gates_find(orr_model *model, const orr_test *test);

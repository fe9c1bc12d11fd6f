/* Expressions outside a model: durations, and arithmetic on values that the caller names. */
#pragma once

#include <orrery/base.h>

G_BEGIN_DECLS

/* Gives the value of a name, or returns false. It may be asked about names that the text does not
 * mean in the end: `a-b` can be one name or two. */
typedef bool (*orr_expression_lookup)(void *data, const char *name, double *value);

/* Evaluates text such as "1h 30min" or "2 * tau". `lookup` may be NULL. A draw is an error, and a
 * condition gives 1 or 0. `place` is where the text starts. */
ORR_API bool orr_expression_evaluate(const char *text, orr_place place, orr_expression_lookup lookup,
                                     void *data, double *value, GError **error);

G_END_DECLS

/* Reading a model's tables from C. They are described like any other part: see docs/tables.md. */
#pragma once

#include <orrery/model.h>

G_BEGIN_DECLS

/* A look-up that is ready to use. It never changes, so threads can share it, and it keeps its model alive. */
typedef struct orr_lookup orr_lookup;

/* `name` is what an expression would call, in full: "head", "shop.route.minutes" or "route.has". */
ORR_API orr_lookup *orr_lookup_new(orr_model *model, const char *name, GError **error);
/* Gives the same bits as the expression does; a label is its position. A missing key, or the wrong number of
 * inputs, gives NaN and an error. */
ORR_API double orr_lookup_value(const orr_lookup *lookup, const double *inputs, size_t count, GError **error);
ORR_API void orr_lookup_free(orr_lookup *lookup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(orr_lookup, orr_lookup_free)

G_END_DECLS

/* Labels, and the levels and views that follow from them. `name` is the symbol's own, or an alias of it. */
#pragma once

#include "environments/model/model.h"

/* The text under a key of its label, or NULL. */
const char *orr_label_of(const orr_model *model, const char *name, const orr_symbol *symbol, const char *key);
/* "true", "measured" or "internal". */
const char *orr_level_of(const orr_model *model, const char *name, const orr_symbol *symbol);
/* A NULL view holds everything. */
bool orr_is_in_view(const orr_model *model, const char *view, const char *name, const orr_symbol *symbol);

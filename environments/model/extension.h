/* How other parts of the compiler add functions and names to expressions. */
#pragma once

#include "environments/model/expression.h"

/* Every member is optional. A scenario's own functions hide these, and these hide the built-in ones. */
typedef struct orr_extension {
    /* Whether it has a function of this name. */
    bool (*knows)(orr_compiler *compiler, const orr_context *context, const char *name);
    /* The value of a call, or that of orr_call_fail(). */
    orr_ref (*call)(orr_compiler *compiler, const orr_context *context, orr_call *call);
    /* Only in a context's own extension: a name's value, or ORR_NO_REF in silence. It hides symbols. */
    orr_ref (*resolve)(orr_compiler *compiler, const orr_context *context, const char *name);
    /* Only in the model's extension: an equation's value as anything but a definition or a rate reads it. */
    orr_ref (*observe)(orr_compiler *compiler, const orr_symbol *symbol, orr_ref value);
} orr_extension;

/* The extension that has a function of this name, or NULL. */
const orr_extension *orr_extension_for(orr_compiler *compiler, const orr_context *context, const char *name);

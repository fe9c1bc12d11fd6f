#include "environments/model/extension.h"

#include "environments/model/continuous/continuous.h"

/* Those that every expression has. */
static const orr_extension *const extensions[] = {
    &orr_continuous_extension,
    NULL,
};

const orr_extension *orr_extension_for(orr_compiler *compiler, const orr_context *context, const char *name) {
    const orr_extension *own = context->extension;
    if (own && own->knows && own->knows(compiler, context, name))
        return own;
    for (const orr_extension *const *each = extensions; *each; each++)
        if ((*each)->knows(compiler, context, name))
            return *each;
    return NULL;
}

#include "environments/model/extension.h"

const orr_extension *orr_extension_for(orr_compiler *compiler, const orr_context *context, const char *name) {
    const orr_extension *own = context->extension;
    if (own && own->knows && own->knows(compiler, context, name))
        return own;
    const orr_extension *common = compiler->model->extension;
    return common && common->knows(compiler, context, name) ? common : NULL;
}

/* Compiling has two passes over the scopes, which are the environments of the description. The first declares
 * every name, and the second compiles whatever may refer to one. */
#pragma once

#include "environments/model/compiler.h"

/* Compiles `model->description` into the rest of an empty model, all but its steady or coarse start. */
void orr_compile_model(orr_compiler *compiler);
/* For a description that has failed its checks: compiles what survived them, and adds its other problems. */
void orr_compile_remains(orr_model *model, GError **error);

/* C that the system's compiler builds in the background, and that is cached by its content. */
#pragma once

#include <orrery/base.h>

/* What every kernel begins with: the macros of the ops, and with them the scalar ones of core/vector.h. */
GString *orr_module_begin(void);
/* Redefines those macros for the code that follows. */
void orr_module_widen(GString *source, uint32_t width);
/* The macro that does an op, given its index and four operands. */
const char *orr_op_macro(uint8_t op);

/* Rough costs in seconds, of which only the ratios to that of interpreting matter. */
#define ORR_COMPILE_START 60e-3
#define ORR_COMPILE_OP 0.3e-3

/* A shared object, from its source to its symbol `orr_kernel`. Nothing here reports an error: it gives NULL.
 */
typedef struct orr_module orr_module;

/* Takes the source, and loads its object if that is in the cache. */
orr_module *orr_module_new(GString *source, const char *flags);
/* Stops the compiler and removes its files. */
void orr_module_free(orr_module *module);
/* Starts the compiler, unless there is no need or no way. */
void orr_module_build(orr_module *module);
/* Gives the symbol if it is ready, or with `wait` if it will be before `*halt` is set. `halt` may be NULL.
 * `*final` is set when that cannot change. */
const void *orr_module_poll(orr_module *module, bool wait, const int *halt, bool *final);

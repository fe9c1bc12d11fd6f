/* C that the system's compiler builds in the background, and that is cached by its content. */
#pragma once

#include "core/engine/engine.h"

/* Starts a kernel's source with the macros of the ops, and with them the scalar ones of core/vector.h. */
GString *orr_module_begin(void);
/* Redefines those macros for the code that follows. */
void orr_module_widen(GString *source, uint32_t width);
/* That beginning defines `orr_probe`, which shows whether the compiler keeps the interpreter's arithmetic. */
typedef void orr_probe(double a, double b, double c, double *results);
bool orr_probe_agrees(orr_probe *probe);
/* The macro that does an op, given its index and four operands. */
const char *orr_op_macro(uint8_t op);

/* A module takes a shared object from its source to its symbol `orr_kernel`. Nothing here reports an error; a
 * failure gives NULL. */
typedef struct orr_module orr_module;

/* Takes the source, and loads its object if that is in the cache. */
orr_module *orr_module_new(GString *source, const char *flags);
/* Stops the compiler and removes its files. */
void orr_module_free(orr_module *module);

/* Whether `work`, the seconds that interpreting takes, repays writing the source of so many `ops` in order to
 * look in the cache. */
bool orr_module_is_worth_a_look(double work, double ops, const orr_engine_options *options);
/* Starts the compiler if `work` repays compiling that many ops. Gives the symbol if it is ready, or for
 * ORR_BACKEND_COMPILED if it will be before the options' `halt` is set. `*final` is set when that cannot
 * change. */
const void *orr_module_review(orr_module *module, double work, double ops, const orr_engine_options *options,
                              bool *final);

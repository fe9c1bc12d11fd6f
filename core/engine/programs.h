/* A kernel of scalar programs of the IR. */
#pragma once

#include "core/engine/machine.h"
#include "core/ir/program.h"

typedef ORR_ARRAY(const orr_program *) orr_programs; /* any may be NULL */

/* A program made ready to call. It has no code if it was NULL, or has an instruction that no kernel can do.
 */
typedef struct orr_compiled {
    orr_callee callee;
    orr_native_scalar *scalar;
} orr_compiled;

/* A list of programs that are compiled together. Threads may share it. */
typedef struct orr_program_set orr_program_set;

/* The set takes the list, and the programs must outlive it. */
orr_program_set *orr_program_set_new(orr_programs programs);
void orr_program_set_free(orr_program_set *set);

/* Counts the `seconds` that were spent interpreting, and gives the compiled programs if they are ready.
 * `*final` is set when the answer cannot change. */
const orr_compiled *orr_program_set_review(orr_program_set *set, double seconds,
                                           const orr_engine_options *options, bool *final);

orr_callee orr_callee_of(const orr_program *program, const orr_machine *machine);

/* Writes the C that defines `orr_kernel`, an array of functions, which programs of one shape share. For each
 * program, `functions` gets 1 + the index of its function, or 0. The C holds no text or number from the
 * model. */
GString *orr_programs_source(const orr_programs *programs, uint32_t *functions, size_t *ops);
/* Writes the instruction at `position` as the definition of v<position>, in code that has its `callee`. */
void orr_emit_instruction(GString *text, uint32_t op, uint32_t position, GString *const operands[3]);

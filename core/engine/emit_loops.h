/* Writes the long programs of arrays as loops, or with vectors. */
#pragma once

#include "core/ir/instruction.h"

/* Writes the statements of a program's function, or gives false if they would cost the compiler more than
 * `*ops` instructions do. `*ops` gets their cost. Every instruction must be one that a kernel can do. */
bool orr_emit_loops(GString *text, const orr_program *program, uint32_t *ops);

/* emit_packs.c */

/* The same, for vectors of `width`, which also gives false if they would gain little. */
bool orr_emit_packs(GString *text, const orr_program *program, uint32_t width, uint32_t *ops);
/* What those statements need, once the kernel is widened. */
extern const char orr_pack_macros[];

/* emit_programs.c */

const char *orr_instruction_macro(uint32_t op);
/* `writers` has the position that last wrote each register, and then each output. */
uint32_t *orr_writer_of(const orr_program *program, uint32_t *writers, orr_operand operand);

/* The code of an orr_program, shared by its compiler and its two evaluators. */
#pragma once

#include "core/ir/program.h"

/* Two more instructions than the IR has ops. */
enum { ORR_INSTRUCTION_COPY = ORR_OP_FETCH + 1, ORR_INSTRUCTION_RETURN, ORR_INSTRUCTION_OPS };

/* Which operand is the result of the instruction before, and so is still in a CPU register. */
typedef enum { ORR_FRESH_NONE, ORR_FRESH_A, ORR_FRESH_B, ORR_FRESH_KINDS } orr_freshness;

struct orr_instruction {
    uint16_t op;
    uint16_t entry; /* op * ORR_FRESH_KINDS + its orr_freshness */
    orr_operand to, a;
    union {
        struct {
            orr_operand b, c;
        };
        struct {
            uint32_t list, count; /* of CHOOSE and DRAW: see orr_instruction_list() */
        };
    };
    uint32_t index; /* as in the node */
    const void *data;
};

/* The operands after `a`. A draw gathers them in the first registers, which are kept free. */
static inline const orr_operand *orr_instruction_list(const orr_instruction *instruction) {
    return (const orr_operand *)instruction + instruction->list;
}

enum { ORR_STACK_REGISTERS = 128 };

/* A kernel for programs of the IR. Each is compiled either as it stands, for one run, or for the rows of some
 * strips. */
#pragma once

#include "core/engine/machine.h"
#include "core/ir/program.h"

typedef struct {
    const orr_program *program; /* or NULL */
    bool by_rows;               /* then all its loads are of one space, and its outputs are real */
} orr_kernel_entry;

typedef ORR_ARRAY(orr_kernel_entry) orr_kernel_entries;

/* An entry made ready to call. It has no code if it was NULL, or has an instruction that no kernel can do. */
typedef struct orr_compiled {
    orr_callee callee;
    union {
        orr_native_scalar *scalar;
        orr_native_vector *vector;
    };
} orr_compiled;

/* Threads share one. */
typedef struct orr_program_set orr_program_set;

/* It takes the list, and the programs must outlive it. */
orr_program_set *orr_program_set_new(orr_kernel_entries entries);
void orr_program_set_free(orr_program_set *set);

/* Counts the `seconds` that were spent interpreting, starts the compiler once they would repay it, and gives
 * the compiled entries if they are ready. Strips have the machine's width, or if `alone` one lane. `*final`
 * is set when the answer cannot change. */
const orr_compiled *orr_program_set_review(orr_program_set *set, const orr_machine *machine, bool alone,
                                           double seconds, const orr_engine_options *options, bool *final);

orr_callee orr_callee_of(const orr_program *program, const orr_machine *machine);

/* C for `orr_kernel`, an array of functions. Entries of one shape share one; `functions` gets 1 + that of
 * each, or 0. It holds no text or number from the model. */
GString *orr_programs_source(const orr_kernel_entries *entries, uint32_t width, uint32_t *functions,
                             size_t *ops);

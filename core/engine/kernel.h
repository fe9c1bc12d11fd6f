/* Compiled kernels: the blocks of a plan as C, built by the system's compiler and cached by content. */
#pragma once

#include "core/engine/machine.h"
#include "core/engine/module.h"

/* Writes the C that defines `orr_kernel`, an array of orr_native_part. With `alone`, a part that has one
 * member gets scalar code and stages. The C holds no text from the model. */
GString *orr_kernel_source(const orr_plan *plan, uint32_t width, bool alone);

/* A plan's kernel for one kind of engine. */
typedef struct orr_native orr_native;
void orr_native_free(orr_native *native);

/* Which back end an engine runs. */
typedef struct {
    const orr_native_part *parts; /* NULL while it interprets */
    int64_t ticks_to_review;
    /* The remaining members are private to orr_kernel_review(). */
    orr_plan *plan;
    const orr_machine *machine;
    uint32_t lanes;
    orr_engine_options options;
    int64_t interval; /* the ticks from the last review to the next */
} orr_kernel_choice;

orr_kernel_choice orr_kernel_choose(orr_plan *plan, const orr_machine *machine, uint32_t lanes,
                                    const orr_engine_options *options);
/* Starts the compiler if the work repays it, and takes the kernel if it is ready. `ticks` are about to run.
 */
void orr_kernel_review(orr_kernel_choice *choice, double ticks);

/* Compiles conditions, and finds what each must watch. */
#pragma once

#include "environments/model/expression.h"

/* A condition, for orr_run_until(): its number in model->tests, or ORR_NO_INDEX. */
uint32_t orr_compile_condition(orr_compiler *compiler, const orr_context *context, const orr_spec *text);
/* The same from IR; `text` is only for messages. */
uint32_t orr_condition_new(orr_compiler *compiler, orr_ref truth, const orr_spec *text);
/* A condition that sees an item in `fields` locals from `item_slot`. */
uint32_t orr_filter_new(orr_compiler *compiler, orr_ref truth, const orr_spec *text, uint32_t item_slot,
                        uint32_t fields);

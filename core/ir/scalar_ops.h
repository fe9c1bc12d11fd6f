/* What the rows of ops.h need, for operands that are doubles. A bool is 1 or 0. */
#pragma once

#include "core/ir/ops.h"

#define TRUTH(test) ((test) ? 1.0 : 0.0)
#define IS(x) ((x) != 0)
#define BOTH(p, q) ((p) & (q))
#define EITHER(p, q) ((p) | (q))
#define PICK(test, x, y) ((test) ? (x) : (y))
#define CALL1(f, a) f(a)
#define CALL2(f, a, b) f(a, b)
#define EXPONENTIAL(a) orr_op_exp(a)
#define LOGARITHM(a) orr_op_log(a)

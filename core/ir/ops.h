/* The arithmetic of the IR, written once for folding and for every back end.
 *
 * A row is X(NAME, arity, result type, C expression over the operands a, b and c). The expressions
 * are valid for doubles and for GCC vectors, given these, which each back end defines:
 *
 *   TRUTH(test)       the bool value of a C comparison
 *   IS(x)             the C test that a bool value is true
 *   BOTH(p, q), EITHER(p, q)  the C test that both C tests hold, or either
 *   PICK(test, x, y)  x where the C test holds, else y
 *   CALL1(f, a), CALL2(f, a, b)  a function of core/math.h or libm, on each lane
 *   EXPONENTIAL(a), LOGARITHM(a)  those of core/elementary.h
 *
 * MIN and MAX give NaN if either operand is NaN, and b on a tie. Every comparison with NaN is false
 * but NE. `a > b` is LT(b, a). */
#pragma once

#include "core/exp_log.h"

/* Those that need no call. */
#define ORR_INLINE_OPS(X)                                                                                    \
    X(ADD, 2, REAL, a + b)                                                                                   \
    X(SUB, 2, REAL, a - b)                                                                                   \
    X(MUL, 2, REAL, (a) * (b))                                                                               \
    X(DIV, 2, REAL, a / b)                                                                                   \
    X(NEG, 1, REAL, -a)                                                                                      \
    X(MIN, 2, REAL, PICK(a != a, a, PICK(a < b, a, b)))                                                      \
    X(MAX, 2, REAL, PICK(a != a, a, PICK(a > b, a, b)))                                                      \
    X(ABS, 1, REAL, CALL1(fabs, a))                                                                          \
    X(SQRT, 1, REAL, CALL1(sqrt, a))                                                                         \
    X(FLOOR, 1, REAL, CALL1(floor, a))                                                                       \
    X(RINT, 1, REAL, CALL1(rint, a))                                                                         \
    X(LT, 2, BOOL, TRUTH(a < b))                                                                             \
    X(LE, 2, BOOL, TRUTH(a <= b))                                                                            \
    X(EQ, 2, BOOL, TRUTH(a == b))                                                                            \
    X(NE, 2, BOOL, TRUTH(a != b))                                                                            \
    X(ISNAN, 1, BOOL, TRUTH(a != a))                                                                         \
    X(AND, 2, BOOL, TRUTH(BOTH(IS(a), IS(b))))                                                               \
    X(OR, 2, BOOL, TRUTH(EITHER(IS(a), IS(b))))                                                              \
    X(NOT, 1, BOOL, TRUTH(IS(a) == 0))                                                                       \
    X(SELECT, 3, REAL, PICK(IS(a), b, c))                                                                    \
    X(EXP, 1, REAL, EXPONENTIAL(a))                                                                          \
    X(LOG, 1, REAL, LOGARITHM(a))

/* SLEEF overflows before the result does in sinh and cosh past 709.78, and in log1p past 1e307. So far out,
 * an argument can be brought in exactly, and the result put right by a factor of e^16, or by 64 ln 2. */
#define ORR_HYPERBOLIC(f)                                                                                    \
    ({                                                                                                       \
        __auto_type near = CALL1(f, PICK(a > 709, a - 16, PICK(a < -709, a + 16, a)));                       \
        PICK(EITHER(a > 709, a < -709), near * 8886110.520507872, near);                                     \
    })
#define ORR_LOG1P                                                                                            \
    ({                                                                                                       \
        __auto_type near = CALL1(orr_log1p, PICK(a > 1e300, a * 0x1p-64, a));                                \
        PICK(a > 1e300, near + 44.3614195558365, near);                                                      \
    })

/* Those that call SLEEF. */
#define ORR_LIBRARY_OPS(X)                                                                                   \
    X(EXPM1, 1, REAL, CALL1(orr_expm1, a))                                                                   \
    X(LOG1P, 1, REAL, ORR_LOG1P)                                                                             \
    X(LOG2, 1, REAL, CALL1(orr_log2, a))                                                                     \
    X(LOG10, 1, REAL, CALL1(orr_log10, a))                                                                   \
    X(POW, 2, REAL, CALL2(orr_pow, a, b))                                                                    \
    X(CBRT, 1, REAL, CALL1(orr_cbrt, a))                                                                     \
    X(SIN, 1, REAL, CALL1(orr_sin, a))                                                                       \
    X(COS, 1, REAL, CALL1(orr_cos, a))                                                                       \
    X(TAN, 1, REAL, CALL1(orr_tan, a))                                                                       \
    X(ASIN, 1, REAL, CALL1(orr_asin, a))                                                                     \
    X(ACOS, 1, REAL, CALL1(orr_acos, a))                                                                     \
    X(ATAN, 1, REAL, CALL1(orr_atan, a))                                                                     \
    X(ATAN2, 2, REAL, CALL2(orr_atan2, a, b))                                                                \
    X(SINH, 1, REAL, ORR_HYPERBOLIC(orr_sinh))                                                               \
    X(COSH, 1, REAL, ORR_HYPERBOLIC(orr_cosh))                                                               \
    X(TANH, 1, REAL, CALL1(orr_tanh, a))                                                                     \
    X(ERF, 1, REAL, CALL1(orr_erf, a))

#define ORR_OPS(X) ORR_INLINE_OPS(X) ORR_LIBRARY_OPS(X)

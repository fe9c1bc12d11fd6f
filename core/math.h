/* Elementary functions that give the same bits on every CPU and at every vector width, unlike libm's. Each is
 * within one unit in the last place. sqrt, fabs, floor, rint and fmod are exact, so libm's serve. */
#pragma once

#include <math.h>
#include <sleef.h>

/* SLEEF's function for one value, and on x86-64 for 2, 4 and 8. In SLEEF 3 only the cinz_ functions are
 * deterministic. In SLEEF 4 all are, and those are gone, as by default are the ones for 2. */
#if SLEEF_VERSION_MAJOR < 4
#define ORR_SLEEF_1(name, accuracy) Sleef_cinz_##name##d1_##accuracy##purec
#define ORR_SLEEF_2(name, accuracy) Sleef_cinz_##name##d2_##accuracy##sse2
#define ORR_SLEEF_4(name, accuracy) Sleef_cinz_##name##d4_##accuracy##avx
#define ORR_SLEEF_8(name, accuracy) Sleef_cinz_##name##d8_##accuracy##avx512fnofma
#else
#define ORR_SLEEF_1(name, accuracy) Sleef_##name##_##accuracy
#define ORR_SLEEF_4(name, accuracy) Sleef_##name##d4_##accuracy##avx2
#define ORR_SLEEF_8(name, accuracy) Sleef_##name##d8_##accuracy##avx512f
#endif

/* The vector back ends define this anew for their widths. */
#define ORR_SLEEF ORR_SLEEF_1

#define orr_exp ORR_SLEEF(exp, u10)
#define orr_expm1 ORR_SLEEF(expm1, u10)
#define orr_log ORR_SLEEF(log, u10)
#define orr_log1p ORR_SLEEF(log1p, u10)
#define orr_log2 ORR_SLEEF(log2, u10)
#define orr_log10 ORR_SLEEF(log10, u10)
#define orr_pow ORR_SLEEF(pow, u10)
#define orr_cbrt ORR_SLEEF(cbrt, u10)
#define orr_sin ORR_SLEEF(sin, u10)
#define orr_cos ORR_SLEEF(cos, u10)
#define orr_tan ORR_SLEEF(tan, u10)
#define orr_asin ORR_SLEEF(asin, u10)
#define orr_acos ORR_SLEEF(acos, u10)
#define orr_atan ORR_SLEEF(atan, u10)
#define orr_atan2 ORR_SLEEF(atan2, u10)
#define orr_sinh ORR_SLEEF(sinh, u10)
#define orr_cosh ORR_SLEEF(cosh, u10)
#define orr_tanh ORR_SLEEF(tanh, u10)
#define orr_erf ORR_SLEEF(erf, u10)
#define orr_lgamma ORR_SLEEF(lgamma, u10)

/* Three times as fast as orr_log(), and within 3.5 units in the last place. */
#define orr_log_fast ORR_SLEEF(log, u35)

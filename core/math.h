/* Elementary functions that give the same bits on every CPU, unlike libm's. SLEEF's cinz_ functions
 * also agree at every vector width. Each is within one unit in the last place. sqrt, fabs, floor,
 * rint and fmod are exact, so libm's serve. */
#pragma once

#include <math.h>
#include <sleef.h>

#define orr_exp Sleef_cinz_expd1_u10purec
#define orr_expm1 Sleef_cinz_expm1d1_u10purec
#define orr_log Sleef_cinz_logd1_u10purec
#define orr_log1p Sleef_cinz_log1pd1_u10purec
#define orr_log2 Sleef_cinz_log2d1_u10purec
#define orr_log10 Sleef_cinz_log10d1_u10purec
#define orr_pow Sleef_cinz_powd1_u10purec
#define orr_cbrt Sleef_cinz_cbrtd1_u10purec
#define orr_sin Sleef_cinz_sind1_u10purec
#define orr_cos Sleef_cinz_cosd1_u10purec
#define orr_tan Sleef_cinz_tand1_u10purec
#define orr_asin Sleef_cinz_asind1_u10purec
#define orr_acos Sleef_cinz_acosd1_u10purec
#define orr_atan Sleef_cinz_atand1_u10purec
#define orr_atan2 Sleef_cinz_atan2d1_u10purec
#define orr_sinh Sleef_cinz_sinhd1_u10purec
#define orr_cosh Sleef_cinz_coshd1_u10purec
#define orr_tanh Sleef_cinz_tanhd1_u10purec
#define orr_erf Sleef_cinz_erfd1_u10purec
#define orr_lgamma Sleef_cinz_lgammad1_u10purec

/* Three times as fast as orr_log(), and within 3.5 units in the last place. */
#define orr_log_fast Sleef_cinz_logd1_u35purec

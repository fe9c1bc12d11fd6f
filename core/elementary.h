/* exp and log for a VECTOR, within one unit in the last place. Kernels have these in line, since a call to
 * SLEEF costs as much as fifty lags. The polynomials are Chebyshev interpolants, summed in pairs to shorten
 * the wait. This file is also pasted into kernels. */

/* ln 2, split so that a whole multiple of the first part is exact. */
#define LN2_HIGH 0x1.62e42feep-1
#define LN2_LOW 0x1.a39ef35793c76p-33
#define ONE_BITS 0x3ff0000000000000U
#define ROOT_HALF_BITS 0x3fe6a09e667f3bcdU
#define CUBIC(x, x2, c0, c1, c2, c3) (((c0) + (c1) * (x)) + ((c2) + (c3) * (x)) * (x2))

/* e^x = 2^k e^r. */
#define EXPONENTIAL(value)                                                                                   \
    ({                                                                                                       \
        VECTOR x = WITHIN(value, -746.0, 710.0);                                                             \
        VECTOR k = (x * 1.4426950408889634 + (0x1p52 + 2046)) - (0x1p52 + 2046);                             \
        VECTOR high = x - k * LN2_HIGH, low = k * LN2_LOW, r = high - low, r2 = r * r, r4 = r2 * r2;         \
        VECTOR tail = CUBIC(r, r2, 0.041666666666624136, 0.008333333333330063, 0.001388888891720967,         \
                            0.00019841269863050506) +                                                        \
                      r4 * CUBIC(r, r2, 2.4801521302241082e-05, 2.7557268464831627e-06,                      \
                                 2.7620085455018414e-07, 2.510038319586702e-08);                             \
        VECTOR near_one =                                                                                    \
            1 + (high + ((r2 * (0.5000000000000001 + 0.16666666666666669 * r) - low) + r4 * tail));          \
        SCALED(near_one, k);                                                                                 \
    })

/* With x = 2^k (1 + f) and s = f / (2 + f), ln(1 + f) = 2 atanh s = f - s (f - the series' tail). */
#define LOGARITHM(value)                                                                                     \
    ({                                                                                                       \
        VECTOR x = PICK(RARELY(value < 0x1p-1022), value * 0x1p54, value);                                   \
        VECTOR k = OF_BITS((BITS(x) + (ONE_BITS - ROOT_HALF_BITS)) >> 52 | BITS(SPLAT(0x1p52))) -            \
                   PICK(RARELY(value < 0x1p-1022), SPLAT(0x1p52 + 1023 + 54), SPLAT(0x1p52 + 1023));         \
        VECTOR f =                                                                                           \
            OF_BITS(((BITS(x) + (ONE_BITS - ROOT_HALF_BITS)) & 0x000fffffffffffff) + ROOT_HALF_BITS) - 1;    \
        VECTOR s = f / (2 + f), z = s * s, z2 = z * z, half_square = 0.5 * f * f;                            \
        VECTOR tail = z * (CUBIC(z, z2, 0.6666666666666666, 0.4000000000000088, 0.28571428570803253,         \
                                 0.22222222391794727) +                                                      \
                           z2 * z2 *                                                                         \
                               CUBIC(z, z2, 0.18181795631498243, 0.15386240172447838, 0.13268760562036724,   \
                                     0.1308675766695207));                                                   \
        VECTOR y = k * LN2_HIGH + (f + ((s * (half_square + tail) + k * LN2_LOW) - half_square));            \
        PICK(USUALLY(value > 0), PICK(IS_FINITE(value), y, value),                                           \
             PICK(value == 0, SPLAT(-__builtin_inf()), SPLAT(__builtin_nan(""))));                           \
    })

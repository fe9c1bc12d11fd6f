/* Standard normals, by the Box-Muller transform in vector arithmetic. A part of machine.c.
 *
 * Word n of the stream with a source's key makes two normals, half a block of turns apart. Nothing is
 * rejected, so a normal is a pure function of its key and turn, whatever the width. The polynomials are
 * Chebyshev interpolants, good to 1e-10, and the tails reach 8.5 sigma. */
#pragma once

#include <orrery/random.h>

enum { PAIRS = ORR_NOISE_TURNS / 2, GROUP = PAIRS };

/* Each line is done for a group of `size` vectors before the next, as one alone would wait on its latency. */
#define EACH _Pragma("GCC unroll 8") for (int g = 0; g < size; g++)

INLINE void quartic(int size, const vector x[GROUP], const double c[5], vector sum[GROUP]) {
    EACH sum[g] = SPLAT(c[4]);
    _Pragma("GCC unroll 4") for (int k = 3; k >= 0; k--) {
        EACH sum[g] *= x[g];
        EACH sum[g] += c[k];
    }
}

/* From 1 to 2, by the top 52 bits. */
INLINE vector uniform_of(words word) {
    return (vector)(word >> 12 | ONE_BITS);
}

/* orr_random_scramble(size, ). */
INLINE void scramble(int size, words word[GROUP], const words key[GROUP]) {
    EACH word[g] ^= word[g] >> 30;
    EACH word[g] = word[g] * UINT64_C(0xbf58476d1ce4e5b9) + key[g];
    EACH word[g] ^= word[g] >> 27;
    EACH word[g] *= UINT64_C(0x94d049bb133111eb);
    EACH word[g] ^= word[g] >> 31;
}

static const double log_series[] = {-4.000000000016716, -1.3333333049510743, -0.8000076932560757,
                                    -0.570701030761632, -0.47232701094939256};
static const double sine_series[] = {1.5707963267880989, -0.6459640961467292, 0.07969258272440714,
                                     -0.004681266248964948, 0.00015820628792786513};
static const double cosine_series[] = {0.9999999999524891, -1.2337005406331254, 0.2536692036544627,
                                       -0.02086006949632079, 0.0009036280586426939};

/* Writes a uniform on (0, 1) as 2^e m with m near 1, and gives e and s = (m - 1) / (m + 1). */
INLINE void reduce(int size, const words word[GROUP], vector e[GROUP], vector s[GROUP]) {
    const uint64_t fraction = (UINT64_C(1) << 52) - 1;
    EACH {
        words shifted = (words)(uniform_of(word[g]) - (1 - 0x1p-53)) + (ONE_BITS - ROOT_HALF_BITS);
        vector m = (vector)((shifted & fraction) + ROOT_HALF_BITS);
        s[g] = (m - 1) / (m + 1);
        e[g] = (vector)(shifted >> 52 | (words)SPLAT(0x1p52)) - (0x1p52 + 1023);
    }
}

/* Turns each stream's counter into two vectors of normals. The radius is sqrt(-2 ln u), with ln m = 2 atanh
 * s. The angle is within 45 degrees of an axis, which the word's two lowest bits choose; its multiplier has a
 * good lattice, so that radius and angle fill the plane evenly. */
INLINE void make_normals(int size, const words key[GROUP], words word[GROUP], vector first[GROUP],
                         vector second[GROUP]) {
    vector e[GROUP], s[GROUP], s2[GROUP], radius[GROUP], t[GROUP], t2[GROUP], sine[GROUP], cosine[GROUP];
    scramble(size, word, key);
    reduce(size, word, e, s);
    EACH t[g] = uniform_of(word[g] * UINT64_C(0xd1342543de82ef95)) - 1.5;
    EACH t2[g] = t[g] * t[g];
    EACH s2[g] = s[g] * s[g];
    quartic(size, s2, log_series, radius);
    EACH radius[g] = e[g] * (-2 * M_LN2) + s[g] * radius[g];
    EACH radius[g] = CALL1(sqrt, radius[g]);
    quartic(size, t2, sine_series, sine);
    EACH sine[g] *= t[g];
    quartic(size, t2, cosine_series, cosine);
    EACH {
        vector signed_radius = (vector)((words)radius[g] ^ word[g] << 63);
        mask swap = (word[g] & 2) != 0;
        first[g] = signed_radius * PICK(swap, sine[g], cosine[g]);
        second[g] = signed_radius * PICK(swap, cosine[g], sine[g]);
    }
}

static void draw(double *sources, uint32_t count, uint64_t block) {
    const int size = GROUP;
    for (vector *source = (vector *)sources; count--; source += ORR_SOURCE_ROWS) {
        words key[GROUP], word[GROUP];
        EACH key[g] = (words)source[0];
        EACH word[g] = key[g] + (block * PAIRS + g + 1) * ORR_RANDOM_STRIDE;
        make_normals(size, key, word, source + 1, source + 1 + PAIRS);
    }
}

/* Makes `size` vectors of pairs, counting on from one source to the next. Returns where they end. */
INLINE size_t draw_pairs(int size, double *sources, size_t done, words steps) {
    words key[GROUP], word[GROUP];
    vector first[GROUP], second[GROUP];
    double *to[GROUP];
    EACH {
        size_t pair = done + (size_t)g * WIDTH;
        double *source = sources + pair / PAIRS * ORR_SOURCE_ROWS;
        key[g] = BITS(SPLAT(0.0)) + PUN(double, uint64_t, *source);
        word[g] = key[g] + steps + pair % PAIRS * ORR_RANDOM_STRIDE;
        to[g] = source + 1 + pair % PAIRS;
    }
    make_normals(size, key, word, first, second);
    EACH {
        memcpy(to[g], &first[g], sizeof(vector));
        memcpy(to[g] + PAIRS, &second[g], sizeof(vector));
    }
    return done + (size_t)size * WIDTH;
}

static void draw_alone(double *sources, uint32_t count, uint64_t block) {
    words steps = (words){0} + block * PAIRS + 1;
    for (int i = 0; i < WIDTH; i++)
        steps[i] += i;
    steps *= ORR_RANDOM_STRIDE;
    for (size_t done = 0, left; (left = ((size_t)count * PAIRS - done) / WIDTH);)
        done = left >= GROUP       ? draw_pairs(GROUP, sources, done, steps)
               : left >= GROUP / 2 ? draw_pairs(GROUP / 2, sources, done, steps)
                                   : draw_pairs(1, sources, done, steps);
}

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

static void draw(const double *keys, double *noise, uint32_t count, uint64_t block) {
    const int size = GROUP;
    for (size_t source = 0; source < count; source++) {
        words key[GROUP], word[GROUP];
        vector *to = (vector *)noise + source * ORR_NOISE_TURNS;
        EACH key[g] = ((const words *)keys)[source];
        EACH word[g] = key[g] + (block * PAIRS + g + 1) * ORR_RANDOM_STRIDE;
        make_normals(size, key, word, to, to + PAIRS);
    }
}

/* The pairs from `first` to `end` of some sources, of which the next is `pair` of that with `key`. */
typedef struct {
    const double *key;
    double *noise;
    uint64_t first, end, pair;
} pair_list;

/* Makes the next `size` vectors of pairs. */
INLINE void draw_pairs(int size, pair_list *list) {
    words key[GROUP], word[GROUP], steps;
    vector first[GROUP], second[GROUP];
    double *to[GROUP];
    for (int i = 0; i < WIDTH; i++)
        steps[i] = (i + 1) * ORR_RANDOM_STRIDE;
    EACH {
        key[g] = BITS(SPLAT(0.0)) + PUN(double, uint64_t, *list->key);
        word[g] =
            key[g] + steps + list->pair % (UINT64_C(1) << 63) * ORR_RANDOM_STRIDE; /* turn -1 wraps to 0 */
        to[g] = list->noise + (2 * list->pair - list->pair % PAIRS) % ORR_NOISE_DEPTH(1);
        if ((list->pair += WIDTH) == list->end)
            *list = (pair_list){list->key + 1, list->noise + ORR_NOISE_DEPTH(1), list->first, list->end,
                                list->first};
    }
    make_normals(size, key, word, first, second);
    EACH {
        memcpy(to[g], &first[g], sizeof(vector));
        memcpy(to[g] + PAIRS, &second[g], sizeof(vector));
    }
}

static void draw_alone(const double *keys, double *noise, uint32_t count, uint64_t block, uint32_t blocks) {
    pair_list list = {keys, noise, block * PAIRS, (block + blocks) * PAIRS, block * PAIRS};
    size_t left = (size_t)count * blocks * PAIRS / WIDTH;
    for (; left >= GROUP; left -= GROUP)
        draw_pairs(GROUP, &list);
    if (left >= GROUP / 2)
        draw_pairs(GROUP / 2, &list);
    for (left %= GROUP / 2; left; left--)
        draw_pairs(1, &list);
}

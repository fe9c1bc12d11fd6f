/* Standard normals, by the Box-Muller transform in vector arithmetic. A part of machine.c.
 *
 * Word n of the stream with a source's key makes two normals, half a block of turns apart. Nothing is
 * rejected, so a normal is a pure function of its key and turn, whatever the width. The polynomials are
 * Chebyshev interpolants, good to 1e-10, and the tails reach 8.5 sigma. */
#pragma once

#include <orrery/random.h>

typedef uint64_t words __attribute__((vector_size(8 * WIDTH)));
typedef double loose_vector __attribute__((vector_size(8 * WIDTH), aligned(8)));

enum { PAIRS = ORR_NOISE_TURNS / 2 };
#define ONE_BITS UINT64_C(0x3ff0000000000000)

INLINE vector quartic(vector x, double c0, double c1, double c2, double c3, double c4) {
    return (((c4 * x + c3) * x + c2) * x + c1) * x + c0;
}

/* From 1 to 2, by the top 52 bits. */
INLINE vector uniform_of(words word) {
    return (vector)(word >> 12 | ONE_BITS);
}

/* orr_stream_bits(), for the draws numbered `n` from 0. */
INLINE words stream_bits(words key, words n) {
    words word = key + (n + 1) * ORR_RANDOM_STRIDE;
    word = (word ^ (word >> 30)) * UINT64_C(0xbf58476d1ce4e5b9) + key;
    word = (word ^ (word >> 27)) * UINT64_C(0x94d049bb133111eb);
    return word ^ (word >> 31);
}

/* -2 ln u, for u uniform on (0, 1). With u = 2^e m and m near 1, ln m = 2 atanh((m - 1) / (m + 1)). */
INLINE vector squared_radius(words word) {
    const uint64_t root_half = UINT64_C(0x3fe6a09e667f3bcd), fraction = (UINT64_C(1) << 52) - 1;
    words shifted = (words)(uniform_of(word) - (1 - 0x1p-53)) + (ONE_BITS - root_half);
    vector e = (vector)(shifted >> 52 | (words)SPLAT(0x1p52)) - (0x1p52 + 1023);
    vector m = (vector)((shifted & fraction) + root_half), s = (m - 1) / (m + 1);
    return e * (-2 * M_LN2) + s * quartic(s * s, -4.000000000016716, -1.3333333049510743, -0.8000076932560757,
                                          -0.570701030761632, -0.47232701094939256);
}

/* The angle is within 45 degrees of an axis, which the word's two lowest bits choose. Its multiplier has a
 * good lattice (Steele and Vigna, 2022), so that radius and angle fill the plane evenly. */
INLINE void turn_radius(words word, vector radius, vector *first, vector *second) {
    vector t = uniform_of(word * UINT64_C(0xd1342543de82ef95)) - 1.5, z = t * t;
    vector sine = t * quartic(z, 1.5707963267880989, -0.6459640961467292, 0.07969258272440714,
                              -0.004681266248964948, 0.00015820628792786513);
    vector cosine = quartic(z, 0.9999999999524891, -1.2337005406331254, 0.2536692036544627,
                            -0.02086006949632079, 0.0009036280586426939);
    vector signed_radius = (vector)((words)radius ^ word << 63);
    mask swap = (word & 2) != 0;
    *first = signed_radius * PICK(swap, sine, cosine);
    *second = signed_radius * PICK(swap, cosine, sine);
}

/* Makes `count` vectors at `normals`, and their partners `apart` vectors on. Vector g has draws n + g * step.
 */
INLINE void make_normals(words key, words n, uint64_t step, int count, loose_vector *normals, int apart) {
    words word[PAIRS];
    vector radius[PAIRS];
    for (int g = 0; g < count; g++)
        word[g] = stream_bits(key, n + g * step);
    for (int g = 0; g < count; g++)
        radius[g] = squared_radius(word[g]);
    for (int g = 0; g < count; g++) {
        vector first, second;
        turn_radius(word[g], CALL1(sqrt, radius[g]), &first, &second);
        normals[g] = first;
        normals[g + apart] = second;
    }
}

static void draw(double *sources, uint32_t count, uint64_t block) {
    for (vector *source = (vector *)sources; count--; source += ORR_SOURCE_ROWS)
        make_normals((words)source[0], (words){0} + block * PAIRS, 1, PAIRS, source + 1, PAIRS);
}

static void draw_alone(double *sources, uint32_t count, uint64_t block) {
    words n;
    for (int i = 0; i < WIDTH; i++)
        n[i] = block * PAIRS + i;
    for (; count--; sources += ORR_SOURCE_ROWS) {
        uint64_t key;
        memcpy(&key, sources, sizeof key);
        make_normals((words){0} + key, n, WIDTH, PAIRS / WIDTH, (loose_vector *)(sources + 1), PAIRS / WIDTH);
    }
}

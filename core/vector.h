/* What the rows of the op tables need, for vectors of WIDTH doubles. A bool is a mask of all ones or all
 * zeroes. This file is also pasted into kernels, once for each width, so it has macros and no functions. */

#define PUN(from, to, x)                                                                                     \
    ((union {                                                                                                \
        from in;                                                                                             \
        to out;                                                                                              \
    }){x})                                                                                                   \
        .out

#if WIDTH == 1

#define VECTOR double
#define MASK int
#define ANY(test) (test)
#define LOWER(x, y) PICK((x) < (y), x, y)
#define HIGHER(x, y) PICK((x) > (y), x, y)
#define AT(v, i) (v)
#define SPLAT(x) (x)
#define BITS(x) PUN(double, uint64_t, x)
#define OF_BITS(x) PUN(uint64_t, double, x)
#define TRUTH(test) OF_BITS(-(uint64_t)(test))
#define IS(x) (BITS(x) != 0)
#define IS_FINITE(x) USUALLY(BITS(x) << 1 < BITS(__builtin_inf()) << 1)
#define BOTH(p, q) ((p) && (q))
#define EITHER(p, q) ((p) || (q))
#define PICK(test, x, y) ((test) ? (x) : (y))
#define USUALLY(test) __builtin_expect(test, 1)
#define RARELY(test) __builtin_expect(test, 0)
#define WITHIN(x, lo, hi) PICK(RARELY((x) < (lo)), lo, PICK(RARELY((x) > (hi)), hi, x))

#else

typedef double vector __attribute__((vector_size(8 * WIDTH)));
typedef __typeof__((vector){0} < (vector){0}) mask;
typedef uint64_t words __attribute__((vector_size(8 * WIDTH)));
#define VECTOR vector
#define MASK mask
#define AT(v, i) (v)[i]
#define SPLAT(x) ((x) - (vector){0})
#define BITS(x) ((words)(x))
#define OF_BITS(x) ((vector)(x))
#define TRUTH(test) ((vector)(test))
#define IS_FINITE(x) (CALL1(fabs, x) < __builtin_inf())
#define IS(x) ((mask)(x))
#define BOTH(p, q) ((p) & (q))
#define EITHER(p, q) ((p) | (q))
#define USUALLY(test) (test)
#define RARELY(test) (test)
#define WITHIN(x, lo, hi) HIGHER(SPLAT(lo), LOWER(SPLAT(hi), x))
/* With the test in a variable, GCC sees a blend. */
#define PICK(test, x, y)                                                                                     \
    ({                                                                                                       \
        mask holds = (test);                                                                                 \
        (vector)((holds & (mask)(x)) | (~holds & (mask)(y)));                                                \
    })

/* GCC does not see that x86 has an instruction for each of these. LOWER and HIGHER give y if either is NaN.
 */
#undef ANY
#undef LOWER
#undef HIGHER
#if defined(__x86_64__) && WIDTH == 2
#define ANY(test) __builtin_ia32_movmskpd((vector)(test))
#define LOWER(x, y) __builtin_ia32_minpd(x, y)
#define HIGHER(x, y) __builtin_ia32_maxpd(x, y)
#elif defined(__x86_64__) && WIDTH == 4
#define ANY(test) __builtin_ia32_movmskpd256((vector)(test))
#define LOWER(x, y) __builtin_ia32_minpd256(x, y)
#define HIGHER(x, y) __builtin_ia32_maxpd256(x, y)
#elif defined(__x86_64__) && WIDTH == 8
typedef long long integers __attribute__((vector_size(64)));
#define ANY(test) __builtin_ia32_cvtq2mask512((integers)(test))
#ifdef __clang__
#define LOWER(x, y) __builtin_ia32_minpd512(x, y, 4)
#define HIGHER(x, y) __builtin_ia32_maxpd512(x, y, 4)
#else
#define LOWER(x, y) __builtin_ia32_minpd512_mask(x, y, (vector){0}, -1, 4)
#define HIGHER(x, y) __builtin_ia32_maxpd512_mask(x, y, (vector){0}, -1, 4)
#endif
#else
#define ANY(test)                                                                                            \
    ({                                                                                                       \
        mask each = (test);                                                                                  \
        each[0] || each[1];                                                                                  \
    })
#define LOWER(x, y) PICK((x) < (y), x, y)
#define HIGHER(x, y) PICK((x) > (y), x, y)
#endif

#endif

#define UNLESS(p, q) BOTH(p, (q) == 0)

/* x 2^k, rounded once, for an x near 1 and a whole k. Without an instruction for it, the power is applied in
 * halves, so that it overflows and underflows as it should. */
#undef SCALED
#if defined(__x86_64__) && WIDTH == 8
#define SCALED(x, k) __builtin_ia32_scalefpd512_mask(x, k, (vector){0}, -1, 4)
#else
#define SCALED(x, k)                                                                                         \
    ((x)*OF_BITS(BITS((k) + (0x1p52 + 2046)) >> 1 << 52) * OF_BITS(BITS((k) + (0x1p52 + 2047)) >> 1 << 52))
#endif

/* The vector of `value` for each `column`. The compiler makes it one instruction where the CPU has one. */
#define COLUMNWISE(value)                                                                                    \
    ({                                                                                                       \
        VECTOR columns;                                                                                      \
        _Pragma("GCC unroll 8") for (int column = 0; column < WIDTH; column++) AT(columns, column) = value;  \
        columns;                                                                                             \
    })
#define CALL1(f, a) COLUMNWISE(__builtin_##f(AT(a, column)))

#define NORMAL(noise, source, turn) (noise)[(source)*ORR_NOISE_DEPTH(WIDTH) + (turn) % ORR_NOISE_DEPTH(WIDTH)]
#define RING_GATHER(ring, turn, age)                                                                         \
    COLUMNWISE((ring)->rows[orr_ring_slot(ring, turn, AT(age, column)) * WIDTH + column])
#define RING_ROW(ring, turn, age) ((VECTOR *)(ring)->rows)[orr_ring_slot(ring, turn, age)]
#define RING_TAP(ring, turn, age)                                                                            \
    (WIDTH == 1 || __builtin_expect((ring)->ages == 1, 1) ? RING_ROW(ring, turn, AT(age, 0))                 \
     : (ring)->ages == 2 ? PICK((age) == AT(age, 0), RING_ROW(ring, turn, AT(age, 0)),                       \
                                RING_ROW(ring, turn, AT(age, WIDTH - 1)))                                    \
                         : RING_GATHER(ring, turn, age))
#define RING_PUSH(ring, turn, value) (((VECTOR *)(ring)->rows)[(turn) & (ring)->mask] = (value))

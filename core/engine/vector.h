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

#else

typedef double vector __attribute__((vector_size(8 * WIDTH)));
typedef __typeof__((vector){0} < (vector){0}) mask;
typedef uint64_t words __attribute__((vector_size(8 * WIDTH)));
#define VECTOR vector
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
/* With the test in a variable, GCC sees a blend. */
#define PICK(test, x, y)                                                                                     \
    ({                                                                                                       \
        mask holds = (test);                                                                                 \
        (vector)((holds & (mask)(x)) | (~holds & (mask)(y)));                                                \
    })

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
#define RING_TAP(ring, turn, age)                                                                            \
    (WIDTH == 1 || __builtin_expect((ring)->alike, 1)                                                        \
         ? ((VECTOR *)(ring)->rows)[orr_ring_slot(ring, turn, AT(age, 0))]                                   \
         : RING_GATHER(ring, turn, age))
#define RING_PUSH(ring, turn, value) (((VECTOR *)(ring)->rows)[(turn) & (ring)->mask] = (value))

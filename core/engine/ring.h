/* The storage of a delay line. This file is also pasted into kernels. */
#ifndef ORR_RING_H
#define ORR_RING_H

#include <stdint.h>

/* What a strip pushed on turn n is row `n & mask` of `rows`. */
typedef struct {
    double *rows;
    uint64_t mask;
    int alike; /* each steady tap reads one age in every column */
} orr_ring;

/* The row of an age. Adding 2^52 leaves a whole number in the low bits, and is defined for any double. */
static inline uint64_t orr_ring_slot(const orr_ring *ring, uint64_t turn, double age) {
    union {
        double real;
        uint64_t bits;
    } whole = {age + 0x1p52};
    return (turn - whole.bits) & ring->mask;
}

#endif

/* The IR's exp and log for one double, with the bits that they have in a vector. */
#include "core/elementary.h"
#include "core/exp_log.h"

#include <stdint.h>

#define WIDTH 1
#include "core/vector.h"

double orr_op_exp(double a) {
    return EXPONENTIAL(a);
}

double orr_op_log(double a) {
    return LOGARITHM(a);
}

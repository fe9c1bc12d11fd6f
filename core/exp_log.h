/* The exponential and the logarithm, with the bits that the vector code gives. */
#pragma once

#include "core/math.h"

double orr_op_exp(double a);
double orr_op_log(double a);

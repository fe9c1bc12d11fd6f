/* The printer of a build without C++. It gives the same text as {fmt}, many times more slowly. */
#include "number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Numbers with an exponent in this range are written without one. */
enum { LEAST_PLAIN_EXPONENT = -4, MOST_PLAIN_EXPONENT = 15 };

/* Writes "d.ddde+XX" with the fewest digits that read back as `size`, but for trailing zeroes. */
static void write_scientific(char *text, double size) {
    for (int digits = size < DBL_MIN ? 1 : DBL_DIG;; digits++) {
        snprintf(text, CLI_NUMBER_BYTES, "%#.*e", MIN(digits, DBL_DECIMAL_DIG) - 1, size);
        double nearest = strtod(text, NULL);
        if (nearest == size)
            return;
        /* The gap above a power of two is twice that below, so the next decimal up may still read back. */
        if (nearest < size && frexp(size, &(int){0}) == 0.5 && text[digits] != '9') {
            text[digits == 1 ? 0 : digits]++;
            if (strtod(text, NULL) == size)
                return;
        }
    }
}

char *cli_number_write(char *to, double value) {
    if (signbit(value))
        *to++ = '-';
    if (!isfinite(value))
        return mempcpy(to, isnan(value) ? "nan" : "inf", 3);
    char text[CLI_NUMBER_BYTES];
    write_scientific(text, fabs(value));
    const char *suffix = strchr(text, 'e'), *digits = text + 1;
    text[1] = text[0];
    int count = (int)(suffix - digits), exponent = (int)strtol(suffix + 1, NULL, 10);
    while (count > 1 && digits[count - 1] == '0')
        count--;
    bool plain = exponent >= LEAST_PLAIN_EXPONENT && exponent <= MOST_PLAIN_EXPONENT;
    int point = plain ? exponent + 1 : 1; /* how many digits come before the decimal point */
    for (int i = MIN(point - 1, 0); i < MAX(count, point); i++) {
        if (i == point)
            *to++ = '.';
        *to++ = (char)(i >= 0 && i < count ? digits[i] : '0');
    }
    return plain ? to : mempcpy(to, suffix, strlen(suffix));
}

/* The printer of a build without C++ gives the text that {fmt} does. */
#include "cli/common/number.h"
#include "tests/suite.h"

#include <math.h>
#include <string.h>

/* number_libc.c is compiled for this test under this name. */
char *libc_number_write(char *to, double value);

static void assert_same_text(double value) {
    char fast[CLI_NUMBER_BYTES + 1], plain[CLI_NUMBER_BYTES + 1];
    *cli_number_write(fast, value) = '\0';
    *libc_number_write(plain, value) = '\0';
    if (strcmp(fast, plain) != 0)
        ck_abort_msg("%a is %s with {fmt}, and %s without", value, fast, plain);
}

static void assert_same_around(double value) {
    assert_same_text(value);
    assert_same_text(-value);
    assert_same_text(nextafter(value, 0));
    assert_same_text(nextafter(value, INFINITY));
}

START_TEST(powers_and_their_neighbours_agree) {
    for (int exponent = -1075; exponent <= 1024; exponent++)
        assert_same_around(ldexp(1, exponent));
    for (int exponent = -323; exponent <= 308; exponent++)
        assert_same_around(pow(10, exponent));
}
END_TEST

START_TEST(random_numbers_agree) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        assert_same_text(ldexp(g_rand_double(random), g_rand_int_range(random, -1074, 1024)));
        assert_same_text(g_rand_int(random) * pow(10, g_rand_int_range(random, -15, 10)));
    }
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("numbers", powers_and_their_neighbours_agree, random_numbers_agree);
}

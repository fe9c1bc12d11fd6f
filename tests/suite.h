#pragma once

#include <check.h>

/* Each test program defines this once. */
Suite *test_suite(void);

/* A suite with the given tests. */
#define SUITE_OF(name, ...) suite_of(name, (const TTest *const[]){__VA_ARGS__, NULL})
Suite *suite_of(const char *name, const TTest *const *tests);

/* Fails with the message of a GError that is set. */
#define assert_no_error(error) ck_assert_msg(!(error), "%s", (error) ? (error)->message : "")

/* Fails unless the GError is set and its message contains `part`. */
#define assert_error_says(error, part)                                                                       \
    ck_assert_msg((error) && strstr((error)->message, part), "wanted an error with '%s', got '%s'", part,    \
                  (error) ? (error)->message : "no error")

#include "tests/suite.h"

#include <orrery/spec.h>

START_TEST(a_large_map_keeps_order_through_replacing_and_taking) {
    g_autoptr(orr_spec) map = orr_spec_new();
    for (int i = 0; i < 40; i++) {
        g_autofree char *key = g_strdup_printf("k%d", i);
        orr_spec_set_number(map, key, i);
    }
    orr_spec_set(map, "k7", "seven");
    orr_spec_free(orr_spec_take(map, "k3"));
    ck_assert_uint_eq(orr_spec_length(map), 39);
    ck_assert_ptr_null(orr_spec_get(map, "k3"));
    ck_assert_str_eq(orr_spec_text(orr_spec_item(map, 6)), "seven");
    ck_assert_str_eq(orr_spec_key(orr_spec_next(orr_spec_get(map, "k7"))), "k8");
}
END_TEST

START_TEST(equality_ignores_the_order_of_keys_but_not_of_items) {
    g_autoptr(orr_spec) a = orr_spec_new();
    orr_spec_add(orr_spec_list(a, "list"), NULL, "x", "1", "y", "2", NULL);
    g_autoptr(orr_spec) b = orr_spec_new();
    orr_spec_add(orr_spec_list(b, "list"), NULL, "y", "2", "x", "1", NULL);
    ck_assert(orr_spec_equal(a, b));
    orr_spec_set(orr_spec_list(a, "list"), NULL, "z");
    g_autoptr(orr_spec) copy = orr_spec_copy(a);
    ck_assert(orr_spec_equal(a, copy));
    orr_spec *list = orr_spec_list(copy, "list");
    orr_spec_put(list, NULL, orr_spec_take_item(list, 0));
    ck_assert(!orr_spec_equal(a, copy));
}
END_TEST

START_TEST(numbers_read_back_exactly) {
    g_autoptr(orr_spec) map = orr_spec_new();
    ck_assert_str_eq(orr_spec_text(orr_spec_set_number(map, "x", 0.1)), "0.1");
    ck_assert(g_ascii_strtod(orr_spec_text(orr_spec_set_number(map, "x", 0.1 + 0.2)), NULL) == 0.1 + 0.2);
}
END_TEST

START_TEST(an_error_lists_each_problem_once) {
    g_autoptr(GError) error = NULL;
    orr_place place = {g_intern_static_string("a.yaml"), 3, 5};
    for (int i = 0; i < 2; i++)
        orr_error_add(&error, ORR_ERROR_SCENARIO, place, "first");
    orr_error_add(&error, ORR_ERROR_SCENARIO, ORR_NOWHERE, "second");
    g_autoptr(GError) copy = g_error_copy(error);
    size_t count = 0;
    ck_assert_str_eq(orr_error_problems(copy, &count)[1].text, "second");
    ck_assert_uint_eq(count, 2);
    ck_assert_str_eq(copy->message, "a.yaml:3:5: first\nsecond");
}
END_TEST

START_TEST(only_a_close_word_is_suggested) {
    orr_nearest close = {"capacty"}, far = {"banana"};
    const char *words[] = {"capital", "capacity", "schedule"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        orr_nearest_offer(&close, words[i]);
        orr_nearest_offer(&far, words[i]);
    }
    ck_assert_str_eq(close.best, "capacity");
    ck_assert_ptr_null(far.best);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("spec", a_large_map_keeps_order_through_replacing_and_taking,
                    equality_ignores_the_order_of_keys_but_not_of_items, numbers_read_back_exactly,
                    an_error_lists_each_problem_once, only_a_close_word_is_suggested);
}

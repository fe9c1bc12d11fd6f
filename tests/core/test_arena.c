#include "core/arena.h"
#include "tests/suite.h"

#include <string.h>

START_TEST(pieces_are_zeroed_aligned_and_apart) {
    const size_t sizes[] = {0, 1, 7, 4000, 100, 5 << 20, 0, 3, 1 << 20, 1 << 20, 9};
    unsigned char *pieces[G_N_ELEMENTS(sizes)];
    orr_arena arena = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        pieces[i] = orr_arena_take(&arena, sizes[i]);
        ck_assert_uint_eq((uintptr_t)pieces[i] % sizeof(double), 0);
        ck_assert(!sizes[i] || (!pieces[i][0] && !pieces[i][sizes[i] - 1]));
        memset(pieces[i], (int)i + 1, sizes[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        ck_assert(!sizes[i] || (pieces[i][0] == i + 1 && pieces[i][sizes[i] - 1] == i + 1));
    orr_arena_clear(&arena);
}
END_TEST

START_TEST(a_stretch_holds_what_was_taken_last_in_one_block) {
    orr_arena arena = {0};
    orr_arena_take(&arena, 8);
    orr_arena before = arena;
    ORR_ARRAY(double) numbers = {0};
    *orr_array_push(&numbers) = 2.5;
    orr_arena_adopt(&arena, &numbers);
    ck_assert_double_eq(numbers.at[0], 2.5);
    ck_assert_ptr_eq(orr_arena_since(&arena, &before).start, numbers.at);
    ck_assert_uint_eq(orr_arena_since(&arena, &before).size, sizeof(double));
    const void *large = orr_arena_take(&arena, 1 << 16);
    ck_assert_ptr_eq(orr_arena_since(&arena, &before).start, large);
    ck_assert_uint_eq(orr_arena_since(&arena, &before).size, 1 << 16);
    orr_arena_clear(&arena);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("arena", pieces_are_zeroed_aligned_and_apart,
                    a_stretch_holds_what_was_taken_last_in_one_block);
}

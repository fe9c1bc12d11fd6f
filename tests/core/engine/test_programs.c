/* Compiled programs of the IR have the interpreter's bits, however their like parts are wired. */
#include "core/engine/programs.h"
#include "tests/suite.h"

enum { ROW = 8, MOST_PARTS = 600 };

/* Layers of like parts. In each layer, a part reads itself and the one that `wiring` names. */
static orr_program *layers(const uint32_t *wiring, uint32_t parts, int depth) {
    g_autoptr(orr_ir) ir = orr_ir_new();
    orr_ref before[MOST_PARTS], after[MOST_PARTS];
    for (uint32_t i = 0; i < parts; i++)
        before[i] = orr_ir_load(ir, ORR_SPACE_CELL, i);
    for (int layer = 0; layer < depth; layer++) {
        for (uint32_t i = 0; i < parts; i++) {
            orr_ref own = orr_ir_load(ir, ORR_SPACE_LOCAL, i);
            after[i] = orr_ir_sub(ir, before[wiring[i]], layer ? orr_ir_div(ir, before[i], own) : own);
        }
        memcpy(before, after, parts * sizeof *after);
    }
    return orr_program_new(ir, before, parts);
}

/* Takes the programs. */
static void check_bits(orr_programs programs) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double cells[MOST_PARTS], locals[MOST_PARTS], wanted[MOST_PARTS], found[MOST_PARTS];
    for (int i = 0; i < MOST_PARTS; i++) {
        cells[i] = g_rand_double(random);
        locals[i] = g_rand_double_range(random, 1, 2);
    }
    orr_inputs inputs = {{[ORR_SPACE_CELL] = cells, [ORR_SPACE_LOCAL] = locals}};
    orr_program_set *set = orr_program_set_new(programs);
    bool final;
    const orr_compiled *compiled =
        orr_program_set_review(set, 0, &(orr_engine_options){ORR_BACKEND_COMPILED}, &final);
    ck_assert_ptr_nonnull(compiled);
    for (uint32_t i = 0; i < programs.length; i++) {
        orr_program_run(programs.at[i], &inputs, wanted);
        compiled[i].scalar(&compiled[i].callee, inputs.space, found);
        for (uint32_t k = 0; k < programs.at[i]->outputs; k++)
            ck_assert_msg(found[k] == wanted[k], "output %u of program %u is %g, not %g", k, i, found[k],
                          wanted[k]);
        orr_program_free((orr_program *)programs.at[i]);
    }
    orr_program_set_free(set);
}

/* The C compiler vectorises the shallow programs, and Orrery the deep ones. */
START_TEST(one_part_of_a_vector_may_read_any_other) {
    orr_programs programs = {0};
    for (uint32_t stray = 0; stray < ROW * ROW; stray++) {
        uint32_t wiring[ROW] = {0, 1, 2, 3, 4, 5, 6, 7};
        wiring[stray / ROW] = stray % ROW;
        *orr_array_push(&programs) = layers(wiring, ROW, _i ? 12 : 1);
    }
    check_bits(programs);
}

START_TEST(long_programs_may_be_wired_at_random) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    orr_programs programs = {0};
    for (uint32_t parts = ROW + 1; parts <= MOST_PARTS; parts = 2 * parts - 1) {
        uint32_t wiring[MOST_PARTS];
        for (uint32_t i = 0; i < parts; i++)
            wiring[i] = g_rand_int_range(random, 0, ROW) ? i : (i + g_rand_int_range(random, 0, ROW)) % parts;
        *orr_array_push(&programs) = layers(wiring, parts, 5);
    }
    check_bits(programs);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("programs");
    TCase *tests = tcase_create("programs");
    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, one_part_of_a_vector_may_read_any_other, 0, 2);
    tcase_add_test(tests, long_programs_may_be_wired_at_random);
    suite_add_tcase(suite, tests);
    return suite;
}

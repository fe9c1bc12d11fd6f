#include "core/memory.h"
#include "tests/suite.h"

#define GROUPS SOURCE_ROOT "/tests/core/cgroups"

START_TEST(the_tightest_limit_above_a_process_holds) {
    /* The job's other tasks hold 300 of its 1,000; its step has no limit, and its task one of 900. */
    ck_assert_double_eq(orr_cgroup_room("0::/job/step/task\n", GROUPS, 100), 700);
    ck_assert_double_eq(orr_cgroup_room("0::/job/step/task\n", GROUPS, 400), 500);
    ck_assert_double_infinite(orr_cgroup_room("0::/elsewhere\n", GROUPS, 100));
}

START_TEST(the_first_version_has_a_tree_for_memory) {
    ck_assert_double_eq(orr_cgroup_room("5:cpu,cpuacct:/job\n4:memory:/slurm/job\n0::/\n", GROUPS, 100),
                        1500);
}

START_TEST(a_container_sees_its_group_as_the_root) {
    ck_assert_double_eq(orr_cgroup_room("0::/docker/abc\n", GROUPS "/job", 100), 700);
    ck_assert_double_eq(orr_cgroup_room("0::/\n", GROUPS "/job", 100), 700);
}

Suite *test_suite(void) {
    return SUITE_OF("memory", the_tightest_limit_above_a_process_holds,
                    the_first_version_has_a_tree_for_memory, a_container_sees_its_group_as_the_root);
}

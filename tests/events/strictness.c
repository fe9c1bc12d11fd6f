/* What the process macros must refuse to compile. */
#include "tests/suite.h"
#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* Gives what GCC says of a process body, or NULL if it compiles. */
static char *complaint(const char *body, const char *level) {
    g_autofree char *source =
        g_strdup_printf("#include <orrery/process.h>\nORR_PROCESS(p, orr_nothing) {%s} ORR_END\n"
                        "const void *use = &p;",
                        body);
    const char *command =
        "printf %s \"$1\" | gcc $3 -c -o /dev/null -I\"$2\" $(pkg-config --cflags glib-2.0 gsl) -xc -";
    const char *arguments[] = {"sh", "-c", command, "sh", source, (SOURCE_ROOT "/include"), level, NULL};
    g_autofree char *said = NULL;
    int status = 0;
    ck_assert(g_spawn_sync(NULL, (char **)arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, &said,
                           &status, NULL));
    return status ? g_steal_pointer(&said) : NULL;
}

START_TEST(a_local_cannot_live_across_a_wait) {
    static const char *const cases[][2] = {
        {"{double t = orr_env_time(env); orr_env_log(env, 0, 0, t, 0);} ORR_WAIT(1);", NULL},
        {"double t = orr_env_time(env); ORR_WAIT(1); ORR_WAIT(t);", "jump-misses-init"},
        {"double t; t = orr_env_time(env); ORR_WAIT(1); ORR_WAIT(t);", "uninitialized"},
        {"int i; for (i = 0; i < 3; i++) ORR_WAIT(1);", "uninitialized"},
        {"double t; t = orr_env_time(env); ORR_WAIT(t); t = 2; ORR_WAIT(t);", NULL},
        {"for (int i = 0; i < 3; i++) ORR_WAIT(1);", "jump-misses-init"},
        {"switch (self->unused) { case 0: ORR_WAIT(1); }", "overflow"},
        {"ORR_WITH_ENV(env) ORR_WAIT(1);", "jump-misses-init"}};
    for (size_t n = 0; n < 2 * G_N_ELEMENTS(cases); n++) {
        size_t i = n / 2;
        g_autofree char *said = complaint(cases[i][0], n % 2 ? "-O2" : "-O0");
        ck_assert_msg(cases[i][1] ? said && strstr(said, cases[i][1]) : !said, "%s: %s", cases[i][0],
                      said ? said : "compiled");
    }
}

START_TEST(a_frame_of_another_type_does_not_compile) {
    static const char *const good[] = {
        "ORR_START(env, p, self);", "ORR_START(env, p, NULL);",
        "orr_process_start_at(env, ORR_TYPED(p, &(const orr_nothing){0}), 1, 0);"};
    for (size_t i = 0; i < G_N_ELEMENTS(good); i++) {
        g_autofree char *said = complaint(good[i], "-O0");
        ck_assert_msg(!said, "%s: %s", good[i], said);
    }
    g_autofree char *said = complaint("ORR_START(env, p, &(double){1});", "-O0");
    ck_assert(said && strstr(said, "_Generic"));
}

Suite *test_suite(void) {
    return SUITE_OF("strictness", a_local_cannot_live_across_a_wait,
                    a_frame_of_another_type_does_not_compile);
}

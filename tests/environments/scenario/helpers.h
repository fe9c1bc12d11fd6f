#pragma once

#include "tests/suite.h"
#include <orrery/scenario.h>

/* The plain description of a scenario that must have no problems. */
orr_spec *expanded(const char *text);
/* The message of the problems of a scenario that must have some. */
char *problems_of(const char *text);
/* A node by a path such as "operators/pump/K", where a list's item goes by its id or its position. */
const orr_spec *node_at(const orr_spec *spec, const char *path);

#define assert_text_at(spec, path, text) ck_assert_pstr_eq(orr_spec_text(node_at(spec, path)), text)

typedef struct {
    const char *text, *message;
} refusal;

void assert_refused(const refusal *wrong);

/* A checked fixture: the test runs in a new, empty folder. */
void enter_scratch_folder(void);
void leave_scratch_folder(void);
void write_file(const char *name, const char *text);

/* A suite of one case, with that fixture; tests are added to `*tests`. */
Suite *scratch_suite(const char *name, TCase **tests);
#define add_each(tests, test, array) tcase_add_loop_test(tests, test, 0, G_N_ELEMENTS(array))

#include "helpers.h"

#include <ftw.h>
#include <glib/gstdio.h>
#include <stdlib.h>

static char *scratch;

static orr_spec *try_expanding(const char *text, GError **error) {
    g_autoptr(orr_spec) raw = orr_scenario_parse(text, "test.yaml", error);
    return raw ? orr_scenario_expand(raw, error) : NULL;
}

orr_spec *expanded(const char *text) {
    g_autoptr(GError) error = NULL;
    orr_spec *plain = try_expanding(text, &error);
    assert_no_error(error);
    return plain;
}

char *problems_of(const char *text) {
    g_autoptr(GError) error = NULL;
    orr_spec_free(try_expanding(text, &error));
    ck_assert_msg(error, "this was accepted: %.200s", text);
    return g_strdup(error->message);
}

void assert_refused(const refusal *wrong) {
    g_autofree char *message = problems_of(wrong->text);
    ck_assert_msg(strstr(message, wrong->message), "wanted '%s', got '%.500s'", wrong->message, message);
}

static const orr_spec *child_called(const orr_spec *parent, const char *name) {
    if (orr_spec_kind_of(parent) != ORR_SPEC_LIST)
        return orr_spec_get(parent, name);
    ORR_SPEC_EACH(item, parent)
        if (g_strcmp0(orr_spec_text(orr_spec_get(item, "id")), name) == 0)
            return item;
    return g_ascii_isdigit(*name) ? orr_spec_item(parent, strtoul(name, NULL, 10)) : NULL;
}

const orr_spec *node_at(const orr_spec *spec, const char *path) {
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    for (char **name = names; *name; name++)
        spec = child_called(spec, *name);
    return spec;
}

void enter_scratch_folder(void) {
    scratch = g_dir_make_tmp("orrery-XXXXXX", NULL);
    ck_assert(scratch && g_chdir(scratch) == 0);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int kind,
                        G_GNUC_UNUSED struct FTW *walk) {
    return g_remove(path);
}

void leave_scratch_folder(void) {
    ck_assert(g_chdir("/") == 0 && nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
    g_clear_pointer(&scratch, g_free);
}

void write_file(const char *name, const char *text) {
    g_autofree char *folder = g_path_get_dirname(name);
    g_mkdir_with_parents(folder, 0700);
    ck_assert(g_file_set_contents_full(name, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

Suite *scratch_suite(const char *name, TCase **tests) {
    Suite *suite = suite_create(name);
    *tests = tcase_create(name);
    tcase_add_checked_fixture(*tests, enter_scratch_folder, leave_scratch_folder);
    tcase_set_timeout(*tests, 120);
    suite_add_tcase(suite, *tests);
    return suite;
}

#include "environments/model/records.h"

#include "environments/model/sets.h"

#include <orrery/limits.h>
#include <string.h>

static const char SOURCE_FIELD[] = "environment";

static bool check_name(orr_compiler *compiler, const char *name, orr_place place) {
    static const char *const outputs[] = {"series", "runs", "events", NULL};
    if (strlen(name) > ORR_MAX_RECORD_NAME_BYTES || !g_utf8_validate(name, -1, NULL) ||
        !g_regex_match_simple("^[\\pL\\pN_][\\pL\\pN\\pM_.-]*\\z", name, 0, 0))
        return orr_error_add(
            compiler->error, ORR_ERROR_SCENARIO, place,
            "a record's name is that of its file, so it starts with a letter, a digit or '_', "
            "has only those, '-' and '.', and is at most %d bytes long",
            ORR_MAX_RECORD_NAME_BYTES);
    g_autofree char *folded = g_utf8_casefold(name, -1);
    return !g_strv_contains(outputs, folded) ||
           orr_error_add(compiler->error, ORR_ERROR_SCENARIO, place,
                         "a record cannot be called '%s', as %s.csv is another output; choose another name",
                         name, folded);
}

/* `entry` has the table's name as its key, and lists its fields or has them as keys. */
static const orr_record_form *add_form(orr_compiler *compiler, uint32_t scope, const orr_spec *entry,
                                       bool names_source) {
    orr_model *model = compiler->model;
    orr_record_field *fields = orr_model_take(model, orr_record_field, orr_spec_length(entry) + 1);
    orr_record_form *form = orr_model_take(model, orr_record_form, 1);
    form->given = (orr_record_table){orr_spec_key(entry), 0, fields};
    ORR_SPEC_EACH(field, entry) {
        const char *name = orr_spec_key(field) ?: orr_spec_text(field) ?: "";
        const orr_set *set = orr_model_find_set(model, scope, name);
        fields[form->given.field_count++] =
            set && set->labels ? (orr_record_field){name, set->size, set->labels} : (orr_record_field){name};
    }
    if (names_source) {
        const char **source = orr_model_take(model, const char *, 1);
        *source = model->scopes.at[scope].name;
        fields[form->given.field_count++] = (orr_record_field){SOURCE_FIELD, 1, source};
    }
    if (check_name(compiler, form->given.name, orr_spec_key_place(entry)))
        form->map = orr_catalog_add(&model->records->catalog, &form->given, orr_spec_key_place(entry),
                                    compiler->error);
    return form->map ? form : NULL;
}

static void records_free(void *data) {
    orr_records *self = data;
    orr_catalog_clear(&self->catalog);
    g_hash_table_unref(self->listed);
    g_free(self);
}

orr_records *orr_records_of(orr_compiler *compiler) {
    orr_model *model = compiler->model;
    if (model->records)
        return model->records;
    model->records = orr_model_own(model, g_new0(orr_records, 1), records_free);
    model->records->listed = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t scope = 0; scope < model->scopes.length; scope++)
        ORR_SPEC_EACH(entry, orr_scope_key(model, scope, "records"))
            if (!g_hash_table_contains(model->records->listed, orr_spec_key(entry)))
                g_hash_table_insert(model->records->listed, (char *)orr_spec_key(entry),
                                    (void *)add_form(compiler, scope, entry, false));
    return model->records;
}

const orr_record_form *orr_records_add_step(orr_compiler *compiler, uint32_t scope, const orr_spec *entry) {
    orr_records_of(compiler);
    return add_form(compiler, scope, entry, scope > 0 && !orr_spec_get(entry, SOURCE_FIELD));
}

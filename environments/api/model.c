/* The public calls that compile a model. */
#include "environments/scenario/files.h"
#include "environments/start/start.h"

#include <orrery/scenario.h>

orr_model *orr_model_new(const orr_spec *spec, GError **error) {
    if (!spec)
        orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE, "a model needs a description");
    return orr_model_compile(orr_spec_copy(spec), error);
}

orr_model *orr_model_read(const char *path, GError **error) {
    return orr_model_compile(orr_scenario_read(path, error), error);
}

orr_model *orr_model_parse(const char *text, GError **error) {
    return orr_model_compile(orr_scenario_parse(text, "scenario", error), error);
}

bool orr_scenario_read_files(orr_spec *raw, GError **error) {
    g_autoptr(GError) problems = NULL;
    orr_files_inline(raw, &problems);
    orr_error_merge(error, problems);
    return !problems;
}

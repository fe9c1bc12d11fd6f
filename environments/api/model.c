/* The public calls that compile a model. */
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

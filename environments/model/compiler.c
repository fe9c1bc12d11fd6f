#include "environments/model/compiler.h"

orr_env *orr_compiler_env(const orr_compiler *compiler, uint32_t scope) {
    return orr_timeline_env(compiler->model->timeline, scope);
}

void orr_compiler_collect(orr_compiler *compiler, const orr_spec *spec) {
    GError **failure = &compiler->model->timeline->failure;
    size_t count = 0;
    const orr_problem *problems = orr_error_problems(*failure, &count);
    if (count)
        orr_error_add(compiler->error,
                      (*failure)->code == ORR_ERROR_LIMIT ? ORR_ERROR_LIMIT : ORR_ERROR_SCENARIO,
                      problems->place.file ? problems->place : orr_spec_place(spec), "%s", problems->text);
    g_clear_error(failure);
}

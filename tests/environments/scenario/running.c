#include "running.h"

orr_env *started_run(const char *text, uint64_t run) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_model) model = orr_model_parse(text, &error);
    assert_no_error(error);
    orr_env *env =
        orr_env_start(model, &(orr_env_options){.run = run, .kernel = ORR_KERNEL_INTERPRETED}, &error);
    assert_no_error(error);
    return env;
}

static void run_to(orr_env *env, double time) {
    g_autoptr(GError) error = NULL;
    orr_env_run(env, time, &error);
    assert_no_error(error);
}

double value_at(orr_env *env, double time, const char *name) {
    run_to(env, time + 0.01);
    return orr_env_read(env, name);
}

orr_figures figures_between(orr_env *env, double from, double to, const char *name) {
    orr_figures figures;
    run_to(env, from);
    orr_env_restart_statistics(env);
    run_to(env, to);
    ck_assert_msg(orr_env_figures(env, name, &figures), "%s is not recorded", name);
    return figures;
}

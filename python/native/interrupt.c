#include "interrupt.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

/* Python handles signals on the main thread, so only that uses these. */
static volatile int pressed;
static struct sigaction outer;

static bool is_function(const struct sigaction *action) {
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void on_interrupt(int number, siginfo_t *details, void *context) {
    pressed = true;
    if (outer.sa_flags & SA_SIGINFO)
        outer.sa_sigaction(number, details, context);
    else if (is_function(&outer))
        outer.sa_handler(number);
}

/* Gives the flag that Ctrl-C will set, or NULL if that is not for this call to notice. */
static const volatile int *catch_interrupt(void) {
    static _Thread_local enum { UNKNOWN, MAIN, OTHER } thread;
    if (thread == UNKNOWN)
        thread = gettid() == getpid() ? MAIN : OTHER;
    if (thread != MAIN)
        return NULL;
    struct sigaction found;
    pressed = false;
    sigaction(SIGINT, &(struct sigaction){.sa_sigaction = on_interrupt, .sa_flags = SA_SIGINFO | SA_ONSTACK},
              &found);
    if (found.sa_sigaction != on_interrupt) /* A fork() during a call leaves it in place in the child. */
        outer = found;
    if (is_function(&outer))
        return &pressed;
    sigaction(SIGINT, &outer, NULL);
    return NULL;
}

/* Gives whether Ctrl-C was pressed. */
static bool release_interrupt(const volatile int *flag) {
    if (flag)
        sigaction(SIGINT, &outer, NULL);
    return flag && *flag;
}

orr_activities *py_env_plan_ahead(orr_env *env, double until, GError **error) {
    const volatile int *flag = catch_interrupt();
    orr_env_set_cancel(env, flag);
    g_autoptr(orr_activities) ahead = orr_env_plan_ahead(env, until, error);
    orr_env_set_cancel(env, NULL);
    return release_interrupt(flag) ? NULL : g_steal_pointer(&ahead);
}

orr_env *py_env_start(orr_model *model, orr_env_options *options, GError **error) {
    options->cancel = catch_interrupt();
    orr_env *env = orr_env_start(model, options, error);
    if (release_interrupt(options->cancel))
        g_clear_error(error);
    return env;
}

orr_plant *py_plant_new(orr_model *model, uint32_t lanes, orr_env_options *options, GError **error) {
    options->cancel = catch_interrupt();
    orr_plant *plant = orr_plant_new(model, lanes, options, error);
    if (release_interrupt(options->cancel))
        g_clear_error(error);
    return plant;
}

int py_env_run(orr_env *env, double until, const char *condition, GError **error) {
    const volatile int *flag = catch_interrupt();
    bool met = false;
    orr_env_set_cancel(env, flag);
    int status =
        condition ? orr_env_run_until(env, condition, until, &met, error) : orr_env_run(env, until, error);
    orr_env_set_cancel(env, NULL);
    bool interrupted = release_interrupt(flag) && status == ORR_RUN_PAUSED;
    return met ? PY_MET : interrupted ? PY_INTERRUPTED : status;
}

int py_env_step(orr_env *env, GError **error) {
    const volatile int *flag = catch_interrupt();
    uint64_t events = orr_env_work(env).events;
    orr_env_set_cancel(env, flag);
    int status = orr_env_step(env, error);
    orr_env_set_cancel(env, NULL);
    bool interrupted =
        release_interrupt(flag) && status == ORR_RUN_PAUSED && orr_env_work(env).events == events;
    return interrupted ? PY_INTERRUPTED : status;
}

int py_plant_run(orr_plant *plant, double until, const char *condition, double *met, GError **error) {
    const volatile int *flag = catch_interrupt();
    orr_plant_set_cancel(plant, flag);
    bool well = condition ? orr_plant_run_until(plant, condition, until, met, error)
                          : orr_plant_run(plant, until, error);
    orr_plant_set_cancel(plant, NULL);
    bool interrupted = release_interrupt(flag);
    for (uint32_t lane = 0; well && condition && lane < orr_plant_lanes(plant); lane++)
        interrupted &= isnan(met[lane]);
    return !well ? ORR_RUN_FAILED : interrupted ? PY_INTERRUPTED : ORR_RUN_PAUSED;
}

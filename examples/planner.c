/* A planner that looks ahead. Every four hours it forks the running plant, tries each setpoint on a copy, and
 * applies the cheapest: a hot furnace burns gas, and a cool one keeps ingots waiting. */
#include <orrery/orrery.h>
#include <stdio.h>

static const char plant[] =
    "duration: 3d\n"
    "dt: 2min\n"
    "resources: {pit: {capacity: 4}}\n"
    "operators:\n"
    "  - {id: setpoint, op: schedule, value: 1200}\n"
    "  - {id: gas, op: pid, Kc: 0.3, Ti: 30min, inputs: {pv: temperature, sp: setpoint}}\n"
    "  - {id: temperature, op: first_order, K: 20, tau: 1h, inputs: {u: gas}}\n"
    "continuous:\n"
    "  cost: {initial: 0, rate: ((gas / 60)^4 * 10 + 3 * pit.queue) / 1h}\n"
    "processes:\n"
    "  arrivals: {start: 0, steps: [loop: [wait: exponential(1.75h), spawn: ingot]]}\n"
    "  ingot:\n"
    "    locals: {core: 150}\n"
    "    steps:\n"
    "      - request: pit\n"
    "      - work: {rates: {core: 0.3 / 1h * (temperature - core)}, until: core >= 1000}\n";

static const double hour = 3600, setpoints[] = {1050, 1100, 1150, 1200, 1250, 1300};
enum { FUTURES = 8 };

/* Each setpoint meets the same imagined futures, none of which is the true one. */
static double expected_cost(orr_env *env, double setpoint) {
    double total = 0;
    for (int future = 0; future < FUTURES; future++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(orr_env) trial = orr_env_fork(env, &error);
        if (trial)
            orr_env_rekey(trial, future);
        if (!trial || !orr_env_change(trial, &(orr_change){"setpoint", setpoint}, &error) ||
            !orr_env_run(trial, orr_env_time(env) + 24 * hour, &error)) {
            orr_env_fail(env, ORR_ERROR_RUN, "a trial failed: %s", error->message);
            return NAN;
        }
        total += orr_env_read(trial, "cost");
    }
    return total / FUTURES;
}

static void plan(orr_env *env) {
    double best = setpoints[0], least = INFINITY;
    for (size_t i = 0; i < G_N_ELEMENTS(setpoints); i++) {
        double cost = expected_cost(env, setpoints[i]);
        if (cost < least) {
            least = cost;
            best = setpoints[i];
        }
    }
    printf("hour %2.0f: %g heating, %g waiting; setpoint %g\n", orr_env_time(env) / hour,
           orr_env_read(env, "pit.busy"), orr_env_read(env, "pit.queue"), best);
    orr_env_change(env, &(orr_change){"setpoint", best}, NULL);
}

ORR_PROCESS(planner, orr_nothing) {
    for (;;) {
        plan(env);
        ORR_WAIT(4 * hour);
    }
}
ORR_END

int main(void) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_model) model = orr_model_parse(plant, &error);
    g_autoptr(orr_env) planned = model ? orr_env_start(model, NULL, &error) : NULL;
    g_autoptr(orr_env) fixed = planned ? orr_env_fork(planned, &error) : NULL;
    if (fixed)
        ORR_START(planned, planner, NULL);
    if (!fixed || !orr_env_run(planned, INFINITY, &error) || !orr_env_run(fixed, INFINITY, &error)) {
        fprintf(stderr, "%s\n", error->message);
        return 1;
    }
    printf("cost with the planner: %.1f\ncost at a fixed setpoint: %.1f\n", orr_env_read(planned, "cost"),
           orr_env_read(fixed, "cost"));
    return 0;
}

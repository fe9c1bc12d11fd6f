/* The `thermostats` workload, with the rooms as children; `thermostats_flat` has them in one environment. */
#include "bench.h"
#include <math.h>
#include <orrery/orrery.h>

typedef struct {
    double temp, exact;
    double tau, source, level, sign; /* the constants of `relaxing` */
    orr_variable errors;
} room_frame;

static void relax(const orr_point *at, double *rates) {
    rates[0] = (at->constants[1] - at->y[0]) / at->constants[0];
}

static double past_level(const orr_point *at) {
    return (at->y[0] - at->constants[2]) * at->constants[3];
}

static const orr_rates_type relaxing = {"relaxing",     .states = 1,         .constants = 4,
                                        .rates = relax, .until = past_level, .linear = true};

ORR_PROCESS(thermostat, room_frame) {
    for (;;) {
        self->source = 20 + 10 * self->sign;
        self->level = 20 + 2 * self->sign;
        ORR_WORK(&relaxing, &self->temp, .constants = &self->tau);
        self->exact += self->tau * log(1.5);
        orr_tally_record(env, self->errors, fabs(orr_env_time(env) - self->exact));
        self->sign = -self->sign;
    }
}
ORR_END

static double tau_of(int room, double rooms) {
    return 1 + sqrt(room / rooms);
}

static orr_env *start_in_c(double rooms, bool flat) {
    orr_env *env = orr_env_new();
    room_frame room = {.temp = 18, .sign = 1, .errors = orr_tally_new(env, "error")};
    for (int i = 0; i < rooms; i++) {
        g_autofree char *name = g_strdup_printf("room%d", i);
        room.tau = tau_of(i, rooms);
        orr_process_start(flat ? env : orr_env_add_child(env, name), &thermostat, &room);
    }
    return env;
}

/* In these, # stands for what tells the rooms of one environment apart. */
static const char *const room_sections[][2] = {
    {"parameters", "tau#: 1 + sqrt(INDEX / ROOMS)"},
    {"variables", "source#: 30"},
    {"continuous", "temp#: {initial: 18, rate: (source# - temp#) / tau#}"},
    {"processes",
     "thermostat#: {start: 0, locals: {k: 0}, steps: [loop: ["
     "until: temp# >= 22, set: {source#: 10, k: k + 1}, tally: {error: abs(time - k * tau# * log(1.5))}, "
     "until: temp# <= 18, set: {source#: 30, k: k + 1}, tally: {error: abs(time - k * tau# * log(1.5))}]]}"},
};

static orr_model *model_in_yaml(int rooms, bool flat, GError **error) {
    g_autoptr(GString) text = g_string_new("tallies: [error]\n");
    if (!flat)
        g_string_append_printf(text, "environments:\n room:\n  count: %d\n", rooms);
    g_autofree char *count = g_strdup_printf("%d", rooms);
    for (size_t k = 0; k < G_N_ELEMENTS(room_sections); k++) {
        g_string_append_printf(text, "%s%s:\n", flat ? "" : "  ", room_sections[k][0]);
        for (int i = 0; i < (flat ? rooms : 1); i++) {
            g_autoptr(GString) line = g_string_new(room_sections[k][1]);
            g_autofree char *number = g_strdup_printf("%d", i);
            g_string_replace(line, "#", flat ? number : "", 0);
            g_string_replace(line, "INDEX", flat ? number : "index", 0);
            g_string_replace(line, "ROOMS", count, 0);
            g_string_append_printf(text, "   %s\n", line->str);
        }
    }
    return orr_model_parse(text->str, error);
}

static bool time_rooms(const bench_request *request, bool flat, GError **error) {
    double rooms = ceil(request->arguments[0]), end = request->arguments[1], switches = 0;
    g_autoptr(orr_model) model = request->yaml ? model_in_yaml((int)rooms, flat, error) : NULL;
    if (request->yaml && !model)
        return false;
    double start = bench_now();
    g_autoptr(orr_env) env = model ? orr_env_start(model, NULL, error) : start_in_c(rooms, flat);
    if (!env || !orr_env_run(env, end, error))
        return false;
    double spent = bench_now() - start;
    orr_figures errors;
    orr_env_figures(env, "error", &errors);
    for (int i = 0; i < rooms; i++)
        switches += floor(end / (tau_of(i, rooms) * log(1.5)));
    bench_report(request, spent / switches, "switches=%.0f steps=%" G_GUINT64_FORMAT " error=%.2e",
                 errors.count, orr_env_work(env).ode_steps, errors.max);
    return bench_check("switches", errors.count, switches, 0, error) &&
           bench_check("worst error", errors.max, 0, 1e-6, error);
}

BENCH_WORKLOAD(thermostats, "ROOMS END") {
    return time_rooms(request, false, error);
}

BENCH_WORKLOAD(thermostats_flat, "ROOMS END") {
    return time_rooms(request, true, error);
}

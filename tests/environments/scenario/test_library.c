/* The templates, sensors, faults, degradations and tasks of process@1, against closed forms. */
#include "running.h"

#include <orrery/events.h>

#define HEATER "{id: TIC-1, template: temperature_loop, " QUIET
#define REACTOR "{id: R-1, template: reactor, " QUIET

static const struct {
    const char *unit, *name;
    double value;
} rest_points[] = {
    {"{id: FIC-1, template: flow_loop, pressure: 2, " QUIET "}", "FV-1", 50 - 5 * 2},
    {"{id: PDIC-7A, template: flow_loop, sp: 30, K: 0.6, " QUIET "}", "PDV-7A", 50},
    {"{id: LIC-1, template: level_loop, " QUIET "}", "LV-1", 20 / 0.5},
    {"{id: FIC-1, template: flow_loop, period: 6s}", "FIC-1.cv", 50},
    {"{id: FIC-1, template: flow_loop, period: 30s}", "FIC-1.cv", 50},
    {"{id: FIC-1, template: flow_loop, scan: 10s}", "FIC-1.cv", 50},
    {"{id: FIC-1, template: flow_loop, tuning: simc, period: 5s}", "FIC-1.cv", 50},
    {"{id: FIC-1, template: flow_loop, tuning: simc, period: 30s}", "FIC-1.cv", 50},
    {"{id: FIC-1, template: flow_loop, tuning: simc, scan: 1min}", "FIC-1.cv", 50},
    {"{id: FIC-1, template: flow_loop, K: null, plant.initial: ~, " QUIET "}", "FV-1", 50},
    {"{id: E-1, template: heat_exchanger, plant.K: 0.9, plant.tau: 200, " QUIET "}", "TV-1", (70 - 25) / 0.9},
    {"{id: LIC-1, template: level_loop, sp: 35}", "LIC-1.cv", 35},
    {HEATER "}", "TV-1", (80 - 10 - 0.5 * 25) / 0.8},
    {HEATER ", plant.K: 1}", "TIC-1.out", 80 - 10 - 0.5 * 25},
    {HEATER ", period: 10s, scan: 20s}", "TT-1", 80},
    {HEATER ", fs: 2, fd: 1}", "TIC-1.cv", 80},
    {HEATER ", mode: MAN, man_out: 50}", "TIC-1.cv", 10 + 0.8 * 50 + 0.5 * 25},
    {"{id: E-1, template: heat_exchanger, " QUIET "}", "TV-1", (70 - 25) / 0.6},
    {"{id: E-1, template: heat_exchanger, flow: 10, " QUIET "}", "TV-1", (70 - 25) / 1.2},
    {"{id: M-1, template: mixer, flow_a: 30}", "M-1.out", (30 * 1 + 10 * 3) / 40.0},
    {"{id: M-1, template: mixer, " QUIET "}", "AT-1", 2},
    {REACTOR ", ratio: 4, b: 0.5, lab_noise: 0, lab_delay: {uniform: [1h, 2h]}}", "AT-1", 4},
};

START_TEST(a_template_starts_at_its_rest_point) {
    g_autofree char *text = g_strdup_printf("units: [%s]", rest_points[_i].unit);
    g_autoptr(orr_env) env = started(text);
    assert_at(env, 0, rest_points[_i].name, rest_points[_i].value, 1e-5);
}

static const struct {
    const char *unit;
    double gain, integral_time;
} tunings[] = {
    {"temperature_loop", 600 / (0.8 * (150 + 60)), 600},
    {"temperature_loop, tau: 6000, theta: 0, detune: 0.5", 6000 / (0.8 * 750), 3000},
    {"temperature_loop, period: 30s", 600 / (0.8 * (150 + 60)), 600},
    {"temperature_loop, K: -0.8, direct: true", 600 / (0.8 * (150 + 60)), 600},
    {"temperature_loop, K: -0.8", -600 / (0.8 * (150 + 60)), 600},
    {"flow_loop", 5 / (1.25 + 1), 5},
    {"flow_loop, period: 10s", 5 / (2 * (1 + 2 * 10.0)), 5},
    {"heat_exchanger, Ti: 500", 300 / (0.6 * (75 + 30)), 500},
    {"level_loop, detune: 2", 3600 * 6 / (0.5 * 100 * 600), 2400},
};

START_TEST(simc_tunes_by_its_rule) {
    g_autofree char *text =
        g_strdup_printf("init: none\nunits: [{id: X, tuning: simc, template: %s}]", tunings[_i].unit);
    g_autoptr(orr_env) env = started(text);
    assert_at(env, 0, "X.pid.Kc", tunings[_i].gain, 1e-9);
    assert_at(env, 0, "X.pid.Ti", tunings[_i].integral_time, 1e-9);
}

START_TEST(a_step_of_the_valve_follows_the_plant) {
    g_autoptr(orr_env) env = started("dt: 25s\nunits: [" HEATER ", mode: MAN, man_out: 0}]\n"
                                     "interventions: [{at: 0, target: TIC-1.man_out, value: 10}]");
    assert_at(env, 500, "TIC-1.cv", 22.5 + 8 * (1 - exp(-(500.0 - 60) / 600)), 1e-6);
}

START_TEST(a_cascade_follows_its_master) {
    g_autoptr(orr_env) env = started("dt: 5s\nunits: [" HEATER
                                     "}, {id: FIC-2, template: flow_loop, mode: CAS, Ti: 20s, " QUIET "}]\n"
                                     "exogenous: [{target: FIC-2.rsp, from: TIC-1.out}]\n"
                                     "interventions: [{at: 1h, target: FIC-2.mode, value: AUTO}]");
    assert_at(env, 0, "FIC-2.cv", 71.875, 1e-5);
    assert_at(env, 2 * HOUR, "FIC-2.cv", 50, 1e-5);
}

START_TEST(a_blend_arrives_after_its_transit) {
    g_autoptr(orr_env) env = started("dt: 10s\nunits: [{id: M-1, template: mixer, analyzer: false}]\n"
                                     "interventions: [{at: 0, target: M-1.prop_a, value: 3}]");
    assert_at(env, 350, "M-1.out", 2, 1e-6);
    assert_at(env, 360, "M-1.out", 3, 1e-6);
}

START_TEST(a_reactor_survives_a_shutdown) {
    g_autoptr(orr_env) env =
        started("dt: 30s\nunits: [" REACTOR ", sp: 90}]\n"
                "regimes: {up: {R-1.flow: 10, R-1.ratio: 1}, down: {R-1.flow: 0, R-1.ratio: 0}}\n"
                "plan: {start: up, production: [{at: 1h, to: down}, {at: 1d, to: up, over: 1h}]}");
    double quality = 2 * exp(-5000 * (1 / 363.15 - 1 / 353.15));
    assert_at(env, 20 * HOUR, "R-1.q_product", quality, 1e-6);
    assert_at(env, 2 * DAY, "R-1.q_product", quality, 1e-6);
}

static const struct {
    const char *name;
    double lag, noise, quantum, every, delay;
} sensors[] = {
    {"thermocouple", 20, 0.05, 0.01},   {"magnetic_flowmeter", 1, 0.5, 0.05},
    {"radar_level", 2, 0.2, 0.1},       {"online_analyzer", 60, 1, 0.1, 600, 300},
    {"lab", 0, 2, 0.5, 4 * HOUR, HOUR},
};

START_TEST(a_sensor_lags_samples_and_reports) {
    g_autofree char *text = g_strdup_printf("units: [{id: T, template: %s, noise: 0, quantum: 0, u: 10}]\n"
                                            "interventions: [{at: 1, target: T.u, value: 20}]",
                                            sensors[_i].name);
    g_autoptr(orr_env) env = started(text);
    double sampled = MAX(sensors[_i].every, 2), seen = sampled + sensors[_i].delay;
    assert_at(env, seen - 1, "T", 10, 1e-6);
    assert_at(env, seen, "T", 20 - 10 * exp(-(sampled - 1) / sensors[_i].lag), 1e-6);
}

/* Its period is drawn, or is no multiple of the step. */
START_TEST(a_lab_samples_on_the_first_step_that_is_due) {
    g_autofree char *text = g_strdup_printf("dt: 7s\ncustom: [{id: now, op: clock}]\n"
                                            "units: [{id: T, template: lab, every: %s, delay: 0, noise: 0, "
                                            "quantum: 0, span: [0, 1e6], inputs: {u: now}}]",
                                            _i ? "{uniform: [100, 200]}" : "100");
    g_autoptr(orr_env) env = started(text);
    double every = value_at(env, 0, "T.every");
    for (int sample = 1; sample < 20; sample++) {
        double taken = 7 * ceil(sample * every / 7);
        assert_at(env, taken, "T", taken, 1e-9);
        assert_at(env, (sample + 1) * every - 1, "T", taken, 1e-9);
    }
}

START_TEST(a_sensor_has_its_noise_and_quantum) {
    double dt = sensors[_i].every ? sensors[_i].delay : 1, turn = MAX(sensors[_i].every, 1);
    g_autofree char *text =
        g_strdup_printf("dt: %.0f\nexogenous: [{target: x, source: {kind: constant, value: 100},\n"
                        "  measured: {tag: T, sensor: %s, span: [0, 200]}}]",
                        dt, sensors[_i].name);
    g_autoptr(orr_env) env = started(text);
    double noise = 2 * sensors[_i].noise, quantum = 2 * sensors[_i].quantum;
    orr_figures reading = figures_between(env, 2 * turn, 5000 * turn, "T");
    ck_assert_double_eq_tol(reading.variance / (noise * noise + quantum * quantum / 12), 1, 0.08);
    ck_assert_double_eq_tol(remainder(reading.max, quantum), 0, 1e-9);
}

#define HEATER_WITH(rest) "dt: 10s\nunits: [" HEATER "}]\n" rest
#define FAULT(keys) HEATER_WITH("interventions: [{at: 1h, target: TIC-1, fault: " keys "}]\n")
#define AGEING(keys) HEATER_WITH("degradation: [{target: TIC-1, kind: " keys "}]\n")
#define THEN(task) "plan: {maintenance: [{at: 1d, target: TIC-1, task: " task "}]}\n"
#define WORN(output)                                                                                         \
    "dt: 10s\nunits: [" HEATER                                                                               \
    ", mode: MAN, man_out: 50}]\ndegradation: [{target: TIC-1, kind: valve_wear, rate: 20}]\n"               \
    "interventions: [{at: 1h, target: TIC-1.stiction.fs, value: 1}, {at: 1d, target: TIC-1.man_out, "        \
    "value: " output "}]"
#define CATALYST(sp)                                                                                         \
    "dt: 10s\nunits: [" REACTOR ", sp: " sp                                                                  \
    "}]\ndegradation: [{target: R-1, kind: catalyst_decay, rate: 0.5}]\n"

static const struct {
    const char *text;
    double time;
    const char *name;
    double value, margin;
} effects[] = {
    {FAULT("sensor_bias"), DAY, "TIC-1.cv", 76, 1e-6},
    {FAULT("sensor_bias, magnitude: -1"), DAY, "TT-1", 80, 1e-6},
    {FAULT("sensor_bias, magnitude: -1"), DAY, "TIC-1.cv", 82, 1e-6},
    {FAULT("sensor_drift"), 13 * HOUR, "TIC-1.sensor.bias.offset", 2, 1e-9},
    {FAULT("sensor_drift, profile: step"), HOUR, "TT-1", 84, 1e-6},
    {FAULT("sensor_drift}, {at: 2h, target: TT-1, fault: sensor_bias"), 2 * DAY, "TIC-1.cv", 72, 1e-6},
    {FAULT("sensor_drift}, {at: 2h, target: TT-1, fault: sensor_drift"), 2 * DAY, "TIC-1.cv", 72, 1e-6},
    {FAULT("sensor_drift, over: 9d}, {at: 25h, target: TT-1, fault: sensor_bias") THEN("calibrate"), 2 * DAY,
     "TIC-1.cv", 76, 1e-6},
    {FAULT("fouling}, {at: 2h, target: TIC-1, fault: fouling"), 3 * DAY, "TIC-1.plant.K", 0.8 * 0.49, 1e-9},
    {FAULT("fouling, profile: step}, {at: 1h, target: TIC-1.plant.K, value: 1"), HOUR, "TIC-1.plant.K", 1,
     1e-9},
    {HEATER_WITH("interventions: [{at: 1h, target: TIC-1.plant.K, value: 1}, {at: 1h, target: TIC-1, fault: "
                 "fouling, over: 0}]"),
     HOUR, "TIC-1.plant.K", 0.7, 1e-9},
    {FAULT("valve_stiction"), 7 * HOUR, "TIC-1.stiction.fs", 1.5, 1e-9},
    {FAULT("valve_stiction, over: 1h"), 7 * HOUR, "TIC-1.stiction.fd", 1.5, 1e-9},
    {FAULT("valve_stuck}, {at: 2h, target: TIC-1.sp, value: 60"), DAY, "TV-1", 71.875, 1e-5},
    {FAULT("fouling, magnitude: 0.8"), 3 * DAY, "TV-1", 71.875 / 0.8, 1e-5},
    {FAULT("fouling"), 25 * HOUR, "TIC-1.plant.K", 0.8 * 0.85, 1e-9},
    {"dt: 10s\nunits: [{id: E-1, template: heat_exchanger, " QUIET "}]\n"
     "interventions: [{at: 0, target: E-1, fault: fouling, magnitude: 0.9, over: 1h}]",
     DAY, "TV-1", 75 / 0.9, 1e-5},
    {"units: [{id: TIC-1, template: temperature_loop}]\ninterventions: [{at: 0, target: TT-1, fault: "
     "sensor_noise}]",
     0, "TIC-1.sensor.noisy.std", 0.5, 1e-12},
    {FAULT("sensor_bias") THEN("calibrate"), 2 * DAY, "TIC-1.cv", 80, 1e-6},
    {FAULT("sensor_drift, over: 9d") THEN("replace_sensor"), 2 * DAY, "TIC-1.cv", 80, 1e-6},
    {FAULT("valve_stuck") THEN("replace_valve"), DAY, "TIC-1.stiction.fs", 0, 1e-12},
    {AGEING("fouling, rate: 0.1, t_ref: 40"), 0, "TV-1", 71.875, 1e-5},
    {AGEING("fouling, rate: 0.01, t_ref: 40"), DAY, "TIC-1.fouled", 0.02, 1e-5},
    {AGEING("fouling, rate: 1, max: 0.2"), DAY, "TV-1", 71.875 / 0.8, 1e-5},
    {AGEING("fouling, rate: 0.01") THEN("clean"), 1.5 * DAY, "TIC-1.fouled", 0.005, 1e-5},
    {AGEING("sensor_drift, rate: 1, max: 1.5"), 2 * DAY, "TIC-1.cv", 77, 1e-6},
    {AGEING("sensor_drift, rate: 1") THEN("calibrate"), 1.5 * DAY, "TIC-1.sensor.drift", 0.5, 1e-9},
    {AGEING("valve_wear, rate: 4"), 3 * DAY, "TIC-1.wear", 10, 1e-9},
    {AGEING("valve_wear, rate: 4") THEN("replace_valve"), 1.5 * DAY, "TIC-1.wear", 2, 1e-9},
    /* At 10 of wear the valve stays within 11 of where it was; beyond, it stops 5 short. */
    {WORN("60"), 2 * DAY, "TV-1", 50, 1e-9},
    {WORN("62"), 2 * DAY, "TV-1", 57, 1e-9},
    {CATALYST("80"), DAY, "R-1.q_inst", 1, 1e-6},
    {CATALYST("85"), DAY, "R-1.activity", 0.3907268, 1e-5}, /* 1 - exp(5000 * (1/353.15 - 1/358.15)) / 2 */
    {CATALYST("80"), 3 * DAY, "R-1.activity", 0.1, 1e-9},
    {CATALYST("80") "plan: {maintenance: [{at: 1d, target: R-1, task: replace_catalyst}]}", DAY,
     "R-1.activity", 1, 1e-9},
    {HEATER_WITH(THEN("stop, duration: 2h")), 25 * HOUR, "TV-1", 0, 1e-12},
    {HEATER_WITH(THEN("stop, duration: 2h")), 2 * DAY, "TIC-1.cv", 80, 1e-6},
};

START_TEST(faults_ageing_and_tasks_have_their_effects) {
    g_autoptr(orr_env) env = started(effects[_i].text);
    assert_at(env, effects[_i].time, effects[_i].name, effects[_i].value, effects[_i].margin);
}

START_TEST(stops_that_overlap_or_touch_end_in_the_first_mode) {
    g_autoptr(orr_env) env = started(
        HEATER_WITH("plan: {maintenance: [{task: stop, target: TIC-1, at: [1h, 2h, 4h], duration: 2h}]}"));
    assert_at(env, 3.5 * HOUR, "TIC-1.mode", 0, 1e-12);
    assert_at(env, 5 * HOUR, "TIC-1.mode", 0, 1e-12);
    assert_at(env, 6 * HOUR, "TIC-1.mode", 1, 1e-12);
}

#define STOPPED "maintenance: [{task: stop, target: TIC-1, at: 2h, duration: 3h}]"
#define REMOVED "maintenance: [{task: remove_sensor, target: TT-1, at: 2h, duration: 3h}]"
#define REGIMES "regimes: {run: {TIC-1.mode: AUTO}, idle: {TIC-1.mode: MAN, TIC-1.man_out: 30}}\n"

static const struct {
    const char *text, *name;
    double during, after;
} changes_in_a_task[] = {
    {HEATER_WITH(REGIMES "plan: {start: run, production: [{at: 3h, to: idle}], " STOPPED "}"), "TIC-1.mode",
     0, 0},
    {HEATER_WITH(REGIMES "plan: {start: run, production: [{at: 3h, to: idle}], " STOPPED "}"), "TV-1", 0, 30},
    {HEATER_WITH(REGIMES "plan: {start: idle, production: [{at: 3h, to: run}], " STOPPED "}"), "TIC-1.mode",
     0, 1},
    {HEATER_WITH("interventions: [{at: 3h, target: TIC-1.mode, value: CAS}]\nplan: {" STOPPED "}"),
     "TIC-1.mode", 0, 2},
    {HEATER_WITH("continuous: {x: {rate: TIC-1.mode}}\nplan: {" STOPPED "}"), "x", 2 * HOUR, 3 * HOUR},
    {HEATER_WITH("interventions: [{at: 3h, target: TT-1.installed, value: 0}]\nplan: {" REMOVED "}"),
     "TT-1.installed", 0, 0},
    {HEATER_WITH("exogenous: [{target: TT-1.installed, source: {kind: constant, value: 1}}]\nplan: {" REMOVED
                 "}"),
     "TT-1.installed", 0, 1},
};

START_TEST(a_change_during_a_task_shows_when_that_ends) {
    g_autoptr(orr_env) env = started(changes_in_a_task[_i].text);
    double margin = 1e-5 * MAX(changes_in_a_task[_i].after, 1);
    assert_at(env, 4 * HOUR, changes_in_a_task[_i].name, changes_in_a_task[_i].during, margin);
    assert_at(env, 6 * HOUR, changes_in_a_task[_i].name, changes_in_a_task[_i].after, margin);
}

START_TEST(a_slow_blend_takes_its_whole_transit) {
    g_autoptr(orr_env) env =
        started("dt: 10\nunits: [{id: M-1, template: mixer, flow_a: 0.01, flow_b: 0.01}]\n"
                "interventions: [{at: 1h, target: M-1.prop_a, value: 5}]");
    assert_at(env, 101 * HOUR - 20, "M-1.out", 2, 1e-9);
    assert_at(env, 101 * HOUR + 20, "M-1.out", 4, 1e-9);
}

START_TEST(a_removed_sensor_reads_nothing_and_the_loop_holds) {
    g_autoptr(orr_env) env =
        started(HEATER_WITH("plan: {maintenance: [{task: remove_sensor, target: TT-1, at: 1h},\n"
                            "  {task: install_sensor, target: TIC-1, at: 2h}]}"));
    ck_assert(isnan(value_at(env, HOUR, "TT-1")));
    assert_at(env, 1.5 * HOUR, "TV-1", 71.875, 1e-5);
    assert_at(env, 2 * HOUR, "TT-1", 80, 1e-5);
}

static void collect_roles(const orr_quantity *quantity, void *roles) {
    if (quantity->role && g_strcmp0(quantity->loop, "TIC-1") == 0)
        orr_spec_set(roles, quantity->name, quantity->role);
}

START_TEST(a_loop_shows_its_public_signals_with_their_roles) {
    static const char *const public[] = {
        "TT-1",      "TV-1",     "TIC-1.sp",        "TIC-1.mode", "TIC-1.man_out", "TIC-1.rsp", "TIC-1.out",
        "TIC-1.pid", "TIC-1.cv", "TIC-1.feed_temp", NULL};
    g_autoptr(orr_model) model =
        orr_model_parse(AGEING("sensor_drift, rate: 1") THEN("stop, duration: 1h"), NULL);
    const orr_model_facts *facts = orr_model_facts_of(model);
    for (size_t i = 0; i < facts->series_count; i++)
        ck_assert_msg(g_strv_contains(public, facts->series[i]), "%s is recorded", facts->series[i]);
    ck_assert_uint_eq(facts->series_count, G_N_ELEMENTS(public) - 1);
    g_autoptr(orr_spec) roles = orr_spec_new();
    orr_model_each_quantity(model, collect_roles, roles);
    assert_text_at(roles, "TT-1", "measured");
    assert_text_at(roles, "TIC-1.cv", "true");
    assert_text_at(roles, "TIC-1.sp", "setpoint");
    assert_text_at(roles, "TIC-1.out", "controller_output");
}

static void log_planned(void *log, const orr_trace *trace) {
    if (*trace->origin)
        g_string_append_printf(log, "%g %s %s %s %g>%g %s\n", trace->time, trace->origin, trace->kind,
                               trace->target, trace->before, trace->value, trace->text);
}

START_TEST(the_event_log_has_each_change_with_its_origin) {
    g_autoptr(orr_env) env =
        started(HEATER_WITH("regimes: {a: {TIC-1.sp: 80}, b: {TIC-1.sp: 70}}\n"
                            "plan: {start: a, production: [{at: 10, to: b, over: 20}],\n"
                            "  maintenance: [{at: 40, task: stop, target: TIC-1, duration: 10}, {at: 80, "
                            "task: calibrate, target: TT-1}]}\n"
                            "processes: {p: {start: 90, steps: [set: {TIC-1.sp: 72}]}}\n"
                            "interventions: [{at: 60, target: TIC-1, fault: sensor_bias}, {at: 60, target: "
                            "TIC-1.sp, action: shift, value: 1}]"));
    g_autoptr(GString) log = g_string_new(NULL);
    orr_env_set_tracer(env, log_planned, log);
    value_at(env, 100, "TT-1");
    ck_assert_str_eq(log->str, "10 plan regime plan.regime 0>1 b\n"
                               "10 plan step plan.regime 0>1 \n"
                               "10 plan ramp TIC-1.sp 80>70 \n"
                               "40 maintenance maintenance TIC-1 nan>nan stop\n"
                               "40 maintenance step TIC-1.mode 1>0 \n"
                               "40 maintenance step TIC-1.man_out nan>0 \n"
                               "50 maintenance step TIC-1.mode 0>1 \n"
                               "50 maintenance step TIC-1.man_out 0>nan \n"
                               "60 fault fault TIC-1 nan>nan sensor_bias\n"
                               "60 fault step TIC-1.sensor.bias.offset 0>4 \n"
                               "60 intervention step TIC-1.sp 70>71 \n"
                               "80 maintenance maintenance TT-1 nan>nan calibrate\n"
                               "80 maintenance step TIC-1.sensor.bias.offset 4>0 \n"
                               "90 process step TIC-1.sp 71>72 \n");
}

Suite *test_suite(void) {
    TCase *tests = NULL;
    Suite *suite = scratch_suite("the process library", &tests);
    add_each(tests, a_template_starts_at_its_rest_point, rest_points);
    add_each(tests, simc_tunes_by_its_rule, tunings);
    tcase_add_test(tests, a_step_of_the_valve_follows_the_plant);
    tcase_add_test(tests, a_cascade_follows_its_master);
    tcase_add_test(tests, a_blend_arrives_after_its_transit);
    tcase_add_test(tests, a_reactor_survives_a_shutdown);
    add_each(tests, a_sensor_lags_samples_and_reports, sensors);
    tcase_add_loop_test(tests, a_lab_samples_on_the_first_step_that_is_due, 0, 2);
    add_each(tests, a_sensor_has_its_noise_and_quantum, sensors);
    add_each(tests, faults_ageing_and_tasks_have_their_effects, effects);
    tcase_add_test(tests, stops_that_overlap_or_touch_end_in_the_first_mode);
    add_each(tests, a_change_during_a_task_shows_when_that_ends, changes_in_a_task);
    tcase_add_test(tests, a_slow_blend_takes_its_whole_transit);
    tcase_add_test(tests, a_removed_sensor_reads_nothing_and_the_loop_holds);
    tcase_add_test(tests, a_loop_shows_its_public_signals_with_their_roles);
    tcase_add_test(tests, the_event_log_has_each_change_with_its_origin);
    return suite;
}

/* Random plans, in which regimes, interventions, stops, faults and tasks overlap, against a schedule that is
 * worked out here step by step. */
#include "running.h"

enum { END = 120, REGIMES = 3, MAX_EVENTS = 1024, PLANS = 300, SPAN_PERCENT = 2 };

typedef enum {
    SET_SP,
    SET_MODE,
    CHANGE,
    BIAS,
    NOISE,
    FOULING,
    STICTION,
    STUCK,
    STOP,
    REMOVE,
    INSTALL,
    CALIBRATE,
    REPLACE_SENSOR,
    REPLACE_VALVE
} kind;

static const char *const words[] = {[BIAS] = "sensor_bias",           [NOISE] = "sensor_noise",
                                    [STICTION] = "valve_stiction",    [FOULING] = "fouling",
                                    [STUCK] = "valve_stuck",          [STOP] = "stop",
                                    [REMOVE] = "remove_sensor",       [INSTALL] = "install_sensor",
                                    [CALIBRATE] = "calibrate",        [REPLACE_SENSOR] = "replace_sensor",
                                    [REPLACE_VALVE] = "replace_valve"};

typedef struct {
    int time;
    kind kind;
    int value, length;
    bool recurs;
} event;

typedef struct {
    GRand *random;
    GString *text;
    event events[MAX_EVENTS]; /* They are in written order. */
    int count;
    int sp[REGIMES], mode[REGIMES]; /* A regime leaves out a value that is -1. */
} plan;

static int between(const plan *self, int least, int most) {
    return g_rand_int_range(self->random, least, most + 1);
}

/* Times are coarse, so that many events share an instant. */
static int some_time(const plan *self) {
    return 5 * between(self, 0, END / 5);
}

static int some_length(const plan *self) {
    int steps = between(self, -2, 6);
    return 5 * MAX(0, steps);
}

static event add(plan *self, event new) {
    ck_assert_int_lt(self->count, MAX_EVENTS);
    return self->events[self->count++] = new;
}

static void write_regimes(plan *self) {
    g_string_append(self->text, "regimes:\n");
    for (int i = 0; i < REGIMES; i++) {
        self->sp[i] = between(self, 60, 80);
        self->mode[i] = between(self, -1, 2);
        g_string_append_printf(self->text, "  r%d:\n    area.TIC-1.sp: %d\n", i, self->sp[i]);
        if (self->mode[i] >= 0)
            g_string_append_printf(self->text, "    area.TIC-1.mode: %s\n",
                                   (const char *[]){"man", "Auto", "CAS"}[self->mode[i]]);
    }
}

static void write_interventions(plan *self, GString *text) {
    g_string_append(text, "interventions:\n");
    for (int left = between(self, 0, 10); left; left--) {
        event made = {some_time(self),
                      (kind[]){SET_SP, SET_MODE, BIAS, NOISE, FOULING, STICTION, STUCK}[between(self, 0, 6)]};
        made.value = made.kind == SET_MODE ? between(self, 0, 2) : between(self, 2, 9);
        made.length = made.kind == SET_MODE || made.kind == STUCK ? 0 : some_length(self);
        add(self, made);
        g_string_append_printf(text, "  - {at: %d, target: area.TIC-1", made.time);
        if (made.kind < CHANGE)
            g_string_append_printf(text, ".%s, value: %d", made.kind == SET_SP ? "sp" : "mode", made.value);
        else
            g_string_append_printf(text, ", fault: %s", words[made.kind]);
        if (made.kind > CHANGE && made.kind != STUCK)
            g_string_append_printf(text, ", magnitude: %d", made.value);
        if (made.kind != SET_MODE && made.kind != STUCK)
            g_string_append_printf(text, ", over: %d", made.length);
        g_string_append(text, "}\n");
    }
}

/* A list, or else a cycle or a chain that goes through the regimes in turn. */
static void write_production(plan *self) {
    int form = between(self, 0, 2), over = some_length(self), campaigns[REGIMES];
    g_string_append(self->text, "  production:\n");
    for (int left = form ? 0 : between(self, 1, 6); left; left--) {
        event made =
            add(self, (event){some_time(self), CHANGE, between(self, 0, REGIMES - 1), some_length(self)});
        g_string_append_printf(self->text, "    - {at: %d, to: r%d, over: %d}\n", made.time, made.value,
                               made.length);
    }
    if (!form)
        return;
    for (int i = 0; i < REGIMES; i++)
        campaigns[i] = 5 + some_length(self);
    g_string_append_printf(self->text, "    %s\n    campaign: {r0: %d, r1: %d, r2: %d}\n    over: %d\n",
                           form == 1 ? "cycle: [r0, r1, r2]"
                                     : "next: {r0: {r1: 1}, r1: {r2: 2, r0: 0}, r2: {r0: 1}}",
                           campaigns[0], campaigns[1], campaigns[2], over);
    for (int time = campaigns[0], regime = 1; time <= END; regime = (regime + 1) % REGIMES) {
        add(self, (event){time, CHANGE, regime, over, true});
        time += over + campaigns[regime];
    }
}

static void write_maintenance(plan *self) {
    g_string_append(self->text, "  maintenance:\n");
    for (int left = between(self, 0, 7); left; left--) {
        event made = {some_time(self), between(self, 0, 5) ? (kind)between(self, STOP, REPLACE_VALVE) : STOP,
                      0, some_length(self), between(self, 0, 2) == 0};
        g_string_append_printf(self->text, "    - {task: %s, target: area.TIC-1", words[made.kind]);
        if (made.kind == STOP || made.length)
            g_string_append_printf(self->text, ", duration: %d", made.length);
        if (!made.recurs) {
            g_string_append_printf(self->text, ", at: %d}\n", add(self, made).time);
            continue;
        }
        int every = 10 + some_length(self), jitter = some_length(self) % 10;
        g_string_append_printf(self->text, ", first: %d, every: %d, jitter: {choice: [%d]}}\n", made.time,
                               every, jitter);
        for (made.time += jitter; made.time <= END; made.time += every)
            add(self, made);
    }
}

static void write_plan(plan *self) {
    g_string_append(self->text,
                    "init: none\nenvironments: {area: {units: [{id: TIC-1, template: temperature_loop}]}}\n");
    write_regimes(self);
    g_autoptr(GString) interventions = g_string_new(NULL);
    write_interventions(self, interventions);
    bool plan_first = between(self, 0, 1), production_first = between(self, 0, 1);
    g_string_append_printf(self->text, "%splan:\n  start: r0\n", plan_first ? "" : interventions->str);
    (production_first ? write_production : write_maintenance)(self);
    (production_first ? write_maintenance : write_production)(self);
    g_string_append(self->text, plan_first ? interventions->str : "");
}

/* The schedule. */

typedef struct {
    double from, to;
    int start, end;
} ramp;

typedef struct {
    ramp sp, offset, noise, gain, fs;
    int regime, mode, stopped_until, removed_until;
    bool installed;
} state;

static double ramp_at(ramp line, int now) {
    return now >= line.end ? line.to
                           : line.from + (line.to - line.from) * (now - line.start) / (line.end - line.start);
}

static void ramp_to(ramp *line, double to, int now, int over) {
    *line = (ramp){ramp_at(*line, now), to, now, now + over};
}

/* A fault that meets one that still grows adds to where that was going, and they end together. */
static void compound(ramp *line, double factor, double shift, int now, int over) {
    double from = ramp_at(*line, now);
    *line = (ramp){over ? from : from * factor + shift, line->to * factor + shift, now,
                   MAX(line->end, now + over)};
}

static const double new_noise = 0.05 * SPAN_PERCENT;

static void apply(state *loop, const plan *self, event each) {
    int now = each.time;
    if (each.kind == SET_SP)
        ramp_to(&loop->sp, each.value, now, each.length);
    if (each.kind == SET_MODE)
        loop->mode = each.value;
    if (each.kind == CHANGE) {
        loop->regime = each.value;
        loop->mode = self->mode[each.value] < 0 ? loop->mode : self->mode[each.value];
        ramp_to(&loop->sp, self->sp[each.value], now, each.length);
    }
    if (each.kind == BIAS)
        compound(&loop->offset, 1, each.value * SPAN_PERCENT, now, each.length);
    if (each.kind == NOISE)
        compound(&loop->noise, each.value, 0, now, each.length);
    if (each.kind == FOULING)
        compound(&loop->gain, each.value, 0, now, each.length);
    if (each.kind == STICTION && isfinite(loop->fs.to))
        ramp_to(&loop->fs, each.value, now, each.length);
    if (each.kind == STUCK || each.kind == REPLACE_VALVE)
        ramp_to(&loop->fs, each.kind == STUCK ? INFINITY : 0, now, 0);
    if (each.kind == STOP)
        loop->stopped_until = MAX(loop->stopped_until, now + each.length);
    if (each.kind == REMOVE) {
        loop->removed_until = MAX(loop->removed_until, now + each.length);
        loop->installed &= each.length > 0;
    }
    if (each.kind == INSTALL) {
        loop->removed_until = 0;
        loop->installed = true;
    }
    if (each.kind == INSTALL || each.kind == CALIBRATE || each.kind == REPLACE_SENSOR)
        ramp_to(&loop->offset, 0, now, 0);
    if (each.kind == INSTALL || each.kind == REPLACE_SENSOR)
        ramp_to(&loop->noise, new_noise, now, 0);
}

static void compare(const plan *self, orr_env *env, int now, const char *name, double wanted) {
    g_autofree char *full_name = g_strconcat(g_str_has_prefix(name, "plan") ? "" : "area.", name, NULL);
    double got = value_at(env, now, full_name);
    if (!(got == wanted || fabs(got - wanted) <= 1e-9 * (1 + fabs(wanted)))) {
        g_printerr("%s", self->text->str);
        ck_abort_msg("at %d, %s is %g, not %g", now, name, got, wanted);
    }
}

START_TEST(a_random_plan_follows_its_schedule) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autoptr(GString) text = g_string_new(NULL);
    plan self = {random, text};
    int dt = _i % 2 ? 1 : 5;
    g_string_append_printf(text, "dt: %d\n", dt);
    write_plan(&self);
    g_autoptr(orr_env) env = started(text->str);
    state loop = {.sp.to = self.sp[0],
                  .noise.to = new_noise,
                  .gain.to = 0.8,
                  .mode = self.mode[0] < 0 ? 1 : self.mode[0],
                  .installed = true};
    for (int now = 0; now <= END; now += dt) {
        for (int recurs = 0; recurs < 2; recurs++)
            for (int i = 0; i < self.count; i++)
                if (self.events[i].time == now && self.events[i].recurs == recurs)
                    apply(&loop, &self, self.events[i]);
        compare(&self, env, now, "plan.regime", loop.regime);
        compare(&self, env, now, "TIC-1.sp", ramp_at(loop.sp, now));
        compare(&self, env, now, "TIC-1.mode", now < loop.stopped_until ? 0 : loop.mode);
        compare(&self, env, now, "TT-1.installed", loop.installed && now >= loop.removed_until);
        compare(&self, env, now, "TT-1.bias.offset", ramp_at(loop.offset, now));
        compare(&self, env, now, "TIC-1.sensor.noisy.std", ramp_at(loop.noise, now));
        compare(&self, env, now, "TIC-1.stiction.fs", ramp_at(loop.fs, now));
        compare(&self, env, now, "TIC-1.plant.K", ramp_at(loop.gain, now));
        if (now < loop.stopped_until)
            compare(&self, env, now, "TIC-1.out", 0);
    }
}

Suite *test_suite(void) {
    Suite *suite = suite_create("schedule");
    TCase *tests = tcase_create("schedule");
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, a_random_plan_follows_its_schedule, 0, PLANS);
    suite_add_tcase(suite, tests);
    return suite;
}

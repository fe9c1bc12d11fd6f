#include "mixed_model.h"

typedef struct {
    GRand *random;
    GString *text;
    int variables;
    gboolean plant;
    gboolean arrays;   /* with a function and tables of several inputs */
    gboolean implicit; /* It may have unknowns, delays and slides, which keep a run out of the lanes. */
} writer;

#define SAY(self, ...) g_string_append_printf((self)->text, __VA_ARGS__)

static int below(const writer *self, int limit) {
    return g_rand_int_range(self->random, 0, limit);
}

static double between(const writer *self, double lo, double hi) {
    return g_rand_double_range(self->random, lo, hi);
}

/* Writes one of some patterns, with a variable for each X, something held for each H and a number for each N.
 */
static void say_one(const writer *self, const char *const *patterns, int count) {
    static const char *const held[] = {"level", "gain", "pump.down", "control", "slow", "steps"};
    for (const char *at = patterns[below(self, count)]; *at; at++) {
        if (*at == 'X')
            SAY(self, "x%d", below(self, self->variables));
        else if (*at == 'H')
            SAY(self, "%s", held[below(self, self->plant ? 6 : 3)]);
        else if (*at == 'N')
            SAY(self, "%.3f", between(self, 0.1, 1.2));
        else
            SAY(self, "%c", *at);
    }
}

/* It is bounded, or grows no faster than a variable. */
static void say_term(const writer *self) {
    static const char *const terms[] = {"H",
                                        "H",
                                        "H",
                                        "N * X / 2",
                                        "sin(X)",
                                        "tanh(X - H)",
                                        "exp(-N / (1 + X^2))",
                                        "cos(N * time / 5)",
                                        "min(X, N) / 2",
                                        "abs(X - H) / 3",
                                        "if(X > N, N, N) / 9",
                                        "curve(X)",
                                        "rota(time)",
                                        "log(1 + X^2) / 2",
                                        "(1 + X^2)^-0.3",
                                        "if(time > 40 * H, N, 0)",
                                        "sqrt(1 + X^2) / 3",
                                        "exp(-(time - 60 * N)^2)"};
    static const char *const of_arrays[] = {"mean(rod[*])",   "max(rod[*]) / 2",
                                            "rod[pump.down]", "sum(soft(rod[*] - X)) / 4",
                                            "head(X, H)",     "dose.size(pump.down, level > N)"};
    static const char *const implicit[] = {
        "root", "root", "delay(X, 9 * N) / 2", "delay(H, 9 * N)", "sign(N - X) * N", "if(X >= N, -2, H)"};
    if (self->arrays && !below(self, 3))
        say_one(self, of_arrays, G_N_ELEMENTS(of_arrays));
    else if (self->implicit && !below(self, 3))
        say_one(self, implicit, G_N_ELEMENTS(implicit));
    else
        say_one(self, terms, G_N_ELEMENTS(terms));
}

static void say_condition(const writer *self) {
    static const char *const conditions[] = {"X > N",     "X < N",           "X > H",
                                             "X * X > N", "X > N and X < N", "sin(X + time / 9) > N - 0.3",
                                             "H > N",     "time > 90 * H",   "X > N or H > N"};
    say_one(self, conditions, G_N_ELEMENTS(conditions));
}

static void say_variables(const writer *self) {
    SAY(self, "continuous:\n");
    for (int i = 0; i < self->variables; i++) {
        double tau = below(self, 12) ? between(self, 2, 60) : 1e-4;
        SAY(self, "  x%d: {initial: '%s', rate: '(", i, below(self, 3) ? "uniform(0, 2)" : "0");
        for (int terms = 1 + below(self, 2); terms--; SAY(self, terms ? " + " : ""))
            say_term(self);
        SAY(self, " - x%d) / %g'}\n", i, tau);
    }
    if (!below(self, 4))
        SAY(self, "  tank: {initial: 1, rate: 'level * 0.05 - 0.1 * gain * sqrt(tank)'}\n");
    if (self->arrays)
        SAY(self, "  rod: {over: {i: 3}, initial: i, rate: '(if(i > 0, rod[i - 1], tanh(x0)) - rod) / %g'}\n",
            between(self, 2, 20));
    if (self->implicit)
        SAY(self, "unknowns:\n  root: {zero: root^3 + root - sin(x1) - level}\n");
    SAY(self, "equations:\n  held: 2 * level\n");
    for (int i = below(self, 3); i--; SAY(self, "'\n")) {
        SAY(self, "  e%d: '", i);
        say_term(self);
    }
}

static void say_plant(const writer *self) {
    SAY(self,
        "dt: %s\noperators:\n  - {id: reading, op: white_noise, std: 0.02, period: %d, inputs: {u: %s}}\n"
        "  - {id: control, op: pid, Kc: 0.5, Ti: 30, lo: 0, hi: 1, period: %d, inputs: {pv: reading, sp: "
        "0.7}}\n"
        "  - {id: slow, op: ou, std: 0.3, tau: 20, period: %d}\n"
        "  - {id: steps, op: quantize, step: 0.25, inputs: {u: slow}}\n",
        below(self, 2) ? "1" : "0.1", 1 + below(self, 4) / 3, below(self, 4) ? "x0" : "level",
        1 + below(self, 2), 1 + below(self, 3));
}

static void say_worker(const writer *self, int number) {
    static const char *const rates[] = {"own: (2 - own) / (9 * N)",
                                        "own: (X + 2 - own) / (9 * N)",
                                        "own: N / 4 + H^2 / 9",
                                        "own: (2 + x0 - own) / 9, x0: -(2 + x0 - own) / 300",
                                        "own: 'max(0.1, N - own)', X: H / 99",
                                        "x0: N / 99, x1: -N / 99"};
    SAY(self, "  source%d: {start: 0, steps: [loop: [wait: exponential(%g), spawn: worker%d]]}\n", number,
        between(self, 2, 20), number);
    SAY(self, "  worker%d:\n    locals: {own: 'uniform(0, 1)'}\n    steps:\n%s      - work: {rates: {",
        number, below(self, 2) ? "" : "      - request: {resource: pump, rank: own * x0}\n");
    say_one(self, rates, G_N_ELEMENTS(rates));
    SAY(self, "}, until: own > 1.5, timeout: 25}\n      - tally: {worked: time + own}\n"
              "      - record: {rows: {own: own, seen: x1}}\n");
}

static void say_processes(const writer *self) {
    static const char *const changes[] = {"set: {level: 'uniform(0, 1)'}", "set: {level: 1 - level}",
                                          "set: {X: N}", "tally: {seen: X}",
                                          "ramp: {target: level, to: N, over: 3}"};
    SAY(self, "processes:\n  stirrer: {start: 0, steps: [loop: [wait: '%s', ",
        below(self, 2) ? "exponential(15)" : "7");
    say_one(self, changes, G_N_ELEMENTS(changes));
    SAY(self, "]]}\n  waiter: {start: 3, steps: [loop: [until: '");
    say_condition(self);
    SAY(self, "', tally: {waited: time}, wait: 11]]}\n");
    if (!below(self, 6))
        SAY(self, "  closer: {start: 0, steps: [wait: 'uniform(20, 200)', stop]}\n");
    for (int i = below(self, 3); i--;)
        say_worker(self, i);
    SAY(self, "triggers:\n  - {when: time > 100, do: [set: {level: 0}]}\n");
    for (int i = below(self, 3); i--; SAY(self, "', do: [tally: {fired: time}]}\n")) {
        SAY(self, "  - {when: '");
        say_condition(self);
    }
}

char *mixed_model(guint32 seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    writer self = {random, g_string_new(NULL), g_rand_int_range(random, 2, 6),
                   g_rand_int_range(random, 0, 3) > 0};
    self.arrays = !below(&self, 3);
    self.implicit = !below(&self, 4);
    SAY(&self,
        "duration: %d\ninit: none\nwarmup: %g\nsolver: {rtol: %s}\nparameters: {gain: 'uniform(0.5, 1.5)'}\n"
        "variables: {level: 0.5}\ntables:\n  curve: {rows: [[0, 0], [0.5, 0.8], [1.5, 1]]}\n"
        "  rota: {rows: [[0, 0.2], [13, 0.9]], interpolation: step, repeat: 30}\n"
        "  head: {grid: [a, b], y: m, columns: [a, b, m], rows: [[0, 0, 1], [0, 1, 0], [1, 0, 0.4], [1, 1, "
        "2]]}\n"
        "  dose: {key: [a, b], columns: [a, b, size], rows: [[0, 0, 1], [0, 1, 0], [1, 0, 0.4], [1, 1, 2], "
        "[2, 0, 0], [2, 1, 1]]}\n"
        "functions: {soft(v): v^2 / (1 + v^2)}\n"
        "resources: {pump: {capacity: 2, failures: {up: exponential(60), down: 5, clock: %s}}}\n",
        MIXED_DURATION, below(&self, 2) * 17.25, below(&self, 2) ? "1e-8" : "1e-5",
        below(&self, 2) ? "busy" : "calendar");
    say_variables(&self);
    if (self.plant)
        say_plant(&self);
    say_processes(&self);
    return g_string_free(self.text, FALSE);
}

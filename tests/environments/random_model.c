#include "tests/environments/random_model.h"

typedef enum {
    VARIABLES,
    RESOURCES,
    STORES,
    TALLIES,
    CONTINUOUS,
    UNKNOWNS,
    EQUATIONS,
    RESULTS,
    OPERATORS,
    PROCESSES,
    TRIGGERS,
    INTERVENTIONS,
    SECTIONS
} section;

static const char *const section_keys[SECTIONS] = {"variables",  "resources", "stores",    "tallies",
                                                   "continuous", "unknowns",  "equations", "results",
                                                   "operators",  "processes", "triggers",  "interventions"};

typedef struct {
    GRand *random;
    GString *sections[SECTIONS];
    const char *own;   /* what the part's declared names start with */
    const char *full;  /* its full name */
    const char *other; /* another part's */
    int period;
    bool may_be_implicit; /* Only `auto` takes unknowns. */
} part;

static int pick(const part *self, int lo, int hi) {
    return g_rand_int_range(self->random, lo, hi + 1);
}

/* Adds an entry, in which @ starts a declared name, $ one of the part's, & one of the other's, and ? is a
 * digit. */
static void add(const part *self, section to, const char *entry) {
    GString *text = self->sections[to];
    g_string_append(text, text->len ? ", " : "");
    for (; *entry; entry++) {
        if (*entry == '@')
            g_string_append(text, self->own);
        else if (*entry == '$' || *entry == '&')
            g_string_append_printf(text, "%s.", *entry == '$' ? self->full : self->other);
        else if (*entry == '?' || *entry == '%')
            g_string_append_printf(text, "%d", *entry == '?' ? pick(self, 1, 9) : self->period);
        else
            g_string_append_c(text, *entry);
    }
}

static void maybe(const part *self, section to, const char *entry) {
    if (pick(self, 0, 2))
        add(self, to, entry);
}

static void either(const part *self, section to, const char *first, const char *second) {
    add(self, to, pick(self, 0, 1) ? first : second);
}

static void add_queues(const part *self) {
    add(self, VARIABLES, "@load: 0.?");
    either(self, RESOURCES, "@crew: {capacity: 2, schedule: [[1?, 1], [3?, 3]]}",
           "@crew: {capacity: 2, schedule: [[1?, 1], [3?, 3]], failures: {up: exponential(1?), down: 1.?}}");
    add(self, STORES, "@bin: {capacity: ?}");
    add(self, PROCESSES, "@source: {start: 0, steps: [loop: [wait: exponential(1 + 0.?), spawn: $job]]}");
    add(self, PROCESSES,
        "@job: {locals: {born: time, rank: 'floor(uniform(0, 3))'}, steps: ["
        "{request: {resource: &crew, priority: rank, preempt: rank > 1, timeout: ?, else: [exit]}}, "
        "set: {$load: $load + 0.?}, wait: 'uniform(0.5, 2.?)', set: {$load: $load / 2}, release: &crew, "
        "tally: {@stay: time - born}, put: {store: &bin, value: born}], on_interrupt: [wait: 0.?]}");
    add(self, PROCESSES,
        "@sink: {start: ?, locals: {item: 0}, steps: [loop: [get: {store: $bin, into: item}, wait: 0.?]]}");
    maybe(self, PROCESSES, "@pest: {start: [1?, 2?.5, 4?], steps: [interrupt: &job]}");
    maybe(self, PROCESSES,
          "@picker: {start: 0, steps: [loop: [get: {store: &bin, where: time > item + ? or item < $load, "
          "timeout: "
          "1?}, wait: {till: time + 0.?}]], on_interrupt: [wait: 0.?]}");
    maybe(self, PROCESSES,
          "@cleaner: {start: 0, count: 3, steps: [loop: [until: {condition: &load > 0.?, timeout: ?}, set: "
          "{&load: &load / 2}, wait: exponential(?)]]}");
}

/* Orders go by a routing through machines that fail, and leave in batches. */
static void add_shop(const part *self) {
    either(self, RESOURCES,
           "@mill: {over: station, capacity: 2, failures: {up: exponential(?), down: 'uniform(0, ?)', clock: "
           "busy}}",
           "@mill: {over: station, capacity: 2, overtake: true, failures: {up: 1?, down: 1 + $load / 9}}");
    add(self, STORES, "@rack: {fields: [job, born]}");
    add(self, TALLIES, "@flow: {over: job}");
    add(self, PROCESSES, "@door: {start: 0, steps: [loop: [wait: exponential(1.?), spawn: $order]]}");
    add(self, PROCESSES,
        "@order: {locals: {kind: bernoulli(0.?), op: 0, born: time}, steps: [loop: ["
        "{if: 'not route.has(kind, op)', then: [break]}, call: {process: $visit, with: {"
        "place: 'route.station(kind, op)', lasts: 'route.lasts(kind, op) * uniform(0.5, 1.?)'}}, set: {op: "
        "op + 1}], "
        "put: {store: $rack, value: {job: kind, born: born}}, tally: {'$flow[kind]': time - born}, "
        "record: {rows: {job: kind, value: born}}]}");
    either(self, PROCESSES,
           "@visit: {locals: {place: 0, lasts: 0, since: time}, steps: [request: {resource: '$mill[place]', "
           "rank: (time - since) / lasts + &load, priority: lasts < 0.?, preempt: true}, wait: lasts, "
           "release: '$mill[place]'], on_preempt: [set: {remaining: lasts}]}",
           "@visit: {locals: {place: 0, lasts: 0, done: 0}, steps: [request: {resource: '$mill[place]', "
           "units: 1 + (lasts < 0.?), rank: 'uniform(0, 1) - lasts'}, "
           "work: {rates: {done: 1 + soft($heat)}, until: done >= lasts}, release: '$mill[place]']}");
    either(self, PROCESSES,
           "@lorry: {start: 0, steps: [loop: [get: {store: $rack, count: 3, rank: -item.born}, wait: ?]]}",
           "@lorry: {start: 0, locals: {born: 0}, steps: [loop: [get: {store: $rack, count: 2, into: {born: "
           "born}, "
           "where: time > item.born + ?, rank: item.job * $load, timeout: ?}, record: {rows: {job: 0, value: "
           "born}}]]}");
    maybe(self, PROCESSES,
          "@foreman: {start: [1?, 3?.5], steps: [suspend: $order, wait: 2.?, resume: $order]}");
    add(self, RESULTS, "@cost: '$flow.mean + sum($mill[*].down) + quantile($stay, 0.?)'");
}

static void add_plant(const part *self) {
    add(self, OPERATORS, "{id: @sp, op: schedule, value: 2?, period: %}");
    add(self, OPERATORS, "{id: @wind, op: ou, std: 0.?, tau: 1?, period: %}");
    add(self, OPERATORS, "{id: @seen, op: white_noise, std: 0.?, period: %, inputs: {u: $heat}}");
    add(self, OPERATORS, "{id: @pid, op: pid, Kc: 0.3?, Ti: 3?, period: %, inputs: {pv: $seen, sp: $sp}}");
    add(self, OPERATORS, "{id: @valve, op: fopdt, tau: ?, theta: 1.?, period: %, inputs: {u: $pid}}");
    add(self, OPERATORS,
        "{id: @push, op: sum, weights: [1, 1, 0.1], period: %, inputs: {in0: $valve, in1: $wind, in2: "
        "&load}}");
    maybe(self, INTERVENTIONS, "{at: 1?.5, target: $sp, value: 3?, profile: ramp, over: 1?}");
    maybe(self, INTERVENTIONS, "{at: 2?, target: $load, value: 1.?, action: scale, profile: ramp, over: ?}");
    maybe(self, PROCESSES,
          "@guard: {start: 0, steps: [loop: [until: &wind > 0.1?, set: {$sp: $sp + 0.?}, tally: {@trips: "
          "time}, wait: ?]]}");
}

static void add_physics(const part *self) {
    if (!pick(self, 0, 2)) {
        add(self, OPERATORS, "{id: @heat, op: lag, tau: 1?, period: %, inputs: {u: $push}}");
        return;
    }
    add(self, CONTINUOUS, "@heat: {guess: 0, rate: ($push - $heat + 0.0? * &heat) / 1?}");
    add(self, CONTINUOUS, "@wear: {initial: 0, rate: 'if($load > 1, 0.?, 0.0?) - 0.01 * $wear'}");
    maybe(self, TRIGGERS, "{when: $wear > 1.?, do: [set: {$wear: 0}, tally: {@services: time}]}");
    maybe(self, PROCESSES,
          "@bake: {start: ?, locals: {core: 0}, steps: [loop: [set: {core: ?}, "
          "work: {rates: {core: 0.? * ($heat - core), $heat: -0.0?}, until: core >= 1?, timeout: 1?}, "
          "tally: {@baked: core}, wait: exponential(?)]]}");
}

/* An array, and some of what keeps a run out of the lanes: unknowns, delays and slides. */
static void add_equations(const part *self) {
    add(self, VARIABLES, "@spot: 0.5");
    add(self, CONTINUOUS,
        "@rod: {over: {i: 3}, initial: i, rate: '(if(i > 0, $rod[i - 1], $inlet) - $rod[i]) / ? + "
        "0.0? * head($load, $rod[floor($spot)])'}");
    add(self, PROCESSES,
        "@probe: {start: 0, steps: [loop: [until: {condition: 'mean($rod[*]) > $inlet', timeout: ?}, "
        "set: {$spot: 'argmax($rod[*]) + 0.5'}, record: {rows: {job: 1, value: $inlet}}, wait: "
        "exponential(?), "
        "set: {'$rod[floor($spot)]': 0.?}]]}");
    switch (pick(self, 0, 2 + self->may_be_implicit * 2)) {
    case 0:
        add(self, EQUATIONS, "@inlet: soft($heat) + &load");
        break;
    case 1:
        either(self, EQUATIONS, "@inlet: 'delay(soft($heat) + &load - $rod[2] / 2, 1.?)'",
               "@inlet: '&load + 0.? * delay($inlet, ?.5)'");
        break;
    case 2:
        add(self, CONTINUOUS, "@weir: {initial: 0, rate: &load - 0.? - $inlet}");
        either(self, EQUATIONS, "@inlet: 'if($weir >= 0.?, 2, 0)'", "@inlet: sign($weir) * 1.?");
        break;
    case 3:
        add(self, UNKNOWNS, "@inlet: {zero: '$inlet^3 + $inlet + $rod[2] - delay(&load, ?) - soft($heat)'}");
        break;
    default:
        add(self, UNKNOWNS,
            "@pipe: {over: {i: 2}, guess: 1, zero: '$pipe[i] * abs($pipe[i]) + sum($pipe[*]) / ? - &load + "
            "$rod[i]'}");
        add(self, EQUATIONS, "@inlet: '$pipe[0] - $pipe[1] / ?'");
    }
    maybe(self, TRIGGERS,
          "{when: '$rod[2] > 1.?', do: [set: {$load: $load / 2}, tally: {@peaks: 'der($rod[2])'}]}");
}

/* Integrals that go to and fro, or stay at 0, between switches at random times. */
static void add_switches(const part *self) {
    static const char *const flips[] = {"1 - $level", "-$level", "'integer(-1, 1)'", "'bernoulli(0.?) * ?'"};
    static const char *const rates[] = {"$level",
                                        "$level - 0.5",
                                        "$level * 1e-1?",
                                        "$level * &level",
                                        "($level - $area) / ?",
                                        "'if($area < ?, 1, 0.?) * $level'",
                                        "$level * sin(time / ?)",
                                        "'min($level, 1) - 0.? * sqrt(max($area, 0))'"};
    g_autofree char *flipper =
        g_strdup_printf("@flipper: {start: 0, steps: [loop: [wait: exponential(?), set: {$level: %s}]]}",
                        flips[pick(self, 0, G_N_ELEMENTS(flips) - 1)]);
    g_autofree char *area =
        g_strdup_printf("@area: {initial: 0, rate: %s}", rates[pick(self, 0, G_N_ELEMENTS(rates) - 1)]);
    add(self, VARIABLES, "@level: 1");
    add(self, PROCESSES, flipper);
    add(self, CONTINUOUS, area);
    if (!pick(self, 0, 2))
        add(self, TRIGGERS, "{when: $area > ?0, do: [set: {$area: 0}]}");
}

static void write_sections(GString *text, GString *const *sections) {
    for (section each = 0; each < SECTIONS; each++) {
        bool is_list = each == OPERATORS || each >= TRIGGERS;
        g_string_append_printf(text, is_list ? "%s: [%s], " : "%s: {%s}, ", section_keys[each],
                               sections[each]->str);
        g_string_truncate(sections[each], 0);
    }
}

static const char shared[] =
    "sets: {job: [gear, shaft], station: [lathe, drill]}, functions: {'soft(v)': v^2 / (99 + v^2)}, tables: {"
    "route: {key: [job, op], columns: [job, op, station, lasts], "
    "rows: [[gear, 0, lathe, 1], [gear, 1, drill, 0.5], [shaft, 0, drill, 2]]}, "
    "head: {grid: [a, b], y: m, columns: [a, b, m], rows: [[0, 0, 1], [0, 2, 0], [3, 0, 4], [3, 2, -2]]}}";

static char *write_model(unsigned seed, bool split, int duration, void (*add_part)(const part *)) {
    static const char *const names[] = {"a", "b", "c", "d"}, *const prefixes[] = {"a.", "b.", "c.", "d."};
    static const char *const methods[] = {"auto", "auto",  "rkf45", "auto",    "rk8pd",
                                          "auto", "msbdf", "auto",  "msadams", "rk4imp"};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    const char *method = methods[seed % G_N_ELEMENTS(methods)];
    part self = {random, .may_be_implicit = g_str_equal(method, "auto")};
    for (section each = 0; each < SECTIONS; each++)
        self.sections[each] = g_string_new(NULL);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "{duration: %d, seed: %u, runs: 3, solver: {method: %s}, %s, environments: {",
                    duration, seed, method, shared);
    int count = pick(&self, 1, G_N_ELEMENTS(names));
    for (int i = 0; i < count; i++) {
        self.full = names[i];
        self.own = split ? "" : prefixes[i];
        self.other = names[pick(&self, 0, count - 1)];
        self.period = pick(&self, 1, 3);
        add_part(&self);
        if (split) {
            g_string_append_printf(text, "%s: {", names[i]);
            write_sections(text, self.sections);
            g_string_append(text, "}, ");
        }
    }
    g_string_append(text, "}, ");
    write_sections(text, self.sections);
    for (section each = 0; each < SECTIONS; each++)
        g_string_free(self.sections[each], true);
    return g_string_free(g_string_append(text, "}"), false);
}

static void add_everything(const part *self) {
    add_queues(self);
    add_plant(self);
    add_physics(self);
    if (pick(self, 0, 1))
        add_shop(self);
    if (pick(self, 0, 1))
        add_equations(self);
}

char *random_model(unsigned seed, bool split) {
    return write_model(seed, split, RANDOM_MODEL_DURATION, add_everything);
}

char *long_random_model(unsigned seed, int duration) {
    return write_model(seed, true, duration, add_everything);
}

char *random_switches(unsigned seed, int duration) {
    return write_model(seed, true, duration, add_switches);
}

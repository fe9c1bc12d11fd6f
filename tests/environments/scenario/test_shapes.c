/* Every key of the vocabulary is given every shape, in scenarios that are otherwise right. */
#include "tests/suite.h"

#include <orrery/orrery.h>

static const char shapes_text[] =
    "note: ['', x, -1, [], [x], [[x]], [[1, 2]], [{x: 1}], {}, {x: 1}, {x: [1]}, {x: {y: 1}}]";

static const char *const scenarios[] = {
    "duration: 5\nparameters: {k: 1}\nvariables: {v: k}\nsweep: {k: [1]}\nprecision: {of: v, relative: 1}\n"
    "statistics: {v: {quantiles: [0.5], histogram: {lo: 0, hi: 1}}}\noutput: {signals: [v]}\naliases: {w: "
    "v}\n"
    "labels: {v: {unit: m}}\nread_only: {w: true}\ntables: {t: {rows: [[0, 1]]}, u: {x: [0], y: [1]}}\n"
    "continuous: {x: {rate: e}}\nequations: {e: 1}\nsolver: {rtol: 1e-6}\nenvironments: {c: {count: 1, "
    "members: {0: {dt: 1}}}}\n"
    "triggers: [{when: v > 1, do: [stop]}]\ninterventions: [{at: 1, target: v, value: 2}]",

    "duration: 5\nvariables: {v: 1}\nexpect: [{kind: stat, signal: v, stat: mean, at_least: 0}]",

    "duration: 1\nsets: {c: [a], n: 1}\nfunctions: {f(x): x}\nparameters: {k: {over: {i: c}, value: {a: "
    "1}}}\n"
    "variables: {v: {over: {i: n}, value: [1]}}\nports: {u: {over: [c]}}\ntallies: {t: {over: {i: c}}}\n"
    "equations: {e: {over: c, value: f(k)}}\nstores: {s: {over: {i: 1}}}\n"
    "resources: {r: {over: {i: 1}, failures: {up: 1, down: 1}}}\n"
    "continuous: {x: {over: {i: 1}, rate: 1}, 'x[0]': {rate: 2}}\nunknowns: {z: {over: {i: 1}, zero: z - 1}}",

    "duration: 1\nrecords: {q: [f]}\n"
    "processes: {p: {steps: [record: {w: {f: 1}}, call: {process: o}]}, o: {steps: [wait: 1]}}",

    "sets: {job: [a]}\nvariables: {v: 'k.v(a) + g(1)'}\nresources: {r: {schedule: {table: c.n}}}\n"
    "tables: {k: {key: [job], columns: [job, v], rows: [[a, 1]]}, c: {columns: [t, m, n], rows: [[0, 1, "
    "2]]},\n"
    "  g: {grid: i, y: v, columns: [i, v], rows: [[0, 1]]}}",

    "family: {plants: 1}\ntables: {t: {x: [0]}}\nprocesses: {p: {start: {table: t}, steps: [wait: 1]}}\n"
    "init: {coarse: {until: 1, model: {processes: {p: {steps: [wait: 1]}}}, processes: {p: {as: p}}}}",

    "resources: {r: {schedule: [[0, 1]]}}\nstores: {s: {fields: [f]}}\ntanks: {k: {}}\nevents: "
    "[e]\nrendezvous: [m]\n"
    "variables: {v: 0}\nprocesses: {p: {locals: {l: 0}, steps: [wait: {for: 1}, until: {condition: v},\n"
    "  heading: {target: v, goal: l}, spawn: {process: p, event: {kind: a, text: b}},\n"
    "  work: {rates: {l: 1}}, ramp: {target: v, to: 1, over: 1}, log: {text: a}, request: {resource: r},\n"
    "  release: {resource: r}, put: {store: s}, get: {store: s}, signal: {event: e}, host: {rendezvous: m},\n"
    "  visit: {rendezvous: m}, spawn: {process: p}, interrupt: {process: p}, suspend: {process: p},\n"
    "  resume: {process: p}, kill: {process: p}, set: {v: 1}, tally: {y: 1}, capacity: {r: 1}, loop: [wait: "
    "1]]}}",

    "init: none\ntemplates:\n  gauge: {options: {span: [0, 1]}, ports: {u: 0}}\n"
    "  t: {ports: {u: 0}, options: {o: a}, choices: {o: [a]}, parts: [{when: {o: a}, adds: {}}],\n"
    "    notices: [{when: 1, text: a, shows: {s: 1}}],\n"
    "    exports: {out: {from: u, inner: [x]}}, fault_kinds: {f: {steps: []}}, task_kinds: {k: {steps: "
    "[]}},\n"
    "    degradation_kinds: {d: {parameters: {rate: 1}}}}\n"
    "units: [{id: a, template: t, o: a}]\nregimes: {r: {a.u: 1}}\n"
    "exogenous: [{target: z, source: {kind: constant}, measured: {tag: g, sensor: gauge}}]\n"
    "plan: {production: {next: {r: {r: 1}}, campaign: {r: 1}}, maintenance: [{task: k, target: a, at: 1}]}\n"
    "faults: [{target: a, every: 1, kinds: {f: 1}}]\ndegradation: [{target: a, kind: d}]\n"
    "operators: [{id: y, op: sum, weights: [1], inputs: {in0: z}}]\n"
    "triggers: [{when: y > 1, do: [task: {name: k, target: a}]}]",
};

typedef struct {
    const orr_spec *root, *shapes;
    GHashTable *tried; /* the tables whose keys have all been tried */
} trial;

static void assert_compiles_or_has_places(const trial *self, const char *key) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_model) model = orr_model_new(self->root, &error);
    g_autoptr(orr_experiment) experiment = model ? orr_experiment_new(model, NULL, &error) : NULL;
    size_t count = 0;
    const orr_problem *problems = orr_error_problems(error, &count);
    ck_assert(experiment ? !count : count);
    for (size_t i = 0; i < count; i++)
        ck_assert_msg(problems[i].place.file, "under '%s', this has no place: %s", key ?: "-",
                      problems[i].text);
}

/* With no key, as a list's last item. */
static void try_shapes(const trial *self, orr_spec *parent, const char *key) {
    ORR_SPEC_EACH(shape, self->shapes) {
        orr_spec_put(parent, key, orr_spec_copy(shape));
        assert_compiles_or_has_places(self, key);
        orr_spec_free(orr_spec_take_item(parent, orr_spec_length(parent) - 1));
    }
}

static const orr_key *key_called(const orr_key *keys, const char *name) {
    for (; keys && keys->name && name; keys++)
        if (g_str_equal(keys->name, name) || g_str_equal(keys->name, "*"))
            return keys;
    return NULL;
}

static void try_absent_keys(const trial *self, orr_spec *map, const orr_key *keys) {
    if (keys && orr_spec_kind_of(map) == ORR_SPEC_MAP && g_hash_table_add(self->tried, (void *)keys))
        for (; keys->name; keys++)
            if (!orr_spec_get(map, keys->name))
                try_shapes(self, map, keys->name);
}

/* Each child is taken out in turn, and put back at the end, which leaves them in their order. */
static void try_below(const trial *self, orr_spec *node, orr_key key) {
    bool is_wrapper = key.shape & ORR_SHAPE_NAMED || orr_spec_kind_of(node) == ORR_SPEC_LIST;
    orr_key item = {.keys = key.shape & ORR_SHAPE_STEPS ? orr_step_keys() : key.keys};
    try_absent_keys(self, node, is_wrapper ? NULL : key.keys);
    for (size_t i = orr_spec_length(node); i--;) {
        g_autofree char *name = g_strdup(orr_spec_key(orr_spec_item(node, 0)));
        orr_spec *child = orr_spec_take_item(node, 0);
        try_shapes(self, node, name);
        const orr_key *known = is_wrapper ? &item : key_called(key.keys, name);
        try_below(self, orr_spec_put(node, name, child), known ? *known : (orr_key){0});
    }
}

static void assert_all_tried(const trial *self, const orr_key *keys) {
    for (; keys->name; keys++) {
        if (!keys->keys || keys->keys == orr_scenario_keys())
            continue;
        ck_assert_msg(g_hash_table_contains(self->tried, keys->keys), "no scenario here has a map under '%s'",
                      keys->name);
        assert_all_tried(self, keys->keys);
    }
}

START_TEST(every_key_takes_a_shape_or_refuses_it_at_a_place) {
    g_autoptr(orr_spec) shapes = orr_scenario_parse(shapes_text, "shapes", NULL);
    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    trial self = {NULL, orr_spec_get(shapes, "note"), tried};
    for (size_t i = 0; i < G_N_ELEMENTS(scenarios); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(orr_spec) root = orr_scenario_parse(scenarios[i], NULL, &error);
        orr_model_unref(orr_model_new(self.root = root, &error));
        assert_no_error(error);
        try_below(&self, root, (orr_key){.keys = orr_scenario_keys()});
    }
    /* This one cannot be right without a file. */
    g_autoptr(orr_spec) saved =
        orr_scenario_parse("init: {from: {file: absent.orr, processes: {p: {as: p}}}}", NULL, NULL);
    self.root = saved;
    try_below(&self, saved, (orr_key){.keys = orr_scenario_keys()});
    assert_all_tried(&self, orr_scenario_keys());
    assert_all_tried(&self, orr_step_keys());
}

START_TEST(so_does_every_key_of_every_operator) {
    g_autoptr(orr_spec) shapes = orr_scenario_parse(shapes_text, "shapes", NULL);
    for (const orr_key *kind = orr_operator_keys(); kind->name; kind++) {
        g_autoptr(orr_spec) root = orr_scenario_parse("init: none\noperators: [{id: y}]", NULL, NULL);
        orr_spec *block = orr_spec_item(orr_spec_get(root, "operators"), 0);
        g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
        orr_spec_set(block, "op", kind->name);
        for (const orr_key *key = kind->keys; key && key->name; key++) {
            if (key->required)
                orr_spec_set(key->shape & ORR_SHAPE_LIST ? orr_spec_list(block, key->name) : block, key->name,
                             "0.5");
            for (const orr_key *port = key->keys; port && port->name; port++)
                orr_spec_set(orr_spec_map(block, key->name), port->name, "1");
        }
        try_below(&(trial){root, orr_spec_get(shapes, "note"), tried}, block, *kind);
    }
}

Suite *test_suite(void) {
    return SUITE_OF("shapes", every_key_takes_a_shape_or_refuses_it_at_a_place,
                    so_does_every_key_of_every_operator);
}

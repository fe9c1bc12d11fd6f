/* A value that is set from outside, or swept, changes the model or is refused. */
#include "running.h"

#include <orrery/experiment.h>

/* Takes `raw`. NULL if any stage refuses the assignment, which may be NULL. */
static orr_model *model_with(orr_spec *taken, const char *assignment, GError **error) {
    g_autoptr(orr_spec) raw = taken;
    if (!raw || (assignment && !orr_scenario_set(raw, assignment, error)))
        return NULL;
    g_autoptr(orr_model) model = orr_model_new(raw, error);
    g_autoptr(orr_experiment) experiment = model ? orr_experiment_new(model, NULL, error) : NULL;
    return experiment ? g_steal_pointer(&model) : NULL;
}

#define LOOP "dt: 10\nunits: [{id: TIC-1, template: temperature_loop}]\n"
#define STARTS_IN(values) "regimes: {a: {" values "}}\nplan: {start: a}\n"

static const struct {
    const char *text, *assignment, *name;
    double value;
} obeyed[] = {
    {LOOP "aliases: {goal: TIC-1.sp}\n" STARTS_IN("goal: 70"), "TIC-1.sp=60", "TIC-1.sp", 60},
    {LOOP "aliases: {goal: TIC-1.sp}\n" STARTS_IN("TIC-1.sp: 70"), "goal=60", "TIC-1.sp", 60},
    {LOOP "aliases: {goal: aim, aim: TIC-1.sp.value}\nparameters: {k: 30}\n" STARTS_IN("goal: 70"),
     "TIC-1.sp=2 * k", "TIC-1.sp", 60},
    {LOOP "aliases: {goal: TIC-1.sp}\nregimes: {a: {goal: 70}, b: {goal: 75}}\n"
          "plan: {production: {cycle: [a, b], campaign: 10}}",
     "TIC-1.sp=60", "TIC-1.sp", 60},
    {LOOP STARTS_IN("TIC-1.rsp: 70"), "TIC-1.sp=60", "TIC-1.rsp", 70},
    {LOOP STARTS_IN("TT-1.installed: 1") "init: none", "TIC-1.sensor.installed=0", "TT-1.installed", 0},
    {LOOP STARTS_IN("TT-1.installed: 1") "init: none", "TT-1.installed=0", "TT-1.installed", 0},
    {"variables: {v: 1}\nenvironments: {c: {regimes: {a: {v: 2}}, plan: {start: a}}}", "v=3", "v", 3},
    {"continuous: {x: {initial: 1}}\naliases: {y: x}\n" STARTS_IN("y: 2"), "x=3", "x", 3},
    {"resources: {r: {schedule: [[1h, 2]]}}", "r.capacity=3", "r.capacity", 3},
    {"parameters: {n: 1}\nparts: [{when: n > 5, adds: {}, otherwise_if_drawn: true, otherwise: {variables: "
     "{v: 4}}}]",
     "n=2", "v", 4},
    {"options: {o: a}\nvariables: {v: 1}\nparts: [{when: {o: b}, adds: {variables: {v: 2}}}]", "o=a", "v", 1},
    {"parameters: {n: 0}\nenvironments: {c: {count: 2, variables: {v: 0}}}\n"
     "processes: {p: {start: 0, steps: [set: {'c[n].v': 4}]}}",
     "n=1", "c[1].v", 4},
    {"parameters: {k: 1}\nvariables: {v: k}\nsweep: {k: [1, 2]}", "k=5", "v", 5},
    {"parameters: {k: 1}\nenvironments: {c: {parameters: {k: 2 * k}, variables: {v: k}}}", "k=5", "c.v", 10},
    {LOOP "variables: {v: TIC-1.Kc}\nsweep: {TIC-1.tuning: [manual, simc]}", "TIC-1.detune=2", "v", 4},
};

START_TEST(a_setting_is_obeyed) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_model) model =
        model_with(orr_scenario_parse(obeyed[_i].text, NULL, &error), obeyed[_i].assignment, &error);
    assert_no_error(error);
    g_autoptr(orr_env) env = orr_env_start(model, NULL, &error);
    assert_no_error(error);
    assert_at(env, 0, obeyed[_i].name, obeyed[_i].value, 1e-12);
    assert_at(env, 25, obeyed[_i].name, obeyed[_i].value, 1e-12);
}

static const char *const refused[][3] = {
    {"resources: {r: {schedule: [[0, 2]]}}", "r.capacity=3", "'r.capacity' has no effect: its schedule"},
    {"parameters: {n: 1}\nresources: {r: {capacity: n, schedule: [[0, 2]]}}", "n=3", "the parameter 'n'"},
    {"resources: {r: {schedule: [[0, 2]]}}\nsweep: {r.capacity: [1, 2]}", NULL,
     "scenario:2:9: sweeping 'r.capacity'"},
    {"processes: {p: {steps: []}}", "p.count=3", "no 'start'"},
    {"parameters: {a: 1, b: a}\nnote: a and b", "a=2", "reads the parameter 'a'"},
    {"parameters: {k: 1}\nenvironments: {c: {parameters: {k: 2}, variables: {v: k}}}", "k=5",
     "the parameter 'k'"},
    {"options: {o: 1}", "o=2", "nothing in the model uses it"},
    {LOOP, "TIC-1.detune=2", "the parameter 'TIC-1.detune'"},
    {LOOP STARTS_IN("TIC-1.pid.Kc: 2"), "TIC-1.Kc=3", "the parameter 'TIC-1.Kc'"},
    {LOOP "aliases: {goal: TIC-1.sp}\nsweep: {goal: [60, 70]}", "TIC-1.sp=50", "the sweep replaces it"},
    {LOOP "aliases: {goal: TIC-1.sp}\nsweep: {goal: [60], TIC-1.sp: [70]}", NULL, "sweeping 'goal'"},
    {LOOP "variables: {v: 1}\nexogenous: [{target: TIC-1.sp, from: v}]", "TIC-1.sp=50", "it follows 'v'"},
    {"variables: {v: 1}\nenvironments: {c: {ports: {u: 0}}}\nexogenous: [{target: c.u, source: {kind: "
     "constant}}]",
     "c.ports.u=5", "has no effect"},
    {"tables: {t: {rows: [[0, 1]]}}", "tables.t.decimal=,", "only as a file is read"},
};

START_TEST(a_setting_with_no_effect_is_refused_with_the_cause) {
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(model_with(orr_scenario_parse(refused[_i][0], NULL, NULL), refused[_i][1], &error));
    assert_error_says(error, refused[_i][2]);
}

/* All the names of the examples. The compiler says which parameters are idle: it does without them. */

static void add_name(GPtrArray *names, const char *prefix, const char *owner, const char *key) {
    g_ptr_array_add(names, g_strconcat(prefix, owner, key ? "." : "", key, NULL));
}

static void list_names(const orr_spec *environment, const char *prefix, GPtrArray *names) {
    static const char *const sections[] = {"parameters", "variables", "aliases", "equations", "continuous",
                                           "resources",  "stores",    "tanks",   "processes", "operators"};
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        ORR_SPEC_EACH(entry, orr_spec_get(environment, sections[i])) {
            const char *owner = orr_spec_key(entry) ?: orr_spec_text(orr_spec_get(entry, "id"));
            add_name(names, prefix, owner, NULL);
            ORR_SPEC_EACH(key, entry)
                if (orr_spec_text(key) &&
                    !g_strv_contains((const char *[]){"id", "op", NULL}, orr_spec_key(key)))
                    add_name(names, prefix, owner, orr_spec_key(key));
        }
    }
    ORR_SPEC_EACH(child, orr_spec_get(environment, "environments")) {
        g_autofree char *inner = g_strconcat(prefix, orr_spec_key(child), ".", NULL);
        list_names(child, inner, names);
    }
}

/* Returns whether it dropped any. A parameter that is needed goes back, at the end. */
static bool drop_idle(const orr_spec *plain, orr_spec *environment) {
    orr_spec *parameters = orr_spec_get(environment, "parameters");
    bool dropped = false;
    for (size_t i = orr_spec_length(parameters); i--;) {
        g_autofree char *name = g_strdup(orr_spec_key(orr_spec_item(parameters, i)));
        g_autoptr(orr_spec) value = orr_spec_take_item(parameters, i);
        g_autoptr(orr_model) without = orr_model_new(plain, NULL);
        dropped |= without != NULL;
        if (!without)
            orr_spec_put(parameters, name, g_steal_pointer(&value));
    }
    ORR_SPEC_EACH(child, orr_spec_get(environment, "environments"))
        dropped |= drop_idle(plain, child);
    return dropped;
}

/* Whether they differ, other than in parameters that `lean` has dropped from `whole`. */
static bool differs(const orr_spec *changed, const orr_spec *whole, const orr_spec *lean) {
    if (orr_spec_kind_of(changed) != ORR_SPEC_MAP || !whole)
        return !orr_spec_equal(changed, whole);
    ORR_SPEC_EACH(entry, changed) {
        const orr_spec *old = orr_spec_get(whole, orr_spec_key(entry)),
                       *kept = orr_spec_get(lean, orr_spec_key(entry));
        if ((kept || !old) && differs(entry, old, kept))
            return true;
    }
    return false;
}

static const char *const examples[] = {"batch_reactor", "bouncing_ball", "furnace_coarse", "furnace_fine",
                                       "homeostat",     "reheat",        "site",           "warm_furnace"};

START_TEST(every_name_of_an_example_changes_it_or_is_refused) {
    g_autofree char *path = g_strdup_printf(SOURCE_ROOT "/examples/%s.yaml", examples[_i]);
    g_autoptr(orr_spec) raw = orr_scenario_read(path, NULL), whole = orr_scenario_expand(raw, NULL);
    g_autoptr(orr_spec) lean = orr_spec_copy(whole);
    while (drop_idle(lean, lean))
        continue;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    list_names(whole, "", names);
    size_t accepted = 0;
    for (unsigned i = 0; i < names->len; i++) {
        g_autofree char *assignment = g_strconcat(names->pdata[i], "=70.0", NULL);
        g_autoptr(GError) error = NULL;
        g_autoptr(orr_model) model = model_with(orr_spec_copy(raw), assignment, &error);
        ck_assert_msg(model ? differs(orr_model_description(model), whole, lean) : error != NULL,
                      "%s changes nothing", assignment);
        accepted += model != NULL;
    }
    ck_assert_uint_gt(accepted, 0);
}

Suite *test_suite(void) {
    TCase *tests = NULL;
    Suite *suite = scratch_suite("settings", &tests);
    add_each(tests, a_setting_is_obeyed, obeyed);
    add_each(tests, a_setting_with_no_effect_is_refused_with_the_cause, refused);
    add_each(tests, every_name_of_an_example_changes_it_or_is_refused, examples);
    return suite;
}

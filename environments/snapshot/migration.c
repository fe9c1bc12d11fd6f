/* Each rewrite spells out, in today's keys, a default or a reading that an older release had. */
#include "environments/snapshot/migration.h"

#include "environments/scenario/distribution_map.h"
#include "environments/scenario/expansion.h"
#include "environments/scenario/yaml_reader.h"

#include <string.h>

typedef struct {
    uint32_t format; /* This is the last format that needs it. */
    /* Called for each map of an environment's keys. The top is the scenario itself, or a coarse model. */
    void (*rewrite)(orr_spec *environment, bool is_top);
} migration;

/* An offset of a day or more was let through, and meant no real zone. */
static void drop_impossible_offset(orr_spec *owner) {
    g_autoptr(GRegex) offset =
        g_regex_new("(:\\d\\d\\D*)[-+]((2[4-9]|[3-9]\\d):?\\d{0,2}|\\d\\d?:?[6-9]\\d)$", 0, 0, NULL);
    const char *start = orr_tree_text(owner, "start");
    g_autofree char *local = start ? g_regex_replace(offset, start, -1, 0, "\\1", 0, NULL) : NULL;
    if (local)
        orr_spec_set(owner, "start", local);
}

/* Every rate counted per second, and the keys for reading a file were ignored without one. */
static void spell_out_tables(orr_spec *environment, G_GNUC_UNUSED bool is_top) {
    drop_impossible_offset(orr_spec_get(environment, "output"));
    ORR_SPEC_EACH(table, orr_spec_get(environment, "tables")) {
        if (!orr_tree_is(table, ORR_SPEC_MAP))
            continue;
        orr_spec_set(table, "per", "1");
        orr_tree_remove(table, "decimal");
        orr_tree_remove(table, "dates");
        drop_impossible_offset(table);
    }
}

/* A schedule did not give the capacity at the start. */
static void spell_out_capacities(orr_spec *environment, G_GNUC_UNUSED bool is_top) {
    ORR_SPEC_EACH(resource, orr_spec_get(environment, "resources"))
        if (orr_spec_get(resource, "schedule") && !orr_spec_get(resource, "capacity"))
            orr_spec_set(resource, "capacity", "1");
}

/* The steady start followed every hand-over. */
static void settle_after_hand_over(orr_spec *environment, G_GNUC_UNUSED bool is_top) {
    orr_spec *coarse = orr_spec_get(orr_spec_get(environment, "init"), "coarse");
    if (orr_spec_get(coarse, "model"))
        orr_spec_set(coarse, "settle", "true");
}

/* A drawn condition counted as false, ports and sources held between ticks, and options were pasted. */
static void spell_out_templates(orr_spec *environment, bool is_top) {
    ORR_SPEC_EACH(part, orr_spec_get(environment, "parts"))
        if (orr_spec_get(part, "otherwise"))
            orr_spec_set(part, "otherwise_if_drawn", "true");
    if (!is_top)
        return;
    orr_spec_set(environment, "sampled", "true");
    orr_spec_set(environment, "verbatim", "true");
}

/* A regime won over a value that was set or swept under another name, as it still does if it was set itself.
 */
static void let_regimes_win(orr_spec *environment, G_GNUC_UNUSED bool is_top) {
    ORR_SPEC_EACH(regime, orr_spec_get(environment, "regimes")) {
        ORR_SPEC_EACH(value, regime) {
            orr_place place = orr_spec_place(value);
            place.file = ORR_SET_PREFIX "regimes";
            orr_spec_locate(value, place, orr_spec_key_place(value));
        }
    }
}

/* A dead time that was set kept this much history, and could be set beyond it. */
static void spell_out_histories(orr_spec *environment, G_GNUC_UNUSED bool is_top) {
    static const char *const sections[] = {"operators", "custom"};
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        ORR_SPEC_EACH(block, orr_spec_get(environment, sections[i])) {
            const orr_spec *op = orr_spec_get(block, "op");
            const char *theta = orr_tree_text(block, "theta");
            if ((orr_tree_says(op, "delay") || orr_tree_says(op, "fopdt")) && orr_is_literal(theta) &&
                !orr_spec_get(block, "max_delay") && !orr_spec_get(block, "period"))
                orr_tree_printf(block, "max_delay", "max(4 * (%s), 1024 * (${dt}))", theta);
        }
    }
}

/* A campaign included its ramp, every jitter went either way, and a plan kept its written place. */
static void spell_out_plans(orr_spec *environment, G_GNUC_UNUSED bool is_top) {
    orr_spec *plan = orr_spec_get(environment, "plan");
    if (!orr_tree_is(plan, ORR_SPEC_MAP))
        return;
    orr_spec_set(plan, "order", "written");
    ORR_TREE_EACH(production, orr_spec_get(plan, "production"))
        if (orr_spec_get(production, "campaign"))
            orr_spec_set((orr_spec *)production, "includes_over", "true");
    ORR_SPEC_EACH(task, orr_spec_get(plan, "maintenance")) {
        const orr_spec *written = orr_spec_get(task, "jitter");
        g_autoptr(orr_spec) jitter = orr_is_distribution_map(written)
                                         ? orr_distribution_map_text(written, NULL)
                                         : orr_spec_copy(written);
        if (orr_spec_text(jitter) && *orr_spec_text(jitter))
            orr_tree_printf(task, "jitter", "uniform(-1, 1) * (%s)", orr_spec_text(jitter));
    }
}

/* Histories shared only their parameters, and a plant that could not start was not drawn again. */
static void spell_out_family(orr_spec *environment, G_GNUC_UNUSED bool is_top) {
    orr_spec *family = orr_spec_get(environment, "family");
    if (!orr_tree_is(family, ORR_SPEC_MAP))
        return;
    orr_spec_set(family, "shares", "parameters");
    orr_spec_set(environment, "redraws", "0");
}

/* The target of `from` could be a new name. A part declares it, as that leaves the options as they are. */
static void declare_wired_names(orr_spec *environment, G_GNUC_UNUSED bool is_top) {
    ORR_SPEC_EACH(entry, orr_spec_get(environment, "exogenous")) {
        if (!orr_spec_get(entry, "from") || !orr_tree_text(entry, "target"))
            continue;
        if (!orr_tree_is(orr_spec_get(environment, "parts"), ORR_SPEC_LIST))
            orr_spec_put(environment, "parts", orr_spec_new_list());
        orr_spec *part = orr_spec_add(orr_spec_get(environment, "parts"), NULL, "when", "1", NULL);
        orr_spec_add(orr_spec_map(part, "adds"), "ports", orr_tree_text(entry, "target"), "0", NULL);
    }
}

/* What has changed in process@1, as templates that extend those of the same name. */
static const char first_library[] =
    "control_loop: &loop\n"
    "  options: {simc_fallback: false}\n"
    "  task_kinds:\n"
    "    replace_valve: {steps: [set: {stiction.fs: fs, stiction.fd: fd}]}\n"
    "    stop:\n"
    "      locals: {duration: }\n"
    "      adds: {variables: {_stops: 0, _mode: 0, _man_out: 0}}\n"
    "      steps:\n"
    "        - {if: _stops == 0, then: [set: {_mode: mode.value, _man_out: man_out.value}]}\n"
    "        - set: {_stops: _stops + 1, mode: MAN, man_out: 0}\n"
    "        - wait: duration\n"
    "        - set: {_stops: _stops - 1}\n"
    "        - {if: _stops == 0, then: [set: {mode: _mode, man_out: _man_out}]}\n"
    "instrument: &sensor\n"
    "  fault_kinds:\n"
    "    sensor_bias:\n"
    "      locals: {magnitude: 2, over: 0}\n"
    "      steps: &shift\n"
    "        - set: {_goal: 'if(time < _due, _goal, bias.offset) + magnitude * percent',\n"
    "                _due: 'max(_due, time + over)'}\n"
    "        - {if: over <= 0, then: [set: {bias.offset: bias.offset + magnitude * percent}]}\n"
    "        - {if: time < _due, then: [ramp: {target: bias.offset, to: _goal, over: _due - time}]}\n"
    "    sensor_drift: {locals: {magnitude: 2, over: 1d}, steps: *shift}\n"
    "    sensor_noise:\n"
    "      locals: {magnitude: 5, over: 0}\n"
    "      adds: &noise {variables: {_noise_goal: 0, _noise_due: 0}}\n"
    "      steps:\n"
    "        - set: {_noise_goal: 'if(time < _noise_due, _noise_goal, noisy.std) * magnitude',\n"
    "                _noise_due: 'max(_noise_due, time + over)'}\n"
    "        - {if: over <= 0, then: [set: {noisy.std: noisy.std * magnitude}]}\n"
    "        - if: time < _noise_due\n"
    "          then: [ramp: {target: noisy.std, to: _noise_goal, over: _noise_due - time}]\n"
    "  task_kinds:\n"
    "    calibrate: {steps: [set: {bias.offset: 0, _due: 0}]}\n"
    "    replace_sensor:\n"
    "      adds: *noise\n"
    "      steps: [set: {bias.offset: 0, _due: 0, noisy.std: noise * percent, _noise_due: 0}]\n"
    "    remove_sensor:\n"
    "      locals: {duration: inf}\n"
    "      adds: &removal {variables: {_back: 0}}\n"
    "      steps:\n"
    "        - set: {installed: 0, _back: 'max(_back, time + duration)'}\n"
    "        - if: duration < inf\n"
    "          then: [wait: duration, {if: time >= _back * (1 - 1e-12), then: [set: {installed: 1}]}]\n"
    "    install_sensor: {adds: *removal, steps: [set: {installed: 1, _back: 0}]}\n"
    "  degradation_kinds:\n"
    "    sensor_drift:\n"
    "      parameters: {rate: , max: inf}\n"
    "      adds:\n"
    "        operators:\n"
    "          - {id: drift, op: ageing, rate: sensor_drift.rate / 1d, lo: -sensor_drift.max,\n"
    "             hi: sensor_drift.max}\n"
    "          - {id: drifted, op: sum, weights: [1, percent], inputs: {in0: lagged, in1: drift}}\n"
    "          - {id: bias, inputs: {u: drifted}}\n"
    "        labels: {drift: {role: degradation, unit: '%'}}\n"
    "      reset_by: [calibrate, replace_sensor]\n"
    "      reset: [set: {drift.reset: drift.reset + 1}]\n"
    "lag_loop: &lag\n"
    "  <<: *loop\n"
    "  parameters: {simc_theta: 'if(2 * step > max(theta, tau / 4) + theta, theta + 2 * step, theta)'}\n"
    "heating_loop: &heating\n"
    "  <<: *lag\n"
    "  fault_kinds:\n"
    "    fouling:\n"
    "      locals: {magnitude: 0.7, over: 2d}\n"
    "      adds: {variables: {_goal: 0, _due: 0}}\n"
    "      steps:\n"
    "        - set: {_goal: 'if(time < _due, _goal, plant.K) * magnitude', _due: 'max(_due, time + over)'}\n"
    "        - {if: over <= 0, then: [set: {plant.K: plant.K * magnitude}]}\n"
    "        - {if: time < _due, then: [ramp: {target: plant.K, to: _goal, over: _due - time}]}\n"
    "mixer: {options: {max_transit: 6h}}\n"
    "reactor: {<<: *heating, options: {max_residence: 6h, simc_fallback: false}}\n"
    "<<: {flow_loop: *lag, level_loop: *loop, temperature_loop: *heating,\n"
    "  heat_exchanger: *heating, thermocouple: *sensor, magnetic_flowmeter: *sensor, radar_level: *sensor,\n"
    "  online_analyzer: *sensor, lab: *sensor}\n";

static void restore_library(orr_spec *environment, bool is_top) {
    g_autoptr(orr_spec) changes =
        is_top ? orr_yaml_read(first_library, strlen(first_library), NULL, NULL) : NULL;
    ORR_SPEC_EACH(old, changes) {
        const char *name = orr_spec_key(old);
        orr_spec *templates = orr_spec_map(environment, "templates");
        const orr_spec *own = orr_spec_get(templates, name);
        if (own && !orr_tree_says(orr_spec_get(own, "extends"), name))
            continue;
        orr_spec *merged = orr_tree_at(orr_spec_copy(old), own);
        orr_spec_set(merged, "extends", name);
        orr_tree_merge(merged, own, NULL);
        orr_spec_put(templates, name, merged);
    }
}

/* The solver had an absolute tolerance by default, which children inherit. */
static void spell_out_atol(orr_spec *environment, bool is_top) {
    if (is_top && !orr_spec_get(orr_spec_get(environment, "solver"), "atol"))
        orr_spec_set(orr_spec_map(environment, "solver"), "atol", "1e-10");
}

static const migration migrations[] = {
    {1, spell_out_tables}, {1, spell_out_templates},  {1, let_regimes_win},        {1, spell_out_histories},
    {1, restore_library},  {1, spell_out_capacities}, {1, settle_after_hand_over}, {1, spell_out_atol},
    {1, spell_out_plans},  {1, spell_out_family},     {1, declare_wired_names},
};

static void apply(const migration *step, orr_spec *environment, bool is_top) {
    static const char *const bodies[] = {"environments", "templates"};
    static const char *const additions[] = {"parts", "fault_kinds", "task_kinds", "degradation_kinds"};
    if (!orr_tree_is(environment, ORR_SPEC_MAP))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++)
        ORR_SPEC_EACH(body, orr_spec_get(environment, bodies[i]))
            apply(step, body, false);
    for (size_t i = 0; i < G_N_ELEMENTS(additions); i++) {
        ORR_SPEC_EACH(entry, orr_spec_get(environment, additions[i])) {
            apply(step, orr_spec_get(entry, "adds"), false);
            apply(step, orr_spec_get(entry, "otherwise"), false);
        }
    }
    apply(step, orr_spec_get(orr_spec_get(orr_spec_get(environment, "init"), "coarse"), "model"), true);
    step->rewrite(environment, is_top);
}

void orr_migrate_scenario(orr_spec *scenario, uint32_t format) {
    for (const migration *step = migrations; step < migrations + G_N_ELEMENTS(migrations); step++)
        if (format <= step->format)
            apply(step, scenario, true);
}

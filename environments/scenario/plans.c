/* Maintenance plans and faults, as processes. */
#include "expansion.h"

#include <orrery/events.h>
#include <string.h>

orr_spec *orr_plan_process(orr_expansion *self, orr_level *level, const orr_spec *entry, const char *origin,
                           const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(GString) name = g_string_new(NULL);
    g_string_append_vprintf(name, format, arguments);
    va_end(arguments);
    orr_spec *processes = orr_spec_map(level->spec, "processes");
    char *wanted = orr_level_full_name(level, name->str);
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(self->process_names, wanted));
    for (size_t length = name->len; orr_spec_get(processes, name->str);)
        g_string_append_printf(g_string_truncate(name, length), "_%u", ++number + 1);
    g_hash_table_insert(self->process_names, wanted, GUINT_TO_POINTER(number));
    orr_spec *process = orr_tree_at(orr_spec_add(processes, name->str, "origin", origin, NULL), entry);
    orr_tree_put_copy(process, "lanes", orr_spec_get(entry, "lanes"));
    orr_tree_put_copy(process, "draws_by", orr_spec_get(entry, "draws_by"));
    orr_spec_list(process, "steps");
    return process;
}

void orr_plan_start(orr_level *level, orr_spec *process, const orr_spec *entry) {
    g_autoptr(orr_spec) lanes = orr_spec_take(process, "lanes");
    ORR_TREE_EACH(at, orr_spec_get(entry, "at")) {
        orr_spec *start = orr_spec_add(orr_spec_list(level->spec, "interventions"), NULL, "action", "start",
                                       "target", orr_spec_key(process), NULL);
        orr_tree_put_copy(orr_tree_at(start, entry), "at", at);
        orr_tree_put_copy(start, "lanes", lanes);
        orr_tree_put_copy(start, "draws_by", orr_spec_get(entry, "draws_by"));
    }
}

static bool keeps_written_order(const orr_level *level) {
    return orr_tree_says(orr_spec_get(orr_spec_get(level->spec, "plan"), "order"), "written");
}

void orr_plan_recur(const orr_level *level, orr_spec *process) {
    double rank = (double)MIN(orr_spec_length(orr_spec_get(level->spec, "processes")), ORR_MAX_PRIORITY - 1);
    orr_spec_set(process, "start", "0");
    bool leads = keeps_written_order(level) && !orr_spec_get(level->spec, "interventions");
    orr_spec_set_number(process, "priority", (leads ? ORR_MAX_PRIORITY : 0) - rank);
}

orr_spec *orr_plan_step(orr_spec *steps) {
    return orr_spec_put(steps, NULL, orr_spec_new());
}

void orr_plan_set_local(orr_spec *process, orr_spec *steps, const char *local, const char *value) {
    orr_spec_set(orr_spec_map(process, "locals"), local, "0");
    orr_spec_add(orr_plan_step(steps), "set", local, value, NULL);
}

void orr_plan_pick(orr_expansion *self, orr_level *level, orr_spec *process, orr_spec *steps,
                   const orr_spec *weights) {
    g_autoptr(GString) draw = g_string_new("discrete(");
    bool possible = false;
    size_t position = 0;
    orr_spec_set(orr_spec_map(process, "locals"), "_pick", "0");
    ORR_SPEC_EACH(weight, weights) {
        double value = 1;
        if (orr_level_constant(level, orr_spec_text(weight), &value) && !(value >= 0)) {
            ORR_FAIL(self->error, weight, "a weight must be 0 or more");
            return;
        }
        possible |= value != 0;
        g_string_append_printf(draw, "%zu, %s%s", position++, orr_spec_text(weight),
                               orr_spec_next(weight) ? ", " : ")");
    }
    if (possible)
        orr_spec_add(orr_tree_at(orr_plan_step(steps), weights), "set", "_pick", draw->str, NULL);
    else
        ORR_FAIL(self->error, weights, "at least one weight must be above 0");
}

orr_spec *orr_plan_branch(orr_spec *steps, size_t position) {
    orr_spec *step = orr_plan_step(steps);
    orr_tree_printf(step, "if", "_pick == %zu", position);
    return orr_spec_list(step, "then");
}

char *orr_plan_target(orr_expansion *self, orr_level *level, const char *target, orr_place place) {
    orr_wire_check_change(self, level, target, place);
    const char *name = target;
    const orr_declared_name *found = orr_level_resolve(self, &(orr_level *){level}, &name);
    const orr_spec *op = found ? orr_spec_get(found->node, "op") : NULL;
    if (!orr_tree_says(op, "ou") && !orr_tree_says(op, "ar"))
        return g_strdup(target);
    g_autofree char *source = orr_level_full_name(found->level, orr_tree_text(found->node, "id"));
    if (orr_level_find(self->declared, level, source) != found)
        orr_error_add(self->error, ORR_ERROR_SCENARIO, place,
                      "'%s' stands for an outer '%s', which the one here hides; rename one", target, source);
    return g_strconcat(source, ".mean", NULL);
}

/* The steps of one occurrence: due times stay on their grid, however each is jittered. */
static orr_spec *repeat(orr_spec *process, const orr_spec *entry) {
    const char *every = orr_tree_text(entry, "every"), *first = orr_tree_text(entry, "first");
    const char *jitter = orr_tree_text(entry, "jitter");
    orr_spec *steps = orr_spec_get(process, "steps");
    g_autofree char *due = g_strdup_printf("time + (%s)", first ?: every); /* A warm-up starts before 0. */
    orr_plan_set_local(process, steps, "_due", due);
    orr_spec *loop = orr_spec_list(orr_plan_step(steps), "loop");
    if (jitter)
        orr_tree_printf(orr_plan_step(loop), "wait", "max(0, _due + %s(%s) - time)",
                        orr_has_draw(jitter) ? "" : "uniform(-1, 1) * ", jitter);
    else
        orr_spec_set(orr_plan_step(loop), "wait", "max(0, _due - time)");
    orr_tree_printf(orr_spec_map(orr_plan_step(loop), "set"), "_due", "_due + (%s)", every);
    return loop;
}

static bool is_positive(orr_expansion *self, const orr_level *level, const orr_spec *every) {
    double value = 1;
    return !orr_level_constant(level, orr_spec_text(every), &value) || value > 0 ||
           ORR_FAIL(self->error, every, "'every' must be above 0");
}

static void lower_maintenance(orr_expansion *self, orr_level *level, const orr_spec *entry) {
    const orr_spec *at = orr_spec_get(entry, "at"), *every = orr_spec_get(entry, "every");
    const orr_spec *task = orr_spec_get(entry, "task"), *targets = orr_spec_get(entry, "target");
    if (!at == !every || (at && (orr_spec_get(entry, "first") || orr_spec_get(entry, "jitter")))) {
        ORR_FAIL(self->error, entry, "a task takes either 'at', or 'every' with its 'first' and 'jitter'");
        return;
    }
    const char *first_target = orr_spec_text(orr_spec_length(targets) ? orr_spec_item(targets, 0) : targets);
    if (!first_target || !is_positive(self, level, every))
        return;
    orr_spec *process = orr_plan_process(self, level, entry, "maintenance", "maintenance.%s.%s", first_target,
                                         orr_spec_text(task));
    if (at)
        orr_plan_start(level, process, entry);
    else
        orr_plan_recur(level, process);
    orr_spec *steps = at ? orr_spec_get(process, "steps") : repeat(process, entry);
    g_autoptr(orr_spec) call = orr_spec_new();
    orr_tree_put_copy(call, "id", orr_spec_get(entry, "id"));
    if (orr_spec_get(entry, "duration")) { /* One draw serves all the targets. */
        g_autofree char *duration = g_strdup_printf("max(0, %s)", orr_tree_text(entry, "duration"));
        orr_plan_set_local(process, steps, "_duration", duration);
        orr_spec_set(call, "duration", "_duration");
    }
    ORR_TREE_EACH(target, targets)
        orr_action_start(self, level, steps, ORR_ACTION_TASK, task, target, call);
}

static void lower_random_faults(orr_expansion *self, orr_level *level, const orr_spec *entry,
                                const orr_spec *target) {
    const orr_spec *kinds = orr_spec_get(entry, "kinds"), *magnitudes = orr_spec_get(entry, "magnitude");
    ORR_SPEC_EACH(magnitude, magnitudes) {
        orr_nearest nearest = {orr_spec_key(magnitude)};
        orr_tree_offer_keys(&nearest, kinds);
        if (!orr_spec_get(kinds, nearest.word))
            orr_tree_unknown(self->error, orr_spec_key_place(magnitude), &nearest,
                             "'%s' is not among the kinds", nearest.word);
    }
    if (!is_positive(self, level, orr_spec_get(entry, "every")) ||
        !orr_expansion_charge(self, orr_tree_weight(kinds), entry))
        return;
    orr_spec *process = orr_plan_process(self, level, entry, "fault", "faults.%s", orr_spec_text(target));
    if (!orr_tree_put_copy(process, "start", orr_spec_get(entry, "after")))
        orr_spec_set(process, "start", "0");
    orr_spec *loop = orr_spec_list(orr_plan_step(orr_spec_get(process, "steps")), "loop");
    orr_tree_printf(orr_plan_step(loop), "wait", "exponential(%s)", orr_tree_text(entry, "every"));
    orr_plan_pick(self, level, process, loop, kinds);
    size_t position = 0;
    ORR_SPEC_EACH(weight, kinds) {
        g_autoptr(orr_spec) name = orr_spec_new_text(orr_spec_key(weight));
        g_autoptr(orr_spec) call = orr_spec_new();
        orr_spec_locate(name, orr_spec_key_place(weight), ORR_NOWHERE);
        orr_tree_put_copy(call, "magnitude", orr_spec_get(magnitudes, orr_spec_key(weight)));
        orr_action_start(self, level, orr_plan_branch(loop, position++), ORR_ACTION_FAULT, name, target,
                         call);
    }
}

static void lower_fault(orr_expansion *self, orr_level *level, const orr_spec *entry) {
    const orr_spec *fault = orr_spec_get(entry, "fault"), *target = orr_spec_get(entry, "target");
    if (orr_spec_get(entry, "value") || orr_spec_get(entry, "action"))
        ORR_FAIL(self->error, entry, "a fault takes a 'magnitude', not a 'value' or an 'action'");
    orr_spec *process = orr_plan_process(self, level, entry, "fault", "fault.%s.%s", orr_spec_text(target),
                                         orr_spec_text(fault));
    orr_plan_start(level, process, entry);
    orr_action_start(self, level, orr_spec_get(process, "steps"), ORR_ACTION_FAULT, fault, target, entry);
}

static void keep_change(orr_expansion *self, orr_level *level, const orr_spec *entry, size_t position) {
    if (orr_spec_get(entry, "magnitude")) {
        ORR_FAIL(self->error, entry, "only a 'fault' has a 'magnitude'; a change takes a 'value'");
        return;
    }
    if (orr_spec_get(entry, "over") && orr_is_mode(self, level, orr_tree_text(entry, "value")))
        ORR_FAIL(self->error, entry, "a mode cannot be ramped; remove 'over'");
    orr_spec *change = orr_tree_put_copy(orr_spec_list(level->spec, "interventions"), NULL, entry);
    if (!orr_spec_get(entry, "id"))
        orr_tree_printf(change, "id", "%s%sinterventions[%zu]", level->path, *level->path ? "." : "",
                        position);
    const orr_spec *written = orr_spec_get(entry, "target");
    g_autofree char *target = orr_plan_target(self, level, orr_spec_text(written), orr_spec_place(written));
    orr_tree_at(orr_spec_set(change, "target", target), written);
}

static bool is_written_before(const orr_spec *map, const char *first, const char *second) {
    for (const orr_spec *entry = orr_spec_get(map, first); entry; entry = orr_spec_next(entry))
        if (g_str_equal(orr_spec_key(entry), second))
            return true;
    return false;
}

static void lower_plan(orr_expansion *self, orr_level *level) {
    const orr_spec *plan = orr_spec_get(level->spec, "plan");
    bool maintenance_first = is_written_before(plan, "maintenance", "production");
    if (!maintenance_first)
        orr_lower_regimes(self, level);
    ORR_SPEC_EACH(entry, orr_spec_get(plan, "maintenance"))
        lower_maintenance(self, level, entry);
    if (maintenance_first)
        orr_lower_regimes(self, level);
}

void orr_lower_plans(orr_expansion *self, orr_level *level) {
    bool interventions_first =
        !keeps_written_order(level) || is_written_before(level->spec, "interventions", "plan");
    g_autoptr(orr_spec) interventions = orr_spec_take(level->spec, "interventions");
    if (!interventions_first)
        lower_plan(self, level);
    for (size_t i = 0; i < orr_spec_length(interventions); i++) {
        const orr_spec *entry = orr_spec_item(interventions, i);
        if (orr_spec_get(entry, "fault"))
            lower_fault(self, level, entry);
        else
            keep_change(self, level, entry, i);
    }
    if (interventions_first)
        lower_plan(self, level);
    ORR_SPEC_EACH(entry, orr_spec_get(level->spec, "faults"))
        ORR_TREE_EACH(target, orr_spec_get(entry, "target"))
            lower_random_faults(self, level, entry, target);
}

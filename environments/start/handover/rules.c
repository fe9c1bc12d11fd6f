/* Rules by which a live process of a coarse model becomes one that is defined differently. */
#include "environments/start/handover/transfer.h"

#include "environments/model/expression.h"
#include "environments/runtime/steps/steps.h"
#include "environments/runtime/values.h"

typedef struct {
    uint32_t slot;
    const orr_formula *value;
} assignment;

/* A rule's expressions read the fine process's locals, then the coarse one's, then `remaining`. */
struct orr_process_rule {
    uint32_t kind;
    const orr_script *old, *script;
    ORR_ARRAY(uint32_t) sources; /* for each fine local: the coarse one of its name, or ORR_NO_INDEX */
    ORR_ARRAY(uint32_t) points;  /* Each coarse resume point has a fine one. */
    ORR_ARRAY(assignment) assignments;
};

static void rule_free(void *data) {
    orr_process_rule *rule = data;
    g_free(rule->sources.at);
    g_free(rule->points.at);
    g_free(rule->assignments.at);
    g_free(rule);
}

/* The resume points of the steps that wait, in written order and through calls, after a 0 for the start.
 * Those of handlers are left out. */
static GArray *waits_of(const orr_script *script) {
    GArray *points = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t point = 0; point < script->waits.length; point++)
        if (!point || (script->waits.at[point] && !script->waits.at[point]->in_handler))
            g_array_append_val(points, point);
    return points;
}

static void match_waits(orr_compiler *compiler, orr_process_rule *rule, const orr_spec *spec) {
    g_autoptr(GArray) old = waits_of(rule->old), new = waits_of(rule->script);
    const orr_spec *at = orr_spec_get(spec, "at");
    unsigned count = old->len - 1, available = new->len - 1;
    if (at ? orr_spec_length(at) != count : available != count) {
        orr_reject(
            compiler, at ? at : spec,
            "the coarse '%s' has %u steps that wait, and the fine one %u; 'at' must list, for each coarse "
            "one, the fine one that it goes on at",
            orr_spec_key(spec), count, available);
        return;
    }
    orr_array_resize(&rule->points, rule->old->waits.length);
    for (unsigned i = 1; i <= count; i++) {
        double number = i;
        orr_compile_constant(compiler, 0, orr_spec_item(at, i - 1), &number);
        if (number >= 0 && number <= available && number == floor(number))
            rule->points.at[g_array_index(old, uint32_t, i)] = g_array_index(new, uint32_t, (unsigned)number);
        else
            orr_reject(compiler, at, "a wait is numbered from 1 to %u, or 0 for the process's start",
                       available);
    }
}

static uint32_t local_named(const orr_spec *process, const char *name) {
    uint32_t slot = 0;
    ORR_SPEC_EACH(local, orr_spec_get(process, "locals")) {
        if (g_str_equal(orr_spec_key(local), name))
            return slot;
        slot++;
    }
    return ORR_NO_INDEX;
}

static void compile_locals(orr_compiler *compiler, orr_process_rule *rule, uint32_t scope,
                           const orr_spec *spec) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    ORR_SPEC_EACH(local, orr_spec_get(rule->script->spec, "locals")) {
        g_ptr_array_add(names, (char *)orr_spec_key(local));
        *orr_array_push(&rule->sources) = local_named(rule->old->spec, orr_spec_key(local));
    }
    ORR_SPEC_EACH(local, orr_spec_get(rule->old->spec, "locals"))
        g_ptr_array_add(names, (char *)(local_named(rule->script->spec, orr_spec_key(local)) == ORR_NO_INDEX
                                            ? orr_spec_key(local)
                                            : ""));
    g_ptr_array_add(names, (char *)"remaining");
    ORR_SPEC_EACH(entry, orr_spec_get(spec, "locals")) {
        g_autofree char *site = g_strdup_printf("%s.handed_over.%s", orr_spec_key(spec), orr_spec_key(entry));
        const orr_context context = {scope, (const char *const *)names->pdata, names->len, site};
        assignment next = {local_named(rule->script->spec, orr_spec_key(entry)),
                           orr_compile_formula(compiler, &context, entry)};
        *orr_array_push(&rule->assignments) = next;
        if (next.slot == ORR_NO_INDEX)
            orr_error_add(compiler->error, ORR_ERROR_SCENARIO, orr_spec_key_place(entry),
                          "'%s' is not a local of the fine process '%s'", orr_spec_key(entry),
                          rule->script->type.name);
    }
}

const orr_process_rule *orr_process_rule_new(orr_compiler *fine, const orr_model *coarse, uint32_t kind,
                                             const orr_spec *spec) {
    const orr_spec *as = orr_spec_get(spec, "as");
    const orr_symbol *target =
        orr_compiler_find(fine, 0, as ? orr_spec_text(as) : orr_spec_key(spec),
                          as ? orr_spec_place(as) : orr_spec_key_place(spec), ORR_KIND(PROCESS));
    if (!target)
        return NULL;
    orr_process_rule *rule = orr_model_own(fine->model, g_new0(orr_process_rule, 1), rule_free);
    rule->kind = target->index;
    rule->old = orr_script_of(coarse->timeline, kind);
    rule->script = orr_script_of(fine->model->timeline, rule->kind);
    if (!rule->old || !rule->script) {
        orr_reject(fine, spec, "a rule maps processes written as steps; for C code, use orr_env_hand_over()");
        return NULL;
    }
    match_waits(fine, rule, spec);
    compile_locals(fine, rule, target->scope, spec);
    return rule;
}

uint32_t orr_process_rule_kind(const orr_process_rule *rule) {
    return rule->kind;
}

static bool same_target(orr_target a, orr_target b) {
    return a.symbol && b.symbol ? g_str_equal(a.symbol->name, b.symbol->name) : a.symbol == b.symbol;
}

/* Whether two steps wait in the same way for the same things, so that one can take over the other's wait. */
static bool waits_alike(const orr_step *a, const orr_step *b) {
    bool alike = a && b && a->run == b->run && !a->rank == !b->rank && same_target(a->target, b->target) &&
                 a->pairs.length == b->pairs.length;
    for (uint32_t i = 0; alike && i < a->pairs.length; i++)
        alike = same_target(a->pairs.at[i].target, b->pairs.at[i].target);
    return alike;
}

static void fill_locals(const orr_process_rule *rule, orr_run *run, uint32_t task, const double *old,
                        double remaining) {
    uint32_t count = rule->sources.length, old_count = rule->old->defaults.length;
    double *locals = orr_task_frame(&run->timeline, task);
    bool initialised = old[old_count] != 0; /* The slot after its locals is its handle. */
    g_autofree bool *given = g_new0(bool, count + 1);
    for (uint32_t i = 0; i < count; i++)
        if ((given[i] = initialised && rule->sources.at[i] != ORR_NO_INDEX))
            locals[i] = old[rule->sources.at[i]];
    if (!initialised)
        return;
    orr_script_initialise(rule->script, run, orr_task_handle(&run->timeline, task), given);
    g_autofree double *seen = g_new(double, count + old_count + 1);
    memcpy(seen, locals, count * sizeof *seen);
    memcpy(seen + count, old, old_count * sizeof *seen);
    seen[count + old_count] = remaining;
    ORR_EACH(each, &rule->assignments)
        locals[each->slot] = seen[each->slot] = orr_formula_value(run, each->value, seen);
}

/* The slot of the coarse frame that a local of a fine call takes its value from, or ORR_NO_INDEX. It is one
 * of the same name, in the innermost of the procedures that the coarse process is in which has the call's
 * name. */
static uint32_t source_of(const orr_procedure *old, const orr_procedure *call, uint32_t slot) {
    while (old && !g_str_equal(old->name, call->name))
        old = old->caller;
    const orr_spec *local = orr_spec_item(orr_spec_get(call->spec, "locals"), slot - call->first_slot);
    uint32_t found = old ? local_named(old->spec, orr_spec_key(local)) : ORR_NO_INDEX;
    return found == ORR_NO_INDEX ? found : old->first_slot + found;
}

/* A process that goes on inside calls enters them, outermost first. */
static void enter_calls(orr_run *run, const orr_procedure *call, double *locals, const orr_procedure *old,
                        const double *old_locals) {
    if (!call->caller)
        return;
    enter_calls(run, call->caller, locals, old, old_locals);
    ORR_EACH(pair, &call->entry->pairs) {
        uint32_t source = source_of(old, call, pair->slot);
        locals[pair->slot] =
            source == ORR_NO_INDEX ? orr_formula_value(run, pair->value, locals) : old_locals[source];
    }
}

uint32_t orr_process_rule_apply(const orr_process_rule *rule, orr_handover *self, uint32_t task) {
    const orr_timeline *from = &self->from->timeline;
    orr_task_status status = orr_task_status_of(from, task);
    uint32_t old = status.point & ~ORR_POINT_AGAIN, point = rule->points.at[old];
    bool waiting = !status.started || (!status.in_handler && !status.into_frame && old == status.point &&
                                       waits_alike(rule->old->waits.at[old], rule->script->waits.at[point]));
    bool again = !waiting && point && !(status.over && old == status.point);
    uint32_t moved =
        orr_adopt_task(&self->adoption, task, rule->kind, again ? point | ORR_POINT_AGAIN : point, waiting);
    if (moved)
        fill_locals(rule, self->to, moved, orr_task_frame(from, task), status.remaining);
    if (moved && point)
        enter_calls(self->to, rule->script->waits.at[point]->procedure,
                    orr_task_frame(&self->to->timeline, moved), rule->old->waits.at[old]->procedure,
                    orr_task_frame(from, task));
    return moved;
}

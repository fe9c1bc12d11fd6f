/* Requesting and releasing resources. */
#include "environments/model/steps/coder.h"
#include "environments/model/steps/steps.h"
#include <string.h>

enum { FEW_NEEDS = 8 };

static orr_resource resource_of(const orr_activation *turn, const orr_target *target) {
    return (orr_resource){orr_turn_index(turn, target)};
}

static void add_resource(orr_coder *coder, orr_step *step, const char *name, orr_place place,
                         const orr_formula *units) {
    orr_target target = orr_coder_target(coder, name, place, ORR_KIND(RESOURCE), NULL);
    *orr_array_push(&step->pairs) = (orr_pair){target, .value = units};
}

/* `pit[*].door` stands for that of every element. */
static void add_each_resource(orr_coder *coder, orr_step *step, const char *name, orr_place place,
                              const orr_formula *units) {
    const char *star = strstr(name, "[*]");
    if (!star) {
        add_resource(coder, step, name, place, units);
        return;
    }
    for (unsigned i = 0;; i++) {
        g_autofree char *element = g_strdup_printf("%.*s[%u]%s", (int)(star - name), name, i, star + 3);
        if (i && !orr_model_find(coder->compiler->model, coder->scope, element))
            return;
        add_resource(coder, step, element, place, units);
    }
}

/* From a name, a list of names, or a map from names to units. */
static void add_resources(orr_coder *coder, orr_step *step, const orr_spec *node) {
    if (orr_spec_text(node)) {
        add_each_resource(coder, step, orr_spec_text(node), orr_spec_place(node), NULL);
        return;
    }
    if (!orr_spec_length(node))
        ORR_STEP_ERROR(coder, node, "'%s' needs at least one resource", coder->at.verb);
    ORR_SPEC_EACH(item, node) {
        if (orr_spec_key(item))
            add_each_resource(coder, step, orr_spec_key(item), orr_spec_key_place(item),
                              orr_coder_formula(coder, item));
        else if (orr_spec_text(item))
            add_each_resource(coder, step, orr_spec_text(item), orr_spec_place(item), NULL);
        else
            ORR_STEP_ERROR(coder, item, "this must be the name of a resource");
    }
}

static const orr_step *request_one(const orr_step *step, orr_activation *turn) {
    return ORR_STEP_AWAIT(step, turn,
                          orr_wait_resource(turn->env, resource_of(turn, &step->target), INFINITY));
}

static const orr_step *request(const orr_step *step, orr_activation *turn, bool any) {
    orr_need few[FEW_NEEDS];
    g_autofree orr_need *many = step->pairs.length > FEW_NEEDS ? g_new(orr_need, step->pairs.length) : NULL;
    orr_need *need = many ? many : few;
    orr_request wanted = {need,
                          step->pairs.length,
                          any,
                          orr_turn_option(turn, step->priority, 0),
                          fabs(orr_turn_option(turn, step->data, 0)) > 0,
                          orr_turn_timeout(turn, step)};
    double units = orr_turn_option(turn, step->value, 1);
    ORR_EACH(pair, &step->pairs) {
        *need = (orr_need){resource_of(turn, &pair->target), orr_turn_option(turn, pair->value, units)};
        if (pair->slot)
            turn->locals[pair->slot] = need->resource.id;
        need++;
    }
    return ORR_STEP_AWAIT(step, turn, orr_wait_request(turn->env, &wanted));
}

static const orr_step *request_all(const orr_step *step, orr_activation *turn) {
    return request(step, turn, false);
}

static const orr_step *request_any(const orr_step *step, orr_activation *turn) {
    return request(step, turn, true);
}

static const orr_step *read_position(const orr_step *step, orr_activation *turn) {
    const orr_step *asked = step->data;
    uint32_t granted = orr_resource_granted(turn->env).resource.id;
    ORR_EACH(pair, &asked->pairs)
        if (granted == (pair->slot ? turn->locals[pair->slot] : pair->target.symbol->index))
            turn->locals[step->slot] = (double)(pair - asked->pairs.at);
    return step->next;
}

static const orr_step *read_unit(const orr_step *step, orr_activation *turn) {
    turn->locals[step->slot] = orr_resource_granted(turn->env).unit;
    orr_holding_mark(&turn->run->timeline, step->number);
    return step->next;
}

/* What took the number of the unit takes the new one, unless it has been given something else since. */
void orr_steps_regained(orr_timeline *timeline, uint32_t task, uint32_t mark, uint32_t old_unit,
                        uint32_t unit) {
    uint32_t kind = timeline->tasks.at[task].kind;
    const orr_step *step = orr_script_wait(timeline, kind, mark);
    while (step && step->run != read_unit)
        step = step->next && step->next->number == mark && step->next != orr_script_wait(timeline, kind, mark)
                   ? step->next
                   : NULL;
    double *locals = orr_task_frame(timeline, task);
    if (!step || locals[step->slot] != old_unit)
        return;
    locals[step->slot] = unit;
    orr_env *env = orr_timeline_env(timeline, timeline->kinds.at[kind].env);
    if (step->slot >= orr_script_of(timeline, kind)->defaults.length) /* the next step passes it on */
        step->next->run(step->next, &(orr_activation){orr_run_of(env), env, locals});
}

/* An index may change during the wait, so the resource that it gave is kept in the frame. */
static void emit_position(orr_coder *coder, orr_step *asked) {
    orr_step *read = orr_coder_emit_into(coder, "into", read_position);
    if (!read)
        return;
    read->data = asked;
    ORR_EACH(pair, &asked->pairs)
        pair->slot = pair->target.choice ? orr_coder_add_slot(coder, "") : 0;
}

void orr_step_request(orr_coder *coder) {
    const char *what = orr_coder_one_of(coder, ORR_WORDS("resource", "any", "all"));
    if (!what)
        return;
    bool any = g_str_equal(what, "any");
    orr_step *step = orr_coder_emit_wait(coder, any ? request_any : request_all);
    add_resources(coder, step, orr_coder_subject(coder, what));
    step->value = orr_coder_formula(coder, orr_coder_option(coder, "units"));
    step->priority = orr_coder_formula(coder, orr_coder_option(coder, "priority"));
    step->data = orr_coder_formula(coder, orr_coder_option(coder, "preempt"));
    if (!any && step->pairs.length == 1 &&
        !(step->pairs.at->value || step->value || step->priority || step->data || step->timeout)) {
        step->run = request_one;
        step->target = step->pairs.at->target;
    }
    orr_step *outcome = orr_coder_emit_outcome(coder);
    if (any)
        emit_position(coder, step);
    else
        orr_coder_refuse(coder, what, ORR_WORDS("into"));
    orr_coder_emit_into(coder, "unit", read_unit);
    orr_coder_else(coder, outcome);
}

static const orr_step *release_one(const orr_step *step, orr_activation *turn) {
    orr_resource resource = resource_of(turn, &step->target);
    if (step->value)
        orr_resource_release_units(turn->env, resource, orr_step_value(step, turn));
    else
        orr_resource_release(turn->env, resource);
    return step->next;
}

/* They come free together, for whoever waits for several. */
static const orr_step *release_held(const orr_step *step, orr_activation *turn) {
    orr_timeline_hold(&turn->run->timeline);
    ORR_EACH(pair, &step->pairs) {
        orr_resource resource = resource_of(turn, &pair->target);
        if (orr_resource_held(turn->env, resource, orr_env_process(turn->env)) > 0)
            orr_resource_release(turn->env, resource);
    }
    orr_timeline_flush(&turn->run->timeline);
    return step->next;
}

void orr_step_release(orr_coder *coder) {
    const orr_spec *subject = orr_coder_subject(coder, "resource");
    orr_step *step = orr_coder_emit(coder, release_held);
    step->value = orr_coder_formula(coder, orr_coder_option(coder, "units"));
    if (orr_spec_text(subject) && (step->value || !strstr(orr_spec_text(subject), "[*]"))) {
        step->run = release_one;
        step->target = orr_coder_named(coder, subject, ORR_KIND(RESOURCE), NULL);
    } else {
        add_resources(coder, step, subject);
    }
}

static const orr_step *set_capacity(const orr_step *step, orr_activation *turn) {
    orr_resource resource = resource_of(turn, &step->target);
    orr_resource_set_capacity(turn->env, resource, orr_step_value(step, turn));
    return step->next;
}

void orr_step_capacity(orr_coder *coder) {
    orr_coder_emit_each(coder, set_capacity, ORR_KIND(RESOURCE));
}

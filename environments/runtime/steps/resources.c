/* Running the steps that request and release resources. */
#include "environments/runtime/steps/activation.h"

enum { FEW_NEEDS = 8 };

static orr_resource resource_of(const orr_activation *turn, const orr_target *target) {
    return (orr_resource){orr_turn_index(turn, target)};
}

const orr_step *orr_do_request_one(const orr_step *step, orr_activation *turn) {
    return ORR_STEP_AWAIT(step, turn,
                          orr_wait_resource(turn->env, resource_of(turn, &step->target), INFINITY));
}

const orr_step *orr_do_request_units(const orr_step *step, orr_activation *turn) {
    double priority = orr_turn_option(turn, step->priority, 0), timeout = orr_turn_timeout(turn, step);
    double units = orr_turn_option(turn, step->value, 1);
    uint32_t id = orr_turn_index(turn, &step->target);
    units = orr_turn_option(turn, step->pairs.at->value, units);
    return ORR_STEP_AWAIT(step, turn, orr_wait_units(turn->env, id, units, priority, step->rank, timeout));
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
                          orr_turn_timeout(turn, step),
                          step->rank != NULL};
    double units = orr_turn_option(turn, step->value, 1);
    ORR_EACH(pair, &step->pairs) {
        *need = (orr_need){resource_of(turn, &pair->target), orr_turn_option(turn, pair->value, units)};
        if (pair->slot)
            turn->locals[pair->slot] = need->resource.id;
        need++;
    }
    return ORR_STEP_AWAIT(step, turn, orr_wait_request(turn->env, &wanted));
}

const orr_step *orr_do_request_all(const orr_step *step, orr_activation *turn) {
    return request(step, turn, false);
}

/* `step->slot` is the bank of its resources, or 0. */
const orr_step *orr_do_request_any(const orr_step *step, orr_activation *turn) {
    if (!step->slot || !orr_bank_is_open(&turn->run->timeline, step->slot))
        return request(step, turn, true);
    double priority = orr_turn_option(turn, step->priority, 0), timeout = orr_turn_timeout(turn, step);
    double units = orr_turn_option(turn, step->value, 1);
    return ORR_STEP_AWAIT(step, turn, orr_wait_bank(turn->env, step->slot, units, priority, timeout));
}

const orr_step *orr_do_read_position(const orr_step *step, orr_activation *turn) {
    const orr_step *asked = step->data;
    uint32_t granted = orr_resource_granted(turn->env).resource.id;
    if (asked->slot) {
        turn->locals[step->slot] = orr_bank_position(&turn->run->timeline, granted);
        return step->next;
    }
    ORR_EACH(pair, &asked->pairs)
        if (granted == (pair->slot ? turn->locals[pair->slot] : pair->target.symbol->index))
            turn->locals[step->slot] = (double)(pair - asked->pairs.at);
    return step->next;
}

const orr_step *orr_do_read_unit(const orr_step *step, orr_activation *turn) {
    turn->locals[step->slot] = orr_resource_granted(turn->env).unit;
    orr_holding_mark(&turn->run->timeline, step->number);
    return step->next;
}

/* What took the number of the unit takes the new one, unless it has been given something else since. */
void orr_steps_regained(orr_timeline *timeline, uint32_t task, uint32_t mark, uint32_t old_unit,
                        uint32_t unit) {
    uint32_t kind = orr_task_kind(timeline, task);
    const orr_step *step = orr_script_wait(timeline, kind, mark);
    while (step && step->op != ORR_DO_READ_UNIT)
        step = step->next && step->next->number == mark && step->next != orr_script_wait(timeline, kind, mark)
                   ? step->next
                   : NULL;
    double *locals = orr_task_frame(timeline, task);
    if (!step || locals[step->slot] != old_unit)
        return;
    locals[step->slot] = unit;
    orr_env *env = orr_timeline_env(timeline, orr_kind_env(timeline, kind));
    if (!orr_procedure_has_local(step->procedure, step->slot)) /* the next step passes it on */
        step->next->run(step->next, &(orr_activation){orr_run_of(env), env, locals});
}

const orr_step *orr_do_release_one(const orr_step *step, orr_activation *turn) {
    orr_resource resource = resource_of(turn, &step->target);
    if (step->value)
        orr_resource_release_units(turn->env, resource, orr_step_value(step, turn));
    else
        orr_resource_release(turn->env, resource);
    return step->next;
}

const orr_step *orr_do_pass(const orr_step *step, orr_activation *turn) {
    orr_resource resource = resource_of(turn, &step->target);
    double units = orr_turn_option(turn, step->value, INFINITY);
    orr_resource_pass(turn->env, resource, units, orr_handle_process(turn, orr_turn_value(turn, step->data)));
    return step->next;
}

/* They come free together, for whoever waits for several. */
const orr_step *orr_do_release_held(const orr_step *step, orr_activation *turn) {
    if (step->slot) {
        orr_bank_release(&turn->run->timeline, step->slot);
        return step->next;
    }
    orr_timeline_hold(&turn->run->timeline);
    ORR_EACH(pair, &step->pairs) {
        orr_resource resource = resource_of(turn, &pair->target);
        if (orr_resource_held(turn->env, resource, orr_env_process(turn->env)) > 0)
            orr_resource_release(turn->env, resource);
    }
    orr_timeline_flush(&turn->run->timeline);
    return step->next;
}

const orr_step *orr_do_set_capacity(const orr_step *step, orr_activation *turn) {
    orr_resource resource = resource_of(turn, &step->target);
    orr_resource_set_capacity(turn->env, resource, orr_step_value(step, turn));
    return step->next;
}

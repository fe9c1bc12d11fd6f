/* Running the steps that put and get: items at stores, and amounts at tanks. */
#include "environments/model/steps/steps.h"
#include "environments/runtime/steps/activation.h"
#include <string.h>

const orr_step *orr_do_put_value(const orr_step *step, orr_activation *turn) {
    orr_store store = {orr_turn_index(turn, &step->target)};
    double item = orr_step_value(step, turn);
    return ORR_STEP_AWAIT(step, turn, orr_wait_put(turn->env, store, &item, 0, INFINITY));
}

/* `step->slot` says whether the item's value stands in for a priority. */
const orr_step *orr_do_put_item(const orr_step *step, orr_activation *turn) {
    double item[ORR_MAX_FIELDS];
    *item = 0;
    orr_store store = {orr_turn_index(turn, &step->target)};
    for (uint32_t i = 0; i < step->pairs.length; i++)
        item[i] = orr_turn_option(turn, step->pairs.at[i].value, 0);
    double priority = orr_turn_option(turn, step->priority, step->slot ? *item : 0);
    return ORR_STEP_AWAIT(step, turn,
                          orr_wait_put(turn->env, store, item, priority, orr_turn_timeout(turn, step)));
}

const orr_step *orr_do_get_value(const orr_step *step, orr_activation *turn) {
    orr_store store = {step->target.symbol->index};
    return ORR_STEP_AWAIT(step, turn,
                          orr_wait_get(turn->env, store, turn->locals + step->slot, false, INFINITY));
}

/* `step->data` is its `into`, if it has one. */
static const orr_step *get_chosen(const orr_step *step, orr_activation *turn, orr_store store, double *into) {
    double count = orr_turn_option(turn, step->count, 1);
    orr_get get = {into, count, step->value != NULL, step->rank != NULL, true, orr_turn_timeout(turn, step)};
    if (count == 0 && step->data)
        orr_env_fail(turn->env, ORR_ERROR_RUN, "a 'count' of 0 leaves no item for 'into'");
    return ORR_STEP_AWAIT(step, turn, orr_wait_get_with(turn->env, store, &get));
}

const orr_step *orr_do_get_item(const orr_step *step, orr_activation *turn) {
    orr_store store = {orr_turn_index(turn, &step->target)};
    double *into = step->slot == ORR_NO_SLOT ? NULL : turn->locals + step->slot;
    if (step->rank || step->count)
        return get_chosen(step, turn, store, into);
    return ORR_STEP_AWAIT(
        step, turn, orr_wait_get(turn->env, store, into, step->value != NULL, orr_turn_timeout(turn, step)));
}

/* A filter is asked by resuming the process, which then finds a question instead of an outcome. */
const orr_step *orr_do_answer_filter(const orr_step *step, orr_activation *turn) {
    const orr_step *get = step->data;
    const double *item = orr_wait_question(turn->env);
    if (!item || orr_wait_asks_rank(turn->env))
        return step->next;
    ORR_EACH(read, &step->pairs)
        orr_cell_read(&turn->run->timeline, read->slot);
    memcpy(turn->locals + get->slot, item, get->pairs.length * sizeof *item);
    orr_wait_answer(turn->env, fabs(orr_turn_value(turn, get->value)) > 0);
    return NULL;
}

/* A request is asked in the same way, about no item. */
const orr_step *orr_do_answer_rank(const orr_step *step, orr_activation *turn) {
    const orr_step *wait = step->data;
    if (!orr_wait_asks_rank(turn->env))
        return orr_wait_question(turn->env) ? NULL : step->next;
    if (wait->op == ORR_DO_GET_ITEM)
        memcpy(turn->locals + wait->slot, orr_wait_question(turn->env), wait->pairs.length * sizeof(double));
    else if (step->slot)
        orr_wait_fix_rank(&turn->run->timeline);
    orr_wait_answer_rank(turn->env, orr_turn_value(turn, wait->rank));
    return NULL;
}

double orr_steps_fixed_rank(const orr_timeline *timeline, uint32_t task) {
    const orr_step *wait =
        orr_script_wait(timeline, orr_task_kind(timeline, task), orr_task_point(timeline, task));
    double rank = NAN;
    if (wait && wait->rank && wait->next->slot)
        orr_program_run(wait->rank->program,
                        &(orr_inputs){{timeline->cells.at, orr_task_frame(timeline, task)}}, &rank);
    return rank;
}

bool orr_steps_foresee(orr_timeline *timeline, uint32_t task, const double *item) {
    uint32_t test = orr_steps_filter(timeline, orr_task_kind(timeline, task), orr_task_point(timeline, task));
    if (test != ORR_NO_INDEX)
        orr_condition_watch_item(orr_run_of(&timeline->root), test, task, item);
    return test != ORR_NO_INDEX;
}

const orr_gates *orr_steps_gates(const orr_timeline *timeline, uint32_t task) {
    uint32_t test = orr_steps_filter(timeline, orr_task_kind(timeline, task), orr_task_point(timeline, task));
    return test == ORR_NO_INDEX ? NULL : &((const orr_run *)timeline)->model->tests.at[test].gates;
}

typedef bool tank_wait(orr_env *env, orr_tank tank, double amount, double priority, double timeout);

static const orr_step *move_amount(const orr_step *step, orr_activation *turn, tank_wait *wait) {
    orr_tank tank = {orr_turn_index(turn, &step->target)};
    double amount = orr_step_value(step, turn), priority = orr_turn_option(turn, step->priority, 0);
    return ORR_STEP_AWAIT(step, turn, wait(turn->env, tank, amount, priority, orr_turn_timeout(turn, step)));
}

const orr_step *orr_do_fill(const orr_step *step, orr_activation *turn) {
    return move_amount(step, turn, orr_wait_fill);
}

const orr_step *orr_do_drain(const orr_step *step, orr_activation *turn) {
    return move_amount(step, turn, orr_wait_drain);
}

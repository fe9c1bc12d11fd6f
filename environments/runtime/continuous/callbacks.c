/* Checks uses of C rates, and makes the variables that C code asks for. */
#include "environments/runtime/continuous/flow.h"

static bool refuse(orr_run *run, const orr_rates_use *use, const char *why) {
    orr_env_fail(&run->timeline.root, ORR_ERROR_MISUSE, "the rates '%s' %s",
                 use->type && use->type->name ? use->type->name : "", why);
    return false;
}

bool orr_flow_check_use(orr_run *run, const orr_rates_use *use) {
    const orr_rates_type *type = use->type;
    if (!type || !type->name || (!type->rates && (type->states || type->feeds)))
        return refuse(run, use, "need a type with a name, and with `rates` if it has states or feeds");
    if ((type->states && !use->y) || (type->reads && !use->reads) || (type->feeds && !use->feeds) ||
        (type->constants && !use->constants))
        return refuse(run, use, "were not given all the y, reads, feeds and constants that their type takes");
    if (!(type->spacing >= 0 && type->spacing < INFINITY))
        return refuse(run, use, "need a spacing that is finite and not negative");
    for (uint32_t i = 0; i < type->reads; i++)
        orr_cell_of(&run->timeline, use->reads[i]);
    for (uint32_t i = 0; i < type->feeds; i++)
        if (!orr_network_variable(&orr_flow_of(run)->network, orr_cell_of(&run->timeline, use->feeds[i])))
            return refuse(run, use, "feed something that is not a continuous variable");
    return !run->timeline.failure;
}

orr_variable orr_continuous_new(orr_env *env, const char *const *names, const orr_rates_use *use) {
    orr_run *run = orr_run_of(env);
    if (!orr_flow_check_use(run, use) ||
        ((!use->type->states || !names) && !refuse(run, use, "need states, and a name for each")))
        return (orr_variable){0};
    const orr_rates_type *type = use->type;
    uint32_t first = run->timeline.cells.length;
    for (uint32_t i = 0; i < type->states; i++)
        orr_cell_new(env, names[i], use->y[i]);
    if (run->timeline.failure)
        return (orr_variable){0};
    orr_flow *flow = orr_flow_of(run);
    orr_addition addition = {env->index, orr_flow_code_of(flow, type), orr_timeline_order(&run->timeline)};
    for (uint32_t i = 0; i < type->states; i++)
        *orr_array_push(&addition.cells) = first + i;
    for (uint32_t i = 0; i < type->reads + type->feeds; i++)
        *orr_array_push(&addition.cells) =
            i < type->reads ? use->reads[i].id : use->feeds[i - type->reads].id;
    for (uint32_t i = 0; i < type->constants; i++)
        *orr_array_push(&addition.constants) = use->constants[i];
    *orr_array_push(&flow->additions) = addition;
    orr_flow_add(run, &addition);
    return ORR_HANDLE_OF(orr_variable, &run->timeline, ORR_NAME_CELL, first);
}

/* The values of equations, which a slide may blend. */
#include "environments/model/plant_part.h"
#include "environments/runtime/continuous/flow.h"
#include "environments/runtime/values.h"

/* A run in a lane has no slides. */
bool orr_run_slides(const orr_run *run) {
    return run->continuous.flow.length && run->continuous.flow.at->network.sliding;
}

double orr_flow_blend(orr_network *network, uint32_t cell, double time, bool extends) {
    const orr_model *model = ((const orr_run *)network->host)->model;
    const orr_blend_plan *blend = &model->continuous->blends.at[model->by_cell.at[cell]->index];
    double values[ORR_BLEND_KINDS] = {NAN, NAN, NAN};
    if (blend->kind == ORR_BLEND_VALUE)
        orr_network_blend(network, blend->sides, time, extends, values);
    else
        orr_network_find_slide(network, blend->sides, &values[ORR_BLEND_SLIDE], &values[ORR_BLEND_WEIGHT]);
    return values[blend->kind];
}

double orr_blend_value(orr_run *run, const orr_blend_plan *blend) {
    if (!orr_run_slides(run))
        return NAN;
    for (uint32_t i = 0; i < blend->formula->pull_count; i++)
        orr_run_pull(run, blend->formula->pulls[i]);
    return orr_flow_blend(&orr_flow_of(run)->network, blend->symbol->cell, orr_run_time(run), false);
}

/* Lanes do not feed blends to the plant, so none may be left there. */
void orr_flow_note_slide(orr_network *network, uint32_t pivot) {
    orr_run *run = network->host;
    const orr_plant_part *plant = run->model->plant;
    ORR_EACH(blend, &run->model->continuous->blends) {
        if (!orr_two_sided_find(blend->sides, pivot))
            continue;
        uint32_t cell = *orr_array_push(&network->jumps) = blend->symbol->cell;
        void *input = plant ? g_hash_table_lookup(plant->input_of_cell, GUINT_TO_POINTER(cell)) : NULL;
        run->timeline.cells.at[cell] = NAN;
        if (input)
            orr_engine_set_input(run->engine, run->lane, GPOINTER_TO_UINT(input) - 1, NAN);
    }
}

double orr_equation_value(orr_run *run, const orr_symbol *equation, orr_memo **memo) {
    const orr_family *family = equation->family;
    double *values = *memo ? g_hash_table_lookup(*memo, family) : NULL;
    if (values)
        return values[equation->index];
    bool may_blend = family->sides && orr_run_slides(run);
    if (family->equations.length == 1 && !may_blend)
        return orr_formula_value(run, family->formula, NULL);
    if (!*memo)
        *memo = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_hash_table_insert(*memo, (void *)family, values = g_new(double, family->equations.length));
    orr_formula_values(run, family->formula, values);
    if (may_blend)
        orr_network_blend(&orr_flow_of(run)->network, family->sides, orr_run_time(run), false, values);
    return values[equation->index];
}

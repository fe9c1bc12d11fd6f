#include "environments/experiment/groups.h"

#include "core/random/random.h"

size_t orr_groupings_needed(const orr_design *design) {
    const orr_spec *root = design->points->model->description;
    return (orr_spec_get(root, "noise_keys") != NULL) + (orr_spec_get(root, "parameter_keys") != NULL);
}

/* The first keys get a group each, whose owner is the key + 1. The others are dealt out at random. */
static size_t group_of(uint64_t key, uint64_t *owners) {
    for (size_t i = 0; i < ORR_GROUPS; i++) {
        size_t group = (key % ORR_GROUPS + i) % ORR_GROUPS;
        owners[group] = owners[group] ?: key + 1;
        if (owners[group] == key + 1)
            return group;
    }
    return orr_random_derive(key, 0) % ORR_GROUPS;
}

void orr_groups_assign(const orr_design *design, const orr_outcome *outcome, uint64_t *owners,
                       size_t groups[ORR_GROUPINGS]) {
    orr_run_keys keys = orr_run_keys_of(design->points[outcome->point].model, 0, outcome->run);
    groups[0] = group_of(keys.parameter_key, owners);
    groups[1] = group_of(keys.noise_key, owners + ORR_GROUPS);
}

/* By the jackknife over groups, which for equal ones is the interval of their means. */
static double one_way_ci95(const orr_subtotal groups[ORR_GROUPS], const orr_figures *runs) {
    double used = 0, squares = 0;
    for (size_t i = 0; groups && i < ORR_GROUPS; i++) {
        double shift = (groups[i].sum - groups[i].weight * runs->mean) / (runs->count - groups[i].weight);
        used += groups[i].weight > 0;
        squares += shift * shift;
    }
    if (used < 2 || used == runs->count || runs->variance == 0)
        return orr_figures_ci95(runs);
    return orr_figures_ci95(&(orr_figures){.count = used, .variance = (used - 1) * squares});
}

/* Each grouping counts the runs' own variance, so one of those is taken off. */
double orr_groups_ci95(orr_subtotal *const groups[ORR_GROUPINGS], const orr_figures *runs) {
    double first = one_way_ci95(groups[0], runs);
    if (!groups[1])
        return first;
    double second = one_way_ci95(groups[1], runs), alone = orr_figures_ci95(runs);
    return fmax(fmax(first, second), sqrt(first * first + second * second - alone * alone));
}

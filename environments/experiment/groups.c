#include "environments/experiment/groups.h"

size_t orr_groups_needed(const orr_study *study) {
    const orr_spec *root = study->points->model->description;
    return orr_spec_get(root, "noise_keys") || orr_spec_get(root, "parameter_keys") ? ORR_GROUPS : 0;
}

size_t orr_group_of(const orr_study *study, const orr_outcome *outcome) {
    return orr_run_keys_of(study->points[outcome->point].model, 0, outcome->run).parameter_key % ORR_GROUPS;
}

/* The cluster-robust variance of a mean, which for equal groups is that of the groups' means. */
double orr_groups_ci95(const orr_mark groups[ORR_GROUPS], const orr_figures *runs) {
    double used = 0, squares = 0;
    for (size_t i = 0; i < ORR_GROUPS; i++) {
        double excess = (groups[i].sum - groups[i].weight * runs->mean) / runs->count;
        used += groups[i].weight > 0;
        squares += excess * excess;
    }
    if (used < 2 || used == runs->count || runs->variance == 0)
        return orr_figures_ci95(runs);
    return orr_figures_ci95(&(orr_figures){.count = used, .variance = used * used / (used - 1) * squares});
}

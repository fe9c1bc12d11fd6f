/* The public verdicts on a model's checks. */
#include "environments/api/steered.h"
#include "environments/experiment/experiment.h"
#include "environments/runtime/checks.h"
#include "environments/runtime/team.h"

#include <inttypes.h>

size_t orr_model_check_count(const orr_model *model) {
    return model->checks ? model->checks->all.length : 0;
}

orr_verdict orr_env_verdict(const orr_env *env, size_t check) {
    orr_finding found = orr_check_finding(orr_run_of(env), check);
    return orr_finding_verdict(orr_run_of(env)->model, check, &found);
}

orr_verdict orr_plant_verdict(const orr_plant *plant, uint32_t lane, size_t check) {
    const orr_team *team = orr_plant_team_at_rest(plant);
    return lane < team->count ? orr_env_verdict(&team->runs[lane].timeline.root, check)
                              : orr_finding_verdict(team->model, check, &(orr_finding){0});
}

size_t orr_experiment_check_count(const orr_experiment *experiment, size_t point) {
    const orr_design *design = &experiment->design;
    return point < design->facts.point_count ? orr_model_check_count(design->points[point].model) : 0;
}

/* A lane that the scenario has is not missed when fewer runs are asked for. */
orr_verdict orr_experiment_verdict(const orr_experiment *experiment, size_t point, size_t check) {
    const orr_design *design = &experiment->design;
    if (check >= orr_experiment_check_count(experiment, point))
        return orr_finding_verdict(design->facts.model, SIZE_MAX, &(orr_finding){0});
    const orr_model *model = design->points[point].model;
    const orr_totals *totals = experiment->shown;
    bool is_seen = point < totals->findings.length && check < totals->findings.at[point].all.length;
    orr_verdict verdict = orr_finding_verdict(
        model, check, is_seen ? &totals->findings.at[point].all.at[check] : &(orr_finding){0});
    double lane = model->checks->all.at[check].lane;
    if (lane >= fmax(model->runs, (double)(design->facts.first_run + design->facts.most_runs)))
        verdict.status = ORR_CHECK_FAIL;
    return verdict;
}

const char *orr_check_status_name(orr_check_status status) {
    static const char *const names[] = {"skipped", "pending", "pass", "fail"};
    return status < G_N_ELEMENTS(names) ? names[status] : NULL;
}

static void append_number(GString *text, const char *lead, double value) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(g_string_append(text, lead), g_ascii_formatd(digits, sizeof digits, "%.7g", value));
}

static void append_value(GString *text, const orr_verdict *verdict) {
    bool settles = g_str_equal(verdict->kind, "settles");
    if (isnan(verdict->value)) {
        g_string_append(text, settles ? ": no such change came, or none lasted long enough to judge"
                                      : ": a window has no rows with a value");
        return;
    }
    if (settles && isinf(verdict->value))
        g_string_append(text, ": it did not settle");
    else
        append_number(text, " is ", verdict->value);
    if (!isnan(verdict->before)) {
        append_number(text, ", from ", verdict->before);
        append_number(text, " to ", verdict->after);
    }
    g_string_append_printf(text, " (%.0f %s%s)", verdict->count, settles ? "response" : "row",
                           verdict->count == 1 ? "" : "s");
}

char *orr_verdict_evidence(const orr_verdict *verdict) {
    if (!verdict->runs)
        return g_strdup(verdict->status == ORR_CHECK_FAIL ? "its lane does not exist"
                                                          : "no run that it applies to was counted");
    GString *text = g_string_new(verdict->figure);
    append_value(text, verdict);
    if (verdict->at_least > -INFINITY)
        append_number(text, "; wanted at least ", verdict->at_least);
    if (verdict->at_most < INFINITY)
        append_number(text, verdict->at_least > -INFINITY ? " and at most " : "; wanted at most ",
                      verdict->at_most);
    if (verdict->runs > 1 || verdict->run)
        g_string_append_printf(text, "; in run %" PRIu64, verdict->run);
    if (verdict->runs > 1)
        g_string_append_printf(text, ", and %" PRIu64 " of %" PRIu64 " runs failed", verdict->failed,
                               verdict->runs);
    return g_string_free(text, false);
}

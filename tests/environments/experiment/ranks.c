/* Run under mpirun: what the ranks do together must equal what one does alone. */
#include "transcript.h"
#include <orrery/process.h>
#include <orrery/variable.h>
#include <string.h>

static bool agrees(const char *scenario) {
    orr_experiment_options options = {.threads = 1, .kernel = ORR_KERNEL_INTERPRETED};
    g_autofree char *spread = transcript_of(scenario, options);
    if (orr_experiment_rank() > 0)
        return !*spread;
    options.alone = true;
    g_autofree char *alone = transcript_of(scenario, options);
    return strstr(alone, "counted") && g_str_equal(spread, alone);
}

static int own_rank;

ORR_PROCESS(witness, orr_nothing) {
    orr_tally_record(env, orr_variable_find(env, "rank"), own_rank);
}
ORR_END

static bool other_ranks_work(void) {
    g_autoptr(orr_spec) spec = orr_spec_new();
    orr_spec_set(spec, "runs", "50");
    orr_spec_set(orr_spec_list(spec, "tallies"), NULL, "rank");
    orr_spec *process = orr_spec_add(orr_spec_map(spec, "processes"), "witness", "start", "0", NULL);
    orr_spec_put(process, "steps", orr_spec_new_code(ORR_CODE_PROCESS, "witness", &witness));
    g_autoptr(orr_model) model = orr_model_new(spec, NULL);
    g_autoptr(orr_experiment) experiment =
        orr_experiment_new(model, &(orr_experiment_options){.threads = 1}, NULL);
    return orr_experiment_run(experiment, INFINITY, NULL, NULL) == ORR_EXPERIMENT_FINISHED &&
           (own_rank > 0 ||
            orr_experiment_across(experiment, 0, orr_experiment_find(experiment, "rank"), ORR_MEAN).max > 0);
}

/* Rank 1 has the other scenario or seed. */
static bool is_refused(const char *scenario, uint64_t seed) {
    g_autoptr(orr_model) model = orr_model_parse(own_rank == 1 ? scenario : "{runs: 9, duration: 1}", NULL);
    g_autoptr(orr_experiment) experiment =
        orr_experiment_new(model, &(orr_experiment_options){true, own_rank == 1 ? seed : 1}, NULL);
    g_autoptr(GError) error = NULL;
    return !orr_experiment_run(experiment, INFINITY, NULL, &error) && strstr(error->message, "different");
}

int main(void) {
    own_rank = orr_experiment_rank();
    if (!agrees(hybrid_scenario))
        g_error("a hybrid sweep differs over ranks");
    if (!agrees("{duration: 50, warmup: auto, output: {every: 25}, precision: {of: x, relative: 0.005},"
                " processes: {p: {start: 0, steps: [loop: [wait: 1, tally: {x: exponential(1)}]]}}}"))
        g_error("an adaptive experiment differs over ranks");
    if (!is_refused("{runs: 9, duration: 2}", 1) || !is_refused("{runs: 9, duration: 1}", 4294967297))
        g_error("ranks with different scenarios or seeds were merged");
    if (!other_ranks_work())
        g_error("rank 0 did all the work");
    return 0;
}

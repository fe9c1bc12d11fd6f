/* What an experiment computes. */
#include "tests/suite.h"
#include <orrery/experiment.h>
#include <orrery/process.h>
#include <orrery/variable.h>

/* M/M/1 with service time 1: at load r the mean wait in the queue is r / (1 - r). */
#define QUEUE                                                                                                \
    "resources: {desk: {capacity: 1}}\n"                                                                     \
    "processes:\n"                                                                                           \
    "  source: {start: 0, steps: [loop: [wait: exponential(1 / load), spawn: customer]]}\n"                  \
    "  customer:\n"                                                                                          \
    "    locals: {arrived: time}\n"                                                                          \
    "    steps: [request: desk, tally: {waited: time - arrived}, wait: exponential(1)]\n"

static orr_model *model_of(const char *scenario) {
    g_autoptr(GError) error = NULL;
    orr_model *model = orr_model_parse(scenario, &error);
    assert_no_error(error);
    return model;
}

static orr_experiment *run_model(orr_model *model, orr_experiment_options options) {
    g_autoptr(GError) error = NULL;
    orr_experiment *experiment = orr_experiment_new(model, &options, &error);
    assert_no_error(error);
    orr_experiment_status status = orr_experiment_run(experiment, INFINITY, NULL, &error);
    assert_no_error(error);
    ck_assert_int_eq(status, ORR_EXPERIMENT_FINISHED);
    return experiment;
}

static orr_experiment *run(const char *scenario) {
    g_autoptr(orr_model) model = model_of(scenario);
    return run_model(model, (orr_experiment_options){0});
}

static orr_figures across(const orr_experiment *experiment, size_t point, const char *name) {
    return orr_experiment_across(experiment, point, orr_experiment_find(experiment, name), ORR_MEAN);
}

/* The share of seeds whose interval holds the true wait of 1. */
static double coverage(const char *scenario, bool by_batches, int seeds) {
    g_autoptr(orr_model) model = model_of(scenario);
    double covered = 0;
    for (int seed = 0; seed < seeds; seed++) {
        g_autoptr(orr_experiment) experiment =
            run_model(model, (orr_experiment_options){true, seed, .threads = 1});
        size_t result = orr_experiment_find(experiment, "waited");
        orr_figures waited =
            by_batches ? orr_experiment_batches(experiment, 0, result) : across(experiment, 0, "waited");
        covered += fabs(waited.mean - 1) <= (by_batches ? orr_experiment_batches_ci95(experiment, 0, result)
                                                        : orr_figures_ci95(&waited));
    }
    return covered / seeds;
}

START_TEST(intervals_cover_95_percent) {
    enum { SEEDS = 400 };
    double slack = 3 * sqrt(0.95 * 0.05 / SEEDS);
#define HALF_LOADED "parameters: {load: 0.5}\nwarmup: 50\n" QUEUE
    ck_assert_double_eq_tol(coverage("duration: 2000\nruns: 10\n" HALF_LOADED, false, SEEDS), 0.95, slack);
    ck_assert_double_eq_tol(coverage("duration: 20000\nbatches: 10\n" HALF_LOADED, true, SEEDS), 0.95, slack);
    ck_assert_double_eq_tol(
        coverage("duration: 1000\nprecision: {of: waited, relative: 0.08}\n" HALF_LOADED, false, SEEDS), 0.95,
        slack);
}

START_TEST(precision_adds_runs_up_to_its_cap) {
#define NOISE "processes: {p: {start: 0, steps: [tally: {x: 'normal(10, 2)'}]}}\n"
    g_autoptr(orr_experiment) reached = run(NOISE "precision: {of: [x.max], absolute: 0.1}");
    orr_figures x = across(reached, 0, "x");
    ck_assert(orr_figures_ci95(&x) <= 0.1 && !orr_experiment_summary(reached)->imprecise);
    ck_assert_double_lt(x.count, 1.4 * pow(1.96 * 2 / 0.1, 2));
    g_autoptr(orr_experiment) capped = run(NOISE "precision: {of: x, relative: 1e-6, max_runs: 77}");
    ck_assert(across(capped, 0, "x").count == 77 && orr_experiment_summary(capped)->imprecise);
}

START_TEST(precision_is_not_fooled_by_a_rare_event) {
    g_autoptr(orr_experiment) rare = run("precision: {of: x, relative: 0.2, max_runs: 1e6}\n"
                                         "processes: {p: {start: 0, steps: [tally: {x: bernoulli(0.002)}]}}");
    ck_assert_double_eq_tol(across(rare, 0, "x").mean, 0.002, 0.0006);
    g_autoptr(orr_experiment) constant =
        run("duration: 1\nvariables: {x: 5}\nprecision: {of: x, relative: 0.1}");
    ck_assert(across(constant, 0, "x").count < 100 && !orr_experiment_summary(constant)->imprecise);
}

START_TEST(capacities_may_be_drawn) {
    g_autoptr(orr_experiment) experiment =
        run("runs: 50\nparameters: {room: 'integer(2, 6)'}\nstores: {shelf: {capacity: room}}\n"
            "tanks: {vat: {capacity: 2 * room, initial: room}}\nprocesses:\n"
            "  p: {start: 0, steps: [loop: [put: {store: shelf, value: 1}]]}\n"
            "  q: {start: 0, steps: [loop: [put: {tank: vat, amount: 1}]]}\n"
            "  r: {start: 1, steps: [tally: {x: abs(shelf.size - room) + abs(vat.level - 2 * room)}]}");
    orr_figures x = across(experiment, 0, "x");
    ck_assert(x.count == 50 && x.max == 0 && across(experiment, 0, "shelf.size").variance > 1);
}

START_TEST(sweeps_are_crossed_and_paired) {
    g_autoptr(orr_experiment) experiment =
        run("runs: 2100\nparameters: {a: 0, b: 0, drawn: 'uniform(0, 1)'}\n"
            "sweep: {a: [0, 100], b: [1, 2, 4]}\n"
            "processes: {p: {start: 0, steps: [tally: {x: 'a + b + drawn + normal(0, 5)'}]}}");
    const double expected[] = {1, 2, 4, 101, 102, 104};
    size_t x = orr_experiment_find(experiment, "x");
    ck_assert_str_eq(orr_experiment_setting(experiment, 4, 0), "100");
    ck_assert_str_eq(orr_experiment_setting(experiment, 4, 1), "2");
    for (size_t point = 1; point < G_N_ELEMENTS(expected); point++) {
        orr_figures own = across(experiment, point, "x");
        orr_figures first = orr_experiment_difference(experiment, point, ORR_FIRST_POINT, x, ORR_MEAN);
        orr_figures previous = orr_experiment_difference(experiment, point, ORR_PREVIOUS_POINT, x, ORR_MEAN);
        ck_assert(own.count == 2100 && first.count == 2100 && previous.count == 2100);
        ck_assert_double_eq_tol(own.mean, expected[point] + 0.5, 2 * orr_figures_ci95(&own));
        ck_assert_double_eq_tol(first.mean, expected[point] - expected[0], 1e-12);
        ck_assert_double_eq_tol(previous.mean, expected[point] - expected[point - 1], 1e-12);
        ck_assert_double_lt(first.variance + previous.variance, 1e-24);
    }
}

START_TEST(a_sweep_may_change_the_structure) {
    g_autoptr(orr_experiment) experiment = run("duration: 1\nparameters: {n: 1}\nsweep: {n: [1, 3]}\n"
                                               "environments: {cell: {count: n, variables: {v: index + 5}}}");
    ck_assert_double_eq(across(experiment, 0, "cell[0].v").mean, 5);
    ck_assert_double_eq(across(experiment, 0, "cell[2].v").count, 0);
    ck_assert_double_eq(across(experiment, 1, "cell[2].v").mean, 7);
}

static bool note_run(void *data, const orr_run_record *record, G_GNUC_UNUSED const char *text,
                     G_GNUC_UNUSED size_t length, G_GNUC_UNUSED GError **error) {
    double *noted = (double *)data + 2 * record->run;
    noted[0] = record->drawn[0];
    noted[1] = record->figures[0].mean;
    return true;
}

START_TEST(keys_make_twins_and_a_run_replays_alone) {
    g_autoptr(orr_model) model = model_of(
        NOISE
        "runs: 4\nparameters: {k: 'uniform(0, 1)'}\nnoise_keys: [7, 7, 8, 9]\nparameter_keys: [0, 1, 1, 2]");
    g_autoptr(orr_experiment) whole = orr_experiment_new(model, NULL, NULL);
    double noted[4][2];
    orr_experiment_run(whole, INFINITY, &(orr_sink){noted, .run = note_run}, NULL);
    ck_assert(noted[0][1] == noted[1][1] && noted[1][1] != noted[2][1]);
    ck_assert(noted[0][0] != noted[1][0] && noted[1][0] == noted[2][0]);
    g_autoptr(orr_experiment) alone = run_model(model, (orr_experiment_options){.has_run = true, .run = 3});
    const orr_run_record *replayed = orr_experiment_first(alone, 0);
    ck_assert(replayed->run == 3 && replayed->noise_key == 9 && orr_experiment_summary(alone)->planned == 1);
    ck_assert(replayed->drawn[0] == noted[3][0] && replayed->figures[0].mean == noted[3][1]);
}

START_TEST(warmup_is_found_after_the_latest_transient) {
    g_autoptr(orr_experiment) experiment = run("duration: 1000\nwarmup: auto\nruns: 3\n"
                                               "processes: {p: {start: 0, steps: [loop: [wait: 1, tally: {\n"
                                               "  quick: 'if(time < 50, 9, 0) + normal(0, 1)', slow: "
                                               "'if(time < 200, 9, 0) + normal(0, 1)', flat: 0.1}]]}}");
    const orr_summary *summary = orr_experiment_summary(experiment);
    ck_assert(summary->warmup >= 200 && summary->warmup < 400 && !summary->unsettled);
    ck_assert_double_eq_tol(across(experiment, 0, "slow").mean, 0, 0.1);
    g_autoptr(orr_experiment) overloaded = run("duration: 1000\nwarmup: auto\nparameters: {load: 2}\n" QUEUE);
    ck_assert(orr_experiment_summary(overloaded)->unsettled);
}

static double margin_of(const orr_experiment *experiment, size_t point, orr_baseline baseline,
                        const char *name) {
    return orr_experiment_ci95(experiment, point, baseline, orr_experiment_find(experiment, name), ORR_MEAN);
}

START_TEST(only_a_point_that_is_too_short_loses_its_interval) {
    g_autoptr(orr_experiment) experiment =
        run("duration: 2000\nwarmup: auto\nparameters: {load: 0.5}\nsweep: {load: [0.4, 0.5, 1.1]}\n"
            "precision: {of: waited, relative: 0.001}\n" QUEUE);
    const orr_summary *summary = orr_experiment_summary(experiment);
    ck_assert(summary->unsettled && summary->imprecise && summary->planned == 3 * 20);
    ck_assert_double_lt(fabs(across(experiment, 1, "waited").mean - 1),
                        margin_of(experiment, 1, ORR_NO_BASELINE, "waited"));
    ck_assert_double_gt(margin_of(experiment, 1, ORR_FIRST_POINT, "waited"), 0);
    ck_assert(orr_experiment_is_too_short(experiment, 2, orr_experiment_find(experiment, "waited")));
    for (orr_baseline baseline = 0; baseline <= ORR_NO_BASELINE; baseline++)
        ck_assert_double_nan(margin_of(experiment, 2, baseline, "waited"));
}

/* A run with longer gaps has fewer of them, so the mean of the runs is not that of the observations. */
START_TEST(many_short_runs_do_not_pin_down_a_biased_mean) {
    g_autoptr(orr_experiment) experiment =
        run("duration: 400\nwarmup: auto\nruns: 20000\nvariables: {gap: 0}\nprocesses:\n"
            "  p: {start: 0, steps: [loop: [set: {gap: exponential(4)}, wait: gap, tally: {x: gap}]]}");
    orr_figures x = across(experiment, 0, "x");
    ck_assert_double_gt(fabs(x.mean - 4), 3 * orr_figures_ci95(&x));
    ck_assert(orr_experiment_is_too_short(experiment, 0, orr_experiment_find(experiment, "x")));
}

START_TEST(runs_that_end_in_the_warmup_keep_only_their_final_values) {
    g_autoptr(orr_experiment) experiment =
        run("duration: 20\nwarmup: 10\nruns: 2\nvariables: {x: 100}\nstatistics: {x: {quantiles: 1}}\n"
            "interventions: [{at: 10, target: x, value: 1}]\n"
            "processes: {p: {start: 5, lanes: [0], steps: [stop]}}");
    const orr_figures *first = orr_experiment_first(experiment, 0)->figures;
    ck_assert(first->final == 100 && first->count == 0 && isnan(first->mean));
    ck_assert(across(experiment, 0, "x").mean == 1 && orr_experiment_summary(experiment)->early == 1);
    ck_assert_double_eq(orr_experiment_details(experiment, 0, 0).quantiles[0], 1);
}

START_TEST(batches_divide_the_time_after_the_warmup) {
    g_autoptr(orr_experiment) experiment =
        run("duration: 40\nwarmup: 10\nbatches: 3\nvariables: {v: 50}\n"
            "interventions: [{at: 10, target: v, value: 1}, {at: 25, target: v, value: 3}]");
    orr_figures means = orr_experiment_batches(experiment, 0, orr_experiment_find(experiment, "v"));
    ck_assert_double_eq(means.count, 3);
    ck_assert_double_eq_tol(means.mean, 2, 1e-14);
    ck_assert_double_eq_tol(means.variance, 1, 1e-14);
}

START_TEST(failed_runs_are_named_and_the_rest_finish) {
    g_autoptr(orr_experiment) experiment =
        run("runs: 400\nparameters: {delay: 'uniform(-1, 1)'}\n"
            "processes: {p: {start: 0, steps: [wait: delay, tally: {x: time}]}}");
    const orr_summary *summary = orr_experiment_summary(experiment);
    ck_assert(summary->failed > 150 && summary->counted > 150 && summary->failed + summary->counted == 400);
    ck_assert_uint_eq(g_strv_length((char **)summary->failures), ORR_MAX_LISTED_FAILURES);
    ck_assert_msg(g_pattern_match_simple("run * (delay = -0.*) failed: *", summary->failures[0]), "%s",
                  summary->failures[0]);
    orr_figures x = across(experiment, 0, "x");
    ck_assert(x.count == (double)summary->counted && x.min >= 0);
}

static orr_details details_of(const orr_experiment *experiment, size_t point, const char *name) {
    return orr_experiment_details(experiment, point, orr_experiment_find(experiment, name));
}

START_TEST(quantiles_and_histograms_cover_all_counted_runs) {
    g_autoptr(orr_experiment) exact = run(
        "duration: 100.5\nruns: 4\nvariables: {x: 0}\nparameters: {a: 0}\nsweep: {a: [0, 1000]}\n"
        "statistics: {y: {quantiles: [0.25, 0.9], histogram: {lo: 0, hi: 200, bins: 4}, history: true}}\n"
        "interventions: [{at: 0, target: x, value: 100, lanes: [1]}, {at: 0, target: x, value: -2, lanes: "
        "[2, 3]}]\n"
        "processes: {p: {start: 0, steps: [loop: [wait: 1, tally: {y: a + x + time}, wait: 'min(x, 0)']]}}");
    ck_assert_uint_eq(orr_experiment_summary(exact)->failed, 4);
    orr_details y = details_of(exact, 0, "y");
    ck_assert(y.quantile_count == 2 && y.quantiles[0] == 50 && y.quantiles[1] == 180);
    ck_assert(y.histogram->bins.at[0] == 49 && y.histogram->bins.at[3] == 50);
    ck_assert(y.histogram->below == 0 && y.histogram->above == 1 && y.history_count == 100);
    ck_assert_double_eq(details_of(exact, 1, "y").quantiles[0], 1050);

    /* In M/M/1 at load r, the chance of waiting longer than t is r exp(-(1 - r) t). */
    g_autoptr(orr_experiment) queue = run("duration: 1050\nwarmup: 50\nruns: 2000\nparameters: {load: 0.5}\n"
                                          "statistics: {waited: {quantiles: [0.4, 0.75, 0.99]}}\n" QUEUE);
    orr_details waited = details_of(queue, 0, "waited");
    for (size_t i = 0; i < waited.quantile_count; i++) {
        double expected = fmax(2 * log(0.5 / (1 - waited.probabilities[i])), 0);
        ck_assert_double_le(fabs(waited.quantiles[i] - expected), 0.03 * expected);
    }
    ck_assert(waited.quantile_count == 3 && waited.histogram);
}

START_TEST(signals_and_paths_have_quantiles_whatever_is_recorded) {
    g_autoptr(orr_experiment) experiment =
        run("duration: 1000\nwarmup: 500\nruns: 2\noutput: {every: 400, signals: []}\n"
            "operators: [{id: tick, op: clock}]\n"
            "continuous: {wave: {initial: 0, rate: pi * cos(pi * time)}, line: {initial: 0, rate: 1}}\n"
            "equations: {square: line^2}\n"
            "statistics:\n"
            "  tick: {quantiles: [0.25, 1], histogram: {lo: 0, hi: 1000, bins: 4}}\n"
            "  wave: {quantiles: [0.1, 0.75]}\n"
            "  line: {histogram: {lo: 0, hi: 1000, bins: 4}}\n"
            "  square: {quantiles: 0.5}\n");
    orr_details tick = details_of(experiment, 0, "tick"), wave = details_of(experiment, 0, "wave");
    ck_assert(tick.quantiles[0] == 624 && tick.quantiles[1] == 999);
    ck_assert(tick.histogram->bins.at[1] == 0 && tick.histogram->bins.at[2] == 2 * 250);
    /* The rank of y in a sine is 1/2 + asin(y) / pi. */
    for (size_t i = 0; i < 2; i++)
        ck_assert_double_eq_tol(0.5 + asin(wave.quantiles[i]) / G_PI, wave.probabilities[i], 0.002);
    const double *bins = details_of(experiment, 0, "line").histogram->bins.at;
    ck_assert_double_eq_tol(bins[2] + bins[3], 2 * 500, 1e-9);
    ck_assert_double_eq_tol(bins[3] / 1000, 0.5, 0.002);
    ck_assert_double_eq_tol(sqrt(details_of(experiment, 0, "square").quantiles[0]), 750, 0.002 * 500);
}

START_TEST(intervals_allow_for_runs_that_share_a_key) {
    static const char model[] = "duration: 1\nparameters: {a: 1, k: 'normal(0, 1)'}\nsweep: {a: [1, 3]}\n"
                                "variables: {x: a * k}\n";
    static const char *const sharing[] = {"family: {plants: 8, histories: 25}",
                                          "runs: 200\nnoise_keys: run - 8 * floor(run / 8)"};
    g_autofree char *plain = g_strconcat(model, "runs: 8", NULL);
    g_autoptr(orr_experiment) plants = run(plain);
    orr_figures eight = across(plants, 0, "x");
    double expected = 2.364624252 * sqrt(eight.variance / 8); /* Student's point for 7 degrees of freedom */
    for (size_t i = 0; i < G_N_ELEMENTS(sharing); i++) {
        g_autofree char *text = g_strconcat(model, sharing[i], NULL);
        g_autoptr(orr_experiment) shared = run(text);
        size_t x = orr_experiment_find(shared, "x");
        ck_assert_double_eq(across(shared, 0, "x").count, 200);
        ck_assert_double_eq_tol(orr_experiment_ci95(shared, 0, ORR_NO_BASELINE, x, ORR_MEAN), expected, 1e-8);
        ck_assert_double_eq_tol(orr_experiment_ci95(shared, 1, ORR_FIRST_POINT, x, ORR_MEAN), 2 * expected,
                                1e-8);
        ck_assert_double_nan(orr_experiment_ci95(shared, 0, ORR_FIRST_POINT, x, ORR_MEAN));
    }
}

START_TEST(a_model_with_no_end_needs_to_be_given_one) {
    const char *const endless[] = {
        "operators: [{id: x, op: integrator, inputs: {u: 1}}]\ninit: none",
        "continuous: {x: {initial: 0, rate: 1}}\ntriggers: [{when: x > 1, do: [tally: {n: 1}]}]"};
    for (size_t i = 0; i < G_N_ELEMENTS(endless); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(orr_model) model = model_of(endless[i]);
        g_autoptr(orr_experiment) experiment =
            orr_experiment_new(model, &(orr_experiment_options){.runs = 3}, NULL);
        ck_assert_int_eq(orr_experiment_run(experiment, 101, NULL, NULL), ORR_EXPERIMENT_PAUSED);
        ck_assert_double_eq_tol(across(experiment, 0, "x").mean, 50, 1);
        ck_assert_int_eq(orr_experiment_run(experiment, INFINITY, NULL, &error), ORR_EXPERIMENT_ERROR);
        assert_error_says(error, "duration");
    }
    g_autoptr(orr_experiment) stopped =
        run("continuous: {x: {initial: 0, rate: 1}}\ntriggers: [{when: x > 7, do: [stop]}]");
    ck_assert_double_eq_tol(orr_experiment_first(stopped, 0)->time, 7, 1e-9);
}

ORR_PROCESS(roller, orr_nothing) {
    ORR_WAIT(1);
    orr_tally_record(env, orr_variable_find(env, "roll"),
                     orr_draw_integer(orr_env_stream(env, orr_random_named(env, "die")), 1, 6));
}
ORR_END

START_TEST(c_processes_run_and_pause) {
    g_autoptr(GError) error = NULL;
    g_autoptr(orr_spec) spec = orr_spec_new();
    orr_spec_set(orr_spec_list(spec, "tallies"), NULL, "roll");
    orr_spec *process = orr_spec_add(orr_spec_map(spec, "processes"), "player", "start", "0", NULL);
    orr_spec_put(process, "steps", orr_spec_new_code(ORR_CODE_PROCESS, "roller", &roller));
    g_autoptr(orr_model) model = orr_model_new(spec, &error);
    assert_no_error(error);
    g_autoptr(orr_experiment) experiment =
        orr_experiment_new(model, &(orr_experiment_options){.runs = 600}, &error);
    ck_assert_int_eq(orr_experiment_run(experiment, 0.5, NULL, &error), ORR_EXPERIMENT_PAUSED);
    orr_experiment_run(experiment, INFINITY, NULL, &error);
    assert_no_error(error);
    orr_figures roll = across(experiment, 0, "roll");
    ck_assert(roll.count == 600 && roll.min == 1 && roll.max == 6);
    ck_assert_double_eq_tol(roll.mean, 3.5, 2 * orr_figures_ci95(&roll));
}

START_TEST(wrong_keys_are_refused) {
    const char *const cases[][2] = {
        {"runs: 2.5", "whole number"},
        {"runs: 1e12", "whole number"},
        {"warmup: auto", "needs a 'duration'"},
        {"batches: 5", "needs a 'duration'"},
        {"duration: 5\nwarmup: 5", "before the duration"},
        {"precision: {of: xx, relative: 0.1}", "did you mean 'x'"},
        {"statistics: {x: {quantiles: 95}}", "from 0 to 1"},
        {"parameters: {n: 1}\nruns: n\nsweep: {n: [1, 5]}", "same runs"},
        {"precision: {of: x}", "positive half-width"},
        {"parameters: {k: 1}\nsweep: {k: []}", "list of values"},
        {"parameters: {gain: 1}\nsweep: {gian: [1]}", "gain"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *scenario = g_strconcat(NOISE, cases[i][0], NULL);
        g_autoptr(orr_model) model = orr_model_parse(scenario, &error);
        ck_assert_msg(!model || !orr_experiment_new(model, NULL, &error), "accepted %s", cases[i][0]);
        assert_error_says(error, cases[i][1]);
    }
}

Suite *test_suite(void) {
    return SUITE_OF(
        "experiment", intervals_cover_95_percent, precision_adds_runs_up_to_its_cap,
        precision_is_not_fooled_by_a_rare_event, capacities_may_be_drawn, sweeps_are_crossed_and_paired,
        a_sweep_may_change_the_structure, keys_make_twins_and_a_run_replays_alone,
        warmup_is_found_after_the_latest_transient, batches_divide_the_time_after_the_warmup,
        only_a_point_that_is_too_short_loses_its_interval, many_short_runs_do_not_pin_down_a_biased_mean,
        runs_that_end_in_the_warmup_keep_only_their_final_values, failed_runs_are_named_and_the_rest_finish,
        quantiles_and_histograms_cover_all_counted_runs, intervals_allow_for_runs_that_share_a_key,
        signals_and_paths_have_quantiles_whatever_is_recorded, a_model_with_no_end_needs_to_be_given_one,
        c_processes_run_and_pause, wrong_keys_are_refused);
}

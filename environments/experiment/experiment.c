/* Making and running an experiment. */
#include "environments/experiment/experiment.h"

#include "environments/start/start.h"

orr_experiment *orr_experiment_plan(orr_model *model, const orr_experiment_options *options,
                                    const char *const *results, const char *const *drawn, GError **error) {
    g_autoptr(orr_experiment) self = g_new0(orr_experiment, 1);
    if (options)
        self->options = *options;
    self->options.spool = g_strdup(self->options.spool);
    if (!orr_design_init(&self->design, model, &self->options, results, drawn, error))
        return NULL;
    orr_aggregator_init(&self->aggregator, self->design.facts.runs);
    self->firsts = g_new0(orr_run_record, self->design.facts.point_count);
    self->digests = g_new0(orr_digest, self->design.requests.length);
    return g_steal_pointer(&self);
}

orr_experiment *orr_experiment_new(orr_model *model, const orr_experiment_options *options, GError **error) {
    g_autoptr(orr_experiment) self = orr_experiment_plan(model, options, NULL, NULL, error);
    if (!self || !orr_design_check_settings(&self->design, error) ||
        !orr_aggregator_fit(&self->aggregator, &self->design, error))
        return NULL;
    orr_experiment_show(self);
    return g_steal_pointer(&self);
}

/* Gives NULL if there is no sweep, or if that does not help. */
static orr_model *compile_with_first_point(const orr_spec *source) {
    g_auto(orr_sweep) sweep = {0};
    if (!orr_sweep_read(&sweep, source, NULL) || !sweep.names->len)
        return NULL;
    g_autoptr(orr_spec) copy = orr_spec_copy(source);
    orr_spec *kept = orr_spec_take(copy, "sweep");
    bool applied = orr_sweep_apply(&sweep, 0, NULL, copy, NULL);
    orr_spec_put(copy, "sweep", kept);
    return applied ? orr_model_compile(g_steal_pointer(&copy), NULL) : NULL;
}

orr_experiment *orr_experiment_compile(const orr_spec *source, const orr_experiment_options *options,
                                       GError **error) {
    if (!source) {
        orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE, "there is no description to compile");
        return NULL;
    }
    g_autoptr(GError) problems = NULL;
    g_autoptr(orr_model) model =
        orr_model_compile(orr_spec_copy(source), &problems) ?: compile_with_first_point(source);
    orr_error_merge(error, model ? NULL : problems);
    return model ? orr_experiment_new(model, options, error) : NULL;
}

void orr_experiment_free(orr_experiment *experiment) {
    if (!experiment)
        return;
    for (size_t i = 0; experiment->digests && i < experiment->design.requests.length; i++) {
        g_free(experiment->digests[i].quantiles);
        g_free(experiment->digests[i].intervals);
        orr_histogram_clear(&experiment->digests[i].automatic);
    }
    g_free(experiment->digests);
    g_clear_error(&experiment->causes);
    g_clear_pointer(&experiment->bookmark, g_variant_unref);
    orr_state_clear(&orr_totals_layout, &experiment->preview);
    orr_aggregator_clear(&experiment->aggregator);
    orr_design_clear(&experiment->design);
    g_free((char *)experiment->options.spool);
    g_free(experiment->firsts);
    g_free(experiment);
}

double orr_experiment_warmup(const orr_experiment *experiment, size_t point) {
    double warmup = experiment->design.points[point].warmup;
    return isnan(warmup) ? experiment->aggregator.warmup : warmup;
}

bool orr_experiment_take_bookmark(orr_experiment *experiment, const orr_sink *sink, GError **error) {
    g_clear_pointer(&experiment->bookmark, g_variant_unref);
    if (!sink->bookmark)
        return true;
    g_autoptr(GError) problem = NULL;
    GVariant *bookmark = sink->bookmark(sink->data, &problem);
    if (bookmark)
        experiment->bookmark = g_variant_take_ref(bookmark);
    else if (problem)
        orr_error_merge(error, problem);
    else
        orr_error_add(error, ORR_ERROR_IO, ORR_NOWHERE, "the experiment's output could not be kept");
    return bookmark;
}

static orr_experiment_status find_warmup(orr_experiment *self, orr_thread_pool *pool, orr_ranks *ranks,
                                         GError **error) {
    orr_aggregator pilots;
    orr_aggregator_init(&pilots, ORR_PILOT_RUNS);
    pilots.pilot = true;
    orr_experiment_status status = orr_aggregator_fit(&pilots, &self->design, error)
                                       ? orr_collect(self, &pilots, INFINITY, pool, ranks, error)
                                       : ORR_EXPERIMENT_ERROR;
    if (status == ORR_EXPERIMENT_FINISHED)
        orr_aggregator_cut_warmup(&self->aggregator, &self->design, &pilots.totals);
    orr_aggregator_clear(&pilots);
    return status;
}

static bool can_run(const orr_experiment *self, double until, GError **error) {
    if (self->aggregator.spent)
        return orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE,
                             "the experiment cannot go on, because its paused runs were discarded");
    if (!(until >= 0))
        return orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE,
                             "an experiment cannot pause before time 0");
    for (size_t i = 0; isinf(until) && i < self->design.facts.point_count; i++)
        if (self->design.points[i].endless)
            return orr_error_add(error, ORR_ERROR_SCENARIO, orr_spec_place(self->design.points[i].endless),
                                 "nothing ends this run; add a length for it, such as 'duration: 1h'");
    return true;
}

static orr_experiment_status lead(orr_experiment *self, double until, orr_thread_pool *pool, orr_ranks *ranks,
                                  GError **error) {
    if (!can_run(self, until, error))
        return ORR_EXPERIMENT_ERROR;
    g_clear_pointer(&self->bookmark, g_variant_unref);
    orr_experiment_status status = ORR_EXPERIMENT_FINISHED;
    if (self->design.finds_warmup && isnan(self->aggregator.warmup))
        status = find_warmup(self, pool, ranks, error);
    if (status == ORR_EXPERIMENT_FINISHED)
        status = orr_collect(self, &self->aggregator, until, pool, ranks, error);
    orr_experiment_show(self);
    return status && orr_experiment_take_bookmark(self, pool->sink, error) ? status : ORR_EXPERIMENT_ERROR;
}

orr_experiment_status orr_experiment_run(orr_experiment *experiment, double until, const orr_sink *sink,
                                         GError **error) {
    static const orr_sink silence = {0};
    if (experiment->running) {
        orr_error_add(error, ORR_ERROR_MISUSE, ORR_NOWHERE, "the experiment is already running");
        return ORR_EXPERIMENT_ERROR;
    }
    g_autoptr(orr_thread_pool) pool =
        orr_thread_pool_new(&experiment->design, &experiment->options, sink ? sink : &silence);
    orr_ranks *ranks = NULL;
    if (!experiment->options.alone && !orr_ranks_join(pool, &ranks, error))
        return ORR_EXPERIMENT_ERROR;
    if (ranks && orr_experiment_rank() > 0)
        return orr_ranks_serve(ranks, pool, error);
    experiment->running = true;
    orr_experiment_status status = lead(experiment, until, pool, ranks, error);
    experiment->running = false;
    if (ranks)
        orr_ranks_dismiss(ranks, status);
    return status;
}

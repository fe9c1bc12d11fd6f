#include "environments/experiment/design.h"
#include "core/memory.h"
#include "environments/experiment/sharing.h"
#include "environments/model/arrays.h"
#include "environments/model/records.h"
#include "environments/scenario/effect.h"
#include "environments/scenario/tree.h"
#include "environments/start/start.h"
#include <math.h>
#include <orrery/expression.h>
#include <orrery/limits.h>
#include <string.h>

enum {
    FIRST_ROUND = 20, /* stopping on fewer runs' variance gives intervals that are too narrow */
    DEFAULT_MOST_RUNS = 10000,
};

static bool look_up_parameter(void *data, const char *name, double *value) {
    const orr_model *model = data;
    const orr_symbol *symbol = orr_model_find(model, 0, name);
    return symbol && symbol->kind == ORR_SYMBOL_PARAMETER && symbol->value != ORR_NO_REF &&
           orr_ir_is_constant(model->ir, symbol->value, value);
}

/* Evaluates a key that may use the model's fixed parameters. `*value` is left alone if `text` is NULL. */
static bool read_number(const orr_model *model, const orr_spec *text, double *value, GError **error) {
    return !orr_spec_text(text) || orr_expression_evaluate(orr_spec_text(text), orr_spec_place(text),
                                                           look_up_parameter, (void *)model, value, error);
}

static bool read_count(const orr_model *model, const orr_spec *text, double least, double most,
                       uint64_t *count, GError **error) {
    double value = 0;
    if (!text || !read_number(model, text, &value, error))
        return !text;
    if (!(value >= least && value <= most) || value != floor(value))
        return orr_error_add(error, value > most ? ORR_ERROR_LIMIT : ORR_ERROR_SCENARIO, orr_spec_place(text),
                             "'%s' must be a whole number from %.0f to %.0f", orr_spec_key(text), least,
                             most);
    *count = (uint64_t)value;
    return true;
}

size_t orr_name_union_find(const orr_name_union *names, const char *name) {
    size_t found = GPOINTER_TO_SIZE(g_hash_table_lookup(names->index, name));
    return found ? found - 1 : names->list->len;
}

static uint32_t *unite(orr_name_union *names, const char *const *own, size_t count) {
    uint32_t *places = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        places[i] = (uint32_t)orr_name_union_find(names, own[i]);
        if (places[i] == names->list->len) {
            char *name = g_strdup(own[i]);
            g_ptr_array_add(names->list, name);
            g_hash_table_insert(names->index, name, GSIZE_TO_POINTER(names->list->len));
        }
    }
    return places;
}

static void union_init(orr_name_union *names, const char *const *first) {
    *names =
        (orr_name_union){g_ptr_array_new_with_free_func(g_free), g_hash_table_new(g_str_hash, g_str_equal)};
    g_free(unite(names, first, first ? g_strv_length((char **)first) : 0));
}

static void union_clear(orr_name_union *names) {
    g_clear_pointer(&names->index, g_hash_table_unref);
    g_clear_pointer(&names->list, g_ptr_array_unref);
}

orr_model *orr_design_compile_point(const orr_design *design, size_t point, GError **error) {
    if (!design->sweep.names->len)
        return orr_model_ref(design->model);
    if (point == 0 && design->first_model)
        return orr_model_ref(design->first_model);
    g_autoptr(orr_spec) source = orr_spec_copy(design->unswept);
    if (!orr_sweep_apply(&design->sweep, point, NULL, source, error))
        return NULL;
    orr_model *model = orr_model_compile(g_steal_pointer(&source), error);
    if (!model)
        orr_sweep_blame(&design->sweep, point, error);
    return model;
}

bool orr_design_can_read(const orr_model *model) {
    double value = 0;
    bool good = read_number(model, orr_spec_get(model->description, "batches"), &value, NULL);
    for (uint32_t scope = 0; scope < model->scopes.length; scope++)
        ORR_SPEC_EACH(entry, orr_scope_key(model, scope, "statistics"))
            ORR_EACH_LISTED(text, orr_spec_get(entry, "quantiles"))
                good &= read_number(model, text, &value, NULL);
    return good;
}

static bool read_sweep(orr_design *design, const orr_experiment_options *options, GError **error) {
    if (!orr_sweep_read(&design->sweep, design->model->description, error))
        return false;
    design->facts.point_count = design->sweep.names->len ? design->sweep.point_count : 1;
    design->points = g_new0(orr_sweep_point, design->facts.point_count);
    if (design->sweep.names->len) {
        design->unswept = orr_spec_copy(design->model->source);
        orr_spec_free(orr_spec_take(design->unswept, "sweep"));
    }
    design->first_model = orr_design_compile_point(design, 0, error);
    return design->first_model &&
           (!design->unswept || options->separate_points || orr_share_models(design, error));
}

static bool needs_duration(const orr_sweep_point *point, const orr_spec *key, const char *what,
                           GError **error) {
    return isfinite(point->model->facts.duration) || ORR_FAIL(error, key, "'%s' needs a 'duration'", what);
}

static bool read_warmup(orr_sweep_point *point, GError **error) {
    const orr_spec *text = orr_spec_get(point->model->description, "warmup");
    if (!g_strcmp0(orr_spec_text(text), "auto")) {
        point->warmup = NAN;
        return needs_duration(point, text, "warmup: auto", error);
    }
    point->warmup = point->model->warmup;
    return true;
}

/* The models that are still to be compiled are taken to be like the first. */
static bool sweep_fits(orr_design *design, size_t index, GError **error) {
    enum { NODE_BYTES = 256 };
    const orr_model *model = design->points[index].model;
    size_t nodes =
        orr_tree_weight(model->source) + orr_tree_weight(model->description) + orr_ir_length(model->ir);
    size_t points = design->facts.point_count, to_come = 0;
    for (size_t i = 0; !index && i < points; i++)
        to_come += !design->points[i].model;
    design->nodes += nodes;
    if (design->nodes + nodes * to_come > ORR_MAX_SWEEP_NODES)
        return orr_error_add(
            error, ORR_ERROR_LIMIT, orr_spec_key_place(design->sweep.spec),
            "%zu sweep points of a model this large are past the limit of %d nodes; split the sweep", points,
            ORR_MAX_SWEEP_NODES);
    bool due = index % 16 == 0 || nodes > 1000; /* asking costs as much as a tiny model */
    return !due || orr_memory_allows_growth(design->nodes * NODE_BYTES) ||
           orr_error_add(error, ORR_ERROR_LIMIT, orr_spec_key_place(design->sweep.spec),
                         "there is not enough memory for %zu sweep points; split the sweep", points);
}

static void *request_key(size_t point, size_t result) {
    return GSIZE_TO_POINTER(result * ORR_MAX_SWEEP_POINTS + point);
}

size_t orr_design_request(const orr_design *design, size_t point, size_t result) {
    size_t found = GPOINTER_TO_SIZE(g_hash_table_lookup(design->request_index, request_key(point, result)));
    return found ? found - 1 : design->requests.length;
}

static orr_detail_request *add_request(orr_design *design, size_t point, orr_detail_request request) {
    size_t result = orr_name_union_find(&design->results, request.symbol->name);
    *orr_array_push(&design->requests) = request;
    if (result < design->results.list->len)
        g_hash_table_insert(design->request_index, request_key(point, result),
                            GSIZE_TO_POINTER(design->requests.length));
    return &design->requests.at[design->requests.length - 1];
}

static bool read_request(orr_design *design, uint32_t point, const orr_symbol *symbol, const orr_spec *entry,
                         GError **error) {
    const orr_model *model = design->points[point].model;
    orr_detail_request *request =
        add_request(design, point, (orr_detail_request){symbol, orr_spec_get(entry, "histogram") != NULL});
    ORR_EACH_LISTED(text, orr_spec_get(entry, "quantiles")) {
        double *p = orr_array_push(&request->probabilities);
        if (!read_number(model, text, p, error))
            return false;
        if (!(*p >= 0 && *p <= 1))
            return ORR_FAIL(error, text, "a quantile is a probability from 0 to 1, such as 0.95");
    }
    return true;
}

static bool read_requests(orr_design *design, uint32_t index, GError **error) {
    orr_sweep_point *point = &design->points[index];
    bool good = true;
    point->first_request = design->requests.length;
    for (uint32_t scope = 0; scope < point->model->scopes.length; scope++)
        ORR_SPEC_EACH(entry, orr_scope_key(point->model, scope, "statistics")) {
            g_autoptr(GPtrArray) names = orr_model_spell_out(point->model, scope, orr_spec_key(entry));
            for (unsigned i = 0; i < names->len && (good || !i); i++)
                good &= read_request(design, index, orr_model_find(point->model, scope, names->pdata[i]),
                                     entry, error);
        }
    point->request_count = design->requests.length - point->first_request;
    return good;
}

static bool may_stop(const orr_spec *steps) {
    ORR_SPEC_EACH(child, steps)
        if (!g_strcmp0(orr_spec_key(child), "stop") || may_stop(child))
            return true;
    return orr_spec_kind_of(steps) == ORR_SPEC_CODE || !g_strcmp0(orr_spec_text(steps), "stop");
}

/* Processes may stop a run or leave it dry. A plant or a continuous variable has no end of its own. */
static const orr_spec *find_endless(const orr_model *model) {
    const orr_spec *found = NULL;
    for (uint32_t scope = 0; isinf(model->facts.duration) && scope < model->scopes.length; scope++) {
        const orr_spec *triggers = orr_scope_key(model, scope, "triggers");
        if (orr_spec_length(orr_scope_key(model, scope, "processes")) || (triggers && may_stop(triggers)))
            return NULL;
        found = found ?: orr_spec_item(orr_scope_key(model, scope, "operators"), 0);
        found = found ?: orr_spec_item(orr_scope_key(model, scope, "continuous"), 0);
    }
    return found;
}

static bool unite_records(orr_design *design, orr_sweep_point *point, GError **error) {
    const orr_catalog *own = &point->model->records->catalog;
    point->records = g_new(const orr_record_map *, own->tables.length);
    for (uint32_t i = 0; i < own->tables.length; i++) {
        point->records[i] = orr_catalog_add(&design->records, &own->tables.at[i],
                                            orr_spec_key_place(design->sweep.spec), error);
        if (!point->records[i])
            return false;
    }
    return true;
}

static void follow_leader(orr_design *design, size_t index) {
    orr_sweep_point *point = &design->points[index];
    const orr_sweep_point *leader = &design->points[point->leader];
    *point = *leader;
    point->first_request = design->requests.length;
    for (uint32_t i = 0; i < leader->request_count; i++) {
        orr_numbers *own =
            &add_request(design, index, design->requests.at[leader->first_request + i])->probabilities;
        *own = (orr_numbers){g_memdup2(own->at, own->length * sizeof *own->at), own->length, own->length};
    }
}

static bool read_point(orr_design *design, size_t index, const orr_experiment_options *options,
                       GError **error) {
    orr_sweep_point *point = &design->points[index];
    if (!point->model)
        *point = (orr_sweep_point){orr_design_compile_point(design, index, error), .leader = (uint32_t)index};
    if (point->leader != index) {
        follow_leader(design, index);
        return true;
    }
    if (!point->model || (design->unswept && !sweep_fits(design, index, error)))
        return false;
    const orr_model_facts *facts = &point->model->facts;
    if (options->has_seed && facts->seed != design->points->model->facts.seed)
        return orr_error_add(
            error, ORR_ERROR_SCENARIO, orr_spec_key_place(design->sweep.spec),
            "this sweep changes 'seed', so it cannot be run with one seed; use --set seed=S");
    point->seed = options->has_seed ? options->seed : facts->seed;
    point->series = unite(&design->series, facts->series, facts->series_count);
    point->results = unite(&design->results, facts->results, facts->result_count);
    point->drawn = unite(&design->drawn, facts->drawn, facts->drawn_count);

    const orr_spec *batches = orr_spec_get(point->model->description, "batches");
    uint64_t count = 0;
    bool good = read_count(point->model, batches, 2, ORR_MAX_BATCHES, &count, error) &&
                (!count || needs_duration(point, batches, "batches", error));
    point->batches = (uint32_t)count;
    good &= read_warmup(point, error);
    good &= unite_records(design, point, error);
    good &= read_requests(design, (uint32_t)index, error);
    point->domain_check = orr_domain_check_new(point->model);
    point->endless = find_endless(point->model);
    design->finds_warmup |= isnan(point->warmup);
    return good;
}

/* One that is worked out at the end of a run has no mean. */
static orr_statistic main_statistic(const orr_design *design, const char *name) {
    const orr_symbol *symbol = NULL;
    for (size_t i = 0; !symbol && i < design->facts.point_count; i++)
        symbol = orr_model_find(design->points[i].model, 0, name);
    return symbol && symbol->kind == ORR_SYMBOL_RESULT ? ORR_FINAL : ORR_MEAN;
}

/* Reads a goal, which is a result and a statistic, or a result alone. */
static bool read_goal(orr_design *design, const orr_spec *text, GError **error) {
    const char *name = orr_spec_text(text) ? orr_spec_text(text) : "", *dot = strrchr(name, '.');
    size_t none = design->results.list->len;
    orr_goal goal = {orr_name_union_find(&design->results, name), main_statistic(design, name)};
    for (orr_statistic statistic = 0; dot && goal.result == none && statistic < ORR_STATISTICS; statistic++) {
        g_autofree char *stem = g_strndup(name, (size_t)(dot - name));
        if (g_str_equal(dot + 1, orr_statistic_name(statistic)))
            goal = (orr_goal){orr_name_union_find(&design->results, stem), statistic};
    }
    if (goal.result < none && goal.statistic != ORR_FINAL &&
        main_statistic(design, design->results.list->pdata[goal.result]) == ORR_FINAL)
        return ORR_FAIL(error, text, "a run gives '%s' one value, which is its 'final'; name it alone",
                        (char *)design->results.list->pdata[goal.result]);
    if (goal.result < none) {
        *orr_array_push(&design->goals) = goal;
        return true;
    }
    orr_nearest nearest = {name};
    for (size_t i = 0; i < none; i++)
        orr_nearest_offer(&nearest, design->results.list->pdata[i]);
    return orr_tree_unknown(error, orr_spec_place(text), &nearest, "'%s' is not a result", name);
}

static bool read_precision(orr_design *design, const orr_spec *precision, GError **error) {
    const orr_spec *goals = orr_spec_get(precision, "of");
    bool good = true;
    ORR_TREE_EACH(goal, goals)
        good &= read_goal(design, goal, error);
    design->facts.most_runs = MAX(DEFAULT_MOST_RUNS, design->facts.runs);
    good &= read_count(design->model, orr_spec_get(precision, "max_runs"), 2, ORR_MAX_RUNS,
                       &design->facts.most_runs, error);
    good &= read_number(design->model, orr_spec_get(precision, "relative"), &design->relative, error);
    good &= read_number(design->model, orr_spec_get(precision, "absolute"), &design->absolute, error);
    if (good && (!design->goals.length || !(design->relative + design->absolute > 0) ||
                 design->relative < 0 || design->absolute < 0))
        return orr_error_add(
            error, ORR_ERROR_SCENARIO, orr_spec_key_place(precision),
            "'precision' needs results and a positive half-width, as in {of: wait, relative: 0.05}");
    design->facts.runs = MIN(MAX(design->facts.runs, FIRST_ROUND), design->facts.most_runs);
    return good;
}

/* Runs are paired across the points, so their number cannot be swept. */
static bool count_runs(orr_design *design, GError **error) {
    for (size_t i = 0; i < design->facts.point_count; i++) {
        uint64_t runs = (uint64_t)fmax(1, design->points[i].model->runs);
        if (i && runs != design->facts.runs)
            return orr_error_add(error, ORR_ERROR_SCENARIO, orr_spec_key_place(design->sweep.spec),
                                 "this sweep changes 'runs', but every point must have the same runs");
        design->facts.runs = runs;
    }
    return true;
}

static bool read_runs(orr_design *design, const orr_experiment_options *options, GError **error) {
    orr_experiment_facts *facts = &design->facts;
    const orr_spec *runs = orr_spec_get(design->model->description, "runs");
    const orr_spec *precision = orr_spec_get(design->model->description, "precision");
    bool good = count_runs(design, error);
    facts->most_runs = facts->runs;
    good &= !precision || read_precision(design, precision, error);
    if (options->has_run || options->runs) {
        facts->first_run = options->has_run ? options->run : 0;
        facts->runs = facts->most_runs = options->has_run ? 1 : options->runs;
        design->goals.length = 0;
    }
    if (facts->most_runs > ORR_MAX_RUNS / facts->point_count || facts->first_run >= ORR_MAX_RUNS)
        return orr_error_add(error, ORR_ERROR_LIMIT, orr_spec_place(runs),
                             "an experiment has at most %d runs, over all sweep points", ORR_MAX_RUNS);
    return good;
}

static const char *const *listed(const GPtrArray *names, size_t *count) {
    *count = names->len;
    return (const char *const *)names->pdata;
}

static void survey_points(orr_design *design) {
    for (size_t i = design->facts.point_count; i-- > 0;) {
        orr_sweep_point *point = &design->points[i];
        const orr_model_facts *facts = &point->model->facts;
        bool as_next = i + 1 < design->facts.point_count && point[1].model == point->model;
        point->alike_end = as_next ? point[1].alike_end : (uint32_t)i + 1;
        design->facts.rows += facts->row_every > 0 && isfinite(facts->duration)
                                  ? ceil(facts->duration / facts->row_every * (1 - 1e-12))
                                  : NAN;
    }
}

bool orr_design_init(orr_design *design, orr_model *model, const orr_experiment_options *options,
                     const char *const *results, const char *const *drawn, GError **error) {
    orr_experiment_facts *facts = &design->facts;
    design->model = orr_model_ref(model);
    design->request_index = g_hash_table_new(NULL, NULL);
    union_init(&design->series, NULL);
    union_init(&design->results, results);
    union_init(&design->drawn, drawn);
    bool good = read_sweep(design, options, error);
    for (size_t i = 0; good && i < facts->point_count; i++)
        good = read_point(design, i, options, error);
    if (!good || !read_runs(design, options, error))
        return false;
    survey_points(design);
    facts->model = design->first_model;
    facts->seed = design->points[0].seed;
    facts->rows *= (double)facts->runs;
    facts->swept = listed(design->sweep.names, &facts->swept_count);
    facts->series = listed(design->series.list, &facts->series_count);
    facts->results = listed(design->results.list, &facts->result_count);
    facts->drawn = listed(design->drawn.list, &facts->drawn_count);
    facts->records = design->records.tables.at;
    facts->record_count = design->records.tables.length;
    return true;
}

bool orr_design_check_settings(const orr_design *design, GError **error) {
    g_autoptr(orr_effects) settings = orr_effects_new(design->model->source, &design->sweep);
    for (size_t i = 0; i < design->facts.point_count; i++)
        if (design->points[i].leader == i)
            orr_effects_try(settings, design->points[i].model->source);
    return orr_effects_report(settings, error);
}

void orr_design_clear(orr_design *design) {
    for (orr_sweep_point *point = design->points; point && point < design->points + design->facts.point_count;
         point++) {
        g_clear_pointer(&point->model, orr_model_unref);
        if (point != design->points + point->leader)
            continue;
        g_clear_pointer(&point->domain_check, orr_domain_check_free);
        g_free(point->records);
        g_free(point->series);
        g_free(point->results);
        g_free(point->drawn);
    }
    g_free(design->points);
    g_clear_pointer(&design->unswept, orr_spec_free);
    ORR_EACH(request, &design->requests)
        g_free(request->probabilities.at);
    g_free(design->requests.at);
    g_clear_pointer(&design->request_index, g_hash_table_unref);
    g_free(design->goals.at);
    union_clear(&design->series);
    union_clear(&design->results);
    union_clear(&design->drawn);
    orr_catalog_clear(&design->records);
    orr_sweep_clear(&design->sweep);
    g_clear_pointer(&design->first_model, orr_model_unref);
    g_clear_pointer(&design->model, orr_model_unref);
}

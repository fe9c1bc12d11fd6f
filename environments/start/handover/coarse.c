/* `init.coarse.model`: compiling the cheaper model and its rules, and starting a run from it. */
#include "environments/start/handover/handover.h"

#include "environments/model/plant_part.h"
#include "environments/model/settings.h"
#include "environments/runtime/coupling.h"
#include "environments/start/handover/transfer.h"
#include <float.h>
#include <pthread.h>

typedef struct {
    orr_state_slot target;
    const orr_formula *value; /* in the coarse model */
} mapping;

typedef struct orr_coarse {
    orr_model *model;
    orr_place place;
    double length; /* NaN if a pilot run must find it */
    bool keeps;    /* what is handed over is not settled again */
    ORR_ARRAY(mapping) mappings;
    GHashTable *dropped, *mapped, *targets;
    const orr_process_rule **rules; /* by kind of the coarse model */
    /* The pilot run's answer, which serves every run unless parameters are drawn. */
    pthread_mutex_t pilot_lock;
    bool piloted;
    double found_length;
    GError *pilot_error;
} orr_coarse;

static void coarse_free(void *data) {
    orr_coarse *self = data;
    g_hash_table_unref(self->dropped);
    g_hash_table_unref(self->mapped);
    g_hash_table_unref(self->targets);
    pthread_mutex_destroy(&self->pilot_lock);
    g_clear_error(&self->pilot_error);
    g_free(self->mappings.at);
    g_free(self->rules);
    orr_model_unref(self->model);
    g_free(self);
}

/* Compiling. */

/* It runs for as long as it is told to, whatever its own file says. */
static orr_model *compile_model(const orr_spec *description, GError **error) {
    g_autoptr(orr_spec) copy = orr_spec_copy(description);
    static const char *const ignored[] = {"duration", "warmup", "output"};
    for (size_t i = 0; i < G_N_ELEMENTS(ignored); i++)
        orr_spec_free(orr_spec_take(copy, ignored[i]));
    return orr_model_new(copy, error);
}

static void compile_length(orr_compiler *compiler, orr_coarse *self, const orr_spec *spec) {
    const orr_spec *until = orr_spec_get(spec, "until");
    bool steady = !until || orr_spec_says(spec, "until", "steady");
    self->keeps = orr_spec_get(spec, "settle") ? !orr_spec_says(spec, "settle", "true") : !steady;
    if (steady) {
        bool settles_itself =
            self->model->prototype->timeline.kinds.length == 1 && orr_settings_start_steady(self->model);
        self->length = settles_itself ? 0 : NAN;
    } else if (orr_compile_constant(compiler, 0, until, &self->length) &&
               !(self->length >= 0 && self->length < INFINITY)) {
        orr_reject(compiler, until, "'until' must be 'steady', or a finite time that is 0 or more");
    }
}

/* What a map reads is accounted for; reading a signal accounts for its operator. */
static void note_sources(orr_coarse *self, orr_ref value) {
    const orr_model *model = self->model;
    g_autoptr(GArray) loads = orr_ir_find(model->ir, &value, 1, ORR_OP_LOAD);
    for (unsigned i = 0; i < loads->len; i++) {
        const orr_symbol *read =
            orr_loaded_symbol(model, orr_ir_node(model->ir, g_array_index(loads, orr_ref, i)));
        const orr_graph *graph = read && read->kind == ORR_SYMBOL_SIGNAL ? model->plant->graph : NULL;
        if (graph)
            g_hash_table_add(self->mapped,
                             g_strdup(graph->operators.at[graph->signals.at[read->index].owner].name));
        else if (read && read->kind == ORR_SYMBOL_READING) /* of a tank or a store */
            g_hash_table_add(self->mapped,
                             g_strndup(read->name, (size_t)(strrchr(read->name, '.') - read->name)));
        else if (read)
            g_hash_table_add(self->mapped, g_strdup(read->name));
    }
}

static void refuse_name(orr_compiler *compiler, const orr_model *model, const char *name, orr_place place,
                        const char *problem) {
    orr_nearest nearest = {name};
    orr_offer_names(model, 0, ~0U, &nearest);
    g_autofree char *hint = g_strcmp0(nearest.best, name) ? orr_nearest_hint(&nearest) : g_strdup("");
    orr_error_add(compiler->error, ORR_ERROR_SCENARIO, place, "'%s' %s%s", name, problem, hint);
}

static void compile_mapping(orr_compiler *compiler, orr_coarse *self, const orr_spec *entry) {
    orr_compiler coarse = {self->model, compiler->error};
    mapping next = {orr_state_slot_find(compiler->model->prototype, orr_spec_key(entry)),
                    orr_compile_formula(&coarse, &(orr_context){0}, entry)};
    if (!next.target.kind)
        refuse_name(
            compiler, compiler->model, orr_spec_key(entry), orr_spec_key_place(entry),
            "is not a variable, a continuous variable, a tank, a schedule or one state of an operator of "
            "this model");
    if (next.value)
        note_sources(self, next.value->value);
    g_hash_table_add(self->targets, (char *)orr_spec_key(entry));
    *orr_array_push(&self->mappings) = next;
}

static bool is_known(const orr_model *model, const char *name) {
    const orr_timeline *timeline = &model->prototype->timeline;
    return orr_model_find(model, 0, name) || orr_name_find(timeline, 0, ORR_NAME_ENV, name) ||
           orr_name_find(timeline, 0, ORR_NAME_KIND, name) ||
           orr_state_slot_find(model->prototype, name).kind;
}

static void compile_drop(orr_compiler *compiler, orr_coarse *self, const orr_spec *item) {
    const char *name = orr_spec_text(item);
    if (is_known(self->model, name) || is_known(compiler->model, name))
        g_hash_table_add(self->dropped, (char *)name);
    else
        refuse_name(compiler, self->model, name, orr_spec_place(item), "is not in the coarse model");
}

static void compile_rule(orr_compiler *compiler, orr_coarse *self, const orr_spec *entry) {
    orr_compiler coarse = {self->model, compiler->error};
    const orr_symbol *process =
        orr_compiler_find(&coarse, 0, orr_spec_key(entry), orr_spec_key_place(entry), ORR_KIND(PROCESS));
    if (process)
        self->rules[process->index] = orr_process_rule_new(compiler, self->model, process->index, entry);
}

static void refuse_keys(orr_compiler *compiler, const orr_spec *spec, bool has_model) {
    ORR_SPEC_EACH(entry, spec)
        if (g_str_equal(orr_spec_key(entry), "dt") == has_model)
            orr_error_add(compiler->error, ORR_ERROR_SCENARIO, orr_spec_key_place(entry),
                          has_model ? "'%s' does not go with 'model', which has its own"
                                    : "'%s' needs a coarse 'model'",
                          orr_spec_key(entry));
}

orr_coarse *orr_coarse_new(orr_compiler *compiler) {
    const orr_spec *spec = orr_spec_get(orr_scope_key(compiler->model, 0, "init"), "coarse");
    const orr_spec *description = orr_spec_get(spec, "model");
    refuse_keys(compiler, spec, description);
    orr_model *model = description ? compile_model(description, compiler->error) : NULL;
    if (!model)
        return NULL;
    orr_coarse *self = orr_model_own(compiler->model, g_new(orr_coarse, 1), coarse_free);
    *self = (orr_coarse){model,
                         orr_spec_key_place(spec),
                         .dropped = g_hash_table_new(g_str_hash, g_str_equal),
                         .mapped = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         .targets = g_hash_table_new(g_str_hash, g_str_equal),
                         .rules = g_new0(const orr_process_rule *, model->prototype->timeline.kinds.length)};
    pthread_mutex_init(&self->pilot_lock, NULL);
    compile_length(compiler, self, spec);
    ORR_SPEC_EACH(entry, orr_spec_get(spec, "map"))
        compile_mapping(compiler, self, entry);
    ORR_EACH_LISTED(item, orr_spec_get(spec, "drop"))
        compile_drop(compiler, self, item);
    ORR_SPEC_EACH(entry, orr_spec_get(spec, "processes"))
        compile_rule(compiler, self, entry);
    return self;
}

bool orr_coarse_keeps(const orr_model *model, const char *name, const char *owner) {
    const orr_coarse *self = model->coarse;
    if (!self || !self->keeps)
        return false;
    return g_hash_table_contains(self->targets, name) || g_hash_table_contains(self->targets, owner) ||
           (!orr_names_cover(self->dropped, name) && orr_handover_has_value_for(self->model, name, owner));
}

/* Running. */

/* Other noise, but the same draws for parameters of the same name. */
static orr_run_keys keys_for(orr_run_keys keys, const char *purpose) {
    keys.noise_key = orr_random_derive(keys.noise_key, orr_random_hash(purpose));
    return keys;
}

/* The pilot has its own noise: stopping a run by what it did would bias the state that it stops in. */
static double length_for(orr_coarse *self, const orr_run *fine, GError **error) {
    if (!isnan(self->length))
        return self->length;
    bool drawn = self->model->facts.drawn_count;
    orr_run_keys keys = keys_for(drawn ? fine->keys : (orr_run_keys){0}, "pilot");
    if (drawn)
        return orr_warm_up_length(self->model, &keys, fine, self->place, error);
    pthread_mutex_lock(&self->pilot_lock);
    if (!self->piloted) {
        g_clear_error(&self->pilot_error);
        self->found_length = orr_warm_up_length(self->model, &keys, fine, self->place, &self->pilot_error);
        self->piloted = !orr_run_is_halted(fine, NULL);
    }
    double length = self->found_length;
    orr_error_merge(error, self->pilot_error);
    pthread_mutex_unlock(&self->pilot_lock);
    return length;
}

static void apply_map(G_GNUC_UNUSED orr_env *from, G_GNUC_UNUSED orr_env *to, void *data) {
    orr_handover *handover = data;
    ORR_EACH(each, &handover->to->model->coarse->mappings) {
        double value = orr_formula_value(handover->from, each->value, NULL);
        if (isfinite(value))
            orr_handover_set(handover, each->target, value);
        else
            orr_error_add(&handover->error, ORR_ERROR_RUN, each->value->place,
                          "this came to a number that is not finite, which cannot be handed over");
    }
}

/* Settling holds the states that are kept, but it fills delay lines, and random sources are drawn afresh. */
static void restore_plant(orr_handover *handover) {
    orr_handover_move_plant(handover);
    ORR_EACH(each, &handover->to->model->coarse->mappings)
        if (each->target.kind == ORR_SLOT_STATE || each->target.kind == ORR_SLOT_LINE)
            orr_handover_set(handover, each->target, orr_formula_value(handover->from, each->value, NULL));
}

static void count_work(orr_run *fine, const orr_run *coarse, double length) {
    uint64_t steps = coarse->work.settle_steps + coarse->work.steps;
    fine->work.settle_steps += steps;
    fine->work.coarse_steps += steps;
    fine->work.coarse_events += coarse->timeline.events;
    fine->work.coarse_time = length;
}

bool orr_coarse_start(orr_run *fine, orr_start_list *starts, GError **error) {
    orr_coarse *self = fine->model->coarse;
    double length = length_for(self, fine, error), now = orr_run_time(fine);
    orr_run_keys keys = keys_for(fine->keys, "coarse");
    orr_run *coarse = isnan(length) ? NULL : orr_run_new(self->model, &keys, now - length, error);
    if (!coarse)
        return false;
    G_GNUC_UNUSED g_autoptr(orr_env) owner = &coarse->timeline.root;
    orr_run_serve(coarse, fine);
    orr_run_begin(coarse);
    /* What is due at the hand-over, but for rounding, is left to the fine model. */
    double slack = 4 * DBL_EPSILON * fabs(now - length);
    orr_team_advance(coarse->team, now - slack);
    if (orr_run_is_halted(fine, error))
        return false;
    orr_timeline_set_time(&coarse->timeline, now);
    if (orr_run_status_of(coarse) == ORR_RUN_STOPPED)
        return orr_error_add(
            error, ORR_ERROR_UNSTEADY, self->place,
            "the coarse model stopped before the hand-over; remove its 'stop', or shorten 'until'");
    fine->conditions.dormant = true;
    g_auto(orr_handover) handover = {.adoption.slack = slack,
                                     .from = coarse,
                                     .to = fine,
                                     .starting = true,
                                     .rules = {.map_state = apply_map, .data = &handover},
                                     .dropped = self->dropped,
                                     .mapped = self->mapped,
                                     .targets = self->targets,
                                     .by_kind = self->rules,
                                     .starts = starts,
                                     .place = self->place};
    if (!coarse->timeline.failure)
        orr_handover_move(&handover);
    orr_error_merge(&handover.error, coarse->timeline.failure);
    count_work(fine, coarse, length);
    orr_timeline_restart_statistics(&fine->timeline);
    if (fine->engine)
        orr_coupling_feed(fine);
    if (!handover.error)
        orr_run_settle(fine, &handover.error);
    if (!handover.error && self->keeps)
        restore_plant(&handover);
    orr_error_merge(error, handover.error);
    return !handover.error;
}

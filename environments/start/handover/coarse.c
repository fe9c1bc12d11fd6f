#include "environments/start/handover/coarse.h"

#include "environments/model/arrays.h"
#include "environments/model/expression.h"
#include "environments/model/plant_part.h"
#include "environments/start/handover/handover.h"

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

static void compile_length(orr_compiler *compiler, orr_coarse *self, const orr_spec *spec) {
    const orr_spec *until = orr_spec_get(spec, "until");
    bool steady = !until || orr_spec_says(spec, "until", "steady");
    self->keeps = orr_spec_get(spec, "settle") ? !orr_spec_says(spec, "settle", "true") : !steady;
    if (steady) {
        bool settles_itself =
            orr_kind_count(self->model->timeline) == 1 && orr_settings_start_steady(self->model);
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

static void map_one(orr_compiler *compiler, orr_coarse *self, const orr_spec *entry, const char *name) {
    orr_compiler coarse = {self->model, compiler->error, .element = compiler->element};
    orr_state_mapping next = {orr_state_slot_find(compiler->model, compiler->model->timeline, name),
                              orr_compile_formula(&coarse, &(orr_context){0}, entry)};
    if (!next.target.kind)
        refuse_name(
            compiler, compiler->model, orr_spec_key(entry), orr_spec_key_place(entry),
            "is not a variable, a continuous variable, a tank, a schedule or one state of an operator of "
            "this model");
    if (next.value)
        note_sources(self, next.value->value);
    g_hash_table_add(self->targets, (char *)name);
    *orr_array_push(&self->mappings) = next;
}

/* The expression for a whole array reads the fine array's indices. */
static void compile_mapping(orr_compiler *compiler, orr_coarse *self, const orr_spec *entry) {
    orr_symbol *target = orr_model_find(compiler->model, 0, orr_spec_key(entry));
    if (!target || target->kind != ORR_SYMBOL_ARRAY)
        return map_one(compiler, self, entry, orr_spec_key(entry));
    ORR_EACH_ELEMENT(element, compiler, target)
        map_one(compiler, self, entry, element->name);
}

static bool is_known(const orr_model *model, const char *name) {
    const orr_timeline *timeline = model->timeline;
    return orr_model_find(model, 0, name) || orr_name_find(timeline, 0, ORR_NAME_ENV, name) ||
           orr_name_find(timeline, 0, ORR_NAME_KIND, name) || orr_state_slot_find(model, timeline, name).kind;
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

orr_coarse *orr_coarse_new(orr_compiler *compiler, const orr_spec *spec, orr_model *model) {
    orr_coarse *self = orr_model_own(compiler->model, g_new(orr_coarse, 1), coarse_free);
    *self = (orr_coarse){model,
                         orr_spec_key_place(spec),
                         orr_spec_get(spec, "state"),
                         .dropped = g_hash_table_new(g_str_hash, g_str_equal),
                         .mapped = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         .targets = g_hash_table_new(g_str_hash, g_str_equal),
                         .rules = g_new0(const orr_process_rule *, orr_kind_count(model->timeline))};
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

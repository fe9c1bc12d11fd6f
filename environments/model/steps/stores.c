/* Putting and getting: items at stores, and amounts at tanks. */
#include "environments/model/steps/coder.h"
#include "environments/model/steps/steps.h"

/* A store's `fields` may be one name or a list. An item with none has the single field `value`. */
static GPtrArray *fields_of(const orr_symbol *store) {
    const orr_spec *list = store ? orr_spec_get(store->spec, "fields") : NULL;
    GPtrArray *fields = g_ptr_array_new();
    ORR_SPEC_EACH(field, list)
        g_ptr_array_add(fields, (char *)orr_spec_text(field));
    if (!fields->len)
        g_ptr_array_add(fields, (char *)(orr_spec_text(list) ? orr_spec_text(list) : "value"));
    return fields;
}

/* Sets the step's target, and gives its fields. */
static GPtrArray *compile_store(orr_coder *coder, orr_step *step) {
    const orr_spec *name = orr_coder_subject(coder, "store");
    g_autoptr(GPtrArray) stores = g_ptr_array_new();
    step->target = orr_coder_named(coder, name, ORR_KIND(STORE), stores);
    orr_coder_refuse(coder, "store", ORR_WORDS("amount"));
    orr_coder_require_alike(coder, name, stores, "fields");
    return fields_of(step->target.symbol);
}

static uint32_t find_field(orr_coder *coder, const orr_step *step, GPtrArray *fields, const char *name,
                           orr_place place) {
    orr_nearest nearest = {name ? name : ""};
    for (uint32_t i = 0; i < fields->len; i++) {
        if (g_str_equal(fields->pdata[i], nearest.word))
            return i;
        orr_nearest_offer(&nearest, fields->pdata[i]);
    }
    g_autofree char *hint = orr_nearest_hint(&nearest);
    if (step->target.symbol)
        orr_error_add(coder->compiler->error, ORR_ERROR_SCENARIO, place,
                      "the items of '%s' have no field '%s'%s", step->target.symbol->name, nearest.word,
                      *hint ? hint : "; list it in the store's 'fields'");
    return 0;
}

static const orr_step *put_value(const orr_step *step, orr_activation *turn) {
    orr_store store = {orr_turn_index(turn, &step->target)};
    double item = orr_step_value(step, turn);
    return ORR_STEP_AWAIT(step, turn, orr_wait_put(turn->env, store, &item, 0, INFINITY));
}

/* `step->slot` says whether the item's value stands in for a priority. */
static const orr_step *put_item(const orr_step *step, orr_activation *turn) {
    double item[ORR_MAX_FIELDS];
    *item = 0;
    orr_store store = {orr_turn_index(turn, &step->target)};
    for (uint32_t i = 0; i < step->pairs.length; i++)
        item[i] = orr_turn_option(turn, step->pairs.at[i].value, 0);
    double priority = orr_turn_option(turn, step->priority, step->slot ? *item : 0);
    return ORR_STEP_AWAIT(step, turn,
                          orr_wait_put(turn->env, store, item, priority, orr_turn_timeout(turn, step)));
}

static void compile_put(orr_coder *coder) {
    orr_step *step = orr_coder_emit_wait(coder, put_item);
    g_autoptr(GPtrArray) fields = compile_store(coder, step);
    const orr_spec *value = orr_coder_option(coder, "value");
    orr_array_resize(&step->pairs, fields->len);
    step->priority = orr_coder_formula(coder, orr_coder_option(coder, "priority"));
    if (orr_spec_text(value) && fields->len > 1)
        ORR_STEP_ERROR(coder, value, "these items have fields; write {%s: ...}", (char *)fields->pdata[0]);
    if (orr_spec_text(value))
        step->pairs.at->value = orr_coder_formula(coder, value);
    ORR_SPEC_EACH(entry, value) {
        uint32_t field = find_field(coder, step, fields, orr_spec_key(entry), orr_spec_key_place(entry));
        step->pairs.at[field].value = orr_coder_formula(coder, entry);
    }
    step->value = step->pairs.at->value;
    const orr_symbol *store = step->target.symbol;
    step->slot = store && fields->len == 1 &&
                 !g_strcmp0(orr_spec_text(orr_spec_get(store->spec, "order")), "priority");
    if (fields->len == 1 && step->value && !step->priority && !step->timeout && !step->slot)
        step->run = put_value;
    orr_coder_else(coder, orr_coder_emit_outcome(coder));
}

static const orr_step *get_value(const orr_step *step, orr_activation *turn) {
    orr_store store = {step->target.symbol->index};
    return ORR_STEP_AWAIT(step, turn,
                          orr_wait_get(turn->env, store, turn->locals + step->slot, false, INFINITY));
}

static const orr_step *get_item(const orr_step *step, orr_activation *turn) {
    orr_store store = {orr_turn_index(turn, &step->target)};
    double *into = step->slot == ORR_NO_SLOT ? NULL : turn->locals + step->slot;
    return ORR_STEP_AWAIT(
        step, turn, orr_wait_get(turn->env, store, into, step->value != NULL, orr_turn_timeout(turn, step)));
}

/* A filter is asked by resuming the process, which then finds a question instead of an outcome. */
static const orr_step *answer_filter(const orr_step *step, orr_activation *turn) {
    const orr_step *get = step->data;
    const double *item = orr_wait_question(turn->env);
    if (!item)
        return step->next;
    ORR_EACH(read, &step->pairs)
        orr_cell_read(&turn->run->timeline, read->slot);
    memcpy(turn->locals + get->slot, item, get->pairs.length * sizeof *item);
    orr_wait_answer(turn->env, fabs(orr_turn_value(turn, get->value)) > 0);
    return NULL;
}

bool orr_steps_can_filter(const orr_timeline *timeline, uint32_t kind, uint32_t point, uint32_t fields) {
    const orr_step *step = orr_script_wait(timeline, kind, point);
    return !orr_script_of(timeline, kind) ||
           (step && step->run == get_item && step->value && step->pairs.length == fields);
}

uint32_t orr_steps_filter(const orr_timeline *timeline, uint32_t kind, uint32_t point) {
    const orr_step *step = orr_script_wait(timeline, kind, point);
    return step && step->run == get_item && step->value ? step->next->slot : ORR_NO_INDEX;
}

bool orr_steps_foresee(orr_timeline *timeline, uint32_t task, const double *item) {
    const orr_task *getter = &timeline->tasks.at[task];
    uint32_t test = orr_steps_filter(timeline, getter->kind, getter->point);
    if (test != ORR_NO_INDEX)
        orr_condition_watch_item((orr_run *)timeline, test, task, item);
    return test != ORR_NO_INDEX;
}

/* The filter sees the candidate, in the last slots, as `item.FIELD`; or as `item`, if that is all of it. */
static const orr_formula *compile_filter(orr_coder *coder, const orr_spec *text, const GPtrArray *fields) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    const char *const *slots = (const char *const *)coder->slots->pdata;
    for (uint32_t i = 0; i < coder->slots->len - fields->len; i++)
        g_ptr_array_add(names, g_strdup(g_str_equal(slots[i], "item") ? "" : slots[i]));
    for (uint32_t i = 0; i < fields->len; i++) {
        bool plain = fields->len == 1 && g_str_equal(fields->pdata[i], "value");
        g_ptr_array_add(names, plain ? g_strdup("item") : g_strconcat("item.", fields->pdata[i], NULL));
    }
    orr_context context = {coder->scope, (const char *const *)names->pdata, names->len};
    return orr_compile_formula(coder->compiler, &context, text);
}

/* Its slot is the filter as a condition, and its pairs are the cells that the filter is to watch. The time
 * stands for all that changes without telling the timeline, which the condition then follows. */
static void emit_answer(orr_coder *coder, const orr_step *get, const orr_spec *text) {
    const orr_model *model = coder->compiler->model;
    orr_step *answer = orr_coder_emit(coder, answer_filter);
    answer->data = get;
    answer->slot = orr_condition_new(coder->compiler, get->value->value, text);
    model->tests.at[answer->slot].item_slot = get->slot;
    model->tests.at[answer->slot].fields = get->pairs.length;
    g_autoptr(GArray) loads = orr_ir_find(model->ir, &get->value->value, 1, ORR_OP_LOAD);
    for (unsigned i = 0; i < loads->len; i++) {
        const orr_node *load = orr_ir_node(model->ir, g_array_index(loads, orr_ref, i));
        const orr_symbol *read = orr_loaded_symbol(model, load);
        if (load->space != ORR_SPACE_CELL || (read && read->kind == ORR_SYMBOL_PARAMETER))
            continue;
        bool tells = orr_cell_role_of(&model->prototype->timeline, load->index) != ORR_CELL_PLAIN;
        *orr_array_push(&answer->pairs) = (orr_pair){.slot = tells ? load->index : 0};
    }
}

/* Where the item arrives: straight in its local if it can, or else in slots of its own. */
static uint32_t arrival_slot(orr_coder *coder, const orr_spec *into, bool filtered, uint32_t fields) {
    uint32_t slot = orr_coder_find_slot(coder, orr_spec_text(into));
    if (!filtered && (!into || (fields == 1 && slot < coder->script->defaults.length)))
        return slot;
    for (uint32_t i = 0; i < fields; i++)
        orr_coder_add_slot(coder, "");
    return coder->slots->len - fields;
}

static void compile_get(orr_coder *coder) {
    const orr_spec *into = orr_coder_option(coder, "into"), *filter = orr_coder_option(coder, "where");
    orr_step *step = orr_coder_emit_wait(coder, get_item);
    g_autoptr(GPtrArray) fields = compile_store(coder, step);
    orr_coder_refuse(coder, "store", ORR_WORDS("priority"));
    orr_array_resize(&step->pairs, fields->len);
    step->slot = arrival_slot(coder, into, filter != NULL, fields->len);
    if (filter) {
        if ((step->value = compile_filter(coder, filter, fields)))
            emit_answer(coder, step, filter);
    } else if (into && !step->timeout && !step->target.choice) {
        step->run = get_value;
    }
    orr_step *outcome = orr_coder_emit_outcome(coder);
    if (orr_spec_text(into) && fields->len > 1)
        ORR_STEP_ERROR(coder, into, "these items have fields; write {%s: %s}", orr_spec_text(into),
                       (char *)fields->pdata[0]);
    if (orr_spec_text(into) && step->slot >= coder->script->defaults.length)
        orr_coder_emit_copy(coder, orr_spec_text(into), orr_spec_place(into), step->slot);
    ORR_SPEC_EACH(entry, into) {
        uint32_t field = find_field(coder, step, fields, orr_spec_text(entry), orr_spec_place(entry));
        orr_coder_emit_copy(coder, orr_spec_key(entry), orr_spec_key_place(entry), step->slot + field);
    }
    orr_coder_else(coder, outcome);
}

typedef bool tank_wait(orr_env *env, orr_tank tank, double amount, double priority, double timeout);

static const orr_step *move_amount(const orr_step *step, orr_activation *turn, tank_wait *wait) {
    orr_tank tank = {orr_turn_index(turn, &step->target)};
    double amount = orr_step_value(step, turn), priority = orr_turn_option(turn, step->priority, 0);
    return ORR_STEP_AWAIT(step, turn, wait(turn->env, tank, amount, priority, orr_turn_timeout(turn, step)));
}

static const orr_step *fill(const orr_step *step, orr_activation *turn) {
    return move_amount(step, turn, orr_wait_fill);
}

static const orr_step *drain(const orr_step *step, orr_activation *turn) {
    return move_amount(step, turn, orr_wait_drain);
}

static void compile_transfer(orr_coder *coder, orr_verb *at_store, orr_step_function *at_tank) {
    const char *what = orr_coder_one_of(coder, ORR_WORDS("store", "tank"));
    if (!what)
        return;
    if (g_str_equal(what, "store")) {
        at_store(coder);
        return;
    }
    orr_step *step = orr_coder_emit_wait(coder, at_tank);
    orr_coder_refuse(coder, "tank", ORR_WORDS("value", "into", "where"));
    orr_coder_one_of(coder, ORR_WORDS("amount"));
    step->target = orr_coder_named(coder, orr_coder_option(coder, "tank"), ORR_KIND(TANK), NULL);
    step->value = orr_coder_formula(coder, orr_coder_option(coder, "amount"));
    step->priority = orr_coder_formula(coder, orr_coder_option(coder, "priority"));
    orr_coder_else(coder, orr_coder_emit_outcome(coder));
}

void orr_step_put(orr_coder *coder) {
    compile_transfer(coder, compile_put, fill);
}

void orr_step_get(orr_coder *coder) {
    compile_transfer(coder, compile_get, drain);
}

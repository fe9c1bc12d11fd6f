/* Putting and getting: items at stores, and amounts at tanks. */
#include "environments/model/conditions/conditions.h"
#include "environments/model/steps/codegen.h"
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
static GPtrArray *compile_store(orr_codegen *gen, orr_step *step) {
    const orr_spec *name = orr_codegen_subject(gen, "store");
    g_autoptr(GPtrArray) stores = g_ptr_array_new();
    step->target = orr_codegen_named(gen, name, ORR_KIND(STORE), stores);
    orr_codegen_refuse(gen, "store", ORR_WORDS("amount"));
    orr_codegen_require_alike(gen, name, stores, "fields");
    return fields_of(step->target.symbol);
}

static uint32_t find_field(orr_codegen *gen, const orr_step *step, GPtrArray *fields, const char *name,
                           orr_place place) {
    orr_nearest nearest = {name ? name : ""};
    for (uint32_t i = 0; i < fields->len; i++) {
        if (g_str_equal(fields->pdata[i], nearest.word))
            return i;
        orr_nearest_offer(&nearest, fields->pdata[i]);
    }
    g_autofree char *hint = orr_nearest_hint(&nearest);
    if (step->target.symbol)
        orr_error_add(gen->compiler->error, ORR_ERROR_SCENARIO, place,
                      "the items of '%s' have no field '%s'%s", step->target.symbol->name, nearest.word,
                      *hint ? hint : "; list it in the store's 'fields'");
    return 0;
}

static void compile_put(orr_codegen *gen) {
    orr_step *step = orr_codegen_emit_wait(gen, ORR_DO_PUT_ITEM);
    g_autoptr(GPtrArray) fields = compile_store(gen, step);
    const orr_spec *value = orr_codegen_option(gen, "value");
    orr_array_resize(&step->pairs, fields->len);
    step->priority = orr_codegen_formula(gen, orr_codegen_option(gen, "priority"));
    if (orr_spec_text(value) && fields->len > 1)
        ORR_STEP_ERROR(gen, value, "these items have fields; write {%s: ...}", (char *)fields->pdata[0]);
    if (orr_spec_text(value))
        step->pairs.at->value = orr_codegen_formula(gen, value);
    ORR_SPEC_EACH(entry, value) {
        uint32_t field = find_field(gen, step, fields, orr_spec_key(entry), orr_spec_key_place(entry));
        step->pairs.at[field].value = orr_codegen_formula(gen, entry);
    }
    step->value = step->pairs.at->value;
    const orr_symbol *store = step->target.symbol;
    step->slot = store && fields->len == 1 &&
                 !g_strcmp0(orr_spec_text(orr_spec_get(store->spec, "order")), "priority");
    if (fields->len == 1 && step->value && !step->priority && !step->timeout && !step->slot)
        step->op = ORR_DO_PUT_VALUE;
    orr_codegen_else(gen, orr_codegen_emit_outcome(gen));
}

bool orr_steps_can_filter(const orr_timeline *timeline, uint32_t kind, uint32_t point, uint32_t fields) {
    const orr_step *step = orr_script_wait(timeline, kind, point);
    return !orr_script_of(timeline, kind) ||
           (step && (step->op == ORR_DO_GET_ITEM ? (step->value || step->rank) && step->pairs.length == fields
                                                 : step->rank && !fields));
}

uint32_t orr_steps_filter(const orr_timeline *timeline, uint32_t kind, uint32_t point) {
    const orr_step *step = orr_script_wait(timeline, kind, point);
    return step && step->op == ORR_DO_GET_ITEM && step->value ? step->next->slot : ORR_NO_INDEX;
}

/* A filter or a rank sees the candidate, in the last slots, as `item.FIELD`; or as `item`, if that is all of
 * it. */
static const orr_formula *compile_of_item(orr_codegen *gen, const orr_spec *text, const GPtrArray *fields,
                                          const char *site) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    const char *const *slots = (const char *const *)gen->slots->pdata;
    for (uint32_t i = 0; i < gen->slots->len - fields->len; i++)
        g_ptr_array_add(names, g_strdup(g_str_equal(slots[i], "item") ? "" : slots[i]));
    for (uint32_t i = 0; i < fields->len; i++) {
        bool plain = fields->len == 1 && g_str_equal(fields->pdata[i], "value");
        g_ptr_array_add(names, plain ? g_strdup("item") : g_strconcat("item.", fields->pdata[i], NULL));
    }
    orr_context context = {gen->scope, (const char *const *)names->pdata, names->len, site};
    return orr_compile_formula(gen->compiler, &context, text);
}

/* Its slot is the filter as a condition, and its pairs are the cells that the filter is to watch. The time
 * stands for all that changes without telling the timeline, which the condition then follows. */
static void emit_answer(orr_codegen *gen, const orr_step *get, const orr_spec *text) {
    const orr_model *model = gen->compiler->model;
    orr_step *answer = orr_codegen_emit(gen, ORR_DO_ANSWER_FILTER);
    answer->data = get;
    answer->slot = orr_filter_new(gen->compiler, get->value->value, text, get->slot, get->pairs.length);
    g_autoptr(GArray) loads = orr_ir_find(model->ir, &get->value->value, 1, ORR_OP_LOAD);
    for (unsigned i = 0; i < loads->len; i++) {
        const orr_node *load = orr_ir_node(model->ir, g_array_index(loads, orr_ref, i));
        const orr_symbol *read = orr_loaded_symbol(model, load);
        if (load->space != ORR_SPACE_CELL || (read && read->kind == ORR_SYMBOL_PARAMETER))
            continue;
        bool tells = orr_cell_role_of(model->timeline, load->index) != ORR_CELL_PLAIN;
        *orr_array_push(&answer->pairs) = (orr_pair){.slot = tells ? load->index : 0};
    }
}

/* Where the item arrives: straight in its local if it can, or else in slots of its own. */
static uint32_t arrival_slot(orr_codegen *gen, const orr_spec *into, bool asked, uint32_t fields) {
    uint32_t slot = orr_codegen_find_slot(gen, orr_spec_text(into));
    if (!asked && (!into || (fields == 1 && orr_procedure_has_local(gen->procedure, slot))))
        return slot;
    for (uint32_t i = 0; i < fields; i++)
        orr_codegen_add_slot(gen, "");
    return gen->slots->len - fields;
}

static void compile_get(orr_codegen *gen) {
    const orr_spec *into = orr_codegen_option(gen, "into"), *filter = orr_codegen_option(gen, "where");
    const orr_spec *rank = orr_codegen_option(gen, "rank");
    orr_step *step = orr_codegen_emit_wait(gen, ORR_DO_GET_ITEM);
    g_autoptr(GPtrArray) fields = compile_store(gen, step);
    orr_codegen_refuse(gen, "store", ORR_WORDS("priority"));
    orr_array_resize(&step->pairs, fields->len);
    step->count = orr_codegen_formula(gen, orr_codegen_option(gen, "count"));
    step->data = into;
    step->slot = arrival_slot(gen, into, filter || rank, fields->len);
    if (filter) {
        if ((step->value = compile_of_item(gen, filter, fields, NULL)))
            emit_answer(gen, step, filter);
    } else if (into && !step->timeout && !step->target.choice && !rank && !step->count) {
        step->op = ORR_DO_GET_VALUE;
    }
    g_autofree char *site = orr_codegen_site(gen, "rank");
    orr_codegen_emit_rank(gen, step, rank ? compile_of_item(gen, rank, fields, site) : NULL);
    orr_step *outcome = orr_codegen_emit_outcome(gen);
    if (orr_spec_text(into) && fields->len > 1)
        ORR_STEP_ERROR(gen, into, "these items have fields; write {%s: %s}", orr_spec_text(into),
                       (char *)fields->pdata[0]);
    if (orr_spec_text(into) && !orr_procedure_has_local(gen->procedure, step->slot))
        orr_codegen_emit_copy(gen, orr_spec_text(into), orr_spec_place(into), step->slot);
    ORR_SPEC_EACH(entry, into) {
        uint32_t field = find_field(gen, step, fields, orr_spec_text(entry), orr_spec_place(entry));
        orr_codegen_emit_copy(gen, orr_spec_key(entry), orr_spec_key_place(entry), step->slot + field);
    }
    orr_codegen_else(gen, outcome);
}

static void compile_transfer(orr_codegen *gen, orr_verb *at_store, orr_step_op at_tank) {
    const char *what = orr_codegen_one_of(gen, ORR_WORDS("store", "tank"));
    if (!what)
        return;
    if (g_str_equal(what, "store")) {
        at_store(gen);
        return;
    }
    orr_step *step = orr_codegen_emit_wait(gen, at_tank);
    orr_codegen_refuse(gen, "tank", ORR_WORDS("value", "into", "where", "rank", "count"));
    orr_codegen_one_of(gen, ORR_WORDS("amount"));
    step->target = orr_codegen_named(gen, orr_codegen_option(gen, "tank"), ORR_KIND(TANK), NULL);
    step->value = orr_codegen_formula(gen, orr_codegen_option(gen, "amount"));
    step->priority = orr_codegen_formula(gen, orr_codegen_option(gen, "priority"));
    orr_codegen_else(gen, orr_codegen_emit_outcome(gen));
}

void orr_step_put(orr_codegen *gen) {
    compile_transfer(gen, compile_put, ORR_DO_FILL);
}

void orr_step_get(orr_codegen *gen) {
    compile_transfer(gen, compile_get, ORR_DO_DRAIN);
}

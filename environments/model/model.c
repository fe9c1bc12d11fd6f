#include "environments/model/model.h"

void *orr_model_own(orr_model *model, void *thing, GDestroyNotify destroy) {
    *orr_array_push(&model->owned) = (orr_owned){thing, destroy};
    return thing;
}

orr_model *orr_model_new_empty(orr_spec *source) {
    static const orr_hooks no_hooks; /* Nothing runs in the prototype. */
    orr_model *model = g_new0(orr_model, 1);
    g_atomic_ref_count_init(&model->references);
    model->ir = orr_model_own(model, orr_ir_new(), (GDestroyNotify)orr_ir_free);
    model->names = orr_model_own(model, g_string_chunk_new(256), (GDestroyNotify)g_string_chunk_free);
    GHashTable **tables[] = {&model->bindings, &model->labels, &model->arrays, &model->sets,
                             &model->functions};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        *tables[i] = orr_model_own(model, g_hash_table_new(g_str_hash, g_str_equal),
                                   (GDestroyNotify)g_hash_table_unref);
    model->source = source;
    model->timeline = g_new0(orr_timeline, 1);
    orr_timeline_init(model->timeline, &no_hooks);
    return model;
}

orr_model *orr_model_ref(orr_model *model) {
    g_atomic_ref_count_inc(&model->references);
    return model;
}

void orr_model_unref(orr_model *model) {
    if (!model || !g_atomic_ref_count_dec(&model->references))
        return;
    orr_state_clear(&orr_timeline_layout, model->timeline);
    for (uint32_t i = model->owned.length; i-- > 0;)
        model->owned.at[i].destroy(model->owned.at[i].thing);
    ORR_EACH(test, &model->tests) {
        g_free(test->cells.at);
        g_free(test->edges.at);
    }
    void *blocks[] = {model->timeline,
                      model->owned.at,
                      model->tests.at,
                      model->scopes.at,
                      model->symbols.at,
                      model->by_cell.at,
                      model->tables.at,
                      model->noise_keys.listed.at,
                      model->parameter_keys.listed.at};
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++)
        g_free(blocks[i]);
    orr_program_cache_clear(&model->program_cache);
    orr_spec_free(model->description);
    orr_spec_free(model->source);
    g_free(model);
}

const orr_spec *orr_model_source(const orr_model *model) {
    return model->source;
}

const orr_spec *orr_model_description(const orr_model *model) {
    return model->description;
}

const orr_model_facts *orr_model_facts_of(const orr_model *model) {
    return &model->facts;
}

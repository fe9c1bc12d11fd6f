#include "environments/steps/builder.h"

static bool has_map(const orr_builder *builder) {
    return builder->at.argument && orr_spec_kind_of(builder->at.argument) == ORR_SPEC_MAP;
}

const orr_spec *orr_builder_option(const orr_builder *builder, const char *key) {
    const orr_spec *inside = orr_spec_get(builder->at.argument, key);
    return inside || g_str_equal(key, builder->at.verb) ? inside : orr_spec_get(builder->at.spec, key);
}

const orr_spec *orr_builder_subject(const orr_builder *builder, const char *key) {
    return has_map(builder) ? orr_builder_option(builder, key) : builder->at.argument;
}

const char *orr_builder_one_of(orr_builder *builder, const char *const *keys) {
    if (!has_map(builder))
        return keys[0];
    for (const char *const *key = keys; *key; key++) {
        if (orr_builder_option(builder, *key)) {
            orr_builder_refuse(builder, *key, key + 1);
            return *key;
        }
    }
    g_autofree char *choices = g_strjoinv("' or '", (char **)keys);
    ORR_STEP_ERROR(builder, builder->at.argument, "'%s' needs '%s'", builder->at.verb, choices);
    return NULL;
}

void orr_builder_refuse(orr_builder *builder, const char *chosen, const char *const *keys) {
    for (; *keys; keys++)
        if (orr_builder_option(builder, *keys))
            orr_error_add(builder->compiler->error, ORR_ERROR_SCENARIO,
                          orr_spec_key_place(orr_builder_option(builder, *keys)),
                          "'%s' does not go with '%s'", *keys, chosen);
}

uint32_t orr_builder_add_slot(orr_builder *builder, const char *name) {
    g_ptr_array_add(builder->slots, (char *)name);
    return builder->slots->len - 1;
}

uint32_t orr_builder_find_slot(const orr_builder *builder, const char *name) {
    unsigned slot;
    return name && *name && g_ptr_array_find_with_equal_func(builder->slots, name, g_str_equal, &slot)
               ? slot
               : ORR_NO_SLOT;
}

orr_context orr_builder_context(const orr_builder *builder) {
    return (orr_context){builder->scope, (const char *const *)builder->slots->pdata, builder->slots->len};
}

/* The name of the streams that are drawn from under `key` of this step. */
static char *site_of(const orr_builder *builder, const char *key) {
    return g_strdup_printf("%s.%u.%s", builder->script->type.name, builder->at.number, key ? key : "");
}

const orr_formula *orr_builder_formula(orr_builder *builder, const orr_spec *text) {
    if (!text)
        return NULL;
    g_autofree char *site = site_of(builder, orr_spec_key(text));
    orr_context context = orr_builder_context(builder);
    context.site = site;
    return orr_compile_formula(builder->compiler, &context, text);
}

void orr_builder_candidates(const orr_builder *builder, orr_ref choice, GPtrArray *candidates) {
    const orr_model *model = builder->compiler->model;
    const orr_node *node = orr_ir_node(model->ir, choice);
    if (node->op == ORR_OP_CONSTANT)
        g_ptr_array_add(candidates, model->symbols.at[(uint32_t)node->value]);
    for (uint32_t i = 1; i < node->arity; i++)
        orr_builder_candidates(builder, node->arg[i], candidates);
}

orr_target orr_builder_target(orr_builder *builder, const char *name, orr_place place, unsigned kinds,
                              GPtrArray *candidates) {
    orr_compiler *compiler = builder->compiler;
    g_autofree char *site = site_of(builder, name), *index_site = g_strconcat(site, ".index", NULL);
    orr_context context = orr_builder_context(builder);
    context.site = index_site;
    orr_ref choice = kinds == ORR_ASSIGNABLE ? orr_compile_assignee(compiler, &context, name, place)
                                             : orr_compile_target(compiler, &context, name, place, kinds);
    if (choice == ORR_NO_REF)
        return (orr_target){NULL};
    g_autoptr(GPtrArray) found = candidates ? g_ptr_array_ref(candidates) : g_ptr_array_new();
    orr_builder_candidates(builder, choice, found);
    bool fixed = orr_ir_is_constant(compiler->model->ir, choice, NULL);
    return (orr_target){found->pdata[0], fixed ? NULL : orr_formula_new(compiler, choice, place)};
}

orr_target orr_builder_named(orr_builder *builder, const orr_spec *name, unsigned kinds,
                             GPtrArray *candidates) {
    if (name && orr_spec_kind_of(name) == ORR_SPEC_TEXT)
        return orr_builder_target(builder, orr_spec_text(name), orr_spec_place(name), kinds, candidates);
    if (name)
        ORR_STEP_ERROR(builder, name, "'%s' needs a name here", builder->at.verb);
    return (orr_target){NULL};
}

void orr_builder_link(orr_builder *builder, const orr_step *step) {
    for (unsigned i = 0; i < builder->open->len; i++)
        *(const orr_step **)builder->open->pdata[i] = step;
    g_ptr_array_set_size(builder->open, 0);
}

static void free_step(void *step) {
    g_free(((orr_step *)step)->pairs.at);
    g_free(step);
}

orr_step *orr_builder_emit(orr_builder *builder, orr_step_function *run) {
    orr_step *step = orr_model_own(builder->compiler->model, g_new(orr_step, 1), free_step);
    *step = (orr_step){run, .number = builder->at.number, .place = orr_spec_place(builder->at.spec)};
    step->origin = orr_spec_text(orr_spec_get(builder->script->spec, "origin"));
    orr_builder_link(builder, step);
    g_ptr_array_add(builder->open, &step->next);
    return step;
}

orr_step *orr_builder_emit_wait(orr_builder *builder, orr_step_function *run) {
    orr_step *step = orr_builder_emit(builder, run);
    step->timeout = orr_builder_formula(builder, orr_builder_option(builder, "timeout"));
    builder->script->waits.at[step->number] = step;
    return step;
}

static const orr_step *test_outcome(const orr_step *step, orr_turn *turn) {
    return orr_wait_reason(turn->env) == ORR_TIMED_OUT ? step->otherwise : step->next;
}

orr_step *orr_builder_emit_outcome(orr_builder *builder) {
    if (orr_builder_option(builder, "timeout"))
        return orr_builder_emit(builder, test_outcome);
    if (orr_builder_option(builder, "else"))
        ORR_STEP_ERROR(builder, orr_builder_option(builder, "else"),
                       "'else' runs on a time-out; add a 'timeout'");
    return NULL;
}

void orr_builder_else(orr_builder *builder, orr_step *test) {
    if (!test)
        return;
    GPtrArray *taken = builder->open;
    builder->open = g_ptr_array_new();
    g_ptr_array_add(builder->open, &test->otherwise);
    orr_builder_steps(builder, orr_builder_option(builder, "else"));
    g_ptr_array_extend_and_steal(builder->open, taken);
}

orr_step *orr_builder_emit_into(orr_builder *builder, const char *key, orr_step_function *read) {
    const orr_spec *name = orr_builder_option(builder, key);
    if (!orr_spec_text(name))
        return NULL;
    orr_step *step = orr_builder_emit(builder, read);
    step->slot = orr_builder_find_slot(builder, orr_spec_text(name));
    if (step->slot >= builder->script->defaults.length) {
        step->slot = orr_builder_add_slot(builder, "");
        orr_builder_emit_copy(builder, orr_spec_text(name), orr_spec_place(name), step->slot);
    }
    return step;
}

static bool same_names(const orr_spec *a, const orr_spec *b) {
    if (!a || !b || orr_spec_kind_of(a) != ORR_SPEC_MAP)
        return a && b ? orr_spec_equal(a, b) : a == b;
    for (size_t i = 0; i < MAX(orr_spec_length(a), orr_spec_length(b)); i++)
        if (g_strcmp0(orr_spec_key(orr_spec_item(a, i)), orr_spec_key(orr_spec_item(b, i))) != 0)
            return false;
    return true;
}

void orr_builder_require_alike(orr_builder *builder, const orr_spec *name, const GPtrArray *candidates,
                               const char *key) {
    for (unsigned i = 1; i < candidates->len; i++) {
        const orr_symbol *first = candidates->pdata[0], *other = candidates->pdata[i];
        if (!same_names(orr_spec_get(first->spec, key), orr_spec_get(other->spec, key)))
            ORR_STEP_ERROR(builder, name, "'%s' and '%s' must have the same '%s'", first->name, other->name,
                           key);
    }
}

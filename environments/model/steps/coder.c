#include "environments/model/steps/coder.h"

static bool has_map(const orr_coder *coder) {
    return coder->at.argument && orr_spec_kind_of(coder->at.argument) == ORR_SPEC_MAP;
}

const orr_spec *orr_coder_option(const orr_coder *coder, const char *key) {
    const orr_spec *inside = orr_spec_get(coder->at.argument, key);
    return inside || g_str_equal(key, coder->at.verb) ? inside : orr_spec_get(coder->at.spec, key);
}

const orr_spec *orr_coder_subject(const orr_coder *coder, const char *key) {
    return has_map(coder) ? orr_coder_option(coder, key) : coder->at.argument;
}

const char *orr_coder_one_of(orr_coder *coder, const char *const *keys) {
    if (!has_map(coder))
        return keys[0];
    for (const char *const *key = keys; *key; key++) {
        if (orr_coder_option(coder, *key)) {
            orr_coder_refuse(coder, *key, key + 1);
            return *key;
        }
    }
    g_autofree char *choices = g_strjoinv("' or '", (char **)keys);
    ORR_STEP_ERROR(coder, coder->at.argument, "'%s' needs '%s'", coder->at.verb, choices);
    return NULL;
}

void orr_coder_refuse(orr_coder *coder, const char *chosen, const char *const *keys) {
    for (; *keys; keys++)
        if (orr_coder_option(coder, *keys))
            orr_error_add(coder->compiler->error, ORR_ERROR_SCENARIO,
                          orr_spec_key_place(orr_coder_option(coder, *keys)), "'%s' does not go with '%s'",
                          *keys, chosen);
}

uint32_t orr_coder_add_slot(orr_coder *coder, const char *name) {
    g_ptr_array_add(coder->slots, (char *)name);
    return coder->slots->len - 1;
}

uint32_t orr_coder_find_slot(const orr_coder *coder, const char *name) {
    unsigned slot;
    return name && *name && g_ptr_array_find_with_equal_func(coder->slots, name, g_str_equal, &slot)
               ? slot
               : ORR_NO_SLOT;
}

orr_context orr_coder_context(const orr_coder *coder) {
    return (orr_context){coder->scope, (const char *const *)coder->slots->pdata, coder->slots->len};
}

/* The name of the streams that are drawn from under `key` of this step. */
static char *site_of(const orr_coder *coder, const char *key) {
    return g_strdup_printf("%s.%u.%s", coder->script->type.name, coder->at.number, key ? key : "");
}

const orr_formula *orr_coder_formula(orr_coder *coder, const orr_spec *text) {
    if (!text)
        return NULL;
    g_autofree char *site = site_of(coder, orr_spec_key(text));
    orr_context context = orr_coder_context(coder);
    context.site = site;
    return orr_compile_formula(coder->compiler, &context, text);
}

void orr_coder_candidates(const orr_coder *coder, orr_ref choice, GPtrArray *candidates) {
    const orr_model *model = coder->compiler->model;
    const orr_node *node = orr_ir_node(model->ir, choice);
    if (node->op == ORR_OP_CONSTANT)
        g_ptr_array_add(candidates, model->symbols.at[(uint32_t)node->value]);
    for (uint32_t i = 1; i < node->arity; i++)
        orr_coder_candidates(coder, node->arg[i], candidates);
}

orr_target orr_coder_target(orr_coder *coder, const char *name, orr_place place, unsigned kinds,
                            GPtrArray *candidates) {
    orr_compiler *compiler = coder->compiler;
    g_autofree char *site = site_of(coder, name), *index_site = g_strconcat(site, ".index", NULL);
    orr_context context = orr_coder_context(coder);
    context.site = index_site;
    orr_ref choice = kinds == ORR_ASSIGNABLE ? orr_compile_assignee(compiler, &context, name, place)
                                             : orr_compile_target(compiler, &context, name, place, kinds);
    if (choice == ORR_NO_REF)
        return (orr_target){NULL};
    g_autoptr(GPtrArray) found = candidates ? g_ptr_array_ref(candidates) : g_ptr_array_new();
    orr_coder_candidates(coder, choice, found);
    bool fixed = orr_ir_is_constant(compiler->model->ir, choice, NULL);
    return (orr_target){found->pdata[0], fixed ? NULL : orr_formula_new(compiler, choice, place)};
}

orr_target orr_coder_named(orr_coder *coder, const orr_spec *name, unsigned kinds, GPtrArray *candidates) {
    if (name && orr_spec_kind_of(name) == ORR_SPEC_TEXT)
        return orr_coder_target(coder, orr_spec_text(name), orr_spec_place(name), kinds, candidates);
    if (name)
        ORR_STEP_ERROR(coder, name, "'%s' needs a name here", coder->at.verb);
    return (orr_target){NULL};
}

void orr_coder_link(orr_coder *coder, const orr_step *step) {
    for (unsigned i = 0; i < coder->open->len; i++)
        *(const orr_step **)coder->open->pdata[i] = step;
    g_ptr_array_set_size(coder->open, 0);
}

orr_step *orr_coder_emit(orr_coder *coder, orr_step_function *run) {
    orr_step *step = orr_model_take(coder->compiler->model, orr_step, 1);
    *step = (orr_step){run, .number = coder->at.number, .place = orr_spec_place(coder->at.spec)};
    step->origin = orr_spec_text(orr_spec_get(coder->script->spec, "origin"));
    g_ptr_array_add(coder->emitted, step);
    orr_coder_link(coder, step);
    g_ptr_array_add(coder->open, &step->next);
    return step;
}

orr_step *orr_coder_emit_wait(orr_coder *coder, orr_step_function *run) {
    orr_step *step = orr_coder_emit(coder, run);
    step->timeout = orr_coder_formula(coder, orr_coder_option(coder, "timeout"));
    coder->script->waits.at[step->number] = step;
    return step;
}

static const orr_step *test_outcome(const orr_step *step, orr_activation *turn) {
    return orr_wait_reason(turn->env) == ORR_TIMED_OUT ? step->otherwise : step->next;
}

orr_step *orr_coder_emit_outcome(orr_coder *coder) {
    if (orr_coder_option(coder, "timeout"))
        return orr_coder_emit(coder, test_outcome);
    if (orr_coder_option(coder, "else"))
        ORR_STEP_ERROR(coder, orr_coder_option(coder, "else"), "'else' runs on a time-out; add a 'timeout'");
    return NULL;
}

void orr_coder_else(orr_coder *coder, orr_step *test) {
    if (!test)
        return;
    GPtrArray *taken = coder->open;
    coder->open = g_ptr_array_new();
    g_ptr_array_add(coder->open, &test->otherwise);
    orr_coder_steps(coder, orr_coder_option(coder, "else"));
    g_ptr_array_extend_and_steal(coder->open, taken);
}

orr_step *orr_coder_emit_into(orr_coder *coder, const char *key, orr_step_function *read) {
    const orr_spec *name = orr_coder_option(coder, key);
    if (!orr_spec_text(name))
        return NULL;
    orr_step *step = orr_coder_emit(coder, read);
    step->slot = orr_coder_find_slot(coder, orr_spec_text(name));
    if (step->slot >= coder->script->defaults.length) {
        step->slot = orr_coder_add_slot(coder, "");
        orr_coder_emit_copy(coder, orr_spec_text(name), orr_spec_place(name), step->slot);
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

void orr_coder_require_alike(orr_coder *coder, const orr_spec *name, const GPtrArray *candidates,
                             const char *key) {
    for (unsigned i = 1; i < candidates->len; i++) {
        const orr_symbol *first = candidates->pdata[0], *other = candidates->pdata[i];
        if (!same_names(orr_spec_get(first->spec, key), orr_spec_get(other->spec, key)))
            ORR_STEP_ERROR(coder, name, "'%s' and '%s' must have the same '%s'", first->name, other->name,
                           key);
    }
}

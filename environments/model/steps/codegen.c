#include "environments/model/steps/codegen.h"

static bool has_map(const orr_codegen *gen) {
    return gen->at.argument && orr_spec_kind_of(gen->at.argument) == ORR_SPEC_MAP;
}

const orr_spec *orr_codegen_option(const orr_codegen *gen, const char *key) {
    const orr_spec *inside = orr_spec_get(gen->at.argument, key);
    return inside || g_str_equal(key, gen->at.verb) ? inside : orr_spec_get(gen->at.spec, key);
}

const orr_spec *orr_codegen_subject(const orr_codegen *gen, const char *key) {
    return has_map(gen) ? orr_codegen_option(gen, key) : gen->at.argument;
}

const char *orr_codegen_one_of(orr_codegen *gen, const char *const *keys) {
    if (!has_map(gen))
        return keys[0];
    for (const char *const *key = keys; *key; key++) {
        if (orr_codegen_option(gen, *key)) {
            orr_codegen_refuse(gen, *key, key + 1);
            return *key;
        }
    }
    g_autofree char *choices = g_strjoinv("' or '", (char **)keys);
    ORR_STEP_ERROR(gen, gen->at.argument, "'%s' needs '%s'", gen->at.verb, choices);
    return NULL;
}

void orr_codegen_refuse(orr_codegen *gen, const char *chosen, const char *const *keys) {
    for (; *keys; keys++)
        if (orr_codegen_option(gen, *keys))
            orr_error_add(gen->compiler->error, ORR_ERROR_SCENARIO,
                          orr_spec_key_place(orr_codegen_option(gen, *keys)), "'%s' does not go with '%s'",
                          *keys, chosen);
}

uint32_t orr_codegen_add_slot(orr_codegen *gen, const char *name) {
    g_ptr_array_add(gen->slots, (char *)name);
    return gen->slots->len - 1;
}

uint32_t orr_codegen_find_slot(const orr_codegen *gen, const char *name) {
    unsigned slot;
    return name && *name && g_ptr_array_find_with_equal_func(gen->slots, name, g_str_equal, &slot)
               ? slot
               : ORR_NO_SLOT;
}

orr_context orr_codegen_context(const orr_codegen *gen) {
    return (orr_context){gen->scope, (const char *const *)gen->slots->pdata, gen->slots->len};
}

char *orr_codegen_site(const orr_codegen *gen, const char *key) {
    const orr_written *at = &gen->at;
    const char *process = gen->procedure->name, *stream = orr_spec_text(at->stream);
    key = key ? key : "";
    if (!stream)
        return g_strdup_printf("%s.%u.%s", process, at->position, key);
    if (at->position == at->stream_position)
        return g_strdup_printf("%s.%s.%s", process, stream, key);
    return g_strdup_printf("%s.%s+%u.%s", process, stream, at->position - at->stream_position, key);
}

const orr_formula *orr_codegen_formula(orr_codegen *gen, const orr_spec *text) {
    if (!text)
        return NULL;
    g_autofree char *site = orr_codegen_site(gen, orr_spec_key(text));
    orr_context context = orr_codegen_context(gen);
    context.site = site;
    return orr_compile_formula(gen->compiler, &context, text);
}

void orr_codegen_candidates(const orr_codegen *gen, orr_ref choice, GPtrArray *candidates) {
    const orr_model *model = gen->compiler->model;
    const orr_node *node = orr_ir_node(model->ir, choice);
    if (node->op == ORR_OP_CONSTANT)
        g_ptr_array_add(candidates, model->symbols.at[(uint32_t)node->value]);
    for (uint32_t i = 1; i < node->arity; i++)
        orr_codegen_candidates(gen, node->arg[i], candidates);
}

/* The symbols whose numbers are the array's elements, or NULL unless those are all constants. */
static const orr_symbol *const *symbols_of(orr_model *model, orr_formula_array *array) {
    if (array->symbols)
        return array->symbols;
    double number = 0;
    ORR_EACH(element, &array->elements)
        if (!orr_ir_is_constant(model->ir, (*element)->value, &number) || !(number >= 0))
            return NULL;
    array->symbols = orr_model_take(model, const orr_symbol *, array->elements.length);
    for (uint32_t i = 0; i < array->elements.length; i++)
        array->symbols[i] =
            model->symbols.at[(uint32_t)orr_ir_node(model->ir, array->elements.at[i]->value)->value];
    return array->symbols;
}

static const orr_target_choice *choice_new(orr_compiler *compiler, orr_ref number, orr_place place) {
    orr_target_choice *choice = orr_model_take(compiler->model, orr_target_choice, 1);
    choice->number = orr_formula_new(compiler, number, place);
    const orr_node *node = orr_ir_node(compiler->model->ir, number);
    const orr_node *index = node->op == ORR_OP_FETCH ? orr_ir_node(compiler->model->ir, node->arg[0]) : NULL;
    if (!index || index->op != ORR_OP_LOAD || index->space != ORR_SPACE_LOCAL)
        return choice;
    choice->symbols = symbols_of(compiler->model, (orr_formula_array *)node->array);
    choice->count = choice->symbols ? ((const orr_formula_array *)node->array)->elements.length : 0;
    choice->slot = index->index;
    return choice;
}

orr_target orr_codegen_target(orr_codegen *gen, const char *name, orr_place place, unsigned kinds,
                              GPtrArray *candidates) {
    orr_compiler *compiler = gen->compiler;
    g_autofree char *site = orr_codegen_site(gen, name), *index_site = g_strconcat(site, ".index", NULL);
    orr_context context = orr_codegen_context(gen);
    context.site = index_site;
    orr_ref choice = kinds == ORR_ASSIGNABLE ? orr_compile_assignee(compiler, &context, name, place)
                                             : orr_compile_target(compiler, &context, name, place, kinds);
    if (choice == ORR_NO_REF)
        return (orr_target){NULL};
    g_autoptr(GPtrArray) found = candidates ? g_ptr_array_ref(candidates) : g_ptr_array_new();
    orr_codegen_candidates(gen, choice, found);
    bool fixed = orr_ir_is_constant(compiler->model->ir, choice, NULL);
    return (orr_target){found->pdata[0], fixed ? NULL : choice_new(compiler, choice, place)};
}

orr_target orr_codegen_named(orr_codegen *gen, const orr_spec *name, unsigned kinds, GPtrArray *candidates) {
    if (name && orr_spec_kind_of(name) == ORR_SPEC_TEXT)
        return orr_codegen_target(gen, orr_spec_text(name), orr_spec_place(name), kinds, candidates);
    if (name)
        ORR_STEP_ERROR(gen, name, "'%s' needs a name here", gen->at.verb);
    return (orr_target){NULL};
}

void orr_codegen_link(orr_codegen *gen, const orr_step *step) {
    for (unsigned i = 0; i < gen->open->len; i++)
        *(const orr_step **)gen->open->pdata[i] = step;
    g_ptr_array_set_size(gen->open, 0);
}

orr_step *orr_codegen_emit(orr_codegen *gen, orr_step_op op) {
    orr_step *step = orr_model_take(gen->compiler->model, orr_step, 1);
    *step = (orr_step){.op = op, .number = gen->at.number, .place = orr_spec_place(gen->at.spec)};
    step->procedure = gen->procedure;
    step->in_handler = gen->in_handler;
    for (const orr_procedure *of = gen->procedure; of && !step->origin; of = of->caller)
        step->origin = orr_spec_text(orr_spec_get(of->spec, "origin"));
    *orr_array_push(&gen->script->steps) = step;
    orr_codegen_link(gen, step);
    g_ptr_array_add(gen->open, &step->next);
    return step;
}

orr_step *orr_codegen_emit_wait(orr_codegen *gen, orr_step_op op) {
    orr_step *step = orr_codegen_emit(gen, op);
    step->timeout = orr_codegen_formula(gen, orr_codegen_option(gen, "timeout"));
    gen->script->waits.at[step->number] = step;
    return step;
}

static bool reads_only_locals(const orr_ir *ir, orr_ref value) {
    g_autoptr(GArray) nodes = orr_ir_reach(ir, &value, 1);
    for (unsigned i = 0; i < nodes->len; i++) {
        const orr_node *node = orr_ir_node(ir, g_array_index(nodes, orr_ref, i));
        if (node->op == ORR_OP_DRAW || node->op == ORR_OP_FETCH ||
            (node->op == ORR_OP_LOAD && node->space != ORR_SPACE_LOCAL))
            return false;
    }
    return true;
}

/* The answer's slot says whether the rank stays the same during the wait. */
void orr_codegen_emit_rank(orr_codegen *gen, orr_step *wait, const orr_formula *rank) {
    if (!(wait->rank = rank))
        return;
    orr_step *answer = orr_codegen_emit(gen, ORR_DO_ANSWER_RANK);
    answer->data = wait;
    answer->slot = reads_only_locals(gen->compiler->model->ir, rank->value);
}

orr_step *orr_codegen_emit_outcome(orr_codegen *gen) {
    if (orr_codegen_option(gen, "timeout"))
        return orr_codegen_emit(gen, ORR_DO_TEST_OUTCOME);
    if (orr_codegen_option(gen, "else"))
        ORR_STEP_ERROR(gen, orr_codegen_option(gen, "else"), "'else' runs on a time-out; add a 'timeout'");
    return NULL;
}

void orr_codegen_else(orr_codegen *gen, orr_step *test) {
    if (!test)
        return;
    GPtrArray *taken = gen->open;
    gen->open = g_ptr_array_new();
    g_ptr_array_add(gen->open, &test->otherwise);
    orr_codegen_steps(gen, orr_codegen_option(gen, "else"));
    g_ptr_array_extend_and_steal(gen->open, taken);
}

orr_step *orr_codegen_emit_into(orr_codegen *gen, const char *key, orr_step_op read) {
    const orr_spec *name = orr_codegen_option(gen, key);
    if (!orr_spec_text(name))
        return NULL;
    orr_step *step = orr_codegen_emit(gen, read);
    step->slot = orr_codegen_find_slot(gen, orr_spec_text(name));
    if (!orr_procedure_has_local(gen->procedure, step->slot)) {
        step->slot = orr_codegen_add_slot(gen, "");
        orr_codegen_emit_copy(gen, orr_spec_text(name), orr_spec_place(name), step->slot);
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

void orr_codegen_require_alike(orr_codegen *gen, const orr_spec *name, const GPtrArray *candidates,
                               const char *key) {
    for (unsigned i = 1; i < candidates->len; i++) {
        const orr_symbol *first = candidates->pdata[0], *other = candidates->pdata[i];
        if (!same_names(orr_spec_get(first->spec, key), orr_spec_get(other->spec, key)))
            ORR_STEP_ERROR(gen, name, "'%s' and '%s' must have the same '%s'", first->name, other->name, key);
    }
}

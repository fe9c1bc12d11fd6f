#include "environments/model/passes/passes.h"

#include "environments/model/arrays.h"
#include "environments/model/checks.h"
#include "environments/model/conditions/conditions.h"
#include "environments/model/continuous/continuous.h"
#include "environments/model/discrete.h"
#include "environments/model/functions.h"
#include "environments/model/launch_plan.h"
#include "environments/model/outputs.h"
#include "environments/model/plant_part.h"
#include "environments/model/regimes.h"
#include "environments/model/results.h"
#include "environments/model/sets.h"
#include "environments/model/settings.h"
#include "environments/model/steps/steps.h"
#include "environments/model/tables.h"
#include "environments/scenario/tree.h"

/* The most that compiling takes for each, as measured with a margin. */
enum { NODE_BYTES = 600, SIGNAL_BYTES = 12000, OPERAND_BYTES = 64 };

static void add_scope(orr_compiler *compiler, const char *name, uint32_t parent, const orr_spec *spec) {
    orr_model *model = compiler->model;
    uint32_t scope = model->scopes.length;
    orr_namespace *space = orr_model_take(model, orr_namespace, 1);
    *space = (orr_namespace){scope ? model->scopes.at[parent].space : NULL, name};
    *orr_array_push(&model->scopes) = (orr_model_scope){name, space, parent, spec};
    ORR_SPEC_EACH(child, orr_spec_get(spec, "environments")) {
        const orr_env *env = orr_env_add_child(orr_compiler_env(compiler, scope), orr_spec_key(child));
        if (env && env->index == model->scopes.length)
            add_scope(compiler, orr_full_name(compiler, scope, orr_spec_key(child)), scope, child);
        orr_compiler_collect(compiler, child);
    }
}

/* Pass 1. */

static void declare_aliases(orr_compiler *compiler, uint32_t scope) {
    ORR_SPEC_EACH(spec, orr_scope_key(compiler->model, scope, "aliases"))
        orr_declare_alias(compiler, scope, spec);
}

static const orr_type *code_of(const orr_spec *process) {
    return orr_spec_code(orr_spec_get(process, "steps"), ORR_CODE_PROCESS);
}

static void declare_process(orr_compiler *compiler, uint32_t scope, const orr_spec *spec) {
    orr_symbol *symbol = orr_declare(compiler, scope, orr_spec_key(spec), ORR_SYMBOL_PROCESS, spec);
    if (!symbol)
        return;
    symbol->index = code_of(spec) ? orr_kind_of(orr_compiler_env(compiler, scope), code_of(spec))
                                  : orr_steps_add_kind(compiler, scope, symbol->name, spec);
    if (code_of(spec) && (orr_spec_get(spec, "locals") || orr_spec_get(spec, "on_interrupt") ||
                          orr_spec_get(spec, "on_preempt")))
        orr_reject(compiler, spec, "a process in C has its locals and its handler in its type");
    orr_compiler_collect(compiler, spec);
}

static void declare_parts(orr_compiler *compiler, uint32_t scope) {
    const orr_model *model = compiler->model;
    orr_discrete_declare(compiler, scope);
    orr_continuous_declare(compiler, scope);
    ORR_SPEC_EACH(spec, orr_scope_key(model, scope, "equations"))
        orr_declare_entry(compiler, scope, orr_spec_key(spec), ORR_SYMBOL_EQUATION, spec);
    ORR_SPEC_EACH(spec, orr_scope_key(model, scope, "processes"))
        declare_process(compiler, scope, spec);
}

static void declare_tallies(orr_compiler *compiler, uint32_t scope) {
    ORR_SPEC_EACH(spec, orr_scope_key(compiler->model, scope, "processes"))
        if (!code_of(spec))
            orr_steps_declare(compiler, scope, spec);
    ORR_SPEC_EACH(spec, orr_scope_key(compiler->model, scope, "triggers"))
        orr_steps_declare(compiler, scope, spec);
}

/* Pass 2. */

/* Numbers the entries of a list that share a text, so that each has a name that others do not move. */
static uint32_t occurrence(GHashTable *seen, const char *text) {
    uint32_t before = text ? GPOINTER_TO_UINT(g_hash_table_lookup(seen, text)) : 0;
    if (text)
        g_hash_table_insert(seen, g_strdup(text), GUINT_TO_POINTER(before + 1));
    return before;
}

static void compile_trigger(orr_compiler *compiler, uint32_t scope, const orr_spec *spec, uint32_t repeat) {
    const char *when = orr_spec_text(orr_spec_get(spec, "when"));
    if (!when)
        return;
    g_autofree char *name =
        repeat ? g_strdup_printf("when %s (%u)", when, repeat + 1) : g_strconcat("when ", when, NULL);
    uint32_t kind = orr_steps_add_kind(compiler, scope, orr_full_name(compiler, scope, name), spec);
    orr_compiler_collect(compiler, spec);
    uint32_t test = orr_compile_condition(compiler, &(orr_context){scope}, orr_spec_get(spec, "when"));
    *orr_array_push(&compiler->model->launch->triggers) = (orr_trigger){test, kind};
    orr_steps_compile(compiler, scope, kind);
}

/* A target with [*] makes one for each element. */
static void compile_intervention(orr_compiler *compiler, uint32_t scope, const orr_spec *spec,
                                 GHashTable *seen) {
    const char *written = orr_spec_text(orr_spec_get(spec, "target"));
    g_autoptr(GPtrArray) elements =
        written && strstr(written, "[*]") ? orr_model_spell_out(compiler->model, scope, written) : NULL;
    for (unsigned i = 0; !i || (elements && i < elements->len && !*compiler->error); i++) {
        const char *name = elements ? elements->pdata[i] : written;
        const orr_symbol *target =
            orr_launch_plan_add_intervention(compiler, scope, spec, name, occurrence(seen, name));
        if (target && target->kind == ORR_SYMBOL_PROCESS)
            orr_steps_will_spawn(compiler, target->index);
    }
}

static void compile_parts(orr_compiler *compiler, uint32_t scope) {
    const orr_model *model = compiler->model;
    orr_discrete_compile(compiler, scope);
    orr_continuous_compile(compiler, scope);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ORR_SPEC_EACH(spec, orr_scope_key(model, scope, "interventions")) {
        compiler->drawer = spec;
        compile_intervention(compiler, scope, spec, seen);
    }
    ORR_SPEC_EACH(spec, orr_scope_key(model, scope, "processes")) {
        const orr_symbol *process = orr_model_find(model, scope, orr_spec_key(spec));
        if (!process || process->spec != spec || process->kind != ORR_SYMBOL_PROCESS)
            continue;
        compiler->drawer = spec;
        orr_launch_plan_add_starts(compiler, process);
        if (!code_of(spec))
            orr_steps_compile(compiler, scope, process->index);
    }
    compiler->drawer = NULL;
    g_hash_table_remove_all(seen);
    ORR_SPEC_EACH(spec, orr_scope_key(model, scope, "triggers"))
        compile_trigger(compiler, scope, spec, occurrence(seen, orr_spec_text(orr_spec_get(spec, "when"))));
}

static void define_all(orr_compiler *compiler, orr_symbol_kind kind) {
    for (uint32_t i = 0; i < compiler->model->symbols.length; i++)
        if (compiler->model->symbols.at[i]->kind == kind)
            orr_symbol_value(compiler, compiler->model->symbols.at[i]);
}

static void in_each_scope(orr_compiler *compiler, void (*pass)(orr_compiler *, uint32_t scope)) {
    for (uint32_t scope = 0; scope < compiler->model->scopes.length && !orr_error_is_full(*compiler->error);
         scope++) {
        pass(compiler, scope);
        orr_compiler_collect(compiler, compiler->model->scopes.at[scope].spec);
    }
}

/* Times snap to its multiples even with no plant, so that adding one does not change which events tie. */
static double finest_step(const orr_model *model) {
    double finest = INFINITY;
    ORR_EACH(scope, &model->scopes)
        finest = fmin(finest, scope->dt);
    return model->facts.dt > 0 ? model->facts.dt : finest;
}

static void finish(orr_compiler *compiler) {
    orr_model *model = compiler->model;
    size_t signals = 0;
    ORR_EACH(symbol, &model->symbols)
        signals += (*symbol)->kind == ORR_SYMBOL_SIGNAL || (*symbol)->kind == ORR_SYMBOL_CONTINUOUS;
    orr_unknowns_match(compiler);
    if (!*compiler->error)
        orr_unknowns_join_plant(compiler);
    if (orr_compiler_has_room(compiler, signals * SIGNAL_BYTES + compiler->written_out * OPERAND_BYTES))
        orr_plant_lower(compiler);
    if (!*compiler->error)
        orr_continuous_finish(compiler);
    orr_compiler_collect(compiler, model->description);
    orr_timeline_set_grid(model->timeline, finest_step(model), model->facts.duration);
}

void orr_compile_model(orr_compiler *compiler) {
    compiler->model->extension = &orr_continuous_extension;
    if (!orr_compiler_has_room(compiler, orr_tree_weight(compiler->model->description) * NODE_BYTES))
        return;
    orr_launch_plan_init(compiler);
    add_scope(compiler, "", ORR_NO_INDEX, compiler->model->description);
    in_each_scope(compiler, orr_sets_declare);
    in_each_scope(compiler, orr_functions_declare);
    orr_declare_parameters(compiler);
    in_each_scope(compiler, declare_aliases);
    in_each_scope(compiler, orr_sets_check);
    in_each_scope(compiler, orr_tables_declare);
    in_each_scope(compiler, declare_parts);
    orr_settings_compile(compiler);
    in_each_scope(compiler, orr_plant_declare);
    in_each_scope(compiler, declare_tallies);
    in_each_scope(compiler, orr_results_declare);
    if (orr_error_is_full(*compiler->error))
        return;
    orr_check_aliases(compiler);
    define_all(compiler, ORR_SYMBOL_PARAMETER);
    define_all(compiler, ORR_SYMBOL_EQUATION);
    in_each_scope(compiler, compile_parts);
    orr_plant_wire(compiler);
    orr_outputs_compile(compiler);
    in_each_scope(compiler, orr_regimes_compile);
    orr_checks_compile(compiler);
    in_each_scope(compiler, orr_functions_check);
    if (!*compiler->error)
        finish(compiler);
}

#include "environments/model/settings.h"

#include "environments/model/expression.h"

#include <orrery/limits.h>

/* Whole numbers up to this are exact as doubles. */
static const double largest_whole = 0x1p53;

static bool is_whole(double value) {
    return value >= 0 && value <= largest_whole && value == floor(value);
}

static void read_span(orr_compiler *compiler, uint32_t scope, const orr_spec *text, bool may_be_zero,
                      double *span) {
    double value = 0;
    if (!orr_compile_constant(compiler, scope, text, &value))
        return;
    if (isfinite(value) && (value > 0 || (may_be_zero && value == 0)))
        *span = value;
    else
        orr_reject(compiler, text, "'%s' must be a length of time %s, not %g", orr_spec_key(text),
                   may_be_zero ? "of 0 or more" : "above 0", value);
}

static bool has_operators(const orr_model *model, uint32_t scope) {
    return orr_spec_length(orr_scope_key(model, scope, "operators")) > 0;
}

static uint32_t first_misfit(const orr_model *model, double finest) {
    for (uint32_t scope = 0; scope < model->scopes.length; scope++) {
        double ratio = model->scopes.at[scope].dt / finest;
        if (has_operators(model, scope) && fabs(ratio - rint(ratio)) > 1e-9 * ratio)
            return scope;
    }
    return ORR_NO_INDEX;
}

/* The default step of a root with no operators of its own counts only if it suits all the others. */
static void compile_steps(orr_compiler *compiler) {
    orr_model *model = compiler->model;
    double finest = INFINITY;
    bool has_plant = false;
    for (uint32_t i = 0; i < model->scopes.length; i++) {
        orr_model_scope *scope = &model->scopes.at[i];
        scope->dt = i ? model->scopes.at[scope->parent].dt : 1;
        read_span(compiler, i, orr_scope_key(model, i, "dt"), false, &scope->dt);
        has_plant |= has_operators(model, i);
        if (has_operators(model, i) || orr_scope_key(model, i, "dt"))
            finest = fmin(finest, scope->dt);
    }
    if (!has_plant)
        return;
    double root = model->scopes.at[0].dt;
    model->facts.dt = root < finest && first_misfit(model, root) == ORR_NO_INDEX ? root : finest;
    uint32_t misfit = first_misfit(model, model->facts.dt);
    if (misfit == ORR_NO_INDEX)
        return;
    const orr_spec *given = orr_scope_key(model, misfit, "dt");
    orr_reject(compiler, given ? given : model->scopes.at[misfit].spec,
               "dt is %g here, which is not a multiple of the finest in the tree, %g",
               model->scopes.at[misfit].dt, model->facts.dt);
    model->scopes.at[misfit].dt = model->facts.dt;
}

static void compile_seed(orr_compiler *compiler) {
    const orr_spec *text = orr_scope_key(compiler->model, 0, "seed");
    guint64 exact = 0;
    double value = 0;
    if (orr_spec_text(text) &&
        g_ascii_string_to_unsigned(orr_spec_text(text), 10, 0, G_MAXUINT64, &exact, NULL))
        compiler->model->facts.seed = exact;
    else if (!orr_compile_constant(compiler, 0, text, &value) || is_whole(value))
        compiler->model->facts.seed = (uint64_t)value;
    else
        orr_reject(compiler, text, "a seed is a whole number, 0 or more");
}

static void compile_runs(orr_compiler *compiler) {
    const orr_spec *text = orr_scope_key(compiler->model, 0, "runs");
    double *runs = &compiler->model->runs;
    if (orr_compile_constant(compiler, 0, text, runs) &&
        !(*runs >= 1 && *runs <= ORR_MAX_RUNS && is_whole(*runs)))
        orr_error_add(compiler->error, *runs > ORR_MAX_RUNS ? ORR_ERROR_LIMIT : ORR_ERROR_SCENARIO,
                      orr_spec_place(text), "'runs' must be a whole number from 1 to %d", ORR_MAX_RUNS);
}

static void compile_keys(orr_compiler *compiler, const char *key, orr_key_plan *plan) {
    const orr_spec *given = orr_scope_key(compiler->model, 0, key);
    if (orr_spec_text(given)) {
        orr_ref value = orr_compile(compiler, &(orr_context){0, (const char *[]){"run"}, 1}, given);
        if (orr_reads_only(compiler, value, 0, given))
            plan->formula = orr_formula_new(compiler, value, orr_spec_place(given));
        return;
    }
    ORR_SPEC_EACH(item, given) {
        double value = 0;
        if (orr_compile_constant(compiler, 0, item, &value) && !is_whole(value))
            orr_reject(compiler, item, "a key is a whole number, 0 or more");
        *orr_array_push(&plan->listed) = value;
    }
    double runs = fmax(1, compiler->model->runs);
    if (given && runs != plan->listed.length)
        orr_reject(compiler, given, "'%s' lists %u keys, but 'runs' is %g; give one for each run", key,
                   plan->listed.length, runs);
}

/* Runs past the end of a list get keys that it cannot hold. */
static uint64_t key_of(const orr_key_plan *plan, uint64_t number, uint64_t fallback) {
    if (plan->listed.length)
        return number < plan->listed.length ? (uint64_t)plan->listed.at[number]
                                            : 2 * (uint64_t)largest_whole + number;
    if (!plan->formula)
        return fallback;
    orr_inputs inputs = {.space[ORR_SPACE_LOCAL] = &(double){(double)number}};
    union {
        double value;
        uint64_t bits;
    } key = {orr_program_value(plan->formula->program, &inputs)};
    return is_whole(key.value) ? (uint64_t)key.value : key.bits;
}

orr_run_keys orr_run_keys_of(const orr_model *model, uint64_t seed, uint64_t number) {
    uint64_t noise_key = key_of(&model->noise_keys, number, number);
    return (orr_run_keys){seed, number, noise_key, key_of(&model->parameter_keys, number, noise_key)};
}

bool orr_settings_start_steady(const orr_model *model) {
    return model->scatters && !orr_spec_get(orr_scope_key(model, 0, "init"), "burn_in");
}

static void compile_start(orr_compiler *compiler) {
    orr_model *model = compiler->model;
    const orr_spec *init = orr_scope_key(model, 0, "init"), *warmup = orr_scope_key(model, 0, "warmup");
    model->scatters = !orr_spec_says(model->description, "init", "none");
    read_span(compiler, 0, orr_spec_get(init, "burn_in"), true, &model->burn_in);
    if (orr_spec_get(init, "burn_in") && orr_spec_get(init, "coarse"))
        orr_reject(compiler, init, "a start is by 'burn_in' or by 'coarse'; keep one");
    if (!orr_spec_says(model->description, "warmup", "auto"))
        read_span(compiler, 0, warmup, true, &model->warmup);
    if (model->warmup > 0 && model->warmup >= model->facts.duration)
        orr_reject(compiler, warmup, "the warm-up must end before the duration, %g", model->facts.duration);
}

static void check_children(orr_compiler *compiler) {
    static const char *const keys[] = {"duration",       "seed",  "runs",   "noise_keys",
                                       "parameter_keys", "sweep", "warmup", "batches",
                                       "precision",      "init",  "redraws"};
    const orr_model *model = compiler->model;
    for (uint32_t scope = 1; scope < model->scopes.length; scope++) {
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
            const orr_spec *given = orr_scope_key(model, scope, keys[i]);
            if (given && !orr_spec_equal(given, orr_scope_key(model, 0, keys[i])))
                orr_reject(compiler, given, "a child shares its parent's '%s'; give it at the top level",
                           keys[i]);
        }
    }
}

void orr_settings_compile(orr_compiler *compiler) {
    orr_model *model = compiler->model;
    const orr_spec *duration = orr_scope_key(model, 0, "duration");
    model->facts.duration = INFINITY;
    if (!orr_spec_says(model->description, "duration", "inf"))
        read_span(compiler, 0, duration, true, &model->facts.duration);
    compile_steps(compiler);
    compile_seed(compiler);
    compile_start(compiler);
    compile_runs(compiler);
    compile_keys(compiler, "noise_keys", &model->noise_keys);
    compile_keys(compiler, "parameter_keys", &model->parameter_keys);
    const orr_spec *redraws = orr_scope_key(model, 0, "redraws");
    if (orr_compile_constant(compiler, 0, redraws, &model->redraws) &&
        !(model->redraws >= 0 && model->redraws <= ORR_MAX_REDRAWS))
        orr_reject(compiler, redraws, "'redraws' must be from 0 to %d", ORR_MAX_REDRAWS);
    check_children(compiler);
    double longest = (isfinite(model->facts.duration) ? model->facts.duration : 0) + model->burn_in;
    if (model->facts.dt > 0 && longest / model->facts.dt > largest_whole)
        orr_error_add(compiler->error, ORR_ERROR_LIMIT,
                      orr_spec_place(duration ? duration : model->description),
                      "a run may have at most 2^53 steps; use a longer dt");
}

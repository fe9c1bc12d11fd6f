/* From the sections `continuous` and `solver`, conditions and work steps to right-hand sides. */
#include "environments/model/arrays.h"
#include "environments/model/continuous/dynamics.h"
#include "environments/model/continuous/stepwise.h"
#include "environments/model/expression.h"
#include "environments/model/plant_part.h"
#include "events/timeline.h"
#include "ode/islands/partition.h"

typedef struct orr_continuous_model dynamics;

static void dynamics_free(void *data) {
    dynamics *self = data;
    ORR_EACH(block, &self->blocks) {
        g_free(block->cells.at);
        g_free(block->reads.at);
        g_free(block->constants.at);
    }
    ORR_EACH(work, &self->works)
        g_free(work->locals.at);
    void *arrays[] = {self->solvers.at,  self->variables.at, self->initials.at, self->blocks.at,
                      self->families.at, self->works.at,     self->samples.at,  self->delays.at,
                      self->blends.at,   self->sums.at,      self->branches.at};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
    g_clear_pointer(&self->delay_symbols, g_hash_table_unref);
    g_clear_pointer(&self->observed, g_hash_table_unref);
    orr_program_free(self->rates);
    orr_rhs_code_free(self->code);
    orr_rhs_set_clear(&self->rhs_set);
    g_free(self);
}

static const orr_symbol *symbol_in(const orr_model *model, uint32_t cell, orr_symbol_kind kind) {
    const orr_symbol *symbol = cell < model->by_cell.length ? model->by_cell.at[cell] : NULL;
    return symbol && symbol->kind == kind ? symbol : NULL;
}

static const orr_symbol *variable_in(const orr_model *model, uint32_t cell) {
    return symbol_in(model, cell, ORR_SYMBOL_CONTINUOUS);
}

static orr_motion motion_of(const void *data, uint32_t cell) {
    const orr_model *model = data;
    const dynamics *self = model->continuous;
    return variable_in(model, cell) || (self->sums.length && cell >= self->sums.at->cell) ? ORR_FLOWS
           : symbol_in(model, cell, ORR_SYMBOL_VARIABLE)                                  ? ORR_MAY_RAMP
           : symbol_in(model, cell, ORR_SYMBOL_EQUATION)                                  ? ORR_BLENDS
                                                                                          : ORR_HOLDS;
}

static orr_variable_kind kind_of(const orr_model *model, const orr_symbol *symbol) {
    return model->continuous->variables.at[symbol->index].kind;
}

static const char *const sections[] = {
    [ORR_VARIABLE_INTEGRATED] = "continuous", [ORR_VARIABLE_UNKNOWN] = "unknowns"};

orr_continuous_variable *orr_continuous_add(orr_compiler *compiler, orr_symbol *symbol, uint32_t cell,
                                            orr_variable_kind kind) {
    dynamics *self = compiler->model->continuous;
    bool guessed = kind == ORR_VARIABLE_INTEGRATED && orr_spec_get(symbol->spec, "guess");
    orr_symbol_bind(compiler, symbol, cell);
    symbol->index = self->variables.length;
    *orr_array_push(&self->variables) = (orr_continuous_variable){symbol, guessed, ORR_NO_REF, kind};
    *orr_array_push(&self->initials) = NULL;
    return &self->variables.at[symbol->index];
}

void orr_continuous_declare(orr_compiler *compiler, uint32_t scope) {
    orr_model *model = compiler->model;
    if (!model->continuous) {
        model->continuous = orr_model_own(model, g_new0(dynamics, 1), dynamics_free);
        model->continuous->rhs_set = (orr_rhs_set){model->ir, &model->program_cache, motion_of, model};
        model->continuous->observed = g_hash_table_new(NULL, NULL);
        orr_array_resize(&model->continuous->solvers, model->scopes.length);
    }
    for (orr_variable_kind kind = 0; kind < G_N_ELEMENTS(sections); kind++)
        ORR_SPEC_EACH(spec, orr_scope_key(model, scope, sections[kind]))
            ORR_EACH_ELEMENT(
                symbol, compiler,
                orr_declare_entry(compiler, scope, orr_spec_key(spec), ORR_SYMBOL_CONTINUOUS, spec))
                orr_continuous_add(
                    compiler, symbol,
                    orr_cell_new(orr_compiler_env(compiler, scope), orr_symbol_short_name(model, symbol), 0),
                    kind);
}

static void read_method(orr_compiler *compiler, const orr_spec *spec, orr_method *method) {
    orr_nearest nearest = {orr_spec_text(spec)};
    if (!nearest.word)
        return;
    for (orr_method each = 0; each < ORR_METHODS; each++) {
        orr_nearest_offer(&nearest, orr_method_names[each]);
        if (g_str_equal(nearest.word, orr_method_names[each])) {
            *method = each;
            return;
        }
    }
    g_autofree char *hint = orr_nearest_hint(&nearest), *all = g_strjoinv(", ", (char **)orr_method_names);
    orr_reject(compiler, spec, "there is no method '%s' (there are %s)%s", nearest.word, all, hint);
}

/* A child's keys change what it has from its parent. */
static void compile_solver(orr_compiler *compiler, uint32_t scope) {
    const orr_model *model = compiler->model;
    const orr_spec *spec = orr_scope_key(model, scope, "solver");
    orr_solver_choice *solvers = model->continuous->solvers.at;
    orr_solver_options options = ORR_SOLVER_DEFAULTS;
    if (scope)
        options = solvers[model->scopes.at[scope].parent].options;
    solvers[scope] = (orr_solver_choice){options, spec || !scope};
    read_method(compiler, orr_spec_get(spec, "method"), &options.method);
    orr_compile_constant(compiler, scope, orr_spec_get(spec, "rtol"), &options.rtol);
    orr_compile_constant(compiler, scope, orr_spec_get(spec, "atol"), &options.atol);
    const char *why = NULL, *keys[] = {"step", "max_step"};
    double *steps[] = {&options.step, &options.max_step};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (orr_compile_constant(compiler, scope, orr_spec_get(spec, keys[i]), steps[i]) && !(*steps[i] > 0))
            return (void)orr_reject(compiler, orr_spec_get(spec, keys[i]), "'%s' must be more than 0",
                                    keys[i]);
    if (orr_solver_options_check(&options, &why))
        solvers[scope].options = options;
    else
        orr_reject(compiler, spec, "%s", why);
}

static const orr_rates_type *code_of(const orr_spec *variable) {
    return orr_spec_code(orr_spec_get(variable, "rate"), ORR_CODE_RATES);
}

static void compile_arguments(orr_compiler *compiler, const orr_symbol *first, orr_rate_block *block) {
    const orr_spec *reads = orr_spec_get(first->spec, "reads"),
                   *constants = orr_spec_get(first->spec, "constants");
    const orr_rates_type *type = block->code;
    if (!type->name || !type->rates || !type->states || type->feeds)
        orr_reject(compiler, first->spec,
                   "the C rates of '%s' need a name, `rates` and `states`, and no feeds", first->name);
    else if (orr_spec_length(reads) != type->reads || orr_spec_length(constants) != type->constants)
        orr_reject(compiler, first->spec, "'%s' takes %u `reads` and %u `constants`", type->name, type->reads,
                   type->constants);
    ORR_SPEC_EACH(name, reads) {
        const orr_symbol *read = orr_compiler_find(
            compiler, first->scope, orr_spec_text(name), orr_spec_place(name),
            ORR_KIND(VARIABLE) | ORR_KIND(READING) | ORR_KIND(SIGNAL) | ORR_KIND(CONTINUOUS));
        if (read)
            *orr_array_push(&block->reads) = read->cell;
    }
    ORR_SPEC_EACH(text, constants) {
        g_autofree char *site =
            g_strdup_printf("%s.constants.%u", orr_spec_key(first->spec), block->constants.length);
        const orr_formula *constant = orr_compile_fixed(compiler, first->scope, site, text);
        *orr_array_push(&block->constants) = constant;
    }
}

/* C rates own as many variables as their type has states, which name it one after the other. */
static void add_to_c_block(orr_compiler *compiler, const orr_symbol *symbol) {
    dynamics *self = compiler->model->continuous;
    const orr_rates_type *type = code_of(symbol->spec);
    orr_rate_block *block = self->blocks.length ? &self->blocks.at[self->blocks.length - 1] : NULL;
    if (!block || block->code != type || block->scope != symbol->scope ||
        block->cells.length >= type->states) {
        *(block = orr_array_push(&self->blocks)) = (orr_rate_block){symbol->scope, .code = type};
        compile_arguments(compiler, symbol, block);
    }
    *orr_array_push(&block->cells) = symbol->cell;
    const orr_spec *next = orr_spec_next(symbol->spec);
    if (block->cells.length < type->states && code_of(next) != type)
        orr_reject(compiler, symbol->spec,
                   "'%s' has %u states, so as many variables in a row must have it as their rate", type->name,
                   type->states);
}

orr_ref orr_continuous_rate(orr_compiler *compiler, orr_symbol *symbol) {
    dynamics *self = compiler->model->continuous;
    const orr_spec *text = orr_spec_get(
        symbol->spec, kind_of(compiler->model, symbol) == ORR_VARIABLE_UNKNOWN ? "zero" : "rate");
    if (self->variables.at[symbol->index].rate != ORR_NO_REF)
        return self->variables.at[symbol->index].rate;
    self->variables.at[symbol->index].compiling = true;
    orr_ref rate =
        text ? orr_compile(compiler, &(orr_context){symbol->scope, .owner = symbol}, text) : ORR_NO_REF;
    self->variables.at[symbol->index].compiling = false;
    if (compiler->postponed)
        return ORR_NO_REF;
    return self->variables.at[symbol->index].rate = rate == ORR_NO_REF
                                                        ? orr_ir_constant(self->rhs_set.ir, 0)
                                                        : orr_ir_as_real(self->rhs_set.ir, rate);
}

static void compile_variable(orr_compiler *compiler, orr_symbol *symbol) {
    const orr_spec *spec = symbol->spec;
    const orr_spec *initial = orr_spec_get(spec, "initial"), *guess = orr_spec_get(spec, "guess");
    if (initial && guess)
        orr_reject(compiler, guess,
                   "'%s' has both an 'initial', which is held, and a 'guess', which is settled; keep one",
                   symbol->name);
    const orr_formula *first =
        initial || guess ? orr_compile_fixed(compiler, symbol->scope,
                                             orr_symbol_short_name(compiler->model, symbol), guess ?: initial)
                         : NULL;
    compiler->model->continuous->initials.at[symbol->index] = first;
    if (code_of(spec))
        return add_to_c_block(compiler, symbol);
    if (orr_spec_get(spec, "reads") || orr_spec_get(spec, "constants"))
        orr_reject(compiler, spec, "'reads' and 'constants' are only for a rate in C");
    if (kind_of(compiler->model, symbol) == ORR_VARIABLE_UNKNOWN)
        orr_unknown_compile_bounds(compiler, symbol);
    orr_continuous_rate(compiler, symbol);
}

void orr_continuous_compile(orr_compiler *compiler, uint32_t scope) {
    compile_solver(compiler, scope);
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        ORR_SPEC_EACH(spec, orr_scope_key(compiler->model, scope, sections[i]))
            ORR_EACH_ELEMENT(symbol, compiler, orr_find_entry(compiler, scope, orr_spec_key(spec), spec))
                compile_variable(compiler, symbol);
}

const orr_continuous_variable *orr_continuous_variables(const orr_model *model, size_t *count) {
    *count = model->continuous->variables.length;
    return model->continuous->variables.at;
}

bool orr_continuous_moves(const orr_compiler *compiler, orr_ref ref) {
    const orr_rhs_set *rhs_set = &compiler->model->continuous->rhs_set;
    g_autoptr(GArray) loads = orr_ir_find(rhs_set->ir, &ref, 1, ORR_OP_LOAD);
    for (uint32_t i = 0; i < loads->len; i++) {
        const orr_node *load = orr_ir_node(rhs_set->ir, g_array_index(loads, orr_ref, i));
        if (load->space == ORR_SPACE_CELL && (!load->index || variable_in(compiler->model, load->index)))
            return true;
    }
    return false;
}

uint32_t orr_guard_compile(orr_compiler *compiler, orr_ref condition, const orr_spec *source) {
    orr_rhs_source draft = {orr_spec_text(source), orr_spec_place(source)};
    return orr_rhs_of_test(&compiler->model->continuous->rhs_set, &draft, condition)->number;
}

uint32_t orr_work_compile(orr_compiler *compiler, const orr_work_rate *rates, size_t count, orr_ref until,
                          const orr_spec *source) {
    dynamics *self = compiler->model->continuous;
    g_autofree orr_ref *own = g_new(orr_ref, count), *outputs = g_new(orr_ref, count);
    g_autofree uint32_t *feeds = g_new(uint32_t, count);
    g_autofree const char **names = g_new(const char *, count);
    orr_work_plan plan = {0};
    orr_rhs_source draft = {.own = own, .feeds = feeds, .outputs = outputs, .names = names};
    for (int feeding = 0; feeding < 2; feeding++) {
        for (const orr_work_rate *each = rates; each < rates + count; each++) {
            const orr_node *target = orr_ir_node(self->rhs_set.ir, each->target);
            if (feeding != (target->space == ORR_SPACE_CELL))
                continue;
            outputs[draft.states + draft.feed_count] = each->rate;
            names[draft.states + draft.feed_count] = orr_spec_key(each->source);
            if (feeding) {
                const orr_symbol *fed = variable_in(compiler->model, target->index);
                if (kind_of(compiler->model, fed) == ORR_VARIABLE_UNKNOWN)
                    orr_reject(compiler, each->source, "'%s' is an unknown, which has no rate to add to",
                               fed->name);
                feeds[draft.feed_count++] = target->index;
            } else {
                own[draft.states++] = each->target;
                *orr_array_push(&plan.locals) = target->index;
            }
        }
    }
    if (count) {
        draft.name = names[0];
        draft.place = orr_spec_place(rates->source);
        plan.rates = orr_rhs_of_rates(&self->rhs_set, &draft);
    }
    draft.name = orr_spec_text(source);
    draft.place = orr_spec_place(source);
    plan.until = until == ORR_NO_REF ? NULL : orr_rhs_of_test(&self->rhs_set, &draft, until);
    *orr_array_push(&self->works) = plan;
    return self->works.length - 1;
}

/* Of long code, only the stretch that follows a right-hand side is worth fetching. */
void orr_continuous_lead_to(orr_compiler *compiler, orr_extent code) {
    enum { MOST_BYTES = 3 << 10 };
    const orr_rhs_set *rhs_set = &compiler->model->continuous->rhs_set;
    size_t size = MIN(code.size, MOST_BYTES);
    for (uint32_t i = rhs_set->rhs_list.length; i-- > 0;) {
        size_t offset = (uintptr_t)rhs_set->rhs_list.at[i] - (uintptr_t)code.start;
        if (offset >= code.size)
            return;
        rhs_set->rhs_list.at[i]->sequel =
            (orr_extent){(const char *)code.start + MIN(offset, code.size - size), size};
    }
}

/* Islands. */

typedef ORR_ARRAY(orr_dependency) dependencies;

bool orr_scopes_solve_alike(const orr_model *model, uint32_t first, uint32_t second) {
    const orr_solver_options *a = &model->continuous->solvers.at[first].options,
                             *b = &model->continuous->solvers.at[second].options;
    return a->method == b->method && a->rtol == b->rtol && a->atol == b->atol && a->step == b->step &&
           a->max_step == b->max_step;
}

static void depend(const orr_model *model, dependencies *list, uint32_t reading_cell, uint32_t cell) {
    const orr_symbol *reader = variable_in(model, reading_cell), *source = variable_in(model, cell);
    if (!source || kind_of(model, source) == ORR_VARIABLE_DELAYED)
        return;
    bool alike = orr_scopes_solve_alike(model, reader->scope, source->scope);
    bool by_gsl = orr_options_use_gsl(&model->continuous->solvers.at[reader->scope].options);
    *orr_array_push(list) = (orr_dependency){reader->index, source->index, alike, by_gsl};
    /* Unknowns jump together, so that no condition sees one before the other. */
    if (kind_of(model, reader) == ORR_VARIABLE_UNKNOWN && kind_of(model, source) == ORR_VARIABLE_UNKNOWN)
        *orr_array_push(list) = (orr_dependency){source->index, reader->index, alike, by_gsl};
}

/* For variables that are to have one right-hand side. */
static void depend_together(const orr_model *model, dependencies *list, const orr_symbol *const *members,
                            uint32_t count) {
    g_autofree orr_ref *rates = g_new(orr_ref, count);
    for (uint32_t i = 0; i < count; i++) {
        rates[i] = model->continuous->variables.at[members[i]->index].rate;
        depend(model, list, members[i]->cell, members[(i + 1) % count]->cell);
    }
    g_autoptr(GArray) loads = orr_ir_find(model->ir, rates, count, ORR_OP_LOAD);
    for (uint32_t i = 0; i < loads->len; i++)
        depend(model, list, members[0]->cell,
               orr_ir_node(model->ir, g_array_index(loads, orr_ref, i))->index);
}

static bool shares_rhs(const orr_symbol *variable) {
    return variable->family && variable->family->variables.length > 1;
}

static uint32_t *find_groups(const orr_model *model) {
    const dynamics *self = model->continuous;
    dependencies list = {0};
    ORR_EACH(variable, &self->variables) {
        const orr_family *family = variable->symbol->family;
        if (!family && variable->rate != ORR_NO_REF)
            depend_together(model, &list, &variable->symbol, 1);
        else if (family && family->variables.at[0] == variable->symbol)
            depend_together(model, &list, family->variables.at, family->variables.length);
    }
    ORR_EACH(block, &self->blocks) {
        for (uint32_t i = 0; i < block->cells.length; i++)
            depend(model, &list, block->cells.at[i], block->cells.at[(i + 1) % block->cells.length]);
        ORR_EACH(cell, &block->reads)
            depend(model, &list, block->cells.at[0], *cell);
    }
    uint32_t *groups = g_new(uint32_t, self->variables.length);
    orr_groups_find(self->variables.length, list.at, list.length, groups);
    g_free(list.at);
    return groups;
}

/* One right-hand side for many scopes works out their shared equations and switches once, and needs no
 * gathering between them. But like scopes share their code, so a larger island keeps a right-hand side for
 * each, and compiles quickly. */
static bool takes_another(const orr_rate_block *block, const orr_symbol *symbol, uint32_t island_size) {
    enum { LARGEST_JOINED_ISLAND = 1024, LONGEST_JOINT_RHS = 256 }; /* variables */
    return block->scope == symbol->scope ||
           (island_size <= LARGEST_JOINED_ISLAND && block->cells.length < LONGEST_JOINT_RHS);
}

/* A scope's variables are adjacent, so only the latest block of a group can take another. */
static void make_blocks(dynamics *self, const uint32_t *groups) {
    g_autofree uint32_t *latest = g_new0(uint32_t, self->variables.length); /* 1 + the block */
    g_autofree uint32_t *shared = g_new0(uint32_t, self->variables.length); /* by a family's first variable */
    g_autofree uint32_t *sizes = g_new0(uint32_t, self->variables.length);
    for (uint32_t i = 0; i < self->variables.length; i++)
        sizes[groups[i]]++;
    ORR_EACH(variable, &self->variables) {
        const orr_symbol *symbol = variable->symbol;
        uint32_t group = groups[symbol->index];
        uint32_t *block =
            shares_rhs(symbol) ? &shared[symbol->family->variables.at[0]->index] : &latest[group];
        if (variable->rate == ORR_NO_REF)
            continue;
        if (!*block ||
            (!shares_rhs(symbol) && !takes_another(&self->blocks.at[*block - 1], symbol, sizes[group]))) {
            *orr_array_push(&self->blocks) = (orr_rate_block){symbol->scope};
            *block = self->blocks.length;
        }
        *orr_array_push(&self->blocks.at[*block - 1].cells) = symbol->cell;
    }
}

/* `splitter` is NULL if its sums must stay whole. */
static void compile_block(const orr_model *model, orr_rate_block *block, const orr_sum_splitter *splitter) {
    uint32_t count = block->cells.length;
    g_autofree orr_ref *own = g_new(orr_ref, count), *rates = g_new(orr_ref, count);
    g_autofree const char **names = g_new(const char *, count);
    g_autofree orr_place *places = g_new(orr_place, count);
    bool is_implicit = false;
    for (uint32_t i = 0; i < count; i++) {
        const orr_symbol *symbol = variable_in(model, block->cells.at[i]);
        own[i] = orr_ir_load(model->ir, ORR_SPACE_CELL, symbol->cell);
        rates[i] = model->continuous->variables.at[symbol->index].rate;
        names[i] = symbol->name;
        places[i] = orr_spec_key_place(symbol->spec);
        is_implicit |= kind_of(model, symbol) == ORR_VARIABLE_UNKNOWN;
    }
    orr_rhs_source draft = {*names,
                            *places,
                            own,
                            count,
                            .outputs = rates,
                            .names = names,
                            .places = places,
                            .is_implicit = is_implicit};
    block->rhs = block->code ? NULL : orr_rhs_of_rates(&model->continuous->rhs_set, &draft);
    if (block->rhs && splitter && orr_sums_split(splitter, rates, count)) {
        block->whole = block->rhs;
        block->rhs = orr_rhs_of_rates(&model->continuous->rhs_set, &draft);
    }
}

/* Unknowns are solved for before any trace has stepped, and work that feeds may close a circle, which a trace
 * cannot be part of. */
static bool *find_whole_groups(const dynamics *self, const uint32_t *groups) {
    bool *is_whole = g_new0(bool, self->variables.length), feeds = false;
    ORR_EACH(work, &self->works)
        feeds |= work->rates && work->rates->feeds.length;
    for (uint32_t i = 0; i < self->variables.length; i++)
        is_whole[groups[i]] |= feeds || self->variables.at[i].kind == ORR_VARIABLE_UNKNOWN;
    return is_whole;
}

static void compile_islands(orr_compiler *compiler) {
    const orr_model *model = compiler->model;
    dynamics *self = model->continuous;
    g_autofree uint32_t *groups = find_groups(model), *first = g_new0(uint32_t, self->variables.length);
    g_autofree bool *is_whole = find_whole_groups(self, groups);
    g_autoptr(GHashTable) made = g_hash_table_new(NULL, NULL);
    orr_sum_splitter splitter = {compiler, groups, .made = made};
    orr_families_trace(&splitter);
    make_blocks(self, groups);
    for (uint32_t i = 0; i < self->blocks.length; i++) {
        orr_rate_block *block = &self->blocks.at[i];
        splitter.own = groups[variable_in(model, block->cells.at[0])->index];
        splitter.scope = block->scope;
        block->beside = first[splitter.own];
        first[splitter.own] = block->beside ?: i + 1;
        compile_block(model, block, is_whole[splitter.own] ? NULL : &splitter);
    }
}

static void compile_for_steady_start(dynamics *self) {
    g_autofree orr_ref *rates = g_new(orr_ref, self->variables.length);
    bool guessed = false;
    ORR_EACH(variable, &self->variables) {
        rates[variable->symbol->index] =
            variable->rate == ORR_NO_REF ? orr_ir_constant(self->rhs_set.ir, 0) : variable->rate;
        guessed |= variable->guessed;
    }
    self->rates = guessed ? orr_program_new(self->rhs_set.ir, rates, self->variables.length) : NULL;
}

static void find_samples(const orr_model *model) {
    dynamics *self = model->continuous;
    for (uint32_t subsystem = 1; model->plant && subsystem <= self->blocks.length; subsystem++) {
        const orr_rate_block *block = &self->blocks.at[subsystem - 1];
        for (uint32_t i = 0; i < block->cells.length; i++) {
            uint32_t input = GPOINTER_TO_UINT(
                g_hash_table_lookup(model->plant->input_of_cell, GUINT_TO_POINTER(block->cells.at[i])));
            if (input)
                *orr_array_push(&self->samples) = (orr_sampled){{subsystem, i}, input - 1};
        }
    }
}

/* Lanes have no C code, unknowns, delays or partial sums, and keep no quantiles or histograms. */
static bool suits_lanes(const orr_model *model) {
    enum { MOST_RHS_LIST = 4096, MOST_VARIABLES = 1 << 15 /* Rows of more would not stay in a cache. */ };
    const dynamics *self = model->continuous;
    uint32_t islands = self->traces;
    bool suits = self->rhs_set.rhs_list.length <= MOST_RHS_LIST && self->variables.length <= MOST_VARIABLES &&
                 !self->delays.length && !self->sums.length && (self->blocks.length || self->works.length);
    ORR_EACH(block, &self->blocks) {
        suits &= block->rhs && !block->rhs->is_implicit;
        islands += !block->beside;
    }
    ORR_EACH(symbol, &model->symbols)
        suits &= !(*symbol)->weighed;
    return suits && islands <= ORR_MOST_LANE_ISLANDS;
}

void orr_continuous_finish(orr_compiler *compiler) {
    const orr_model *model = compiler->model;
    dynamics *self = model->continuous;
    orr_calls_finish(compiler);
    orr_families_compile(compiler);
    if (*compiler->error)
        return;
    compile_islands(compiler);
    bool tests_blends = orr_blends_finish(compiler);
    compile_for_steady_start(self);
    orr_stepwise_compile(compiler);
    find_samples(model);
    uint32_t lasting_traces = self->traces - (model->stepwise ? model->stepwise->families : 0);
    if (self->blocks.length || self->works.length || self->traces || self->delays.length)
        self->code =
            orr_rhs_code_new(&self->rhs_set, self->blocks.length + lasting_traces + self->sums.length,
                             !tests_blends && suits_lanes(model));
}

/* Joins a run's network of continuous variables to its timeline. */
#include "environments/runtime/continuous/flow.h"

#include "environments/model/plant_part.h"
#include "environments/runtime/continuous/lanes.h"
#include "environments/runtime/coupling.h"
#include "environments/runtime/values.h"

#include <string.h>

static void watch(orr_network *network, orr_cell_link *cell_link, uint32_t id) {
    cell_link->watch = orr_run_watch(network->host, cell_link->cell, (orr_tag){ORR_WATCHER_CONTINUOUS, id});
    cell_link->period = orr_signal_period(((const orr_run *)network->host)->model, cell_link->cell);
}

static void unwatch(orr_network *network, uint32_t cell, uint32_t token) {
    orr_run_unwatch(network->host, cell, token);
}

static void flip(orr_network *network, orr_guard_role role, uint32_t owner, bool holds) {
    if (role == ORR_GUARD_CONDITION)
        orr_condition_flip(network->host, owner, holds);
    else if (holds)
        orr_work_finish(network->host, owner);
}

static const orr_solver_options *options_of(orr_network *network, uint32_t env) {
    return orr_flow_options(network->host, env);
}

static const char *cell_name(orr_network *network, uint32_t cell) {
    return orr_name_of(network->host, ORR_NAME_CELL, cell);
}

/* A step enters quantiles and histograms as the middles of this many pieces. */
static int pieces_of(const orr_network *network, double duration) {
    return 16 + (int)(2048 * duration / (orr_network_now(network) - network->since));
}

static void weigh(orr_network *network, uint32_t cell, const orr_curve *curve, double duration) {
    for (int i = 0, pieces = pieces_of(network, duration); i < pieces; i++)
        orr_cell_weigh(network->host, cell, orr_curve_at(curve, (i + 0.5) / pieces), duration / pieces);
}

/* In the name of the process whose work the subsystem is, if any. */
static void fail(orr_network *network, uint32_t subsystem, orr_place place, const char *message) {
    orr_run *run = network->host;
    uint32_t task = orr_timeline_current(&run->timeline);
    ORR_EACH(job, &run->continuous.flow.at->jobs)
        if (subsystem && job->subsystem == subsystem)
            task = job->task;
    orr_task_fail(&run->timeline, task, ORR_ERROR_SOLVER, place, message);
}

static void expect(const orr_network *network, const orr_guard *guard, int depth) {
    const orr_rhs *rhs = guard->binding.code.rhs;
    if (depth == 3 && rhs && rhs->sequel.size) {
        orr_prefetch(rhs->sequel.start, rhs->sequel.size);
        __builtin_prefetch(
            &((const orr_run *)network->host)->model->continuous->rhs_set.rhs_list.at[rhs->number]);
    }
    const orr_timeline *timeline = network->host;
    if (depth == 4 && guard->binding.cell_links.length)
        orr_cell_prefetch_watchers(timeline, guard->binding.cell_links.at->cell);
    if (guard->role == ORR_GUARD_CONDITION)
        orr_condition_expect(network->host, guard->owner, depth);
    else if (guard->role == ORR_GUARD_WORK)
        orr_work_expect(network->host, guard->owner, depth);
}

static void expect_cell(const orr_network *network, const orr_cell_link *cell_link) {
    const orr_model *model = ((const orr_run *)network->host)->model;
    orr_cell_expect(network->host, cell_link->cell, cell_link->watch);
    if (cell_link->cell < model->by_cell.length && model->by_cell.at[cell_link->cell])
        __builtin_prefetch(&model->by_cell.at[cell_link->cell]->setting);
}

orr_row orr_continuous_row(orr_run *run, uint32_t cell) {
    const orr_model *model = run->model;
    const orr_symbol *symbol = cell < model->by_cell.length ? model->by_cell.at[cell] : NULL;
    const orr_continuous_variable *variable = symbol && symbol->kind == ORR_SYMBOL_CONTINUOUS
                                                  ? &model->continuous->variables.at[symbol->index]
                                                  : NULL;
    if (!variable || variable->kind != ORR_VARIABLE_UNKNOWN)
        return (orr_row){ORR_ROW_RATE};
    return (orr_row){ORR_ROW_UNKNOWN, variable->lo ? orr_formula_value(run, variable->lo, NULL) : -INFINITY,
                     variable->hi ? orr_formula_value(run, variable->hi, NULL) : INFINITY};
}

static orr_row row_of(orr_network *network, uint32_t cell) {
    return orr_continuous_row(network->host, cell);
}

/* A cell has what was last read from it, which must not decide whether its watchers hear. */
static void announce(orr_network *network) {
    orr_run *run = network->host;
    orr_timeline_hold(&run->timeline);
    ORR_EACH(cell, &network->jumps) {
        double value = orr_continuous_pull(run, *cell);
        run->timeline.cells.at[*cell] = NAN;
        orr_cell_set(&run->timeline, *cell, value);
    }
    network->jumps.length = 0;
    orr_timeline_flush(&run->timeline);
}

static double snap(orr_network *network, double time) {
    return orr_timeline_snap(network->host, time);
}

const orr_network_hooks orr_flow_hooks = {watch,    unwatch, flip,           options_of,         cell_name,
                                          weigh,    fail,    expect,         expect_cell,        row_of,
                                          announce, snap,    orr_flow_blend, orr_flow_note_slide};

orr_flow *orr_flow_new(orr_run *run) {
    orr_array_resize(&run->continuous.flow, 1);
    run->continuous.flow.at->network.since = orr_run_time(run);
    return run->continuous.flow.at;
}

static bool has_flow(const orr_run *run) {
    return run->continuous.flow.length;
}

const orr_solver_options *orr_flow_options(const orr_run *run, uint32_t env) {
    const struct orr_continuous_model *model = run->model->continuous;
    const orr_flow *flow = has_flow(run) ? run->continuous.flow.at : NULL;
    for (;; env = orr_tree_parent(&run->timeline, env)) {
        if (flow && env < flow->envs.length && flow->envs.at[env].solver.own)
            return &flow->envs.at[env].solver.options;
        if (env < model->solvers.length && model->solvers.at[env].own)
            return &model->solvers.at[env].options;
    }
}

orr_flow_env *orr_flow_env_of(orr_flow *flow, uint32_t env) {
    if (env >= flow->envs.length)
        orr_array_resize(&flow->envs, env + 1);
    return &flow->envs.at[env];
}

/* `subsystem` is one that ends with the environment, or 0. */
static void use_env(orr_run *run, uint32_t env, uint32_t subsystem) {
    orr_flow *flow = run->continuous.flow.at;
    for (uint32_t above = env; !orr_flow_env_of(flow, above)->used;
         above = above ? orr_tree_parent(&run->timeline, above) : 0)
        flow->envs.at[above].used = true;
    if (subsystem)
        *orr_array_push(&flow->envs.at[env].subsystems) = subsystem;
}

uint32_t orr_flow_add_subsystem(orr_run *run, uint32_t env, uint32_t count, const double *values,
                                const uint32_t *cells, uint32_t beside) {
    uint32_t subsystem =
        orr_subsystem_add(&orr_flow_to_change(run)->network, count, values, cells, env, beside);
    use_env(run, env, cells ? subsystem : 0);
    return subsystem;
}

uint32_t orr_flow_code_of(orr_flow *flow, const orr_rates_type *type) {
    uint32_t index = 0;
    while (index < flow->codes.length && flow->codes.at[index].type != type)
        index++;
    if (index == flow->codes.length) {
        uint32_t length = (uint32_t)strlen(type->name);
        *orr_array_push(&flow->codes) = (orr_flow_code){type, {g_strdup(type->name), length, length}};
    }
    return index + 1;
}

/* Starting. */

void orr_continuous_prepare(orr_run *run) {
    const struct orr_continuous_model *model = run->model->continuous;
    ORR_EACH(variable, &model->variables) {
        const orr_formula *initial = model->initials.at[variable->symbol->index];
        run->timeline.cells.at[variable->symbol->cell] = initial ? orr_formula_value(run, initial, NULL) : 0;
    }
    ORR_EACH(block, &model->blocks)
        ORR_EACH(constant, &block->constants)
            *orr_array_push(&run->continuous.constants) = orr_formula_value(run, *constant, NULL);
}

static double *values_of(const orr_run *run, const uint32_t *cells, uint32_t count) {
    double *values = g_new(double, count);
    for (uint32_t i = 0; i < count; i++)
        values[i] = run->timeline.cells.at[cells[i]];
    return values;
}

void orr_continuous_rates(orr_run *run, double *rates) {
    const struct orr_continuous_model *model = run->model->continuous;
    const double *constants = run->continuous.constants.at;
    orr_program_run(model->rates, &(orr_inputs){{run->timeline.cells.at}}, rates);
    for (const orr_rate_block *block = model->blocks.at;
         block < model->blocks.at + model->blocks.length && block->code; block++) {
        g_autofree double *y = values_of(run, block->cells.at, block->cells.length);
        g_autofree double *reads = values_of(run, block->reads.at, block->reads.length);
        block->code->rates(&(orr_point){orr_run_time(run), y, reads, constants, block->code->data},
                           rates + run->model->by_cell.at[block->cells.at[0]]->index);
        constants = block->constants.length ? constants + block->constants.length : constants;
    }
}

void orr_flow_add(orr_run *run, const orr_addition *addition) {
    orr_flow *flow = orr_flow_of(run);
    const orr_rates_type *type = flow->codes.at[addition->code - 1].type;
    const uint32_t *cells = addition->cells.at, *reads = cells + type->states;
    g_autofree double *values = values_of(run, cells, type->states);
    if (type->feeds)
        orr_flow_make_sums_whole(run);
    uint32_t subsystem = orr_flow_add_subsystem(run, addition->env, type->states, values, cells, 0);
    for (uint32_t i = 0; i < type->states; i++)
        orr_subsystem_keep_path(&flow->network, subsystem, i);
    orr_subsystem_bind(&flow->network, subsystem,
                       &(orr_use){{type}, reads, reads + type->reads, addition->constants.at});
}

static void trace_family(orr_run *run, const orr_family *family) {
    orr_network *network = &orr_flow_of(run)->network;
    g_autofree double *zeroes = g_new0(double, family->traced);
    uint32_t id =
        orr_flow_add_subsystem(run, family->equations.at[0]->scope, family->traced, zeroes, NULL, 0);
    orr_subsystem *subsystem = &network->subsystems.at[id];
    subsystem->algebraic = true;
    orr_array_resize(&run->continuous.flow.at->traces, run->model->continuous->traces);
    run->continuous.flow.at->traces.at[family->number] = id;
    for (uint32_t i = 0; i < family->traced; i++) {
        subsystem->variables.at[i].weighed = family->equations.at[i]->weighed;
        subsystem->variables.at[i].label = (uint32_t)orr_random_hash(family->equations.at[i]->name) | 1;
        orr_subsystem_keep_path(network, id, i);
    }
    orr_use use = orr_use_of_rhs(family->rhs, NULL);
    orr_subsystem_bind(network, id, &use);
}

/* The subsystem that traces a family, or 0. */
static uint32_t trace_of(const orr_run *run, const orr_family *family) {
    const orr_flow *flow = has_flow(run) ? run->continuous.flow.at : NULL;
    return family->rhs && flow && flow->traces.length ? flow->traces.at[family->number] : 0;
}

void orr_flow_add_traces(orr_run *run, bool stepwise) {
    const orr_stepwise_plan *plan = run->model->stepwise;
    ORR_EACH(family, &run->model->continuous->families)
        if ((*family)->rhs && (plan && plan->places[(*family)->number]) == stepwise)
            trace_family(run, *family);
}

static uint32_t add_trace(orr_run *run, uint32_t scope, const uint32_t *cell) {
    double value = cell ? run->timeline.cells.at[*cell] : 0;
    uint32_t id = orr_subsystem_add(&orr_flow_to_change(run)->network, 1, &value, cell, scope, 0);
    use_env(run, scope, 0);
    orr_flow_of(run)->network.subsystems.at[id].algebraic = true;
    return id;
}

/* Whatever reads a delay is bound after this. */
static void add_delays(orr_run *run) {
    const struct orr_continuous_model *model = run->model->continuous;
    ORR_EACH(plan, &model->delays) {
        const orr_continuous_variable *variable = &model->variables.at[plan->variable];
        uint32_t recorder = add_trace(run, variable->symbol->scope, NULL);
        uint32_t player = add_trace(run, variable->symbol->scope, &variable->symbol->cell);
        orr_network_add_delay(&orr_flow_of(run)->network, recorder, player,
                              orr_formula_value(run, variable->dead_time, NULL));
    }
}

static void bind_delays(orr_run *run) {
    const struct orr_continuous_model *model = run->model->continuous;
    for (uint32_t i = 0; i < model->delays.length; i++) {
        orr_network *network = &orr_flow_of(run)->network;
        orr_use recorder = orr_use_of_rhs(model->delays.at[i].recorder, NULL),
                player = orr_use_of_rhs(model->delays.at[i].player, NULL);
        orr_subsystem_bind(network, network->delays.at[i].recorder, &recorder);
        orr_subsystem_bind(network, network->delays.at[i].player, &player);
    }
}

/* Each comes after those that it reads. */
static void add_sums(orr_run *run) {
    ORR_EACH(sum, &run->model->continuous->sums) {
        uint32_t id = add_trace(run, sum->scope, &sum->cell);
        orr_network *network = &orr_flow_of(run)->network;
        network->subsystems.at[id].variables.at->label = 1; /* A snapshot need not have it. */
        orr_use use = orr_use_of_rhs(sum->rhs, NULL);
        orr_subsystem_bind(network, id, &use);
    }
}

void orr_flow_make_sums_whole(orr_run *run) {
    const struct orr_continuous_model *model = run->model->continuous;
    orr_network *network = &orr_flow_to_change(run)->network;
    for (uint32_t i = 0; model->sums.length && i < model->blocks.length; i++) {
        const orr_rate_block *block = &model->blocks.at[i];
        const orr_binding *binding = &network->subsystems.at[i + 1].binding;
        if (!block->whole || binding->code.rhs != block->rhs || !binding->links.length)
            continue;
        orr_use use = orr_use_of_rhs(block->whole, NULL);
        orr_subsystem_rebind(network, i + 1, &use);
    }
}

void orr_flow_build(orr_run *run) {
    const struct orr_continuous_model *model = run->model->continuous;
    const double *constants = run->continuous.constants.at;
    ORR_EACH(block, &model->blocks) {
        g_autofree double *values = values_of(run, block->cells.at, block->cells.length);
        uint32_t subsystem = orr_flow_add_subsystem(run, block->scope, block->cells.length, values,
                                                    block->cells.at, block->beside);
        orr_subsystem *added = &orr_flow_of(run)->network.subsystems.at[subsystem];
        uint32_t scope = block->scope;
        ORR_EACH(variable, &added->variables) {
            const orr_symbol *symbol = run->model->by_cell.at[variable->cell];
            variable->weighed = symbol->weighed;
            variable->group = symbol->scope;
            if (symbol->recorded)
                orr_subsystem_keep_path(&orr_flow_of(run)->network, subsystem,
                                        variable - added->variables.at);
            if (symbol->scope != scope)
                use_env(run, scope = symbol->scope, subsystem);
        }
    }
    add_delays(run);
    add_sums(run);
    for (uint32_t i = 0; i < model->blocks.length; i++) {
        const orr_rate_block *block = &model->blocks.at[i];
        orr_flow *flow = orr_flow_of(run);
        orr_use use = block->rhs ? orr_use_of_rhs(block->rhs, NULL)
                                 : (orr_use){{block->code}, block->reads.at, NULL, constants};
        orr_subsystem_bind(&flow->network, i + 1, &use);
        constants = block->constants.length ? constants + block->constants.length : constants;
    }
    bind_delays(run);
    orr_flow_add_traces(run, false);
    if (!run->stepwise.untraced)
        orr_flow_add_traces(run, true);
}

void orr_continuous_start(orr_run *run) {
    orr_stepwise_start(run);
    orr_flow_build(run);
    if (!has_flow(run))
        return;
    orr_network_solve(&orr_flow_of(run)->network);
    orr_network_begin_slides(&orr_flow_of(run)->network);
    orr_network_fill_delays(&orr_flow_of(run)->network);
}

void orr_continuous_guess_delays(orr_run *run) {
    ORR_EACH(plan, &run->model->continuous->delays) {
        const orr_continuous_variable *variable = &run->model->continuous->variables.at[plan->variable];
        double value = orr_formula_value(run, variable->source, NULL);
        run->timeline.cells.at[variable->symbol->cell] = isfinite(value) ? value : 0;
    }
}

void orr_continuous_hold(orr_run *run, bool held) {
    if (!has_flow(run))
        return;
    orr_network *network = &orr_flow_to_change(run)->network;
    ORR_EACH(variable, &run->model->continuous->variables) {
        const orr_link *link = orr_network_variable(network, variable->symbol->cell);
        if (link && !variable->guessed && variable->kind == ORR_VARIABLE_INTEGRATED) {
            orr_subsystem_reshape(network, link->subsystem);
            network->subsystems.at[link->subsystem].variables.at[link->index].held = held;
        }
    }
}

void orr_continuous_forget(orr_run *run, uint32_t env) {
    if (!has_flow(run))
        return;
    orr_flow *flow = orr_flow_to_change(run);
    ORR_EACH(subsystem, &orr_flow_env_of(flow, env)->subsystems)
        orr_subsystem_retire(&flow->network, *subsystem, env);
}

/* Running. */

double orr_continuous_commit(orr_run *run) {
    orr_work_tidy(run);
    if (!has_flow(run))
        return INFINITY;
    orr_network *network = &orr_flow_of(run)->network;
    if (network->queue.length) {
        run->lane_use.commits_to_go -= run->lane_use.commits_to_go > 0;
        orr_team_review_rates(run->team);
        run->work.compiled |= run->team->kernels[ORR_ENTRY_RATES].compiled != NULL;
    }
    return orr_network_commit(network);
}

void orr_continuous_arrive(orr_run *run) {
    orr_network_arrive(&orr_flow_to_change(run)->network);
}

bool orr_continuous_is_awaited(const orr_run *run) {
    return has_flow(run) && run->continuous.flow.at->network.awaited;
}

static const orr_link *variable_at(const orr_run *run, uint32_t cell) {
    return has_flow(run) ? orr_network_variable(&run->continuous.flow.at->network, cell) : NULL;
}

static void pull_blend(orr_run *run, uint32_t cell) {
    const orr_model *model = run->model;
    const orr_symbol *symbol = cell < model->by_cell.length ? model->by_cell.at[cell] : NULL;
    if (symbol && symbol->kind == ORR_SYMBOL_EQUATION)
        run->timeline.cells.at[cell] = orr_blend_value(run, &model->continuous->blends.at[symbol->index]);
}

double orr_continuous_pull(orr_run *run, uint32_t cell) {
    const orr_link *link = variable_at(run, cell);
    if (link && run->lane_use.loaded)
        run->timeline.cells.at[cell] =
            orr_lanes_value(run->team->solver_lanes, run->lane, link, orr_run_time(run));
    else if (link)
        run->timeline.cells.at[cell] = orr_subsystem_reading(&orr_flow_of(run)->network, link->subsystem,
                                                             link->index, orr_timeline_now(&run->timeline));
    else if (ORR_UNLIKELY(run->model->continuous->blends.length))
        pull_blend(run, cell);
    return run->timeline.cells.at[cell] = orr_cell_value(&run->timeline, cell);
}

bool orr_continuous_assign(orr_run *run, uint32_t cell, double value) {
    const orr_link *link = variable_at(run, cell);
    const orr_symbol *symbol =
        link || cell >= run->model->by_cell.length ? NULL : run->model->by_cell.at[cell];
    if (!link && !(symbol && symbol->kind == ORR_SYMBOL_CONTINUOUS)) /* which has no link before the start */
        return false;
    if (link && run->continuous.flow.at->network.subsystems.at[link->subsystem].delay)
        return true;
    orr_timeline_hold(&run->timeline);
    bool moves = link && orr_continuous_pull(run, cell) != value;
    orr_cell_set(&run->timeline, cell, value);
    if (moves) {
        orr_subsystem_assign(&orr_flow_to_change(run)->network, link->subsystem, link->index, value);
        orr_subsystem_follow_assignment(&orr_flow_of(run)->network, link->subsystem);
    }
    orr_timeline_flush(&run->timeline);
    return true;
}

void orr_continuous_notice(orr_run *run, uint32_t id) {
    orr_network_notice(&orr_flow_to_change(run)->network, id);
}

uint32_t orr_guard_add(orr_run *run, uint32_t compiled, const double *locals, uint32_t owner) {
    orr_use use = orr_use_of_rhs(run->model->continuous->rhs_set.rhs_list.at[compiled], locals);
    return orr_network_add_guard(&orr_flow_to_change(run)->network, &use, 0, ORR_GUARD_CONDITION, owner);
}

bool orr_guard_holds(const orr_run *run, uint32_t guard) {
    return run->continuous.flow.at->network.guards.at[guard].value != 0;
}

void orr_guard_remove(orr_run *run, uint32_t guard) {
    orr_network_remove_guard(&orr_flow_to_change(run)->network, guard);
}

/* Statistics. */

/* Where the path of a continuous variable or an equation is kept; with subsystem 0 if it is not. */
static orr_link path_of(const orr_run *run, const orr_symbol *symbol) {
    const orr_link *link = variable_at(run, symbol->cell);
    if (link &&
        run->continuous.flow.at->network.subsystems.at[link->subsystem].variables.at[link->index].recorded)
        return *link;
    return (orr_link){symbol->kind == ORR_SYMBOL_EQUATION && symbol->recorded ? trace_of(run, symbol->family)
                                                                              : 0,
                      symbol->index};
}

bool orr_continuous_figures(orr_run *run, const orr_symbol *symbol, orr_memo **memo, orr_figures *figures) {
    orr_link link = path_of(run, symbol);
    if (!link.subsystem)
        return false;
    orr_path path = orr_subsystem_path(&orr_flow_of(run)->network, link.subsystem, link.index);
    /* Where an equation touches 0, its curves may pass that by their tolerance. */
    if (path.figure[ORR_PATH_MIN] < 0 && symbol->kind == ORR_SYMBOL_EQUATION && symbol->recorded &&
        symbol->family->never_negative.at[symbol->index])
        path.figure[ORR_PATH_MIN] = 0;
    *figures =
        orr_path_figures(&path, symbol->kind == ORR_SYMBOL_EQUATION ? orr_equation_value(run, symbol, memo)
                                                                    : orr_continuous_pull(run, symbol->cell));
    return true;
}

double orr_continuous_weight(orr_run *run, const orr_symbol *symbol) {
    orr_link link = path_of(run, symbol);
    return link.subsystem ? orr_subsystem_path(&orr_flow_of(run)->network, link.subsystem, link.index)
                                .figure[ORR_PATH_TIME]
                          : 0;
}

void orr_continuous_weigh_open_step(orr_run *run, const orr_symbol *symbol, orr_sketch *sketch,
                                    orr_histogram *histogram) {
    orr_link link = path_of(run, symbol);
    const orr_network *network = link.subsystem ? &orr_flow_of(run)->network : NULL;
    orr_curve curve;
    double duration = network ? orr_subsystem_open_step(network, link.subsystem, link.index, &curve) : 0;
    for (int i = 0, pieces = duration ? pieces_of(network, duration) : 0; i < pieces; i++) {
        double value = orr_curve_at(&curve, (i + 0.5) / pieces);
        if (sketch)
            orr_sketch_add(sketch, value, duration / pieces);
        orr_histogram_add(histogram, value, duration / pieces);
    }
}

void orr_continuous_reset_statistics(orr_run *run) {
    if (has_flow(run))
        orr_network_reset_statistics(&orr_flow_of(run)->network);
}

uint64_t orr_continuous_steps(const orr_run *run) {
    return has_flow(run) ? run->continuous.flow.at->network.steps : 0;
}

#include "environments/linear/evaluator.h"

#include "environments/runtime/run.h"
#include "environments/runtime/team.h"

/* Of a central difference, relative: the cube root of the rounding. */
static const double DIFFERENCE = 0x1p-17;
static const double SMALLEST_SCALE = 0x1p-20; /* for a difference at 0, before anything has moved */
/* A difference this near to 1 is 1, so that an integrator in C neither grows nor leaks. */
static const double UNIT_SLOPE = 1e-10;
static const double IMPLICIT_TOLERANCE = 1e-10;
static const double SECONDS_PER_OPERATION = 1e-9; /* in the interpreter */

enum { CALLS_PER_REVIEW = 512 };

/* Most starts are over before a compiler would be, so only a long one may wait for it. */
static void review_kernels(orr_evaluator *s, bool is_long) {
    orr_engine_options options = orr_team_engine_options(&s->run->team->options);
    options.backend =
        options.backend == ORR_BACKEND_COMPILED && !is_long ? ORR_BACKEND_AUTO : options.backend;
    for (int entry = 0; entry < ORR_EQUATIONS_ENTRIES; entry++) {
        s->compiled[entry] = orr_program_set_review(
            s->eq->kernels[entry], s->operations[entry] * SECONDS_PER_OPERATION, &options, &(bool){false});
        s->operations[entry] = 0;
    }
}

void orr_evaluator_init(orr_evaluator *s, const orr_equations *eq, orr_run *run) {
    size_t variables = 0;
    if (eq->has_c_rates)
        orr_continuous_variables(run->model, &variables);
    *s = (orr_evaluator){eq, run, g_new0(double, eq->count), g_new(double, eq->widest + 2 * variables)};
    review_kernels(s, false);
    if (!eq->has_implicit)
        return;
    s->rows = g_new0(orr_row, eq->count);
    s->tolerances.options.rtol = IMPLICIT_TOLERANCE;
    for (uint32_t i = 0; i < eq->count; i++) {
        s->rows[i] = eq->unknowns.at[i].is_implicit ? orr_continuous_row(run, eq->unknowns.at[i].cell)
                                                    : (orr_row){i < eq->stages ? ORR_ROW_LINK : ORR_ROW_RATE};
        if (eq->unknowns.at[i].is_implicit && s->rows[i].kind == ORR_ROW_RATE) /* A slide has made it so. */
            s->rows[i] = (orr_row){ORR_ROW_UNKNOWN, -INFINITY, INFINITY};
        orr_stepper_add(&s->tolerances, &(orr_curve){{0}}, 0);
    }
}

void orr_evaluator_clear(orr_evaluator *s) {
    review_kernels(s, false);
    g_free(s->scale);
    g_free(s->scratch);
    g_free(s->rows);
    g_free(s->matrix.at);
    orr_lu_free(s->lu);
    orr_state_clear(&orr_stepper_layout, &s->tolerances);
    orr_workspace_clear(&s->workspace);
}

bool orr_evaluator_is_halted(const orr_evaluator *s) {
    return orr_run_is_halted(s->run, NULL);
}

double *orr_equations_read(const orr_equations *eq, const orr_run *run) {
    double *slots = g_new0(double, eq->slot_count);
    ORR_EACH(given, &eq->parameters)
        slots[given->slot] = orr_engine_parameter(run->engine, run->lane, given->source);
    ORR_EACH(given, &eq->cells)
        slots[given->slot] = run->timeline.cells.at[given->source];
    for (uint32_t i = eq->states; i < eq->count; i++) {
        const orr_unknown *unknown = &eq->unknowns.at[i];
        if (unknown->cell != ORR_NO_INDEX)
            slots[i] = run->timeline.cells.at[unknown->cell];
        else if (unknown->target != ORR_NO_INDEX)
            slots[i] = orr_engine_state(run->engine, run->lane, unknown->target);
    }
    if (eq->coefficients)
        orr_program_run(eq->coefficients, &(orr_inputs){{slots}}, slots + eq->first_coefficient);
    return slots;
}

orr_operating_point orr_operating_point_new(const orr_equations *eq, const double *slots) {
    double *block = g_new0(double, orr_operating_point_length(eq));
    if (slots)
        memcpy(block, slots, eq->slot_count * sizeof *slots);
    return (orr_operating_point){block, block + eq->slot_count, block + eq->slot_count + eq->count};
}

static void run_program(const orr_program *program, const double *slots, double *outputs) {
    orr_inputs inputs;
    inputs.space[0] = slots;
    inputs.streams = NULL;
    if (program)
        orr_program_run(program, &inputs, outputs);
}

static void run_entry(orr_evaluator *s, orr_equations_entry entry, const double *slots, double *outputs) {
    const orr_compiled *compiled = s->compiled[entry];
    if (compiled && compiled->scalar)
        return compiled->scalar(&compiled->callee, (const double *[ORR_SPACES]){slots}, outputs);
    run_program(s->eq->entries[entry], slots, outputs);
    s->operations[entry] += s->eq->entries[entry] ? s->eq->entries[entry]->length : 0;
    if (++s->calls % CALLS_PER_REVIEW == 0)
        review_kernels(s, true);
}

static double difference_step(const orr_evaluator *s, const double *slots, uint32_t i) {
    return DIFFERENCE * fmax(fabs(slots[i]), fmax(s->scale[i], SMALLEST_SCALE));
}

static double call_value(orr_evaluator *s, const orr_unknown *unknown, const double *slots) {
    double *results = s->scratch + unknown->call->argument_count;
    run_program(unknown->program, slots, s->scratch);
    unknown->call->function(unknown->call, s->scratch, results, NULL);
    return results[unknown->result];
}

static double evaluate_call(orr_evaluator *s, const orr_unknown *unknown, orr_operating_point *at) {
    at->slopes[unknown->row.first] = 0;
    for (uint32_t k = unknown->row.first + 1; k < unknown->row.first + unknown->row.count; k++) {
        uint32_t column = s->eq->jacobian.at[k].column;
        double x = at->slots[column], step = difference_step(s, at->slots, column);
        at->slots[column] = x + step;
        double above = call_value(s, unknown, at->slots);
        at->slots[column] = x - step;
        double slope = (above - call_value(s, unknown, at->slots)) / (2 * step);
        at->slots[column] = x;
        at->slopes[k] = !isfinite(slope) ? 0 : fabs(slope - 1) < UNIT_SLOPE ? 1 : slope;
    }
    return call_value(s, unknown, at->slots);
}

static double evaluate_operator(orr_evaluator *s, const orr_unknown *unknown, orr_operating_point *at) {
    if (unknown->call)
        return evaluate_call(s, unknown, at);
    run_program(unknown->program, at->slots, s->scratch);
    for (uint32_t k = 0; k < unknown->row.count; k++)
        at->slopes[unknown->row.first + k] =
            isfinite(s->scratch[0] + s->scratch[k + 1]) ? s->scratch[k + 1] : 0;
    return s->scratch[0];
}

/* A missing reading has no lag: it comes out of a dead time as it goes in. */
static bool pass_missing_readings(const orr_equations *eq, orr_operating_point *at) {
    bool changed = false;
    for (uint32_t i = eq->stages; i < eq->states; i++) {
        double feed = at->slots[eq->unknowns.at[i].index];
        changed |= isfinite(feed) != isfinite(at->slots[i]);
        if (!isfinite(feed - at->slots[i]))
            at->slots[i] = feed;
    }
    return changed;
}

void orr_evaluate_operators(orr_evaluator *s, orr_operating_point *at) {
    const orr_equations *eq = s->eq;
    uint32_t taps = (eq->states - eq->stages) / ORR_DELAY_STAGES;
    do {
        for (uint32_t i = 0; i < eq->stages; i++)
            at->slots[i] = evaluate_operator(s, &eq->unknowns.at[i], at);
    } while (pass_missing_readings(eq, at) && taps--);
    for (uint32_t i = eq->stages; i < eq->continuous; i++) {
        double rate = evaluate_operator(s, &eq->unknowns.at[i], at);
        at->rates[i] = i < eq->states && !isfinite(rate) ? 0 : rate;
    }
}

/* Of every declared variable, per second. */
static void rates_in_c(orr_evaluator *s, const double *slots, double *rates) {
    for (uint32_t i = 0; i < s->eq->count; i++)
        if (s->eq->unknowns.at[i].cell != ORR_NO_INDEX)
            s->run->timeline.cells.at[s->eq->unknowns.at[i].cell] = slots[i];
    orr_continuous_rates(s->run, rates);
}

void orr_evaluate_rates(orr_evaluator *s, orr_operating_point *at) {
    const orr_equations *eq = s->eq;
    run_entry(s, ORR_EQUATIONS_RATES, at->slots, at->rates + eq->continuous);
    if (!eq->has_c_rates)
        return;
    rates_in_c(s, at->slots, s->scratch);
    for (uint32_t i = eq->continuous; i < eq->count; i++)
        if (eq->unknowns.at[i].rate_in_c)
            at->rates[i] = s->scratch[eq->unknowns.at[i].index] * eq->dt;
}

/* The row of a rate in C has the diagonal, and then every other unknown that has a cell. */
static void difference_rates(orr_evaluator *s, orr_operating_point *at) {
    const orr_equations *eq = s->eq;
    size_t variables = 0;
    orr_continuous_variables(s->run->model, &variables);
    double *above = s->scratch, *below = above + variables;
    for (uint32_t j = 0, place = 0; j < eq->count && !orr_evaluator_is_halted(s); j++) {
        if (eq->unknowns.at[j].cell == ORR_NO_INDEX)
            continue;
        double x = at->slots[j], step = difference_step(s, at->slots, j);
        at->slots[j] = x + step;
        rates_in_c(s, at->slots, above);
        at->slots[j] = x - step;
        rates_in_c(s, at->slots, below);
        at->slots[j] = x;
        for (uint32_t i = eq->continuous; i < eq->count; i++) {
            const orr_unknown *unknown = &eq->unknowns.at[i];
            if (unknown->rate_in_c)
                at->slopes[unknown->row.first + (i == j ? 0 : place + (j < i))] =
                    (above[unknown->index] - below[unknown->index]) * eq->dt / (2 * step);
        }
        place++;
    }
}

void orr_evaluate_slopes(orr_evaluator *s, orr_operating_point *at) {
    const orr_equations *eq = s->eq;
    if (eq->count == eq->continuous)
        return;
    uint32_t first = eq->unknowns.at[eq->continuous].row.first;
    run_entry(s, ORR_EQUATIONS_SLOPES, at->slots, at->slopes + first);
    if (eq->has_c_rates)
        difference_rates(s, at);
    for (uint32_t k = first; k < eq->jacobian.length; k++)
        at->slopes[k] = isfinite(at->slopes[k]) ? at->slopes[k] : 0;
}

static void give_residuals(void *data, G_GNUC_UNUSED double time, const double *y, double *rates) {
    orr_evaluator *s = data;
    uint32_t first = s->eq->continuous;
    memcpy(s->at->slots + first, y + first, (s->eq->count - first) * sizeof *y);
    orr_evaluate_operators(s, s->at);
    orr_evaluate_rates(s, s->at);
    memcpy(rates, s->at->rates, s->eq->count * sizeof *rates);
}

static void give_slopes(void *data, double time, const double *y, orr_partials *entries) {
    orr_evaluator *s = data;
    g_autofree double *rates = g_new(double, s->eq->count);
    give_residuals(s, time, y, rates);
    orr_evaluate_slopes(s, s->at);
    for (uint32_t i = 0; i < s->eq->count; i++) {
        const orr_unknown *unknown = &s->eq->unknowns.at[i];
        ORR_EACH_SLOPE(k, unknown) {
            if (s->rows[i].kind != ORR_ROW_RATE)
                *orr_array_push(entries) =
                    (orr_partial){i, s->eq->jacobian.at[k].column,
                                  s->at->slopes[k] - (i < s->eq->stages && k == unknown->row.first)};
        }
    }
}

/* A signal may read an unknown whose equation reads it, so the search sees through the signals. */
static bool solve_implicit(orr_evaluator *s, orr_operating_point *at) {
    uint32_t first = s->eq->continuous;
    g_autofree double *y = g_memdup2(at->slots, s->eq->count * sizeof *y);
    s->at = at;
    orr_fault fault =
        orr_unknowns_solve(&s->tolerances, &(orr_system){give_residuals, give_slopes, s, .rows = s->rows},
                           &s->workspace, 0, y, true);
    memcpy(at->slots + first, y + first, (s->eq->count - first) * sizeof *y);
    return !fault;
}

bool orr_evaluate(orr_evaluator *s, orr_operating_point *at, bool with_slopes) {
    bool is_solved = !s->rows || solve_implicit(s, at);
    s->evaluations++;
    orr_evaluate_operators(s, at);
    orr_evaluate_rates(s, at);
    if (with_slopes)
        orr_evaluate_slopes(s, at);
    for (uint32_t i = s->eq->continuous; s->rows && i < s->eq->count; i++)
        if (s->eq->unknowns.at[i].is_implicit)
            at->rates[i] = is_solved ? 0 : NAN;
    for (uint32_t i = s->eq->states; i < s->eq->count; i++)
        if (!isfinite(at->rates[i]))
            return false;
    return true;
}

bool orr_evaluator_factor(orr_evaluator *s, const double *entries) {
    if (!s->lu) {
        s->lu = orr_lu_new(s->eq->pattern);
        s->matrix = s->eq->jacobian;
        s->matrix.at = g_memdup2(s->matrix.at, s->matrix.length * sizeof *s->matrix.at);
    }
    for (uint32_t k = 0; k < s->matrix.length; k++) {
        s->is_factored &= s->matrix.at[k].value == entries[k];
        s->matrix.at[k].value = entries[k];
    }
    return s->is_factored = s->is_factored || orr_lu_factor(s->lu, &s->matrix, 0, 0);
}

/* Each stage gets the mean of its share of the line, so that together they hold as much. */
static void read_stages(const orr_engine *engine, uint32_t lane, uint32_t line, double age, double *stages) {
    uint32_t length = orr_engine_line_length(engine, lane, line),
             count = age >= 1 ? (uint32_t)MIN(age, length) : 1;
    for (uint64_t k = 0; k < ORR_DELAY_STAGES; k++) {
        uint64_t from = k * count, to = from + count; /* in sixths of an age */
        double first = orr_engine_line(engine, lane, line, from / ORR_DELAY_STAGES + 1), excess = 0;
        for (uint64_t next; from < to; from = next) {
            next = MIN(to, (from / ORR_DELAY_STAGES + 1) * ORR_DELAY_STAGES);
            excess += (double)(next - from) *
                      (orr_engine_line(engine, lane, line, from / ORR_DELAY_STAGES + 1) - first);
        }
        stages[k] = first + excess / count;
    }
}

void orr_evaluate_dead_times(orr_evaluator *s, orr_operating_point *at, const orr_engine *engine,
                             uint32_t lane, bool is_own) {
    const orr_equations *eq = s->eq;
    double *stages = at->slots + eq->stages;
    orr_evaluate_operators(s, at); /* for the ages */
    for (uint32_t i = 0; i < eq->stages; i++) {
        if (eq->unknowns.at[i].kind != ORR_UNKNOWN_AGE)
            continue;
        const orr_unknown *line = &eq->unknowns.at[eq->unknowns.at[stages - at->slots].index];
        if (is_own || line->target != ORR_NO_INDEX)
            read_stages(engine, lane, is_own ? line->index : line->target, at->slots[i], stages);
        stages += ORR_DELAY_STAGES;
    }
    orr_evaluate_operators(s, at);
}

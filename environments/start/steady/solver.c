/* The values and slopes of the equations, and the matrix of a step. */
#include "environments/start/steady/solver.h"

#include "environments/runtime/run.h"

/* Of a central difference, relative: the cube root of the rounding. */
static const double DIFFERENCE = 0x1p-17;
static const double SMALLEST_SCALE = 0x1p-20; /* for a difference at 0, before anything has moved */
/* A difference this near to 1 is 1, so that an integrator in C neither grows nor leaks. */
static const double UNIT_SLOPE = 1e-10;
static const double BENT = 1e-3; /* a change in a slope, relative */
/* A turn is a return by this share of the range, and by more than this share of the scale. */
static const double LEAST_SWING = 0.03, LEAST_MOTION = 1e-7;

void orr_solver_init(orr_settler *s, const orr_equations *eq, orr_run *run) {
    size_t variables = 0;
    if (eq->has_c_rates)
        orr_continuous_variables(run->model, &variables);
    *s = (orr_settler){eq,
                       run,
                       g_new0(orr_interval, eq->count),
                       g_new0(double, eq->count),
                       g_new0(bool, eq->count),
                       .scratch = g_new(double, eq->widest + 2 * variables),
                       eq->jacobian,
                       orr_lu_new(eq->pattern)};
    s->matrix.at = g_memdup2(eq->jacobian.at, eq->jacobian.length * sizeof *eq->jacobian.at);
}

void orr_solver_clear(orr_settler *s) {
    g_free(s->seen);
    g_free(s->scale);
    g_free(s->moves);
    g_free(s->scratch);
    g_free(s->matrix.at);
    orr_lu_free(s->lu);
}

bool orr_solver_is_halted(const orr_settler *s) {
    return orr_run_is_halted(s->run, NULL);
}

static size_t estimate_length(const orr_equations *eq) {
    return (size_t)eq->slot_count + eq->count + eq->jacobian.length;
}

orr_rest_estimate orr_estimate_new(const orr_equations *eq, const double *slots) {
    double *block = memcpy(g_new0(double, estimate_length(eq)), slots, eq->slot_count * sizeof *slots);
    return (orr_rest_estimate){block, block + eq->slot_count, block + eq->slot_count + eq->count};
}

void orr_estimate_copy(const orr_equations *eq, orr_rest_estimate *to, const orr_rest_estimate *from) {
    memcpy(to->slots, from->slots, estimate_length(eq) * sizeof *to->slots);
}

static void run_program(const orr_program *program, const double *slots, double *outputs) {
    orr_inputs inputs;
    inputs.space[0] = slots;
    inputs.streams = NULL;
    if (program)
        orr_program_run(program, &inputs, outputs);
}

static double difference_step(const orr_settler *s, const double *slots, uint32_t i) {
    return DIFFERENCE * fmax(fabs(slots[i]), fmax(s->scale[i], SMALLEST_SCALE));
}

static double call_value(orr_settler *s, const orr_unknown *unknown, const double *slots) {
    double *results = s->scratch + unknown->call->argument_count;
    run_program(unknown->program, slots, s->scratch);
    unknown->call->function(unknown->call, s->scratch, results, NULL);
    return results[unknown->result];
}

static double evaluate_call(orr_settler *s, const orr_unknown *unknown, orr_rest_estimate *at) {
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

static double evaluate_operator(orr_settler *s, const orr_unknown *unknown, orr_rest_estimate *at) {
    if (unknown->call)
        return evaluate_call(s, unknown, at);
    run_program(unknown->program, at->slots, s->scratch);
    for (uint32_t k = 0; k < unknown->row.count; k++)
        at->slopes[unknown->row.first + k] =
            isfinite(s->scratch[0] + s->scratch[k + 1]) ? s->scratch[k + 1] : 0;
    return s->scratch[0];
}

/* A missing reading has no lag: it comes out of a dead time as it goes in. */
static bool pass_missing_readings(const orr_equations *eq, orr_rest_estimate *at) {
    bool changed = false;
    for (uint32_t i = eq->stages; i < eq->states; i++) {
        double feed = at->slots[eq->unknowns.at[i].index];
        changed |= isfinite(feed) != isfinite(at->slots[i]);
        if (!isfinite(feed - at->slots[i]))
            at->slots[i] = feed;
    }
    return changed;
}

void orr_evaluate_operators(orr_settler *s, orr_rest_estimate *at) {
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
static void rates_in_c(orr_settler *s, const double *slots, double *rates) {
    for (uint32_t i = 0; i < s->eq->count; i++)
        if (s->eq->unknowns.at[i].cell != ORR_NO_INDEX)
            s->run->timeline.cells.at[s->eq->unknowns.at[i].cell] = slots[i];
    orr_continuous_rates(s->run, rates);
}

void orr_evaluate_rates(orr_settler *s, orr_rest_estimate *at) {
    const orr_equations *eq = s->eq;
    run_program(eq->rates, at->slots, at->rates + eq->continuous);
    if (!eq->has_c_rates)
        return;
    rates_in_c(s, at->slots, s->scratch);
    for (uint32_t i = eq->continuous; i < eq->count; i++)
        if (eq->unknowns.at[i].rate_in_c)
            at->rates[i] = s->scratch[eq->unknowns.at[i].index] * eq->dt;
}

/* The row of a rate in C has the diagonal, and then every other unknown that has a cell. */
static void difference_rates(orr_settler *s, orr_rest_estimate *at) {
    const orr_equations *eq = s->eq;
    size_t variables = 0;
    orr_continuous_variables(s->run->model, &variables);
    double *above = s->scratch, *below = above + variables;
    for (uint32_t j = 0, place = 0; j < eq->count && !orr_solver_is_halted(s); j++) {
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

void orr_evaluate_slopes(orr_settler *s, orr_rest_estimate *at) {
    const orr_equations *eq = s->eq;
    if (!eq->slopes)
        return;
    uint32_t first = eq->unknowns.at[eq->continuous].row.first;
    run_program(eq->slopes, at->slots, at->slopes + first);
    if (eq->has_c_rates)
        difference_rates(s, at);
    for (uint32_t k = first; k < eq->jacobian.length; k++)
        at->slopes[k] = isfinite(at->slopes[k]) ? at->slopes[k] : 0;
}

bool orr_evaluate(orr_settler *s, orr_rest_estimate *at, bool with_slopes) {
    s->evaluations++;
    orr_evaluate_operators(s, at);
    orr_evaluate_rates(s, at);
    if (with_slopes)
        orr_evaluate_slopes(s, at);
    for (uint32_t i = s->eq->states; i < s->eq->count; i++)
        if (!isfinite(at->rates[i]))
            return false;
    return true;
}

bool orr_slopes_differ(const orr_equations *eq, const orr_rest_estimate *a, const orr_rest_estimate *b) {
    for (uint32_t k = 0; k < eq->jacobian.length; k++)
        if (fabs(b->slopes[k] - a->slopes[k]) > BENT * fabs(a->slopes[k]))
            return true;
    return false;
}

bool orr_solver_factor(orr_settler *s, const double *slopes, double shift) {
    for (uint32_t i = 0; i < s->eq->count; i++) {
        const orr_unknown *unknown = &s->eq->unknowns.at[i];
        double diagonal = i < s->eq->stages ? 1 : s->moves[i] ? shift : s->fastest;
        ORR_EACH_SLOPE(k, unknown) {
            s->is_factored &= s->matrix.at[k].value == slopes[k] - diagonal;
            s->matrix.at[k].value = slopes[k] - diagonal;
            diagonal = 0;
        }
    }
    return s->is_factored = s->is_factored || orr_lu_factor(s->lu, &s->matrix, 0, 0);
}

bool orr_track_add(const orr_settler *s, uint32_t i, orr_track *track, double value) {
    track->range = (orr_interval){MIN(value, track->range.lo), MAX(value, track->range.hi)};
    double whole = MAX(track->range.hi, s->seen[i].hi) - MIN(track->range.lo, s->seen[i].lo);
    double moved = value - track->extreme;
    if (moved * track->direction <= 0 && !(fabs(moved) > LEAST_SWING * whole + LEAST_MOTION * s->scale[i]))
        return false;
    bool turned = moved * track->direction < 0;
    track->extreme = value;
    track->direction = moved > 0 ? 1 : -1;
    track->turns += turned;
    return turned;
}

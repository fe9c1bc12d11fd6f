#include "environments/start/steady/stepping.h"

#include "environments/runtime/run.h"

/* What it costs the solver to evaluate a continuous variable, and the engine to return, in unknowns. */
enum { WORK_OF_A_RATE = 6, WORK_OF_A_CALL = 20 };
enum { LONGEST_BURST = 1 << 22 }; /* of work between looks at Ctrl-C */

enum { MOST_CALLS = 1 << 13 }; /* of the rates in one step, beyond which they are taken to have blown up */

static uint32_t variable_count(const orr_stepping *p) {
    return p->s->eq->count - p->s->eq->continuous;
}

/* A step may drain a tank a trifle below 0, out of the domain of its root. It then reads as empty. */
static void evaluate_rates(orr_stepping *p) {
    const double trifle = 1e-8; /* of its peak */
    double *values = p->at.slots + p->s->eq->continuous, *rates = p->at.rates + p->s->eq->continuous;
    bool is_lost = false;
    orr_evaluate_rates(p->s, &p->at);
    for (uint32_t i = 0; i < variable_count(p); i++)
        is_lost |= isnan(rates[i]);
    for (uint32_t i = 0; is_lost && i < variable_count(p); i++)
        values[i] = values[i] < 0 && -values[i] < trifle * p->stepper.scales.at[i].peak ? 0 : values[i];
    if (is_lost)
        orr_evaluate_rates(p->s, &p->at);
}

static void give_rates(void *data, G_GNUC_UNUSED double time, const double *y, double *rates) {
    orr_stepping *p = data;
    uint32_t first = p->s->eq->continuous;
    memcpy(p->at.slots + first, y, variable_count(p) * sizeof *y);
    evaluate_rates(p);
    memcpy(rates, p->at.rates + first, variable_count(p) * sizeof *y);
    rates[0] = ++p->calls > MOST_CALLS ? NAN : rates[0];
    p->work += WORK_OF_A_RATE * variable_count(p) + WORK_OF_A_CALL;
}

static void give_jacobian(void *data, G_GNUC_UNUSED double time, const double *y, orr_partials *entries) {
    orr_stepping *p = data;
    const orr_equations *eq = p->s->eq;
    uint32_t first = eq->continuous;
    memcpy(p->at.slots + first, y, variable_count(p) * sizeof *y);
    orr_evaluate_slopes(p->s, &p->at);
    for (uint32_t k = eq->unknowns.at[first].row.first; k < eq->jacobian.length; k++) {
        orr_partial place = eq->jacobian.at[k];
        if (place.column >= first)
            *orr_array_push(entries) =
                (orr_partial){place.row - first, place.column - first, p->at.slopes[k]};
    }
    p->work += (double)WORK_OF_A_CALL * entries->length;
}

static orr_system system_of(orr_stepping *p) {
    const orr_row *rows = p->s->rows;
    return (orr_system){give_rates,
                        give_jacobian,
                        p,
                        .kinked = !p->s->eq->is_linear,
                        .limit = INFINITY,
                        .period = p->s->eq->held.length > 0,
                        .dt = 1,
                        .rows = rows ? rows + p->s->eq->continuous : NULL};
}

/* For a stepper that is cut. */
static void solve_implicit(orr_stepping *p) {
    orr_system system = system_of(p);
    if (!system.rows)
        return;
    g_autofree double *y = g_new(double, variable_count(p));
    for (uint32_t i = 0; i < variable_count(p); i++)
        y[i] = p->stepper.curves.at[i].term[0];
    p->stepper.fault = orr_unknowns_solve(&p->stepper, &system, &p->workspace, p->time, y, false);
    for (uint32_t i = 0; i < variable_count(p); i++)
        p->at.slots[p->s->eq->continuous + i] = p->stepper.curves.at[i].term[0] = y[i];
}

static void load_line(orr_stepping *p, const orr_unknown *line, double feed, bool is_at_rest) {
    const orr_run *run = p->s->run;
    if (is_at_rest) {
        orr_engine_fill_line(p->engine, 0, line->index, feed);
    } else if (line->target != ORR_NO_INDEX && p->s->eq->dt == run->model->facts.dt) {
        uint32_t kept = orr_engine_line_length(run->engine, run->lane, line->target);
        for (uint32_t age = orr_engine_line_length(p->engine, 0, line->index); age > 0; age--)
            orr_engine_set_line(p->engine, 0, line->index, age,
                                orr_engine_line(run->engine, run->lane, line->target, MIN(age, kept)));
    }
}

static void feed_inputs(orr_stepping *p) {
    ORR_EACH(input, &p->s->eq->inputs)
        orr_engine_set_input(p->engine, 0, input->source, p->at.slots[input->slot]);
}

static void load_engine(orr_stepping *p, bool is_at_rest) {
    const orr_equations *eq = p->s->eq;
    const double *slots = p->at.slots;
    for (uint32_t i = 0; i < eq->graph->parameters.length; i++)
        orr_engine_set_parameter(p->engine, 0, i,
                                 orr_engine_parameter(p->s->run->engine, p->s->run->lane, i));
    feed_inputs(p);
    orr_engine_initialise(p->engine, 0);
    for (uint32_t i = 0; i < eq->continuous; i++) {
        const orr_unknown *unknown = &eq->unknowns.at[i];
        if (unknown->kind == ORR_UNKNOWN_STATE && (is_at_rest || unknown->target != ORR_NO_INDEX))
            orr_engine_set_state(p->engine, 0, unknown->index, slots[i]);
        else if (unknown->kind == ORR_UNKNOWN_LINE)
            load_line(p, unknown, slots[i], is_at_rest);
    }
    orr_stepping_read(p);
    for (uint32_t i = 0; i < eq->stages; i++)
        if (eq->unknowns.at[i].kind == ORR_UNKNOWN_SIGNAL && eq->unknowns.at[i].target != ORR_NO_INDEX)
            orr_engine_set_signal(p->engine, 0, eq->unknowns.at[i].index, slots[i]);
}

bool orr_stepping_init(orr_stepping *p, orr_evaluator *s, const double *slots, bool is_at_rest,
                       GError **error) {
    const orr_equations *eq = s->eq;
    *p = (orr_stepping){s, orr_operating_point_new(eq, slots),
                        .stepper.options = {ORR_METHOD_AUTO, ORR_EXACT_STEPPING}, .most_work = INFINITY};
    orr_stepper_reset(&p->stepper, 0);
    for (uint32_t i = eq->continuous; i < eq->count; i++) {
        orr_stepper_add(&p->stepper, &(orr_curve){{slots[i]}}, s->scale[i]);
        p->stepper.scales.at[i - eq->continuous].depth = !eq->unknowns.at[i].is_implicit;
    }
    if (eq->plan &&
        !(p->engine = orr_engine_new(eq->plan, 1, &(orr_engine_options){ORR_BACKEND_INTERPRETED}, error)))
        return false;
    if (p->engine)
        load_engine(p, is_at_rest);
    solve_implicit(p);
    return true;
}

void orr_stepping_clear(orr_stepping *p) {
    orr_operating_point_clear(&p->at);
    orr_engine_free(p->engine);
    orr_state_clear(&orr_stepper_layout, &p->stepper);
    orr_workspace_clear(&p->workspace);
}

static void step_solver(orr_stepping *p) {
    orr_system system = system_of(p);
    p->calls = 0;
    if (p->stepper.start == p->stepper.end)
        solve_implicit(p);
    p->is_stalled |= p->stepper.fault || p->work > p->most_work || orr_evaluator_is_halted(p->s);
    if (p->is_stalled)
        return;
    orr_stepper_advance(&p->stepper, &system, &p->workspace, p->stepper.end);
    p->is_stalled = p->stepper.fault == ORR_FAULT_CRAWLING;
}

static void integrate(orr_stepping *p, double until) {
    while (p->stepper.end < until && !p->is_stalled)
        step_solver(p);
    p->time = fmin(until, p->stepper.end);
    for (uint32_t i = 0; i < variable_count(p); i++)
        p->at.slots[p->s->eq->continuous + i] = orr_stepper_value(&p->stepper, i, p->time);
}

static void step_engine(orr_stepping *p, int64_t ticks) {
    const orr_equations *eq = p->s->eq;
    for (int64_t burst; ticks > 0 && !p->is_stalled; ticks -= burst) {
        burst = MIN(ticks, LONGEST_BURST / eq->count + 1);
        orr_engine_advance(p->engine, orr_engine_tick(p->engine) + burst);
        p->is_stalled = orr_engine_failure(p->engine, 0) || orr_evaluator_is_halted(p->s);
        p->work += (double)burst * (eq->stages + eq->continuous - eq->states) + WORK_OF_A_CALL;
        p->steps += (double)burst;
    }
}

/* The operators sample the continuous variables, which then cross the tick under the signals held. */
static void step_together(orr_stepping *p) {
    feed_inputs(p);
    step_engine(p, 1);
    bool has_changed = false;
    ORR_EACH(signal, &p->s->eq->held) {
        double value = orr_engine_signal(p->engine, 0, signal->source);
        has_changed |= value != p->at.slots[signal->slot];
        p->at.slots[signal->slot] = value;
    }
    if (has_changed)
        orr_stepper_cut(&p->stepper, p->time);
    integrate(p, p->time + 1);
}

void orr_stepping_advance(orr_stepping *p, int64_t ticks) {
    const orr_equations *eq = p->s->eq;
    if (!p->engine) {
        step_solver(p);
        integrate(p, ticks ? p->time + (double)ticks : p->stepper.end);
        p->is_stalled |= !(p->time < ORR_END_OF_TIME);
        p->steps++;
        return;
    }
    if (!variable_count(p)) {
        step_engine(p, ticks);
        p->time += (double)ticks;
    }
    for (int64_t i = 0; variable_count(p) && i < ticks && !p->is_stalled; i++)
        step_together(p);
    for (uint32_t i = eq->states; i < eq->continuous; i++)
        p->at.slots[i] = orr_engine_state(p->engine, 0, i - eq->states);
}

void orr_stepping_read(orr_stepping *p) {
    const orr_equations *eq = p->s->eq;
    for (uint32_t i = eq->states; i < eq->continuous; i++)
        p->at.slots[i] = orr_engine_state(p->engine, 0, i - eq->states);
    orr_evaluate_dead_times(p->s, &p->at, p->engine, 0, true);
    evaluate_rates(p);
    /* The held signals are no longer those that the solver stepped under. */
    if (p->engine && p->time > 0)
        orr_stepper_cut(&p->stepper, p->time);
}

/* A push. */

static const double PUSH = 1e-6; /* of each scale */
/* In pushes: a swing that is gone, and one that has surely grown. */
static const double GONE = 1e-3, GROWN = 1e3;
/* The periods after which swings may be seen to be gone, to fall fast, and to fall at all. */
enum { FEWEST_PERIODS = 12, SOME_PERIODS = 48, MOST_PERIODS = 1024 };
static const double FAST_FALL = 0.25, SLOW_FALL = 0.9;

static double largest_of(const double *values, int first, int end) {
    double largest = 0;
    for (int i = first; i < end; i++)
        largest = fmax(largest, values[i]);
    return largest;
}

/* By the last three quarters of the swings so far. */
static bool has_faded(const double *swings, int count, bool is_last) {
    double last = largest_of(swings, 3 * count / 4, count), fall = is_last                 ? SLOW_FALL
                                                                   : count >= SOME_PERIODS ? FAST_FALL
                                                                                           : 0;
    return last < GONE || (last < fall * largest_of(swings, count / 2, 3 * count / 4) &&
                           last < largest_of(swings, count / 4, count / 2));
}

/* Second differences from one period to the next leave out the slow modes, which sampling does not affect. */
bool orr_push_fades(orr_evaluator *s, const orr_operating_point *rest, uint32_t period, double most_work) {
    const orr_equations *eq = s->eq;
    g_auto(orr_operating_point) pushed = orr_operating_point_new(eq, rest->slots);
    for (uint32_t i = 0; i < eq->count; i++) {
        bool is_stage = eq->unknowns.at[i].kind == ORR_UNKNOWN_STAGE;
        uint32_t slot = is_stage ? eq->unknowns.at[i].index : i; /* a line is filled from its feed */
        if (i >= eq->states || (is_stage && slot < eq->stages))
            pushed.slots[slot] += PUSH * orr_irregular(i) * s->scale[i];
    }
    g_auto(orr_stepping) p;
    if (!orr_stepping_init(&p, s, pushed.slots, true, NULL))
        return false;
    g_autofree struct { double offset, change; } *last = g_malloc0_n(eq->count, sizeof *last);
    double swings[MOST_PERIODS] = {0};
    for (int count = 1; !orr_evaluator_is_halted(s); count++) {
        orr_stepping_advance(&p, period);
        orr_stepping_read(&p);
        s->evaluations += period;
        double *swing = &swings[count - 1];
        for (uint32_t i = eq->stages; i < eq->count; i++) {
            double offset = (p.at.slots[i] - rest->slots[i]) / (PUSH * s->scale[i]),
                   change = offset - last[i].offset;
            *swing = fmax(*swing, fabs(change - last[i].change));
            last[i].offset = offset;
            last[i].change = change;
        }
        bool is_last = count == MOST_PERIODS || (count >= FEWEST_PERIODS && p.work > most_work);
        if (p.is_stalled || *swing > GROWN * fmax(1, largest_of(swings, 0, FEWEST_PERIODS / 3)))
            return false;
        if (count >= FEWEST_PERIODS && *swing < GROWN && has_faded(swings, count, is_last))
            return true;
        if (is_last)
            return false;
    }
    return false;
}

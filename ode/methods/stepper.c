/* Step control: which method is tried, how long the step is, and what happens when none will do. */
#include "ode/methods/pairs.h"

#include "ode/methods/formulas.h"
enum {
    /* The most rejected steps in a row that move nothing by much, or steps within one tick of the clock. */
    MOST_CRAWLS = 20000,
    MOST_FINE_STEPS = 512, /* of a trace, in a row */
    POLISH_AFTER = 3,      /* rejections of one step */
    FEWEST_TO_REST = 8,    /* variables; fewer are stepped sooner than their rounding is found */
    MOST_DEPTH = 4,        /* of clocks within clocks, each some 10^15 times finer */
};

void orr_stepper_reset(orr_stepper *stepper, double now) {
    stepper->start = stepper->end = stepper->cut_at = now;
    stepper->per_time = stepper->longest = 0;
    stepper->stride = (orr_stride){0};
    stepper->contraction = 1;
    stepper->votes = stepper->fault = stepper->floors_left = 0;
    stepper->crawls = stepper->curves.length = stepper->scales.length = stepper->calls.length = 0;
}

void orr_stepper_drop_floors(orr_stepper *stepper) {
    for (uint32_t i = 0; stepper->floors_left && i < stepper->scales.length; i++)
        stepper->scales.at[i].floor = 0;
    stepper->floors_left = 0;
}

void orr_stepper_cut(orr_stepper *stepper, double now) {
    double fraction = orr_stepper_fraction(stepper, now);
    ORR_EACH(curve, &stepper->curves)
        *curve = (orr_curve){{orr_curve_at(curve, fraction)}};
    note_cut(stepper->stride.life, &stepper->cut_at, now, true);
    stepper->stride.natural = natural_after_cut(stepper->stride.natural, stepper->stride.opening);
    stepper->start = stepper->end = now;
    stepper->per_time = 0;
    stepper->contraction = 1;
    stepper->fault = ORR_FAULT_NONE;
    stepper->crawls = stepper->calls.length = 0;
}

/* From the time scales on which the variables and their rates change. One that is 0 may have no scale yet. */
static double first_step(orr_trial *trial) {
    orr_array_reserve(&trial->work->stages, 3 * (size_t)trial->size);
    double *point = trial->work->stages.at, *later = point + trial->size, *weight = later + trial->size;
    double size = 0, speed = 0, bending = 0;
    for (uint32_t i = 0; i < trial->size; i++) {
        weight[i] = trial->y[i] || trial->stepper->options.atol
                        ? 1 / orr_trial_tolerance(trial, i, trial->y[i], 0)
                        : 0;
        size = MAX(size, fabs(trial->y[i]) * weight[i]);
        speed = MAX(speed, fabs(trial->rates[i]) * weight[i]);
    }
    double doubling = size > 1 && speed > 0 ? size / speed : ORR_BLIND_STEP;
    double probe = MIN(doubling / 100, trial->system->limit - trial->time);
    for (uint32_t i = 0; i < trial->size; i++)
        point[i] = trial->y[i] + probe * trial->rates[i];
    trial->system->rates(trial->system->data, trial->time + probe, point, later);
    for (uint32_t i = 0; i < trial->size; i++)
        bending = MAX(bending, fabs(later[i] - trial->rates[i]) * weight[i]);
    double scale = probe * speed / bending, step = 5 * scale / eighth_root(scale * speed);
    return fmin(step > 0 && step < doubling ? step : doubling, ORR_END_OF_TIME);
}

static void try_native(orr_trial *trial) {
    if (trial->system->rows) {
        if (!orr_try_radau(trial)) {
            trial->stepper->fault = ORR_FAULT_TOO_LARGE;
            trial->error = INFINITY;
        }
    } else if (trial->system->algebraic || !trial->stepper->stride.stiff || !orr_try_radau(trial)) {
        trial->stepper->stride.stiff = false;
        orr_try_high_order(trial);
    }
}

/* A step that is short for other reasons than accuracy can often do with a third of the work. */
static bool try_cheaply(orr_trial *trial, double end) {
    orr_stride *stride = &trial->stepper->stride;
    bool by_gsl = orr_stepper_uses_gsl(trial->stepper, trial->system);
    if ((stride->stiff && !by_gsl) || (stride->patience && stride->patience--))
        return false;
    if (by_gsl)
        orr_try_gsl(trial, true, end);
    else
        orr_try_low_order(trial);
    stride->patience = trial->error <= low_order_error ? 0 : PATIENCE;
    return !stride->patience;
}

static void vote(orr_stepper *stepper, double stiffness) {
    stepper->votes = (uint8_t)votes_after(stepper->votes, stepper->stride.stiff ? stiffness < not_stiff_below
                                                                                : stiffness > stiff_above);
    if (stepper->votes >= VOTES) {
        stepper->stride.stiff = !stepper->stride.stiff;
        stepper->votes = 0;
        stepper->contraction = 1;
    }
}

/* An infinite error is that of an iteration that failed, which a somewhat shorter step often mends. */
static double growth_after(const orr_trial *trial) {
    const double after_divergence = 0.4, most_iterations = 5;
    if (trial->system->rows && trial->error <= 1 &&
        trial->iterations > 2) /* which limit such steps as often as errors */
        return MIN(growth_for(trial->error), most_iterations / trial->iterations);
    const orr_stepper *stepper = trial->stepper;
    bool by_pair = !stepper->stride.stiff && !orr_stepper_uses_gsl(stepper, trial->system);
    return isfinite(trial->error) ? stable_growth(growth_for(trial->error), by_pair ? trial->stiffness : 0,
                                                  trial->time - stepper->cut_at, stepper->stride.life)
           : isnan(trial->error)  ? most_shrinking
                                  : after_divergence;
}

/* Whether a step that leaves a rate's domain is so small that Euler's method meets the tolerance. */
static bool is_negligible(const orr_trial *trial) {
    const double share_of_time = 1e-6, margin = 100;
    bool negligible = isnan(trial->error) && trial->step < share_of_time * MAX(fabs(trial->time), 1);
    for (uint32_t i = 0; negligible && i < trial->size; i++)
        negligible = fabs(trial->step * trial->rates[i]) <
                     orr_stepper_resolution(trial->stepper, i, fabs(trial->y[i])) / margin;
    return negligible && !trial->system->algebraic && !trial->system->rows;
}

/* A system over the length of one trial, on a clock that runs from 0 to 1. Its own clock stands still
 * meanwhile. */
static void give_magnified_rates(void *data, G_GNUC_UNUSED double time, const double *y, double *rates) {
    const orr_trial *whole = data;
    whole->system->rates(whole->system->data, whole->time + whole->step, y, rates);
    for (uint32_t i = 0; i < whole->size; i++)
        rates[i] *= whole->step;
}

static void give_magnified_jacobian(void *data, G_GNUC_UNUSED double time, const double *y,
                                    orr_partials *entries) {
    const orr_trial *whole = data;
    whole->system->jacobian(whole->system->data, whole->time + whole->step, y, entries);
    ORR_EACH(entry, entries)
        entry->value *= whole->step;
}

/* A transient may be too fast for the clock to resolve. It is then followed on a finer one, and the step goes
 * straight to where that leads. Returns whether it got there. */
static bool step_within_tick(orr_trial *trial) {
    orr_stepper *stepper = trial->stepper,
                fine = {.options = {ORR_METHOD_AUTO, stepper->options.rtol, stepper->options.atol}};
    orr_system magnified = {
        give_magnified_rates, give_magnified_jacobian,          trial, .kinked = trial->system->kinked,
        .limit = 1,           .depth = trial->system->depth + 1};
    orr_workspace work = {0};
    orr_stepper_reset(&fine, 0);
    for (uint32_t i = 0; i < trial->size; i++) {
        orr_stepper_add(&fine, &(orr_curve){{trial->y[i]}}, 0);
        fine.scales.at[i] = stepper->scales.at[i];
    }
    while (fine.end < 1 && !fine.fault && stepper->crawls++ < MOST_CRAWLS)
        orr_stepper_advance(&fine, &magnified, &work, fine.end);
    bool arrived = fine.end >= 1 && !fine.fault;
    for (uint32_t i = 0; arrived && i < trial->size; i++)
        trial->curves[i] = (orr_curve){{trial->y[i], orr_stepper_value(&fine, i, 1) - trial->y[i]}};
    if (fine.fault ? fine.fault == ORR_FAULT_CRAWLING : !arrived)
        stepper->fault = ORR_FAULT_CRAWLING;
    stepper->stride.natural = MIN(fine.stride.natural, most_growth) * trial->step;
    stepper->stride.stiff = fine.stride.stiff;
    orr_state_clear(&orr_stepper_layout, &fine);
    orr_workspace_clear(&work);
    return arrived;
}

/* One step of Euler's method, so that a condition which is met just here still has its chance. */
static double give_up(orr_trial *trial, orr_fault fault) {
    trial->stepper->fault = fault;
    trial->stepper->culprit = trial->culprit;
    trial->stepper->stride.natural = trial->stepper->stride.gsl_step = 0;
    for (uint32_t i = 0; i < trial->size; i++) {
        double change = trial->step * trial->rates[i];
        trial->curves[i] = (orr_curve){{trial->y[i], isfinite(trial->y[i] + change) ? change : 0}};
    }
    return trial->time + trial->step;
}

/* A jump in a rate that the solution slides along makes error control reject tiny steps for ever. */
static void watch_for_crawling(orr_trial *trial, uint32_t culprit) {
    orr_stepper *stepper = trial->stepper;
    const double little_motion = 1e4; /* tolerances */
    bool crawling = trial->step < crawling_step * (trial->time - stepper->cut_at) &&
                    orr_curve_reach(&trial->curves[culprit], 1) <
                        little_motion * orr_stepper_resolution(stepper, culprit, fabs(trial->y[culprit]));
    stepper->crawls = crawling ? stepper->crawls + 1 : 0;
    if (stepper->crawls > MOST_CRAWLS) {
        stepper->fault = ORR_FAULT_CRAWLING;
        stepper->culprit = culprit;
    }
}

/* Whether the step must be tried again, shorter, since it might pass over a pulse. */
static bool is_too_sweeping(orr_trial *trial, double *latest) {
    enum { BRIEFEST_PULSE = 256 }; /* shortest steps */
    double least = BRIEFEST_PULSE * shortest_step(trial->time);
    if (!trial->system->resolved || trial->step <= MAX(2 * least, trial->system->smooth_for))
        return false;
    double fraction = trial->system->resolved(trial, !(trial->error <= 1));
    if (fraction == 1)
        return false;
    trial->stepper->stride.natural = MAX(fraction * trial->step, least);
    *latest = trial->time + trial->stepper->stride.natural;
    return true;
}

/* Whether the step must be tried again, very much shorter, since a variable has leapt from rest. */
static bool must_start_afresh(orr_trial *trial) {
    orr_stepper *stepper = trial->stepper;
    const double least_stiffness = 0.01, shrinking = 1e-6;
    /* A modest step is as short as a run's first, and on the system's own time scale. */
    bool modest =
             trial->step <= ORR_BLIND_STEP && !stepper->stride.stiff && trial->stiffness > least_stiffness,
         leapt = false;
    if (modest || trial->system->algebraic || trial->system->depth ||
        !is_bold(trial->step, trial->time, stepper->cut_at))
        return false;
    for (uint32_t i = 0; i < trial->size; i++)
        leapt |= leaps(trial->curves[i].term, ORR_CURVE_TERMS, trial->step * trial->rates[i],
                       stepper->scales.at[i].peak);
    if (!leapt)
        return false;
    double fresh = MAX(MIN(shrinking * trial->step, ORR_BLIND_STEP), LEAP * shortest_step(trial->time));
    stepper->stride.natural = MAX(fresh, trial->time - stepper->cut_at);
    stepper->longest = 0;
    orr_stepper_drop_floors(stepper);
    for (uint32_t i = 0; i < trial->size; i++)
        trial->absolute[i] = orr_stepper_absolute(stepper, i);
    return true;
}

/* The residual of an unknown is no rate. What is left of it is within the tolerance, and no error of the
 * step. */
static inline void find_first_rates(const orr_trial *trial) {
    double *rates = trial->work->y.at + trial->size;
    trial->system->rates(trial->system->data, trial->time, trial->y, rates);
    for (uint32_t i = 0; trial->system->rows && i < trial->size; i++)
        rates[i] *= !orr_trial_is_unknown(trial, i);
}

/* An unknown that starts off its equation makes an error that no shorter step mends. Near a fold, the search
 * may find another branch instead. */
static void polish_unknowns(orr_trial *trial) {
    g_autofree double *y = g_memdup2(trial->y, trial->size * sizeof *y);
    orr_unknowns_solve(trial->stepper, trial->system, trial->work, trial->time, y, true);
    if (!orr_unknowns_change_branch(trial, trial->time, y))
        memcpy(trial->work->y.at, y, trial->size * sizeof *y);
    find_first_rates(trial);
    trial->has_jacobian = false;
}

/* Euler's step, in which the variables that are `turning` go only a share of the way. */
static orr_fault creep(const orr_trial *trial, const bool *turning, double share, double *y, double *rates) {
    for (uint32_t i = 0; i < trial->size; i++) {
        double change = (turning[i] ? share : 1) * trial->step * trial->rates[i];
        bool runs_out =
            trial->y[i] && (change < 0) != (trial->y[i] < 0) && fabs(trial->y[i]) < LEAP * fabs(change);
        y[i] = runs_out ? 0 : trial->y[i] + change; /* as a tank does that drains through a square law */
    }
    double end = trial->time + trial->step;
    orr_fault fault = orr_unknowns_solve(trial->stepper, trial->system, trial->work, end, y, true);
    trial->system->rates(trial->system->data, end, y, rates);
    return fault;
}

/* Euler's steps would swing for ever about the rest of a square law, the wider the later the clock. So
 * variables whose rates turn within the step stop where they do. */
static orr_fault creep_to_turn(const orr_trial *trial, double *y) {
    enum { HALVINGS = 40 };
    g_autofree double *rates = g_new(double, trial->size);
    g_autofree bool *turning = g_new0(bool, trial->size);
    orr_fault fault = creep(trial, turning, 1, y, rates);
    bool turns = false;
    for (uint32_t i = 0; i < trial->size; i++)
        turns |= turning[i] = rates[i] * trial->rates[i] < 0;
    double lo = 0, hi = 1;
    for (int halving = 0; turns && !fault && halving < HALVINGS; halving++) {
        double share = (lo + hi) / 2, onward = 0;
        fault = creep(trial, turning, share, y, rates);
        for (uint32_t i = 0; i < trial->size; i++)
            onward += turning[i] ? rates[i] / trial->rates[i] : 0;
        turns = onward != 0;
        *(onward > 0 ? &lo : &hi) = share;
    }
    return fault;
}

/* No polynomial follows an unknown through a point where its slope is infinite, so it is solved for just
 * beyond. If it lands far off, or across a fold, its branch of solutions has ended. */
static double step_past_singularity(orr_trial *trial) {
    const double far = 1e-3, fresh = 1e3; /* of its peak; shortest steps since the last cut */
    orr_stepper *stepper = trial->stepper;
    g_autofree double *y = g_new(double, trial->size);
    orr_fault fault = creep_to_turn(trial, y);
    if (!fault && orr_unknowns_change_branch(trial, trial->time + trial->step, y))
        fault = ORR_FAULT_SINGULAR;
    for (uint32_t i = 0; !fault && i < trial->size; i++) {
        double change = y[i] - trial->y[i], peak = stepper->scales.at[i].peak;
        trial->curves[i] = (orr_curve){{trial->y[i], change}};
        if (peak && fabs(change) > far * peak && trial->time - stepper->cut_at > fresh * trial->step) {
            fault = orr_trial_is_unknown(trial, i) ? ORR_FAULT_SINGULAR : ORR_FAULT_TOO_FAST;
            trial->culprit = i;
        }
    }
    if (!fault && stepper->crawls++ > MOST_CRAWLS)
        fault = isnan(trial->error) ? ORR_FAULT_NOT_FINITE : ORR_FAULT_SINGULAR;
    stepper->stride.natural = most_growth * trial->step;
    return fault ? give_up(trial, fault) : trial->time + trial->step;
}

/* For a step that no shortening can mend. Gives its end. */
static double step_at_worst(orr_trial *trial) {
    orr_stepper *stepper = trial->stepper;
    /* A power of the time, such as t^1.5, has the same relative error over any step from 0. */
    bool rises_from_nothing = trial->system->depth && !trial->time && !trial->y[trial->culprit];
    if (trial->system->rows && !stepper->fault)
        return step_past_singularity(trial);
    if (stepper->fault) /* which ends the trials at any length, and is reported only where the step ends */
        trial->step = MIN(trial->step, shortest_step(trial->time));
    if (isnan(trial->error) || stepper->fault)
        return give_up(trial, stepper->fault ?: ORR_FAULT_NOT_FINITE);
    if (rises_from_nothing && trial->stiffness < 1)
        return give_up(trial, ORR_FAULT_NONE);
    if (trial->system->depth < MOST_DEPTH && step_within_tick(trial))
        return trial->time + trial->step;
    for (uint32_t i = 0; i < trial->size; i++) /* the fastest is to blame, and not one that it drags along */
        if (fabs(trial->rates[i] / trial->y[i]) >
            fabs(trial->rates[trial->culprit] / trial->y[trial->culprit]))
            trial->culprit = i;
    return give_up(trial, stepper->fault ?: ORR_FAULT_TOO_FAST);
}

/* Before the first trial of a step, whose latest end it gives. */
static double plan_step(orr_trial *trial) {
    orr_stepper *stepper = trial->stepper;
    const orr_system *system = trial->system;
    if (!(stepper->stride.natural > 0))
        stepper->stride.natural = system->algebraic ? ORR_BLIND_STEP : first_step(trial);
    double latest = latest_end(trial->time, stepper->cut_at, stepper->stride.life,
                               stepper->options.max_step ?: INFINITY, system->period, system->dt);
    latest = MIN(latest, system->limit);
    trial->step = MIN(stepper->stride.natural, latest - trial->time);
    if (stepper->floors_left && !--stepper->floors_left)
        orr_trial_find_floors(trial);
    return latest;
}

/* Where every rate is mere rounding, as after a steady start, the variables can hold still with no need to
 * factor a stiff system. They do so for as long as those rates, were they real, would move none noticeably.
 * Gives that time, or 0. */
static double time_at_rest(orr_trial *trial) {
    const double noise_gain = 16, unnoticed = 0.01; /* of the tolerance */
    const orr_system *system = trial->system;
    if (!system->autonomous || system->algebraic || trial->stepper->options.max_step)
        return 0;
    orr_array_reserve(&trial->work->stages, trial->size);
    double *noise = memset(trial->work->stages.at, 0, trial->size * sizeof *noise), time = ORR_END_OF_TIME;
    system->rounding(system->data, trial->time, trial->y, noise);
    for (uint32_t i = 0; i < trial->size; i++) {
        if (!(fabs(trial->rates[i]) <= noise_gain * noise[i] && noise[i] < INFINITY))
            return 0;
        time = fmin(time, unnoticed * orr_trial_tolerance(trial, i, trial->y[i], 0) / fabs(trial->rates[i]));
        trial->curves[i] = (orr_curve){{trial->y[i]}};
    }
    return time;
}

/* A trace closes in on the branch point of a root in ever shorter steps, but noise would keep them short for
 * ever. So only so many in a row may be finer than the grain. */
static double finest_step(const orr_trial *trial) {
    const double finest_share = 0x1p-40;
    double grain = trial->system->grain * (trial->stepper->crawls < MOST_FINE_STEPS ? finest_share : 1);
    return MAX(shortest_step(trial->time), grain);
}

static void count_fine_steps(const orr_trial *trial) {
    orr_stepper *stepper = trial->stepper;
    if (stepper->stride.natural < trial->system->grain)
        stepper->crawls = MIN(stepper->crawls + 1, MOST_FINE_STEPS);
    else if (stepper->stride.natural > 4 * trial->system->grain)
        stepper->crawls = 0;
}

/* A polynomial would swing beyond the values of a trace that changes too abruptly for its finest step. */
static void trace_straight(const orr_trial *trial) {
    for (uint32_t i = 0; i < trial->size; i++) {
        double first = trial->curves[i].term[0], change = orr_curve_at(&trial->curves[i], 1) - first;
        trial->curves[i] = (orr_curve){{first, isfinite(change) ? change : 0}};
    }
}

/* From a step of a high order that is accepted. */
static void learn_from(const orr_trial *trial, double growth, bool held_back, bool rejected) {
    orr_stepper *stepper = trial->stepper;
    orr_stride *stride = &stepper->stride;
    bool curbed = rejected || stride->natural == stride->opening;
    double next = trial->step * (rejected ? MIN(growth, 1) : growth);
    stride->natural = next_natural(stride->natural, next, growth, held_back);
    if (trial->time == stepper->cut_at)
        stride->opening = next_opening(stride->natural, growth, curbed);
    stepper->longest = MAX(stepper->longest, trial->step);
    vote(stepper,
         stiffness_to_vote_on(trial->stiffness, trial->step, trial->time - stepper->cut_at, stride->life));
}

/* The lanes take the plainest of these steps in the same way: see lanes/trial.inc.h. */
static double step_adaptively(orr_trial *trial) {
    orr_stepper *stepper = trial->stepper;
    const orr_system *system = trial->system;
    bool is_first = !(stepper->stride.natural > 0), afresh = false;
    double now = trial->time, shortest = finest_step(trial), latest = plan_step(trial);
    unsigned rejections = 0;
    if (system->algebraic)
        count_fine_steps(trial);
    double rest = is_first && trial->size >= FEWEST_TO_REST ? time_at_rest(trial) : 0;
    if (rest > shortest)
        return MIN(system->limit, MIN(now + rest, ORR_END_OF_TIME));
    for (uint32_t rejected = UINT32_MAX;; rejected = trial->culprit) {
        double end = now + MAX(stepper->stride.natural, shortest);
        bool held_back = latest < end;
        end = MIN(end, latest);
        trial->step = end - now;
        bool cheap = held_back && try_cheaply(trial, end);
        if (!cheap)
            try_native(trial);
        bool grainy = system->algebraic && trial->step <= 2 * shortest;
        if (trial->error <= 1 && !afresh && (afresh = must_start_afresh(trial)))
            continue;
        if ((trial->error <= 1 || grainy) && is_too_sweeping(trial, &latest))
            continue;
        if (cheap)
            return end;
        double growth = growth_after(trial), next = trial->step * growth;
        bool is_fragile = system->rows && system->kinked; /* an unknown near a branch point is mostly noise */
        if (!(trial->error <= 1) && !isnan(trial->error) &&
            (rejected != UINT32_MAX || grainy || is_fragile || has_dwindled(next, stepper->longest)))
            orr_trial_find_floors(trial);
        if (grainy && trial->error > 1 && stepper->crawls < MOST_FINE_STEPS)
            trace_straight(trial);
        if (trial->error <= 1 || grainy) {
            if (rejected != UINT32_MAX && !system->algebraic)
                watch_for_crawling(trial, rejected);
            learn_from(trial, growth, held_back, rejected != UINT32_MAX);
            return end;
        }
        if (is_negligible(trial))
            return give_up(trial, ORR_FAULT_NONE);
        if (stepper->fault || trial->step <= 2 * shortest)
            return step_at_worst(trial);
        if (system->rows && ++rejections == POLISH_AFTER)
            polish_unknowns(trial);
        stepper->stride.natural = next;
    }
}

/* A variable that rises from 0 as a power of the time has the same relative error over any step of a low
 * order, so GSL would shorten its first step without end unless the variable had a floor. */
static bool needs_floors_to_start(const orr_trial *trial) {
    const orr_stepper *stepper = trial->stepper;
    bool at_zero = false;
    for (uint32_t i = 0; trial->time == stepper->cut_at && i < trial->size; i++)
        at_zero |= !trial->y[i] && !trial->rates[i];
    return at_zero && !stepper->options.atol && !stepper->floors_left;
}

/* GSL controls its own steps. This controls how many of them one curve spans. */
static double step_by_gsl(orr_trial *trial) {
    enum { ROOM_FOR_KNOTS = 64 }; /* shortest steps */
    orr_stepper *stepper = trial->stepper;
    double now = trial->time, shortest = shortest_step(now), latest = plan_step(trial);
    if (needs_floors_to_start(trial))
        orr_trial_find_floors(trial);
    for (bool rejected = false;; rejected = true) {
        double natural = MAX(stepper->stride.natural, shortest);
        bool held_back = latest - now < natural;
        trial->step = MIN(natural, latest - now);
        bool cheap = held_back && try_cheaply(trial, latest);
        if (!cheap) {
            trial->step = MIN((now + natural) - now, latest - now);
            orr_try_gsl(trial, trial->step < ROOM_FOR_KNOTS * shortest, latest);
        }
        if (trial->error <= 1 && is_too_sweeping(trial, &latest))
            continue;
        if (cheap)
            return trial->end;
        double growth = growth_after(trial), next = trial->step * growth;
        bool struggles = trial->error <= 1 ? trial->is_shortened : !isnan(trial->error);
        if (struggles && (rejected || has_dwindled(next, stepper->longest)))
            orr_trial_find_floors(trial);
        if (trial->error <= 1) {
            if (rejected || trial->is_shortened)
                watch_for_crawling(trial, trial->culprit);
            next = rejected ? MIN(next, trial->step) : next;
            stepper->stride.natural = next_natural(stepper->stride.natural, next, growth, held_back);
            stepper->longest = MAX(stepper->longest, trial->step);
            return trial->end;
        }
        if (is_negligible(trial))
            return give_up(trial, ORR_FAULT_NONE);
        if (stepper->fault || trial->step <= 2 * shortest)
            return step_at_worst(trial);
        stepper->stride.natural = MIN(next, safety * natural);
    }
}

/* Steps end on multiples of the fixed one, wherever they were cut. */
static double step_fixed(orr_trial *trial) {
    orr_stepper *stepper = trial->stepper;
    double now = trial->time, step = stepper->options.step, shortest = shortest_step(now);
    double end = (floor((now + shortest) / step) + 1) * step;
    end = MIN(MAX(end, now + shortest), trial->system->limit);
    trial->step = end - now;
    stepper->stride.natural = step;
    if (orr_stepper_uses_gsl(stepper, trial->system)) {
        if (needs_floors_to_start(trial))
            orr_trial_find_floors(trial);
        orr_try_gsl(trial, true, end);
        return isfinite(trial->error) ? end : NAN;
    }
    try_native(trial);
    if (!stepper->stride.stiff && !(trial->stiffness <= stiff_above)) {
        stepper->stride.stiff = true;
        try_native(trial);
    }
    bool traced = isfinite(trial->error);
    stepper->stride.stiff = stepper->stride.stiff && traced && trial->stiffness > not_stiff_below;
    return traced ? end : NAN;
}

static double take_step(orr_trial *trial) {
    orr_stepper *stepper = trial->stepper;
    if (trial->system->rows) {
        stepper->stride.stiff = true;
        trial->step = shortest_step(trial->time);
        if (stepper->fault || orr_options_use_gsl(&stepper->options))
            return give_up(trial, stepper->fault ?: ORR_FAULT_EXPLICIT_ONLY);
    }
    for (uint32_t i = 0; !trial->system->algebraic && i < trial->size; i++) {
        double size = fabs(trial->y[i]) + fabs(trial->rates[i]);
        if (!(size < ORR_LARGEST)) {
            trial->culprit = i;
            trial->step = shortest_step(trial->time);
            return give_up(trial, isfinite(size) ? ORR_FAULT_TOO_FAST : ORR_FAULT_NOT_FINITE);
        }
    }
    if (!stepper->options.step || trial->system->algebraic)
        return orr_stepper_uses_gsl(stepper, trial->system) ? step_by_gsl(trial) : step_adaptively(trial);
    double end = step_fixed(trial);
    if (!isnan(end))
        return end;
    if (!isnan(trial->error)) {
        trial->step = shortest_step(trial->time);
        return give_up(trial, stepper->fault ? stepper->fault : ORR_FAULT_FIXED_STEP);
    }
    /* A rate leaves its domain within the step. Approach the place, which the clock may never reach. */
    orr_solver_options fixed = stepper->options;
    stepper->options = (orr_solver_options){ORR_METHOD_AUTO, fixed.rtol, fixed.atol, 0, trial->step};
    end = step_adaptively(trial);
    stepper->options = fixed;
    return end;
}

void orr_stepper_set_step(orr_stepper *stepper, double step) {
    bool by_gsl = orr_options_use_gsl(&stepper->options);
    stepper->stride.gsl_step = step = CLAMP(step, LEAP * shortest_step(stepper->start), ORR_END_OF_TIME);
    stepper->stride.natural =
        by_gsl ? step * (ORR_CURVE_TERMS - 1) : step; /* a curve spans that many at most */
    stepper->stride.life[0] = stepper->stride.life[1] = stepper->stride.opening = 0;
}

uint32_t orr_stepper_advance(orr_stepper *stepper, const orr_system *system, orr_workspace *work,
                             double now) {
    uint32_t size = stepper->curves.length;
    if (now >= ORR_END_OF_TIME) {
        orr_stepper_cut(stepper, now);
        stepper->end = INFINITY;
        return 1;
    }
    orr_array_reserve(&work->y, 3 * (size_t)size);
    orr_array_reserve(&work->curves, size);
    double *y = work->y.at, *rates = y + size;
    bool at_once = size >= ORR_FEWEST_IN_VECTORS;
    if (at_once)
        orr_pairs_for(size)->values(stepper->curves.at, size, orr_stepper_fraction(stepper, now), y);
    for (uint32_t i = 0; i < size; i++)
        y[i] = without_dust(at_once ? y[i] : orr_stepper_value(stepper, i, now), stepper->scales.at[i].peak);
    orr_trial trial = {stepper,
                       system,
                       work,
                       size,
                       now,
                       .y = y,
                       .rates = rates,
                       .absolute = rates + size,
                       .curves = work->curves.at};
    find_first_rates(&trial);
    for (uint32_t i = 0; i < size; i++) {
        stepper->scales.at[i].peak = raised(stepper->scales.at[i].peak, system->algebraic ? rates[i] : y[i]);
        trial.absolute[i] = orr_stepper_absolute(stepper, i);
    }
    stepper->end = take_step(&trial);
    stepper->start = now;
    stepper->per_time = 1 / (stepper->end - now);
    for (uint32_t i = 0; i < size; i++)
        stepper->curves.at[i] = trial.curves[i];
    return MAX(trial.steps, 1);
}

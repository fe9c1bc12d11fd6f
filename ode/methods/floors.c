/* Each variable is held to a relative accuracy, with no absolute tolerance that would assume a unit. Two
 * things make that impossible or pointless, and they show as steps that are rejected twice, or that have
 * become much shorter:
 *
 * - A rate is rounding noise, because its terms cancel or it reads a late clock.
 * - A variable is only beginning to rise from nothing, far down a chain, and its present size is no guide to
 *   its scale.
 *
 * The variable's tolerance then gets a floor, in its own units, which lapses after a few steps. */
#include "ode/methods/methods.h"

#include "ode/methods/formulas.h"

#include <float.h>

enum { LIFETIME = 16 };               /* steps */
static const double noise_gain = 32;  /* how much an error estimate may magnify the noise in what it sums */
static const double look_ahead = 100; /* steps */
static const double share_ahead =
    1e-6; /* of the size that it is heading for, to which a variable is held relatively */
static const double least_effect = 0.01; /* of the tolerance, for a floor to be worth keeping */
/* Beside unknowns, nothing need be followed below this share of its peak. Further down squares underflow, and
 * variables become 0 as dust, which takes the unknowns off their equations however short the step. */
static const double faded = 1e-100;

/* The shift is complex, so that no growing mode makes the matrix singular. */
static void factor_roughly(const orr_trial *trial) {
    orr_four shift = (orr_four){1, 1, 1, 1} / trial->step;
    orr_quad_lu_factor(trial->lu, &trial->work->jacobian, &(orr_quad){shift, shift});
}

/* About where the trial ends, by a linearly implicit step. */
static void step_roughly(const orr_trial *trial, double *end) {
    orr_workspace *work = trial->work;
    const uint32_t *rank = trial->lu->order->rank;
    orr_array_reserve(&work->modes, trial->size);
    for (uint32_t i = 0; i < trial->size; i++)
        work->modes.at[rank[i]] = (orr_quad){{trial->rates[i]}};
    factor_roughly(trial);
    orr_quad_lu_solve(trial->lu, work->modes.at);
    for (uint32_t i = 0; i < trial->size; i++)
        end[i] = trial->y[i] + (work->modes.at[rank[i]].re[0] - work->modes.at[rank[i]].im[0]);
}

/* A slope such as that of a root at 0 holds for no distance, and would put floors over all that it feeds. So
 * one that is far gentler at `point` takes its value from there. Returns whether any did. */
static bool tame_slopes(orr_trial *trial, const double *point) {
    orr_partials *entries = &trial->work->jacobian, *there = &trial->work->other_jacobian;
    bool tamed = false;
    there->length = 0;
    trial->system->jacobian(trial->system->data, trial->time, point, there);
    for (uint32_t k = 0; k < MIN(entries->length, there->length); k++) {
        orr_partial *entry = &entries->at[k], *other = &there->at[k];
        if (entry->row != entry->column && other->row == entry->row && other->column == entry->column &&
            fabs(entry->value) > 1000 * fabs(other->value)) {
            entry->value = other->value;
            tamed = true;
        }
    }
    trial->has_jacobian &= !tamed;
    return tamed;
}

/* What the clock's last bit does to each rate. A jump would show in only one of two differences. */
static void find_clock_noise(const orr_trial *trial, double time, const double *y, double *noise,
                             double *scratch) {
    const orr_system *system = trial->system;
    double *next = scratch, *after = scratch + trial->size, tick = 2 * DBL_EPSILON * fabs(time);
    system->rates(system->data, time, y, noise);
    system->rates(system->data, time + tick, y, next);
    system->rates(system->data, time + 2 * tick, y, after);
    for (uint32_t i = 0; i < trial->size; i++)
        noise[i] = MIN(fabs(next[i] - noise[i]), fabs(after[i] - next[i]));
}

static void find_noise_at(const orr_trial *trial, double time, const double *y, double *noise,
                          double *scratch) {
    if (trial->system->autonomous)
        memset(noise, 0, trial->size * sizeof *noise);
    else
        find_clock_noise(trial, time, y, noise, scratch);
    if (trial->system->rounding)
        trial->system->rounding(trial->system->data, time, y, noise);
}

/* A root magnifies noise only in the instant at which it is 0, and that is where steps begin and end. So
 * noise counts only as far as the middle of the step bears it out. `end` is overwritten. */
static void keep_lasting_noise(const orr_trial *trial, double *end, double *noise, double *scratch) {
    const double leeway = 4;
    double *middle = end, *there = scratch;
    for (uint32_t i = 0; i < trial->size; i++)
        middle[i] = isfinite(end[i]) ? (trial->y[i] + end[i]) / 2 : trial->y[i];
    find_noise_at(trial, trial->time + trial->step / 2, middle, there, scratch + trial->size);
    for (uint32_t i = 0; i < trial->size; i++)
        noise[i] = leeway * there[i] < noise[i] ? leeway * there[i] : noise[i];
}

/* Terms that begin at 0 show their rounding only later in the step. */
static void find_noise(orr_trial *trial, bool solvable, double *noise, double *scratch) {
    const orr_system *system = trial->system;
    double *end = memcpy(scratch, trial->y, trial->size * sizeof *end), *later = end + trial->size;
    if (solvable)
        step_roughly(trial, end);
    if (solvable && tame_slopes(trial, end))
        step_roughly(trial, end);
    find_noise_at(trial, trial->time, trial->y, noise, later);
    bool begins = false;
    for (uint32_t i = 0; i < trial->size; i++)
        begins |= fabs(end[i]) > 2 * fabs(trial->y[i]);
    memset(later, 0, trial->size * sizeof *later);
    if (begins && system->rounding)
        system->rounding(system->data, trial->time + trial->step, end, later);
    for (uint32_t i = 0; i < trial->size; i++)
        noise[i] = isfinite(later[i]) ? MAX(later[i], noise[i]) : noise[i];
    if (!system->rootless)
        keep_lasting_noise(trial, end, noise, later);
}

/* Turns the noise in rates into that in their variables, over a few steps or until they forget it. */
static void integrate_noise(const orr_trial *trial, double *noise, double *decay, double *in_rates) {
    memset(decay, 0, trial->size * sizeof *decay);
    ORR_EACH(entry, &trial->work->jacobian) {
        noise[entry->row] += DBL_EPSILON * fabs(entry->value * trial->y[entry->column]);
        decay[entry->row] -= entry->row == entry->column ? entry->value : 0;
    }
    for (uint32_t i = 0; i < trial->size; i++) {
        in_rates[i] = isfinite(noise[i]) ? noise[i] : 0;
        noise[i] = orr_trial_is_unknown(trial, i) ? 0 : noise[i] / MAX(1 / trial->step, decay[i]);
    }
}

/* How much noise can reach each variable from one other, along chains of the Jacobian's entries. */
static void follow_chains(const orr_trial *trial, const double *decay, double *reach) {
    enum { SWEEPS = 3 };
    const orr_partials *entries = &trial->work->jacobian;
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (uint32_t k = 0; k < entries->length; k++) {
            const orr_partial *entry = &entries->at[sweep % 2 ? entries->length - 1 - k : k];
            double passed =
                fabs(entry->value) * reach[entry->column] / MAX(1 / trial->step, decay[entry->row]);
            if (entry->row != entry->column && passed > reach[entry->row])
                reach[entry->row] = passed;
        }
    }
}

/* Solves for what the noise in the rates does, with four patterns of signs, so that it does not vanish in all
 * of them. */
static void solve_for_noise(const orr_trial *trial, const double *in_rates) {
    for (uint32_t i = 0; i < trial->size; i++) {
        orr_four signs = {1, i & 1 ? -1 : 1, i & 2 ? -1 : 1, __builtin_parity(i / 4) ? -1 : 1};
        trial->work->modes.at[trial->lu->order->rank[i]] = (orr_quad){signs * in_rates[i]};
    }
    orr_quad_lu_solve(trial->lu, trial->work->modes.at);
}

static double noise_passed(const orr_trial *trial, uint32_t index) {
    const orr_quad *passed = &trial->work->modes.at[trial->lu->order->rank[index]];
    double most = 0;
    for (int k = 0; k < 4; k++)
        most = fmax(most, fabs(passed->re[k]) + fabs(passed->im[k]));
    return most;
}

/* Near a double root, the slope overstates how far noise moves an unknown, and the slope as far off as that
 * understates it. Their geometric mean is right. */
static void pass_noise_to_unknowns(orr_trial *trial, double *point, const double *in_rates, double *noise) {
    bool is_lost = false;
    solve_for_noise(trial, in_rates);
    for (uint32_t i = 0; i < trial->size; i++) {
        /* What a root drains may forget its noise by way of an unknown, which only the solve shows. */
        noise[i] = fmax(trial->system->rootless ? noise[i] : 0, noise_passed(trial, i));
        point[i] = trial->y[i] + (orr_trial_is_unknown(trial, i) ? copysign(noise[i], trial->y[i]) : 0);
        is_lost |= orr_trial_is_unknown(trial, i) && noise[i] > fabs(trial->y[i]);
    }
    orr_trial moved = *trial;
    moved.y = point;
    moved.has_jacobian = false;
    if (!is_lost)
        return;
    bool solvable = orr_trial_linearise(&moved);
    if (solvable) {
        orr_quad_lu_pivot(moved.lu, true);
        factor_roughly(&moved);
        solve_for_noise(&moved, in_rates);
    }
    for (uint32_t i = 0; i < trial->size; i++)
        noise[i] = fmin(noise[i], solvable ? sqrt(noise[i]) * sqrt(noise_passed(&moved, i)) : 0);
    trial->has_jacobian = false;
}

/* A variable that reads a noisy one is noisy too. Chains overstate that where feedback holds the noise down.
 * The factors of step_roughly() overstate it where flows that cancel conserve a sum, so the less of the two
 * counts. `in_rates` is overwritten. */
static void pass_noise_on(orr_trial *trial, const double *decay, double *in_rates, double *noise) {
    solve_for_noise(trial, in_rates);
    for (uint32_t i = 0; i < trial->size; i++)
        in_rates[i] = trial->y[i] + noise[i];
    tame_slopes(trial, in_rates);
    double *reach = memcpy(in_rates, noise, trial->size * sizeof *noise);
    follow_chains(trial, decay, reach);
    /* One that a root brings to rest has a floor already, and the root's slope overstates what reaches it. */
    for (uint32_t i = 0; i < trial->size; i++)
        if (!trial->stepper->scales.at[i].depth)
            noise[i] = fmax(noise[i], MIN(noise_passed(trial, i), reach[i]));
}

/* The explicit pair estimates stiffness from the variables with the tightest tolerances, which may be tiny
 * ones that are not stiff at all. A variable that forgets its past well within a step shows it in any units.
 */
static void look_for_stiffness(const orr_trial *trial, const double *decay) {
    orr_stepper *stepper = trial->stepper;
    for (uint32_t i = 0; !stepper->stride.stiff && i < trial->size; i++) {
        double step = MIN(stepper->longest, trial->step);
        if (stiffness_to_vote_on(decay[i] * step, step, trial->time - stepper->cut_at, stepper->stride.life) >
            stiff_above) {
            stepper->stride.stiff = true;
            stepper->votes = 0;
        }
    }
}

static bool matters(const orr_trial *trial, uint32_t index, double floor) {
    const orr_solver_options *options = &trial->stepper->options;
    double size = fabs(trial->system->algebraic ? trial->rates[index] : trial->y[index]);
    return floor > least_effect * (options->atol + options->rtol * size);
}

/* One long step of the linearly implicit Euler method shows where each variable is heading. */
static void add_scales_ahead(orr_trial *trial, double *floors) {
    orr_workspace *work = trial->work;
    const uint32_t *rank = trial->lu->order->rank;
    double shift = 1 / (look_ahead * trial->step);
    orr_array_reserve(&work->modes, trial->size);
    for (uint32_t i = 0; i < trial->size; i++)
        work->modes.at[rank[i]] = (orr_quad){{trial->rates[i]}};
    orr_quad_lu_factor(trial->lu, &work->jacobian, &(orr_quad){{shift, shift, shift, shift}});
    orr_quad_lu_solve(trial->lu, work->modes.at);
    for (uint32_t i = 0; i < trial->size; i++) {
        double change = fabs(work->modes.at[rank[i]].re[0]);
        floors[i] += isfinite(change) && !orr_trial_is_unknown(trial, i)
                         ? share_ahead * trial->stepper->options.rtol * change
                         : 0;
    }
}

/* Unlike a variable's floor, that of a trace is no lower for a short step. Beside the branch point of a root
 * it is far too high for the longer steps that follow. */
static uint8_t lifetime_of(const orr_trial *trial) {
    const double fleeting = 1e-9; /* of the time */
    const orr_system *system = trial->system;
    return system->algebraic && trial->step < MAX(system->grain, fleeting * fabs(trial->time)) ? 1 : LIFETIME;
}

void orr_trial_find_floors(orr_trial *trial) {
    orr_stepper *stepper = trial->stepper;
    const orr_system *system = trial->system;
    bool solvable = !system->algebraic && orr_trial_linearise(trial),
         by_gsl = orr_stepper_uses_gsl(stepper, system);
    orr_array_reserve(&trial->work->stages, 5 * (size_t)trial->size);
    double *floors = trial->work->stages.at;
    if (solvable && system->rows)
        orr_quad_lu_pivot(trial->lu, true);
    find_noise(trial, solvable, floors, floors + trial->size);
    if (!system->algebraic)
        integrate_noise(trial, floors, floors + trial->size, floors + 2 * (size_t)trial->size);
    if (solvable && system->rows)
        pass_noise_to_unknowns(trial, floors + trial->size, floors + 2 * (size_t)trial->size, floors);
    else if (solvable)
        pass_noise_on(trial, floors + trial->size, floors + 2 * (size_t)trial->size, floors);
    if (solvable && !by_gsl && !system->rows)
        look_for_stiffness(trial, floors + trial->size);
    for (uint32_t i = 0; i < trial->size; i++)
        floors[i] = (isfinite(floors[i]) ? noise_gain * floors[i] : 0) +
                    (system->rows ? faded * stepper->scales.at[i].peak : 0);
    if (solvable && !stepper->options.atol && (!system->rows || orr_trial_linearise(trial)))
        add_scales_ahead(trial, floors);
    stepper->longest = 0;
    stepper->floors_left = stepper->calls.length = 0; /* GSL's calls could no longer be replayed */
    for (uint32_t i = 0; i < trial->size; i++) {
        stepper->scales.at[i].floor = matters(trial, i, floors[i]) ? floors[i] : 0;
        stepper->floors_left = stepper->scales.at[i].floor ? lifetime_of(trial) : stepper->floors_left;
        trial->absolute[i] = orr_stepper_absolute(stepper, i);
    }
}

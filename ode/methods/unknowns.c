/* Solves a system's implicit equations at one instant, by Newton's method with bounds. A step is halved until
 * the correction after it is smaller (Deuflhard, 2004), which no scaling of the equations affects. */
#include "ode/methods/methods.h"

#include <float.h>
#include <string.h>

enum { MOST_ITERATIONS = 300, MOST_HALVINGS = 64, MOST_STARTS = 12 };
static const double converged = 1e-3; /* tolerances */
/* An unknown that would move by no more tolerances than this stays, so that it crosses no threshold again. */
static const double negligible_move = 2;
static const double branch_slope =
    1e100;                             /* that of a root on its branch point, which holds for no distance */
static const double vanished = 1e-30;  /* of its first value: a double root at 0 is never reached */
static const double most_noise = 1e-3; /* rounding times the condition number, in a regular system */

typedef struct {
    orr_trial trial; /* whose `y` is the iterate */
    const orr_row *rows;
    double *y, *residuals, *step, *next, *correction, *first, *allowed;
    orr_lu *lu;
    bool was_regular; /* at some iterate */
} search;

#define EACH_UNKNOWN(i, self)                                                                                \
    for (uint32_t i = 0; i < (self)->trial.size; i++)                                                        \
        if ((self)->rows[i].kind == ORR_ROW_UNKNOWN)

static double tolerance(const search *self, uint32_t i) {
    return orr_stepper_absolute(self->trial.stepper, i) +
           self->trial.stepper->options.rtol * fabs(self->y[i]);
}

/* False if one is not finite. */
static bool find_residuals(const search *self, const double *y, double *residuals) {
    bool finite = true;
    self->trial.system->rates(self->trial.system->data, self->trial.time, y, residuals);
    for (uint32_t i = 0; i < self->trial.size; i++) {
        residuals[i] = self->rows[i].kind == ORR_ROW_UNKNOWN ? residuals[i] : 0;
        finite &= isfinite(residuals[i]) != 0;
    }
    return finite;
}

/* Whether the residuals are explained by rounding, and by so many tolerances in the unknowns. */
static bool is_balanced(const search *self, double tolerances, bool thoroughly) {
    const orr_system *system = self->trial.system;
    memset(self->allowed, 0, self->trial.size * sizeof *self->allowed);
    if (thoroughly && system->rounding)
        system->rounding(system->data, self->trial.time, self->y, self->allowed);
    ORR_EACH(entry, &self->trial.work->jacobian) {
        double doubt = DBL_EPSILON * fabs(self->y[entry->column]);
        if (self->rows[entry->column].kind == ORR_ROW_UNKNOWN)
            doubt += tolerances * tolerance(self, entry->column);
        if (fabs(entry->value) < branch_slope && isfinite(doubt))
            self->allowed[entry->row] += fabs(entry->value) * doubt;
    }
    EACH_UNKNOWN(i, self)
    if (!(fabs(self->residuals[i]) <= 4 * self->allowed[i] && self->allowed[i] < INFINITY))
        return false;
    return true;
}

static bool factor(search *self) {
    self->trial.has_jacobian = false;
    orr_trial_linearise(&self->trial);
    self->lu = orr_trial_factor_unknowns(&self->trial);
    return self->lu;
}

/* Whether rounding leaves the solution any digits, by the power method on the inverse times the magnitudes.
 */
static bool is_regular(const search *self) {
    double *vector = self->correction, *product = self->next, size = 0, last = 0;
    for (uint32_t i = 0; i < self->trial.size; i++)
        vector[i] = self->rows[i].kind == ORR_ROW_UNKNOWN ? fabs(self->y[i]) ?: 1 : 0;
    for (int power = 0; power < 3; power++) {
        memset(product, 0, self->trial.size * sizeof *product);
        ORR_EACH(entry, &self->trial.work->jacobian)
            if (self->rows[entry->row].kind == ORR_ROW_UNKNOWN)
                product[entry->row] += DBL_EPSILON * fabs(entry->value * vector[entry->column]) *
                                       orr_irregular(entry->row + power);
        orr_lu_solve(self->lu, product);
        last = size;
        size = 0;
        EACH_UNKNOWN(i, self)
        size += fabs(vector[i] = product[i]);
    }
    return size <= most_noise * last;
}

static void move(const search *self, double share) {
    memcpy(self->next, self->y, self->trial.size * sizeof *self->y);
    EACH_UNKNOWN(i, self) {
        const orr_row *row = &self->rows[i];
        double value =
            self->y[i] + share * (CLAMP(self->y[i] + self->step[i], row->lo, row->hi) - self->y[i]);
        value = fabs(value) < vanished * fabs(self->first[i]) ? 0 : value;
        self->next[i] = CLAMP(value, row->lo, row->hi);
    }
}

/* The size of the correction at `next` beside that of the step, squared. It is negative if they point the
 * same way, and NaN outside the equations' domain. */
static double contraction(const search *self) {
    if (!find_residuals(self, self->next, self->correction))
        return NAN;
    orr_lu_solve(self->lu, self->correction);
    double before = 0, after = 0, along = 0;
    EACH_UNKNOWN(i, self) {
        double scale = fabs(self->y[i]) + fabs(self->step[i]) + tolerance(self, i);
        double step = self->step[i] / scale, correction = self->correction[i] / scale;
        before += step * step;
        after += correction * correction;
        along += step * correction;
    }
    return (along > 0 ? -after : after) / before;
}

typedef enum { MOVED, SOLVED, STUCK } outcome;

static outcome iterate(search *self) {
    size_t bytes = self->trial.size * sizeof *self->y;
    if (!find_residuals(self, self->y, self->residuals) || !factor(self))
        return STUCK;
    orr_lu_solve(self->lu, memcpy(self->step, self->residuals, bytes));
    double size = 0;
    EACH_UNKNOWN(i, self)
    size = fmax(size, isfinite(self->step[i]) ? fabs(self->step[i]) / tolerance(self, i) : INFINITY);
    if (size <= converged && is_balanced(self, converged, false)) {
        move(self, 1);
        memcpy(self->y, self->next, bytes);
        return SOLVED;
    }
    if (is_balanced(self, 0, false))
        return SOLVED;
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        double share = ldexp(1, -halvings);
        move(self, share);
        double left = contraction(self);
        if (!halvings && !(fabs(left) < 0.25) && is_balanced(self, size <= 1, true))
            return SOLVED;
        if (memcmp(self->y, self->next, bytes) == 0)
            break;
        if (left >= -1 - DBL_EPSILON * self->trial.size && left <= 1 - share / 2) {
            memcpy(self->y, self->next, bytes);
            return MOVED;
        }
    }
    return STUCK;
}

/* Later starts lie ever further from the first, on alternate sides, or anywhere between two bounds. */
static void choose_start(const search *self, const double *y, unsigned start) {
    static const double reach[MOST_STARTS] = {0, 1e-3, -1e-3, 0.3, -0.3, 3, -3, 30, -30, 1e3, -1e3, 1e6};
    EACH_UNKNOWN(i, self) {
        const orr_row *row = &self->rows[i];
        double first = CLAMP(isfinite(y[i]) ? y[i] : 0, row->lo, row->hi), spread = orr_irregular(i + start);
        double scale = fmax(fabs(first), self->trial.stepper->scales.at[i].peak) ?: 1;
        double value = first + reach[start] * spread * scale;
        if (value < row->lo || value > row->hi)
            value = isfinite(row->hi - row->lo)
                        ? row->lo + (spread - 0.5) * (row->hi - row->lo)
                        : first + (CLAMP(value, row->lo, row->hi) - first) / (1 + 1 / fabs(reach[start]));
        self->y[i] = self->first[i] = value;
    }
}

static orr_fault solve(search *self, const double *y, bool is_first) {
    bool was_finite = false;
    for (unsigned start = 0; start < MOST_STARTS; start++) {
        choose_start(self, y, start);
        outcome found = MOVED;
        self->lu = NULL;
        for (int i = 0; i < MOST_ITERATIONS && found == MOVED; i++)
            found = iterate(self);
        if (found == SOLVED)
            return !(is_first || start) || is_regular(self) ? ORR_FAULT_NONE : ORR_FAULT_SINGULAR;
        choose_start(self, y, start);
        bool finite = find_residuals(self, self->y, self->residuals);
        was_finite |= finite;
        self->was_regular |= finite && factor(self) && is_regular(self);
    }
    return was_finite && !self->was_regular ? ORR_FAULT_SINGULAR : ORR_FAULT_NO_SOLUTION;
}

static search begin_search(orr_stepper *stepper, const orr_system *system, orr_workspace *work, double time,
                           const double *y) {
    enum { VECTORS = 7 };
    size_t size = stepper->curves.length;
    orr_array_reserve(&work->iterates, VECTORS * size);
    double *at = memcpy(work->iterates.at, y, size * sizeof *y);
    if (system->loosen)
        system->loosen(system->data, true);
    return (search){{stepper, system, work, (uint32_t)size, time, .y = at},
                    system->rows,
                    at,
                    at + size,
                    at + 2 * size,
                    at + 3 * size,
                    at + 4 * size,
                    at + 5 * size,
                    at + 6 * size};
}

static void end_search(const search *self) {
    if (self->trial.system->loosen)
        self->trial.system->loosen(self->trial.system->data, false);
}

orr_fault orr_unknowns_solve(orr_stepper *stepper, const orr_system *system, orr_workspace *work, double time,
                             double *y, bool exactly) {
    search self = begin_search(stepper, system, work, time, y);
    orr_fault fault = solve(&self, y, !stepper->stride.natural);
    end_search(&self);
    EACH_UNKNOWN(i, &self)
    if (!fault && (exactly || !(fabs(self.y[i] - y[i]) <= negligible_move * tolerance(&self, i))))
        y[i] = self.y[i];
    return fault;
}

/* The determinant of the slopes changes sign at a fold, so it has both signs between two branches. Where a
 * branch is only steep, as a square law is at 0, it keeps its sign. Each unknown goes its own share of the
 * way, so that two like folds do not cancel. */
static bool folds_between(search *self, const double *from, const double *to) {
    enum { PROBES = 24 };
    int first = 0;
    for (uint32_t probe = 0; probe < PROBES; probe++) {
        EACH_UNKNOWN(i, self) {
            double share = orr_irregular((probe + 1) * (i + 1)) - 0.5;
            self->y[i] = from[i] + (probe % 2 ? share : share * share * share) * (to[i] - from[i]);
        }
        int sign = factor(self) && is_regular(self) ? orr_lu_sign(self->lu) : 0;
        if (sign * first < 0)
            return true;
        first = first ?: sign;
    }
    return false;
}

bool orr_unknowns_change_branch(orr_trial *trial, double time, const double *end) {
    const double noticeable = 10; /* tolerances */
    bool moves = false;
    for (uint32_t i = 0; i < trial->size; i++)
        moves |= orr_trial_is_unknown(trial, i) &&
                 fabs(end[i] - trial->y[i]) >
                     noticeable * (orr_stepper_resolution(trial->stepper, i, fabs(end[i])) +
                                   trial->stepper->scales.at[i].floor);
    if (!moves)
        return false;
    search self = begin_search(trial->stepper, trial->system, trial->work, time, end);
    bool folds = folds_between(&self, trial->y, end);
    end_search(&self);
    trial->has_jacobian = false;
    return folds;
}

void orr_unknowns_name(GString *names, uint32_t count, const char *name) {
    enum { MOST_NAMED = 8 };
    if (count < MOST_NAMED)
        g_string_append_printf(names, "%s'%s'", count ? ", " : "", name);
    else if (count == MOST_NAMED)
        g_string_append(names, " and others");
}

char *orr_unknowns_explain(const orr_stepper *stepper, const char *names, uint32_t count, double time) {
    const orr_solver_options *options = &stepper->options;
    g_autofree char *method =
        g_strdup_printf("the method '%s' cannot solve implicit equations; use `auto`",
                        options->custom ? options->custom->name : orr_method_names[options->method]);
    return g_strdup_printf(
        "the unknown%s %s cannot be solved for at time %g: %s", count > 1 ? "s" : "", names, time,
        stepper->fault == ORR_FAULT_EXPLICIT_ONLY ? method
        : stepper->fault == ORR_FAULT_SINGULAR
            ? "the equations are singular there, or of an index above 1"
            : "no solution is found within the bounds; if there is one, give a nearer `guess`");
}

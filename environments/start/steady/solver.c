/* The matrix of an implicit step, and the turns in the path of an unknown. */
#include "environments/start/steady/solver.h"

static const double BENT = 1e-3; /* a change in a slope, relative */
/* A turn is a return by this share of the range, and by more than this share of the scale. */
static const double LEAST_SWING = 0.03, LEAST_MOTION = 1e-7;

void orr_settler_init(orr_settler *s, const orr_equations *eq, orr_run *run) {
    *s = (orr_settler){.eq = eq,
                       g_new0(orr_interval, eq->count),
                       .moves = g_new0(bool, eq->count),
                       .matrix = eq->jacobian,
                       orr_lu_new(eq->pattern)};
    orr_evaluator_init(&s->evaluator, eq, run);
    s->scale = s->evaluator.scale;
    s->matrix.at = g_memdup2(eq->jacobian.at, eq->jacobian.length * sizeof *eq->jacobian.at);
}

void orr_settler_clear(orr_settler *s) {
    orr_evaluator_clear(&s->evaluator);
    g_free(s->seen);
    g_free(s->moves);
    g_free(s->matrix.at);
    orr_lu_free(s->lu);
}

bool orr_slopes_differ(const orr_equations *eq, const orr_operating_point *a, const orr_operating_point *b) {
    for (uint32_t k = 0; k < eq->jacobian.length; k++)
        if (fabs(b->slopes[k] - a->slopes[k]) > BENT * fabs(a->slopes[k]))
            return true;
    return false;
}

static bool is_flat(const orr_equations *eq, const double *slopes, const orr_unknown *unknown) {
    ORR_EACH_SLOPE(k, unknown) {
        if (slopes[k] != 0 && eq->unknowns.at[eq->jacobian.at[k].column].is_implicit)
            return false;
    }
    return true;
}

bool orr_settler_factor(orr_settler *s, const double *slopes, double shift) {
    for (uint32_t i = 0; i < s->eq->count; i++) {
        const orr_unknown *unknown = &s->eq->unknowns.at[i];
        double diagonal = i < s->eq->stages ? 1 : s->moves[i] ? shift : s->fastest;
        if (unknown->is_implicit) /* one on a double root is held */
            diagonal = is_flat(s->eq, slopes, unknown) ? s->fastest : 0;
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

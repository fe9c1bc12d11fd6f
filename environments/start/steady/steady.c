/* Between runs and the equations of their rest: reading each start, solving once for each, and writing back.
 */
#include "environments/start/steady/steady.h"

#include "environments/model/continuous/dynamics.h"
#include "environments/model/expression.h"
#include "environments/model/plant_part.h"
#include "environments/runtime/team.h"
#include "environments/start/handover/handover.h"
#include "environments/start/steady/attempt.h"

#include <pthread.h>

enum { MOST_REMEMBERED = 1 << 22 };   /* bytes of starts, besides the first */
static const double CONFIRMED = 1e-8; /* of its scale: how near a coarse stage must bring a state to count */

static const double LAYER = 1e-2, THIN_LAYER = 1e-6; /* see settle_on_slides() */

/* What a warm-up hands over is held. */
static const orr_equations_request settling = {.holds = orr_coarse_keeps, .holds_initials = true};

/* What one start leads to. Runs share it by reference. */
typedef struct {
    GBytes *start;
    orr_run *run;  /* the first to have that start */
    double *slots; /* at the start, and then at rest */
    orr_work work;
    GError *error;
} solution;

struct orr_steady {
    orr_equations *fine, *coarse; /* the second is NULL without `coarse: {dt}` */
    orr_equations_slides slides;  /* all that there could be */
    orr_settling how;
    pthread_mutex_t lock;
    GHashTable *solutions; /* by their starts */
    size_t remembered;
};

/* All that the result depends on: the slots, and each change along a dead time. */
static GBytes *describe_start(const orr_equations *eq, const orr_run *run, const double *slots) {
    GByteArray *bytes =
        g_byte_array_append(g_byte_array_new(), (const void *)slots, eq->slot_count * sizeof *slots);
    ORR_EACH(line, &eq->unknowns) {
        if (line->kind != ORR_UNKNOWN_LINE || line->target == ORR_NO_INDEX)
            continue;
        double entry[] = {0, NAN};
        for (uint32_t age = orr_engine_line_length(run->engine, run->lane, line->target); age > 0; age--) {
            double value = orr_engine_line(run->engine, run->lane, line->target, age);
            if (value == entry[1])
                continue;
            entry[0] = age;
            entry[1] = value;
            g_byte_array_append(bytes, (const void *)entry, sizeof entry);
        }
    }
    return g_byte_array_free_to_bytes(bytes);
}

static void write_run(const orr_equations *eq, orr_run *run, const double *rest) {
    for (uint32_t i = 0; i < eq->count; i++) {
        const orr_unknown *unknown = &eq->unknowns.at[i];
        if (unknown->cell != ORR_NO_INDEX)
            run->timeline.cells.at[unknown->cell] = rest[i];
        if (unknown->target == ORR_NO_INDEX)
            continue;
        if (unknown->kind == ORR_UNKNOWN_STATE)
            orr_engine_set_state(run->engine, run->lane, unknown->target, rest[i]);
        else if (unknown->kind == ORR_UNKNOWN_LINE)
            orr_engine_fill_line(run->engine, run->lane, unknown->target, rest[i]);
        else
            orr_engine_set_signal(run->engine, run->lane, unknown->target, rest[i]);
    }
    const orr_plant_part *plant = run->model->plant;
    for (uint32_t i = 0; plant && i < plant->input_cells.length; i++)
        orr_engine_set_input(run->engine, run->lane, i, run->timeline.cells.at[plant->input_cells.at[i]]);
}

static uint64_t steps_of(const orr_attempt *t) {
    return (uint64_t)(t->s.evaluations + t->plain.steps);
}

static void conclude(orr_attempt *t, solution *found, uint32_t count) {
    found->work.settle_steps += steps_of(t);
    found->work.residual = t->heading.residual;
    for (uint32_t i = 0; i < count; i++)
        found->slots[i] = t->end.slots[i] + 0.0; /* which is never -0 */
    if (found->error || orr_run_is_halted(found->run, &found->error))
        return;
    if (t->is_found)
        orr_attempt_check_faults(t, &found->error);
    else
        orr_attempt_refuse(t, &found->error);
}

/* A longer step may trip a latch or miss a limit cycle, so what the coarse stage would hand over is only
 * compared with where the way from the start has led. */
static void count_coarse_work(const orr_attempt *coarse, const orr_attempt *fine, orr_work *work) {
    const orr_equations *from = coarse->s.eq, *to = fine->s.eq;
    work->settle_steps += work->coarse_steps = steps_of(coarse);
    work->coarse_time = coarse->is_found ? coarse->plain.time * from->dt : 0;
    for (uint32_t i = to->states, k = from->states; coarse->is_found && i < to->count && k < from->count;
         i++, k++)
        work->moved_states += g_str_equal(to->unknowns.at[i].name, from->unknowns.at[k].name) &&
                              orr_attempt_offset(fine, i, coarse->end.slots[k]) <= CONFIRMED;
}

/* The solver can follow a slide here only by chattering. So a plant that may have one is tried again, in
 * equations where a layer leads onto each, in this share of its shortest time scale. Their rest points are
 * exact, but one that depends on the way is refined in a thinner layer, if that goes easily. */
static void settle_on_slides(const struct orr_steady *steady, orr_attempt *plain, double layer,
                             solution *found) {
    const double small = 1e-3;     /* the scale of a weight until it has one, since it rises from nothing */
    const double rounding = 1e-12; /* of a scale: what is left of a speed that friction holds at 0 */
    uint32_t count = steady->fine->count;
    orr_equations_request request = settling;
    request.slides = steady->slides;
    request.approach = layer * steady->fine->dt * (plain->quickest ?: 1);
    g_autoptr(orr_equations) eq = orr_equations_new(found->run->model, &request);
    if (!eq || !eq->pattern)
        return conclude(plain, found, count);
    g_autofree double *slots =
        memcpy(orr_equations_read(eq, found->run), plain->start, count * sizeof *slots);
    g_auto(orr_attempt) t;
    orr_attempt_init(&t, eq, found->run, slots, steady->how, &found->error);
    for (uint32_t i = count; i < eq->count; i++)
        t.plain.stepper.scales.at[i - eq->continuous].peak = t.s.scale[i] = small;
    t.is_brief = layer == THIN_LAYER;
    orr_attempts_settle(&t, 1);
    if (t.is_brief && !t.is_found) {
        found->work.settle_steps += steps_of(&t);
        return;
    }
    if (!t.is_found && t.has_run_off && plain->has_run_off)
        orr_attempt_search(plain);
    for (uint32_t i = eq->continuous; i < count; i++)
        t.end.slots[i] = fabs(t.end.slots[i]) < rounding * t.s.scale[i] ? 0 : t.end.slots[i];
    if (!t.is_brief) /* the one that is not concluded */
        found->work.settle_steps += steps_of(plain->is_found ? &t : plain);
    conclude(plain->is_found ? plain : &t, found, count);
    if (!found->error && t.is_found && t.heading.is_neutral && !t.is_brief)
        settle_on_slides(steady, plain, THIN_LAYER, found);
}

static orr_equations_slides find_slides(const orr_model *model) {
    orr_equations_slides slides = {0};
    ORR_EACH(block, &model->continuous->blocks)
        for (uint32_t k = 0; block->rhs && k < block->rhs->switches.length; k++)
            if (block->rhs->switches.at[k]->may_slide && !block->rhs->switches.at[k]->smooth)
                *orr_array_push(&slides) = (orr_equations_slide){block->rhs->switches.at[k]->source};
    return slides;
}

/* Rates in C may read anything, so their solutions are never shared. Another thread may have been first. */
static void remember(struct orr_steady *steady, solution *found) {
    pthread_mutex_lock(&steady->lock);
    if (steady->remembered < MOST_REMEMBERED && !found->error && !steady->fine->has_c_rates &&
        !g_hash_table_contains(steady->solutions, found->start)) {
        steady->remembered += g_bytes_get_size(found->start);
        g_hash_table_insert(steady->solutions, found->start, g_atomic_rc_box_acquire(found));
    }
    pthread_mutex_unlock(&steady->lock);
}

static void solve_together(struct orr_steady *steady, solution *const *pending, uint32_t count) {
    orr_attempt fine[ORR_WIDEST], coarse[ORR_WIDEST];
    uint32_t coarse_count = steady->coarse ? count : 0;
    for (uint32_t k = 0; k < coarse_count; k++) {
        g_autofree double *slots = orr_equations_read(steady->coarse, pending[k]->run);
        orr_attempt_init(&coarse[k], steady->coarse, pending[k]->run, slots, ORR_SETTLE_COARSELY, NULL);
        coarse[k].is_brief = steady->slides.length;
    }
    for (uint32_t k = 0; k < count; k++) {
        orr_attempt_init(&fine[k], steady->fine, pending[k]->run, pending[k]->slots, steady->how,
                         &pending[k]->error);
        fine[k].is_brief = steady->slides.length;
    }
    orr_attempts_settle(coarse, coarse_count);
    orr_attempts_settle(fine, count);
    for (uint32_t k = 0; k < count; k++) {
        if (fine[k].is_brief && !fine[k].is_found)
            settle_on_slides(steady, &fine[k], LAYER, pending[k]);
        else
            conclude(&fine[k], pending[k], steady->fine->count);
        if (steady->coarse) {
            count_coarse_work(&coarse[k], &fine[k], &pending[k]->work);
            orr_attempt_clear(&coarse[k]);
        }
        orr_attempt_clear(&fine[k]);
        remember(steady, pending[k]);
    }
}

static void solution_clear(void *data) {
    solution *found = data;
    g_bytes_unref(found->start);
    g_free(found->slots);
    g_clear_error(&found->error);
}

static void solution_unref(void *found) {
    g_atomic_rc_box_release_full(found, solution_clear);
}

/* One that is remembered, or pending, or else a new one, which it adds to those. */
static solution *solution_for(struct orr_steady *steady, orr_run *run, solution **pending, uint32_t *count) {
    orr_continuous_guess_delays(run);
    g_autofree double *slots = orr_equations_read(steady->fine, run);
    g_autoptr(GBytes) start = describe_start(steady->fine, run, slots);
    pthread_mutex_lock(&steady->lock);
    solution *found = g_hash_table_lookup(steady->solutions, start);
    for (uint32_t k = 0; k < *count && !found && !steady->fine->has_c_rates; k++)
        found = g_bytes_equal(pending[k]->start, start) ? pending[k] : NULL;
    found = found ? g_atomic_rc_box_acquire(found) : NULL;
    pthread_mutex_unlock(&steady->lock);
    if (found)
        return found;
    solution fresh = {g_steal_pointer(&start), run, g_steal_pointer(&slots)};
    return pending[(*count)++] = g_atomic_rc_box_dup(sizeof fresh, &fresh);
}

static void take_solution(orr_run *run, const solution *found, GError **error) {
    run->work.settle_steps += found->work.settle_steps;
    run->work.coarse_steps += found->work.coarse_steps;
    run->work.coarse_time += found->work.coarse_time;
    run->work.moved_states += found->work.moved_states;
    run->work.residual = found->work.residual;
    if (found->error)
        orr_error_merge(error, found->error);
    else
        write_run(run->model->steady->fine, run, found->slots);
}

void orr_steady_start(orr_run *runs, uint32_t count) {
    struct orr_steady *steady = runs->model->steady;
    g_autofree solution **found = g_new0(solution *, count);
    solution *pending[ORR_WIDEST];
    for (uint32_t k = 0, waiting = 0; k < count; k++) {
        if (!runs[k].timeline.failure)
            found[k] = solution_for(steady, &runs[k], pending, &waiting);
        if (k + 1 < count && waiting < (steady->fine->order ? ORR_WIDEST : 1))
            continue;
        solve_together(steady, pending, waiting);
        waiting = 0;
    }
    for (uint32_t k = 0; k < count; k++) {
        if (found[k])
            take_solution(&runs[k], found[k], &runs[k].timeline.failure);
        g_clear_pointer(&found[k], solution_unref);
    }
}

static void steady_free(void *data) {
    struct orr_steady *steady = data;
    orr_equations_free(steady->fine);
    orr_equations_free(steady->coarse);
    g_free(steady->slides.at);
    g_hash_table_unref(steady->solutions);
    pthread_mutex_destroy(&steady->lock);
    g_free(steady);
}

struct orr_steady *orr_steady_new(orr_compiler *compiler) {
    orr_model *model = compiler->model;
    const orr_spec *init = orr_spec_get(model->description, "init"), *coarse = orr_spec_get(init, "coarse");
    struct orr_steady *steady = orr_model_own(model, g_new0(struct orr_steady, 1), steady_free);
    pthread_mutex_init(&steady->lock, NULL);
    steady->solutions = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, NULL, solution_unref);
    steady->how = orr_spec_says(init, "unstable", "allow") ? ORR_SETTLE_NEAREST
                  : orr_spec_says(init, "coarse", "none")  ? ORR_SETTLE_BY_STEPPING
                                                           : ORR_SETTLE_SHORT_CUT;
    orr_equations_request request = settling;
    const orr_equations *fine = steady->fine = orr_equations_new(model, &request);
    if (!fine || fine->count == 0)
        return NULL;
    steady->slides = find_slides(model);
    const orr_spec *written = orr_spec_get(coarse, "dt");
    double dt = 0;
    if (!fine->pattern)
        orr_error_add(
            compiler->error, ORR_ERROR_LIMIT, orr_spec_place(init),
            "the plant is too large for a steady start; use `init: none` or `init: {burn_in: TIME}`");
    else if (written && orr_compile_constant(compiler, 0, written, &dt) && !(dt >= fine->dt && dt < INFINITY))
        orr_error_add(compiler->error, ORR_ERROR_SCENARIO, orr_spec_place(written),
                      "the coarse dt (%g s) must be finite, and at least the model's (%g s)", dt, fine->dt);
    else if ((request.coarse_dt = dt) > 0)
        steady->coarse = orr_equations_new(model, &request);
    if (steady->coarse && !steady->coarse->pattern)
        g_clear_pointer(&steady->coarse, orr_equations_free);
    return steady;
}

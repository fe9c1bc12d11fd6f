/* Between a run and the equations of its rest: reading the start, solving once for each, and writing back. */
#include "environments/start/steady/steady.h"

#include "environments/model/continuous/dynamics.h"
#include "environments/model/expression.h"
#include "environments/model/plant_part.h"
#include "environments/runtime/run.h"
#include "environments/runtime/team.h"
#include "environments/start/handover/handover.h"
#include "environments/start/steady/solver.h"

#include <pthread.h>

enum { MOST_REMEMBERED = 1 << 22 };   /* bytes of starts, besides the first */
static const double CONFIRMED = 1e-8; /* of its scale: how near a coarse stage must bring a state to count */

/* What one start leads to. A run that finds it locked waits for the one that is solving. */
typedef struct {
    pthread_mutex_t lock;
    double *rest; /* or NULL, until a solve succeeds */
    orr_work work;
} solution;

struct orr_steady {
    orr_equations *fine, *coarse; /* the second is NULL without `coarse: {dt}` */
    orr_equations_slides slides;  /* all that there could be */
    orr_settling how;
    pthread_mutex_t lock;
    GHashTable *solutions; /* by the bytes of their starts */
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

/* Gives the slots as the coarse stage would hand them over, or NULL. A longer step may trip a latch or miss a
 * limit cycle, so they are only compared with where the way from the start leads. */
static double *settle_coarsely(const struct orr_steady *steady, orr_run *run, orr_work *work) {
    g_auto(orr_settler) s;
    orr_settler_init(&s, steady->coarse, run);
    g_autofree double *slots = orr_equations_read(steady->coarse, run);
    orr_settled settled = {0};
    bool ok = orr_find_rest(&s, ORR_SETTLE_COARSELY, slots, &settled, NULL);
    work->settle_steps = work->coarse_steps = (uint64_t)s.evaluator.evaluations;
    work->coarse_time = ok ? settled.ticks * steady->coarse->dt : 0;
    return ok ? g_steal_pointer(&slots) : NULL;
}

static uint64_t count_confirmed(const orr_settler *s, const double *rest, const orr_equations *coarse,
                                const double *handed) {
    uint64_t count = 0;
    for (uint32_t i = s->eq->states, k = coarse->states; i < s->eq->count && k < coarse->count; i++, k++)
        count += g_str_equal(s->eq->unknowns.at[i].name, coarse->unknowns.at[k].name) &&
                 orr_offset(s, i, handed[k], rest[i]) <= CONFIRMED;
    return count;
}

/* What a warm-up hands over is held. */
static const orr_equations_request settling = {.holds = orr_coarse_keeps, .holds_initials = true};

static orr_equations_slides find_slides(const orr_model *model) {
    orr_equations_slides slides = {0};
    ORR_EACH(block, &model->continuous->blocks)
        for (uint32_t k = 0; block->rhs && k < block->rhs->switches.length; k++)
            if (block->rhs->switches.at[k]->may_slide && !block->rhs->switches.at[k]->smooth)
                *orr_array_push(&slides) = (orr_equations_slide){block->rhs->switches.at[k]->source};
    return slides;
}

/* Tries again with equations in which a thin layer leads onto each slide. Their rest points are exact. */
static bool settle_on_slides(const struct orr_steady *steady, const orr_settler *plain, double *slots,
                             orr_work *work) {
    const double small = 1e-3;     /* the scale of a weight until it has one, since it rises from nothing */
    const double quick = 0.01;     /* of the plant's shortest time scale */
    const double rounding = 1e-12; /* of a scale: what is left of a speed that friction holds at 0 */
    orr_run *run = plain->evaluator.run;
    orr_equations_request request = settling;
    request.slides = steady->slides;
    request.approach = quick * plain->eq->dt / (plain->fastest ?: 1);
    g_autoptr(orr_equations) eq = orr_equations_new(run->model, &request);
    if (!eq || !eq->pattern)
        return false;
    g_autofree double *rest = memcpy(orr_equations_read(eq, run), slots, plain->eq->count * sizeof *slots);
    g_auto(orr_settler) s;
    orr_settler_init(&s, eq, run);
    for (uint32_t i = plain->eq->count; i < eq->count; i++)
        s.scale[i] = small;
    orr_settled settled = {0};
    g_autoptr(GError) refusal = NULL;
    if (!orr_find_rest(&s, steady->how, rest, &settled, &refusal))
        return false;
    for (uint32_t i = 0; i < plain->eq->count; i++)
        slots[i] = i >= eq->continuous && fabs(rest[i]) < rounding * s.scale[i] ? 0 : rest[i];
    work->settle_steps += (uint64_t)s.evaluator.evaluations;
    work->residual = settled.residual;
    return true;
}

/* Takes `slots`, and on success makes them the solution's rest. */
static void solve(const struct orr_steady *steady, orr_run *run, double *slots, solution *found,
                  GError **error) {
    found->work = (orr_work){0};
    g_autofree double *handed = steady->coarse ? settle_coarsely(steady, run, &found->work) : NULL;
    g_auto(orr_settler) s;
    orr_settler_init(&s, steady->fine, run);
    s.stops_at_slides = steady->slides.length;
    orr_settled settled = {0};
    found->rest = slots;
    g_autoptr(GError) refusal = NULL;
    bool is_found = orr_find_rest(&s, steady->how, slots, &settled, &refusal);
    found->work.settle_steps += (uint64_t)s.evaluator.evaluations;
    found->work.residual = settled.residual;
    if (!is_found && !(settled.has_slid && settle_on_slides(steady, &s, slots, &found->work))) {
        g_clear_pointer(&found->rest, g_free);
        if (!orr_run_is_halted(run, error))
            orr_error_merge(error, refusal);
    }
    found->work.moved_states =
        handed && found->rest ? count_confirmed(&s, found->rest, steady->coarse, handed) : 0;
}

static void solution_free(void *data) {
    solution *found = data;
    pthread_mutex_destroy(&found->lock);
    g_free(found->rest);
    g_free(found);
}

/* Sets `*is_shared` unless the caller must free it. Rates in C may read anything, so theirs never is. */
static solution *solution_for(struct orr_steady *steady, GBytes *start, bool *is_shared) {
    pthread_mutex_lock(&steady->lock);
    solution *found = g_hash_table_lookup(steady->solutions, start);
    *is_shared = found || (steady->remembered < MOST_REMEMBERED && !steady->fine->has_c_rates);
    if (!found) {
        pthread_mutex_init(&(found = g_new0(solution, 1))->lock, NULL);
        steady->remembered += g_bytes_get_size(start);
        if (*is_shared)
            g_hash_table_insert(steady->solutions, g_bytes_ref(start), found);
    }
    pthread_mutex_unlock(&steady->lock);
    return found;
}

bool orr_steady_start(orr_run *run, GError **error) {
    struct orr_steady *steady = run->model->steady;
    orr_continuous_guess_delays(run);
    g_autofree double *slots = orr_equations_read(steady->fine, run);
    g_autoptr(GBytes) start = describe_start(steady->fine, run, slots);
    bool is_shared;
    solution *found = solution_for(steady, start, &is_shared);
    pthread_mutex_lock(&found->lock);
    if (!found->rest)
        solve(steady, run, g_steal_pointer(&slots), found, error);
    run->work.settle_steps += found->work.settle_steps;
    run->work.coarse_steps += found->work.coarse_steps;
    run->work.coarse_time += found->work.coarse_time;
    run->work.moved_states += found->work.moved_states;
    run->work.residual = found->work.residual;
    const double *rest = found->rest;
    pthread_mutex_unlock(&found->lock);
    bool ok = rest != NULL;
    if (ok)
        write_run(steady->fine, run, rest);
    if (!is_shared)
        solution_free(found);
    return ok;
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
    steady->solutions =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, solution_free);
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

/* Between a run and its network: reading the start, settling each part, and writing the result back. */
#include "environments/steady/steady.h"

#include "core/memory.h"
#include "environments/plant_part.h"
#include "environments/run.h"
#include "environments/steady/settler.h"

#include <orrery/limits.h>
#include <pthread.h>

/* The latest settling that succeeded. */
typedef struct {
    pthread_mutex_t lock;
    double *start; /* slots, then history */
    size_t bytes;
    double *rest;
    orr_settle_work work;
} memo;

typedef struct {
    orr_network *network;
    orr_settling how;
    memo latest;
} stage;

struct orr_steady {
    stage coarse, fine; /* the first has no network without `coarse: {dt}` */
};

/* The settler's memory. */

static void settler_clear(orr_settler *s) {
    void *arrays[] = {s->stepped.slots, s->stepped.rings, s->trial.slots, s->trial.rings,
                      s->rest,          s->position,      s->handed};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
    orr_sparse_clear(&s->lu);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(orr_settler, settler_clear)

static uint32_t line_count(const orr_network *network) {
    return network->graph ? network->graph->lines.length : 0;
}

static size_t state_bytes(const orr_settler *s) {
    return (s->network->slot_count + s->history_length) * sizeof(double);
}

/* Gives a state room for its history, after its slots. */
static bool make_room(const orr_settler *s, orr_network_state *state, GError **error) {
    double *slots = g_try_realloc(state->slots, state_bytes(s));
    if (slots)
        *state = (orr_network_state){slots, state->rings, slots + s->network->slot_count};
    return orr_memory_can_fill(slots, state_bytes(s)) ||
           orr_error_add(error, ORR_ERROR_LIMIT, ORR_NOWHERE, "no memory for the plant's dead times");
}

static bool allocate_work(orr_settler *s, GError **error) {
    const orr_network *network = s->network;
    if (!make_room(s, &s->trial, error))
        return false;
    memcpy(s->trial.slots, s->stepped.slots,
           network->slot_count * sizeof(double)); /* a nudge fills the rest */
    s->trial.rings = g_memdup2(s->stepped.rings, line_count(network) * sizeof(orr_ring));
    size_t variables = 0, slots = network->slot_count;
    if (network->has_c_rates)
        orr_continuous_variables(s->run->model, &variables);
    double *next = g_new0(double, 7 * slots + network->reads.length + MAX(network->widest_call, variables));
    double **arrays[] = {&s->rest,  &s->scale,    &s->peak,     &s->next,
                         &s->right, &s->solution, &s->diagonal, &s->linear};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        *arrays[i] = next + i * slots;
    s->call = s->linear + network->reads.length;
    memcpy(s->rest, s->stepped.slots, slots * sizeof(double));
    s->position = g_new0(uint32_t, network->nodes.length);
    return true;
}

/* Reading and writing the run. */

/* Those that the run has. */
static void read_states(const orr_settler *s, double *slots) {
    const orr_run *run = s->run;
    for (uint32_t i = 0; i < s->network->nodes.length; i++) {
        const orr_steady_node *node = &s->network->nodes.at[i];
        if (node->kind == ORR_NODE_CONTINUOUS)
            slots[i] = run->timeline.cells.at[node->cell];
        else if (node->kind == ORR_NODE_STATE && node->target != ORR_NO_INDEX)
            slots[i] = orr_engine_state(run->engine, run->lane, node->target);
    }
}

static void read_givens(orr_settler *s) {
    const orr_network *network = s->network;
    const orr_run *run = s->run;
    double *slots = s->stepped.slots = g_new0(double, network->slot_count);
    ORR_EACH(given, &network->parameters)
        slots[given->slot] = orr_engine_parameter(run->engine, run->lane, given->source);
    ORR_EACH(given, &network->cells)
        slots[given->slot] = run->timeline.cells.at[given->source];
    read_states(s, slots);
    if (network->coefficients)
        orr_program_run(network->coefficients, &(orr_inputs){{slots}}, slots + network->first_coefficient);
}

/* Resamples the running line, whose step may be shorter. */
static void read_line(orr_settler *s, const orr_steady_node *node, double initial) {
    const orr_run *run = s->run;
    const orr_graph *running = run->model->plant->graph;
    uint32_t kept =
        node->target == ORR_NO_INDEX ? 0 : orr_engine_line_length(run->engine, run->lane, node->target);
    double stretch =
        kept ? node->turn.period * s->network->dt /
                   (orr_graph_turn(running, running->lines.at[node->target].owner).period * running->dt)
             : 0;
    for (uint32_t age = 1; age <= s->stepped.rings[node->index].length; age++)
        *orr_line_at(&s->stepped, node->index, age) =
            kept ? orr_engine_line(run->engine, run->lane, node->target,
                                   (uint32_t)CLAMP(age * stretch, 1, kept))
                 : initial;
}

static bool read_run(orr_settler *s, GError **error) {
    const orr_network *network = s->network;
    uint32_t states = network->graph ? network->graph->states.length : 0, lines = line_count(network);
    read_givens(s);
    g_autofree double *start = g_new0(double, states + 2 * (size_t)lines + 1);
    if (network->start)
        orr_program_run(network->start, &(orr_inputs){{s->stepped.slots}}, start);
    s->stepped.rings = g_new(orr_ring, lines);
    for (size_t i = 0; i < lines; i++) {
        double length = start[states + 2 * i + 1];
        s->stepped.rings[i] =
            (orr_ring){s->history_length, length >= 1 ? (uint32_t)MIN(length, ORR_MAX_DELAY_STEPS) : 1};
        s->history_length += s->stepped.rings[i].length;
    }
    if (!make_room(s, &s->stepped, error))
        return false;
    for (uint32_t i = 0; i < network->nodes.length; i++) {
        const orr_steady_node *node = &network->nodes.at[i];
        if (node->kind == ORR_NODE_LINE)
            read_line(s, node, start[states + 2 * node->index]);
        else if (node->kind == ORR_NODE_STATE && node->target == ORR_NO_INDEX)
            s->stepped.slots[i] = start[node->index];
    }
    return true;
}

/* At rest a line holds one value, so resampling it is filling it. */
static void write_run(const orr_settler *s, orr_part part) {
    orr_run *run = s->run;
    ORR_EACH_NODE(i, part) {
        const orr_steady_node *node = &s->network->nodes.at[i];
        double value = s->stepped.slots[i];
        if (node->cell != ORR_NO_INDEX)
            run->timeline.cells.at[node->cell] = value;
        if (node->target == ORR_NO_INDEX)
            continue;
        if (node->kind == ORR_NODE_STATE)
            orr_engine_set_state(run->engine, run->lane, node->target, value);
        else if (node->kind == ORR_NODE_LINE)
            orr_engine_fill_line(run->engine, run->lane, node->target, value);
        else
            orr_engine_set_signal(run->engine, run->lane, node->target, value);
    }
}

/* Settling. */

static bool check_faults(const orr_settler *s, GError **error) {
    const orr_graph *graph = s->network->graph;
    if (!s->network->faults)
        return true;
    g_autofree double *found = g_new(double, graph->faults.length);
    orr_program_run(s->network->faults, &(orr_inputs){{s->rest}}, found);
    bool ok = true;
    for (uint32_t i = 0; i < graph->faults.length; i++)
        if (found[i] != 0)
            ok = error && !orr_error_is_full(*error) &&
                 orr_fault_refuse(s->run->model, &graph->faults.at[i], error);
    return ok;
}

/* Writes back each part that comes to rest. */
static bool settle_parts(orr_settler *s, orr_settling how, GError **error) {
    const orr_network *network = s->network;
    s->part = network->parts.at[0];
    orr_part_refresh(s, &s->stepped);
    ORR_EACH_NODE(i, s->part)
        s->trial.slots[i] = s->rest[i] = s->stepped.slots[i];
    write_run(s, s->part);
    bool ok = true;
    for (uint32_t i = 1; i < network->parts.length; i++) {
        s->part = network->parts.at[i];
        if (orr_run_is_halted(s->run, error))
            return false;
        if (orr_part_settle(s, how, error))
            write_run(s, s->part);
        else
            ok = false;
    }
    return ok && !orr_run_is_halted(s->run, error) && (how == ORR_SETTLE_COARSELY || check_faults(s, error));
}

static bool recall(memo *m, orr_settler *s) {
    pthread_mutex_lock(&m->lock);
    bool known = m->bytes == state_bytes(s) && memcmp(m->start, s->stepped.slots, m->bytes) == 0;
    if (known) {
        memcpy(s->stepped.slots, m->rest, s->network->nodes.length * sizeof(double));
        s->work = m->work;
    }
    pthread_mutex_unlock(&m->lock);
    return known;
}

/* Takes `start`. */
static void remember(memo *m, const orr_settler *s, double *start) {
    pthread_mutex_lock(&m->lock);
    g_free(m->start);
    g_free(m->rest);
    m->start = start;
    m->bytes = state_bytes(s);
    m->rest = g_memdup2(s->stepped.slots, s->network->nodes.length * sizeof(double));
    m->work = s->work;
    pthread_mutex_unlock(&m->lock);
}

static void report(const stage *st, orr_settle_work done, orr_work *work) {
    uint64_t steps = (uint64_t)ceil(done.evaluations);
    work->settle_steps += steps;
    work->residual = done.residual;
    work->moved_states += done.states;
    if (st->how == ORR_SETTLE_COARSELY) {
        work->coarse_steps += steps;
        work->coarse_time += done.ticks * st->network->dt;
    }
}

/* A longer step may trip a latch or miss a limit cycle, so what the `coarse` stage hands over is checked
 * against the way from the start. It may be NULL. */
static bool run_stage(stage *st, stage *coarse, orr_run *run, GError **error) {
    g_auto(orr_settler) s = {st->network, run};
    if (!read_run(&s, error))
        return false;
    if (coarse) {
        run_stage(coarse, NULL, run, NULL); /* what fails there is left to this stage */
        s.handed = g_memdup2(s.stepped.slots, st->network->nodes.length * sizeof(double));
        read_states(&s, s.handed);
    }
    bool ok = recall(&st->latest, &s);
    if (ok) {
        write_run(&s, (orr_part){.end = st->network->nodes.length});
    } else {
        g_autofree double *start = g_memdup2(s.stepped.slots, state_bytes(&s));
        ok = allocate_work(&s, error) && settle_parts(&s, st->how, error);
        if (ok && !st->network->has_c_rates) /* those may read anything */
            remember(&st->latest, &s, g_steal_pointer(&start));
    }
    report(st, s.work, &run->work);
    return ok;
}

bool orr_steady_start(orr_run *run, GError **error) {
    struct orr_steady *steady = run->model->steady;
    if (!run_stage(&steady->fine, steady->coarse.network ? &steady->coarse : NULL, run, error))
        return false;
    const orr_plant_part *plant = run->model->plant;
    for (uint32_t i = 0; plant && i < plant->input_cells.length; i++)
        orr_engine_set_input(run->engine, run->lane, i, run->timeline.cells.at[plant->input_cells.at[i]]);
    return true;
}

/* Compiling. */

static void steady_free(void *data) {
    struct orr_steady *steady = data;
    stage *stages[] = {&steady->coarse, &steady->fine};
    for (size_t i = 0; i < G_N_ELEMENTS(stages); i++) {
        orr_network_free(stages[i]->network);
        pthread_mutex_destroy(&stages[i]->latest.lock);
        g_free(stages[i]->latest.start);
        g_free(stages[i]->latest.rest);
    }
    g_free(steady);
}

struct orr_steady *orr_steady_new(orr_compiler *compiler) {
    orr_model *model = compiler->model;
    const orr_spec *coarse = orr_spec_get(orr_spec_get(model->description, "init"), "coarse");
    struct orr_steady *steady = orr_model_own(model, g_new0(struct orr_steady, 1), steady_free);
    pthread_mutex_init(&steady->coarse.latest.lock, NULL);
    pthread_mutex_init(&steady->fine.latest.lock, NULL);
    steady->coarse.how = ORR_SETTLE_COARSELY;
    steady->fine.how =
        g_strcmp0(orr_spec_text(coarse), "none") == 0 ? ORR_SETTLE_BY_STEPPING : ORR_SETTLE_SHORT_CUT;
    const orr_network *fine = steady->fine.network = orr_network_new(model, 0);
    if (!fine || fine->nodes.length == 0)
        return NULL;
    const orr_spec *written = orr_spec_get(coarse, "dt");
    double dt = 0;
    if (written && orr_compile_constant(compiler, 0, written, &dt) && !(dt >= fine->dt && dt < INFINITY))
        orr_error_add(compiler->error, ORR_ERROR_SCENARIO, orr_spec_place(written),
                      "the coarse dt (%g s) must be finite, and at least the model's (%g s)", dt, fine->dt);
    else if (dt > 0)
        steady->coarse.network = orr_network_new(model, dt);
    return steady;
}

/* Seeded random mixes of everything, against invariants, forks and snapshots; and the future list against a
 * sorted sequence. */
#include "events/saving/image.h"
#include "tests/events/support.h"

enum { AGENTS = 40, POOLS = 3, SEEDS = 60 };

typedef struct {
    orr_random random;
    orr_resource pools[POOLS];
    orr_store store;
    orr_tank tank;
    orr_signal bell;
    orr_rendezvous gate;
    orr_variable dial, items, volume; /* the last two are the agents' own accounts */
    orr_process master;
} world;

typedef struct {
    world in;
    orr_process agents[AGENTS];
} master_frame;

typedef struct {
    world in;
    int choice;
    orr_need needs[2];
    double began, limit, item[2];
    bool waiting;
} agent_frame;

static int pick(orr_env *env, const world *in, int count) {
    return (int)(orr_stream_bits(orr_env_stream(env, in->random)) % (unsigned)count);
}

static orr_process someone(orr_env *env, const world *in) {
    return ((master_frame *)orr_process_frame(env, in->master))->agents[pick(env, in, AGENTS)];
}

static void meddle(orr_env *env, const world *in) {
    orr_process other = someone(env, in);
    int choice = pick(env, in, 12);
    if (choice < 3)
        orr_variable_set(env, in->dial, pick(env, in, 5));
    else if (choice < 4)
        orr_signal_fire(env, in->bell, 1);
    else if (choice < 5)
        orr_resource_set_capacity(env, in->pools[0], pick(env, in, 6));
    else if (orr_process_state_of(env, other) == ORR_PROCESS_ENDED)
        return;
    else if (choice < 8)
        orr_process_interrupt(env, other, 0);
    else
        (choice < 9 ? orr_process_suspend : orr_process_resume)(env, other);
}

static void begin_wait(orr_env *env, agent_frame *self) {
    ck_assert(!self->waiting);
    self->waiting = true;
    self->choice = pick(env, &self->in, 12);
    self->began = orr_env_time(env);
    self->limit = pick(env, &self->in, 8) / 2.0;
    int first = pick(env, &self->in, POOLS);
    for (int i = 0; i < 2; i++) {
        self->needs[i] = (orr_need){self->in.pools[(first + i) % POOLS], 1 + pick(env, &self->in, 3)};
        self->item[i] = pick(env, &self->in, 4);
    }
}

static void end_wait(orr_env *env, agent_frame *self) {
    orr_reason reason = orr_wait_reason(env);
    bool early = orr_env_time(env) < self->began + self->limit;
    if (!self->waiting || (early && (reason == ORR_TIMED_OUT || reason == ORR_ELAPSED)))
        ck_abort_msg("a wait had two outcomes, or ended early");
    self->waiting = false;
    int sign = reason != ORR_GRANTED ? 0 : self->choice % 2 ? 1 : -1;
    if (self->choice == 3 || self->choice == 4)
        orr_variable_add(env, self->in.items, sign);
    if (self->choice == 5 || self->choice == 6)
        orr_variable_add(env, self->in.volume, sign * self->item[0]);
    orr_resource pool = self->needs[0].resource;
    if (self->choice > 2 && orr_resource_held(env, pool, orr_env_process(env)) > 0)
        orr_resource_release_units(env, pool, 1);
    meddle(env, &self->in);
}

ORR_BODY(act, agent_frame) {
    begin_wait(env, self);
    if (self->choice < 3)
        ORR_REQUEST_OF(self->needs, 1 + (self->choice > 0), .any = self->choice == 1,
                       .priority = self->item[0], .preempt = self->item[1] > 1, .timeout = self->limit);
    else if (self->choice == 3)
        ORR_PUT_WITH(self->in.store, self->item, self->item[1], self->limit);
    else if (self->choice == 4)
        ORR_GET_IF(self->in.store, self->item,
                   item[0] >= self->item[1] + (orr_variable_get(env, self->in.dial) == 1), self->limit);
    else if (self->choice < 7)
        ORR_AWAIT((self->choice == 5 ? orr_wait_fill : orr_wait_drain)(env, self->in.tank, self->item[0], 0,
                                                                       self->limit));
    else if (self->choice == 7)
        ORR_UNTIL(orr_variable_get(env, self->in.dial) == self->item[0], self->limit);
    else if (self->choice == 8)
        ORR_WAIT_SIGNAL(self->in.bell, self->limit);
    else if (self->choice == 9)
        ORR_AWAIT(orr_wait_meet(env, self->in.gate, self->item[0] > 1, 0, self->limit));
    else if (self->choice == 10 && self->item[0] > 1)
        ORR_WAIT_PROCESS(self->in.master, self->limit);
    else
        ORR_WAIT(self->limit);
    end_wait(env, self);
}
ORR_END

typedef struct {
    world in;
    int left;
    ORR_SUB(agent_frame) own, handling;
} life;

ORR_INTERRUPTIBLE(agent, life) {
    while (self->left--)
        ORR_CALL(act, self->own, .in = self->in);
}
ORR_END

ORR_HANDLER(agent, life) {
    if (pick(env, &self->in, 2))
        ORR_CALL(act, self->handling, .in = self->in);
    if (pick(env, &self->in, 9) == 0)
        orr_wait_abandon(env);
}
ORR_END

/* Keeps the world peopled until time 40, and then lets everyone finish. */
ORR_PROCESS(master, master_frame) {
    self->in.master = orr_env_process(env);
    while (orr_env_time(env) < 1000) {
        for (int i = 0; i < AGENTS; i++) {
            if (orr_process_state_of(env, self->agents[i]) != ORR_PROCESS_ENDED)
                orr_process_resume(env, self->agents[i]);
            else if (orr_env_time(env) < 40)
                self->agents[i] =
                    orr_process_start(env, &agent, &(life){self->in, 1 + pick(env, &self->in, 9)});
        }
        for (int i = 0; i < POOLS; i++) /* in the end, victims that are deadlocked get room */
            if (!i || orr_env_time(env) > 200)
                orr_resource_set_capacity(env, self->in.pools[i], orr_env_time(env) > 200 ? INFINITY : 4);
        ORR_WAIT(orr_env_time(env) < 100 ? 1.5 : 20);
    }
    ORR_SUSPEND();
}
ORR_END

/* Accounts kept from the trace alone. */
typedef struct {
    uint64_t hash;
    double time, busy[POOLS], items, volume;
    int preemptions;
} ledger;

static void audit(void *data, const orr_trace *trace) {
    ledger *books = data;
    bool put = g_str_equal(trace->kind, "put"), grant = g_str_equal(trace->kind, "grant");
    bool preempt = g_str_equal(trace->kind, "preempt");
    if (trace->time < books->time)
        ck_abort_msg("time fell");
    books->time = trace->time;
    books->preemptions += preempt;
    books->hash =
        orr_random_derive(books->hash + trace->process.index + (uint64_t)(trace->time * 2),
                          g_str_hash(trace->kind) + g_str_hash(trace->target) + (unsigned)trace->unit);
    if (grant || preempt || g_str_equal(trace->kind, "release")) {
        double *busy = &books->busy[trace->target[0] - 'a'];
        *busy += grant ? trace->value : -trace->value;
        if (*busy < 0 || (*busy > 5 && trace->time < 200))
            ck_abort_msg("%g units of '%s' are in use", *busy, trace->target);
    } else if (put || g_str_equal(trace->kind, "get")) {
        bool store = g_str_equal(trace->target, "store");
        *(store ? &books->items : &books->volume) += (put ? 1 : -1) * (store ? 1 : trace->value);
    }
}

static world furnish(orr_env *env, uint64_t seed) {
    orr_env_rekey(env, seed);
    world in = {orr_random_named(env, "all"),
                {orr_resource_new(env, "a", 4), orr_resource_new(env, "b", 5), orr_resource_new(env, "c", 3)},
                orr_store_new(env, "store", (double)(seed % 5), (orr_order)(seed % 3), 2),
                orr_tank_new(env, "tank", 6, 0),
                orr_signal_new(env, "bell"),
                orr_rendezvous_new(env, "gate"),
                orr_variable_new(env, "dial", 0),
                orr_variable_new(env, "items", 0),
                orr_variable_new(env, "volume", 0)};
    return in;
}

static orr_env *new_world(uint64_t seed, ledger *books) {
    orr_env *env = orr_env_new();
    world in = furnish(env, seed);
    orr_resource_schedule(env, in.pools[1], (orr_sample[]){{3, 2}, {7, 5}, {30, 4}}, 3, 0);
    orr_process_start(orr_env_add_child(env, "town"), &master, &(master_frame){in});
    orr_env_set_tracer(env, books ? audit : NULL, books);
    return env;
}

START_TEST(units_items_and_amounts_are_conserved) {
    int preemptions = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        ledger books = {0};
        g_autoptr(orr_env) env = new_world(seed, &books);
        for (int time = 1; time < 60; time++) {
            run(env, time);
            ck_assert(books.busy[0] == figures(env, "a.busy").final &&
                      books.busy[2] == figures(env, "c.busy").final);
            ck_assert(books.items == figures(env, "store.size").final && books.items <= (double)(seed % 5));
            ck_assert(books.volume == figures(env, "tank.level").final && books.volume <= 6);
        }
        run(env, INFINITY);
        preemptions += books.preemptions;
        ck_assert_uint_eq(env->timeline->process_count, 1);
        ck_assert(books.items == figures(env, "items").final && books.volume == figures(env, "volume").final);
        ck_assert(books.busy[0] + books.busy[1] + books.busy[2] == 0 && figures(env, "b.queue").final == 0);
    }
    ck_assert_int_gt(preemptions, 10 * SEEDS);
}

static const orr_type *const types[] = {&agent, &master};

static orr_env *load(GVariant *saved, GError **error) {
    g_autoptr(orr_env) env = orr_env_new();
    return orr_timeline_load(env->timeline, saved, types, G_N_ELEMENTS(types), error) ? g_steal_pointer(&env)
                                                                                      : NULL;
}

static uint64_t hash_of_the_rest(orr_env *env, ledger books) {
    orr_env_set_tracer(env, audit, &books);
    run(env, INFINITY);
    orr_figures queue = figures(env, "a.queue");
    return orr_random_derive(books.hash, (uint64_t)(queue.variance * 0x1p50));
}

START_TEST(forks_and_snapshots_go_on_identically) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        ledger books = {0};
        g_autoptr(orr_env) env = new_world(seed, &books);
        for (uint64_t i = 0; i < 10 * seed; i++)
            ck_assert(orr_env_step(env, NULL));
        g_autoptr(GError) error = NULL;
        g_autoptr(GVariant) saved = g_variant_ref_sink(orr_timeline_save(env->timeline));
        g_autoptr(orr_env) fork = orr_env_fork(env, NULL);
        g_autoptr(orr_env) restored = load(saved, &error);
        assert_no_error(error);
        uint64_t hash = hash_of_the_rest(env, books);
        ck_assert_uint_eq(hash_of_the_rest(fork, books), hash);
        ck_assert_uint_eq(hash_of_the_rest(restored, books), hash);
        g_autoptr(orr_env) unobserved = new_world(seed, NULL);
        run(unobserved, INFINITY);
        ck_assert_double_eq(figures(unobserved, "a.queue").variance, figures(env, "a.queue").variance);
    }
}

START_TEST(a_hand_over_loses_nothing) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        ledger books = {0};
        g_autoptr(orr_env) giver = new_world(seed, &books), taker = orr_env_new();
        double time = 1 + (double)seed / 2;
        run(giver, time);
        run(taker, time);
        furnish(taker, seed);
        orr_env_set_tracer(taker, audit, &books);
        g_autoptr(GError) error = NULL;
        orr_env_hand_over(giver, taker, NULL, NULL, &error);
        g_autoptr(GVariant) saved = g_variant_ref_sink(orr_timeline_save(taker->timeline));
        orr_env_free(load(saved, &error)); /* which checks every record */
        assert_no_error(error);
        run(taker, INFINITY);
        ck_assert_uint_eq(taker->timeline->process_count, 1);
        ck_assert(books.items == figures(taker, "items").final &&
                  books.volume == figures(taker, "volume").final);
        ck_assert(books.busy[0] + books.busy[1] + books.busy[2] == 0 && figures(taker, "c.busy").final == 0);
    }
}

START_TEST(a_snapshot_needs_the_same_code) {
    g_autoptr(orr_env) env = new_world(1, NULL);
    run(env, 5);
    g_autoptr(GVariant) saved = g_variant_ref_sink(orr_timeline_save(env->timeline));
    orr_type changed = agent;
    changed.version = 2;
    for (size_t count = 1; count <= 2; count++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(orr_env) empty = orr_env_new();
        ck_assert(!orr_timeline_load(empty->timeline, saved, (const orr_type *[]){&master, &changed}, count,
                                     &error));
        assert_error_says(error, count == 1 ? "needs the C code of 'agent'" : "'agent' no longer matches");
    }
}

static void leave_alone(orr_env *env, G_GNUC_UNUSED void *frame, G_GNUC_UNUSED uint32_t *point) {
    orr_resource_granted(env);
}

/* Frames are the model's own business, so what is loaded runs with bodies that only end. */
START_TEST(a_damaged_snapshot_is_refused_or_harmless) {
    g_autoptr(orr_env) env = new_world(7, NULL);
    run(env, 9);
    orr_image image = {0};
    g_autoptr(GVariant) whole = g_variant_ref_sink(orr_timeline_save(env->timeline));
    orr_type inert[] = {agent, master};
    for (size_t i = 0; i < 2; i++)
        inert[i].body = inert[i].on_interrupt = leave_alone;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int refused = 0;
    for (int round = 0; round < 1500; round++) {
        ck_assert(orr_state_load(&orr_image_layout, &image, whole, NULL));
        struct {
            void *at;
            size_t size;
        } parts[] = {{image.tasks.at, image.tasks.length * sizeof *image.tasks.at},
                     {image.claims.at, image.claims.length * sizeof *image.claims.at},
                     {image.extras.at, image.extras.length * sizeof *image.extras.at},
                     {image.timeline.meters.at, image.timeline.meters.length * sizeof(orr_meter)}};
        uint8_t *byte = (uint8_t *)parts[round % 4].at + g_rand_int(random) % parts[round % 4].size;
        *byte = round % 3 ? (uint8_t)g_rand_int_range(random, 0, 14) : *byte ^ 1 << g_rand_int(random) % 8;
        g_autoptr(GVariant) damaged = g_variant_ref_sink(orr_state_save(&orr_image_layout, &image));
        g_autoptr(orr_env) copy = orr_env_new();
        if (orr_timeline_load(copy->timeline, damaged, (const orr_type *[]){&inert[0], &inert[1]}, 2, NULL))
            orr_env_run(copy, 100, NULL);
        else
            refused++;
    }
    orr_state_clear(&orr_image_layout, &image);
    ck_assert_int_gt(refused, 100);
}

static int compare_due(const void *a, const void *b, G_GNUC_UNUSED void *data) {
    const orr_due *first = a, *second = b;
    return orr_due_before(second, first->time, first->rank) -
           orr_due_before(first, second->time, second->rank);
}

static double random_delay(orr_stream *stream, int shape) {
    const double delays[] = {orr_stream_exponential(stream), orr_draw_loguniform(stream, 1e-6, 1e6),
                             orr_draw_integer(stream, 0, 2), orr_draw_loguniform(stream, 1e-150, 1e150), 1};
    return delays[shape];
}

START_TEST(the_future_list_is_a_priority_queue) {
    orr_stream stream = orr_stream_keyed(1);
    for (int round = 0; round < 40; round++) {
        orr_future future = {0};
        g_autoptr(GSequence) oracle = g_sequence_new(g_free);
        double now = -50;
        for (uint32_t i = 1; i < 20000 || !g_sequence_is_empty(oracle); i++) {
            double growth = i >= 20000 ? 0 : i / (50U << round % 8) % 2 ? 0.3 : 0.75;
            if (orr_stream_unit(&stream) < growth) {
                orr_due due = {now + random_delay(&stream, (round + (int)i / 7000) % 5),
                               orr_stream_bits(&stream) % 3 << ORDER_BITS | i, i};
                orr_future_add(&future, due.time, due.rank, due.task);
                g_sequence_insert_sorted(oracle, g_memdup2(&due, sizeof due), compare_due, NULL);
            } else if (!g_sequence_is_empty(oracle)) {
                const orr_due *first = orr_future_first(&future, &future, 0);
                if (!first ||
                    first->task != ((orr_due *)g_sequence_get(g_sequence_get_begin_iter(oracle)))->task)
                    ck_abort_msg("round %d, step %u: out of order", round, i);
                now = first->time;
                orr_future_drop_first(&future);
                g_sequence_remove(g_sequence_get_begin_iter(oracle));
            }
        }
        ck_assert_ptr_null(orr_future_first(&future, &future, 0));
        orr_state_clear(&orr_future_layout, &future);
    }
}

Suite *test_suite(void) {
    return SUITE_OF("mixes", units_items_and_amounts_are_conserved, forks_and_snapshots_go_on_identically,
                    a_hand_over_loses_nothing, a_snapshot_needs_the_same_code,
                    a_damaged_snapshot_is_refused_or_harmless, the_future_list_is_a_priority_queue);
}

/* Resources, stores, tanks and rendezvous, case by case and against queueing theory. */
#include "tests/events/support.h"

typedef struct {
    char name;
    double at;
    orr_need needs[2];
    double hold, priority, patience; /* a patience of 0 is endless */
    bool preempt, any;
} job;

ORR_INTERRUPTIBLE(user, job) {
    ORR_REQUEST_OF(self->needs, self->needs[1].units ? 2 : 1, .priority = self->priority, .any = self->any,
                   .preempt = self->preempt, .timeout = self->patience ? self->patience : INFINITY);
    if (orr_wait_reason(env) == ORR_TIMED_OUT) {
        note("%c?", self->name);
        return;
    }
    if (self->any)
        note("%c:%u.%d", self->name, orr_resource_granted(env).resource.id, orr_resource_granted(env).unit);
    ORR_WAIT(self->hold);
    note("%c", self->name);
}
ORR_END

ORR_HANDLER(user, job) {
    ORR_WAIT(orr_wait_value(env));
}
ORR_END

static orr_process add_job(orr_env *env, job plan) {
    return orr_process_start_at(env, &user, &plan, plan.at, 0);
}

START_TEST(queues_are_strict_and_a_grant_beats_a_time_out) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_resource pool = orr_resource_new(env, "pool", 3);
    add_job(env, (job){'a', 0, {{pool, 2}}, 10});
    add_job(env, (job){'b', 1, {{pool, 3}}, 1, .patience = 4});
    add_job(env, (job){'c', 2, {{pool, 1}}, 1});
    add_job(env, (job){'d', 7, {{pool, 3}}, 1, .patience = 4});
    add_job(env, (job){'e', 8, {{pool, 3}}, 1, .priority = 1});
    assert_story(env, "b?@5 c@6 a@10 e@11 d@12");
}

START_TEST(preemption_takes_as_few_as_it_needs) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_resource pool = orr_resource_new(env, "pool", 5);
    add_job(env, (job){'a', 0, {{pool, 1}}, 10, .priority = 1});
    orr_process victim = add_job(env, (job){'b', 0, {{pool, 3}}, 10});
    add_job(env, (job){'c', 0, {{pool, 1}}, 10});
    add_job(env, (job){'q', 1, {{pool, 3}}, 1});
    add_job(env, (job){'u', 2, {{pool, 3}}, 4, .priority = 2, .preempt = true});
    run(env, 3);
    ck_assert_int_eq(orr_process_state_of(env, victim), ORR_PROCESS_PREEMPTED);
    assert_story(env, "u@6 a@10 c@10 b@14 q@15");
}

START_TEST(an_interrupted_request_returns_with_its_rank_and_deadline) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_resource desk = orr_resource_new(env, "desk", 1);
    add_job(env, (job){'a', 0, {{desk, 1}}, 10});
    orr_process b = add_job(env, (job){'b', 1, {{desk, 1}}, 1});
    orr_process c = add_job(env, (job){'c', 2, {{desk, 1}}, 1, .patience = 6});
    add_job(env, (job){'d', 3, {{desk, 1}}, 5});
    add_job(env, (job){'e', 3, {{desk, 1}}, 1});
    run(env, 4);
    orr_process_interrupt(env, b, 7);
    orr_process_interrupt(env, c, 2);
    assert_story(env, "c?@8 a@10 d@15 b@16 e@17");
}

START_TEST(any_of_and_all_of) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_resource one = orr_resource_new(env, "one", 1), two = orr_resource_new(env, "two", 2);
    for (int i = 0; i < 4; i++)
        add_job(env, (job){(char)('a' + i), 0, {{one, 1}, {two, 1}}, 5 - i, .any = true});
    add_job(env, (job){'w', 1, {{one, 1}, {two, 2}}, 1});
    assert_story(env, "a:1.0@0 b:2.0@0 c:2.1@0 c@3 d:2.1@3 b@4 a@5 d@5 w@6");
}

START_TEST(shifts_repeat_and_evict_nobody) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_resource pool = orr_resource_new(env, "pool", 0);
    orr_resource_schedule(env, pool, (orr_sample[]){{5, 1}, {10, 0}}, 2, 10);
    for (int i = 0; i < 3; i++)
        add_job(env, (job){'a', 0, {{pool, 1}}, 5 + (i == 1)});
    run(env, 30);
    ck_assert_double_eq_tol(figures(env, "pool.utilization").mean, 16.0 / 15, 1e-12);
    ck_assert_double_eq_tol(figures(env, "pool.queue").mean, 45.0 / 30, 1e-12);
}

START_TEST(a_schedule_that_can_wake_nobody_does_not_keep_a_run_going) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_resource pool = orr_resource_new(env, "pool", 0);
    orr_resource_schedule(env, pool, (orr_sample[]){{5, 1}, {10, 0}}, 2, 10);
    add_job(env, (job){'a', 11, {{pool, 1}}, 2});
    add_job(env, (job){'b', 12, {{pool, 2}}, 2});
    assert_story(env, "a@17");
    ck_assert_double_eq(orr_env_time(env), 17);
}

START_TEST(a_dry_run_says_who_is_blocked) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_resource desk = orr_resource_new(env, "desk", 0);
    add_job(env, (job){'a', 0, {{desk, 1}}});
    add_job(env, (job){'b', 0, {{desk, 1}}});
    ck_assert_int_eq(orr_env_run(env, INFINITY, NULL), ORR_RUN_DRY);
    g_autofree char *blocked = orr_env_blocked(env);
    ck_assert_str_eq(blocked, "2 of 'user' waiting for the resource 'desk'");
}

typedef struct {
    orr_store store;
    orr_tank tank;
    orr_rendezvous place;
    double value, item[2];
} mover;

ORR_PROCESS(putter, mover) {
    ORR_PUT_WITH(self->store, ((double[]){self->value, 10 * self->value}), fmod(self->value, 3));
    note("p%g", self->value);
}
ORR_END

ORR_PROCESS(picker, mover) {
    ORR_GET_IF(self->store, self->item, item[0] >= self->value, 5);
    note("g%g", orr_wait_reason(env) == ORR_GRANTED ? self->item[1] : -1);
}
ORR_END

START_TEST(stores_keep_their_order_and_filter) {
    static const char *const stories[] = {"g30@0 g10@0 g20@0 g40@0 g-1@5", "g50@0 g40@0 g30@0 g20@0 g-1@5",
                                          "g50@0 g20@0 g10@0 g40@0 g-1@5"};
    for (orr_order order = ORR_FIFO; order <= ORR_BY_PRIORITY; order++) {
        g_autoptr(orr_env) env = orr_env_new();
        orr_store store = orr_store_new(env, "shelf", INFINITY, order, 2);
        for (int i = 1; i <= 5; i++)
            ck_assert(orr_store_try_put(env, store, (double[]){i, 10 * i}, i % 3));
        static const double least[] = {9, 3, 0, 0, 0};
        for (int i = 0; i < 5; i++)
            orr_process_start(env, &picker, &(mover){store, .value = least[i]});
        assert_story(env, stories[order]);
    }
}

typedef struct {
    orr_store store;
    orr_variable least;
    double item;
} buyer;

ORR_PROCESS(buy, buyer) {
    ORR_GET_IF(self->store, &self->item, item[0] >= orr_variable_get(env, self->least));
    note("%g", self->item);
}
ORR_END

ORR_EVENT(relent, buyer) {
    orr_variable_add(env, self->least, -1);
}

START_TEST(a_filter_is_tested_again_when_what_it_read_changes) {
    g_autoptr(orr_env) env = orr_env_new();
    buyer frame = {orr_store_new(env, "shelf", INFINITY, ORR_FIFO, 1), orr_variable_new(env, "least", 5)};
    for (int i = 1; i <= 3; i++) {
        orr_store_try_put(env, frame.store, &(double){i}, 0);
        orr_process_start(env, &buy, &frame);
        orr_event_at(env, &relent, &frame, i, 0);
    }
    assert_story(env, "3@2 2@3");
}

START_TEST(a_full_store_blocks_puts) {
    static const char *const stories[] = {"g10@2 p1@2 g40@3 p4@3", "p1@0 g10@2 p4@2 g40@3"};
    for (int capacity = 0; capacity < 2; capacity++) {
        g_autoptr(orr_env) env = orr_env_new();
        orr_store store = orr_store_new(env, "shelf", capacity, ORR_FIFO, 2);
        for (int i = 0; i < 2; i++) {
            orr_process_start_at(env, &putter, &(mover){store, .value = 1 + 3 * i}, i, 0);
            orr_process_start_at(env, &picker, &(mover){store}, 2 + i, 0);
        }
        assert_story(env, stories[capacity]);
    }
}

ORR_PROCESS(pump, mover) {
    if (self->value > 0)
        ORR_FILL(self->tank, self->value);
    else
        ORR_DRAIN(self->tank, -self->value);
    note("%g", self->value);
}
ORR_END

START_TEST(tanks_move_whole_amounts_in_turn) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_tank tank = orr_tank_new(env, "tank", 10, 4);
    static const double amounts[] = {-6, -1, 3, 9, 5, -4};
    for (int i = 0; i < 6; i++)
        orr_process_start_at(env, &pump, &(mover){.tank = tank, .value = amounts[i]}, i, 0);
    assert_story(env, "3@2 -6@2 -1@2 9@3 -4@5 5@5");
    ck_assert_double_eq(figures(env, "tank.level").final, 10);
}

ORR_PROCESS(party, mover) {
    ORR_AWAIT(orr_wait_meet(env, self->place, self->value < 10, self->value, 5));
    if (orr_wait_reason(env) == ORR_GRANTED && orr_wait_partner(env).index != orr_env_process(env).index)
        note("%g+%g", self->value, orr_wait_value(env));
}
ORR_END

START_TEST(a_rendezvous_pairs_hosts_with_guests) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_rendezvous place = orr_rendezvous_new(env, "gate");
    static const double values[] = {1, 2, 10};
    for (int i = 0; i < 3; i++)
        orr_process_start_at(env, &party, &(mover){.place = place, .value = values[i]}, i, 0);
    assert_story(env, "10+1@2 1+10@2");
}

typedef struct {
    orr_resource servers;
    orr_random random;
    orr_variable waited;
    double rate, spread, arrived; /* service is exponential, or uniform over 1 +- spread */
} station;

ORR_PROCESS(client, station) {
    self->arrived = orr_env_time(env);
    ORR_REQUEST(self->servers);
    orr_tally_record(env, self->waited, orr_env_time(env) - self->arrived);
    ORR_WAIT(self->spread
                 ? orr_draw_uniform(orr_env_stream(env, self->random), 1 - self->spread, 1 + self->spread)
                 : orr_draw_exponential(orr_env_stream(env, self->random), 1));
}
ORR_END

ORR_PROCESS(source, station) {
    for (;;) {
        ORR_WAIT(orr_draw_exponential(orr_env_stream(env, self->random), 1 / self->rate));
        orr_process_start(env, &client, self);
    }
}
ORR_END

/* Erlang's C formula, times the Pollaczek-Khinchine factor, which is exact for one server. */
static double mean_wait(int servers, double rate, double service_variance) {
    double blocking = 1;
    for (int k = 1; k <= servers; k++)
        blocking = rate * blocking / (k + rate * blocking);
    double delayed = blocking / (1 - rate / servers * (1 - blocking));
    return delayed / (servers - rate) * (1 + service_variance) / 2;
}

START_TEST(queues_agree_with_theory) {
    static const struct {
        int servers;
        double rate, spread;
    } queues[] = {{1, 0.5}, {4, 2.8}, {1, 0.6, 0.9}};
    for (size_t i = 0; i < G_N_ELEMENTS(queues); i++) {
        g_autoptr(orr_env) env = orr_env_new();
        double rate = queues[i].rate, spread = queues[i].spread;
        orr_process_start(env, &source,
                          &(station){orr_resource_new(env, "servers", queues[i].servers),
                                     orr_random_named(env, "times"), orr_tally_new(env, "waited"), rate,
                                     spread});
        run(env, 2e6 / rate);
        double wait = mean_wait(queues[i].servers, rate, spread ? spread * spread / 3 : 1);
        ck_assert_double_eq_tol(figures(env, "waited").mean / wait, 1, 0.025);
        ck_assert_double_eq_tol(figures(env, "servers.queue").mean / (rate * wait), 1, 0.025);
        ck_assert_double_eq_tol(figures(env, "servers.utilization").mean, rate / queues[i].servers, 0.003);
    }
}

START_TEST(things_are_found_by_name_and_kind_from_a_child) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_env *child = orr_env_add_child(env, "shop");
    orr_store bin = orr_store_new(env, "bin", 1, ORR_FIFO, 1);
    orr_tank oil = orr_tank_new(child, "oil", 5, 0);
    orr_rendezvous gate = orr_rendezvous_new(env, "gate");
    ck_assert(bin.id && orr_store_find(child, "bin").id == bin.id);
    ck_assert(oil.id && orr_tank_find(env, "shop.oil").id == oil.id);
    ck_assert(gate.id && orr_rendezvous_find(child, "gate").id == gate.id);
    ck_assert(!orr_tank_find(env, "oil").id && !orr_store_find(env, "gate").id &&
              !orr_store_find(env, NULL).id);
}

START_TEST(tries_on_a_store_never_wait) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_store bin = orr_store_new(env, "bin", 1, ORR_FIFO, 1);
    double item = 7;
    ck_assert(!orr_store_try_get(env, bin, &item) && item == 7);
    ck_assert(orr_store_try_put(env, bin, &(double){3}, 0) && !orr_store_try_put(env, bin, &item, 0));
    ck_assert(orr_store_try_get(env, bin, &item) && item == 3);
    ck_assert(orr_variable_get(env, orr_store_size(env, bin)) == 0);
}

typedef struct {
    orr_store bin;
    orr_rendezvous gate;
    ORR_SUB(orr_nothing) leaving;
} errand;

ORR_BODY(leave, orr_nothing) {
    ORR_WAIT(1);
    ORR_EXIT();
}
ORR_END

ORR_PROCESS(keeper, errand) {
    ORR_HOST(self->gate, 1);
    note("host:%g", orr_wait_value(env));
    ORR_CALL(leave, self->leaving, 0);
    note("never");
}
ORR_END

ORR_PROCESS(caller, errand) {
    ORR_GET(self->bin, NULL, 3);
    note("%s", orr_wait_reason(env) == ORR_TIMED_OUT ? "empty" : "got");
    ORR_VISIT(self->gate, 2);
    ORR_WAIT_PROCESS(orr_wait_partner(env), INFINITY);
    note("alone");
}
ORR_END

START_TEST(a_get_times_out_and_a_sub_process_ends_its_caller) {
    g_autoptr(orr_env) env = orr_env_new();
    errand frame = {orr_store_new(env, "bin", 1, ORR_FIFO, 1), orr_rendezvous_new(env, "gate")};
    orr_process_start(env, &keeper, &frame);
    orr_process_start(env, &caller, &frame);
    assert_story(env, "empty@3 host:2@3 alone@4");
}

typedef struct {
    orr_resource desk;
    orr_variable rank; /* of the last to be served; it falls with priority, then with arrival */
    double priority, patience, arrived;
} applicant;

ORR_PROCESS(apply, applicant) {
    self->arrived = orr_env_time(env);
    ORR_REQUEST_WITH(self->desk, 1, .priority = self->priority, .timeout = self->patience);
    if (orr_wait_reason(env) == ORR_GRANTED) {
        ck_assert(self->priority - self->arrived < orr_variable_get(env, self->rank));
        orr_variable_set(env, self->rank, self->priority - self->arrived);
    }
}
ORR_END

START_TEST(a_long_queue_keeps_its_order_while_many_give_up) {
    g_autoptr(orr_env) env = orr_env_new();
    applicant next = {orr_resource_new(env, "desk", 0), orr_variable_new(env, "rank", INFINITY)};
    orr_stream stream = orr_stream_keyed(1);
    for (int i = 0; i < 4000; i++) {
        next.priority = orr_draw_integer(&stream, 0, 50);
        next.patience = i % 2 ? orr_draw_uniform(&stream, 0, 0.4) : INFINITY;
        orr_process_start_at(env, &apply, &next, i / 4000.0, 0);
    }
    run(env, 0.5);
    g_autoptr(orr_env) fork = orr_env_fork(env, NULL);
    run(fork, 2);
    ck_assert(figures(fork, "desk.queue").final == 2000);
    orr_resource_set_capacity(fork, next.desk, 1);
    run(fork, INFINITY);
    ck_assert(figures(fork, "desk.queue").final == 0);
}

Suite *test_suite(void) {
    return SUITE_OF(
        "lines", queues_are_strict_and_a_grant_beats_a_time_out, preemption_takes_as_few_as_it_needs,
        an_interrupted_request_returns_with_its_rank_and_deadline, any_of_and_all_of,
        shifts_repeat_and_evict_nobody, a_dry_run_says_who_is_blocked,
        a_schedule_that_can_wake_nobody_does_not_keep_a_run_going, stores_keep_their_order_and_filter,
        a_filter_is_tested_again_when_what_it_read_changes, a_full_store_blocks_puts,
        tanks_move_whole_amounts_in_turn, a_rendezvous_pairs_hosts_with_guests, queues_agree_with_theory,
        things_are_found_by_name_and_kind_from_a_child, tries_on_a_store_never_wait,
        a_get_times_out_and_a_sub_process_ends_its_caller, a_long_queue_keeps_its_order_while_many_give_up);
}

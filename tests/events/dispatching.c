/* Ranks, overtaking, failures, batches and deadlocks from C, case by case and against a naive simulator. */
#include "tests/events/support.h"

enum { JOBS = 40, MOST_UNITS = 4 };

typedef struct {
    orr_resource pool;
    int id;
    double at, units, priority, hold, urgency;
} job;

typedef struct {
    int capacity;
    bool overtake, busy_clock;
    job jobs[JOBS];
} shop;

static double done[JOBS];

static double span_of(int unit, bool down) {
    return down ? 0.731 + 0.219 * unit : 3.173 + 1.417 * unit;
}

ORR_EVENT(wear, orr_breakdown) {
    self->lasts = span_of(self->unit, self->down);
}

ORR_PROCESS(order, job) {
    ORR_REQUEST_RANKED(self->pool, self->units, self->urgency * (orr_env_time(env) - self->at) - self->hold,
                       .priority = self->priority);
    ORR_WAIT(self->hold);
    done[self->id] = orr_env_time(env);
}
ORR_END

/* The oracle moves every clock at each event, and searches all jobs for the next to serve. */
typedef struct {
    const shop *shop;
    double now, work[JOBS], done[JOBS], left[MOST_UNITS];
    enum { COMING, QUEUED, SERVED, GONE } state[JOBS];
    int holder[MOST_UNITS];
    bool down[MOST_UNITS];
} oracle;

static int free_units(const oracle *self) {
    int count = 0;
    for (int u = 0; u < self->shop->capacity; u++)
        count += self->holder[u] < 0 && !self->down[u];
    return count;
}

static bool goes_before(const job *a, const job *b, double now) {
    if (a->priority != b->priority)
        return a->priority > b->priority;
    return a->urgency * (now - a->at) - a->hold > b->urgency * (now - b->at) - b->hold;
}

static void dispatch(oracle *self) {
    for (const job *jobs = self->shop->jobs;;) {
        int best = -1;
        for (int j = 0; j < JOBS; j++)
            if (self->state[j] == QUEUED && (!self->shop->overtake || jobs[j].units <= free_units(self)) &&
                (best < 0 || goes_before(&jobs[j], &jobs[best], self->now)))
                best = j;
        if (best < 0 || jobs[best].units > free_units(self))
            return;
        self->state[best] = SERVED;
        for (int u = 0, taken = 0; taken < jobs[best].units; u++) {
            if (self->holder[u] < 0 && !self->down[u]) {
                self->holder[u] = best;
                taken++;
            }
        }
    }
}

/* The clock of a job or of a unit, if it is running; or NULL. The units are numbered after the jobs. */
static double *clock_of(oracle *self, int i) {
    if (i >= JOBS)
        return self->down[i - JOBS] || self->holder[i - JOBS] >= 0 || !self->shop->busy_clock
                   ? &self->left[i - JOBS]
                   : NULL;
    for (int u = 0; u < self->shop->capacity; u++)
        if (self->holder[u] == i && self->down[u])
            return NULL;
    return self->state[i] == COMING || self->state[i] == SERVED ? &self->work[i] : NULL;
}

/* Returns whether a job has left. */
static bool take_next_event(oracle *self) {
    int next = -1, clocks = JOBS + self->shop->capacity;
    for (int i = 0; i < clocks; i++)
        if (clock_of(self, i) && (next < 0 || *clock_of(self, i) < *clock_of(self, next)))
            next = i;
    double step = *clock_of(self, next);
    for (int i = 0; i < clocks; i++)
        if (clock_of(self, i))
            *clock_of(self, i) -= step;
    self->now += step;
    if (next >= JOBS) {
        self->down[next - JOBS] ^= true;
        self->left[next - JOBS] = span_of(next - JOBS, self->down[next - JOBS]);
    } else if (self->state[next]++ == COMING) {
        self->work[next] = self->shop->jobs[next].hold;
        if (self->shop->jobs[next].units > free_units(self))
            return false;
    } else {
        self->done[next] = self->now;
        for (int u = 0; u < self->shop->capacity; u++)
            self->holder[u] = self->holder[u] == next ? -1 : self->holder[u];
    }
    dispatch(self);
    return next < JOBS && self->state[next] == GONE;
}

static oracle simulate(const shop *plan) {
    oracle self = {plan};
    for (int j = 0; j < JOBS; j++)
        self.work[j] = plan->jobs[j].at;
    for (int u = 0; u < MOST_UNITS; u++) {
        self.holder[u] = -1;
        self.left[u] = span_of(u, false);
    }
    for (int gone = 0; gone < JOBS;)
        gone += take_next_event(&self);
    return self;
}

START_TEST(random_shops_agree_with_a_naive_simulator) {
    g_autoptr(GRand) dice = g_rand_new_with_seed(19);
    for (int round = 0; round < 200; round++) {
        shop plan = {1 + round / 4 % MOST_UNITS, round & 1, round & 2};
        g_autoptr(orr_env) env = orr_env_new();
        orr_resource pool = orr_resource_new(env, "pool", plan.capacity);
        orr_resource_set_overtaking(env, pool, plan.overtake);
        orr_resource_set_failures(env, pool, &wear, plan.busy_clock ? ORR_BUSY_TIME : ORR_CALENDAR_TIME);
        for (int j = 0; j < JOBS; j++) {
            job *made = &plan.jobs[j];
            *made = (job){pool, j, .at = g_rand_double_range(dice, 0, 40)};
            made->units = g_rand_int_range(dice, 1, plan.capacity + 1);
            made->priority = g_rand_int_range(dice, 0, 2);
            made->hold = g_rand_double_range(dice, 0, 3);
            made->urgency = g_rand_double(dice);
            orr_process_start_at(env, &order, made, made->at, 0);
        }
        run(env, 20);
        g_autoptr(orr_env) fork = orr_env_fork(env, NULL);
        run(fork, INFINITY);
        oracle expected = simulate(&plan);
        for (int j = 0; j < JOBS; j++)
            ck_assert_msg(fabs(done[j] - expected.done[j]) < 1e-9, "round %d, job %d: %.12g, not %.12g",
                          round, j, done[j], expected.done[j]);
        ck_assert_double_eq_tol(orr_env_time(fork), expected.now, 1e-9);
    }
}

typedef struct {
    orr_store bin;
    double items[3];
} picker;

ORR_PROCESS(packer, picker) {
    ORR_GET_MANY(self->bin, self->items, 3);
    note("%g%g%g", self->items[0], self->items[1], self->items[2]);
    ORR_WAIT(5);
    ORR_GET_BEST(self->bin, self->items, -fabs(*item - 5));
    note("%g", self->items[0]);
    ORR_GET_MANY(self->bin, self->items, 3, 2);
    note("%s", orr_wait_reason(env) == ORR_TIMED_OUT ? "none" : "some");
}
ORR_END

ORR_EVENT(delivery, picker) {
    orr_store_try_put(env, self->bin, self->items, 0);
}

START_TEST(gets_take_batches_and_the_best) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_store bin = orr_store_new(env, "bin", INFINITY, ORR_FIFO, 1);
    ORR_START(env, packer, &(picker){bin});
    for (int i = 1; i <= 6; i++)
        orr_event_at(env, &delivery, &(picker){bin, {i}}, i, 0);
    assert_story(env, "123@3 5@8 none@10");
}

typedef struct {
    orr_resource first, second;
    double priority;
    orr_process heir;
} pair;

ORR_PREEMPTIBLE(taker, pair) {
    ORR_REQUEST_WITH(self->first, 1, .priority = self->priority, .preempt = true);
    ORR_WAIT(2);
    if (self->heir.index)
        orr_resource_pass(env, self->first, INFINITY, self->heir);
    if (self->second.id)
        ORR_REQUEST(self->second);
    note("%g", self->priority);
}
ORR_END

ORR_ON_PREEMPT(taker, pair) {
    note("lost%g", orr_wait_value(env));
    orr_wait_set_remaining(env, 2);
}
ORR_END

START_TEST(a_victim_has_its_handler_and_a_holding_is_passed_on) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_resource crane = orr_resource_new(env, "crane", 1);
    orr_process_start_at(env, &taker, &(pair){crane}, 0, 0);
    orr_process heir = orr_process_start_at(env, &taker, &(pair){crane, .priority = -1}, 0.5, 0);
    orr_process_start_at(env, &taker, &(pair){crane, .priority = 2, .heir = heir}, 1, 0);
    assert_story(env, "lost1@1 2@3 -1@5 0@7");
}

START_TEST(a_circle_is_told_apart_from_those_that_wait_behind_it) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_resource a = orr_resource_new(env, "a", 1), b = orr_resource_new(env, "b", 1);
    ORR_START(env, taker, &(pair){a, b});
    orr_process second = ORR_START(env, taker, &(pair){b, a});
    ORR_START(env, taker, &(pair){orr_resource_new(env, "c", 1), a});
    run(env, 1);
    ck_assert_ptr_null(orr_env_deadlock(env));
    run(env, 3);
    g_autofree char *text = orr_env_deadlock(env);
    ck_assert_str_eq(text, "1 of 'taker' holding 'a', waiting for the resource 'b'\n"
                           "1 of 'taker' holding 'b', waiting for the resource 'a'");
    orr_process_kill(env, second);
    ck_assert_ptr_null(orr_env_deadlock(env));
}

START_TEST(failures_need_a_finite_capacity) {
    g_autoptr(orr_env) env = orr_env_new();
    orr_resource_set_failures(env, orr_resource_new(env, "air", INFINITY), &wear, ORR_CALENDAR_TIME);
    assert_run_fails(env, ORR_ERROR_LIMIT, "'air' has failures");
}

Suite *test_suite(void) {
    return SUITE_OF("dispatching", random_shops_agree_with_a_naive_simulator, gets_take_batches_and_the_best,
                    a_victim_has_its_handler_and_a_holding_is_passed_on,
                    a_circle_is_told_apart_from_those_that_wait_behind_it, failures_need_a_finite_capacity);
}

/* Asking a waiting process for its condition, or whether its filter wants an item, and finding out when to
 * ask again. An answer changes when a cell that it read does, or as the time and ramps move.
 *
 * C code cannot be analysed, so it is asked about later times. Where two answers differ, bisection finds the
 * change. So does a difference in what they read, since `a && b` reads b only once a holds: that finds a
 * window between two comparisons, however narrow. */
#include "events/internal.h"

enum {
    SAMPLES_OF_A_RAMP = 1 << 14,
    SAMPLES_AT_ONCE = 64, /* few are taken along a ramp, as any other change wastes the rest */
    SAMPLES_PER_DISTANCE = 16,
    MOST_BISECTIONS = 8 /* the limit between two samples */
};

/* How near and how far a filter that reads the time is asked about, relative to the present time. */
static const double NEAREST = 0x1p-16, FARTHEST = 0x1p48;

/* Watching. A wait's chain has the claim of a get first, then the watches, and then the attachments. */

static void add_watch(orr_timeline *timeline, uint32_t task, uint32_t watchers) {
    uint32_t claim = orr_claim_new(timeline, watchers, task, NULL, 0, 0);
    uint32_t *link = timeline->tracking ? &TASK(task)->waits : &CLAIM(TASK(task)->waits)->sibling;
    CLAIM(claim)->sibling = *link;
    *link = claim;
}

void orr_wait_watch(orr_timeline *timeline, uint32_t task, uint32_t cell) {
    uint32_t watchers = orr_cell_watchers(timeline, cell);
    for (uint32_t at = TASK(task)->waits; at && CLAIM(at)->line != EXTERNALS; at = CLAIM(at)->sibling)
        if (CLAIM(at)->line == watchers)
            return;
    add_watch(timeline, task, watchers);
}

void orr_wait_note_read(orr_timeline *timeline, uint32_t cell) {
    if (timeline->ranking)
        return;
    orr_reading *reading = &timeline->reading;
    const orr_ramp *ramp = orr_ramp_of(&timeline->ramps, cell);
    reading->sequence = orr_random_scramble(reading->sequence + 1, cell);
    reading->time |= !cell;
    if (ramp && ramp->end > reading->since) {
        reading->ramp_length = fmin(reading->ramp_length, ramp->end - ramp->start);
        reading->ramp_end = fmin(reading->ramp_end, ramp->end);
    }
    uint32_t watchers = cell ? orr_cell_watchers(timeline, cell) : 0;
    if (watchers && LINE(watchers)->reader != timeline->current) {
        LINE(watchers)->reader = timeline->current;
        add_watch(timeline, timeline->current, watchers);
    }
}

uint32_t *orr_wait_attachments(const orr_timeline *timeline, uint32_t task) {
    uint32_t *link = &CLAIM(TASK(task)->waits)->sibling;
    while (*link && CLAIM(*link)->line != EXTERNALS)
        link = &CLAIM(*link)->sibling;
    return link;
}

void orr_wait_attach(orr_timeline *timeline, uint32_t task, orr_tag tag) {
    uint32_t claim = orr_claim_new(timeline, EXTERNALS, task, NULL, 0, 0);
    uint32_t *link = orr_wait_attachments(timeline, task);
    CLAIM(claim)->tag = tag;
    CLAIM(claim)->sibling = *link;
    *link = claim;
}

void orr_wait_detach(orr_timeline *timeline, uint32_t task) {
    uint32_t *link = orr_wait_attachments(timeline, task), first = *link;
    *link = 0;
    orr_claims_withdraw(timeline, task, first);
}

/* Alarms. An alarm is an event that has a condition or a filter tested again at a predicted time. */

static void ring(orr_env *env, void *payload) {
    orr_timeline *timeline = env->timeline;
    uint32_t task = *(const uint32_t *)payload;
    if (task < timeline->tasks.length && *orr_wait_attachments(timeline, task))
        orr_wait_ask_again(timeline, task);
}

const orr_type orr_alarm_type = {"(alarm)", sizeof(uint32_t), ring, .version = 1};

static bool is_alarm(const orr_timeline *timeline, uint32_t task) {
    return task < timeline->tasks.length && TASK(task)->state != TASK_FREE &&
           orr_task_type(timeline, task) == &orr_alarm_type;
}

void orr_alarm_cancel(orr_timeline *timeline, uint32_t alarm) {
    timeline->holding++;
    if (is_alarm(timeline, alarm))
        orr_task_kill(timeline, alarm);
    timeline->holding--;
}

static double alarm_time(const orr_timeline *timeline, uint32_t task) {
    uint32_t alarm = CLAIM(*orr_wait_attachments(timeline, task))->tag.id;
    return is_alarm(timeline, alarm) ? TASK(alarm)->due : INFINITY;
}

static void set_alarm(orr_timeline *timeline, uint32_t task, double time) {
    double gap = nextafter(time, INFINITY) - time;
    while (orr_snap(timeline, time) < time) { /* or it would ring too soon */
        time += gap;
        gap *= 2;
    }
    orr_wait_detach(timeline, task);
    uint32_t alarm = orr_task_new(timeline, orr_kind_of(&timeline->root, &orr_alarm_type), &task);
    if (!alarm)
        return;
    orr_task_schedule(timeline, alarm, orr_snap(timeline, time), ORR_MAX_PRIORITY);
    orr_wait_attach(timeline, task, (orr_tag){ORR_EXTERNAL_ALARM, alarm});
}

/* Looking ahead. */

typedef struct {
    double time;
    uint64_t sequence;
    bool holds;
} answer;

/* Tests at a later time, as if only the time and the ramps moved. `item` is NULL for a condition. */
static answer ask_at(orr_timeline *timeline, uint32_t task, const double *item, double time) {
    static const double no_item = NAN;
    double now = timeline->now;
    timeline->now = time;
    timeline->tracking = !item;
    timeline->reading.sequence = 0;
    bool holds = orr_task_ask(timeline, task, item ? item : &no_item);
    timeline->tracking = false;
    timeline->now = now;
    return (answer){time, timeline->reading.sequence, holds};
}

static bool differs(answer a, answer b) {
    return a.holds != b.holds || a.sequence != b.sequence;
}

/* The first answer after `early` that holds, or else that at `time`. */
static answer ask_up_to(orr_timeline *timeline, uint32_t task, const double *item, answer early,
                        double time) {
    const answer last = ask_at(timeline, task, item, time);
    for (int i = 0; differs(early, last) && (i < MOST_BISECTIONS || last.holds); i++) {
        answer late = last;
        for (double middle;
             (middle = early.time + (late.time - early.time) / 2) > early.time && middle < late.time;) {
            answer found = ask_at(timeline, task, item, middle);
            *((i < MOST_BISECTIONS ? differs(early, found) : found.holds) ? &late : &early) = found;
        }
        if (late.holds)
            return late;
        early = late;
    }
    return last;
}

static double next_sample(const orr_timeline *timeline, double time) {
    const orr_reading *reading = &timeline->reading;
    double step = reading->ramp_length / SAMPLES_OF_A_RAMP;
    if (reading->time)
        step = fmin(step, fmax((time - timeline->now) / SAMPLES_PER_DISTANCE,
                               NEAREST * fmax(fabs(timeline->now), 1)));
    return fmin(fmax(time + step, nextafter(time, INFINITY)), reading->ramp_end);
}

static void look_ahead(orr_timeline *timeline, uint32_t task, const double *item) {
    const orr_reading *reading = &timeline->reading;
    orr_reading_begin(timeline);
    answer latest = ask_at(timeline, task, item, timeline->now);
    double alarm = alarm_time(timeline, task);
    double limit = fmin(fmin(alarm, timeline->end), FARTHEST * fmax(fabs(timeline->now), 1));
    for (int i = 1; orr_reading_moves(timeline) && latest.time < limit && !timeline->failure; i++) {
        latest = ask_up_to(timeline, task, item, latest, fmin(next_sample(timeline, latest.time), limit));
        bool pauses =
            reading->ramp_end < INFINITY && (i >= SAMPLES_AT_ONCE || latest.time >= reading->ramp_end);
        if ((latest.holds || pauses) && latest.time < alarm)
            return set_alarm(timeline, task, latest.time);
    }
}

void orr_wait_predict(orr_timeline *timeline, uint32_t task, const double *item) {
    if (!timeline->hooks->foresee || !timeline->hooks->foresee(timeline, task, item))
        look_ahead(timeline, task, item);
}

/* Conditions. */

bool orr_condition_test(orr_timeline *timeline, uint32_t task) {
    orr_wait_detach(timeline, task);
    orr_reading_begin(timeline);
    bool holds = ask_at(timeline, task, NULL, timeline->now).holds;
    if (!holds && orr_reading_moves(timeline))
        look_ahead(timeline, task, NULL);
    return holds;
}

void orr_wait_ask_again(orr_timeline *timeline, uint32_t task) {
    uint32_t first = CLAIM(TASK(task)->waits)->line;
    if (LINE(first)->role == LINE_GETTERS)
        orr_line_touch(timeline, first);
    else
        orr_wait_satisfy(timeline, task, orr_condition_test(timeline, task));
    orr_lines_flush(timeline);
}

void orr_wait_satisfy(orr_timeline *timeline, uint32_t task, bool holds) {
    orr_task *self = TASK(task);
    if (holds == (self->state == TASK_READY))
        return;
    if (self->state == TASK_RUNNING)
        return orr_wait_end(timeline, task, ORR_SATISFIED);
    orr_task_unschedule(timeline, task);
    self->carry = 0;
    if (holds)
        return orr_task_ready(timeline, task);
    orr_timer_start(timeline, task, MAX(self->due, timeline->now), ORR_PRIORITY_LAST);
    orr_task_review(timeline, task);
}

bool orr_wait_condition(orr_env *env, double timeout) {
    orr_timeline *timeline = env->timeline;
    if (!orr_wait_allowed(timeline, timeout))
        return true;
    TASK(timeline->current)->point = timeline->point;
    if (!orr_condition_test(timeline, timeline->current))
        return orr_wait_enter(timeline, WAIT_CONDITION, timeout);
    orr_wait_withdraw(timeline, timeline->current);
    return orr_wait_go_on(timeline, ORR_SATISFIED);
}

const double *orr_wait_question(orr_env *env) {
    return env->timeline->question;
}

void orr_wait_answer(orr_env *env, bool holds) {
    env->timeline->answer = holds;
}

bool orr_wait_asks_rank(orr_env *env) {
    return env->timeline->ranking;
}

void orr_wait_answer_rank(orr_env *env, double rank) {
    orr_timeline *timeline = env->timeline;
    if (isnan(rank))
        FAIL(RUN, "a rank came to NaN, which is not a number");
    else
        timeline->rank = rank;
}

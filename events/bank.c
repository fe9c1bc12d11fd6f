/* A bank is a long list of resources that requests ask for any one of. Such a request has one claim, in the
 * bank's line, which stands for a claim in the queue of each member. So a member's queue is its own line and
 * the bank's, merged in order, and a request costs the same however many members there are.
 *
 * Members whose queues have had the same lengths follow the bank's statistics, and keep none of their own. */
#include "events/internal.h"

enum { FEWEST_MEMBERS = 16, WORD_BITS = 64 };

static uint32_t queue_cell(const orr_timeline *timeline, uint32_t id) {
    return RESOURCE(id)->cells + QUEUE;
}

static bool has_members(const orr_bank *bank, const uint32_t *members, size_t count) {
    return bank->members.length == count && !memcmp(bank->members.at, members, count * sizeof *members);
}

uint32_t orr_bank_of(orr_timeline *timeline, const uint32_t *members, size_t count, bool may_make) {
    uint32_t known = count >= FEWEST_MEMBERS ? RESOURCE(*members)->bank : 0;
    if (count < FEWEST_MEMBERS || known || !may_make)
        return known && has_members(BANK(known), members, count) ? known : 0;
    uint32_t number = MAX(timeline->banks.length, 1), joined = 0;
    bool dispatched = false;
    for (; joined < count && !RESOURCE(members[joined])->bank; joined++) {
        RESOURCE(members[joined])->bank = number;
        RESOURCE(members[joined])->position = joined;
        dispatched |= RESOURCE(members[joined])->traits & RESOURCE_DISPATCHED;
    }
    if (joined < count) { /* One is named twice, or is in another bank. */
        while (joined--)
            RESOURCE(members[joined])->bank = 0;
        return 0;
    }
    orr_array_resize(&timeline->banks, number + 1);
    orr_bank *bank = BANK(number);
    bank->line = orr_line_new(timeline, LINE_REQUESTS, *members);
    bank->closed = dispatched;
    orr_array_resize(&bank->stirred, (count + WORD_BITS - 1) / WORD_BITS);
    for (size_t i = 0; i < count; i++) {
        *orr_array_push(&bank->members) = members[i];
        RESOURCE(members[i])->bank_line = bank->line;
        orr_bank_stir(timeline, RESOURCE(members[i]));
    }
    return number;
}

uint32_t orr_bank_position(const orr_timeline *timeline, uint32_t id) {
    return RESOURCE(id)->position;
}

/* Statistics. */

static uint32_t whole_queue(const orr_timeline *timeline, uint32_t id) {
    return LINE(RESOURCE(id)->queue)->length + LINE(RESOURCE(id)->bank_line)->length;
}

static bool has_timed(const orr_timeline *timeline, uint32_t cell, const orr_timed *timed) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): it must have the same bits
    return !memcmp(&timeline->meters.at[cell].timed, timed, sizeof *timed);
}

static void find_followers(orr_timeline *timeline, uint32_t number) {
    orr_bank *bank = BANK(number);
    ORR_EACH(id, &bank->members) {
        uint32_t cell = queue_cell(timeline, *id);
        bool may_follow = !orr_cell_is_observed(timeline, cell) && !LINE(RESOURCE(*id)->queue)->first;
        if (may_follow && !bank->followers.length)
            bank->timed = timeline->meters.at[cell].timed;
        if (may_follow && timeline->cells.at[cell] == bank->length &&
            has_timed(timeline, cell, &bank->timed)) {
            timeline->meters.at[cell].bank = number;
            *orr_array_push(&bank->followers) = (orr_follower){cell, *id};
        } else {
            *orr_array_push(&bank->others) = *id;
        }
    }
}

void orr_bank_let_go(orr_timeline *timeline, uint32_t cell) {
    orr_meter *meter = &timeline->meters.at[cell];
    orr_bank *bank = BANK(meter->bank);
    orr_follower *follower = bank->followers.at;
    while (follower->cell != cell)
        follower++;
    *orr_array_push(&bank->others) = follower->resource;
    *follower = bank->followers.at[--bank->followers.length];
    meter->timed = bank->timed;
    meter->bank = 0;
}

static void disband(orr_timeline *timeline, orr_bank *bank) {
    ORR_EACH(follower, &bank->followers) {
        timeline->meters.at[follower->cell].timed = bank->timed;
        timeline->meters.at[follower->cell].bank = 0;
    }
    bank->followers.length = bank->others.length = 0;
}

void orr_banks_let_all_go(orr_timeline *timeline) {
    ORR_EACH(bank, &timeline->banks)
        disband(timeline, bank);
}

void orr_bank_publish_member(orr_timeline *timeline, const orr_resource_state *member) {
    uint32_t cell = member->cells + QUEUE;
    if (timeline->meters.at[cell].bank && !LINE(member->queue)->first)
        return;
    if (timeline->meters.at[cell].bank)
        orr_bank_let_go(timeline, cell);
    orr_gauge_set(timeline, cell, LINE(member->queue)->length + BANK(member->bank)->length);
}

/* Expressions read cells directly, so the followers' are written, though nothing is done for them. */
static void publish(orr_timeline *timeline, uint32_t number) {
    orr_bank *bank = BANK(number);
    double length = LINE(bank->line)->length;
    if (length == bank->length)
        return;
    if (!bank->followers.length && !bank->others.length)
        find_followers(timeline, number);
    orr_timed_add(&bank->timed, bank->length, timeline->now);
    bank->length = length;
    double *cells = timeline->cells.at;
    ORR_EACH(follower, &bank->followers)
        cells[follower->cell] = length;
    ORR_EACH(id, &bank->others)
        orr_gauge_set(timeline, queue_cell(timeline, *id), whole_queue(timeline, *id));
}

/* Serving. */

void orr_bank_stir(orr_timeline *timeline, const orr_resource_state *member) {
    uint64_t bit = UINT64_C(1) << member->position % WORD_BITS;
    BANK(member->bank)->stirred.at[member->position / WORD_BITS] |= bit;
}

/* The first member from `*position` on at which a request might be served, or 0. */
static uint32_t next_stirred(orr_timeline *timeline, const orr_bank *bank, uint32_t *position) {
    for (uint32_t word = *position / WORD_BITS, skipped = *position % WORD_BITS; word < bank->stirred.length;
         word++, skipped = 0) {
        for (uint64_t bits = bank->stirred.at[word] >> skipped << skipped; bits; bits &= bits - 1) {
            *position = word * WORD_BITS + (uint32_t)__builtin_ctzll(bits);
            const orr_resource_state *member = RESOURCE(bank->members.at[*position]);
            if (orr_resource_spare(member) >= 1 || (timeline->preemptive && LINE(member->queue)->first))
                return bank->members.at[*position];
            bank->stirred.at[word] &= ~(bits & -bits);
        }
    }
    return 0;
}

uint32_t orr_bank_choose(orr_timeline *timeline, uint32_t claim) {
    const orr_bank *bank = BANK(RESOURCE(orr_claim_resource(timeline, claim))->bank);
    for (uint32_t position = 0, id = 0; (id = next_stirred(timeline, bank, &position)); position++)
        if (CLAIM(claim)->amount <= orr_resource_spare(RESOURCE(id)) &&
            orr_queue_head(timeline, RESOURCE(id)) == claim)
            return id;
    return 0;
}

/* Where the bank's line has changed, so has the queue of each member. */
void orr_bank_serve(orr_timeline *timeline, uint32_t number) {
    orr_bank *bank = BANK(number);
    for (uint32_t position = 0, id = 0; (id = next_stirred(timeline, bank, &position)); position++)
        if (orr_queue_head(timeline, RESOURCE(id)))
            orr_requests_serve(timeline, RESOURCE(id)->queue);
    publish(timeline, number);
}

bool orr_wait_bank(orr_env *env, uint32_t number, double units, double priority, double timeout) {
    orr_timeline *timeline = env->timeline;
    const orr_bank *bank = BANK(number);
    if (!orr_request_check(timeline, *bank->members.at, units, priority) ||
        !orr_wait_allowed(timeline, timeout))
        return true;
    for (uint32_t i = timeline->tracer ? bank->members.length : 0; i--;)
        TRACE("request", timeline->current, RESOURCE_NAME(bank->members.at[i]), units, -1);
    uint32_t claim = orr_wait_claim(timeline, bank->line, priority, units);
    CLAIM(claim)->flags |= CLAIM_ANY;
    uint32_t id = LINE(bank->line)->length == 1 ? orr_bank_choose(timeline, claim) : 0;
    if (!id) {
        orr_line_touch(timeline, bank->line);
        return orr_wait_enter(timeline, WAIT_CLAIMS, timeout);
    }
    TASK(timeline->current)->waits = 0;
    orr_claim_free(timeline, claim);
    return orr_wait_granted(timeline, id, units, priority);
}

bool orr_bank_is_open(const orr_timeline *timeline, uint32_t number) {
    return !BANK(number)->closed;
}

void orr_bank_release(orr_timeline *timeline, uint32_t number) {
    orr_timeline_hold(timeline);
    for (uint32_t from = 0; !timeline->failure;) {
        uint32_t next = BANK(number)->members.length;
        for (uint32_t claim = TASK(timeline->current)->holds; claim; claim = CLAIM(claim)->sibling) {
            const orr_resource_state *held = RESOURCE(orr_claim_resource(timeline, claim));
            if (held->bank == number && held->position >= from && !(CLAIM(claim)->flags & CLAIM_OWED))
                next = MIN(next, held->position);
        }
        if (next == BANK(number)->members.length)
            break;
        orr_resource_release(&timeline->root, (orr_resource){BANK(number)->members.at[next]});
        from = next + 1;
    }
    orr_timeline_flush(timeline);
}

/* Closing. */

static void spell_out(orr_timeline *timeline, const orr_bank *bank, uint32_t first) {
    bool linked = CLAIM(first)->flags & CLAIM_LINKED;
    orr_claim_unlink(timeline, first);
    const orr_claim plain = *CLAIM(first);
    for (uint32_t i = 0, last = 0; i < bank->members.length && !timeline->failure; i++) {
        uint32_t claim = i ? orr_claim_new(timeline, 0, 0, NULL, 0, 0) : first;
        *CLAIM(claim) = plain;
        CLAIM(claim)->line = RESOURCE(bank->members.at[i])->queue;
        CLAIM(last)->sibling = last ? claim : 0;
        if (linked)
            orr_claim_link(timeline, claim);
        last = claim;
    }
}

void orr_bank_close(orr_timeline *timeline, uint32_t number) {
    orr_bank *bank = BANK(number);
    if (bank->closed)
        return;
    bank->closed = true;
    publish(timeline, number);
    disband(timeline, bank);
    bank->length = 0;
    while (LINE(bank->line)->first)
        spell_out(timeline, bank, LINE(bank->line)->first);
    for (uint32_t claim = 1; claim < timeline->claims.length; claim++) /* those that are paused */
        if (CLAIM(claim)->line == bank->line)
            spell_out(timeline, bank, claim);
}

void orr_banks_close(orr_timeline *timeline) {
    for (uint32_t number = 1; number < timeline->banks.length; number++)
        orr_bank_close(timeline, number);
}

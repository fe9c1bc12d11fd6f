/* Which instances of a process there are after a hand-over.
 *
 * Each instance that the giver's `start` has begun, alive or ended, stands for one of the taker's: the
 * earliest, among those that are due sooner than the giver has run. The taker's other starts stay, and the
 * giver's others stay behind. */
#include "environments/start/handover/transfer.h"

#include "environments/model/steps/code.h"

struct orr_census {
    bool planned;   /* it has a `start` with times */
    bool open;      /* it is also spawned */
    bool fed;       /* It takes instances from a kind that is spawned. */
    uint32_t early; /* its starts that the giver's can stand for */
    uint32_t spent; /* the giver's starts that no instance which moves accounts for */
    uint32_t moved;
};

static const orr_start_plan *plan_of(const orr_run *run, uint32_t kind) {
    ORR_EACH(plan, &run->model->launch->starts)
        if (plan->process->index == kind)
            return plan;
    return NULL;
}

static uint32_t population_of(const orr_run *run, uint32_t kind) {
    return kind < run->populations.length ? run->populations.at[kind] : 0;
}

static bool is_spawned(const orr_timeline *timeline, uint32_t kind) {
    const orr_script *script = orr_script_of(timeline, kind);
    return script && script->spawned;
}

static bool awaits_its_start(const orr_timeline *timeline, uint32_t task) {
    orr_task_status status = orr_task_status_of(timeline, task);
    return !status.started && !status.over;
}

static bool is_early(const orr_handover *self, const orr_start *start) {
    return start->delay == 0 || start->delay < orr_run_time(self->from) - self->from->origin;
}

/* Those of a taker that has been launched are tasks. What a table starts is always the taker's own. */
static void list_instances(orr_handover *self, uint32_t kind) {
    const orr_timeline *to = &self->to->timeline;
    for (uint32_t task = 0; (task = orr_kind_next(to, kind, task));) {
        double delay = awaits_its_start(to, task) ? orr_task_status_of(to, task).remaining : 0;
        *orr_array_push(self->starts) = (orr_start){kind, task, delay};
    }
}

void orr_handover_take_census(orr_handover *self) {
    const orr_run *to = self->to;
    uint32_t kinds = self->adoption.described;
    g_autofree bool *tabled = g_new0(bool, kinds);
    g_autofree uint32_t *late = g_new0(uint32_t, kinds);
    self->census = g_new0(struct orr_census, kinds);
    ORR_EACH(plan, &to->model->launch->starts) {
        self->census[plan->process->index].planned = plan->times.length;
        tabled[plan->process->index] = !plan->times.length;
    }
    for (uint32_t kind = 1; !self->starting && kind < kinds; kind++)
        if (!tabled[kind] && *orr_name_of(&to->timeline, ORR_NAME_KIND, kind))
            list_instances(self, kind);
    ORR_EACH(start, self->starts)
        ++*(is_early(self, start) ? &self->census[start->kind].early : &late[start->kind]);
    for (uint32_t kind = 1; kind < kinds; kind++) {
        struct orr_census *census = &self->census[kind];
        census->open = !census->planned || is_spawned(&to->timeline, kind);
        census->early = MAX(census->early + late[kind], population_of(to, kind)) - late[kind];
    }
}

orr_quota orr_handover_quota(orr_handover *self, uint32_t old, uint32_t kind) {
    const orr_timeline *from = &self->from->timeline;
    if (kind >= self->adoption.described || !self->census[kind].planned)
        return (orr_quota){UINT32_MAX};
    struct orr_census *census = &self->census[kind];
    const orr_start_plan *plan = plan_of(self->from, old);
    orr_quota quota = {UINT32_MAX, .only_begun = plan && plan->times.length};
    uint32_t population = population_of(self->from, old), live = 0, waiting = 0;
    for (uint32_t task = 0; (task = orr_kind_next(from, old, task));)
        ++*(quota.only_begun && awaits_its_start(from, task) ? &waiting : &live);
    bool open = is_spawned(from, old) || live + waiting > population;
    census->spent += population - MIN(population, open ? waiting : waiting + live);
    census->fed |= open;
    if (!open && !census->open)
        quota.room = census->early - MIN(census->early, census->moved);
    return quota;
}

bool orr_handover_admits(const orr_handover *self, orr_quota *quota, uint32_t task) {
    if (!quota->room || (quota->only_begun && awaits_its_start(&self->from->timeline, task)))
        return false;
    quota->room--;
    return true;
}

void orr_handover_count_instance(orr_handover *self, uint32_t kind) {
    if (kind < self->adoption.described)
        self->census[kind].moved++;
}

static uint32_t starts_covered(const struct orr_census *census) {
    if (!census->fed)
        return census->spent + census->moved;
    return census->open ? census->spent : MAX(census->spent, census->moved);
}

static int by_delay(const void *a, const void *b) {
    const orr_start *first = *(orr_start *const *)a, *second = *(orr_start *const *)b;
    int order = (first->delay > second->delay) - (first->delay < second->delay);
    return order ? order : (first > second) - (first < second);
}

/* What the taker has spawned itself gives way to any instance that moves. */
void orr_handover_withdraw_starts(orr_handover *self) {
    orr_timeline *to = &self->to->timeline;
    g_autofree uint32_t *withdrawn = g_new0(uint32_t, self->adoption.described);
    g_autoptr(GPtrArray) starts = g_ptr_array_sized_new(self->starts->length);
    ORR_EACH(start, self->starts)
        g_ptr_array_add(starts, start);
    g_ptr_array_sort(starts, by_delay);
    for (unsigned i = 0; i < starts->len; i++) {
        orr_start *start = starts->pdata[i];
        const struct orr_census *census = &self->census[start->kind];
        bool spawned = start->task && census->open && !(census->planned && awaits_its_start(to, start->task));
        start->withdrawn = (spawned && census->moved) ||
                           (is_early(self, start) && withdrawn[start->kind] < starts_covered(census));
        withdrawn[start->kind] += start->withdrawn;
        if (start->withdrawn && start->task)
            orr_process_kill(&to->root, orr_task_handle(to, start->task));
    }
}

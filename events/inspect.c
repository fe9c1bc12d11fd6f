/* Inspecting a timeline: an environment's lists, and who is blocked. */
#include "events/internal.h"

enum { MOST_CAUSES = 20 };

const char *orr_line_name(const orr_timeline *timeline, uint32_t index) {
    uint32_t owner = LINE(index)->owner;
    switch (LINE(index)->role) {
    case LINE_WATCHERS:
        return orr_name_of(timeline, ORR_NAME_CELL, owner);
    case LINE_JOINERS:
        return LINE(index)->touched ? "" : orr_kind_name(timeline, TASK(owner)->kind);
    case LINE_HOLDERS:
    case LINE_REQUESTS:
        return orr_name_of(timeline, ORR_NAME_RESOURCE, owner);
    case LINE_GETTERS:
    case LINE_PUTTERS:
        return orr_name_of(timeline, ORR_NAME_STORE, owner);
    case LINE_LISTENERS:
    case LINE_TANK:
    case LINE_RENDEZVOUS:
        return orr_name_of(timeline, timeline->places.at[owner].class, owner);
    default:
        return "";
    }
}

static bool is_in(const orr_timeline *timeline, const orr_task *task, orr_list list) {
    const orr_claim *claim = CLAIM(task->waits);
    bool waiting = task->state == TASK_WAITING, paused = task->flags & TASK_PAUSED;
    bool working = !paused && claim->line == EXTERNALS && claim->tag.kind == ORR_EXTERNAL_WORK;
    switch (list) {
    case ORR_LIST_NOW:
        return task->state == TASK_READY;
    case ORR_LIST_FUTURE:
        return waiting && task->rank;
    case ORR_LIST_CONTINUOUS:
        return waiting && working;
    case ORR_LIST_BLOCKED:
        return waiting && !working && task->wait != WAIT_MONITOR &&
               (paused || !orr_wait_is_for_clock(task->wait));
    default:
        return task->wait == WAIT_MONITOR;
    }
}

static double time_of(const orr_timeline *timeline, const orr_task *task) {
    if (task->state == TASK_READY)
        return timeline->now;
    return task->rank ? task->due : INFINITY;
}

int orr_task_compare(const void *a, const void *b, void *data) {
    const orr_timeline *timeline = data;
    const orr_task *tasks[] = {TASK(*(const uint32_t *)a), TASK(*(const uint32_t *)b)};
    orr_due keys[2];
    for (size_t i = 0; i < 2; i++)
        keys[i] = (orr_due){time_of(timeline, tasks[i]),
                            tasks[i]->rank ? tasks[i]->rank : CLAIM(tasks[i]->waits)->order};
    int order = orr_due_before(&keys[1], keys[0].time, keys[0].rank) -
                orr_due_before(&keys[0], keys[1].time, keys[1].rank);
    return order ? order : (tasks[0] > tasks[1]) - (tasks[0] < tasks[1]);
}

static orr_entry entry_of(const orr_timeline *timeline, uint32_t index) {
    const orr_task *task = TASK(index);
    orr_entry entry = {.name = orr_kind_name(timeline, task->kind), .time = time_of(timeline, task)};
    entry.priority =
        task->rank && task->state == TASK_WAITING ? orr_rank_priority(task->rank) : task->priority;
    if (task->flags & TASK_EVENT)
        entry.event = orr_event_handle(timeline, index);
    else
        entry.process = orr_task_handle(timeline, index);
    return entry;
}

orr_entry *orr_env_list(orr_env *env, orr_list list, size_t *count) {
    orr_timeline *timeline = env->timeline;
    g_autoptr(GArray) tasks = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t kind = timeline->nodes.at[env->index].first_kind; kind;
         kind = timeline->kinds.at[kind].sibling)
        for (uint32_t task = timeline->kinds.at[kind].first; task; task = TASK(task)->next)
            if (is_in(timeline, TASK(task), list))
                g_array_append_val(tasks, task);
    g_array_sort_with_data(tasks, orr_task_compare, timeline);
    orr_entry *entries = g_new(orr_entry, tasks->len);
    for (size_t i = 0; i < tasks->len; i++)
        entries[i] = entry_of(timeline, g_array_index(tasks, uint32_t, i));
    *count = tasks->len;
    return entries;
}

static void describe_claim(const orr_timeline *timeline, const orr_claim *claim, GString *text) {
    static const char *const phrases[LINE_ROLES] = {
        [LINE_WATCHERS] = "a condition on", [LINE_JOINERS] = "the end of",
        [LINE_LISTENERS] = "the signal",    [LINE_REQUESTS] = "the resource",
        [LINE_GETTERS] = "an item from",    [LINE_PUTTERS] = "room in",
        [LINE_TANK] = "the tank",           [LINE_RENDEZVOUS] = "a partner at"};
    const char *phrase = phrases[LINE(claim->line)->role];
    if (phrase) {
        g_string_append_printf(text, "%s '%s'", phrase, orr_line_name(timeline, claim->line));
        uint32_t bank =
            LINE(claim->line)->role == LINE_REQUESTS ? orr_claim_bank(timeline, claim - CLAIM(0)) : 0;
        if (bank)
            g_string_append_printf(text, " or one of %u others", BANK(bank)->members.length - 1);
        return;
    }
    bool described = claim->line == EXTERNALS && timeline->hooks->describe;
    g_autofree char *description = described ? timeline->hooks->describe(timeline, claim->tag) : NULL;
    if (description && g_str_has_prefix(description, "until "))
        g_string_append_printf(text, "the condition %s", description + strlen("until "));
    else
        g_string_append(text, description ? description : "a condition");
}

static void describe_wait(const orr_timeline *timeline, const orr_task *task, GString *text) {
    if (task->flags & TASK_SUSPENDED) {
        g_string_append(text, "suspended");
        return;
    }
    const char *joint = "pre-empted, waiting for ";
    size_t before = text->len;
    for (uint32_t claim = task->flags & TASK_PREEMPTED ? task->holds : 0; claim;
         claim = CLAIM(claim)->sibling) {
        if (CLAIM(claim)->flags & CLAIM_OWED) {
            describe_claim(timeline, CLAIM(claim), g_string_append(text, joint));
            joint = " and ";
        }
    }
    if (text->len > before)
        return;
    if (!task->waits)
        g_string_append(text, task->flags & TASK_PREEMPTED
                                  ? "waiting for a repair"
                                  : "waiting for a condition that reads nothing that can change");
    joint = "waiting for ";
    for (uint32_t claim = task->waits; claim; claim = CLAIM(claim)->sibling) {
        if (CLAIM(claim)->line == EXTERNALS && claim != task->waits)
            continue;
        describe_claim(timeline, CLAIM(claim), g_string_append(text, joint));
        joint = CLAIM(claim)->flags & CLAIM_ANY ? " or " : " and ";
    }
}

static void describe_holdings(const orr_timeline *timeline, const orr_task *task, GString *text) {
    unsigned listed = 0;
    for (uint32_t claim = task->holds; claim && listed < MOST_CAUSES; claim = CLAIM(claim)->sibling) {
        if (CLAIM(claim)->flags & CLAIM_OWED)
            continue;
        g_string_append(text, listed++ ? " and " : "holding ");
        if (CLAIM(claim)->amount > 1)
            g_string_append_printf(text, "%.0f of ", CLAIM(claim)->amount);
        g_string_append_printf(text, "'%s'", orr_line_name(timeline, CLAIM(claim)->line));
    }
    g_string_append(text, listed ? ", " : "");
}

/* A line for each kind and cause, with how many of the tasks have it; or NULL for no tasks. */
static char *summarise(const orr_timeline *timeline, const GArray *tasks, bool with_holdings) {
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) causes = g_ptr_array_new();
    for (unsigned i = 0; i < tasks->len; i++) {
        const orr_task *task = TASK(g_array_index(tasks, uint32_t, i));
        GString *line = g_string_new(NULL);
        g_string_printf(line, "'%s' ", orr_kind_name(timeline, task->kind));
        if (with_holdings)
            describe_holdings(timeline, task, line);
        describe_wait(timeline, task, line);
        char *cause = g_string_free(line, false);
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, cause));
        if (!count)
            g_ptr_array_add(causes, cause);
        g_hash_table_insert(counts, cause, GUINT_TO_POINTER(count + 1));
    }
    if (!causes->len)
        return NULL;
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < MIN(causes->len, MOST_CAUSES); i++)
        g_string_append_printf(text, "%s%u of %s", i ? "\n" : "",
                               GPOINTER_TO_UINT(g_hash_table_lookup(counts, causes->pdata[i])),
                               (const char *)causes->pdata[i]);
    if (causes->len > MOST_CAUSES)
        g_string_append_printf(text, "\nand others, for %u more causes", causes->len - MOST_CAUSES);
    return g_string_free(text, false);
}

char *orr_env_blocked(const orr_env *env) {
    const orr_timeline *timeline = env->timeline;
    g_autoptr(GArray) tasks = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t task = 1; task < timeline->tasks.length; task++)
        if (!(TASK(task)->flags & (TASK_EVENT | TASK_ENDING)) &&
            is_in(timeline, TASK(task), ORR_LIST_BLOCKED))
            g_array_append_val(tasks, task);
    return summarise(timeline, tasks, false);
}

char *orr_deadlock_describe(const orr_timeline *timeline, const GArray *tasks) {
    return summarise(timeline, tasks, true);
}

/* A hand-over as a whole, and its processes and events. */
#include "environments/start/handover/transfer.h"

#include "environments/runtime/steps/steps.h"
#include <string.h>

enum { MOST_LISTED = 200 };

/* Where the name of a name's owner or array ends; NULL if it has none. */
static char *last_break(const char *name) {
    return strrchr(name, g_str_has_suffix(name, "]") ? '[' : '.');
}

bool orr_names_cover(GHashTable *names, const char *name) {
    if (!names || !g_hash_table_size(names))
        return false;
    g_autofree char *prefix = g_strdup(name);
    for (char *end = prefix + strlen(prefix); end; end = last_break(prefix)) {
        *end = '\0';
        if (g_hash_table_contains(names, prefix))
            return true;
    }
    return false;
}

bool orr_handover_drops(const orr_handover *self, const char *name) {
    return orr_names_cover(self->dropped, name);
}

void orr_handover_miss(orr_handover *self, const char *noun, const char *name) {
    if (orr_names_cover(self->dropped, name) || orr_names_cover(self->mapped, name) ||
        self->unmatched->len == MOST_LISTED)
        return;
    g_autofree char *text = g_strdup_printf("%s '%s'", noun, name);
    if (!g_ptr_array_find_with_equal_func(self->unmatched, text, g_str_equal, NULL))
        g_ptr_array_add(self->unmatched, g_steal_pointer(&text));
}

static void note_lack(orr_adoption *adoption, const char *name, uint32_t task, bool awaited) {
    orr_handover *self = (orr_handover *)adoption;
    const orr_timeline *from = adoption->from;
    if (!awaited)
        return orr_handover_miss(self, "the held resource", name);
    orr_error_add(&self->error, ORR_ERROR_SCENARIO, self->place,
                  "'%s' cannot be handed over while it waits for '%s', which has no match; drop the process",
                  orr_name_of(from, ORR_NAME_KIND, orr_task_kind(from, task)), name);
}

/* Kinds. */

static bool procedures_are_alike(const orr_procedure *old, const orr_procedure *procedure) {
    static const char *const keys[] = {"steps", "do", "on_interrupt", "on_preempt"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const orr_spec *a = orr_spec_get(old->spec, keys[i]), *b = orr_spec_get(procedure->spec, keys[i]);
        if (a && b ? !orr_spec_equal(a, b) : a != b)
            return false;
    }
    const orr_spec *a = orr_spec_get(old->spec, "locals"), *b = orr_spec_get(procedure->spec, "locals");
    for (size_t i = 0; i < MAX(orr_spec_length(a), orr_spec_length(b)); i++)
        if (g_strcmp0(orr_spec_key(orr_spec_item(a, i)), orr_spec_key(orr_spec_item(b, i))) != 0)
            return false;
    return true;
}

static bool scripts_are_alike(const orr_script *old, const orr_script *script) {
    bool alike =
        script && script->type.size == old->type.size && script->procedures.length == old->procedures.length;
    for (uint32_t i = 0; alike && i < old->procedures.length; i++)
        alike = procedures_are_alike(old->procedures.at[i], script->procedures.at[i]);
    return alike;
}

/* The taker's environment of the same name as a kind's, or else the nearest above it. */
static orr_env *matching_env(orr_handover *self, uint32_t old) {
    const orr_timeline *from = &self->from->timeline;
    uint32_t found = 0;
    for (uint32_t env = orr_kind_env(from, old); env && !found; env = orr_tree_parent(from, env))
        found = orr_name_find(&self->to->timeline, 0, ORR_NAME_ENV, orr_name_of(from, ORR_NAME_ENV, env));
    return orr_timeline_env(&self->to->timeline, found);
}

/* The taker's kind of the same name, if it has the same code or none; otherwise 0. */
static uint32_t matching_kind(orr_handover *self, uint32_t old) {
    const orr_timeline *from = &self->from->timeline, *to = &self->to->timeline;
    const orr_type *type = orr_kind_type(from, old);
    uint32_t kind = orr_name_find(to, 0, ORR_NAME_KIND, orr_name_of(from, ORR_NAME_KIND, old));
    if (orr_script_of(from, old))
        return kind && scripts_are_alike(orr_script_of(from, old), orr_script_of(to, kind)) ? kind : 0;
    if (kind)
        return orr_kind_type(to, kind) == type ? kind : 0;
    return orr_kind_of(matching_env(self, old), type);
}

/* Tasks. */

static void *count_moved(orr_handover *self, uint32_t task) {
    const orr_timeline *to = &self->to->timeline;
    self->migrant = 0;
    if (!task)
        return NULL;
    ++*(orr_task_type(to, task)->fire ? &self->report.events : &self->report.processes);
    orr_handover_count_instance(self, orr_task_kind(to, task));
    return orr_task_frame(to, task);
}

static void *keep_as(orr_handover *self, uint32_t kind) {
    const orr_timeline *from = &self->from->timeline, *to = &self->to->timeline;
    uint32_t old = self->migrant,
             task = orr_adopt_task(&self->adoption, old, kind, orr_task_point(from, old), true);
    double *frame = count_moved(self, task);
    const orr_script *script = orr_script_of(to, kind);
    if (frame)
        memcpy(frame, orr_task_frame(from, old), orr_task_type(from, old)->size);
    if (frame && script && frame[script->defaults.length])
        frame[script->defaults.length] = orr_handle_number(orr_task_handle(to, task));
    return frame;
}

static bool is_undecided(orr_handover *self) {
    return self->migrant || orr_error_add(&self->error, ORR_ERROR_MISUSE, ORR_NOWHERE,
                                          "a migrant can be kept, restarted or skipped only once");
}

/* Steps can begin an external wait again; C code cannot. */
static bool can_go_on(const orr_timeline *timeline, uint32_t task) {
    return orr_script_of(timeline, orr_task_kind(timeline, task)) ||
           !orr_task_status_of(timeline, task).external;
}

void *orr_handover_keep(orr_handover *self) {
    const orr_timeline *from = &self->from->timeline;
    if (!is_undecided(self))
        return NULL;
    uint32_t old = orr_task_kind(from, self->migrant), kind = matching_kind(self, old);
    if (kind && can_go_on(from, self->migrant))
        return keep_as(self, kind);
    orr_error_add(&self->error, ORR_ERROR_MISUSE, ORR_NOWHERE, "'%s' cannot be kept, as %s; restart it",
                  orr_name_of(from, ORR_NAME_KIND, old),
                  kind ? "it is in `work`" : "the taker's is different");
    return count_moved(self, 0);
}

void *orr_handover_restart(orr_handover *self, const orr_type *type) {
    const orr_timeline *from = &self->from->timeline;
    if (!is_undecided(self))
        return NULL;
    uint32_t old = self->migrant, kind = orr_kind_of(matching_env(self, orr_task_kind(from, old)), type);
    bool waiting =
        kind && !orr_task_status_of(from, old).started && (type->body || orr_task_type(from, old)->fire);
    return count_moved(self, orr_adopt_task(&self->adoption, old, kind, 0, waiting));
}

void orr_handover_skip(orr_handover *self) {
    if (is_undecided(self))
        self->migrant = 0;
}

static const orr_process_rule *rule_for(const orr_handover *self, uint32_t old) {
    return self->by_kind && old < orr_kind_count(self->from->model->timeline) ? self->by_kind[old] : NULL;
}

static void move_task(orr_handover *self, uint32_t task, uint32_t alike_kind) {
    orr_timeline *from = &self->from->timeline;
    uint32_t old = orr_task_kind(from, task);
    const orr_migrant migrant = {orr_name_of(from, ORR_NAME_KIND, old),
                                 orr_task_type(from, task),
                                 orr_task_frame(from, task),
                                 orr_process_state_of(&from->root, orr_task_handle(from, task)),
                                 orr_task_status_of(from, task).remaining,
                                 alike_kind && can_go_on(from, task)};
    self->migrant = task;
    if (rule_for(self, old))
        count_moved(self, orr_process_rule_apply(rule_for(self, old), self, task));
    else if (self->rules.map_process)
        self->rules.map_process(self, &migrant, self->rules.data);
    if (self->migrant && migrant.alike)
        keep_as(self, alike_kind);
    else if (self->migrant)
        orr_handover_miss(self, migrant.type->fire ? "the pending event" : "the live process", migrant.name);
    self->migrant = 0;
}

/* Kinds with no name are the giver's own schedules and interventions, which stay with it. */
void orr_handover_move_tasks(orr_handover *self) {
    const orr_timeline *from = &self->from->timeline;
    bool handles_hold = orr_adoption_keeps_names(&self->adoption) && self->adoption.same_handles;
    orr_handover_take_census(self);
    for (uint32_t old = 1; old < orr_kind_count(from); old++) {
        const char *name = orr_name_of(from, ORR_NAME_KIND, old);
        if (!*name || orr_handover_drops(self, name))
            continue;
        const orr_process_rule *rule = rule_for(self, old);
        orr_quota quota = orr_handover_quota(
            self, old,
            rule ? orr_process_rule_kind(rule) : orr_name_find(&self->to->timeline, 0, ORR_NAME_KIND, name));
        if (!orr_kind_next(from, old, 0))
            continue;
        const orr_script *script = orr_script_of(from, old);
        bool may_be_alike = script ? self->adoption.same_handles || !script->uses_handles : handles_hold;
        uint32_t alike_kind = may_be_alike ? matching_kind(self, old) : 0;
        for (uint32_t task = 0; (task = orr_kind_next(from, old, task));)
            if (!orr_task_status_of(from, task).bystander && orr_handover_admits(self, &quota, task))
                move_task(self, task, alike_kind);
    }
    orr_handover_withdraw_starts(self);
}

/* The whole. */

void orr_handover_move(orr_handover *self) {
    GPtrArray *unmatched = self->unmatched = g_ptr_array_new_with_free_func(g_free);
    self->given = g_hash_table_new(g_str_hash, g_str_equal);
    self->adoption = (orr_adoption){&self->to->timeline, &self->from->timeline, note_lack,
                                    self->adoption.slack, orr_kind_count(self->to->model->timeline)};
    orr_handover_find_stamps(self);
    orr_adoption_begin(&self->adoption);
    orr_handover_move_values(self);
    if (self->rules.map_state)
        self->rules.map_state(&self->from->timeline.root, &self->to->timeline.root, self->rules.data);
    if (self->starting)
        orr_handover_miss_guesses(self);
    orr_timeline_suspend_externals(&self->from->timeline);
    orr_handover_restamp_frames(self);
    orr_handover_move_tasks(self);
    orr_adoption_end(&self->adoption);
    self->report.holdings = self->adoption.holdings;
    self->report.queue_places = self->adoption.places;
    if (unmatched->len) {
        const char *more = unmatched->len == MOST_LISTED ? " and more" : "";
        g_ptr_array_add(unmatched, NULL);
        g_autofree char *list = g_strjoinv(", ", (char **)unmatched->pdata);
        orr_error_add(&self->error, ORR_ERROR_SCENARIO, self->place,
                      "the hand-over has no match for %s%s; give each the same name and definition in both "
                      "models, map it (a process by a rule of its own), or drop it",
                      list, more);
    }
    orr_error_merge(&self->error, self->from->timeline.failure);
    orr_error_merge(&self->error, self->to->timeline.failure);
    self->to->work.moved_states += self->report.states;
    self->to->work.moved_processes += self->report.processes;
}

void orr_handover_clear(orr_handover *self) {
    g_clear_pointer(&self->unmatched, g_ptr_array_unref);
    g_clear_pointer(&self->given, g_hash_table_unref);
    g_clear_pointer(&self->census, g_free);
    g_clear_pointer(&self->clock, orr_clock_change_free);
    g_clear_error(&self->error);
}

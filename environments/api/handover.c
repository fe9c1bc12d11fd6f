/* The public call that hands the state of one environment over to another. */
#include "environments/start/handover/transfer.h"

/* The giver's triggers have fired for what moves, so the taker's take it as their start. */
static void move_unnoticed(orr_handover *self) {
    g_autoptr(GArray) triggers = g_array_new(false, false, sizeof(orr_condition_watcher));
    for (uint32_t id = 0; id < self->to->conditions.watchers.length; id++) {
        const orr_condition_watcher *watcher = &self->to->conditions.watchers.at[id];
        if (watcher->live && !watcher->task) {
            g_array_append_val(triggers, *watcher);
            orr_condition_withdraw(self->to, id);
        }
    }
    orr_handover_move(self);
    for (unsigned i = 0; i < triggers->len; i++) {
        const orr_condition_watcher *trigger = &g_array_index(triggers, orr_condition_watcher, i);
        orr_trigger_arm(self->to, trigger->test, trigger->kind);
    }
}

bool orr_env_hand_over(const orr_env *from, orr_env *to, const orr_handover_rules *rules,
                       orr_handover_report *report, GError **error) {
    g_autoptr(orr_env) copy = orr_env_fork(from, error);
    if (!copy)
        return false;
    g_autoptr(GHashTable) dropped = g_hash_table_new(g_str_hash, g_str_equal);
    for (const char *const *name = rules ? rules->drop : NULL; name && *name; name++)
        g_hash_table_add(dropped, (char *)*name);
    orr_start_list starts = {0};
    g_auto(orr_handover) self = {.from = orr_run_of(copy),
                                 .to = orr_run_of(to),
                                 .dropped = dropped,
                                 .starts = &starts,
                                 .rules = rules ? *rules : (orr_handover_rules){0}};
    move_unnoticed(&self);
    g_free(starts.at);
    if (report)
        *report = self.report;
    orr_run_fail_with(self.to, self.error);
    orr_error_merge(error, self.error);
    return !self.error;
}

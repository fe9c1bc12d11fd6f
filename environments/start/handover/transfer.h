/* One hand-over, as the files of this folder share it. */
#pragma once

#include "environments/runtime/loop/launch.h"
#include "events/saving/adoption.h"
#include <orrery/handover.h>

/* A rule of `init.coarse.processes`. */
typedef struct orr_process_rule orr_process_rule;

struct orr_handover {
    orr_adoption adoption; /* first, so that its callback can cast it */
    orr_run *from, *to;    /* `from` is used up */
    bool starting;         /* `to` has been reset, but not launched */
    orr_handover_rules rules;
    GHashTable *dropped; /* names that stay behind, with all beneath them */
    GHashTable *mapped;  /* names that need no match; may be NULL */
    GHashTable *targets; /* names that a map sets, and so take nothing by name; may be NULL */
    /* Each kind of the giver's model has one. It may be NULL. */
    const orr_process_rule *const *by_kind;
    orr_start_list *starts;    /* The taker's are empty at first, unless it is `starting`. */
    struct orr_census *census; /* Each kind of the taker's model has one. */
    orr_place place;
    orr_handover_report report;
    GHashTable *given;    /* the taker's operators and continuous variables that have been given state */
    GPtrArray *unmatched; /* Each describes something that has no match. */
    struct orr_clock_change *clock; /* It is NULL if the two runs are at the same time. */
    GError *error;
    uint32_t migrant; /* the task that is being decided on, or 0 once it has been */
};

/* Adds its problems to `self->error`. */
void orr_handover_move(orr_handover *self);
void orr_handover_clear(orr_handover *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(orr_handover, orr_handover_clear)
/* Whether a set has the name, or that of something it is part of. */
bool orr_names_cover(GHashTable *names, const char *name);
bool orr_handover_drops(const orr_handover *self, const char *name);
/* Notes some state as unmatched, unless it is dropped or mapped. */
void orr_handover_miss(orr_handover *self, const char *noun, const char *name);

/* Something of a run that one number can set. */
typedef struct {
    enum {
        ORR_SLOT_NONE,
        ORR_SLOT_VARIABLE,
        ORR_SLOT_CONTINUOUS,
        ORR_SLOT_SCHEDULE,
        ORR_SLOT_TANK,
        ORR_SLOT_STATE,
        ORR_SLOT_LINE
    } kind;
    uint32_t index; /* a cell, a tank, or the graph's state or line */
} orr_state_slot;

/* `timeline` is that of a run of the model, or its prototype. It also finds the state of an operator that has
 * only one. */
orr_state_slot orr_state_slot_find(const orr_model *model, const orr_timeline *timeline, const char *name);
void orr_handover_set(orr_handover *self, orr_state_slot slot, double value);

/* Time stamps move by the difference between the two clocks. The first call tells the adoption of those in
 * items. */
void orr_handover_find_stamps(orr_handover *self);
void orr_clock_change_free(struct orr_clock_change *clock);
/* What a variable of the giver is on the taker's clock. */
double orr_handover_restamp(orr_handover *self, uint32_t cell, double value);
void orr_handover_restamp_frames(orr_handover *self);

void orr_handover_move_values(orr_handover *self);
/* The part of that which goes from operators to operators. */
void orr_handover_move_plant(orr_handover *self);
/* Whether a run of this model has a value for that state of the taker. */
bool orr_handover_has_value_for(const orr_model *giver, const char *name, const char *owner);
/* Notes what a coarse model with physics of its own has left for the fine one to guess. */
void orr_handover_miss_guesses(orr_handover *self);
void orr_handover_move_tasks(orr_handover *self);

/* Which instances of one kind of the giver may move. */
typedef struct {
    uint32_t room;
    bool only_begun;
} orr_quota;

/* In this order. `kind` is the taker's that the giver's `old` stands for, or 0. */
void orr_handover_take_census(orr_handover *self);
orr_quota orr_handover_quota(orr_handover *self, uint32_t old, uint32_t kind);
bool orr_handover_admits(const orr_handover *self, orr_quota *quota, uint32_t task);
void orr_handover_count_instance(orr_handover *self, uint32_t kind);
void orr_handover_withdraw_starts(orr_handover *self);

/* `spec` is the rule for the coarse model's kind. NULL after a problem; otherwise the fine model owns it. */
const orr_process_rule *orr_process_rule_new(orr_compiler *fine, const orr_model *coarse, uint32_t kind,
                                             const orr_spec *spec);
uint32_t orr_process_rule_kind(const orr_process_rule *rule); /* It gives the fine model's kind. */
/* Gives the new task, or 0. */
uint32_t orr_process_rule_apply(const orr_process_rule *rule, orr_handover *self, uint32_t task);

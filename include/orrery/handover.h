/* Hand-over: one tree of environments takes the state of another, which may be of another model. */
#pragma once

#include <orrery/process.h>

G_BEGIN_DECLS

typedef struct orr_handover orr_handover;

/* A live process or a pending event of the giver. */
typedef struct {
    const char *name; /* the full name of its kind */
    const orr_type *type;
    const void *frame;
    orr_process_state state;
    double remaining; /* of its delay, or else until its time-out, or else infinity */
    bool alike;       /* it moves as it is, unless the mapper decides otherwise */
} orr_migrant;

/* All of it is optional. */
typedef struct {
    /* Called for each migrant. It may call one of orr_handover_keep(), _restart() and _skip(). */
    void (*map_process)(orr_handover *handover, const orr_migrant *migrant, void *data);
    /* Called once the named state has moved, to set the taker's from the giver's. Name what it uses in
     * `drop`. `from` is a copy of the giver. */
    void (*map_state)(orr_env *from, orr_env *to, void *data);
    /* Full names, ended by NULL, of what stays behind: variables, operators, processes, whole children... */
    const char *const *drop;
    void *data;
} orr_handover_rules;

/* What moved. */
typedef struct {
    size_t processes, events, holdings, queue_places, items;
    size_t states; /* variables, tank levels, continuous variables, and operators' states and delay lines */
} orr_handover_report;

/* Copies the state of `from`, which is left as it was, into `to`, at the present time of each. Things are
 * matched by full name, and waits keep what they have left. Any state of `from` that is neither matched nor
 * dropped is listed in the error, and the run of `to` has then failed. `rules` and `report` may be NULL. */
ORR_API bool orr_env_hand_over(const orr_env *from, orr_env *to, const orr_handover_rules *rules,
                               orr_handover_report *report, GError **error);

/* The first two give the migrant's new frame, or NULL if the hand-over has failed. */

/* It goes on with the same code, wait and holdings. Put right any handles in the frame. */
ORR_API void *orr_handover_keep(orr_handover *handover);
/* It becomes a new process or event of `type`, with a frame of zeroes and the same holdings. It starts now,
 * and those that were queued start in their order; one that had not yet started keeps its time. */
ORR_API void *orr_handover_restart(orr_handover *handover, const orr_type *type);
ORR_API void orr_handover_skip(orr_handover *handover);

G_END_DECLS

/* Events, and the discrete surface of an environment.
 *
 * Calls in this header, and in those for processes, resources, stores and variables, report a mistake
 * by failing the run: the first failure is kept, nothing runs after it, and orr_env_run() returns it.
 *
 * The whole API has one rule for an unknown name. To look for it is no mistake: a search gives none, which is
 * a handle of zeroes, NULL, or the index past the last. To use it, or to use none, is a mistake. */
#pragma once

#include <orrery/random.h>

G_BEGIN_DECLS

/* Handles are plain data, and all zeroes is none. Each has a number and a check on the full name of what it
 * stands for, so it holds in a fork or a restored snapshot, and fails the run of an unrelated tree. */
#define ORR_HANDLE_(type)                                                                                    \
    typedef struct {                                                                                         \
        uint32_t id, check;                                                                                  \
    } type
ORR_HANDLE_(orr_signal);
ORR_HANDLE_(orr_random);
typedef struct {
    uint32_t index, generation, check;
} orr_event;
typedef struct {
    uint32_t index, generation, check;
} orr_process;

/* Higher runs first; the default is 0. */
enum { ORR_MIN_PRIORITY = -32000, ORR_MAX_PRIORITY = 32000 };

/* Runs a process from the resume point `*point`, which is 0 at first. See process.h. */
typedef void orr_body(orr_env *env, void *frame, uint32_t *point);

/* The code of a kind of event or process. It must outlive the environments that use it. */
typedef struct {
    const char *name;
    size_t size; /* of the payload or frame, which is plain data aligned to at most 8 bytes */
    void (*fire)(orr_env *env, void *payload); /* for an event */
    orr_body *body, *on_interrupt;             /* for a process; the second is optional */
    /* A snapshot opens only with the same version; if that is 0, only with the same build. */
    uint32_t version;
    void *data;           /* the user's, for orr_env_data(); forks share it, and snapshots leave it out */
    orr_body *on_preempt; /* an optional handler, for a process that loses units */
} orr_type;

/* Stands for the `type` and the payload or frame that follows it in any call, and does not compile unless
 * that is NULL or points to what `name` was defined with: orr_event_now(env, ORR_TYPED(bell, &payload)). */
#define ORR_TYPED(name, ...) &(name), ORR_POINTER_TO_(name##_orr_frame, __VA_ARGS__)
#ifdef __cplusplus
#define ORR_POINTER_TO_(type, ...) static_cast<const type *>(__VA_ARGS__)
#else
// NOLINTNEXTLINE(bugprone-macro-parentheses): a type cannot be put in parentheses
#define ORR_POINTER_TO_(type, ...)                                                                           \
    _Generic((__VA_ARGS__), type * : (__VA_ARGS__), const type * : (__VA_ARGS__), void * : (__VA_ARGS__))
#endif

/* Defines the event type `name`. The body that follows sees `env`, and its payload as `self`. */
#define ORR_EVENT(name, payload_type)                                                                        \
    G_STATIC_ASSERT(__alignof__(payload_type) <= 8);                                                         \
    typedef payload_type name##_orr_frame;                                                                   \
    static inline void name##_typed(orr_env *env, payload_type *self);                                       \
    static void name##_fire(orr_env *env, void *payload) {                                                   \
        name##_typed(env, (payload_type *)payload);                                                          \
    }                                                                                                        \
    static const orr_type name = {#name, sizeof(payload_type), name##_fire, NULL, NULL, 0, NULL, NULL};      \
    static inline void name##_typed(G_GNUC_UNUSED orr_env *env, G_GNUC_UNUSED payload_type *self)

/* A frame or payload with nothing in it. */
typedef struct {
    char unused;
} orr_nothing;

/* Scheduling. The payload is copied, or zero if NULL. */

/* Joins the now list, which runs before anything else that is due. */
ORR_API orr_event orr_event_now(orr_env *env, const orr_type *type, const void *payload);
ORR_API orr_event orr_event_at(orr_env *env, const orr_type *type, const void *payload, double time,
                               int priority);
ORR_API orr_event orr_event_after(orr_env *env, const orr_type *type, const void *payload, double delay,
                                  int priority);
/* Follows `other`, which must be pending, and is cancelled with it. */
ORR_API orr_event orr_event_when(orr_env *env, const orr_type *type, const void *payload, orr_event other);
/* Follows the next firing of `signal`. */
ORR_API orr_event orr_event_on(orr_env *env, const orr_type *type, const void *payload, orr_signal signal);

/* These two return false, and do nothing, if the event has happened or was cancelled. */
ORR_API bool orr_event_cancel(orr_env *env, orr_event event);
ORR_API bool orr_event_move(orr_env *env, orr_event event, double time, int priority);
ORR_API bool orr_event_is_pending(orr_env *env, orr_event event);
/* When it is due: infinite if it follows something, and NaN if it is not pending. */
ORR_API double orr_event_time(orr_env *env, orr_event event);

/* Signals: named events that can happen any number of times. */

ORR_API orr_signal orr_signal_new(orr_env *env, const char *name);
ORR_API orr_signal orr_signal_find(orr_env *env, const char *name);
/* Wakes all that wait for it now, with `value`. */
ORR_API void orr_signal_fire(orr_env *env, orr_signal signal, double value);

/* Random streams. */

/* The stream of that name in `env`, made on first use. Its numbers depend on its full name and the
 * run's key alone. */
ORR_API orr_random orr_random_named(orr_env *env, const char *name);
/* For orr_draw_*() and orr_stream_gsl(). Valid until another stream is made. */
ORR_API orr_stream *orr_env_stream(orr_env *env, orr_random random);

/* The environment. */

ORR_API double orr_env_time(orr_env *env);
ORR_API bool orr_env_is_running(const orr_env *env);
/* Leaves the main loop once the current event returns. */
ORR_API void orr_env_stop(orr_env *env);
/* Fails the run. The message gains the time, and the event or process being executed. */
ORR_API void orr_env_fail(orr_env *env, orr_error_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);
ORR_API const GError *orr_env_failure(const orr_env *env); /* or NULL */

/* What the tree is executing, or none. */
ORR_API orr_event orr_env_event(const orr_env *env);
ORR_API orr_process orr_env_process(const orr_env *env);
/* The `data` of its type, or NULL. */
ORR_API void *orr_env_data(const orr_env *env);
/* Ends that event or process: it goes no further than its next wait or its return. */
ORR_API void orr_env_end_current(orr_env *env);

/* Calls an event of `type` each time the clock is about to leave an instant at which something
 * happened, until it is cancelled. */
ORR_API orr_event orr_env_add_monitor(orr_env *env, const orr_type *type, const void *payload);

/* The tree. A child shares its parent's timeline. Its handle is valid until the root is freed. */

ORR_API const char *orr_env_name(const orr_env *env); /* the full name; "" for a root */
ORR_API orr_env *orr_env_root(const orr_env *env);
ORR_API orr_env *orr_env_parent(const orr_env *env); /* these four give NULL for none */
ORR_API orr_env *orr_env_first_child(const orr_env *env);
ORR_API orr_env *orr_env_next_sibling(const orr_env *env);
ORR_API orr_env *orr_env_child(const orr_env *env, const char *name);
/* If that fails the run, it gives `env`. */
ORR_API orr_env *orr_env_add_child(orr_env *env, const char *name);
/* Ends the events and processes of `child` and its descendants, and frees their names. */
ORR_API void orr_env_remove_child(orr_env *child);

/* An environment's own lists. */

typedef enum {
    ORR_LIST_NOW,
    ORR_LIST_FUTURE,
    ORR_LIST_CONTINUOUS, /* processes in `work` */
    ORR_LIST_BLOCKED,    /* waiting for something other than the clock */
    ORR_LIST_MONITORS,
} orr_list;

typedef struct {
    const char *name; /* the full name of its kind */
    orr_event event;  /* one of these two is none */
    orr_process process;
    double time; /* when it is due, or infinite */
    int priority;
} orr_entry;

/* A copy, in the order in which it would run. Free it with g_free(). */
ORR_API orr_entry *orr_env_list(orr_env *env, orr_list list, size_t *count);
/* Who in the whole tree is blocked, and on what: a line for each kind and cause, or NULL if nobody is.
 * Free it with g_free(). */
ORR_API char *orr_env_blocked(const orr_env *env);
/* The same for the processes that wait in a circle for each other's holdings, with what they hold; or NULL.
 * Only an act from outside the circle, such as a kill or a rise in capacity, can free them. */
ORR_API char *orr_env_deadlock(const orr_env *env);

/* The per-thread current environment. The loop makes an environment current while its event runs. */

/* Outside any event or scope this is the thread's default, which is made on first use. */
ORR_API orr_env *orr_env_current(void);
/* Frees the thread's default, so that the next one starts afresh. */
ORR_API void orr_env_reset_default(void);

typedef struct {
    orr_env *env, *outer;
    bool owned, open;
} orr_env_scope;

ORR_API orr_env_scope orr_scope_enter(orr_env *env);
ORR_API orr_env_scope orr_scope_enter_new(void); /* nested in the current environment */
ORR_API void orr_scope_leave(orr_env_scope *scope);

/* Each runs the statement that follows with another current environment. A scope cannot span a wait. */
#define ORR_WITH_ENV(env) ORR_SCOPE_(orr_scope_enter(env), G_PASTE(orr_scope_, __LINE__))
#define ORR_WITH_NEW_ENV ORR_SCOPE_(orr_scope_enter_new(), G_PASTE(orr_scope_, __LINE__))
#define ORR_SCOPE_(enter, scope)                                                                             \
    for (__attribute__((cleanup(orr_scope_leave))) orr_env_scope scope = enter; (scope).open;                \
         (scope).open = false)

/* Tracing. */

typedef struct {
    double time;
    /* "event", "start", "end", "interrupt", "suspend", "resume", "request", "grant", "release", "preempt",
     * "timeout", "put", "get", "signal", "set", "capacity", or the kind given to orr_env_log(); and "hold",
     * for units that are held when tracing starts or that come with a hand-over */
    const char *kind;
    const char *actor; /* the full name of the event's or process's kind, or "" */
    orr_process process;
    const char *target; /* the full name of what it concerns, or "" */
    double value;       /* units, an amount or a value; NaN for none */
    int unit;           /* which unit of a resource, or -1 */
    const char *text;   /* from orr_env_log(), or "" */
    double before;      /* the value that a change replaced, or NaN */
    const char *origin; /* who planned a change, or "" */
    /* The line that begins an event has its id, and the label "planned", "transition:A->B", "fault:NAME" or
     * "maintenance:TASK". Other lines have "". */
    const char *id, *label;
    /* For an event or a change: the number of the plant's first tick to see it, and its length. Else NaN. */
    double tick, duration;
} orr_trace;

typedef void orr_tracer(void *data, const orr_trace *trace);

/* Sets the tree's tracer, or none. It must not change the model. A fork has none. */
ORR_API void orr_env_set_tracer(orr_env *env, orr_tracer *tracer, void *data);
/* Passes a record to the tracer, if there is one. */
ORR_API void orr_env_log(orr_env *env, const char *kind, const char *target, double value, const char *text);

G_END_DECLS

/* Stackless processes: a function, a resume point and a frame.
 *
 *     typedef struct { int left; } ticker_frame;
 *     ORR_PROCESS(ticker, ticker_frame) {
 *         while (self->left--)
 *             ORR_WAIT(1);
 *     } ORR_END
 *
 * Whatever lives across a wait belongs in the frame, `self`: with GCC, a C local that does is a compile
 * error. So is a wait inside a `switch`. `return` ends a process. */
#pragma once

#include <orrery/events.h>

G_BEGIN_DECLS

/* Starting. The frame is copied, or zero if NULL. */

/* Starts now, after the caller next waits. */
ORR_API orr_process orr_process_start(orr_env *env, const orr_type *type, const void *frame);
ORR_API orr_process orr_process_start_at(orr_env *env, const orr_type *type, const void *frame, double time,
                                         int priority);
/* orr_process_start() with a frame whose type the compiler checks: ORR_START(env, ticker, &frame). */
#define ORR_START(env, name, ...) orr_process_start(env, ORR_TYPED(name, __VA_ARGS__))

/* The running process's stream called `name`, which all of its type in `env` share. A scenario's process of
 * the same name draws its local `name` from the same numbers. Valid until another stream is made. */
ORR_API orr_stream *orr_process_stream(orr_env *env, const char *name);

typedef enum {
    ORR_PROCESS_ENDED,
    ORR_PROCESS_SCHEDULED, /* not started yet */
    ORR_PROCESS_READY,
    ORR_PROCESS_RUNNING,
    ORR_PROCESS_WAITING, /* for the clock */
    ORR_PROCESS_BLOCKED, /* for anything else */
    ORR_PROCESS_WORKING,
    ORR_PROCESS_PREEMPTED, /* or paused by the failure of a unit that it holds */
    ORR_PROCESS_SUSPENDED,
} orr_process_state;

ORR_API orr_process_state orr_process_state_of(orr_env *env, orr_process process);

/* For the rest, the handle of a process that has ended fails the run with ORR_ERROR_STALE. */

/* It stays where it is until the process ends. It is never NULL: a failure gives a scratch frame. */
ORR_API void *orr_process_frame(orr_env *env, orr_process process);
ORR_API const char *orr_process_name(orr_env *env, orr_process process);
/* Orders its timed waits among events due at the same time, from its next wait on. */
ORR_API void orr_process_set_priority(orr_env *env, orr_process process, int priority);
/* Ends it, releasing all that it holds. */
ORR_API void orr_process_kill(orr_env *env, orr_process process);
/* Pauses its wait, as pre-emption does, until it is resumed. One that suspends itself stops at its next wait;
 * see ORR_SUSPEND(). */
ORR_API void orr_process_suspend(orr_env *env, orr_process process);
ORR_API void orr_process_resume(orr_env *env, orr_process process);
/* It leaves its wait, runs its handler, and takes the wait up again; with no handler, the wait ends as
 * ORR_INTERRUPTED. If it is not waiting, or is in its handler or suspended, the interrupt waits its turn. */
ORR_API void orr_process_interrupt(orr_env *env, orr_process process, double cause);

/* Why a wait ended. */
typedef enum {
    ORR_STARTED,
    ORR_ELAPSED,
    ORR_GRANTED,   /* units, an item, room, an amount or a partner */
    ORR_SATISFIED, /* a condition, or work */
    ORR_HAPPENED,  /* a signal, an event, or the end of a process */
    ORR_CANCELLED, /* that event was cancelled, or that process killed */
    ORR_TIMED_OUT,
    ORR_INTERRUPTED,
    ORR_RESUMED,
} orr_reason;

/* Of the running process. */
ORR_API orr_reason orr_wait_reason(orr_env *env);
/* The cause of an interrupt, or the value from a signal or a partner. */
ORR_API double orr_wait_value(orr_env *env);
/* What the interrupted wait had left: of its delay, or else until its time or time-out, or else infinity. */
ORR_API double orr_wait_remaining(orr_env *env);
/* For a handler: changes that, or ends the wait as ORR_INTERRUPTED when the handler returns. */
ORR_API void orr_wait_set_remaining(orr_env *env, double remaining);
ORR_API void orr_wait_abandon(orr_env *env);

/* The calls behind the wait macros. Each is made with the resume point already stored, and returns true
 * if the body must now return, or false if the wait is already over. A time-out may be INFINITY. */
#define ORR_WAIT_API ORR_API G_GNUC_WARN_UNUSED_RESULT
ORR_WAIT_API bool orr_wait_delay(orr_env *env, double delay);
ORR_WAIT_API bool orr_wait_till(orr_env *env, double time);
ORR_WAIT_API bool orr_wait_signal(orr_env *env, orr_signal signal, double timeout);
ORR_WAIT_API bool orr_wait_event(orr_env *env, orr_event event, double timeout);
ORR_WAIT_API bool orr_wait_process(orr_env *env, orr_process process, double timeout);
ORR_WAIT_API bool orr_wait_suspended(orr_env *env);
ORR_WAIT_API bool orr_wait_condition(orr_env *env, double timeout);
/* A condition or a filter is tested by entering the body at its resume point. The body then finds this
 * not NULL (for a filter, it is the item), answers, and returns. */
ORR_API const double *orr_wait_question(orr_env *env);
ORR_API void orr_wait_answer(orr_env *env, bool holds);
/* A rank is asked for in the same way. It may read anything, and NaN fails the run. */
ORR_API bool orr_wait_asks_rank(orr_env *env);
ORR_API void orr_wait_answer_rank(orr_env *env, double rank);
/* Whether a sub-process returned without finishing. */
ORR_API bool orr_wait_is_open(orr_env *env);

/* Private: the diagnostics of a body. GCC may place a fault where a wait macro is defined, so they apply
 * there too. */
#if defined __clang__ || defined __cplusplus
#define ORR_STRICT_ _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic error \"-Wswitch\"")
#else
#define ORR_STRICT_                                                                                          \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic error \"-Wjump-misses-init\"")                    \
        _Pragma("GCC diagnostic error \"-Wuninitialized\"")                                                  \
            _Pragma("GCC diagnostic error \"-Wmaybe-uninitialized\"")                                        \
                _Pragma("GCC diagnostic error \"-Woverflow\"")
#endif
/* GCC follows a local that has no initialiser only when it optimises, so it always does a little. */
#if defined __clang__ || defined __OPTIMIZE__
#define ORR_FOLLOWED_
#else
#define ORR_FOLLOWED_ __attribute__((optimize("Og")))
#endif
#define ORR_LENIENT_ _Pragma("GCC diagnostic pop")

ORR_STRICT_

#define ORR_WAIT(delay) ORR_AWAIT(orr_wait_delay(env, delay))
#define ORR_WAIT_TILL(time) ORR_AWAIT(orr_wait_till(env, time))
#define ORR_SUSPEND() ORR_AWAIT(orr_wait_suspended(env))
/* In these, and in the waits of the other headers, `...` is an optional time-out. */
#define ORR_WAIT_SIGNAL(signal, ...) ORR_AWAIT(orr_wait_signal(env, signal, ORR_TIMEOUT_(0, ##__VA_ARGS__)))
/* These two go on at once if it is already over. */
#define ORR_WAIT_EVENT(event, ...) ORR_AWAIT(orr_wait_event(env, event, ORR_TIMEOUT_(0, ##__VA_ARGS__)))
#define ORR_WAIT_PROCESS(process, ...)                                                                       \
    ORR_AWAIT(orr_wait_process(env, process, ORR_TIMEOUT_(0, ##__VA_ARGS__)))
/* Waits until a C expression holds. It is tested again whenever a variable, resource, store or tank that it
 * read changes, and the process goes on only while it holds. One that changes the model fails the run. */
#define ORR_UNTIL(condition, ...)                                                                            \
    ORR_AWAIT_ASKED(orr_wait_condition(env, ORR_TIMEOUT_(0, ##__VA_ARGS__)), condition)
/* Ends the process, also from a handler or a sub-process. */
#define ORR_EXIT() return orr_env_end_current(env)

/* Each of these is followed by a body in braces, which sees `env` and `self`, and then ORR_END. */

/* Defines the process type `name`. */
#define ORR_PROCESS(name, frame_type) ORR_PROCESS_(name, frame_type, NULL, NULL)
/* The same, with an interrupt handler that ORR_HANDLER() defines later. It shares the frame and may wait. */
#define ORR_INTERRUPTIBLE(name, frame_type)                                                                  \
    static orr_body name##_handler;                                                                          \
    ORR_PROCESS_(name, frame_type, name##_handler, NULL)
#define ORR_HANDLER(name, frame_type) ORR_BODY(name##_handler, frame_type)
/* The same, with a handler that ORR_ON_PREEMPT() defines later. It runs as an interrupt's would, for each
 * grant that the process loses; orr_wait_value() is the number of units. For both, fill in an orr_type. */
#define ORR_PREEMPTIBLE(name, frame_type)                                                                    \
    static orr_body name##_preempted;                                                                        \
    ORR_PROCESS_(name, frame_type, NULL, name##_preempted)
#define ORR_ON_PREEMPT(name, frame_type) ORR_BODY(name##_preempted, frame_type)
/* Defines a function of type orr_body: a sub-process, or a part of an orr_type that you fill in. */
#define ORR_BODY(function, frame_type)                                                                       \
    G_STATIC_ASSERT(__alignof__(frame_type) <= 8);                                                           \
    ORR_STRICT_ ORR_FOLLOWED_ static void function(G_GNUC_UNUSED orr_env *env, void *orr_frame_,             \
                                                   uint32_t *orr_point_) {                                   \
        G_GNUC_UNUSED frame_type *const self = (frame_type *)orr_frame_;                                     \
        enum { orr_first_point_ = __COUNTER__ };                                                             \
        switch (ORR_CASE_(*orr_point_)) {                                                                    \
        default:                                                                                             \
            orr_env_fail(env, ORR_ERROR_MISUSE, "%s has no such resume point", #function);                   \
            return;                                                                                          \
        case ORR_CASE_(0):
#define ORR_END                                                                                              \
    }                                                                                                        \
    }                                                                                                        \
    ORR_LENIENT_

/* The member of a caller's frame in which a sub-process lives; its results stay in `.frame`. */
#define ORR_SUB(frame_type)                                                                                  \
    struct {                                                                                                 \
        frame_type frame;                                                                                    \
        uint32_t point;                                                                                      \
    }
/* Runs a sub-process to its end: ORR_CALL(unload, self->unloading, .tons = 40). */
#define ORR_CALL(function, sub, ...) ORR_CALL_(function, sub, __COUNTER__ - orr_first_point_, __VA_ARGS__)

/* Makes a wait from one of the calls above; the second answers questions with `test`, which sees `item`. */
#define ORR_AWAIT(begin) ORR_AWAIT_(begin, __COUNTER__ - orr_first_point_, (void)0)
#define ORR_AWAIT_ASKED(begin, test) ORR_AWAIT_(begin, __COUNTER__ - orr_first_point_, ORR_ANSWER_(test))
/* The same for a wait that is also asked for `rank`. */
#define ORR_AWAIT_RANKED(begin, test, rank)                                                                  \
    ORR_AWAIT_(begin, __COUNTER__ - orr_first_point_, ORR_RANK_(rank) ORR_ANSWER_(test))

/* Private. */
/* Too large for an int, so that a wait inside a `switch` of the model's own does not compile. */
#define ORR_CASE_(point) (0x100000000LL + (point))
#define ORR_TIMEOUT_(...) ORR_SECOND_(__VA_ARGS__, INFINITY, 0)
#define ORR_SECOND_(first, second, ...) second
#define ORR_PROCESS_(name, frame_type, handler, preempted)                                                   \
    typedef frame_type name##_orr_frame;                                                                     \
    static orr_body name##_body;                                                                             \
    static const orr_type name = {                                                                           \
        #name, sizeof(frame_type), NULL, name##_body, handler, 0, NULL, preempted};                          \
    ORR_BODY(name##_body, frame_type)
#define ORR_AWAIT_(begin, number, resumed)                                                                   \
    do {                                                                                                     \
        *orr_point_ = (number);                                                                              \
        if (begin)                                                                                           \
            return;                                                                                          \
        break;                                                                                               \
    case ORR_CASE_(number):                                                                                  \
        resumed;                                                                                             \
    } while (0)
#define ORR_ANSWER_(test)                                                                                    \
    {                                                                                                        \
        const double *item = orr_wait_question(env);                                                         \
        if (item)                                                                                            \
            return orr_wait_answer(env, test);                                                               \
    }
#define ORR_RANK_(rank)                                                                                      \
    if (orr_wait_asks_rank(env)) {                                                                           \
        G_GNUC_UNUSED const double *item = orr_wait_question(env);                                           \
        return orr_wait_answer_rank(env, rank);                                                              \
    }
#define ORR_CALL_(function, sub, number, ...)                                                                \
    do {                                                                                                     \
        {                                                                                                    \
            __typeof__((sub).frame) orr_arguments = {__VA_ARGS__};                                           \
            (sub).frame = orr_arguments;                                                                     \
        }                                                                                                    \
        (sub).point = 0;                                                                                     \
        *orr_point_ = (number);                                                                              \
        __attribute__((fallthrough));                                                                        \
    case ORR_CASE_(number):                                                                                  \
        function(env, &(sub).frame, &(sub).point);                                                           \
        if (orr_wait_is_open(env))                                                                           \
            return;                                                                                          \
    } while (0)
ORR_LENIENT_

G_END_DECLS

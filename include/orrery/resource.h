/* Resources: units that processes request, hold and release. A queue is strict: by priority, then arrival,
 * and nobody passes a larger request ahead of them. Ranks and overtaking change that. */
#pragma once

#include <orrery/process.h>
#include <orrery/variable.h>

G_BEGIN_DECLS
ORR_STRICT_

ORR_HANDLE_(orr_resource);

/* Also makes NAME.busy, NAME.queue, NAME.capacity and NAME.utilization. Units are whole numbers, and a
 * capacity may be INFINITY. */
ORR_API orr_resource orr_resource_new(orr_env *env, const char *name, double capacity);
ORR_API orr_resource orr_resource_find(orr_env *env, const char *name);

/* Lowering a capacity evicts nobody. */
ORR_API void orr_resource_set_capacity(orr_env *env, orr_resource resource, double capacity);
/* Replaces its schedule. The capacity changes at each of the rising times, which count from now, and again
 * every `period` unless that is 0. Until the first of them it stays as it is. */
ORR_API void orr_resource_schedule(orr_env *env, orr_resource resource, const orr_sample *shifts,
                                   size_t count, double period);

/* Has it serve whoever can be served, though a larger request waits ahead. */
ORR_API void orr_resource_set_overtaking(orr_env *env, orr_resource resource, bool overtaking);

/* Failures. The holder of a unit that is down keeps it, and pauses until the repair. */

typedef enum { ORR_CALENDAR_TIME, ORR_BUSY_TIME } orr_failure_clock;

typedef struct {
    orr_resource resource;
    int unit;
    bool down;    /* it has just failed, rather than been repaired or made */
    double lasts; /* the answer: for how long it stays so */
} orr_breakdown;

/* Has each unit fail by itself, from now on, and keeps the resource's shares. `type` is an event whose
 * payload is an orr_breakdown; it is called for each time up and down, and must only set `lasts`. Time up
 * runs by `clock`. Call this once, while no unit is held. */
ORR_API void orr_resource_set_failures(orr_env *env, orr_resource resource, const orr_type *type,
                                       orr_failure_clock clock);

/* Statistics. */

/* The units that are held and not down. */
ORR_API orr_variable orr_resource_busy(orr_env *env, orr_resource resource);
ORR_API orr_variable orr_resource_queue(orr_env *env, orr_resource resource); /* requests, not units */
ORR_API orr_variable orr_resource_capacity(orr_env *env, orr_resource resource);
/* Its mean is busy time over capacity time, which leaves out time off shift but not time down. */
ORR_API orr_variable orr_resource_utilization(orr_env *env, orr_resource resource);

/* NAME.down counts the units that are down. NAME.busy_share, NAME.idle_share, NAME.down_share and
 * NAME.off_share add up to 1, which is the highest capacity that the resource has had or has in its schedule.
 */
typedef enum {
    ORR_UNITS_DOWN,
    ORR_BUSY_SHARE,
    ORR_IDLE_SHARE,
    ORR_DOWN_SHARE,
    ORR_OFF_SHARE,
    ORR_RESOURCE_SHARES /* how many there are */
} orr_share;

/* The first call for a resource makes them all, and their statistics begin then. */
ORR_API orr_variable orr_resource_share(orr_env *env, orr_resource resource, orr_share share);

typedef struct {
    orr_resource resource;
    double units;
} orr_need;

typedef struct {
    const orr_need *needs; /* each of another resource */
    size_t count;
    bool any;        /* the first that can be had, rather than all at once */
    double priority; /* higher goes first */
    bool preempt;    /* take units from holders of a lower priority */
    double timeout;
    bool ranked; /* the process is asked for its rank; see ORR_REQUEST_RANKED() */
} orr_request;

/* Both end as ORR_GRANTED or ORR_TIMED_OUT. The first is for one unit, at priority 0. */
ORR_WAIT_API bool orr_wait_resource(orr_env *env, orr_resource resource, double timeout);
ORR_WAIT_API bool orr_wait_request(orr_env *env, const orr_request *request);

#define ORR_REQUEST(resource, ...) ORR_AWAIT(orr_wait_resource(env, resource, ORR_TIMEOUT_(0, ##__VA_ARGS__)))
/* In C: ORR_REQUEST_WITH(crane, 2, .priority = 1, .timeout = 30). */
#define ORR_REQUEST_WITH(resource, units, ...) ORR_REQUEST_OF((&(orr_need){resource, units}), 1, __VA_ARGS__)
#define ORR_REQUEST_OF(need_array, need_count, ...)                                                          \
    ORR_AWAIT(ORR_REQUEST_(need_array, need_count, __VA_ARGS__))
/* Among equal priorities the highest `rank` goes first. That is a C expression, which is worked out for each
 * waiter when a unit comes free; a request with none has 0. */
#define ORR_REQUEST_RANKED(resource, units, rank, ...)                                                       \
    ORR_REQUEST_OF_RANKED((&(orr_need){resource, units}), 1, rank, __VA_ARGS__)
#define ORR_REQUEST_OF_RANKED(need_array, need_count, rank, ...)                                             \
    ORR_AWAIT_RANKED(ORR_REQUEST_(need_array, need_count, .ranked = true, __VA_ARGS__), true, rank)
/* Private. */
#define ORR_REQUEST_(need_array, need_count, ...)                                                            \
    __extension__({                                                                                          \
        _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Woverride-init\"")                 \
            orr_wait_request(                                                                                \
                env, &(orr_request){                                                                         \
                         .timeout = INFINITY, .needs = (need_array), .count = (need_count), __VA_ARGS__});   \
        _Pragma("GCC diagnostic pop")                                                                        \
    })

typedef struct {
    orr_resource resource;
    double units;
    int unit; /* a number from 0 that no other grant of the resource has; under 64, the lowest such */
} orr_grant;

/* The latest grant that the running process still holds, or all zeroes. */
ORR_API orr_grant orr_resource_granted(orr_env *env);
ORR_API double orr_resource_held(orr_env *env, orr_resource resource, orr_process process);
/* The running process gives back all that it holds of the resource, or a number of units. */
ORR_API void orr_resource_release(orr_env *env, orr_resource resource);
ORR_API void orr_resource_release_units(orr_env *env, orr_resource resource, double units);
/* Passes a number of units, or for INFINITY all that it holds, to another process. That grants a request of
 * the other's which they meet. If the other has ended, they are released. */
ORR_API void orr_resource_pass(orr_env *env, orr_resource resource, double units, orr_process to);

ORR_LENIENT_
G_END_DECLS

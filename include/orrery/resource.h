/* Resources: units that processes request, hold and release. A queue is strict: by priority, then arrival,
 * and nobody passes a larger request ahead of them. */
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

ORR_API orr_variable orr_resource_busy(orr_env *env, orr_resource resource);
ORR_API orr_variable orr_resource_queue(orr_env *env, orr_resource resource); /* requests, not units */
ORR_API orr_variable orr_resource_capacity(orr_env *env, orr_resource resource);
/* Its mean is busy time over capacity time. */
ORR_API orr_variable orr_resource_utilization(orr_env *env, orr_resource resource);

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
} orr_request;

/* Both end as ORR_GRANTED or ORR_TIMED_OUT. The first is for one unit, at priority 0. */
ORR_WAIT_API bool orr_wait_resource(orr_env *env, orr_resource resource, double timeout);
ORR_WAIT_API bool orr_wait_request(orr_env *env, const orr_request *request);

#define ORR_REQUEST(resource, ...) ORR_AWAIT(orr_wait_resource(env, resource, ORR_TIMEOUT_(0, ##__VA_ARGS__)))
/* In C: ORR_REQUEST_WITH(crane, 2, .priority = 1, .timeout = 30). */
#define ORR_REQUEST_WITH(resource, units, ...) ORR_REQUEST_OF((&(orr_need){resource, units}), 1, __VA_ARGS__)
#define ORR_REQUEST_OF(need_array, need_count, ...)                                                          \
    ORR_AWAIT(__extension__({                                                                                \
        _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Woverride-init\"")                 \
            orr_wait_request(                                                                                \
                env, &(orr_request){                                                                         \
                         .timeout = INFINITY, .needs = (need_array), .count = (need_count), __VA_ARGS__});   \
        _Pragma("GCC diagnostic pop")                                                                        \
    }))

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

ORR_LENIENT_
G_END_DECLS

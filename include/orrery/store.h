/* Stores of items, tanks of bulk amounts, and rendezvous. Their waits end as ORR_GRANTED or ORR_TIMED_OUT,
 * and are served by priority, then arrival. */
#pragma once

#include <orrery/limits.h>
#include <orrery/process.h>
#include <orrery/variable.h>

G_BEGIN_DECLS
ORR_STRICT_

ORR_HANDLE_(orr_store);
ORR_HANDLE_(orr_tank);
ORR_HANDLE_(orr_rendezvous);

/* Stores. An item is `fields` doubles. */

typedef enum { ORR_FIFO, ORR_LIFO, ORR_BY_PRIORITY /* highest first, then oldest */ } orr_order;

/* Also makes NAME.size. The capacity may be INFINITY, or 0 for items to pass from hand to hand. */
ORR_API orr_store orr_store_new(orr_env *env, const char *name, double capacity, orr_order order,
                                size_t fields);
ORR_API orr_store orr_store_find(orr_env *env, const char *name);
ORR_API orr_variable orr_store_size(orr_env *env, orr_store store);

/* For events, and outside a run: each returns false, and does nothing, if it would have to wait. */
ORR_API bool orr_store_try_put(orr_env *env, orr_store store, const double *item, double priority);
ORR_API bool orr_store_try_get(orr_env *env, orr_store store, double *into);

/* The item is copied. `priority` is the item's, and the put's while the store is full. */
ORR_WAIT_API bool orr_wait_put(orr_env *env, orr_store store, const double *item, double priority,
                               double timeout);
/* `into` is in the frame, or NULL. A filtered get takes the first item for which it answers true (see
 * orr_wait_question()), and holds up nobody. */
ORR_WAIT_API bool orr_wait_get(orr_env *env, orr_store store, double *into, bool filtered, double timeout);

typedef struct {
    double *into; /* in the frame, with room for `count` items; or NULL */
    double count; /* taken all at once; later gets wait behind it, unless it is filtered */
    bool filtered, ranked;
    bool first_only; /* `into` takes only the first item */
    double timeout;
} orr_get;

ORR_WAIT_API bool orr_wait_get_with(orr_env *env, orr_store store, const orr_get *options);

#define ORR_PUT(store, item, ...) ORR_AWAIT(orr_wait_put(env, store, item, 0, ORR_TIMEOUT_(0, ##__VA_ARGS__)))
#define ORR_PUT_WITH(store, item, priority, ...)                                                             \
    ORR_AWAIT(orr_wait_put(env, store, item, priority, ORR_TIMEOUT_(0, ##__VA_ARGS__)))
#define ORR_GET(store, into, ...)                                                                            \
    ORR_AWAIT(orr_wait_get(env, store, into, false, ORR_TIMEOUT_(0, ##__VA_ARGS__)))
/* `filter` is a C expression of `item`, a const double *. It is tested as items arrive, and again when a
 * variable, resource, store or tank that it read changes, or the time brings it to hold. To read a signal or
 * a continuous variable fails the run. */
#define ORR_GET_IF(store, into, filter, ...)                                                                 \
    ORR_AWAIT_ASKED(orr_wait_get(env, store, into, true, ORR_TIMEOUT_(0, ##__VA_ARGS__)), filter)
#define ORR_GET_MANY(store, into, count, ...)                                                                \
    ORR_AWAIT(orr_wait_get_with(                                                                             \
        env, store, &(orr_get){into, count, false, false, false, ORR_TIMEOUT_(0, ##__VA_ARGS__)}))
/* Takes the item for which `rank`, a C expression of `item`, is highest. */
#define ORR_GET_BEST(store, into, rank, ...)                                                                 \
    ORR_AWAIT_RANKED(                                                                                        \
        orr_wait_get_with(env, store,                                                                        \
                          &(orr_get){into, 1, false, true, false, ORR_TIMEOUT_(0, ##__VA_ARGS__)}),          \
        true, rank)

/* Tanks. An amount moves whole, and nobody passes a larger one ahead of them. */

/* Also makes NAME.level. */
ORR_API orr_tank orr_tank_new(orr_env *env, const char *name, double capacity, double initial);
ORR_API orr_tank orr_tank_find(orr_env *env, const char *name);
ORR_API orr_variable orr_tank_level(orr_env *env, orr_tank tank);
/* Adds `change`, or takes it if negative. Returns false, and does nothing, if it would have to wait. */
ORR_API bool orr_tank_try_change(orr_env *env, orr_tank tank, double change);

ORR_WAIT_API bool orr_wait_fill(orr_env *env, orr_tank tank, double amount, double priority, double timeout);
ORR_WAIT_API bool orr_wait_drain(orr_env *env, orr_tank tank, double amount, double priority, double timeout);

#define ORR_FILL(tank, amount, ...)                                                                          \
    ORR_AWAIT(orr_wait_fill(env, tank, amount, 0, ORR_TIMEOUT_(0, ##__VA_ARGS__)))
#define ORR_DRAIN(tank, amount, ...)                                                                         \
    ORR_AWAIT(orr_wait_drain(env, tank, amount, 0, ORR_TIMEOUT_(0, ##__VA_ARGS__)))

/* A rendezvous pairs a host with a guest. Each gets the other's value from orr_wait_value(). */

ORR_API orr_rendezvous orr_rendezvous_new(orr_env *env, const char *name);
ORR_API orr_rendezvous orr_rendezvous_find(orr_env *env, const char *name);
ORR_WAIT_API bool orr_wait_meet(orr_env *env, orr_rendezvous place, bool as_host, double value,
                                double timeout);
/* Whom the running process last met. */
ORR_API orr_process orr_wait_partner(orr_env *env);

#define ORR_HOST(place, value, ...)                                                                          \
    ORR_AWAIT(orr_wait_meet(env, place, true, value, ORR_TIMEOUT_(0, ##__VA_ARGS__)))
#define ORR_VISIT(place, value, ...)                                                                         \
    ORR_AWAIT(orr_wait_meet(env, place, false, value, ORR_TIMEOUT_(0, ##__VA_ARGS__)))

ORR_LENIENT_
G_END_DECLS

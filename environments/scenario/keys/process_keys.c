/* The keys of processes and what they wait for. */
#include "keys.h"

static const orr_key process_keys[] = {
    {"start", EXPRESSION | MAP | OR_LIST, "when it starts; without this, only by spawn",
     KEYS({"table", TEXT, "a table whose x column has the times", REQUIRED})},
    {"count", EXPRESSION, "instances at each start", "1"},
    {"priority", EXPRESSION, "among events at the same time, higher runs first", "0"},
    {"locals", EXPRESSION | NAMED, "each instance's own values"},
    {"steps", STEPS, "what it does", REQUIRED},
    {"on_interrupt", STEPS, "what it does when interrupted"},
    {"on_preempt", STEPS, "what it does when it loses units to pre-emption"},
    LANES,
    ORIGIN,
    DRAWS_BY,
    NOTE,
    {NULL},
};

static const orr_key failure_keys[] = {
    {"up", EXPRESSION, "the time until a unit fails", REQUIRED},
    {"down", EXPRESSION, "the time that its repair takes", REQUIRED},
    {"clock", TEXT, "which time counts towards `up`", "calendar", CHOICES("calendar", "busy")},
    {NULL},
};

static const orr_key plain[] = {
    {"resources", MAP | NAMED, "units that processes queue for",
     KEYS(
         OVER, {"capacity", EXPRESSION, "how many units", "1"},
         {"schedule", ANY, "pairs [time, capacity], or {table: name}"},
         {"repeat", EXPRESSION, "the period after which the schedule starts again"},
         {"overtake", FLAG, "whether whoever can be served is, though a larger request waits ahead", "false"},
         {"failures", MAP, "how each unit fails by itself", .keys = failure_keys},
         {"shares", FLAG, "whether to record its shares of time busy, idle, down and off shift",
          "only with failures"})},
    {"stores", MAP | NAMED, "queues of items",
     KEYS(OVER, {"capacity", EXPRESSION, "how many items fit", "inf"},
          {"order", TEXT, "which item leaves first", "fifo", CHOICES("fifo", "lifo", "priority")},
          {"fields", TEXT | OR_LIST, "the names of an item's values"})},
    {"tanks", MAP | NAMED, "bulk amounts that block when empty or full",
     KEYS({"capacity", EXPRESSION, "how much fits", "inf"}, {"initial", EXPRESSION, "the level", "0"})},
    {"events", TEXT | OR_LIST, "names that processes can wait for and signal"},
    {"rendezvous", TEXT | OR_LIST, "names at which processes meet"},
    {"processes", MAP | NAMED, "sequences of steps", .keys = process_keys},
    {"triggers", MAP | LIST, "steps that run each time a condition turns true",
     KEYS({"when", EXPRESSION, "the condition", REQUIRED}, {"do", STEPS, "the steps", REQUIRED}, NOTE)},
    {NULL},
};

const orr_key_family orr_process_key_family = {plain};

/* The keys of interventions, production plans, maintenance and faults, and of what is expected to follow. */
#include "keys.h"

#define ID                                                                                                   \
    { "id", TEXT, "a name for it in the event log" }

static const orr_key intervention_keys[] = {
    {"at", EXPRESSION, "when", REQUIRED},
    {"target", TEXT, "a schedule, a variable or operator.parameter; for a fault, a unit", REQUIRED},
    {"value", EXPRESSION, "the new value, shift or factor; MAN, AUTO or CAS for a mode"},
    {"action", TEXT, "what is done with the value; start runs the process that is the target", "set",
     CHOICES("set", "shift", "scale", "start")},
    {"profile", TEXT, "at once or gradually", "step", CHOICES("step", "ramp")},
    {"over", EXPRESSION, "the length of a ramp"},
    {"fault", TEXT, "a fault of the unit, in place of a value"},
    {"magnitude", EXPRESSION, "the size of the fault"},
    LANES,
    ID,
    ORIGIN,
    DRAWS_BY,
    NOTE,
    {NULL},
};

static const orr_key production_keys[] = {
    {"at", EXPRESSION, "in a list: when the change starts"},
    {"to", TEXT, "in a list: the next regime"},
    {"cycle", TEXT | LIST, "regimes that follow each other for ever"},
    {"next", MAP | NAMED, "for each regime, the weights of its successors",
     KEYS({"*", EXPRESSION, "a weight"})},
    {"campaign", EXPRESSION | MAP | OR_LIST, "the time at a regime, from the end of one change to the next",
     KEYS({"*", EXPRESSION, "that time for one regime"})},
    {"over", EXPRESSION, "the length of a change", "0"},
    {"includes_over", FLAG, "whether a campaign counts from the start of the change", "false"},
    ID,
    NOTE,
    {NULL},
};

static const orr_key maintenance_keys[] = {
    {"task", TEXT, "what is done", REQUIRED},
    {"target", TEXT | OR_LIST, "units or instrument tags", REQUIRED},
    {"duration", EXPRESSION, "how long it lasts"},
    {"at", EXPRESSION | OR_LIST, "when"},
    {"every", EXPRESSION, "or how often"},
    {"first", EXPRESSION, "when it is first due", "every"},
    {"jitter", EXPRESSION, "a draw that is added to each time, or the most that each moves either way", "0"},
    ID,
    LANES,
    NOTE,
    {NULL},
};

static const orr_key plan_keys[] = {
    {"start", TEXT, "the regime at time 0"},
    {"production", MAP | OR_LIST, "changes of regime: a list, a cycle or a Markov chain",
     .keys = production_keys},
    {"maintenance", MAP | LIST, "planned tasks", .keys = maintenance_keys},
    {"order", TEXT, "what goes first at one instant", "interventions_first",
     CHOICES("interventions_first", "written")},
    {NULL},
};

static const orr_key random_fault_keys[] = {
    {"target", TEXT | OR_LIST, "units or instrument tags", REQUIRED},
    {"every", EXPRESSION, "the mean of the exponential gaps, for each target", REQUIRED},
    {"kinds", EXPRESSION | NAMED, "the weight of each fault", REQUIRED},
    {"magnitude", EXPRESSION | NAMED, "the size of each fault"},
    {"after", EXPRESSION, "no fault comes before this", "0"},
    LANES,
    NOTE,
    {NULL},
};

static const orr_key degradation_keys[] = {
    {"target", TEXT | OR_LIST, "units or instrument tags", REQUIRED},
    {"kind", TEXT, "how they age", REQUIRED},
    {"rate", EXPRESSION, "per day"},
    {"max", EXPRESSION, "where the ageing ends"},
    {"t_ref", EXPRESSION, "the temperature at which the rate holds"},
    NOTE,
    {"*", EXPRESSION, "other parameters of that kind"},
    {NULL},
};

static const orr_key check_keys[] = {
    {"kind", TEXT, "what is checked", REQUIRED, CHOICES("stat", "shift", "saturation", "settles")},
    {"signal", TEXT, "for stat and shift: the name of any value"},
    {"stat", TEXT, "for stat: the figure of its rows", CHOICES("mean", "std", "min", "max", "count")},
    {"window", EXPRESSION | LIST, "for stat and saturation: [from, to], which leaves out the row at `to`",
     "every row"},
    {"before", EXPRESSION | LIST, "for shift: the first window"},
    {"after", EXPRESSION | LIST, "for shift: the second window"},
    {"absolute", FLAG, "for shift: whether only the size of the change counts", "false"},
    {"at_least", EXPRESSION, "the lower bound"},
    {"at_most", EXPRESSION, "the upper bound"},
    {"loop", TEXT, "for saturation and settles: a pid, or a unit that has one"},
    {"transition", TEXT, "for settles: A->B", "every change of the setpoint"},
    {"within", EXPRESSION, "for settles: the most time from the change's start until it enters the band"},
    {"band", EXPRESSION, "for settles: the distance from the new setpoint", "1 % of the setpoint"},
    {"hold", EXPRESSION, "for settles: how long it must stay in the band", "600s"},
    {"lane", EXPRESSION, "the one run that is checked, from 0", "all"},
    {"id", TEXT, "a name for it in the results"},
    NOTE,
    {NULL},
};

static const orr_key plain[] = {
    {"expect", MAP | LIST, "checks on each run, which pass or fail", .keys = check_keys},
    {"interventions", MAP | LIST, "changes and faults at given times", .keys = intervention_keys},
    {NULL},
};

static const orr_key expanded[] = {
    {"regimes", MAP | NAMED, "named sets of values", KEYS({"*", EXPRESSION, "the value of one target"})},
    {"plan", MAP, "production and maintenance", .keys = plan_keys},
    {"faults", MAP | LIST, "faults at random times", .keys = random_fault_keys},
    {"degradation", MAP | LIST, "slow ageing", .keys = degradation_keys},
    {NULL},
};

const orr_key_family orr_plan_key_family = {plain, expanded};

static const orr_key call_keys[] = {
    {"name", TEXT, "which one", REQUIRED},
    {"target", TEXT | OR_LIST, "units or instrument tags", REQUIRED},
    {"magnitude", EXPRESSION, "the size of a fault"},
    {"over", EXPRESSION, "the time that a fault takes to grow"},
    {"duration", EXPRESSION, "how long a task lasts"},
    {NULL},
};

const orr_key *orr_action_step_keys(void) {
    static const orr_key keys[] = {
        {"fault", MAP, "starts a fault of a unit, and goes on", .keys = call_keys},
        {"task", MAP, "starts a maintenance task on a unit, and goes on", .keys = call_keys},
        {NULL},
    };
    return keys;
}

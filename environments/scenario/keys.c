/* The keys of a scenario. An entry named "*" stands for every key that its table does not list. */
#include "check.h"

#include <orrery/describe.h>
#include <orrery/rates.h>

#define TEXT ORR_SHAPE_TEXT
#define EXPRESSION ORR_SHAPE_EXPRESSION
#define FLAG ORR_SHAPE_FLAG
#define MAP ORR_SHAPE_MAP
#define STEPS ORR_SHAPE_STEPS
#define ANY ORR_SHAPE_ANY
#define NAMED ORR_SHAPE_NAMED
#define LIST ORR_SHAPE_LIST
#define OR_LIST ORR_SHAPE_OR_LIST

#define REQUIRED .required = true
#define KEYS(...)                                                                                            \
    .keys = (const orr_key[]) {                                                                              \
        __VA_ARGS__, {                                                                                       \
            NULL                                                                                             \
        }                                                                                                    \
    }
#define CHOICES(...)                                                                                         \
    .choices = (const char *const[]) {                                                                       \
        __VA_ARGS__, NULL                                                                                    \
    }
#define NOTE                                                                                                 \
    { "note", TEXT, "a remark for the reader" }
#define LANES                                                                                                \
    { "lanes", EXPRESSION | OR_LIST, "the runs that it applies to, from 0", "all" }
#define ORIGIN                                                                                               \
    { "origin", TEXT, "what the event log gives as the cause of its changes" }
#define LABEL                                                                                                \
    {"unit", TEXT, "its unit of measurement"}, NOTE,                                                         \
        {"role", TEXT, "true, measured, setpoint, controller_output..."},                                    \
        {"loop", TEXT, "the control loop that it belongs to"}, {                                             \
        "hidden", FLAG, "whether it is left out of the default output", "false"                              \
    }

/* Defined last, since it holds the tables that refer to it. */
extern const orr_key orr_environment_keys[];

static const orr_key process_rule_keys[] = {
    {"as", TEXT, "the fine process; by default the one of the same name"},
    {"at", EXPRESSION | ORR_SHAPE_LIST,
     "for each coarse step that waits, the fine one to go on at; 0 for the start"},
    {"locals", EXPRESSION | NAMED, "fine locals, from the locals of both processes and `remaining`"},
    {NULL},
};

static const orr_key coarse_keys[] = {
    {"dt", EXPRESSION, "settle the same model at this longer step"},
    {"model", TEXT | MAP, "settle a cheaper model: its file, or its keys", .keys = orr_environment_keys},
    {"until", EXPRESSION, "how long that model runs", "steady"},
    {"settle", FLAG, "whether what is handed over is then brought to rest; by default, if `until` is steady"},
    {"map", EXPRESSION | NAMED, "fine state, as expressions of the coarse model's"},
    {"drop", TEXT | OR_LIST, "state that is not handed over"},
    {"processes", MAP | NAMED, "how live processes of the coarse model become fine ones",
     .keys = process_rule_keys},
    {NULL},
};

static const orr_key init_keys[] = {
    {"burn_in", EXPRESSION, "run the plant with noise for this long before time 0"},
    {"coarse", TEXT | MAP, "how to settle faster", .keys = coarse_keys, CHOICES("none")},
    {"unstable", TEXT, "allow starts on the rest point nearest the guess, stable or not", "refuse",
     CHOICES("refuse", "allow")},
    {NULL},
};

static const orr_key solver_keys[] = {
    {"method", TEXT, "one of GSL's method names, or auto, which notices stiffness", "auto",
     .choices = orr_method_names},
    {"rtol", EXPRESSION, "relative tolerance", "1e-8"},
    {"atol", EXPRESSION, "absolute tolerance; with 0, each variable is held to rtol on its own scale", "0"},
    {"step", EXPRESSION, "a fixed step"},
    {"max_step", EXPRESSION, "the longest step"},
    {NULL},
};

static const orr_key process_keys[] = {
    {"start", EXPRESSION | MAP | OR_LIST, "when it starts; without this, only by spawn",
     KEYS({"table", TEXT, "a table whose x column has the times", REQUIRED})},
    {"count", EXPRESSION, "instances at each start", "1"},
    {"priority", EXPRESSION, "among events at the same time, higher runs first", "0"},
    {"locals", EXPRESSION | NAMED, "each instance's own values"},
    {"steps", STEPS, "what it does", REQUIRED},
    {"on_interrupt", STEPS, "what it does when interrupted"},
    LANES,
    ORIGIN,
    NOTE,
    {NULL},
};

static const orr_key operator_keys[] = {
    {"id", TEXT, "its name, which is also its output's", REQUIRED},
    {"op", TEXT, "what kind it is", REQUIRED},
    {"inputs", EXPRESSION | NAMED, "the signal for each port"},
    {"period", EXPRESSION, "its own step, a multiple of dt"},
    {"phase", EXPRESSION, "the time of its first turn", "0"},
    {"unit", TEXT, "its output's unit of measurement"},
    NOTE,
    {"*", ANY, "the parameters of its kind"},
    {NULL},
};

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
    ORIGIN,
    NOTE,
    {NULL},
};

static const orr_key table_keys[] = {
    {"file", TEXT, "a CSV file"},
    {"x", ANY, "the name or number of its column of times or arguments; without a file, the values"},
    {"y", ANY, "the same for the results"},
    {"rows", ANY, "pairs [x, y], in place of a file"},
    {"interpolation", TEXT, "between rows", "linear", CHOICES("linear", "step")},
    {"repeat", EXPRESSION, "the period after which it starts again"},
    {"decimal", TEXT, "the file's decimal mark, where that is in doubt", CHOICES(".", ",")},
    {"dates", TEXT, "how the file writes dates, where that is in doubt",
     CHOICES("dmy", "mdy", "ymd", "serial", "unix", "unix_ms", "unix_us", "unix_ns")},
    {"x_unit", EXPRESSION, "what one unit of x is, such as 1h", "1"},
    {"per", EXPRESSION, "for a rate, the time that y counts in, such as 1h", "1"},
    {"start", TEXT, "the date and time at which x is 0"},
    NOTE,
    {NULL},
};

static const orr_key statistic_keys[] = {
    {"quantiles", EXPRESSION | OR_LIST, "probabilities, such as [0.5, 0.95]"},
    {"histogram", MAP, "equal bins",
     KEYS({"lo", EXPRESSION, "the lower edge", REQUIRED}, {"hi", EXPRESSION, "the upper edge", REQUIRED},
          {"bins", EXPRESSION, "how many"})},
    {"history", FLAG, "whether every value is kept", "false"},
    {NULL},
};

#define MEMBERS                                                                                              \
    {"count", EXPRESSION, "makes an array name[0], name[1]..., each with the parameter index"}, {            \
        "members", MAP | NAMED, "values that differ in single members of the array, by index"                \
    }

static const orr_key unit_keys[] = {
    {"id", TEXT, "the name of the child that it becomes", REQUIRED},
    {"template", TEXT, "what it is made from", REQUIRED},
    {"inputs", EXPRESSION | NAMED, "the signal or expression that drives each port"},
    {"period", EXPRESSION, "its own dt"},
    MEMBERS,
    NOTE,
    {"*", ANY, "values for the template's parameters, ports and options, or for inner paths"},
    {NULL},
};

static const orr_key exogenous_keys[] = {
    {"target", TEXT, "a unit's port or a new name", REQUIRED},
    {"source", MAP, "what drives it",
     KEYS({"kind", TEXT, "the kind of source", REQUIRED, CHOICES("constant", "ou", "ar", "table")},
          {"table", TEXT, "for the kind table, the table of values over time"},
          {"*", ANY, "the parameters of that operator"})},
    {"from", EXPRESSION, "a signal or expression that drives it, in place of a source"},
    {"unit", TEXT, "its unit of measurement"},
    {"measured", MAP, "an instrument on it",
     KEYS({"tag", TEXT, "the name of the reading", REQUIRED}, {"sensor", TEXT, "its sensor", REQUIRED},
          {"span", EXPRESSION | LIST, "its range", "[0, 100]"},
          {"installed", FLAG, "whether it is there at the start", "true"})},
    NOTE,
    {NULL},
};

static const orr_key production_keys[] = {
    {"at", EXPRESSION, "in a list: when the change starts"},
    {"to", TEXT, "in a list: the next regime"},
    {"cycle", TEXT | LIST, "regimes that follow each other for ever"},
    {"next", MAP | NAMED, "for each regime, the weights of its successors",
     KEYS({"*", EXPRESSION, "a weight"})},
    {"campaign", EXPRESSION | MAP | OR_LIST, "the time from one change to the next",
     KEYS({"*", EXPRESSION, "that time for one regime"})},
    {"over", EXPRESSION, "the length of a change", "0"},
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
    {"jitter", EXPRESSION, "each time moves by up to this much, either way", "0"},
    LANES,
    NOTE,
    {NULL},
};

static const orr_key plan_keys[] = {
    {"start", TEXT, "the regime at time 0"},
    {"production", MAP | OR_LIST, "changes of regime: a list, a cycle or a Markov chain",
     .keys = production_keys},
    {"maintenance", MAP | LIST, "planned tasks", .keys = maintenance_keys},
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

#define ADDS                                                                                                 \
    { "adds", MAP, "keys laid over the unit's when it is used", .keys = orr_environment_keys }

static const orr_key action_keys[] = {
    {"locals", ANY | NAMED,
     "what its caller may give (magnitude, over, duration); one with no value must be"},
    {"steps", STEPS, "what it does, as a process of the unit", REQUIRED},
    ADDS,
    NOTE,
    {NULL},
};

static const orr_key degradation_kind_keys[] = {
    {"parameters", ANY | NAMED, "declared as kind.name; one with no value must be given"},
    ADDS,
    {"reset_by", TEXT | OR_LIST, "the tasks that undo it"},
    {"reset", STEPS, "the steps that those tasks gain"},
    NOTE,
    {NULL},
};

const orr_key orr_environment_keys[] = {
    {"duration", EXPRESSION, "the length of a run; without it, a run ends by stop or by running dry"},
    {"dt", EXPRESSION, "the plant's step; a child's defaults to its parent's", "1s"},
    {"seed", EXPRESSION, "of every random stream", "0"},
    {"runs", EXPRESSION, "replications", "1"},
    {"noise_keys", EXPRESSION | OR_LIST, "each run's noise key", "its index"},
    {"parameter_keys", EXPRESSION | OR_LIST, "each run's key for drawn parameters", "its noise key"},
    {"sweep", MAP, "values of parameters, crossed, on common random numbers",
     KEYS({"*", EXPRESSION | LIST, "the values of one parameter"})},
    {"warmup", EXPRESSION, "a time, or auto, at which statistics restart"},
    {"batches", EXPRESSION, "how many batch means give an interval from one long run"},
    {"precision", MAP, "add runs until intervals are this narrow",
     KEYS({"of", TEXT | OR_LIST, "results, such as wait or wait.max", REQUIRED},
          {"relative", EXPRESSION, "half the width, as a share of the mean"},
          {"absolute", EXPRESSION, "half the width"}, {"max_runs", EXPRESSION, "where to give up", "10000"})},
    {"init", TEXT | MAP, "how the plant starts", "steady", .keys = init_keys, CHOICES("steady", "none")},
    {"parameters", EXPRESSION | NAMED, "values fixed for a run; a distribution is drawn once per run"},
    {"variables", EXPRESSION | NAMED, "values that events change, with their initial values"},
    {"tallies", TEXT | OR_LIST, "tallies that this environment's children share"},
    {"continuous", MAP | NAMED, "variables that follow a differential equation",
     KEYS({"initial", EXPRESSION, "its value at time 0"},
          {"guess", EXPRESSION, "or where a steady start begins to look for it"},
          {"rate", EXPRESSION, "its derivative"},
          {"reads", TEXT | LIST, "for a rate in C: the names that it reads"},
          {"constants", EXPRESSION | LIST, "for a rate in C: values that it is given"})},
    {"equations", EXPRESSION | NAMED, "expressions that hold at every instant"},
    {"solver", MAP, "how continuous variables are integrated", .keys = solver_keys},
    {"resources", MAP | NAMED, "units that processes queue for",
     KEYS({"capacity", EXPRESSION, "how many units", "1"}, {"schedule", ANY | LIST, "pairs [time, capacity]"},
          {"repeat", EXPRESSION, "the period after which the schedule starts again"})},
    {"stores", MAP | NAMED, "queues of items",
     KEYS({"capacity", EXPRESSION, "how many items fit", "inf"},
          {"order", TEXT, "which item leaves first", "fifo", CHOICES("fifo", "lifo", "priority")},
          {"fields", TEXT | OR_LIST, "the names of an item's values"})},
    {"tanks", MAP | NAMED, "bulk amounts that block when empty or full",
     KEYS({"capacity", EXPRESSION, "how much fits", "inf"}, {"initial", EXPRESSION, "the level", "0"})},
    {"events", TEXT | OR_LIST, "names that processes can wait for and signal"},
    {"rendezvous", TEXT | OR_LIST, "names at which processes meet"},
    {"processes", MAP | NAMED, "sequences of steps", .keys = process_keys},
    {"triggers", MAP | LIST, "steps that run each time a condition turns true",
     KEYS({"when", EXPRESSION, "the condition", REQUIRED}, {"do", STEPS, "the steps", REQUIRED}, NOTE)},
    {"operators", MAP | LIST, "the blocks of the plant", .keys = operator_keys},
    {"interventions", MAP | LIST, "changes and faults at given times", .keys = intervention_keys},
    {"output", MAP, "what is recorded",
     KEYS({"every", EXPRESSION, "the time between rows", "dt"},
          {"signals", TEXT | OR_LIST, "the columns", "all but hidden ones"},
          {"start", TEXT, "the date and time of the first row"})},
    {"statistics", MAP | NAMED, "more statistics of single results", .keys = statistic_keys},
    {"tables", TEXT | MAP | NAMED, "data, from CSV files or written out", .keys = table_keys},
    {"aliases", TEXT | NAMED, "second names for things"},
    {"read_only", FLAG | NAMED, "aliases through which nothing may be changed"},
    {"labels", MAP | NAMED, "what values mean", KEYS(LABEL)},
    {"environments", MAP | NAMED, "children, with these same keys", .keys = orr_environment_keys},
    NOTE,

    /* From here on, keys that expansion removes. */
    MEMBERS,
    {"include", TEXT | OR_LIST, "files whose keys this one's are laid over"},
    {"templates", MAP | NAMED, "environments to make units from", .keys = orr_environment_keys},
    {"units", MAP | LIST, "children made from templates", .keys = unit_keys},
    {"extends", TEXT, "a template whose keys these are laid over"},
    {"ports", EXPRESSION | NAMED, "inputs; one that nothing drives holds this value"},
    {"options", ANY | NAMED, "words and lists, written into the other keys wherever ${name} stands"},
    {"verbatim", FLAG, "whether options are written in just as they are typed, here and in children",
     "false"},
    {"sampled", FLAG, "whether ports and sources hold between ticks even where they feed a rate",
     "true with its own period, or else its parent's"},
    {"choices", MAP, "what options may be", KEYS({"*", TEXT | LIST, "the values of one option"})},
    {"parts", MAP | LIST, "keys that are laid over these only in some cases",
     KEYS({"when", EXPRESSION | MAP, "a constant condition, or the values that options must have", REQUIRED},
          {"adds", MAP, "the keys", REQUIRED, .keys = orr_environment_keys},
          {"otherwise", MAP, "keys for when it does not hold", .keys = orr_environment_keys},
          {"otherwise_if_drawn", FLAG, "whether those also serve when the condition reads a drawn value",
           "false"})},
    {"exports", TEXT | MAP | NAMED, "names that the parent gains for things in here",
     KEYS({"from", TEXT, "the name in here", REQUIRED}, LABEL)},
    {"public", TEXT | OR_LIST, "the only names that are recorded by default"},
    {"fault_kinds", MAP | NAMED, "the faults that it can have", .keys = action_keys},
    {"task_kinds", MAP | NAMED, "the maintenance that it can get", .keys = action_keys},
    {"degradation_kinds", MAP | NAMED, "the ways in which it can age", .keys = degradation_kind_keys},
    {"delegate", TEXT | OR_LIST, "inner units that take the faults, tasks and degradations that it lacks"},

    {"library", TEXT, "the built-in templates", CHOICES("process@1")},
    {"custom", MAP | LIST, "Homeostat's word for operators", .keys = operator_keys},
    {"lanes", EXPRESSION, "Homeostat's word for runs"},
    {"family", MAP, "runs in groups that share their drawn parameters",
     KEYS({"plants", EXPRESSION, "how many groups", "1"}, {"histories", EXPRESSION, "runs in each", "1"})},
    {"exogenous", MAP | LIST, "disturbances, and the wiring of ports", .keys = exogenous_keys},
    {"regimes", MAP | NAMED, "named sets of values", KEYS({"*", EXPRESSION, "the value of one target"})},
    {"plan", MAP, "production and maintenance", .keys = plan_keys},
    {"faults", MAP | LIST, "faults at random times", .keys = random_fault_keys},
    {"degradation", MAP | LIST, "slow ageing", .keys = degradation_keys},
    {NULL},
};

const orr_key *orr_scenario_keys(void) {
    return orr_environment_keys;
}

bool orr_is_plain_key(const char *name) {
    return orr_key_find(orr_environment_keys, name) < orr_key_find(orr_environment_keys, "count");
}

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

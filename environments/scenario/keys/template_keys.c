/* The keys of children, templates and units. */
#include "keys.h"

#define MEMBERS                                                                                              \
    {"count", EXPRESSION, "makes an array name[0], name[1]..., each with the parameter index"}, {            \
        "members", MAP | NAMED, "values that differ in single members of the array, by index"                \
    }

static const orr_key unit_keys[] = {
    {"id", TEXT, "the name of the child that it becomes", REQUIRED},
    {"template", TEXT, "what it is made from", REQUIRED},
    {"inputs", ANY | NAMED, "the signal, array or expression that drives each port"},
    {"period", EXPRESSION, "its own dt"},
    MEMBERS,
    NOTE,
    {"*", ANY, "values for the template's parameters, ports and options, or for inner paths"},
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

static const orr_key plain[] = {
    {"environments", MAP | NAMED, "children, with these same keys", .keys = orr_environment_keys},
    NOTE,
    {NULL},
};

static const orr_key expanded[] = {
    MEMBERS,
    {"include", TEXT | OR_LIST, "files whose keys this one's are laid over"},
    {"library", TEXT, "the built-in templates", CHOICES("process@1", "process")},
    {"templates", MAP | NAMED, "environments to make units from", .keys = orr_environment_keys},
    {"units", MAP | LIST, "children made from templates", .keys = unit_keys},
    {"extends", TEXT, "a template whose keys these are laid over"},
    {"options", ANY | NAMED, "words and lists, written into the other keys wherever ${name} stands"},
    {"verbatim", FLAG, "whether options are written in just as they are typed, here and in children",
     "false"},
    {"choices", MAP, "what options may be", KEYS({"*", TEXT | LIST, "the values of one option"})},
    {"parts", MAP | LIST, "keys that are laid over these only in some cases",
     KEYS({"when", EXPRESSION | MAP, "a constant condition, or the values that options must have", REQUIRED},
          {"adds", MAP, "the keys", REQUIRED, .keys = orr_environment_keys},
          {"otherwise", MAP, "keys for when it does not hold", .keys = orr_environment_keys},
          {"otherwise_if_drawn", FLAG, "whether those also serve when the condition reads a drawn value",
           "false"})},
    {"exports", TEXT | MAP | NAMED, "names that the parent gains for things in here",
     KEYS({"from", TEXT, "the name in here", REQUIRED},
          {"inner", TEXT | OR_LIST, "names inside that unit which the exported name also leads to"}, LABEL)},
    {"notices", MAP | LIST, "what a unit has to tell its user in some cases",
     KEYS({"when", EXPRESSION, "a constant condition", REQUIRED}, {"text", TEXT, "the warning", REQUIRED},
          {"shows", EXPRESSION | NAMED, "values that are then added to the results"})},
    {"public", TEXT | OR_LIST, "the only names that are recorded by default"},
    {"fault_kinds", MAP | NAMED, "the faults that it can have", .keys = action_keys},
    {"task_kinds", MAP | NAMED, "the maintenance that it can get", .keys = action_keys},
    {"degradation_kinds", MAP | NAMED, "the ways in which it can age", .keys = degradation_kind_keys},
    {"delegate", TEXT | OR_LIST, "inner units that take the faults, tasks and degradations that it lacks"},
    {NULL},
};

const orr_key_family orr_template_key_family = {plain, expanded};

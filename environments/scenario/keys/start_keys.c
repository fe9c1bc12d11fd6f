/* The keys of how a plant starts. */
#include "keys.h"

static const orr_key process_rule_keys[] = {
    {"as", TEXT, "the fine process; by default the one of the same name"},
    {"at", EXPRESSION | ORR_SHAPE_LIST,
     "for each coarse step that waits, the fine one to go on at; 0 for the start"},
    {"locals", EXPRESSION | NAMED, "fine locals, from the locals of both processes and `remaining`"},
    {NULL},
};

#define HAND_OVER_RULES                                                                                      \
    {"map", EXPRESSION | NAMED, "fine state, as expressions of the coarse model's"},                         \
        {"drop", TEXT | OR_LIST, "state that is not handed over"}, {                                         \
        "processes", MAP | NAMED, "how live processes of the coarse model become fine ones",                 \
            .keys = process_rule_keys                                                                        \
    }

static const orr_key coarse_keys[] = {
    {"dt", EXPRESSION, "settle the same model at this longer step"},
    {"model", TEXT | MAP, "settle a cheaper model: its file, or its keys", .keys = orr_environment_keys},
    {"until", EXPRESSION, "how long that model runs", "steady"},
    {"settle", FLAG, "whether what is handed over is then brought to rest; by default, if `until` is steady"},
    {"state", TEXT, "a saved run of that model, which `init.from` fills in"},
    HAND_OVER_RULES,
    {NULL},
};

static const orr_key from_keys[] = {
    {"file", TEXT, "the snapshot", REQUIRED},
    {"settle", FLAG, "whether what is handed over is then brought to rest", "false"},
    HAND_OVER_RULES,
    {NULL},
};

static const orr_key init_keys[] = {
    {"from", TEXT | MAP, "the snapshot of a run that hands its state over", .keys = from_keys},
    {"burn_in", EXPRESSION, "run the plant with noise for this long before time 0"},
    {"coarse", TEXT | MAP, "how to settle faster", .keys = coarse_keys, CHOICES("none")},
    {"unstable", TEXT, "allow starts on the rest point nearest the guess, stable or not", "refuse",
     CHOICES("refuse", "allow")},
    {NULL},
};

static const orr_key plain[] = {
    {"init", TEXT | MAP, "how the plant starts", "steady", .keys = init_keys, CHOICES("steady", "none")},
    {NULL},
};

const orr_key_family orr_start_key_family = {plain};

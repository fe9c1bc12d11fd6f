/* The keys of a run and its output. */
#include "keys.h"

static const orr_key statistic_keys[] = {
    {"quantiles", EXPRESSION | OR_LIST, "probabilities, such as [0.5, 0.95]"},
    {"histogram", MAP, "equal bins",
     KEYS({"lo", EXPRESSION, "the lower edge", REQUIRED}, {"hi", EXPRESSION, "the upper edge", REQUIRED},
          {"bins", EXPRESSION, "how many"})},
    {"history", FLAG, "whether every value is kept", "false"},
    {NULL},
};

static const orr_key plain[] = {
    {"duration", EXPRESSION, "the length of a run; without it, a run ends by stop or by running dry"},
    {"dt", EXPRESSION, "the plant's step; a child's defaults to its parent's", "1s"},
    {"seed", EXPRESSION, "of every random stream", "0"},
    {"runs", EXPRESSION, "replications", "1"},
    {"noise_keys", EXPRESSION | OR_LIST, "each run's noise key", "its index"},
    {"parameter_keys", EXPRESSION | OR_LIST, "each run's key for drawn parameters", "its noise key"},
    {"redraws", EXPRESSION, "how often a run that cannot start has its parameters drawn again",
     "20 in a family, or else 0"},
    {"sweep", ANY,
     "points to run on common random numbers: {name: [values]}, crossed; [{name: value}, ...]; or a CSV "
     "file"},
    {"warmup", EXPRESSION, "a time, or auto, at which statistics restart"},
    {"batches", EXPRESSION, "how many batch means give an interval from one long run"},
    {"precision", MAP, "add runs until intervals are this narrow",
     KEYS({"of", TEXT | OR_LIST, "results, such as wait or wait.max", REQUIRED},
          {"relative", EXPRESSION, "half the width, as a share of the mean"},
          {"absolute", EXPRESSION, "half the width"}, {"max_runs", EXPRESSION, "where to give up", "10000"})},
    {"output", MAP, "what is recorded",
     KEYS({"every", EXPRESSION, "the time between rows", "dt"},
          {"signals", TEXT | OR_LIST, "the columns", "all but hidden ones"},
          {"view", TEXT, "keeps only the columns that are in this view",
           CHOICES("observed", "measured", "true")},
          {"start", TEXT, "the date and time of the first row"})},
    {"statistics", MAP | NAMED, "more statistics of single results", .keys = statistic_keys},
    {"results", EXPRESSION | NAMED,
     "values that are worked out at the end of each run, from figures such as x.mean and quantile(x, 0.95)"},
    {"records", MAP, "records that code in C adds to; those of `record` steps need not be listed",
     KEYS({"*", TEXT | LIST, "the fields of one record"})},
    {NULL},
};

static const orr_key expanded[] = {
    {"lanes", EXPRESSION, "Homeostat's word for runs"},
    {"family", MAP, "runs in groups that differ only in their noise",
     KEYS({"plants", EXPRESSION, "how many groups", "1"}, {"histories", EXPRESSION, "runs in each", "1"},
          {"shares", TEXT, "whether they share the draws of plans too, or only parameters", "plans",
           CHOICES("plans", "parameters")})},
    {NULL},
};

const orr_key_family orr_run_key_family = {plain, expanded};

/* The verdicts on a model's `expect`. Checks are numbered from 0 in written order, a parent's first. An index
 * that is out of range gives a verdict with no id that is skipped. */
#pragma once

#include <orrery/experiment.h>
#include <orrery/plant.h>

G_BEGIN_DECLS

typedef enum {
    ORR_CHECK_SKIPPED, /* no run that it applies to was counted */
    ORR_CHECK_PENDING, /* a run is paused before it can be judged */
    ORR_CHECK_PASS,
    ORR_CHECK_FAIL,
} orr_check_status;

/* Its text lasts as long as the model. */
typedef struct {
    const char *id, *kind, *note; /* `note` may be NULL */
    const char *figure;           /* what `value` is, such as "mean of level" */
    double at_least, at_most;     /* the bounds on `value`; infinite where there is none */
    orr_check_status status;
    uint64_t runs, failed;  /* that it applies to, and of those the ones that failed it */
    double least, greatest; /* of their values */
    /* The evidence is that of the first run that failed, or else of the first. */
    uint64_t run;
    double value;         /* NaN if there was nothing to judge */
    double count;         /* the rows that it is from, or for `settles` the responses */
    double before, after; /* the means of a `shift`, or NaN */
} orr_verdict;

ORR_API size_t orr_model_check_count(const orr_model *model);
/* As the run stands now. */
ORR_API orr_verdict orr_env_verdict(const orr_env *env, size_t check);
ORR_API orr_verdict orr_plant_verdict(const orr_plant *plant, uint32_t lane, size_t check);

/* Over the counted runs of a point. A check fails if any run fails it, or if its `lane` does not exist. */
ORR_API size_t orr_experiment_check_count(const orr_experiment *experiment, size_t point);
ORR_API orr_verdict orr_experiment_verdict(const orr_experiment *experiment, size_t point, size_t check);

/* "skipped", "pending", "pass" or "fail". */
ORR_API const char *orr_check_status_name(orr_check_status status);
/* The evidence as a sentence. Free it with g_free(). */
ORR_API char *orr_verdict_evidence(const orr_verdict *verdict);

G_END_DECLS

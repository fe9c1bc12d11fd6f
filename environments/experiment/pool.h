/* The distribution of one result over the runs of a point, and the intervals of its quantiles. Those come
 * from how much independent sections of the runs differ. */
#pragma once

#include "environments/experiment/groups.h"

typedef struct {
    orr_sketch sketch;
    orr_histogram histogram;
    /* The runs are dealt into sections by their numbers, and again for each grouping by keys. */
    ORR_ARRAY(orr_sketch) sections;
    ORR_ARRAY(orr_ends) intervals; /* They replace the sections once the point's last run has come. */
} orr_pool;

extern const orr_layout orr_pool_layout;

/* `groups` has the run's group in each of the design's groupings. */
void orr_pool_add(orr_pool *pool, const orr_design *design, const orr_detail_request *request, uint64_t run,
                  const size_t groups[ORR_GROUPINGS], const orr_run_details *details);
/* Frees the sections, as no more runs will come. */
void orr_pool_close(orr_pool *pool, const orr_detail_request *request);
/* Gives the 95 % interval of each of the request's quantiles. */
void orr_pool_intervals(const orr_pool *pool, const orr_detail_request *request, orr_ends *ends);

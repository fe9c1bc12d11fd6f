#include "environments/experiment/pool.h"

#include "core/stats/stats.h"

enum { SECTIONS = 20 }; /* More would narrow Student's interval by less than 7 %. */

static const orr_layout ends_layout = {ORR_RECORD(orr_ends, ORR_FIELD(orr_ends, low, orr_f64_layout),
                                                  ORR_FIELD(orr_ends, high, orr_f64_layout))};

const orr_layout orr_pool_layout = {ORR_RECORD(orr_pool, ORR_FIELD(orr_pool, sketch, orr_sketch_layout),
                                               ORR_FIELD(orr_pool, histogram, orr_histogram_layout),
                                               ORR_FIELD_ARRAY(orr_pool, sections, orr_sketch_layout),
                                               ORR_FIELD_ARRAY(orr_pool, intervals, ends_layout))};

void orr_pool_add(orr_pool *pool, const orr_design *design, const orr_detail_request *request, uint64_t run,
                  const size_t groups[ORR_GROUPINGS], const orr_run_details *details) {
    orr_sketch_merge(&pool->sketch, &details->sketch);
    orr_histogram_merge(&pool->histogram, &details->histogram);
    if (!request->probabilities.length || design->facts.most_runs < 2)
        return;
    size_t dealings = 1 + orr_groupings_needed(design);
    orr_state_resize(&orr_sketch_layout, &pool->sections, dealings * SECTIONS);
    for (size_t i = 0; i < dealings; i++)
        orr_sketch_merge(&pool->sections.at[i * SECTIONS + (i ? groups[i - 1] : run) % SECTIONS],
                         &details->sketch);
}

void orr_pool_close(orr_pool *pool, const orr_detail_request *request) {
    if (!pool->sections.length)
        return;
    orr_array_resize(&pool->intervals, request->probabilities.length);
    orr_pool_intervals(pool, request, pool->intervals.at);
    orr_state_resize(&orr_sketch_layout, &pool->sections, 0);
    g_clear_pointer(&pool->sections.at, g_free);
    pool->sections.capacity = 0;
}

/* Where runs share keys, an interval is the widest that any dealing gives. */
void orr_pool_intervals(const orr_pool *pool, const orr_detail_request *request, orr_ends *ends) {
    for (size_t i = 0; i < request->probabilities.length; i++) {
        ends[i] = !pool->sections.length && i < pool->intervals.length ? pool->intervals.at[i]
                                                                       : (orr_ends){NAN, NAN};
        for (size_t first = 0; first + SECTIONS <= pool->sections.length; first += SECTIONS) {
            orr_ends found = orr_quantile_ci95(&pool->sketch, pool->sections.at + first, SECTIONS,
                                               request->probabilities.at[i]);
            ends[i] = (orr_ends){fmin(ends[i].low, found.low), fmax(ends[i].high, found.high)};
        }
    }
}

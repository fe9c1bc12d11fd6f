/* The public face of draws from a table. */
#include "core/table.h"
#include <orrery/random.h>

struct orr_sampler {
    orr_table *table;
    bool arrivals;
};

static bool is_usable(const double *x, const double *y, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite(x[i]) || (y && !(y[i] >= 0 && y[i] < INFINITY)))
            return false;
    return count > 0;
}

static orr_sampler *sampler_new(const double *x, const double *y, size_t count, bool arrivals, bool linear) {
    if (!is_usable(x, y, count))
        return NULL;
    orr_sampler *sampler = g_new(orr_sampler, 1);
    *sampler = (orr_sampler){orr_table_new(x, y, count, !linear, 0), arrivals};
    if (arrivals ? !sampler->table->sorted : sampler->table->weight[count - 1] <= 0)
        g_clear_pointer(&sampler, orr_sampler_free);
    return sampler;
}

orr_sampler *orr_sampler_new_empirical(const double *values, const double *weights, size_t count,
                                       orr_place place, GError **error) {
    orr_sampler *sampler = sampler_new(values, weights, count, false, false);
    if (!sampler)
        orr_error_add(
            error, ORR_ERROR_SCENARIO, place,
            "an empirical distribution needs finite values, and weights >= 0 that are not all zero");
    return sampler;
}

orr_sampler *orr_sampler_new_arrivals(const double *times, const double *rates, size_t count, bool linear,
                                      orr_place place, GError **error) {
    orr_sampler *sampler = sampler_new(times, rates, count, true, linear);
    if (!sampler)
        orr_error_add(error, ORR_ERROR_SCENARIO, place,
                      "arrivals need finite times in order, and rates >= 0");
    return sampler;
}

double orr_sampler_draw(const orr_sampler *sampler, orr_stream *stream, double now) {
    return sampler->arrivals
               ? orr_table_apply(sampler->table, ORR_TABLE_GAP, now, orr_stream_exponential(stream))
               : orr_table_apply(sampler->table, ORR_TABLE_SAMPLE, orr_stream_unit(stream), 0);
}

void orr_sampler_free(orr_sampler *sampler) {
    if (sampler)
        orr_table_free(sampler->table);
    g_free(sampler);
}

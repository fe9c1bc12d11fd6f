#include "core/math.h"
#include "core/stats/stats.h"

static bool check_loaded(void *state, GError **error) {
    const orr_histogram *histogram = state;
    return !histogram->bins.length || histogram->low < histogram->high ||
           orr_error_add(error, ORR_ERROR_SNAPSHOT, ORR_NOWHERE, "a histogram has no range");
}

const orr_layout orr_histogram_layout = {ORR_RECORD(orr_histogram,
                                                    ORR_FIELD(orr_histogram, low, orr_f64_layout),
                                                    ORR_FIELD(orr_histogram, high, orr_f64_layout),
                                                    ORR_FIELD(orr_histogram, below, orr_f64_layout),
                                                    ORR_FIELD(orr_histogram, above, orr_f64_layout),
                                                    ORR_FIELD_ARRAY(orr_histogram, bins, orr_f64_layout)),
                                         .loaded = check_loaded};

bool orr_histogram_init(orr_histogram *histogram, double low, double high, size_t bins, orr_place place,
                        GError **error) {
    if (!(low < high) || !isfinite(high - low))
        return orr_error_add(error, ORR_ERROR_SCENARIO, place,
                             "a histogram needs finite ends, the lower one first");
    if (bins < 1 || bins > ORR_MAX_HISTOGRAM_BINS)
        return orr_error_add(error, ORR_ERROR_LIMIT, place, "a histogram has from 1 to %d bins",
                             ORR_MAX_HISTOGRAM_BINS);
    histogram->low = low;
    histogram->high = high;
    orr_array_resize(&histogram->bins, bins);
    orr_histogram_restart(histogram);
    return true;
}

/* The least of 1, 2 or 5 times a power of ten that is at least `width`. */
static double round_width(double width) {
    double power = orr_pow(10, floor(orr_log10(width))), leading = width / power;
    return power * (leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10);
}

void orr_histogram_init_from(orr_histogram *histogram, const orr_sketch *sketch, size_t bins) {
    double min = orr_sketch_quantile(sketch, 0), max = orr_sketch_quantile(sketch, 1);
    bool whole = true;
    ORR_EACH(centroid, &sketch->centroids)
        whole &= centroid->value == floor(centroid->value);
    double width =
        round_width(max > min ? (max - min) / (double)CLAMP(bins, 1, ORR_MAX_HISTOGRAM_BINS / 2) : 1);
    width = fmax(width, fmax(whole, 1e-12 * fabs(max)));
    double first = floor(min / width), count = floor(max / width) - first + 1;
    first -= first * width > min;
    count += (first + count) * width <= max;
    orr_histogram_clear(histogram);
    if (!isfinite(count) || !orr_histogram_init(histogram, first * width, (first + count) * width,
                                                (size_t)count, ORR_NOWHERE, NULL))
        return;
    ORR_EACH(centroid, &sketch->centroids)
        orr_histogram_add(histogram, centroid->value, centroid->weight);
}

void orr_histogram_add(orr_histogram *histogram, double value, double weight) {
    uint32_t count = histogram->bins.length;
    if (!count || !(weight > 0) || isnan(value))
        return;
    if (value < histogram->low) {
        histogram->below += weight;
    } else if (value >= histogram->high) {
        histogram->above += weight;
    } else {
        double place = (value - histogram->low) * count / (histogram->high - histogram->low);
        histogram->bins.at[place < count ? (uint32_t)place : count - 1] += weight;
    }
}

void orr_histogram_merge(orr_histogram *histogram, const orr_histogram *other) {
    if (!histogram->bins.length) {
        orr_state_copy(&orr_histogram_layout, histogram, other);
        return;
    }
    histogram->below += other->below;
    histogram->above += other->above;
    for (uint32_t i = 0; i < MIN(histogram->bins.length, other->bins.length); i++)
        histogram->bins.at[i] += other->bins.at[i];
}

void orr_histogram_restart(orr_histogram *histogram) {
    histogram->below = histogram->above = 0;
    ORR_EACH(bin, &histogram->bins)
        *bin = 0;
}

void orr_histogram_clear(orr_histogram *histogram) {
    orr_state_clear(&orr_histogram_layout, histogram);
    *histogram = (orr_histogram){0};
}

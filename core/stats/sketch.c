/* A merging t-digest (Dunning and Ertl, 2019). Values are appended, and compressed when the array is full. */
#include "core/stats/stats.h"
#include <math.h>
#include <string.h>

enum { FULL = 1024, MOST_EXACT = FULL / 2 };

static const orr_layout centroid_layout = {ORR_RECORD(
    orr_centroid, ORR_FIELD(orr_centroid, value, orr_f64_layout),
    ORR_FIELD(orr_centroid, weight, orr_f64_layout), ORR_FIELD(orr_centroid, spread, orr_u8_layout))};

static bool check_loaded(void *state, GError **error) {
    const orr_sketch *sketch = state;
    bool sound = sketch->centroids.length < FULL;
    ORR_EACH(centroid, &sketch->centroids)
        sound &= !isnan(centroid->value) && centroid->weight > 0;
    return sound || orr_state_refuse("sketch", error);
}

const orr_layout orr_sketch_layout = {
    ORR_RECORD(orr_sketch, ORR_FIELD_ARRAY(orr_sketch, centroids, centroid_layout)), .loaded = check_loaded};

GVariant *orr_sketch_save(const orr_sketch *sketch) {
    return orr_state_save(&orr_sketch_layout, sketch);
}

bool orr_sketch_load(orr_sketch *sketch, GVariant *saved, GError **error) {
    return orr_state_load(&orr_sketch_layout, sketch, saved, error);
}

static double total_weight(const orr_centroid *centroids, uint32_t count) {
    double total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += centroids[i].weight;
    return total;
}

/* Joins sorted neighbours that are equal, or whose share of the weight is at most `grain` * sqrt(q (1 - q))
 * at their rank q. The extremes stay as they are. Returns how many are left. */
static uint32_t join(orr_centroid *centroids, uint32_t count, double grain) {
    double total = total_weight(centroids, count), before = 0;
    orr_centroid *last = centroids;
    for (uint32_t i = 1; i < count; i++) {
        orr_centroid next = centroids[i];
        double weight = last->weight + next.weight, middle = before + weight / 2,
               gap = next.value - last->value;
        if (next.value == last->value) {
            *last = (orr_centroid){next.value, weight, last->spread && next.spread};
        } else if (last > centroids && i + 1 < count && weight <= grain * sqrt(middle * (total - middle))) {
            *last = (orr_centroid){last->value + gap * (next.weight / weight), weight, true};
        } else {
            before += last->weight;
            *++last = next;
        }
    }
    return (uint32_t)(last - centroids) + 1;
}

/* A stable merge sort with no branch on the values. Sorting is most of a sketch's cost, and the libraries'
 * sorts, which call a function to compare, take twice as long. */
static void sort(orr_centroid *centroids, uint32_t count, orr_centroid *spare) {
    if (count < 2)
        return;
    uint32_t half = count / 2;
    const orr_centroid *left = spare, *right = centroids + half, *end = centroids + count;
    sort(centroids, half, spare);
    sort(centroids + half, count - half, spare);
    if (right[-1].value <= right->value)
        return;
    memcpy(spare, centroids, half * sizeof *spare);
    while (left < spare + half && right < end) {
        bool from_right = right->value < left->value;
        const orr_centroid *sides[] = {left, right};
        *centroids++ = *sides[from_right];
        left += !from_right;
        right += from_right;
    }
    memcpy(centroids, left, (size_t)(spare + half - left) * sizeof *spare);
}

static uint32_t sort_distinct(orr_centroid *centroids, uint32_t count) {
    orr_centroid spare[FULL / 2];
    sort(centroids, count, spare);
    return join(centroids, count, 0);
}

void orr_sketch_compact(orr_sketch *sketch) {
    uint32_t count = sketch->centroids.length;
    if (count > 1)
        count = sort_distinct(sketch->centroids.at, count);
    /* This grain leaves at most about 2 pi / grain. */
    if (count > MOST_EXACT)
        count = join(sketch->centroids.at, count, 1.0 / 80);
    sketch->centroids.length = MIN(count, FULL - 1);
}

static void append(orr_sketch *sketch, orr_centroid centroid) {
    *orr_array_push(&sketch->centroids) = centroid;
    if (sketch->centroids.length == FULL)
        orr_sketch_compact(sketch);
}

void orr_sketch_add(orr_sketch *sketch, double value, double weight) {
    if (weight > 0 && !isnan(value))
        append(sketch, (orr_centroid){value, weight, false});
}

void orr_sketch_merge(orr_sketch *sketch, const orr_sketch *other) {
    ORR_EACH(centroid, &other->centroids)
        append(sketch, *centroid);
}

/* The value at which a centroid that is spread gives way to its neighbour. */
static double boundary(const orr_centroid *spread, const orr_centroid *neighbour) {
    if (!isfinite(neighbour->value))
        return spread->value;
    double share = spread->weight / (spread->weight + (neighbour->spread ? neighbour->weight : 0));
    return spread->value + (neighbour->value - spread->value) * share;
}

double orr_sketch_quantile(const orr_sketch *sketch, double p) {
    uint32_t count = sketch->centroids.length, i = 0;
    if (!count || !(p >= 0 && p <= 1))
        return NAN;
    g_autofree orr_centroid *sorted = g_memdup2(sketch->centroids.at, count * sizeof *sorted);
    count = sort_distinct(sorted, count);
    /* The factor keeps 0.07 of 100 observations from rounding up to more than 7. */
    double rank = p < 1 ? p * total_weight(sorted, count) * (1 - 0x1p-50) : INFINITY;
    for (; i + 1 < count && rank > sorted[i].weight; i++)
        rank -= sorted[i].weight;
    const orr_centroid *at = &sorted[i];
    if (!at->spread || i == 0 || i + 1 == count)
        return at->value;
    double from_middle = 2 * rank / at->weight - 1;
    return at->value + fabs(from_middle) * (boundary(at, from_middle < 0 ? at - 1 : at + 1) - at->value);
}

void orr_sketch_clear(orr_sketch *sketch) {
    orr_state_clear(&orr_sketch_layout, sketch);
}

#include "core/table.h"
#include <float.h>
#include <math.h>

/* How many of the ascending `values` are at most `limit`. */
static size_t count_up_to(const double *values, size_t count, double limit) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (values[middle] <= limit)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* The slope from point i to the next. After the last, a periodic table heads back to its first y. */
static double slope_from(const orr_table *table, size_t i) {
    bool last = i + 1 == table->count;
    double run = (last ? table->x[0] + table->period : table->x[i + 1]) - table->x[i];
    return table->stepped || run <= 0 ? 0 : (table->y[last ? 0 : i + 1] - table->y[i]) / run;
}

static double area_from(const orr_table *table, size_t i, double x) {
    double run = x - table->x[i];
    return table->area[i] + run * (table->y[i] + 0.5 * slope_from(table, i) * run);
}

orr_table *orr_table_new(const double *x, const double *y, size_t count, bool stepped, double period) {
    orr_table *table = g_new(orr_table, 1);
    double *columns = g_new(double, 4 * count);
    *table = (orr_table){count,
                         stepped,
                         true,
                         true,
                         period,
                         columns,
                         columns + count,
                         columns + 2 * count,
                         columns + 3 * count,
                         y != NULL};
    for (size_t i = 0; i < count; i++) {
        table->x[i] = x[i];
        table->y[i] = y ? y[i] : 1;
        table->nonnegative &= table->y[i] >= 0;
        table->sorted &= !i || x[i] >= x[i - 1];
        table->weight[i] = table->y[i] + (i ? table->weight[i - 1] : 0);
        table->area[i] = i ? area_from(table, i - 1, x[i]) : 0;
    }
    return table;
}

void orr_table_free(orr_table *table) {
    if (!table)
        return;
    g_free(table->x);
    g_free(table->children);
    g_free(table);
}

/* It has the bits of fmod(), which takes a turn of its loop for each bit of the quotient. */
static double remainder_of(double x, double period) {
    double whole = floor(x / period);
    if (!(whole >= 0 && whole < 0x1p52))
        return fmod(x, period);
    double rest = fma(-whole, period, x);
    return rest < 0 ? rest + period : rest;
}

/* The same place in the first period. */
static double wrapped(const orr_table *table, double x) {
    if (!table->period)
        return x;
    double offset = remainder_of(x - table->x[0], table->period);
    return table->x[0] + (offset < 0 ? offset + table->period : offset);
}

static double look_up(const orr_table *table, orr_table_use use, double x) {
    size_t passed = count_up_to(table->x, table->count, x), i = passed ? passed - 1 : 0;
    double slope = passed && use != ORR_TABLE_CELL ? slope_from(table, i) : 0;
    if (use == ORR_TABLE_SLOPE)
        return slope;
    return slope ? table->y[i] + slope * (x - table->x[i]) : table->y[i];
}

/* The last x at which the area from x[0] is `area`. */
static double reach_area(const orr_table *table, double area) {
    size_t passed = count_up_to(table->area, table->count, area), i = passed ? passed - 1 : 0;
    double rest = area - table->area[i], y = table->y[i], slope = passed ? slope_from(table, i) : 0;
    double mean_height = slope ? 0.5 * (y + sqrt(fmax(0, y * y + 2 * slope * rest))) : y;
    if (mean_height > 0)
        return table->x[i] + rest / mean_height;
    return slope ? table->x[i] : INFINITY;
}

static double gap(const orr_table *table, double x, double growth) {
    size_t passed = count_up_to(table->x, table->count, x);
    double area = growth + (passed ? area_from(table, passed - 1, x) : (x - table->x[0]) * table->y[0]);
    if (!table->period)
        return fmax(0, reach_area(table, area) - x);
    double cycle = area_from(table, table->count - 1, table->x[0] + table->period);
    if (cycle <= 0 || isinf(area))
        return INFINITY;
    if (area >= 0 && area < cycle)
        return fmax(0, reach_area(table, area) - x);
    double rest = remainder_of(area, cycle);
    return fmax(0, rint((area - rest) / cycle) * table->period + reach_area(table, rest) - x);
}

static bool is_one_piece(const orr_table *table, double lo, double hi) {
    double from = wrapped(table, lo), to = wrapped(table, hi);
    size_t passed = count_up_to(table->x, table->count, from);
    return (!table->period || hi - lo < table->period) && from <= to &&
           (passed == table->count || to < table->x[passed]);
}

static G_GNUC_NO_INLINE double search_children(const orr_table *level, const uint32_t *children, double key) {
    size_t after = children[0] + count_up_to(level->x + children[0], children[1] - children[0], key);
    return after > children[0] && level->x[after - 1] == key ? level->y[after - 1] : NAN;
}

/* Labels and most other keys are consecutive, so a guess is usually right. */
static double find_child(const orr_table *level, double node, double key) {
    if (isnan(node))
        return NAN;
    const uint32_t *children = level->children + (int64_t)node;
    double offset = key - level->x[children[0]];
    size_t guess = offset >= 0 && offset < UINT32_MAX ? children[0] + (size_t)(int64_t)offset : children[1];
    return guess < children[1] && level->x[guess] == key ? level->y[guess]
                                                         : search_children(level, children, key);
}

static G_GNUC_NO_INLINE double apply_to_curve(const orr_table *table, orr_table_use use, double a, double b) {
    if (use == ORR_TABLE_SAMPLE)
        return table->x[count_up_to(table->weight, table->count - 1, a * table->weight[table->count - 1])];
    if (use == ORR_TABLE_PIECE)
        return is_one_piece(table, a, b);
    a = wrapped(table, a);
    if (isnan(a))
        return NAN;
    return use == ORR_TABLE_GAP ? gap(table, a, b) : look_up(table, use, a);
}

double orr_table_apply(const orr_table *table, orr_table_use use, double a, double b) {
    if (use >= ORR_TABLE_FIND)
        return find_child(table, a, b);
    if (use == ORR_TABLE_CELL && table->index)
        return a >= 0 && a < (double)table->count ? table->y[(int64_t)a] : NAN;
    return apply_to_curve(table, use, a, b);
}

double orr_table_rounding(const orr_table *table, double x) {
    size_t next = count_up_to(table->x, table->count, wrapped(table, x));
    bool between = !table->stepped && next > 0 && next < table->count;
    return between ? DBL_EPSILON * (fabs(table->y[next - 1]) + fabs(table->y[next])) : 0;
}

static void include(double range[2], double value) {
    range[0] = fmin(range[0], value);
    range[1] = fmax(range[1], value);
}

/* For x within one period. Each piece is monotonic, so only its ends matter. */
static void include_span(const orr_table *table, orr_table_use use, double lo, double hi, double range[2]) {
    include(range, look_up(table, use, lo));
    include(range, look_up(table, use, hi));
    for (size_t i = count_up_to(table->x, table->count, lo); i < table->count && table->x[i] <= hi; i++) {
        include(range, look_up(table, use, nextafter(table->x[i], -INFINITY)));
        include(range, look_up(table, use, table->x[i]));
    }
}

void orr_table_range(const orr_table *table, orr_table_use use, double lo, double hi, double range[2]) {
    double start = table->x[0], end = start + table->period;
    double from = wrapped(table, lo), to = wrapped(table, hi);
    range[0] = INFINITY;
    range[1] = -INFINITY;
    if (table->period && !(hi - lo < table->period)) {
        include_span(table, use, start, end, range);
    } else if (from > to) {
        include_span(table, use, from, end, range);
        include_span(table, use, start, to, range);
    } else {
        include_span(table, use, from, to, range);
    }
}

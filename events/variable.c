/* Variables, tallies and their statistics. */
#include "events/internal.h"

orr_variable orr_variable_new(orr_env *env, const char *name, double initial) {
    return ORR_HANDLE_OF(orr_variable, env->timeline, ORR_NAME_CELL,
                         orr_cell_add(env, name, "", ORR_CELL_VARIABLE, initial));
}

orr_variable orr_tally_new(orr_env *env, const char *name) {
    return ORR_HANDLE_OF(orr_variable, env->timeline, ORR_NAME_CELL,
                         orr_cell_add(env, name, "", ORR_CELL_TALLY, 0));
}

orr_variable orr_variable_find(orr_env *env, const char *name) {
    return ORR_HANDLE_OF(orr_variable, env->timeline, ORR_NAME_CELL,
                         orr_name_find(env->timeline, env->index, ORR_NAME_CELL, name));
}

uint32_t orr_cell_of(orr_timeline *timeline, orr_variable variable) {
    return HANDLE_OK(variable, ORR_NAME_CELL, timeline->cells) ? variable.id : 0;
}

static G_GNUC_NO_INLINE void refuse_role(orr_timeline *timeline, uint32_t cell, const char *wanted) {
    FAIL(MISUSE, "'%s' is not a %s", orr_name_of(timeline, ORR_NAME_CELL, cell), wanted);
}

double orr_variable_get(orr_env *env, orr_variable variable) {
    return orr_cell_read(env->timeline, orr_cell_of(env->timeline, variable));
}

void orr_variable_set(orr_env *env, orr_variable variable, double value) {
    orr_timeline *timeline = env->timeline;
    uint32_t cell = orr_cell_of(timeline, variable);
    if (ORR_UNLIKELY(isnan(value)))
        return FAIL(RUN, "'%s' was set to NaN, which is not a number",
                    orr_name_of(timeline, ORR_NAME_CELL, cell));
    if (ORR_LIKELY(timeline->meters.at[cell].role == ORR_CELL_VARIABLE))
        orr_cell_set(timeline, cell, value);
    else if (MAY_CHANGE && (!timeline->hooks->assign || !timeline->hooks->assign(timeline, cell, value)))
        refuse_role(timeline, cell, "variable that can be set");
}

void orr_variable_add(orr_env *env, orr_variable variable, double change) {
    orr_variable_set(env, variable, orr_variable_get(env, variable) + change);
}

static void add_to_distribution(orr_detail *detail, double value, double weight) {
    if (detail->quantiles)
        orr_sketch_add(&detail->sketch, value, weight);
    if (weight > 0)
        orr_histogram_add(&detail->histogram, value, weight);
}

void orr_cell_weigh(orr_timeline *timeline, uint32_t cell, double value, double weight) {
    add_to_distribution(&timeline->details.at[timeline->meters.at[cell].detail], value, weight);
}

static bool is_time_weighted(const orr_meter *meter) {
    return meter->role != ORR_CELL_TALLY && meter->role != ORR_CELL_PLAIN;
}

/* Adds the values that a cell has had since it was last set. */
static void add_open_span(const orr_timeline *timeline, uint32_t cell, orr_detail *detail) {
    enum { PIECES_OF_A_RAMP = 1024 };
    const orr_ramp *ramp = orr_ramp_of(&timeline->ramps, cell);
    int pieces = ramp ? PIECES_OF_A_RAMP : is_time_weighted(&timeline->meters.at[cell]);
    double since = timeline->meters.at[cell].timed.since;
    for (int i = 0; i < pieces; i++) {
        double weight = (timeline->now - since) / pieces;
        add_to_distribution(
            detail, ramp ? orr_ramp_at(ramp, since + (i + 0.5) * weight) : timeline->cells.at[cell], weight);
    }
}

static void add_to_history(orr_timeline *timeline, uint32_t cell, double value) {
    orr_detail *detail = &timeline->details.at[timeline->meters.at[cell].detail];
    enum { COPIES = 12 }; /* as it grows, and on its way to a summary */
    size_t length = detail->history.length;
    if (length == ORR_MAX_ITEMS || !orr_array_may_grow(&detail->history) ||
        (length == detail->history.capacity && !orr_memory_has_room(COPIES * length * sizeof(orr_sample))))
        FAIL(LIMIT, "the history of '%s' has %u values, and can take no more",
             orr_name_of(timeline, ORR_NAME_CELL, cell), detail->history.length);
    else if (detail->keeps_history)
        *orr_array_push(&detail->history) = (orr_sample){timeline->now, value};
}

static inline bool keeps_values(const orr_detail *detail) {
    return detail->quantiles || detail->keeps_history || detail->histogram.bins.length;
}

void orr_cell_changing(orr_timeline *timeline, uint32_t cell, double value) {
    const orr_meter *meter = &timeline->meters.at[cell];
    if (ORR_UNLIKELY(LINE(meter->watchers)->parked))
        orr_gates_open(timeline, cell, meter->role == ORR_CELL_TALLY ? timeline->cells.at[cell] : value);
    if (orr_cell_is_watched(timeline, cell))
        orr_line_touch(timeline, meter->watchers);
    if (!meter->detail || !keeps_values(&timeline->details.at[meter->detail]))
        return;
    if (meter->role == ORR_CELL_TALLY)
        orr_cell_weigh(timeline, cell, value, 1);
    else
        add_open_span(timeline, cell, &timeline->details.at[meter->detail]);
    add_to_history(timeline, cell, value);
}

static inline void observe(orr_timeline *timeline, uint32_t cell, double value) {
    timeline->cells.at[cell]++;
    timeline->meters.at[cell].timed.since = value;
    orr_moments_add(&timeline->meters.at[cell].timed.moments, value, 1);
}

static G_GNUC_NO_INLINE void record_in_general(orr_timeline *timeline, orr_variable tally, double value) {
    uint32_t cell = orr_cell_of(timeline, tally);
    if (timeline->meters.at[cell].role != ORR_CELL_TALLY)
        return refuse_role(timeline, cell, "tally");
    if (isnan(value))
        return FAIL(RUN, "'%s' was given NaN, which is not a number",
                    orr_name_of(timeline, ORR_NAME_CELL, cell));
    if (!MAY_CHANGE)
        return;
    timeline->meters.at[cell].fast_key = orr_cell_is_observed(timeline, cell) ? 0 : FAST_KEY(tally);
    for (uint32_t before = UINT32_MAX; cell && cell < before;) { /* A snapshot may hold a circle of pools. */
        observe(timeline, cell, value);
        if (timeline->meters.at[cell].watchers ||
            keeps_values(&timeline->details.at[timeline->meters.at[cell].detail]))
            orr_cell_changing(timeline, cell, value);
        before = cell;
        cell = timeline->details.at[timeline->meters.at[cell].detail].pool;
    }
    orr_lines_flush(timeline);
}

void orr_tally_record(orr_env *env, orr_variable tally, double value) {
    orr_timeline *timeline = env->timeline;
    if (ORR_UNLIKELY(tally.id >= timeline->cells.length ||
                     timeline->meters.at[tally.id].fast_key != FAST_KEY(tally) || isnan(value) ||
                     timeline->question))
        record_in_general(timeline, tally, value);
    else
        observe(timeline, tally.id, value);
}

orr_event orr_variable_add_monitor(orr_env *env, orr_variable variable, const orr_type *type,
                                   const void *payload) {
    uint32_t watchers = orr_cell_watchers(env->timeline, orr_cell_of(env->timeline, variable));
    return orr_event_enlist(env, type, payload, watchers, WAIT_MONITOR);
}

/* Statistics. */

static void restart_detail(orr_timeline *timeline, uint32_t cell) {
    orr_detail *detail = &timeline->details.at[timeline->meters.at[cell].detail];
    orr_sketch_clear(&detail->sketch);
    orr_histogram_restart(&detail->histogram);
    detail->history.length = 0;
    if (is_time_weighted(&timeline->meters.at[cell]))
        add_to_history(timeline, cell, orr_cell_value(timeline, cell));
}

static orr_detail *add_detail(orr_timeline *timeline, uint32_t cell) {
    orr_meter *meter = &timeline->meters.at[cell];
    meter->fast_key = 0;
    if (meter->bank)
        orr_bank_let_go(timeline, cell);
    if (!meter->detail) {
        meter->detail = timeline->details.length;
        orr_array_resize(&timeline->details, meter->detail + 1);
    }
    return &timeline->details.at[meter->detail];
}

void orr_tally_pool(orr_env *env, orr_variable tally, orr_variable pool) {
    orr_timeline *timeline = env->timeline;
    uint32_t cell = orr_cell_of(timeline, tally), whole = orr_cell_of(timeline, pool);
    if (timeline->meters.at[cell].role != ORR_CELL_TALLY)
        return refuse_role(timeline, cell, "tally");
    if (timeline->meters.at[whole].role != ORR_CELL_TALLY || whole >= cell)
        return refuse_role(timeline, whole, "tally that was made before those that it pools");
    add_detail(timeline, cell)->pool = whole;
}

void orr_cell_keep_quantiles(orr_timeline *timeline, uint32_t cell) {
    add_detail(timeline, cell)->quantiles = true;
}

void orr_variable_keep(orr_env *env, orr_variable variable, orr_keep keep) {
    orr_timeline *timeline = env->timeline;
    uint32_t cell = orr_cell_of(timeline, variable);
    if (timeline->meters.at[cell].role == ORR_CELL_PLAIN && (!cell || keep.history))
        return refuse_role(timeline, cell, "variable or tally");
    orr_detail *detail = add_detail(timeline, cell);
    detail->quantiles = keep.quantiles;
    detail->keeps_history = keep.history;
    g_autoptr(GError) error = NULL;
    orr_histogram_clear(&detail->histogram);
    if (keep.bins &&
        !orr_histogram_init(&detail->histogram, keep.low, keep.high, keep.bins, ORR_NOWHERE, &error))
        FAIL(MISUSE, "'%s': %s", orr_name_of(timeline, ORR_NAME_CELL, cell), error->message);
    restart_detail(timeline, cell);
}

/* A tally's cell goes on counting, since a model may read it: a warm-up must not change what happens. */
void orr_timeline_restart_statistics(orr_timeline *timeline) {
    orr_banks_let_all_go(timeline);
    for (uint32_t cell = 0; cell < timeline->meters.length; cell++) {
        orr_timed_restart(&timeline->meters.at[cell].timed, timeline->now);
        if (timeline->meters.at[cell].detail)
            restart_detail(timeline, cell);
    }
}

orr_figures orr_cell_figures(const orr_timeline *timeline, uint32_t cell, double time) {
    const orr_meter *meter = &timeline->meters.at[cell];
    if (meter->role == ORR_CELL_TALLY)
        return orr_observed_figures(&(orr_observed){meter->timed.moments, meter->timed.since});
    if (meter->role == ORR_CELL_PLAIN)
        return (orr_figures){timeline->cells.at[cell], 0, NAN, NAN, NAN, NAN};
    orr_timed timed = *orr_cell_timed(timeline, cell);
    if (orr_ramp_of(&timeline->ramps, cell))
        orr_timed_add_ramp(&timed, orr_ramp_of(&timeline->ramps, cell), time);
    orr_figures figures = orr_timed_figures(&timed, orr_cell_value(timeline, cell), time);
    if (meter->role == ORR_CELL_UTILIZATION) {
        uint32_t cells = cell - UTILIZATION;
        orr_figures capacity = orr_cell_figures(timeline, cells + CAPACITY, time);
        double busy = orr_cell_figures(timeline, cells + BUSY, time).mean;
        figures.mean = isinf(capacity.max) ? 0 : capacity.mean > 0 ? busy / capacity.mean : NAN;
    }
    return figures;
}

double orr_cell_weight(const orr_timeline *timeline, uint32_t cell, double time) {
    orr_timed timed = *orr_cell_timed(timeline, cell);
    orr_timed_add(&timed, orr_cell_value(timeline, cell), time);
    double capacity = timeline->meters.at[cell].role == ORR_CELL_UTILIZATION
                          ? orr_cell_figures(timeline, cell - UTILIZATION + CAPACITY, time).mean
                          : 1;
    return timed.moments.weight * (isfinite(capacity) ? capacity : 1);
}

orr_figures orr_variable_figures(orr_env *env, orr_variable variable) {
    uint32_t cell = orr_cell_of(env->timeline, variable);
    orr_cell_read(env->timeline, cell);
    return orr_cell_figures(env->timeline, cell, env->timeline->now);
}

static const orr_detail *detail_of(const orr_timeline *timeline, uint32_t cell) {
    return &timeline->details.at[timeline->meters.at[cell].detail];
}

orr_sketch orr_cell_sketch(const orr_timeline *timeline, uint32_t cell) {
    orr_detail copy = {.quantiles = detail_of(timeline, cell)->quantiles};
    if (copy.quantiles) {
        orr_sketch_merge(&copy.sketch, &detail_of(timeline, cell)->sketch);
        add_open_span(timeline, cell, &copy);
    }
    return copy.sketch;
}

double orr_variable_quantile(orr_env *env, orr_variable variable, double p) {
    orr_sketch sketch = orr_cell_sketch(env->timeline, orr_cell_of(env->timeline, variable));
    double quantile = orr_sketch_quantile(&sketch, p);
    orr_sketch_clear(&sketch);
    return quantile;
}

orr_histogram orr_variable_histogram(orr_env *env, orr_variable variable) {
    orr_timeline *timeline = env->timeline;
    uint32_t cell = orr_cell_of(timeline, variable);
    orr_detail copy = {.histogram = detail_of(timeline, cell)->histogram};
    if (!copy.histogram.bins.length && detail_of(timeline, cell)->quantiles) {
        orr_histogram automatic = {0};
        orr_sketch sketch = orr_cell_sketch(timeline, cell);
        orr_histogram_init_from(&automatic, &sketch, ORR_AUTOMATIC_BINS);
        orr_sketch_clear(&sketch);
        return automatic;
    }
    copy.histogram.bins.capacity = copy.histogram.bins.length;
    copy.histogram.bins.at = g_memdup2(copy.histogram.bins.at, copy.histogram.bins.length * sizeof(double));
    add_open_span(timeline, cell, &copy);
    return copy.histogram;
}

const orr_sample *orr_variable_history(orr_env *env, orr_variable variable, size_t *count) {
    const orr_detail *detail = detail_of(env->timeline, orr_cell_of(env->timeline, variable));
    *count = detail->history.length;
    return detail->history.at;
}

#include "environments/runtime/coupling.h"

#include "environments/model/plant_part.h"
#include "environments/runtime/values.h"

#include <string.h>

static const orr_symbol *signal_at(const orr_run *run, uint32_t cell) {
    const orr_model *model = run->model;
    const orr_symbol *symbol = model->plant && cell < model->by_cell.length ? model->by_cell.at[cell] : NULL;
    return symbol && symbol->kind == ORR_SYMBOL_SIGNAL ? symbol : NULL;
}

double orr_run_pull(orr_run *run, uint32_t cell) {
    const orr_symbol *signal = signal_at(run, cell);
    if (!signal)
        return orr_continuous_pull(run, cell);
    return run->timeline.cells.at[cell] = orr_engine_signal(run->engine, run->lane, signal->index);
}

void orr_coupling_feed(orr_run *run) {
    const orr_plant_part *part = run->model->plant;
    for (uint32_t i = 0; i < part->input_cells.length; i++)
        orr_engine_set_input(run->engine, run->lane, i, orr_continuous_pull(run, part->input_cells.at[i]));
}

void orr_coupling_check(orr_run *run) {
    orr_run_fail_with(run, orr_engine_failure(run->engine, run->lane));
}

void orr_coupling_expose(orr_run *run) {
    ORR_EACH(symbol, &run->model->plant->exposed)
        run->timeline.cells.at[(*symbol)->cell] =
            orr_engine_parameter(run->engine, run->lane, (*symbol)->index);
}

void orr_coupling_reset(orr_run *run) {
    const orr_plant_part *part = run->model->plant;
    orr_engine_set_key(run->engine, run->lane, run->keys.seed, run->keys.noise_key);
    ORR_EACH(setting, &part->run_settings) {
        g_autoptr(GError) error = NULL;
        double value = orr_formula_value(run, setting->value, NULL);
        if (orr_graph_check_parameter(part->graph, setting->parameter, value, false, &error))
            orr_engine_set_parameter(run->engine, run->lane, setting->parameter, value);
        orr_run_fail_with(run, error);
    }
    orr_coupling_expose(run);
    orr_coupling_feed(run);
    orr_engine_initialise(run->engine, run->lane);
    orr_coupling_check(run);
}

/* Where the cell's band is, or would be. */
static uint32_t band_position(const orr_conditions *conditions, uint32_t cell) {
    uint32_t lo = 0;
    for (uint32_t hi = conditions->bands.length; lo < hi;) {
        uint32_t middle = lo + (hi - lo) / 2;
        if (conditions->bands.at[middle].cell < cell)
            lo = middle + 1;
        else
            hi = middle;
    }
    return lo;
}

static orr_band *band_of(orr_run *run, uint32_t cell) {
    orr_conditions *conditions = &run->conditions;
    uint32_t position = band_position(conditions, cell);
    if (position == conditions->bands.length || conditions->bands.at[position].cell != cell) {
        uint32_t later = conditions->bands.length - position;
        orr_array_resize(&conditions->bands, conditions->bands.length + 1);
        memmove(conditions->bands.at + position + 1, conditions->bands.at + position,
                later * sizeof(orr_band));
        conditions->bands.at[position] = (orr_band){cell, .lo = -INFINITY, .hi = INFINITY};
    }
    return &conditions->bands.at[position];
}

/* A run's lane follows its signals for it. */
static bool is_followed(const orr_run *run, const orr_band *band) {
    return band->followers && !run->lane_use.loaded;
}

static void arm(orr_run *run, const orr_band *band) {
    uint32_t signal = signal_at(run, band->cell)->index;
    double value = run->timeline.cells.at[band->cell];
    if (is_followed(run, band) && !isnan(value))
        orr_engine_watch(run->engine, run->lane, signal, value, value);
    else if (is_followed(run, band) || band->watchers > band->followers)
        orr_engine_watch(run->engine, run->lane, signal, band->lo, band->hi);
    else
        orr_engine_unwatch(run->engine, run->lane, signal);
}

static void reopen(orr_band *band) {
    band->lo = -INFINITY;
    band->hi = INFINITY;
}

void orr_coupling_count_watcher(orr_run *run, uint32_t cell, int change, bool follows) {
    if (!signal_at(run, cell))
        return;
    orr_band *band = band_of(run, cell);
    if (band->watchers == band->followers)
        reopen(band);
    band->watchers += (uint32_t)change;
    band->followers += follows ? (uint32_t)change : 0;
    if (change > 0)
        orr_run_pull(run, cell);
    if ((follows ? band->followers : band->watchers - band->followers) == (change > 0))
        arm(run, band);
}

void orr_coupling_narrow(orr_run *run, uint32_t cell, double lo, double hi) {
    orr_band *band = band_of(run, cell);
    if (lo > band->lo || hi < band->hi) {
        band->lo = fmax(band->lo, lo);
        band->hi = fmin(band->hi, hi);
        arm(run, band);
    }
}

uint32_t orr_run_watch(orr_run *run, uint32_t cell, orr_tag watcher) {
    orr_coupling_count_watcher(run, cell, 1, true);
    return orr_cell_watch(&run->timeline, cell, watcher);
}

void orr_run_unwatch(orr_run *run, uint32_t cell, uint32_t watch) {
    orr_cell_unwatch(&run->timeline, watch);
    orr_coupling_count_watcher(run, cell, -1, true);
}

void orr_coupling_publish(orr_run *run) {
    orr_conditions_gather(run);
    orr_timeline_hold(&run->timeline);
    ORR_EACH(band, &run->conditions.bands) {
        double value = orr_engine_signal(run->engine, run->lane, signal_at(run, band->cell)->index);
        double held = run->timeline.cells.at[band->cell];
        bool turned = isnan(value) != isnan(held), changed = turned || value < held || value > held;
        if (is_followed(run, band)
                ? changed
                : band->watchers > band->followers && (turned || value < band->lo || value > band->hi)) {
            reopen(band);
            orr_cell_set(&run->timeline, band->cell, value);
            arm(run, band);
        }
    }
    orr_timeline_flush(&run->timeline);
    orr_conditions_release(run);
}

void orr_coupling_rearm(orr_run *run) {
    ORR_EACH(band, &run->conditions.bands)
        arm(run, band);
}

/* The rates of an island that slides, or that reads one that does. */
#include "ode/islands/sliding.h"

#include "ode/methods/formulas.h"

/* A rate so large that the clock and all else are lost beside it. */
static const double swamping = 0x1p200;
static const double push_tolerance = 1e-6; /* of the sum of both pushes */

static orr_guard *leader_of(const orr_assembly *self, uint32_t slide) {
    return &self->network->guards.at[self->slides[slide]];
}

static bool is_own(const orr_assembly *self, uint32_t slide) {
    return orr_subsystem_island(self->network, leader_of(self, slide)->owner) == self->island;
}

static uint32_t position_of(const orr_assembly *self, const orr_link *link) {
    return orr_subsystem_island(self->network, link->subsystem) == self->island
               ? self->network->subsystems.at[link->subsystem].offset + link->index
               : ORR_OUTSIDE;
}

static uint32_t place_of(const orr_assembly *self, uint32_t leader) {
    uint32_t slide = 0;
    while (self->slides[slide] != leader)
        slide++;
    return slide;
}

/* Margins. */

/* Scratch for the rates of a switch's arguments, all 0, with room for what its slopes give. */
static double *still_arguments(orr_network *network, const orr_guard *guard) {
    uint32_t count = guard->binding.arguments.length;
    orr_array_reserve(&network->margins, count + guard->binding.code.rhs->slopes->outputs);
    return memset(network->margins.at, 0, count * sizeof(double));
}

static double margin_rate(const orr_guard *guard, double *rates, double time) {
    const orr_rhs *rhs = guard->binding.code.rhs;
    double clock[ORR_CLOCK_SIZE] = {time}, *outputs = rates + guard->binding.arguments.length;
    orr_program_run(rhs->slopes,
                    &(orr_inputs){{[ORR_SPACE_CLOCK] = clock,
                                   [ORR_SPACE_OWN] = rates,
                                   [ORR_SPACE_ARGUMENT] = guard->binding.arguments.at}},
                    outputs);
    return outputs[2 * rhs->comparisons.length - 1];
}

double orr_switch_slope(orr_network *network, const orr_guard *guard, const orr_link *link, double time) {
    double *rates = still_arguments(network, guard);
    rates[link->argument] = swamping;
    return margin_rate(guard, rates, time) / swamping;
}

static void gather(const orr_assembly *self, const orr_guard *guard, double time, const double *y) {
    orr_binding_gather(self->network, &guard->binding, time);
    ORR_EACH(link, &guard->binding.links)
        if (position_of(self, link) != ORR_OUTSIDE)
            guard->binding.arguments.at[link->argument] = y[position_of(self, link)];
}

/* How fast the margin rises, if the island has these rates. */
static double drift(const orr_assembly *self, const orr_guard *guard, double time, const double *own) {
    double *rates = still_arguments(self->network, guard);
    ORR_EACH(link, &guard->binding.links)
        rates[link->argument] = position_of(self, link) == ORR_OUTSIDE
                                    ? orr_link_slope(self->network, link, time)
                                    : own[position_of(self, link)];
    ORR_EACH_RAMP(cell_link, ramp, self->network, &guard->binding)
        rates[cell_link->argument] = orr_ramp_slope(ramp);
    return margin_rate(guard, rates, time);
}

/* How much faster it rises for these changes in them. */
static double gain(const orr_assembly *self, const orr_guard *guard, double time, const double *changes) {
    double *rates = still_arguments(self->network, guard), size = 0;
    ORR_EACH(link, &guard->binding.links)
        if (position_of(self, link) != ORR_OUTSIDE)
            size += fabs(rates[link->argument] = swamping * changes[position_of(self, link)]);
    return size == 0 ? 0 : margin_rate(guard, rates, time) / swamping;
}

/* Blending. */

static void take_side(const orr_assembly *self, uint32_t slide, int side) {
    ORR_EACH_MEMBER(member, self->network, self->slides[slide])
    self->network->subsystems.at[member->owner].binding.arguments.at[member->argument] =
        member->slide.sides[side];
}

double orr_slide_weight(orr_network *network, const orr_guard *leader, double time, bool bounded) {
    orr_assembly source;
    orr_island_assemble(network, network->subsystems.at[leader->owner].island, &source);
    bounded |= !source.island->stepper.per_time;
    g_auto(orr_blend) blend = bounded ? orr_blend_bounded(&source, time) : orr_blend_at(&source, time, NULL);
    return blend.weights[place_of(&source, leader->slide.leader)];
}

orr_passage orr_slide_passage(orr_network *network, const orr_guard *leader, double time, double weight,
                              uint32_t index) {
    orr_binding_gather(network, &leader->binding, time);
    bool rises = orr_switch_slope(network, leader, orr_slide_pivot(leader), time) > 0;
    return (orr_passage){index, rises, rises ? weight : 1 - weight};
}

static int by_share(const void *a, const void *b, G_GNUC_UNUSED void *data) {
    double first = ((const orr_passage *)a)->share, second = ((const orr_passage *)b)->share;
    return (first < second) - (first > second);
}

void orr_passages_sort(orr_passage *order, uint32_t count) {
    g_qsort_with_data(order, (int)count, sizeof *order, by_share, NULL);
}

/* Gives the slides of other islands their changes, each from where the one before it left the rates. */
static void cross_in_turn(orr_assembly *self, double time, const double *y, const orr_blend *blend) {
    size_t size = self->island->stepper.curves.length;
    g_autofree orr_passage *order = g_new(orr_passage, self->slide_count);
    uint32_t count = 0;
    for (uint32_t k = 0; k < self->slide_count; k++) {
        if (is_own(self, k))
            continue;
        order[count] = orr_slide_passage(self->network, leader_of(self, k), time, blend->weights[k], k);
        take_side(self, k, !order[count++].side);
    }
    orr_passages_sort(order, count);
    self->plain_rates(self, time, y, blend->rates);
    g_autofree double *before = g_memdup2(blend->rates, size * sizeof *before);
    for (const orr_passage *turn = order; turn < order + count; turn++) {
        double *changes = blend->changes + turn->index * size;
        take_side(self, turn->index, turn->side);
        self->plain_rates(self, time, y, changes);
        for (size_t i = 0; i < size; i++) {
            double change = changes[i] - before[i];
            before[i] = changes[i];
            changes[i] = turn->side ? change : -change;
            blend->rates[i] += turn->side ? 0 : change;
        }
    }
    for (uint32_t k = 0; k < count; k++)
        take_side(self, order[k].index, 0);
}

/* Gauss and Jordan's elimination, with the right-hand side as a last column. Each surface attracts by itself,
 * so the diagonal serves as pivots. One that has lost its hold gets the weight 0. */
static void eliminate(double *matrix, size_t count, double *weights) {
    size_t width = count + 1;
    for (size_t k = 0; k < count; k++) {
        const double *pivot = matrix + k * width;
        for (double *row = matrix; pivot[k] != 0 && row < matrix + count * width; row += width) {
            double factor = row == pivot ? 0 : row[k] / pivot[k];
            for (size_t j = k; factor != 0 && j < width; j++)
                row[j] -= factor * pivot[j];
        }
    }
    for (size_t k = 0; k < count; k++)
        weights[k] = matrix[k * width + k] != 0 ? matrix[k * width + count] / matrix[k * width + k] : 0;
}

/* The side to which both sides of a surface move its margin, given the weights of the others; or 0. */
static int side_taken(const double *row, size_t count, size_t slide, const double *weights) {
    double below = -row[count];
    for (size_t j = 0; j < count; j++)
        below += j == slide ? 0 : row[j] * weights[j];
    double above = below + row[slide];
    return (below > 0 && above > 0) - (below < 0 && above < 0);
}

/* A slide that lets go has the weight 0 or 1, which changes what the others must do. So the first that is on
 * the wrong side changes sides, until none is (Murty's least-index rule). */
static void eliminate_within_bounds(const orr_assembly *self, const double *matrix, const orr_blend *blend) {
    size_t count = self->slide_count, width = count + 1, wrong = 0;
    g_autofree double *held = g_new(double, count *width);
    for (size_t round = 0; wrong < count && round < width * width; round++) {
        memcpy(held, matrix, count * width * sizeof *held);
        for (size_t k = 0; k < count; k++)
            for (size_t j = 0; blend->exits[k] != 0 && j < width; j++)
                held[k * width + j] = j == k || (j == count && blend->exits[k] > 0);
        eliminate(held, count, blend->weights);
        for (wrong = 0; wrong < count; wrong++) {
            int side =
                is_own(self, wrong) ? side_taken(matrix + wrong * width, count, wrong, blend->weights) : 0;
            if (side != blend->exits[wrong]) {
                blend->exits[wrong] = blend->exits[wrong] != 0 ? 0 : side;
                break;
            }
        }
    }
    for (size_t k = 0; k < count; k++)
        blend->weights[k] = CLAMP(blend->weights[k], 0, 1);
}

static bool is_held_to_surface(const orr_assembly *self, const orr_blend *blend, uint32_t slide) {
    return is_own(self, slide) && blend->gains[slide] != 0 && blend->exits[slide] == 0;
}

/* The pivot's rate is worked out from the others, so that rounding leaves a variable at rest exactly there.
 */
static void keep_to_surface(const orr_assembly *self, const orr_guard *guard, double time, double *rates) {
    const orr_link *pivot = &guard->binding.links.at[guard->slide.pivot];
    double slope = orr_switch_slope(self->network, guard, pivot, time);
    if (position_of(self, pivot) == ORR_OUTSIDE || slope == 0)
        return;
    rates[position_of(self, pivot)] = 0;
    rates[position_of(self, pivot)] = 0 - drift(self, guard, time, rates) / slope;
}

/* The equations that keep each margin at 0. The weight of another island's slide is given. */
static void fill_matrix(const orr_assembly *self, double time, const double *y, const orr_blend *blend,
                        double *matrix) {
    size_t size = self->island->stepper.curves.length, count = self->slide_count;
    for (uint32_t k = 0; k < count; k++) {
        double *row = matrix + k * (count + 1);
        if (!is_own(self, k)) {
            row[k] = 1;
            row[count] = blend->weights[k];
            continue;
        }
        gather(self, leader_of(self, k), time, y);
        for (size_t j = 0; j < count; j++)
            row[j] = gain(self, leader_of(self, k), time, blend->changes + j * size);
        row[count] = -drift(self, leader_of(self, k), time, blend->rates);
        blend->gains[k] = row[k];
    }
}

static orr_blend find_blend(orr_assembly *self, double time, const double *y, bool bounded) {
    size_t size = self->island->stepper.curves.length, count = self->slide_count;
    double *rates = g_new0(double, (count + 2) * size + count * (count + 4)), *point = rates + size;
    orr_blend blend = {rates, point + size, point + size + count, point + size + 2 * count,
                       point + size + 3 * count};
    double *matrix = blend.changes + count * size;
    for (uint32_t i = 0; i < size; i++)
        point[i] = y ? y[i] : orr_stepper_value(&self->island->stepper, i, time);
    uint32_t others = 0;
    for (uint32_t k = 0; k < count; k++) {
        others += !is_own(self, k);
        blend.weights[k] =
            is_own(self, k) ? 0 : orr_slide_weight(self->network, leader_of(self, k), time, bounded);
        take_side(self, k, 0);
    }
    self->plain_rates(self, time, point, rates);
    for (uint32_t k = 0; k < count; k++) {
        if (others > 1 && !is_own(self, k))
            continue;
        take_side(self, k, 1);
        self->plain_rates(self, time, point, blend.changes + k * size);
        take_side(self, k, 0);
        for (size_t i = 0; i < size; i++)
            blend.changes[k * size + i] -= rates[i];
    }
    if (others > 1)
        cross_in_turn(self, time, point, &blend);
    fill_matrix(self, time, point, &blend, matrix);
    if (bounded)
        eliminate_within_bounds(self, matrix, &blend);
    else
        eliminate(matrix, count, blend.weights);
    for (size_t k = 0; k < count; k++)
        for (size_t i = 0; i < size; i++)
            rates[i] += blend.weights[k] * blend.changes[k * size + i];
    for (uint32_t k = 0; k < count; k++)
        if (is_held_to_surface(self, &blend, k))
            keep_to_surface(self, leader_of(self, k), time, rates);
    return blend;
}

orr_blend orr_blend_at(orr_assembly *self, double time, const double *y) {
    return find_blend(self, time, y, false);
}

orr_blend orr_blend_bounded(orr_assembly *self, double time) {
    return find_blend(self, time, NULL, true);
}

bool orr_blend_is_additive(orr_assembly *self, const orr_blend *blend) {
    const double rounding = 1e-9;
    size_t size = self->island->stepper.curves.length;
    g_autofree double *y = orr_assembly_state(self), *above = g_new(double, size);
    for (int side = 1; side >= 0; side--) {
        for (uint32_t k = 0; k < self->slide_count; k++)
            take_side(self, k, side);
        self->plain_rates(self, orr_network_now(self->network), y, side ? above : y + size);
    }
    for (size_t i = 0; i < size; i++) {
        double excess = above[i] - y[size + i], terms = fabs(above[i]) + fabs(y[size + i]);
        for (size_t k = 0; k < self->slide_count; k++) {
            excess -= blend->changes[k * size + i];
            terms += fabs(blend->changes[k * size + i]);
        }
        if (!(fabs(excess) <= rounding * terms))
            return false;
    }
    return true;
}

/* Pushes. */

static void find_pushes(orr_assembly *self, uint32_t leader, double time, const double *y, double pushes[2]) {
    g_auto(orr_blend) blend = orr_blend_at(self, time, y);
    uint32_t slide = place_of(self, leader);
    pushes[0] = -blend.gains[slide] * blend.weights[slide];
    pushes[1] = -blend.gains[slide] * (1 - blend.weights[slide]);
}

bool orr_slide_holds(orr_assembly *self, uint32_t leader, double time) {
    double pushes[2];
    find_pushes(self, leader, time, NULL, pushes);
    return pushes[0] >= 0 && pushes[1] >= 0 && pushes[0] + pushes[1] > 0;
}

int orr_slide_exit(orr_assembly *self, uint32_t leader, double time) {
    double pushes[2];
    find_pushes(self, leader, time, NULL, pushes);
    return (pushes[0] > 0 && pushes[1] < 0) - (pushes[0] < 0 && pushes[1] > 0);
}

int orr_slide_exit_at_jump(orr_assembly *self, uint32_t leader, double time) {
    g_auto(orr_blend) blend = orr_blend_bounded(self, time);
    return (int)blend.exits[place_of(self, leader)];
}

double orr_slide_fit_pushes(orr_assembly *self, uint32_t leader, const orr_curve *curves, double from,
                            double length, orr_curve pushes[2]) {
    uint32_t size = self->island->stepper.curves.length;
    g_autofree double *y = curves ? g_new(double, size) : NULL;
    double values[ORR_CURVE_TERMS + 1][2], scale = ORR_SMALLEST, error = 0;
    for (unsigned point = 0; point <= ORR_CURVE_TERMS; point++) {
        double at = point ? trace_node(&fit_7, point) : 0;
        for (uint32_t i = 0; curves && i < size; i++)
            y[i] = orr_curve_at(&curves[i], at);
        find_pushes(self, leader, from + at * length, y, values[point]);
        scale = fmax(scale, fabs(values[point][0]) + fabs(values[point][1]));
    }
    for (int side = 0; side < 2; side++)
        error = fmax(error, trace_curve(&fit_7, push_tolerance * scale, 0, (const double *)values + side, 2,
                                        pushes[side].term));
    return error;
}

/* The system. */

static void give_rates(void *data, double time, const double *y, double *rates) {
    orr_assembly *self = data;
    g_auto(orr_blend) blend = find_blend(self, time, y, self->is_bounded);
    memcpy(rates, blend.rates, self->island->stepper.curves.length * sizeof *rates);
}

/* The slopes of the plain rates, blended with weights that are held. */
static void add_held_slopes(orr_assembly *self, double time, const double *y, const orr_blend *blend,
                            orr_partials *entries) {
    double rest = 1;
    for (uint32_t k = 0; k <= self->slide_count; k++) {
        bool is_above = k < self->slide_count;
        double share = is_above ? blend->weights[k] : rest;
        uint32_t first = entries->length;
        if (is_above)
            take_side(self, k, 1);
        orr_assembly_plain_jacobian(self, time, y, entries);
        if (is_above)
            take_side(self, k, 0);
        for (orr_partial *entry = entries->at + first; entry < entries->at + entries->length; entry++)
            entry->value = isfinite(share * entry->value) ? share * entry->value : 0;
        rest -= share;
    }
}

/* A weight depends on all that its margin's rates do, so its slopes are by differences, as are those of a
 * pivot's rate. Differences would not do for the rest, since they lose the slopes of a variable that is 0. */
static void give_jacobian(void *data, double time, const double *y, orr_partials *entries) {
    orr_assembly *self = data;
    uint32_t size = self->island->stepper.curves.length;
    g_autofree double *point = g_memdup2(y, size * sizeof *y);
    g_autofree bool *is_pivot = g_new0(bool, size);
    g_auto(orr_blend) base = find_blend(self, time, y, self->is_bounded);
    for (uint32_t k = 0; k < self->slide_count; k++) {
        const orr_guard *guard = leader_of(self, k);
        uint32_t position = position_of(self, &guard->binding.links.at[guard->slide.pivot]);
        if (is_held_to_surface(self, &base, k) && position != ORR_OUTSIDE)
            is_pivot[position] = true;
    }
    add_held_slopes(self, time, y, &base, entries);
    ORR_EACH(entry, entries)
        entry->value = is_pivot[entry->row] ? 0 : entry->value;
    for (uint32_t j = 0; j < size; j++) {
        point[j] = orr_assembly_nudge(self, j, y[j]);
        g_auto(orr_blend) moved = find_blend(self, time, point, self->is_bounded);
        for (uint32_t i = 0; i < size; i++) {
            double change = is_pivot[i] ? moved.rates[i] - base.rates[i] : 0;
            for (size_t k = 0; !is_pivot[i] && k < self->slide_count; k++)
                change += (moved.weights[k] - base.weights[k]) * base.changes[k * size + i];
            double slope = change / (point[j] - y[j]);
            if (slope != 0 && isfinite(slope))
                *orr_array_push(entries) = (orr_partial){i, j, slope};
        }
        point[j] = y[j];
    }
}

/* The rounding of a weight reaches all that it blends, even a rate whose two sides are exact. */
static void give_rounding(void *data, double time, const double *y, double *noise) {
    orr_assembly *self = data;
    size_t size = self->island->stepper.curves.length;
    g_auto(orr_blend) blend = find_blend(self, time, y, self->is_bounded);
    orr_assembly_plain_rounding(self, time, y, noise);
    for (size_t k = 0; k < self->slide_count; k++)
        for (size_t i = 0; i < size; i++)
            noise[i] += DBL_EPSILON * fabs(blend.changes[k * size + i]);
}

/* The rates of a variable that is stuck say nothing of when it will break loose, so a step must also follow
 * the pushes. */
static double resolved(const orr_trial *trial, bool finely) {
    const double least_shrinking = 0.7;
    orr_assembly *self = trial->system->data;
    double fraction = orr_assembly_resolved(trial, finely);
    for (uint32_t k = 0; fraction == 1 && k < self->slide_count; k++) {
        orr_curve pushes[2];
        double error = is_own(self, k) ? orr_slide_fit_pushes(self, self->slides[k], trial->curves,
                                                              trial->time, trial->step, pushes)
                                       : 0;
        fraction = error > 1 ? MIN(growth_for(MIN(error, DBL_MAX)), least_shrinking) : 1;
    }
    return fraction;
}

void orr_assembly_slide(orr_assembly *self) {
    self->is_bounded = false;
    self->system.rates = give_rates;
    self->system.jacobian = give_jacobian;
    self->system.rounding = give_rounding;
    self->system.resolved = resolved;
    self->system.smooth_for = 0;
}

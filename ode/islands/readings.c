/* What an expression reads as during a slide: the blend of its two sides that the rates have. */
#include "ode/crossings/thresholds.h"
#include "ode/islands/sliding.h"

typedef struct {
    const orr_guard *leader;
    double weight, width;
} slide;

typedef struct {
    orr_network *network;
    const orr_two_sided *code;
    double time;
    bool extends;
    double *point; /* the program's locals */
    ORR_ARRAY(slide) slides;
} reading;

static double *elsewhere(const reading *self, const orr_link *link) {
    const uint32_t *cell = orr_two_sided_find(
        self->code, self->network->subsystems.at[link->subsystem].variables.at[link->index].cell);
    return cell ? self->point + self->code->count + (cell - self->code->cells) : NULL;
}

static void add_slide_of(reading *self, const orr_link *variable) {
    orr_network *network = self->network;
    uint32_t id = network->subsystems.at[variable->subsystem].island;
    const orr_island *island = &network->islands.at[id];
    if (island->reshaped)
        orr_island_arrange(network, id);
    for (uint32_t k = 0; k < island->slides.length; k++) {
        const orr_guard *leader = &network->guards.at[island->slides.at[k]];
        const orr_link *pivot = orr_slide_pivot(leader);
        if (pivot->subsystem != variable->subsystem || pivot->index != variable->index ||
            (self->time == orr_network_now(network) && !orr_slide_is_intact(network, island->slides.at[k])))
            continue;
        orr_assembly assembly;
        orr_surface across;
        orr_island_assemble(network, id, &assembly);
        g_auto(orr_blend) blend = self->extends ? orr_blend_at(&assembly, self->time, NULL)
                                                : orr_blend_bounded(&assembly, self->time);
        orr_slide_find_surface(network, leader, self->time, &across);
        *orr_array_push(&self->slides) = (slide){leader, blend.weights[k], across.width};
    }
}

/* Moves its pivot, at the other point, to below the surface with `side` -1, or above it with 1. */
static void take_side(const reading *self, const slide *along, int side) {
    const orr_guard *leader = along->leader;
    const orr_link *pivot = orr_slide_pivot(leader);
    orr_binding_gather(self->network, &leader->binding, self->time);
    ORR_EACH(link, &leader->binding.links) {
        const double *moved = link == pivot ? NULL : elsewhere(self, link);
        if (moved)
            leader->binding.arguments.at[link->argument] = *moved;
    }
    *elsewhere(self, pivot) =
        leader->binding.arguments.at[pivot->argument] + side * along->width -
        orr_switch_margin(leader, self->time) / orr_switch_slope(self->network, leader, pivot, self->time);
}

/* Puts one slide on a side, and keeps those below theirs whose surfaces that may have moved. */
static void cross(const reading *self, const slide *along, int side) {
    take_side(self, along, side);
    for (const slide *later = along + 1; later < self->slides.at + self->slides.length; later++)
        if (later->leader->binding.links.length > 1)
            take_side(self, later, -1);
}

static void read_above(const reading *self, const slide *along, double *values) {
    cross(self, along, 1);
    orr_program_run(self->code->program, &(orr_inputs){{[ORR_SPACE_LOCAL] = self->point}}, values);
    cross(self, along, -1);
}

static int by_variables_read(const void *a, const void *b, G_GNUC_UNUSED void *data) {
    return (int)((const slide *)a)->leader->binding.links.length -
           (int)((const slide *)b)->leader->binding.links.length;
}

static void blend_sides(reading *self, double *values) {
    const orr_program *program = self->code->program;
    g_autofree double *below = g_new(double, program->outputs), *above = g_new(double, program->outputs);
    orr_program_run(program, &(orr_inputs){{[ORR_SPACE_LOCAL] = self->point}}, below);
    memcpy(values, below, program->outputs * sizeof *values);
    ORR_EACH(along, &self->slides) {
        read_above(self, along, above);
        for (uint32_t i = 0; i < program->outputs; i++)
            if (above[i] != below[i])
                values[i] += along->weight * (above[i] - below[i]);
    }
}

static double value_of_cell(const orr_network *network, uint32_t cell, double time) {
    const orr_link *variable = orr_network_variable(network, cell);
    if (variable)
        return orr_subsystem_reading(network, variable->subsystem, variable->index, time);
    const orr_ramp *ramp = orr_ramp_of(network->ramps, cell);
    return ramp ? orr_ramp_at(ramp, time) : cell ? (*network->cells)[cell] : time;
}

/* Finds the slides that it reads, and goes below them all. If there are none, there is nothing to end. */
static bool begin_reading(reading *self) {
    const orr_two_sided *code = self->code;
    for (uint32_t i = 0; self->network->sliding && i < code->count; i++)
        if (orr_network_variable(self->network, code->cells[i]))
            add_slide_of(self, orr_network_variable(self->network, code->cells[i]));
    if (!self->slides.length)
        return false;
    self->point = g_new(double, 2 * (size_t)code->count);
    for (uint32_t i = 0; i < code->count; i++)
        self->point[i] = self->point[code->count + i] =
            value_of_cell(self->network, code->cells[i], self->time);
    g_qsort_with_data(self->slides.at, (int)self->slides.length, sizeof(slide), by_variables_read, NULL);
    ORR_EACH(along, &self->slides)
        take_side(self, along, -1);
    return true;
}

static void end_reading(const reading *self) {
    g_free(self->point);
    g_free(self->slides.at);
}

bool orr_network_blend(orr_network *network, const orr_two_sided *code, double time, bool extends,
                       double *values) {
    reading self = {network, code, time, extends};
    if (!begin_reading(&self))
        return false;
    blend_sides(&self, values);
    end_reading(&self);
    return true;
}

void orr_network_find_slide(orr_network *network, const orr_two_sided *code, double *number, double *weight) {
    reading self = {network, code, orr_network_now(network)};
    if (!begin_reading(&self))
        return;
    double below = orr_program_value(code->program, &(orr_inputs){{[ORR_SPACE_LOCAL] = self.point}}), above;
    ORR_EACH(along, &self.slides) {
        read_above(&self, along, &above);
        if (above != below) {
            *number = (above - below) * (double)(along->leader->serial + 1);
            *weight = along->weight;
            break;
        }
    }
    end_reading(&self);
}

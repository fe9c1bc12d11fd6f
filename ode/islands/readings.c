/* What an expression reads as during a slide: the blend of its two sides that the rates have. */
#include "ode/islands/surfaces.h"

#include "ode/crossings/thresholds.h"

typedef struct {
    const orr_two_sided *code;
    orr_slide_probe probe;
    double *point; /* the program's locals */
    orr_passage *order;
} reading;

static double value_of_cell(const orr_network *network, uint32_t cell, double time) {
    const orr_link *variable = orr_network_variable(network, cell);
    if (variable)
        return orr_subsystem_reading(network, variable->subsystem, variable->index, time);
    const orr_ramp *ramp = orr_ramp_of(network->ramps, cell);
    return ramp ? orr_ramp_at(ramp, time) : cell ? (*network->cells)[cell] : time;
}

/* Finds the slides that it reads, with every pivot below its surface. If there are none, there is nothing to
 * end. */
static bool begin_reading(reading *self, bool extends) {
    const orr_two_sided *code = self->code;
    orr_network *network = self->probe.network;
    double time = self->probe.time;
    for (uint32_t i = 0; network->sliding && i < code->count; i++) {
        const orr_link *variable = orr_network_variable(network, code->cells[i]);
        const orr_guard *leader = variable ? orr_slide_of(network, variable) : NULL;
        if (leader &&
            (time != orr_network_now(network) || orr_slide_is_intact(network, leader->slide.leader)))
            orr_probe_add(&self->probe, leader);
    }
    if (!self->probe.contacts.length)
        return false;
    self->point = g_new(double, 2 * (size_t)code->count);
    for (uint32_t i = 0; i < code->count; i++)
        self->point[i] = self->point[code->count + i] = value_of_cell(network, code->cells[i], time);
    self->order = orr_probe_order(&self->probe, !extends);
    return true;
}

static void end_reading(reading *self) {
    orr_probe_clear(&self->probe);
    g_free(self->point);
    g_free(self->order);
}

/* With its comparisons made at the probe's point. */
static void evaluate(const reading *self, double *values) {
    const orr_two_sided *code = self->code;
    orr_probe_place(&self->probe);
    ORR_EACH(contact, &self->probe.contacts) {
        const orr_link *pivot = orr_slide_pivot(contact->leader);
        const uint32_t *cell = orr_two_sided_find(
            code, self->probe.network->subsystems.at[pivot->subsystem].variables.at[pivot->index].cell);
        if (cell)
            self->point[code->count + (cell - code->cells)] = contact->value;
    }
    orr_program_run(code->program, &(orr_inputs){{[ORR_SPACE_LOCAL] = self->point}}, values);
}

static const orr_contact *cross(const reading *self, uint32_t turn, double *values) {
    orr_contact *contact = &self->probe.contacts.at[self->order[turn].index];
    contact->side = -contact->side;
    evaluate(self, values);
    return contact;
}

bool orr_network_blend(orr_network *network, const orr_two_sided *code, double time, bool extends,
                       double *values) {
    reading self = {code, {network, NULL, time}};
    if (!begin_reading(&self, extends))
        return false;
    uint32_t count = code->program->outputs;
    evaluate(&self, values);
    g_autofree double *before = g_memdup2(values, count * sizeof *values), *after = g_new(double, count);
    for (uint32_t turn = 0; turn < self.probe.contacts.length; turn++) {
        cross(&self, turn, after);
        for (uint32_t i = 0; i < count; i++) {
            if (after[i] != before[i])
                values[i] += self.order[turn].share * (after[i] - before[i]);
            before[i] = after[i];
        }
    }
    end_reading(&self);
    return true;
}

void orr_network_find_slide(orr_network *network, const orr_two_sided *code, double *number, double *weight) {
    reading self = {code, {network, NULL, orr_network_now(network)}};
    if (!begin_reading(&self, false))
        return;
    double before, after;
    evaluate(&self, &before);
    for (uint32_t turn = 0; turn < self.probe.contacts.length; turn++) {
        const orr_contact *crossed = cross(&self, turn, &after);
        if (after != before) {
            *number = crossed->side * (after - before) * (double)(crossed->leader->serial + 1);
            *weight = crossed->weight;
            break;
        }
    }
    end_reading(&self);
}

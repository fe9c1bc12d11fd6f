/* The rates and the Jacobian of an island, from those of its subsystems. */
#include "core/engine/programs.h"
#include "ode/islands/sliding.h"

#include <float.h>
#include <string.h>

enum { CALL_COST = 8 }; /* of the interpreter, in instructions */

/* These two give the outputs of the subsystem in hand, from its own variables. An island of one subsystem
 * that reads and feeds no other needs nothing more. */

static void run_rhs(void *data, double time, const double *own, double *outputs) {
    orr_assembly *self = data;
    self->clock[ORR_CLOCK_TIME] = time;
    self->inputs.space[ORR_SPACE_OWN] = own;
    if (self->compiled)
        return self->compiled->scalar(&self->compiled->callee, self->inputs.space, outputs);
    if (self->kernel)
        self->kernel->interpreted += self->program->length + CALL_COST;
    orr_program_run(self->program, &self->inputs, outputs);
}

static inline void hold_program(orr_assembly *self, const orr_rhs *rhs, unsigned entry) {
    self->kernel = self->network->kernels ? &self->network->kernels[entry] : NULL;
    const orr_compiled *all = self->kernel ? self->kernel->compiled : NULL,
                       *own = all ? &all[rhs->number] : NULL;
    self->program = entry == ORR_ENTRY_RATES ? rhs->value : rhs->partials;
    self->compiled = own && own->scalar ? own : NULL;
}

static void call_rates(void *data, double time, const double *own, double *outputs) {
    orr_assembly *self = data;
    self->point.time = time;
    self->point.y = own;
    self->rates(&self->point, outputs);
}

static inline void evaluate(orr_assembly *self, double time, const double *own, double *outputs) {
    if (self->program)
        run_rhs(self, time, own, outputs);
    else
        call_rates(self, time, own, outputs);
}

static inline void hold_subsystem(orr_assembly *self, const orr_subsystem *subsystem) {
    const orr_routine *code = &subsystem->binding.code;
    const double *arguments = subsystem->binding.arguments.at;
    self->subsystem = subsystem;
    if (code->rhs) {
        hold_program(self, code->rhs, ORR_ENTRY_RATES);
        self->inputs.space[ORR_SPACE_ARGUMENT] = arguments;
        return;
    }
    self->program = NULL;
    self->rates = code->type->rates;
    self->point.data = code->type->data;
    self->point.reads = arguments;
    self->point.constants = arguments ? arguments + code->type->reads : NULL;
}

static inline void take_subsystem(orr_assembly *self, uint32_t id, double time, const double *y) {
    hold_subsystem(self, &self->network->subsystems.at[id]);
    double *arguments = self->subsystem->binding.arguments.at;
    ORR_EACH(link, &self->subsystem->binding.links)
        arguments[link->argument] =
            link->position == ORR_OUTSIDE
                ? orr_subsystem_reading(self->network, link->subsystem, link->index, time)
                : y[link->position];
    orr_binding_gather_ramps(self->network, &self->subsystem->binding, time);
}

static bool is_held(const orr_network *network, uint32_t subsystem, uint32_t index) {
    return network->subsystems.at[subsystem].variables.at[index].held;
}

/* For an island in which nothing is fed or held. */
static void give_own_rates(void *data, double time, const double *y, double *rates) {
    orr_assembly *self = data;
    ORR_EACH(id, &self->island->subsystems) {
        take_subsystem(self, *id, time, y);
        evaluate(self, time, y + self->subsystem->offset, rates + self->subsystem->offset);
    }
}

static void give_rates(void *data, double time, const double *y, double *rates) {
    orr_assembly *self = data;
    double *outputs = self->network->outputs.at;
    memset(rates, 0, self->island->stepper.curves.length * sizeof *rates);
    ORR_EACH(id, &self->island->subsystems) {
        take_subsystem(self, *id, time, y);
        const orr_subsystem *subsystem = self->subsystem;
        evaluate(self, time, y + subsystem->offset, outputs);
        for (uint32_t i = 0; i < subsystem->variables.length; i++)
            rates[subsystem->offset + i] += outputs[i];
        for (uint32_t i = 0; i < subsystem->feeds.length; i++)
            rates[subsystem->feeds.at[i].position] += outputs[subsystem->variables.length + i];
    }
    if (!self->island->holding)
        return;
    ORR_EACH(id, &self->island->subsystems)
        for (uint32_t i = 0; i < self->network->subsystems.at[*id].variables.length; i++)
            if (is_held(self->network, *id, i))
                rates[self->network->subsystems.at[*id].offset + i] = 0;
}

static inline void add_entry(const orr_assembly *self, orr_partials *entries, uint32_t output,
                             uint32_t column, double value) {
    const orr_subsystem *subsystem = self->subsystem;
    uint32_t own = subsystem->variables.length;
    if (column == ORR_OUTSIDE || output >= own + subsystem->feeds.length)
        return;
    const orr_link *feed = output < own ? NULL : &subsystem->feeds.at[output - own];
    if (!self->island->holding ||
        !(feed ? is_held(self->network, feed->subsystem, feed->index) : subsystem->variables.at[output].held))
        *orr_array_push(entries) = (orr_partial){feed ? feed->position : subsystem->offset + output, column,
                                                 isfinite(value) ? value : 0};
}

static void differentiate(orr_assembly *self, double time, const double *y, orr_partials *entries) {
    const orr_subsystem *subsystem = self->subsystem;
    const orr_rhs *rhs = subsystem->binding.code.rhs;
    double *partials = self->network->outputs.at, *columns = partials + rhs->pattern.length;
    hold_program(self, rhs, ORR_ENTRY_PARTIALS);
    run_rhs(self, time, y + subsystem->offset, partials);
    hold_program(self, rhs, ORR_ENTRY_RATES);
    ORR_EACH(link, &subsystem->binding.links)
        columns[link->argument] = link->position;
    for (uint32_t i = 0; i < rhs->pattern.length; i++) {
        orr_partial place = rhs->pattern.at[i];
        uint32_t own = subsystem->variables.length;
        add_entry(self, entries, place.row,
                  place.column < own ? subsystem->offset + place.column
                                     : (uint32_t)columns[place.column - own],
                  partials[i]);
    }
}

double orr_assembly_nudge(const orr_assembly *self, uint32_t position, double value) {
    double least = MAX(orr_stepper_resolution(&self->island->stepper, position, 0), sqrt(DBL_MIN));
    return value + copysign(MAX(sqrt(DBL_EPSILON) * fabs(value), least), value);
}

/* By forward differences. Variables that are more than two bands apart are nudged together. */
static void difference(orr_assembly *self, double time, const double *y, orr_partials *entries) {
    const orr_subsystem *subsystem = self->subsystem;
    const orr_rates_type *type = subsystem->binding.code.type;
    uint32_t count = type->states + type->feeds;
    uint32_t band = type->band && !type->feeds ? MIN(type->band, count) : count;
    double *base = self->network->outputs.at, *moved = base + count, *own = moved + count;
    y += subsystem->offset;
    memcpy(own, y, type->states * sizeof *own);
    evaluate(self, time, own, base);
    for (uint32_t first = 0; first < MIN(2 * band + 1, type->states); first++) {
        for (uint32_t j = first; j < type->states; j += 2 * band + 1)
            own[j] = orr_assembly_nudge(self, subsystem->offset + j, y[j]);
        evaluate(self, time, own, moved);
        for (uint32_t j = first; j < type->states; j += 2 * band + 1) {
            double per_change = 1 / (own[j] - y[j]);
            for (uint32_t i = j - MIN(j, band); i < MIN(j + band + 1, count); i++)
                if (moved[i] != base[i])
                    add_entry(self, entries, i, subsystem->offset + j, (moved[i] - base[i]) * per_change);
            own[j] = y[j];
        }
    }
    ORR_EACH(link, &subsystem->binding.links) {
        if (link->position == ORR_OUTSIDE)
            continue;
        double *argument = &subsystem->binding.arguments.at[link->argument], value = *argument;
        *argument = orr_assembly_nudge(self, link->position, value);
        evaluate(self, time, own, moved);
        for (uint32_t i = 0; i < count; i++)
            if (moved[i] != base[i])
                add_entry(self, entries, i, link->position, (moved[i] - base[i]) / (*argument - value));
        *argument = value;
    }
}

/* Beside unknowns, a root has its band whenever it is near 0, and the search for them needs the true slope.
 */
static bool has_bare_roots(const orr_subsystem *subsystem) {
    const orr_rhs *rhs = subsystem->binding.code.rhs;
    return rhs && rhs->has_roots && !rhs->is_implicit;
}

void orr_assembly_plain_jacobian(void *data, double time, const double *y, orr_partials *entries) {
    orr_assembly *self = data;
    ORR_EACH(id, &self->island->subsystems) {
        take_subsystem(self, *id, time, y);
        const orr_rhs *rhs = self->subsystem->binding.code.rhs;
        if (has_bare_roots(self->subsystem))
            orr_subsystem_straighten_roots(self->network, self->subsystem, ORR_BY_TOLERANCE, time, y);
        if (rhs && rhs->partials)
            differentiate(self, time, y, entries);
        else
            difference(self, time, y, entries);
        if (has_bare_roots(self->subsystem))
            orr_subsystem_restore_roots(self->network, self->subsystem);
    }
}

static orr_interval blurred(double value) {
    return (orr_interval){value - DBL_EPSILON * fabs(value), value + DBL_EPSILON * fabs(value), isnan(value)};
}

/* Nothing is known of how C rates round. */
void orr_assembly_plain_rounding(void *data, double time, const double *y, double *noise) {
    orr_assembly *self = data;
    ORR_EACH(id, &self->island->subsystems) {
        take_subsystem(self, *id, time, y);
        const orr_subsystem *subsystem = self->subsystem;
        if (!self->program)
            continue;
        if (has_bare_roots(subsystem))
            orr_subsystem_straighten_roots(self->network, subsystem, ORR_BY_ROUNDING, time, y);
        uint32_t count = subsystem->variables.length;
        orr_interval *arguments =
            orr_binding_bounds(self->network, &subsystem->binding, count + self->program->outputs);
        orr_interval *own = arguments + subsystem->binding.arguments.length, *outputs = own + count;
        for (uint32_t i = 0; i < count; i++)
            own[i] = blurred(y[subsystem->offset + i]);
        ORR_EACH(link, &subsystem->binding.links)
            arguments[link->argument] = blurred(arguments[link->argument].lo);
        self->clock[ORR_CLOCK_TIME] = time;
        const orr_interval *bounds[ORR_SPACES] = {[ORR_SPACE_OWN] = own, [ORR_SPACE_ARGUMENT] = arguments};
        orr_program_bound_rounding(self->program, &self->inputs, bounds, outputs);
        if (has_bare_roots(subsystem))
            orr_subsystem_restore_roots(self->network, subsystem);
        for (uint32_t i = 0; i < count + subsystem->feeds.length; i++)
            noise[i < count ? subsystem->offset + i : subsystem->feeds.at[i - count].position] +=
                (outputs[i].hi - outputs[i].lo) / 4;
    }
}

void orr_island_assemble(orr_network *network, uint32_t id, orr_assembly *self) {
    const orr_island *island = &network->islands.at[id];
    orr_island_refresh(network, id);
    self->network = network;
    double smooth_for = INFINITY;
    bool autonomous = !island->driven && !island->rows.length && !island->slides.length, rootless = true;
    bool has_own_rates = !island->holding;
    ORR_EACH(member, &island->subsystems) {
        hold_subsystem(self, &network->subsystems.at[*member]);
        const orr_binding *binding = &network->subsystems.at[*member].binding;
        const orr_rhs *rhs = binding->code.rhs;
        if (!rhs)
            smooth_for =
                MIN(smooth_for, ORR_GAPS * orr_rates_spacing(binding->code.type, orr_network_now(network)));
        else if (rhs->sweeps || (binding->ramping && rhs->phases))
            smooth_for = 0;
        autonomous &= rhs && !rhs->timed && !binding->ramping;
        rootless &= rhs && !rhs->has_roots && !self->subsystem->algebraic;
        has_own_rates &= !binding->code.type->feeds;
        size_t room = 3 * ((size_t)binding->code.type->states + binding->code.type->feeds);
        orr_array_reserve(&network->outputs,
                          room + binding->arguments.length + (rhs ? rhs->pattern.length : 0));
    }
    bool alone = island->subsystems.length == 1 && !self->subsystem->binding.links.length &&
                 !self->subsystem->binding.ramping;
    self->system = (orr_system){!has_own_rates  ? give_rates
                                : !alone        ? give_own_rates
                                : self->program ? run_rhs
                                                : call_rates,
                                orr_assembly_plain_jacobian,
                                self,
                                self->subsystem->algebraic,
                                island->driven,
                                .limit = INFINITY,
                                .smooth_for = smooth_for,
                                .resolved = orr_assembly_resolved,
                                .rounding = orr_assembly_plain_rounding,
                                .period = island->period,
                                .dt = network->dt,
                                .rows = island->rows.length ? island->rows.at : NULL,
                                .loosen = orr_assembly_loosen,
                                .autonomous = autonomous,
                                .rootless = rootless};
    self->plain_rates = self->system.rates;
    self->slides = island->slides.at;
    self->slide_count = island->slides.length;
    if (self->slide_count)
        orr_assembly_slide(self);
    self->island = island;
    self->inputs.space[ORR_SPACE_CLOCK] = self->clock;
    self->inputs.streams = NULL;
}

/* A partial sum that is cut has its old value until it steps. */
static void update_sums(orr_network *network, const orr_island *island) {
    ORR_EACH(id, &island->subsystems) {
        ORR_EACH(link, &network->subsystems.at[*id].binding.links) {
            const orr_subsystem *source = &network->subsystems.at[link->subsystem];
            const orr_stepper *stepper = orr_link_stepper(network, link);
            if (!source->algebraic || source->delay || stepper->start != stepper->end)
                continue;
            orr_assembly sum;
            orr_island_assemble(network, source->island, &sum);
            g_autofree double *state = orr_assembly_state(&sum);
            stepper->curves.at->term[0] = state[1];
        }
    }
}

double *orr_assembly_state(orr_assembly *self) {
    update_sums(self->network, self->island);
    const orr_stepper *stepper = &self->island->stepper;
    uint32_t size = stepper->curves.length;
    double *y = g_new(double, 2 * (size_t)size), now = orr_network_now(self->network);
    for (uint32_t i = 0; i < size; i++)
        y[i] = orr_stepper_value(stepper, i, now);
    self->system.rates(self, now, y, y + size);
    return y;
}

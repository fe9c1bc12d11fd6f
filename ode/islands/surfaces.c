/* Where the surfaces of slides lie, and what guards read beside them. */
#include "ode/islands/surfaces.h"

#include "ode/crossings/thresholds.h"

bool orr_slide_find_surface(orr_network *network, const orr_guard *leader, double time, orr_surface *found) {
    orr_binding_gather(network, &leader->binding, time);
    double margin = orr_switch_margin(leader, time),
           slope = orr_switch_slope(network, leader, orr_slide_pivot(leader), time);
    double doubt = 0;
    ORR_EACH(link, &leader->binding.links)
        doubt +=
            fabs(orr_switch_slope(network, leader, link, time)) * orr_switch_tolerance(network, leader, link);
    *found = (orr_surface){-margin / slope, (doubt + fabs(margin)) / slope};
    return fabs(margin) <= ORR_SLIDE_GRACE * doubt;
}

/* How much of the margin is noise, at the arguments as they stand. */
static double rounding_in(orr_network *network, const orr_guard *leader, double time) {
    const orr_program *margins = leader->binding.code.rhs->margins;
    orr_interval *arguments = orr_binding_bounds(network, &leader->binding, 0), ranges[ORR_MOST_MARGINS];
    orr_interval clock[ORR_CLOCK_SIZE] = {{time, time}};
    ORR_EACH(link, &leader->binding.links) {
        double value = arguments[link->argument].lo, blur = DBL_EPSILON * fabs(value);
        arguments[link->argument] = (orr_interval){value - blur, value + blur};
    }
    const orr_interval *bounds[ORR_SPACES] = {[ORR_SPACE_CLOCK] = clock, [ORR_SPACE_ARGUMENT] = arguments};
    orr_program_bound_rounding(margins, &(orr_inputs){0}, bounds, ranges);
    return ranges[margins->outputs - 1].hi - ranges[margins->outputs - 1].lo;
}

/* The solution leaves at a tangent, so the members would waver for long within rounding. */
double orr_slide_offset_beside(orr_network *network, const orr_guard *leader, orr_surface across, int side,
                               double clearance) {
    double *pivot = &leader->binding.arguments.at[orr_slide_pivot(leader)->argument], start = *pivot;
    double now = orr_network_now(network), offset = across.offset;
    clearance = fmax(clearance, 4 * rounding_in(network, leader, now));
    for (int halvings = DBL_MANT_DIG; side && halvings >= 0; halvings--) {
        offset = across.offset + side * ldexp(across.width, -halvings);
        *pivot = start + offset;
        if (side * orr_switch_margin(leader, now) > clearance)
            break;
    }
    return offset;
}

/* Probes. */

static orr_contact *contact_of(const orr_slide_probe *self, const orr_link *pivot) {
    ORR_EACH(contact, &self->contacts)
        if (orr_link_is_same(orr_slide_pivot(contact->leader), pivot))
            return contact;
    return NULL;
}

static void add_contacts(orr_slide_probe *self, const orr_guard *reader);

static void add_contact(orr_slide_probe *self, const orr_guard *leader, orr_surface across) {
    *orr_array_push(&self->contacts) = (orr_contact){
        leader, self->guard ? orr_guard_link(self->guard, orr_slide_pivot(leader)) : NULL, across.width};
    if (leader->binding.links.length > 1)
        add_contacts(self, leader);
}

static void add_contacts(orr_slide_probe *self, const orr_guard *reader) {
    orr_network *network = self->network;
    ORR_EACH(link, &reader->binding.links) {
        const orr_guard *leader = contact_of(self, link) ? NULL : orr_slide_of(network, link);
        orr_surface across;
        if (leader && orr_slide_find_surface(network, leader, self->time, &across))
            add_contact(self, leader, across);
    }
}

const orr_guard *orr_slide_of(orr_network *network, const orr_link *pivot) {
    const orr_island *island = orr_subsystem_island(network, pivot->subsystem);
    if (island->reshaped)
        orr_island_arrange(network, network->subsystems.at[pivot->subsystem].island);
    ORR_EACH(id, &island->slides)
        if (orr_link_is_same(orr_slide_pivot(&network->guards.at[*id]), pivot))
            return &network->guards.at[*id];
    return NULL;
}

void orr_probe_add(orr_slide_probe *self, const orr_guard *leader) {
    orr_surface across;
    if (contact_of(self, orr_slide_pivot(leader)))
        return;
    orr_slide_find_surface(self->network, leader, self->time, &across);
    add_contact(self, leader, across);
}

orr_slide_probe orr_probe_new(orr_network *network, const orr_guard *guard, const orr_guard *leader,
                              double time) {
    orr_slide_probe self = {network, guard, time};
    if (leader)
        orr_probe_add(&self, leader);
    if (network->sliding)
        add_contacts(&self, guard);
    return self;
}

void orr_probe_stray(orr_slide_probe *self, int direction) {
    self->stray = direction;
    self->placing.length = 0;
    ORR_EACH(contact, &self->contacts) {
        const orr_guard *leader = contact->leader;
        contact->is_found = false;
        orr_binding_gather(self->network, &leader->binding, self->time);
        ORR_EACH(link, &leader->binding.links)
            if (orr_switch_slope(self->network, leader, link, self->time) != 0)
                *orr_array_push(&self->placing) = *link;
    }
}

/* A variable at 0 has next to no tolerance, yet a switch that reads it must not pass for one that does not.
 * So one that places no surface strays by many widths of the first. */
static double least_stray(const orr_slide_probe *self, const orr_link *link) {
    const double widths = 1e3;
    ORR_EACH(placing, &self->placing)
        if (orr_link_is_same(placing, link))
            return 0;
    return self->guard->role == ORR_GUARD_SWITCH ? widths * fabs(self->contacts.at->width) : 0;
}

/* Gathers the arguments of a guard, and returns the time. If the probe strays, each variable moves by another
 * amount, so that they do not cancel. */
static double gather(const orr_slide_probe *self, const orr_guard *guard) {
    const double share = 1e-6, tolerances = 4;
    orr_binding_gather(self->network, &guard->binding, self->time);
    if (!self->stray)
        return self->time;
    ORR_EACH(link, &guard->binding.links) {
        double *value = &guard->binding.arguments.at[link->argument];
        *value += self->stray * sqrt(2.0 + link->subsystem + link->index) *
                  (share * fabs(*value) + tolerances * orr_switch_tolerance(self->network, guard, link) +
                   least_stray(self, link));
    }
    double time = self->time + self->stray * share * MAX(fabs(self->time), 1);
    orr_binding_gather_ramps(self->network, &guard->binding, time);
    return time;
}

/* A surface is found by Newton's method, from the pivots of any others that its leader reads. */
static double place_pivot(const orr_slide_probe *self, orr_contact *contact) {
    enum { ROUNDS = 3 };
    const double least_width = 1e-13;
    const orr_guard *leader = contact->leader;
    const orr_link *pivot = orr_slide_pivot(leader);
    if (!contact->is_found) {
        double time = gather(self, leader), *arguments = leader->binding.arguments.at;
        contact->is_found = true;
        contact->on = arguments[pivot->argument] =
            orr_subsystem_value(self->network, pivot->subsystem, pivot->index, self->time);
        ORR_EACH(link, &leader->binding.links) {
            orr_contact *other = link == pivot ? NULL : contact_of(self, link);
            if (other)
                arguments[link->argument] = place_pivot(self, other);
        }
        for (int round = 0; round < ROUNDS; round++) {
            double step =
                orr_switch_margin(leader, time) / orr_switch_slope(self->network, leader, pivot, time);
            if (step == 0 || !isfinite(step))
                break;
            contact->on = arguments[pivot->argument] -= step;
        }
    }
    /* A pivot at 0 has next to no width, which would be lost in rounding once the probe has strayed. */
    return contact->on + contact->side * copysign(fmax(fabs(contact->width), least_width * fabs(contact->on)),
                                                  contact->width);
}

void orr_probe_place(const orr_slide_probe *self) {
    ORR_EACH(contact, &self->contacts)
        contact->is_found &= contact->leader->binding.links.length == 1;
    ORR_EACH(contact, &self->contacts)
        contact->value = place_pivot(self, contact);
}

/* Gives the guard its arguments at the probe's point, and returns the time there. */
static double place(const orr_slide_probe *self) {
    orr_probe_place(self);
    double time = gather(self, self->guard);
    ORR_EACH(contact, &self->contacts)
        if (contact->link)
            self->guard->binding.arguments.at[contact->link->argument] = contact->value;
    return time;
}

orr_passage *orr_probe_order(const orr_slide_probe *self, bool bounded) {
    orr_passage *order = g_new(orr_passage, self->contacts.length);
    for (uint32_t k = 0; k < self->contacts.length; k++) {
        orr_contact *contact = &self->contacts.at[k];
        contact->weight = orr_slide_weight(self->network, contact->leader, self->time, bounded);
        order[k] = orr_slide_passage(self->network, contact->leader, self->time, contact->weight, k);
        contact->side = order[k].side ? -1 : 1;
    }
    orr_passages_sort(order, self->contacts.length);
    return order;
}

void orr_probe_run(const orr_slide_probe *self, const orr_program *program, double *outputs) {
    double clock[ORR_CLOCK_SIZE] = {place(self)};
    orr_program_run(
        program,
        &(orr_inputs){{[ORR_SPACE_CLOCK] = clock, [ORR_SPACE_ARGUMENT] = self->guard->binding.arguments.at}},
        outputs);
}

/* Switches. */

static double margin_beside(const orr_slide_probe *self, orr_contact *contact, int side) {
    contact->side = side;
    double margin = orr_switch_margin(self->guard, place(self));
    contact->side = 0;
    return margin;
}

uint32_t orr_probe_find_rises(const orr_slide_probe *self) {
    double margin = fabs(orr_switch_margin(self->guard, place(self)));
    uint32_t count = 0;
    ORR_EACH(contact, &self->contacts) {
        double rise = margin_beside(self, contact, 1) - margin_beside(self, contact, -1);
        contact->rise = (rise > margin) - (rise < -margin);
        count += contact->rise != 0;
    }
    return count;
}

bool orr_probe_cross(const orr_slide_probe *self, const orr_contact *lead, bool together, double sides[2]) {
    for (int side = 0; side < 2; side++) {
        ORR_EACH(contact, &self->contacts)
            contact->side = (2 * side - 1) * (together ? contact->rise * lead->rise : contact == lead);
        orr_probe_run(self, self->guard->binding.code.rhs->value, &sides[side]);
    }
    ORR_EACH(contact, &self->contacts)
        contact->side = 0;
    return !orr_same_value(sides[0], sides[1]);
}

/* A switch that lies on several slides, as one on `max(a, b)` may, turns when they are crossed together. */
static bool find_sides(const orr_slide_probe *self, double sides[2]) {
    const orr_contact *lead = self->contacts.at;
    return orr_probe_cross(self, lead, false, sides) ||
           (self->contacts.length > 1 && orr_probe_find_rises(self) > 1 && lead->rise &&
            orr_probe_cross(self, lead, true, sides));
}

bool orr_switch_find_sides(orr_network *network, const orr_guard *guard, const orr_guard *leader, double time,
                           double sides[2]) {
    if (!orr_guard_link(guard, orr_slide_pivot(leader)))
        return false;
    g_auto(orr_slide_probe) probe = orr_probe_new(network, guard, leader, time);
    return find_sides(&probe, sides);
}

/* One direction may lead past a corner, as that of `max` with a variable that is idle at the threshold. */
bool orr_switch_shares_surface(orr_network *network, const orr_guard *guard, const orr_guard *leader,
                               double sides[2]) {
    if (!orr_guard_link(guard, orr_slide_pivot(leader)))
        return false;
    g_auto(orr_slide_probe) probe = orr_probe_new(network, guard, leader, orr_network_now(network));
    if (!find_sides(&probe, sides))
        return false;
    for (int direction = 1; direction >= -1; direction -= 2) {
        double nearby[2];
        orr_probe_stray(&probe, direction);
        if (find_sides(&probe, nearby) && orr_same_value(nearby[0], sides[0]) &&
            orr_same_value(nearby[1], sides[1]))
            return true;
    }
    return false;
}

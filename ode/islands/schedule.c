/* Keeps the islands and guards ahead of the clock. */
#include "ode/islands/sliding.h"

#include <stdlib.h>

void orr_network_fail(orr_network *network, uint32_t subsystem, orr_place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    network->hooks->fail(network, subsystem, place, message);
}

double orr_subsystem_open_step(const orr_network *network, uint32_t subsystem, uint32_t index,
                               orr_curve *curve) {
    const orr_stepper *stepper = &orr_subsystem_island(network, subsystem)->stepper;
    double from = MAX(stepper->start, network->since), now = orr_network_now(network);
    if (!(now > from))
        return 0;
    *curve = orr_stepper_part(stepper, network->subsystems.at[subsystem].offset + index, from, now);
    return now - from;
}

static void record_subsystem(orr_network *network, uint32_t id) {
    const orr_subsystem *subsystem = &network->subsystems.at[id];
    for (uint32_t i = 0; i < subsystem->paths.length; i++) {
        if (!subsystem->variables.at[i].recorded)
            continue;
        orr_curve curve;
        double duration = orr_subsystem_open_step(network, id, i, &curve);
        if (!duration)
            return;
        orr_path_add(&subsystem->paths.at[i], &curve, duration);
        if (subsystem->variables.at[i].weighed)
            network->hooks->weigh(network, subsystem->variables.at[i].weighed, &curve, duration);
    }
}

static orr_delay *delay_of(const orr_network *network, uint32_t subsystem) {
    uint32_t number = network->subsystems.at[subsystem].delay;
    return ORR_UNLIKELY(number) ? &network->delays.at[number - 1] : NULL;
}

/* Statistics and delays take in a step when it ends or is cut. */
static inline void record(orr_network *network, const orr_island *island) {
    ORR_EACH(id, &island->subsystems) {
        orr_delay *delay = delay_of(network, *id);
        if (network->subsystems.at[*id].paths.length)
            record_subsystem(network, *id);
        else if (delay && delay->recorder == *id)
            orr_delay_record(network, delay);
    }
}

orr_path orr_subsystem_path(const orr_network *network, uint32_t subsystem, uint32_t index) {
    orr_path path = network->subsystems.at[subsystem].paths.at[index];
    orr_curve curve;
    double duration = orr_subsystem_open_step(network, subsystem, index, &curve);
    if (duration)
        orr_path_add(&path, &curve, duration);
    return path;
}

void orr_network_reset_statistics(orr_network *network) {
    network->since = orr_network_now(network);
    ORR_EACH(subsystem, &network->subsystems)
        ORR_EACH(path, &subsystem->paths)
            *path = ORR_NO_PATH;
}

void orr_island_touch(orr_network *network, uint32_t id, bool cut) {
    orr_island *island = &network->islands.at[id];
    double now = orr_network_now(network);
    if (cut && island->stepper.end != island->stepper.start) {
        record(network, island);
        orr_stepper_cut(&island->stepper, now);
        if (island->queued && island->readers.length) /* a commit may have passed it, when it was not cut */
            *orr_array_push(&network->queue) = ORR_ISLAND_NODE(id);
    }
    if (!island->queued)
        *orr_array_push(&network->queue) = ORR_ISLAND_NODE(id);
    island->queued = true;
}

void orr_network_hold_until(orr_network *network, double time) {
    for (uint32_t id = 1; id < network->islands.length; id++) {
        if (!network->islands.at[id].subsystems.length)
            continue;
        orr_island_touch(network, id, true);
        network->islands.at[id].stepper.end = time;
    }
}

/* The guard is a copy, and the clock is borrowed. */
static double first_rise(orr_network *network, orr_guard guard, double time) {
    double *clock = *network->cells, now = *clock;
    guard.radius = 0;
    for (;;) {
        orr_guard_find_crossing(network, &guard, NULL, 0);
        if (guard.wake >= time || guard.next > guard.value)
            break;
        guard.flipped_at = *clock = guard.wake;
        guard.value = guard.next;
    }
    *clock = now;
    return guard.wake;
}

double orr_network_first_rise(orr_network *network, double time) {
    double first = time;
    orr_network_hold_until(network, time);
    ORR_EACH(guard, &network->guards) {
        const orr_rhs *rhs = guard->binding.code.rhs;
        if (guard->role != ORR_GUARD_SWITCH && rhs && rhs->timed)
            first = MIN(first, first_rise(network, *guard, first));
    }
    for (uint32_t id = 1; id < network->islands.length; id++)
        network->islands.at[id].stepper.end = network->islands.at[id].stepper.start;
    return first < time ? first : INFINITY;
}

void orr_network_restart(orr_network *network) {
    for (uint32_t id = 1; id < network->islands.length; id++)
        if (network->islands.at[id].subsystems.length)
            orr_island_touch(network, id, true);
    for (uint32_t id = 1; id < network->guards.length; id++) {
        orr_guard *guard = &network->guards.at[id];
        guard->wake = INFINITY; /* The clock may have passed it. */
        guard->next = guard->value;
        if (guard->binding.code.type)
            orr_guard_notice(network, id);
    }
    orr_network_solve(network);
}

static bool is_current(const orr_network *network, const orr_reader *reader) {
    uint32_t id = reader->node / 2;
    return reader->stamp ==
           (ORR_IS_GUARD(reader->node) ? network->guards.at[id].stamp : network->islands.at[id].stamp);
}

void orr_island_add_reader(orr_network *network, orr_island *island, uint32_t node, uint32_t stamp) {
    uint32_t length = island->readers.length;
    if (length && island->readers.at[length - 1].node == node) {
        island->readers.at[length - 1].stamp = stamp;
        return;
    }
    if (length == island->readers.capacity) {
        uint32_t kept = 0;
        ORR_EACH(reader, &island->readers)
            if (is_current(network, reader))
                island->readers.at[kept++] = *reader;
        island->readers.length = kept;
        orr_array_reserve(&island->readers, 2 * kept);
    }
    *orr_array_push(&island->readers) = (orr_reader){node, stamp};
}

void orr_island_release_readers(orr_network *network, uint32_t id) {
    orr_island *island = &network->islands.at[id];
    bool cut = island->stepper.end == island->stepper.start;
    uint32_t kept = 0;
    ORR_EACH(reader, &island->readers) {
        if (!is_current(network, reader))
            continue;
        if (ORR_IS_GUARD(reader->node))
            orr_guard_queue(network, reader->node / 2);
        else if (cut)
            orr_island_touch(network, reader->node / 2, true);
        else /* its step ends here too, and it must yet hear if this one is cut */
            island->readers.at[kept++] = *reader;
    }
    island->readers.length = kept;
}

/* A step ends with those of the islands and ramps that it reads, and at any switch that depends on the time
 * alone. */
static void limit_step(orr_network *network, uint32_t id, const orr_subsystem *subsystem,
                       orr_system *system) {
    ORR_EACH(link, &subsystem->binding.links) {
        if (link->position != ORR_OUTSIDE)
            continue;
        orr_island *source = orr_subsystem_island(network, link->subsystem);
        orr_island_add_reader(network, source, ORR_ISLAND_NODE(id), network->islands.at[id].stamp);
        if (source->stepper.end < system->limit) {
            system->limit = source->stepper.end;
            system->grain =
                subsystem->algebraic ? (source->stepper.end - source->stepper.start) / ORR_GRAINS : 0;
        }
    }
    ORR_EACH_RAMP(cell_link, ramp, network, &subsystem->binding)
        system->limit = MIN(system->limit, ramp->end);
    if (subsystem->switches.length && subsystem->binding.code.rhs->has_roots)
        system->kinked |= orr_subsystem_review_bands(network, subsystem);
    ORR_EACH(number, &subsystem->switches)
        if (network->guards.at[*number].queued && !network->guards.at[*number].binding.links.length)
            orr_guard_scan(network, *number);
}

double orr_island_time_limit(const orr_network *network, const orr_island *island) {
    double limit = INFINITY;
    ORR_EACH(subsystem, &island->subsystems)
        ORR_EACH(id, &network->subsystems.at[*subsystem].switches)
            if (!network->guards.at[*id].binding.links.length)
                limit = MIN(limit, network->guards.at[*id].wake);
    return limit;
}

static inline void limit_island(orr_network *network, uint32_t id, orr_system *system) {
    orr_island *island = &network->islands.at[id];
    island->stamp++;
    ORR_EACH(subsystem, &island->subsystems)
        limit_step(network, id, &network->subsystems.at[*subsystem], system);
    system->limit = MIN(system->limit, orr_island_time_limit(network, island));
}

void orr_island_prepare(orr_network *network, uint32_t id, orr_system *system) {
    orr_island_refresh(network, id);
    limit_island(network, id, system);
}

/* Why a trace's latest values could not be looked up; or NULL. */
static const char *failed_lookup(orr_network *network, const orr_subsystem *trace) {
    double clock[ORR_CLOCK_SIZE] = {
        orr_subsystem_island(network, trace - network->subsystems.at)->stepper.start};
    orr_inputs inputs = {{[ORR_SPACE_CLOCK] = clock, [ORR_SPACE_ARGUMENT] = trace->binding.arguments.at}};
    orr_binding_gather(network, &trace->binding, clock[ORR_CLOCK_TIME]);
    orr_program_run(trace->binding.code.rhs->value, &inputs, network->outputs.at);
    return inputs.fault;
}

/* A key may be wrong within an instant, or between two crossings that only rounding parts. So the step of a
 * trace that begins with a missing key has a fault just beyond those, which a cut takes back. */
static void check_lookups(orr_network *network, const orr_subsystem *trace, orr_stepper *stepper) {
    double grace = orr_soon_after(stepper->start + 2 * ORR_SAME_INSTANT * fabs(stepper->start));
    uint32_t i = 0;
    while (i < trace->paths.length && !isnan(stepper->curves.at[i].term[0]))
        i++;
    if (i == trace->paths.length || stepper->end < grace || !failed_lookup(network, trace))
        return;
    stepper->end = grace;
    stepper->fault = ORR_FAULT_NOT_FINITE;
    stepper->culprit = i;
}

static G_GNUC_NO_INLINE void advance(orr_network *network, uint32_t id) {
    orr_island *island = &network->islands.at[id];
    orr_stepper *stepper = &island->stepper;
    double now = orr_network_now(network);
    orr_assembly assembly;
    record(network, island);
    orr_island_assemble(network, id, &assembly);
    limit_island(network, id, &assembly.system);
    orr_delay *delay = delay_of(network, island->subsystems.at[0]);
    if (assembly.slide_count)
        orr_island_project(network, island);
    if (delay && delay->player == island->subsystems.at[0]) {
        orr_delay_play(network, delay);
    } else if (orr_subsystem_is_constant(assembly.subsystem)) {
        assembly.system.rates(&assembly, now, NULL, network->outputs.at);
        for (uint32_t i = 0; i < stepper->curves.length; i++)
            stepper->curves.at[i].term[0] = network->outputs.at[i];
        stepper->start = now;
        stepper->end = INFINITY;
    } else {
        if (assembly.system.kinked)
            orr_assembly_foresee_rises(&assembly, stepper);
        uint32_t steps = orr_stepper_advance(stepper, &assembly.system, network->work, now);
        network->steps += assembly.system.algebraic ? 0 : steps;
        if (assembly.system.algebraic && assembly.subsystem->binding.code.rhs->looks_up)
            check_lookups(network, assembly.subsystem, stepper);
    }
    island->waker = 0;
    island->solved = false;
    *orr_array_push(&network->unarmed) = id;
}

/* Steps the islands that it reads first. */
static void step(orr_network *network, uint32_t id) {
    orr_island *island = &network->islands.at[id];
    if (!island->queued)
        return;
    bool may_read_others = island->driven || island->reshaped;
    island->queued = false;
    if (may_read_others)
        ORR_EACH(subsystem, &island->subsystems)
            ORR_EACH(link, &network->subsystems.at[*subsystem].binding.links)
                step(network, network->subsystems.at[link->subsystem].island);
    if (island->subsystems.length)
        advance(network, id);
}

void orr_network_spread_cuts(orr_network *network) {
    for (uint32_t i = 0; i < network->queue.length; i++)
        if (!ORR_IS_GUARD(network->queue.at[i]))
            orr_island_release_readers(network, network->queue.at[i] / 2);
}

/* What follows from the end of a slide is as in orr_network_arrive(). */
static double commit_again(orr_network *network) {
    for (uint32_t i = 0; i < network->queue.length; i++) {
        uint32_t node = network->queue.at[i];
        if (!ORR_IS_GUARD(node) && network->islands.at[node / 2].rows.length)
            orr_island_solve(network, node / 2);
    }
    orr_network_announce(network);
    return orr_network_commit(network);
}

double orr_network_commit(orr_network *network) {
    orr_network_anticipate(network, 2);
    orr_network_spread_cuts(network);
    ORR_EACH(node, &network->queue)
        if (!ORR_IS_GUARD(*node))
            step(network, *node / 2);
    orr_network_anticipate(network, 3);
    ORR_EACH(node, &network->queue)
        if (ORR_IS_GUARD(*node) && network->guards.at[*node / 2].queued)
            orr_guard_scan(network, *node / 2);
    orr_network_anticipate(network, 4);
    ORR_EACH(id, &network->unarmed) {
        const orr_island *island = &network->islands.at[*id];
        orr_alarms_set(&network->alarms, ORR_ISLAND_NODE(*id),
                       island->waker || !island->subsystems.length ? INFINITY : island->stepper.end);
    }
    network->unarmed.length = 0;
    if (ORR_UNLIKELY(network->sliding) && orr_slides_end_broken(network))
        return commit_again(network);
    network->queue.length = 0;
    return orr_alarms_first(&network->alarms).time;
}

void orr_network_notice(orr_network *network, uint32_t id) {
    if (ORR_IS_GUARD(id)) {
        orr_guard_notice(network, id / 2);
        orr_network_announce(network);
    } else if (orr_subsystem_is_implicit(&network->subsystems.at[id / 2])) {
        orr_subsystem_solve(network, id / 2);
    } else {
        orr_island_touch(network, network->subsystems.at[id / 2].island, true);
    }
}

char *orr_subsystem_name(orr_network *network, const orr_subsystem *subsystem, uint32_t index) {
    const orr_routine *code = &subsystem->binding.code;
    if (subsystem->variables.at[index].cell)
        return g_strdup_printf("'%s'",
                               network->hooks->cell_name(network, subsystem->variables.at[index].cell));
    if (code->rhs)
        return g_strdup_printf("'%s'", code->rhs->names[index]);
    return g_strdup_printf("y[%u] of '%s'", index, code->type->name);
}

static void report_fault(orr_network *network, const orr_island *island) {
    static const char *const causes[ORR_FAULTS] = {
        [ORR_FAULT_NOT_FINITE] = ("or its rate is no longer a finite number; keep the rate inside its "
                                  "domain, and its keys and indices inside their tables"),
        [ORR_FAULT_TOO_FAST] = "blows up, or changes too fast for any step to meet the tolerance",
        [ORR_FAULT_CRAWLING] = "chatters on a jump in its rate; add hysteresis, smooth it, or set an `atol`",
        [ORR_FAULT_FIXED_STEP] = "cannot be solved for at the fixed step; shorten `step`, or leave it out",
        [ORR_FAULT_TOO_LARGE] = "is in a system too large for this method's dense matrices; use `auto`",
    };
    const orr_stepper *stepper = &island->stepper;
    if (stepper->fault >= ORR_FAULT_NO_SOLUTION)
        return orr_island_report_unsolved(network, island);
    ORR_EACH(id, &island->subsystems) {
        const orr_subsystem *subsystem = &network->subsystems.at[*id];
        uint32_t index = stepper->culprit - subsystem->offset;
        if (index >= subsystem->variables.length)
            continue;
        g_autofree char *name = orr_subsystem_name(network, subsystem, index);
        const orr_rhs *rhs = subsystem->binding.code.rhs;
        orr_place place =
            rhs && rhs->places ? rhs->places[index] : orr_routine_place(&subsystem->binding.code);
        const char *lookup = subsystem->algebraic ? failed_lookup(network, subsystem) : NULL;
        if (lookup)
            return orr_network_fail(network, *id, place, "%s: %s", name, lookup);
        orr_network_fail(network, *id, place, "the continuous variable %s fails near time %g: it %s", name,
                         stepper->end, causes[stepper->fault]);
    }
}

/* Whether it is about to flip at a time that is only known to within rounding. */
static bool is_crossing(const orr_network *network, uint32_t id) {
    const orr_guard *guard = &network->guards.at[id];
    return guard->binding.links.length && !orr_same_value(guard->value, guard->next);
}

/* The same, but for the switches of traced expressions, which must not change the solution. */
static bool is_acting(const orr_network *network, uint32_t id) {
    const orr_guard *guard = &network->guards.at[id];
    return is_crossing(network, id) &&
           !(guard->role == ORR_GUARD_SWITCH && network->subsystems.at[guard->owner].algebraic);
}

static bool is_now(double time, double now) {
    return time <= now + fabs(now) * ORR_SAME_INSTANT;
}

/* Crossings that only rounding separates all happen at the last, so that none undoes another's cause. Moves
 * those that are due now to that time, if there is one. */
static void await_simultaneous(orr_network *network, double now) {
    uint32_t due = network->due.length, kept = 0;
    double last = now;
    for (orr_alarm next; is_now((next = orr_alarms_first(&network->alarms)).time, now);) {
        if (ORR_IS_GUARD(next.node) && is_acting(network, next.node / 2))
            last = next.time;
        orr_alarms_set(&network->alarms, next.node, INFINITY);
        *orr_array_push(&network->due) = next.node;
    }
    for (uint32_t i = 0; i < network->due.length; i++) {
        uint32_t node = network->due.at[i];
        orr_guard *guard = ORR_IS_GUARD(node) ? &network->guards.at[node / 2] : NULL;
        if (guard && last > now && guard->wake <= last && is_crossing(network, node / 2))
            guard->wake = last;
        else if (i < due)
            network->due.at[kept++] = node;
        if (!guard || guard->wake > now)
            orr_alarms_set(&network->alarms, node,
                           guard ? guard->wake : network->islands.at[node / 2].stepper.end);
    }
    network->due.length = kept;
}

static int by_serial(const void *a, const void *b, void *network) {
    const orr_guard *guards = ((const orr_network *)network)->guards.at;
    uint64_t first = guards[*(const uint32_t *)a / 2].serial,
             second = guards[*(const uint32_t *)b / 2].serial;
    return (first > second) - (first < second);
}

/* A variable that is put back on a threshold may no longer have crossed others. */
static void bring_to_rest(orr_network *network, uint32_t id) {
    const orr_guard *guard = &network->guards.at[id];
    const orr_subsystem *subsystem = &network->subsystems.at[guard->owner];
    if (!orr_slide_turn_back(network, id) && !orr_switch_come_to_rest(network, guard) &&
        !orr_slide_begin(network, id))
        return;
    ORR_EACH(node, &network->due) {
        orr_guard *other = &network->guards.at[*node / 2];
        ORR_EACH(link, &other->binding.links)
            if (network->subsystems.at[link->subsystem].island == subsystem->island && !other->slide.leader)
                other->next = orr_guard_value_now(network, other);
    }
}

static void report_endless_wait(orr_network *network) {
    ORR_EACH(guard, &network->guards) {
        const orr_routine *code = &guard->binding.code;
        if (guard->awaited)
            return orr_network_fail(network, 0, orr_routine_place(code),
                                    "the run waits for ever on the condition '%s'; give it a 'duration'",
                                    code->type->name);
    }
}

static inline void sort_due(orr_network *network) {
    if (network->due.length > 1)
        g_qsort_with_data(network->due.at, (int)network->due.length, sizeof(uint32_t), by_serial, network);
}

/* Its step has ended, or a switch has cut it. */
static inline void arrive_at_island(orr_network *network, uint32_t id) {
    const orr_island *island = &network->islands.at[id];
    const orr_stepper *stepper = &island->stepper;
    if (stepper->fault && stepper->end <= orr_network_now(network) && !island->solved)
        return report_fault(network, island);
    if (island->rows.length && stepper->start == stepper->end)
        return orr_island_solve(network, id);
    orr_delay *delay = network->delays.length && island->subsystems.length
                           ? delay_of(network, *island->subsystems.at)
                           : NULL;
    if (delay && delay->player == *island->subsystems.at)
        orr_delay_arrive(network, delay);
}

void orr_network_arrive(orr_network *network) {
    double now = orr_network_now(network);
    if (now >= ORR_END_OF_TIME)
        report_endless_wait(network);
    uint32_t queued = network->queue.length;
    for (orr_alarm due; (due = orr_alarms_first(&network->alarms)).time <= now;) {
        orr_alarms_set(&network->alarms, due.node, INFINITY);
        if (ORR_IS_GUARD(due.node))
            *orr_array_push(&network->due) = due.node;
        else
            orr_island_touch(network, due.node / 2, false);
    }
    orr_network_anticipate(network, 1);
    if (network->due.length && is_now(orr_alarms_first(&network->alarms).time, now))
        await_simultaneous(network, now);
    sort_due(network);
    for (uint32_t i = 0; i < network->due.length; i++) {
        uint32_t id = network->due.at[i] / 2;
        if (network->guards.at[id].role == ORR_GUARD_SWITCH && is_acting(network, id))
            bring_to_rest(network, id);
    }
    for (uint32_t i = 0; i < network->due.length; i++)
        orr_guard_arrive(network, network->due.at[i] / 2);
    network->due.length = 0;
    for (uint32_t i = queued; i < network->queue.length; i++)
        if (!ORR_IS_GUARD(network->queue.at[i]))
            arrive_at_island(network, network->queue.at[i] / 2);
    if (ORR_UNLIKELY(network->jumps.length))
        orr_network_announce(network);
}

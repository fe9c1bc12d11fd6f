/* How a slide begins, who its members are, and when it ends. */
#include "ode/crossings/thresholds.h"
#include "ode/islands/surfaces.h"

static const double least_weight = 1e-13; /* with less, only rounding pushes from one side */

#define GUARD(id) (&network->guards.at[id])

/* Members. */

static bool may_follow(const orr_guard *guard) {
    const orr_rhs *rhs = guard->binding.code.rhs;
    return guard->role == ORR_GUARD_SWITCH && rhs && !guard->slide.leader && !guard->band && !rhs->is_root;
}

static bool would_follow(orr_network *network, orr_guard *guard, const orr_guard *leader) {
    return may_follow(guard) && orr_switch_shares_surface(network, guard, leader, guard->slide.sides);
}

static void enrol(orr_network *network, uint32_t id, uint32_t leader) {
    GUARD(id)->slide.leader = leader;
    if (id != leader) {
        GUARD(id)->slide.next = GUARD(leader)->slide.next;
        GUARD(leader)->slide.next = id;
    }
}

/* The guards that read the pivot's island are all among its readers. */
static void recruit(orr_network *network, uint32_t leader) {
    enrol(network, leader, leader);
    ORR_EACH(reader, &orr_subsystem_island(network, orr_slide_pivot(GUARD(leader))->subsystem)->readers) {
        orr_guard *guard = ORR_IS_GUARD(reader->node) ? GUARD(reader->node / 2) : NULL;
        if (guard && would_follow(network, guard, GUARD(leader)))
            enrol(network, reader->node / 2, leader);
    }
}

static void forget(orr_network *network, orr_guard *guard) {
    guard->slide = (orr_membership){0};
    network->subsystems.at[guard->owner].binding.arguments.at[guard->argument] = orr_switch_argument(guard);
}

static void dismiss(orr_network *network, uint32_t id) {
    orr_guard *guard = GUARD(id);
    orr_binding_refresh(network, &guard->binding);
    guard->value = orr_guard_value_now(network, guard);
    orr_subsystem_reshape(network, guard->owner);
    guard->next = guard->value;
    guard->wake = INFINITY;
    guard->radius = 0;
    forget(network, guard);
    orr_guard_queue(network, id);
}

/* Beginning. */

static bool is_pivot(const orr_network *network, const orr_link *link) {
    ORR_EACH(id, &orr_subsystem_island(network, link->subsystem)->slides)
        if (orr_link_is_same(orr_slide_pivot(GUARD(*id)), link))
            return true;
    return false;
}

/* The variable that the switch acts on most is the one that keeps to the surface, and if possible not one
 * that keeps to another. With no changes to go by, it is any that moves the margin. False if there is none,
 * or if the margin reads an unknown. */
static bool choose_pivot(orr_network *network, orr_guard *guard, const double *changes) {
    double most = 0, now = orr_network_now(network);
    orr_binding_gather(network, &guard->binding, now);
    ORR_EACH(link, &guard->binding.links) {
        const orr_subsystem *read = &network->subsystems.at[link->subsystem];
        if (read->island != network->subsystems.at[guard->owner].island)
            continue;
        if (orr_link_is_unknown(network, link))
            return false;
        double effect = fabs(orr_switch_slope(network, guard, link, now) *
                             (changes ? changes[read->offset + link->index] : 1));
        if (changes && is_pivot(network, link))
            effect *= DBL_EPSILON;
        if (effect > most) {
            most = effect;
            guard->slide.pivot = (uint32_t)(link - guard->binding.links.at);
        }
    }
    return most > 0 && most < INFINITY;
}

/* Enrols the members of the slide that a switch would lead. False if it could lead none. */
static bool propose(orr_network *network, uint32_t id) {
    orr_guard *guard = GUARD(id);
    orr_island_refresh(network, network->subsystems.at[guard->owner].island);
    if (!orr_switch_find_sides(network, guard, guard, orr_network_now(network), guard->slide.sides))
        return false;
    recruit(network, id);
    return true;
}

static void withdraw(orr_network *network, uint32_t id) {
    for (uint32_t member = id, next; member; member = next) {
        next = GUARD(member)->slide.next;
        forget(network, GUARD(member));
    }
}

/* Assembles its island with a proposed slide as the last. The caller frees the result, which lists them. */
static uint32_t *assemble_with(orr_network *network, uint32_t id, orr_assembly *assembly) {
    orr_island_assemble(network, network->subsystems.at[GUARD(id)->owner].island, assembly);
    uint32_t last = assembly->slide_count++, *slides = g_new(uint32_t, last + 1);
    for (uint32_t k = 0; k <= last; k++)
        slides[k] = k < last ? assembly->slides[k] : id;
    assembly->slides = slides;
    return slides;
}

/* The blend that a proposed slide would have. Unknowns that read it must first follow it, since they still
 * have their values from one side. */
static orr_blend foresee_blend(orr_assembly *assembly) {
    orr_network *network = assembly->network;
    orr_stepper *stepper = (orr_stepper *)&assembly->island->stepper;
    double now = orr_network_now(network);
    orr_blend blend = orr_blend_at(assembly, now, NULL);
    if (!assembly->island->rows.length || !(blend.gains[assembly->slide_count - 1] < 0))
        return blend;
    orr_assembly_slide(assembly);
    assembly->is_bounded = true;
    g_autofree double *y = orr_assembly_state(assembly);
    if (orr_unknowns_solve(stepper, &assembly->system, network->work, now, y, false))
        return blend;
    orr_blend_clear(&blend);
    return orr_blend_at(assembly, now, y);
}

static bool attracts(orr_network *network, uint32_t id) {
    orr_assembly assembly;
    g_autofree uint32_t *slides = assemble_with(network, id, &assembly);
    uint32_t last = assembly.slide_count - 1;
    g_auto(orr_blend) blend = foresee_blend(&assembly);
    size_t size = assembly.island->stepper.curves.length;
    if (!(blend.gains[last] < 0 && blend.weights[last] > least_weight &&
          blend.weights[last] < 1 - least_weight && (!last || orr_blend_is_additive(&assembly, &blend)) &&
          choose_pivot(network, GUARD(id), blend.changes + last * size)))
        return false;
    for (uint32_t k = 0; k < last; k++) /* a slide whose pivot this one needs looks for another */
        if (blend.gains[k] != 0 &&
            orr_link_is_same(orr_slide_pivot(GUARD(slides[k])), orr_slide_pivot(GUARD(id))))
            choose_pivot(network, GUARD(slides[k]), blend.changes + k * size);
    return true;
}

static void move_pivot(orr_network *network, const orr_guard *leader, double offset) {
    const orr_link *pivot = orr_slide_pivot(leader);
    orr_subsystem_assign(
        network, pivot->subsystem, pivot->index,
        orr_subsystem_value(network, pivot->subsystem, pivot->index, orr_network_now(network)) + offset);
}

/* The slides that read its pivot move with it. Near 0, the least move would take them off their surfaces. */
static void put_on_surface(orr_network *network, const orr_guard *leader, double offset) {
    const orr_link *pivot = orr_slide_pivot(leader);
    double now = orr_network_now(network);
    ORR_ARRAY(const orr_guard *) carried = {0};
    orr_surface across;
    ORR_EACH(id, &orr_subsystem_island(network, pivot->subsystem)->slides) {
        const orr_guard *other = GUARD(*id);
        if (other->slide.leader == *id && orr_guard_link(other, pivot) &&
            !orr_link_is_same(orr_slide_pivot(other), pivot) &&
            orr_slide_find_surface(network, other, now, &across))
            *orr_array_push(&carried) = other;
    }
    move_pivot(network, leader, offset);
    ORR_EACH(other, &carried) {
        orr_slide_find_surface(network, *other, now, &across);
        move_pivot(network, *other, isfinite(across.offset) ? across.offset : 0);
    }
    g_free(carried.at);
}

static void tell_host(orr_network *network, const orr_guard *leader) {
    const orr_link *pivot = orr_slide_pivot(leader);
    network->hooks->slide(network, network->subsystems.at[pivot->subsystem].variables.at[pivot->index].cell);
}

static void admit(orr_network *network, orr_guard *member) {
    uint32_t id = (uint32_t)(member - network->guards.at);
    member->slide.serial = GUARD(member->slide.leader)->serial + 1;
    member->next = member->value;
    member->wake = INFINITY;
    orr_subsystem_reshape(network, member->owner);
    orr_guard_queue(network, id);
}

static bool may_lead(orr_network *network, orr_guard *guard) {
    return guard->binding.code.rhs->may_slide && !guard->band && choose_pivot(network, guard, NULL);
}

/* A member that reads fewer variables leads better, since it has no corner where another passes. */
static uint32_t plainest_member(orr_network *network, uint32_t id) {
    uint32_t best = id;
    for (uint32_t member = GUARD(id)->slide.next; member; member = GUARD(member)->slide.next)
        if (GUARD(member)->binding.links.length < GUARD(best)->binding.links.length &&
            may_lead(network, GUARD(member)))
            best = member;
    return best;
}

bool orr_slide_begin(orr_network *network, uint32_t id) {
    orr_guard *guard = GUARD(id);
    double now = orr_network_now(network);
    orr_surface across;
    if (!may_lead(network, guard) || !propose(network, id))
        return false;
    uint32_t best = plainest_member(network, id);
    if (best != id || !attracts(network, id)) {
        withdraw(network, id);
        return best != id && orr_slide_begin(network, best);
    }
    if (guard->wake <= now)
        guard->flipped_at = now;
    orr_slide_find_surface(network, guard, now, &across);
    put_on_surface(network, guard, across.offset);
    ORR_EACH_MEMBER(member, network, id)
    admit(network, member);
    network->sliding++;
    tell_host(network, guard);
    return true;
}

static bool starts_on_surface(orr_network *network, orr_guard *guard) {
    if (guard->role != ORR_GUARD_SWITCH || !guard->binding.code.type || !guard->binding.code.rhs->may_slide)
        return false;
    orr_island_refresh(network, network->subsystems.at[guard->owner].island);
    orr_surface across;
    return !guard->slide.leader && choose_pivot(network, guard, NULL) &&
           orr_slide_find_surface(network, guard, orr_network_now(network), &across) &&
           2 * fabs(across.offset) <= fabs(across.width);
}

void orr_network_begin_slides(orr_network *network) {
    bool are_enlisted = false;
    for (uint32_t id = 1; id < network->guards.length; id++) {
        if (!starts_on_surface(network, GUARD(id)))
            continue;
        for (uint32_t other = 1; !are_enlisted && other < network->guards.length; other++)
            orr_guard_enlist(network, other);
        are_enlisted = true;
        orr_slide_begin(network, id);
    }
    orr_network_announce(network);
}

bool orr_subsystem_begin_slides(orr_network *network, uint32_t subsystem) {
    uint32_t sliding = network->sliding;
    ORR_EACH(id, &network->subsystems.at[subsystem].switches)
        if (starts_on_surface(network, GUARD(*id)))
            orr_slide_begin(network, *id);
    return network->sliding > sliding;
}

static int by_variables_read(const void *a, const void *b, void *data) {
    const orr_network *network = data;
    return (int)GUARD(*(const uint32_t *)a)->binding.links.length -
           (int)GUARD(*(const uint32_t *)b)->binding.links.length;
}

/* Those that read fewer variables come first, since the pivots of others may be worked out from theirs. */
static void list_leaders(orr_network *network, orr_island *island) {
    island->slides.length = 0;
    ORR_EACH(id, &island->subsystems) {
        ORR_EACH(number, &network->subsystems.at[*id].switches) {
            uint32_t leader = GUARD(*number)->slide.leader;
            for (uint32_t k = 0; leader && k < island->slides.length; k++)
                leader = island->slides.at[k] == leader ? 0 : leader;
            if (leader && GUARD(leader)->slide.serial)
                *orr_array_push(&island->slides) = leader;
        }
    }
    if (island->slides.length > 1)
        g_qsort_with_data(island->slides.at, (int)island->slides.length, sizeof(uint32_t), by_variables_read,
                          network);
}

/* Returns whether the switch has joined a slide that is under way. */
static bool join_late(orr_network *network, uint32_t id) {
    orr_guard *guard = GUARD(id);
    double now = orr_network_now(network);
    ORR_EACH(link, &guard->binding.links) {
        const orr_guard *leader = orr_slide_of(network, link);
        orr_surface across;
        if (!leader || !orr_slide_find_surface(network, leader, now, &across) ||
            !would_follow(network, guard, leader))
            continue;
        enrol(network, id, leader->slide.leader);
        guard->slide.serial = leader->slide.serial;
        return true;
    }
    return false;
}

bool orr_slide_join(orr_network *network, uint32_t id) {
    if (!may_follow(GUARD(id)) || !join_late(network, id))
        return false;
    admit(network, GUARD(id));
    return true;
}

void orr_island_list_slides(orr_network *network, orr_island *island) {
    bool has_grown = false;
    list_leaders(network, island);
    ORR_EACH(id, &island->subsystems)
        ORR_EACH(number, &network->subsystems.at[*id].switches)
            has_grown |= GUARD(*number)->queued && join_late(network, *number);
    if (has_grown)
        list_leaders(network, island);
}

/* Going on. */

void orr_island_project(orr_network *network, const orr_island *island) {
    ORR_EACH(id, &island->slides) {
        orr_surface across;
        if (orr_subsystem_island(network, GUARD(*id)->owner) == island &&
            orr_slide_find_surface(network, GUARD(*id), orr_network_now(network), &across) &&
            isfinite(across.offset))
            ((orr_curve *)orr_link_step(network, orr_slide_pivot(GUARD(*id))))->term[0] += across.offset;
    }
}

/* Whether the solution is on the surface, which still parts the same values of each member. */
static bool is_intact(orr_network *network, uint32_t id, double time) {
    orr_surface across;
    if (!orr_slide_find_surface(network, GUARD(id), time, &across) && time == orr_network_now(network))
        return false;
    ORR_EACH_MEMBER(member, network, id) {
        double sides[2] = {NAN, NAN};
        orr_switch_find_sides(network, member, GUARD(id), time, sides);
        if (sides[0] != member->slide.sides[0] || sides[1] != member->slide.sides[1])
            return false;
    }
    return true;
}

static bool goes_on(orr_assembly *assembly, uint32_t id, double time) {
    return is_intact(assembly->network, id, time) && orr_slide_holds(assembly, id, time);
}

/* The first time, if any, of those at which a push is least, or the step ends, when the slide is over. */
static double find_lapse(orr_assembly *assembly, uint32_t id, double now, double end) {
    orr_curve pushes[2];
    orr_slide_fit_pushes(assembly, id, NULL, now, end - now, pushes);
    double lapse = goes_on(assembly, id, end) ? INFINITY : end, turns[ORR_CURVE_ROOTS];
    for (int side = 0; side < 2; side++) {
        for (unsigned i = orr_curve_turns(&pushes[side], turns); i-- > 0;) {
            double time = now + turns[i] * (end - now);
            if (time < lapse && orr_curve_at(&pushes[side], turns[i]) < orr_curve_reach(&pushes[side], 1) &&
                !goes_on(assembly, id, time))
                lapse = time;
        }
    }
    return lapse;
}

void orr_slide_scan(orr_network *network, uint32_t id) {
    orr_guard *guard = GUARD(id);
    guard->wake = INFINITY;
    guard->next = guard->value;
    if (guard->slide.leader != id)
        return;
    orr_assembly assembly;
    orr_island_assemble(network, network->subsystems.at[guard->owner].island, &assembly);
    double now = orr_network_now(network), end = assembly.island->stepper.end;
    double lo = now, soon = orr_soon_after(now);
    double hi = !goes_on(&assembly, id, now) ? soon
                : end < INFINITY             ? find_lapse(&assembly, id, now, end)
                                             : end;
    for (double middle; hi > soon && (middle = lo + (hi - lo) / 2) > lo && middle < hi;)
        *(goes_on(&assembly, id, middle) ? &lo : &hi) = middle;
    guard->wake = hi;
}

bool orr_slide_is_intact(orr_network *network, uint32_t leader) {
    return is_intact(network, leader, orr_network_now(network));
}

/* Ending. */

/* Leaves the solution beside the surface, or with `side` 0 on it. */
static void end_slide(orr_network *network, uint32_t leader, int side) {
    double now = orr_network_now(network);
    orr_surface across;
    if (orr_slide_find_surface(network, GUARD(leader), now, &across) && isfinite(across.offset))
        put_on_surface(network, GUARD(leader),
                       orr_slide_offset_beside(network, GUARD(leader), across, side, 0));
    network->sliding--;
    tell_host(network, GUARD(leader));
    for (uint32_t member = leader, next; member; member = next) {
        next = GUARD(member)->slide.next;
        dismiss(network, member);
    }
}

/* On the surface itself, a comparison could read for an instant as on the side that still pushes. */
void orr_slide_lapse(orr_network *network, uint32_t leader) {
    double now = orr_network_now(network);
    orr_assembly assembly;
    orr_island_assemble(network, network->subsystems.at[GUARD(leader)->owner].island, &assembly);
    end_slide(network, leader, is_intact(network, leader, now) ? orr_slide_exit(&assembly, leader, now) : 0);
}

/* The side that a switch is on, if that does not push while the other does; or 0. It is 0 too if
 * its pivot keeps to another surface, to which it would only be moved back. */
static int side_let_go(orr_network *network, uint32_t id) {
    orr_assembly assembly;
    uint32_t *slides = assemble_with(network, id, &assembly), last = assembly.slide_count - 1;
    g_auto(orr_blend) blend = orr_blend_at(&assembly, orr_network_now(network), NULL);
    g_free(slides);
    bool is_above = GUARD(id)->value == GUARD(id)->slide.sides[1];
    return blend.gains[last] < 0 &&
                   (is_above ? 1 - blend.weights[last] : blend.weights[last]) <= least_weight &&
                   choose_pivot(network, GUARD(id),
                                blend.changes + last * assembly.island->stepper.curves.length) &&
                   !is_pivot(network, orr_slide_pivot(GUARD(id)))
               ? 2 * is_above - 1
               : 0;
}

bool orr_slide_turn_back(orr_network *network, uint32_t id) {
    const double growth = 1024;
    orr_guard *guard = GUARD(id);
    double start = -INFINITY;
    orr_surface across;
    ORR_EACH(link, &guard->binding.links)
        start = MAX(start, orr_link_stepper(network, link)->start);
    if (!may_lead(network, guard) || !orr_slide_find_surface(network, guard, start, &across) ||
        !(growth * fabs(across.offset) <= fabs(across.width)))
        return false;
    double clearance = growth * fabs(orr_switch_margin(guard, start));
    if (!propose(network, id))
        return false;
    int side = side_let_go(network, id);
    if (side) {
        orr_slide_find_surface(network, guard, orr_network_now(network), &across);
        put_on_surface(network, guard, orr_slide_offset_beside(network, guard, across, side, clearance));
    }
    withdraw(network, id);
    return side;
}

/* The side to which a jump in this instant has sent the solution, if the guard leads a slide; or 0. */
static int side_after_jump(orr_network *network, uint32_t id) {
    const orr_guard *guard = GUARD(id);
    double now = orr_network_now(network);
    if (guard->slide.leader != id || guard->wake > orr_soon_after(now) ||
        orr_subsystem_island(network, guard->owner)->stepper.cut_at != now)
        return 0;
    orr_assembly assembly;
    orr_island_assemble(network, network->subsystems.at[guard->owner].island, &assembly);
    return orr_slide_exit_at_jump(&assembly, id, now);
}

typedef struct {
    uint32_t guard;
    int side; /* or 0, for a trace that is astray */
} broken_slide;

static bool is_astray(const orr_network *network, const orr_guard *guard) {
    return guard->slide.leader && network->subsystems.at[guard->owner].algebraic &&
           guard->wake <= orr_soon_after(orr_network_now(network));
}

/* Such a slide has no weight from 0 to 1, so it must not last for even the shortest step. Nor may a trace
 * follow the wrong slide for so long. */
bool orr_slides_end_broken(orr_network *network) {
    ORR_ARRAY(broken_slide) broken = {0};
    ORR_EACH(node, &network->queue) {
        int side = ORR_IS_GUARD(*node) ? side_after_jump(network, *node / 2) : 0;
        if (side || (ORR_IS_GUARD(*node) && is_astray(network, GUARD(*node / 2))))
            *orr_array_push(&broken) = (broken_slide){*node / 2, side};
    }
    network->queue.length = 0;
    ORR_EACH(slide, &broken) {
        if (slide->side && orr_slide_is_new(GUARD(slide->guard), orr_network_now(network)))
            orr_guard_watch_pace(network, GUARD(slide->guard), orr_network_now(network));
        if (!slide->side)
            orr_switch_settle_doubt(network, slide->guard);
        else if (GUARD(slide->guard)->slide.leader)
            end_slide(network, slide->guard, slide->side);
    }
    g_free(broken.at);
    return network->queue.length;
}

void orr_slide_leave(orr_network *network, uint32_t id) {
    if (GUARD(id)->slide.leader == id)
        return end_slide(network, id, 0);
    ORR_EACH_MEMBER(member, network, GUARD(id)->slide.leader)
    if (member->slide.next == id)
        member->slide.next = GUARD(id)->slide.next;
    dismiss(network, id);
}

void orr_slide_transfer(orr_network *network, uint32_t id, const orr_guard *leader) {
    orr_slide_leave(network, id);
    orr_switch_find_sides(network, GUARD(id), leader, orr_network_now(network), GUARD(id)->slide.sides);
    enrol(network, id, leader->slide.leader);
    admit(network, GUARD(id));
}

bool orr_slide_notice(orr_network *network, uint32_t id) {
    uint32_t leader = GUARD(id)->slide.leader;
    ORR_EACH_MEMBER(member, network, leader)
    orr_binding_refresh(network, &member->binding);
    if (is_intact(network, leader, orr_network_now(network)))
        orr_guard_queue(network, id);
    else
        end_slide(network, leader, 0);
    return GUARD(id)->slide.leader;
}

bool orr_slides_rejoin(orr_network *network, const uint32_t *guards, uint32_t count) {
    g_autoptr(GHashTable) leaders = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (uint32_t i = 0; i < count; i++) {
        orr_guard *guard = GUARD(guards[i]);
        if (guard->role != ORR_GUARD_SWITCH) /* a snapshot may list conditions as members */
            guard->slide = (orr_membership){0};
        guard->slide.leader = guard->slide.next = 0;
        if (!guard->slide.serial || guard->slide.serial != guard->serial + 1)
            continue;
        if (!may_follow(guard) || !guard->binding.code.rhs->may_slide ||
            guard->slide.pivot >= guard->binding.links.length)
            return false;
        g_hash_table_insert(leaders, &guard->slide.serial, GUINT_TO_POINTER(guards[i]));
    }
    network->sliding = g_hash_table_size(leaders);
    for (uint32_t i = 0; i < count; i++) {
        orr_guard *guard = GUARD(guards[i]);
        uint32_t leader = GPOINTER_TO_UINT(g_hash_table_lookup(leaders, &guard->slide.serial));
        if (guard->slide.serial &&
            !(leader && may_follow(guard) && orr_guard_link(guard, orr_slide_pivot(GUARD(leader)))))
            return false;
        if (guard->slide.serial)
            enrol(network, guards[i], leader);
    }
    return true;
}

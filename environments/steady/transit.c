/* Dead times and holds under steps of any length: queues of parcels, oldest first. */
#include "environments/steady/relaxation.h"

static void empty_transit(orr_transit *transit) {
    transit->parcels.length = transit->oldest = 0;
    transit->ticks = 0;
}

static void push_parcel(orr_transit *transit, orr_parcel parcel) {
    *orr_array_push(&transit->parcels) = parcel;
    transit->ticks += parcel.ticks;
}

/* The integral of the values over the oldest `ticks`, or over all if it holds less. */
static double sum_oldest(const orr_transit *transit, double ticks) {
    double sum = 0;
    for (uint32_t i = transit->oldest; i < transit->parcels.length && ticks > 0; i++) {
        orr_parcel parcel = transit->parcels.at[i];
        sum += MIN(parcel.ticks, ticks) * parcel.value;
        ticks -= parcel.ticks;
    }
    return sum;
}

static void drop_oldest(orr_transit *transit, double ticks) {
    transit->ticks -= ticks;
    for (; transit->oldest < transit->parcels.length; transit->oldest++) {
        orr_parcel *parcel = &transit->parcels.at[transit->oldest];
        if (parcel->ticks > ticks) {
            parcel->ticks -= ticks;
            return;
        }
        ticks -= parcel->ticks;
    }
    empty_transit(transit);
}

static orr_transit *transit_of(const orr_relaxation *r, uint32_t i) {
    return &r->transits[i - r->s->part.first];
}

static void load_transit(orr_relaxation *r, uint32_t i) {
    enum { MOST_PARCELS = 64 };
    const orr_steady_node *tap = &r->nodes[i];
    uint32_t age = orr_tap_age(r->s, tap, r->slots), width = age / MOST_PARCELS + 1;
    for (uint32_t count; age > 0; age -= count) {
        count = MIN(width, age);
        double oldest = *orr_line_at(&r->s->stepped, tap->index, age), offsets = 0;
        for (uint32_t k = 1; k < count; k++)
            offsets += *orr_line_at(&r->s->stepped, tap->index, age - k) - oldest;
        push_parcel(transit_of(r, i),
                    (orr_parcel){(double)count * tap->turn.period, oldest + offsets / count});
    }
}

void orr_transits_load(orr_relaxation *r) {
    for (uint32_t i = r->s->part.first; i < r->s->part.states; i++) {
        empty_transit(transit_of(r, i));
        if (r->nodes[i].kind == ORR_NODE_TAP)
            load_transit(r, i);
        else if (r->nodes[i].staleness > 0)
            push_parcel(transit_of(r, i), (orr_parcel){r->nodes[i].staleness, r->slots[i]});
    }
}

void orr_transits_pool(orr_relaxation *r) {
    for (uint32_t i = r->s->part.first; i < r->s->part.states; i++) {
        const orr_transit *transit = transit_of(r, i);
        if (r->nodes[i].kind == ORR_NODE_TAP && transit->ticks > 0)
            r->slots[i] = sum_oldest(transit, INFINITY) / transit->ticks;
    }
}

double orr_transit_input(const orr_relaxation *r, uint32_t i) {
    return r->nodes[i].kind == ORR_NODE_TAP ? r->slots[orr_node_reads(r->s->network, &r->nodes[i])[0]]
                                            : orr_row_of(r, i)[0];
}

/* What comes out is what was in transit, and then what enters meanwhile. */
void orr_transit_aim(orr_relaxation *r, uint32_t i, uint32_t row, double ticks) {
    orr_settler *s = r->s;
    const orr_steady_node *node = &r->nodes[i];
    orr_course *c = orr_course_of(r, i);
    bool is_tap = node->kind == ORR_NODE_TAP;
    double delay = is_tap ? (double)orr_tap_age(s, node, r->slots) * node->turn.period : node->staleness;
    c->leaving = fmax(ticks + (transit_of(r, i)->ticks - delay), ticks / 16);
    c->input = orr_transit_input(r, i);
    double through = fmax(1 - transit_of(r, i)->ticks / c->leaving, 1e-20);
    double gap = sum_oldest(transit_of(r, i), c->leaving) / c->leaving + through * c->input - r->slots[i];
    s->diagonal[row] = (is_tap ? orr_row_of(r, i)[1] : 1) / through;
    s->right[row] = s->diagonal[row] * (isfinite(gap) ? gap : c->input - r->slots[i]);
}

void orr_transits_move(orr_relaxation *r, double ticks) {
    for (uint32_t i = r->s->part.first; i < r->s->part.states; i++) {
        const orr_course *c = orr_course_of(r, i);
        if (orr_in_transit(r, i) && c->leaving > 0) {
            push_parcel(transit_of(r, i),
                        (orr_parcel){ticks, c->entering + (orr_transit_input(r, i) - c->foreseen) / 2});
            drop_oldest(transit_of(r, i), c->leaving);
        } else {
            empty_transit(transit_of(r, i));
        }
    }
}

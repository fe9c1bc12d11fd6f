/* Watchers whose conditions are shut out by a gate leave the lines of their cells, and are parked in an index
 * by key. A change that opens the gate puts them back in their old places before anybody is told of it, so
 * they hear of it in the same turn as if they had stayed.
 *
 * The watches of a parked watcher are chained as siblings, and the first has its entries. */
#include "events/internal.h"

enum { CROWD = 8 /* fewer watchers than this are told as quickly as they are looked up */ };

/* The directory has an entry for each index of watchers. Its key mixes the comparison and the selector. */

static double directory_key(const orr_gate *gate, double selector) {
    return ldexp(selector, 32) + (double)gate->number * (ORR_ANY_RELATION + 1) + gate->relations;
}

static bool is_index_of(orr_timeline *timeline, uint32_t index, void *data) {
    const orr_index *wanted = data;
    return INDEX(index)->gate->subject == wanted->gate->subject &&
           INDEX(index)->gate->relations == wanted->gate->relations &&
           INDEX(index)->selector == wanted->selector;
}

static uint32_t index_for(orr_timeline *timeline, const orr_gate *gate, double selector) {
    double key = directory_key(gate, selector);
    timeline->directory = timeline->directory ?: orr_index_new(timeline, NULL, 0);
    orr_query query = {{{key, ORR_EQUAL}}, 1, is_index_of, &(orr_index){.gate = gate, .selector = selector}};
    uint32_t listed = orr_index_first(timeline, timeline->directory, &query, 0);
    if (listed)
        return ENTRY(listed)->owner;
    uint32_t index = orr_index_new(timeline, gate, 0);
    INDEX(index)->selector = selector;
    INDEX(index)->listing =
        orr_index_add(timeline, timeline->directory, (orr_index_entry){key, .owner = index});
    for (const uint32_t *cell = gate->cells; cell < gate->cells + gate->cell_count; cell++) {
        uint32_t watchers = orr_cell_watchers(timeline, *cell);
        uint32_t gates = LINE(watchers)->gates ?: orr_line_new(timeline, LINE_GATES, *cell);
        LINE(watchers)->gates = gates;
        uint32_t claim = orr_claim_new(timeline, gates, 0, &INDEX(index)->claims, 0, 0);
        CLAIM(claim)->tag.id = index;
    }
    return index;
}

static void drop_index(orr_timeline *timeline, uint32_t index) {
    for (uint32_t claim = INDEX(index)->claims, next = 0; claim; claim = next) {
        next = CLAIM(claim)->sibling;
        orr_claim_free(timeline, claim);
    }
    orr_index_remove(timeline, INDEX(index)->listing);
    orr_index_free(timeline, index);
}

static double selector_of(const orr_timeline *timeline, const orr_gate *gate, const double *locals) {
    return gate->selector ? orr_gate_value(timeline, gate->selector, locals) : 0;
}

/* How many gates the clause that begins here has, if all are shut; or 0. */
static uint32_t shut_clause(const orr_timeline *timeline, const orr_gate *first, const double *locals) {
    for (const orr_gate *gate = first;; gate++) {
        double selector = selector_of(timeline, gate, locals);
        if (!isfinite(selector) ||
            gate->relations & orr_relation(orr_gate_value(timeline, gate->subject, &selector),
                                           orr_gate_value(timeline, gate->key, locals)))
            return 0;
        if (!gate->or_next)
            return (uint32_t)(gate - first) + 1;
    }
}

static bool is_crowded(const orr_timeline *timeline, const uint32_t *watches, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (LINE(CLAIM(watches[i])->line)->length + LINE(CLAIM(watches[i])->line)->parked >= CROWD)
            return true;
    return false;
}

static void park(orr_timeline *timeline, const uint32_t *watches, uint32_t count, const orr_gate *clause,
                 uint32_t length, const double *locals) {
    uint32_t entries = 0;
    for (const orr_gate *gate = clause; gate < clause + length; gate++)
        entries = orr_index_add(timeline, index_for(timeline, gate, selector_of(timeline, gate, locals)),
                                (orr_index_entry){orr_gate_value(timeline, gate->key, locals),
                                                  .order = (double)CLAIM(*watches)->order, .owner = *watches,
                                                  .sibling = entries});
    orr_claim_set_entries(timeline, *watches, entries);
    for (uint32_t i = 0; i < count; i++) {
        orr_claim_unlink(timeline, watches[i]);
        CLAIM(watches[i])->sibling = i + 1 < count ? watches[i + 1] : 0;
        LINE(CLAIM(watches[i])->line)->parked++;
    }
}

/* The clauses take turns, so a watcher comes to rest behind one that stays shut. */
uint32_t orr_watcher_park(orr_timeline *timeline, const uint32_t *watches, uint32_t count,
                          const orr_gates *gates, const double *locals, uint32_t start) {
    if (!is_crowded(timeline, watches, count) || !(CLAIM(*watches)->flags & CLAIM_LINKED))
        return start;
    for (uint32_t i = 0; i < gates->length; i++) {
        uint32_t at = (start + i) % gates->length;
        uint32_t length = at && gates->at[at - 1].or_next ? 0 : shut_clause(timeline, gates->at + at, locals);
        if (length) {
            park(timeline, watches, count, gates->at + at, length, locals);
            return at + length;
        }
    }
    return start;
}

void orr_watcher_unpark(orr_timeline *timeline, uint32_t first) {
    for (uint32_t entry = timeline->claim_entries.at[first]; entry;) {
        uint32_t index = ENTRY(entry)->index;
        entry = orr_index_remove(timeline, entry);
        if (!INDEX(index)->root)
            drop_index(timeline, index);
    }
    for (uint32_t watch = first; watch; watch = CLAIM(watch)->sibling) {
        LINE(CLAIM(watch)->line)->parked--;
        orr_claim_link(timeline, watch);
    }
}

static bool gather(G_GNUC_UNUSED orr_timeline *timeline, uint32_t watch, void *data) {
    GArray **opened = data;
    *opened = *opened ?: g_array_new(false, false, sizeof watch);
    g_array_append_val(*opened, watch);
    return false;
}

static void unpark_each(orr_timeline *timeline, GArray *opened) {
    orr_claims_sort(timeline, (uint32_t *)(void *)opened->data, opened->len);
    for (unsigned i = 0; i < opened->len; i++)
        if (!(CLAIM(g_array_index(opened, uint32_t, i))->flags & CLAIM_LINKED))
            orr_watcher_unpark(timeline, g_array_index(opened, uint32_t, i));
}

void orr_gates_open(orr_timeline *timeline, uint32_t cell, double value) {
    /* They are gathered first, since to bring one back may drop any index. */
    g_autoptr(GArray) opened = NULL;
    double held = timeline->cells.at[cell];
    timeline->cells.at[cell] = value;
    for (uint32_t at = LINE(LINE(timeline->meters.at[cell].watchers)->gates)->first; at;
         at = CLAIM(at)->next) {
        const orr_index *index = INDEX(CLAIM(at)->tag.id);
        orr_key_bound open = {orr_gate_value(timeline, index->gate->subject, &index->selector),
                              orr_relations_mirrored(index->gate->relations)};
        orr_index_first(timeline, CLAIM(at)->tag.id, &(orr_query){{open}, 1, gather, &opened}, 0);
    }
    timeline->cells.at[cell] = held;
    if (opened)
        unpark_each(timeline, opened);
}

void orr_gates_open_all(orr_timeline *timeline) {
    g_autoptr(GArray) opened = NULL;
    for (uint32_t index = 1; index < timeline->indexes.length; index++)
        if (INDEX(index)->listing)
            orr_index_first(timeline, index, &(orr_query){.accepts = gather, .data = &opened}, 0);
    if (opened)
        unpark_each(timeline, opened);
}

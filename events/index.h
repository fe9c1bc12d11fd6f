/* Indexes of watchers, getters and items. They are not saved: each is built when a search has been long.
 * Include internal.h instead. */
#pragma once

#define INDEX(number) (&timeline->indexes.at[number])
#define ENTRY(number) (&timeline->entries.at[number])

/* index.c */

/* The keys that stand to `value` in one of the `relations`. */
typedef struct {
    double value;
    unsigned relations;
} orr_key_bound;

typedef struct {
    orr_key_bound bounds[ORR_MOST_GATES]; /* a key must meet all */
    uint32_t count;
    /* If not NULL, this must accept the entry's owner too. Entries of one key are offered in turn. */
    bool (*accepts)(orr_timeline *timeline, uint32_t owner, void *data);
    void *data;
} orr_query;

/* An empty index, which goes first in the list that begins with `next`. */
uint32_t orr_index_new(orr_timeline *timeline, const orr_gate *gate, uint32_t next);
void orr_index_free(orr_timeline *timeline, uint32_t index);
/* The caller gives `key`, `priority`, `order`, `owner` and `sibling`. */
uint32_t orr_index_add(orr_timeline *timeline, uint32_t index, orr_index_entry entry);
/* Removes an entry, and gives its sibling. */
uint32_t orr_index_remove(orr_timeline *timeline, uint32_t entry);
/* The entry whose turn comes first, of `best` (or 0) and those that meet the query. */
uint32_t orr_index_first(orr_timeline *timeline, uint32_t index, const orr_query *query, uint32_t best);
/* How many keys meet the query's bounds. */
uint32_t orr_index_count(const orr_timeline *timeline, uint32_t index, const orr_query *query);
/* Gives a claim its chain of entries. */
void orr_claim_set_entries(orr_timeline *timeline, uint32_t claim, uint32_t first);

static inline double orr_gate_value(const orr_timeline *timeline, const orr_program *side,
                                    const double *locals) {
    orr_inputs inputs;
    inputs.space[ORR_SPACE_CELL] = timeline->cells.at;
    inputs.space[ORR_SPACE_LOCAL] = locals;
    return orr_program_value(side, &inputs);
}

/* parking.c */

/* Brings back the parked watchers whose gates the cell opens by taking that value. */
void orr_gates_open(orr_timeline *timeline, uint32_t cell, double value);
void orr_gates_open_all(orr_timeline *timeline);
/* Brings back the watcher whose first watch this is. */
void orr_watcher_unpark(orr_timeline *timeline, uint32_t first);

/* store_index.c */

/* The gates of a task's filter, or NULL if it has none to go by now. */
const orr_gates *orr_filter_gates(const orr_timeline *timeline, uint32_t task);
/* Enters the item at that offset in the indexes of a store that has some. */
void orr_item_index(orr_timeline *timeline, uint32_t id, size_t at);
void orr_item_unindex(orr_timeline *timeline, uint32_t id, size_t at);
/* For a store that is empty. */
void orr_items_drop_indexes(orr_timeline *timeline, uint32_t id);
/* The index, and the bounds in it, that leave a filter the fewest items to ask about. `gates` may be NULL. */
uint32_t orr_items_narrow(orr_timeline *timeline, uint32_t id, uint32_t task, const orr_gates *gates,
                          orr_query *query);
/* Indexes a getter that has just declined the item, with all that are ahead of it. */
void orr_getter_screen(orr_timeline *timeline, uint32_t getter, const double *item);
void orr_getter_unscreen(orr_timeline *timeline, uint32_t getter);
/* The first getter that is worth offering an item to. */
uint32_t orr_getters_first_for(orr_timeline *timeline, uint32_t id, const double *item);

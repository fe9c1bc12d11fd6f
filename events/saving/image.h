/* An image is the logical form of a timeline, which is what a snapshot holds: no lists, links or buckets,
 * only the times, priorities and orders from which they are built again. */
#pragma once

#include "events/saving/fields.h"
#include "events/saving/saving.h"

typedef ORR_ARRAY(char) orr_saved_text; /* with its NUL */

typedef struct {
    orr_saved_text text;
    uint32_t index, env;
    uint8_t class, forgotten;
} orr_saved_name;

typedef struct {
    orr_saved_text type, code; /* the type's name and fingerprint */
    uint32_t env;
} orr_saved_kind;

typedef struct {
    ORR_TASK_FIELDS(SAVED_MEMBER)
    uint32_t slot; /* its number */
    /* These three stand for its `rank` and `state`. */
    uint64_t order; /* the sequence number of its entry in the now or future list, or 0 */
    int32_t due_priority;
    uint8_t ready;
} orr_saved_task;

typedef struct {
    uint32_t task;
    orr_extra extra;
} orr_saved_extra;

enum { CHAIN_NONE, CHAIN_WAITS, CHAIN_HOLDS, CHAIN_SET_ASIDE };

typedef struct {
    orr_claim claim;
    uint32_t owner; /* with `role` and `giver`, says which line */
    uint8_t role, giver, chain;
} orr_saved_claim;

typedef struct {
    orr_timeline timeline; /* of which only what is not described below is saved */
    ORR_ARRAY(orr_saved_name) names;
    ORR_ARRAY(orr_saved_kind) kinds;
    ORR_ARRAY(orr_saved_task) tasks;   /* those of a kind are oldest first */
    ORR_ARRAY(orr_process) free_tasks; /* the handles that will be given next, in order */
    ORR_ARRAY(orr_saved_extra) extras;
    ORR_ARRAY(orr_saved_claim) claims; /* those of a chain are in its order */
    ORR_ARRAY(uint8_t) frames;         /* of `tasks`, end to end */
    ORR_ARRAY(double) items;           /* of each store, oldest first, each followed by its priority */
    ORR_ARRAY(double) offered;         /* the items of the blocked puts among `claims` */
} orr_image;

extern const orr_layout orr_image_layout;

/* Frees what the image adds to its timeline. */
void orr_image_clear_lists(orr_image *image);
static inline bool orr_name_is_compiled(uint8_t class) {
    return class == ORR_NAME_CELL || class == ORR_NAME_STREAM;
}

/* Whether each cell and stream of the prototype has the same number in the image. */
bool orr_image_is_numbered_as(const orr_image *image, const orr_timeline *prototype);
/* If not, rearranges those of the image's timeline, which has been moved to `timeline`, by their names. */
bool orr_image_renumber(const orr_image *image, orr_timeline *timeline, const orr_timeline *prototype,
                        GError **error);
/* What must be the same for a saved frame and resume point to mean the same. Free it with g_free(). */
char *orr_type_fingerprint(const orr_type *type);

/* Names, and the handles of what has one. Include internal.h instead. */
#pragma once

typedef struct {
    char *text; /* the full name, a GRefString */
    uint64_t hash;
    uint32_t index, env;
    uint32_t sibling; /* the entry before it of the same environment, plus one */
    uint8_t class;
    bool forgotten;
} orr_name;

typedef struct {
    uint32_t number; /* an index into `entries` plus one, or 0 */
    uint32_t check;  /* what its handles carry */
} orr_name_slot;
typedef ORR_ARRAY(orr_name_slot) orr_name_slots;

struct orr_names {
    gatomicrefcount users;
    ORR_ARRAY(orr_name) entries;
    GHashTable *by_text[ORR_NAME_CELL + 1];
    orr_name_slots by_index[ORR_NAME_CLASSES];
    orr_name_slots last_of_env;
};

struct orr_names *orr_names_new(void);
void orr_names_share(struct orr_names **to, struct orr_names *from); /* `from` may be NULL */
const orr_name *orr_names_list(const orr_timeline *timeline, size_t *count);
/* Declares a name in `env`, or fails the run. */
bool orr_name_add(orr_timeline *timeline, uint32_t env, orr_name_class class, const char *name,
                  uint32_t index);
/* Declares a full name, unless it is taken. */
bool orr_name_insert(orr_timeline *timeline, const orr_name *name);
/* Like orr_name_find(), but in `env` alone. */
uint32_t orr_name_find_own(const orr_timeline *timeline, uint32_t env, orr_name_class class,
                           const char *name);
uint32_t orr_name_env(const orr_timeline *timeline, orr_name_class class, uint32_t index);
void orr_names_forget(orr_timeline *timeline, uint32_t env);
const char *orr_name_class_word(orr_name_class class);

static inline orr_name_slot orr_name_slot_of(const orr_timeline *timeline, orr_name_class class,
                                             uint32_t index) {
    const orr_name_slots *slots = &timeline->names->by_index[class];
    return ORR_LIKELY(index < slots->length) ? slots->at[index] : (orr_name_slot){0};
}

/* Fails the run, and gives false. */
bool orr_handle_refuse(orr_timeline *timeline, orr_name_class class, uint32_t id);

/* `count` is the length of its pool. The layers above make handles from numbers alone, with no check. */
static inline bool orr_handle_fits(const orr_timeline *timeline, orr_name_class class, uint32_t id,
                                   uint32_t check, uint32_t count) {
    return ORR_LIKELY(check) ? orr_name_slot_of(timeline, class, id).check == check : id && id < count;
}

/* Whether a handle is of this tree. If it is not, the run fails. */
#define HANDLE_OK(handle, class, pool)                                                                       \
    (ORR_LIKELY(orr_handle_fits(timeline, class, (handle).id, (handle).check, (pool).length)) ||             \
     orr_handle_refuse(timeline, class, (handle).id))

/* A record keeps this of a handle that has been checked, so that one comparison admits it to a fast path. */
#define FAST_KEY(handle) (~((uint64_t)(handle).check << 32 | (handle).id))

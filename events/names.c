/* The table of full names, which forks share until one of them changes it. */
#include "events/internal.h"

const char *orr_name_class_word(orr_name_class class) {
    static const char *const words[ORR_NAME_CLASSES] = {"environment", "process or event", "random stream",
                                                        "variable",    "resource",         "store",
                                                        "tank",        "rendezvous",       "signal"};
    return words[class];
}

struct orr_names *orr_names_new(void) {
    struct orr_names *names = g_new0(struct orr_names, 1);
    g_atomic_ref_count_init(&names->users);
    for (size_t i = 0; i < G_N_ELEMENTS(names->by_text); i++)
        names->by_text[i] = g_hash_table_new(g_str_hash, g_str_equal);
    return names;
}

static void release(struct orr_names *names) {
    if (!names || !g_atomic_ref_count_dec(&names->users))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(names->by_text); i++)
        g_hash_table_unref(names->by_text[i]);
    for (size_t i = 0; i < ORR_NAME_CLASSES; i++)
        g_free(names->by_index[i].at);
    ORR_EACH(entry, &names->entries) {
        g_ref_string_release(entry->text);
    }
    g_free(names->entries.at);
    g_free(names->last_of_env.at);
    g_free(names);
}

void orr_names_share(struct orr_names **to, struct orr_names *from) {
    if (*to == from)
        return;
    if (from)
        g_atomic_ref_count_inc(&from->users);
    release(*to);
    *to = from;
}

static GHashTable *space_of(const struct orr_names *names, orr_name_class class) {
    return names->by_text[MIN(class, ORR_NAME_CELL)];
}

static const orr_name *look_up(const struct orr_names *names, orr_name_class class, const char *text) {
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(space_of(names, class), text));
    return number ? &names->entries.at[number - 1] : NULL;
}

static orr_name_slot *slot(orr_name_slots *numbers, uint32_t index) {
    if (index >= numbers->length)
        orr_array_resize(numbers, index + 1);
    return &numbers->at[index];
}

static void append(struct orr_names *names, orr_name entry) {
    uint32_t number = names->entries.length + 1, *last = &slot(&names->last_of_env, entry.env)->number;
    entry.text = g_ref_string_acquire(entry.text);
    entry.sibling = *last;
    *last = number;
    *slot(&names->by_index[entry.class], entry.index) = (orr_name_slot){number, (uint32_t)entry.hash | 1};
    *orr_array_push(&names->entries) = entry;
    if (!entry.forgotten)
        g_hash_table_insert(space_of(names, entry.class), entry.text, GUINT_TO_POINTER(number));
}

static struct orr_names *own(orr_timeline *timeline) {
    if (g_atomic_ref_count_compare(&timeline->names->users, 1))
        return timeline->names;
    struct orr_names *copy = orr_names_new();
    ORR_EACH(entry, &timeline->names->entries) {
        append(copy, *entry);
    }
    release(timeline->names);
    return timeline->names = copy;
}

bool orr_name_insert(orr_timeline *timeline, const orr_name *name) {
    if (!name->forgotten && look_up(timeline->names, name->class, name->text))
        return false;
    g_autoptr(GRefString) text = g_ref_string_new(name->text);
    orr_name entry = *name;
    entry.text = text;
    entry.hash = orr_random_hash(text);
    append(own(timeline), entry);
    return true;
}

static char *full_name(const orr_timeline *timeline, uint32_t env, const char *name) {
    return g_strconcat(orr_name_of(timeline, ORR_NAME_ENV, env), env ? "." : "", name, NULL);
}

bool orr_name_add(orr_timeline *timeline, uint32_t env, orr_name_class class, const char *name,
                  uint32_t index) {
    if (!name || !*name || !g_utf8_validate(name, -1, NULL)) {
        FAIL(MISUSE, "a %s needs a name, in UTF-8", orr_name_class_word(class));
        return false;
    }
    g_autofree char *text = full_name(timeline, env, name);
    if (strlen(text) > ORR_MAX_NAME_BYTES)
        FAIL(LIMIT, "the name '%.40s...' is longer than %d bytes", text, ORR_MAX_NAME_BYTES);
    else if (orr_name_insert(timeline, &(orr_name){.text = text, .index = index, .env = env, .class = class}))
        return true;
    else
        FAIL(MISUSE, "'%s' already names a %s", text,
             orr_name_class_word(look_up(timeline->names, class, text)->class));
    return false;
}

uint32_t orr_name_find_own(const orr_timeline *timeline, uint32_t env, orr_name_class class,
                           const char *name) {
    g_autofree char *text = env && name ? full_name(timeline, env, name) : NULL;
    const orr_name *entry = name ? look_up(timeline->names, class, text ? text : name) : NULL;
    return entry && entry->class == class ? entry->index : 0;
}

uint32_t orr_name_find(const orr_timeline *timeline, uint32_t env, orr_name_class class, const char *name) {
    for (;; env = timeline->nodes.at[env].parent) {
        uint32_t index = orr_name_find_own(timeline, env, class, name);
        if (index || !env)
            return index;
    }
}

const char *orr_name_of(const orr_timeline *timeline, orr_name_class class, uint32_t index) {
    uint32_t number = orr_name_slot_of(timeline, class, index).number;
    return number ? timeline->names->entries.at[number - 1].text : "";
}

uint32_t orr_name_env(const orr_timeline *timeline, orr_name_class class, uint32_t index) {
    uint32_t number = orr_name_slot_of(timeline, class, index).number;
    return number ? timeline->names->entries.at[number - 1].env : 0;
}

uint32_t orr_name_check(const orr_timeline *timeline, orr_name_class class, uint32_t index) {
    return orr_name_slot_of(timeline, class, index).check;
}

uint32_t orr_name_count(const orr_timeline *timeline, orr_name_class class) {
    return timeline->names->by_index[class].length;
}

bool orr_handle_refuse(orr_timeline *timeline, orr_name_class class, uint32_t id) {
    FAIL(MISUSE, "this is not a handle to any %s of this run: %s", orr_name_class_word(class),
         id ? "it belongs to another tree of environments" : "it was never set, or its name was not found");
    return false;
}

const orr_name *orr_names_list(const orr_timeline *timeline, size_t *count) {
    *count = timeline->names->entries.length;
    return timeline->names->entries.at;
}

static void forget(struct orr_names *names, orr_name *entry) {
    if (!entry->forgotten)
        g_hash_table_remove(space_of(names, entry->class), entry->text);
    entry->forgotten = true;
}

/* Streams keep their names, so that a later child of the same name does not draw the same numbers. */
void orr_names_forget(orr_timeline *timeline, uint32_t env) {
    struct orr_names *names = own(timeline);
    orr_name *entries = names->entries.at;
    for (uint32_t number = slot(&names->last_of_env, env)->number; number;
         number = entries[number - 1].sibling)
        if (entries[number - 1].class != ORR_NAME_STREAM)
            forget(names, &entries[number - 1]);
    uint32_t own_number = slot(&names->by_index[ORR_NAME_ENV], env)->number;
    if (own_number)
        forget(names, &entries[own_number - 1]);
}

void orr_timeline_rekey(orr_timeline *timeline, uint64_t key) {
    timeline->key = key;
    ORR_EACH(stream, &timeline->names->by_index[ORR_NAME_STREAM]) {
        if (!stream->number)
            continue;
        const orr_name *entry = &timeline->names->entries.at[stream->number - 1];
        timeline->streams.at[entry->index] = orr_stream_keyed(orr_random_derive(key, entry->hash));
    }
}

/* What a snapshot and a hand-over make of the lists of fields in events/records.h. Each macro in the second
 * half is an argument for such a list. */
#pragma once

#include "events/internal.h"

/* Each gives its arguments for the fields that have that fate, and nothing for the others. */
#define IF_SAVED_REBUILT(...)
#define IF_SAVED_SAVED(...) __VA_ARGS__
#define IF_SAVED_MOVED(...) __VA_ARGS__
#define IF_SAVED_MOVED_TAG(...)
#define IF_MOVED_REBUILT(...)
#define IF_MOVED_SAVED(...)
#define IF_MOVED_MOVED(...) __VA_ARGS__
#define IF_MOVED_MOVED_TAG(...) __VA_ARGS__

/* A snapshot has no 16-bit numbers and no floats, so those are widened. */
#define SAVED_TYPE(type)                                                                                     \
    __typeof__(_Generic((type){0}, float : 0.0, int16_t : 0, uint16_t : 0U, default : (type){0}))

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and names

/* Declares the member of a saved form. */
#define SAVED_MEMBER(type, name, fate) IF_SAVED_##fate(SAVED_TYPE(type) name;)
/* These two copy a field from the record `*from` to `*to`, if it is saved. */
#define SAVE_FIELD(type, name, fate) IF_SAVED_##fate(to->name = from->name;)
#define LOAD_FIELD(type, name, fate) IF_SAVED_##fate(to->name = (type)from->name;)
/* The same, if a hand-over leaves it as it is. */
#define MOVE_FIELD(type, name, fate) IF_MOVED_##fate(to->name = from->name;)

// NOLINTEND(bugprone-macro-parentheses)

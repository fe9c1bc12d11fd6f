#include "core/sets.h"

int64_t orr_set_position(const orr_set *set, const char *label) {
    return (set && set->labels ? (int64_t)GPOINTER_TO_UINT(g_hash_table_lookup(set->positions, label)) : 0) -
           1;
}

bool orr_sets_match(const orr_set *a, const orr_set *b) {
    return a->size == b->size && (a->labels == b->labels || !a->labels || !b->labels);
}

char *orr_set_describe(const orr_set *set) {
    return set->labels ? g_strdup_printf("'%s'", set->name) : g_strdup_printf("%u elements", set->size);
}

void orr_append_subscript(GString *name, const orr_set *set, uint32_t position) {
    char digits[sizeof "4294967295"] = "", *first = digits + sizeof digits - 1;
    for (uint32_t rest = position; rest || !*first; rest /= 10) /* printf() would double the cost of a name */
        *--first = (char)('0' + rest % 10);
    g_string_append_c(name, '[');
    g_string_append(name, set && set->labels ? set->labels[position] : first);
    g_string_append_c(name, ']');
}

void orr_append_subscripts(GString *name, const orr_dimensions *dimensions, uint32_t element) {
    for (const orr_dimension *along = dimensions->at; along < dimensions->at + dimensions->rank; along++)
        orr_append_subscript(name, along->set, orr_dimension_position(along, element));
}

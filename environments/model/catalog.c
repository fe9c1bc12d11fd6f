#include "environments/model/catalog.h"

#include <math.h>
#include <orrery/limits.h>

static void *own(orr_catalog *catalog, void *block) {
    g_ptr_array_add(catalog->owned, block);
    return block;
}

/* Gives the position of a name among the `count` that its owner has so far, which is `count` if it is new. */
static uint32_t place_of(orr_catalog *catalog, int table, int field, const char *name, size_t count) {
    char *key = g_strdup_printf("%d %d %s", table, field, name);
    uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(catalog->places, key)) ?: (uint32_t)count + 1;
    g_hash_table_insert(catalog->places, key, GUINT_TO_POINTER(found));
    return found - 1;
}

static const uint32_t *add_labels(orr_catalog *catalog, uint32_t table, uint32_t place,
                                  const orr_record_field *given) {
    orr_record_field *field = (orr_record_field *)&catalog->tables.at[table].fields[place];
    uint32_t *places = own(catalog, g_new(uint32_t, given->label_count));
    const char **labels =
        g_renew(const char *, (void *)field->labels, field->label_count + given->label_count);
    for (size_t i = 0; i < given->label_count; i++) {
        places[i] = place_of(catalog, (int)table, (int)place, given->labels[i], field->label_count);
        if (places[i] == field->label_count)
            labels[field->label_count++] = own(catalog, g_strdup(given->labels[i]));
    }
    field->labels = labels;
    return places;
}

static bool add_field(orr_catalog *catalog, orr_record_map *map, const orr_record_field *given,
                      orr_place place, GError **error) {
    orr_record_table *table = &catalog->tables.at[map->table];
    uint32_t position = place_of(catalog, (int)map->table, -1, given->name, table->field_count);
    if (position >= ORR_MAX_RECORD_FIELDS)
        return orr_error_add(error, ORR_ERROR_LIMIT, place, "a record has at most %d fields",
                             ORR_MAX_RECORD_FIELDS);
    if (position == table->field_count) {
        orr_record_field *fields = g_renew(orr_record_field, (void *)table->fields, ++table->field_count);
        fields[position] = (orr_record_field){own(catalog, g_strdup(given->name))};
        table->fields = fields;
    } else if (!table->fields[position].label_count != !given->label_count) {
        return orr_error_add(error, ORR_ERROR_SCENARIO, place,
                             "the field '%s' of '%s' is a label in one place and a number in another; "
                             "rename one of them",
                             given->name, table->name);
    }
    map->fields[map->field_count++] = (orr_field_map){
        position, given->label_count ? add_labels(catalog, map->table, position, given) : NULL};
    return true;
}

/* Names that differ only in case would be one file on some file systems. */
static bool find_table(orr_catalog *catalog, const char *name, uint32_t *position, orr_place place,
                       GError **error) {
    g_autofree char *folded = g_utf8_casefold(name, -1);
    *position = place_of(catalog, -1, -1, folded, catalog->tables.length);
    if (*position >= ORR_MAX_RECORD_TABLES)
        return orr_error_add(error, ORR_ERROR_LIMIT, place, "there can be at most %d records",
                             ORR_MAX_RECORD_TABLES);
    if (*position == catalog->tables.length)
        *orr_array_push(&catalog->tables) = (orr_record_table){own(catalog, g_strdup(name))};
    const char *known = catalog->tables.at[*position].name;
    return g_str_equal(known, name) ||
           orr_error_add(error, ORR_ERROR_SCENARIO, place,
                         "the records '%s' and '%s' differ only in case; rename one of them", known, name);
}

const orr_record_map *orr_catalog_add(orr_catalog *catalog, const orr_record_table *table, orr_place place,
                                      GError **error) {
    if (!catalog->places) {
        catalog->places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        catalog->owned = g_ptr_array_new_with_free_func(g_free);
    }
    orr_record_map *map = own(catalog, g_malloc0(sizeof *map + table->field_count * sizeof *map->fields));
    bool good = find_table(catalog, table->name, &map->table, place, error);
    for (size_t i = 0; good && i < table->field_count; i++)
        good = add_field(catalog, map, &table->fields[i], place, error);
    return good ? map : NULL;
}

void orr_catalog_convert(const orr_catalog *catalog, const orr_record_map *map, const double *values,
                         double *fields) {
    for (size_t i = 0; i < catalog->tables.at[map->table].field_count; i++)
        fields[i] = NAN;
    for (uint32_t i = 0; i < map->field_count; i++) {
        const uint32_t *labels = map->fields[i].labels;
        fields[map->fields[i].place] = labels && !isnan(values[i]) ? labels[(uint32_t)values[i]] : values[i];
    }
}

void orr_catalog_clear(orr_catalog *catalog) {
    ORR_EACH(table, &catalog->tables) {
        for (size_t i = 0; i < table->field_count; i++)
            g_free((void *)table->fields[i].labels);
        g_free((void *)table->fields);
    }
    g_free(catalog->tables.at);
    g_clear_pointer(&catalog->places, g_hash_table_unref);
    g_clear_pointer(&catalog->owned, g_ptr_array_unref);
}

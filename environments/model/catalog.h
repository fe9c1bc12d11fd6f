/* A catalog joins record tables of the same name, and their fields and labels, by name. A model's is of its
 * steps, and an experiment's is of the models of its points. */
#pragma once

#include "core/state.h"
#include <orrery/record.h>

/* All zeroes is an empty one. */
typedef struct {
    ORR_ARRAY(orr_record_table) tables;
    GHashTable *places; /* It gives the position, plus 1, of each table, field and label. */
    GPtrArray *owned;
} orr_catalog;

typedef struct {
    uint32_t place;
    const uint32_t *labels; /* the place of each label; NULL for a plain number */
} orr_field_map;

/* Where a table that was added lies in the catalog. */
typedef struct {
    uint32_t table, field_count;
    orr_field_map fields[];
} orr_record_map;

/* The catalog owns the result. After a problem, which is put at `place`, that is NULL. */
const orr_record_map *orr_catalog_add(orr_catalog *catalog, const orr_record_table *table, orr_place place,
                                      GError **error);
/* Turns the fields of a row of the table that was added into those of the catalog's. */
void orr_catalog_convert(const orr_catalog *catalog, const orr_record_map *map, const double *values,
                         double *fields);
void orr_catalog_clear(orr_catalog *catalog);

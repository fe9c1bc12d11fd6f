/* The tables of a model's records. A table is known by its name throughout the tree. */
#pragma once

#include "environments/model/catalog.h"
#include "environments/model/compiler.h"

/* The fields that one step gives to a table, or that `records` lists for it. */
typedef struct {
    orr_record_table given;
    const orr_record_map *map;
} orr_record_form;

typedef struct orr_records {
    orr_catalog catalog;
    GHashTable *listed; /* It gives the form of each name under `records`. */
} orr_records;

/* Gives the model's records, making them with the tables that `records` lists if there are none yet. */
orr_records *orr_records_of(orr_compiler *compiler);
/* Adds the form of an entry of a `record` step. In a child it has one more field, `environment`, whose only
 * label is the child's name. It is NULL after a problem. */
const orr_record_form *orr_records_add_step(orr_compiler *compiler, uint32_t scope, const orr_spec *entry);

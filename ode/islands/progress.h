/* How far a network has got, which is all that is saved of it. A load makes the same subsystems and guards
 * again, by the calls that made them first, so nothing that was saved says how they are wired. */
#pragma once

#include "ode/islands/islands.h"

/* All the subsystems and guards, in an order that the host can give again after a load. */
typedef struct {
    ORR_ARRAY(uint32_t) subsystems, guards;
} orr_inventory;

/* Adds a subsystem with its switches, and then a guard. Either may be 0. */
void orr_inventory_add(orr_inventory *inventory, const orr_network *network, uint32_t subsystem,
                       uint32_t guard);
void orr_inventory_clear(orr_inventory *inventory);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(orr_inventory, orr_inventory_clear)

/* A floating value. */
GVariant *orr_network_save(orr_network *network, const orr_inventory *inventory);
/* Brings a network that has just been made to where the saved one was, bit for bit. If another release had
 * divided it differently, it starts afresh from the saved values. The host is then told how its guards stand.
 */
bool orr_network_load(orr_network *network, const orr_inventory *inventory, GVariant *saved, GError **error);

/* How far a network has got, which is all that is saved of it. A load makes the same parts and guards again,
 * by the calls that made them first, so nothing that was saved says how they are wired. */
#pragma once

#include "ode/islands/network.h"

/* All the parts and guards, in an order that the host can give again after a load. */
typedef struct {
    ORR_ARRAY(uint32_t) parts, guards;
} orr_roster;

/* Adds a part with its switches, and then a guard. Either may be 0. */
void orr_roster_add(orr_roster *roster, const orr_network *network, uint32_t part, uint32_t guard);
void orr_roster_clear(orr_roster *roster);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(orr_roster, orr_roster_clear)

/* A floating value. */
GVariant *orr_network_save(orr_network *network, const orr_roster *roster);
/* Brings a network that has just been made to where the saved one was, bit for bit. If another release had
 * divided it differently, it starts afresh from the saved values. The host is then told how its guards stand.
 */
bool orr_network_load(orr_network *network, const orr_roster *roster, GVariant *saved, GError **error);

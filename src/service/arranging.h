/* The bookings and drains that were made by command, as entries of the policy in force. */
#pragma once

#include "ledger/arrangement.h"
#include "policy/catalog.h"

/* Whether it could be had beside what the policy has. */
bool arranging_check(const Catalog *catalog, const Arrangement *arrangement, GError **error);

/* Appends those that aren't over to the catalog's policy, in place of any from before. A booking
 * for a team that the policy lacks is left out, with a line in `problems`, which is emptied first.
 */
void arranging_apply(Catalog *catalog, Ledger *ledger, Millis now, GPtrArray *problems);

/* Bookings and drains as the API shows them. api/openapi.yaml lists the fields. */
#pragma once

#include "base/json.h"
#include "ledger/arrangement.h"
#include "service/service.h"

json_t *calendar_view_one(const Arrangement *arrangement);

/* "booking 3: 8 H100 GPUs for team vision, from ... until ...". The caller frees it. */
char *calendar_view_words(const Arrangement *arrangement, GTimeZone *zone);

/* Those of the policy file, and then those that were made by command. Either all that aren't over,
 * or with `is_past` those that have lately been in force and are over. */
json_t *calendar_view(const Service *service, ArrangementKind kind, bool is_past);

/* Reads a request about bookings or drains. api/openapi.yaml lists the fields. */
#pragma once

#include "base/json.h"
#include "ledger/arrangement.h"
#include "policy/policy.h"

typedef enum {
    CALENDAR_BOOK,
    CALENDAR_DRAIN,
    CALENDAR_UNDRAIN,
} CalendarVerb;

/* Arrangements, which the array frees: one for each GPU that is named, or else just one. What isn't
 * given is left as arrangement_create() has it, and no time is before `now`. */
GPtrArray *calendar_request_read(const json_t *body, CalendarVerb verb, const Policy *policy,
                                 Millis now, GError **error);

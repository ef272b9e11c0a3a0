/* Bookings and drains as the API shows them. api/openapi.yaml lists the fields. */
#pragma once

#include "base/json.h"
#include "ledger/arrangement.h"
#include "service/service.h"

json_t *calendar_view_one(const Arrangement *arrangement);

/* Those of the policy file, and then those that were made by command; none that is over. */
json_t *calendar_view(const Service *service, ArrangementKind kind);

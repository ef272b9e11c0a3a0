/* GET /api/v1/history: a page of ledger/past.h, for admins. */
#pragma once

#include "ledger/past.h"
#include "service/usage_period.h"

/* The first page of a period, cut to the time from the ledger's beginning to `latest`. */
bool history_route_first_page(Ledger *ledger, Period period, Millis latest, PastPage *page,
                              GError **error);

json_t *history_route_show_page(void *context, Call *call, GError **error);

/* Start estimates for the service's jobs. They are worked out on another thread, from a copy of the
 * engine, and only when asked for. */
#pragma once

#include "forecast/estimate.h"
#include "service/service.h"

/* For a waiting job, or one that isn't submitted (its id is NO_ID) and passes scheduler_check().
 * Always sets `estimate`. False means that a better one is on its way: a route's `answer` then
 * returns NULL with no error, and is called again when it has come, or in about a second. */
bool estimates_ask(const Service *service, const Record *record, Estimate *estimate);

/* The "estimate" of docs/api.md. */
json_t *estimate_view(const Estimate *estimate);

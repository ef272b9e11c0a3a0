/* Start estimates for the service's jobs. They are worked out on another thread, from a copy of the
 * engine, one forecast at a time, and only when asked for. */
#pragma once

#include "forecast/estimate.h"
#include "service/service.h"

/* Learns from the ledger's latest jobs, and from then on from the service's. */
Estimates *estimates_create(Service *service, struct event_base *loop, GError **error);
void estimates_destroy(Estimates *estimates);

/* For a change of the cluster or its rules. Those of jobs it sees by itself. */
void estimates_note_change(Estimates *estimates);

/* For a waiting job, or one that isn't submitted (its id is NO_ID) and passes scheduler_check().
 * Always sets `estimate`. False means that a better one is on its way: a route's `answer` then
 * returns NULL with no error, and is called again when it has come, or in about a second. */
bool estimates_ask(const Service *service, const Record *record, Estimate *estimate);

/* What is known of a waiting job already. */
Estimate estimates_peek(const Service *service, const Record *record);

/* Calls `done` when there is a point in asking again: at once, unless the last answer was false. */
void estimates_await(const Service *service, void (*done)(void *context), void *context);

/* The "estimate" of api/openapi.yaml. */
json_t *estimate_view(const Estimate *estimate);
/* The same of estimates_peek(); null unless the job waits. */
json_t *estimate_view_of(const Service *service, const Record *record);

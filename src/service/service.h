/* The core of the service, the same over every backend. It works in turns: whatever the loop has
 * brought is reported, then the engine decides, one commit makes it all durable, and only then do
 * the backend and the clients hear of it. So the service can be killed at any moment. */
#pragma once

#include <event2/event.h>

#include "service/transition.h"

typedef struct Service Service;

/* Who hears of jobs once their changes are durable: the backend, and the API. */
typedef struct {
    /* Something to tell the job's owner; may be NULL. */
    void (*on_event)(void *context, const Record *record, const Event *event);
    /* A backend makes the world match the record, whatever it has done before: this also comes for
     * every live job after a restart. It may report on this job, and on no other. */
    void (*on_change)(void *context, const Record *record);
    void *context;
} ServiceObserver;

/* Takes the policy and the inventory over, even if it fails. Nothing happens until the loop runs.
 * If the ledger can't be written, the service ends the loop. */
Service *service_create(struct event_base *loop, const char *ledger_path, Policy *policy,
                        Inventory *inventory, GError **error);
void service_destroy(Service *service);

void service_observe(Service *service, ServiceObserver observer);

/* What has stopped the service, or NULL. */
const GError *service_failure(const Service *service);

/* Calls `done` at the end of the next turn: all that was reported before is then durable and
 * decided on, unless there is a service_failure(). */
void service_settle(Service *service, void (*done)(void *context), void *context);

/* ---- Reports ---- */

/* Takes the record over, and returns its id; or NO_ID, if the job could never run. */
JobId service_submit(Service *service, Record *record, const char *launch, GError **error);

/* These are for live jobs, as in transition.h and roster.h. */
void service_cancel(Service *service, JobId id, const char *why);
void service_end_run(Service *service, JobId id, Ending ending);
void service_set_handle(Service *service, JobId id, const char *handle);

/* While paused, no job is given notice; notice already given stands. A restart keeps it. */
void service_set_paused(Service *service, bool paused);

/* ---- Questions ---- */

bool service_is_paused(const Service *service);

/* NULL unless the job is live. */
const Record *service_job(const Service *service, JobId id);
const Roster *service_roster(const Service *service);
const Scheduler *service_scheduler(const Service *service);
const Policy *service_policy(const Service *service);
Ledger *service_ledger(const Service *service);

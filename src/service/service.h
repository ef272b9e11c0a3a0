/* The core of the service, the same over every backend. It works in turns: whatever the loop has
 * brought is reported, then the engine decides, one commit makes it all durable, and only then do
 * the backend and the clients hear of it. So the service can be killed at any moment. */
#pragma once

#include <event2/event.h>

#include "base/json.h"
#include "service/transition.h"

typedef struct Service Service;
typedef struct Estimates Estimates;

/* Who hears of jobs once their changes are durable: the backend, and the API. */
typedef struct {
    /* Something to tell the job's owner; may be NULL. */
    void (*on_event)(void *context, const Record *record, const Event *event);
    /* A backend makes the world match the record, whatever it has done before: this also comes for
     * every live job after a restart. It may report on this job, and on no other. */
    void (*on_change)(void *context, const Record *record);
    void *context;
    /* The rest may be NULL. */
    /* The job has joined the queue, or is next in line and waits for a new reason. */
    void (*on_wait)(void *context, const Record *record);
    /* The last moment to report. If it returns false, the engine isn't asked in this turn. */
    bool (*before_turn)(void *context);
    /* All that was reported is durable, and every on_change has been called. */
    void (*after_turn)(void *context);
    /* Appends the names of the job's pods. */
    void (*list_pods)(void *context, JobId id, json_t *names);
} ServiceObserver;

/* Takes the policy and the inventory over, even if it fails. Nothing happens until the loop runs.
 * If the ledger can't be written, the service ends the loop. */
Service *service_create(struct event_base *loop, const char *ledger_path, Policy *policy,
                        Inventory *inventory, GError **error);
void service_destroy(Service *service);

void service_observe(Service *service, ServiceObserver observer);

/* What has stopped the service, or NULL. */
const GError *service_failure(const Service *service);
/* The same as an error for whoever started the service. */
bool service_check(const Service *service, GError **error);

/* Calls `done` at the end of the next turn: all that was reported before is then durable and
 * decided on, unless there is a service_failure(). */
void service_settle(Service *service, void (*done)(void *context), void *context);

/* Every report does this too. */
void service_ask_for_turn(Service *service);

/* ---- Reports ---- */

/* Takes it over, and stops no job. */
void service_set_policy(Service *service, Policy *policy);
/* For the audit log, which gets the cause and not the text. */
void service_refuse_policy(Service *service, const char *why);

/* For a backend that reads its policy again only when asked. `reload` gives the API's answer. */
void service_set_reloader(Service *service, json_t *(*reload)(void *context, GError **error),
                          void *context);
json_t *service_reload(Service *service, GError **error);

/* As in scheduler.h. */
void service_rearrange(Service *service);
void service_set_nodes(Service *service, const GPtrArray *nodes);
void service_set_load(Service *service, NodeId node, Resources load);
/* The answers of the inventory's filter have changed. */
void service_refilter(Service *service);

/* Something that the admin should fix, logged when it changes and shown in the status until it is
 * set to NULL. */
void service_set_warning(Service *service, const char *topic, const char *warning);
#define SERVICE_POLICY_TOPIC "policy" /* why the last one was refused */

/* For a job that exists whether or not it can run: takes the record over, with its own submit time,
 * and returns its id. */
JobId service_add(Service *service, Record *record);

/* Takes the record over, and returns its id; or NO_ID, if the job could never run. One that has
 * replicas runs there from now on. */
JobId service_submit(Service *service, Record *record, const char *launch, GError **error);

/* For a step that has no function here. It asks for a turn. */
const Jobs *service_jobs_to_change(Service *service);

/* These are for live jobs, as in transition.h and roster.h. */
void service_revise(Service *service, JobId id, Record *seen);
void service_stop(Service *service, JobId id, Stop stop);
void service_cancel(Service *service, JobId id, const char *why);
void service_end_run(Service *service, JobId id, Ending ending);
void service_set_handle(Service *service, JobId id, const char *handle);
/* Adds to its history, and leaves its state alone. */
void service_note(Service *service, JobId id, const Event *event);
/* What its record_class() rests on has changed. */
void service_reclass(Service *service, JobId id);

/* While paused, no job is given notice; notice already given stands. A restart keeps it. */
void service_set_paused(Service *service, bool paused);

/* ---- Questions ---- */

bool service_is_paused(const Service *service);
/* Adds copies, in order of topic. */
void service_list_warnings(const Service *service, GPtrArray *warnings);
const char *service_warning(const Service *service, const char *topic); /* or NULL */

/* NULL unless the job is live. */
const Record *service_job(const Service *service, JobId id);
/* The names of a live job's pods, as a new array. */
json_t *service_list_pods(const Service *service, JobId id);
struct Meters *service_meters(const Service *service);
const struct Webhooks *service_webhooks(const Service *service);
const Roster *service_roster(const Service *service);
const Scheduler *service_scheduler(const Service *service);
const Policy *service_policy(const Service *service);
Ledger *service_ledger(const Service *service);
Estimates *service_estimates(const Service *service);

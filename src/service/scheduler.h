/* The engine in terms of records: names become ids on the way in, and ids become names and words
 * on the way out.
 *
 * A job from the ledger may no longer make sense under today's policy and hardware. If it runs it
 * is left running, on whatever remains of its GPUs. If it waits it is set aside with the cause,
 * until it is cancelled or a restart brings back what it needs. */
#pragma once

#include "service/inventory.h"
#include "service/roster.h"

typedef struct Scheduler Scheduler;

/* Takes the policy and the inventory over, and starts with the roster's jobs. */
Scheduler *scheduler_create(Policy *policy, Inventory *inventory, const Roster *roster);
void scheduler_destroy(Scheduler *scheduler);

/* For questions; jobs come and go through the functions below. */
Engine *scheduler_engine(const Scheduler *scheduler);
const Catalog *scheduler_catalog(const Scheduler *scheduler);
const Inventory *scheduler_inventory(const Scheduler *scheduler);

/* False if the service was given no policy file, so that each user is a team. */
bool scheduler_has_policy(const Scheduler *scheduler);

/* Whether the job could ever run. The error gives the cause and the fix. */
bool scheduler_check(Scheduler *scheduler, const Record *record, GError **error);

void scheduler_submit(Scheduler *scheduler, const Record *record);
void scheduler_requeue(Scheduler *scheduler, const Record *record, Millis now);
void scheduler_remove(Scheduler *scheduler, const Record *record, Millis now);

/* Copies the place that the engine has given the job into its record. */
void scheduler_place(const Scheduler *scheduler, Record *record);

/* Whether a job that has GPUs could lose them to another team. */
bool scheduler_is_preemptible(const Scheduler *scheduler, const Record *record);

/* Both return a clause that the caller frees. */
char *scheduler_explain(const Scheduler *scheduler, const Reason *reason, Millis now);
char *scheduler_explain_wait(const Scheduler *scheduler, JobId id, const char **code, Millis now);

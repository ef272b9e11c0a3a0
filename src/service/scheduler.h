/* The engine in terms of records: names become ids on the way in, and ids become names and words
 * on the way out.
 *
 * A job may make no sense under today's policy and hardware. If it runs it is left running, on
 * whatever remains of its GPUs. If it waits it is set aside with the cause, and looked at again
 * when the nodes or the policy change. */
#pragma once

#include "service/inventory.h"
#include "service/revision.h"
#include "service/roster.h"
#include "service/spec.h"
#include "service/spending.h"

typedef struct Scheduler Scheduler;

/* The id, in a copy of the engine, of a job that isn't submitted: later than any real one. */
#define NEWCOMER_ID ((JobId)UNLIMITED)

/* Takes the policy and the inventory over, and starts with the roster's jobs. */
Scheduler *scheduler_create(Policy *policy, Inventory *inventory, const Roster *roster, Millis now);
void scheduler_destroy(Scheduler *scheduler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scheduler, scheduler_destroy)

/* What scheduler_set_policy() would make of `live`, which stays as it is, as do the records. Takes
 * the policy over. Ask its engine, and destroy it before anything else happens. */
Scheduler *scheduler_create_preview(const Scheduler *live, Policy *policy, Millis now);
/* A first job may make its user a team, which a question must not. So for a team that is new this
 * gives a preview to ask; otherwise NULL. */
Scheduler *scheduler_preview_for_team(const Scheduler *live, const char *team, Millis now);

/* For questions; jobs come and go through the functions below. A new policy replaces the engine,
 * the catalog and the spending. */
Engine *scheduler_engine(const Scheduler *scheduler);
const Catalog *scheduler_catalog(const Scheduler *scheduler);
Spending *scheduler_spending(const Scheduler *scheduler);
const Inventory *scheduler_inventory(const Scheduler *scheduler);

/* False if the service was given no policy file, so that each user is a team. */
bool scheduler_has_policy(const Scheduler *scheduler);

/* ---- The cluster ---- */

/* Takes it over. Teams keep their recent borrowing, by name. */
void scheduler_set_policy(Scheduler *scheduler, Policy *policy, Millis now);
/* Makes the engine anew, for a time earlier than it has seen. */
void scheduler_rewind(Scheduler *scheduler, Millis now);
/* The ledger's bookings or drains have changed. */
void scheduler_rearrange(Scheduler *scheduler, Millis now);
/* Takes over each InventoryNode, as inventory_put_node() does. */
void scheduler_set_nodes(Scheduler *scheduler, const GPtrArray *nodes, Millis now);
void scheduler_set_load(Scheduler *scheduler, NodeId node, Resources load);

/* Both with an array of Borrowing; the caller frees it. */
GArray *scheduler_list_borrowing(const Scheduler *scheduler, Millis now);
void scheduler_recall_borrowing(Scheduler *scheduler, const GArray *list, Millis now);

/* ---- Jobs ---- */

/* Whether the job could ever run. The error gives the cause and the fix. */
bool scheduler_check(Scheduler *scheduler, const Record *record, GError **error);
/* The same, giving what the engine would be told; the caller destroys it. */
Spec *scheduler_spec(const Scheduler *scheduler, const Record *record, GError **error);

/* Queues the job, or if it has GPUs takes it as a fact. Pods that have no Demand yet are left out
 * until scheduler_revise(), and so is a command that is held or follows others. */
void scheduler_add(Scheduler *scheduler, Record *record);
void scheduler_revise(Scheduler *scheduler, Record *record, Revision revision, Millis now);
void scheduler_requeue(Scheduler *scheduler, Record *record, Millis now);
void scheduler_remove(Scheduler *scheduler, const Record *record, Millis now);

/* Copies the place that the engine has given the job into its record. */
void scheduler_place(const Scheduler *scheduler, Record *record);

/* ---- Questions ---- */

/* Whether a job that has GPUs could lose them to another team. */
bool scheduler_is_preemptible(const Scheduler *scheduler, const Record *record);

/* From notice to its deadline. */
Millis scheduler_grace(const Scheduler *scheduler, const Record *record);

/* Whether the record's team owns GPUs of a kind that the record accepts. */
bool scheduler_team_owns(const Scheduler *scheduler, const Record *record);

/* As catalog_problems(), with the bookings that make no sense under this policy. */
GPtrArray *scheduler_problems(const Scheduler *scheduler);

void scheduler_log_pools(const Scheduler *scheduler);

/* What keeps a waiting job from running; REASON_NONE if that is no business of the engine's. */
ReasonCode scheduler_wait_cause(const Scheduler *scheduler, JobId id);

/* Why a waiting job could never run as things are, or NULL. */
const char *scheduler_obstacle(const Scheduler *scheduler, JobId id);

/* Each returns a clause that the caller frees. The first names any job, and is for admins. The
 * others are for all who see the job that they are about; see audience.h. */
char *scheduler_explain(const Scheduler *scheduler, const Reason *reason, Millis now);
char *scheduler_explain_to(const Scheduler *scheduler, const Record *subject, const Reason *reason,
                           Millis now);
char *scheduler_explain_wait(const Scheduler *scheduler, JobId id, const char **code, Millis now);

/* The jobs that haven't ended, and the only way to change one. A change goes to the ledger at
 * once, and is passed on to the world only when it is durable. */
#pragma once

#include "ledger/ledger.h"
#include "service/waiting_tally.h"

typedef struct Roster Roster;

/* Starts with the ledger's live jobs, each counted as changed. */
Roster *roster_load(Ledger *ledger, GError **error);
void roster_destroy(Roster *roster);

Ledger *roster_ledger(const Roster *roster);

/* NULL if it has ended. */
Record *roster_find(const Roster *roster, JobId id);
/* By id. The caller frees the array, and not the records. */
GPtrArray *roster_list(const Roster *roster);
GPtrArray *roster_list_after(const Roster *roster, JobId after, guint most);
/* Those that run or are stopping, at a cost that doesn't grow with the queue. */
GPtrArray *roster_list_placed(const Roster *roster);
GPtrArray *roster_list_extras(const Roster *roster, JobId core);

TeamWaiting roster_waiting(const Roster *roster, const char *team);

/* Takes the record over and gives it its id. Follow it with roster_change(). */
void roster_add(Roster *roster, Record *record, const char *launch);

/* Puts the job in `state` (perhaps the same one), and adds the event to its history. Fields that
 * only the caller knows, such as the placement, are set beforehand. */
void roster_change(Roster *roster, Record *record, RecordState state, const Event *event);

/* As spans_end(). Follow it with roster_change(). */
void roster_end_span(Roster *roster, const Record *record, Millis at, bool is_estimated);

void roster_set_handle(Roster *roster, Record *record, const char *handle);
/* For a change that is no event in the job's history. */
void roster_save(Roster *roster, Record *record);

typedef struct {
    void (*on_event)(void *context, const Record *record, const Event *event);
    void (*on_change)(void *context, const Record *record); /* once a job, after its events */
    void *context;
} RosterEffects;

/* Commits, performs the effects of what was committed, and forgets the jobs that have ended. An
 * effect may change its own job, which then counts for the next commit. */
bool roster_commit(Roster *roster, const RosterEffects *effects, GError **error);

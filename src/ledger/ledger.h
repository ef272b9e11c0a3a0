/* The service's memory: one SQLite file with every job and its history.
 *
 * Writes gather in one transaction, which reads see too, until ledger_commit() makes them durable
 * together. Once anything has failed, so does every later commit and every read. */
#pragma once

#include "base/error.h"
#include "ledger/record.h"

typedef struct Ledger Ledger;

Ledger *ledger_open(const char *path, GError **error);
/* As it is at this moment, whatever a service goes on to write. */
Ledger *ledger_open_to_read(const char *path, GError **error);
void ledger_close(Ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_close)

/* Gives the record an id that no job has had. `launch`, if not NULL, is what the backend needs to
 * start it: it holds secrets, so it is kept apart and only until the job has ended. */
void ledger_add(Ledger *ledger, Record *record, const char *launch);
void ledger_save(Ledger *ledger, const Record *record);
void ledger_add_event(Ledger *ledger, JobId job, const Event *event);
void ledger_set_paused(Ledger *ledger, bool paused);
bool ledger_commit(Ledger *ledger, GError **error);

/* For the last writes before closing: drops what isn't committed, and the audit log's listeners. */
void ledger_abandon_turn(Ledger *ledger);

/* The last moment at which the service is known to have watched its jobs, or 0. It is only noted
 * along with other writes. */
void ledger_note_alive(Ledger *ledger, Millis now);
Millis ledger_last_alive(Ledger *ledger);

bool ledger_is_paused(const Ledger *ledger);
JobId ledger_last_id(const Ledger *ledger);

/* The caller frees what these return. */
Record *ledger_job(Ledger *ledger, JobId id, GError **error);
char *ledger_launch(Ledger *ledger, JobId id, GError **error);
/* Up to `most` Records with ids above `after`, in order. */
GPtrArray *ledger_jobs(Ledger *ledger, bool ended_too, JobId after, int64_t most, GError **error);

typedef void (*EventVisitor)(void *context, const Event *event);
/* Oldest first. */
bool ledger_each_event(Ledger *ledger, JobId job, EventVisitor visit, void *context,
                       GError **error);

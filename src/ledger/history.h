/* What the cluster was like at any time: for each subject and name, a JSON value that holds until
 * the next. Unlike the audit log it is kept for good, for usage reports and for replaying the past.
 * A failure shows in the next commit. */
#pragma once

#include "base/json.h"
#include "ledger/ledger.h"

typedef struct {
    const char *subject;
    const char *name;
} HistoryKey;

/* {path, text} */
#define HISTORY_POLICY ((HistoryKey){"policy", ""})
/* null, or {currency, guaranteed, borrowed, idle}: each a list of {model, milli} */
#define HISTORY_PRICES ((HistoryKey){"prices", ""})
/* {MODEL: {unowned: GPUS, teams: {TEAM: {owned: GPUS, lends_milli}}}} */
#define HISTORY_OWNERSHIP ((HistoryKey){"ownership", ""})
/* null once it is gone, or {gpus, cpu_milli, memory_mib, closed, labels} */
#define HISTORY_NODE(name) ((HistoryKey){"node", name})
/* null, or the indexes of a node's GPUs that work outside the service has taken */
#define HISTORY_TAKEN(name) ((HistoryKey){"taken", name})
/* true while preemption is paused; otherwise null */
#define HISTORY_PAUSED ((HistoryKey){"paused", ""})

/* Returns whether the value is new. It then holds from *at, which is moved past the last change if
 * need be. */
bool history_note(Ledger *ledger, HistoryKey key, const json_t *value, Millis *at);

/* The value at that moment: null before the first. The caller frees it. */
json_t *history_at(Ledger *ledger, HistoryKey key, Millis at);
/* NEVER if there is none after that moment. */
Millis history_next_change(Ledger *ledger, HistoryKey key, Millis after);

/* All that have ever had a value, in order. The array frees them. */
GPtrArray *history_names(Ledger *ledger, const char *subject);

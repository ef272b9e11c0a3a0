/* Goes through many jobs quickly, by reading only what a search looks at. */
#pragma once

#include "ledger/ledger.h"

/* `outline` has only its id, name, namespace, team, user, command and state, and lasts for the
 * call. */
typedef void (*OutlineVisitor)(void *context, const Record *outline);

/* Visits up to `most` jobs with ids below `before`, newest first. */
bool ledger_each_outline(Ledger *ledger, bool ended_too, JobId before, int64_t most,
                         OutlineVisitor visit, void *context, GError **error);
/* The same of all jobs with ids above `after`, oldest first. */
bool ledger_each_outline_after(Ledger *ledger, JobId after, int64_t most, OutlineVisitor visit,
                               void *context, GError **error);

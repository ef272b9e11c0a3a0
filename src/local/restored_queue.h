/* A restored ledger doesn't know what became of its waiting jobs after the backup. Their logs may.
 */
#pragma once

#include "service/service.h"
#include "service/state_dir.h"

/* At the first start after a restore, and before any decision: holds each waiting job whose log has
 * gone on since, so that it isn't run twice unasked. At other starts it does nothing. */
void restored_queue_review(Service *service, const StateDir *state);

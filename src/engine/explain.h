/* Reasons, read from the same checks that make the decisions. Nothing here changes the state. */
#pragma once

#include "engine/state.h"

/* Why the job isn't on its team's own GPUs; REASON_NONE if it is, or only a limit stops it. */
Reason explain_ownership(const Engine *engine, const Job *job);

/* Why a job waits, or is stopping. */
Reason explain_wait(const Engine *engine, const Job *job);

/* Whether the job would fit on the pool's idle GPUs if none were drained. */
bool explain_is_kept_out_by_drains(const Job *job, const Pool *pool);

/* Why a replica of this set found nothing free in the pool (NULL for a job with no GPU). */
Reason explain_no_room(const Engine *engine, const Job *job, const Pool *pool, const PodSet *set);

/* Reasons, read from the same checks that make the decisions. Nothing here changes the state. */
#pragma once

#include "engine/state.h"

/* Why the job isn't on its team's own GPUs; REASON_NONE if it is, or only a limit stops it. */
Reason explain_ownership(const Engine *engine, const Job *job);

/* Why a job waits, or is stopping. For one in a line, renew the line's refusal first. */
Reason explain_wait(const Engine *engine, const Job *job);

/* REASON_DRAINED or REASON_TAKEN, if the job would fit in the pool but for that; or REASON_NONE. */
ReasonCode explain_unusable_room(const Job *job, const Pool *pool);

/* Why a replica of this set found nothing free in the pool (NULL for a job with no GPU). */
Reason explain_no_room(const Engine *engine, const Job *job, const Pool *pool, const PodSet *set);

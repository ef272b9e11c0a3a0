/* Tries jobs on one copy of the engine, which is made when it is first needed. Each user's
 * rehearsals get a fixed share of the loop's time, so asking holds up neither scheduling nor
 * others. */
#pragma once

#include "service/scheduler.h"

typedef struct Rehearsal Rehearsal;

/* The copy will lack the job `id`, as if it were cancelled; each job that is tried has that id. */
Rehearsal *rehearsal_create(const Scheduler *scheduler, const char *user, JobId id, Millis now);
void rehearsal_destroy(Rehearsal *rehearsal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rehearsal, rehearsal_destroy)

/* Submits the job to the copy, and returns that once it has decided. The job stays there until the
 * next is tried. NULL if it could never run, or the rehearsal is cut short. */
Engine *rehearsal_submit(Rehearsal *rehearsal, const Record *record);

/* The same, but NULL unless the job has started there with no wait at all. */
Engine *rehearsal_start(Rehearsal *rehearsal, const Record *record);

/* Whether a job went untried: time was up, or an earlier one had changed the copy for good. */
bool rehearsal_was_cut_short(const Rehearsal *rehearsal);

/* Who will read a message, and so which jobs it may name. Others it calls "a job of team T". */
#pragma once

#include "policy/words.h"
#include "service/access.h"

/* With neither a subject nor a caller, the readers are admins. */
typedef struct {
    const Scheduler *scheduler;
    /* For a message that is stored or sent on: it is read by all who see this job, and names only
     * jobs of the same team and namespace. */
    const Record *subject;
    /* For an answer to one caller, which names the jobs that they see. */
    const Caller *caller;
} Audience;

/* The result refers to the audience. */
Names audience_names(const Audience *audience);

/* "job 12 of ana" or "job 12 (vision/train)", whoever reads it. The caller frees the result. */
char *audience_name_job(const void *scheduler, JobId id);

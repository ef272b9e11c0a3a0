/* What the scheduler's files share: scheduler.c has the cluster, scheduler_jobs.c the jobs, and
 * scheduler_questions.c the rest. */
#pragma once

#include "policy/words.h"
#include "service/scheduler.h"

struct Scheduler {
    Catalog *catalog;
    Engine *engine;
    Spending *spending;
    Inventory *inventory;
    const Roster *roster;
    GHashTable *set_aside; /* JobId -> Obstacle */
    GHashTable *restored;  /* JobIds that the engine has unchecked: as facts, or amended */
    GPtrArray *lapsed;     /* why bookings are not in force */
    bool is_preview;       /* it leaves the records and the log alone */
};

/* Why a job can't run. */
typedef struct {
    ReasonCode cause;
    GError *error;
} Obstacle;

static inline void *job_key(JobId id)
{
    return GSIZE_TO_POINTER(id);
}

Names scheduler_names(const Scheduler *scheduler);

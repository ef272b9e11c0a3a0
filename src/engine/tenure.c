#include "engine/tenure.h"

#include "engine/bookings.h"
#include "engine/cells.h"
#include "engine/job.h"

static bool would_last(const Cell *cell, Millis until)
{
    Cells cells = cell->account->cells;
    int64_t left = 0;
    for (const Cell *other = cells.items; other != cells_end(cells); other++)
        if (!resources_compare(other->size, cell->size))
            left += (other->ends_at > until) - (other != cell && other->protected_count);
    return left > 0;
}

static bool would_stay_in_booking(const Cell *cell, const Job *job)
{
    const Account *account = cell->account;
    if (account->pool->bank_count == 1) /* its owned and booked GPUs are one cell */
        return account->used_milli[TIER_GUARANTEED] - account->protected_milli + job->gpu_milli <=
               account->booked_gpus * MILLI;
    int64_t left = cell->replica_count ? 0 : -1;
    for (const Cell *other = account->cells.items; other != cells_end(account->cells); other++)
        if (!resources_compare(other->size, cell->size))
            left += (other->ends_at < NEVER) - (other->replica_count && !other->protected_count);
    return left >= 0 && !cell->protected_count;
}

static bool is_behind_blocker(const Engine *engine, const Account *account, const Job *job)
{
    const Job *blocker = account->booked_stay_open ? job_find(engine, account->blocker) : NULL;
    bool has_guarantee = job->phase != PHASE_QUEUED && job->told_tier == TIER_GUARANTEED;
    return blocker && !has_guarantee && job_compare(blocker, job) < 0;
}

bool tenure_allows(const Engine *engine, const Cell *cell, const Job *job)
{
    if (!cell->account->booked_gpus)
        return true;
    if (job_is_keeper(job))
        return would_last(cell, bookings_start_for(engine, job));
    if (job->spec.class == CLASS_PROTECTED)
        return would_last(cell, NEVER - 1);
    return !is_behind_blocker(engine, cell->account, job) || would_stay_in_booking(cell, job);
}
